"""The typed methods. `make docs` writes this file: edit tools/generator/habits.txt instead."""

# ruff: noqa: E501
# fmt: off
from __future__ import annotations

import builtins
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from enum import Enum
from typing import Any

from ruddle import _replies as r
from ruddle import _words as w
from ruddle._types import Duration, Fields, Key, Moment, Runner, S, Value, Weighted


class BloomCommands(Runner[S]):
    def add(self, key: Key, item: Value) -> bool:
        """Adds an item to a Bloom filter, and says whether it is new."""
        return self._run(None, "BF.ADD", key, item)

    def card(self, key: Key) -> int:
        """Returns how many items were new when they were added to a Bloom filter."""
        return self._run(None, "BF.CARD", key)

    def create(self, key: Key, errorRate: float, capacity: int, expansion: int | None = None, noScale: bool | None = None) -> bool:
        """Makes an empty Bloom filter for a number of items and a rate of false positives."""
        return self._run(bool, "BF.RESERVE", key, errorRate, capacity, *w.option("EXPANSION", expansion), *w.flag("NONSCALING", noScale))

    def exists(self, key: Key, item: Value) -> bool:
        """Says whether an item may have been added to a Bloom filter."""
        return self._run(None, "BF.EXISTS", key, item)

    def info(self, key: Key) -> r.BloomInfo:
        """Describes the size and the growth of a Bloom filter."""
        return self._run(r.bloom_info, "BF.INFO", key)

    def insert(self, key: Key, items: Value | Iterable[Value], capacity: int | None = None, error: float | None = None, noCreate: bool | None = None, expansion: int | None = None, noScale: bool | None = None) -> list[bool]:
        """Adds items to a Bloom filter, with options for making it if it is missing."""
        return self._run(None, "BF.INSERT", key, *w.option("CAPACITY", capacity), *w.option("ERROR", error), *w.option("EXPANSION", expansion), *w.flag("NOCREATE", noCreate), *w.flag("NONSCALING", noScale), "ITEMS", *w.many(items))

    def madd(self, key: Key, *items: Value) -> list[bool]:
        """Adds items to a Bloom filter, and says of each whether it is new."""
        return self._run(None, "BF.MADD", key, *items)

    def mexists(self, key: Key, *items: Value) -> list[bool]:
        """Says of each item whether it may have been added to a Bloom filter."""
        return self._run(None, "BF.MEXISTS", key, *items)

    def reserve(self, key: Key, errorRate: float, capacity: int, expansion: int | None = None, noScale: bool | None = None) -> bool:
        """Makes an empty Bloom filter for a number of items and a rate of false positives."""
        return self._run(bool, "BF.RESERVE", key, errorRate, capacity, *w.option("EXPANSION", expansion), *w.flag("NONSCALING", noScale))


