"""What a pattern needs of a server, through an embedded database or a redis-py client."""

from __future__ import annotations

import asyncio
import hashlib
import inspect
import logging
import os
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

from ruddle._asyncio.database import AsyncDatabase
from ruddle._asyncio.lines import Lines
from ruddle._database import Database
from ruddle._native import encode, monotonic, pattern_source
from ruddle.patterns._checks import wrong_type
from ruddle.patterns._runtime import HAND_ON_SECONDS, TASKS, Flag, Mutex, Runtime

if TYPE_CHECKING:
    import redis
    import redis.asyncio

    from ruddle._native import Connection

Client: TypeAlias = "Database[Any] | redis.Redis | redis.RedisCluster"
AsyncClient: TypeAlias = (
    "Database[Any] | AsyncDatabase[Any] | redis.asyncio.Redis | redis.asyncio.RedisCluster"
)

# A wake-up is lost if the process that got it dies, so no waiter trusts in one for longer.
_LONGEST_WAIT_SECONDS = 5.0
# What redis-py 8 takes when it is given none.
_DEFAULT_SOCKET_TIMEOUT = 5.0
# Redis ends a blocked command up to 0.1 s late, so a shorter one could outlast its socket.
_SHORTEST_BLOCK_SECONDS = 0.25
_POLL_SECONDS = 0.05

log = logging.getLogger("ruddle.patterns")

_turns: weakref.WeakValueDictionary[object, Mutex] = weakref.WeakValueDictionary()
os.register_at_fork(after_in_child=_turns.clear)


class Script:
    def __init__(self, name: str) -> None:
        self.source = pattern_source(name)
        self.sha = hashlib.sha1(self.source.encode(), usedforsecurity=False).hexdigest()


_WAKE = Script("wake")


def key(kind: str, name: str, item: str | None = None) -> str:
    """The kind is inside the hash tag so that no name can leave the tag empty."""
    if item is not None:
        name = f"{name.replace('%', '%25').replace(':', '%3A')}:{item}"
    return f"ruddle:{{{kind}:{name}}}"


def text(reply: str | bytes) -> str:
    return reply if isinstance(reply, str) else reply.decode()


class Server(ABC):
    def __init__(self, client: Any, runtime: Runtime) -> None:
        self.client = client
        self._runtime = runtime

    @abstractmethod
    async def call(self, command: str, *args: object) -> Any: ...

    async def _pop(self, waiters: str, seconds: float) -> None:
        await self.call("blpop", waiters, seconds)

    async def scan(self, pattern: str) -> list[str]:
        found, cursor = [], None
        while cursor != 0:
            next_cursor, page = await self.call(
                "scan", cursor or 0, "MATCH", pattern, "COUNT", 1000
            )
            found += page
            cursor = int(next_cursor)
        return [text(name) for name in found]

    def for_tasks(self) -> Server:
        """The same server, for a coroutine of a pattern that was made for threads."""
        return connect(self.client, TASKS)

    async def run(self, script: Script, keys: Sequence[str], *args: object) -> Any:
        try:
            return await self.call("evalsha", script.sha, len(keys), *keys, *args)
        except Exception as error:
            # By name, since Ruddle and redis-py each have the class, and redis-py is optional.
            if type(error).__name__ != "NoScriptError":
                raise
        return await self.call("eval", script.source, len(keys), *keys, *args)

    async def wait(self, waiters: str, seconds: float) -> None:
        """Returns on a wake-up, and after `seconds` at the latest.

        The waiters of one client take turns to block, so that together they use one connection.
        """
        seconds = max(min(seconds, _LONGEST_WAIT_SECONDS), 0)
        deadline = monotonic() + seconds
        place = id(self.client), self._runtime.loop(), waiters
        turn = _turns.setdefault(place, self._runtime.mutex())
        async with turn.held(seconds) as is_held:
            if is_held:
                # To BLPOP, 0 is for ever.
                await self._pop(waiters, max(round(deadline - monotonic(), 3), 0.002))


class _Embedded(Server):
    """It has connections of its own, so that a thread's SELECT or MULTI cannot mislead it."""

    def __init__(self, client: Database[Any], runtime: Runtime) -> None:
        super().__init__(client, runtime)
        self._idle: list[Connection] = []

    async def call(self, command: str, *args: object) -> Any:
        try:
            connection = self._idle.pop()
        except IndexError:
            connection = self.client._connect()
        reply = connection.run(bytes, command, *args)
        self._idle.append(connection)
        return reply


