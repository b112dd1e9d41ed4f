"""The direct API for asyncio."""

import asyncio
import os
import signal

import pytest
import ruddle
from ruddle.patterns import AsyncCache, AsyncDelayQueue, AsyncLock, Lock
from test_cancelling import KINDS
from test_methods import GROUPS, exactly, make, public


@pytest.fixture
def adb(any_db):
    return any_db.as_async()


async def until_blocked(adb, count=1):
    while (await adb.info("clients"))["blocked_clients"] != count:
        await asyncio.sleep(0.001)


async def test_it_opens_and_closes(tmp_path):
    async with ruddle.open_async(tmp_path, decode_responses=True) as adb:
        assert await adb.set("k", "v")
    with pytest.raises(ruddle.ClosedError):
        await adb.get("k")
    adb = await ruddle.open_async(tmp_path, exclusive=True)
    assert await adb.get("k") == adb.sync.get("k") == b"v"
    await adb.close()
    with pytest.raises(ValueError, match="read_only needs a folder"):
        await ruddle.open_async(read_only=True)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
async def test_results_are_those_of_the_plain_methods():
    assert public(ruddle.Database) - public(ruddle.AsyncDatabase) == {
        *("advance", "as_async", "async_redis", "connected", "listen", "redis")
    }
    for calls in GROUPS:
        with ruddle.open() as db, ruddle.open() as other:
            adb = other.as_async()
            for call in calls:
                # These are chains of calls, which the tests below await.
                if call.startswith(("!", "pipeline", "transaction", "register_script")):
                    continue
                if not call.endswith(")"):
                    continue
                result = make(call, adb)
                is_stream = hasattr(result, "__aiter__")
                result = [item async for item in result] if is_stream else await result
                assert exactly(result) == exactly(make(call, db)), call


async def test_errors_are_raised(adb):
    await adb.set("k", "v")
    with pytest.raises(ruddle.WrongTypeError):
        await adb.lpop("k")
    with pytest.raises(TypeError, match=r"^lpop\(\) argument 'name' must be"):
        adb.lpop(None)
    with pytest.raises(ValueError, match=r"MULTI .* use the methods of pipeline"):
        adb.call("multi")
    with pytest.raises(ValueError, match="SELECT"):
        await adb.pipeline().select(1).execute()


async def test_select_applies_to_every_later_call(adb):
    with pytest.raises(ruddle.ResponseError, match="out of range"):
        await adb.select(10_000)
    await adb.call("select", 2)
    popped = asyncio.ensure_future(adb.blpop("q"))
    await until_blocked(adb)
    assert await adb.pipeline().rpush("q", "x", "y").execute() == [2]
    assert await popped == (b"q", b"x")
    assert (await adb.llen("q"), adb.sync.llen("q")) == (1, 0)


async def test_transactions_lose_no_update(adb):
    async def add_one(pipeline):
        count = int(await pipeline.get("n") or 0)
        assert await pipeline.immediate.ping()
        await asyncio.sleep(0)
        pipeline.multi()
        pipeline.set("n", count + 1)

    await asyncio.gather(*(adb.transaction(add_one, "n") for _ in range(5)))
    assert await adb.get("n") == b"5"


@pytest.mark.parametrize("transaction", [True, False])
async def test_pipelines_and_scripts(adb, transaction):
    add = adb.register_script("return redis.call('INCRBY', KEYS[1], ARGV[1])")
    assert [await add(["n"], [2]) for _ in range(2)] == [2, 4]
    pipeline = await add(["n"], [1], client=adb.pipeline(transaction))
    count, failure, dump = await pipeline.lpop("n").dump("n").execute(raise_on_error=False)
    assert (count, failure.code, dump) == (5, "WRONGTYPE", await adb.dump("n"))


@pytest.mark.parametrize("kind", KINDS)
async def test_a_task_gets_the_element_or_leaves_it_whenever_it_is_cancelled(adb, kind):
    fill, take, look = (command.split() for command in KINDS[kind])
    if kind == "stream":
        await adb.xgroup_create("q", "g", mkstream=True)
    for steps in range(1000):
        task = asyncio.create_task(adb.call(*take))
        await until_blocked(adb)
        adb.sync.call(*fill)
        for _ in range(steps):
            await asyncio.sleep(0)
        task.cancel()
        await asyncio.wait([task])
        assert bool(adb.sync.call(*look)) == task.cancelled()
        if not task.cancelled():
            break
    assert steps > 0 and not task.cancelled()


async def test_a_subscription_loses_no_message_to_a_cancellation(adb):
    async with adb.pubsub(ignore_subscribe_messages=True) as listener:
        await listener.subscribe("news")
        for steps in range(4):
            task = asyncio.create_task(listener.get_message(timeout=None))
            await asyncio.sleep(0)
            adb.sync.publish("news", steps)
            for _ in range(steps):
                await asyncio.sleep(0)
            task.cancel()
            await asyncio.wait([task])
            message = await (listener.get_message(timeout=60) if task.cancelled() else task)
            assert message["data"] == b"%d" % steps


async def test_one_task_subscribes_and_closes_while_another_listens(adb):
    listener, handled = adb.pubsub(ignore_subscribe_messages=True), asyncio.Queue()

    async def listen():
        return [message["data"] async for message in listener]

    await listener.subscribe("a")
    heard = asyncio.create_task(listen())
    await asyncio.sleep(0)
    await listener.psubscribe(**{"b*": handled.put})
    await adb.publish("a", 1)
    await adb.publish("bb", 2)
    assert (await handled.get())["data"] == b"2"
    await listener.close()
    assert await heard == [b"1"]


async def test_closing_ends_a_blocked_call(adb):
    popped = asyncio.ensure_future(adb.blpop("q"))
    await until_blocked(adb)
    await adb.close()
    with pytest.raises(ruddle.ClosedError):
        await popped


def test_it_goes_from_loop_to_loop(adb):
    assert [asyncio.run(adb.blpop("q", 0.001)) for _ in range(2)] == [None, None]


async def test_a_suspended_holder_does_not_stall_the_loop(holder):
    async with ruddle.open_async(holder.folder) as adb:
        holder.send_signal(signal.SIGSTOP)
        os.waitpid(holder.pid, os.WUNTRACED)
        calls = asyncio.gather(adb.incr("n"), adb.incr("n"), adb.sync.async_redis().incr("n"))
        for _ in range(10):
            await asyncio.sleep(0.001)
        assert not calls.done()
        holder.send_signal(signal.SIGCONT)
        assert sorted(await calls) == [1, 2, 3]


async def test_calls_carry_on_when_the_holder_leaves(holder):
    async with ruddle.open_async(holder.folder) as adb, adb.pubsub(True) as listener:
        await listener.subscribe("news")
        popped = asyncio.ensure_future(adb.blpop("q"))
        heard = asyncio.ensure_future(listener.get_message(timeout=None))
        await until_blocked(adb)
        await asyncio.to_thread(holder.leave)
        await adb.rpush("q", "x")
        await adb.publish("news", "hello")
        assert (await popped, (await heard)["data"]) == ((b"q", b"x"), b"hello")


async def test_the_patterns_take_it(adb):
    queue = AsyncDelayQueue(adb, "q")
    claimed = asyncio.create_task(queue.claim())
    await until_blocked(adb)
    async with AsyncLock(adb, "lock"):
        await queue.put(await AsyncCache(adb).get("k", str.upper))
    assert (await claimed).payload == "K"
    with pytest.raises(TypeError, match="Async form"):
        Lock(adb, "lock")
