"""Cache-aside. The form of an entry is in lua/cache.lua."""

from __future__ import annotations

import random
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, ClassVar, Generic, TypeVar

from ruddle.patterns import _checks as checks
from ruddle.patterns import _server
from ruddle.patterns._bloom_filter import BaseBloomFilter
from ruddle.patterns._checks import Item, Seconds
from ruddle.patterns._codec import JSON, Codec
from ruddle.patterns._runtime import TASKS, THREADS, Flag, Runtime, finish
from ruddle.patterns._server import AsyncClient, Client, Script, connect, log

C = TypeVar("C")
K = TypeVar("K", bound=Item)

_SCRIPT = Script("cache")
_VALUE, _MISS = ("=", b"="), ("-", b"-")
_DEFAULT_MISS_TTL_MS = 60_000
_DELETE = "", 0


class _Cache(Generic[C]):
    _runtime: ClassVar[Runtime]

    def __init__(
        self,
        client: C,
        name: str,
        ttl: Seconds,
        *,
        jitter: float = 0.1,
        miss_ttl: Seconds | None = None,
        lease: Seconds = 10,
        bloom: BaseBloomFilter[C] | None = None,
        codec: Codec = JSON,
    ) -> None:
        self._server = connect(client, self._runtime)
        self.name = checks.name(name)
        self._ttl_ms = checks.milliseconds("ttl", ttl)
        self._jitter = checks.number("jitter", jitter, 0, 1)
        self._miss_ttl_ms = min(self._ttl_ms, _DEFAULT_MISS_TTL_MS)
        if miss_ttl is not None:
            self._miss_ttl_ms = checks.milliseconds("miss_ttl", miss_ttl, 0)
        self._lease_ms = checks.milliseconds("lease", lease)
        if bloom is not None and getattr(bloom, "_runtime", None) is not self._runtime:
            expected = "a BloomFilter" if self._runtime is THREADS else "an AsyncBloomFilter"
            raise checks.wrong_type("bloom", expected, bloom)
        self._bloom = bloom
        checks.codec(codec)
        self._codec = codec

    def _keys(self, key: Item) -> tuple[str, str]:
        entry = _server.key("cache", self.name, checks.item("key", key))
        return entry, f"{entry}:wake"

    def _encode(self, value: object) -> tuple[str | bytes, int]:
        """Returns the entry and its time to live."""
        if value is None:
            return _MISS[0], self._spread(self._miss_ttl_ms)
        stored = self._codec.dumps(value)
        entry = _VALUE[0] + stored if isinstance(stored, str) else _VALUE[1] + stored
        return entry, self._spread(self._ttl_ms)

    def _decode(self, entry: str | bytes) -> Any:
        return self._codec.loads(entry[1:]) if entry[:1] in _VALUE else None

    def _spread(self, ttl_ms: int) -> int:
        # Only downwards, so that the TTL still bounds how stale a value can be.
        return ttl_ms - int(ttl_ms * self._jitter * random.random())

    async def _get(self, key: K, load: Callable[[K], object], timeout: Seconds | None) -> Any:
        checks.function("load", load)
        deadline = time.monotonic() + checks.patience(timeout)
        keys = self._keys(key)
        entry = await self._server.call("get", keys[0])
        if entry and entry[:1] in _VALUE + _MISS:
            return self._decode(entry)
        if self._bloom is not None and not (await self._bloom._probe("contains", [key]))[0]:
            return None
        id, has_waited = secrets.token_hex(16), 0
        while True:
            reply = await self._server.run(_SCRIPT, keys, "begin", id, self._lease_ms, has_waited)
            if reply[0] < 0:
                return self._decode(reply[1])
            if reply[0] == 0:
                return self._decode(await self._load(keys, id, key, load))
            left = deadline - time.monotonic()
            if left <= 0:
                raise TimeoutError(f"another caller is still loading {key!r}")
            await self._server.wait(keys[1], min(reply[0] / 1000, left))
            has_waited = 1

    async def _load(
        self, keys: tuple[str, str], id: str, key: K, load: Callable[[K], object]
    ) -> str | bytes:
        loaded = self._runtime.flag()
        try:
            self._runtime.start(self._keep_lease(keys, id, loaded))
            entry, ttl_ms = self._encode(await self._runtime.invoke(load, key))
        except GeneratorExit:
            raise
        except BaseException:
            # Lets a waiter try. If this fails too, the end of the lease will.
            with suppress(Exception):
                await self._server.run(_SCRIPT, keys, "finish", id, *_DELETE)
            raise
        finally:
            loaded.set()
        await self._server.run(_SCRIPT, keys, "finish", id, entry, ttl_ms)
        return entry

    async def _keep_lease(self, keys: tuple[str, str], id: str, loaded: Flag) -> None:
        while not await loaded.wait(self._lease_ms / 3000):
            try:
                if not await self._server.run(_SCRIPT, keys, "renew", id, self._lease_ms):
                    return
            except Exception as error:
                log.warning("could not renew the load of %r: %r", keys[0], error)

    async def _set(self, key: Item, value: object) -> None:
        keys, entry = self._keys(key), self._encode(value)
        if self._bloom is not None and value is not None:
            await self._bloom._add([key])
        await self._server.run(_SCRIPT, keys, "set", *entry)

    async def _delete(self, key: Item) -> None:
        await self._server.run(_SCRIPT, self._keys(key), "set", *_DELETE)


class Cache(_Cache[Client]):
    """Keeps what a function loads for `ttl` seconds, less a random share of up to `jitter`.

    None is remembered for `miss_ttl`. A key that `bloom` lacks is None without a load. If a
    loading process dies, another takes over after `lease` seconds.
    """

    _runtime = THREADS

    def get(self, key: K, load: Callable[[K], object], *, timeout: Seconds | None = None) -> Any:
        """Returns the key's value. If there is none, one caller runs `load(key)` for all.

        A wait for another caller's load raises `TimeoutError` after `timeout`.
        """
        return finish(self._get(key, load, timeout))

    def set(self, key: Item, value: object) -> None:
        """Stores a value, and adds the key to `bloom`. A load that is under way is not stored."""
        finish(self._set(key, value))

    def delete(self, key: Item) -> None:
        """Forgets a value. A load that is under way is not stored."""
        finish(self._delete(key))


class AsyncCache(_Cache[AsyncClient]):
    """`Cache` for asyncio. `load` may be a coroutine function."""

    _runtime = TASKS

    async def get(
        self, key: K, load: Callable[[K], object], *, timeout: Seconds | None = None
    ) -> Any:
        return await self._get(key, load, timeout)

    async def set(self, key: Item, value: object) -> None:
        await self._set(key, value)

    async def delete(self, key: Item) -> None:
        await self._delete(key)
