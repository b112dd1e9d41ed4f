"""Resident memory at the limit and after deletions, and the hit rate of a cache."""

import random
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import cache, partial
from itertools import accumulate
from pathlib import Path

from . import servers, system
from .resp import BATCH, Batch, BenchError, Command, Connection, encode, in_batches, numbered
from .rows import LEVEL, CostRow, Target, string

LIMIT = 256 << 20
CHURN_SIZES = 1_000
CHURN_KEYS = 2_000_000
CHURN_WRITES_PER_PHASE = 1_000_000
# Redis answers OOM to a few writes after a shift in sizes.
MAX_REFUSED_WRITES = 40_000
# The largest value in each phase. A shift in sizes strands the free space of the old ones.
STEADY_PHASES = (4_096,) * 4
SHIFTING_PHASES = (1_024, 128, 8_192, 512)

CACHE_LIMIT = 32 << 20
ZIPF_KEYS = 1_000_000
ZIPF_EXPONENT = 0.99
ZIPF_READS = 3_000_000
ZIPF_BATCH = 200
ZIPF_VALUE = "v" * 100

DELETION_KEYS = 2_000_000
RETURN_SECONDS = 5


def _churn(phases: Sequence[int]) -> Iterator[Batch]:
    """Sizes are spread evenly over the doublings from 16 bytes up."""
    rng = random.Random(1)
    for largest in phases:
        sizes = (int(16 * (largest / 16) ** (step / CHURN_SIZES)) for step in range(CHURN_SIZES))
        # Encoded once, with a place for the key's number.
        forms = [encode(("SET", "key:" + "#" * 12, "v" * size)).split(b"#" * 12) for size in sizes]
        for _ in range(CHURN_WRITES_PER_PHASE // BATCH):
            keys = rng.choices(range(CHURN_KEYS), k=BATCH)
            writes = zip(keys, rng.choices(forms, k=BATCH), strict=True)
            yield b"".join([(b"%012d" % key).join(form) for key, form in writes]), BATCH


def resident_percent_of_limit(phases: Sequence[int], binary: Path) -> float:
    flags = f"--maxmemory {LIMIT} --maxmemory-policy allkeys-lru"
    with servers.running(binary, flags) as server, closing(Connection(server.port)) as connection:
        peak = refused = 0
        for batch in _churn(phases):
            refused += connection.offer(batch)
            peak = max(peak, system.resident_bytes(server.pid))
        if refused > MAX_REFUSED_WRITES:
            raise BenchError(f"{refused} writes were refused")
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


def _delete_nine(first: int) -> Command:
    return "DEL", *(string(index)[1] for index in range(first, first + 9))


def resident_percent_after_deletion(binary: Path) -> float:
    """The keys that stay are spread evenly, so that no page empties by itself."""
    with servers.running(binary) as server, closing(Connection(server.port)) as connection:
        empty = system.resident_bytes(server.pid)
        connection.load(numbered(string, DELETION_KEYS))
        full = system.resident_bytes(server.pid)
        connection.load(numbered(_delete_nine, DELETION_KEYS, step=10))
        if (left := connection.call("DBSIZE")) != DELETION_KEYS // 10:
            raise BenchError(f"{left!r} keys are left")
        time.sleep(RETURN_SECONDS)
        return 100 * (system.resident_bytes(server.pid) - empty) / (full - empty)


ROWS = (
    CostRow(
        "evict-resident",
        "peak resident memory, in percent of a 256 MB limit, under writes of 16 B to 4 KB",
        partial(resident_percent_of_limit, STEADY_PHASES),
        Target(130, ()),
    ),
    CostRow(
        "evict-shift",
        "the same, while the mix of sizes changes abruptly three times",
        partial(resident_percent_of_limit, SHIFTING_PHASES),
        LEVEL,
    ),
    *(
        CostRow(
            f"evict-{order}",
            f"percent of Zipf reads that miss, under allkeys-{order}",
            miss_percent(f"allkeys-{order}"),
            Target(1.0, ("redis",)),
        )
        for order in ("lru", "lfu")
    ),
    CostRow(
        "mem-returned",
        "percent of memory still resident after nine keys in ten are deleted",
        resident_percent_after_deletion,
        Target(30, ()),
    ),
)
