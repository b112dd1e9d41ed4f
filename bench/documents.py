"""JSON documents: speed and memory beside RedisJSON, and one write to a very large document.

No package has RedisJSON. Give the path of a build of it in REDISJSON_MODULE, or its speed
is estimated from plain Redis's GET in the same run, by shares that were measured once.
"""

import json
import os
import random
import statistics
import sys
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from . import memory, servers, speed
from .resp import BenchError, Command, Connection, encode, in_batches
from .rows import MemoryRow

DOCUMENTS = 100_000
DEPTH = 100
SPEED_TARGET = 3.0
MAX_RESIDENT_BYTES = 280
# A document ten times as large may make a write this much slower.
MAX_WRITE_GROWTH = 2.0
LARGE_WRITES = 20_000


def document(index: int) -> str:
    """About 175 bytes."""
    fields = {
        "id": index,
        "name": f"user{index}",
        "email": f"user{index}@example.com",
        "age": 18 + index % 60,
        "score": index % 10_000 / 100,
        "active": index % 2 == 0,
        "tags": ["red", "green", f"t{index % 100}"],
        "address": {"city": f"city{index % 1000}", "zip": f"{10_000 + index % 90_000}"},
    }
    return json.dumps(fields, separators=(",", ":"))


def store(index: int) -> Command:
    return "JSON.SET", f"doc:{index}", "$", document(index)


@dataclass(frozen=True)
class Row:
    name: str
    command: Callable[[int], Command] | None = None
    share_of_get: float = 0
    """RedisJSON 8.8's speed over that of Redis's GET of a string as long as a document."""


SPEED = (
    Row("json-set", store, 0.19),
    Row("json-get", lambda i: ("JSON.GET", f"doc:{i}", "$"), 0.27),
    Row("json-set-field", lambda i: ("JSON.SET", f"doc:{i}", "$.age", str(i % 90)), 0.32),
    Row("json-get-field", lambda i: ("JSON.GET", f"doc:{i}", "$.address.city"), 0.31),
    Row("json-numincrby", lambda i: ("JSON.NUMINCRBY", f"doc:{i}", "$.age", "1"), 0.30),
)
MEMORY = Row("json-memory")
LARGE = Row("json-large-write")
ROWS = (*SPEED, MEMORY, LARGE)

Batches = list[tuple[bytes, int]]


def shuffled(command: Callable[[int], Command]) -> Batches:
    order = random.Random(1).sample(range(DOCUMENTS), DOCUMENTS)
    pipelines = (order[start : start + DEPTH] for start in range(0, DOCUMENTS, DEPTH))
    return [(b"".join(encode(command(i)) for i in indexes), DEPTH) for indexes in pipelines]


def rates(binary: Path, flags: str, data: Batches, loads: dict[str, Batches]) -> dict[str, float]:
    """Commands for each second of the server's CPU time."""
    with servers.running(binary, flags) as server, closing(Connection(server.port)) as connection:
        connection.load(data)
        if connection.call("DBSIZE") != DOCUMENTS:
            raise BenchError("the documents were not all stored")
        return {
            name: DOCUMENTS / speed.cpu_seconds_for(server, connection, batches)
            for name, batches in loads.items()
        }


def speed_lines(rows: list[Row], ruddle: Path, module: str | None, rounds: int) -> list[str]:
    redis = servers.find("redis")
    data = shuffled(store)
    loads = {row.name: shuffled(row.command) for row in rows if row.command}
    if module:
        peer = f"--loadmodule {module}", data, loads
    else:
        strings = shuffled(lambda i: ("SET", f"doc:{i}", document(i)))
        peer = "", strings, {"get": shuffled(lambda i: ("GET", f"doc:{i}"))}
    runs = [(rates(ruddle, "", data, loads), rates(redis, *peer)) for _ in range(rounds)]
    lines = []
    for row in rows:
        ours = statistics.median(run[row.name] for run, _ in runs)
        theirs = statistics.median(
            run[row.name] if module else run["get"] * row.share_of_get for _, run in runs
        )
        verdict = judge(f"{ours / theirs:.1f}x", f"{SPEED_TARGET}x", ours >= SPEED_TARGET * theirs)
        lines.append(f"| {row.name} | per second | {ours:,.0f} | {theirs:,.0f} | {verdict} |")
    return lines


