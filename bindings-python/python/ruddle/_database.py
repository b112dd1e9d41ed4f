"""Opening a database, and all that it has besides the typed methods."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import timedelta
from typing import TYPE_CHECKING, Any, Literal, NoReturn, TypeAlias, overload

from ruddle import _clock, _native, _processes, _waiting, _watches
from ruddle._commands import Commands
from ruddle._errors import WatchError
from ruddle._methods import Methods
from ruddle._pipeline import Pipeline
from ruddle._pubsub import PubSub
from ruddle._script import Script
from ruddle._types import Key, S, Value

if TYPE_CHECKING:
    from typing_extensions import Self

    from ruddle._asyncio.database import AsyncDatabase
    from ruddle._redis_py.blocking import Redis
    from ruddle._redis_py.tasks import AsyncRedis

Path: TypeAlias = str | os.PathLike[str]
Setting: TypeAlias = Path | int | float | bool


@overload
def open(
    path: Path | None = None,
    *,
    decode_responses: Literal[False] = False,
    exclusive: bool = False,
    read_only: bool = False,
    username: str | None = None,
    password: str | None = None,
    **settings: Setting,
) -> Database[bytes]: ...
@overload
def open(
    path: Path | None = None, *, decode_responses: Literal[True], **options: Setting | None
) -> Database[str]: ...
@overload
def open(
    path: Path | None = None, *, decode_responses: bool, **options: Setting | None
) -> Database[Any]: ...
def open(
    path: Path | None = None,
    *,
    decode_responses: bool = False,
    exclusive: Any = False,
    read_only: Any = False,
    username: Any = None,
    password: Any = None,
    **settings: Any,
) -> Database[Any]:
    """Opens the database in a folder, or a new one in memory.

    Args:
        path: The folder, which is made if it is missing. Other processes may have it open too.
            None is a database in memory.
        decode_responses: Whether strings come back as str, and not as bytes.
        exclusive: Whether to keep every other process out of the folder.
        read_only: Whether to look at a folder, or at a lone dump.rdb, and write nothing there.
        username: The user to log in as, if a ruddle-server holds the folder.
        password: That user's password.
        settings: Any setting of redis.conf, with `_` for `-`: `maxmemory="100mb"`.

    Returns:
        The database, which a `with` block closes.
    """
    if "dir" in settings and path is not None:
        raise TypeError("the folder is given twice, as path and as dir")
    folder = check_folder(settings.pop("dir", path))
    sharing = bool(exclusive), bool(read_only), _login(username, password)
    for name, value in zip(("exclusive", "read_only", "password"), sharing, strict=True):
        if value and folder is None:
            raise ValueError(f"{name} needs a folder")
    database: Database[Any] = Database(folder, bool(decode_responses), sharing, settings)
    database._folder, database._decodes = folder, bool(decode_responses)
    if "get" not in vars(Database):
        _native.adopt_methods(database, ["call", "get", "hget", "incr", "set", "_run"])
    _processes.look_after(database, is_in_memory=folder is None)
    return database


def _login(username: object, password: object) -> tuple[str, str] | None:
    for name, value in ("username", username), ("password", password):
        if not isinstance(value, str | None):
            raise TypeError(f"{name} must be str or None, not {type(value).__name__}")
    if password is None and username is not None:
        raise ValueError("username needs password")
    return None if password is None else (str(username or "default"), str(password))


def check_folder(path: object) -> str | None:
    # sqlite3's spelling, which would otherwise make a folder that outlives the program.
    if path is None or path == ":memory:":
        return None
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path must be str, os.PathLike or None, not {type(path).__name__}")
    if path == "":
        raise ValueError("path is empty: name a folder, or give None for a database in memory")
    if isinstance(path, str) and path.startswith(("redis://", "rediss://", "unix://")):
        raise ValueError("path is a URL, not a folder: redis.from_url() connects to a server")
    return os.fsdecode(path)


class Database(_native.Database, Methods[S]):
    """A database, as `ruddle.open` returns it. Its commands are called as in redis-py.

    Any number of threads or greenlets may share it. Each has a connection of its own, so SELECT
    applies to the caller alone, and a blocking command holds up no other.
    """

    _folder: str | None = None
    _decodes = False
    # Kept because a fork cannot ask an engine in its parent's memory.
    _url: str | None = None
    _is_listening = False
    _set_with_options: Any = Commands.set

    def __enter__(self) -> Self:
        self._check_open()
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        place = "in memory" if self._folder is None else repr(self._folder)
        return f"<ruddle.Database {place}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a database cannot be copied: give other processes the URL of its listen()")

    def __getitem__(self, name: Key) -> S:
        value = self.get(name)
        if value is None:
            raise KeyError(name)
        return value

    def __setitem__(self, name: Key, value: Value) -> None:
        self.set(name, value)

    def __delitem__(self, name: Key) -> None:
        self.delete(name)

    def __contains__(self, name: Key) -> bool:
        return bool(self.exists(name))

    # Python would otherwise iterate by asking for the keys 0, 1, 2 and so on.
    __iter__ = None

    @property
    def connected(self) -> bool:
        """Set this to False to try a program's error handling, and to True to bring the data back.

        Meanwhile its redis-py clients raise ConnectionError, and direct calls OfflineError.
        """
        return not self._is_offline()

    @connected.setter
    def connected(self, is_connected: bool) -> None:
        self._set_offline(not is_connected)

    def advance(self, seconds: float | timedelta) -> None:
        """Moves the database's clock forward: keys expire, and blocked commands time out.

        A folder keeps the real time of day, and has every deadline brought forward instead.
        """
        if isinstance(seconds, timedelta):
            seconds = seconds.total_seconds()
        if isinstance(seconds, bool) or not isinstance(seconds, int | float):
            raise TypeError(f"seconds must be a number or timedelta, not {type(seconds).__name__}")
        if not 0 <= seconds < 1e12:
            raise ValueError(f"the clock cannot be moved by {seconds} seconds")
        self._advance(round(seconds * 1e6))

    def listen(self, port: int | None = None) -> str:
        """Lets other processes connect, and returns the URL.

        That is a unix socket which only this user can reach, or else `port` on 127.0.0.1, where 0
        picks a free one. Unless a password is set, the port asks for a made-up one in the URL.
        """
        if isinstance(port, bool) or not isinstance(port, int | None):
            raise TypeError(f"port must be int or None, not {type(port).__name__}")
        if port is not None and not 0 <= port <= 65535:
            raise ValueError(f"port must be from 0 to 65535, not {port}")
        self._check_open()
        if port is None:
            url = self._url = self._url or self._listen_privately()
        else:
            url = self._listen_tcp(port)
        self._is_listening = True
        if self._folder is None and self._read_clock():
            _clock.follow_for_sockets()
        return url

    def as_async(self) -> AsyncDatabase[S]:
        """Returns this database with methods that are awaited."""
        from ruddle._asyncio.database import AsyncDatabase

        return AsyncDatabase(self)

    def redis(self, **options: Any) -> Redis:
        """Returns a `redis.Redis` that calls this database with no socket.

        `options` are redis-py's. By default it has no timeout or retries, and decodes if this does.
        """
        from ruddle._redis_py.blocking import Redis

        return Redis(**self._client_options(options))

    def async_redis(self, **options: Any) -> AsyncRedis:
        """As `redis`, for `redis.asyncio`. The client works on any event loop."""
        from ruddle._redis_py.tasks import AsyncRedis

        return AsyncRedis(**self._client_options(options))

    def pipeline(self, transaction: bool = True) -> Pipeline:
        """Returns a queue of commands, which run as one unless `transaction` is false."""
        return Pipeline(self, transaction)

    def transaction(
        self,
        func: Callable[[Pipeline], Any],
        *watches: Key,
        value_from_callable: bool = False,
        watch_delay: float | None = None,
    ) -> Any:
        """Calls `func` with a pipeline that watches keys, and executes it, until none has changed.

        Returns the commands' results, or with `value_from_callable` what `func` returned.
        """
        while True:
            with self.pipeline() as pipeline, suppress(WatchError):
                if watches:
                    pipeline.watch(*watches)
                value = func(pipeline)
                results = pipeline.execute()
                return value if value_from_callable else results
            time.sleep(watch_delay or 0)

    def pubsub(self, ignore_subscribe_messages: bool = False) -> PubSub:
        """Returns a connection for subscribing to channels."""
        return PubSub(self._line(_waiting.PATIENCE_SECONDS), ignore_subscribe_messages)

    def register_script(self, script: Key) -> Script:
        """Returns a Lua script as a function."""
        return Script(self, script)

    def scan_iter(
        self, match: Key | None = None, count: int | None = None, _type: str | None = None
    ) -> Iterator[S]:
        """Yields the keys, a page at a time."""
        for page in _pages(lambda cursor: self.scan(cursor, match, count, _type)):
            yield from page

    def sscan_iter(
        self, name: Key, match: Key | None = None, count: int | None = None
    ) -> Iterator[S]:
        """Yields the members of a set."""
        for page in _pages(lambda cursor: self.sscan(name, cursor, match, count)):
            yield from page

    def hscan_iter(
        self,
        name: Key,
        match: Key | None = None,
        count: int | None = None,
        no_values: bool | None = None,
    ) -> Iterator[Any]:
        """Yields the fields of a hash, each paired with its value unless `no_values`."""
        for page in _pages(lambda cursor: self.hscan(name, cursor, match, count, no_values)):
            yield from page if no_values else page.items()

    def zscan_iter(
        self,
        name: Key,
        match: Key | None = None,
        count: int | None = None,
        score_cast_func: Callable[[Any], Any] = float,
    ) -> Iterator[tuple[S, Any]]:
        """Yields the members of a sorted set, each paired with its score."""
        for page in _pages(lambda cursor: self.zscan(name, cursor, match, count, score_cast_func)):
            yield from page

    def _call_with_watches(self, command: Key, *args: Value) -> Any:
        """`call` leaves to this the commands that begin or end a watch."""
        connection = self._thread_connection()
        if _native.encode(command)[0].upper() != b"WATCH":
            _watches.restore(connection)
            return connection.run(None, command, *args)
        reply = connection.run(None, command, *args)
        _watches.set_aside(connection)
        return reply

    def _client_options(self, options: dict[str, Any]) -> dict[str, Any]:
        self._check_open()
        for name in "host", "port", "unix_socket_path", "connection_pool", "ssl", "path":
            if name in options:
                raise TypeError(f"the client connects to this database, so it takes no {name!r}")
        return {"decode_responses": self._decodes, **options, "database": self}


def _pages(scan: Callable[[int], tuple[int, Any]]) -> Iterator[Any]:
    cursor, page = scan(0)
    yield page
    while cursor:
        cursor, page = scan(cursor)
        yield page
