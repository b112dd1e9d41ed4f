import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import ruddle

PATIENCE_SECONDS = 20


@pytest.fixture
def pool():
    with ThreadPoolExecutor(8) as executor:
        yield executor


def wait_for_info(db, line):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while line not in db.call("INFO", "clients").splitlines():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def interrupt_once_blocked(db):
    wait_for_info(db, b"blocked_clients:1")
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)


def test_no_increment_is_lost(db, pool):
    counts = pool.map(lambda _: db.call("INCR", "n"), range(2000))
    assert sorted(counts) == list(range(1, 2001))


def test_select_and_multi_belong_to_the_thread(db, pool):
    db.call("SELECT", 1)
    db.call("MULTI")
    assert pool.submit(db.call, "SET", "k", "in database 0").result() == b"OK"
    db.call("GET", "k")
    assert db.call("EXEC") == [None]


def test_a_connection_ends_with_its_thread(db):
    thread = threading.Thread(target=db.call, args=("SET", "k", "v"))
    thread.start()
    thread.join()
    assert db.call("GET", "k") == b"v"
    wait_for_info(db, b"connected_clients:1")


def test_a_blocked_call_lets_other_threads_work(db, pool):
    popped = pool.submit(db.call, "BLPOP", "jobs", PATIENCE_SECONDS)
    wait_for_info(db, b"blocked_clients:1")
    db.call("RPUSH", "jobs", "job")
    assert popped.result() == [b"jobs", b"job"]


def test_a_blocked_call_times_out(db):
    started = time.monotonic()
    assert db.call("BLPOP", "jobs", 0.12) is None
    assert time.monotonic() - started > 0.1


def test_close_ends_a_blocked_call(db, pool):
    popped = pool.submit(db.call, "BLPOP", "jobs", PATIENCE_SECONDS)
    wait_for_info(db, b"blocked_clients:1")
    db.close()
    assert isinstance(popped.exception(), ruddle.ClosedError)


@pytest.fixture
def on_interrupt():
    # Set explicitly, since a process that starts in the background ignores SIGINT.
    previous = signal.getsignal(signal.SIGINT)
    yield lambda handler: signal.signal(signal.SIGINT, handler)
    signal.signal(signal.SIGINT, previous)


def test_ctrl_c_cancels_a_blocked_call(db, pool, on_interrupt):
    on_interrupt(signal.default_int_handler)
    started = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        pool.submit(interrupt_once_blocked, db)
        db.call("BLPOP", "jobs", PATIENCE_SECONDS)
    assert time.monotonic() - started < PATIENCE_SECONDS
    db.call("RPUSH", "jobs", "job")
    assert db.call("LLEN", "jobs") == 1


def test_a_signal_handler_cannot_reenter_a_blocked_call(db, pool, on_interrupt):
    on_interrupt(lambda *_: db.call("PING"))
    with pytest.raises(RuntimeError, match="reentrant call"):
        pool.submit(interrupt_once_blocked, db)
        db.call("BLPOP", "jobs", PATIENCE_SECONDS)
    assert db.call("PING") == b"PONG"
