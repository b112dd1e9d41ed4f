"""Lock and Redlock: who owns a hold, and how it is entered and left."""

from __future__ import annotations

import itertools
import os
import weakref
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar

from ruddle._native import monotonic
from ruddle.patterns import _checks as checks
from ruddle.patterns._checks import Seconds
from ruddle.patterns._errors import LockError, LockLostError, LockNotOwnedError, LockTimeoutError
from ruddle.patterns._hold import Hold, MajorityHold, SingleHold, Terms
from ruddle.patterns._runtime import TASKS, THREADS, Flow, Owner, Runtime, finish
from ruddle.patterns._server import AsyncClient, Client, connect, log

if TYPE_CHECKING:
    from typing_extensions import Self

C = TypeVar("C")

# Servers expire keys to the millisecond, whatever their clocks' drift.
_EXPIRY_PRECISION_SECONDS = 0.002

# The holds that `with` blocks have taken, by their clients and name, for nested blocks to find.
_blocks: weakref.WeakKeyDictionary[Owner, weakref.WeakValueDictionary[object, Hold]] = (
    weakref.WeakKeyDictionary()
)
os.register_at_fork(after_in_child=_blocks.clear)


class _Lock:
    _runtime: ClassVar[Runtime]
    _kind: ClassVar[type[Hold]]

    def _prepare(
        self,
        clients: Iterable[object],
        name: str,
        lease: Seconds,
        timeout: Seconds | None,
        renew: bool,
        on_lost: Callable[[], object] | None,
    ) -> None:
        if on_lost is not None:
            checks.function("on_lost", on_lost)
        servers = [connect(client, self._runtime) for client in clients]
        self.name = checks.name(name)
        lease_ms = checks.milliseconds("lease", lease)
        self._terms = Terms(self._runtime, servers, self.name, lease_ms, renew, on_lost)
        self._timeout = checks.patience(timeout)
        self._place = self.name, *(id(server.client) for server in servers)
        # An item for each time that the owner has entered.
        self._entries: weakref.WeakKeyDictionary[Owner, list[Hold]] = weakref.WeakKeyDictionary()

    @property
    def held(self) -> bool:
        """Whether the caller holds it. This turns false as soon as the lease may have ended."""
        hold = self._hold_of(self._runtime.owner())
        return hold is not None and hold.is_held

    @property
    def token(self) -> int:
        """The caller's fencing token, which is greater than that of every earlier holder."""
        return self._own_hold(self._runtime.owner()).token

    def _hold_of(self, owner: Owner) -> Hold | None:
        entries = self._entries.get(owner)
        return entries[-1] if entries and entries[-1].process == os.getpid() else None

    def _own_hold(self, owner: Owner) -> Hold:
        if hold := self._hold_of(owner):
            return hold
        raise LockNotOwnedError(f"the caller does not hold the lock {self.name!r}")

    def _lost(self) -> LockLostError:
        return LockLostError(f"the lock {self.name!r} was lost, and another may have held it since")

    def _patience(self, blocking: bool, timeout: Seconds | None) -> float:
        if not isinstance(blocking, bool):
            raise checks.wrong_type("blocking", "bool", blocking)
        if not blocking and timeout is not None:
            raise ValueError("a call that does not block takes no timeout")
        if timeout is None:
            return self._timeout if blocking else 0
        return checks.patience(timeout)

    async def _acquire(self, owner: Owner, patience: float, outer: Hold | None = None) -> bool:
        deadline = monotonic() + patience
        for tries in itertools.count(1):
            if hold := self._hold_of(owner) or outer:
                if not await hold.renew() and not hold.is_held:
                    raise self._lost()
                break
            hold = self._kind(self._terms)
            if await hold.take(owner):
                break
            if (left := deadline - monotonic()) <= 0:
                return False
            await hold.wait_to_retry(left, tries)
        assert hold
        hold.depth += 1
        self._entries.setdefault(owner, []).append(hold)
        return True

    async def _extend(self, owner: Owner) -> None:
        hold = self._own_hold(owner)
        if await hold.renew():
            return
        if hold.is_held:
            raise LockError(f"too few servers answered to extend the lock {self.name!r}")
        raise self._lost()

    async def _release(self, owner: Owner) -> None:
        hold = self._own_hold(owner)
        self._entries[owner].pop()
        hold.depth -= 1
        if not (hold.is_held if hold.depth else await hold.release()):
            raise self._lost()

    async def _enter(self) -> None:
        owner = self._runtime.owner()
        blocks = _blocks.setdefault(owner, weakref.WeakValueDictionary())
        outer = blocks.get(self._place)
        if not await self._acquire(owner, self._timeout, outer if outer and outer.depth else None):
            raise LockTimeoutError(f"could not get the lock {self.name!r} in {self._timeout} s")
        blocks[self._place] = self._own_hold(owner)

    async def _exit(self, raised: BaseException | None) -> None:
        try:
            await self._release(self._runtime.owner())
        except Exception as error:
            # The block's own exception, a cancellation say, must not be replaced.
            if raised is None:
                raise
            log.warning("could not release the lock %r: %r", self.name, error)


