"""Commands that are queued, and then run together."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, cast

from ruddle import _native, _watches
from ruddle._errors import Error, ResponseError, WatchError
from ruddle._methods import Methods, Queued
from ruddle._replies import is_binary, shape, text
from ruddle._types import Key, Shaper, Value

if TYPE_CHECKING:
    from typing_extensions import Self


class Batch:
    """The commands that a pipeline has queued."""

    def __init__(self) -> None:
        self.requests: list[list[bytes]] = []
        self.shapers: list[Shaper] = []

    def are_binary(self) -> list[bool]:
        return [is_binary(shaper) for shaper in self.shapers]

    def results(self, replies: list[Any] | None, raise_on_error: bool, decodes: bool) -> list[Any]:
        if replies is None:
            raise WatchError("a watched key has changed")
        results = []
        for shaper, reply in zip(self.shapers, replies, strict=True):
            has_failed = isinstance(reply, ResponseError)
            if has_failed and raise_on_error:
                raise reply
            results.append(reply if has_failed else shape(shaper, reply, decodes))
        return results


class BasePipeline(Queued):
    def __init__(self, transaction: bool) -> None:
        self._transaction = transaction
        self._batch = Batch()
        self._in_multi = False

    def __len__(self) -> int:
        return len(self._batch.requests)

    def __bool__(self) -> bool:
        return True

    def call(self, command: Key, /, *args: Value) -> Self:
        """Queues any command. Its result has RESP3's types."""
        return self._run(None, command, *args)

    def multi(self) -> None:
        """Starts queueing a transaction, after `watch` and the reads that it depends on."""
        if self._in_multi or len(self):
            raise Error("multi() must come once, and before the commands that it queues")
        self._in_multi = True

    def _check_may_watch(self) -> None:
        if self._in_multi:
            raise Error("watch() cannot follow multi()")

    def _queue(self, shaper: Shaper, words: tuple[object, ...]) -> Self:
        self._batch.requests.append(_native.encode(*words))
        self._batch.shapers.append(shaper)
        return self


class Pipeline(BasePipeline):
    """Has the typed methods of a database, but queues them until `execute`. For one thread.

    Between `watch` and `multi` they run at once instead, and return their results. A type checker
    cannot know that, so typed code makes those calls on `immediate`.
    """

    def __init__(self, database: _native.Database, transaction: bool) -> None:
        super().__init__(transaction)
        self._database = database
        # A connection of its own, or another transaction on this thread would end the watch.
        self._watcher: _native.Connection | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.reset()

    @property
    def immediate(self) -> Methods[Any]:
        """The same methods, which always run at once and return their results."""
        methods: Any = Methods()
        methods._run = (self._watcher or self._database._thread_connection()).run
        return cast("Methods[Any]", methods)

    def watch(self, *names: Key) -> bool:
        """Makes `execute` raise WatchError, and run nothing, if any of these keys changes first."""
        self._check_may_watch()
        if self._watcher is None:
            client = text(self._database.call("CLIENT", "INFO"))
            self._watcher = self._database._connect()
            self._watcher.run(None, "SELECT", client.split(" db=")[1].split()[0])
        return bool(self._watcher.run(None, "WATCH", *names))

    def unwatch(self) -> bool:
        """Stops watching all keys."""
        self._watcher = None
        return True

    def reset(self) -> None:
        """Forgets the queued commands and the watched keys."""
        self._batch, self._in_multi, self._watcher = Batch(), False, None

    def execute(self, raise_on_error: bool = True) -> list[Any]:
        """Runs the queued commands, and returns their results.

        One that fails does not stop the others. Its error is raised afterwards, or with
        `raise_on_error=False` takes the place of its result.
        """
        batch, is_atomic = self._batch, self._transaction or self._in_multi
        connection = self._watcher or self._database._thread_connection()
        if is_atomic and not self._watcher:
            _watches.restore(connection)
        self.reset()
        replies = connection.run_all(batch.requests, batch.are_binary(), is_atomic)
        return batch.results(replies, raise_on_error, self._database._decodes)

    def _run(self, shaper: Shaper, /, *words: object) -> Any:
        if self._watcher and not self._in_multi:
            return self._watcher.run(shaper, *words)
        return self._queue(shaper, words)
