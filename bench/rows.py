"""The workloads and their targets. To add a row, add an entry to one of the tables."""

import hashlib
import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from .resp import Command

PEERS = ("redis", "valkey")
VALUE = "v" * 32
LARGE_VALUE = "x" * 16_384
CHANNEL = "news"
PLACES = 100_000
LOCKS = 100_000
SNAPSHOT_KEYS = 1_000_000

COMPARE_AND_DELETE = """
if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end
return 0
"""
SLIDING_WINDOW = """
local window_ms, limit, time = tonumber(ARGV[1]), tonumber(ARGV[2]), redis.call('TIME')
local now_ms = time[1] * 1000 + math.floor(time[2] / 1000)
redis.call('ZREMRANGEBYSCORE', KEYS[1], 0, now_ms - window_ms)
local used = redis.call('ZCARD', KEYS[1])
if used >= limit then return 0 end
redis.call('ZADD', KEYS[1], now_ms, now_ms .. '-' .. used)
redis.call('PEXPIRE', KEYS[1], window_ms)
return 1
"""


@dataclass(frozen=True)
class Target:
    """Ruddle's figure over the best of `peers`: a floor for speed, a ceiling for a cost.

    With no peers, it bounds the figure itself.
    """

    ratio: float
    peers: tuple[str, ...] = PEERS


@dataclass(frozen=True)
class SpeedRow:
    name: str
    command: str
    """For redis-benchmark, which turns __rand_int__ into 12 digits below `keyspace`."""
    requests: int
    depth: int
    check: tuple[str, int] | None = None
    """A command to send afterwards, and the least that its number or its length may be."""
    target: Target | None = None
    keyspace: int = 1_000_000
    needs: str | None = None
    """An earlier row whose data this one reads."""
    setup: Callable[[], Iterable[Command]] = tuple
    subscribers: int = 0
    """How many connections listen on CHANNEL."""
    flags: str = ""
    """Rows with the same flags share a server."""
    by_wall_clock: bool = False
    """For a row that waits on the disk, and not on the processor."""
    is_close: bool = False
    """For a row whose servers differ by less than its rounds do."""
    absent_in: str | None = None
    """A peer that lacks the command."""

    @property
    def most_rounds(self) -> int | None:
        """Most rows that have only to draw level need less care, which keeps a whole run short."""
        return 2 if self.target == LEVEL and not self.is_close else None


@dataclass(frozen=True)
class MemoryRow:
    name: str
    items: int
    command: Callable[[int], Command]
    """Stores the item with this index."""
    count: str
    """A command that must answer `items` afterwards."""
    target: Target | None = None
    absent_in: str | None = None


@dataclass(frozen=True)
class SnapshotRow:
    name: str
    figure: str
    target: Target


@dataclass(frozen=True)
class CostRow:
    """A figure that has a method of its own, and of which less is better."""

    name: str
    figure: str
    measure: Callable[[Path], float]
    """Takes a server's binary."""
    target: Target
    most_rounds: int = 1


@dataclass(frozen=True)
class ScriptRow(CostRow):
    """Nanoseconds of the server's CPU time for some work in Lua."""

    most_rounds: int = 3


Row = SpeedRow | MemoryRow | SnapshotRow | CostRow


def string(index: int) -> Command:
    return "SET", f"key:{index:012}", VALUE


def places() -> Iterator[Command]:
    """Points in one square degree, about 35 of them within a kilometre of each."""
    rng = random.Random(1)
    for i in range(PLACES):
        yield "GEOADD", "places", f"{116 + rng.random()}", f"{39 + rng.random()}", f"p:{i:012}"


def bitmap() -> Iterator[Command]:
    yield "SET", "bitmap", random.Random(1).randbytes(12_500_000)


def locks() -> Iterator[Command]:
    """One more than the load can draw, which is left for the check."""
    yield "SCRIPT", "LOAD", COMPARE_AND_DELETE
    for i in range(LOCKS + 1):
        yield "SET", f"lock:{i:012}", "token"


def evalsha(script: str) -> str:
    return f"EVALSHA {hashlib.sha1(script.encode()).hexdigest()} 1"


def logging(appendfsync: str) -> str:
    """No rewrites, since Redis does those in a child whose time would go uncounted."""
    return f"--appendonly yes --appendfsync {appendfsync} --auto-aof-rewrite-percentage 0"


