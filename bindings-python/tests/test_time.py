"""A database in memory follows a test's clock, while every timeout runs on the real one."""

import asyncio
import threading
import time
from contextlib import contextmanager
from unittest import mock

import pytest
import redis
import ruddle
import time_machine
from freezegun import freeze_time
from ruddle.patterns import AsyncDelayQueue, AsyncLock, DelayQueue, Lock, RateLimiter

NEW_YEAR = 1_704_067_200


@contextmanager
def by_freezegun():
    with freeze_time("2024-01-01") as frozen:
        yield frozen.tick


@contextmanager
def by_time_machine():
    with time_machine.travel(NEW_YEAR, tick=False) as traveller:
        yield traveller.shift


@contextmanager
def by_patch():
    with mock.patch("time.time", return_value=NEW_YEAR) as clock:
        yield lambda seconds: setattr(clock, "return_value", clock.return_value + seconds)


@pytest.fixture(params=[by_freezegun, by_time_machine, by_patch])
def frozen(request):
    return request.param


@pytest.mark.parametrize("way", ["direct", "redis-py"])
def test_keys_expire_by_the_tests_clock(db, frozen, way):
    client = db if way == "direct" else db.redis()
    client.set("earlier", "v", ex=60)
    with frozen() as move:
        assert client.time() == (NEW_YEAR, 0)
        client.set("k", "v", exat=NEW_YEAR + 3600)
        move(3599)
        assert (client.get("k"), client.pttl("k")) == (b"v", 1000)
        move(-7199)
        assert client.ttl("k") == 7200
        move(7201)
        assert client.get("k") is None
        client.set("left behind", "v", ex=60)
    assert client.get("left behind") is None
    assert abs(client.time()[0] - time.time()) < 60
    assert client.get("earlier") == b"v"


def test_a_new_thread_sees_the_same_time(db, frozen):
    with frozen():
        db.set("k", "v", ex=60)
        thread = threading.Thread(target=db.get, args=["k"])
        thread.start()
        thread.join()
        assert db.ttl("k") == 60


def test_a_client_on_a_socket_sees_it_too(db, frozen, wait_until):
    client = redis.from_url(db.listen())
    with frozen() as move:
        db.set("k", "v", ex=60)
        assert client.ttl("k") == 60
        move(61)
        wait_until(lambda: not client.exists("k"))
    wait_until(lambda: abs(client.time()[0] - time.time()) < 60)


def test_a_mock_that_gives_no_one_time_is_left_alone(db):
    now = time.time()
    for options in {}, {"side_effect": [1]}:
        with mock.patch("time.time", **options):
            assert abs(db.time()[0] - now) < 60
            assert time.time()


def test_advance_adds_to_it(db, frozen):
    with frozen():
        db.set("k", "v", ex=60)
        db.advance(30)
        assert db.ttl("k") == 30


def test_a_folder_keeps_real_time(tmp_path, frozen):
    now = time.time()
    with ruddle.open(tmp_path) as db, frozen():
        assert abs(db.time()[0] - now) < 60


def test_patterns_go_by_it(db, frozen):
    with frozen() as move:
        queue, limiter = DelayQueue(db, "q"), RateLimiter(db, "r", limit=1, period=60)
        queue.put("job", delay=60)
        assert limiter.hit("ann") and not limiter.hit("ann") and not queue.claim(0)
        move(61)
        assert limiter.hit("ann") and queue.claim(0).payload == "job"


def test_timeouts_end_while_it_stands_still(db, frozen):
    with frozen(), Lock(db, "lock"):
        assert db.blpop("q", 0.02) is db.redis().blpop("q", 0.02) is None
        for listener in db.pubsub(), db.redis().pubsub():
            listener.subscribe("news")
            listener.get_message()
            assert listener.get_message(timeout=0.02) is None
        assert not Lock(db, "lock").acquire(timeout=0.02)
        assert DelayQueue(db, "q").claim(timeout=0.02) is None


def test_they_end_in_asyncio_too(db, frozen):
    async def main():
        for client in db.as_async(), db.async_redis():
            assert await client.blpop("q", 0.02) is None
            listener = client.pubsub()
            await listener.subscribe("news")
            await listener.get_message()
            assert await listener.get_message(timeout=0.02) is None
            assert not await AsyncLock(client, "lock").acquire(timeout=0.02)
            assert await AsyncDelayQueue(client, "q").claim(timeout=0.02) is None

    with frozen(), Lock(db, "lock"):
        asyncio.run(main())


def test_the_package_may_be_imported_while_time_is_frozen(run_python):
    printed = run_python("""
import time, freezegun
with freezegun.freeze_time("2024-01-01"):
    import ruddle
    db = ruddle.open()
    print(db.time()[0])
print(abs(db.time()[0] - time.time()) < 60)
""")
    assert printed.split() == [str(NEW_YEAR), "True"]


def test_a_library_that_is_imported_later_is_noticed(run_python):
    printed = run_python("""
import ruddle
db = ruddle.open()
db.set("k", "v", ex=60)
db.get("k")
import time_machine
with time_machine.travel("2100-01-01"):
    print(db.get("k"))
""")
    assert printed == "None\n"