class Commands(Runner[S]):
    def append(self, key: Key, value: Value) -> int:
        """Adds to the end of a string, and returns its new length."""
        return self._run(None, "APPEND", key, value)

    def bgrewriteaof(self) -> bool:
        """Replaces the log with a snapshot and what follows it, in the background."""
        return self._run(bool, "BGREWRITEAOF")

    def bgsave(self, schedule: bool = True) -> bool:
        """Takes a snapshot in the background."""
        return self._run(bool, "BGSAVE", *w.flag("SCHEDULE", schedule))

    def bitcount(self, key: Key, start: int | None = None, end: int | None = None, mode: str | None = None) -> int:
        """Counts the set bits in a string, or in a range of its bytes or bits."""
        return self._run(None, "BITCOUNT", key, *w.given(start), *w.given(end), *w.given(mode))

    def bitfield_ro(self, key: Key, encoding: str, offset: Value, items: Iterable[tuple[str, Value]] | None = None) -> list[int]:
        """Reads integers of any width at any bit offset."""
        return self._run(None, "BITFIELD_RO", key, "GET", encoding, offset, *w.bitfield_reads(items))

    def bitop(self, operation: str, dest: Key, *keys: Key) -> int:
        """Combines strings bit by bit, stores the result and returns its length."""
        return self._run(None, "BITOP", operation, dest, *keys)

    def bitpos(self, key: Key, bit: int, start: int | None = None, end: int | None = None, mode: str | None = None) -> int:
        """Finds the first set or clear bit in a string, or in a range of it."""
        return self._run(None, "BITPOS", key, bit, *w.leading(start=start, end=end, mode=mode))

    def blmove(self, first_list: Key, second_list: Key, timeout: float, src: str = "LEFT", dest: str = "RIGHT") -> S | None:
        """As LMOVE, but waits if the source is empty."""
        return self._run(None, "BLMOVE", first_list, second_list, src, dest, timeout)

    def blmpop(self, timeout: float, numkeys: int, *args: Key, direction: str, count: int = 1) -> list[Any] | None:
        """As LMPOP, but waits if all of the lists are empty."""
        return self._run(None, "BLMPOP", timeout, numkeys, *args, direction, *w.option("COUNT", count))

    def blpop(self, keys: Key | Iterable[Key], timeout: float | None = 0) -> tuple[S, S] | None:
        """Pops the first element of the first list that has one, or waits for one."""
        return self._run(r.tuple_or_none, "BLPOP", *w.many(keys), timeout or 0)

    def brpop(self, keys: Key | Iterable[Key], timeout: float | None = 0) -> tuple[S, S] | None:
        """Pops the last element of the first list that has one, or waits for one."""
        return self._run(r.tuple_or_none, "BRPOP", *w.many(keys), timeout or 0)

    def brpoplpush(self, src: Key, dst: Key, timeout: float | None = 0) -> S | None:
        """The old way to write BLMOVE with RIGHT and LEFT."""
        return self._run(None, "BRPOPLPUSH", src, dst, timeout or 0)

    def bzmpop(self, timeout: float, numkeys: int, keys: Key | Iterable[Key], min: bool = False, max: bool = False, count: int = 1) -> list[Any] | None:
        """Pops members from the first sorted set that has any, or waits for some."""
        return self._run(r.popped_from, "BZMPOP", timeout, numkeys, *w.many(keys), *w.flag("MIN", min), *w.flag("MAX", max), *w.option("COUNT", count))

    def bzpopmax(self, keys: Key | Iterable[Key], timeout: float | None = 0) -> tuple[S, S, float] | None:
        """Pops the highest member of the first sorted set that has one, or waits for one."""
        return self._run(r.tuple_or_none, "BZPOPMAX", *w.many(keys), timeout or 0)

    def bzpopmin(self, keys: Key | Iterable[Key], timeout: float | None = 0) -> tuple[S, S, float] | None:
        """Pops the lowest member of the first sorted set that has one, or waits for one."""
        return self._run(r.tuple_or_none, "BZPOPMIN", *w.many(keys), timeout or 0)

    def cl_throttle(self, name: Key, max_burst: int, count: int, period: int, quantity: int | None = None) -> list[int]:
        """Allows or refuses an action, at a rate of count in each period of seconds."""
        return self._run(None, "CL.THROTTLE", name, max_burst, count, period, *w.given(quantity))

    def config_get(self, pattern: Key | Iterable[Key] = "*", *args: Key) -> dict[str, str]:
        """Returns the settings whose names match."""
        return self._run(r.settings, "CONFIG", "GET", *w.many(pattern, *args))

    def config_set(self, name: Value, value: Value, *args: Value) -> bool:
        """Changes settings: all of them, or on an error none."""
        return self._run(bool, "CONFIG", "SET", name, value, *args)

    def copy(self, source: Key, destination: Key, destination_db: int | None = None, replace: bool = False) -> bool:
        """Copies a key, within a database or to another."""
        return self._run(bool, "COPY", source, destination, *w.option("DB", destination_db), *w.flag("REPLACE", replace))

    def dbsize(self) -> int:
        """Counts the keys in the database."""
        return self._run(None, "DBSIZE")

    def decr(self, name: Key, amount: int = 1) -> int:
        """Subtracts from an integer, which starts at zero."""
        return self._run(None, "DECRBY", name, amount)

    def decrby(self, name: Key, amount: int = 1) -> int:
        """Subtracts from an integer, which starts at zero."""
        return self._run(None, "DECRBY", name, amount)

    def delete(self, *names: Key) -> int:
        """Deletes keys, and returns how many there were."""
        return self._run(None, "DEL", *names)

    def delex(self, name: Key, ifeq: Value | None = None, ifne: Value | None = None, ifdeq: Value | None = None, ifdne: Value | None = None) -> int:
        """Deletes a key if its value or digest meets a condition."""
        return self._run(None, "DELEX", name, *w.option("IFEQ", ifeq), *w.option("IFNE", ifne), *w.option("IFDEQ", ifdeq), *w.option("IFDNE", ifdne))

    def digest(self, name: Key) -> S | None:
        """Returns the XXH3 hash of a string, for IFDEQ and IFDNE."""
        return self._run(None, "DIGEST", name)

    def dump(self, name: Key) -> bytes | None:
        """Returns a key's value in the form that RESTORE takes."""
        return self._run(bytes, "DUMP", name)

    def echo(self, value: Value) -> S:
        """Returns the message."""
        return self._run(None, "ECHO", value)

    def eval(self, script: Value, numkeys: int, *keys_and_args: Value) -> Any:
        """Runs a Lua script."""
        return self._run(None, "EVAL", script, numkeys, *keys_and_args)

    def eval_ro(self, script: Value, numkeys: int, *keys_and_args: Value) -> Any:
        """Runs a Lua script, which may not write."""
        return self._run(None, "EVAL_RO", script, numkeys, *keys_and_args)

    def evalsha(self, sha: Value, numkeys: int, *keys_and_args: Value) -> Any:
        """Runs a cached Lua script."""
        return self._run(None, "EVALSHA", sha, numkeys, *keys_and_args)

    def evalsha_ro(self, sha: Value, numkeys: int, *keys_and_args: Value) -> Any:
        """Runs a cached Lua script, which may not write."""
        return self._run(None, "EVALSHA_RO", sha, numkeys, *keys_and_args)

    def exists(self, *names: Key) -> int:
        """Counts the keys that exist."""
        return self._run(None, "EXISTS", *names)

    def expire(self, name: Key, time: Duration, nx: bool = False, xx: bool = False, gt: bool = False, lt: bool = False) -> bool:
        """Makes a key expire after some seconds."""
        return self._run(bool, "EXPIRE", name, w.seconds(time), *w.flag("NX", nx), *w.flag("XX", xx), *w.flag("GT", gt), *w.flag("LT", lt))

    def expireat(self, name: Key, when: Moment, nx: bool = False, xx: bool = False, gt: bool = False, lt: bool = False) -> bool:
        """Makes a key expire at a Unix time in seconds."""
        return self._run(bool, "EXPIREAT", name, w.unix_seconds(when), *w.flag("NX", nx), *w.flag("XX", xx), *w.flag("GT", gt), *w.flag("LT", lt))

    def expiretime(self, key: Key) -> int:
        """Returns the deadline of a key as a Unix time in seconds."""
        return self._run(None, "EXPIRETIME", key)

    def fcall(self, function: Value, numkeys: int, *keys_and_args: Value) -> Any:
        """Runs a function of a library."""
        return self._run(None, "FCALL", function, numkeys, *keys_and_args)

    def fcall_ro(self, function: Value, numkeys: int, *keys_and_args: Value) -> Any:
        """Runs a function that has the flag no-writes."""
        return self._run(None, "FCALL_RO", function, numkeys, *keys_and_args)

    def flushall(self, asynchronous: bool = False) -> bool:
        """Deletes every key in every database."""
        return self._run(bool, "FLUSHALL", *w.flag("ASYNC", asynchronous))

    def flushdb(self, asynchronous: bool = False) -> bool:
        """Deletes every key in the database."""
        return self._run(bool, "FLUSHDB", *w.flag("ASYNC", asynchronous))

    def function_delete(self, library: Value) -> bool:
        """Deletes a library."""
        return self._run(bool, "FUNCTION", "DELETE", library)

    def function_dump(self) -> bytes:
        """Returns all libraries in the form that FUNCTION RESTORE takes."""
        return self._run(bytes, "FUNCTION", "DUMP")

    def function_flush(self, mode: str = "SYNC") -> bool:
        """Deletes all libraries."""
        return self._run(bool, "FUNCTION", "FLUSH", *w.given(mode))

    def function_kill(self) -> Any:
        """Ends the running function, if it has not written."""
        return self._run(None, "FUNCTION", "KILL")

    def function_list(self, library: Key = "*", withcode: bool = False) -> list[Any]:
        """Describes libraries and their functions."""
        return self._run(r.without_maps, "FUNCTION", "LIST", *w.option("LIBRARYNAME", library), *w.flag("WITHCODE", withcode))

    def function_load(self, code: Value, replace: bool = False) -> S:
        """Adds a library of Lua functions, and returns its name."""
        return self._run(None, "FUNCTION", "LOAD", *w.flag("REPLACE", replace), code)

    def function_restore(self, payload: Value, policy: str = "APPEND") -> bool:
        """Adds the libraries of a FUNCTION DUMP."""
        return self._run(bool, "FUNCTION", "RESTORE", payload, *w.given(policy))

    def function_stats(self) -> list[Any]:
        """Describes the running function, and counts libraries and functions."""
        return self._run(r.without_maps, "FUNCTION", "STATS")

    def geoadd(self, name: Key, values: Iterable[Value], nx: bool = False, xx: bool = False, ch: bool = False) -> int:
        """Adds places to a sorted set, or moves them."""
        return self._run(None, "GEOADD", name, *w.flag("NX", nx), *w.flag("XX", xx), *w.flag("CH", ch), *w.many(values))

    def geodist(self, name: Key, place1: Value, place2: Value, unit: str | None = None) -> float | None:
        """Returns the distance between two places."""
        return self._run(r.float_or_none, "GEODIST", name, place1, place2, *w.given(unit))

    def geohash(self, name: Key, *values: Value) -> list[str | None]:
        """Returns the standard geohash strings of places."""
        return self._run(r.texts, "GEOHASH", name, *values)

    def geopos(self, name: Key, *values: Value) -> list[tuple[float, float] | None]:
        """Returns the longitudes and latitudes of places."""
        return self._run(r.positions, "GEOPOS", name, *values)

    def georadius(self, name: Key, longitude: float, latitude: float, radius: float, unit: str | None = None, withdist: bool = False, withcoord: bool = False, withhash: bool = False, count: int | None = None, sort: str | None = None, store: Key | None = None, store_dist: Key | None = None, any: bool = False) -> Any:
        """Returns or stores the places around a point."""
        return self._run(r.places, "GEORADIUS", name, longitude, latitude, radius, unit or "M", *w.flag("WITHCOORD", withcoord), *w.flag("WITHDIST", withdist), *w.flag("WITHHASH", withhash), *w.option("COUNT", count), *w.flag("ANY", any), *w.given(sort), *w.option("STORE", store), *w.option("STOREDIST", store_dist))

    def georadius_ro(self, name: Key, longitude: float, latitude: float, radius: float, unit: str | None = None, withdist: bool = False, withcoord: bool = False, withhash: bool = False, count: int | None = None, sort: str | None = None, any: bool = False) -> list[Any]:
        """Returns the places around a point."""
        return self._run(r.places, "GEORADIUS_RO", name, longitude, latitude, radius, unit or "M", *w.flag("WITHCOORD", withcoord), *w.flag("WITHDIST", withdist), *w.flag("WITHHASH", withhash), *w.option("COUNT", count), *w.flag("ANY", any), *w.given(sort))

    def georadiusbymember(self, name: Key, member: Value, radius: float, unit: str | None = None, withdist: bool = False, withcoord: bool = False, withhash: bool = False, count: int | None = None, sort: str | None = None, store: Key | None = None, store_dist: Key | None = None, any: bool = False) -> Any:
        """Returns or stores the places around a member."""
        return self._run(r.places, "GEORADIUSBYMEMBER", name, member, radius, unit or "M", *w.flag("WITHCOORD", withcoord), *w.flag("WITHDIST", withdist), *w.flag("WITHHASH", withhash), *w.option("COUNT", count), *w.flag("ANY", any), *w.given(sort), *w.option("STORE", store), *w.option("STOREDIST", store_dist))

    def georadiusbymember_ro(self, name: Key, member: Value, radius: float, unit: str | None = None, withdist: bool = False, withcoord: bool = False, withhash: bool = False, count: int | None = None, sort: str | None = None, any: bool = False) -> list[Any]:
        """Returns the places around a member."""
        return self._run(r.places, "GEORADIUSBYMEMBER_RO", name, member, radius, unit or "M", *w.flag("WITHCOORD", withcoord), *w.flag("WITHDIST", withdist), *w.flag("WITHHASH", withhash), *w.option("COUNT", count), *w.flag("ANY", any), *w.given(sort))

    def geosearch(self, name: Key, member: Value | None = None, longitude: float | None = None, latitude: float | None = None, unit: str = "m", radius: float | None = None, width: float | None = None, height: float | None = None, sort: str | None = None, count: int | None = None, any: bool = False, withcoord: bool = False, withdist: bool = False, withhash: bool = False) -> list[Any]:
        """Returns the places in a circle or a box."""
        return self._run(r.places, "GEOSEARCH", name, *w.area(member, longitude, latitude, unit, radius, width, height), *w.given(sort), *w.option("COUNT", count), *w.flag("ANY", any), *w.flag("WITHCOORD", withcoord), *w.flag("WITHDIST", withdist), *w.flag("WITHHASH", withhash))

    def geosearchstore(self, dest: Key, name: Key, member: Value | None = None, longitude: float | None = None, latitude: float | None = None, unit: str = "m", radius: float | None = None, width: float | None = None, height: float | None = None, sort: str | None = None, count: int | None = None, any: bool = False, storedist: bool = False) -> int:
        """Stores the places in a circle or a box, or their distances."""
        return self._run(None, "GEOSEARCHSTORE", dest, name, *w.area(member, longitude, latitude, unit, radius, width, height), *w.given(sort), *w.option("COUNT", count), *w.flag("ANY", any), *w.flag("STOREDIST", storedist))

    def get(self, name: Key) -> S | None:
        """Returns a string."""
        return self._run(None, "GET", name)

    def getbit(self, name: Key, offset: int) -> int:
        """Returns a bit, which is zero past the end of the string."""
        return self._run(None, "GETBIT", name, offset)

    def getdel(self, name: Key) -> S | None:
        """Returns a string and deletes it."""
        return self._run(None, "GETDEL", name)

    def getex(self, name: Key, ex: Duration | None = None, px: Duration | None = None, exat: Moment | None = None, pxat: Moment | None = None, persist: bool = False) -> S | None:
        """Returns a string and changes its deadline."""
        return self._run(None, "GETEX", name, *w.option("EX", w.seconds(ex)), *w.option("PX", w.milliseconds(px)), *w.option("EXAT", w.unix_seconds(exat)), *w.option("PXAT", w.unix_milliseconds(pxat)), *w.flag("PERSIST", persist))

    def getrange(self, key: Key, start: int, end: int) -> S:
        """Returns part of a string."""
        return self._run(None, "GETRANGE", key, start, end)

    def getset(self, name: Key, value: Value) -> S | None:
        """Stores a string and returns the one that it replaces."""
        return self._run(None, "GETSET", name, value)

    def hdel(self, name: Key, *keys: Value) -> int:
        """Deletes fields, and returns how many were there."""
        return self._run(None, "HDEL", name, *keys)

    def hexists(self, name: Key, key: Value) -> bool:
        """Says whether a hash has a field."""
        return self._run(bool, "HEXISTS", name, key)

    def hexpire(self, name: Key, seconds: Duration, *fields: Value, nx: bool = False, xx: bool = False, gt: bool = False, lt: bool = False) -> list[int]:
        """Makes fields expire after some seconds."""
        return self._run(None, "HEXPIRE", name, w.seconds(seconds), *w.flag("NX", nx), *w.flag("XX", xx), *w.flag("GT", gt), *w.flag("LT", lt), "FIELDS", *w.counted(fields, 1))

    def hexpireat(self, name: Key, unix_time_seconds: Moment, *fields: Value, nx: bool = False, xx: bool = False, gt: bool = False, lt: bool = False) -> list[int]:
        """Makes fields expire at a Unix time in seconds."""
        return self._run(None, "HEXPIREAT", name, w.unix_seconds(unix_time_seconds), *w.flag("NX", nx), *w.flag("XX", xx), *w.flag("GT", gt), *w.flag("LT", lt), "FIELDS", *w.counted(fields, 1))

    def hexpiretime(self, key: Key, *fields: Value) -> list[int]:
        """Returns the deadlines of fields as Unix times in seconds."""
        return self._run(None, "HEXPIRETIME", key, "FIELDS", *w.counted(fields, 1))

    def hget(self, name: Key, key: Value) -> S | None:
        """Returns the value of a field."""
        return self._run(None, "HGET", name, key)

    def hgetall(self, name: Key) -> dict[S, S]:
        """Returns all fields with their values."""
        return self._run(None, "HGETALL", name)

    def hgetdel(self, name: Key, *keys: Value) -> list[S | None]:
        """Returns the values of fields and deletes them."""
        return self._run(None, "HGETDEL", name, "FIELDS", *w.counted(keys, 1))

    def hgetex(self, name: Key, *keys: Value, ex: Duration | None = None, px: Duration | None = None, exat: Moment | None = None, pxat: Moment | None = None, persist: bool = False) -> list[S | None]:
        """Returns the values of fields and changes their deadlines."""
        return self._run(None, "HGETEX", name, *w.option("EX", w.seconds(ex)), *w.option("PX", w.milliseconds(px)), *w.option("EXAT", w.unix_seconds(exat)), *w.option("PXAT", w.unix_milliseconds(pxat)), *w.flag("PERSIST", persist), "FIELDS", *w.counted(keys, 1))

    def hincrby(self, name: Key, key: Value, amount: int = 1) -> int:
        """Adds to the integer in a field, which starts at zero."""
        return self._run(None, "HINCRBY", name, key, amount)

    def hincrbyfloat(self, name: Key, key: Value, amount: float = 1.0) -> float:
        """Adds to the decimal number in a field, which starts at zero."""
        return self._run(float, "HINCRBYFLOAT", name, key, amount)

    def hkeys(self, name: Key) -> list[S]:
        """Returns the names of all fields."""
        return self._run(None, "HKEYS", name)

    def hlen(self, name: Key) -> int:
        """Returns how many fields a hash has."""
        return self._run(None, "HLEN", name)

    def hmget(self, name: Key, keys: Value | Iterable[Value], *args: Value) -> list[S | None]:
        """Returns the values of several fields, with null for a missing one."""
        return self._run(None, "HMGET", name, *w.many(keys, *args))

    def hmset(self, name: Key, mapping: Fields) -> bool:
        """Sets fields."""
        return self._run(bool, "HMSET", name, *w.pairs(mapping))

    def hpersist(self, name: Key, *fields: Value) -> list[int]:
        """Takes away the deadlines of fields."""
        return self._run(None, "HPERSIST", name, "FIELDS", *w.counted(fields, 1))

    def hpexpire(self, name: Key, milliseconds: Duration, *fields: Value, nx: bool = False, xx: bool = False, gt: bool = False, lt: bool = False) -> list[int]:
        """Makes fields expire after some milliseconds."""
        return self._run(None, "HPEXPIRE", name, w.milliseconds(milliseconds), *w.flag("NX", nx), *w.flag("XX", xx), *w.flag("GT", gt), *w.flag("LT", lt), "FIELDS", *w.counted(fields, 1))

    def hpexpireat(self, name: Key, unix_time_milliseconds: Moment, *fields: Value, nx: bool = False, xx: bool = False, gt: bool = False, lt: bool = False) -> list[int]:
        """Makes fields expire at a Unix time in milliseconds."""
        return self._run(None, "HPEXPIREAT", name, w.unix_milliseconds(unix_time_milliseconds), *w.flag("NX", nx), *w.flag("XX", xx), *w.flag("GT", gt), *w.flag("LT", lt), "FIELDS", *w.counted(fields, 1))

    def hpexpiretime(self, key: Key, *fields: Value) -> list[int]:
        """Returns the deadlines of fields as Unix times in milliseconds."""
        return self._run(None, "HPEXPIRETIME", key, "FIELDS", *w.counted(fields, 1))

    def hpttl(self, key: Key, *fields: Value) -> list[int]:
        """Returns the milliseconds that fields have left."""
        return self._run(None, "HPTTL", key, "FIELDS", *w.counted(fields, 1))

    def hrandfield(self, key: Key, count: int | None = None, withvalues: bool = False) -> Any:
        """Returns random fields, which may repeat if the count is negative."""
        return self._run(r.flat if withvalues else None, "HRANDFIELD", key, *w.given(count), *w.flag("WITHVALUES", withvalues))

    def hscan(self, name: Key, cursor: int = 0, match: Key | None = None, count: int | None = None, no_values: bool | None = None) -> tuple[int, Any]:
        """Returns the fields of a hash, a page at a time."""
        return self._run(r.page if no_values else r.hash_page, "HSCAN", name, cursor, *w.option("MATCH", match), *w.option("COUNT", count), *w.flag("NOVALUES", no_values))

    def hset(self, name: Key, key: Value | None = None, value: Value | None = None, mapping: Fields | None = None, items: Iterable[Value] | None = None) -> int:
        """Sets fields, and returns how many were new."""
        return self._run(None, "HSET", name, *w.fields(key, value, mapping, items))

    def hsetex(self, name: Key, key: Value | None = None, value: Value | None = None, mapping: Fields | None = None, items: Iterable[Value] | None = None, ex: Duration | None = None, px: Duration | None = None, exat: Moment | None = None, pxat: Moment | None = None, data_persist_option: Enum | str | None = None, keepttl: bool = False) -> int:
        """Sets fields with one deadline, optionally only if none or all of them exist."""
        return self._run(None, "HSETEX", name, *w.given(data_persist_option), *w.deadline(ex, px, exat, pxat), *w.flag("KEEPTTL", keepttl), "FIELDS", *w.counted(w.fields(key, value, mapping, items), 2))

    def hsetnx(self, name: Key, key: Value, value: Value) -> int:
        """Sets a field unless it exists."""
        return self._run(None, "HSETNX", name, key, value)

    def hstrlen(self, name: Key, key: Value) -> int:
        """Returns the length of a field's value in bytes."""
        return self._run(None, "HSTRLEN", name, key)

    def httl(self, key: Key, *fields: Value) -> list[int]:
        """Returns the seconds that fields have left."""
        return self._run(None, "HTTL", key, "FIELDS", *w.counted(fields, 1))

    def hvals(self, name: Key) -> list[S]:
        """Returns the values of all fields."""
        return self._run(None, "HVALS", name)

    def incr(self, name: Key, amount: int = 1) -> int:
        """Adds to an integer, which starts at zero."""
        return self._run(None, "INCRBY", name, amount)

    def incrby(self, name: Key, amount: int = 1) -> int:
        """Adds to an integer, which starts at zero."""
        return self._run(None, "INCRBY", name, amount)

    def incrbyfloat(self, name: Key, amount: float = 1.0) -> float:
        """Adds to a decimal number, which starts at zero."""
        return self._run(float, "INCRBYFLOAT", name, amount)

    def info(self, section: str | None = None, *args: str) -> dict[str, Any]:
        """Returns facts and counters about the server."""
        return self._run(r.info, "INFO", *w.given(section), *args)

    def keys(self, pattern: Key = "*") -> list[S]:
        """Returns every key that matches a pattern."""
        return self._run(None, "KEYS", pattern)

    def lastsave(self) -> datetime:
        """Returns the Unix time of the last save that succeeded."""
        return self._run(datetime.fromtimestamp, "LASTSAVE")

    def lcs(self, key1: Key, key2: Key, len: bool = False, idx: bool = False, minmatchlen: int = 0, withmatchlen: bool = False) -> Any:
        """Finds the longest common subsequence of two strings."""
        return self._run(r.flat_map, "LCS", key1, key2, *w.flag("LEN", len), *w.flag("IDX", idx), *w.option("MINMATCHLEN", minmatchlen), *w.flag("WITHMATCHLEN", withmatchlen))

    def lindex(self, name: Key, index: int) -> S | None:
        """Returns the element of a list at an index."""
        return self._run(None, "LINDEX", name, index)

    def linsert(self, name: Key, where: str, refvalue: Value, value: Value) -> int:
        """Adds an element next to the first one that equals the pivot."""
        return self._run(None, "LINSERT", name, where, refvalue, value)

    def llen(self, name: Key) -> int:
        """Returns the length of a list."""
        return self._run(None, "LLEN", name)

    def lmove(self, first_list: Key, second_list: Key, src: str = "LEFT", dest: str = "RIGHT") -> S | None:
        """Pops an element from one list, pushes it onto another, and returns it."""
        return self._run(None, "LMOVE", first_list, second_list, src, dest)

    def lmpop(self, num_keys: int, *args: Key, direction: str, count: int = 1) -> list[Any] | None:
        """Pops elements from the first of several lists that has any."""
        return self._run(None, "LMPOP", num_keys, *args, direction, *w.option("COUNT", count))

    def lpop(self, name: Key, count: int | None = None) -> Any:
        """Removes and returns the first elements of a list."""
        return self._run(None, "LPOP", name, *w.given(count))

    def lpos(self, name: Key, value: Value, rank: int | None = None, count: int | None = None, maxlen: int | None = None) -> Any:
        """Returns the indexes at which a list has an element."""
        return self._run(None, "LPOS", name, value, *w.option("RANK", rank), *w.option("COUNT", count), *w.option("MAXLEN", maxlen))

    def lpush(self, name: Key, *values: Value) -> int:
        """Adds elements to the front of a list, one by one, and returns its length."""
        return self._run(None, "LPUSH", name, *values)

    def lpushx(self, name: Key, *values: Value) -> int:
        """As LPUSH, but only if the list exists."""
        return self._run(None, "LPUSHX", name, *values)

    def lrange(self, name: Key, start: int, end: int) -> list[S]:
        """Returns the elements of a list between two indexes."""
        return self._run(None, "LRANGE", name, start, end)

    def lrem(self, name: Key, count: int, value: Value) -> int:
        """Removes an element so many times: from the back if negative, everywhere if 0."""
        return self._run(None, "LREM", name, count, value)

    def lset(self, name: Key, index: int, value: Value) -> bool:
        """Replaces the element of a list at an index."""
        return self._run(bool, "LSET", name, index, value)

    def ltrim(self, name: Key, start: int, end: int) -> bool:
        """Keeps only the elements of a list between two indexes."""
        return self._run(bool, "LTRIM", name, start, end)

    def memory_usage(self, key: Key, samples: int | None = None) -> int | None:
        """Returns the bytes that a key and its value take. Nothing needs sampling."""
        return self._run(None, "MEMORY", "USAGE", key, *w.option("SAMPLES", samples))

    def mget(self, keys: Key | Iterable[Key], *args: Key) -> list[S | None]:
        """Returns several strings, with null for a key that holds none."""
        return self._run(None, "MGET", *w.many(keys, *args))

    def move(self, name: Key, db: int) -> bool:
        """Moves a key to another database, unless that has one of its name."""
        return self._run(bool, "MOVE", name, db)

    def mset(self, mapping: Fields) -> bool:
        """Stores several strings at once."""
        return self._run(bool, "MSET", *w.pairs(mapping))

    def msetex(self, mapping: Fields, data_persist_option: Enum | str | None = None, ex: Duration | None = None, px: Duration | None = None, exat: Moment | None = None, pxat: Moment | None = None, keepttl: bool = False) -> int:
        """Stores several strings with one deadline."""
        return self._run(None, "MSETEX", *w.counted(w.pairs(mapping), 2), *w.given(data_persist_option), *w.option("EX", w.seconds(ex)), *w.option("PX", w.milliseconds(px)), *w.option("EXAT", w.unix_seconds(exat)), *w.option("PXAT", w.unix_milliseconds(pxat)), *w.flag("KEEPTTL", keepttl))

    def msetnx(self, mapping: Fields) -> bool:
        """Stores several strings, unless any of the keys exists."""
        return self._run(bool, "MSETNX", *w.pairs(mapping))

    def object(self, infotype: str, key: Key) -> Any:
        """A group of subcommands."""
        return self._run(None, "OBJECT", infotype, key)

    def persist(self, name: Key) -> bool:
        """Takes away the deadline of a key."""
        return self._run(bool, "PERSIST", name)

    def pexpire(self, name: Key, time: Duration, nx: bool = False, xx: bool = False, gt: bool = False, lt: bool = False) -> bool:
        """Makes a key expire after some milliseconds."""
        return self._run(bool, "PEXPIRE", name, w.milliseconds(time), *w.flag("NX", nx), *w.flag("XX", xx), *w.flag("GT", gt), *w.flag("LT", lt))

    def pexpireat(self, name: Key, when: Moment, nx: bool = False, xx: bool = False, gt: bool = False, lt: bool = False) -> bool:
        """Makes a key expire at a Unix time in milliseconds."""
        return self._run(bool, "PEXPIREAT", name, w.unix_milliseconds(when), *w.flag("NX", nx), *w.flag("XX", xx), *w.flag("GT", gt), *w.flag("LT", lt))

    def pexpiretime(self, key: Key) -> int:
        """Returns the deadline of a key as a Unix time in milliseconds."""
        return self._run(None, "PEXPIRETIME", key)

    def pfadd(self, name: Key, *values: Value) -> int:
        """Adds elements to a HyperLogLog, and says whether that changed it."""
        return self._run(None, "PFADD", name, *values)

    def pfcount(self, *sources: Key) -> int:
        """Estimates the number of distinct elements in the union of some HyperLogLogs."""
        return self._run(None, "PFCOUNT", *sources)

    def pfdebug(self, mode: str, name: Key) -> Any:
        """Shows the registers or the encoding of a HyperLogLog, or makes it dense."""
        return self._run(None, "PFDEBUG", mode, name)

    def pfmerge(self, dest: Key, *sources: Key) -> bool:
        """Adds the elements of some HyperLogLogs to another."""
        return self._run(bool, "PFMERGE", dest, *sources)

    def pfselftest(self) -> Any:
        """Checks the encodings and the accuracy of HyperLogLogs on this machine."""
        return self._run(None, "PFSELFTEST")

    def ping(self) -> bool:
        """Returns PONG, or the message."""
        return self._run(bool, "PING")

    def psetex(self, name: Key, time_ms: Duration, value: Value) -> bool:
        """Stores a string that expires after some milliseconds."""
        return self._run(bool, "PSETEX", name, w.milliseconds(time_ms), value)

    def pttl(self, name: Key) -> int:
        """Returns the milliseconds that a key has left."""
        return self._run(None, "PTTL", name)

    def publish(self, channel: Value, message: Value) -> int:
        """Sends a message to a channel, and counts its deliveries."""
        return self._run(None, "PUBLISH", channel, message)

    def pubsub_channels(self, pattern: Key = "*") -> list[S]:
        """Lists the channels that have subscribers."""
        return self._run(None, "PUBSUB", "CHANNELS", pattern)

    def pubsub_numpat(self) -> int:
        """Counts the patterns that have subscribers."""
        return self._run(None, "PUBSUB", "NUMPAT")

    def pubsub_numsub(self, *args: Value) -> list[tuple[S, int]]:
        """Counts the subscribers of channels."""
        return self._run(r.pairs, "PUBSUB", "NUMSUB", *args)

    def pubsub_shardchannels(self, pattern: Key = "*") -> list[S]:
        """Lists the shard channels that have subscribers."""
        return self._run(None, "PUBSUB", "SHARDCHANNELS", pattern)

    def pubsub_shardnumsub(self, *args: Value) -> list[tuple[S, int]]:
        """Counts the subscribers of shard channels."""
        return self._run(r.pairs, "PUBSUB", "SHARDNUMSUB", *args)

    def randomkey(self) -> S | None:
        """Returns a random key."""
        return self._run(None, "RANDOMKEY")

    def rename(self, src: Key, dst: Key) -> bool:
        """Renames a key, replacing any with the new name."""
        return self._run(bool, "RENAME", src, dst)

    def renamenx(self, src: Key, dst: Key) -> bool:
        """Renames a key unless the new name is taken."""
        return self._run(bool, "RENAMENX", src, dst)

    def restore(self, name: Key, ttl: int, value: Value, replace: bool = False, absttl: bool = False, idletime: Duration | None = None, frequency: int | None = None) -> S:
        """Makes a key from what DUMP returned."""
        return self._run(None, "RESTORE", name, ttl, value, *w.flag("REPLACE", replace), *w.flag("ABSTTL", absttl), *w.option("IDLETIME", w.seconds(idletime)), *w.option("FREQ", frequency))

    def rpop(self, name: Key, count: int | None = None) -> Any:
        """Removes and returns the last elements of a list."""
        return self._run(None, "RPOP", name, *w.given(count))

    def rpoplpush(self, src: Key, dst: Key) -> S | None:
        """The old way to write LMOVE with RIGHT and LEFT."""
        return self._run(None, "RPOPLPUSH", src, dst)

    def rpush(self, name: Key, *values: Value) -> int:
        """Adds elements to the back of a list, and returns its length."""
        return self._run(None, "RPUSH", name, *values)

    def rpushx(self, name: Key, *values: Value) -> int:
        """As RPUSH, but only if the list exists."""
        return self._run(None, "RPUSHX", name, *values)

    def sadd(self, name: Key, *values: Value) -> int:
        """Adds members to a set, and returns how many were new."""
        return self._run(None, "SADD", name, *values)

    def save(self) -> bool:
        """Takes a snapshot, and replies once it is safe. Other clients go on meanwhile."""
        return self._run(bool, "SAVE")

    def scan(self, cursor: int = 0, match: Key | None = None, count: int | None = None, _type: Value | None = None) -> tuple[int, list[S]]:
        """Returns some keys, and a cursor for the next ones."""
        return self._run(r.page, "SCAN", cursor, *w.option("MATCH", match), *w.option("COUNT", count), *w.option("TYPE", _type))

    def scard(self, name: Key) -> int:
        """Returns how many members a set has."""
        return self._run(None, "SCARD", name)

    def script_debug(self, *args: str) -> Any:
        """Accepts only NO: the Lua debugger is not supported."""
        return self._run(None, "SCRIPT", "DEBUG", *args)

    def script_exists(self, *args: Value) -> list[bool]:
        """Tells which scripts are cached."""
        return self._run(r.booleans, "SCRIPT", "EXISTS", *args)

    def script_flush(self, sync_type: str | None = None) -> bool:
        """Empties the cache of scripts."""
        return self._run(bool, "SCRIPT", "FLUSH", *w.given(sync_type))

    def script_kill(self) -> bool:
        """Ends the running script, if it has not written."""
        return self._run(bool, "SCRIPT", "KILL")

    def script_load(self, script: Value) -> str:
        """Caches a script until SCRIPT FLUSH, and returns its SHA-1."""
        return self._run(r.text, "SCRIPT", "LOAD", script)

    def sdiff(self, keys: Key | Iterable[Key], *args: Key) -> builtins.set[S]:
        """Returns the members of the first set that are in none of the others."""
        return self._run(None, "SDIFF", *w.many(keys, *args))

    def sdiffstore(self, dest: Key, keys: Key | Iterable[Key], *args: Key) -> int:
        """Stores the members of the first set that are in none of the others."""
        return self._run(None, "SDIFFSTORE", dest, *w.many(keys, *args))

    def select(self, index: int) -> bool:
        """Changes the connection's database."""
        return self._run(bool, "SELECT", index)

    def set(self, name: Key, value: Value, ex: Duration | None = None, px: Duration | None = None, nx: bool = False, xx: bool = False, keepttl: bool = False, get: bool = False, exat: Moment | None = None, pxat: Moment | None = None, ifeq: Value | None = None, ifne: Value | None = None, ifdeq: Value | None = None, ifdne: Value | None = None) -> bool | S | None:
        """Stores a string, replacing whatever the key held."""
        return self._run(None if get else r.true_or_none, "SET", name, value, *w.flag("NX", nx), *w.flag("XX", xx), *w.option("IFEQ", ifeq), *w.option("IFNE", ifne), *w.option("IFDEQ", ifdeq), *w.option("IFDNE", ifdne), *w.flag("GET", get), *w.option("EX", w.seconds(ex)), *w.option("PX", w.milliseconds(px)), *w.option("EXAT", w.unix_seconds(exat)), *w.option("PXAT", w.unix_milliseconds(pxat)), *w.flag("KEEPTTL", keepttl))

    def setbit(self, name: Key, offset: int, value: int | bool) -> int:
        """Sets or clears a bit, growing the string to reach it, and returns the old bit."""
        return self._run(None, "SETBIT", name, offset, 1 if value else 0)

    def setex(self, name: Key, time: Duration, value: Value) -> bool:
        """Stores a string that expires after some seconds."""
        return self._run(bool, "SETEX", name, w.seconds(time), value)

    def setnx(self, name: Key, value: Value) -> bool:
        """Stores a string unless the key exists."""
        return self._run(bool, "SETNX", name, value)

    def setrange(self, name: Key, offset: int, value: Value) -> int:
        """Overwrites part of a string, padding it with zero bytes to reach the offset."""
        return self._run(None, "SETRANGE", name, offset, value)

    def sinter(self, keys: Key | Iterable[Key], *args: Key) -> builtins.set[S]:
        """Returns the members that are in every set."""
        return self._run(None, "SINTER", *w.many(keys, *args))

    def sintercard(self, numkeys: int, keys: Key | Iterable[Key], limit: int = 0) -> int:
        """Counts the members that are in every set."""
        return self._run(None, "SINTERCARD", numkeys, *w.many(keys), *w.option("LIMIT", limit))

    def sinterstore(self, dest: Key, keys: Key | Iterable[Key], *args: Key) -> int:
        """Stores the members that are in every set."""
        return self._run(None, "SINTERSTORE", dest, *w.many(keys, *args))

    def sismember(self, name: Key, value: Value) -> int:
        """Says whether a set has a member."""
        return self._run(None, "SISMEMBER", name, value)

    def smembers(self, name: Key) -> builtins.set[S]:
        """Returns all members of a set."""
        return self._run(None, "SMEMBERS", name)

    def smismember(self, name: Key, values: Value | Iterable[Value], *args: Value) -> list[int]:
        """Says for each of several members whether a set has it."""
        return self._run(None, "SMISMEMBER", name, *w.many(values, *args))

    def smove(self, src: Key, dst: Key, value: Value) -> bool:
        """Moves a member from one set to another."""
        return self._run(bool, "SMOVE", src, dst, value)

    def sort(self, name: Key, start: int | None = None, num: int | None = None, by: Value | None = None, get: Key | Iterable[Key] | None = None, desc: bool = False, alpha: bool = False, store: Key | None = None, groups: bool = False) -> Any:
        """Sorts the elements of a list, set or sorted set, and returns or stores them."""
        return self._run(r.grouped(get) if groups else None, "SORT", name, *w.option("BY", by), *w.together("LIMIT", start=start, num=num), *w.each("GET", get), *w.flag("DESC", desc), *w.flag("ALPHA", alpha), *w.option("STORE", store))

    def sort_ro(self, key: Key, start: int | None = None, num: int | None = None, by: Value | None = None, get: Key | Iterable[Key] | None = None, desc: bool = False, alpha: bool = False) -> list[Any]:
        """As SORT, but without STORE."""
        return self._run(None, "SORT_RO", key, *w.option("BY", by), *w.together("LIMIT", start=start, num=num), *w.each("GET", get), *w.flag("DESC", desc), *w.flag("ALPHA", alpha))

    def spop(self, name: Key, count: int | None = None) -> Any:
        """Removes random members from a set and returns them."""
        return self._run(None if count is None else list, "SPOP", name, *w.given(count))

    def spublish(self, shard_channel: Value, message: Value) -> int:
        """Sends a message to a shard channel, and counts its deliveries."""
        return self._run(None, "SPUBLISH", shard_channel, message)

    def srandmember(self, name: Key, number: int | None = None) -> Any:
        """Returns random members of a set, which may repeat if the count is negative."""
        return self._run(None, "SRANDMEMBER", name, *w.given(number))

    def srem(self, name: Key, *values: Value) -> int:
        """Removes members from a set, and returns how many were there."""
        return self._run(None, "SREM", name, *values)

    def sscan(self, name: Key, cursor: int = 0, match: Key | None = None, count: int | None = None) -> tuple[int, list[S]]:
        """Returns the members of a set, a page at a time."""
        return self._run(r.page, "SSCAN", name, cursor, *w.option("MATCH", match), *w.option("COUNT", count))

    def strlen(self, name: Key) -> int:
        """Returns the length of a string in bytes."""
        return self._run(None, "STRLEN", name)

    def substr(self, name: Key, start: int, end: int = -1) -> S:
        """The old name of GETRANGE."""
        return self._run(None, "SUBSTR", name, start, end)

    def sunion(self, keys: Key | Iterable[Key], *args: Key) -> builtins.set[S]:
        """Returns the members that are in any of the sets."""
        return self._run(None, "SUNION", *w.many(keys, *args))

    def sunionstore(self, dest: Key, keys: Key | Iterable[Key], *args: Key) -> int:
        """Stores the members that are in any of the sets."""
        return self._run(None, "SUNIONSTORE", dest, *w.many(keys, *args))

    def swapdb(self, first: int, second: int) -> bool:
        """Exchanges the contents of two databases."""
        return self._run(bool, "SWAPDB", first, second)

    def time(self) -> tuple[int, int]:
        """Returns the Unix time as seconds and microseconds."""
        return self._run(r.clock, "TIME")

    def touch(self, *args: Key) -> int:
        """Marks keys as just used, and counts those that exist."""
        return self._run(None, "TOUCH", *args)

    def ttl(self, name: Key) -> int:
        """Returns the seconds that a key has left."""
        return self._run(None, "TTL", name)

    def type(self, name: Key) -> S:
        """Returns the type of a key."""
        return self._run(None, "TYPE", name)

    def unlink(self, *names: Key) -> int:
        """Deletes keys, as DEL does."""
        return self._run(None, "UNLINK", *names)

    def waitaof(self, num_local: int, num_replicas: int, timeout: int) -> list[int]:
        """Waits until the writes so far are synced to the log, here and on replicas."""
        return self._run(None, "WAITAOF", num_local, num_replicas, timeout)

    def xack(self, name: Key, groupname: Value, *ids: Value) -> int:
        """Removes entries from a group's pending list and counts them."""
        return self._run(None, "XACK", name, groupname, *ids)

    def xackdel(self, name: Key, groupname: Value, *ids: Value, ref_policy: str = "KEEPREF") -> list[int]:
        """Acknowledges a group's pending entries and deletes them from the stream."""
        return self._run(None, "XACKDEL", name, groupname, *w.given(ref_policy), "IDS", *w.counted(ids, 1))

    def xadd(self, name: Key, fields: Fields, id: Value = "*", maxlen: int | None = None, approximate: bool = True, nomkstream: bool = False, minid: Value | None = None, limit: int | None = None, ref_policy: str | None = None) -> Any:
        """Appends an entry to a stream and returns its ID, trimming the stream if asked."""
        return self._run(None, "XADD", name, *w.flag("NOMKSTREAM", nomkstream), *w.trim(maxlen, minid, approximate, limit), *w.given(ref_policy), id, *w.pairs(fields))

    def xautoclaim(self, name: Key, groupname: Value, consumername: Value, min_idle_time: int, start_id: Value = "0-0", count: int | None = None, justid: bool = False) -> list[Any]:
        """Scans a group's pending entries, and gives the idle ones to a consumer."""
        return self._run(r.claimed_ids if justid else r.claimed, "XAUTOCLAIM", name, groupname, consumername, min_idle_time, start_id, *w.option("COUNT", count), *w.flag("JUSTID", justid))

    def xclaim(self, name: Key, groupname: Value, consumername: Value, min_idle_time: int, message_ids: Value | Iterable[Value], idle: int | None = None, time: int | None = None, retrycount: int | None = None, force: bool = False, justid: bool = False) -> list[Any]:
        """Gives pending entries to another consumer, if they have been idle long enough."""
        return self._run(None if justid else r.entries, "XCLAIM", name, groupname, consumername, min_idle_time, *w.many(message_ids), *w.option("IDLE", idle), *w.option("TIME", time), *w.option("RETRYCOUNT", retrycount), *w.flag("FORCE", force), *w.flag("JUSTID", justid))

    def xdel(self, name: Key, *ids: Value) -> int:
        """Deletes entries from a stream and counts them."""
        return self._run(None, "XDEL", name, *ids)

    def xdelex(self, name: Key, *ids: Value, ref_policy: str = "KEEPREF") -> list[int]:
        """Deletes entries from a stream, with a choice for those that groups still need."""
        return self._run(None, "XDELEX", name, *w.given(ref_policy), "IDS", *w.counted(ids, 1))

    def xgroup_create(self, name: Key, groupname: Value, id: Value = "$", mkstream: bool = False, entries_read: int | None = None) -> bool:
        """Creates a consumer group that will read what comes after an ID."""
        return self._run(bool, "XGROUP", "CREATE", name, groupname, id, *w.flag("MKSTREAM", mkstream), *w.option("ENTRIESREAD", entries_read))

    def xgroup_createconsumer(self, name: Key, groupname: Value, consumername: Value) -> int:
        """Adds a consumer to a group."""
        return self._run(None, "XGROUP", "CREATECONSUMER", name, groupname, consumername)

    def xgroup_delconsumer(self, name: Key, groupname: Value, consumername: Value) -> int:
        """Removes a consumer from a group, and counts the pending entries that it drops."""
        return self._run(None, "XGROUP", "DELCONSUMER", name, groupname, consumername)

    def xgroup_destroy(self, name: Key, groupname: Value) -> bool:
        """Deletes a group, with its consumers and its pending list."""
        return self._run(bool, "XGROUP", "DESTROY", name, groupname)

    def xgroup_setid(self, name: Key, groupname: Value, id: Value, entries_read: int | None = None) -> bool:
        """Moves a group, so that it will read what comes after an ID."""
        return self._run(bool, "XGROUP", "SETID", name, groupname, id, *w.option("ENTRIESREAD", entries_read))

    def xinfo_consumers(self, name: Key, groupname: Value) -> list[dict[str, Any]]:
        """Lists a group's consumers, with their pending counts and idle times."""
        return self._run(r.records, "XINFO", "CONSUMERS", name, groupname)

    def xinfo_groups(self, name: Key) -> list[dict[str, Any]]:
        """Lists a stream's groups, with their places and their lag."""
        return self._run(r.records, "XINFO", "GROUPS", name)

    def xinfo_stream(self, name: Key, full: bool = False) -> dict[str, Any]:
        """Describes a stream; with FULL, down to each consumer's pending entries."""
        return self._run(r.stream_info, "XINFO", "STREAM", name, *w.flag("FULL", full))

    def xlen(self, name: Key) -> int:
        """Returns the number of entries in a stream."""
        return self._run(None, "XLEN", name)

    def xpending(self, name: Key, groupname: Value) -> dict[str, Any]:
        """Sums up or lists the entries that a group has read but not acknowledged."""
        return self._run(r.pending_summary, "XPENDING", name, groupname)

    def xpending_range(self, name: Key, groupname: Value, min: Value, max: Value, count: int, consumername: Value | None = None, idle: int | None = None) -> list[dict[str, Any]]:
        """Sums up or lists the entries that a group has read but not acknowledged."""
        return self._run(r.pending, "XPENDING", name, groupname, *w.option("IDLE", idle), min, max, count, *w.given(consumername))

    def xrange(self, name: Key, min: Value = "-", max: Value = "+", count: int | None = None) -> list[tuple[S, dict[S, S]]]:
        """Returns the entries between two IDs, oldest first."""
        return self._run(r.entries, "XRANGE", name, min, max, *w.option("COUNT", count))

    def xread(self, streams: Fields, count: int | None = None, block: int | None = None) -> list[list[Any]]:
        """Returns the entries after an ID in each of some streams, or waits for one."""
        return self._run(r.streams, "XREAD", *w.option("COUNT", count), *w.option("BLOCK", block), "STREAMS", *w.keys_then_values(streams))

    def xreadgroup(self, groupname: Value, consumername: Value, streams: Fields, count: int | None = None, block: int | None = None, noack: bool = False) -> list[list[Any]]:
        """Gives a consumer entries that are new to its group, or its pending ones again."""
        return self._run(r.streams, "XREADGROUP", "GROUP", groupname, consumername, *w.option("COUNT", count), *w.option("BLOCK", block), *w.flag("NOACK", noack), "STREAMS", *w.keys_then_values(streams))

    def xrevrange(self, name: Key, max: Value = "+", min: Value = "-", count: int | None = None) -> list[tuple[S, dict[S, S]]]:
        """Returns the entries between two IDs, newest first."""
        return self._run(r.entries, "XREVRANGE", name, max, min, *w.option("COUNT", count))

    def xsetid(self, name: Key, last_id: Value, entriesadded: int | None = None, maxdeletedid: Value | None = None) -> bool:
        """Sets a stream's last ID and its counters, as when it is restored."""
        return self._run(bool, "XSETID", name, last_id, *w.option("ENTRIESADDED", entriesadded), *w.option("MAXDELETEDID", maxdeletedid))

    def xtrim(self, name: Key, maxlen: int | None = None, approximate: bool = True, minid: Value | None = None, limit: int | None = None, ref_policy: str | None = None) -> int:
        """Removes a stream's oldest entries, down to a length or up to an ID."""
        return self._run(None, "XTRIM", name, *w.trim(maxlen, minid, approximate, limit), *w.given(ref_policy))

    def zadd(self, name: Key, mapping: Mapping[Any, float | str], nx: bool = False, xx: bool = False, ch: bool = False, incr: bool = False, gt: bool = False, lt: bool = False) -> Any:
        """Adds members to a sorted set, or changes their scores."""
        return self._run(None, "ZADD", name, *w.flag("NX", nx), *w.flag("XX", xx), *w.flag("GT", gt), *w.flag("LT", lt), *w.flag("CH", ch), *w.flag("INCR", incr), *w.reversed_pairs(mapping))

    def zcard(self, name: Key) -> int:
        """Counts the members of a sorted set."""
        return self._run(None, "ZCARD", name)

    def zcount(self, name: Key, min: Value, max: Value) -> int:
        """Counts the members in a range of scores."""
        return self._run(None, "ZCOUNT", name, min, max)

    def zdiff(self, keys: Key | Iterable[Key], withscores: bool = False) -> list[S]:
        """Returns the members of the first set that are in none of the others."""
        return self._run(r.flat_scores if withscores else None, "ZDIFF", *w.counted(w.many(keys), 1), *w.flag("WITHSCORES", withscores))

    def zdiffstore(self, dest: Key, keys: Key | Iterable[Key]) -> int:
        """Stores the members of the first set that are in none of the others."""
        return self._run(None, "ZDIFFSTORE", dest, *w.counted(w.many(keys), 1))

    def zincrby(self, name: Key, amount: float, value: Value) -> float:
        """Adds to a member's score, which starts at zero."""
        return self._run(None, "ZINCRBY", name, amount, value)

    def zinter(self, keys: Weighted, aggregate: str | None = None, withscores: bool = False) -> list[Any]:
        """Returns the members that are in all of the sets, with their scores combined."""
        return self._run(r.scored(float) if withscores else None, "ZINTER", *w.weighted(keys, aggregate), *w.flag("WITHSCORES", withscores))

    def zintercard(self, numkeys: int, keys: Key | Iterable[Key], limit: int = 0) -> int:
        """Counts the members that are in all of the sets."""
        return self._run(None, "ZINTERCARD", numkeys, *w.many(keys), *w.option("LIMIT", limit))

    def zinterstore(self, dest: Key, keys: Weighted, aggregate: str | None = None) -> int:
        """Stores the members that are in all of the sets, with their scores combined."""
        return self._run(None, "ZINTERSTORE", dest, *w.weighted(keys, aggregate))

    def zlexcount(self, name: Key, min: Value, max: Value) -> int:
        """Counts the members in a range of names, where all scores are equal."""
        return self._run(None, "ZLEXCOUNT", name, min, max)

    def zmpop(self, num_keys: int, keys: Key | Iterable[Key], min: bool = False, max: bool = False, count: int = 1) -> list[Any] | None:
        """Pops members from the first sorted set that has any."""
        return self._run(r.popped_from, "ZMPOP", num_keys, *w.many(keys), *w.flag("MIN", min), *w.flag("MAX", max), *w.option("COUNT", count))

    def zmscore(self, key: Key, members: Value | Iterable[Value]) -> list[float | None]:
        """Returns the scores of several members."""
        return self._run(None, "ZMSCORE", key, *w.many(members))

    def zpopmax(self, name: Key, count: int | None = None) -> list[tuple[S, float]]:
        """Removes and returns the members with the highest scores."""
        return self._run(r.popped, "ZPOPMAX", name, *w.given(count))

    def zpopmin(self, name: Key, count: int | None = None) -> list[tuple[S, float]]:
        """Removes and returns the members with the lowest scores."""
        return self._run(r.popped, "ZPOPMIN", name, *w.given(count))

    def zrandmember(self, key: Key, count: int | None = None, withscores: bool = False) -> Any:
        """Returns random members, which may repeat if the count is negative."""
        return self._run(r.flat_scores if withscores else None, "ZRANDMEMBER", key, *w.given(count), *w.flag("WITHSCORES", withscores))

    def zrange(self, name: Key, start: Value, end: Value, desc: bool = False, withscores: bool = False, score_cast_func: Callable[[Any], Any] = float, byscore: bool = False, bylex: bool = False, offset: int | None = None, num: int | None = None) -> list[Any]:
        """Returns the members in a range of ranks, scores or names."""
        return self._run(r.scored(score_cast_func) if withscores else None, "ZRANGE", name, start, end, *w.flag("BYSCORE", byscore), *w.flag("BYLEX", bylex), *w.flag("REV", desc), *w.together("LIMIT", offset=offset, num=num), *w.flag("WITHSCORES", withscores))

    def zrangebylex(self, name: Key, min: Value, max: Value, start: int | None = None, num: int | None = None) -> list[S]:
        """Returns the members in a range of names, where all scores are equal."""
        return self._run(None, "ZRANGEBYLEX", name, min, max, *w.together("LIMIT", start=start, num=num))

    def zrangebyscore(self, name: Key, min: Value, max: Value, start: int | None = None, num: int | None = None, withscores: bool = False, score_cast_func: Callable[[Any], Any] = float) -> list[Any]:
        """Returns the members in a range of scores, lowest first."""
        return self._run(r.scored(score_cast_func) if withscores else None, "ZRANGEBYSCORE", name, min, max, *w.flag("WITHSCORES", withscores), *w.together("LIMIT", start=start, num=num))

    def zrangestore(self, dest: Key, name: Key, start: Value, end: Value, byscore: bool = False, bylex: bool = False, desc: bool = False, offset: int | None = None, num: int | None = None) -> int:
        """Stores the members in a range of ranks, scores or names."""
        return self._run(None, "ZRANGESTORE", dest, name, start, end, *w.flag("BYSCORE", byscore), *w.flag("BYLEX", bylex), *w.flag("REV", desc), *w.together("LIMIT", offset=offset, num=num))

    def zrank(self, name: Key, value: Value, withscore: bool = False, score_cast_func: Callable[[Any], Any] = float) -> Any:
        """Returns how many members come before this one."""
        return self._run(r.ranked(score_cast_func) if withscore else None, "ZRANK", name, value, *w.flag("WITHSCORE", withscore))

    def zrem(self, name: Key, *values: Value) -> int:
        """Removes members from a sorted set."""
        return self._run(None, "ZREM", name, *values)

    def zremrangebylex(self, name: Key, min: Value, max: Value) -> int:
        """Removes the members in a range of names, where all scores are equal."""
        return self._run(None, "ZREMRANGEBYLEX", name, min, max)

    def zremrangebyrank(self, name: Key, min: int, max: int) -> int:
        """Removes the members in a range of ranks."""
        return self._run(None, "ZREMRANGEBYRANK", name, min, max)

    def zremrangebyscore(self, name: Key, min: Value, max: Value) -> int:
        """Removes the members in a range of scores."""
        return self._run(None, "ZREMRANGEBYSCORE", name, min, max)

    def zrevrange(self, name: Key, start: int, end: int, withscores: bool = False, score_cast_func: Callable[[Any], Any] = float) -> list[Any]:
        """Returns the members in a range of ranks, counted from the highest score."""
        return self._run(r.scored(score_cast_func) if withscores else None, "ZREVRANGE", name, start, end, *w.flag("WITHSCORES", withscores))

    def zrevrangebylex(self, name: Key, max: Value, min: Value, start: int | None = None, num: int | None = None) -> list[S]:
        """Returns the members in a range of names backwards, where all scores are equal."""
        return self._run(None, "ZREVRANGEBYLEX", name, max, min, *w.together("LIMIT", start=start, num=num))

    def zrevrangebyscore(self, name: Key, max: Value, min: Value, start: int | None = None, num: int | None = None, withscores: bool = False, score_cast_func: Callable[[Any], Any] = float) -> list[Any]:
        """Returns the members in a range of scores, highest first."""
        return self._run(r.scored(score_cast_func) if withscores else None, "ZREVRANGEBYSCORE", name, max, min, *w.flag("WITHSCORES", withscores), *w.together("LIMIT", start=start, num=num))

    def zrevrank(self, name: Key, value: Value, withscore: bool = False, score_cast_func: Callable[[Any], Any] = float) -> Any:
        """Returns how many members come after this one."""
        return self._run(r.ranked(score_cast_func) if withscore else None, "ZREVRANK", name, value, *w.flag("WITHSCORE", withscore))

    def zscan(self, name: Key, cursor: int = 0, match: Key | None = None, count: int | None = None, score_cast_func: Callable[[Any], Any] = float) -> tuple[int, list[tuple[S, Any]]]:
        """Returns a page of members with their scores, and the next cursor."""
        return self._run(r.scored_page(score_cast_func), "ZSCAN", name, cursor, *w.option("MATCH", match), *w.option("COUNT", count))

    def zscore(self, name: Key, value: Value) -> float | None:
        """Returns a member's score."""
        return self._run(None, "ZSCORE", name, value)

    def zunion(self, keys: Weighted, aggregate: str | None = None, withscores: bool = False, score_cast_func: Callable[[Any], Any] = float) -> list[Any]:
        """Returns the members that are in any of the sets, with their scores combined."""
        return self._run(r.scored(score_cast_func) if withscores else None, "ZUNION", *w.weighted(keys, aggregate), *w.flag("WITHSCORES", withscores))

    def zunionstore(self, dest: Key, keys: Weighted, aggregate: str | None = None) -> int:
        """Stores the members that are in any of the sets, with their scores combined."""
        return self._run(None, "ZUNIONSTORE", dest, *w.weighted(keys, aggregate))


class AllCommands(Commands[S]):
    def bf(self) -> BloomCommands[S]:
        """Bloom filters: returns an object with a method for each BF command."""
        commands: BloomCommands[S] = BloomCommands()
        commands._run = self._run
        return commands
