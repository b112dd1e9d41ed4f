"""Likes: one for each user however often they click, with the latest first."""

import ruddle

db = ruddle.open(decode_responses=True)


def like(post: int, user: str, time: float) -> None:
    db.zadd(f"likes:{post}", {user: time}, nx=True)


def unlike(post: int, user: str) -> None:
    db.zrem(f"likes:{post}", user)


for time, user in enumerate(["ann", "bob", "cho", "dev", "ann"]):
    like(7, user, time)
unlike(7, "cho")

print(db.zcard("likes:7"), "likes, lately from", " and ".join(db.zrevrange("likes:7", 0, 1)))
print("cho likes it:", db.zscore("likes:7", "cho") is not None)

# Prints:
# 3 likes, lately from dev and bob
# cho likes it: False
