import time
from threading import Event

import pytest
import redis
from ruddle.patterns import Lock, LockError, LockLostError, Redlock
from support import LEASE, PATIENCE, together, wait_until

KEY = "ruddle:{lock:a}"


@pytest.fixture
def servers(kind, start_backend):
    return [start_backend(kind) for _ in range(3)]


def redlock(servers, **options):
    return Redlock([server.client for server in servers], "a", **{"server_timeout": 30, **options})


def holding(servers):
    return [server.raw.exists(KEY) for server in servers]


def test_it_excludes_while_a_server_goes_down(servers):
    tokens, inside = [], []

    def count(_):
        for _ in range(8):
            lock = redlock(servers, lease=10)
            with lock:
                inside.append(lock)
                tokens.append(lock.token)
                if len(tokens) == 10:
                    servers[0].stop()
                time.sleep(0.001)
                assert inside.pop() is lock and not inside

    together(3, count)
    assert len(tokens) == 24
    assert tokens == sorted(set(tokens))


def test_it_is_reentrant(servers):
    with redlock(servers) as outer, redlock(servers, timeout=0) as inner:
        assert inner.token == outer.token
        assert not redlock(servers).acquire(timeout=0.05)
    wait_until(lambda: holding(servers) == [0, 0, 0])


def test_a_partial_acquisition_is_undone(servers):
    with Lock(servers[0].client, "a"), Lock(servers[1].client, "a"):
        assert not redlock(servers, lease=600).acquire(blocking=False)
        wait_until(lambda: servers[2].raw.exists(f"{KEY}:fence") and holding(servers) == [1, 1, 0])


def test_without_a_majority_it_is_not_had(servers):
    servers[0].stop()
    servers[1].stop()
    assert not redlock(servers).acquire(timeout=0.05)
    assert holding(servers[2:]) == [0]
    servers[2].stop()
    with pytest.raises(LockError, match="every server"):
        redlock(servers).acquire()


def test_tokens_grow_across_majorities_whose_clocks_differ(servers):
    servers[0].raw.set(f"{KEY}:fence", ahead := int(servers[0].now() + 1000) * 10**6)
    with Lock(servers[2].client, "a"), redlock(servers) as lock:
        assert lock.token == ahead + 1
    servers[0].stop()
    with redlock(servers) as lock:
        assert lock.token > ahead + 1


def test_it_spreads_to_a_server_that_comes_free(servers):
    lock = redlock(servers)
    with Lock(servers[2].client, "a"):
        lock.acquire()
    lock.extend()
    servers[0].stop()
    lock.extend()
    servers[1].stop()
    with pytest.raises(LockError, match="too few servers"):
        lock.extend()
    assert lock.held


def test_it_is_renewed_until_its_holder_is_killed(servers, start_python):
    lock = f"Redlock(clients, 'a', lease={LEASE}, server_timeout=30)"
    holder = start_python(f"hurry_renewals()\nwith {lock}: print(); time.sleep(99)", *servers)
    assert holder.stdout.readline()
    wait_until(lambda: all(holding(servers)))
    for server in servers:
        wait_until(server.age_lease(KEY))
    assert not redlock(servers).acquire(timeout=0)
    holder.kill()
    holder.wait()
    wait_until(lambda: all(server.has_ended_lease(KEY) for server in servers))
    assert redlock(servers).acquire(timeout=PATIENCE)


def test_the_holder_learns_that_the_majority_is_gone(servers):
    lost = Event()
    with pytest.raises(LockLostError), redlock(servers, lease=0.5, on_lost=lost.set):
        servers[0].stop()
        servers[1].stop()
        assert lost.wait(PATIENCE)


def test_the_allowance_for_drift_ends_the_hold_before_the_lease(servers):
    lock = redlock(servers, lease=600, drift=0.999, renew=False)
    lock.acquire()
    wait_until(lambda: not lock.held)
    assert sum(holding(servers)) >= 2


def test_a_server_that_is_listed_twice_votes_once(servers):
    servers[1].stop()
    clients = [servers[0].client, redis.Redis.from_url(servers[0].url), servers[1].client]
    assert not Redlock(clients, "a").acquire(blocking=False)


def test_a_hanging_server_holds_up_nothing_and_is_released_when_it_answers(start_backend):
    servers = [start_backend("redis") for _ in range(3)]
    servers[0].freeze()
    for _ in range(20):
        with redlock(servers, lease=600, server_timeout=600):
            pass
    servers[0].thaw()
    wait_until(lambda: servers[0].raw.exists(f"{KEY}:fence") and holding(servers) == [0, 0, 0])
    assert servers[0].raw.info("stats")["total_connections_received"] < 15


def test_a_split_vote_does_not_wait_for_a_server_that_is_known_to_hang(start_backend, background):
    servers = [start_backend("redis") for _ in range(3)]
    servers[0].freeze()
    with (lock := redlock(servers, server_timeout=600)):
        pass
    with Lock(servers[1].client, "a"):
        assert not background(lock.acquire, blocking=False).result(PATIENCE / 2)
