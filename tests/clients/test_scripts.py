"""Libraries that are built on Lua scripts: redis-py's Lock and Script, and BullMQ."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from redis.exceptions import LockNotOwnedError


def test_a_lock_has_one_owner_at_a_time(r, connect):
    mine, theirs = r.lock("door", timeout=100), connect().lock("door", timeout=100)
    assert mine.acquire(blocking=False)
    assert not theirs.acquire(blocking=False)
    mine.release()
    assert theirs.acquire(blocking=False)
    assert (mine.owned(), theirs.owned()) == (False, True)


def test_a_lock_is_extended_and_renewed(r):
    with r.lock("door", timeout=100) as lock:
        lock.extend(1000)
        assert 1000 < r.ttl("door") <= 1100
        lock.extend(500, replace_ttl=True)
        assert 400 < r.ttl("door") <= 500
        lock.reacquire()
        assert 0 < r.ttl("door") <= 100
    assert not r.exists("door")


def test_a_lapsed_owner_cannot_touch_the_next_ones_lock(r, connect):
    lapsed, current = r.lock("door", timeout=0.02), connect().lock("door", sleep=0.01)
    assert lapsed.acquire(blocking=False)
    assert current.acquire(blocking_timeout=10)
    for attempt in (lambda: lapsed.extend(10), lapsed.reacquire, lapsed.release):
        with pytest.raises(LockNotOwnedError):
            attempt()
    assert current.owned()


def test_a_lock_guards_a_counter(r, connect):
    def count(connection):
        for _ in range(25):
            with connection.lock("door", sleep=0.001, blocking_timeout=30):
                connection.set("counter", int(connection.get("counter") or 0) + 1)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(count, [connect() for _ in range(4)]))
    assert r.get("counter") == "100"


def test_a_registered_script_is_sent_again_after_a_flush(r):
    add = r.register_script("return redis.call('INCRBY', KEYS[1], ARGV[1])")
    assert add(["total"], [2]) == 2
    r.script_flush()
    assert r.script_exists(add.sha) == [False]
    assert add(["total"], [3], client=r.pipeline()).execute() == [5]


def test_bullmq(port):
    subprocess.run(
        ["node", "--test", Path(__file__).parent / "bullmq" / "queues.test.js"],
        env={**os.environ, "RUDDLE_PORT": str(port)},
        check=True,
        timeout=240,
    )
