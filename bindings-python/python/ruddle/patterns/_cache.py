"""Cache-aside. The form of an entry is in patterns/cache.lua."""

from __future__ import annotations

import copy
import hashlib
import inspect
import random
import re
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, Protocol, TypeAlias, TypeVar, overload

from ruddle._native import monotonic
from ruddle._types import Later
from ruddle.patterns import _checks as checks
from ruddle.patterns import _server
from ruddle.patterns._bloom_filter import BaseBloomFilter
from ruddle.patterns._checks import Item, Seconds
from ruddle.patterns._codec import Codec
from ruddle.patterns._memoize import Memoized, memoize
from ruddle.patterns._runtime import TASKS, THREADS, Flag, Runtime, finish
from ruddle.patterns._server import AsyncClient, Client, Script, connect, log
from ruddle.patterns._values import Values, key_text

CacheKey: TypeAlias = Item | tuple[Any, ...]
# Of an entry, and of its wake-up list.
Keys: TypeAlias = tuple[str, str]
# The milliseconds that a value lives, and that None does.
Lifetimes: TypeAlias = tuple[int, int]

C = TypeVar("C")
K = TypeVar("K", bound=CacheKey)
T = TypeVar("T")
P = ParamSpec("P")
if TYPE_CHECKING:
    import typing_extensions

    V = typing_extensions.TypeVar("V", default=object)
else:
    V = TypeVar("V")

_SCRIPT = Script("cache")
_VALUE, _MISS = ("=", b"="), ("-", b"-")
_DEFAULT_MISS_TTL_MS = 60_000
_DELETE = "", 0
_VALUES = Values()
_ABSENT = object()
# A tuple or a call whose text is longer is stored under its hash.
_LONGEST_KEY = 200


