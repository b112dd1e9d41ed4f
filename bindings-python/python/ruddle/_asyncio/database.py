"""A database whose methods are awaited."""

from __future__ import annotations

import asyncio
import inspect
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from json import JSONDecoder, JSONEncoder
from typing import TYPE_CHECKING, Any

from ruddle import _loops, _native
from ruddle._asyncio.lines import Lines, check_shareable
from ruddle._asyncio.pipeline import AsyncPipeline
from ruddle._asyncio.pubsub import AsyncPubSub
from ruddle._asyncio.script import AsyncScript
from ruddle._database import Database
from ruddle._documents import AwaitedDocuments
from ruddle._errors import WatchError
from ruddle._json import Codec
from ruddle._methods import Awaited
from ruddle._types import Key, Later, S, Shaper, Value

if TYPE_CHECKING:
    from typing_extensions import Self

# A call that is answered at once need not suspend. One in so many does, or a task that makes
# nothing but such calls would starve the others.
_CALLS_PER_TURN = 64


class AsyncDatabase(Awaited[S]):
    """A database for asyncio, as `ruddle.open_async` and `Database.as_async` return it.

    Any number of tasks may share it, on any event loops. A blocking command holds up no other, and
    takes nothing if it is cancelled. `select` applies to every later call of this object.
    """

    def __init__(self, database: Database[S]) -> None:
        self.sync: Database[S] = database
        """The same database with plain methods, such as `advance`, `listen` and `async_redis`."""
        self._lines = Lines(database)
        self._calls = 0

    async def __aenter__(self) -> Self:
        self.sync._check_open()
        return self

    async def __aexit__(self, *_exception: object) -> None:
        await self.close()

    def __repr__(self) -> str:
        return repr(self.sync).replace("Database", "AsyncDatabase", 1)

    async def close(self) -> None:
        """Saves what is not yet on disk, and closes the database, for `sync` too."""
        if self.sync._folder is None:
            return self.sync.close()
        await asyncio.to_thread(self.sync.close)

    def call(self, command: Key, /, *args: Value) -> Later[Any]:
        """Runs any command, and returns bytes, int, float, bool, None, a list, a dict or a set.

        A command that changes its connection, such as MULTI or SUBSCRIBE, raises ValueError.
        """
        words: list[bytes] = _native.encode(command, *args)
        words[0] = words[0].upper()
        if words[0] != b"SELECT":
            check_shareable(words)
        return self._run_words(None, words)

    def json(
        self, encoder: JSONEncoder | None = None, decoder: JSONDecoder | None = None
    ) -> AwaitedDocuments[S]:
        """As `Database.json`."""
        documents: AwaitedDocuments[S] = AwaitedDocuments()
        documents._run, documents._codec = self._run, Codec(encoder, decoder)
        return documents

    def pipeline(self, transaction: bool = True) -> AsyncPipeline:
        """Returns a queue of commands, which run as one unless `transaction` is false."""
        return AsyncPipeline(self._lines, transaction)

    async def transaction(
        self,
        func: Callable[[AsyncPipeline], Any],
        *watches: Key,
        value_from_callable: bool = False,
        watch_delay: float | None = None,
    ) -> Any:
        """Calls `func` with a pipeline that watches keys, and executes it, until none has changed.

        Returns the commands' results, or with `value_from_callable` what `func` returned.
        """
        while True:
            async with self.pipeline() as pipeline:
                with suppress(WatchError):
                    if watches:
                        await pipeline.watch(*watches)
                    value = func(pipeline)
                    value = await value if inspect.isawaitable(value) else value
                    results = await pipeline.execute()
                    return value if value_from_callable else results
            await _loops.outwait(asyncio.Future(), watch_delay or 0)

    def pubsub(self, ignore_subscribe_messages: bool = False) -> AsyncPubSub:
        """Returns a connection for subscribing to channels."""
        return AsyncPubSub(self.sync._line(_loops.PATIENCE_SECONDS), ignore_subscribe_messages)

    def register_script(self, script: Key) -> AsyncScript:
        """Returns a Lua script as a coroutine function."""
        return AsyncScript(self, script)

    def scan_iter(
        self, match: Key | None = None, count: int | None = None, _type: str | None = None
    ) -> AsyncIterator[S]:
        """Yields the keys, a page at a time."""
        return _items(lambda cursor: self.scan(cursor, match, count, _type))

    def sscan_iter(
        self, name: Key, match: Key | None = None, count: int | None = None
    ) -> AsyncIterator[S]:
        """Yields the members of a set."""
        return _items(lambda cursor: self.sscan(name, cursor, match, count))

    def hscan_iter(
        self,
        name: Key,
        match: Key | None = None,
        count: int | None = None,
        no_values: bool | None = None,
    ) -> AsyncIterator[Any]:
        """Yields the fields of a hash, each paired with its value unless `no_values`."""
        return _items(lambda cursor: self.hscan(name, cursor, match, count, no_values))

    def zscan_iter(
        self,
        name: Key,
        match: Key | None = None,
        count: int | None = None,
        score_cast_func: Callable[[Any], Any] = float,
    ) -> AsyncIterator[tuple[S, Any]]:
        """Yields the members of a sorted set, each paired with its score."""
        return _items(lambda cursor: self.zscan(name, cursor, match, count, score_cast_func))

    def _run(self, shaper: Shaper, /, *words: object) -> Any:
        # Encoded now, so that a wrong type is raised by the call, and later changes do not count.
        return self._run_words(shaper, _native.encode(*words))

    async def _run_words(self, shaper: Shaper, words: list[bytes]) -> Any:
        self._calls += 1
        if self._calls % _CALLS_PER_TURN == 0:
            # Before the command, so that a cancellation here loses nothing.
            await asyncio.sleep(0)
        if words[0] != b"SELECT":
            return await self._lines.run(shaper, words)
        result = await Lines(self.sync).run(shaper, words)
        self._lines = Lines(self.sync, words[1])
        return result


async def _items(scan: Callable[[int], Later[tuple[int, Any]]]) -> AsyncIterator[Any]:
    cursor = None
    while cursor != 0:
        cursor, page = await scan(cursor or 0)
        for item in page.items() if isinstance(page, dict) else page:
            yield item
