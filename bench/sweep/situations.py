"""Costs that no single command shows: idling, crowds of clients, and readers that have stalled."""

import random
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path

from .. import servers, system
from ..resp import HOST, TIMEOUT_SECONDS, BenchError, Connection, encode
from ..servers import Server
from .families import Family, snapshots
from .wire import request, send

DEADLINES = 2_000_000
# Covers what is done once after loading: rehashing, compaction, a first look at each deadline.
AFTER_LOADING_SECONDS = 5
IDLE_SECONDS = 3
CROWD = 900
UNLIMITED = ("CONFIG", "SET", "client-output-buffer-limit", "pubsub 0 0 0 replica 0 0 0")
STREAM_BYTES = 40 << 20


@contextmanager
def _connected(binary: Path, flags: str = "") -> Iterator[tuple[Server, Connection]]:
    with servers.running(binary, flags) as server, closing(Connection(server.port)) as connection:
        yield server, connection


@contextmanager
def _stalled(server: Server, number: int, line: str) -> Iterator[None]:
    """Clients that send one request, wait for the start of its reply, and read nothing."""
    with ExitStack() as stack:
        for _ in range(number):
            client = stack.enter_context(socket.socket())
            client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            client.settimeout(TIMEOUT_SECONDS)
            client.connect((HOST, server.port))
            client.sendall(encode(line.split()))
            client.recv(1, socket.MSG_PEEK)
        yield


def _idle(binary: Path) -> float:
    rng = random.Random(1)
    # The first thousand keys have the times, which later thousands repeat a little later.
    times = [rng.randrange(600_000) for _ in range(1000)]
    pattern = b"SET key:%d:%d value PX %d\r\n"
    with _connected(binary) as (server, connection):
        for batch in range(DEADLINES // 1000):
            late = 1 + batch * 7 % 600
            send(
                connection, b"".join([pattern % (batch, i, t + late) for i, t in enumerate(times)])
            )
        time.sleep(AFTER_LOADING_SECONDS)
        before = system.cpu_seconds(server.pid)
        time.sleep(IDLE_SECONDS)
        return (system.cpu_seconds(server.pid) - before) / IDLE_SECONDS * 1e9


def _in_a_crowd(line: str, binary: Path) -> float:
    with _connected(binary) as (server, connection), _stalled(server, CROWD, "PING"):
        before = system.cpu_seconds(server.pid)
        for _ in range(10):
            send(connection, request([line] * 20))
        return (system.cpu_seconds(server.pid) - before) / 200 * 1e9


def _starting(family: Family, binary: Path) -> float:
    with servers.scratch_folder() as folder:
        with servers.running(binary, folder=folder) as server:
            empty = system.cpu_seconds(server.pid)
            with closing(Connection(server.port)) as connection:
                send(connection, request([*family.setup(), "SAVE"]))
        with servers.running(binary, folder=folder) as server:
            return (system.cpu_seconds(server.pid) - empty) * 1e9


def _slow_readers(binary: Path) -> float:
    with _connected(binary) as (server, connection):
        before = system.resident_bytes(server.pid)
        send(connection, request(["SETRANGE large 49999999 x", "BITOP NOT large large"]))
        with _stalled(server, 20, "GET large"):
            time.sleep(1)
            return system.resident_bytes(server.pid) - before


def _behind(number: int, greeting: str, command: tuple[str, str], binary: Path) -> float:
    batch = request([(*command, "x" * 200)] * 200)
    with _connected(binary, "--repl-diskless-sync-delay 0") as (server, connection):
        send(connection, request([UNLIMITED]))
        with _stalled(server, number, greeting):
            time.sleep(0.5)
            before = system.resident_bytes(server.pid)
            for _ in range(STREAM_BYTES // len(batch)):
                send(connection, batch)
            time.sleep(1)
            clients = connection.string(("CLIENT", "LIST")).count(b"\n") - 1
            if clients != number:
                raise BenchError(f"{clients} of the {number} stalled clients are left")
            return system.resident_bytes(server.pid) - before


Situations = dict[str, Callable[[Path], float]]

CPU: Situations = {
    "an idle second, with 2M deadlines over ten minutes": _idle,
    f"INFO, with {CROWD} clients": partial(_in_a_crowd, "INFO"),
    f"MEMORY STATS, with {CROWD} clients": partial(_in_a_crowd, "MEMORY STATS"),
    f"CLIENT LIST, with {CROWD} clients": partial(_in_a_crowd, "CLIENT LIST"),
    **{f"{family.name}: loading": partial(_starting, family) for family in snapshots()},
}
MEMORY: Situations = {
    "20 stalled readers of one 50 MB value": _slow_readers,
    "3 stalled replicas, 40 MB behind": partial(_behind, 3, "PSYNC ? -1", ("SET", "key")),
    "20 stalled subscribers, 40 MB behind": partial(_behind, 20, "SUBSCRIBE c", ("PUBLISH", "c")),
}
