"""A WATCH belongs to the asyncio task that sent it, though a thread's tasks share a connection."""

import sys
from contextvars import ContextVar

from ruddle import _native

# A task that is started meanwhile inherits them, and so can run the transaction for its parent.
_kept: ContextVar[tuple[_native.Watch, ...]] = ContextVar("ruddle.watches", default=())


def set_aside(connection: _native.Connection) -> None:
    """Follows a WATCH, so that no other task's transaction can end it."""
    if _is_in_task():
        _kept.set((*_kept.get(), connection.keep_watch()))


def restore(connection: _native.Connection) -> None:
    """Comes before a command that ends the caller's watches."""
    if kept := _kept.get():
        _kept.set(tuple(watch for watch in kept if not connection.impose_watch(watch)))


def _is_in_task() -> bool:
    # A program that has no use for asyncio is spared the time that importing it takes.
    asyncio = sys.modules.get("asyncio")
    try:
        return asyncio is not None and asyncio.current_task() is not None
    except RuntimeError:
        return False
