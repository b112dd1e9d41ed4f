"""The methods of a database and of a pipeline that are more than one command's words."""

from __future__ import annotations

from collections.abc import Iterable
from json import JSONDecoder, JSONEncoder
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from ruddle._commands import AllCommands
from ruddle._documents import Documents
from ruddle._json import Codec
from ruddle._types import Key, Later, Runner, S, Value
from ruddle._words import many, option

R = TypeVar("R")


class Methods(AllCommands[S]):
    def mget(self, keys: Key | Iterable[Key], *args: Key) -> list[S | None]:
        """Returns several strings.

        Args:
            keys: The keys.
            *args: More keys.

        Returns:
            For each key, its string or None.
        """
        names: Any = many(keys, *args)
        # Redis refuses an empty list, but redis-py does not. A pipeline needs a reply in its place.
        found: Any = super().mget(names) if names else self._run(lambda _: [], "PING")
        return cast("list[S | None]", found)

    def bitfield(self, key: Key, default_overflow: str | None = None) -> BitField[list[int | None]]:
        """Starts a BITFIELD command: `db.bitfield("k").incrby("u8", 0, 1).execute()`."""
        return BitField(self, key, default_overflow)

    def json(
        self, encoder: JSONEncoder | None = None, decoder: JSONDecoder | None = None
    ) -> Documents[S]:
        """JSON: returns an object with a method for each JSON command.

        Args:
            encoder: What writes values, in place of the `json` module's own.
            decoder: What reads them.
        """
        documents: Documents[S] = Documents()
        documents._run, documents._codec = self._run, Codec(encoder, decoder)
        return documents


if TYPE_CHECKING:
    from typing_extensions import Self

    from ruddle import _awaited_commands, _queued_commands

    class Awaited(_awaited_commands.AllCommands[S]):
        """`Methods` on a class whose `_run` returns a coroutine."""

        def bitfield(
            self, key: Key, default_overflow: str | None = None
        ) -> BitField[Later[list[int | None]]]: ...

    class Queued(_queued_commands.AllCommands):
        """`Methods` on a class whose `_run` returns the object itself."""

        def bitfield(self, key: Key, default_overflow: str | None = None) -> BitField[Self]: ...

        def json(
            self, encoder: JSONEncoder | None = None, decoder: JSONDecoder | None = None
        ) -> _queued_commands.JsonCommands[Self]: ...

else:
    Awaited = Queued = Methods


class BitField(Generic[R]):
    """Collects the operations of one BITFIELD command."""

    def __init__(self, runner: Runner[Any], key: Key, default_overflow: str | None) -> None:
        self._runner = runner
        self._start = "BITFIELD", key, *option("OVERFLOW", default_overflow)
        self.reset()

    def reset(self) -> None:
        """Forgets the operations so far."""
        self._words = list(self._start)

    def overflow(self, overflow: str) -> Self:
        """Chooses WRAP, SAT or FAIL for the operations that follow."""
        return self._add("OVERFLOW", overflow)

    def get(self, fmt: str, offset: Value) -> Self:
        """Reads an integer, of a format such as u8 or i16."""
        return self._add("GET", fmt, offset)

    def set(self, fmt: str, offset: Value, value: int) -> Self:
        """Writes an integer, and reads the old one."""
        return self._add("SET", fmt, offset, value)

    def incrby(self, fmt: str, offset: Value, increment: int, overflow: str | None = None) -> Self:
        """Adds to an integer, and reads the new one."""
        return self._add(*option("OVERFLOW", overflow), "INCRBY", fmt, offset, increment)

    def execute(self) -> R:
        """Runs the operations, and returns what each has read."""
        words = self._words
        self.reset()
        return self._runner._run(None, *words)

    def _add(self, *words: object) -> Self:
        self._words += words
        return self
