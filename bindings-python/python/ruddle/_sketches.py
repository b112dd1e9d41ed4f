"""The arguments and the results of `db.cf()`, `cms()`, `topk()` and `tdigest()`, as in redis-py."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ruddle._words import Words, flattened, many


class _Info:
    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)


@dataclass(frozen=True)
class CuckooInfo(_Info):
    size: int
    bucketNum: int
    filterNum: int
    insertedNum: int
    deletedNum: int
    bucketSize: int
    expansionRate: int
    maxIteration: int


@dataclass(frozen=True)
class CountMinInfo(_Info):
    width: int
    depth: int
    count: int


@dataclass(frozen=True)
class TopKInfo(_Info):
    k: int
    width: int
    depth: int
    decay: float


@dataclass(frozen=True)
class DigestInfo(_Info):
    compression: int
    capacity: int
    merged_nodes: int
    unmerged_nodes: int
    merged_weight: int
    unmerged_weight: int
    observations: int
    total_compressions: int
    memory_usage: int


def increments(items: Iterable[object], amounts: Iterable[int]) -> Words:
    rows, numbers = many(items), many(amounts)
    if len(rows) != len(numbers):
        raise ValueError("items and increments must be of one length")
    return flattened(zip(rows, numbers, strict=True))


def weights(given: Iterable[int]) -> Words:
    words = many(given)
    return words and ("WEIGHTS", *words)


def info(kind: type) -> Any:
    return lambda reply: kind(*reply.values())
