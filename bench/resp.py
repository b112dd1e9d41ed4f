"""Just enough of a RESP2 client to load data and check it."""

import socket
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

HOST = "127.0.0.1"
TIMEOUT_SECONDS = 60
POLL_SECONDS = 0.002
BATCH = 1000

Command = Sequence[str | bytes]
Batch = tuple[bytes, int]  # Encoded commands, and how many.
Reply = int | bytes | list["Reply"] | None


class BenchError(Exception):
    """The server did not do what was asked of it, so the figure must not count."""


def encode(command: Command) -> bytes:
    words = [word.encode() if isinstance(word, str) else word for word in command]
    return b"*%d\r\n" % len(words) + b"".join([b"$%d\r\n%b\r\n" % (len(w), w) for w in words])


def in_batches(commands: Iterable[Command]) -> Iterator[Batch]:
    """Batches are small, so that a server's buffers do not pass for stored data."""
    pending = iter(commands)
    while batch := list(islice(pending, BATCH)):
        yield b"".join(map(encode, batch)), len(batch)


def numbered(
    command: Callable[[int], Command], count: int, size: int = BATCH, step: int = 1
) -> Iterator[Batch]:
    """A batch for each `size` indexes below `count`, far sooner than by encoding each command.

    A command must spell its index in 12 digits after a colon, and `size` be a power of ten.
    """
    digits = 12 - len(str(size - 1))
    pieces = b"".join(encode(command(i)) for i in range(0, size, step)).split(b":" + b"0" * digits)
    for number in range(count // size):
        yield (b":%0*d" % (digits, number)).join(pieces), size // step


class Connection:
    def __init__(self, port: int) -> None:
        self.socket = socket.create_connection((HOST, port), TIMEOUT_SECONDS)
        self._replies = self.socket.makefile("rb")

    def close(self) -> None:
        self._replies.close()
        self.socket.close()

    def call(self, line: str) -> Reply:
        self.socket.sendall(encode(line.split()))
        return self._read()

    def string(self, command: Command) -> bytes:
        self.socket.sendall(encode(command))
        if not isinstance(reply := self._read(), bytes):
            raise BenchError(f"the server answered {reply!r}, and not a string")
        return reply

    def load(self, batches: Iterable[Batch]) -> None:
        for batch in batches:
            self.exchange(batch)

    def exchange(self, batch: Batch) -> list[Reply]:
        request, commands = batch
        self.socket.sendall(request)
        return [self._read() for _ in range(commands)]

    def offer(self, batch: Batch) -> int:
        """As `load`, for SETs that may find no memory. Returns how many did not."""
        request, commands = batch
        self.socket.sendall(request)
        replies = [self._replies.readline() for _ in range(commands)]
        if wrong := [line for line in replies if not line.startswith((b"+OK", b"-OOM"))]:
            raise BenchError(f"the server answered {wrong[0]!r}")
        return sum(line.startswith(b"-OOM") for line in replies)

    def persistence(self) -> dict[str, str]:
        return self.info("persistence")

    def info(self, sections: str) -> dict[str, str]:
        reply = self.call(f"INFO {sections}")
        lines = reply.decode().splitlines() if isinstance(reply, bytes) else []
        return dict(line.split(":", 1) for line in lines if ":" in line)

    def while_set(self, flag: str) -> Iterator[None]:
        """Yields every few milliseconds, until this flag of INFO persistence is 0."""
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while self.persistence().get(flag) == "1":
            if time.monotonic() > deadline:
                raise BenchError(f"{flag} is still set after {TIMEOUT_SECONDS} s")
            yield
            time.sleep(POLL_SECONDS)

    def _read(self) -> Reply:
        line = self._replies.readline()
        kind, rest = line[:1], line[1:-2]
        if kind == b"+":
            return rest
        if kind == b":":
            return int(rest)
        if kind == b"$":
            return None if rest == b"-1" else self._replies.read(int(rest) + 2)[:-2]
        if kind == b"*":
            return None if rest == b"-1" else [self._read() for _ in range(int(rest))]
        raise BenchError(f"the server answered {line!r}" if line else "the server hung up")
