"""Every family of commands, over small, middling and large values.

A cycle of commands leaves the data as it found it, so that it can run any number of times.
"""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count

from ..resp import Command
from .shapes import integers, names, paired, text

Line = Command | str
# Stands for the reply to DUMP of the key `a`.
PAYLOAD = "PAYLOAD"


@dataclass(frozen=True)
class Cycle:
    commands: tuple[Line, ...]
    label: str = ""
    reset: tuple[Line, ...] = ()
    """Runs before each turn, and is not timed."""

    @property
    def name(self) -> str:
        return self.label or "; ".join(map(str, self.commands))


@dataclass(frozen=True)
class Family:
    """Cycles that share their data."""

    name: str
    setup: Callable[[], list[Line]]
    cycles: list[Cycle]


def _cycles(*lines: str) -> list[Cycle]:
    return [Cycle(tuple(line.split("; "))) for line in lines]


def _fill(command: str, key: str, words: list[str]) -> list[Line]:
    return [(command, key, *words[at : at + 1000]) for at in range(0, len(words), 1000)]


def _on_a_copy(key: str, line: str, size: int) -> Cycle:
    """A small copy is timed too, since otherwise only the system calls of one request would be."""
    if size < 1000:
        return Cycle((f"COPY {key} c REPLACE", line))
    return Cycle((line,), reset=(f"COPY {key} c REPLACE",))


WHOLE_KEY = _cycles("COPY a c; DEL c", "DUMP a", f"RESTORE c 0 {PAYLOAD}; DEL c")


def _strings(length: int) -> Family:
    value = random.Random(1).randbytes(length)
    cycles = _cycles(
        "GET a",
        "MGET a b a b",
        "GETEX a",
        f"GETRANGE a 1 {length // 2}",
        "SETRANGE a 5 abc",
        "GETBIT a 77; SETBIT a 77 1",
        "BITCOUNT a",
        "BITPOS zeros 1",
        "BITOP XOR c a b; DEL c",
        "BITFIELD a INCRBY u8 8 1 GET i16 16",
    )
    cycles += [
        Cycle((("SET", "a", value),), "SET"),
        Cycle((("SET", "c", value, "EX", "100"), "GETDEL c"), "SET EX; GETDEL"),
        Cycle((("APPEND", "c", value), ("APPEND", "c", value), "DEL c"), "APPEND twice; DEL"),
    ]
    setup: list[Line] = [("SET", "a", value), ("SET", "b", value), ("SET", "zeros", bytes(length))]
    return Family(f"string of {length:,} B", lambda: setup, cycles + WHOLE_KEY)