class BaseCache(Generic[C]):
    _runtime: Runtime

    def __init__(
        self,
        client: C,
        name: str = "default",
        ttl: Seconds | None = None,
        *,
        jitter: float = 0.1,
        miss_ttl: Seconds | None = None,
        lease: Seconds = 10,
        bloom: BaseBloomFilter[C] | None = None,
        codec: Codec = _VALUES,
    ) -> None:
        self._server = connect(client, self._runtime)
        self.name = checks.name(name)
        # It has a deadline even so, which lets the volatile policies evict it.
        self._ttl_ms = checks.milliseconds("ttl", checks.MAX_SECONDS if ttl is None else ttl)
        self._jitter = checks.number("jitter", jitter, 0, 1)
        self._miss_ttl_ms = (
            None if miss_ttl is None else checks.milliseconds("miss_ttl", miss_ttl, 0)
        )
        self._lease_ms = checks.milliseconds("lease", lease)
        if bloom is not None and getattr(bloom, "_runtime", None) is not self._runtime:
            expected = "a BloomFilter" if self._runtime is THREADS else "an AsyncBloomFilter"
            raise checks.wrong_type("bloom", expected, bloom)
        self._bloom = bloom
        checks.codec(codec)
        self._codec = codec

    def _keys(self, key: CacheKey) -> Keys:
        if isinstance(key, tuple):
            return self._keys_of_text(key_text(list(key)), "tuple")
        if not isinstance(key, str | int):
            raise checks.wrong_type("key", "str, int or tuple", key)
        entry = _server.key("cache", self.name, checks.item("key", key))
        return entry, f"{entry}:wake"

    def _keys_of_text(self, text: str, kind: str) -> Keys:
        """The kind comes after the hash tag, where no key that is a string can reach."""
        if len(text) > _LONGEST_KEY:
            text = hashlib.sha256(text.encode()).hexdigest()
        entry = f"{_server.key('cache', self.name, text)}:{kind}"
        return entry, f"{entry}:wake"

    def _lifetimes(self, ttl: Seconds | None) -> Lifetimes:
        ttl_ms = self._ttl_ms if ttl is None else checks.milliseconds("ttl", ttl)
        miss_ms = self._miss_ttl_ms
        return ttl_ms, min(ttl_ms, _DEFAULT_MISS_TTL_MS) if miss_ms is None else miss_ms

    def _encode(self, value: object, lifetimes: Lifetimes) -> tuple[str | bytes, int]:
        """Returns the entry and its time to live."""
        if value is None:
            return _MISS[0], self._spread(lifetimes[1])
        stored = self._codec.dumps(value)
        entry = _VALUE[0] + stored if isinstance(stored, str) else _VALUE[1] + stored
        return entry, self._spread(lifetimes[0])

    def _decode(self, entry: str | bytes) -> Any:
        return self._codec.loads(entry[1:]) if entry[:1] in _VALUE else None

    def _read(self, keys: Keys, entry: str | bytes | None) -> Any:
        """An entry that cannot be read, as after a change to its class, counts as absent."""
        if not entry or entry[:1] not in _VALUE + _MISS:
            return _ABSENT
        try:
            return self._decode(entry)
        except Exception as error:
            log.warning("could not read %r, which counts as missing: %r", keys[0], error)
            return _ABSENT

    def _spread(self, ttl_ms: int) -> int:
        # Only downwards, so that the TTL still bounds how stale a value can be.
        return ttl_ms - int(ttl_ms * self._jitter * random.random())

    async def _get(
        self,
        key: K,
        load: Callable[[K], object] | None,
        default: object,
        ttl: Seconds | None,
        timeout: Seconds | None,
    ) -> Any:
        keys = self._keys(key)
        if load is None:
            value = self._read(keys, await self._server.call("get", keys[0]))
            return default if value is _ABSENT else value
        checks.function("load", load)
        member = None if self._bloom is None else _member(key)
        return await self._fetch(
            keys, key, partial(load, key), self._lifetimes(ttl), timeout, member
        )

    async def _fetch(
        self,
        keys: Keys,
        subject: object,
        load: Callable[[], object],
        lifetimes: Lifetimes,
        timeout: Seconds | None,
        member: Item | None = None,
    ) -> Any:
        deadline = monotonic() + checks.patience(timeout)
        value = self._read(keys, await self._server.call("get", keys[0]))
        if value is not _ABSENT:
            return value
        bloom = self._bloom
        if bloom is not None and member is not None:
            is_known = (await bloom._probe("contains", [member]))[0]
            if not is_known:
                return None
        id, has_waited = secrets.token_hex(16), 0
        while True:
            reply = await self._server.run(_SCRIPT, keys, "begin", id, self._lease_ms, has_waited)
            if reply[0] == 0:
                return self._decode(await self._load(keys, id, load, lifetimes))
            if reply[0] < 0:
                if (value := self._read(keys, reply[1])) is not _ABSENT:
                    return value
                await self._forget(keys)
                continue
            left = deadline - monotonic()
            if left <= 0:
                raise TimeoutError(f"another caller is still loading {subject!r}")
            await self._server.wait(keys[1], min(reply[0] / 1000, left))
            has_waited = 1

    async def _load(
        self, keys: Keys, id: str, load: Callable[[], object], lifetimes: Lifetimes
    ) -> str | bytes:
        loaded = self._runtime.flag()
        try:
            self._runtime.start(self._keep_lease(keys, id, loaded))
            entry, ttl_ms = self._encode(await self._runtime.invoke(load), lifetimes)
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

    async def _keep_lease(self, keys: Keys, id: str, loaded: Flag) -> None:
        while not await loaded.wait(self._lease_ms / 3000):
            try:
                if not await self._server.run(_SCRIPT, keys, "renew", id, self._lease_ms):
                    return
            except Exception as error:
                log.warning("could not renew the load of %r: %r", keys[0], error)

    async def _set(self, key: CacheKey, value: object, ttl: Seconds | None) -> None:
        keys, entry = self._keys(key), self._encode(value, self._lifetimes(ttl))
        if self._bloom is not None and value is not None:
            await self._bloom._add([_member(key)])
        await self._server.run(_SCRIPT, keys, "set", *entry)

    async def _forget(self, keys: Keys) -> None:
        await self._server.run(_SCRIPT, keys, "set", *_DELETE)

    async def _clear(self) -> None:
        prefix = _server.key("cache", self.name, "").removesuffix("}")
        for entry in await self._server.scan(re.sub(r"[][*?\\]", r"\\\g<0>", prefix) + "*"):
            if not entry.endswith(":wake"):
                await self._forget((entry, f"{entry}:wake"))

    def _memoize(self, function: Any, ttl: Seconds | None, key: Any) -> Any:
        ttl_ms = self._lifetimes(ttl)[0]
        if key is not None:
            checks.function("key", key)

        def decorate(function: Callable[..., Any]) -> Any:
            checks.function("the first argument of memoize", function)
            cache = self
            if inspect.iscoroutinefunction(function) and self._runtime is not TASKS:
                cache = copy.copy(self)
                cache._runtime, cache._server = TASKS, self._server.for_tasks()
            return memoize(cache, function, ttl_ms, key)

        return decorate if function is None else decorate(function)


def _member(key: CacheKey) -> Item:
    """What stands for a key in a Bloom filter."""
    return key_text(list(key)) if isinstance(key, tuple) else key


class _Decorator(Protocol):
    @overload
    def __call__(  # type: ignore[overload-overlap]
        self, function: Callable[P, Later[T]], /
    ) -> Memoized[P, Later[T], Later[None]]: ...
    @overload
    def __call__(self, function: Callable[P, T], /) -> Memoized[P, T, None]: ...


class _AsyncDecorator(Protocol):
    @overload
    def __call__(
        self, function: Callable[P, Later[T]], /
    ) -> Memoized[P, Later[T], Later[None]]: ...
    @overload
    def __call__(self, function: Callable[P, T], /) -> Memoized[P, Later[T], Later[None]]: ...


