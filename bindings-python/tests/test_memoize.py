"""What Python's `Cache` has beyond the pattern that it shares with JavaScript."""

import asyncio
import enum
import json
import math
import pickle
import sys
from collections import Counter, OrderedDict, deque
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo

import pytest
from ruddle.patterns import AsyncCache, BloomFilter, Cache


class Colour(enum.Enum):
    RED = "r"


class Access(enum.Flag):
    READ = 1
    WRITE = 2


class Point(NamedTuple):
    x: int
    y: int


@dataclass(frozen=True, slots=True)
class User:
    name: str
    home: Point


@dataclass
class Connection:
    path: str

    def __del__(self):
        raise AssertionError("it was made")


VALUES = [
    *(0, -(10**30), 1.5, math.inf, math.nan, 1j, True, "é\ud800", b"\xff", bytearray(b"a")),
    *([1, (2, [])], {"a": {1: None}}, {(1, 2): 3}, {"$py": ["set"]}, {1}, frozenset([b"a"])),
    *(Counter("aab"), OrderedDict(b=1, a=2), deque([1], 5), Decimal("1.10"), UUID(int=7)),
    *(date(2024, 1, 1), time(1, 2, 3, 4), timedelta(-1, 2, 3), datetime(2024, 1, 1), Path("/a")),
    datetime(2024, 1, 1, tzinfo=timezone.utc),
    datetime(2024, 10, 27, 2, 30, fold=1, tzinfo=ZoneInfo("Europe/Paris")),
    *(Colour.RED, Access.READ | Access.WRITE, [User("Ann", Point(1, 2))]),
]


@pytest.fixture(params=["direct", "redis-py"])
def cache(request, db):
    return Cache(db if request.param == "direct" else db.redis(), jitter=0)


def test_values_come_back_as_they_were(cache):
    for value in VALUES:
        cache.set("k", value)
        assert repr(cache.get("k")) == repr(value)


def test_the_stored_form_is_pinned(db):
    Cache(db).set("k", {"a": [1, None], "b": (b"x", Point(1, 2))})
    assert db.get("ruddle:{cache:default:k}") == (
        b'={"a":[1,null],"b":{"$py":["tuple",{"$py":["bytes","eA=="]},'
        b'{"$py":["instance","test_memoize","Point",{"x":1,"y":2}]}]}}'
    )


def test_other_values_need_a_codec(db):
    @dataclass
    class Local:
        pass

    for value in object(), Local():
        with pytest.raises(TypeError, match="codec=pickle"):
            Cache(db).set("k", value)
    loop = []
    loop.append(loop)
    with pytest.raises(ValueError, match="holds itself"):
        Cache(db).set("k", loop)
    Cache(db, codec=pickle).set("k", range(3))
    assert Cache(db, codec=pickle).get("k") == range(3)


@pytest.mark.parametrize(
    "stored",
    [
        ["instance", "this", "s", {}],
        ["instance", "pathlib", "PosixPath", {}],
        ["instance", "test_memoize", "Connection", {"path": "x"}],
        ["instance", "test_memoize", "User", {"name": "from before it had a home"}],
        ["instance", "test_memoize", "Colour", "__class__"],
        ["print", "hello"],
        7,
    ],
)
def test_what_cannot_be_read_safely_is_a_miss(db, stored, caplog):
    db.set("ruddle:{cache:default:k}", "=" + json.dumps({"$py": stored}))
    assert Cache(db).get("k") is None
    assert Cache(db).get("k", str.upper) == Cache(db).get("k") == "K"
    assert "counts as missing" in caplog.text and "this" not in sys.modules


def test_reading_needs_no_loader(cache):
    assert (cache.get("k"), cache.get("k", default=7)) == (None, 7)
    cache.set("k", None)
    assert cache.get("k", default=7) is None


