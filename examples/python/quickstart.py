"""A leaderboard in an embedded database."""

import ruddle

with ruddle.open() as db:
    db.zadd("board", {"ann": 1, "bob": 2.5})
    score = db.zscore("board", "bob")
    print(f"bob has {score} points")