class Cache(BaseCache[Client], Generic[V]):
    """Keeps Python's values, for every process that uses the same store and name.

    `Cache[User](...)` tells a type checker what `get` returns when it is given no loader.

    Args:
        client: A `ruddle.Database`, or a redis-py client.
        name: What sets this cache's keys apart from those of others.
        ttl: The seconds that a value lives, which may be a fraction. None is until it is evicted.
        jitter: The greatest share that is taken off each lifetime, at random.
        miss_ttl: The seconds that None is remembered. By default `ttl`, up to a minute.
        lease: The seconds after which another caller takes over from a loader that has died.
        bloom: A filter of the keys that exist. Any other is None, without a load.
        codec: An object with `dumps` and `loads`, such as the module `pickle`. The default takes
            the common types, dataclasses and enums, and is safe to read whoever wrote the store.
    """

    _runtime = THREADS

    @overload
    def get(self, key: CacheKey) -> V | None: ...
    @overload
    def get(self, key: CacheKey, *, default: T) -> V | T: ...
    @overload
    def get(
        self,
        key: K,
        load: Callable[[K], T],
        *,
        ttl: Seconds | None = None,
        timeout: Seconds | None = None,
    ) -> T: ...
    def get(
        self,
        key: Any,
        load: Callable[[Any], object] | None = None,
        *,
        default: object = None,
        ttl: Seconds | None = None,
        timeout: Seconds | None = None,
    ) -> Any:
        """Returns a key's value.

        Args:
            key: A str, an int, or a tuple of values.
            load: If there is no value, one caller runs `load(key)` for all, and stores its result.
            default: What to return if there is neither a value nor `load`.
            ttl: The seconds that a loaded value lives, in place of the cache's own.
            timeout: The seconds after which a wait for another caller's load raises TimeoutError.
        """
        return finish(self._get(key, load, default, ttl, timeout))

    def set(self, key: CacheKey, value: V | None, *, ttl: Seconds | None = None) -> None:
        """Stores a value for `ttl` or the cache's own. A load that is under way is not stored."""
        finish(self._set(key, value, ttl))

    def delete(self, key: CacheKey) -> None:
        """Forgets a value. A load that is under way is not stored."""
        finish(self._forget(self._keys(key)))

    def clear(self) -> None:
        """Forgets every value of this cache, and every memoized result."""
        finish(self._clear())

    @overload
    def memoize(  # type: ignore[overload-overlap]
        self, function: Callable[P, Later[T]], /
    ) -> Memoized[P, Later[T], Later[None]]: ...
    @overload
    def memoize(self, function: Callable[P, T], /) -> Memoized[P, T, None]: ...
    @overload
    def memoize(
        self, /, *, ttl: Seconds | None = None, key: Callable[..., object] | None = None
    ) -> _Decorator: ...
    def memoize(self, function: Any = None, /, *, ttl: Any = None, key: Any = None) -> Any:
        """Decorates a plain or async function, so that it runs once for the same arguments.

        Args:
            function: The function, for `@cache.memoize` with no parentheses.
            ttl: The seconds that a result lives, in place of the cache's own.
            key: Takes the function's arguments, and returns what identifies the call.

        Returns:
            The function, with a `forget` that takes the same arguments.
        """
        return self._memoize(function, ttl, key)


class AsyncCache(BaseCache[AsyncClient], Generic[V]):
    """`Cache` for asyncio. `load` may be a coroutine function, and what is memoized is awaited."""

    _runtime = TASKS

    @overload
    async def get(self, key: CacheKey) -> V | None: ...
    @overload
    async def get(self, key: CacheKey, *, default: T) -> V | T: ...
    @overload
    async def get(
        self,
        key: K,
        load: Callable[[K], Awaitable[T]],
        *,
        ttl: Seconds | None = None,
        timeout: Seconds | None = None,
    ) -> T: ...
    @overload
    async def get(
        self,
        key: K,
        load: Callable[[K], T],
        *,
        ttl: Seconds | None = None,
        timeout: Seconds | None = None,
    ) -> T: ...
    async def get(
        self,
        key: Any,
        load: Callable[[Any], object] | None = None,
        *,
        default: object = None,
        ttl: Seconds | None = None,
        timeout: Seconds | None = None,
    ) -> Any:
        return await self._get(key, load, default, ttl, timeout)

    async def set(self, key: CacheKey, value: V | None, *, ttl: Seconds | None = None) -> None:
        await self._set(key, value, ttl)

    async def delete(self, key: CacheKey) -> None:
        await self._forget(self._keys(key))

    async def clear(self) -> None:
        await self._clear()

    @overload
    def memoize(self, function: Callable[P, Later[T]], /) -> Memoized[P, Later[T], Later[None]]: ...
    @overload
    def memoize(self, function: Callable[P, T], /) -> Memoized[P, Later[T], Later[None]]: ...
    @overload
    def memoize(
        self, /, *, ttl: Seconds | None = None, key: Callable[..., object] | None = None
    ) -> _AsyncDecorator: ...
    def memoize(self, function: Any = None, /, *, ttl: Any = None, key: Any = None) -> Any:
        return self._memoize(function, ttl, key)
