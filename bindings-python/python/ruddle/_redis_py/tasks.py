"""`redis.asyncio.Redis` with no socket, and no tie to an event loop."""

from __future__ import annotations

import asyncio
import inspect
from typing import Any

# By their modules, since a test may have patched the names in `redis.asyncio` itself.
import redis.asyncio.client
import redis.asyncio.connection
from redis._parsers import _AsyncRESP3Parser

from ruddle import _loops
from ruddle._errors import Error
from ruddle._native import Line
from ruddle._redis_py.common import PLAIN, Client, Socketless, join, translate


class AsyncRedisConnection(Socketless, redis.asyncio.connection.Connection):
    """`RedisConnection` for a pool of `redis.asyncio`."""

    _patience = _loops.PATIENCE_SECONDS
    _parser_class = _AsyncRESP3Parser
    _socket_class = redis.asyncio.connection.UnixDomainSocketConnection
    # Both are the line, since redis-py takes them to mean that it is connected.
    _reader: Any = None
    _writer: Any = None

    def __del__(self, _warnings: Any = None) -> None:
        """A line closes itself, so there is nothing to warn of."""

    async def connect(self) -> None:
        if not self._reader:
            await super().connect()  # type: ignore[no-untyped-call]

    async def _connect(self) -> None:
        self._reader = self._writer = self._open_line()

    async def disconnect(self, *args: Any, **options: Any) -> None:
        line, self._reader, self._writer = self._reader, None, None
        # The parser's reference to the line would keep the database open.
        self._parser._stream = None
        try:
            if line:
                await _loops.close(line)
        finally:
            await super().disconnect(*args, **options)

    async def send_command(self, *words: Any, **options: Any) -> None:
        if not self._reader or self.health_check_interval:
            await self._prepare(options.get("check_health", True))
        line = self._reader
        try:
            if line.send(words):
                await _loops.wait(line, line.is_idle, self.socket_timeout)
        except Error as error:
            await self.disconnect()
            raise translate(error) from error

    async def send_packed_command(self, command: Any, check_health: bool = True) -> None:
        # Or a task that loops over pipelines would starve the others.
        await asyncio.sleep(0)
        await self._prepare(check_health)
        try:
            self._reader.send_packed(join(command))
        except Error as error:
            await self.disconnect()
            raise translate(error) from error

    async def can_read(self) -> bool:
        line: Line = self._line()
        try:
            return line.has_frame()
        except Error as error:
            await self.disconnect()
            raise translate(error) from error

    # Its name before redis-py 8.
    can_read_destructive = can_read

    async def read_response(
        self,
        disable_decoding: bool = False,
        timeout: float | None = None,
        *,
        disconnect_on_error: bool = True,
        push_request: bool | None = False,
    ) -> Any:
        line = self._line()
        try:
            reply = line.take(disable_decoding)
            if type(reply) not in PLAIN:
                reply = await self._read_on(line, reply, disable_decoding, timeout, push_request)
        except GeneratorExit:
            raise
        except BaseException as error:
            if disconnect_on_error:
                await self.disconnect()
            if isinstance(error, Error):
                raise translate(error) from error
            raise
        if self.health_check_interval:
            self.next_health_check = asyncio.get_running_loop().time() + self.health_check_interval
        if isinstance(reply, redis.RedisError):
            try:
                raise reply
            finally:
                # The traceback would keep this frame, and the frame the exception.
                del reply
        return reply

    async def _read_on(
        self,
        line: Line,
        reply: Any,
        is_binary: bool,
        timeout: float | None,
        wants_push: bool | None,
    ) -> Any:
        while reply is ... or isinstance(reply, tuple):
            if reply is ...:
                patience = self.socket_timeout if timeout is None else timeout
                if not await _loops.wait(line, line.has_frame, patience):
                    if timeout is not None:
                        return None
                    raise redis.TimeoutError(f"Timeout reading from {self._address}")
            else:
                handler = self._push_handler(push := list(reply))
                handled = handler(push) if handler else None
                handled = await handled if inspect.isawaitable(handled) else handled
                if wants_push:
                    return handled
            reply = line.take(is_binary)
        if isinstance(reply, redis.ConnectionError):
            raise reply
        return reply

    async def _prepare(self, check_health: bool) -> None:
        await self.connect()
        if check_health:
            await self.check_health()  # type: ignore[no-untyped-call]

    def _line(self) -> Line:
        line: Line | None = self._reader
        if line is None:
            raise redis.ConnectionError("the connection is closed")
        return line


class _LockOfAnyLoop(asyncio.Lock):
    """asyncio's own stays with the first loop on which a task has waited for it."""

    def _get_loop(self) -> asyncio.AbstractEventLoop:
        return asyncio.get_running_loop()


class AsyncRedis(Client, redis.asyncio.client.Redis):  # type: ignore[misc]
    """`ruddle.Redis` for `redis.asyncio`. One client works on several event loops in turn."""

    _connection_class = AsyncRedisConnection
    _pool_class = redis.asyncio.connection.ConnectionPool

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        for owner in self, self.connection_pool:
            for name, lock in vars(owner).items():
                if type(lock) is asyncio.Lock and not lock.locked():
                    setattr(owner, name, _LockOfAnyLoop())

    async def aclose(self, close_connection_pool: bool | None = None) -> None:
        """Closes its connections, and the folder of its `path`. A later call opens them again."""
        # redis-py 5.0.0 has only the older name.
        await (getattr(super(), "aclose", None) or super().close)(close_connection_pool)
        self._let_go()

    async def execute_command(self, *args: Any, **options: Any) -> Any:
        # As on a socket, other tasks get a turn. It comes first, so that a cancellation loses
        # nothing, and so that tasks which do not block all share one connection.
        await asyncio.sleep(0)
        return await super().execute_command(*args, **options)  # type: ignore[no-untyped-call]
