"""The arguments and the results of `db.ts()`, as redis-py has them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ruddle._replies import text
from ruddle._types import Value
from ruddle._words import flag, option

Labels = Mapping[str, Value]
Row = tuple[Any, ...]


class SeriesInfo(NamedTuple):
    total_samples: int
    memory_usage: int
    first_timestamp: int
    last_timestamp: int
    retention_msecs: int
    chunk_count: int
    chunk_size: int
    duplicate_policy: str | None
    labels: dict[str, str]
    source_key: Any
    rules: list[list[Any]]


def terms(
    retention_ms: int | None,
    is_uncompressed: bool,
    chunk_size: int | None,
    policy: str | None,
    ignored: tuple[int | None, float | None],
    labels: Labels | None,
) -> list[Any]:
    """Whatever follows LABELS is taken for a label, so these words go last."""
    words = [*option("RETENTION", retention_ms), *flag("UNCOMPRESSED", is_uncompressed)]
    words += [*option("CHUNK_SIZE", chunk_size), *option("DUPLICATE_POLICY", policy)]
    words += both("IGNORE", ignored, "ignore_max_time_diff and ignore_max_val_diff")
    if labels is not None:
        words += ["LABELS", *(word for label in labels.items() for word in label)]
    return words


def both(keyword: str, pair: tuple[Any, Any], names: str) -> list[Any]:
    if (pair[0] is None) != (pair[1] is None):
        raise ValueError(f"{names} go together")
    return [] if pair[0] is None else [keyword, *pair]


def sieve(times: Iterable[int] | None, least: float | None, most: float | None) -> list[Any]:
    values = both("FILTER_BY_VALUE", (least, most), "filter_by_min_value and filter_by_max_value")
    return values if times is None else ["FILTER_BY_TS", *times, *values]


def buckets(
    aggregators: str | Sequence[str] | None, length_ms: int, stamp: str | None, has_empty: bool
) -> list[Any]:
    if aggregators is None:
        return []
    names = aggregators if isinstance(aggregators, str) else ",".join(aggregators)
    rest = [*option("BUCKETTIMESTAMP", stamp), *flag("EMPTY", has_empty)]
    return ["AGGREGATION", names, length_ms, *rest]


def chosen(with_labels: bool, selected: Sequence[str] | None, filters: Iterable[str]) -> list[Any]:
    shown = ["SELECTED_LABELS", *selected] if selected else []
    matchers = [filters] if isinstance(filters, str) else filters
    return [*flag("WITHLABELS", with_labels), *shown, "FILTER", *matchers]


def groups(label: str | None, reducer: str | None) -> list[Any]:
    words = both("GROUPBY", (label, reducer), "groupby and reduce")
    return words and [*words[:2], "REDUCE", reducer]


def texts(labels: Any) -> dict[str, Any]:
    return {text(name): text(value) for name, value in labels.items()}


def rows(reply: Any) -> list[Row]:
    return [tuple(row) for row in reply]


def last(reply: Any) -> Any:
    return tuple(reply) or None


def lasts(reply: Any) -> list[dict[str, list[Any]]]:
    pairs = reply.items()
    return [{text(key): [texts(labels), *(row or (None, None))]} for key, (labels, row) in pairs]


def ranges(reply: Any) -> list[dict[str, list[Any]]]:
    return [{text(key): [texts(found[0]), rows(found[-1])]} for key, found in reply.items()]


def keys(reply: Any) -> list[str]:
    return sorted(map(text, reply))


def info(reply: Any) -> SeriesInfo:
    facts = {text(name): value for name, value in reply.items()}
    return SeriesInfo(
        total_samples=facts["totalSamples"],
        memory_usage=facts["memoryUsage"],
        first_timestamp=facts["firstTimestamp"],
        last_timestamp=facts["lastTimestamp"],
        retention_msecs=facts["retentionTime"],
        chunk_count=facts["chunkCount"],
        chunk_size=facts["chunkSize"],
        duplicate_policy=text(facts["duplicatePolicy"]),
        labels=texts(facts["labels"]),
        source_key=facts["sourceKey"],
        rules=[[target, *rule] for target, rule in facts["rules"].items()],
    )