def _lists(size: int) -> Family:
    middle = text(size // 2, 12)
    cycles = _cycles(
        "LPUSH a x; LPOP a",
        "RPUSH a x; RPOP a",
        "LMOVE b b LEFT RIGHT",
        "RPUSH a x y z; LMPOP 1 a RIGHT COUNT 3",
        "LPUSH a x; BLPOP a 1",
        f"LINDEX a {size // 2}",
        f"LSET b {size // 2} {middle}",
        "LRANGE a 0 -1",
        f"LPOS a {middle}",
        f"LINSERT a BEFORE {middle} x; LREM a 1 x",
        f"LPUSH b {middle}; LTRIM b 0 {size - 1}",
        "SORT a ALPHA LIMIT 0 10",
    )

    def setup() -> list[Line]:
        return _fill("RPUSH", "a", names(size, 12)) + _fill("RPUSH", "b", names(size, 12))

    return Family(f"list of {size:,}", setup, cycles + WHOLE_KEY)


def _hashes(size: int) -> Family:
    middle = text(size // 2, 12)
    cycles = _cycles(
        f"HGET a {middle}",
        f"HGET a {text(size, 12)}",
        f"HMGET a {text(0, 12)} {middle} missing",
        f"HSET a {middle} value",
        "HSET a new value; HDEL a new",
        "HINCRBY a counter 1",
        "HINCRBYFLOAT a fraction 0.1",
        "HGETALL a",
        "HKEYS a",
        "HRANDFIELD a",
        "HRANDFIELD a 5 WITHVALUES",
        "HSCAN a 0 COUNT 100",
        f"HEXPIRE b 1000 FIELDS 1 {middle}; HPERSIST b FIELDS 1 {middle}",
    )

    def setup() -> list[Line]:
        pairs = paired(names(size, 12), names(size, 16))
        return _fill("HSET", "a", pairs) + _fill("HSET", "b", pairs)

    return Family(f"hash of {size:,}", setup, cycles + WHOLE_KEY)


def _sets(size: int, are_integers: bool) -> Family:
    """The later half of one set is the earlier half of the other."""
    members = integers(2 * size, 10**6) if are_integers else names(2 * size, 12)
    middle, absent = members[size // 2], members[-1]
    cycles = _cycles(
        f"SISMEMBER a {middle}",
        f"SMISMEMBER a {middle} {absent}",
        f"SADD a {absent}; SREM a {absent}",
        f"SMOVE a c {middle}; SMOVE c a {middle}",
        "SMEMBERS a",
        "SRANDMEMBER a",
        "SRANDMEMBER a 5",
        "SSCAN a 0 COUNT 100",
        "SINTER a b",
        "SUNION a b",
        "SDIFF a b",
        "SINTERCARD 2 a b",
        "SINTERCARD 2 a b LIMIT 10",
        "SINTERSTORE c a b; DEL c",
        "SUNIONSTORE c a b; DEL c",
        "SDIFFSTORE c a b; DEL c",
    )
    cycles.append(_on_a_copy("a", f"SPOP c {size // 2}", size))

    def setup() -> list[Line]:
        return _fill("SADD", "a", members[:size]) + _fill("SADD", "b", members[size // 2 :][:size])

    kind = "integers" if are_integers else "strings"
    return Family(f"set of {size:,} {kind}", setup, WHOLE_KEY + cycles)


def _sorted_sets(size: int, step: float) -> Family:
    members = names(2 * size, 12)
    middle, half = members[size // 2], size // 2 * step
    cycles = _cycles(
        f"ZSCORE a {middle}",
        f"ZRANK a {middle}",
        f"ZADD a {half:.4f} new; ZREM a new",
        f"ZINCRBY b 3 {middle}; ZINCRBY b -3 {middle}",
        "ZADD a -1 new; ZPOPMIN a",
        "ZRANGE a 0 -1 WITHSCORES",
        "ZREVRANGE a 0 9 WITHSCORES",
        f"ZRANGEBYSCORE a {half:.0f} +inf LIMIT 0 10",
        f"ZCOUNT a 1 {half:.0f}",
        "ZRANGEBYLEX names [m2 + LIMIT 0 10",
        "ZRANDMEMBER a 5 WITHSCORES",
        "ZSCAN a 0 COUNT 100",
        "ZUNIONSTORE c 2 a b; DEL c",
        "ZINTERSTORE c 2 a b; DEL c",
        "ZDIFF 2 a b",
        "ZINTERCARD 2 a b LIMIT 10",
        "ZRANGESTORE c a 0 -1; DEL c",
    )
    removals = [
        _on_a_copy("a", f"ZREMRANGEBYSCORE c 0 {half:.0f}", size),
        _on_a_copy("a", f"ZREMRANGEBYRANK c 0 {size // 10}", size),
        _on_a_copy("names", "ZREMRANGEBYLEX c - [m3", size),
    ]

    def setup() -> list[Line]:
        return [
            *_fill("ZADD", "a", paired(count(0, step), members[:size])),
            *_fill("ZADD", "b", paired(count(0, step), members[size // 2 :][:size])),
            *_fill("ZADD", "names", paired([0] * size, members)),
        ]

    kind = "whole" if step == 1 else "fractional"
    return Family(f"sorted set of {size:,}, {kind}", setup, WHOLE_KEY + cycles + removals)


def _streams(size: int) -> Family:
    cycles = _cycles(
        f"XADD b MAXLEN {size} * field value",
        f"XADD b MAXLEN ~ {size} * field value",
        "XRANGE a - +",
        "XREVRANGE a + - COUNT 10",
        f"XREAD COUNT 10 STREAMS a {size // 2}",
        "XREADGROUP GROUP group worker COUNT 10 STREAMS a 0",
        "XPENDING a group",
        "XPENDING a group - + 10",
        "XAUTOCLAIM a group worker 0 0 COUNT 10",
        "XGROUP SETID a other 0; XREADGROUP GROUP other worker COUNT 1 STREAMS a >; XACK a other 1",
        "XINFO STREAM a",
    )

    def setup() -> list[Line]:
        return [
            *(f"XADD a {index + 1} sensor kitchen value {index}" for index in range(size)),
            "COPY a b",
            "XGROUP CREATE a group 0",
            "XGROUP CREATE a other 0",
            "XREADGROUP GROUP group worker STREAMS a >",
        ]

    return Family(f"stream of {size:,}", setup, cycles + WHOLE_KEY)


def _hyperloglogs(size: int) -> Family:
    keys = [f"h{index}" for index in range(30)]
    cycles = [
        *_cycles("PFADD h0 again", "PFCOUNT h0", "PFCOUNT h0 h1"),
        Cycle((("PFCOUNT", *keys),), "PFCOUNT of 30"),
        Cycle((("PFMERGE", "c", *keys), "DEL c"), "PFMERGE of 30; DEL"),
    ]

    def setup() -> list[Line]:
        return [line for k in keys for line in _fill("PFADD", k, [f"{k}-{i}" for i in range(size)])]

    return Family(f"HyperLogLog of {size:,}", setup, cycles)


def _places(size: int) -> Family:
    cycles = _cycles(
        "GEOADD a 10.5 50.5 new; ZREM a new",
        "GEOPOS a p1 p2",
        "GEODIST a p1 p2",
        "GEOHASH a p1",
        "GEOSEARCH a FROMMEMBER p1 BYRADIUS 10 km ASC COUNT 10",
        "GEOSEARCH a FROMMEMBER p1 BYBOX 20 20 km WITHCOORD WITHDIST",
    )

    def setup() -> list[Line]:
        rng = random.Random(1)
        return [f"GEOADD a {10 + rng.random()} {50 + rng.random()} p{i}" for i in range(size)]

    return Family(f"places, {size:,}", setup, cycles)


def _keyspace(size: int) -> Family:
    cycles = _cycles(
        "PING",
        "EXISTS k1 missing",
        "TYPE k1",
        "INCR k2",
        "INCRBYFLOAT k3 0.1",
        "MSET k4 1 k5 2 k6 3",
        "EXPIRE k1 1000; TTL k1; PERSIST k1",
        "RENAME k1 c; RENAME c k1",
        "OBJECT ENCODING k1",
        "MEMORY USAGE k1",
        "RANDOMKEY",
        "SCAN 0 COUNT 100",
        "KEYS k1*",
        "LCS text other",
        "WATCH k1; MULTI; GET k1; INCR k2; EXEC",
        "EVAL return(redis.call('GET',KEYS[1])) 1 k1",
        "PUBLISH nobody message",
    )

    def setup() -> list[Line]:
        texts = ("MSET", "text", "ohmytext" * 20, "other", "mynewtext" * 20)
        return [texts, *(f"SET k{index} 1" for index in range(size))]

    return Family(f"{size:,} keys", setup, cycles)


def _administration() -> Family:
    cycles = _cycles(
        "CONFIG GET maxmemory",
        "CONFIG GET *",
        "CONFIG SET maxmemory 0",
        "INFO",
        "INFO memory",
        "INFO replication",
        "INFO everything",
        "MEMORY STATS",
        "CLIENT LIST",
        "CLIENT SETNAME name",
        "COMMAND INFO get",
        "COMMAND DOCS get",
        "ACL WHOAMI",
        "SLOWLOG GET",
        "HELLO 2",
        "TIME",
    )
    return Family("server", list, cycles)


def _many(command: Callable[[str], Command], keys: int) -> list[Line]:
    return [command(f"k{index}") for index in range(keys)]


def snapshots() -> Iterator[Family]:
    members, numbers = names(100, 12), integers(400, 10**6)
    fractions = paired((index / 7 for index in range(100)), members)
    kinds: dict[str, tuple[Callable[[str], Command], int]] = {
        "strings": (lambda key: ("SET", key, "x" * 100), 100_000),
        "lists": (lambda key: ("RPUSH", key, *members), 5000),
        "hashes": (lambda key: ("HSET", key, *paired(members, members)), 5000),
        "sets": (lambda key: ("SADD", key, *members), 5000),
        "sets of integers": (lambda key: ("SADD", key, *numbers), 5000),
        "sorted sets of fractions": (lambda key: ("ZADD", key, *fractions), 5000),
    }
    for name, (command, keys) in kinds.items():
        yield Family(f"{keys:,} {name}", partial(_many, command, keys), _cycles("SAVE"))


def families() -> Iterator[Family]:
    yield from map(_strings, (16, 1000, 100_000, 5_000_000))
    yield from map(_lists, (5, 100, 50_000))
    yield from map(_hashes, (5, 100, 500, 50_000))
    yield from (_sets(size, are_integers=False) for size in (5, 100, 50_000))
    yield from (_sets(size, are_integers=True) for size in (5, 400, 50_000))
    yield from (_sorted_sets(size, step) for size in (5, 100, 50_000) for step in (1, 8 / 7))
    yield from map(_streams, (5, 100, 20_000))
    yield from map(_hyperloglogs, (100, 10_000))
    yield from map(_places, (50, 20_000))
    yield from map(_keyspace, (10, 50_000))
    yield _administration()
    yield from snapshots()