class _OnOneServer(_Lock, Generic[C]):
    _kind = SingleHold

    def __init__(
        self,
        client: C,
        name: str,
        *,
        lease: Seconds = 30,
        timeout: Seconds | None = None,
        renew: bool = True,
        on_lost: Callable[[], object] | None = None,
    ) -> None:
        self._prepare([client], name, lease, timeout, renew, on_lost)


class _OnMajority(_Lock, Generic[C]):
    _kind = MajorityHold

    def __init__(
        self,
        clients: Iterable[C],
        name: str,
        *,
        lease: Seconds = 30,
        timeout: Seconds | None = None,
        renew: bool = True,
        on_lost: Callable[[], object] | None = None,
        drift: float = 0.01,
        server_timeout: Seconds = 1,
    ) -> None:
        # A client can be subscripted, so Python would try to iterate over it.
        if getattr(clients, "__iter__", None) is None:
            raise checks.wrong_type("clients", "a list of clients", clients)
        self._prepare(clients, name, lease, timeout, renew, on_lost)
        identities = self._place[1:]
        if not identities or len(set(identities)) < len(identities):
            raise ValueError("clients must have one client for each server")
        drift_seconds = checks.number("drift", drift, 0, 1) * self._terms.lease_ms / 1000
        self._terms = replace(
            self._terms,
            drift_seconds=drift_seconds + _EXPIRY_PRECISION_SECONDS,
            server_timeout=checks.milliseconds("server_timeout", server_timeout) / 1000,
        )
        if self._terms.validity <= 0:
            raise ValueError("lease must be longer than the allowance for drift")


class _Blocking(_Lock):
    _runtime = THREADS

    def acquire(self, blocking: bool = True, timeout: Seconds | None = None) -> bool:
        """Returns whether it got the lock. Without `blocking` it tries once."""
        return finish(self._acquire(THREADS.owner(), self._patience(blocking, timeout)))

    def extend(self) -> None:
        """Starts the lease anew, or raises `LockLostError`."""
        finish(self._extend(THREADS.owner()))

    def release(self) -> None:
        """Undoes one `acquire`. Raises `LockNotOwnedError` unless the caller holds the lock."""
        finish(self._release(THREADS.owner()))

    def __enter__(self) -> Self:
        finish(self._enter())
        return self

    def __exit__(self, _kind: object, raised: BaseException | None, _traceback: object) -> None:
        finish(self._exit(raised))


class _Awaiting(_Lock):
    """The owner is the task that calls a method, even if `wait_for` then runs it in another."""

    _runtime = TASKS

    def acquire(self, blocking: bool = True, timeout: Seconds | None = None) -> Flow[bool]:
        """Returns whether it got the lock. Without `blocking` it tries once."""
        return self._acquire(TASKS.owner(), self._patience(blocking, timeout))

    def extend(self) -> Flow[None]:
        """Starts the lease anew, or raises `LockLostError`."""
        return self._extend(TASKS.owner())

    def release(self) -> Flow[None]:
        """Undoes one `acquire`. Raises `LockNotOwnedError` unless the caller holds the lock."""
        return self._release(TASKS.owner())

    async def __aenter__(self) -> Self:
        await self._enter()
        return self

    async def __aexit__(self, _kind: object, raised: BaseException | None, _trace: object) -> None:
        await self._exit(raised)


class Lock(_OnOneServer[Client], _Blocking):
    """A re-entrant lock that one thread holds at a time, among all processes.

    It is taken for `lease` seconds, and with `renew` kept for as long as its thread lives.
    `on_lost` is called, on another thread, if the lease ends first. `timeout` limits the wait.
    """


class AsyncLock(_OnOneServer[AsyncClient], _Awaiting):
    """`Lock` for asyncio. A task holds it."""


class Redlock(_OnMajority[Client], _Blocking):
    """A `Lock` that is held on a majority of independent servers.

    `drift` is the share of the lease by which their clocks may run fast. A server that has not
    answered in `server_timeout` seconds counts as down.
    """


class AsyncRedlock(_OnMajority[AsyncClient], _Awaiting):
    """`Redlock` for asyncio. A task holds it."""
