"""The arguments and the results of `db.ft()`, as redis-py has them.

redis-py's objects for fields and queries give their own words, so this package needs none of them.
"""

from __future__ import annotations

import inspect
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple, Protocol, TypeAlias, cast

from ruddle._replies import text
from ruddle._types import Key, Shaper, T, Value
from ruddle._vectors import Vector, packed
from ruddle._words import flag, option


class Field(Protocol):
    def redis_args(self) -> Sequence[Any]: ...


class Definition(Protocol):
    @property
    def args(self) -> Sequence[Any]: ...


class Clause(Protocol):
    def get_args(self) -> Sequence[Any]: ...


class Request(Protocol):
    def build_args(self) -> Sequence[Any]: ...


# Each is redis-py's object, or the command's own words.
Schema: TypeAlias = str | Field | Iterable[str | Field | Sequence[Value]]
Rules: TypeAlias = str | Definition | Sequence[Value]
Query: TypeAlias = Key | Clause | Request | Sequence[Value]
Parameters: TypeAlias = Mapping[str, Value | Vector]

# redis-py's queries ask for it too. The first dialect has no parameters or vectors.
_DIALECT = "DIALECT", 2


class Document:
    """A key that a search has found. Its fields are attributes, and a JSON text is `json`."""

    def __init__(self, key: str, fields: Mapping[str, Any]) -> None:
        self.payload: str | None = None
        vars(self).update(fields)
        self.id = key

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"the document has no field {name!r}")

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]

    def __repr__(self) -> str:
        return f"Document {vars(self)}"


class SearchResult(NamedTuple):
    total: int
    docs: list[Document]
    warnings: list[str]
    # In milliseconds.
    duration: float


@dataclass
class Cursor:
    """Give it to `aggregate` for more rows, until `cid` is 0."""

    cid: int
    count: int = 0

    def build_args(self) -> list[Any]:
        return [self.cid, *option("COUNT", self.count or None)]


class AggregateResult(NamedTuple):
    # In each, names and values alternate.
    rows: list[list[Any]]
    cursor: Cursor | None
    total: int
    warnings: list[str]


class HybridResult(NamedTuple):
    total_results: int
    results: list[dict[str, Any]]
    warnings: list[str]
    execution_time: float


class Profile(NamedTuple):
    info: Any


class Suggestion(NamedTuple):
    string: str
    score: float = 1.0
    payload: str | None = None


def _spelled(given: Any) -> list[Any]:
    for method in ("redis_args", "get_args", "build_args"):
        if hasattr(given, method):
            return list(getattr(given, method)())
    return given.split() if isinstance(given, str) else list(getattr(given, "args", given))


def clause(given: Any) -> list[Any]:
    return [] if given is None else _spelled(given)


def schema(fields: Any) -> list[Any]:
    is_one = isinstance(fields, str) or hasattr(fields, "redis_args")
    return [word for field in ([fields] if is_one else fields) for word in _spelled(field)]


def stop_words(words: Sequence[str] | None) -> list[Any]:
    return [] if words is None else ["STOPWORDS", len(words), *words]


def parameters(given: Parameters | None) -> list[Any]:
    if not given:
        return []
    values = (it if isinstance(it, str | int | float) else packed(it) for it in given.values())
    return ["PARAMS", 2 * len(given), *chain.from_iterable(zip(given, values, strict=True))]


def query(given: Any, values: Parameters | None) -> list[Any]:
    words = [given] if isinstance(given, str | bytes) else _spelled(given)
    has_dialect = any(isinstance(it, str) and it.upper() == "DIALECT" for it in words[1:])
    return [*words, *([] if has_dialect else _DIALECT), *parameters(values)]


def aggregation(index: Key, given: Any, values: Parameters | None) -> list[list[Any]]:
    if hasattr(given, "cid"):
        return [["FT.CURSOR", "READ", index, *given.build_args()]]
    return [["FT.AGGREGATE", index, *query(given, values)]]


def profiled(given: Any, is_limited: bool, values: Parameters | None) -> list[Any]:
    kind = "AGGREGATE" if hasattr(given, "build_args") else "SEARCH"
    return [kind, *flag("LIMITED", is_limited), "QUERY", *query(given, values)]


def terms(mode: str, dictionary: Key | None) -> list[Any]:
    return ["TERMS", mode, dictionary] if dictionary else []


