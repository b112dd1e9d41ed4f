"""Time series and Bloom filters: memory for a sample, and speed beside Redis's modules.

No package has those. Give the paths of builds of both in REDISTIMESERIES_MODULE and
REDISBLOOM_MODULE, or their speed is estimated from plain Redis's GET in the same run, by shares
that were measured once.
"""

import os
import random
import statistics
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import accumulate, count, repeat
from pathlib import Path

from . import documents, servers, speed
from .documents import DEPTH, Batches, judge
from .resp import BenchError, Command, Connection, encode, in_batches

SERIES = 100
SAMPLES = 50_000
START_MS = 1_700_000_000_000
IN_ONE_COMMAND = 500
MODULES = "REDISTIMESERIES_MODULE", "REDISBLOOM_MODULE"

Samples = Callable[[random.Random], Iterator[tuple[int, str]]]


def each_second() -> Iterator[int]:
    return count(START_MS, 1000)


def gauge(rng: random.Random) -> Iterator[str]:
    tenths = accumulate((rng.randint(-1, 1) for _ in count()), initial=200)
    return (f"{value / 10}" for value in tenths)


def counter(rng: random.Random) -> Iterator[str]:
    return map(str, accumulate(rng.randint(0, 9) for _ in count()))


def irregular(rng: random.Random) -> Iterator[int]:
    return accumulate((rng.randint(1, 2000) for _ in count()), initial=START_MS)


@dataclass(frozen=True)
class MemoryRow:
    name: str
    samples: Samples
    max_bytes: float | None = None


@dataclass(frozen=True)
class SpeedRow:
    name: str
    command: Callable[[int], Command]
    commands: int
    share_of_get: float
    """The module's speed in 8.8, over that of Redis's GET of 175 bytes."""
    target: float
    preparation: str | None = None


def average(samples: int, bucket_ms: int) -> Callable[[int], Command]:
    end = str(START_MS + (samples - 1) * 1000)
    rest = str(START_MS), end, "AGGREGATION", "avg", str(bucket_ms)
    return lambda i: ("TS.RANGE", f"ts:{i % SERIES}", *rest)


