"""The npm package beside ioredis-mock, and its size. `node/timings.js` does the timing."""

import gzip
import json
import subprocess
from dataclasses import dataclass

from . import servers


@dataclass(frozen=True)
class NodeRow:
    name: str
    label: str
    least_speedup: float | None = None


SIZE = NodeRow("wasm-size", "ruddle.wasm, by `gzip -9`")
MOST_BYTES = 700_000
ROWS = (
    NodeRow("node-get", "`db.get`", 3),
    NodeRow("node-set", "`db.set`"),
    NodeRow("node-ioredis-get", "`await client.get`, on `db.ioredisOptions()`"),
    NodeRow("node-open", "`open`, a ping and `close`"),
    SIZE,
)


def run(names: set[str], rounds: int) -> tuple[str, bool]:
    """Returns Markdown tables of the rows among `names`, and whether a target was missed."""
    timed = [row for row in ROWS if row.name in names and row != SIZE]
    if not timed and SIZE.name not in names:
        return "", False
    subprocess.run([servers.ROOT / "tools/build-npm.sh", "--release"], check=True, stdout=2)
    text = (_time(timed, rounds) if timed else "") + (_weigh() if SIZE.name in names else "")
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


def _weigh() -> str:
    module = (servers.ROOT / "bindings-wasm/dist/ruddle.wasm").read_bytes()
    size = len(gzip.compress(module, compresslevel=9))
    judged = f"at most {MOST_BYTES:,} | {_verdict(size <= MOST_BYTES)}"
    lines = ["row | file | bytes | target | result", " | ".join(5 * ["---"])]
    lines.append(f"{SIZE.name} | {SIZE.label} | {size:,} | {judged}")
    return _section("Size of the npm package's module", lines)


def _verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"


def _section(title: str, lines: list[str]) -> str:
    return f"## {title}\n\n" + "".join(f"| {line} |\n" for line in lines) + "\n"
