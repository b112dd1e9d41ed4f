"""The workloads and their targets. To add a row, add an entry to SPEED or MEMORY."""

import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from .resp import Command

PEERS = ("redis", "valkey")
VALUE = "v" * 32
CHANNEL = "news"
PLACES = 100_000


@dataclass(frozen=True)
class Target:
    """Ruddle's figure over the best of `peers`: a floor for speed, a ceiling for memory."""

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


@dataclass(frozen=True)
class MemoryRow:
    name: str
    items: int
    command: Callable[[int], Command]
    """Stores the item with this index."""
    count: str
    """A command that must answer `items` afterwards."""
    target: Target | None = None


def places() -> Iterator[Command]:
    """Points in one square degree, about 35 of them within a kilometre of each."""
    rng = random.Random(1)
    for i in range(PLACES):
        yield "GEOADD", "places", f"{116 + rng.random()}", f"{39 + rng.random()}", f"p:{i:012}"


def bitmap() -> Iterator[Command]:
    yield "SET", "bitmap", random.Random(1).randbytes(12_500_000)


LEVEL_WITH_REDIS = Target(1.0, ("redis",))

# Random keys repeat, so the checks allow for a little less than the expected distinct count.
SPEED = (
    SpeedRow(
        "set",
        f"SET key:__rand_int__ {VALUE}",
        requests=2_000_000,
        depth=64,
        check=("DBSIZE", 850_000),
        target=Target(1.5),
    ),
    SpeedRow(
        "get",
        "GET key:__rand_int__",
        requests=2_000_000,
        depth=64,
        needs="set",
        target=Target(1.5),
    ),
    SpeedRow(
        "get-single",
        "GET key:__rand_int__",
        requests=100_000,
        depth=1,
        needs="set",
        target=Target(1.0),
    ),
    SpeedRow(
        "hset",
        f"HSET hash f:__rand_int__ {VALUE}",
        requests=1_000_000,
        depth=64,
        check=("HLEN hash", 620_000),
    ),
    SpeedRow(
        "lpush",
        f"LPUSH list {VALUE}",
        requests=1_000_000,
        depth=64,
        check=("LLEN list", 1_000_000),
    ),
    SpeedRow(
        "zadd",
        "ZADD zset __rand_int__ m:__rand_int__",
        requests=500_000,
        depth=64,
        check=("ZCARD zset", 385_000),
    ),
    SpeedRow("zrank", "ZRANK zset m:__rand_int__", requests=500_000, depth=64, needs="zadd"),
    SpeedRow(
        "xadd",
        f"XADD stream * field {VALUE}",
        requests=500_000,
        depth=64,
        check=("XLEN stream", 500_000),
        target=LEVEL_WITH_REDIS,
    ),
    SpeedRow(
        "pfadd",
        "PFADD visitors v:__rand_int__",
        requests=1_000_000,
        depth=64,
        check=("PFCOUNT visitors", 600_000),
        target=LEVEL_WITH_REDIS,
    ),
    SpeedRow(
        "geosearch",
        "GEOSEARCH places FROMMEMBER p:__rand_int__ BYRADIUS 1 km ASC",
        requests=10_000,
        depth=16,
        keyspace=PLACES,
        setup=places,
        check=("GEOSEARCH places FROMLONLAT 116.5 39.5 BYRADIUS 1 km", 20),
        target=LEVEL_WITH_REDIS,
    ),
    SpeedRow(
        "bitcount",
        "BITCOUNT bitmap",
        requests=1_000,
        depth=1,
        setup=bitmap,
        check=("BITCOUNT bitmap", 49_900_000),
        target=LEVEL_WITH_REDIS,
    ),
    SpeedRow(
        "publish",
        f"PUBLISH {CHANNEL} {VALUE}",
        requests=64_000,
        depth=64,
        subscribers=50,
        target=LEVEL_WITH_REDIS,
    ),
)

FIVE_FIELDS = tuple(word for n in range(5) for word in (f"field{n}", "v" * 10))

# Keys and members have 16 bytes.
MEMORY = (
    MemoryRow(
        "mem-string", 1_000_000, lambda i: ("SET", f"key:{i:012}", VALUE), "DBSIZE", Target(1.0)
    ),
    MemoryRow(
        "mem-string-ttl",
        1_000_000,
        lambda i: ("SET", f"key:{i:012}", VALUE, "EX", "3600"),
        "DBSIZE",
    ),
    MemoryRow("mem-hash", 200_000, lambda i: ("HSET", f"key:{i:012}", *FIVE_FIELDS), "DBSIZE"),
    MemoryRow("mem-set", 1_000_000, lambda i: ("SADD", "set", f"mem:{i:012}"), "SCARD set"),
    MemoryRow(
        "mem-zset", 1_000_000, lambda i: ("ZADD", "zset", f"{i}", f"mem:{i:012}"), "ZCARD zset"
    ),
)
