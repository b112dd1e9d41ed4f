"""Real redis-py clients. They are on the private socket, which a fork can reach too."""

import os
import weakref
from typing import Any

try:
    import redis
    import redis.asyncio
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("this needs redis-py: pip install redis", name="redis") from error

from ruddle._redis_connections import AsyncConnection, Connection

_async_pools: weakref.WeakSet[redis.asyncio.ConnectionPool] = weakref.WeakSet()
# Finalizing one of the parent's connections would take it out of the parent's event loop too.
_inherited_connections: list[object] = []


def client(database: object, path: str, options: dict[str, Any]) -> redis.Redis:
    result = redis.Redis(**_on_socket(path, options))
    result.connection_pool.connection_class = Connection
    # Under `single_connection_client`, the client has made its connection already.
    made: object = result.connection
    if type(made) is redis.UnixDomainSocketConnection:
        made.__class__ = Connection  # type: ignore[type-abstract]
    _keep_open(database, result.connection_pool)
    return result


def async_client(database: object, path: str, options: dict[str, Any]) -> redis.asyncio.Redis:
    result = redis.asyncio.Redis(**_on_socket(path, options))
    result.connection_pool.connection_class = AsyncConnection
    _keep_open(database, result.connection_pool)
    _async_pools.add(result.connection_pool)
    return result


def _on_socket(path: str, options: dict[str, Any]) -> dict[str, Any]:
    for name in "host", "port", "unix_socket_path", "connection_pool", "ssl":
        if name in options:
            raise TypeError(f"the client connects to this database, so it takes no {name!r}")
    # There is no network to wait for: redis-py's defaults would cut a long BLPOP short, and spend
    # seconds on retries after the database is closed.
    return {"unix_socket_path": path, "socket_timeout": None, "retry": None, **options}


def _keep_open(database: object, pool: Any) -> None:
    """So that `ruddle.open().redis()` works."""
    pool._ruddle_database = database


def _leave_async_connections() -> None:
    """redis-py's blocking pool notices a fork by itself, but its asyncio pool does not."""
    for pool in _async_pools:
        _inherited_connections.append(dict(vars(pool)))
        pool.reset()  # type: ignore[no-untyped-call]


os.register_at_fork(after_in_child=_leave_async_connections)
