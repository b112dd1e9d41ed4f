"""The five data types and their keys, through redis-py."""

import pytest
import redis


def test_strings(r):
    assert r.set("greeting", "hello") is True
    assert r.set("greeting", "other", nx=True) is None
    assert r.append("greeting", " world") == 11
    assert r.getrange("greeting", -5, -1) == "world"
    assert r.mset({"a": 1, "b": 2}) is True
    assert r.mget("a", "missing", "b") == ["1", None, "2"]
    assert r.incrby("a", 41) == 42
    assert r.incrbyfloat("b", 0.5) == 2.5
    assert r.getdel("greeting") == "hello world"
    assert r.get("greeting") is None


def test_large_binary_values_come_back_whole(connect):
    r = connect(decode_responses=False)
    value = bytes(range(256)) * 20_000
    r.set(b"\x00\r\n\xff", value)
    assert r.get(b"\x00\r\n\xff") == value


def test_lists(r):
    assert r.rpush("queue", "b", "c") == 2
    assert r.lpush("queue", "a") == 3
    assert r.linsert("queue", "after", "c", "d") == 4
    assert r.lrange("queue", 0, -1) == ["a", "b", "c", "d"]
    assert r.lmove("queue", "done", "RIGHT", "LEFT") == "d"
    assert r.lpop("queue", 5) == ["a", "b", "c"]
    assert r.lpop("queue", 5) is None
    assert r.exists("queue") == 0


def test_hashes(r):
    assert r.hset("user", mapping={"name": "Ada", "visits": 1}) == 2
    assert r.hincrby("user", "visits", 2) == 3
    assert r.hgetall("user") == {"name": "Ada", "visits": "3"}
    assert r.hmget("user", "name", "missing") == ["Ada", None]
    assert r.hdel("user", "name", "missing") == 1
    assert r.hgetall("missing") == {}


def test_sets(r):
    assert r.sadd("warm", "red", "orange", "red") == 2
    assert r.sadd("flag", "red", "white") == 2
    assert r.smembers("warm") == {"red", "orange"}
    assert r.sinter("warm", "flag") == {"red"}
    assert r.sunionstore("all", "warm", "flag") == 3
    assert r.smismember("warm", "red", "white") == [1, 0]


def test_sorted_sets(r, protocol):
    assert r.zadd("board", {"ada": 3, "bob": 1.5, "eve": 2}) == 3
    assert r.zincrby("board", 2, "bob") == 3.5
    assert r.zrank("board", "ada") == 1
    assert r.zscore("board", "missing") is None
    assert r.zrangebyscore("board", "(2", "+inf") == ["ada", "bob"]
    expected = {2: [("eve", 2.0), ("ada", 3.0)], 3: [["eve", 2.0], ["ada", 3.0]]}
    assert r.zrange("board", 0, 1, withscores=True) == expected[protocol]


def test_keys_expire(r, wait_until):
    r.set("token", "x", ex=1000)
    assert 900 < r.ttl("token") <= 1000
    assert r.persist("token") is True
    assert r.ttl("token") == -1
    assert r.pexpire("token", 20) is True
    # DBSIZE touches no key, so only the background sweep can bring it down.
    wait_until(lambda: r.dbsize() == 0)
    assert r.ttl("token") == -2


def test_an_error_leaves_the_connection_usable(r):
    r.set("text", "abc")
    with pytest.raises(redis.ResponseError, match="WRONGTYPE Operation against a key"):
        r.lpush("text", "x")
    with pytest.raises(redis.ResponseError, match="value is not an integer or out of range"):
        r.incr("text")
    assert r.type("text") == "string"


def test_the_handshake_selects_a_database_and_a_name(r, connect):
    other = connect(db=3, client_name="worker")
    other.set("where", "three")
    assert r.get("where") is None
    assert other.client_info()["db"] == 3
    assert "worker" in [client["name"] for client in r.client_list()]
    assert r.info()["loading"] == 0


def test_scan_iterators(r):
    # Enough to outgrow the packed forms, which a single call returns whole.
    names = {f"item:{i}" for i in range(1000)}
    r.mset(dict.fromkeys(names, "x"))
    r.hset("hash", mapping=dict.fromkeys(names, "x"))
    r.sadd("set", *names)
    r.zadd("zset", dict.fromkeys(names, 1.5))
    assert set(r.scan_iter(match="item:*", count=50)) == names
    assert set(r.scan_iter(_type="zset")) == {"zset"}
    assert dict(r.hscan_iter("hash")) == dict.fromkeys(names, "x")
    assert set(r.sscan_iter("set", match="item:99?")) == {f"item:99{i}" for i in range(10)}
    assert dict(r.zscan_iter("zset")) == dict.fromkeys(names, 1.5)
