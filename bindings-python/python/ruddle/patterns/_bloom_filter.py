"""A Bloom filter on a plain bitmap. The hashing is in lua/bloom_filter.lua."""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import islice
from typing import Any, ClassVar, Generic, TypeVar

from ruddle.patterns import _checks as checks
from ruddle.patterns._checks import Item
from ruddle.patterns._runtime import TASKS, THREADS, Runtime, finish
from ruddle.patterns._server import AsyncClient, Client, Script, connect, key

C = TypeVar("C")

_SCRIPT = Script("bloom_filter")
_MAX_BITS = 2**32
# Items in one request, so that none holds the server for long.
_BATCH = 250


class BaseBloomFilter(Generic[C]):
    _runtime: ClassVar[Runtime]

    def __init__(self, client: C, name: str, capacity: int, error_rate: float = 0.01) -> None:
        self._server = connect(client, self._runtime)
        self.name = checks.name(name)
        checks.count("capacity", capacity)
        checks.number("error_rate", error_rate, 1e-15, 0.5)
        self.hashes = math.floor(0.5 - math.log2(error_rate))
        # Solved for the whole number of hashes, so that rounding it does not raise the error rate.
        bits = -self.hashes * capacity / math.log(1 - error_rate ** (1 / self.hashes))
        self.bits = math.ceil(bits / 64) * 64
        if self.bits > _MAX_BITS:
            raise ValueError(f"capacity needs {self.bits} bits, and a bitmap has at most 2^32")
        bitmap = key("bloom", self.name)
        self._keys = bitmap, f"{bitmap}:shape"

    async def _run(self, step: str, *items: str | bytes) -> Any:
        reply = await self._server.run(_SCRIPT, self._keys, step, self.bits, self.hashes, *items)
        if reply == -1:
            raise ValueError(f"the filter {self.name!r} has another capacity or error rate")
        return reply

    async def _probe(self, step: str, items: Iterable[Item | bytes]) -> list[bool]:
        if isinstance(items, str | bytes):
            raise checks.wrong_type("items", "a collection", items)
        words = (item if isinstance(item, bytes) else checks.item("item", item) for item in items)
        found: list[bool] = []
        while batch := list(islice(words, _BATCH)):
            found += map(bool, await self._run(step, *batch))
        return found

    async def _add(self, items: Iterable[Item | bytes]) -> list[bool]:
        return [not was_there for was_there in await self._probe("add", items)]


class BloomFilter(BaseBloomFilter[Client]):
    """A set that never forgets an item, and claims `error_rate` of the others at `capacity`."""

    _runtime = THREADS

    def add(self, item: Item | bytes) -> bool:
        """Returns True if the item is certainly new."""
        return finish(self._add([item]))[0]

    def add_many(self, items: Iterable[Item | bytes]) -> list[bool]:
        return finish(self._add(items))

    def contains(self, item: Item | bytes) -> bool:
        """Returns False if the item was certainly never added. So does `in`."""
        return finish(self._probe("contains", [item]))[0]

    __contains__ = contains

    def contains_many(self, items: Iterable[Item | bytes]) -> list[bool]:
        return finish(self._probe("contains", items))

    def clear(self) -> None:
        """Deletes the filter, whatever its capacity was."""
        finish(self._run("clear"))


class AsyncBloomFilter(BaseBloomFilter[AsyncClient]):
    """`BloomFilter` for asyncio."""

    _runtime = TASKS

    async def add(self, item: Item | bytes) -> bool:
        return (await self._add([item]))[0]

    async def add_many(self, items: Iterable[Item | bytes]) -> list[bool]:
        return await self._add(items)

    async def contains(self, item: Item | bytes) -> bool:
        return (await self._probe("contains", [item]))[0]

    async def contains_many(self, items: Iterable[Item | bytes]) -> list[bool]:
        return await self._probe("contains", items)

    async def clear(self) -> None:
        await self._run("clear")
