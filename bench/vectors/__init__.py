"""Vector sets beside Redis, faiss, usearch and hnswlib. `timings.py` does the timing."""

import json
import math
import os
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from .. import servers
from . import chart
from .figures import LIBRARIES, Curve, Figures

Pair = tuple[float, float]
"""Ruddle's figure, and its peer's."""


@dataclass(frozen=True)
class VectorRow:
    name: str
    figure: str
    peer: str
    parts: tuple[str, ...]
    """What `timings.py` must measure for it."""
    pair: Callable[[Figures], Pair]
    target: float
    is_cost: bool = False


def speed_at(curve: Curve, recall: float) -> float:
    """Between the two measurements around that recall, or zero if none reaches it."""
    if curve[0].recall >= recall:
        return curve[0].speed
    for low, high in pairwise(curve):
        if low.recall < recall <= high.recall:
            share = (recall - low.recall) / (high.recall - low.recall)
            return low.speed * math.pow(high.speed / low.speed, share)
    return 0


def _by_default(figures: Figures) -> Pair:
    """Ruddle gets no less EF than the default, and more if it needs that to find as much."""
    ours, theirs = (
        [point for point in figures.curves[name] if point.breadth >= 100]
        for name in ("ruddle", "redis")
    )
    return speed_at(ours, theirs[0].recall - 0.001), theirs[0].speed


def _floats_at(recall: float) -> Callable[[Figures], Pair]:
    def pair(figures: Figures) -> Pair:
        ours, *theirs = (speed_at(figures.curves[name], recall) for name in ("floats", *LIBRARIES))
        return ours, max(theirs)

    return pair


def _numbers(ours: str, theirs: str) -> Callable[[Figures], Pair]:
    return lambda figures: (figures.numbers[ours], figures.numbers[theirs])


def _in_node(name: str, recall: float) -> Callable[[Figures], Pair]:
    return lambda figures: (
        speed_at(figures.curves[f"node-{name}"], recall),
        speed_at(figures.curves[name], recall),
    )


def _in_node_by_default(figures: Figures) -> Pair:
    ours, native = (
        next(point.speed for point in figures.curves[name] if point.breadth == 100)
        for name in ("node-ruddle", "ruddle")
    )
    return ours, native


SERVERS, FLOATS, NODE = ("ruddle", "redis"), ("floats", *LIBRARIES), ("ruddle", "floats", "node")
BEST, NATIVE = "the fastest of faiss, usearch and hnswlib", "Ruddle's server"
ROWS = (
    VectorRow("vsim", "VSIM, default options", "Redis", SERVERS, _by_default, 2),
    VectorRow(
        "vadd", "VADD, default options", "Redis", SERVERS, _numbers("ruddle-add", "redis-add"), 2
    ),
    VectorRow(
        "vector-memory",
        "resident bytes for each",
        "Redis",
        SERVERS,
        _numbers("ruddle-bytes", "redis-bytes"),
        1,
        is_cost=True,
    ),
    VectorRow("vsim-95", "floats, at recall 0.95", BEST, FLOATS, _floats_at(0.95), 1),
    VectorRow("vsim-99", "floats, at recall 0.99", BEST, FLOATS, _floats_at(0.99), 1),
    VectorRow(
        "vsim-exact",
        "floats, exact",
        "faiss's flat index",
        ("floats", "flat"),
        _numbers("floats-exact", "flat-exact"),
        1,
    ),
    VectorRow("node-vsim", "VSIM in Node, default options", NATIVE, NODE, _in_node_by_default, 0.4),
    VectorRow(
        "node-vadd",
        "VADD in Node, default options",
        NATIVE,
        NODE,
        _numbers("node-add", "ruddle-add"),
        0.4,
    ),
    VectorRow(
        "node-vsim-95",
        "floats in Node, at recall 0.95",
        NATIVE,
        NODE,
        _in_node("floats", 0.95),
        0.4,
    ),
    VectorRow(
        "node-vsim-99",
        "floats in Node, at recall 0.99",
        NATIVE,
        NODE,
        _in_node("floats", 0.99),
        0.4,
    ),
    VectorRow(
        "node-vsim-exact",
        "floats in Node, exact",
        NATIVE,
        NODE,
        _numbers("node-exact", "floats-exact"),
        0.4,
    ),
)


def run(names: set[str], rounds: int) -> tuple[str, bool]:
    """Returns a Markdown table of the rows that are named, and whether any missed its target."""
    rows = [row for row in ROWS if row.name in names]
    if not rows:
        return "", False
    figures = _measure({part for row in rows for part in row.parts}, rounds)
    if drawing := chart.draw(figures.curves):
        chart.PATH.write_text(drawing, encoding="utf-8")
    text = table(rows, figures)
    return text, "MISSED" in text


def table(rows: list[VectorRow], figures: Figures) -> str:
    lines = ["row | figure | Ruddle | peer | its figure | ratio | target | result"]
    lines.append(" | ".join(8 * ["---"]))
    for row in rows:
        ours, theirs = row.pair(figures)
        is_met = ours <= row.target * theirs if row.is_cost else ours >= row.target * theirs
        lines.append(
            f"{row.name} | {row.figure} | {ours:,.0f} | {row.peer} | {theirs:,.0f} | "
            f"{ours / theirs:.2f}x | at {'most' if row.is_cost else 'least'} {row.target}x | "
            + ("met" if is_met else "MISSED")
        )
    body = "".join(f"| {line} |\n" for line in lines)
    return f"## Vector sets: commands per CPU second, on Fashion-MNIST\n\n{body}\n"


def _measure(parts: set[str], rounds: int) -> Figures:
    if "node" in parts:
        subprocess.run([servers.ROOT / "tools/build-npm.sh", "--release"], check=True, stdout=2)
        servers.provision("ioredis_mock")
    program = [servers.provision("vector_peers") / "python", "-m", "bench.vectors.timings"]
    paths = [servers.provision("fashion_mnist"), servers.find("ruddle"), servers.find("redis")]
    printed = subprocess.check_output(
        [*map(str, [*program, *paths, rounds]), *parts],
        cwd=servers.ROOT,
        env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
        timeout=3600,
    )
    return Figures.from_json(json.loads(printed))
