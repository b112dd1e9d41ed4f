"""A Redis-compatible engine that runs inside your program.

>>> import ruddle
>>> with ruddle.open() as db:
...     db.incr("visits", 3)
3
"""

from ruddle._database import Database, open
from ruddle._errors import (
    ClosedError,
    DamagedError,
    Error,
    ForkedError,
    LockedError,
    NoScriptError,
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

__version__ = _VERSION
__all__ = [
    "ClosedError",
    "DamagedError",
    "Database",
    "Error",
    "ForkedError",
    "LockedError",
    "NoScriptError",
    "OutOfMemoryError",
    "PanicError",
    "Pipeline",
    "PubSub",
    "ResponseError",
    "Script",
    "StorageError",
    "WatchError",
    "WrongTypeError",
    "open",
]

# Tracebacks and pickles then use the public names.
for _name in __all__:
    globals()[_name].__module__ = __name__
