"""Subscriptions, and the messages that they bring."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

from ruddle import _native
from ruddle._errors import ClosedError, PanicError
from ruddle._replies import text
from ruddle._types import Key
from ruddle._words import many

Message: TypeAlias = dict[str, Any]
Handler: TypeAlias = Callable[[Message], object]
ExceptionHandler: TypeAlias = Callable[[Exception, "PubSub", "PubSubThread"], object]

# How soon a waiting thread notices a signal, or lets another thread subscribe.
_SLICE_SECONDS = 0.05


class PubSub:
    """A connection that listens to channels. Any thread may use it, while another waits on it.

    A message is a dict of `type`, `pattern`, `channel` and `data`. A channel that is subscribed to
    as a keyword has its messages passed to that function instead of returned.
    """

    def __init__(self, connection: _native.Connection, ignore_subscribe_messages: bool) -> None:
        self._connection: _native.Connection | None = connection
        self._ignore_subscribe_messages = ignore_subscribe_messages
        # By the prefix of the command that made the subscription, and its name.
        self._handlers: dict[tuple[str, bytes], Handler | None] = {}
        self._lock = threading.RLock()
        self._next_in_line = threading.RLock()

    def __enter__(self) -> PubSub:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    @property
    def subscribed(self) -> bool:
        """Whether there is any subscription."""
        return bool(self._handlers)

    def subscribe(self, *args: Key | Iterable[Key], **kwargs: Handler) -> None:
        """Listens to channels."""
        self._subscribe("", args, kwargs)

    def psubscribe(self, *args: Key | Iterable[Key], **kwargs: Handler) -> None:
        """Listens to every channel that matches a pattern."""
        self._subscribe("p", args, kwargs)

    def ssubscribe(self, *args: Key | Iterable[Key], **kwargs: Handler) -> None:
        """Listens to shard channels."""
        self._subscribe("s", args, kwargs)

    def unsubscribe(self, *args: Key | Iterable[Key]) -> None:
        """Stops listening to some channels, or to all."""
        self._unsubscribe("", args)

    def punsubscribe(self, *args: Key | Iterable[Key]) -> None:
        """Stops listening to some patterns, or to all."""
        self._unsubscribe("p", args)

    def sunsubscribe(self, *args: Key | Iterable[Key]) -> None:
        """Stops listening to some shard channels, or to all."""
        self._unsubscribe("s", args)

    def get_message(
        self, ignore_subscribe_messages: bool = False, timeout: float | None = 0.0
    ) -> Message | None:
        """Returns the next message, or None after `timeout` seconds. None waits for ever.

        Ignored confirmations are skipped. A message that went to a handler gives None.
        """
        if not isinstance(timeout, int | float | None):
            raise TypeError(f"timeout must be a number or None, not {type(timeout).__name__}")
        if timeout is not None and math.isnan(timeout):
            raise ValueError("timeout must be a number or None, not NaN")
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        while True:
            left = max(deadline - time.monotonic(), 0)
            with self._turn() as connection:
                push = connection.next_push(min(left, _SLICE_SECONDS))
            if push is None:
                if not left:
                    return None
            elif message := self._deliver(push, ignore_subscribe_messages):
                return message
            elif text(push[0]).endswith("message"):
                return None

    def listen(self) -> Iterator[Message]:
        """Yields messages until there is no subscription left, or `close` is called."""
        while self._connection:
            # Read first, so that the confirmations of the last unsubscription are still given.
            was_subscribed = self.subscribed
            try:
                with self._turn() as connection:
                    push = connection.next_push(_SLICE_SECONDS if was_subscribed else 0)
            except ClosedError:
                if self._connection:
                    raise
                return
            if push is None and not was_subscribed:
                return
            if push and (message := self._deliver(push, False)):
                yield message

    def run_in_thread(
        self,
        sleep_time: float = 0.0,
        daemon: bool = False,
        exception_handler: ExceptionHandler | None = None,
    ) -> PubSubThread:
        """Passes messages to their handlers on a new thread, until its `stop`.

        The thread sleeps until there is a message, whatever redis-py's `sleep_time` is.
        """
        for (_, name), handler in self._handlers.items():
            if handler is None:
                raise ValueError(f"{text(name)!r} has no handler, so its messages would be lost")
        thread = PubSubThread(self, daemon, exception_handler)
        thread.start()
        return thread

    def close(self) -> None:
        """Ends every subscription."""
        with self._next_in_line, self._lock:
            self._connection = None
            self._handlers.clear()

    @contextmanager
    def _turn(self) -> Iterator[_native.Connection]:
        # With the one lock, a thread that waits in a loop would take it back before others could.
        with self._next_in_line:
            self._lock.acquire()
        try:
            if self._connection is None:
                raise ClosedError("the subscription is closed")
            yield self._connection
        finally:
            self._lock.release()

    def _subscribe(self, kind: str, args: Iterable[object], handlers: dict[str, Handler]) -> None:
        for channel, function in handlers.items():
            if not callable(function):
                found = type(function).__name__
                raise TypeError(f"the handler of {channel!r} must be callable, not {found}")
        plain = [name for arg in args for name in many(arg)]
        command, *names = _native.encode(f"{kind.upper()}SUBSCRIBE", *plain, *handlers)
        with self._turn() as connection:
            connection.run(None, command, *names)
            for name, handler in zip(
                names, [*[None] * len(plain), *handlers.values()], strict=True
            ):
                self._handlers[kind, name] = handler

    def _unsubscribe(self, kind: str, args: Iterable[object]) -> None:
        plain = [name for arg in args for name in many(arg)]
        command, *names = _native.encode(f"{kind.upper()}UNSUBSCRIBE", *plain)
        with self._turn() as connection:
            connection.run(None, command, *names)
            for name in names or [name for its_kind, name in self._handlers if its_kind == kind]:
                self._handlers.pop((kind, name), None)

    def _deliver(self, push: list[Any], ignore_subscribe_messages: bool) -> Message | None:
        """None if the push is ignored, or went to a handler."""
        event = text(push[0])
        pattern = push[1] if event == "pmessage" else None
        message = {"type": event, "pattern": pattern, "channel": push[-2], "data": push[-1]}
        if not event.endswith("message"):
            return None if ignore_subscribe_messages or self._ignore_subscribe_messages else message
        name = push[1].encode() if isinstance(push[1], str) else push[1]
        if handler := self._handlers.get((event.removesuffix("message"), name)):
            handler(message)
            return None
        return message


class PubSubThread(threading.Thread):
    """What `run_in_thread` returns. It ends when it is stopped, or its database is closed."""

    def __init__(self, pubsub: PubSub, daemon: bool, on_error: ExceptionHandler | None) -> None:
        super().__init__(daemon=daemon)
        self.pubsub = pubsub
        self._on_error = on_error

    def run(self) -> None:
        with self.pubsub:
            while True:
                try:
                    self.pubsub.get_message(ignore_subscribe_messages=True, timeout=None)
                except ClosedError:
                    return
                except Exception as error:
                    # After a panic every call fails at once, so carrying on would spin.
                    if self._on_error is None or isinstance(error, PanicError):
                        raise
                    self._on_error(error, self.pubsub, self)

    def stop(self) -> None:
        """Ends the subscriptions, and so the thread."""
        self.pubsub.close()
