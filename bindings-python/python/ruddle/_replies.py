"""From RESP3's values to the shapes that redis-py's methods return by default."""

from collections.abc import Callable
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple

from ruddle._types import Shaper
from ruddle._words import many


class BloomInfo(NamedTuple):
    capacity: int
    size: int
    filterNum: int
    insertedNum: int
    expansionRate: int | None


def is_binary(shaper: Shaper) -> bool:
    return shaper is bytes or isinstance(shaper, tuple)


def shape(shaper: Shaper, reply: Any, decodes: bool) -> Any:
    if shaper is None or shaper is bytes:
        return reply
    return shaper[0](reply, decodes) if isinstance(shaper, tuple) else shaper(reply)


def text(reply: Any) -> Any:
    return reply.decode(errors="replace") if isinstance(reply, bytes) else reply


def texts(reply: Any) -> Any:
    return [text(item) for item in reply]


def booleans(reply: Any) -> Any:
    return [bool(item) for item in reply]


def clock(reply: Any) -> Any:
    return int(reply[0]), int(reply[1])


def true_or_none(reply: Any) -> Any:
    return reply and True


def int_or_none(reply: Any) -> Any:
    return None if reply is None else int(reply)


def float_or_none(reply: Any) -> Any:
    return None if reply is None else float(reply)


def tuple_or_none(reply: Any) -> Any:
    return reply and tuple(reply)


def pairs(reply: Any) -> Any:
    return list(zip(reply[::2], reply[1::2], strict=True))


def flat(reply: Any) -> Any:
    return list(chain.from_iterable(reply))


def flat_map(reply: Any) -> Any:
    return flat(reply.items()) if isinstance(reply, dict) else reply


def without_maps(reply: Any) -> Any:
    reply = flat_map(reply)
    return [without_maps(item) for item in reply] if isinstance(reply, list | set) else reply


def record(reply: Any) -> Any:
    return {text(name): value for name, value in reply.items()}


def records(reply: Any) -> Any:
    return [record(item) for item in reply]


def settings(reply: Any) -> Any:
    return {text(name): text(value) for name, value in reply.items()}


def page(reply: Any) -> Any:
    return int(reply[0]), reply[1]


def hash_page(reply: Any) -> Any:
    return int(reply[0]), dict(pairs(reply[1]))


def grouped(patterns: object) -> Shaper:
    width = len(many(patterns))
    if width < 2:
        raise ValueError("groups needs at least two patterns in get")
    return lambda reply: list(zip(*[iter(reply)] * width, strict=True))


def _score_text(score: float, like: object) -> str | bytes:
    digits = repr(score).removesuffix(".0")
    return digits if isinstance(like, str) else digits.encode()


def _cast(function: Callable[[Any], Any], score: float, member: object) -> Any:
    """A caller's own function is given the score's text, as it is by redis-py."""
    if function is float:
        return score
    if function is int and score.is_integer():
        return int(score)
    return function(_score_text(score, member))


def scored(function: Callable[[Any], Any]) -> Shaper:
    return lambda reply: [(member, _cast(function, score, member)) for member, score in reply]


def scored_page(function: Callable[[Any], Any]) -> Shaper:
    return lambda reply: (int(reply[0]), [(one, function(score)) for one, score in pairs(reply[1])])


def ranked(function: Callable[[Any], Any]) -> Shaper:
    return lambda reply: reply and [reply[0], _cast(function, reply[1], b"")]


def flat_scores(reply: Any) -> Any:
    return [word for member, score in reply for word in (member, _score_text(score, member))]


def popped(reply: Any) -> Any:
    return [tuple(item) for item in reply] if reply and isinstance(reply[0], list) else pairs(reply)


def popped_from(reply: Any) -> Any:
    return reply and [reply[0], [flat_scores([item]) for item in reply[1]]]


def _entry(entry: Any) -> Any:
    return (None, None) if entry is None else (entry[0], dict(pairs(entry[1] or ())), *entry[2:])


def entries(reply: Any) -> Any:
    return reply and [_entry(entry) for entry in reply]


def streams(reply: Any) -> Any:
    return [[name, entries(found)] for name, found in (reply or {}).items()]


def claimed(reply: Any) -> Any:
    return [reply[0], entries(reply[1]), *reply[2:]]


def claimed_ids(reply: Any) -> Any:
    return reply[1]


def pending_summary(reply: Any) -> Any:
    count, lowest, highest, owners = reply
    consumers = [{"name": name, "pending": int(held)} for name, held in owners or ()]
    return {"pending": count, "min": lowest, "max": highest, "consumers": consumers}


def pending(reply: Any) -> Any:
    names = "message_id", "consumer", "time_since_delivered", "times_delivered"
    return [dict(zip(names, row, strict=True)) for row in reply]


def stream_info(reply: Any) -> Any:
    facts = record(reply)
    if "entries" in facts:
        facts["entries"] = dict(entries(facts["entries"]))
        groups = records(facts["groups"])
        facts["groups"] = [group | {"consumers": records(group["consumers"])} for group in groups]
    for end in "first-entry", "last-entry":
        if facts.get(end):
            facts[end] = _entry(facts[end])
    return facts


def indexed(reply: Any) -> Any:
    return [[int(row[0]), row[1]] if isinstance(row, list) else int(row) for row in reply]


def array_info(reply: Any) -> Any:
    facts = record(reply)
    return facts | {name: int(facts[name]) for name in ("len", "next-insert-index")}


def positions(reply: Any) -> Any:
    return [tuple_or_none(position) for position in reply]


def places(reply: Any) -> Any:
    """After a place's name come its distance as text, its hash and its position, if asked for."""
    if isinstance(reply, int) or not reply or not isinstance(reply[0], list):
        return reply
    casts: dict[type, Callable[[Any], Any]] = {list: tuple, int: int}
    return [[name, *(casts.get(type(one), float)(one) for one in rest)] for name, *rest in reply]


def bloom_info(reply: Any) -> Any:
    return BloomInfo(*reply.values())


def info(reply: Any) -> Any:
    lines = (line.partition(":") for line in text(reply).splitlines() if not line.startswith("#"))
    return {name: _info_value(value) for name, colon, value in lines if colon}


def _info_value(value: str) -> Any:
    if "=" in value:
        parts = (part.rpartition("=") for part in value.split(","))
        return {name: _info_value(inner) for name, _, inner in parts}
    with suppress(ValueError):
        return float(value) if "." in value else int(value)
    return value
