import pickle
from threading import Event

import pytest
import redis
from ruddle.patterns import BloomFilter, Cache
from support import LEASE, PATIENCE, wait_until


def never(key):
    raise AssertionError(f"{key} was loaded")


@pytest.fixture
def cache(client):
    return Cache(client, "c", 600, lease=600)


@pytest.fixture
def slow_load(cache, background):
    """Begins to load "k", and returns the function that ends the load with another's result."""
    began, ends, results = Event(), Event(), []

    def load(_):
        began.set()
        assert ends.wait(PATIENCE)
        return results[0]()

    def end(result):
        results.append(result)
        ends.set()
        return loading.result(PATIENCE)

    loading = background(cache.get, "k", load)
    assert began.wait(PATIENCE)
    return end


def test_one_caller_loads_while_threads_and_processes_wait(
    backend, cache, slow_load, background, start_python, only_wake_ups
):
    source = "print(Cache(client, 'c', 600).get('k', lambda _: 'loaded again'))"
    threads = [background(cache.get, "k", never) for _ in range(10)]
    processes = [start_python(source, backend) for _ in range(2)]
    backend.wait_for_blocked(3)
    assert slow_load(lambda: ("a", 1)) == ("a", 1)
    assert [thread.result(PATIENCE / 4) for thread in threads] == [("a", 1)] * 10
    assert [process.stdout.read() for process in processes] == ["('a', 1)\n"] * 2


def test_a_failed_load_is_taken_over_by_one(backend, cache, slow_load, background, only_wake_ups):
    loads = []
    waiters = [background(cache.get, "k", lambda key: loads.append(key) or 7) for _ in range(5)]
    backend.wait_for_blocked(1)
    with pytest.raises(ZeroDivisionError):
        slow_load(lambda: 1 / 0)
    assert [waiter.result(PATIENCE / 4) for waiter in waiters] == [7] * 5
    assert loads == ["k"]


def test_a_load_keeps_its_lease_until_it_is_killed(backend, cache, background, start_python):
    source = f"Cache(client, 'c', 9, lease={LEASE}).get('k', lambda _: print() or time.sleep(99))"
    loader = start_python(f"hurry_renewals()\n{source}", backend)
    assert loader.stdout.readline()
    [key] = backend.raw.keys()
    waiter = background(cache.get, "k", lambda _: "taken over")
    wait_until(backend.age_lease(key))
    assert not waiter.done()
    loader.kill()
    loader.wait()
    wait_until(lambda: waiter.done() or backend.has_ended_lease(key))
    assert waiter.result(PATIENCE) == "taken over"


@pytest.mark.parametrize("change", ["set", "delete"])
def test_a_load_that_a_write_overtakes_is_not_stored(cache, slow_load, change):
    cache.set("k", "new") if change == "set" else cache.delete("k")
    assert slow_load(lambda: "stale") == "stale"
    assert cache.get("k", lambda _: "new") == "new"


def test_a_hit_is_one_get(backend, cache):
    for value in 0, "", False, [], "?", "é":
        cache.set(1, value)
        before = backend.calls("get"), backend.calls("evalsha")
        assert cache.get(1, never) == value
        assert (backend.calls("get") - 1, backend.calls("evalsha")) == before


def test_ttls_are_spread_below_the_limit(client):
    cache = Cache(client, "c", 100_000, jitter=0.5)
    for key in range(100):
        cache.get(key, str)
    ttls = [client.ttl(key) for key in client.scan_iter(count=1000)]
    assert len(ttls) == 100
    assert 50_000 - PATIENCE <= min(ttls) < 70_000 < 80_000 < max(ttls) <= 100_000


def test_a_miss_is_remembered_for_its_own_time(client, cache):
    assert cache.get("k", lambda _: None) is None
    assert cache.get("k", never) is None
    assert 0 < client.ttl("ruddle:{cache:c:k}") <= 60
    forgetful = Cache(client, "d", 600, miss_ttl=0)
    assert [forgetful.get("k", lambda _, v=value: v) for value in (None, 1)] == [None, 1]


def test_a_bloom_filter_stops_keys_that_do_not_exist(client):
    known = BloomFilter(client, "ids", 1000, 1e-9)
    known.add(1)
    cache = Cache(client, "c", 600, bloom=known)
    assert [cache.get(key, never) for key in range(2, 50)] == [None] * 48
    assert client.keys("*cache*") == []
    assert cache.get(1, lambda key: key + 1) == 2
    cache.set(2, "new")
    assert 2 in known


def test_a_codec_stores_what_the_default_cannot(client, cache):
    with pytest.raises(TypeError):
        cache.get("k", lambda _: range(1))
    pickled = Cache(client, "c", 600, codec=pickle)
    assert pickled.get("k", lambda _: range(1)) == pickled.get("k", never) == range(1)


def test_a_wait_for_a_load_that_hangs_can_time_out(cache, slow_load):
    with pytest.raises(TimeoutError, match="still loading 'k'"):
        cache.get("k", never, timeout=0.02)
    assert slow_load(lambda: 1) == cache.get("k", never, timeout=0) == 1


def test_a_codec_gets_its_bytes_through_a_client_that_decodes(start_backend):
    client = redis.Redis.from_url(start_backend("redis").url, decode_responses=True)
    cache = Cache(client, "c", 600, codec=pickle)
    assert cache.get("k", lambda _: {1}) == cache.get("k", never) == {1}
