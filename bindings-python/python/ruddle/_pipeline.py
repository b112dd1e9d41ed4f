"""Commands that are queued, and then run together."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ruddle import _native, _watches
from ruddle._errors import Error, ResponseError, WatchError
from ruddle._replies import text
from ruddle._types import Key, Shaper, Value

if TYPE_CHECKING:

    class _Methods:
        """They take what Database's take, but return the pipeline while it is queueing."""

        def __getattr__(self, name: str) -> Callable[..., Any]: ...

else:
    from ruddle._methods import Methods as _Methods


class Pipeline(_Methods):
    """Has the typed methods of a database, but queues them until `execute`. For one thread.

    Between `watch` and `multi` they run at once instead, and return their results.
    """

    def __init__(self, database: _native.Database, transaction: bool) -> None:
        self._database = database
        self._transaction = transaction
        self._queue: list[tuple[Shaper, list[bytes]]] = []
        self._in_multi = False
        # A connection of its own, or another transaction on this thread would end the watch.
        self._watcher: _native.Connection | None = None

    def __enter__(self) -> Pipeline:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.reset()

    def __len__(self) -> int:
        return len(self._queue)

    def __bool__(self) -> bool:
        return True

    def call(self, command: Key, /, *args: Value) -> Any:
        """Queues any command. Its result has RESP3's types."""
        return self._run(None, command, *args)

    def watch(self, *names: Key) -> bool:
        """Makes `execute` raise WatchError, and run nothing, if any of these keys changes first."""
        if self._in_multi:
            raise Error("watch() cannot follow multi()")
        if self._watcher is None:
            client = text(self._database.call("CLIENT", "INFO"))
            self._watcher = self._database._connect()
            self._watcher.run(None, "SELECT", client.split(" db=")[1].split()[0])
        return bool(self._watcher.run(None, "WATCH", *names))

    def unwatch(self) -> bool:
        """Stops watching all keys."""
        self._watcher = None
        return True

    def multi(self) -> None:
        """Starts queueing a transaction, after `watch` and the reads that it depends on."""
        if self._in_multi or self._queue:
            raise Error("multi() must come once, and before the commands that it queues")
        self._in_multi = True

    def reset(self) -> None:
        """Forgets the queued commands and the watched keys."""
        self._queue, self._in_multi, self._watcher = [], False, None

    def execute(self, raise_on_error: bool = True) -> list[Any]:
        """Runs the queued commands, and returns their results.

        One that fails does not stop the others. Its error is raised afterwards, or with
        `raise_on_error=False` takes the place of its result.
        """
        queue, is_atomic = self._queue, self._transaction or self._in_multi
        connection = self._watcher or self._database._thread_connection()
        if is_atomic and not self._watcher:
            _watches.restore(connection)
        self.reset()
        requests = [(shaper is bytes, words) for shaper, words in queue]
        replies = connection.run_all(requests, is_atomic)
        if replies is None:
            raise WatchError("a watched key has changed")
        results = []
        for (shaper, _), reply in zip(queue, replies, strict=True):
            has_failed = isinstance(reply, ResponseError)
            if has_failed and raise_on_error:
                raise reply
            is_final = has_failed or shaper is bytes
            results.append(reply if is_final or shaper is None else shaper(reply))
        return results

    def _run(self, shaper: Shaper, /, *words: object) -> Any:
        if self._watcher and not self._in_multi:
            return self._watcher.run(shaper, *words)
        self._queue.append((shaper, _native.encode(*words)))
        return self
