"""Commands that are queued, and then awaited together."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING, Any, cast

from ruddle import _native
from ruddle._asyncio.lines import Lines, check_shareable, finish, run
from ruddle._methods import Awaited
from ruddle._pipeline import BasePipeline, Batch
from ruddle._types import Key, Later, Shaper

if TYPE_CHECKING:
    from typing_extensions import Self


class AsyncPipeline(BasePipeline):
    """Has the typed methods of a database, but queues them until `execute`. For one task.

    Between `watch` and `multi` they are awaited instead, and give their results. A type checker
    cannot know that, so typed code makes those calls on `immediate`.
    """

    def __init__(self, lines: Lines, transaction: bool) -> None:
        super().__init__(transaction)
        self._lines = lines
        self._watcher: _native.Line | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_exception: object) -> None:
        self.reset()

    @property
    def immediate(self) -> Awaited[Any]:
        """The same methods, which are always awaited and give their results."""
        methods: Any = Awaited()
        methods._run = self._run_now
        return cast("Awaited[Any]", methods)

    async def watch(self, *names: Key) -> bool:
        """Makes `execute` raise WatchError, and run nothing, if any of these keys changes first."""
        self._check_may_watch()
        words = _native.encode("WATCH", *names)
        self._watcher = self._watcher or await self._lines.take()
        return bool(await run(self._watcher, words))

    async def unwatch(self) -> bool:
        """Stops watching all keys."""
        self._watcher = None
        return True

    def reset(self) -> None:
        """Forgets the queued commands and the watched keys."""
        self._batch, self._in_multi, self._watcher = Batch(), False, None

    async def execute(self, raise_on_error: bool = True) -> list[Any]:
        """Runs the queued commands, and returns their results.

        One that fails does not stop the others. Its error is raised afterwards, or with
        `raise_on_error=False` takes the place of its result.
        """
        batch, watcher, is_atomic = self._batch, self._watcher, self._transaction or self._in_multi
        self.reset()
        for words in batch.requests:
            check_shareable(words)
        # Or a task that loops over pipelines would starve the others.
        await asyncio.sleep(0)
        line = watcher or await self._lines.take()
        line.send_all(batch.requests, is_atomic)
        await finish(line)
        replies = line.take_all(batch.are_binary(), is_atomic)
        if is_atomic or not watcher:
            self._lines.put_back(line)
        return batch.results(replies, raise_on_error, self._lines.decodes)

    def _run(self, shaper: Shaper, /, *words: object) -> Any:
        if self._watcher and not self._in_multi:
            return self._run_now(shaper, *words)
        return self._queue(shaper, words)

    def _run_now(self, shaper: Shaper, /, *words: object) -> Later[Any]:
        # Any line will do: the watch is on the keys, whoever reads them.
        request = _native.encode(*words)
        check_shareable(request)
        return self._lines.run(shaper, request)
