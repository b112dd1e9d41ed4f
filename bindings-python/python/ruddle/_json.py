"""Python values to and from the JSON commands, as redis-py's `json()` has them."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator
from enum import Enum
from typing import Any, Protocol, TypeAlias

from ruddle._types import Key, Shaper


class _HasPath(Protocol):
    strPath: str


# redis-py's Path class will do too.
Path: TypeAlias = str | _HasPath
# A JSONPath gets a list, and a legacy path one answer. As in the standard library, Any in a union
# lets a caller who knows which use it without a cast.
Counts: TypeAlias = list[int | None] | Any
Numbers: TypeAlias = list[int | float | None] | Any
File: TypeAlias = str | os.PathLike[str]

# NaN and the infinities are no JSON, and so raise a ValueError.
_ENCODER = json.JSONEncoder(allow_nan=False, separators=(",", ":"))
_DECODER = json.JSONDecoder()


class Codec:
    """How one `json()` writes and reads values."""

    def __init__(self, encoder: json.JSONEncoder | None, decoder: json.JSONDecoder | None) -> None:
        self.encode = (encoder or _ENCODER).encode
        self._decode = (decoder or _DECODER).decode

    def value(self, obj: object, decode_keys: bool | None) -> str:
        if decode_keys and isinstance(obj, dict):
            obj = {key.decode() if isinstance(key, bytes) else key: it for key, it in obj.items()}
        return self.encode(obj)

    def triples(self, triplets: Iterable[tuple[Key, Path, Any]]) -> Iterator[object]:
        for key, where, obj in triplets:
            yield from (key, path(where), self.encode(obj))

    def decoded(self, reply: Any) -> Any:
        if isinstance(reply, list):
            return [self.decoded(item) for item in reply]
        return self._decode(texts(reply)) if isinstance(reply, bytes | str) else reply


def path(given: Path | None) -> str:
    return "." if given is None else str(given)


def load(file_name: File) -> object:
    with open(file_name, "rb") as file:
        return json.load(file)


def precision(fpha: Enum | str | None) -> tuple[object, ...]:
    return () if fpha is None else ("FPHA", getattr(fpha, "value", fpha))


def bounds(start: int | None, stop: int | None) -> tuple[int, int]:
    return start or 0, stop or 0


def texts(reply: Any) -> Any:
    if isinstance(reply, list):
        return [texts(item) for item in reply]
    return reply.decode() if isinstance(reply, bytes) else reply


def types(reply: Any) -> Any:
    return reply[0]


def numbers(given: Path) -> Shaper:
    """RESP3 has a list even for a legacy path, whose answer is the last."""
    if path(given)[:2] in ("$", "$.", "$["):
        return None
    return lambda reply: next((item for item in reversed(reply) if item is not None), None)
