"""Growth of resident memory per stored item."""

import time
from contextlib import closing

from . import system
from .resp import Batch, BenchError, Connection, in_batches
from .rows import MemoryRow
from .servers import Server

# Lets a table that is still being rehashed in the background release its old half.
SETTLE_SECONDS = 0.5


def workload(row: MemoryRow) -> list[Batch]:
    """Encoding takes longer than loading, so it is done once for all the servers."""
    return list(in_batches(map(row.command, range(row.items))))


def measure(row: MemoryRow, batches: list[Batch], fresh_server: Server) -> float:
    with closing(Connection(fresh_server.port)) as connection:
        connection.call("PING")
        before = system.resident_bytes(fresh_server.pid)
        connection.load(batches)
        if (found := connection.call(row.count)) != row.items:
            raise BenchError(f"{row.count} gave {found!r}, not {row.items}")
        time.sleep(SETTLE_SECONDS)
        return (system.resident_bytes(fresh_server.pid) - before) / row.items
