"""Runs Ruddle, Redis and Valkey side by side, prints Markdown tables and draws a chart.

Exits with status 1 when a row fails or misses its target.
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import chain, product
from pathlib import Path

from . import (
    bullmq,
    c,
    chart,
    documents,
    eviction,
    growth,
    javascript,
    lua,
    memory,
    pauses,
    python,
    replication,
    report,
    search,
    series,
    servers,
    sharing,
    slots,
    snapshots,
    speed,
    sweep,
    system,
    threads,
    vectors,
)
from .report import Result
from .resp import BenchError, in_batches
from .rows import BGSAVE, LOAD, MEMORY, PEERS, SNAPSHOT, SNAPSHOT_KEYS, SPEED, string

# The embedded hosts, and what else has peers of its own.
# Each has ROWS, and run(names, rounds) for its table and whether it missed.
HOSTS = {
    "python": python,
    "c": c,
    "javascript": javascript,
    "sharing": sharing,
    "slots": slots,
    "vectors": vectors,
}


def parse_options() -> argparse.Namespace:
    groups = {
        "speed": [row.name for row in SPEED],
        "scripts": [
            *(row.name for row in SPEED if row.name.startswith("script-")),
            *(row.name for row in (*bullmq.ROWS, *lua.ROWS)),
        ],
        "memory": [row.name for row in MEMORY],
        "eviction": [row.name for row in eviction.ROWS],
        "growth": [row.name for row in growth.ROWS],
        "pauses": [row.name for row in pauses.ROWS],
        "replication": [*(row.name for row in replication.ROWS), replication.ACK_COST],
        "json": [row.name for row in documents.ROWS],
        "search": [row.name for row in search.ROWS],
        "series": [row.name for row in series.ROWS],
        "snapshot": [row.name for row in SNAPSHOT],
        "sweep": list(sweep.ROWS),
        "threads": list(threads.ROWS),
        **{name: [row.name for row in host.ROWS] for name, host in HOSTS.items()},
    }
    rows = [*groups, *chain(*groups.values())]
    everyone = ["ruddle", *PEERS]
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=__doc__)
    parser.add_argument(
        "--rows", nargs="+", choices=rows, default=groups, metavar="ROW", help=", ".join(rows)
    )
    parser.add_argument("--servers", nargs="+", choices=everyone, default=everyone)
    parser.add_argument(
        "--match", default="", metavar="REGEX", help="only the rows of the sweep that it finds"
    )
    parser.add_argument("--rounds", type=int, default=5, help="at most (default: 5)")
    parser.add_argument("--ruddle", type=Path, metavar="BINARY", help="measure this; do not build")
    parser.add_argument(
        "--chart",
        type=Path,
        default=chart.PATH,
        metavar="FILE",
        help="written if the run has all its figures (default: docs/performance.svg)",
    )
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    options.rows = {row for name in options.rows for row in groups.get(name, [name])}
    return options


def record(result: Result, server: str, measure: Callable[[], float]) -> None:
    """A failure spoils its own row only, so that the rest of a long run is not lost."""
    try:
        figure = measure()
    except (BenchError, OSError, subprocess.TimeoutExpired) as error:
        result.errors.setdefault(server, str(error))
        print(f"  {server} {result.row.name} FAILED: {error}", file=sys.stderr)
    else:
        result.figures.setdefault(server, []).append(figure)
        print(f"  {server} {result.row.name} {figure:,.0f}", file=sys.stderr)


def run_speed(names: set[str], binaries: dict[str, Path], rounds: int) -> list[Result]:
    needed = {row.needs for row in SPEED if row.name in names}
    rows = [row for row in SPEED if row.name in names or row.name in needed]
    if not rows:
        return []
    results = {row.name: Result(row) for row in rows}
    redis_benchmark = servers.provision("redis") / "redis-benchmark"
    for number in range(1, rounds + 1):
        print(f"round {number} of {rounds}", file=sys.stderr)
        rows = [row for row in rows if number <= (row.most_rounds or rounds)]
        setups = dict.fromkeys(row.flags for row in rows)
        # Servers take turns, so that a noisy minute does not fall on one of them alone.
        for flags, (name, binary) in product(setups, binaries.items()):
            with servers.running(binary, flags) as server:
                for row in (row for row in rows if row.flags == flags and row.absent_in != name):
                    result = results[row.name]
                    if row.needs and name in results[row.needs].errors:
                        result.errors[name] = f"it needs the data of the {row.needs} row"
                    if name not in result.errors:
                        record(result, name, partial(speed.measure, row, server, redis_benchmark))
    return [result for name, result in results.items() if name in names]


def run_memory(names: set[str], binaries: dict[str, Path]) -> list[Result]:
    results = {row: Result(row) for row in MEMORY if row.name in names}
    for row, result in results.items():
        batches = memory.workload(row)
        for name, binary in binaries.items():
            if name == row.absent_in:
                continue
            with servers.running(binary) as server:
                record(result, name, partial(memory.measure, row, batches, server))
    return list(results.values())


def run_costs(names: set[str], binaries: dict[str, Path], rounds: int) -> list[Result]:
    rows = (*bullmq.ROWS, *lua.ROWS, *eviction.ROWS, *growth.ROWS, *pauses.ROWS, *replication.ROWS)
    results = {row: Result(row) for row in rows if row.name in names}
    for row, result in results.items():
        for _, (name, binary) in product(range(min(rounds, row.most_rounds)), binaries.items()):
            record(result, name, partial(row.measure, binary))
    return list(results.values())


def run_snapshots(names: set[str], binaries: dict[str, Path], rounds: int) -> list[Result]:
    results = {row: Result(row) for row in SNAPSHOT if row.name in names}
    keys = list(in_batches(map(string, range(SNAPSHOT_KEYS)))) if results else []
    plans = {
        BGSAVE: (snapshots.added_memory_percent, 1),
        LOAD: (snapshots.load_milliseconds, rounds),
    }
    for row, result in results.items():
        measure, times = plans[row]
        for _, (name, binary) in product(range(times), binaries.items()):
            record(result, name, partial(measure, binary, keys))
    return list(results.values())


def main() -> int:
    options = parse_options()
    if options.ruddle:
        servers.GIVEN["ruddle"] = options.ruddle.resolve()
    binaries = {name: servers.find(name) for name in options.servers}
    versions = {name: servers.version(binary) for name, binary in binaries.items()}
    # Before the pinning, since a program and its database's thread may each have a core.
    embedded = [host.run(options.rows, options.rounds) for host in HOSTS.values()]
    system.pin_as_client()
    started = time.monotonic()
    results = run_speed(options.rows, binaries, options.rounds) + run_memory(options.rows, binaries)
    results += run_costs(options.rows, binaries, options.rounds)
    results += run_snapshots(options.rows, binaries, options.rounds)
    ack_table, ack_failed = replication.ack_table(options.rows, binaries, options.rounds)
    json_table, json_failed = documents.table(options.rows, binaries, options.rounds)
    search_table, search_failed = search.table(options.rows, binaries, options.rounds)
    series_table, series_failed = series.table(options.rows, binaries, options.rounds)
    thread_tables, threads_failed = threads.tables(options.rows, binaries, options.rounds)
    sweep_tables, sweep_failed = sweep.tables(options.rows, binaries, options.match)
    print(f"The servers' rows took {time.monotonic() - started:.0f} s", file=sys.stderr)
    if drawing := chart.draw(results):
        options.chart.write_text(drawing, encoding="utf-8")
        print(f"Drew {options.chart}", file=sys.stderr)

    print(report.speed_table(results, list(binaries)), end="")
    print(report.script_table(results, list(binaries)), end="")
    print(report.memory_table(results, list(binaries)), end="")
    print(report.cost_table(results, list(binaries)), end="")
    print(report.snapshot_table(results, list(binaries)), end="")
    print(ack_table, json_table, search_table, series_table, sep="", end="")
    print(thread_tables, sweep_tables, sep="", end="")
    print(*(table for table, _ in embedded), sep="", end="")
    print(f"## Setup\n\n- Hardware: {system.hardware()}")
    pinning = "pinned to separate cores" if system.PINNED else "not pinned apart"
    print(f"- Speed: at most {options.rounds} rounds, server and load {pinning}")
    for name, version in versions.items():
        print(f"- {name.title()}: `{version}`")
    for result in results:
        for name, error in result.errors.items():
            print(f"- FAILED, {result.row.name} on {name.title()}: {error}")
    failed = ack_failed or json_failed or series_failed or any(missed for _, missed in embedded)
    failed |= search_failed or threads_failed or sweep_failed
    return int(failed or any(result.errors or result.missed() for result in results))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (BenchError, OSError, subprocess.SubprocessError) as error:
        sys.exit(f"bench: {error}")
