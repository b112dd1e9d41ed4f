"""The typed methods, against redis-py's own."""

import inspect
import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from hashlib import sha1
from pathlib import Path

import pytest
import redis
import ruddle
from redis.commands.bf import BFBloom
from redis.commands.core import (
    ArrayAggregateOperations,
    ArrayPredicateCombinator,
    ArrayPredicateType,
    DataPersistOptions,
    HashDataPersistOptions,
)
from redis.commands.json.commands import JSONCommands
from redis.commands.vectorset import VectorSet
from ruddle._commands import (
    BloomCommands,
    Commands,
    JsonCommands,
    TimeseriesCommands,
    VectorsetCommands,
)
from ruddle._documents import Documents

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::UserWarning")

CALLS = re.sub(r"(?m)^#.*\n", "", Path(__file__).with_name("calls.txt").read_text("utf-8"))
GROUPS = [re.split(r"; |\n", group) for group in CALLS.strip().split("\n\n")]

# redis-py has these for options that Redis 8.8 or Ruddle lacks, or that change nothing.
LEFT_OUT = {"kwargs", "max_count", "max_size", "use_rev"}
LEFT_OUT |= {"shard_hint"}
# It takes these among its **kwargs.
LEFT_OUT |= {"value_from_callable", "watch_delay"}
# Their results depend on the moment, or on a folder.
NOT_COMPARED = {
    "bgrewriteaof",
    "bgsave",
    "save",
    "function_dump",
    "function_restore",
    "script_debug",
}


def public(owner):
    return {name for name in dir(owner) if not name.startswith("_")}


def parameters(function):
    found = list(inspect.signature(function).parameters.values())[1:]
    return [(one.name, one.kind, one.default) for one in found if one.name not in LEFT_OUT]


def exactly(value):
    """Tells 1 from True and from 1.0, and a tuple from a list, but not one order of a set."""
    if isinstance(value, list | tuple):
        return type(value), [exactly(item) for item in value]
    if isinstance(value, dict):
        return {key: exactly(item) for key, item in value.items()}
    return type(value), value


def make(call, client):
    with ruddle.open() as source:
        source.set("k", "v")
        dump = source.dump("k")
    names = {
        "client": client,
        "timedelta": timedelta,
        "DataPersistOptions": DataPersistOptions,
        "HashDataPersistOptions": HashDataPersistOptions,
        "Operation": ArrayAggregateOperations,
        "Combinator": ArrayPredicateCombinator,
        "Predicate": ArrayPredicateType,
        "LATER": datetime(2100, 1, 2, 3, 4, 5, 678_000),
        "DUMP": dump,
        "SHA": sha1(b"return 1").hexdigest(),
        "LIBRARY": "#!lua name=lib\nredis.register_function{function_name='f', "
        "callback=function(keys, args) return args end, flags={'no-writes'}}",
    }
    result = eval(f"client.{call}", names)
    return list(result) if isinstance(result, Iterator) else result


@pytest.mark.parametrize("decode", [False, True])
@pytest.mark.parametrize("calls", GROUPS, ids=lambda calls: calls[0].partition("(")[0])
def test_results_are_those_of_redis_py(calls, decode):
    with ruddle.open(decode_responses=decode) as db, ruddle.open(decode_responses=decode) as other:
        client, differences = other.redis(), {}
        for call in calls:
            if call.startswith("!"):
                with pytest.raises((ruddle.ResponseError, ValueError)):
                    make(call[1:], db)
                with pytest.raises(redis.RedisError):
                    make(call[1:], client)
            elif exactly(ours := make(call, db)) != exactly(theirs := make(call, client)):
                differences[call] = ours, theirs
        assert differences == {}


def test_the_highest_indices_of_an_array_are_integers_too():
    last = 2**64 - 2
    with ruddle.open() as db:
        db.arset("a", 0, "first")
        db.arseek("a", last)
        assert (db.arnext("a"), db.arinsert("a", "x"), db.arnext("a")) == (last, last, None)
        assert db.arlen("a") == db.arinfo("a")["len"] == last + 1
        assert db.arscan("a", 1, last) == [[last, b"x"]]
        assert db.argrep("a", "-", "+", [("EXACT", "x")]) == [last]


def test_every_method_that_redis_py_has_is_compared():
    shared = public(Commands) & public(redis.Redis)
    assert shared - set(re.findall(r"(\w+)\(", CALLS)) == NOT_COMPARED


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (ruddle.Database, redis.Redis),
        (Commands, redis.Redis),
        (BloomCommands, BFBloom),
        (Documents, JSONCommands),
        (VectorsetCommands, VectorSet),
    ],
)
def test_signatures_are_those_of_redis_py(ours, theirs):
    names = (public(ours) & public(theirs)) - {"close", "json", "pubsub"}
    assert names
    found = {name: parameters(getattr(ours, name)) for name in names}
    assert found == {name: parameters(getattr(theirs, name)) for name in names}
    assert all(getattr(ours, name).__doc__ for name in names)


