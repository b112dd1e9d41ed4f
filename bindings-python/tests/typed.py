"""What an editor is told. mypy checks this file, where an ignore that is not needed is an error."""

import redis
import ruddle
from ruddle.patterns import AsyncCache, Cache
from typing_extensions import assert_type


def results(db: ruddle.Database, text: ruddle.Database[str], flag: bool) -> None:
    assert_type(db.lpop("k"), bytes | None)
    assert_type(text.lpop("k", 2), list[str] | None)
    assert_type(db.set("k", 1), bool | None)
    assert_type(db.set("k", 1, get=True), bytes | None)
    assert_type(db.zrange("k", 0, -1), list[bytes])
    assert_type(db.zadd("k", {"a": 1}), int)
    assert_type(db.zadd("k", {"a": 1}, incr=flag), float | int | None)
    assert_type(text.xadd("k", {"a": 1}), str)
    assert_type(ruddle.open(decode_responses=True, exclusive=True), ruddle.Database[str])
    client: redis.Redis = ruddle.Redis.from_url("redis://localhost")
    client = db.redis()
    client.close()
    ruddle.Reddis()  # type: ignore[attr-defined]


def pipelines(db: ruddle.Database) -> None:
    assert_type(db.pipeline().set("a", 1).bf().add("b", 1).lpop("c"), ruddle.Pipeline)
    assert_type(db.pipeline().immediate.llen("a"), int)
    db.pipeline().sett("a", 1)  # type: ignore[attr-defined]
    db.pipeline().set("a", 1).incr(None)  # type: ignore[arg-type]


def caches(db: ruddle.Database) -> None:
    cache = Cache[int](db)
    assert_type(cache.get("k"), int | None)
    assert_type(cache.get(("k", 1), default="none"), int | str)
    assert_type(Cache(db).get("k", str.split), list[str])
    cache.set("k", "text")  # type: ignore[arg-type]

    @cache.memoize(ttl=1)
    def double(n: int) -> int:
        return 2 * n

    class Shop:
        @cache.memoize(key=id)
        def price(self) -> float:
            return 1

    assert_type(double(2), int)
    assert_type(Shop().price(), float)
    double("2")  # type: ignore[arg-type]
    double.forget(2)


async def awaited() -> None:
    async with ruddle.open_async(decode_responses=True) as db:
        assert_type(await db.get("k"), str | None)
        assert_type(await db.lpop("k", 2), list[str] | None)
        assert_type(await db.bf().add("k", 1), bool)
        assert_type(db.pipeline().set("a", 1), ruddle.AsyncPipeline)
        db.get("k")  # type: ignore[unused-coroutine]

        @Cache(db.sync).memoize
        async def name(n: int) -> str:
            return str(n)

        assert_type(await name(1), str)
        await name.forget(1)
        assert_type(await AsyncCache(db).get(1, name), str)
