"""Times rows of `python.py`, in an interpreter that has the package and its peers.

Takes the number of rounds and the rows' names. Prints each row's best nanoseconds per call, for
Ruddle and for its peer, as JSON. The loop is in both figures.
"""

import asyncio
import json
import random
import sqlite3
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

import diskcache
import fakeredis
import ruddle
from ruddle.patterns import Cache

KEYS = [f"key:{index:012}" for index in range(10_000)]
VALUE = b"v" * 32
USER = {"id": 12345, "name": "user12345", "tags": ["red", "green"]}

Work = Callable[[list[str]], object]


def gets(client: Any, value: object = VALUE) -> Work:
    def work(keys: list[str]) -> None:
        for key in keys:
            found = client.get(key)
        assert found == value

    return work


def sets(client: Any, value: object = VALUE) -> Work:
    def work(keys: list[str]) -> None:
        for key in keys:
            client.set(key, value)

    return work


def awaited_gets(client: Any, loop: asyncio.AbstractEventLoop) -> Work:
    async def work(keys: list[str]) -> None:
        for key in keys:
            found = await client.get(key)
        assert found == VALUE

    return lambda keys: loop.run_until_complete(work(keys))


def memoized_calls(cache: Any) -> Work:
    def user(key: str) -> object:
        return USER

    find = cache.memoize()(user)

    def work(keys: list[str]) -> None:
        for key in keys:
            found = find(key)
        assert found == USER

    return work


def selects(cursor: sqlite3.Cursor) -> Work:
    def work(keys: list[str]) -> None:
        for key in keys:
            found = cursor.execute("SELECT value FROM store WHERE key = ?", (key,)).fetchone()
        assert found == (VALUE,)

    return work


def replaces(cursor: sqlite3.Cursor) -> Work:
    def work(keys: list[str]) -> None:
        for key in keys:
            cursor.execute("REPLACE INTO store VALUES (?, ?)", (key, VALUE))

    return work


def opens(create: Callable[[], Any]) -> Work:
    def work(keys: list[str]) -> None:
        for _ in keys:
            with create() as client:
                assert client.ping()

    return work


def nanoseconds(work: Work, keys: list[str]) -> float:
    started = time.perf_counter_ns()
    work(keys)
    return (time.perf_counter_ns() - started) / len(keys)


def main(rounds: int, names: list[str], folder: str) -> None:
    db, server, loop = ruddle.open(), fakeredis.FakeServer(), asyncio.new_event_loop()
    fake, async_fake = fakeredis.FakeRedis(server=server), fakeredis.FakeAsyncRedis(server=server)
    stored = ruddle.open(f"{folder}/ruddle")
    cache, disk = Cache(stored), diskcache.Cache(f"{folder}/diskcache")
    cursor = sqlite3.connect(":memory:", isolation_level=None).cursor()
    cursor.execute("CREATE TABLE store (key TEXT PRIMARY KEY, value BLOB) WITHOUT ROWID")
    for fill in sets(db), sets(fake), replaces(cursor), sets(cache, USER), sets(disk, USER):
        fill(KEYS)
    rows = {
        "python-get": (gets(db), selects(cursor), 10_000),
        "python-set": (sets(db), replaces(cursor), 10_000),
        "python-redis-get": (gets(db.redis()), gets(fake), 500),
        "python-redis-set": (sets(db.redis()), sets(fake), 500),
        "python-async-redis-get": (
            awaited_gets(db.async_redis(), loop),
            awaited_gets(async_fake, loop),
            500,
        ),
        "python-async-get": (
            awaited_gets(db.as_async(), loop),
            awaited_gets(async_fake, loop),
            500,
        ),
        "python-cache-get": (gets(cache, USER), gets(disk, USER), 500),
        "python-cache-set": (sets(cache, USER), sets(disk, USER), 200),
        "python-memoize": (memoized_calls(cache), memoized_calls(disk), 500),
        "python-open": (opens(ruddle.open), opens(fakeredis.FakeRedis), 20),
    }
    best = {}
    for name in names:
        ours, theirs, calls = rows[name]
        keys = random.Random(1).choices(KEYS, k=calls)
        # Many short turns, so that each side gets some that nothing disturbs.
        turns = [(nanoseconds(ours, keys), nanoseconds(theirs, keys)) for _ in range(10 * rounds)]
        best[name] = [min(side) for side in zip(*turns, strict=True)]
    stored.close()
    disk.close()
    print(json.dumps(best))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(int(sys.argv[1]), sys.argv[2:], scratch)
