import asyncio
import os
import re
import stat
from pathlib import Path

import pytest
import redis
import ruddle

WITHOUT_HIREDIS = "import sys; sys.modules['hiredis'] = None\n"
CLIENTS = """
import asyncio, redis, ruddle

async def use(db):
    client = db.async_redis()
    listener = client.pubsub()
    await listener.subscribe("news")
    await listener.get_message(timeout=60)
    db.publish("news", await client.get("k"))
    print((await listener.get_message(timeout=60))["data"])
    await listener.reset()
    await client.connection_pool.disconnect()

with ruddle.open() as db:
    for protocol in 2, 3:
        assert db.redis(protocol=protocol).pipeline().append("k", protocol).ping().execute()[1]
    asyncio.run(use(db))
print(redis.__version__[0], redis.utils.HIREDIS_AVAILABLE)
"""


@pytest.mark.parametrize("hiredis", [True, False])
def test_both_clients_work(run_python, hiredis):
    printed = run_python(CLIENTS if hiredis else WITHOUT_HIREDIS + CLIENTS)
    assert printed.split() == ["b'23'", redis.__version__[0], str(hiredis)]


@pytest.mark.parametrize("hiredis", [True, False])
def test_the_oldest_redis_py_works(run_python, hiredis):
    oldest = os.environ["RUDDLE_OLDEST_REDIS_PY"]
    printed = run_python(CLIENTS if hiredis else WITHOUT_HIREDIS + CLIENTS, path=[oldest])
    assert printed.split() == ["b'23'", "5", str(hiredis)]


def test_the_oldest_redis_py_passes_the_tests_of_the_newest(run_python):
    files = [
        str(Path(__file__).with_name(f"test_{name}.py")) for name in ("socketless", "addresses")
    ]
    source = f"""
import pytest, redis, sys
assert redis.VERSION == (5, 0, 0)
sys.exit(pytest.main(["-q", "-pno:cacheprovider", "--basetemp=t", "-k", "not attached", *{files}]))
"""
    assert " passed" in run_python(source, path=[os.environ["RUDDLE_OLDEST_REDIS_PY"]])


def test_the_package_needs_no_redis_py(run_python):
    printed = run_python("""
import sys
sys.modules["redis"] = sys.modules["typing_extensions"] = None
import ruddle
try:
    ruddle.open().redis()
except ModuleNotFoundError as error:
    print(error)
""")
    assert "pip install redis" in printed


def test_a_client_is_real_and_keeps_its_database_open():
    client = ruddle.open(decode_responses=True).redis(db=2)
    assert isinstance(client, redis.Redis)
    assert client.echo("é") == "é"
    assert client.client_info()["db"] == 2


def test_a_client_cannot_be_pointed_elsewhere(db):
    with pytest.raises(TypeError, match="takes no 'host'"):
        db.redis(host="127.0.0.1")


def test_a_client_fails_once_the_database_is_closed(db):
    client = db.redis()
    client.ping()
    db.close()
    with pytest.raises(redis.ConnectionError):
        client.ping()
    with pytest.raises(ruddle.ClosedError):
        db.redis()


def test_listen_gives_a_private_socket_until_the_close(db):
    db.set("k", "v")
    url = db.listen()
    folder = os.path.dirname(url.removeprefix("unix://"))
    assert stat.S_IMODE(os.stat(folder).st_mode) == 0o700
    assert redis.from_url(url).get("k") == b"v"
    db.close()
    assert not os.path.exists(folder)


def test_listen_opens_a_loopback_port_when_asked(db):
    db.set("k", "v")
    url = db.listen(port=0)
    assert re.fullmatch(r"redis://default:[0-9a-f]{32}@127\.0\.0\.1:\d+", url)
    assert redis.from_url(url).get("k") == db.redis().get("k") == db.get("k") == b"v"
    with pytest.raises(redis.AuthenticationError):
        redis.from_url("redis://" + url.rpartition("@")[2], retry=None).get("k")
    with ruddle.open() as other, pytest.raises(OSError, match="cannot listen"):
        other.listen(int(url.rpartition(":")[2]))


def test_a_direct_call_wakes_a_blocked_client(db, wait_until):
    async def pop():
        async with db.async_redis() as client:
            popped = asyncio.create_task(client.blpop("jobs"))
            await asyncio.to_thread(wait_until, lambda: db.info("clients")["blocked_clients"])
            db.rpush("jobs", "job")
            return await popped

    assert asyncio.run(pop()) == (b"jobs", b"job")


@pytest.mark.parametrize("folder", [None, "data"])
@pytest.mark.parametrize("has_client", [True, False])
def test_a_fork_reaches_its_parent_and_nothing_else(run_python, folder, has_client):
    printed = run_python(f"""
import asyncio, os, sys, ruddle
db = ruddle.open({folder!r})
db.incr("n")
client = later = None
loop = asyncio.new_event_loop()
if {has_client}:
    client, later = db.redis(), db.async_redis()
    assert client.ping() and loop.run_until_complete(later.ping())
if os.fork() == 0:
    print(db.incr("n"))
    (client or db.redis()).incr("n")
    asyncio.run((later or db.async_redis()).incr("n"))
    if client:
        db.close()
    sys.exit()
assert os.wait()[1] == 0
print(db.incr("n"), (client or db.redis()).incr("n"))
print(loop.run_until_complete((later or db.async_redis()).incr("n")))
if {folder!r}:
    db.close()
    assert ruddle.open("data").get("n") == b"7"
""")
    assert printed.split() == ["2", "5", "6", "7"]
