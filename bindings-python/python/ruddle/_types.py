"""The types that the methods' signatures are written in."""

from __future__ import annotations

from collections.abc import Callable, Coroutine, Iterable, Mapping
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeAlias, TypeVar

Key: TypeAlias = str | bytes | bytearray | memoryview
Value: TypeAlias = Key | int | float
Duration: TypeAlias = int | timedelta
Moment: TypeAlias = int | datetime
# A mapping's key type is invariant, so any narrower one would refuse a dict[str, str].
Fields: TypeAlias = Mapping[Any, Value]
Weighted: TypeAlias = Iterable[Key] | Mapping[Any, float]
# Turns a reply into a method's result. Two kinds leave the reply undecoded: `bytes`, which gives it
# as it is, and a function in a tuple, which is also told whether the database decodes.
Shaper: TypeAlias = Callable[[Any], Any] | tuple[Callable[[Any, bool], Any]] | None
T = TypeVar("T")
# What a method of the asyncio API returns.
Later: TypeAlias = Coroutine[Any, Any, T]

if TYPE_CHECKING:
    import typing_extensions

    from ruddle._json import Codec

    S = typing_extensions.TypeVar("S", bytes, str, default=bytes)

    class _Run(Protocol):
        def __call__(self, shaper: Shaper, /, *words: object) -> T: ...  # type: ignore[type-var]

else:
    S = TypeVar("S", bytes, str)


class Runner(Generic[S]):
    """What the typed methods need of their class. S is the type of the strings in replies."""

    _run: _Run
    # Only the methods of `json()` have one.
    _codec: Codec
    # And only those of `ft()` have the name of an index.
    _index: Key
