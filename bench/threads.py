"""What `io-threads` takes off the engine's thread, and what that gains where there are cores."""

import os
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

from . import servers, system
from .resp import HOST, TIMEOUT_SECONDS, BenchError, Connection, numbered
from .rows import string

SHARE = "threads-share"
THROUGHPUT = "threads-throughput"
ROWS = (SHARE, THROUGHPUT)

KEYS = 100_000
CLIENTS = 200
REQUESTS = 300_000
MOST_SHARE = 0.2
MOST_ROUNDS = 3


def _gets(binary: Path, threads: int, load_threads: int) -> tuple[float, float, float]:
    """Microseconds for each GET: of the engine's thread, of the whole server, and elapsed."""
    with (
        servers.running(binary, f"--io-threads {threads}", pinned=False) as server,
        closing(Connection(server.port)) as connection,
    ):

        def clocks() -> tuple[float, float, float]:
            pid = server.pid
            return system.main_thread_cpu_seconds(pid), system.cpu_seconds(pid), time.monotonic()

        connection.load(numbered(string, KEYS))
        requests = REQUESTS * load_threads
        options = f"-h {HOST} -p {server.port} -c {CLIENTS} -r {KEYS} -n {requests} --csv"
        options += f" --threads {load_threads}" if load_threads > 1 else ""
        load = [str(servers.provision("redis") / "redis-benchmark"), *options.split()]
        before = clocks()
        subprocess.run(
            [*load, "GET", "key:__rand_int__"],
            stdout=subprocess.DEVNULL,
            check=True,
            timeout=TIMEOUT_SECONDS,
            preexec_fn=system.unpin,
        )
        own, whole, wall = ((b - a) / requests * 1e6 for a, b in zip(before, clocks(), strict=True))
        if (hits := int(connection.info("stats")["keyspace_hits"])) < requests:
            raise BenchError(f"{hits} GETs found their key, not {requests}")
        return own, whole, wall


def _share(binary: Path, rounds: int) -> tuple[str, bool]:
    runs = [[_gets(binary, threads, 1) for threads in (1, 4)] for _ in range(rounds)]
    one, four = (min(figures) for figures in zip(*runs, strict=True))
    share = four[0] / one[0]
    return (
        f"## Microseconds of CPU for a GET, from {CLIENTS} clients that do not pipeline\n\n"
        "| row | one thread | the engine's, of four | all four | share | target | result |\n"
        "| --- | --- | --- | --- | --- | --- | --- |\n"
        f"| {SHARE} | {one[0]:.2f} | {four[0]:.2f} | {four[1]:.2f} | {share:.2f} "
        f"| at most {MOST_SHARE} | {'MISSED' if share > MOST_SHARE else 'met'} |\n\n"
    ), share > MOST_SHARE


def _throughput(binaries: dict[str, Path], rounds: int) -> str:
    """The load gets as many cores as the server."""
    title = "## GETs per second of wall time, by `io-threads`\n\n"
    counts = [count for count in (1, 2, 4, 8, 16) if 2 * count <= (os.cpu_count() or 1)]
    if len(counts) < 2:
        return f"{title}This needs four cores or more, and was not measured.\n\n"
    lines = [["threads", *map(str.title, binaries)], ["---"] * (1 + len(binaries))]
    for count in counts:
        best = (min(_gets(b, count, count)[2] for _ in range(rounds)) for b in binaries.values())
        lines.append([str(count), *(f"{1e6 / wall:,.0f}" for wall in best)])
    return title + "".join(f"| {' | '.join(line)} |\n" for line in lines) + "\n"


def tables(names: set[str], binaries: dict[str, Path], rounds: int) -> tuple[str, bool]:
    """Also says whether a row missed its target. Only Linux tells one thread's CPU time."""
    text, missed, rounds = "", False, min(rounds, MOST_ROUNDS)
    if sys.platform == "linux":
        if SHARE in names and "ruddle" in binaries:
            text, missed = _share(binaries["ruddle"], rounds)
        if THROUGHPUT in names:
            text += _throughput(binaries, rounds)
    return text, missed
