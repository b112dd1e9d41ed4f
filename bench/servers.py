"""Finds the programs to measure, and runs each as a fresh server on a free loopback port."""

import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from . import system
from .resp import HOST, POLL_SECONDS, BenchError, Connection

ROOT = Path(__file__).resolve().parent.parent
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
STARTUP_SECONDS = 120
GIVEN: dict[str, Path] = {}
"""The binaries that the options name, by server."""


@dataclass(frozen=True)
class Server:
    pid: int
    port: int
    folder: Path


def provision(name: str) -> Path:
    return Path(subprocess.check_output([ROOT / "tools/provision.sh", name], text=True).strip())


def find(name: str) -> Path:
    """Builds or installs the server, and returns its binary."""
    if name in GIVEN:
        return GIVEN[name]
    if name != "ruddle":
        return provision(name) / f"{name}-server"
    subprocess.run(["cargo", "build", "--release"], cwd=ROOT, check=True)
    return TARGET / "release/ruddle-server"


def version(binary: Path) -> str:
    output = subprocess.check_output([binary, "--version"], text=True, timeout=STARTUP_SECONDS)
    return output.strip()


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Beside the build, because /tmp may be in memory, where a sync costs nothing."""
    TARGET.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=TARGET) as folder:
        yield Path(folder)


def free_port() -> int:
    with socket.create_server((HOST, 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def running(
    binary: Path, flags: str = "", folder: Path | None = None, pinned: bool = True
) -> Iterator[Server]:
    """Yields once the server has loaded what is in `folder`, which is by default a fresh one."""
    port = free_port()
    # The servers' defaults for the log differ, so it is off in all until `flags` turn it on.
    storage = ["--save", "", "--appendonly", "no"]
    with (
        nullcontext(folder) if folder else scratch_folder() as cwd,
        subprocess.Popen(
            [binary, "--port", str(port), "--bind", HOST, *storage, *flags.split()],
            cwd=cwd,
            stdout=subprocess.DEVNULL,
            preexec_fn=system.pin_as_server if pinned else system.unpin,
        ) as process,
    ):
        try:
            deadline = time.monotonic() + STARTUP_SECONDS
            while not _serving(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise BenchError(f"{binary} did not start")
                time.sleep(POLL_SECONDS)
            yield Server(process.pid, port, cwd)
        finally:
            process.kill()


def _serving(port: int) -> bool:
    try:
        with closing(Connection(port)) as connection:
            return connection.persistence().get("loading") != "1"
    except ConnectionRefusedError:
        return False
