"""Locks, rate limiters, delay queues, caches and Bloom filters.

Each takes a `ruddle.Database`, or a redis-py client of any Redis-compatible server or cluster. The
forms whose names begin with Async take a database of either kind, or a `redis.asyncio` client.
"""

from ruddle.patterns._bloom_filter import AsyncBloomFilter, BloomFilter
from ruddle.patterns._cache import AsyncCache, Cache
from ruddle.patterns._codec import Codec
from ruddle.patterns._delay_queue import AsyncDelayQueue, DelayQueue, Job, JobCounts
from ruddle.patterns._errors import LockError, LockLostError, LockNotOwnedError, LockTimeoutError
from ruddle.patterns._lock import AsyncLock, AsyncRedlock, Lock, Redlock
from ruddle.patterns._memoize import Memoized
from ruddle.patterns._rate_limiter import AsyncRateLimiter, Decision, RateLimiter

__all__ = [
    "AsyncBloomFilter",
    "AsyncCache",
    "AsyncDelayQueue",
    "AsyncLock",
    "AsyncRateLimiter",
    "AsyncRedlock",
    "BloomFilter",
    "Cache",
    "Codec",
    "Decision",
    "DelayQueue",
    "Job",
    "JobCounts",
    "Lock",
    "LockError",
    "LockLostError",
    "LockNotOwnedError",
    "LockTimeoutError",
    "Memoized",
    "RateLimiter",
    "Redlock",
]

# Tracebacks and pickles then use the public names.
for _name in __all__:
    globals()[_name].__module__ = __name__