def memory_line(ruddle: Path, module: str | None) -> str:
    row = MemoryRow(MEMORY.name, DOCUMENTS, store, "DBSIZE")
    batches = memory.workload(row)

    def measure(binary: Path, flags: str) -> float:
        with servers.running(binary, flags) as server:
            return memory.measure(row, batches, server)

    ours = measure(ruddle, "")
    theirs = f"{measure(servers.find('redis'), f'--loadmodule {module}'):.0f}" if module else ""
    verdict = judge(f"{ours:.0f}", f"at most {MAX_RESIDENT_BYTES}", ours <= MAX_RESIDENT_BYTES)
    return f"| {row.name} | resident bytes for each | {ours:.0f} | {theirs} | {verdict} |"


def large_write_microseconds(ruddle: Path, megabytes: int) -> float:
    """Each write is in a script, which freezes the document first, as a snapshot does."""
    thousand = [document(i) for i in range(10_000, 11_000)]
    thousands = (megabytes << 20) // sum(map(len, thousand))
    append = encode(("JSON.ARRAPPEND", "large", "$.rows", *thousand)), 1
    script = "return redis.call('JSON.SET', KEYS[1], '$.rows[' .. ARGV[1] .. '].age', ARGV[2])"
    rng = random.Random(1)
    rows = [str(rng.randrange(1000 * thousands)) for _ in range(LARGE_WRITES)]
    writes = list(in_batches(("EVAL", script, "1", "large", row, "200") for row in rows))
    with servers.running(ruddle) as server, closing(Connection(server.port)) as connection:
        connection.call('JSON.SET large $ {"rows":[]}')
        connection.load([append] * thousands)
        seconds = speed.cpu_seconds_for(server, connection, writes)
        if connection.call(f"JSON.GET large $.rows[{rows[0]}].age") != b"[200]":
            raise BenchError("the large document was not changed")
    return seconds / LARGE_WRITES * 1e6


def large_line(ruddle: Path) -> str:
    small, large = (large_write_microseconds(ruddle, megabytes) for megabytes in (50, 500))
    growth = large / small
    verdict = judge(f"{growth:.1f}x", f"at most {MAX_WRITE_GROWTH}x", growth <= MAX_WRITE_GROWTH)
    return f"| {LARGE.name} | µs at 50 MB; 500 MB | {small:.1f}; {large:.1f} | | {verdict} |"


def judge(result: str, target: str, is_met: bool) -> str:
    return f"{result} | {target}{'' if is_met else ' MISSED'}"


def table(names: set[str], binaries: dict[str, Path], rounds: int) -> tuple[str, bool]:
    """The table, and whether a row missed its target."""
    ruddle, module = binaries.get("ruddle"), os.environ.get("REDISJSON_MODULE")
    if not ruddle or not any(row.name in names for row in ROWS):
        return "", False
    print("JSON documents", file=sys.stderr)
    rows = [row for row in SPEED if row.name in names]
    lines = speed_lines(rows, ruddle, module, rounds) if rows else []
    lines += [memory_line(ruddle, module)] if MEMORY.name in names else []
    lines += [large_line(ruddle)] if LARGE.name in names else []
    peer = "RedisJSON" if module else "RedisJSON, estimated from GET"
    head = f"## JSON\n\n| row | figure | Ruddle | {peer} | result | target |\n{'|---' * 6}|"
    return "\n".join([head, *lines, "\n"]), any("MISSED" in line for line in lines)
