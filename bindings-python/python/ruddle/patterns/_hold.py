"""One holding of a lock, from the attempt to take it to its release, on one server or on many."""

from __future__ import annotations

import math
import os
import random
import secrets
import threading
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ruddle._native import monotonic
from ruddle.patterns._errors import LockError
from ruddle.patterns._runtime import Flag, Owner, Runtime, has_ended
from ruddle.patterns._server import Script, Server, key, log

_SCRIPT = Script("lock")

# How long a minority is waited for, once the majority has decided.
_GRACE_SECONDS = 0.05
# A server with so many requests unanswered gets no new ones, which would only pile up.
_MOST_OVERDUE = 8
_LONGEST_BACKOFF_SECONDS = 0.2

_overdue: weakref.WeakKeyDictionary[object, list[Flag]] = weakref.WeakKeyDictionary()
os.register_at_fork(after_in_child=_overdue.clear)


@dataclass(frozen=True)
class Terms:
    runtime: Runtime
    servers: Sequence[Server]
    name: str
    lease_ms: int
    renews: bool
    on_lost: Callable[[], object] | None
    drift_seconds: float = 0
    server_timeout: float = math.inf

    @property
    def validity(self) -> float:
        """For how many seconds after asking for a lease the holder may rely on it."""
        return self.lease_ms / 1000 - self.drift_seconds


class Hold(ABC):
    """Re-entry is counted here and not on the server, so a request sent twice is harmless."""

    def __init__(self, terms: Terms) -> None:
        self.token: int = 0
        self.depth = 0
        self.process = os.getpid()
        self._terms = terms
        self._id = secrets.token_hex(16)
        holder = key("lock", terms.name)
        self._keys = holder, f"{holder}:fence", f"{holder}:wake"
        self._valid_until = -math.inf
        self._is_lost = False
        self._released = terms.runtime.flag()

    @abstractmethod
    async def _take(self) -> bool: ...

    @abstractmethod
    async def _renew(self) -> bool | None:
        """Whether it was still held, or None if that could not be learned."""

    @abstractmethod
    async def _drop(self) -> bool | None:
        """The same."""

    @abstractmethod
    async def wait_to_retry(self, seconds: float, failures: int) -> None: ...

    @property
    def is_held(self) -> bool:
        return not self._is_lost and self._seconds_left() > 0

    async def take(self, owner: Owner) -> bool:
        self._valid_until = monotonic() + self._terms.validity
        try:
            if not await self._take():
                return False
        except (Exception, GeneratorExit):
            raise
        except BaseException:
            # Cancelled or interrupted, perhaps after the server had said yes.
            with suppress(Exception):
                await self._drop()
            raise
        if self._terms.renews or self._terms.on_lost:
            self._terms.runtime.start(self._keep(weakref.ref(owner)))
        return True

    async def renew(self) -> bool:
        """Returns whether the lease has begun anew. If not, `is_held` says whether it is lost."""
        asked = monotonic()
        if self.is_held:
            answer = await self._renew()
            if answer is False and not self._released.is_set():
                self._is_lost = True
            elif answer and self.is_held:
                self._valid_until = max(self._valid_until, asked + self._terms.validity)
                return True
        return False

    async def release(self) -> bool:
        """Returns whether it was held all along."""
        self._released.set()
        was_held = self.is_held
        try:
            answer = await self._drop()
        except Exception:
            if was_held:
                raise
            return False
        return was_held if answer is None else answer and not self._is_lost

    def _seconds_left(self) -> float:
        return self._valid_until - monotonic()

    async def _keep(self, owner: weakref.ref[Owner]) -> None:
        terms = self._terms

        async def try_to_renew(answered: Flag) -> None:
            try:
                await self.renew()
            except Exception as error:
                log.warning("could not renew the lock %r: %r", terms.name, error)
            finally:
                answered.set()

        while self.is_held:
            # Two thirds of the lease are left for tries that fail.
            pause = max(self._seconds_left() - terms.validity * 2 / 3, terms.validity / 10)
            if await self._released.wait(min(pause, self._seconds_left())):
                return
            if (holder := owner()) is None or has_ended(holder):
                return
            if terms.renews:
                # Apart, so that the holder is told in time even if the request hangs.
                answered = terms.runtime.flag()
                terms.runtime.start(try_to_renew(answered))
                await answered.wait(self._seconds_left())
        if not self._released.is_set():
            self._is_lost = True
            if terms.on_lost:
                await terms.runtime.invoke(terms.on_lost)


