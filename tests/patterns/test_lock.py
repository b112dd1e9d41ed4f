import os
import time
from threading import Event

import pytest
import redis
from ruddle.patterns import Lock, LockLostError, LockNotOwnedError, LockTimeoutError
from support import LEASE, PATIENCE, on_another_thread, together, wait_until

KEY = "ruddle:{lock:a}"
COUNT_UNDER_LOCK = """
for _ in range(25):
    with Lock(client, "a") as lock:
        client.set("n", int(client.get("n") or 0) + 1)
        client.rpush("tokens", lock.token)
"""


def test_threads_and_processes_take_turns_with_growing_tokens(backend, client, start_python):
    lock = Lock(client, "a")

    def count(_):
        for _ in range(25):
            with lock:
                before = int(client.get("n") or 0)
                time.sleep(0.0005)
                client.set("n", before + 1)
                client.rpush("tokens", lock.token)

    with lock:
        processes = [start_python(COUNT_UNDER_LOCK, backend) for _ in range(2)]
        backend.wait_for_blocked(2)
    together(4, count)
    assert [process.wait(PATIENCE) for process in processes] == [0, 0]
    tokens = [int(token) for token in client.lrange("tokens", 0, -1)]
    assert int(client.get("n")) == len(tokens) == 150
    assert tokens == sorted(set(tokens))


def test_try_once_wait_with_a_timeout_or_wait(backend, client, background):
    holder, other = Lock(client, "a"), Lock(client, "a")
    assert holder.acquire() is True
    assert other.acquire(blocking=False) is False
    began = time.monotonic()
    assert other.acquire(timeout=0.05) is False
    assert time.monotonic() - began >= 0.05
    with pytest.raises(LockTimeoutError), Lock(client, "a", timeout=0):
        pass
    waiting = background(other.acquire)
    wait_until(backend.blocked)
    holder.release()
    assert waiting.result(PATIENCE)


def test_a_release_wakes_whoever_blocks(backend, client, background):
    with Lock(client, "a"):
        woken = background(backend.raw.blpop, f"{KEY}:wake", PATIENCE)
        wait_until(backend.blocked)
    assert woken.result(PATIENCE)


def test_the_waiters_of_one_client_block_on_one_connection(backend, client, background):
    def enter():
        with Lock(client, "a"):
            return 1

    with Lock(client, "a"):
        before = backend.calls("evalsha")
        waiters = [background(enter) for _ in range(20)]
        wait_until(lambda: backend.calls("evalsha") >= before + 20)
        assert wait_until(backend.blocked) == 1
    assert sum(waiter.result(PATIENCE) for waiter in waiters) == 20


def test_it_is_reentrant_for_its_thread_alone(client):
    lock = Lock(client, "a")
    with lock:
        token = lock.token
        assert lock.acquire(blocking=False)
        with Lock(client, "a", timeout=0) as nested:
            assert nested.token == token
        lock.release()
        assert lock.held
        assert on_another_thread(lambda: (lock.held, lock.acquire(False))) == (False, False)
    assert not lock.held
    assert not client.exists(KEY)


def test_only_its_owner_releases_it(client):
    with Lock(client, "a") as lock:
        for release in Lock(client, "a").release, lambda: on_another_thread(lock.release):
            with pytest.raises(LockNotOwnedError):
                release()
        assert client.exists(KEY)
    with pytest.raises(LockNotOwnedError):
        lock.release()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_does_not_inherit_it(backend):
    with Lock(backend.raw, "a") as lock:
        if (child := os.fork()) == 0:
            try:
                os._exit(int(lock.held or lock.acquire(blocking=False)))
            finally:
                os._exit(2)
        assert os.waitpid(child, 0)[1] == 0


def test_a_late_release_leaves_the_new_holder_alone(client):
    late = Lock(client, "a", lease=0.05, renew=False)
    late.acquire()
    with Lock(client, "a") as new:
        assert new.token > late.token
        assert not late.held
        for use in late.extend, late.acquire, late.release:
            with pytest.raises(LockLostError):
                use()
        new.extend()


def test_it_is_renewed_until_its_holder_is_killed(backend, client, start_python):
    source = f"with Lock(client, 'a', lease={LEASE}) as lock: print(lock.token); time.sleep(99)"
    holder = start_python(f"hurry_renewals()\n{source}", backend)
    token = int(holder.stdout.readline())
    wait_until(backend.age_lease(KEY))
    lock = Lock(client, "a")
    assert not lock.acquire(timeout=0)
    holder.kill()
    holder.wait()
    wait_until(lambda: backend.has_ended_lease(KEY))
    assert lock.acquire(timeout=PATIENCE)
    assert lock.token > token


def test_a_thread_that_ends_without_releasing_frees_it(client):
    lock = Lock(client, "a", lease=0.2)
    assert on_another_thread(lock.acquire)
    assert Lock(client, "a").acquire(timeout=PATIENCE)


def test_the_holder_learns_that_it_is_lost(client):
    lost = Event()
    with pytest.raises(LockLostError), Lock(client, "a", lease=0.9, on_lost=lost.set) as lock:
        client.set(KEY, "another")
        assert lost.wait(PATIENCE)
        assert not lock.held
    assert client.get(KEY) == b"another"


def test_the_holder_learns_even_if_the_server_hangs(start_backend):
    server, lost = start_backend("redis"), Event()
    lock = Lock(server.client, "a", lease=0.3, on_lost=lost.set)
    lock.acquire()
    server.freeze()
    assert lost.wait(PATIENCE / 2)
    assert not lock.held


def test_a_loss_does_not_replace_the_exception_of_the_block(client):
    with pytest.raises(KeyError), Lock(client, "a"):
        client.delete(KEY)
        raise KeyError


def test_tokens_grow_if_the_data_is_lost_or_the_clock_goes_back(client):
    def token():
        with Lock(client, "a") as lock:
            return lock.token

    first = token()
    client.delete(f"{KEY}:fence")
    assert token() > first
    client.set(f"{KEY}:fence", ahead := first + 10**9)
    assert [token(), token()] == [ahead + 1, ahead + 2]


def test_it_leaves_nothing_behind(db):
    with Lock(db, "a"):
        pass
    db.advance(3601)
    assert db.keys() == []


def test_a_select_does_not_part_it_from_its_renewal(db):
    db.select(3)
    with Lock(db, "a"):
        assert not on_another_thread(lambda: Lock(db, "a").acquire(blocking=False))


@pytest.mark.parametrize(
    "options",
    [
        {"socket_timeout": 0.45},
        {"socket_timeout": 1.4, "protocol": 2},
        {"single_connection_client": True, "decode_responses": True},
        {"max_connections": 1},
    ],
    ids=str,
)
def test_a_wait_suits_the_client(start_backend, options):
    client = redis.Redis.from_url(start_backend("redis").url, **options)
    # The lease outlasts each of those timeouts.
    Lock(client, "a", lease=1.5, renew=False).acquire()
    assert Lock(client, "a").acquire()
