"""The npm package beside ioredis-mock, its growth and its size. `node/` does the timing."""

import gzip
import json
import statistics
import subprocess
from dataclasses import dataclass

from . import servers


@dataclass(frozen=True)
class NodeRow:
    name: str
    label: str
    least_speedup: float | None = None


@dataclass(frozen=True)
class SizeRow:
    name: str
    label: str
    file: str
    most_bytes: int


TIMED = (
    NodeRow("node-get", "`db.get`", 3),
    NodeRow("node-set", "`db.set`", 3),
    NodeRow("node-ioredis-get", "`await client.get`, on `db.ioredisOptions()`", 0.26),
    NodeRow("node-open", "`open`, a ping and `close`", 1),
    NodeRow("node-open-unclosed", "`openSync` and a ping, with no `close`", 1),
)
GROWTH = NodeRow("node-growth", "25,000 SETs of 10 KB")
MOST_GROWTH_COST = 2
SIZES = (
    SizeRow("wasm-size", "`ruddle`", "ruddle.wasm", 1_400_000),
    SizeRow("wasm-lite-size", "`ruddle/lite`", "lite/ruddle.wasm", 450_000),
)
ROWS: tuple[NodeRow | SizeRow, ...] = (*TIMED, GROWTH, *SIZES)


def run(names: set[str], rounds: int) -> tuple[str, bool]:
    """Returns Markdown tables of the rows among `names`, and whether a target was missed."""
    if not any(row.name in names for row in ROWS):
        return "", False
    subprocess.run([servers.ROOT / "tools/build-npm.sh", "--release"], check=True, stdout=2)
    return report(names, rounds)


def report(names: set[str], rounds: int) -> tuple[str, bool]:
    """As `run`, on the package as it has been built."""
    timed = [row for row in TIMED if row.name in names]
    sizes = [row for row in SIZES if row.name in names]
    text = _time(timed, rounds) if timed else ""
    text += _grow(rounds) if GROWTH.name in names else ""
    text += _weigh(sizes) if sizes else ""
    return text, "MISSED" in text


def _time(rows: list[NodeRow], rounds: int) -> str:
    servers.provision("ioredis_mock")
    program = ["node", "bench/node/timings.js", str(rounds), *(row.name for row in rows)]
    timings = json.loads(subprocess.check_output(program, cwd=servers.ROOT, timeout=60 * rounds))
    lines = [
        "row | call | Ruddle | ioredis-mock | times faster | target | result",
        " | ".join(7 * ["---"]),
    ]
    for row in rows:
        ours, mock = timings[row.name]
        least = row.least_speedup
        judged = f"at least {least}x | {_verdict(mock >= least * ours)}" if least else "none |"
        figures = f"{ours:,.0f} | {mock:,.0f} | {mock / ours:.2f}x"
        lines.append(f"{row.name} | {row.label} | {figures} | {judged}")
    return _section("Wall time of a call from Node, in ns", lines)


def _grow(rounds: int) -> str:
    servers.provision("ioredis_mock")
    program = ["node", "bench/node/growth.js"]
    runs = [subprocess.check_output(program, cwd=servers.ROOT, timeout=120) for _ in range(rounds)]
    ratio = statistics.median(map(float, runs))
    judged = f"under {MOST_GROWTH_COST}x | {_verdict(ratio < MOST_GROWTH_COST)}"
    lines = ["row | work | over the same, once grown | target | result", " | ".join(5 * ["---"])]
    lines.append(f"{GROWTH.name} | {GROWTH.label} | {ratio:.2f}x | {judged}")
    return _section("CPU time in Node while the memory grows", lines)


def _weigh(rows: list[SizeRow]) -> str:
    lines = ["row | import | bytes | target | result", " | ".join(5 * ["---"])]
    for row in rows:
        module = (servers.ROOT / "bindings-wasm/dist" / row.file).read_bytes()
        size = len(gzip.compress(module, compresslevel=9))
        judged = f"at most {row.most_bytes:,} | {_verdict(size <= row.most_bytes)}"
        lines.append(f"{row.name} | {row.label} | {size:,} | {judged}")
    return _section("Size of the npm package's modules, by `gzip -9`", lines)


def _verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"


def _section(title: str, lines: list[str]) -> str:
    return f"## {title}\n\n" + "".join(f"| {line} |\n" for line in lines) + "\n"
