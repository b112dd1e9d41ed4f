import asyncio
import gc
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
import ruddle

either_kind = pytest.mark.parametrize("transaction", [True, False])


@either_kind
def test_commands_wait_for_execute(db, transaction):
    value = bytearray(b"v")
    pipeline = db.pipeline(transaction).set("k", value).get("k").zadd("z", {"a": 1})
    pipeline.zrange("z", 0, -1, withscores=True).call("ZSCORE", "z", "a").bf().add("b", "x")
    value[0] = 0
    assert (len(pipeline), db.dbsize()) == (6, 0)
    assert pipeline.execute() == [True, b"v", 1, [(b"a", 1.0)], 1.0, 1]
    assert pipeline.execute() == []


@either_kind
def test_a_failure_does_not_stop_the_rest(db, transaction):
    pipeline = db.pipeline(transaction)
    with pytest.raises(ruddle.WrongTypeError):
        pipeline.set("k", "v").hgetall("k").incr("n").execute()
    failure, count = pipeline.hexists("k", "f").incr("n").execute(raise_on_error=False)
    assert (failure.code, count) == ("WRONGTYPE", 2)


def test_a_refused_command_discards_the_transaction(db):
    with pytest.raises(ruddle.ResponseError, match="wrong number of arguments for 'get'"):
        db.pipeline().incr("n").call("GET").execute()
    assert db.get("n") is None


@either_kind
def test_a_dump_is_never_decoded(transaction):
    with ruddle.open(decode_responses=True) as db:
        db.set("k", "é")
        assert db.pipeline(transaction).dump("k").get("k").execute() == [db.dump("k"), "é"]


def test_a_watch_outlives_another_transaction_on_its_thread(db):
    db.select(3)
    db.set("k", 1)
    with db.pipeline() as pipeline:
        pipeline.watch("k")
        assert pipeline.get("k") == b"1"
        db.pipeline().incr("k").execute()
        pipeline.multi()
        with pytest.raises(ruddle.WatchError):
            pipeline.set("k", 9).execute()
    assert db.get("k") == b"2"


@pytest.mark.parametrize("by_pipeline", [False, True])
def test_tasks_that_send_watch_themselves_lose_no_update(db, by_pipeline):
    async def store(count):
        if by_pipeline:
            with suppress(ruddle.WatchError):
                return db.pipeline().set("n", count).execute()
            return None
        db.call("MULTI")
        db.call("SET", "n", count)
        return db.call("EXEC")

    async def add_one():
        while True:
            db.call("watch", "n")
            count = int(db.get("n") or 0)
            await asyncio.sleep(0)
            if await store(count + 1):
                return

    async def main():
        await asyncio.gather(*(add_one() for _ in range(5)))
        assert db.get("n") == b"5"
        db.call("WATCH", "n")
        db.incr("n")
        assert await asyncio.create_task(store(0)) is None
        db.call("UNWATCH")
        assert await store(0)

    asyncio.run(main())
    gc.collect()
    assert db.info("clients")["total_watched_keys"] == 0


def test_transaction_retries_until_nothing_has_changed(db):
    def add_one(pipeline):
        count = int(pipeline.get("n") or 0) + 1
        pipeline.multi()
        pipeline.set("n", count)
        return count

    with ThreadPoolExecutor(4) as pool:
        counts = pool.map(
            lambda _: db.transaction(add_one, "n", value_from_callable=True), range(200)
        )
        assert sorted(counts) == list(range(1, 201))


def test_a_script_runs_in_a_pipeline_without_being_cached(db):
    script = db.register_script("return redis.call('INCRBY', KEYS[1], ARGV[1])")
    assert script(["n"], [2], client=db.pipeline()).execute() == [2]
