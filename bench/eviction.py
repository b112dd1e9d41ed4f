"""Resident memory at the limit and after deletions, and the hit rate of a cache."""

import random
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import cache
from itertools import accumulate
from pathlib import Path

from . import servers, system
from .resp import BenchError, Command, Connection, in_batches
from .rows import EvictionRow, Target, string

LIMIT = 256 << 20
CHURN_KEYS = 2_000_000
CHURN_WRITES_PER_PHASE = 1_000_000
# The largest value in each phase. A shift in sizes strands the free space of the old ones.
CHURN_PHASES = (1_024, 128, 8_192, 512)

CACHE_LIMIT = 32 << 20
ZIPF_KEYS = 1_000_000
ZIPF_EXPONENT = 0.99
ZIPF_READS = 3_000_000
ZIPF_BATCH = 200
ZIPF_VALUE = "v" * 100

DELETION_KEYS = 2_000_000
RETURN_SECONDS = 5


def _churn() -> Iterator[Command]:
    """Sizes are spread evenly over the doublings from 16 bytes up."""
    rng = random.Random(1)
    for largest in CHURN_PHASES:
        for _ in range(CHURN_WRITES_PER_PHASE):
            size = int(16 * (largest / 16) ** rng.random())
            yield "SET", f"key:{rng.randrange(CHURN_KEYS):012}", b"v" * size


def resident_percent_of_limit(binary: Path) -> float:
    flags = f"--maxmemory {LIMIT} --maxmemory-policy allkeys-lru"
    with servers.running(binary, flags) as server, closing(Connection(server.port)) as connection:
        peak = 0
        for batch in in_batches(_churn()):
            connection.load([batch])
            peak = max(peak, system.resident_bytes(server.pid))
        if peak < LIMIT * 0.9:
            raise BenchError("the load did not reach the limit")
        return 100 * peak / LIMIT


@cache
def _trace() -> list[str]:
    weights = list(accumulate(rank**-ZIPF_EXPONENT for rank in range(1, ZIPF_KEYS + 1)))
    ranks = random.Random(1).choices(range(ZIPF_KEYS), cum_weights=weights, k=ZIPF_READS)
    return [f"key:{rank:012}" for rank in ranks]


def miss_percent(policy: str) -> Callable[[Path], float]:
    """A key that is missed is then stored. The first third of the trace only fills the cache."""

    def measure(binary: Path) -> float:
        flags, trace = f"--maxmemory {CACHE_LIMIT} --maxmemory-policy {policy}", _trace()
        warm, misses = ZIPF_READS // 3, 0
        with servers.running(binary, flags) as server, closing(Connection(server.port)) as client:
            for start in range(0, ZIPF_READS, ZIPF_BATCH):
                keys = trace[start : start + ZIPF_BATCH]
                values = client.call(" ".join(["MGET", *keys]))
                if not isinstance(values, list):
                    raise BenchError(f"MGET gave {values!r}")
                missed = [key for key, value in zip(keys, values, strict=True) if value is None]
                client.load(in_batches(("SET", key, ZIPF_VALUE) for key in missed))
                misses += len(missed) if start >= warm else 0
        return 100 * misses / (ZIPF_READS - warm)

    return measure


def resident_percent_after_deletion(binary: Path) -> float:
    """The keys that stay are spread evenly, so that no page empties by itself."""
    with servers.running(binary) as server, closing(Connection(server.port)) as connection:
        empty = system.resident_bytes(server.pid)
        connection.load(in_batches(map(string, range(DELETION_KEYS))))
        full = system.resident_bytes(server.pid)
        doomed = (index for index in range(DELETION_KEYS) if index % 10)
        connection.load(in_batches(("DEL", string(index)[1]) for index in doomed))
        if (left := connection.call("DBSIZE")) != DELETION_KEYS // 10:
            raise BenchError(f"{left!r} keys are left")
        time.sleep(RETURN_SECONDS)
        return 100 * (system.resident_bytes(server.pid) - empty) / (full - empty)


ROWS = (
    EvictionRow(
        "evict-resident",
        "peak resident memory, in percent of a 256 MB limit",
        resident_percent_of_limit,
        Target(130, ()),
    ),
    *(
        EvictionRow(
            f"evict-{order}",
            f"percent of Zipf reads that miss, under allkeys-{order}",
            miss_percent(f"allkeys-{order}"),
            Target(1.0, ("redis",)),
        )
        for order in ("lru", "lfu")
    ),
    EvictionRow(
        "mem-returned",
        "percent of memory still resident after nine keys in ten are deleted",
        resident_percent_after_deletion,
        Target(30, ()),
    ),
)
