"""The Python package beside sqlite3, fakeredis and diskcache. `python_timings.py` times them."""

import json
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZipFile

from . import servers


@dataclass(frozen=True)
class PythonRow:
    name: str
    ours: str
    peer: str
    target: float | None = None
    """The least that the peer's time may be, over ours."""


ROWS = (
    PythonRow("python-get", "`db.get`", "sqlite3 `:memory:`, SELECT by primary key", 12),
    PythonRow("python-set", "`db.set`", "sqlite3 `:memory:`, REPLACE"),
    PythonRow("python-redis-get", "`db.redis().get`", "fakeredis", 3),
    PythonRow("python-redis-set", "`db.redis().set`", "fakeredis", 3),
    PythonRow("python-async-redis-get", "`await db.async_redis().get`", "fakeredis", 1),
    PythonRow("python-async-get", "`await db.as_async().get`", "fakeredis", 1),
    PythonRow("python-cache-get", "`Cache.get` of a dict, in a folder", "diskcache", 1),
    PythonRow("python-cache-set", "`Cache.set` of a dict, in a folder", "diskcache", 1),
    PythonRow("python-memoize", "a hit of `Cache.memoize`, in a folder", "diskcache", 1),
    PythonRow(
        "python-open", "`ruddle.open()`, a ping and `close`", "a new fakeredis, and a ping", 1
    ),
)


def run(names: set[str], rounds: int) -> tuple[str, bool]:
    """Returns a Markdown table of the rows that are named, and whether any missed its target."""
    rows = [row for row in ROWS if row.name in names]
    if not rows:
        return "", False
    timings = _measure([row.name for row in rows], rounds)
    header = ["row", "Ruddle", "ns", "peer", "ns", "times faster", "target", "result"]
    lines, any_missed = [header, ["---"] * len(header)], False
    for row in rows:
        ours, theirs = timings[row.name]
        missed = row.target is not None and theirs / ours < row.target
        any_missed |= missed
        verdict = [f"at least {row.target}x", "MISSED" if missed else "met"]
        figures = [row.ours, f"{ours:,.0f}", row.peer, f"{theirs:,.0f}", f"{theirs / ours:.2f}x"]
        lines.append([row.name, *figures, *(verdict if row.target else ["none", ""])])
    body = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    return f"## Wall time of a call from Python\n\n{body}\n", any_missed


@contextmanager
def installed() -> Iterator[tuple[Path, dict[str, str]]]:
    """Yields an interpreter, and an environment in which it has the package's release build."""
    tools = servers.provision("python")
    with servers.scratch_folder() as site:
        build: list[str | Path] = [tools / "maturin", "build", "--release", "-i", tools / "python"]
        subprocess.run([*build, "-o", site], cwd=servers.ROOT, check=True)
        with ZipFile(next(site.glob("*.whl"))) as wheel:
            wheel.extractall(site)
        yield tools / "python", os.environ | {"PYTHONPATH": str(site)}


def _measure(names: list[str], rounds: int) -> dict[str, tuple[float, float]]:
    with installed() as (python, environment):
        printed = subprocess.check_output(
            [python, "-m", "bench.python_timings", str(rounds), *names],
            cwd=servers.ROOT,
            env=environment,
            timeout=60 * rounds,
        )
    timings: dict[str, tuple[float, float]] = json.loads(printed)
    return timings
