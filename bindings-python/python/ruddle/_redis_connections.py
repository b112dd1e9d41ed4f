"""redis-py's connections, except that an interrupted blocking command loses nothing.

The reply may be on its way, or in a buffer of ours, when its caller stops waiting. So before such
a connection closes, it says that the reply was never read, and waits until that has been heard.
"""

import asyncio
import socket
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import redis
import redis.asyncio

_NAMES = "BLPOP BRPOP BLMPOP BLMOVE BRPOPLPUSH BZPOPMIN BZPOPMAX BZMPOP XREADGROUP"
_POPS = {
    spelling for name in f"{_NAMES} {_NAMES.lower()}".split() for spelling in (name, name.encode())
}
# If the command is still blocked this never runs, and the end of the input cancels it.
_GIVE_BACK = b"*2\r\n$6\r\nCLIENT\r\n$8\r\nGIVEBACK\r\n"
# How long a database that hangs may delay a cancellation.
_PATIENCE_SECONDS = 1.0
_READ_BYTES = 1 << 16


def _is_pop(words: tuple[object, ...]) -> bool:
    return isinstance(words[0], str | bytes) and words[0] in _POPS


class _Popping:
    # The thread or task that has sent a blocking pop, and has yet to get the reply.
    _waiter: object = None

    def _sent_by(self, waiter: object, request: Iterable[Any]) -> Iterator[bytes]:
        """Any sooner, and an interruption could give back the element before this one."""
        whole = b"".join(request)
        self._waiter = waiter
        yield whole

    def _is_abandoned_by(self, caller: object) -> bool:
        """If another closes the connection, the waiter may yet read its reply."""
        waiter, self._waiter = self._waiter, None
        # Bytes that cannot be decoded do reach the caller, in the exception.
        is_answered = isinstance(sys.exc_info()[1], UnicodeDecodeError)
        return waiter is not None and waiter is caller and not is_answered


class Connection(_Popping, redis.UnixDomainSocketConnection):
    def send_command(self: Any, *words: Any, **options: Any) -> None:
        request = self.pack_command(*words)
        if _is_pop(words):
            request = self._sent_by(threading.current_thread(), request)
        self.send_packed_command(request, options.get("check_health", True))

    def read_response(self, *args: Any, **options: Any) -> Any:
        try:
            return super().read_response(*args, **options)
        finally:
            self._waiter = None

    def disconnect(self, *args: Any, **options: Any) -> None:
        try:
            if self._is_abandoned_by(threading.current_thread()) and (line := self._sock):
                with suppress(OSError):
                    line.settimeout(_PATIENCE_SECONDS)
                    line.sendall(_GIVE_BACK)
                    line.shutdown(socket.SHUT_WR)
                    while line.recv(_READ_BYTES):
                        pass
        finally:
            super().disconnect(*args, **options)  # type: ignore[no-untyped-call]


class AsyncConnection(_Popping, redis.asyncio.UnixDomainSocketConnection):
    async def send_command(self, *words: Any, **options: Any) -> None:
        request: Iterable[bytes] = self.pack_command(*words)
        if _is_pop(words):
            request = self._sent_by(asyncio.current_task(), request)
        await self.send_packed_command(request, options.get("check_health", True))

    async def read_response(self, *args: Any, **options: Any) -> Any:
        try:
            return await super().read_response(*args, **options)
        finally:
            self._waiter = None

    async def disconnect(self, *args: Any, **options: Any) -> None:
        reader, writer = self._reader, self._writer
        try:
            # There is no loop when a task that was waiting is destroyed.
            with suppress(OSError, RuntimeError):
                is_abandoned = self._is_abandoned_by(asyncio.current_task())
                if is_abandoned and reader and writer and not writer.is_closing():
                    writer.write(_GIVE_BACK)
                    writer.write_eof()
                    timer = asyncio.get_running_loop().call_later(_PATIENCE_SECONDS, writer.close)
                    await reader.read()
                    timer.cancel()
        finally:
            await super().disconnect(*args, **options)