def test_only_commands_that_redis_py_lacks_have_names_of_their_own():
    assert public(Commands) - public(redis.Redis) == {
        *("cl_throttle", "georadius_ro", "georadiusbymember_ro", "pfdebug", "pfselftest"),
        *("xidmprecord", "xsetid"),
    }


def test_every_data_command_has_a_method():
    elsewhere = {"del": "delete", "exec": "execute", "discard": "reset", "json.del": "delete"}
    elsewhere |= {"ts.del": "ts_delete", "cf.del": "cf_delete"}
    methods = public(ruddle.Database) | public(ruddle.Pipeline) | public(ruddle.PubSub)
    methods |= {f"bf_{name}" for name in public(BloomCommands)}
    methods |= {f"json_{name}" for name in public(JsonCommands)}
    methods |= public(VectorsetCommands)
    methods |= {f"ts_{name}" for name in public(TimeseriesCommands)}
    with ruddle.open(decode_responses=True) as db:
        commands = db.call("COMMAND", "DOCS")
        for family in "cf", "cms", "topk", "tdigest":
            methods |= {f"{family}_{name}" for name in public(type(getattr(db, family)()))}
    for name, facts in commands.items():
        is_data = facts["group"] not in ("connection", "server", "cluster", "sentinel")
        # test_search.py goes through `ft()`, whose methods have names of their own.
        if (
            is_data
            and facts["group"] != "search"
            and name not in ("object", "migrate", "wait", "ts.shard")
        ):
            for runnable in facts.get("subcommands") or [name]:
                method = elsewhere.get(runnable, re.sub("[|.]", "_", runnable))
                assert method in methods or method.endswith("_help")


def test_methods_that_cannot_be_compared(db):
    assert db.cl_throttle("k", 4, 1, 60)[:3] == [0, 5, 4]
    db.xadd("s", {"a": 1}, "1-1")
    assert db.xsetid("s", "5-5", entriesadded=7) is True
    assert db.xinfo_stream("s")["entries-added"] == 7
    db.xgroup_create("s", "g", 0)
    db.xreadgroup("g", "ann", {"s": ">"})
    [held] = db.xpending_range("s", "g", "-", "+", 5)
    assert held.keys() == db.redis().xpending_range("s", "g", "-", "+", 5)[0].keys()
    assert (held["message_id"], held["consumer"], held["times_delivered"]) == (b"1-1", b"ann", 1)
    db.geoadd("g", (1, 2, "x"))
    assert db.georadius_ro("g", 1, 2, 5) == db.georadiusbymember_ro("g", "x", 5, "km") == [b"x"]
    assert db.function_restore(db.function_dump(), "FLUSH") is True


def test_strings_can_be_reached_by_subscript(db):
    db["k"] = "v"
    assert "k" in db and db["k"] == b"v"
    del db["k"]
    assert "k" not in db
    with pytest.raises(KeyError):
        db["k"]
    with pytest.raises(TypeError, match="not iterable"):
        list(db)


def test_scan_iter_goes_through_every_page(db):
    db.mset({f"k{n}": n for n in range(500)})
    assert sorted(db.scan_iter(count=7)) == sorted(db.keys())


@pytest.mark.parametrize(
    ("call", "blamed"),
    [
        ("get(None)", r"get\(\) argument 'name'"),
        ("set('k', [])", r"set\(\) argument 'value'"),
        ("set('k', None, nx=True)", r"set\(\) argument 'value'"),
        ("set('k', 'v', ex=True)", r"set\(\) argument 'ex'"),
        ("incr('k', {})", r"incr\(\) argument 'amount'"),
        ("hset('h', 'f')", r"hset\(\) argument 'value'"),
        ("hset('h', mapping={'f': None})", r"an item of hset\(\) argument 'mapping'"),
        ("rpush('l', 1, None)", r"an item of rpush\(\) argument 'values'"),
        ("zadd('z', [1, 'a'])", r"zadd\(\) argument 'mapping'"),
        ("bf().add('b', None)", r"add\(\) argument 'item'"),
        ("pipeline().lpop(None)", r"lpop\(\) argument 'name'"),
        ("advance('1')", "seconds"),
        ("listen('80')", "port"),
        ("pubsub().get_message(timeout='1')", "timeout"),
        ("pubsub().subscribe(news=1)", "the handler of 'news'"),
    ],
)
def test_a_wrong_type_names_its_argument(db, call, blamed):
    with pytest.raises(TypeError, match=f"^{blamed} must be "):
        make(call, db)
    assert db.dbsize() == 0
