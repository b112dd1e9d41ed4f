import asyncio
import functools

import pytest
from ruddle.patterns import (
    AsyncBloomFilter,
    AsyncCache,
    AsyncDelayQueue,
    AsyncLock,
    AsyncRateLimiter,
    AsyncRedlock,
    Lock,
    LockLostError,
    LockNotOwnedError,
)
from support import LEASE, PATIENCE, hurry_renewals


def in_a_loop(test):
    @functools.wraps(test)
    def run(**fixtures):
        asyncio.run(asyncio.wait_for(test(**fixtures), PATIENCE))

    return run


async def until(condition):
    while not condition():
        await asyncio.sleep(0.005)


async def assert_excludes(lock, tasks):
    tokens = []

    async def enter():
        async with lock, lock:
            tokens.append(lock.token)
            await asyncio.sleep(0.001)
            assert tokens[-1] == lock.token

    await asyncio.gather(*(enter() for _ in range(tasks)))
    assert tokens == sorted(set(tokens))
    assert len(tokens) == tasks


@in_a_loop
async def test_tasks_take_turns_at_a_lock(backend, only_wake_ups):
    await assert_excludes(AsyncLock(backend.async_client(), "a", lease=600), 50)


@in_a_loop
async def test_tasks_take_turns_at_a_redlock_with_a_server_down(kind, start_backend):
    servers = [start_backend(kind) for _ in range(3)]
    servers[0].stop()
    await assert_excludes(AsyncRedlock([server.async_client() for server in servers], "a"), 6)


@in_a_loop
async def test_a_lock_belongs_to_the_task_that_asked_for_it(backend):
    lock = AsyncLock(backend.async_client(), "a")

    async def release():
        await lock.release()

    assert await asyncio.wait_for(lock.acquire(), PATIENCE)
    assert not Lock(backend.client, "a").acquire(blocking=False)
    with pytest.raises(LockNotOwnedError):
        await asyncio.create_task(release())
    await lock.extend()
    await release()


@in_a_loop
async def test_a_lock_is_renewed_and_its_loss_is_told(backend, monkeypatch):
    hurry_renewals(monkeypatch.setattr)
    lost = asyncio.Event()
    client = backend.async_client()
    with pytest.raises(LockLostError):
        async with AsyncLock(client, "a", lease=LEASE, on_lost=lost.set) as lock:
            await until(backend.age_lease("ruddle:{lock:a}"))
            assert lock.held
            backend.raw.flushall()
            await lost.wait()


@in_a_loop
async def test_a_cancelled_holder_or_waiter_strands_nobody(backend, only_wake_ups):
    lock, entered = AsyncLock(backend.async_client(), "a", lease=600), asyncio.Event()

    async def hold(seconds):
        async with lock:
            entered.set()
            await asyncio.sleep(seconds)

    holder = asyncio.create_task(hold(600))
    await entered.wait()
    leaving = asyncio.create_task(hold(0))
    await until(backend.blocked)
    tries = backend.calls("pttl")
    staying = asyncio.create_task(hold(0))
    await until(lambda: backend.calls("pttl") > tries)
    holder.cancel()
    leaving.cancel()
    await asyncio.wait_for(staying, PATIENCE / 4)


@in_a_loop
async def test_a_limiter_and_a_bloom_filter(backend):
    client = backend.async_client()
    limiter = AsyncRateLimiter(client, "api", 5, 600)
    assert sum(map(bool, await asyncio.gather(*(limiter.hit() for _ in range(20))))) == 5
    await limiter.reset()
    assert (await limiter.peek()).remaining == 5

    bloom = AsyncBloomFilter(client, "b", 100)
    assert [await bloom.add(1), *await bloom.add_many([1, 2])] == [True, False, True]
    assert await bloom.contains_many([2, 3]) == [True, False]
    await bloom.clear()
    assert not await bloom.contains(1)


@in_a_loop
async def test_tasks_drain_a_queue(backend, only_wake_ups):
    queue = AsyncDelayQueue(backend.async_client(), "q", max_attempts=1)
    claims = asyncio.gather(*(queue.claim() for _ in range(40)))
    await until(backend.blocked)
    for number in range(40):
        await queue.put(number, delay=0.02)
    failed, *jobs = sorted(await claims, key=lambda job: job.payload)
    assert [job.payload for job in jobs] == list(range(1, 40))
    assert all([await queue.extend(job) and await queue.ack(job) for job in jobs])
    assert await queue.retry(failed)
    assert [job.id for job in await queue.dead_letters()] == [failed.id]
    assert await queue.revive(failed.id)
    assert await queue.cancel(failed.id)
    assert await queue.counts() == (0, 0, 0)


@in_a_loop
async def test_one_task_loads_for_all_even_if_the_first_is_cancelled(backend, only_wake_ups):
    cache, loads = AsyncCache(backend.async_client(), "c", 600, lease=600), []

    async def load(key):
        loads.append(key)
        await asyncio.sleep(600 if len(loads) == 1 else 0.01)
        return "value"

    first = asyncio.create_task(cache.get("k", load))
    await until(lambda: loads)
    others = asyncio.gather(*(cache.get("k", load) for _ in range(50)))
    await until(backend.blocked)
    first.cancel()
    assert await others == ["value"] * 50
    await cache.set("k", "set")
    assert await cache.get("k", load) == "set"
    await cache.delete("k")
    assert await cache.get("k", str.upper) == "K"
    assert len(loads) == 2


@in_a_loop
async def test_a_task_that_loops_on_an_embedded_database_lets_others_run(db):
    limiter = AsyncRateLimiter(db, "api", 1, 600)
    other = asyncio.create_task(limiter.hit())
    assert not all([await limiter.peek() for _ in range(10)])
    assert await other
