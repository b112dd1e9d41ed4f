"""Waiting for a line, on a thread or a greenlet. `_loops.py` does the same for a task."""

import math
import os
import selectors
import sys
from collections.abc import Callable

from ruddle._native import Bell, Line, monotonic

# How long a line holds on for another process's reply, before the slower wait here begins.
PATIENCE_SECONDS = 0.001
# Selectors refuse a timeout of much over three weeks.
_LONGEST_SLEEP_SECONDS = 86_400


class Sleeper:
    def __init__(self, selector: Callable[[], selectors.BaseSelector]) -> None:
        self._selector = selector
        self._bell = Bell()
        self.alarm = self._bell.alarm(0)

    def sleep(self, socket: int | None, seconds: float) -> None:
        """Returns when the alarm rings, when the socket is readable, or after the seconds."""
        with self._selector() as selector:
            selector.register(self._bell.fileno(), selectors.EVENT_READ)
            if socket is not None:
                selector.register(socket, selectors.EVENT_READ)
            selector.select(min(seconds, _LONGEST_SLEEP_SECONDS))
        self._bell.answer()


def wait(line: Line, is_ready: Callable[[], bool], timeout: float | None = None) -> bool:
    """Returns whether `is_ready` has come true within `timeout`, on the real clock."""
    if (found := is_ready()) or timeout == 0:
        return found
    deadline = monotonic() + (math.inf if timeout is None else timeout)
    sleeper = _sleeper()
    while True:
        line.add_waiter(sleeper.alarm)
        if is_ready():
            return True
        if (left := deadline - monotonic()) <= 0:
            return False
        socket, at_most = line.register()
        try:
            sleeper.sleep(socket, min(at_most, left))
        finally:
            if socket is not None:
                os.close(socket)


def _sleeper() -> Sleeper:
    if sys.modules.get("gevent"):
        from ruddle._greenlets import sleeper

        if cooperative := sleeper():
            return cooperative
    return Sleeper(selectors.DefaultSelector)