def append(i: int) -> Command:
    time_ms = START_MS + (SAMPLES + i // SERIES) * 1000
    return "TS.ADD", f"ts:{i % SERIES}", str(time_ms), f"{(200 + i % 7) / 10}"


GAUGE = MemoryRow("ts-gauge", lambda rng: zip(each_second(), gauge(rng), strict=False), 1.5)
MEMORY = (
    GAUGE,
    MemoryRow("ts-counter", lambda rng: zip(each_second(), counter(rng), strict=False), 1.0),
    MemoryRow("ts-irregular", lambda rng: zip(irregular(rng), gauge(rng), strict=False)),
    MemoryRow(
        "ts-random",
        lambda rng: zip(each_second(), (f"{rng.random()}" for _ in repeat(0)), strict=False),
    ),
)
SPEED = (
    SpeedRow("ts-range-3600", average(3600, 60_000), 10_000, 0.011, 5),
    SpeedRow("ts-range-50000", average(SAMPLES, 3_600_000), 1000, 0.001, 5),
    SpeedRow("ts-add", append, 500_000, 0.65, 2.5),
    SpeedRow(
        "bf-add",
        lambda i: ("BF.ADD", "seen", f"item:{i}"),
        1_000_000,
        1.0,
        2.5,
        "BF.RESERVE seen 0.01 1000000",
    ),
)
ROWS = (*SPEED, *MEMORY)


def filling(row: MemoryRow) -> Batches:
    def commands() -> Iterator[Command]:
        for index in range(SERIES):
            key, samples = f"ts:{index}", row.samples(random.Random(index))
            yield "TS.CREATE", key
            for _ in range(SAMPLES // IN_ONE_COMMAND):
                some = (next(samples) for _ in range(IN_ONE_COMMAND))
                yield "TS.MADD", *(word for ms, value in some for word in (key, str(ms), value))

    return [(encode(command), 1) for command in commands()]


def fill(connection: Connection, data: Batches) -> None:
    connection.load(data)
    if connection.call("TS.DEL ts:0 0 0") != 0 or connection.call("DBSIZE") != SERIES:
        raise BenchError("the series were not all stored")


def bytes_for_each(binary: Path, flags: str, data: Batches) -> float:
    """By MEMORY USAGE, since so little would be lost among the pages of a process."""
    with servers.running(binary, flags) as server, closing(Connection(server.port)) as connection:
        fill(connection, data)
        sizes = [connection.call(f"MEMORY USAGE ts:{index}") for index in range(SERIES)]
    return sum(size for size in sizes if isinstance(size, int)) / (SERIES * SAMPLES)


def memory_line(row: MemoryRow, ruddle: Path, modules: str | None) -> str:
    data = filling(row)
    ours = bytes_for_each(ruddle, "", data)
    theirs = bytes_for_each(servers.find("redis"), modules, data) if modules else None
    limit = row.max_bytes
    verdict = judge(f"{ours:.2f}", f"at most {limit}", ours <= limit) if limit else " | "
    shown = "" if theirs is None else f"{theirs:.2f}"
    return f"| {row.name} | bytes for a sample | {ours:.2f} | {shown} | {verdict} |"


def rates(binary: Path, flags: str, data: Batches, rows: list[SpeedRow]) -> dict[str, float]:
    """Commands for each second of the server's CPU time."""
    with servers.running(binary, flags) as server, closing(Connection(server.port)) as connection:
        fill(connection, data)
        found = {}
        for row in rows:
            if row.preparation:
                connection.call(row.preparation)
            starts = range(0, row.commands, DEPTH)
            pipelines = (map(row.command, range(start, start + DEPTH)) for start in starts)
            batches = [batch for pipeline in pipelines for batch in in_batches(pipeline)]
            found[row.name] = row.commands / speed.cpu_seconds_for(server, connection, batches)
        return found


def peer_rates(modules: str | None, data: Batches, rows: list[SpeedRow]) -> dict[str, float]:
    redis = servers.find("redis")
    if modules:
        return rates(redis, modules, data, rows)
    strings = documents.shuffled(lambda i: ("SET", f"doc:{i}", documents.document(i)))
    loads = {"get": documents.shuffled(lambda i: ("GET", f"doc:{i}"))}
    get = documents.rates(redis, "", strings, loads)["get"]
    return {row.name: get * row.share_of_get for row in rows}


def speed_lines(rows: list[SpeedRow], ruddle: Path, modules: str | None, rounds: int) -> list[str]:
    data = filling(GAUGE)
    runs = [(rates(ruddle, "", data, rows), peer_rates(modules, data, rows)) for _ in range(rounds)]
    lines = []
    for row in rows:
        ours, theirs = (statistics.median(run[side][row.name] for run in runs) for side in (0, 1))
        verdict = judge(f"{ours / theirs:.1f}x", f"{row.target}x", ours >= row.target * theirs)
        lines.append(f"| {row.name} | per second | {ours:,.0f} | {theirs:,.0f} | {verdict} |")
    return lines


def table(names: set[str], binaries: dict[str, Path], rounds: int) -> tuple[str, bool]:
    """The table, and whether a row missed its target."""
    ruddle, paths = binaries.get("ruddle"), [os.environ.get(name) for name in MODULES]
    modules = " ".join(f"--loadmodule {path}" for path in paths) if all(paths) else None
    if not ruddle or not any(row.name in names for row in ROWS):
        return "", False
    print("Time series", file=sys.stderr)
    rows = [row for row in SPEED if row.name in names]
    lines = speed_lines(rows, ruddle, modules, rounds) if rows else []
    lines += [memory_line(row, ruddle, modules) for row in MEMORY if row.name in names]
    peer = "Redis 8.8" + ("" if modules else ", estimated from GET")
    head = f"## Time series\n\n| row | figure | Ruddle | {peer} | result | target |\n{'|---' * 6}|"
    return "\n".join([head, *lines, "\n"]), any("MISSED" in line for line in lines)
