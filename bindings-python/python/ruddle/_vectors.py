"""The arguments and the replies of vector sets."""

from __future__ import annotations

import json
import struct
import sys
from collections.abc import Iterable, Mapping
from typing import Any, SupportsFloat, TypeAlias

from ruddle._types import Shaper
from ruddle._words import Words

Vector: TypeAlias = Iterable[SupportsFloat] | bytes
Attributes: TypeAlias = Mapping[str, Any] | str

_PACKED_FORMATS = ("<f", "f") if sys.byteorder == "little" else ("<f",)


def packed(vector: Vector) -> bytes:
    """Gives little-endian 32-bit floats. Bytes are taken to be those already."""
    if isinstance(vector, bytes | bytearray):
        return bytes(vector)
    try:
        view = memoryview(vector)  # type: ignore[arg-type]
    except TypeError:
        return _pack(vector)
    shape = view.shape or ()
    # A model gives the embedding of one text as a matrix of one row.
    if not shape or any(length != 1 for length in shape[:-1]):
        raise ValueError(f"a vector has one dimension, but this has the shape {shape}")
    if view.format in _PACKED_FORMATS or (
        view.format == "B" and isinstance(view.obj, bytes | bytearray)
    ):
        return view.tobytes()
    order, code = view.format[:-1], view.format[-1]
    try:
        return _pack(struct.unpack(f"{order}{shape[-1]}{code}", view.tobytes()))
    except struct.error:
        raise TypeError(f"a vector holds numbers, not items of format {view.format!r}") from None


def _pack(numbers: Iterable[object]) -> bytes:
    if isinstance(numbers, str | Mapping | set) or not isinstance(numbers, Iterable):
        raise TypeError(f"a vector is a sequence of numbers, not {type(numbers).__name__}")
    listed = tuple(numbers)
    try:
        return struct.pack(f"<{len(listed)}f", *listed)
    except struct.error:
        raise TypeError("a vector must hold only numbers") from None
    except OverflowError:
        raise ValueError("a vector has a number that is too large for a 32-bit float") from None


def query(given: Vector | str) -> Words:
    return ("ELE", given) if isinstance(given, str) else ("FP32", packed(given))


def text(attributes: Attributes | None) -> object:
    return json.dumps(dict(attributes)) if isinstance(attributes, Mapping) else attributes


def attributes(reply: Any) -> Any:
    return json.loads(reply) if reply else None


def similar(with_scores: object, with_attribs: object) -> Shaper:
    def detail(found: Any) -> Any:
        if with_scores and with_attribs:
            return {"score": found[0], "attributes": attributes(found[1])}
        return attributes(found) if with_attribs else found

    # A missing key gives an empty list, not an empty map.
    def shape(reply: Any) -> Any:
        return {name: detail(found) for name, found in dict(reply).items()}

    return shape if with_scores or with_attribs else None


def raw(reply: Any, decodes: bool) -> Any:
    if reply is None:
        return None
    name, *rest = reply
    fields = ("quantization", "raw", "l2", "range")
    return dict(zip(fields, (name.decode() if decodes else name, *rest), strict=False))
