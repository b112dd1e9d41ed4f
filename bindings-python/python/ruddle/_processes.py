"""What open databases need when their process forks, or ends as multiprocessing's workers do."""

from __future__ import annotations

import os
import sys
import threading
import weakref
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from ruddle import _native
from ruddle._errors import Error

if TYPE_CHECKING:
    from ruddle._database import Database

# Lower than that of any finalizer of multiprocessing's own, so that it runs last.
_EXIT_PRIORITY = -1000

_in_memory: weakref.WeakValueDictionary[int, Database[Any]] = weakref.WeakValueDictionary()
_follows_workers = False


def look_after(database: Database[Any], is_in_memory: bool) -> None:
    if is_in_memory:
        _in_memory[id(database)] = database
    else:
        _follow_workers()


def listening_in_memory() -> list[Database[Any]]:
    databases = (reference() for reference in _in_memory.valuerefs())
    return [database for database in databases if database and database._is_listening]


def _listen_for_child() -> None:
    """Only the parent can open the socket by which a child reaches data in its memory."""
    for reference in _in_memory.valuerefs():
        if database := reference():
            with suppress(Error, OSError):
                database.listen()


def _follow_workers() -> None:
    """A worker of multiprocessing ends with `os._exit`, which would look like a crash to others."""
    global _follows_workers
    if not _follows_workers and "multiprocessing.util" in sys.modules:
        import multiprocessing.util

        _follows_workers = True
        # A worker forgets the finalizers that it inherits, and then calls this.
        multiprocessing.util.register_after_fork(_native, _close_with_worker)
        if multiprocessing.parent_process():
            _close_with_worker(_native)


def _close_with_worker(_: object) -> None:
    import multiprocessing.util

    multiprocessing.util.Finalize(None, _close_after_threads, exitpriority=_EXIT_PRIORITY)


def _close_after_threads() -> None:
    # Some versions of Python wait for a worker's threads only after its finalizers.
    threading._shutdown()  # type: ignore[attr-defined]
    _native.close_databases()


os.register_at_fork(before=_listen_for_child, after_in_child=_follow_workers)
