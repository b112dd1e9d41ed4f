"""What a snapshot costs: memory while it is taken, and time to load it."""

import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from . import servers, speed, system
from .resp import Batch, BenchError, Connection
from .rows import OVERWRITE, SNAPSHOT_KEYS

# Lets the load's connections get their buffers, which are no cost of the snapshot.
WARM_UP_SECONDS = 0.3


def added_memory_percent(binary: Path, keys: list[Batch]) -> float:
    """The peak growth of the server, plus the private memory of its forked child if it has one."""
    with (
        servers.running(binary) as server,
        closing(Connection(server.port)) as connection,
    ):
        connection.load(keys)
        with _overwriting(server.port):
            time.sleep(WARM_UP_SECONDS)
            peak = before = system.resident_bytes(server.pid)
            connection.call("BGSAVE")
            for _ in connection.while_set("rdb_bgsave_in_progress"):
                peak = max(peak, system.resident_bytes(server.pid))
        if not (server.folder / "dump.rdb").exists():
            raise BenchError("BGSAVE wrote no snapshot")
        child = int(connection.persistence().get("rdb_last_cow_size", 0))
        return 100 * (peak + child - before) / before


def load_milliseconds(binary: Path, keys: list[Batch]) -> float:
    """From the start of the program until it serves the snapshot that it wrote before."""
    with servers.scratch_folder() as folder:
        with (
            servers.running(binary, folder=folder) as server,
            closing(Connection(server.port)) as connection,
        ):
            connection.load(keys)
            connection.call("SAVE")
        started = time.monotonic()
        with (
            servers.running(binary, folder=folder) as server,
            closing(Connection(server.port)) as connection,
        ):
            elapsed = time.monotonic() - started
            if (found := connection.call("DBSIZE")) != SNAPSHOT_KEYS:
                raise BenchError(f"DBSIZE gave {found!r}, not {SNAPSHOT_KEYS}")
    return elapsed * 1000


@contextmanager
def _overwriting(port: int) -> Iterator[None]:
    command = speed.load_command(OVERWRITE, port, servers.provision("redis") / "redis-benchmark")
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as load:
        try:
            yield
            if load.poll() is not None:
                raise BenchError("the load ended before the snapshot did")
        finally:
            load.kill()