def additions(key: Key, given: Iterable[Any], increments: bool) -> list[list[Any]]:
    each = (Suggestion(it) if isinstance(it, str) else it for it in given)
    start, incr = ("FT.SUGADD", key), flag("INCR", increments)
    requests = [[*start, it.string, it.score, *incr, *option("PAYLOAD", it.payload)] for it in each]
    return requests or [["FT.SUGLEN", key]]


def run_each(run: Callable[..., Any], shaper: Shaper, requests: list[list[Any]]) -> T:  # type: ignore[type-var]
    """Gives what the last request does, which under asyncio is to be awaited."""

    async def finish(first: Any) -> Any:
        result = await first
        for words in requests[1:]:
            result = await run(shaper, *words)
        return result

    result = run(shaper, *requests[0])
    if inspect.isawaitable(result):
        return cast("T", finish(result))
    for words in requests[1:]:
        result = run(shaper, *words)
    return cast("T", result)


def plain(reply: Any) -> Any:
    """The same with each string as text."""
    if isinstance(reply, dict):
        return {text(name): plain(value) for name, value in reply.items()}
    return [plain(item) for item in reply] if isinstance(reply, list | set) else text(reply)


def _named(reply: Any) -> dict[str, Any]:
    return {text(name): value for name, value in reply.items()}


def _text_or_bytes(value: Any) -> Any:
    """A vector's bytes are not text, and are of no use if they are mended."""
    try:
        return value.decode() if isinstance(value, bytes) else plain(value)
    except UnicodeDecodeError:
        return value


def _decoded(reply: Any, decodes: bool) -> Any:
    if isinstance(reply, list):
        return [_decoded(item, decodes) for item in reply]
    return _text_or_bytes(reply) if decodes else reply


def _document(reply: Any, encodings: Mapping[str, str | None]) -> Document:
    facts, fields = _named(reply), {}
    for name, value in _named(facts.get("extra_attributes") or {}).items():
        if name not in encodings:
            value = _text_or_bytes(value)
        elif encoding := encodings[name]:
            value = value.decode(encoding)
        fields["json" if name == "$" else name] = value
    fields.update({name: plain(facts[name]) for name in ("score", "payload") if name in facts})
    return Document(text(facts["id"]), fields)


def found(given: Any) -> tuple[Callable[[Any, bool], Any]]:
    start = time.perf_counter()

    def shape(reply: Any, _: bool) -> SearchResult:
        facts, encodings = _named(reply), getattr(given, "_return_fields_decode_as", {})
        docs = [_document(each, encodings) for each in facts["results"]]
        duration = (time.perf_counter() - start) * 1000
        return SearchResult(facts["total_results"], docs, plain(facts["warning"]), duration)

    return (shape,)


def rows(reply: Any, decodes: bool) -> AggregateResult:
    page, cursor = (reply[0], Cursor(reply[1])) if isinstance(reply, list) else (reply, None)
    facts = _named(page)
    each = (_named(row).get("extra_attributes") or {} for row in facts["results"])
    flat = [_decoded(list(chain.from_iterable(row.items())), decodes) for row in each]
    return AggregateResult(flat, cursor, facts["total_results"], plain(facts["warning"]))


def fused(reply: Any, decodes: bool) -> HybridResult:
    facts = _named(reply)
    each = (_named(row).items() for row in facts["results"])
    results = [{name: _decoded(value, decodes) for name, value in row} for row in each]
    warnings = plain(facts["warnings"])
    return HybridResult(facts["total_results"], results, warnings, facts["execution_time"])


def profile(given: Any) -> tuple[Callable[[Any, bool], Any]]:
    shape = rows if hasattr(given, "build_args") else found(given)[0]

    def split(reply: Any, decodes: bool) -> tuple[Any, Profile]:
        facts = _named(reply)
        return shape(facts["Results"], decodes), Profile(plain(facts["Profile"]))

    return (split,)


def corrections(reply: Any) -> dict[Any, list[dict[str, Any]]]:
    def listed(choices: Any) -> list[dict[str, Any]]:
        pairs = chain.from_iterable(choice.items() for choice in choices)
        return [{"score": score, "suggestion": word} for word, score in pairs]

    return {word: listed(choices) for word, choices in _named(reply)["results"].items() if choices}


def suggestions(with_scores: bool, with_payloads: bool) -> Shaper:
    def shape(reply: Any) -> list[Suggestion]:
        words = iter(plain(reply or []))
        return [
            Suggestion(
                string,
                float(next(words)) if with_scores else 1.0,
                next(words) if with_payloads else None,
            )
            for string in words
        ]

    return shape
