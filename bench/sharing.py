"""Python processes that share a folder. `sharing_timings.py` does the timing."""

import json
import subprocess
from dataclasses import dataclass

from . import python, servers

EXCLUSIVE = "the same under `exclusive=True`"
REDIS = "redis-py, to Redis on a unix socket"


@dataclass(frozen=True)
class SharingRow:
    name: str
    ours: str
    peer: str | None = None
    target: float | None = None
    """The least that the peer's time may be over ours, or with no peer the most milliseconds."""


ROWS = (
    SharingRow("holder-get", "`db.get` in the holder", EXCLUSIVE, 0.95),
    SharingRow("holder-set", "`db.set` in the holder", EXCLUSIVE, 0.95),
    SharingRow("attached-get", "`db.get`, attached", REDIS, 2.5),
    SharingRow("attached-set", "`db.set`, attached", REDIS, 2.5),
    SharingRow("attached-get-diskcache", "`db.get`, attached", "diskcache"),
    SharingRow("attached-set-diskcache", "`db.set`, attached", "diskcache"),
    SharingRow("handover-close", "1M keys, after `close`", target=1000),
    SharingRow("handover-kill", "1M keys, after a kill", target=1000),
)


def run(names: set[str], rounds: int) -> tuple[str, bool]:
    """Returns a Markdown table of the rows that are named, and whether any missed its target."""
    if not (rows := [row for row in ROWS if row.name in names]):
        return "", False
    timings = _measure([row.name for row in rows], rounds)
    header = ["row", "Ruddle", "time", "peer", "time", "times faster", "target", "result"]
    lines = [header, ["---"] * len(header), *(_line(row, *timings[row.name]) for row in rows)]
    body = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    return f"## Wall time in a shared folder\n\n{body}\n", "MISSED" in body


def _line(row: SharingRow, ours: float, theirs: float = 0) -> list[str]:
    if row.peer:
        figures = [f"{ours:,.0f} ns", row.peer, f"{theirs:,.0f} ns", f"{theirs / ours:.2f}x"]
    else:
        figures = [f"{ours / 1e6:,.0f} ms", "", "", ""]
    if row.target is None:
        return [row.name, row.ours, *figures, "none", ""]
    target = f"at least {row.target}x" if row.peer else f"at most {row.target:,} ms"
    is_met = theirs / ours >= row.target if row.peer else ours / 1e6 <= row.target
    return [row.name, row.ours, *figures, target, "met" if is_met else "MISSED"]


def _measure(names: list[str], rounds: int) -> dict[str, list[float]]:
    # A socket's whole path must be short, so both sides name it from Redis's folder.
    socket = "redis.sock"
    with (
        python.installed() as (interpreter, environment),
        servers.running(servers.find("redis"), f"--unixsocket {socket}", pinned=False) as redis,
    ):
        environment["PYTHONPATH"] += f":{servers.ROOT}"
        printed = subprocess.check_output(
            [interpreter, "-m", "bench.sharing_timings", socket, str(rounds), *names],
            cwd=redis.folder,
            env=environment,
            timeout=300 * rounds,
        )
    timings: dict[str, list[float]] = json.loads(printed)
    return timings