LEVEL = Target(1.0)
LEVEL_WITH_REDIS = Target(1.0, ("redis",))
DOUBLE = Target(2.0)
FOR_SCRIPTS = Target(2.5)

# Random keys repeat, so the checks allow for a little less than the expected distinct count.
SPEED = (
    SpeedRow(
        "set",
        f"SET key:__rand_int__ {VALUE}",
        requests=2_000_000,
        depth=64,
        check=("DBSIZE", 850_000),
        target=DOUBLE,
    ),
    SpeedRow(
        "get",
        "GET key:__rand_int__",
        requests=2_000_000,
        depth=64,
        needs="set",
        target=DOUBLE,
    ),
    SpeedRow(
        "get-single",
        "GET key:__rand_int__",
        requests=100_000,
        depth=1,
        needs="set",
        target=Target(1.1),
    ),
    SpeedRow(
        "hset",
        f"HSET hash f:__rand_int__ {VALUE}",
        requests=1_000_000,
        depth=64,
        check=("HLEN hash", 620_000),
        target=DOUBLE,
    ),
    SpeedRow(
        "lpush",
        f"LPUSH list {VALUE}",
        requests=1_000_000,
        depth=64,
        check=("LLEN list", 1_000_000),
        target=DOUBLE,
    ),
    SpeedRow(
        "zadd",
        "ZADD zset __rand_int__ m:__rand_int__",
        requests=500_000,
        depth=64,
        check=("ZCARD zset", 385_000),
        target=DOUBLE,
    ),
    SpeedRow(
        "zrank",
        "ZRANK zset m:__rand_int__",
        requests=500_000,
        depth=64,
        needs="zadd",
        target=DOUBLE,
    ),
    SpeedRow(
        "mget-10",
        "MGET" + " key:__rand_int__" * 10,
        requests=200_000,
        depth=16,
        needs="set",
        target=LEVEL,
    ),
    SpeedRow(
        "lrange-100",
        "LRANGE list 0 99",
        requests=50_000,
        depth=16,
        needs="lpush",
        check=("LRANGE list 0 99", 100),
        target=LEVEL,
    ),
    SpeedRow(
        "zrange-100",
        "ZRANGE zset 0 99",
        requests=50_000,
        depth=16,
        needs="zadd",
        check=("ZRANGE zset 0 99", 100),
        target=LEVEL,
    ),
    *(
        SpeedRow(
            name,
            command,
            requests,
            depth=64 if requests > 50_000 else 4,
            check=("ARCOUNT array", 600_000),
            target=LEVEL,
            needs=None if name == "arset" else "arset",
            absent_in="valkey",
        )
        for name, command, requests in (
            ("arset", f"ARSET array __rand_int__ {VALUE}", 1_000_000),
            ("arget", "ARGET array __rand_int__", 1_000_000),
            ("arring", f"ARRING ring 10000 {VALUE}", 1_000_000),
            ("argetrange-100", "ARGETRANGE array 0 99", 50_000),
            ("argrep", "ARGREP array 0 9999 RE v[0-9]+x MATCH needle", 500),
        )
    ),
    SpeedRow(
        "set-16k",
        f"SET large:__rand_int__ {LARGE_VALUE}",
        requests=50_000,
        depth=4,
        keyspace=2_000,
        check=(f"STRLEN large:{0:012}", len(LARGE_VALUE)),
        target=LEVEL,
        is_close=True,
    ),
    SpeedRow(
        "get-16k",
        "GET large:__rand_int__",
        requests=50_000,
        depth=4,
        keyspace=2_000,
        needs="set-16k",
        target=LEVEL,
        is_close=True,
    ),
    SpeedRow(
        "xadd",
        f"XADD stream * field {VALUE}",
        requests=500_000,
        depth=64,
        check=("XLEN stream", 500_000),
        target=LEVEL,
    ),
    SpeedRow(
        "pfadd",
        "PFADD visitors v:__rand_int__",
        requests=1_000_000,
        depth=64,
        check=("PFCOUNT visitors", 600_000),
        target=LEVEL,
    ),
    SpeedRow(
        "geosearch",
        "GEOSEARCH places FROMMEMBER p:__rand_int__ BYRADIUS 1 km ASC",
        requests=10_000,
        depth=16,
        keyspace=PLACES,
        setup=places,
        check=("GEOSEARCH places FROMLONLAT 116.5 39.5 BYRADIUS 1 km", 20),
        target=LEVEL,
    ),
    SpeedRow(
        "bitcount",
        "BITCOUNT bitmap",
        requests=1_000,
        depth=1,
        setup=bitmap,
        check=("BITCOUNT bitmap", 49_900_000),
        target=LEVEL,
    ),
    SpeedRow(
        "publish",
        f"PUBLISH {CHANNEL} {VALUE}",
        requests=64_000,
        depth=64,
        subscribers=50,
        target=LEVEL,
    ),
    SpeedRow(
        "script-unlock",
        f"{evalsha(COMPARE_AND_DELETE)} lock:__rand_int__ token",
        requests=200_000,
        depth=64,
        keyspace=LOCKS,
        setup=locks,
        check=(f"{evalsha(COMPARE_AND_DELETE)} lock:{LOCKS:012} token", 1),
        target=FOR_SCRIPTS,
    ),
    SpeedRow(
        "script-limiter",
        f"{evalsha(SLIDING_WINDOW)} rate:__rand_int__ 60000 100",
        requests=200_000,
        depth=64,
        keyspace=1_000,
        setup=lambda: [("SCRIPT", "LOAD", SLIDING_WINDOW)],
        check=(f"ZCARD rate:{0:012}", 100),
        target=FOR_SCRIPTS,
    ),
    SpeedRow(
        "set-everysec",
        f"SET key:__rand_int__ {VALUE}",
        requests=2_000_000,
        depth=64,
        flags=logging("everysec"),
        check=("DBSIZE", 850_000),
        target=LEVEL,
    ),
    SpeedRow(
        "set-always",
        f"SET key:__rand_int__ {VALUE}",
        requests=50_000,
        depth=1,
        flags=logging("always"),
        by_wall_clock=True,
        check=("DBSIZE", 48_000),
        target=LEVEL,
        is_close=True,
    ),
)

