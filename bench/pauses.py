"""The slowest reply while a server does a large piece of work in the background.

One connection both loads and times, so that no other client competes for its core. The server is
not pinned, so that its threads and children need not share one either.
"""

import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import count, cycle
from pathlib import Path

from . import servers
from .resp import TIMEOUT_SECONDS, Batch, BenchError, Connection, Reply, encode, numbered
from .rows import LEVEL, CostRow, string
from .sweep.wire import request, send

ITEMS = 1_000_000
ROUNDS = 3
WRITES_PER_BATCH = 100
PROBE_SECONDS = 0.0002
# Covers the freeing that follows, and the return of memory to the system.
AFTERMATH_SECONDS = 2


class TimedConnection(Connection):
    slowest_microseconds = 0.0

    @contextmanager
    def _timing(self) -> Iterator[None]:
        started = time.perf_counter()
        yield
        elapsed = (time.perf_counter() - started) * 1e6
        self.slowest_microseconds = max(self.slowest_microseconds, elapsed)

    def timed_call(self, line: str) -> Reply:
        with self._timing():
            return self.call(line)

    def timed_load(self, batches: Iterable[Batch]) -> None:
        for batch in batches:
            with self._timing():
                self.load([batch])

    def probe_until_empty(self, aftermath_seconds: int = AFTERMATH_SECONDS) -> None:
        """Goes on for a while after the last key has gone."""
        started = last_seen = time.monotonic()
        while time.monotonic() < last_seen + aftermath_seconds:
            if self.timed_call("DBSIZE") != 0:
                last_seen = time.monotonic()
            if last_seen > started + TIMEOUT_SECONDS:
                raise BenchError(f"keys are left after {TIMEOUT_SECONDS} s")
            time.sleep(PROBE_SECONDS)


@contextmanager
def _connected(binary: Path) -> Iterator[TimedConnection]:
    with (
        servers.running(binary, pinned=False) as server,
        closing(TimedConnection(server.port)) as connection,
    ):
        yield connection


def while_expiring(binary: Path) -> float:
    with _connected(binary) as connection:
        started = time.time()
        connection.load(numbered(string, ITEMS))
        # Setting the deadlines takes about as long again, and must end before they come.
        deadline = time.time() + 1.5 * (time.time() - started) + 0.5
        at = str(int(deadline * 1000))
        connection.load(numbered(lambda index: ("PEXPIREAT", string(index)[1], at), ITEMS))
        if connection.call("DBSIZE") != ITEMS or time.time() > deadline:
            raise BenchError("the deadline came before every key had it")
        time.sleep(max(0, deadline - time.time() - 0.1))
        connection.probe_until_empty()
        return connection.slowest_microseconds


def _save_under(connection: TimedConnection, writes: Iterator[Batch]) -> float:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    connection.timed_call("BGSAVE")
    while b"rdb_bgsave_in_progress:1" in (info := _timed_info(connection)):
        if time.monotonic() > deadline:
            raise BenchError(f"BGSAVE took over {TIMEOUT_SECONDS} s")
        connection.timed_load([next(writes)])
    if b"rdb_last_bgsave_status:ok" not in info:
        raise BenchError("BGSAVE failed")
    return connection.slowest_microseconds


def while_saving(binary: Path) -> float:
    with _connected(binary) as connection:
        connection.load(numbered(string, ITEMS))
        return _save_under(connection, cycle(list(numbered(string, ITEMS, WRITES_PER_BATCH))))


def while_saving_a_bitmap(binary: Path) -> float:
    bits = 8 * 400_000_000
    with _connected(binary) as connection:
        connection.call(f"SETBIT bitmap {bits - 1} 1")
        offsets = (str(step * 982_451_653 % bits) for step in count())
        return _save_under(connection, ((encode(("SETBIT", "bitmap", o, "1")), 1) for o in offsets))


def while_saving_a_group(binary: Path) -> float:
    pending = 2 * ITEMS
    with _connected(binary) as connection:
        connection.load(numbered(lambda _: ("XADD", "stream", "1-*", "field", "value"), pending))
        connection.call("XGROUP CREATE stream group 0")
        for _ in range(pending // 10_000):
            send(
                connection, request(["XREADGROUP GROUP group reader COUNT 10000 STREAMS stream >"])
            )
        if connection.call(f"XACK stream group 1-{pending - 1}") != 1:
            raise BenchError("the last entry is not pending")
        ids = (f"1-{step * 1_299_709 % pending}" for step in count())
        return _save_under(connection, ((encode(("XACK", "stream", "group", i)), 1) for i in ids))


def while_giving_back(binary: Path) -> float:
    with _connected(binary) as connection:
        connection.load(numbered(lambda index: (*string(index)[:2], "x" * 1000), ITEMS))
        connection.timed_call("FLUSHALL ASYNC")
        connection.probe_until_empty(3 * AFTERMATH_SECONDS)
        return connection.slowest_microseconds


def _timed_info(connection: TimedConnection) -> bytes:
    reply = connection.timed_call("INFO persistence")
    return reply if isinstance(reply, bytes) else b""


def while_unlinking(binary: Path) -> float:
    with _connected(binary) as connection:
        connection.load(numbered(lambda index: ("SADD", "set", f"mem:{index:012}"), ITEMS))
        if (found := connection.call("SCARD set")) != ITEMS:
            raise BenchError(f"SCARD gave {found!r}, not {ITEMS}")
        connection.timed_call("UNLINK set")
        connection.probe_until_empty()
        return connection.slowest_microseconds


ROWS = tuple(
    CostRow(name, f"microseconds for the slowest reply {when}", measure, LEVEL, ROUNDS)
    for name, when, measure in (
        ("pause-expiry", "while 1M keys expire at once", while_expiring),
        ("pause-bgsave", "during BGSAVE of 1M keys, under writes", while_saving),
        ("pause-setbit", "during BGSAVE of a 400 MB string, under SETBIT", while_saving_a_bitmap),
        ("pause-xack", "during BGSAVE of 2M pending entries, under XACK", while_saving_a_group),
        ("pause-purge", "while 1 GB of flushed keys goes back to the system", while_giving_back),
        ("pause-unlink", "on UNLINK of a 1M-member set", while_unlinking),
    )
)
