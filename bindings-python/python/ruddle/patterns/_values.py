"""The cache's default codec: Python's values as JSON, in a form that is safe to read.

What JSON has is stored as it is, so JavaScript reads it too. All else is `{"$py": [kind, ...]}`.
Reading imports nothing and calls no constructor of the program's. The only classes that a stored
value can name are dataclasses, named tuples and enums which are loaded already.
"""

from __future__ import annotations

import base64
import dataclasses
import json
import math
import sys
from collections import Counter, OrderedDict, deque
from collections.abc import Callable, Iterable
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from decimal import Decimal
from enum import Enum, Flag
from pathlib import Path, PurePath
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

_TAG = "$py"
_PLAIN = frozenset([str, int, bool, type(None)])

_write = json.JSONEncoder(allow_nan=False, separators=(",", ":"), check_circular=False).encode


def _base64(value: bytes | bytearray) -> list[str]:
    return [base64.b64encode(value).decode()]


def _zone(zone: tzinfo | None, moment: datetime | time) -> object:
    if isinstance(zone, ZoneInfo) and zone.key:
        return zone.key
    return moment.utcoffset()


def _moment_parts(moment: datetime | time) -> list[object]:
    return [moment.replace(tzinfo=None).isoformat(), _zone(moment.tzinfo, moment), moment.fold]


def _moment(kind: type[datetime | time]) -> Callable[[str, object, int], object]:
    def read(text: str, zone: Any, fold: int) -> object:
        if zone is not None:
            zone = ZoneInfo(zone) if isinstance(zone, str) else timezone(zone)
        return kind.fromisoformat(text).replace(tzinfo=zone, fold=fold)

    return read


def _items(mapping: Any) -> list[object]:
    return [list(item) for item in mapping.items()]


# Each kind's class, how a value is taken apart, and how it is made of those parts. A subclass comes
# before its base.
_KINDS: dict[str, tuple[type, Callable[[Any], Iterable[object]], Callable[..., object]]] = {
    "float": (float, lambda value: [float.__repr__(value)], float),
    "complex": (complex, lambda value: [value.real, value.imag], complex),
    "bytes": (bytes, _base64, base64.b64decode),
    "bytearray": (bytearray, _base64, lambda text: bytearray(base64.b64decode(text))),
    "tuple": (tuple, list, lambda *items: items),
    "set": (set, list, lambda *items: set(items)),
    "frozenset": (frozenset, list, lambda *items: frozenset(items)),
    "deque": (deque, lambda value: [list(value), value.maxlen], deque),
    "Counter": (Counter, _items, lambda *items: Counter(dict(items))),
    "OrderedDict": (OrderedDict, _items, lambda *items: OrderedDict(items)),
    "dict": (dict, _items, lambda *items: dict(items)),
    "datetime": (datetime, _moment_parts, _moment(datetime)),
    "date": (date, lambda value: [value.isoformat()], date.fromisoformat),
    "time": (time, _moment_parts, _moment(time)),
    "timedelta": (timedelta, lambda it: [it.days, it.seconds, it.microseconds], timedelta),
    "Decimal": (Decimal, lambda value: [str(value)], Decimal),
    "UUID": (UUID, lambda value: [value.hex], UUID),
    "Path": (Path, lambda value: [str(value)], Path),
    "PurePath": (PurePath, lambda value: [str(value)], PurePath),
}


def _find_class(module: str, name: str) -> type:
    """By `vars`, so that no module's or class's `__getattr__` runs."""
    found: Any = sys.modules.get(module)
    for part in name.split("."):
        found = getattr(found, "__dict__", {}).get(part)
    if not isinstance(found, type):
        raise ValueError(f"no class {module}.{name} is loaded")
    return found


def _is_named_tuple(kind: type) -> bool:
    return issubclass(kind, tuple) and hasattr(kind, "_fields")


def _is_record(kind: type) -> bool:
    # A finalizer would run on whatever fields the store's writer chose.
    is_inert = not hasattr(kind, "__del__") and not issubclass(kind, dict | list | set | tuple)
    return "__dataclass_fields__" in vars(kind) and is_inert


def _instance_parts(value: Any) -> object:
    if isinstance(value, Enum):
        return value.value if isinstance(value, Flag) else value.name
    if isinstance(value, tuple):
        return dict(zip(value._fields, value, strict=True))  # type: ignore[attr-defined]
    return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}


def _instance(module: str, name: str, parts: Any) -> object:
    kind: Any = _find_class(module, name)
    if issubclass(kind, Flag):
        return kind(int.__index__(parts))
    if issubclass(kind, Enum):
        return kind.__members__[parts]
    if _is_named_tuple(kind) and tuple(parts) == kind._fields:
        return tuple.__new__(kind, parts.values())
    if _is_record(kind) and list(parts) == [field.name for field in dataclasses.fields(kind)]:
        value = object.__new__(kind)
        for field, part in parts.items():
            object.__setattr__(value, field, part)
        return value
    raise ValueError(f"{module}.{name} is no dataclass or named tuple with the stored fields")


def _to_json(value: Any, is_key: bool) -> Any:
    """In a key, equal values must give equal text, so sets and dicts are sorted."""
    kind = type(value)
    if kind in _PLAIN or (kind is float and math.isfinite(value)):
        return value
    if isinstance(value, Enum) or _is_named_tuple(kind) or _is_record(kind):
        if not is_key and not _can_be_found(kind):
            raise TypeError(f"{kind.__qualname__} must be defined at the top of a module")
        parts = _to_json(_instance_parts(value), is_key)
        return {_TAG: ["instance", kind.__module__, kind.__qualname__, parts]}
    if isinstance(value, list):
        return [_to_json(item, is_key) for item in value]
    if isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    is_object = isinstance(value, dict) and not isinstance(value, Counter | OrderedDict)
    if is_object and not is_key and _TAG not in value and all(type(it) is str for it in value):
        return {name: _to_json(item, is_key) for name, item in value.items()}
    for name, (base, take_apart, _) in _KINDS.items():
        if isinstance(value, base):
            parts = [_to_json(part, is_key) for part in take_apart(value)]
            if is_key and name in ("set", "frozenset", "dict", "Counter"):
                parts.sort(key=_write)
            return {_TAG: [name, *parts]}
    raise TypeError(f"a value of type {kind.__qualname__} has no safe stored form")


def _can_be_found(kind: type) -> bool:
    try:
        return _find_class(kind.__module__, kind.__qualname__) is kind
    except ValueError:
        return False


def _from_object(found: dict[str, Any]) -> Any:
    if _TAG not in found:
        return found
    name, *parts = found[_TAG]
    return _instance(*parts) if name == "instance" else _KINDS[name][2](*parts)


_read = json.JSONDecoder(object_hook=_from_object).decode


def key_text(key: object) -> str:
    """The same text in every process for values that are equal and of the same types."""
    return _write(_to_json(key, is_key=True))


class Values:
    def dumps(self, value: Any, /) -> str:
        try:
            return _write(_to_json(value, is_key=False))
        except TypeError as error:
            hint = "give the cache codec=pickle if all who can write to its store are trusted"
            raise TypeError(f"{error}: {hint}") from None
        except RecursionError:
            raise ValueError("the value holds itself, or is nested too deeply") from None

    def loads(self, stored: Any, /) -> Any:
        return _read(stored if isinstance(stored, str) else stored.decode())
