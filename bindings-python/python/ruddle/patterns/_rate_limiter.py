"""Rate limiters. The algorithms are in lua/rate_limiter.lua."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar, Generic, Literal, TypeAlias, TypeVar, get_args

from ruddle.patterns import _checks as checks
from ruddle.patterns._checks import Item, Seconds
from ruddle.patterns._runtime import TASKS, THREADS, Runtime, finish
from ruddle.patterns._server import AsyncClient, Client, Script, connect, key

C = TypeVar("C")
Algorithm: TypeAlias = Literal["sliding_window", "fixed_window", "funnel"]

_SCRIPT = Script("rate_limiter")


@dataclass(frozen=True)
class Decision:
    """True if the call is allowed. If it is not, it would be in `retry_after` seconds."""

    allowed: bool
    remaining: int
    retry_after: float

    def __bool__(self) -> bool:
        return self.allowed


class _RateLimiter(Generic[C]):
    _runtime: ClassVar[Runtime]

    def __init__(
        self,
        client: C,
        name: str,
        limit: int,
        period: Seconds,
        *,
        algorithm: Algorithm = "sliding_window",
        burst: int | None = None,
    ) -> None:
        self._server = connect(client, self._runtime)
        self.name = checks.name(name)
        if algorithm not in get_args(Algorithm):
            raise ValueError(f"algorithm must be one of {get_args(Algorithm)}, not {algorithm!r}")
        if burst is not None and algorithm != "funnel":
            raise ValueError("burst needs algorithm='funnel'")
        self._algorithm = algorithm
        self._limit = checks.count("limit", limit)
        self._period_ms = checks.milliseconds("period", period)
        self._burst = self._limit if burst is None else checks.count("burst", burst)
        if self._burst / self._limit * self._period_ms > checks.MAX_SECONDS * 1000:
            raise ValueError("burst must drain within 100 years")

    def _keys(self, subject: Item) -> list[str]:
        base = key("rate", self.name, checks.item("subject", subject))
        return [f"{base}:{self._algorithm}:{self._period_ms}"]

    async def _decide(self, subject: Item, cost: int, spends: bool) -> Decision:
        rule = self._algorithm, self._limit, self._period_ms, self._burst
        request = checks.count("cost", cost, most=self._burst), int(spends)
        reply = await self._server.run(_SCRIPT, self._keys(subject), *rule, *request)
        return Decision(bool(reply[0]), reply[1], reply[2] / 1000)

    async def _reset(self, subject: Item) -> None:
        await self._server.call("unlink", *self._keys(subject))


class RateLimiter(_RateLimiter[Client]):
    """Allows each subject `limit` calls in `period` seconds.

    `sliding_window` holds for every span of that length. `fixed_window` counts from a first call
    until the period is over. `funnel` allows `burst` calls at once, and refills at an even rate.
    """

    _runtime = THREADS

    def hit(self, subject: Item = "", *, cost: int = 1) -> Decision:
        """Counts a call as `cost` calls, if it is allowed."""
        return finish(self._decide(subject, cost, spends=True))

    def peek(self, subject: Item = "", *, cost: int = 1) -> Decision:
        """Says whether a call would be allowed, and counts nothing."""
        return finish(self._decide(subject, cost, spends=False))

    def reset(self, subject: Item = "") -> None:
        """Forgets the subject's calls."""
        finish(self._reset(subject))


class AsyncRateLimiter(_RateLimiter[AsyncClient]):
    """`RateLimiter` for asyncio."""

    _runtime = TASKS

    async def hit(self, subject: Item = "", *, cost: int = 1) -> Decision:
        return await self._decide(subject, cost, spends=True)

    async def peek(self, subject: Item = "", *, cost: int = 1) -> Decision:
        return await self._decide(subject, cost, spends=False)

    async def reset(self, subject: Item = "") -> None:
        await self._reset(subject)
