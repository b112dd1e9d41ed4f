"""`redis.Redis` with no socket."""

from __future__ import annotations

from typing import Any

# By their modules, since a test may have patched the names in `redis` itself.
import redis.client
import redis.connection
from redis._parsers import _RESP3Parser

from ruddle._errors import Error
from ruddle._native import Line
from ruddle._redis_py.common import PLAIN, Client, Socketless, join, translate
from ruddle._waiting import PATIENCE_SECONDS, wait


def _health_clock() -> float:
    """The clock of redis-py's health checks, which in old versions is the function `time`."""
    clock: Any = vars(redis.connection)["time"]
    return float(getattr(clock, "monotonic", clock)())


class RedisConnection(Socketless, redis.connection.Connection):
    """A connection to the database that stands for its address, for a pool's `connection_class`."""

    _patience = PATIENCE_SECONDS
    _parser_class = _RESP3Parser
    _socket_class = redis.connection.UnixDomainSocketConnection
    # A line, which redis-py closes as it would a socket.
    _sock: Any
    next_health_check: Any

    def connect(self) -> None:
        if not self._sock:
            super().connect()  # type: ignore[no-untyped-call]

    def _connect(self) -> Line:
        return self._open_line()

    def send_command(self, *words: Any, **options: Any) -> None:
        if not self._sock or self.health_check_interval:
            self._prepare(options.get("check_health", True))
        line = self._sock
        try:
            if line.send(words):
                wait(line, line.is_idle, self.socket_timeout)
        except Error as error:
            self._disconnect_from(line)
            raise translate(error) from error

    def send_packed_command(self, command: Any, check_health: bool = True) -> None:
        self._prepare(check_health)
        line = self._sock
        try:
            line.send_packed(join(command))
        except Error as error:
            self._disconnect_from(line)
            raise translate(error) from error

    def can_read(self, timeout: float | None = 0) -> bool:
        if not self._sock:
            self.connect()
        line: Line = self._sock
        try:
            return line.has_frame() if timeout == 0 else wait(line, line.has_frame, timeout)
        except Error as error:
            self._disconnect_from(line)
            raise translate(error) from error

    def read_response(
        self,
        disable_decoding: bool = False,
        *,
        timeout: Any = ...,
        disconnect_on_error: bool = True,
        push_request: bool | None = False,
    ) -> Any:
        line = self._sock
        if line is None:
            raise redis.ConnectionError("the connection is closed")
        try:
            reply = line.take(disable_decoding)
            if type(reply) not in PLAIN:
                reply = self._read_on(line, reply, disable_decoding, timeout, push_request)
        except BaseException as error:
            if disconnect_on_error:
                self._disconnect_from(line)
            if isinstance(error, Error):
                raise translate(error) from error
            raise
        if self.health_check_interval:
            self.next_health_check = _health_clock() + self.health_check_interval
        if isinstance(reply, redis.RedisError):
            try:
                raise reply
            finally:
                # The traceback would keep this frame, and the frame the exception.
                del reply
        return reply

    def _read_on(
        self, line: Line, reply: Any, is_binary: bool, timeout: Any, wants_push: bool | None
    ) -> Any:
        while reply is ... or isinstance(reply, tuple):
            if reply is ...:
                is_given = isinstance(timeout, int | float | None)
                if not wait(line, line.has_frame, timeout if is_given else self.socket_timeout):
                    raise redis.TimeoutError(f"Timeout reading from {self._address}")
            else:
                handler = self._push_handler(push := list(reply))
                handled = handler(push) if handler else None
                if wants_push:
                    return handled
            reply = line.take(is_binary)
        if isinstance(reply, redis.ConnectionError):
            raise reply
        return reply

    def _disconnect_from(self, line: Line) -> None:
        # Another thread may have closed this one, and put the connection to a new use.
        if self._sock is line:
            self.disconnect()  # type: ignore[no-untyped-call]

    def _prepare(self, check_health: bool) -> None:
        self.connect()
        if check_health:
            self.check_health()  # type: ignore[no-untyped-call]


class Redis(Client, redis.client.Redis):
    """A `redis.Redis` that never touches the network, and can be patched in for it by name.

    It takes redis-py's arguments. Clients of the same host and port share one database in memory.

    Args:
        path: A folder to keep the data in, whatever the address.
        database: An open `ruddle.Database` to use, whatever the address.
    """

    _connection_class = RedisConnection
    _pool_class = redis.connection.ConnectionPool

    def close(self) -> None:
        """Closes its connections, and the folder of its `path`. A later call opens them again."""
        super().close()
        if self._given and hasattr(self, "connection_pool"):
            # redis-py 5.0.0 leaves them open.
            self.connection_pool.disconnect(inuse_connections=False)
        self._let_go()
