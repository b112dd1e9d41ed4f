"""How long writes wait while slots change hands in a CLUSTER MIGRATION, beside Redis."""

import statistics
import time
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from . import servers
from .resp import HOST, POLL_SECONDS, TIMEOUT_SECONDS, BenchError, Connection, numbered
from .rows import VALUE, string

KEYS = 200_000
MOST_ROUNDS = 5


@dataclass(frozen=True)
class SlotRow:
    name: str


ROWS = (SlotRow("pause-handover"),)


def _wait_until_serving(node: Connection) -> None:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while b"cluster_state:ok" not in node.string(["CLUSTER", "INFO"]):
        if time.monotonic() > deadline:
            raise BenchError("the cluster did not settle")
        time.sleep(POLL_SECONDS)


def handover_milliseconds(binary: Path) -> tuple[float, float]:
    """Moves half of the slots under one writer.

    Returns how long its last write took to be answered with MOVED, and its slowest reply before.
    """
    with ExitStack() as stack:
        nodes, buses = [], []
        for _ in range(2):
            buses.append(servers.free_port())
            flags = f"--cluster-enabled yes --cluster-port {buses[-1]}"
            port = stack.enter_context(servers.running(binary, flags, pinned=False)).port
            nodes.append((port, stack.enter_context(closing(Connection(port)))))
        (_, source), (port, destination) = nodes
        source.call("CLUSTER ADDSLOTSRANGE 0 16383")
        source.call(f"CLUSTER MEET {HOST} {port} {buses[-1]}")
        for _, node in nodes:
            _wait_until_serving(node)
        source.load(numbered(string, KEYS))
        destination.call("CLUSTER MIGRATION IMPORT 0 8191")
        slowest, deadline = 0.0, time.monotonic() + TIMEOUT_SECONDS
        while (started := time.monotonic()) < deadline:
            try:
                # This key is in slot 5061.
                source.call(f"SET bar {VALUE}")
            except BenchError as error:
                if "MOVED" not in str(error):
                    raise
                return (time.monotonic() - started) * 1000, slowest * 1000
            slowest = max(slowest, time.monotonic() - started)
        raise BenchError("the slots did not move")


def run(names: set[str], rounds: int) -> tuple[str, bool]:
    """Returns a Markdown table, if its row is named. There is no target to miss."""
    if ROWS[0].name not in names:
        return "", False
    binaries = [servers.find(name) for name in ("ruddle", "redis")]
    turns = [list(map(handover_milliseconds, binaries)) for _ in range(min(rounds, MOST_ROUNDS))]
    lines = ["row | figure | Ruddle | Redis", " | ".join(4 * ["---"])]
    for at, figure in enumerate(("the write that meets the handover", "the slowest write before")):
        medians = (statistics.median(it[at] for it in side) for side in zip(*turns, strict=True))
        lines.append(" | ".join([ROWS[0].name, figure, *(f"{ms:.1f}" for ms in medians)]))
    body = "".join(f"| {line} |\n" for line in lines)
    return f"## Milliseconds for a write while its slot moves\n\n{body}\n", False
