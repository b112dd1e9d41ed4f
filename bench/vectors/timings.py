"""Builds each index, and times its searches. It runs where NumPy and the libraries are installed.

Takes the data's folder, Ruddle's and Redis's servers, the number of rounds, and the parts to
measure. Prints the figures as JSON.
"""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from .. import servers
from ..resp import BenchError
from . import libraries
from .figures import LIBRARIES, Figures, Point
from .served import Served, images, unit

BREADTHS = (10, 14, 20, 28, 40, 60, 100, 200)
QUERIES, EXACT_QUERIES, COUNT = 1000, 40, 10

Search = Callable[[Any, int | None], tuple[Any, float]]
"""From queries and an ef, or None for an exact search, to neighbours and CPU seconds."""


class Node:
    """The same sets in the npm package, in a process that answers a line for each line."""

    def __init__(self, stack: ExitStack, data: Any, queries: Any, floats: Served) -> None:
        folder = stack.enter_context(servers.scratch_folder())
        data.tofile(folder / "data")
        queries.tofile(folder / "queries")
        (folder / "floats").write_bytes(floats.connection.string(["DUMP", "k"]))
        program: list[str | Path] = ["node", servers.ROOT / "bench/node/vectors.js", folder]
        self.process = stack.enter_context(
            subprocess.Popen(program, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        )

    def ask(self, *request: object) -> Any:
        print(json.dumps(request), file=self.process.stdin, flush=True)
        return json.loads(next(self.process.stdout or iter(())))

    def search(self, key: str, queries: Any, breadth: int | None) -> tuple[Any, float]:
        found, seconds = self.ask("search", key, len(queries), breadth)
        return found, seconds


def timed(search: libraries.Search) -> Search:
    def run(queries: Any, breadth: int | None) -> tuple[Any, float]:
        queries = unit(queries)
        started = time.process_time()
        return search(queries, breadth or 0), time.process_time() - started

    return run


def build(
    stack: ExitStack, parts: set[str], binaries: list[Path], data: Any, queries: Any, out: Figures
) -> Iterator[tuple[str, Search]]:
    ruddle, redis = binaries
    for name, binary in [("redis", redis), ("ruddle", ruddle)]:
        if name in parts:
            served = Served(stack, binary)
            out.numbers[f"{name}-add"], out.numbers[f"{name}-bytes"] = served.fill(data)
            yield name, served.search
    if "floats" in parts:
        floats = Served(stack, ruddle)
        floats.fill(data, "NOQUANT")
        yield from [("floats", floats.search), ("floats-exact", floats.search)]
    if "node" in parts:
        node = Node(stack, data, queries, floats)
        out.numbers["node-add"] = len(data) / node.ask("fill", "ruddle")
        for name, key in [("ruddle", "ruddle"), ("floats", "floats"), ("exact", "floats")]:
            yield f"node-{name}", partial(node.search, key)
    for name in parts.intersection(LIBRARIES):
        yield name, timed(libraries.graph(name, unit(data), COUNT))
    if "flat" in parts:
        yield "flat-exact", timed(libraries.flat(unit(data), COUNT))


def main(folder: Path, binaries: list[Path], rounds: int, parts: set[str]) -> Figures:
    data = images(folder / "train-images-idx3-ubyte.gz")
    queries = images(folder / "t10k-images-idx3-ubyte.gz")[:QUERIES]
    cosines = unit(queries.astype("f8")) @ unit(data.astype("f8")).T
    truth = [set(np.argpartition(-row, COUNT)[:COUNT].tolist()) for row in cosines]
    figures, best = Figures(), dict[tuple[str, int | None], Point]()
    with ExitStack() as stack:
        searches = dict(build(stack, parts, binaries, data, queries, figures))
        plans = [(name, None) for name in searches if name.endswith("exact")]
        graphs = [name for name in searches if not name.endswith("exact")]
        # They take turns, so that a noisy minute does not fall on one of them alone.
        for name, breadth in rounds * [*plans, *((it, ef) for ef in BREADTHS for it in graphs)]:
            asked = queries if breadth else queries[:EXACT_QUERIES]
            found, seconds = searches[name](asked, breadth)
            hits = sum(len(true.intersection(it)) for true, it in zip(truth, found, strict=False))
            point = Point(breadth or 0, hits / COUNT / len(asked), len(asked) / seconds)
            best[name, breadth] = max(
                point, best.get((name, breadth), point), key=lambda it: it.speed
            )
    for (name, breadth), point in best.items():
        if breadth:
            figures.curves.setdefault(name, []).append(point)
        elif point.recall < 0.995:
            raise BenchError(f"{name} has a recall of {point.recall}")
        else:
            figures.numbers[name] = point.speed
    for name in ("ruddle", "floats") if "node" in parts else ():
        native, node = ([it.recall for it in figures.curves[it]] for it in (name, f"node-{name}"))
        if native != node:
            raise BenchError(f"Node's answers differ: its recalls are {node}, and not {native}")
    return figures


if __name__ == "__main__":
    folder, *binaries = map(Path, sys.argv[1:4])
    json.dump(asdict(main(folder, binaries, int(sys.argv[4]), set(sys.argv[5:]))), sys.stdout)
