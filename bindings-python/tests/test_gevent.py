"""Each program has a process of its own, since gevent cannot be unloaded."""

import pytest

PATCH = "from gevent import monkey; monkey.patch_all()\n"


@pytest.fixture(params=["in memory", "attached"])
def run(request, run_python):
    folder = str(request.getfixturevalue("holder").folder) if request.param == "attached" else None
    preamble = f"import gevent, ruddle\ndb = ruddle.open({folder!r}, decode_responses=True)\n"
    return lambda source, patch=PATCH: run_python(patch + preamble + source).split()


@pytest.mark.parametrize("patch", [PATCH, ""])
def test_a_blocked_call_lets_other_greenlets_run(run, patch):
    source = """
def blocked(count):
    while db.info("clients")["blocked_clients"] != count:
        gevent.sleep(0.001)

for client in db, db.redis():
    waiters = [gevent.spawn(client.blpop, "q") for _ in range(3)]
    blocked(3)
    waiters.pop().kill()
    db.rpush("q", "a", "b", "c")
    print(*sorted(waiter.get()[1] for waiter in waiters), db.lpop("q"))
    gevent.spawn(lambda: (blocked(1), db.rpush("q", "d")))
    print(client.blpop("q")[1])
    with gevent.Timeout(0.01, False):
        client.blpop("q")
    print(db.rpush("q", "e"), db.lpop("q"))
"""
    assert run(source, patch) == list("abcd1e") * 2


def test_each_greenlet_has_its_own_connection(run):
    source = """
def count_in(index):
    db.select(index)
    for _ in range(index):
        gevent.sleep(0)
        db.incr("n")
    return db.get("n")

print(*[greenlet.get() for greenlet in [gevent.spawn(count_in, index) for index in (2, 3)]])
"""
    assert run(source) == ["2", "3"]


def test_subscribers_and_patterns_work(run):
    source = """
import queue
from ruddle.patterns import DelayQueue, Lock

for client in db, db.redis():
    heard, listener = queue.Queue(), client.pubsub()
    listener.subscribe(news=heard.put)
    thread = listener.run_in_thread(sleep_time=0.01)
    gevent.sleep(0.01)
    db.publish("news", "hello")
    print(heard.get(timeout=60)["data"])
    thread.stop()
    thread.join()

claimed = gevent.spawn(DelayQueue(db, "q").claim)
with Lock(db, "lock"):
    print(gevent.spawn(Lock(db, "lock").acquire, timeout=0.01).get())
DelayQueue(db, "q").put("job")
print(claimed.get().payload)
"""
    assert run(source) == ["hello", "hello", "False", "job"]
