"""Subscriptions, and the messages that they bring."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

from ruddle._errors import ClosedError, PanicError
from ruddle._replies import text
from ruddle._subscriptions import Handler, Message, Subscriptions, deadline_after, seconds_until
from ruddle._types import Key
from ruddle._waiting import wait

ExceptionHandler: TypeAlias = Callable[[Exception, "PubSub", "PubSubThread"], object]


class PubSub(Subscriptions):
    """A connection that listens to channels. Any thread may use it, while another waits on it.

    A message is a dict of `type`, `pattern`, `channel` and `data`. A channel that is subscribed to
    as a keyword has its messages passed to that function instead of returned.
    """

    def __enter__(self) -> PubSub:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def subscribe(self, *args: Key | Iterable[Key], **kwargs: Handler) -> None:
        """Listens to channels."""
        self._confirm(self._send_subscribe("", args, kwargs))

    def psubscribe(self, *args: Key | Iterable[Key], **kwargs: Handler) -> None:
        """Listens to every channel that matches a pattern."""
        self._confirm(self._send_subscribe("p", args, kwargs))

    def ssubscribe(self, *args: Key | Iterable[Key], **kwargs: Handler) -> None:
        """Listens to shard channels."""
        self._confirm(self._send_subscribe("s", args, kwargs))

    def unsubscribe(self, *args: Key | Iterable[Key]) -> None:
        """Stops listening to some channels, or to all."""
        self._confirm(self._send_unsubscribe("", args))

    def punsubscribe(self, *args: Key | Iterable[Key]) -> None:
        """Stops listening to some patterns, or to all."""
        self._confirm(self._send_unsubscribe("p", args))

    def sunsubscribe(self, *args: Key | Iterable[Key]) -> None:
        """Stops listening to some shard channels, or to all."""
        self._confirm(self._send_unsubscribe("s", args))

    def get_message(
        self, ignore_subscribe_messages: bool = False, timeout: float | None = 0.0
    ) -> Message | None:
        """Returns the next message, or None after `timeout` seconds. None waits for ever.

        Ignored confirmations are skipped. A message that went to a handler gives None.
        """
        deadline = deadline_after(timeout)
        while wait(self._line, self._line.has_frame, seconds_until(deadline)):
            message, handler = self._take(ignore_subscribe_messages)
            if message and handler:
                handler(message)
                return None
            if message:
                return message
        return None

    def listen(self) -> Iterator[Message]:
        """Yields messages until there is no subscription left, or `close` is called."""
        try:
            # With none left, the confirmations of the last unsubscription are still given.
            while wait(self._line, self._line.has_frame, None if self.subscribed else 0):
                message, handler = self._take(False)
                if message and handler:
                    handler(message)
                elif message:
                    yield message
        except ClosedError:
            if not self._is_closed:
                raise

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
        self._close()

    def _confirm(self, conclude: Callable[[], None]) -> None:
        wait(self._line, self._line.is_idle)
        conclude()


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
