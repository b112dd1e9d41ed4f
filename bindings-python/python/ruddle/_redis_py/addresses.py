"""Which database a client reaches: one that it is given, or the one that stands for its address."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import unquote, urlsplit

from ruddle._database import Database, open
from ruddle._errors import ClosedError, Error

_LOOPBACK = "localhost", "127.0.0.1", "::1"

_by_address: dict[str, Database[Any]] = {}


class SocketPath(str):
    """The path of the private socket of a database in another process."""


class Given:
    """A database, as the `path` among a pool's arguments.

    Libraries hand those to the processes that they spawn, as a pickle or as source code. Either way
    it becomes the path of the database's private socket, which is opened only then.
    """

    def __init__(self, find: Callable[[], Database[Any]]) -> None:
        self._find = find
        self._database: Database[Any] | None = find()
        self._name = repr(self._database)

    @property
    def database(self) -> Database[Any]:
        database = self._database = self._database or self._find()
        return database

    def let_go(self) -> None:
        """Frees a folder that only the client had open. Its next call opens it again."""
        self._database = None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Given) and other.database is self.database

    def __hash__(self) -> int:
        return hash(self._name)

    def __str__(self) -> str:
        return self._name

    def __fspath__(self) -> str:
        return unquote(urlsplit(self.database.listen()).path)

    def __repr__(self) -> str:
        try:
            return repr(os.fspath(self))
        except (Error, OSError):
            return self._name

    def __deepcopy__(self, _memo: object) -> Given:
        return self

    def __reduce__(self) -> tuple[type[SocketPath], tuple[str]]:
        return SocketPath, (os.fspath(self),)


def database_of(options: Mapping[str, Any]) -> Database[Any]:
    """The database that a pool with these arguments reaches."""
    path = options.get("path")
    return path.database if isinstance(path, Given) else _database_at(address(options))


def address(options: Mapping[str, Any]) -> str:
    if path := options.get("path"):
        return str(path)
    host = str(options.get("host") or "localhost").lower()
    return f"{'localhost' if host in _LOOPBACK else host}:{options.get('port') or 6379}"


def _database_at(address: str) -> Database[Any]:
    while True:
        database = _by_address.get(address) or _by_address.setdefault(address, open())
        try:
            database._check_open()
        except ClosedError:
            if _by_address.get(address) is database:
                _by_address.pop(address, None)
        else:
            return database


def reset_addresses() -> None:
    """Closes the databases that `ruddle.Redis` and `ruddle.AsyncRedis` have made for addresses.

    Every client, old or new, then finds an empty one. Call it between tests.
    """
    while _by_address:
        _by_address.popitem()[1].close()
