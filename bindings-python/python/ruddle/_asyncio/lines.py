"""Running commands for tasks. A call has a line to itself, so one that waits holds up no other."""

from __future__ import annotations

from typing import Any

from ruddle import _loops, _native
from ruddle._errors import ResponseError
from ruddle._native import Line
from ruddle._replies import is_binary, shape
from ruddle._types import Shaper

# Any more that a burst of waiting calls has opened are closed afterwards.
_MOST_IDLE = 32

# They would change one line, where the next call may get another.
_REMEDIES = {
    name.encode(): remedy
    for names, remedy in [
        ("SELECT", "the database's select()"),
        ("MULTI,EXEC,DISCARD,WATCH,UNWATCH", "the methods of pipeline()"),
        ("SUBSCRIBE,PSUBSCRIBE,SSUBSCRIBE,UNSUBSCRIBE,PUNSUBSCRIBE,SUNSUBSCRIBE", "pubsub()"),
        ("AUTH,HELLO,MONITOR,QUIT,RESET,CLIENT REPLY,CLIENT TRACKING", "sync.async_redis()"),
    ]
    for name in names.split(",")
}


def check_shareable(words: list[bytes]) -> None:
    name = words[0].upper()
    if name == b"CLIENT":
        name = b" ".join(words[:2]).upper()
    if remedy := _REMEDIES.get(name):
        raise ValueError(f"{name.decode()} would change a connection that is shared: use {remedy}")


async def finish(line: Line) -> None:
    """Waits for every reply. If it does not get them, nothing is taken, and the line is closed."""
    try:
        await _loops.wait(line, line.is_idle)
    except GeneratorExit:
        raise
    except BaseException:
        await _loops.close(line)
        raise


async def run(line: Line, words: list[bytes], is_binary: bool = False) -> Any:
    line.send(tuple(words))
    if not line.is_idle():
        await finish(line)
    reply = line.take(is_binary)
    if isinstance(reply, ResponseError):
        raise reply
    return reply


class Lines:
    """Lines that have selected the same database."""

    def __init__(self, database: _native.Database, index: bytes = b"0") -> None:
        self._database = database
        self._index = index
        self.decodes = database._decodes
        self._idle: list[Line] = []

    async def take(self) -> Line:
        while self._idle:
            if not (line := self._idle.pop()).is_cut():
                return line
        line = self._database._line(_loops.PATIENCE_SECONDS)
        if self._index != b"0":
            await run(line, [b"SELECT", self._index])
        return line

    def put_back(self, line: Line) -> None:
        if len(self._idle) < _MOST_IDLE:
            self._idle.append(line)

    async def run(self, shaper: Shaper, words: list[bytes]) -> Any:
        line = await self.take()
        try:
            reply = await run(line, words, is_binary(shaper))
        except ResponseError:
            self.put_back(line)
            raise
        self.put_back(line)
        return shape(shaper, reply, self.decodes)
