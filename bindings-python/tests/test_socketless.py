"""What redis-py's clients do on a socket, they do on the engine itself."""

import asyncio
import enum
import os
import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import redis
import ruddle
from redis.backoff import NoBackoff
from redis.retry import Retry
from rq.connections import parse_connection

either_protocol = pytest.mark.parametrize("protocol", [2, 3])


class Colour(enum.IntEnum):
    RED = 1


REQUESTS = [
    ("SET", "k", "é"),
    ("GET", "k"),
    ("GET", "missing"),
    ("MSET", "int", 10**30, "float", 0.1, "enum", Colour.RED, "view", memoryview(b"ab")),
    ("MGET", "int", "float", "enum", "view"),
    ("SET", "k", None),
    ("SET", "k", True),
    ("CONFIG GET", "maxmemory"),
    (b"OBJECT ENCODING", "k"),
    ("ZADD", "z", "inf", "a", 1.5, "b"),
    ("zrange", "z", 0, -1, "WITHSCORES"),
    ("SADD", "s", 1),
    ("smembers", "s"),
    ("HSET", "h", "f", "v"),
    ("hgetall", "h"),
    ("INCR", "h"),
    ("EVALSHA", "0" * 40, 0),
    ("EVAL", "return {1, {err='ERR inner'}, {big_number='12345678901234567890123'}, true}", 0),
    ("EVAL", "return {verbatim_string={format='txt', string='hi'}}", 0),
    ("BLPOP", "none", 0.001),
    ("EXEC",),
]


def outcome(client, request):
    try:
        return repr(client.execute_command(*request))
    except redis.RedisError as error:
        return type(error), str(error)


@either_protocol
@pytest.mark.parametrize(
    "options", [{}, {"decode_responses": True}, {"decode_responses": True, "encoding": "latin-1"}]
)
def test_replies_are_those_of_redis_pys_own_parser(db, protocol, options):
    # Not hiredis, which in old versions ignores the encoding.
    encoder = redis.connection.Encoder(options.get("encoding", "utf-8"), "strict", False)
    packer = redis.connection.PythonRespSerializer(6000, encoder.encode)
    in_python = {"parser_class": redis._parsers._RESP2Parser, "command_packer": packer}
    with ruddle.open() as other:
        theirs = redis.from_url(other.listen(), protocol=protocol, **in_python, **options)
        ours = db.redis(protocol=protocol, **options)
        assert [outcome(ours, it) for it in REQUESTS] == [outcome(theirs, it) for it in REQUESTS]
        assert db.get("k") == other.get("k")


@either_protocol
def test_pipelines_locks_and_scripts(any_db, protocol):
    client = any_db.redis(protocol=protocol, db=2)
    assert client.pipeline().set("k", "v" * 100_000).strlen("k").execute() == [True, 100_000]
    failure, count = client.pipeline(False).incr("k").incr("n").execute(raise_on_error=False)
    assert isinstance(failure, redis.ResponseError) and count == 1
    with client.pipeline() as pipeline, pytest.raises(redis.WatchError):
        pipeline.watch("n")
        client.incr("n")
        pipeline.multi()
        pipeline.incr("n").execute()
    with client.lock("lock"):
        assert not client.lock("lock").acquire(blocking=False)
    assert client.register_script("return ARGV[1]")(args=["x"]) == b"x"
    assert (client.get("n"), any_db.get("n")) == (b"2", None)


@either_protocol
def test_a_pipeline_goes_on_after_a_command_that_blocks(any_db, protocol, wait_until):
    pipeline = any_db.redis(protocol=protocol).pipeline(False).blpop("q").incr("n")
    with ThreadPoolExecutor() as pool:
        results = pool.submit(pipeline.execute)
        wait_until(lambda: any_db.info("clients")["blocked_clients"])
        assert any_db.get("n") is None
        any_db.rpush("q", "x")
        popped, count = results.result(60)
    assert (list(popped), count) == ([b"q", b"x"], 1)


@either_protocol
def test_messages_and_replies_keep_their_order(any_db, protocol):
    with any_db.redis(protocol=protocol).pubsub() as listener:
        listener.subscribe("a", "b")
        listener.psubscribe("c*")
        assert any_db.publish("a", 1) == any_db.publish("cc", 2) == 1
        listener.unsubscribe("a")
        heard = [listener.get_message(timeout=60) for _ in range(6)]
        assert [(it["type"], it["data"]) for it in heard] == [
            *[("subscribe", 1), ("subscribe", 2), ("psubscribe", 3)],
            *[("message", b"1"), ("pmessage", b"2"), ("unsubscribe", 2)],
        ]
        assert listener.get_message(timeout=0.01) is None


@either_protocol
def test_one_thread_subscribes_while_another_listens(any_db, protocol):
    listener, heard = any_db.redis(protocol=protocol).pubsub(), []
    listener.subscribe("first")
    listener.get_message(timeout=60)
    thread = threading.Thread(target=lambda: heard.append(listener.get_message(timeout=60)))
    thread.start()
    listener.subscribe("second")
    thread.join()
    assert heard[0]["channel"] == b"second"


@either_protocol
def test_monitor_and_silence(db, protocol):
    client = db.redis(protocol=protocol)
    with client.monitor() as monitor:
        db.set("k", "v")
        assert monitor.next_command()["command"] == "SET k v"
    quiet = db.redis(protocol=protocol, single_connection_client=True, socket_timeout=0.01)
    quiet.connection.send_packed_command([b"CLIENT REPLY SKIP\r\nINCR n\r\n*2\r\n$3\r\nG"])
    quiet.connection.send_packed_command([b"ET\r\n$7\r\nmissing\r\nGET n\r\n"])
    assert [quiet.connection.read_response() for _ in range(2)] == [None, b"1"]
    with pytest.raises(redis.TimeoutError):
        quiet.client_reply("OFF")


