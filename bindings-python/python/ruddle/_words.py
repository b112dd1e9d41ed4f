"""From the typed methods' arguments to the words of a command."""

import inspect
import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from enum import Enum
from itertools import chain
from typing import Any

Words = Sequence[object]

_STRINGS = (str, bytes, bytearray, memoryview)
# The modules that a typed method's words pass through.
_RUNNERS = (__name__, "ruddle._pipeline", "ruddle._asyncio.database", "ruddle._asyncio.pipeline")


def flag(keyword: str, is_on: object) -> Words:
    return (keyword,) if is_on else ()


def given(value: object) -> Words:
    return () if value is None else (value.value if isinstance(value, Enum) else value,)


def option(keyword: str, value: object) -> Words:
    return () if value is None else (keyword, value)


def each(keyword: str, values: object) -> Words:
    return () if values is None else [word for value in many(values) for word in (keyword, value)]


def together(keyword: str, **values: object) -> Words:
    present = [value for value in values.values() if value is not None]
    if present and len(present) < len(values):
        raise ValueError(f"{' and '.join(values)} must be given together")
    return (keyword, *present) if present else ()


def leading(**values: object) -> Words:
    """For optional values that only their position tells apart."""
    present = [name for name, value in values.items() if value is not None]
    for name, expected in zip(present, values, strict=False):
        if name != expected:
            raise ValueError(f"{name} needs {expected}")
    return [values[name] for name in present]


def many(first: object, *rest: object) -> Words:
    if isinstance(first, _STRINGS) or not isinstance(first, Iterable):
        return (first, *rest)
    return (*first, *rest)


def flattened(rows: Iterable[Iterable[object]]) -> Words:
    return [item.value if isinstance(item, Enum) else item for row in rows for item in row]


def counted(words: Words, width: int) -> Words:
    return (len(words) // width, *words)


def _items(mapping: Any) -> list[tuple[object, object]]:
    if not hasattr(mapping, "items"):
        raise wrong_type(mapping, "a mapping", "the argument")
    return list(mapping.items())


def pairs(mapping: object) -> Words:
    return list(chain.from_iterable(_items(mapping)))


def reversed_pairs(mapping: object) -> Words:
    return [word for key, value in _items(mapping) for word in (value, key)]


def keys_then_values(mapping: object) -> Words:
    words = pairs(mapping)
    return (*words[::2], *words[1::2])


def fields(key: object, value: object, mapping: object, items: object) -> Words:
    one = () if key is None else (key, value)
    if mapping is None and items is None:
        return one
    return (*many(items or ()), *one, *pairs(mapping or {}))


def weighted(keys: object, aggregate: object) -> Words:
    weights = ("WEIGHTS", *keys.values()) if isinstance(keys, Mapping) else ()
    return (*counted(many(keys), 1), *weights, *option("AGGREGATE", aggregate))


def seconds(value: object) -> object:
    return int(value.total_seconds()) if isinstance(value, timedelta) else value


def milliseconds(value: object) -> object:
    return value // timedelta(milliseconds=1) if isinstance(value, timedelta) else value


def unix_seconds(value: object) -> object:
    return int(value.timestamp()) if isinstance(value, datetime) else value


def unix_milliseconds(value: object) -> object:
    return int(value.timestamp() * 1000) if isinstance(value, datetime) else value


def deadline(ex: object, px: object, exat: object, pxat: object) -> Words:
    relative = (*option("EX", seconds(ex)), *option("PX", milliseconds(px)))
    return (
        *relative,
        *option("EXAT", unix_seconds(exat)),
        *option("PXAT", unix_milliseconds(pxat)),
    )


def trim(maxlen: object, minid: object, approximate: bool, limit: object) -> Words:
    words: list[object] = []
    for keyword, bound in ("MAXLEN", maxlen), ("MINID", minid):
        if bound is not None:
            words += keyword, "~" if approximate else "=", bound
    return (*words, *option("LIMIT", limit))


def bitfield_reads(items: Iterable[Iterable[object]] | None) -> Words:
    return [word for item in items or () for word in ("GET", *item)]


def area(
    member: object,
    longitude: object,
    latitude: object,
    unit: str,
    radius: object,
    width: object,
    height: object,
) -> Words:
    point = together("FROMLONLAT", longitude=longitude, latitude=latitude)
    shape = (*option("BYRADIUS", radius), *together("BYBOX", width=width, height=height))
    return (*option("FROMMEMBER", member), *point, *shape, *flag(unit, shape))


def wrong_type(value: object, expected: str, position: str) -> TypeError:
    """Names the parameter that `value` came in by, or else its `position` in the command.

    It is found on the stack, so that a call which succeeds pays nothing for the names.
    """
    frame = sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__name__") in _RUNNERS:
        frame = frame.f_back
    name, passed = frame.f_code.co_name, frame.f_locals
    if frame.f_globals.get("__name__") == "ruddle._commands":
        owner = next(c for c in type(passed["self"]).__mro__ if c.__module__ == "ruddle._commands")
        parameters = inspect.signature(getattr(owner, name)).parameters.values()
        # One that has its default is to blame only if no other is, as in hset(name, key).
        for parameter in sorted(parameters, key=lambda one: passed[one.name] is one.default):
            held = passed[parameter.name]
            if held is value or _holds(held, value):
                position = f"{name}() argument {parameter.name!r}"
                position = position if held is value else f"an item of {position}"
                break
    return TypeError(f"{position} must be {expected}, not {type(value).__name__}")


def _holds(collection: object, value: object) -> bool:
    if isinstance(collection, Mapping):
        collection = (*collection, *collection.values())
    return isinstance(collection, list | tuple | set) and any(item is value for item in collection)
