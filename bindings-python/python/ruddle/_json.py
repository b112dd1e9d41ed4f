"""Python values to and from the JSON commands, as redis-py's `json()` has them."""

from __future__ import annotations

import json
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

# NaN and the infinities are no JSON, and so raise a ValueError.
encode = json.JSONEncoder(allow_nan=False, separators=(",", ":")).encode


def path(given: Path | None) -> str:
    return "." if given is None else str(given)


def value(obj: object, decode_keys: bool | None) -> str:
    if decode_keys and isinstance(obj, dict):
        obj = {key.decode() if isinstance(key, bytes) else key: item for key, item in obj.items()}
    return encode(obj)


def triples(triplets: Iterable[tuple[Key, Path, Any]]) -> Iterator[object]:
    for key, where, obj in triplets:
        yield from (key, path(where), encode(obj))


def precision(fpha: Enum | str | None) -> tuple[object, ...]:
    return () if fpha is None else ("FPHA", getattr(fpha, "value", fpha))


def bounds(start: int | None, stop: int | None) -> tuple[int, int]:
    return start or 0, stop or 0


def decoded(reply: Any) -> Any:
    if isinstance(reply, list):
        return [decoded(item) for item in reply]
    return json.loads(reply) if isinstance(reply, bytes | str) else reply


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
