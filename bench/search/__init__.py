"""Search beside SQLite's FTS5, tantivy and RediSearch. `timings.py` does the timing.

No package has RediSearch. Give the path of a build of it in REDISEARCH_MODULE, or its cost of
indexing is estimated from plain Redis's HSETs in the same run.
"""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from .. import servers
from ..documents import judge

ENGINES = ("ruddle", "redisearch", "fts5", "tantivy", "vector set")


@dataclass(frozen=True)
class SearchRow:
    name: str
    figure: str
    part: str
    """What `timings.py` must measure for it."""
    target: float
    peer: str | None = None
    """What Ruddle's figure is divided by, if anything."""
    is_cost: bool = False


ROWS = (
    SearchRow("search-term", "queries", "text", 8, "fts5"),
    SearchRow("search-two-terms", "queries", "text", 3.2, "fts5"),
    SearchRow("search-phrase", "queries", "text", 3.6, "fts5"),
    SearchRow("search-indexing", "documents", "text", 2, "redisearch"),
    SearchRow("search-size", "resident MB", "text", 30, is_cost=True),
    SearchRow("search-knn-exact", "queries", "vectors", 0.9, "vector set"),
    SearchRow("search-knn-graph", "queries", "vectors", 0.9, "vector set"),
    SearchRow("search-knn-filtered", "worst recall, %", "vectors", 95),
)


def _line(row: SearchRow, figures: dict[str, float]) -> str:
    result = figures["ruddle"] / (figures[row.peer] if row.peer else 1)
    is_met = result <= row.target if row.is_cost else result >= row.target
    unit = f"x {row.peer}" if row.peer else ""
    target = f"at {'most' if row.is_cost else 'least'} {row.target}"
    shown = " | ".join(f"{figures[name]:,.0f}" if name in figures else "" for name in ENGINES)
    return (
        f"| {row.name} | {row.figure} | {shown} | {judge(f'{result:.1f}{unit}', target, is_met)} |"
    )


def table(names: set[str], binaries: dict[str, Path], rounds: int) -> tuple[str, bool]:
    """The table, and whether a row missed its target."""
    rows = [row for row in ROWS if row.name in names]
    if "ruddle" not in binaries or not rows:
        return "", False
    print("Search", file=sys.stderr)
    program = [servers.provision("search_peers") / "python", "-m", "bench.search.timings"]
    printed = subprocess.check_output(
        [*map(str, [*program, binaries["ruddle"], rounds]), *{row.part for row in rows}],
        cwd=servers.ROOT,
        env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
        timeout=3600,
    )
    figures = json.loads(printed)
    lines = [_line(row, figures[row.name]) for row in rows]
    peer = "RediSearch" + ("" if "REDISEARCH_MODULE" in os.environ else ", estimated from HSET")
    columns = f"| row | figure | Ruddle | {peer} | FTS5 | tantivy | vector set | result | target |"
    head = f"## Search: for each CPU second\n\n{columns}\n{'|---' * 9}|"
    return "\n".join([head, *lines, "\n"]), any("MISSED" in line for line in lines)
