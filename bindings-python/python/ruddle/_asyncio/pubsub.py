"""Subscriptions whose messages are awaited."""

from __future__ import annotations

import inspect
from collections.abc import AsyncIterator, Callable, Iterable

from ruddle._errors import ClosedError
from ruddle._loops import wait
from ruddle._subscriptions import Handler, Message, Subscriptions, deadline_after, seconds_until
from ruddle._types import Key


class AsyncPubSub(Subscriptions):
    """`PubSub` for asyncio. A handler may be a coroutine function.

    One task may subscribe while another waits, and a wait that is cancelled loses no message.
    """

    async def __aenter__(self) -> AsyncPubSub:
        return self

    async def __aexit__(self, *_exception: object) -> None:
        await self.close()

    def __aiter__(self) -> AsyncIterator[Message]:
        return self.listen()

    async def subscribe(self, *args: Key | Iterable[Key], **kwargs: Handler) -> None:
        """Listens to channels."""
        await self._confirm(self._send_subscribe("", args, kwargs))

    async def psubscribe(self, *args: Key | Iterable[Key], **kwargs: Handler) -> None:
        """Listens to every channel that matches a pattern."""
        await self._confirm(self._send_subscribe("p", args, kwargs))

    async def ssubscribe(self, *args: Key | Iterable[Key], **kwargs: Handler) -> None:
        """Listens to shard channels."""
        await self._confirm(self._send_subscribe("s", args, kwargs))

    async def unsubscribe(self, *args: Key | Iterable[Key]) -> None:
        """Stops listening to some channels, or to all."""
        await self._confirm(self._send_unsubscribe("", args))

    async def punsubscribe(self, *args: Key | Iterable[Key]) -> None:
        """Stops listening to some patterns, or to all."""
        await self._confirm(self._send_unsubscribe("p", args))

    async def sunsubscribe(self, *args: Key | Iterable[Key]) -> None:
        """Stops listening to some shard channels, or to all."""
        await self._confirm(self._send_unsubscribe("s", args))

    async def get_message(
        self, ignore_subscribe_messages: bool = False, timeout: float | None = 0.0
    ) -> Message | None:
        """Returns the next message, or None after `timeout` seconds. None waits for ever.

        Ignored confirmations are skipped. A message that went to a handler gives None.
        """
        deadline = deadline_after(timeout)
        while await wait(self._line, self._line.has_frame, seconds_until(deadline)):
            message, handler = self._take(ignore_subscribe_messages)
            if message:
                return await _deliver(message, handler)
        return None

    async def listen(self) -> AsyncIterator[Message]:
        """Yields messages until there is no subscription left, or `close` is called."""
        try:
            while await wait(self._line, self._line.has_frame, None if self.subscribed else 0):
                message, handler = self._take(False)
                if message and await _deliver(message, handler):
                    yield message
        except ClosedError:
            if not self._is_closed:
                raise

    async def close(self) -> None:
        """Ends every subscription."""
        self._close()

    async def _confirm(self, conclude: Callable[[], None]) -> None:
        await wait(self._line, self._line.is_idle)
        conclude()


async def _deliver(message: Message, handler: Handler | None) -> Message | None:
    """Returns the message, unless it has gone to a handler."""
    if handler is None:
        return message
    if inspect.isawaitable(outcome := handler(message)):
        await outcome
    return None
