"""Commands per second of server CPU time.

On a small machine the load generator saturates first, so elapsed time would measure it instead.
"""

import subprocess
import time
from contextlib import closing
from functools import partial
from pathlib import Path

from . import system
from .resp import HOST, TIMEOUT_SECONDS, Batch, BenchError, Connection, in_batches
from .rows import SpeedRow
from .servers import Server
from .subscribers import subscribed

CLIENTS = 50


def measure(row: SpeedRow, server: Server, redis_benchmark: Path) -> float:
    clock = time.monotonic if row.by_wall_clock else partial(system.cpu_seconds, server.pid)
    with closing(Connection(server.port)) as connection:
        connection.load(in_batches(row.setup()))
        with subscribed(server.port, row.subscribers, row.requests) as delivered:
            before = clock()
            _generate_load(row, server.port, redis_benchmark)
            delivered.result()
            spent = clock() - before
        if row.check:
            command, least = row.check
            reply = connection.call(command)
            found = len(reply) if isinstance(reply, list) else reply
            if not isinstance(found, int) or found < least:
                raise BenchError(f"{command} gave {found!r}, not {least} or more")
    return row.requests / spent


def cpu_seconds_for(server: Server, connection: Connection, batches: list[Batch]) -> float:
    """For a load that redis-benchmark cannot spell."""
    before = system.cpu_seconds(server.pid)
    connection.load(batches)
    return system.cpu_seconds(server.pid) - before


def load_command(row: SpeedRow, port: int, redis_benchmark: Path) -> list[str]:
    options = f"-h {HOST} -p {port} -c {CLIENTS} -r {row.keyspace} -n {row.requests} -P {row.depth}"
    return [str(redis_benchmark), *options.split(), "--csv", *row.command.split()]


def _generate_load(row: SpeedRow, port: int, redis_benchmark: Path) -> None:
    run = subprocess.run(
        load_command(row, port, redis_benchmark),
        capture_output=True,
        text=True,
        timeout=TIMEOUT_SECONDS,
    )
    # redis-benchmark exits with a failure at the first error reply.
    if run.returncode:
        raise BenchError(f"redis-benchmark: {run.stderr.strip()}")