class SingleHold(Hold):
    _others_lease_ms: int = 0

    async def _take(self) -> bool:
        reply: list[int] = await self._run("acquire", self._terms.lease_ms)
        self.token, self._others_lease_ms = reply
        return self.token > 0

    async def _renew(self) -> bool:
        return bool(await self._run("renew", self._terms.lease_ms))

    async def _drop(self) -> bool:
        return bool(await self._run("release"))

    async def wait_to_retry(self, seconds: float, failures: int) -> None:
        await self._terms.servers[0].wait(self._keys[2], min(seconds, self._others_lease_ms / 1000))

    async def _run(self, step: str, *args: object) -> Any:
        return await self._terms.servers[0].run(_SCRIPT, self._keys, step, self._id, *args)


class _Vote:
    """Each server's answer is a positive number for yes, 0 for no, or an exception."""

    def __init__(self, runtime: Runtime, size: int) -> None:
        self.answers: list[int | Exception] = []
        self.decided = runtime.flag()
        self._size = size
        self._majority = size // 2 + 1

    def add(self, answer: int | Exception) -> None:
        self.answers.append(answer)
        if self.verdict() is not None or len(self.answers) == self._size:
            self.decided.set()

    def yeses(self) -> list[int]:
        return [answer for answer in self.answers if isinstance(answer, int) and answer > 0]

    def verdict(self) -> bool | None:
        if len(self.yeses()) >= self._majority:
            return True
        return False if self.answers.count(0) > self._size - self._majority else None


class _Overdue(Exception):
    """Stands for the answer of a server that was not asked."""


class MajorityHold(Hold):
    def __init__(self, terms: Terms) -> None:
        super().__init__(terms)
        # The end of the last request to each server. The next waits for it, so that a release
        # cannot overtake the acquisition that it is to undo.
        self._last: dict[int, Flag] = {}
        self._is_dropped = False
        self._sending = threading.Lock()

    async def _take(self) -> bool:
        vote = await self._ask("acquire", self._terms.lease_ms)
        if vote.verdict():
            # Once a majority knows this token, every later majority gives a greater one.
            self.token = max(vote.yeses())
            if await self._renew() and self.is_held:
                return True
        errors = [error for error in vote.answers if not isinstance(error, int | _Overdue)]
        await self._drop()
        if len(errors) == len(self._terms.servers):
            raise LockError(f"every server of the lock {self._terms.name!r} failed") from errors[0]
        return False

    async def _renew(self) -> bool | None:
        return (await self._ask("spread", self._terms.lease_ms, self.token)).verdict()

    async def _drop(self) -> bool | None:
        return (await self._ask("release")).verdict()

    async def wait_to_retry(self, seconds: float, failures: int) -> None:
        # At random, so that those who split the vote do not meet again.
        backoff = min(0.01 * failures, _LONGEST_BACKOFF_SECONDS)
        await self._terms.runtime.sleep(min(seconds, random.uniform(0, backoff)))

    async def _ask(self, step: str, *args: object) -> _Vote:
        runtime, servers = self._terms.runtime, self._terms.servers
        vote = _Vote(runtime, len(servers))
        backlogs = [_count_overdue(server) for server in servers]
        awaited = {index for index, backlog in enumerate(backlogs) if backlog == 0}

        async def send(index: int, previous: Flag | None, answered: Flag) -> None:
            try:
                if previous:
                    await previous.wait(math.inf)
                # The index keeps a server that is listed twice from voting twice.
                words = step, f"{self._id}:{index}", *args
                reply = await servers[index].run(_SCRIPT, self._keys, *words)
                vote.add(reply[0] if step == "acquire" else reply)
            except Exception as error:
                log.info("server %d of the lock %r failed: %r", index, self._terms.name, error)
                vote.add(error)
            finally:
                answered.set()
            awaited.discard(index)
            # Rivals who each sat on their share, waiting for a server that is down, would starve.
            if not awaited and 0 in vote.answers and step != "spread":
                vote.decided.set()

        sent: dict[int, Flag] = {}
        with self._sending:
            self._is_dropped |= step == "release"
            for index, backlog in enumerate(backlogs):
                may_send = not self._is_dropped and backlog < _MOST_OVERDUE
                if index in self._last if step == "release" else may_send:
                    sent[index] = runtime.flag()
                    runtime.start(send(index, self._last.get(index), sent[index]))
                    self._last[index] = sent[index]
                else:
                    awaited.discard(index)
                    vote.add(_Overdue())

        await vote.decided.wait(self._terms.server_timeout)
        grace_ends = monotonic() + _GRACE_SECONDS
        for index, answered in sent.items():
            if index in awaited:
                await answered.wait(grace_ends - monotonic())
            if not answered.is_set():
                _overdue.setdefault(servers[index].client, []).append(answered)
        return vote


def _count_overdue(server: Server) -> int:
    requests = _overdue.get(server.client, [])
    requests[:] = [answered for answered in requests if not answered.is_set()]
    return len(requests)
