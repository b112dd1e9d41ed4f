"""A queue of jobs that fall due. Its layout is in lua/delay_queue.lua."""

from __future__ import annotations

import math
import secrets
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from ruddle._native import monotonic
from ruddle.patterns import _checks as checks
from ruddle.patterns._checks import Item, Seconds
from ruddle.patterns._codec import JSON, Codec
from ruddle.patterns._runtime import TASKS, THREADS, Runtime, finish
from ruddle.patterns._server import AsyncClient, Client, Script, connect, key, text

C = TypeVar("C")

_SCRIPT = Script("delay_queue")
_PARTS = "waiting", "claimed", "dead", "payloads", "states", "wake"
# The start of the year 2200, up to which the script's times are exact.
_LATEST_TIMESTAMP = 7_258_118_400


@dataclass(frozen=True)
class Job:
    """`attempts` counts the claims so far. `receipt` tells this claim from the others."""

    id: str
    payload: Any
    attempts: int
    receipt: str = field(default="", repr=False)


class JobCounts(NamedTuple):
    waiting: int
    claimed: int
    dead: int


class _DelayQueue(Generic[C]):
    _runtime: ClassVar[Runtime]

    def __init__(
        self,
        client: C,
        name: str,
        *,
        ack_timeout: Seconds = 30,
        max_attempts: int = 5,
        codec: Codec = JSON,
    ) -> None:
        self._server = connect(client, self._runtime)
        self.name = checks.name(name)
        self._ack_timeout_ms = checks.milliseconds("ack_timeout", ack_timeout)
        self._max_attempts = checks.count("max_attempts", max_attempts)
        checks.codec(codec)
        self._codec = codec
        self._keys = [f"{key('queue', self.name)}:{part}" for part in _PARTS]

    async def _run(self, *args: object) -> Any:
        return await self._server.run(_SCRIPT, self._keys, *args)

    def _job(self, reply: list[Any], receipt: str = "") -> Job:
        attempts, id, payload = reply
        try:
            payload = self._codec.loads(payload)
        except Exception as error:
            # Such a job ends as a dead letter, and must not hide the others there.
            if receipt:
                raise ValueError(f"the codec cannot read the job {text(id)!r}") from error
        return Job(text(id), payload, attempts, receipt)

    async def _put(
        self, payload: object, delay: Seconds, at: datetime | float | None, id: Item | None
    ) -> str:
        delay_ms = checks.milliseconds("delay", delay, 0)
        at_ms: int | str = ""
        if at is not None:
            if delay_ms:
                raise ValueError("give delay or at, not both")
            timestamp = at.timestamp() if isinstance(at, datetime) else at
            at_ms = math.ceil(checks.number("at", timestamp, 0, _LATEST_TIMESTAMP) * 1000)
        id = secrets.token_hex(16) if id is None else checks.name(id, "id")
        await self._run("put", id, self._codec.dumps(payload), delay_ms, at_ms)
        return id

    async def _claim(self, timeout: Seconds | None) -> Job | None:
        deadline = monotonic() + checks.patience(timeout)
        receipt = secrets.token_hex(16)
        has_waited = False

        async def unclaim(reply: list[Any]) -> None:
            if reply[0]:
                await self._run("unclaim", reply[1], receipt)

        while True:
            is_last = monotonic() >= deadline
            terms = self._ack_timeout_ms, self._max_attempts, int(is_last and has_waited)
            reply = await self._runtime.carry(self._run("claim", receipt, *terms), unclaim)
            if reply[0]:
                return self._job(reply, receipt)
            if is_last:
                return None
            due_in = math.inf if reply[1] < 0 else reply[1] / 1000
            await self._server.wait(self._keys[-1], min(due_in, deadline - monotonic()))
            has_waited = True

    async def _on_claim(self, step: str, job: Job, *args: object) -> bool:
        if not isinstance(job, Job):
            raise checks.wrong_type("job", "a Job that claim returned", job)
        return bool(await self._run(step, job.id, job.receipt, *args))

    async def _on_id(self, step: str, id: Item) -> bool:
        return bool(await self._run(step, checks.name(id, "id")))

    async def _dead_letters(self, start: int, count: int) -> list[Job]:
        last = checks.count("start", start, 0) + checks.count("count", count) - 1
        return [self._job(reply) for reply in await self._run("dead_letters", start, last)]


class DelayQueue(_DelayQueue[Client]):
    """Jobs that each go to one worker when they are due.

    A job that is not acknowledged in `ack_timeout` seconds is given out again, and after
    `max_attempts` it becomes a dead letter. Both are the settings of the worker that claimed it.
    """

    _runtime = THREADS

    def put(
        self,
        payload: object,
        *,
        delay: Seconds = 0,
        at: datetime | float | None = None,
        id: Item | None = None,
    ) -> str:
        """Adds a job, and returns its id. If the queue has one of that `id`, nothing changes."""
        return finish(self._put(payload, delay, at, id))

    def cancel(self, id: Item) -> bool:
        """Removes a job or a dead letter. False if there is none, or a worker has it."""
        return finish(self._on_id("cancel", id))

    def claim(self, timeout: Seconds | None = None) -> Job | None:
        """Waits for the job that is due first. Returns None after `timeout`, which may be 0."""
        return finish(self._claim(timeout))

    def ack(self, job: Job) -> bool:
        """Removes a job that is done. False if it has been cancelled or claimed again since."""
        return finish(self._on_claim("ack", job))

    def extend(self, job: Job) -> bool:
        """Starts the job's `ack_timeout` anew. False as for `ack`."""
        return finish(self._on_claim("extend", job, self._ack_timeout_ms))

    def retry(self, job: Job, *, delay: Seconds = 0) -> bool:
        """Ends this attempt as failed. False as for `ack`."""
        return finish(self._on_claim("retry", job, checks.milliseconds("delay", delay, 0)))

    def dead_letters(self, start: int = 0, count: int = 100) -> list[Job]:
        """Returns a page of the jobs that have run out of attempts, oldest first."""
        return finish(self._dead_letters(start, count))

    def revive(self, id: Item) -> bool:
        """Makes a dead letter due, with all its attempts. False if there is none."""
        return finish(self._on_id("revive", id))

    def counts(self) -> JobCounts:
        """Returns how many jobs there are in each state."""
        return JobCounts(*finish(self._run("counts")))


class AsyncDelayQueue(_DelayQueue[AsyncClient]):
    """`DelayQueue` for asyncio."""

    _runtime = TASKS

    async def put(
        self,
        payload: object,
        *,
        delay: Seconds = 0,
        at: datetime | float | None = None,
        id: Item | None = None,
    ) -> str:
        return await self._put(payload, delay, at, id)

    async def cancel(self, id: Item) -> bool:
        return await self._on_id("cancel", id)

    async def claim(self, timeout: Seconds | None = None) -> Job | None:
        return await self._claim(timeout)

    async def ack(self, job: Job) -> bool:
        return await self._on_claim("ack", job)

    async def extend(self, job: Job) -> bool:
        return await self._on_claim("extend", job, self._ack_timeout_ms)

    async def retry(self, job: Job, *, delay: Seconds = 0) -> bool:
        return await self._on_claim("retry", job, checks.milliseconds("delay", delay, 0))

    async def dead_letters(self, start: int = 0, count: int = 100) -> list[Job]:
        return await self._dead_letters(start, count)

    async def revive(self, id: Item) -> bool:
        return await self._on_id("revive", id)

    async def counts(self) -> JobCounts:
        return JobCounts(*await self._run("counts"))
