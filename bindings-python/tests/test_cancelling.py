"""An element that no caller has received stays where it was."""

import asyncio
import os
import signal
import threading

import pytest
import redis

# How to fill the key, a blocking command that takes from it, and how to see that it is all there.
KINDS = {
    "list": ("RPUSH q x", "BLPOP q 0", "LPOP q"),
    "move": ("RPUSH q x", "BLMOVE q doing LEFT LEFT 0", "LPOP q"),
    "sorted set": ("ZADD q 1 x", "BZPOPMIN q 0", "ZPOPMIN q"),
    "stream": (
        "XADD q * f x",
        "XREADGROUP GROUP g ann BLOCK 0 STREAMS q >",
        "XREADGROUP GROUP g bob STREAMS q >",
    ),
}


@pytest.fixture(params=KINDS)
def kind(request, db):
    if request.param == "stream":
        db.xgroup_create("q", "g", mkstream=True)
    return [command.split() for command in KINDS[request.param]]


def is_blocked(db):
    return db.info("clients")["blocked_clients"] > 0


async def until_blocked(db):
    while not is_blocked(db):
        await asyncio.sleep(0.001)


def test_a_push_straight_after_a_timeout_stays(db, kind):
    fill, take, look = kind

    async def main():
        async with db.async_redis() as client:
            for _ in range(10):
                with pytest.raises(asyncio.TimeoutError):
                    await asyncio.wait_for(client.execute_command(*take), 0.01)
                db.call(*fill)
                assert db.call(*look)

    asyncio.run(main())


async def cancel_at_each_step(db, kind):
    """The reply is with the engine, then the task has been woken, and at last it has it."""
    fill, take, look = kind
    async with db.async_redis() as client:
        for steps in range(100):
            task = asyncio.create_task(client.execute_command(*take))
            await until_blocked(db)
            db.call(*fill)
            for _ in range(steps):
                await asyncio.sleep(0)
            task.cancel()
            await asyncio.wait([task])
            assert bool(db.call(*look)) == task.cancelled()
            if not task.cancelled():
                return steps
    raise AssertionError("the task never got its reply")


def test_a_task_gets_the_element_or_leaves_it_whenever_it_is_cancelled(db, kind):
    assert asyncio.run(cancel_at_each_step(db, kind)) > 0


def test_cancelled_tasks_leave_the_list_in_order(db):
    async def main():
        async with db.async_redis() as client:
            tasks = [asyncio.create_task(client.blpop("q")) for _ in range(3)]
            while db.info("clients")["blocked_clients"] < len(tasks):
                await asyncio.sleep(0.001)
            db.rpush("q", *"abcd")
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    asyncio.run(main())
    assert db.lrange("q", 0, -1) == [b"a", b"b", b"c", b"d"]


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_task_in_a_fork_leaves_it_too(db):
    async def main():
        plain = db.redis()
        async with db.async_redis() as client:
            task = asyncio.create_task(client.blpop("q"))
            await until_blocked(plain)
            plain.rpush("q", "x")
            await asyncio.sleep(0)
            task.cancel()
            await asyncio.wait([task])
            return task.cancelled()

    if (child := os.fork()) == 0:
        status = 1
        try:
            status = 0 if asyncio.run(main()) else 2
        finally:
            os._exit(status)
    assert os.waitpid(child, 0)[1] == 0
    assert db.lpop("q") == b"x"


@pytest.fixture
def interrupt_after(db, wait_until):
    """Once a call is blocked, sends SIGINT. Its handler runs the given function, and raises."""
    previous, threads = signal.getsignal(signal.SIGINT), []

    def interrupt():
        wait_until(lambda: is_blocked(db))
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    def arrange(function):
        def handler(*_):
            elsewhere = threading.Thread(target=function)
            elsewhere.start()
            elsewhere.join()
            raise KeyboardInterrupt

        signal.signal(signal.SIGINT, handler)
        threads.append(threading.Thread(target=interrupt))
        threads[-1].start()

    yield arrange
    for thread in threads:
        thread.join()
    signal.signal(signal.SIGINT, previous)


@pytest.mark.parametrize("way", ["direct", "pool", "single connection"])
def test_ctrl_c_leaves_an_element_that_came_at_that_moment(db, kind, way, interrupt_after):
    fill, take, look = kind
    with db.redis(single_connection_client=way == "single connection") as client:
        call = db.call if way == "direct" else client.execute_command
        interrupt_after(lambda: db.call(*fill))
        with pytest.raises(KeyboardInterrupt):
            call(*take)
        assert db.call(*look)
        assert call("DBSIZE") <= 1


def test_a_timeout_of_the_socket_gives_back_no_earlier_element(db):
    db.rpush("q", "x")
    with db.redis(socket_timeout=0.5) as client:
        assert client.blpop("q") == (b"q", b"x")
        with pytest.raises(redis.TimeoutError):
            client.blpop("q")
    assert db.llen("q") == 0
