"""Subscribers that read every message, so that a server is charged for delivering them."""

import selectors
import socket
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress

from .resp import TIMEOUT_SECONDS, BenchError, Connection, encode
from .rows import CHANNEL, VALUE

MESSAGE_BYTES = len(encode(("message", CHANNEL, VALUE)))


@contextmanager
def subscribed(port: int, count: int, messages: int) -> Iterator[Future[None]]:
    """Yields a future that completes once each of `count` subscribers has all the messages."""
    with ExitStack() as stack, ThreadPoolExecutor(1) as pool:
        connections = [stack.enter_context(closing(Connection(port))) for _ in range(count)]
        for connection in connections:
            connection.call(f"SUBSCRIBE {CHANNEL}")
        sockets = [connection.socket for connection in connections]
        try:
            yield pool.submit(_drain, sockets, messages * MESSAGE_BYTES)
        finally:
            # Wakes the reader if the publisher gave up early.
            for subscriber in sockets:
                with suppress(OSError):
                    subscriber.shutdown(socket.SHUT_RD)


def _drain(sockets: list[socket.socket], expected_bytes: int) -> None:
    buffer = bytearray(1 << 20)
    owed = dict.fromkeys(sockets, expected_bytes)
    with selectors.DefaultSelector() as selector:
        for subscriber in sockets:
            selector.register(subscriber, selectors.EVENT_READ, subscriber)
        while owed:
            ready = selector.select(TIMEOUT_SECONDS)
            if not ready:
                raise BenchError(f"{len(owed)} subscribers did not get every message")
            for key, _ in ready:
                received = key.data.recv_into(buffer)
                if not received:
                    raise BenchError("a subscriber was disconnected")
                owed[key.data] -= received
                if owed[key.data] <= 0:
                    selector.unregister(key.data)
                    del owed[key.data]
