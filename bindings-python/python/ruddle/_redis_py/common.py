"""What the blocking and the asyncio classes share."""

from __future__ import annotations

import codecs
import functools
import os
import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, ClassVar

import redis

import ruddle
from ruddle._database import Database, Path, check_folder
from ruddle._native import Line
from ruddle._redis_py.addresses import Given, SocketPath, address, database_of

if TYPE_CHECKING:
    from typing_extensions import Self

# A reply of one of these types is neither an error, nor a push, nor still to come.
PLAIN = frozenset([bytes, str, int, float, bool, type(None), list, dict, set])

# Its parsers gave RESP3's sets as sets, and left them to the callbacks only later.
_HAS_SETS = redis.VERSION[:2] == (5, 0)
# The arguments of other kinds of connection, and of notices about a server's network address.
_NETWORK_OPTIONS = "ssl", "maint", "oss_cluster", "orig_", "path", "connection_pool"


class InterruptedCall(ruddle.InterruptedCallError, redis.RedisError):
    """It is no ConnectionError, since redis-py would then send a write a second time."""


def translate(error: ruddle.Error) -> redis.RedisError:
    if isinstance(error, ruddle.InterruptedCallError):
        return InterruptedCall(*error.args)
    return redis.ConnectionError(*error.args)


def join(packed: str | bytes | Iterable[bytes]) -> bytes:
    if isinstance(packed, str):
        return packed.encode()
    return packed if isinstance(packed, bytes) else b"".join(packed)


class Dialect:
    """What a line needs to speak as a connection's own encoder and parser would."""

    def __init__(self, connection: Any) -> None:
        encoder = connection.encoder
        self.decodes = bool(encoder.decode_responses)
        self.is_utf8 = (
            type(encoder) is redis.connection.Encoder  # type: ignore[attr-defined]
            and codecs.lookup(encoder.encoding).name == "utf-8"
            and encoder.encoding_errors == "strict"
        )
        self.has_sets = _HAS_SETS
        self.encode, self.decode = encoder.encode, encoder.decode
        self.parse_error = connection._parser.parse_error


class Socketless:
    """The base of a connection. Its parser reads nothing, but keeps the handlers of pushes."""

    _patience: ClassVar[float]
    _parser_class: ClassVar[type]
    _socket_class: ClassVar[type]
    _parser: Any

    def __new__(cls, **options: Any) -> Any:
        if not isinstance(path := options.get("path"), SocketPath):
            return super().__new__(cls)
        # The arguments were pickled in the process that has the database.
        kept = _without_network(options)
        for name in "host", "port", "socket_keepalive", "socket_keepalive_options":
            kept.pop(name, None)
        return cls._socket_class(path=str(path), **kept)

    def __init__(self, **options: Any) -> None:
        self._place = {name: options.get(name) for name in ("host", "port", "path")}
        self._address = address(options)
        # There is no network to wait for, and redis-py's default would cut a long BLPOP short.
        super().__init__(**{"socket_timeout": None, **_without_network(options)})
        self._login: dict[str, object] = {}

    def set_parser(self, parser_class: Any) -> None:
        super().set_parser(self._parser_class)  # type: ignore[misc]

    def _open_line(self) -> Line:
        try:
            database = database_of(self._place)
            if not isinstance(self._place["path"], Given):
                self._choose_login(database)
            return database._line(self._patience, Dialect(self))
        except ruddle.Error as error:
            raise translate(error) from error

    def _choose_login(self, database: Database[Any]) -> None:
        """A real server's credentials are left out, until the database has users of its own."""
        names = "username", "password", "credential_provider"
        self._login |= {name: value for name in names if (value := getattr(self, name))}
        if self._login:
            users = database._connect().run(bytes, "ACL", "LIST")
            is_open = len(users) == 1 and b" nopass" in users[0]
            for name, value in self._login.items():
                setattr(self, name, None if is_open else value)

    def _push_handler(self, push: list[Any]) -> Callable[[list[Any]], Any] | None:
        parser: dict[str, Callable[[list[Any]], Any] | None] = vars(self._parser)
        if push[0] in (b"invalidate", "invalidate") and "invalidation_push_handler_func" in parser:
            return parser["invalidation_push_handler_func"]
        # The second is its name in redis-py 5.0.
        return parser.get("pubsub_push_handler_func") or parser.get("push_handler_func")


