"""The time of day that a test has set. Timeouts never use it: they read `_native.monotonic`."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from datetime import timezone
from types import BuiltinFunctionType
from typing import Any

from ruddle._processes import listening_in_memory

# The start of the year 10000, which `datetime` cannot reach.
_LATEST_SECONDS = 253_402_300_800
_FOLLOWING_SECONDS = 0.01

_following = threading.Lock()


def false_microseconds() -> int | None:
    """Returns the Unix time that freezegun, time-machine or a patch of `time.time` gives."""
    clock: Any = time.time
    if isinstance(clock, BuiltinFunctionType):
        # The module lacks this name while it is being imported.
        hatch = getattr(sys.modules.get("time_machine"), "escape_hatch", None)
        if hatch is None or not hatch.is_travelling():
            return None
        seconds = clock()
    elif getattr(clock, "__module__", None) == "freezegun.api":
        # Not its time(), which tells the real time to callers near the start of a thread.
        freezegun = sys.modules["freezegun.api"]
        try:
            frozen = freezegun.get_current_time()
        except IndexError:  # It is being stopped.
            return None
        seconds = freezegun.real_datetime.timestamp(frozen.replace(tzinfo=timezone.utc))
    elif isinstance(getattr(clock, "side_effect", None), Iterator):
        # A mock with a list of times, which the test has counted out for its own calls.
        return None
    else:
        seconds = clock()
    # A mock that was given no time to return is not meant for the database.
    if not isinstance(seconds, int | float):
        return None
    return round(max(0, min(seconds, _LATEST_SECONDS)) * 1e6)


def follow_for_sockets() -> None:
    """While the time is false, keeps it up to date for the clients on a database's sockets."""
    if listening_in_memory() and _following.acquire(blocking=False):
        threading.Thread(target=_follow, name="ruddle", daemon=True).start()


def _follow() -> None:
    pause = threading.Event()
    try:
        while sum(database._read_clock() for database in listening_in_memory()):
            pause.wait(_FOLLOWING_SECONDS)
    finally:
        _following.release()


def _forget_follower() -> None:
    global _following
    _following = threading.Lock()


os.register_at_fork(after_in_child=_forget_follower)
