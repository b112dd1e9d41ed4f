"""Which database a client reaches: one that it is given, or the one that stands for its address."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ruddle._database import Database, open
from ruddle._errors import ClosedError

# The name in a pool's `connection_kwargs` of its `Given`, if it has one.
GIVEN = "ruddle_database"

_LOOPBACK = "localhost", "127.0.0.1", "::1"

_by_address: dict[str, Database[Any]] = {}


class Given:
    """A database among a pool's arguments, which libraries copy, and send to their workers."""

    def __init__(self, database: Database[Any]) -> None:
        self.database = database

    def __repr__(self) -> str:
        return repr(self.database)

    def __deepcopy__(self, _memo: object) -> Given:
        return self

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        """Another process gets the URL, and connects to it."""
        return str, (self.database.listen(),)


def address(options: Mapping[str, Any]) -> str:
    if path := options.get("path"):
        return f"unix://{path}"
    host = str(options.get("host") or "localhost").lower()
    return f"{'localhost' if host in _LOOPBACK else host}:{options.get('port') or 6379}"


def database_at(address: str) -> Database[Any]:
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
