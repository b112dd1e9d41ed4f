"""A leaderboard in an embedded database."""

import ruddle

with ruddle.open() as db:
    db.call("ZADD", "board", 1, "ann", 2.5, "bob")
    score = db.call("ZSCORE", "board", "bob")
    print(f"bob has {score} points")
