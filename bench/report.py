"""Judges the figures against their targets, and lays them out as Markdown."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from .rows import (
    LARGE_VALUE,
    PEERS,
    SNAPSHOT_KEYS,
    VALUE,
    CostRow,
    MemoryRow,
    Row,
    ScriptRow,
    SnapshotRow,
    SpeedRow,
)


@dataclass
class Result:
    """One row's figures, by server: one for each round, unless the row failed there."""

    row: Row
    figures: dict[str, list[float]] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)

    def best(self, servers: Sequence[str]) -> float | None:
        figures = [f for s in servers if s not in self.errors for f in self.figures.get(s, [])]
        return (max if isinstance(self.row, SpeedRow) else min)(figures, default=None)

    def ratio(self, peers: Sequence[str]) -> float | None:
        ours, theirs = self.best(["ruddle"]), self.best(peers) if peers else 1
        return None if ours is None or theirs is None else ours / theirs

    def missed(self) -> bool:
        target = self.row.target
        if target is None or (ratio := self.ratio(target.peers)) is None:
            return False
        return ratio < target.ratio if isinstance(self.row, SpeedRow) else ratio > target.ratio


def speed_table(results: Sequence[Result], servers: Sequence[str]) -> str:
    lines = [
        [
            row.name,
            f"`{row.command.replace(VALUE, 'VALUE').replace(LARGE_VALUE, '16KB')}`"
            + (f" to {row.subscribers} subscribers" if row.subscribers else "")
            + (", per second of wall time" if row.by_wall_clock else ""),
            str(row.depth),
            *_comparison(result, servers),
        ]
        for result in results
        if isinstance(row := result.row, SpeedRow)
    ]
    title = "Commands per second of server CPU time"
    return _table(title, ["row", "command", "depth"], servers, lines)


def memory_table(results: Sequence[Result], servers: Sequence[str]) -> str:
    lines = [
        [row.name, f"{row.items:,}", *_comparison(result, servers)]
        for result in results
        if isinstance(row := result.row, MemoryRow)
    ]
    return _table("Resident bytes per item", ["row", "items"], servers, lines)


def snapshot_table(results: Sequence[Result], servers: Sequence[str]) -> str:
    return _figure_table(f"A snapshot of {SNAPSHOT_KEYS:,} keys", SnapshotRow, results, servers)


def cost_table(results: Sequence[Result], servers: Sequence[str]) -> str:
    return _figure_table("Eviction, growth, pauses and replication", CostRow, results, servers)


def script_table(results: Sequence[Result], servers: Sequence[str]) -> str:
    return _figure_table("Nanoseconds of server CPU time in scripts", ScriptRow, results, servers)


def _figure_table(
    title: str,
    kind: type[SnapshotRow | CostRow],
    results: Sequence[Result],
    servers: Sequence[str],
) -> str:
    lines = [
        [row.name, row.figure, *_comparison(result, servers)]
        for result in results
        if type(row := result.row) is kind
    ]
    return _table(title, ["row", "figure"], servers, lines)


def _table(title: str, leading: list[str], servers: Sequence[str], lines: list[list[str]]) -> str:
    if not lines:
        return ""
    header = [*leading, *map(str.title, servers), "ratio to better peer", "target", "result"]
    body = "".join(f"| {' | '.join(line)} |\n" for line in [header, ["---"] * len(header), *lines])
    return f"## {title}\n\n{body}\n"


def _comparison(result: Result, servers: Sequence[str]) -> list[str]:
    digits = 0 if isinstance(result.row, SpeedRow) else 1
    figures = [result.best([server]) for server in servers]
    ratio = result.ratio(PEERS)
    return [
        *(
            f"{figure:,.{digits}f}"
            if figure is not None
            else "FAILED"
            if server in result.errors
            else ""
            for server, figure in zip(servers, figures, strict=True)
        ),
        "" if ratio is None else f"{ratio:.2f}x",
        _target(result.row),
        _verdict(result),
    ]


def _target(row: Row) -> str:
    if row.target is None:
        return "none"
    bound = f"{'at least' if isinstance(row, SpeedRow) else 'at most'} {row.target.ratio}"
    if not row.target.peers:
        return bound
    return f"{bound}x" if row.target.peers == PEERS else f"{bound}x {_names(row.target.peers)}"


def _verdict(result: Result) -> str:
    if result.errors:
        return "FAILED"
    if (target := result.row.target) is None:
        return ""
    if (ratio := result.ratio(target.peers)) is None:
        return "not judged"
    verdict = "MISSED" if result.missed() else "met"
    compared = tuple(peer for peer in target.peers if peer in result.figures)
    return verdict if compared in (PEERS, ()) else f"{verdict} ({ratio:.2f}x {_names(compared)})"


def _names(servers: Sequence[str]) -> str:
    return " and ".join(map(str.title, servers))
