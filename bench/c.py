"""The C library beside SQLite in memory, and hiredis to Redis. `c_timings.c` does the timing."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

from . import servers


@dataclass(frozen=True)
class CRow:
    name: str
    label: str
    way: str
    """Its name in `c_timings.c`, which ends with the operation that the peers are timed at."""
    target: float | None = None
    """The least that SQLite's time may be, over ours."""


ROWS = (
    CRow("c-get", "`ruddle_get`", "direct_get", 4),
    CRow("c-set", "`ruddle_set`", "direct_set"),
    CRow("c-call", "GET by `ruddle_call`", "call_get"),
    CRow("c-hiredis", "GET by hiredis, on `ruddle_connect_fd`", "fd_get"),
)

HEADER = """## Wall time of a call from C, in ns

| row | call | Ruddle | SQLite | hiredis to Redis | times faster than SQLite | target | result |
| --- | --- | --- | --- | --- | --- | --- | --- |
"""


def run(names: set[str], rounds: int) -> tuple[str, bool]:
    """Returns the table of the named rows, and whether one fell short of its target."""
    if not (rows := [row for row in ROWS if row.name in names]):
        return "", False
    timings, table, verdicts = _measure(rounds), HEADER, []
    for row in rows:
        operation = row.way.rpartition("_")[2]
        ours, sqlite, redis = (
            timings[way] for way in (row.way, f"sqlite_{operation}", f"redis_{operation}")
        )
        target, verdict = "none", ""
        if row.target:
            target = f"at least {row.target}x"
            verdict = "met" if sqlite / ours >= row.target else "MISSED"
        verdicts.append(verdict)
        table += f"| {row.name} | {row.label} | {ours:,.0f} | {sqlite:,.0f} | {redis:,.0f} "
        table += f"| {sqlite / ours:.2f}x | {target} | {verdict} |\n"
    return f"{table}\n", "MISSED" in verdicts


def _build(folder: Path) -> Path:
    """Links all three as shared libraries, with Ruddle's taken from its archive."""
    pack: list[str | Path] = [servers.ROOT / "tools/dist.sh", "c", "release", folder]
    archive = subprocess.check_output(pack, text=True).strip()
    subprocess.run(["tar", "-xzf", archive, "-C", folder, "--strip-components=1"], check=True)
    program = folder / "timings"
    build: list[str | Path] = ["cc", "-std=c99", "-O2", servers.ROOT / "bench/c_timings.c"]
    for prefix in folder, servers.provision("hiredis").parent, servers.provision("sqlite").parent:
        build += [f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib"]
    subprocess.run([*build, "-lruddle", "-lhiredis", "-lsqlite3", "-o", program], check=True)
    return program


def _measure(rounds: int) -> dict[str, float]:
    # A socket's whole path must be short, so both sides name it from Redis's folder.
    socket = "redis.sock"
    with servers.scratch_folder() as folder:
        program = _build(folder)
        with servers.running(servers.find("redis"), f"--unixsocket {socket}") as redis:
            printed = subprocess.check_output(
                [program, str(rounds), socket], cwd=redis.folder, text=True, timeout=60 * rounds
            )
    return {way: float(time) for way, time in map(str.split, printed.splitlines())}
