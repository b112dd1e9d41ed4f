import array
import ctypes
import gc
import http
import math

import pytest
import ruddle


def test_replies_have_the_types_of_resp3(db):
    assert db.call("GET", "k") is None
    assert db.call("SET", "k", "v") == b"OK"
    assert db.call("GET", "k") == b"v"
    assert db.call("INCRBY", "n", 2**63 - 1) == 2**63 - 1
    db.call("ZADD", "board", 1, "ann", math.inf, "bob")
    assert repr(db.call("ZSCORE", "board", "ann")) == "1.0"
    assert db.call("ZRANGE", "board", 0, -1, "WITHSCORES") == [[b"ann", 1], [b"bob", math.inf]]
    db.call("HSET", "hash", "field", "value")
    assert db.call("HGETALL", "hash") == {b"field": b"value"}
    db.call("SADD", "set", "a", "b")
    assert db.call("SMEMBERS", "set") == {b"a", b"b"}
    assert db.call("INFO", "server").startswith(b"# Server")


def test_a_set_of_collections_is_a_list(db):
    [info] = db.call("COMMAND", "INFO", "config")
    assert b"config|get" in [subcommand[0] for subcommand in info[-1]]


@pytest.mark.parametrize(
    ("argument", "word"),
    [
        ("é", b"\xc3\xa9"),
        ("", b""),
        (b"\0\xff\r\n", b"\0\xff\r\n"),
        (bytearray(b"ab"), b"ab"),
        (memoryview(b"abcd")[::2], b"ac"),
        (array.array("B", [1, 2]), b"\1\2"),
        (-7, b"-7"),
        (2**64, b"18446744073709551616"),
        (http.HTTPStatus.OK, b"200"),
        (0.1, b"0.1"),
        (1e16, b"1e+16"),
    ],
)
def test_an_argument_becomes_a_word(db, argument, word):
    assert db.call("ECHO", argument) == word


@pytest.mark.parametrize("argument", [None, True, [1], {}, ctypes.c_int(1)])
def test_a_wrong_argument_is_named(db, argument):
    found = type(argument).__name__
    with pytest.raises(TypeError, match=rf"^argument 2 of SET must be .*, not {found}$"):
        db.call("SET", "k", argument)
    assert db.call("DBSIZE") == 0


def test_a_wrong_command_is_named(db):
    with pytest.raises(TypeError, match="the command must be str or bytes-like, not list"):
        db.call(["GET", "k"])


def test_an_error_keeps_the_message_of_redis(db):
    db.call("SET", "k", "v")
    with pytest.raises(ruddle.ResponseError) as caught:
        db.call("LPUSH", "k", 1)
    assert str(caught.value) == "WRONGTYPE Operation against a key holding the wrong kind of value"
    assert isinstance(caught.value, ruddle.Error)


def test_an_error_inside_a_transaction_is_a_value(db):
    db.call("MULTI")
    db.call("SET", "k", "v")
    db.call("INCR", "k")
    done, failed = db.call("EXEC")
    assert done == b"OK"
    assert repr(failed) == "ResponseError('ERR value is not an integer or out of range')"


def test_an_ended_connection_raises_once(db):
    db.call("SET", "k", "v")
    db.call("QUIT")
    with pytest.raises(ruddle.ClosedError, match="the connection is closed"):
        db.call("GET", "k")
    assert db.call("GET", "k") == b"v"


def test_a_reply_that_is_not_text_fails_to_decode():
    with ruddle.open(decode_responses=True) as db:
        db.set("k", b"\xff")
        with pytest.raises(UnicodeDecodeError):
            db.mget("k")
        assert db.call("PING") == "PONG"


@pytest.mark.parametrize("decodes", [False, True])
def test_get_in_quick_succession_is_still_the_command(decodes):
    with ruddle.open(decode_responses=decodes) as db:
        db.mset({"text": "naïve", "empty": "", "binary": b"\xff"})
        db.rpush("list", "a")
        for _ in range(100):
            for key in "text", "empty", "missing":
                assert db.get(key) == db.call("GET", key)
            with pytest.raises(ruddle.ResponseError, match="WRONGTYPE"):
                db.get("list")
            if decodes:
                with pytest.raises(UnicodeDecodeError):
                    db.get("binary")
        db.call("MULTI")
        db.get("text")
        assert db.call("EXEC") == [db.get("text")]


def test_a_finalizer_may_call_while_a_reply_is_built(db):
    class Counted:
        def __del__(self):
            db.incr("finalized")

    db.zadd("z", {str(n): n for n in range(5000)})
    cycle = Counted()
    cycle.itself = cycle
    del cycle
    assert len(db.call("ZRANGE", "z", 0, -1, "WITHSCORES")) == 5000
    gc.collect()
    assert db.get("finalized") == b"1"


def test_binary_names_stay_apart(db):
    names = [b"\xfe", b"\xff"]
    fields = dict.fromkeys(names, b"1")

    def fill(database):
        database.hset("hash", mapping=fields)
        database.sadd("set", *names)
        database.zadd("ranks", dict.fromkeys(names, 1))
        for name in names:
            database.xadd(name, fields)

    fill(db)
    assert db.hgetall("hash") == dict(db.hscan_iter("hash")) == db.call("HGETALL", "hash") == fields
    assert db.smembers("set") == dict(db.zscan_iter("ranks")).keys() == set(names)
    read = db.xread(dict.fromkeys(names, 0))
    assert [(name, entries[0][1]) for name, entries in read] == [(name, fields) for name in names]

    with ruddle.open(decode_responses=True) as decoding:
        fill(decoding)
        for read, key in (decoding.hgetall, "hash"), (decoding.smembers, "set"):
            with pytest.raises(UnicodeDecodeError):
                read(key)
