"""Times rows of `python.py`, in an interpreter that has the package and its peers.

Takes the number of rounds and the rows' names. Prints each row's best nanoseconds per call, for
Ruddle and for its peer, as JSON. The loop is in both figures.
"""

import json
import random
import sqlite3
import sys
import time
from collections.abc import Callable
from typing import Any

import fakeredis
import ruddle

KEYS = [f"key:{index:012}" for index in range(10_000)]
VALUE = b"v" * 32

Work = Callable[[list[str]], object]


def gets(client: Any) -> Work:
    def work(keys: list[str]) -> None:
        for key in keys:
            found = client.get(key)
        assert found == VALUE

    return work


def sets(client: Any) -> Work:
    def work(keys: list[str]) -> None:
        for key in keys:
            client.set(key, VALUE)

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


def main(rounds: int, names: list[str]) -> None:
    db, fake = ruddle.open(), fakeredis.FakeRedis()
    cursor = sqlite3.connect(":memory:", isolation_level=None).cursor()
    cursor.execute("CREATE TABLE store (key TEXT PRIMARY KEY, value BLOB) WITHOUT ROWID")
    for fill in sets(db), sets(fake), replaces(cursor):
        fill(KEYS)
    rows = {
        "python-get": (gets(db), selects(cursor), 10_000),
        "python-set": (sets(db), replaces(cursor), 10_000),
        "python-redis-get": (gets(db.redis()), gets(fake), 500),
        "python-redis-set": (sets(db.redis()), sets(fake), 500),
        "python-open": (opens(ruddle.open), opens(fakeredis.FakeRedis), 20),
    }
    best = {}
    for name in names:
        ours, theirs, calls = rows[name]
        keys = random.Random(1).choices(KEYS, k=calls)
        # Many short turns, so that each side gets some that nothing disturbs.
        turns = [(nanoseconds(ours, keys), nanoseconds(theirs, keys)) for _ in range(10 * rounds)]
        best[name] = [min(side) for side in zip(*turns, strict=True)]
    print(json.dumps(best))


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
