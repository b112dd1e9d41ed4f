import asyncio

import pytest
from redis.crc import key_slot
from ruddle import patterns
from ruddle.patterns import BloomFilter, Cache, DelayQueue, Lock, RateLimiter

# Each with the exception that it raises, and a word of the message.
REFUSALS = """
Lock(db, "a", lease=0)                                  ValueError lease
Lock(db, "a", lease=-1)                                 ValueError lease
Lock(db, "a", lease=float("nan"))                       ValueError lease
Lock(db, "a", lease=float("inf"))                       ValueError lease
Lock(db, "a", lease="30")                               TypeError lease
Lock(db, "a", lease=True)                               TypeError lease
Lock(db, "a", timeout=-1)                               ValueError timeout
Lock(db, "a", on_lost=1)                                TypeError on_lost
Lock(db, "")                                            ValueError name
Lock(db, None)                                          TypeError name
Lock("a", db)                                           TypeError client
Lock(db.pipeline(), "a")                                TypeError client
Lock(db.redis().pipeline(), "a")                        TypeError client
Lock(db.async_redis(), "a")                             TypeError Async
AsyncLock(db.redis(), "a")                              TypeError asyncio
Lock(db, "a").acquire(5)                                TypeError blocking
Lock(db, "a").acquire(False, 1)                         ValueError timeout
Redlock([], "a")                                        ValueError clients
Redlock([db, db, db], "a")                              ValueError clients
Redlock(db, "a")                                        TypeError clients
Redlock([db], "a", lease=0.002)                         ValueError drift
Redlock([db], "a", drift=-1)                            ValueError drift
Redlock([db], "a", server_timeout=0)                    ValueError server_timeout
RateLimiter(db, "a", 0, 60)                             ValueError limit
RateLimiter(db, "a", 1.5, 60)                           TypeError limit
RateLimiter(db, "a", 5, 0)                              ValueError period
RateLimiter(db, "a", 5, 60, algorithm="leaky")          ValueError algorithm
RateLimiter(db, "a", 5, 60, burst=9)                    ValueError burst
RateLimiter(db, "a", 5, 9, algorithm="funnel", burst=0) ValueError burst
RateLimiter(db, "a", 5, 60).hit(cost=6)                 ValueError cost
RateLimiter(db, "a", 5, 60).hit(cost=-1)                ValueError cost
RateLimiter(db, "a", 5, 60).hit(None)                   TypeError subject
DelayQueue(db, "a", ack_timeout=0)                      ValueError ack_timeout
DelayQueue(db, "a", max_attempts=0)                     ValueError max_attempts
DelayQueue(db, "a", codec=str)                          TypeError codec
DelayQueue(db, "a").put(1, delay=-1)                    ValueError delay
DelayQueue(db, "a").put(1, delay=1, at=1)               ValueError both
DelayQueue(db, "a").put(1, at=1.8e12)                   ValueError at
DelayQueue(db, "a").put(1, id="")                       ValueError id
DelayQueue(db, "a").ack("id")                           TypeError job
Cache(db, "a", 0)                                       ValueError ttl
Cache(db, "a", 1, jitter=2)                             ValueError jitter
Cache(db, "a", 1, miss_ttl=-1)                          ValueError miss_ttl
Cache(db, "a", 1, bloom=AsyncBloomFilter(db, "b", 1))   TypeError bloom
Cache(db, "a", 1).get("k", "value")                     TypeError load
Cache(db, "a", 1).get(1, asyncio.sleep)                 TypeError Async
BloomFilter(db, "a", 0)                                 ValueError capacity
BloomFilter(db, "a", 10**9)                             ValueError capacity
BloomFilter(db, "a", 10, 0)                             ValueError error_rate
BloomFilter(db, "a", 10, 1)                             ValueError error_rate
BloomFilter(db, "a", 10).add_many("abc")                TypeError items
"""


@pytest.mark.parametrize("line", REFUSALS.strip().splitlines())
def test_what_makes_no_sense_is_refused(db, line):
    call, exception, word = line.rsplit(None, 2)
    with pytest.raises(eval(exception), match=rf"\b{word}\b"):
        eval(call, {**vars(patterns), "db": db, "asyncio": asyncio})
    assert db.keys() == []


@pytest.mark.parametrize("name", ["a", "}", "{}", "a}b{c", "é \n"])
def test_the_keys_of_a_step_share_a_slot_whatever_the_name(db, name):
    def slots():
        keys = db.keys()
        db.call("FLUSHALL")
        assert len(keys) > 1
        return {key_slot(key) for key in keys}

    Lock(db, name, renew=False).acquire()
    assert len(slots()) == 1
    DelayQueue(db, name).put(1)
    assert len(slots()) == 1
    BloomFilter(db, name, 10).add(1)
    assert len(slots()) == 1
    assert len({key_slot(key.encode()) for key in Cache(db, name, 1)._keys(name)}) == 1


def test_a_server_that_forgot_the_scripts_is_sent_them_again(backend, client):
    limiter = RateLimiter(client, "api", 5, 600)
    limiter.hit()
    backend.raw.script_flush()
    assert limiter.hit().remaining == 3
