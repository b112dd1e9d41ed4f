"""A broad search for whatever costs Ruddle more than Redis, in CPU time or in resident memory."""

import re
import statistics
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..resp import BenchError
from . import cycles, families, shapes, situations

CPU = "sweep-cpu"
MEMORY = "sweep-memory"
ROWS = (CPU, MEMORY)

Figures = dict[str, float]
Measures = Iterator[tuple[str, Callable[[], Figures]]]


@dataclass(frozen=True)
class Finding:
    name: str
    figures: Figures

    @property
    def ratio(self) -> float:
        """Zero unless both servers ran."""
        ours, theirs = self.figures.get("ruddle"), self.figures.get("redis")
        return ours / theirs if ours and theirs else 0


def _each(measure: Callable[[Path], float], binaries: dict[str, Path]) -> Figures:
    return {name: measure(binary) for name, binary in binaries.items()}


def _situations(all_of: situations.Situations, binaries: dict[str, Path], match: str) -> Measures:
    for name, measure in all_of.items():
        if re.search(match, name):
            yield name, partial(_each, measure, binaries)


def _cpu(binaries: dict[str, Path], match: str) -> Measures:
    for family in families.families():
        named = {f"{family.name}: `{cycle.name}`": cycle for cycle in family.cycles}
        if wanted := [name for name in named if re.search(match, name)]:
            with cycles.prepared(family, binaries) as subjects:
                for name in wanted:
                    yield name, partial(cycles.measure, named[name], subjects)
    yield from _situations(situations.CPU, binaries, match)


def _memory(binaries: dict[str, Path], match: str) -> Measures:
    for shape in shapes.SHAPES:
        if re.search(match, shape.name):
            yield shape.name, partial(shapes.measure, shape, binaries)
    yield from _situations(situations.MEMORY, binaries, match)


def _table(
    title: str, measures: Measures, servers: list[str], most_median: float
) -> tuple[str, bool]:
    findings, failures = [], []
    for name, measure in measures:
        try:
            findings.append(Finding(name, measure()))
            print(f"  {name} {findings[-1].ratio:.2f}x", file=sys.stderr)
        except (BenchError, OSError) as error:
            failures.append(f"- FAILED, {name}: {error}\n")
            print(failures[-1], end="", file=sys.stderr)
    if not findings:
        return "".join(failures), bool(failures)
    findings.sort(key=lambda finding: -finding.ratio)
    median = statistics.median(finding.ratio for finding in findings)
    behind = sum(finding.ratio > 1 for finding in findings)
    summary = (
        f"Of {len(findings)} rows, {behind} cost more than in Redis, where the target is none. "
        f"The median is {median:.2f}x, where the target is at most {most_median}x.\n\n"
    )
    header = ["row", *map(str.title, servers), "over Redis"]
    lines = [
        [f.name, *(f"{f.figures[s]:,.0f}" for s in servers), f"{f.ratio:.2f}x" if f.ratio else ""]
        for f in findings
    ]
    body = "".join(f"| {' | '.join(line)} |\n" for line in [header, ["---"] * len(header), *lines])
    table = f"## {title}\n\n{summary if median else ''}{body}\n{''.join(failures)}"
    return table, bool(failures) or behind > 0 or median > most_median


def tables(names: set[str], binaries: dict[str, Path], match: str) -> tuple[str, bool]:
    """The rows that `match` finds, worst first, and whether any failed or missed its target."""
    plans = {
        CPU: ("The sweep: nanoseconds of server CPU time", _cpu, 1.0),
        MEMORY: ("The sweep: resident bytes", _memory, 0.8),
    }
    made = [
        _table(title, measures(binaries, match), list(binaries), most_median)
        for name, (title, measures, most_median) in plans.items()
        if name in names
    ]
    return "".join(table for table, _ in made), any(missed for _, missed in made)
