"""Blocking pops, pub/sub and streams, through redis-py."""

from concurrent.futures import ThreadPoolExecutor

import pytest


@pytest.fixture
def blocked(r, wait_until):
    """Starts a call in a thread, and returns its future once the server has parked it."""

    def start(call):
        before = r.info("clients")["blocked_clients"]
        future = pool.submit(call)
        wait_until(lambda: r.info("clients")["blocked_clients"] == before + 1)
        return future

    with ThreadPoolExecutor(4) as pool:
        yield start


def test_a_blocking_pop_times_out(r):
    assert r.blpop("jobs", timeout=0.05) is None


def test_waiters_are_served_in_arrival_order(r, connect, blocked):
    first = blocked(lambda: connect().blpop(["urgent", "jobs"], timeout=5))
    second = blocked(lambda: connect().blpop("jobs", timeout=5))
    assert r.rpush("jobs", "a", "b", "c") == 3
    assert list(first.result()) == ["jobs", "a"]
    assert list(second.result()) == ["jobs", "b"]
    assert r.lrange("jobs", 0, -1) == ["c"]


def test_a_sorted_set_wakes_its_waiter(r, connect, blocked):
    waiter = blocked(lambda: connect().bzpopmin("tasks", timeout=5))
    r.zadd("tasks", {"later": 2, "soon": 1.5})
    assert list(waiter.result()) == ["tasks", "soon", 1.5]


def test_channels_and_patterns(r, connect):
    with connect().pubsub() as subscriber:

        def received():
            message = subscriber.get_message(timeout=5)
            return message["type"], message["pattern"], message["channel"], message["data"]

        subscriber.subscribe("news.uk")
        subscriber.psubscribe("news.*")
        assert received() == ("subscribe", None, "news.uk", 1)
        assert received() == ("psubscribe", None, "news.*", 2)
        assert r.publish("sport", "unheard") == 0
        assert r.publish("news.uk", "rain") == 2
        assert received() == ("message", None, "news.uk", "rain")
        assert received() == ("pmessage", "news.*", "news.uk", "rain")
        subscriber.unsubscribe("news.uk")
        assert received() == ("unsubscribe", None, "news.uk", 1)
        subscriber.punsubscribe()
        assert received() == ("punsubscribe", None, "news.*", 0)
        assert r.publish("news.uk", "sun") == 0


def test_streams(r):
    assert r.xadd("log", {"event": "start"}, id="1-1") == "1-1"
    assert r.xadd("log", {"event": "stop"}, id="1-*") == "1-2"
    assert r.xrange("log") == [("1-1", {"event": "start"}), ("1-2", {"event": "stop"})]
    assert r.xtrim("log", maxlen=1, approximate=False) == 1
    assert r.xlen("log") == 1


def test_a_consumer_group_hands_out_and_tracks_entries(r, connect, blocked, protocol):
    assert r.xgroup_create("log", "workers", mkstream=True) is True
    reader = blocked(lambda: connect().xreadgroup("workers", "ada", {"log": ">"}, block=5000))
    r.xadd("log", {"job": "build"}, id="1-1")
    entries = [("1-1", {"job": "build"})]
    assert reader.result() == {2: [["log", entries]], 3: {"log": [entries]}}[protocol]
    assert r.xclaim("log", "workers", "bob", 0, ["1-1"]) == entries
    assert r.xpending("log", "workers") == {
        "pending": 1,
        "min": "1-1",
        "max": "1-1",
        "consumers": [{"name": "bob", "pending": 1}],
    }
    assert r.xack("log", "workers", "1-1") == 1
    assert r.xpending("log", "workers")["pending"] == 0
