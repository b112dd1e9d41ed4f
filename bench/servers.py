"""Finds the programs to measure, and runs each as a fresh server on a free loopback port."""

import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from . import system
from .resp import HOST, BenchError, Connection

ROOT = Path(__file__).resolve().parent.parent
STARTUP_SECONDS = 10


@dataclass(frozen=True)
class Server:
    pid: int
    port: int


def provision(name: str) -> Path:
    return Path(subprocess.check_output([ROOT / "tools/provision.sh", name], text=True).strip())


def find(name: str) -> Path:
    """Builds or installs the server, and returns its binary."""
    if name != "ruddle":
        return provision(name) / f"{name}-server"
    subprocess.run(["cargo", "build", "--release"], cwd=ROOT, check=True)
    return ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "release/ruddle-server"


def version(binary: Path) -> str:
    output = subprocess.check_output([binary, "--version"], text=True, timeout=STARTUP_SECONDS)
    return output.strip()


@contextmanager
def running(binary: Path) -> Iterator[Server]:
    with socket.create_server((HOST, 0)) as probe:
        port = probe.getsockname()[1]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(
            [binary, "--port", str(port), "--bind", HOST, "--save", ""],
            cwd=folder,
            stdout=subprocess.DEVNULL,
            preexec_fn=system.pin_as_server,
        ) as process,
    ):
        try:
            deadline = time.monotonic() + STARTUP_SECONDS
            while not _listening(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise BenchError(f"{binary} did not start")
                time.sleep(0.01)
            yield Server(process.pid, port)
        finally:
            process.kill()


def _listening(port: int) -> bool:
    try:
        Connection(port).close()
    except ConnectionRefusedError:
        return False
    return True
