"""Waiting for a line in an asyncio task, on the real clock. Nothing here outlasts its wait, so a
line can go from one event loop to another."""

from __future__ import annotations

import asyncio
import itertools
import math
import os
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from types import BuiltinFunctionType
from typing import Any

from ruddle._native import Bell, Line, monotonic

# How long a line holds on for another process's reply, before it lets other tasks run. Most come
# within it, which spares the call a turn of the loop, and the next call a connection.
PATIENCE_SECONDS = 0.00025
# How long a process that hangs may delay a cancellation.
_CLOSING_SECONDS = 1.0

_switchboards: weakref.WeakValueDictionary[int, _Switchboard] = weakref.WeakValueDictionary()


def _wake(future: asyncio.Future[None]) -> None:
    if not future.done():
        future.set_result(None)


def _wake_from_thread(future: asyncio.Future[None]) -> None:
    with suppress(RuntimeError):  # The loop is closed.
        future.get_loop().call_soon_threadsafe(_wake, future)


async def _sleep(woken: asyncio.Future[None], seconds: float) -> None:
    """Returns when the future is done, or after about that long."""
    timer: asyncio.TimerHandle | threading.Timer
    seconds = min(seconds, threading.TIMEOUT_MAX)
    if isinstance(time.monotonic, BuiltinFunctionType):
        timer = woken.get_loop().call_later(seconds, _wake, woken)
    else:
        # freezegun has stopped the loop's clock.
        timer = threading.Timer(seconds, _wake_from_thread, [woken])
        timer.daemon = True
        timer.start()
    try:
        await woken
    finally:
        timer.cancel()


async def outwait(future: asyncio.Future[Any], seconds: float) -> bool:
    """Returns whether the future is done within that time. It is never cancelled."""
    deadline = monotonic() + seconds
    while True:
        woken = future.get_loop().create_future()

        def wake(_: object, woken: asyncio.Future[None] = woken) -> None:
            _wake(woken)

        future.add_done_callback(wake)
        try:
            await _sleep(woken, max(deadline - monotonic(), 0))
        finally:
            future.remove_done_callback(wake)
        if future.done() or monotonic() >= deadline:
            return future.done()


class _Switchboard:
    """One bell for all the waiting tasks of a loop."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self.bell = Bell()
        self.numbers = itertools.count()
        self._sleepers: dict[int, asyncio.Future[None]] = {}

    async def sleep(self, number: int, socket: int | None, seconds: float) -> None:
        """Returns when that alarm rings, when the socket is readable, or after the seconds."""
        if not self._sleepers:
            self._loop.add_reader(self.bell.fileno(), self._answer)
        woken = self._sleepers[number] = self._loop.create_future()
        try:
            if socket is not None:
                self._loop.add_reader(socket, _wake, woken)
            await _sleep(woken, seconds)
        finally:
            del self._sleepers[number]
            if not self._sleepers:
                self._loop.remove_reader(self.bell.fileno())
            if socket is not None:
                self._loop.remove_reader(socket)

    def _answer(self) -> None:
        for number in self.bell.answer():
            if woken := self._sleepers.get(number):
                _wake(woken)


async def wait(line: Line, is_ready: Callable[[], bool], timeout: float | None = None) -> bool:
    """Returns whether `is_ready` has come true within `timeout`. If not, other tasks have run.

    It does not suspend after `is_ready`, so a cancellation cannot come between that and its caller.
    """
    if is_ready():
        return True
    if timeout is not None and timeout <= 0:
        await asyncio.sleep(0)
        return is_ready()
    deadline = monotonic() + (math.inf if timeout is None else timeout)
    loop = asyncio.get_running_loop()
    board = _switchboards.get(id(loop)) or _switchboards.setdefault(id(loop), _Switchboard(loop))
    number = next(board.numbers)
    alarm = board.bell.alarm(number)
    for tries in itertools.count():
        line.add_waiter(alarm)
        if is_ready():
            return True
        if (left := deadline - monotonic()) <= 0 and tries:
            break
        socket, at_most = line.register()
        try:
            await board.sleep(number, socket, max(min(at_most, left), 0))
        finally:
            if socket is not None:
                os.close(socket)
    return False


async def close(line: Line) -> None:
    """Closes a line, and so gives back what its blocking command has taken."""
    if not line.is_slow_to_close():
        return line.close()
    closed = asyncio.get_running_loop().create_future()

    def close_and_tell() -> None:
        line.close()
        _wake_from_thread(closed)

    # Not the loop's executor, which may be busy or shut down.
    threading.Thread(target=close_and_tell, name="ruddle", daemon=True).start()
    await outwait(closed, _CLOSING_SECONDS)
