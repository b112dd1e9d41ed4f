"""A timeline of the latest 8 posts. Its pages go by post id, so new posts do not shift them."""

import ruddle

KEPT, PAGE = 8, 3
db = ruddle.open(decode_responses=True)


def post(followers: list[str]) -> None:
    id = db.incr("post-id")
    with db.pipeline() as pipeline:
        for user in followers:
            pipeline.zadd(f"timeline:{user}", {id: id})
            pipeline.zremrangebyrank(f"timeline:{user}", 0, -KEPT - 1)
        pipeline.execute()


def page(user: str, before: str = "inf") -> list[str]:
    return db.zrevrangebyscore(f"timeline:{user}", f"({before}", "-inf", start=0, num=PAGE)


for _ in range(20):
    post(["ann", "bob"])
posts = page("ann")
post(["ann"])
while posts:
    print(*posts)
    posts = page("ann", before=posts[-1])

# Prints:
# 20 19 18
# 17 16 15
# 14
