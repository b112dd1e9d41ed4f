"""Threads and asyncio behind one interface, so that each pattern is written once.

The patterns are coroutines. On `THREADS` all that they await blocks instead of suspending, so
`finish` runs one to its end with no event loop.
"""

from __future__ import annotations

import asyncio
import inspect
import math
import threading
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from typing import Any, Protocol, TypeAlias, TypeVar, cast

from ruddle._loops import outwait

T = TypeVar("T")
Flow: TypeAlias = Coroutine[Any, Any, T]
Owner: TypeAlias = "threading.Thread | asyncio.Task[Any]"

# How long a server that hangs may delay a cancellation.
HAND_ON_SECONDS = 0.1


def finish(flow: Flow[T]) -> T:
    try:
        flow.send(None)
    except StopIteration as end:
        return cast("T", end.value)
    raise AssertionError("a blocking pattern awaited an event loop")


def has_ended(owner: Owner) -> bool:
    return not owner.is_alive() if isinstance(owner, threading.Thread) else owner.done()


class Flag(Protocol):
    def set(self) -> None: ...
    def is_set(self) -> bool: ...
    async def wait(self, seconds: float) -> bool: ...


class Mutex(Protocol):
    def held(self, seconds: float) -> AbstractAsyncContextManager[bool]:
        """Gives False if it could not be had in that time."""


class Runtime(ABC):
    @abstractmethod
    def owner(self) -> Owner: ...

    @abstractmethod
    def flag(self) -> Flag: ...

    @abstractmethod
    def mutex(self) -> Mutex: ...

    @abstractmethod
    def loop(self) -> object:
        """What a flag or a mutex is bound to."""

    @abstractmethod
    def start(self, flow: Flow[None]) -> None:
        """Runs it in the background, where it does not keep the program alive."""

    @abstractmethod
    async def invoke(self, function: Callable[..., Any], *args: object) -> Any: ...

    @abstractmethod
    async def carry(self, flow: Flow[T], if_abandoned: Callable[[T], Flow[None]]) -> T:
        """Awaits a request. If the caller is cancelled, its result goes elsewhere."""

    async def sleep(self, seconds: float) -> None:
        await self.flag().wait(seconds)


class _ThreadFlag:
    def __init__(self) -> None:
        self._event = threading.Event()

    def set(self) -> None:
        self._event.set()

    def is_set(self) -> bool:
        return self._event.is_set()

    async def wait(self, seconds: float) -> bool:
        return self._event.wait(None if seconds == math.inf else seconds)


class _ThreadMutex:
    def __init__(self) -> None:
        self._lock = threading.Lock()

    @asynccontextmanager
    async def held(self, seconds: float) -> AsyncIterator[bool]:
        is_held = self._lock.acquire(timeout=seconds)
        try:
            yield is_held
        finally:
            if is_held:
                self._lock.release()


class _Threads(Runtime):
    def owner(self) -> Owner:
        return threading.current_thread()

    def flag(self) -> Flag:
        return _ThreadFlag()

    def mutex(self) -> Mutex:
        return _ThreadMutex()

    def loop(self) -> object:
        return None

    def start(self, flow: Flow[None]) -> None:
        threading.Thread(target=finish, args=[flow], name="ruddle.patterns", daemon=True).start()

    async def invoke(self, function: Callable[..., Any], *args: object) -> Any:
        result = function(*args)
        if inspect.iscoroutine(result):
            result.close()
            raise TypeError(f"{function!r} is asynchronous, so it needs the pattern's Async form")
        return result

    async def carry(self, flow: Flow[T], if_abandoned: Callable[[T], Flow[None]]) -> T:
        return await flow


class _TaskFlag:
    def __init__(self) -> None:
        self._future: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    def set(self) -> None:
        if not self._future.done():
            self._future.set_result(None)

    def is_set(self) -> bool:
        return self._future.done()

    async def wait(self, seconds: float) -> bool:
        return await outwait(self._future, seconds)


class _TaskMutex:
    def __init__(self) -> None:
        self._lock = asyncio.Lock()

    @asynccontextmanager
    async def held(self, seconds: float) -> AsyncIterator[bool]:
        # Not wait_for, which before Python 3.12 can swallow a cancellation.
        taking = asyncio.create_task(self._lock.acquire())
        try:
            yield await outwait(taking, seconds)
        finally:
            if not taking.cancel() and not taking.cancelled():
                self._lock.release()


class _Tasks(Runtime):
    def __init__(self) -> None:
        # An event loop refers to its tasks only weakly.
        self._running: set[asyncio.Task[None]] = set()

    def owner(self) -> Owner:
        with suppress(RuntimeError):
            if task := asyncio.current_task():
                return task
        return threading.current_thread()

    def flag(self) -> Flag:
        return _TaskFlag()

    def mutex(self) -> Mutex:
        return _TaskMutex()

    def loop(self) -> object:
        return asyncio.get_running_loop()

    def start(self, flow: Flow[None]) -> None:
        task = asyncio.create_task(flow)
        self._running.add(task)
        task.add_done_callback(self._running.discard)

    async def invoke(self, function: Callable[..., Any], *args: object) -> Any:
        result = function(*args)
        return await result if inspect.isawaitable(result) else result

    async def carry(self, flow: Flow[T], if_abandoned: Callable[[T], Flow[None]]) -> T:
        request, handed_on = asyncio.create_task(flow), self.flag()

        async def hand_on() -> None:
            with suppress(Exception):
                await if_abandoned(await request)
            handed_on.set()

        try:
            await asyncio.wait([request])
        except asyncio.CancelledError:
            self.start(hand_on())
            await handed_on.wait(HAND_ON_SECONDS)
            raise
        return request.result()


THREADS: Runtime = _Threads()
TASKS: Runtime = _Tasks()
