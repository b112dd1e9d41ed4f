"""What changes as a server grows to ten million keys. One run gives all the figures."""

import time
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

from . import servers, speed, system
from .memory import SETTLE_SECONDS
from .pauses import WRITES_PER_BATCH, TimedConnection
from .resp import BenchError, numbered
from .rows import DOUBLE, LEVEL, CostRow, SpeedRow, Target, string

KEYS = 10_000_000
KEYS_PER_SAMPLE = 1_000_000
READS = SpeedRow("get", "GET key:__rand_int__", requests=1_000_000, depth=64, keyspace=KEYS)
READ_ROUNDS = 3


@dataclass(frozen=True)
class Growth:
    bytes_per_key: list[float]
    """At each million."""
    slowest_microseconds: float
    read_nanoseconds: float


@cache
def _grow(binary: Path) -> Growth:
    with servers.running(binary) as server, closing(TimedConnection(server.port)) as connection:
        connection.call("PING")
        empty = system.resident_bytes(server.pid)
        batches, bytes_per_key = numbered(string, KEYS, WRITES_PER_BATCH), []
        for keys in range(KEYS_PER_SAMPLE, KEYS + 1, KEYS_PER_SAMPLE):
            connection.timed_load(islice(batches, KEYS_PER_SAMPLE // WRITES_PER_BATCH))
            if (found := connection.call("DBSIZE")) != keys:
                raise BenchError(f"DBSIZE gave {found!r}, not {keys}")
            time.sleep(SETTLE_SECONDS)
            bytes_per_key.append((system.resident_bytes(server.pid) - empty) / keys)
        redis_benchmark = servers.provision("redis") / "redis-benchmark"
        rate = max(speed.measure(READS, server, redis_benchmark) for _ in range(READ_ROUNDS))
        return Growth(bytes_per_key, connection.slowest_microseconds, 1e9 / rate)


def _spread_percent(binary: Path) -> float:
    bytes_per_key = _grow(binary).bytes_per_key
    return 100 * max(bytes_per_key) / min(bytes_per_key)


ROWS = (
    CostRow(
        "grow-memory",
        "resident bytes per string key, at 10M keys",
        lambda binary: _grow(binary).bytes_per_key[-1],
        Target(0.9),
    ),
    CostRow(
        "grow-level",
        "the most bytes per key from 1M to 10M keys, in percent of the fewest",
        _spread_percent,
        Target(110, ()),
    ),
    CostRow(
        "grow-get",
        "nanoseconds of server CPU time for a pipelined GET, at 10M keys",
        lambda binary: _grow(binary).read_nanoseconds,
        Target(1 / DOUBLE.ratio),
    ),
    CostRow(
        "grow-pause",
        f"microseconds for the slowest reply to {WRITES_PER_BATCH} SETs, on the way to 10M keys",
        lambda binary: _grow(binary).slowest_microseconds,
        LEVEL,
    ),
)
