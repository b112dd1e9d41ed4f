"""What the web workers, the queue's worker and the cron job all import. Each opens the folder."""

import os

import ruddle
from ruddle.patterns import DelayQueue, RateLimiter

db = ruddle.open(os.environ.get("DATA", "data"), decode_responses=True)
texts = DelayQueue(db, "texts")
posts = RateLimiter(db, "posts", limit=10, period=60)


def top_words(key: str) -> str:
    ranking = db.zrevrange(key, 0, 9, withscores=True)
    return "".join(f"{count:.0f} {word}\n" for word, count in ranking)
