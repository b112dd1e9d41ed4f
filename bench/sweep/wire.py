"""Sending much to a server without parsing what comes back, so that Python keeps up."""

from collections.abc import Iterable

from ..resp import BenchError, Command, Connection, encode

END = encode(("ECHO", "end-of-batch"))
END_REPLY = b"$12\r\nend-of-batch\r\n"
# Replies are searched for errors only this far, which covers every command of a cycle.
CHECKED_BYTES = 1 << 16
ERRORS = (b"-ERR", b"-WRONGTYPE", b"-NOGROUP", b"-BUSY", b"-OOM", b"-NOSCRIPT", b"-INVALIDOBJ")

_buffer = bytearray(1 << 20)


def request(commands: Iterable[Command | str]) -> bytes:
    """A string stands for its words."""
    return b"".join(encode(c.split() if isinstance(c, str) else c) for c in commands)


def send(connection: Connection, requests: bytes) -> int:
    """Waits for the last reply, and returns how many bytes they all took."""
    connection.socket.sendall(requests + END)
    head, tail, total = b"\n", b"", 0
    while not tail.endswith(END_REPLY):
        if not (count := connection.socket.recv_into(_buffer)):
            raise BenchError("the server hung up")
        if total < CHECKED_BYTES:
            head += _buffer[: min(count, CHECKED_BYTES)]
        tail = tail[-len(END_REPLY) :] + _buffer[max(0, count - len(END_REPLY)) : count]
        total += count
    for error in ERRORS:
        if (at := head.find(b"\n" + error)) >= 0:
            raise BenchError(f"the server answered {head[at + 1 :].splitlines()[0]!r}")
    return total