class _AsyncEmbedded(Server):
    def __init__(self, client: Database[Any], runtime: Runtime) -> None:
        super().__init__(client, runtime)
        self._lines = Lines(client)

    async def call(self, command: str, *args: object) -> Any:
        reply = await self._lines.run(bytes, encode(command, *args))
        # As on a socket, or a task that loops would starve the others, and its own renewals.
        await asyncio.sleep(0)
        return reply

    async def _pop(self, waiters: str, seconds: float) -> None:
        # With no turn for others afterwards, in which a cancellation would lose the wake-up.
        await self._lines.run(None, encode("blpop", waiters, seconds))


class _RedisPy(Server):
    async def call(self, command: str, *args: object) -> Any:
        # A codec's bytes need not be text, whatever the client's `decode_responses`.
        options: dict[str, object] = {"NEVER_DECODE": True}
        if command == "get":
            # Client-side caching needs them.
            options["keys"] = args
        execute = partial(self.client.execute_command, command.upper(), **options)
        return await self._invoke(execute, *args)

    async def _invoke(self, function: Callable[..., Any], *args: object) -> Any:
        return await self._runtime.invoke(function, *args)

    async def scan(self, pattern: str) -> list[str]:
        # The client's own, which goes through every node of a cluster.
        names = self.client.scan_iter(match=pattern, count=1000)
        if self._runtime is TASKS:
            return [text(name) async for name in names]
        return [text(name) for name in names]

    def for_tasks(self) -> Server:
        return _RedisPyOnThreads(self.client, TASKS)

    async def _pop(self, waiters: str, seconds: float) -> None:
        timeout = self.client.get_connection_kwargs().get("socket_timeout", _DEFAULT_SOCKET_TIMEOUT)
        longest = timeout / 2 if timeout else seconds
        # To block the only connection would hold up the very release that is waited for.
        pool = getattr(self.client, "connection_pool", None)
        is_single = getattr(self.client, "connection", None) is not None
        is_single |= getattr(pool, "max_connections", None) == 1
        if is_single or (timeout and longest < _SHORTEST_BLOCK_SECONDS):
            await self._runtime.sleep(min(seconds, _POLL_SECONDS))
            return
        try:
            await self.call("blpop", waiters, min(seconds, longest))
        except asyncio.CancelledError:
            # A wake-up may have been on its way to the connection that redis-py has now closed.
            handed_on = self._runtime.flag()
            self._runtime.start(self._hand_on(waiters, handed_on))
            await handed_on.wait(HAND_ON_SECONDS)
            raise

    async def _hand_on(self, waiters: str, done: Flag) -> None:
        with suppress(Exception):
            await self.run(_WAKE, [waiters], "wake")
        done.set()


class _RedisPyOnThreads(_RedisPy):
    """A blocking client, for a coroutine."""

    async def _invoke(self, function: Callable[..., Any], *args: object) -> Any:
        return await asyncio.to_thread(function, *args)

    async def _pop(self, waiters: str, seconds: float) -> None:
        # To block would use up the loop's few threads, which the loader needs too.
        await self._runtime.sleep(min(seconds, _POLL_SECONDS))


def connect(client: Any, runtime: Runtime) -> Server:
    if isinstance(client, AsyncDatabase):
        if runtime is not TASKS:
            raise TypeError("client is an AsyncDatabase, so it needs the pattern's Async form")
        client = client.sync
    if isinstance(client, Database):
        return (_AsyncEmbedded if runtime is TASKS else _Embedded)(client, runtime)
    is_pipeline = hasattr(type(client), "execute")
    if is_pipeline or not hasattr(client, "execute_command"):
        raise wrong_type("client", "a ruddle.Database or a redis-py client", client)
    is_async = inspect.iscoroutinefunction(client.execute_command)
    if is_async and runtime is not TASKS:
        raise TypeError("client is of redis.asyncio, so it needs the pattern's Async form")
    if not is_async and runtime is TASKS:
        raise TypeError("client would block the event loop: give one of redis.asyncio")
    return _RedisPy(client, runtime)
