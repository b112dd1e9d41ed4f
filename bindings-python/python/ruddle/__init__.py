"""A Redis-compatible engine that runs inside your program.

>>> import ruddle
>>> with ruddle.open() as db:
...     db.incr("visits", 3)
3
"""

import importlib as _importlib
import typing as _typing

from ruddle._database import Database, open
from ruddle._errors import (
    ClosedError,
    DamagedError,
    Error,
    ForkedError,
    InterruptedCallError,
    LockedError,
    NoScriptError,
    OfflineError,
    OutOfMemoryError,
    PanicError,
    ResponseError,
    StorageError,
    WatchError,
    WrongTypeError,
)
from ruddle._native import VERSION as _VERSION
from ruddle._pipeline import Pipeline
from ruddle._pubsub import PubSub
from ruddle._script import Script
from ruddle._series import SeriesInfo

__version__ = _VERSION
__all__ = [
    "ClosedError",
    "DamagedError",
    "Database",
    "Error",
    "ForkedError",
    "InterruptedCallError",
    "LockedError",
    "NoScriptError",
    "OfflineError",
    "OutOfMemoryError",
    "PanicError",
    "Pipeline",
    "PubSub",
    "ResponseError",
    "Script",
    "SeriesInfo",
    "StorageError",
    "WatchError",
    "WrongTypeError",
    "open",
]

# Tracebacks and pickles then use the public names.
for _name in __all__:
    globals()[_name].__module__ = __name__

# These are imported when they are first used: redis-py is optional, and asyncio is slow to load.
if _typing.TYPE_CHECKING:
    from ruddle._asyncio.database import AsyncDatabase as AsyncDatabase
    from ruddle._asyncio.opening import open_async as open_async
    from ruddle._asyncio.pipeline import AsyncPipeline as AsyncPipeline
    from ruddle._asyncio.pubsub import AsyncPubSub as AsyncPubSub
    from ruddle._asyncio.script import AsyncScript as AsyncScript
    from ruddle._redis_py.addresses import reset_addresses as reset_addresses
    from ruddle._redis_py.blocking import Redis as Redis
    from ruddle._redis_py.blocking import RedisConnection as RedisConnection
    from ruddle._redis_py.tasks import AsyncRedis as AsyncRedis
    from ruddle._redis_py.tasks import AsyncRedisConnection as AsyncRedisConnection
else:
    _HOMES = {
        "AsyncDatabase": "_asyncio.database",
        "AsyncPipeline": "_asyncio.pipeline",
        "AsyncPubSub": "_asyncio.pubsub",
        "AsyncRedis": "_redis_py.tasks",
        "AsyncRedisConnection": "_redis_py.tasks",
        "AsyncScript": "_asyncio.script",
        "Redis": "_redis_py.blocking",
        "RedisConnection": "_redis_py.blocking",
        "open_async": "_asyncio.opening",
        "reset_addresses": "_redis_py.addresses",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        found = getattr(_importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
        found.__module__ = __name__
        return globals().setdefault(name, found)