def _without_network(options: dict[str, Any]) -> dict[str, Any]:
    return {name: it for name, it in options.items() if not name.startswith(_NETWORK_OPTIONS)}


class Client:
    """The base of a client. It makes every pool that it is given one of socketless connections."""

    _connection_class: ClassVar[type]
    _pool_class: ClassVar[Any]
    _given: Given | None = None
    connection_pool: Any

    def __init__(
        self,
        *args: Any,
        path: Path | None = None,
        database: Database[Any] | None = None,
        **options: Any,
    ) -> None:
        if path is not None and database is not None:
            raise TypeError("give path or database, not both")
        if database is not None and not isinstance(database, Database):
            raise TypeError(f"database must be a ruddle.Database, not {type(database).__name__}")
        if database is not None:
            self._given = Given(lambda: database)
        elif path is not None:
            self._given = path if isinstance(path, Given) else Given(_opener(path, options))
        # redis-py's retries would take seconds to give up on a database that is offline or closed.
        defaults = {"retry": None, "max_connections": sys.maxsize}
        # The fifth that it takes in order.
        defaults |= {} if len(args) > 4 else {"socket_timeout": None}
        super().__init__(*args, **defaults | options)

    def __setattr__(self, name: str, value: Any) -> None:
        # Here, because redis-py's constructor may connect as soon as it has a pool.
        if name == "connection_pool" and hasattr(value, "connection_kwargs"):
            self._adopt(value)
        super().__setattr__(name, value)

    @classmethod
    def from_url(cls, url: str, **options: Any) -> Self:
        """Returns a client of the database that stands for the URL's address.

        Args:
            url: A `redis://`, `rediss://` or `unix://` URL, which is never connected to.
            options: Those of redis-py, or `path` or `database` as for the class itself.
        """
        names = "path", "database", "single_connection_client"
        own = {name: options.pop(name) for name in names if name in options}
        pool = cls._pool_class.from_url(url, **{"max_connections": sys.maxsize, **options})
        client: Any = cls(connection_pool=pool, **own)
        client.auto_close_connection_pool = True
        return client  # type: ignore[no-any-return]

    @property
    def database(self) -> Database[Any]:
        """The database that this client reaches, with its `advance` and `connected`."""
        return database_of(self.connection_pool.connection_kwargs)

    def _let_go(self) -> None:
        if self._given:
            self._given.let_go()

    def _adopt(self, pool: Any) -> None:
        kind = _socketless(pool.connection_class, self._connection_class)
        if self._given or kind is not pool.connection_class:
            pool.connection_class = kind
            if self._given:
                pool.connection_kwargs["path"] = self._given
            # It may have connections to somewhere else.
            pool.reset()
        if not isinstance(pool.connection_kwargs.get("path"), SocketPath):
            # Made now, so that a fork finds it in its parent.
            database_of(pool.connection_kwargs)


@functools.cache
def _socketless(theirs: Any, ours: Any) -> Any:
    """A program's own subclass of redis-py's TCP connection keeps what it has added."""
    if not isinstance(theirs, type):
        return ours
    if issubclass(theirs, ours):
        return theirs
    nearest = next((base for base in theirs.__mro__ if base.__module__.startswith("redis.")), None)
    if nearest is theirs or nearest not in ours.__bases__:
        return ours
    return type(theirs.__name__, (theirs, ours), {"_connect": ours._connect})


def _opener(path: Path, options: dict[str, Any]) -> Callable[[], Database[Any]]:
    pool = options.get("connection_pool")
    login = pool.connection_kwargs if pool else options
    # They are for a ruddle-server that holds the folder, and are asked for as it is opened.
    username, password = login.pop("username", None), login.pop("password", None)
    if (folder := check_folder(path)) is None:
        database = ruddle.open()
        return lambda: database
    # Absolute, since it may be opened again from another working folder.
    folder = os.path.abspath(os.path.expanduser(folder))
    return lambda: ruddle.open(folder, username=password and username, password=password)
