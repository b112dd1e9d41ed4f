"""A cache backend for Django that keeps its data in a folder, which all the workers share.

CACHES = {"default": {"BACKEND": "ruddle.django.RuddleCache", "LOCATION": BASE_DIR / "cache"}}
"""

from __future__ import annotations

import asyncio
import hmac
import math
import os
import pickle
import re
from collections.abc import Iterable, Mapping
from typing import Any

from django.conf import settings
from django.core.cache.backends.base import DEFAULT_TIMEOUT, BaseCache
from django.core.exceptions import ImproperlyConfigured

import ruddle
from ruddle.patterns._checks import MAX_SECONDS

__all__ = ["RuddleCache"]

# So that `clear` leaves alone whatever else the folder holds.
_PREFIX = "ruddle:django:"
_INTEGER = re.compile(rb"-?\d{1,19}")
_SIGNATURE_BYTES = 32
_MISSING = object()

_INCREMENT = """
if redis.call('EXISTS', KEYS[1]) == 0 then return false end
redis.call('INCRBY', KEYS[1], ARGV[1])
return redis.call('GET', KEYS[1])
"""

# Django makes a backend for each thread and each request of an async server.
_databases: dict[str, ruddle.Database[bytes]] = {}


class _SignedPickle:
    """Pickles, since Django caches responses and models. Only what SECRET_KEY signed is loaded."""

    def dumps(self, value: object) -> bytes:
        pickled = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
        return self._sign(settings.SECRET_KEY, pickled) + pickled

    def loads(self, stored: bytes) -> Any:
        signature, pickled = stored[:_SIGNATURE_BYTES], stored[_SIGNATURE_BYTES:]
        for secret in settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS:
            if hmac.compare_digest(signature, self._sign(secret, pickled)):
                return pickle.loads(pickled)
        return _MISSING

    def _sign(self, secret: str | bytes, pickled: bytes) -> bytes:
        secret = secret.encode() if isinstance(secret, str) else secret
        return hmac.digest(b"ruddle.django" + secret, pickled, "sha256")


class RuddleCache(BaseCache):  # type: ignore[misc]
    """LOCATION is the folder. OPTIONS are `codec`, and the keywords of `ruddle.open`."""

    def __init__(self, location: str | os.PathLike[str], params: Mapping[str, Any]) -> None:
        super().__init__(params)
        if not location:
            raise ImproperlyConfigured("RuddleCache needs a folder, or ':memory:', as its LOCATION")
        self._location = os.fspath(location)
        self._options = dict(params.get("OPTIONS", {}))
        self._codec = self._options.pop("codec", None) or _SignedPickle()
        for name in "MAX_ENTRIES", "CULL_FREQUENCY", "decode_responses":
            if name in self._options:
                hint = "to bound its size, set maxmemory and maxmemory_policy"
                raise ImproperlyConfigured(f"RuddleCache takes no {name}: {hint}")
        if "maxmemory" in self._options:
            self._options.setdefault("maxmemory_policy", "volatile-lru")

    @property
    def database(self) -> ruddle.Database[bytes]:
        """The open folder, for locks, queues and any other command."""
        found = _databases.get(self._location)
        if found is None:
            opened: ruddle.Database[bytes] = ruddle.open(self._location, **self._options)
            found = _databases.setdefault(self._location, opened)
        return found

    def add(
        self, key: str, value: object, timeout: Any = DEFAULT_TIMEOUT, version: int | None = None
    ) -> bool:
        name, lifetime = self._name(key, version), self._milliseconds(timeout)
        if lifetime <= 0:
            return not self.database.exists(name)
        return bool(self.database.set(name, self._dump(value), px=lifetime, nx=True))

    def get(self, key: str, default: Any = None, version: int | None = None) -> Any:
        value = self._load(self.database.get(self._name(key, version)))
        return default if value is _MISSING else value

    def get_many(self, keys: Iterable[str], version: int | None = None) -> dict[str, Any]:
        names = {key: self._name(key, version) for key in keys}
        values = map(self._load, self.database.mget(names.values()))
        return {key: it for key, it in zip(names, values, strict=True) if it is not _MISSING}

    def set(
        self, key: str, value: object, timeout: Any = DEFAULT_TIMEOUT, version: int | None = None
    ) -> None:
        self.database.call(*self._store(key, value, self._milliseconds(timeout), version))

    def set_many(
        self, data: Mapping[str, object], timeout: Any = DEFAULT_TIMEOUT, version: int | None = None
    ) -> list[str]:
        pipeline, lifetime = self.database.pipeline(), self._milliseconds(timeout)
        for key, value in data.items():
            pipeline.call(*self._store(key, value, lifetime, version))
        pipeline.execute()
        return []

    def touch(self, key: str, timeout: Any = DEFAULT_TIMEOUT, version: int | None = None) -> bool:
        return self.database.pexpire(self._name(key, version), self._milliseconds(timeout))

    def delete(self, key: str, version: int | None = None) -> bool:
        return bool(self.database.delete(self._name(key, version)))

    def delete_many(self, keys: Iterable[str], version: int | None = None) -> None:
        if names := [self._name(key, version) for key in keys]:
            self.database.delete(*names)

    def has_key(self, key: str, version: int | None = None) -> bool:
        return self.get(key, _MISSING, version) is not _MISSING

    def incr(self, key: str, delta: int = 1, version: int | None = None) -> int:
        try:
            total = self.database.eval(_INCREMENT, 1, self._name(key, version), delta)
        except ruddle.ResponseError as error:
            if "not an integer" not in str(error) and "overflow" not in str(error):
                raise
            # A float, or an integer of over 64 bits. Django's own way is not atomic.
            return super().incr(key, delta, version)  # type: ignore[no-any-return]
        if total is None:
            raise ValueError(f"Key '{key}' not found.")
        return int(total)

    async def aincr(self, key: str, delta: int = 1, version: int | None = None) -> int:
        # Django's own reads and then writes, which loses counts.
        return await asyncio.to_thread(self.incr, key, delta, version)

    def clear(self) -> None:
        for name in self.database.scan_iter(f"{_PREFIX}*", count=1000):
            self.database.unlink(name)

    def _name(self, key: str, version: int | None) -> str:
        return f"{_PREFIX}{self.make_and_validate_key(key, version=version)}"

    def _milliseconds(self, timeout: Any) -> int:
        seconds = self.default_timeout if timeout is DEFAULT_TIMEOUT else timeout
        # Even "for ever" has a deadline, so that eviction can tell the cache's keys from others.
        return math.ceil(min(math.inf if seconds is None else seconds, MAX_SECONDS) * 1000)

    def _store(self, key: str, value: object, lifetime: int, version: int | None) -> list[Any]:
        name = self._name(key, version)
        return ["SET", name, self._dump(value), "PX", lifetime] if lifetime > 0 else ["DEL", name]

    def _dump(self, value: object) -> bytes:
        """An integer is stored as digits, which INCRBY can add to. All else begins with `=`."""
        if type(value) is int and -(2**63) <= value < 2**63:
            return b"%d" % value
        stored: str | bytes = self._codec.dumps(value)
        return b"=" + (stored.encode() if isinstance(stored, str) else stored)

    def _load(self, stored: bytes | None) -> Any:
        if stored is not None and stored.startswith(b"="):
            return self._codec.loads(stored[1:])
        return int(stored) if stored and _INTEGER.fullmatch(stored) else _MISSING
