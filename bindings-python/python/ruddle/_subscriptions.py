"""What a subscriber keeps track of, whether it waits on a thread or in a task."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

from ruddle import _native
from ruddle._replies import text
from ruddle._words import many

Message: TypeAlias = dict[str, Any]
Handler: TypeAlias = Callable[[Message], object]


def deadline_after(timeout: float | None) -> float:
    if not isinstance(timeout, int | float | None):
        raise TypeError(f"timeout must be a number or None, not {type(timeout).__name__}")
    if timeout is not None and math.isnan(timeout):
        raise ValueError("timeout must be a number or None, not NaN")
    return _native.monotonic() + (math.inf if timeout is None else timeout)


def seconds_until(deadline: float) -> float:
    return max(deadline - _native.monotonic(), 0)


class Subscriptions:
    def __init__(self, line: _native.Line, ignore_subscribe_messages: bool) -> None:
        self._line = line
        self._is_closed = False
        self._ignore_subscribe_messages = ignore_subscribe_messages
        # By the prefix of the command that made the subscription, and its name.
        self._handlers: dict[tuple[str, bytes], Handler | None] = {}

    @property
    def subscribed(self) -> bool:
        """Whether there is any subscription."""
        return bool(self._handlers)

    def _close(self) -> None:
        self._is_closed = True
        self._handlers.clear()
        self._line.close()

    def _send_subscribe(
        self, kind: str, args: Iterable[object], handlers: Mapping[str, Handler]
    ) -> Callable[[], None]:
        """Returns what is to be called once the line is idle."""
        for channel, function in handlers.items():
            if not callable(function):
                found = type(function).__name__
                raise TypeError(f"the handler of {channel!r} must be callable, not {found}")
        plain = [name for arg in args for name in many(arg)]
        command, *names = _native.encode(f"{kind.upper()}SUBSCRIBE", *plain, *handlers)
        new = [(kind, name) for name in names if (kind, name) not in self._handlers]
        # First, since another thread may get a message before this one hears back.
        for name, handler in zip(names, [*[None] * len(plain), *handlers.values()], strict=True):
            self._handlers[kind, name] = handler

        def undo_if_refused(step: Callable[[], object]) -> None:
            try:
                step()
            except Exception:
                for subscription in new:
                    self._handlers.pop(subscription, None)
                raise

        undo_if_refused(lambda: self._line.send((command, *names)))
        return lambda: undo_if_refused(self._line.raise_refusal)

    def _send_unsubscribe(self, kind: str, args: Iterable[object]) -> Callable[[], None]:
        plain = [name for arg in args for name in many(arg)]
        command, *names = _native.encode(f"{kind.upper()}UNSUBSCRIBE", *plain)
        # First, or a listener on another thread could take the last confirmation and wait on.
        for name in names or [name for its, name in list(self._handlers) if its == kind]:
            self._handlers.pop((kind, name), None)
        self._line.send((command, *names))
        return self._line.raise_refusal

    def _take(self, ignore_subscribe_messages: bool) -> tuple[Message | None, Handler | None]:
        """Returns the next message and its handler, unless it is ignored or has been taken."""
        push = self._line.take(False)
        if isinstance(push, Exception):
            raise push
        if push is ...:
            return None, None
        event = text(push[0])
        pattern = push[1] if event == "pmessage" else None
        message = {"type": event, "pattern": pattern, "channel": push[-2], "data": push[-1]}
        if not event.endswith("message"):
            is_ignored = ignore_subscribe_messages or self._ignore_subscribe_messages
            return None if is_ignored else message, None
        name = push[1].encode() if isinstance(push[1], str) else push[1]
        return message, self._handlers.get((event.removesuffix("message"), name))
