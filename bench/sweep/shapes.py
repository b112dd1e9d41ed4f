"""Shapes of key, and the resident memory that a fresh server needs for each key of one shape."""

import random
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path

from .. import servers, system
from ..resp import BenchError, Command, Connection
from .wire import request, send

KEY = "key:000000000000"
# Memory comes in huge pages of 2 MB, so a figure is good to about a twentieth.
FILLED_BYTES = 48 << 20
BATCH_BYTES = 64 << 10
MOST_KEYS = 500_000
MOST_SENT_BYTES = 500 << 20
# Lets a server finish its rehashing, and give back what it has outgrown.
SETTLE_SECONDS = 1.0

Steps = list[list[Command]]


@dataclass(frozen=True)
class Shape:
    name: str
    steps: Callable[[], Steps]
    """Commands on KEY. Every key takes one step before any takes the next."""
    keys: int = 1
    """How many keys the steps make, each of whose names starts with KEY."""


def text(index: int, length: int) -> str:
    return f"m{index}-".ljust(length, "x")[:length]


def names(number: int, lengths: int | range) -> list[str]:
    rng = random.Random(1)
    choices = range(lengths, lengths + 1) if isinstance(lengths, int) else lengths
    return [text(index, rng.choice(choices)) for index in range(number)]


def integers(number: int, below: int) -> list[str]:
    return [str(value) for value in random.Random(1).sample(range(below), number)]


def paired(firsts: Iterable[object], seconds: Iterable[object]) -> list[str]:
    return [str(word) for pair in zip(firsts, seconds, strict=False) for word in pair]


def _once(name: str, *commands: Command) -> Shape:
    return Shape(name, lambda: [list(commands)])


def _string(length: int) -> Steps:
    return [[("SET", KEY, b"x" * length)]]