def test_reset_returns_to_resp2(any_db):
    client = any_db.redis(protocol=3, single_connection_client=True)
    client.reset()
    assert client.client_info()["resp"] == "2"


def test_client_side_caching_is_told_of_changes(db):
    client = db.redis(protocol=3, cache_config=pytest.importorskip("redis.cache").CacheConfig())
    db.set("k", "old")
    assert client.get("k") == client.get("k") == b"old"
    assert db.info("commandstats")["cmdstat_get"]["calls"] == 1
    db.set("k", "new")
    assert client.get("k") == b"new"


def test_a_killed_connection_is_replaced(db):
    client = db.redis(health_check_interval=60)
    db.call("CLIENT", "KILL", "ID", client.client_id())
    assert client.ping()


def test_a_pools_arguments_lead_another_process_to_the_database(db):
    db.set("k", "v")
    client, kind, options = pickle.loads(pickle.dumps(parse_connection(db.redis())))
    assert client(connection_pool=redis.ConnectionPool(kind, **options)).get("k") == b"v"


def test_it_works_with_sockets_disabled(run_python):
    printed = run_python("""
import threading, pytest, ruddle

def test_it():
    client = ruddle.Redis(host="cache.invalid")
    threading.Timer(0.01, client.rpush, ["q", "x"]).start()
    assert client.blpop("q") == (b"q", b"x")
    assert ruddle.open().redis().ping()

if __name__ == "__main__":
    strict = ["-Werror::UserWarning", "-Wignore::pytest.PytestAssertRewriteWarning"]
    pytest.main(["-q", "--disable-socket", *strict, __file__])
""")
    assert "1 passed" in printed


@pytest.mark.parametrize("single", [False, True])
def test_one_async_client_works_on_several_loops(any_db, single):
    client = any_db.async_redis(single_connection_client=single)
    assert [asyncio.run(client.incr("n")) for _ in range(2)] == [1, 2]

    async def contend():
        return await asyncio.gather(*(client.blpop("none", 0.001) for _ in range(3)))

    assert asyncio.run(contend()) == asyncio.run(contend()) == [None] * 3


async def test_500_gathered_calls_exhaust_no_pool(any_db):
    client = any_db.async_redis()
    counts = await asyncio.gather(*(client.incr("n") for _ in range(500)))
    assert sorted(counts) == list(range(1, 501))


async def test_500_blocked_calls_share_two_descriptors(db):
    client, before = db.async_redis(), len(os.listdir("/dev/fd"))
    popped = asyncio.gather(*(client.blpop("q") for _ in range(500)))
    while db.info("clients")["blocked_clients"] < 500:
        await asyncio.sleep(0)
    assert len(os.listdir("/dev/fd")) <= before + 2
    db.rpush("q", *range(500))
    assert sorted(int(value) for _, value in await popped) == list(range(500))


@either_protocol
async def test_the_async_client_pipelines_locks_and_listens(any_db, protocol):
    async with any_db.async_redis(protocol=protocol) as client, client.pubsub() as listener:
        assert await client.pipeline().incr("n").incr("n").execute() == [1, 2]
        async with client.lock("lock"):
            assert await client.register_script("return 7")() == 7
        await listener.subscribe("news")
        assert (await listener.get_message(timeout=60))["type"] == "subscribe"
        assert await listener.get_message(timeout=0.001) is None
        waiting = asyncio.create_task(listener.get_message(timeout=None))
        await client.publish("news", "hello")
        assert (await waiting)["data"] == b"hello"


async def test_a_task_that_polls_starves_no_other(db):
    for client in db.async_redis(), db.as_async():
        asyncio.get_running_loop().call_soon(db.set, "flag", 1)
        while not await client.getdel("flag"):
            pass


@either_protocol
def test_clients_carry_on_when_the_holder_leaves(holder, protocol, wait_until):
    with ruddle.open(holder.folder) as db, ThreadPoolExecutor() as pool:
        client = db.redis(protocol=protocol, db=3)
        listener = client.pubsub(ignore_subscribe_messages=True)
        listener.subscribe("news")
        popped = pool.submit(client.blpop, "q", 60)
        wait_until(lambda: db.info("clients")["blocked_clients"])
        holder.leave()
        client.rpush("q", "x")
        assert list(popped.result()) == [b"q", b"x"]
        client.publish("news", "hello")
        assert next(listener.listen())["data"] == b"hello"


def test_a_write_that_may_have_run_is_not_sent_again(holder):
    with ruddle.open(holder.folder) as db:
        client = db.redis(retry=Retry(NoBackoff(), 3))
        client.ping()
        holder.send_signal(signal.SIGSTOP)
        os.waitpid(holder.pid, os.WUNTRACED)
        threading.Timer(0.1, holder.kill).start()
        with pytest.raises(ruddle.InterruptedCallError, match="may not have run") as caught:
            client.incr("n")
        assert isinstance(caught.value, redis.RedisError)
        assert client.get("n") is None


def test_a_save_in_memory_succeeds_and_warns_once(capfd):
    client = ruddle.open().redis()
    assert client.save() and client.bgsave()
    assert capfd.readouterr().err.count("A save has written nothing") == 1


def test_a_killed_client_leaves_the_list_at_once(db):
    killer, victim = db.redis(), db.redis(client_name="victim")
    assert killer.client_kill_filter(_id=victim.client_id()) == 1
    assert "victim" not in [client["name"] for client in killer.client_list()]
