"""What a replica costs. Primary and replica are the same software, on this machine."""

import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from . import servers, speed, system
from .resp import HOST, POLL_SECONDS, TIMEOUT_SECONDS, BenchError, Connection, numbered
from .rows import LEVEL_WITH_REDIS, SNAPSHOT_KEYS, VALUE, CostRow, SpeedRow, string
from .servers import Server

ROUNDS = 3
# As Ruddle always does, a replica loads from the socket, beside its old data.
FLAGS = "--repl-diskless-sync-delay 0 --repl-diskless-load swapdb"
SET = SpeedRow("set", f"SET key:__rand_int__ {VALUE}", requests=1_000_000, depth=64)
ACK_COST = "replica-ack"
ACK_LOADS = (
    replace(SET, by_wall_clock=True),
    replace(SET, by_wall_clock=True, depth=1, requests=100_000),
)


def _catch_up(primary: Connection, replica: Connection) -> None:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while True:
        # In this order, so that the primary has counted the sync of a link that is up.
        behind, ahead = replica.info("replication"), primary.info("replication stats")
        is_level = ahead["master_repl_offset"] == behind["master_repl_offset"]
        is_up = behind["master_link_status"] == "up"
        if is_up and is_level and primary.call("DBSIZE") == replica.call("DBSIZE"):
            break
        if time.monotonic() > deadline:
            raise BenchError("the replica did not catch up")
        time.sleep(POLL_SECONDS)
    if ahead["sync_full"] != "1":
        raise BenchError("the replica lost its link")


@contextmanager
def _pair(binary: Path, pinned: bool) -> Iterator[list[tuple[Server, Connection]]]:
    """Two servers that are not yet linked. The replica is never pinned."""
    with (
        servers.running(binary, FLAGS, pinned=pinned) as primary,
        servers.running(binary, FLAGS, pinned=False) as replica,
        closing(Connection(primary.port)) as to_primary,
        closing(Connection(replica.port)) as to_replica,
    ):
        yield [(primary, to_primary), (replica, to_replica)]


def _link(primary: Server, to_primary: Connection, to_replica: Connection) -> None:
    to_replica.call(f"REPLICAOF {HOST} {primary.port}")
    _catch_up(to_primary, to_replica)


def sync_milliseconds(binary: Path) -> float:
    """From REPLICAOF until the replica serves every key."""
    with _pair(binary, pinned=False) as [(primary, to_primary), (_, to_replica)]:
        to_primary.load(numbered(string, SNAPSHOT_KEYS))
        started = time.monotonic()
        _link(primary, to_primary, to_replica)
        return (time.monotonic() - started) * 1000


def set_nanoseconds(end: int, binary: Path) -> float:
    """The CPU time of the primary (0) or the replica (1), until the replica has every write."""
    with _pair(binary, pinned=True) as pair:
        (primary, to_primary), (_, to_replica) = pair
        _link(primary, to_primary, to_replica)
        to_primary.call("SET key 1")
        to_primary.call("WAIT 1 0")
        before = system.cpu_seconds(pair[end][0].pid)
        speed.measure(SET, primary, _redis_benchmark())
        _catch_up(to_primary, to_replica)
        return (system.cpu_seconds(pair[end][0].pid) - before) / SET.requests * 1e9


def _redis_benchmark() -> Path:
    return servers.provision("redis") / "redis-benchmark"


ROWS = (
    CostRow(
        "replica-sync",
        f"milliseconds for a full sync of {SNAPSHOT_KEYS:,} keys",
        sync_milliseconds,
        LEVEL_WITH_REDIS,
        ROUNDS,
    ),
    *(
        CostRow(
            f"replica-set-{name}",
            f"nanoseconds of the {name}'s CPU for a pipelined SET, with one replica",
            partial(set_nanoseconds, end),
            LEVEL_WITH_REDIS,
            ROUNDS,
        )
        for end, name in enumerate(["primary", "replica"])
    ),
)


def _rate(binary: Path, load: SpeedRow, acks: int) -> float:
    with _pair(binary, pinned=True) as [(primary, to_primary), (_, to_replica)]:
        _link(primary, to_primary, to_replica)
        to_primary.call(f"CONFIG SET min-replicas-to-ack {acks}")
        return speed.measure(load, primary, _redis_benchmark())


def ack_table(names: set[str], binaries: dict[str, Path], rounds: int) -> tuple[str, bool]:
    """The table, and whether it failed. Only Ruddle has the setting, so it has no peer."""
    if ACK_COST not in names or "ruddle" not in binaries:
        return "", False
    lines = ["| depth | 0 | 1 | ratio |", "| --- | --- | --- | --- |"]
    for load in ACK_LOADS:
        turns = range(min(rounds, ROUNDS))
        try:
            rates = [[_rate(binaries["ruddle"], load, acks) for acks in (0, 1)] for _ in turns]
        except (BenchError, OSError, subprocess.TimeoutExpired) as error:
            return f"FAILED, {ACK_COST}: {error}\n\n", True
        without, held = map(max, zip(*rates, strict=True))
        lines.append(f"| {load.depth} | {without:,.0f} | {held:,.0f} | {held / without:.2f}x |")
    title = "SETs per second of wall time with one replica, by `min-replicas-to-ack`"
    return f"## {title}\n\n" + "\n".join(lines) + "\n\n", False