def _strings(least: int) -> Steps:
    """Lengths from this to twice as much, so that no size class of an allocator decides the row."""
    return [[("SET", f"{KEY}{i:x}", b"x" * (least + least * i // 16)) for i in range(16)]]


def _collections() -> Iterator[Shape]:
    sizes: tuple[tuple[int, int | range], ...] = (
        *((number, 12) for number in (1, 5, 100, 200, 600, 5000)),
        *((number, range(65, 101)) for number in (1, 2, 20, 200)),
        (10, 1000),
    )
    for number, length in sizes:
        members = names(number, length)
        size = f"{number} of {length if isinstance(length, int) else '65 to 100'} B"
        yield _once(f"list, {size}", ("RPUSH", KEY, *members))
        yield _once(f"set, {size}", ("SADD", KEY, *members))
        yield _once(f"sorted set, {size}", ("ZADD", KEY, *paired(count(1000), members)))
        yield _once(f"hash, {size}", ("HSET", KEY, *paired(names(number, 8), members)))


def _shapes() -> Iterator[Shape]:
    for length in (8, 32, 1000, 4096, 100_000):
        yield Shape(f"string of {length:,} B", partial(_string, length))
    for least in (50, 250, 1000, 4000, 20_000, 300_000):
        yield Shape(f"strings of {least:,} to {2 * least:,} B", partial(_strings, least), 16)
    yield _once("counter", ("INCRBY", KEY, "123456"))
    yield _once("string with a deadline", ("SET", KEY, "x" * 100, "EX", "3600"))
    yield _once("string appended to 20 times", *[("APPEND", KEY, "x" * 100)] * 20)
    yield _once("bitmap of 100,000 bits", ("SETBIT", KEY, "99999", "1"))
    yield from _collections()
    yield _once(
        "list of 200 trimmed to 5", ("RPUSH", KEY, *names(200, 50)), ("LTRIM", KEY, "0", "4")
    )
    yield _once("list of 1,000 integers", ("RPUSH", KEY, *integers(1000, 10**6)))
    yield _once("list pushed 200 times", *(("LPUSH", KEY, name) for name in names(200, 60)))
    for number, below in ((10, 1000), (400, 30_000), (400, 10**6), (400, 10**12), (2000, 10**6)):
        members = integers(number, below)
        yield _once(f"set of {number} integers below {below:,}", ("SADD", KEY, *members))
    yield _once("hash of 100 integer pairs", ("HSET", KEY, *paired(count(), integers(100, 10**6))))
    job = ("name", "email", "data", "x" * 200, "opts", "{}", "timestamp", "1700000000000")
    yield _once("hash of a job", ("HSET", KEY, *job, "delay", "0", "priority", "0"))
    fields = names(5, 8)
    yield _once(
        "hash with deadlines",
        ("HSET", KEY, *paired(fields, names(5, 20))),
        ("HEXPIRE", KEY, "3600", "FIELDS", "5", *fields),
    )
    scores = [index / 7 for index in range(100)]
    yield _once("sorted set of 100 fractions", ("ZADD", KEY, *paired(scores, names(100, 12))))
    ids = integers(100, 10**6)
    yield _once("sorted set of 100 integers", ("ZADD", KEY, *paired(count(), ids)))
    for number in (100, 1000, 5000):
        yield _once(f"HyperLogLog of {number:,}", ("PFADD", KEY, *names(number, 8)))
    for number in (1, 20, 500):
        entry = ("XADD", KEY, "*", "sensor", "kitchen", "value", "21.5")
        yield _once(f"stream of {number}", *[entry] * number)
    yield _once(
        "stream with 20 pending",
        *[("XADD", KEY, "*", "job", "x" * 40)] * 20,
        ("XGROUP", "CREATE", KEY, "group", "0"),
        ("XREADGROUP", "GROUP", "group", "worker", "STREAMS", KEY, ">"),
    )
    members = names(20, 30)
    yield Shape("sets grown in turn to 20", lambda: [[("SADD", KEY, m)] for m in members])
    yield Shape("hashes grown in turn to 20", lambda: [[("HSET", KEY, m, "1")] for m in members])


SHAPES = tuple(_shapes())


def _batches(commands: list[Command], keys: int) -> Iterator[tuple[bytes, int]]:
    """Requests, and how many keys have had them so far."""
    pieces = request(commands).split(KEY.encode())
    size = max(1, BATCH_BYTES // sum(map(len, pieces)))
    for first in range(0, keys, size):
        indexes = range(first, min(first + size, keys))
        yield b"".join([(b"key:%012d" % index).join(pieces) for index in indexes]), indexes.stop


def _keys_to_fill(steps: Steps, binary: Path) -> int:
    """Estimates it from a sample, by the server's own count of its memory."""
    commands = [command for step in steps for command in step]
    most = min(MOST_KEYS, MOST_SENT_BYTES // len(request(commands)))
    with servers.running(binary) as server, closing(Connection(server.port)) as connection:
        start = int(connection.info("memory")["used_memory"])
        for batch, keys in _batches(commands, most):
            send(connection, batch)
            used = int(connection.info("memory")["used_memory"]) - start
            if used > FILLED_BYTES // 16:
                return min(most, keys * FILLED_BYTES // used)
    return most


def measure(shape: Shape, binaries: dict[str, Path]) -> dict[str, float]:
    """Resident bytes for each key. Every server gets the same number of keys."""
    steps = shape.steps()
    keys = _keys_to_fill(steps, binaries.get("redis") or next(iter(binaries.values())))
    with ExitStack() as stack:
        started = {}
        for name, binary in binaries.items():
            server = stack.enter_context(servers.running(binary))
            connection = stack.enter_context(closing(Connection(server.port)))
            connection.call("PING")
            started[name] = (server.pid, system.resident_bytes(server.pid))
            for step in steps:
                for batch, _ in _batches(step, keys):
                    send(connection, batch)
            if (found := connection.call("DBSIZE")) != keys * shape.keys:
                raise BenchError(f"{name} has {found!r} keys, not {keys * shape.keys}")
        time.sleep(SETTLE_SECONDS)
        return {
            name: (system.resident_bytes(pid) - before) / keys / shape.keys
            for name, (pid, before) in started.items()
        }