def test_tuples_are_keys_of_their_own(cache):
    keys = [("a", 1), ("a", "1"), ("a", 1.0), (("a", 1),), '["a",1]', (), ("x" * 999,)]
    for index, key in enumerate(keys):
        cache.set(key, index)
    assert [cache.get(key) for key in keys] == list(range(len(keys)))
    assert cache.get(("b", 2), lambda key: key[1] * 2) == 4
    with pytest.raises(TypeError, match="str, int or tuple"):
        cache.get(["a"])


def test_a_filter_takes_tuples(db):
    cache = Cache(db, bloom=BloomFilter(db, "known", 100))
    cache.set(("a", 1), "v")
    cache.delete(("a", 1))
    assert (cache.get(("a", 1), len), cache.get(("a", 2), len)) == (2, None)


def test_lifetimes_may_be_fractions(db, cache, time_machine):
    time_machine.move_to(0, tick=False)
    cache.set("set", 1, ttl=0.25)
    cache.get("loaded", len, ttl=timedelta(milliseconds=750))
    cache.set("kept", 1)
    time_machine.shift(0.5)
    assert (cache.get("set"), cache.get("loaded")) == (None, 6)
    time_machine.shift(10**9)
    assert (cache.get("loaded"), cache.get("kept")) == (None, 1)


def test_clear_leaves_other_caches(db):
    ours, theirs = Cache(db.redis(), "a*"), Cache(db, "ab")
    for cache in ours, theirs:
        for key in "k", "x}:wake", ("k",):
            cache.set(key, 1)
    ours.clear()
    assert db.dbsize() == 3 and theirs.get("k") == 1
    asyncio.run(AsyncCache(db.async_redis(), "ab").clear())
    assert db.dbsize() == 0


def test_a_function_runs_once_for_the_same_arguments(db, cache):
    calls = []

    @cache.memoize(ttl=600)
    def area(width, height=1, **options):
        """Its docstring."""
        calls.append(width)
        return (width * height, options) if width else None

    assert area(2) == area(2, 1) == area(height=1, width=2) == (2, {})
    assert area(3, a={1, "x"}, b=2) == area(3, b=2, a={"x", 1})
    assert area(0) is area(0) is None
    db.advance(599)
    area.forget(2)
    area(0), area(2)
    assert calls == [2, 3, 0, 2] and area.__doc__ == "Its docstring."


def test_a_function_may_call_itself(cache):
    @cache.memoize
    def fibonacci(n):
        return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

    assert fibonacci(40) == 102_334_155


def test_a_method_needs_a_key(cache):
    class Shop:
        id = 7

        @cache.memoize(key=lambda self, item: (self.id, item))
        def price(self, item):
            return [self.id, item]

        @cache.memoize
        def stock(self):
            return 0

    assert Shop().price("tea") == [7, "tea"]
    with pytest.raises(TypeError, match="give memoize a key="):
        Shop().stock()
    for function in lambda: 1, Shop().stock:
        with pytest.raises(TypeError, match="no name of its own"):
            cache.memoize(function)


@pytest.mark.parametrize("way", ["direct", "redis-py", "async", "async redis-py"])
async def test_tasks_share_one_run_of_an_async_function(db, way):
    clients = {
        "direct": db,
        "redis-py": db.redis(),
        "async": db,
        "async redis-py": db.async_redis(),
    }
    cache, calls = (AsyncCache if "async" in way else Cache)(clients[way]), []

    @cache.memoize
    async def double(n):
        calls.append(n)
        await asyncio.sleep(0.01)
        return 2 * n

    assert await asyncio.gather(*(double(4) for _ in range(20))) == [8] * 20
    await double.forget(4)
    assert await double(4) == 8 and calls == [4, 4]


def test_processes_share_results(run_python):
    source = """
import os, ruddle.patterns
@ruddle.patterns.Cache(ruddle.open("data")).memoize
def first(names):
    return os.getpid()
print(first({"a", "b", "c", "d"}))
"""
    assert run_python(source) == run_python(source)
