"""`ruddle.Redis` and `ruddle.AsyncRedis`, in the place of redis-py's classes."""

import asyncio
import os
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest
import redis
import redis.asyncio
import ruddle

# Any attempt at the network, a look-up of a name included, then fails the test.
pytestmark = pytest.mark.usefixtures("no_network", "fresh_addresses")


@pytest.fixture
def no_network(monkeypatch):
    for name in "getaddrinfo", "socket.connect":
        monkeypatch.setattr(f"socket.{name}", lambda *args: pytest.fail(f"it dialled {args}"))


@pytest.fixture
def fresh_addresses():
    yield
    ruddle.reset_addresses()


def test_clients_of_one_address_share_a_database():
    ruddle.Redis().set("k", "v")
    same = [
        ruddle.Redis("127.0.0.1", 6379, 0),
        ruddle.Redis(host="LOCALHOST", port="6379", single_connection_client=True),
        ruddle.Redis.from_url("redis://localhost"),
        ruddle.Redis.from_url("rediss://ann:secret@localhost:6379/0?ssl_cert_reqs=none"),
        ruddle.Redis(ssl=True, password="secret", protocol=2),
        ruddle.Redis(connection_pool=redis.BlockingConnectionPool()),
        redis.Redis(connection_pool=redis.ConnectionPool(ruddle.RedisConnection)),
        ruddle.Redis().client(),
    ]
    assert [client.get("k") for client in same] == [b"v"] * len(same)
    assert asyncio.run(ruddle.AsyncRedis().get("k")) == b"v"
    assert asyncio.run(ruddle.AsyncRedis.from_url("redis://[::1]").get("k")) == b"v"
    others = [
        ruddle.Redis(db=1),
        ruddle.Redis(port=6380),
        ruddle.Redis(host="cache.invalid"),
        ruddle.Redis(unix_socket_path="/nowhere/redis.sock"),
    ]
    assert [client.set("k", "w", nx=True) for client in others] == [True] * len(others)
    assert ruddle.Redis.from_url("unix:///nowhere/redis.sock").get("k") == b"w"


def test_they_are_patched_in_by_name():
    assert issubclass(ruddle.Redis, redis.Redis)
    assert issubclass(ruddle.AsyncRedis, redis.asyncio.Redis)
    with mock.patch("redis.Redis", ruddle.Redis):
        assert redis.Redis(host="cache.invalid", decode_responses=True).echo("é") == "é"
    with mock.patch("redis.asyncio.Redis", ruddle.AsyncRedis):
        pool = redis.asyncio.ConnectionPool(host="cache.invalid")
        assert asyncio.run(redis.asyncio.Redis(connection_pool=pool).ping())


def test_a_programs_own_connection_class_keeps_what_it_adds():
    class Logged(redis.Connection):
        def __init__(self, log, **options):
            super().__init__(**options)
            self.log = log

        def send_command(self, *words, **options):
            self.log.append(words[0])
            super().send_command(*words, **options)

    log = []
    assert ruddle.Redis(connection_pool=redis.ConnectionPool(Logged, log=log)).incr("n") == 1
    assert log[-1] == "INCRBY"


def test_a_reset_empties_the_database_of_an_old_client():
    client = ruddle.Redis()
    client.set("k", "v")
    ruddle.reset_addresses()
    assert client.get("k") is None


def test_a_path_gives_a_folder(tmp_path):
    ruddle.Redis(path=tmp_path).set("k", "v")
    assert ruddle.Redis.from_url("redis://cache.invalid", path=tmp_path).get("k") == b"v"
    assert asyncio.run(ruddle.AsyncRedis(path=tmp_path).get("k")) == b"v"
    assert (ruddle.open(tmp_path).get("k"), ruddle.Redis().get("k")) == (b"v", None)
    with pytest.raises(TypeError, match="not both"):
        ruddle.Redis(path=tmp_path, database=ruddle.open())


def test_closing_frees_the_folder_until_the_next_call(tmp_path):
    client, later = ruddle.Redis(path=tmp_path), ruddle.AsyncRedis(path=tmp_path)
    for count in 2, 4:
        assert (client.incr("n"), asyncio.run(later.incr("n"))) == (count - 1, count)
        client.close()
        asyncio.run(later.aclose())
        ruddle.open(tmp_path, exclusive=True).close()


def test_credentials_count_once_the_database_has_users():
    ruddle.Redis().acl_setuser("ann", True, passwords=["+secret"], categories=["+@all"])
    assert ruddle.Redis(username="ann", password="secret").acl_whoami() == "ann"
    with pytest.raises(redis.AuthenticationError):
        ruddle.Redis(username="ann", password="wrong").ping()


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_fork_reaches_the_parents_data():
    unused = ruddle.Redis(port=1)
    if (child := os.fork()) == 0:
        try:
            unused.incr("n")
            ruddle.Redis(port=1).incr("n")
        finally:
            os._exit(0)
    os.waitpid(child, 0)
    assert unused.get("n") == b"2"


def test_a_database_goes_offline_and_comes_back(wait_until):
    client, later = ruddle.Redis(), ruddle.AsyncRedis()
    db, listener = client.database, client.pubsub(ignore_subscribe_messages=True)
    client.set("k", "v")
    listener.subscribe("news")
    with ThreadPoolExecutor() as pool:
        blocked = [pool.submit(one.blpop, "q", 60) for one in (client, db)]
        wait_until(lambda: db.info("clients")["blocked_clients"] == 2)
        db.connected = False
        assert isinstance(blocked[0].exception(), redis.ConnectionError)
        assert isinstance(blocked[1].exception(), ruddle.OfflineError)
    for use in [
        client.ping,
        ruddle.Redis().pipeline().ping().execute,
        listener.get_message,
        lambda: asyncio.run(later.ping()),
    ]:
        with pytest.raises(redis.ConnectionError, match="offline"):
            use()
    for use in lambda: db.get("k"), lambda: asyncio.run(db.as_async().get("k")):
        with pytest.raises(ruddle.OfflineError):
            use()

    db.connected = True
    assert client.get("k") == db.get("k") == asyncio.run(later.get("k")) == b"v"
    assert (db.rpush("q", "x"), db.llen("q")) == (1, 1)
    listener.get_message()
    assert client.publish("news", "hello") == 1