FIVE_FIELDS = tuple(word for n in range(5) for word in (f"field{n}", "v" * 10))

# Keys and members have 16 bytes.
MEMORY = (
    MemoryRow("mem-string", 1_000_000, string, "DBSIZE", Target(0.9)),
    MemoryRow(
        "mem-string-ttl",
        1_000_000,
        lambda i: ("SET", f"key:{i:012}", VALUE, "EX", "3600"),
        "DBSIZE",
        Target(0.7),
    ),
    MemoryRow(
        "mem-hash",
        200_000,
        lambda i: ("HSET", f"key:{i:012}", *FIVE_FIELDS),
        "DBSIZE",
        Target(0.85),
    ),
    MemoryRow(
        "mem-set", 1_000_000, lambda i: ("SADD", "set", f"mem:{i:012}"), "SCARD set", Target(0.9)
    ),
    MemoryRow(
        "mem-zset",
        1_000_000,
        lambda i: ("ZADD", "zset", f"{i}", f"mem:{i:012}"),
        "ZCARD zset",
        Target(0.65),
    ),
    *(
        MemoryRow(name, 1_000_000, command, "ARCOUNT array", LEVEL, absent_in="valkey")
        for name, command in (
            ("mem-array", lambda i: ("ARSET", "array", f"{i}", f"mem:{i:012}")),
            ("mem-array-numbers", lambda i: ("ARSET", "array", f"{i}", f"{i}")),
            ("mem-array-sparse", lambda i: ("ARSET", "array", f"{i * 1000}", f"mem:{i:012}")),
        )
    ),
)

BGSAVE = SnapshotRow("bgsave", "percent of memory added under overwrite load", Target(15, ()))
LOAD = SnapshotRow("load", "milliseconds from start to serving", LEVEL)
SNAPSHOT = (BGSAVE, LOAD)

# The load beside BGSAVE, which is stopped when that ends.
OVERWRITE = SpeedRow(
    "overwrite",
    f"SET key:__rand_int__ {VALUE.upper()}",
    requests=200_000_000,
    depth=64,
    keyspace=SNAPSHOT_KEYS,
)
