// `make docs` writes this file from the command table.

import type { Argument as A } from "../request.js";
import type * as T from "./types.js";

/** A method for each command. `S` is what a stored string becomes, and `M` how a reply arrives. */
export interface Commands<S, M extends T.Mode> {
  /** Adds to the end of a string, and returns its new length. */
  append(key: A, value: A): T.Now<M, number>;
  /** Counts an array's elements. */
  arcount(key: A): T.Now<M, number>;
  /** Deletes elements of an array and counts them. The others keep their indices. */
  ardel(key: A, ...indexs: T.Spread<readonly A[]>): T.Now<M, number>;
  /** Deletes the elements in ranges of indices and counts them. */
  ardelrange<Pairs extends T.Pairs<Pairs>>(key: A, ...starts: T.Spread<Pairs>): T.Now<M, number>;
  /** Returns the element at an index of an array. */
  arget(key: A, index: T.Int): T.Now<M, S | null>;
  /** Returns each position from one index through another, with nil for an empty one. */
  argetrange(key: A, start: T.Int, end: T.Int): T.Now<M, (S | null)[]>;
  /** Returns the indices of the elements that equal, contain or match some text. */
  argrep(key: A, start: A, end: A, ...words: [...T.Spread<readonly A[]>, { and?: boolean; or?: boolean; limit?: T.Int; withvalues: true; nocase?: boolean }]): T.Now<M, [index: number | bigint | S, value: S][]>;
  /** Returns the indices of the elements that equal, contain or match some text. */
  argrep(key: A, start: A, end: A, ...words: T.Then<T.Spread<readonly A[]>, { and?: boolean; or?: boolean; limit?: T.Int; withvalues?: boolean; nocase?: boolean }>): T.Now<M, (number | bigint | S)[]>;
  /** Describes an array and its slices. */
  arinfo(key: A, options?: { full?: boolean }): T.Now<M, Record<string, T.Reply<S>>>;
  /** Stores values from an array's cursor on, and returns the index of the last. */
  arinsert(key: A, ...values: T.Spread<readonly A[]>): T.Now<M, number | bigint | S>;
  /** Returns the positions before an array's cursor: the newest of a log or a ring. */
  arlastitems(key: A, count: T.Int, options?: { rev?: boolean }): T.Now<M, (S | null)[]>;
  /** Returns one more than an array's highest index. */
  arlen(key: A): T.Now<M, number | bigint | S>;
  /** Returns the elements at several indices. */
  armget(key: A, ...indexs: T.Spread<readonly A[]>): T.Now<M, (S | null)[]>;
  /** Stores values at any indices, and counts the positions that were empty. */
  armset<Pairs extends T.Pairs<Pairs>>(key: A, ...indexs: T.Spread<Pairs>): T.Now<M, number>;
  /** Returns the index at which ARINSERT writes next. */
  arnext(key: A): T.Now<M, number | bigint | S | null>;
  /** Sums, compares, combines or counts the elements in a range of indices. */
  arop(key: A, start: T.Int, end: T.Int, options?: { sum?: boolean; min?: boolean; max?: boolean; and?: boolean; or?: boolean; xor?: boolean; match?: A; used?: boolean }): T.Now<M, number | bigint | S | null>;
  /** Adds values to a ring of some size, and returns the index of the last. */
  arring(key: A, size: T.Int, ...values: T.Spread<readonly A[]>): T.Now<M, number>;
  /** Returns the elements from one index through another, each with its index. */
  arscan(key: A, start: T.Int, end: T.Int, options?: { limit?: T.Int }): T.Now<M, [index: number | bigint | S, value: S][]>;
  /** Moves the cursor at which ARINSERT and ARRING write. */
  arseek(key: A, index: T.Int): T.Now<M, number>;
  /** Stores values from an index on, and counts the positions that were empty. */
  arset(key: A, index: T.Int, ...values: T.Spread<readonly A[]>): T.Now<M, number>;
  /** Adds an item to a Bloom filter, and says whether it is new. */
  bfAdd(key: A, item: A): T.Now<M, boolean>;
  /** Returns how many items were new when they were added to a Bloom filter. */
  bfCard(key: A): T.Now<M, number>;
  /** Describes each layer of a Bloom filter. */
  bfDebug(key: A): T.Now<M, T.Reply<S>>;
  /** Says whether an item may have been added to a Bloom filter. */
  bfExists(key: A, item: A): T.Now<M, boolean>;
  /** Describes the size and the growth of a Bloom filter. */
  bfInfo(key: A, options?: { capacity?: boolean; size?: boolean; filters?: boolean; items?: boolean; expansion?: boolean }): T.Now<M, T.Reply<S>>;
  /** Adds items to a Bloom filter, with options for making it if it is missing. */
  bfInsert(key: A, ...items: T.Then<T.Spread<readonly A[]>, { capacity?: T.Int; error?: T.Float; expansion?: T.Int; nocreate?: boolean; nonscaling?: boolean }>): T.Now<M, T.Reply<S>[]>;
  /** Restores a piece of a Bloom filter that BF.SCANDUMP gave. */
  bfLoadchunk(key: A, iterator: T.Int, data: A): T.Now<M, "OK">;
  /** Adds items to a Bloom filter, and says of each whether it is new. */
  bfMadd(key: A, ...items: T.Spread<readonly A[]>): T.Now<M, T.Reply<S>[]>;
  /** Says of each item whether it may have been added to a Bloom filter. */
  bfMexists(key: A, ...items: T.Spread<readonly A[]>): T.Now<M, boolean[]>;
  /** Makes an empty Bloom filter for a number of items and a rate of false positives. */
  bfReserve(key: A, errorRate: T.Float, capacity: T.Int, options?: { expansion?: T.Int; nonscaling?: boolean }): T.Now<M, "OK">;
  /** Returns the next iterator and a piece of a Bloom filter, for BF.LOADCHUNK. */
  bfScandump(key: A, iterator: T.Int): T.Now<M, [iterator: number, data: Uint8Array]>;
  /** Counts the set bits in a string, or in a range of its bytes or bits. */
  bitcount(key: A, start?: T.Int, end?: T.Int, choice?: T.Word<"BYTE" | "BIT">): T.Now<M, number>;
  /** Reads, sets and adds to integers of any width at any bit offset. */
  bitfield(key: A, ...words: T.Spread<readonly A[]>): T.Now<M, (number | bigint | null)[]>;
  /** Reads integers of any width at any bit offset. */
  bitfieldRo(key: A, options?: { get?: readonly (readonly [A, A])[] }): T.Now<M, (number | bigint | null)[]>;
  /** Combines strings bit by bit, stores the result and returns its length. */
  bitop(choice: T.Word<"AND" | "OR" | "XOR" | "NOT" | "DIFF" | "DIFF1" | "ANDOR" | "ONE">, destination: A, ...keys: T.Spread<readonly A[]>): T.Now<M, number>;
  /** Finds the first set or clear bit in a string, or in a range of it. */
  bitpos(key: A, bit: T.Int, start?: T.Int, end?: T.Int, choice?: T.Word<"BYTE" | "BIT">): T.Now<M, number>;
  /** As LMOVE, but waits if the source is empty. */
  blmove(source: A, destination: A, choice: T.Word<"LEFT" | "RIGHT">, choice2: T.Word<"LEFT" | "RIGHT">, timeout: T.Float, options?: { signal?: AbortSignal }): T.Later<M, S | null>;
  /** As LMPOP, but waits if all of the lists are empty. */
  blmpop(timeout: T.Float, keys: T.List<A>, choice: T.Word<"LEFT" | "RIGHT">, options?: { count?: T.Int; signal?: AbortSignal }): T.Later<M, [key: S, elements: S[]] | null>;
  /** Pops the first element of the first list that has one, or waits for one. */
  blpop(keys: T.List<A>, timeout: T.Float, options?: { signal?: AbortSignal }): T.Later<M, [key: S, element: S] | null>;
  /** Pops the last element of the first list that has one, or waits for one. */
  brpop(keys: T.List<A>, timeout: T.Float, options?: { signal?: AbortSignal }): T.Later<M, [key: S, element: S] | null>;
  /** The old way to write BLMOVE with RIGHT and LEFT. */
  brpoplpush(source: A, destination: A, timeout: T.Float, options?: { signal?: AbortSignal }): T.Later<M, S | null>;
  /** Pops members from the first sorted set that has any, or waits for some. */
  bzmpop(timeout: T.Float, keys: T.List<A>, choice: T.Word<"MIN" | "MAX">, options?: { count?: T.Int; signal?: AbortSignal }): T.Later<M, [key: S, members: T.Scored<S>[]] | null>;
  /** Pops the highest member of the first sorted set that has one, or waits for one. */
  bzpopmax(keys: T.List<A>, timeout: T.Float, options?: { signal?: AbortSignal }): T.Later<M, [key: S, ...T.Scored<S>] | null>;
  /** Pops the lowest member of the first sorted set that has one, or waits for one. */
  bzpopmin(keys: T.List<A>, timeout: T.Float, options?: { signal?: AbortSignal }): T.Later<M, [key: S, ...T.Scored<S>] | null>;
  /** Adds an item to a cuckoo filter, even if it is there already. */
  cfAdd(key: A, item: A): T.Now<M, boolean>;
  /** Adds an item to a cuckoo filter unless it may be there, and says whether it did. */
  cfAddnx(key: A, item: A): T.Now<M, boolean>;
  /** Moves the items of a cuckoo filter to its older tables, and frees those left empty. */
  cfCompact(key: A): T.Now<M, "OK">;
  /** Returns at least the number of copies of an item in a cuckoo filter. */
  cfCount(key: A, item: A): T.Now<M, number>;
  /** Describes a cuckoo filter in one line. */
  cfDebug(key: A): T.Now<M, T.Reply<S>>;
  /** Removes one copy of an item from a cuckoo filter, and says whether there was one. */
  cfDel(key: A, item: A): T.Now<M, boolean>;
  /** Says whether an item may be in a cuckoo filter. */
  cfExists(key: A, item: A): T.Now<M, boolean>;
  /** Describes the size and the growth of a cuckoo filter. */
  cfInfo(key: A): T.Now<M, Record<string, number>>;
  /** Adds items to a cuckoo filter, and says of each whether there was room. */
  cfInsert(key: A, ...items: T.Then<T.Spread<readonly A[]>, { capacity?: T.Int; nocreate?: boolean }>): T.Now<M, boolean[]>;
  /** Adds the items that a cuckoo filter lacks. Each gets 1, 0, or -1 if there is no room. */
  cfInsertnx(key: A, ...items: T.Then<T.Spread<readonly A[]>, { capacity?: T.Int; nocreate?: boolean }>): T.Now<M, number[]>;
  /** Restores a piece of a cuckoo filter that CF.SCANDUMP gave. */
  cfLoadchunk(key: A, iterator: T.Int, data: A): T.Now<M, "OK">;
  /** Says of each item whether it may be in a cuckoo filter. */
  cfMexists(key: A, ...items: T.Spread<readonly A[]>): T.Now<M, boolean[]>;
  /** Makes an empty cuckoo filter for a number of items. */
  cfReserve(key: A, capacity: T.Int, options?: { bucketsize?: T.Int; maxiterations?: T.Int; expansion?: T.Int }): T.Now<M, "OK">;
  /** Returns the next iterator and a piece of a cuckoo filter, for CF.LOADCHUNK. */
  cfScandump(key: A, iterator: T.Int): T.Now<M, [iterator: number, data: Uint8Array | null]>;
  /** Allows or refuses an action, at a rate of count in each period of seconds. */
  clThrottle(key: A, maxBurst: T.Int, count: T.Int, period: T.Int, quantity?: T.Int): T.Now<M, number[]>;
  /** Counts items in a count-min sketch, and returns their new counts. */
  cmsIncrby<Pairs extends T.Pairs<Pairs>>(key: A, ...items: T.Spread<Pairs>): T.Now<M, number[]>;
  /** Returns the width, the depth and the total count of a count-min sketch. */
  cmsInfo(key: A): T.Now<M, Record<string, number>>;
  /** Makes an empty count-min sketch with rows of counters. */
  cmsInitbydim(key: A, width: T.Int, depth: T.Int): T.Now<M, "OK">;
  /** Makes an empty count-min sketch for an error, and a chance of exceeding it. */
  cmsInitbyprob(key: A, error: T.Float, probability: T.Float): T.Now<M, "OK">;
  /** Sets a count-min sketch to the weighted sum of others of its shape. */
  cmsMerge(destination: A, ...sources: T.Then<T.Spread<readonly A[]>, { weights?: T.List<T.Int> }>): T.Now<M, "OK">;
  /** Returns at least the count of each item in a count-min sketch. */
  cmsQuery(key: A, ...items: T.Spread<readonly A[]>): T.Now<M, number[]>;
  /** Returns the settings whose names match. */
  configGet(...parameters: T.Spread<readonly A[]>): T.Now<M, Record<string, S>>;
  /** Changes settings: all of them, or on an error none. */
  configSet<Pairs extends T.Pairs<Pairs>>(...parameters: T.Spread<Pairs>): T.Now<M, "OK">;
  /** Copies a key, within a database or to another. */
  copy(source: A, destination: A, options?: { db?: T.Int; replace?: boolean }): T.Now<M, number>;
  /** Counts the keys in the database. */
  dbsize(): T.Now<M, number>;
  /** Subtracts one from an integer, which starts at zero. */
  decr(key: A): T.Now<M, number>;
  /** Subtracts from an integer, which starts at zero. */
  decrby(key: A, decrement: bigint): T.Now<M, number | bigint>;
  /** Subtracts from an integer, which starts at zero. */
  decrby(key: A, decrement: T.Int): T.Now<M, number>;
  /** Deletes keys, and returns how many there were. */
  del(...keys: T.Spread<readonly A[]>): T.Now<M, number>;
  /** Deletes a key if its value or digest meets a condition. */
  delex(key: A, options?: { ifeq?: A; ifne?: A; ifdeq?: A; ifdne?: A }): T.Now<M, number>;
  /** Returns the XXH3 hash of a string, for IFDEQ and IFDNE. */
  digest(key: A): T.Now<M, S | null>;
  /** Returns a key's value in the form that RESTORE takes. */
  dump(key: A): T.Now<M, Uint8Array | null>;
  /** Returns the message. */
  echo(message: A): T.Now<M, S>;
  /** Runs a Lua script. */
  eval(script: A, keys?: T.List<A>, args?: T.List<A>): T.Now<M, T.Reply<S>>;
  /** Runs a Lua script, which may not write. */
  evalRo(script: A, keys?: T.List<A>, args?: T.List<A>): T.Now<M, T.Reply<S>>;
  /** Runs a cached Lua script. */
  evalsha(sha1: A, keys?: T.List<A>, args?: T.List<A>): T.Now<M, T.Reply<S>>;
  /** Runs a cached Lua script, which may not write. */
  evalshaRo(sha1: A, keys?: T.List<A>, args?: T.List<A>): T.Now<M, T.Reply<S>>;
  /** Counts the keys that exist. */
  exists(...keys: T.Spread<readonly A[]>): T.Now<M, number>;
  /** Makes a key expire after some seconds. */
  expire(key: A, seconds: T.Int, options?: { nx?: boolean; xx?: boolean; gt?: boolean; lt?: boolean }): T.Now<M, number>;
  /** Makes a key expire at a Unix time in seconds. */
  expireat(key: A, unixSeconds: T.Int, options?: { nx?: boolean; xx?: boolean; gt?: boolean; lt?: boolean }): T.Now<M, number>;
  /** Returns the deadline of a key as a Unix time in seconds. */
  expiretime(key: A): T.Now<M, number>;
  /** Runs a function of a library. */
  fcall(name: A, keys?: T.List<A>, args?: T.List<A>): T.Now<M, T.Reply<S>>;
  /** Runs a function that has the flag no-writes. */
  fcallRo(name: A, keys?: T.List<A>, args?: T.List<A>): T.Now<M, T.Reply<S>>;
  /** Deletes every key in every database. */
  flushall(options?: { async?: boolean; sync?: boolean }): T.Now<M, "OK">;
  /** Deletes every key in the database. */
  flushdb(options?: { async?: boolean; sync?: boolean }): T.Now<M, "OK">;
  /** Deletes a library. */
  functionDelete(library: A): T.Now<M, "OK">;
  /** Returns all libraries in the form that FUNCTION RESTORE takes. */
  functionDump(): T.Now<M, Uint8Array>;
  /** Deletes all libraries. */
  functionFlush(options?: { async?: boolean; sync?: boolean }): T.Now<M, "OK">;
  /** Describes libraries and their functions. */
  functionList(options?: { libraryname?: A; withcode?: boolean }): T.Now<M, Record<string, T.Reply<S>>[]>;
  /** Adds a library of Lua functions, and returns its name. */
  functionLoad(code: A, options?: { replace?: boolean }): T.Now<M, S>;
  /** Adds the libraries of a FUNCTION DUMP. */
  functionRestore(payload: A, options?: { flush?: boolean; append?: boolean; replace?: boolean }): T.Now<M, "OK">;
  /** Describes the running function, and counts libraries and functions. */
  functionStats(): T.Now<M, T.Reply<S>>;
  /** Adds places to a sorted set, or moves them. */
  geoadd(key: A, ...places: T.Then<T.Spread<T.Places>, { nx?: boolean; xx?: boolean; ch?: boolean }>): T.Now<M, number>;
  /** Returns the distance between two places. */
  geodist(key: A, member1: A, member2: A, unit?: T.Word<"M" | "KM" | "FT" | "MI">): T.Now<M, S | null>;
  /** Returns the standard geohash strings of places. */
  geohash(key: A, ...members: T.Spread<readonly A[]>): T.Now<M, (S | null)[]>;
  /** Returns the longitudes and latitudes of places. */
  geopos(key: A, ...members: T.Spread<readonly A[]>): T.Now<M, ([longitude: number, latitude: number] | null)[]>;
  /** Returns or stores the places around a point. */
  georadius(key: A, longitude: T.Float, latitude: T.Float, radius: T.Float, unit: T.Word<"M" | "KM" | "FT" | "MI">, options?: { withcoord?: boolean; withdist?: boolean; withhash?: boolean; count?: T.Int | readonly [T.Int, T.Word<"ANY">]; asc?: boolean; desc?: boolean; store?: A; storedist?: A }): T.Now<M, T.Reply<S>>;
  /** Returns the places around a point. */
  georadiusRo(key: A, longitude: T.Float, latitude: T.Float, radius: T.Float, unit: T.Word<"M" | "KM" | "FT" | "MI">, options?: { withcoord?: boolean; withdist?: boolean; withhash?: boolean; count?: T.Int | readonly [T.Int, T.Word<"ANY">]; asc?: boolean; desc?: boolean }): T.Now<M, T.Reply<S>[]>;
  /** Returns or stores the places around a member. */
  georadiusbymember(key: A, member: A, radius: T.Float, unit: T.Word<"M" | "KM" | "FT" | "MI">, options?: { withcoord?: boolean; withdist?: boolean; withhash?: boolean; count?: T.Int | readonly [T.Int, T.Word<"ANY">]; asc?: boolean; desc?: boolean; store?: A; storedist?: A }): T.Now<M, T.Reply<S>>;
  /** Returns the places around a member. */
  georadiusbymemberRo(key: A, member: A, radius: T.Float, unit: T.Word<"M" | "KM" | "FT" | "MI">, options?: { withcoord?: boolean; withdist?: boolean; withhash?: boolean; count?: T.Int | readonly [T.Int, T.Word<"ANY">]; asc?: boolean; desc?: boolean }): T.Now<M, T.Reply<S>[]>;
  /** Returns the places in a circle or a box. */
  geosearch(key: A, options?: { frommember?: A; fromlonlat?: readonly [T.Float, T.Float]; byradius?: readonly [T.Float, T.Word<"M" | "KM" | "FT" | "MI">]; bybox?: readonly [T.Float, T.Float, T.Word<"M" | "KM" | "FT" | "MI">]; asc?: boolean; desc?: boolean; count?: T.Int | readonly [T.Int, T.Word<"ANY">]; withcoord?: boolean; withdist?: boolean; withhash?: boolean }): T.Now<M, T.Reply<S>[]>;
  /** Stores the places in a circle or a box, or their distances. */
  geosearchstore(destination: A, source: A, options?: { frommember?: A; fromlonlat?: readonly [T.Float, T.Float]; byradius?: readonly [T.Float, T.Word<"M" | "KM" | "FT" | "MI">]; bybox?: readonly [T.Float, T.Float, T.Word<"M" | "KM" | "FT" | "MI">]; asc?: boolean; desc?: boolean; count?: T.Int | readonly [T.Int, T.Word<"ANY">]; storedist?: boolean }): T.Now<M, number>;
  /** Returns a string. */
  get(key: A): T.Now<M, S | null>;
  /** Returns a bit, which is zero past the end of the string. */
  getbit(key: A, offset: T.Int): T.Now<M, number>;
  /** Returns a string and deletes it. */
  getdel(key: A): T.Now<M, S | null>;
  /** Returns a string and changes its deadline. */
  getex(key: A, options?: { ex?: T.Int; px?: T.Int; exat?: T.Int; pxat?: T.Int; persist?: boolean }): T.Now<M, S | null>;
  /** Returns part of a string. */
  getrange(key: A, start: T.Int, end: T.Int): T.Now<M, S>;
  /** Stores a string and returns the one that it replaces. */
  getset(key: A, value: A): T.Now<M, S | null>;
  /** Deletes fields, and returns how many were there. */
  hdel(key: A, ...fields: T.Spread<readonly A[]>): T.Now<M, number>;
  /** Says whether a hash has a field. */
  hexists(key: A, field: A): T.Now<M, number>;
  /** Makes fields expire after some seconds. */
  hexpire(key: A, seconds: T.Int, ...fields: T.Then<T.Spread<readonly A[]>, { nx?: boolean; xx?: boolean; gt?: boolean; lt?: boolean }>): T.Now<M, number[]>;
  /** Makes fields expire at a Unix time in seconds. */
  hexpireat(key: A, unixSeconds: T.Int, ...fields: T.Then<T.Spread<readonly A[]>, { nx?: boolean; xx?: boolean; gt?: boolean; lt?: boolean }>): T.Now<M, number[]>;
  /** Returns the deadlines of fields as Unix times in seconds. */
  hexpiretime(key: A, ...fields: T.Spread<readonly A[]>): T.Now<M, number[]>;
  /** Returns the value of a field. */
  hget(key: A, field: A): T.Now<M, S | null>;
  /** Returns all fields with their values. */
  hgetall(key: A): T.Now<M, Record<string, S>>;
  /** Returns the values of fields and deletes them. */
  hgetdel(key: A, ...fields: T.Spread<readonly A[]>): T.Now<M, (S | null)[]>;
  /** Returns the values of fields and changes their deadlines. */
  hgetex(key: A, ...fields: T.Then<T.Spread<readonly A[]>, { ex?: T.Int; px?: T.Int; exat?: T.Int; pxat?: T.Int; persist?: boolean }>): T.Now<M, (S | null)[]>;
  /** Adds to the integer in a field, which starts at zero. */
  hincrby(key: A, field: A, increment: bigint): T.Now<M, number | bigint>;
  /** Adds to the integer in a field, which starts at zero. */
  hincrby(key: A, field: A, increment: T.Int): T.Now<M, number>;
  /** Adds to the decimal number in a field, which starts at zero. */
  hincrbyfloat(key: A, field: A, increment: T.Float): T.Now<M, S>;
  /** Returns the names of all fields. */
  hkeys(key: A): T.Now<M, S[]>;
  /** Returns how many fields a hash has. */
  hlen(key: A): T.Now<M, number>;
  /** Returns the values of several fields, with null for a missing one. */
  hmget(key: A, ...fields: T.Spread<readonly A[]>): T.Now<M, (S | null)[]>;
  /** Sets fields. */
  hmset<Pairs extends T.Pairs<Pairs>>(key: A, ...fields: T.Spread<Pairs>): T.Now<M, "OK">;
  /** Takes away the deadlines of fields. */
  hpersist(key: A, ...fields: T.Spread<readonly A[]>): T.Now<M, number[]>;
  /** Makes fields expire after some milliseconds. */
  hpexpire(key: A, milliseconds: T.Int, ...fields: T.Then<T.Spread<readonly A[]>, { nx?: boolean; xx?: boolean; gt?: boolean; lt?: boolean }>): T.Now<M, number[]>;
  /** Makes fields expire at a Unix time in milliseconds. */
  hpexpireat(key: A, unixMs: T.Int, ...fields: T.Then<T.Spread<readonly A[]>, { nx?: boolean; xx?: boolean; gt?: boolean; lt?: boolean }>): T.Now<M, number[]>;
  /** Returns the deadlines of fields as Unix times in milliseconds. */
  hpexpiretime(key: A, ...fields: T.Spread<readonly A[]>): T.Now<M, number[]>;
  /** Returns the milliseconds that fields have left. */
  hpttl(key: A, ...fields: T.Spread<readonly A[]>): T.Now<M, number[]>;
  /** Returns random fields, which may repeat if the count is negative. */
  hrandfield(key: A, count: T.Int, options: { withvalues: true }): T.Now<M, [field: S, value: S][]>;
  /** Returns random fields, which may repeat if the count is negative. */
  hrandfield(key: A, count: T.Int, options?: { withvalues?: boolean }): T.Now<M, S[]>;
  /** Returns random fields, which may repeat if the count is negative. */
  hrandfield(key: A, count?: T.Int, options?: { withvalues?: boolean }): T.Now<M, S | null>;
  /** Returns the fields of a hash, a page at a time. */
  hscan(key: A, cursor: A, options?: { match?: A; count?: T.Int; novalues?: boolean }): T.Now<M, [cursor: S, items: S[]]>;
  /** Sets fields, and returns how many were new. */
  hset<Pairs extends T.Pairs<Pairs>>(key: A, ...fields: T.Spread<Pairs>): T.Now<M, number>;
  /** Sets fields with one deadline, optionally only if none or all of them exist. */
  hsetex<Pairs extends T.Pairs<Pairs>>(key: A, ...fields: T.Then<T.Spread<Pairs>, { fnx?: boolean; fxx?: boolean; ex?: T.Int; px?: T.Int; exat?: T.Int; pxat?: T.Int; keepttl?: boolean }>): T.Now<M, number>;
  /** Sets a field unless it exists. */
  hsetnx(key: A, field: A, value: A): T.Now<M, number>;
  /** Returns the length of a field's value in bytes. */
  hstrlen(key: A, field: A): T.Now<M, number>;
  /** Returns the seconds that fields have left. */
  httl(key: A, ...fields: T.Spread<readonly A[]>): T.Now<M, number[]>;
  /** Returns the values of all fields. */
  hvals(key: A): T.Now<M, S[]>;
  /** Adds one to an integer, which starts at zero. */
  incr(key: A): T.Now<M, number>;
  /** Adds to an integer, which starts at zero. */
  incrby(key: A, increment: bigint): T.Now<M, number | bigint>;
  /** Adds to an integer, which starts at zero. */
  incrby(key: A, increment: T.Int): T.Now<M, number>;
  /** Adds to a decimal number, which starts at zero. */
  incrbyfloat(key: A, increment: T.Float): T.Now<M, S>;
  /** Adds to a number within bounds, and returns the number and what was added. */
  increx(key: A, options: { byfloat: T.Float; byint?: T.Int; saturate?: boolean; lbound?: A; ubound?: A; ex?: T.Int; px?: T.Int; exat?: T.Int; pxat?: T.Int; persist?: boolean; enx?: boolean }): T.Now<M, [value: number, added: number]>;
  /** Adds to a number within bounds, and returns the number and what was added. */
  increx(key: A, options?: { byfloat?: T.Float; byint?: T.Int; saturate?: boolean; lbound?: A; ubound?: A; ex?: T.Int; px?: T.Int; exat?: T.Int; pxat?: T.Int; persist?: boolean; enx?: boolean }): T.Now<M, [value: number | bigint, added: number | bigint]>;
  /** Returns facts and counters about the server. */
  info(...sections: T.Spread<readonly A[]>): T.Now<M, string>;
  /** Returns every key that matches a pattern. */
  keys(pattern: A): T.Now<M, S[]>;
  /** Finds the longest common subsequence of two strings. */
  lcs(key1: A, key2: A, options: { len: true; idx?: boolean; minmatchlen?: T.Int; withmatchlen?: boolean }): T.Now<M, number>;
  /** Finds the longest common subsequence of two strings. */
  lcs(key1: A, key2: A, options: { len?: boolean; idx: true; minmatchlen?: T.Int; withmatchlen?: boolean }): T.Now<M, Record<string, T.Reply<S>>>;
  /** Finds the longest common subsequence of two strings. */
  lcs(key1: A, key2: A, options?: { len?: boolean; idx?: boolean; minmatchlen?: T.Int; withmatchlen?: boolean }): T.Now<M, S>;
  /** Returns the element of a list at an index. */
  lindex(key: A, index: T.Int): T.Now<M, S | null>;
  /** Adds an element next to the first one that equals the pivot. */
  linsert(key: A, choice: T.Word<"BEFORE" | "AFTER">, pivot: A, element: A): T.Now<M, number>;
  /** Returns the length of a list. */
  llen(key: A): T.Now<M, number>;
  /** Pops an element from one list, pushes it onto another, and returns it. */
  lmove(source: A, destination: A, choice: T.Word<"LEFT" | "RIGHT">, choice2: T.Word<"LEFT" | "RIGHT">): T.Now<M, S | null>;
  /** Pops elements from the first of several lists that has any. */
  lmpop(keys: T.List<A>, choice: T.Word<"LEFT" | "RIGHT">, options?: { count?: T.Int }): T.Now<M, [key: S, elements: S[]] | null>;
  /** Removes and returns the first elements of a list. */
  lpop(key: A, count: T.Int): T.Now<M, S[] | null>;
  /** Removes and returns the first elements of a list. */
  lpop(key: A, count?: T.Int): T.Now<M, S | null>;
  /** Returns the indexes at which a list has an element. */
  lpos(key: A, element: A, options: { rank?: T.Int; count: T.Int; maxlen?: T.Int }): T.Now<M, number[]>;
  /** Returns the indexes at which a list has an element. */
  lpos(key: A, element: A, options?: { rank?: T.Int; count?: T.Int; maxlen?: T.Int }): T.Now<M, number | null>;
  /** Adds elements to the front of a list, one by one, and returns its length. */
  lpush(key: A, ...elements: T.Spread<readonly A[]>): T.Now<M, number>;
  /** As LPUSH, but only if the list exists. */
  lpushx(key: A, ...elements: T.Spread<readonly A[]>): T.Now<M, number>;
  /** Returns the elements of a list between two indexes. */
  lrange(key: A, start: T.Int, stop: T.Int): T.Now<M, S[]>;
  /** Removes an element so many times: from the back if negative, everywhere if 0. */
  lrem(key: A, count: T.Int, element: A): T.Now<M, number>;
  /** Replaces the element of a list at an index. */
  lset(key: A, index: T.Int, element: A): T.Now<M, "OK">;
  /** Keeps only the elements of a list between two indexes. */
  ltrim(key: A, start: T.Int, stop: T.Int): T.Now<M, "OK">;
  /** Returns the bytes that a key and its value take. Nothing needs sampling. */
  memoryUsage(key: A, options?: { samples?: T.Int }): T.Now<M, number | null>;
  /** Returns several strings, with null for a key that holds none. */
  mget(...keys: T.Spread<readonly A[]>): T.Now<M, (S | null)[]>;
  /** Moves a key to another database, unless that has one of its name. */
  move(key: A, db: T.Int): T.Now<M, number>;
  /** Stores several strings at once. */
  mset<Pairs extends T.Pairs<Pairs>>(...keys: T.Spread<Pairs>): T.Now<M, "OK">;
  /** Stores several strings with one deadline. */
  msetex<Pairs extends T.Pairs<Pairs>>(...keys: T.Then<T.Spread<Pairs>, { nx?: boolean; xx?: boolean; ex?: T.Int; px?: T.Int; exat?: T.Int; pxat?: T.Int; keepttl?: boolean }>): T.Now<M, number>;
  /** Stores several strings, unless any of the keys exists. */
  msetnx<Pairs extends T.Pairs<Pairs>>(...keys: T.Spread<Pairs>): T.Now<M, number>;
  /** Returns Redis's name for the form that a value is kept in. */
  objectEncoding(key: A): T.Now<M, S | null>;
  /** Returns how often a key is used, on a logarithmic scale. Needs an LFU policy. */
  objectFreq(key: A): T.Now<M, number | null>;
  /** Returns the seconds since a key was last used. */
  objectIdletime(key: A): T.Now<M, number | null>;
  /** Returns 1 for a key that exists: values are never shared. */
  objectRefcount(key: A): T.Now<M, number | null>;
  /** Takes away the deadline of a key. */
  persist(key: A): T.Now<M, number>;
  /** Makes a key expire after some milliseconds. */
  pexpire(key: A, milliseconds: T.Int, options?: { nx?: boolean; xx?: boolean; gt?: boolean; lt?: boolean }): T.Now<M, number>;
  /** Makes a key expire at a Unix time in milliseconds. */
  pexpireat(key: A, unixMs: T.Int, options?: { nx?: boolean; xx?: boolean; gt?: boolean; lt?: boolean }): T.Now<M, number>;
  /** Returns the deadline of a key as a Unix time in milliseconds. */
  pexpiretime(key: A): T.Now<M, number>;
  /** Adds elements to a HyperLogLog, and says whether that changed it. */
  pfadd(key: A, ...elements: T.Spread<readonly A[]>): T.Now<M, number>;
  /** Estimates the number of distinct elements in the union of some HyperLogLogs. */
  pfcount(...keys: T.Spread<readonly A[]>): T.Now<M, number>;
  /** Adds the elements of some HyperLogLogs to another. */
  pfmerge(destination: A, ...sources: T.Spread<readonly A[]>): T.Now<M, "OK">;
  /** Returns PONG, or the message. */
  ping(message?: A): T.Now<M, S | "PONG">;
  /** Stores a string that expires after some milliseconds. */
  psetex(key: A, milliseconds: T.Int, value: A): T.Now<M, "OK">;
  /** Returns the milliseconds that a key has left. */
  pttl(key: A): T.Now<M, number>;
  /** Sends a message to a channel, and counts its deliveries. */
  publish(channel: A, message: A): T.Now<M, number>;
  /** Lists the channels that have subscribers. */
  pubsubChannels(pattern?: A): T.Now<M, S[]>;
  /** Counts the patterns that have subscribers. */
  pubsubNumpat(): T.Now<M, number>;
  /** Counts the subscribers of channels. */
  pubsubNumsub(...channels: T.Spread<readonly A[]>): T.Now<M, T.Reply<S>>;
  /** Lists the shard channels that have subscribers. */
  pubsubShardchannels(pattern?: A): T.Now<M, S[]>;
  /** Counts the subscribers of shard channels. */
  pubsubShardnumsub(...shardchannels: T.Spread<readonly A[]>): T.Now<M, T.Reply<S>>;
  /** Returns a random key. */
  randomkey(): T.Now<M, S | null>;
  /** Renames a key, replacing any with the new name. */
  rename(key: A, newkey: A): T.Now<M, "OK">;
  /** Renames a key unless the new name is taken. */
  renamenx(key: A, newkey: A): T.Now<M, number>;
  /** Makes a key from what DUMP returned. */
  restore(key: A, ttl: T.Int, payload: A, options?: { replace?: boolean; absttl?: boolean; idletime?: T.Int; freq?: T.Int }): T.Now<M, "OK">;
  /** Removes and returns the last elements of a list. */
  rpop(key: A, count: T.Int): T.Now<M, S[] | null>;
  /** Removes and returns the last elements of a list. */
  rpop(key: A, count?: T.Int): T.Now<M, S | null>;
  /** The old way to write LMOVE with RIGHT and LEFT. */
  rpoplpush(source: A, destination: A): T.Now<M, S | null>;
  /** Adds elements to the back of a list, and returns its length. */
  rpush(key: A, ...elements: T.Spread<readonly A[]>): T.Now<M, number>;
  /** As RPUSH, but only if the list exists. */
  rpushx(key: A, ...elements: T.Spread<readonly A[]>): T.Now<M, number>;
  /** Adds members to a set, and returns how many were new. */
  sadd(key: A, ...members: T.Spread<readonly A[]>): T.Now<M, number>;
  /** Returns some keys, and a cursor for the next ones. */
  scan(cursor: A, options?: { match?: A; count?: T.Int; type?: A }): T.Now<M, [cursor: S, items: S[]]>;
  /** Returns how many members a set has. */
  scard(key: A): T.Now<M, number>;
  /** Tells which scripts are cached. */
  scriptExists(...sha1s: T.Spread<readonly A[]>): T.Now<M, number[]>;
  /** Empties the cache of scripts. */
  scriptFlush(options?: { async?: boolean; sync?: boolean }): T.Now<M, "OK">;
  /** Caches a script until SCRIPT FLUSH, and returns its SHA-1. */
  scriptLoad(script: A): T.Now<M, S>;
  /** Returns the members of the first set that are in none of the others. */
  sdiff(...keys: T.Spread<readonly A[]>): T.Now<M, S[]>;
  /** Stores the members of the first set that are in none of the others. */
  sdiffstore(destination: A, ...keys: T.Spread<readonly A[]>): T.Now<M, number>;
  /** Changes the connection's database. */
  select(db: T.Int): T.Now<M, "OK">;
  /** Stores a string, replacing whatever the key held. */
  set(key: A, value: A, options: { nx?: boolean; xx?: boolean; ifeq?: A; ifne?: A; ifdeq?: A; ifdne?: A; get: true; ex?: T.Int; px?: T.Int; exat?: T.Int; pxat?: T.Int; keepttl?: boolean }): T.Now<M, S | null>;
  /** Stores a string, replacing whatever the key held. */
  set(key: A, value: A, options?: { nx?: boolean; xx?: boolean; ifeq?: A; ifne?: A; ifdeq?: A; ifdne?: A; get?: boolean; ex?: T.Int; px?: T.Int; exat?: T.Int; pxat?: T.Int; keepttl?: boolean }): T.Now<M, "OK" | null>;
  /** Sets or clears a bit, growing the string to reach it, and returns the old bit. */
  setbit(key: A, offset: T.Int, bit: T.Int): T.Now<M, number>;
  /** Stores a string that expires after some seconds. */
  setex(key: A, seconds: T.Int, value: A): T.Now<M, "OK">;
  /** Stores a string unless the key exists. */
  setnx(key: A, value: A): T.Now<M, number>;
  /** Overwrites part of a string, padding it with zero bytes to reach the offset. */
  setrange(key: A, offset: T.Int, value: A): T.Now<M, number>;
  /** Returns the members that are in every set. */
  sinter(...keys: T.Spread<readonly A[]>): T.Now<M, S[]>;
  /** Counts the members that are in every set. */
  sintercard(...keys: T.Then<T.Spread<readonly A[]>, { limit?: T.Int }>): T.Now<M, number>;
  /** Stores the members that are in every set. */
  sinterstore(destination: A, ...keys: T.Spread<readonly A[]>): T.Now<M, number>;
  /** Says whether a set has a member. */
  sismember(key: A, member: A): T.Now<M, number>;
  /** Returns all members of a set. */
  smembers(key: A): T.Now<M, S[]>;
  /** Says for each of several members whether a set has it. */
  smismember(key: A, ...members: T.Spread<readonly A[]>): T.Now<M, number[]>;
  /** Moves a member from one set to another. */
  smove(source: A, destination: A, member: A): T.Now<M, number>;
  /** Sorts the elements of a list, set or sorted set, and returns or stores them. */
  sort(key: A, options: { by?: A; limit?: readonly [T.Int, T.Int]; get?: T.List<A>; asc?: boolean; desc?: boolean; alpha?: boolean; store: A }): T.Now<M, number>;
  /** Sorts the elements of a list, set or sorted set, and returns or stores them. */
  sort(key: A, options?: { by?: A; limit?: readonly [T.Int, T.Int]; get?: T.List<A>; asc?: boolean; desc?: boolean; alpha?: boolean; store?: A }): T.Now<M, (S | null)[]>;
  /** As SORT, but without STORE. */
  sortRo(key: A, options?: { by?: A; limit?: readonly [T.Int, T.Int]; get?: T.List<A>; asc?: boolean; desc?: boolean; alpha?: boolean }): T.Now<M, (S | null)[]>;
  /** Removes random members from a set and returns them. */
  spop(key: A, count: T.Int): T.Now<M, S[]>;
  /** Removes random members from a set and returns them. */
  spop(key: A, count?: T.Int): T.Now<M, S | null>;
  /** Sends a message to a shard channel, and counts its deliveries. */
  spublish(shardchannel: A, message: A): T.Now<M, number>;
  /** Returns random members of a set, which may repeat if the count is negative. */
  srandmember(key: A, count: T.Int): T.Now<M, S[]>;
  /** Returns random members of a set, which may repeat if the count is negative. */
  srandmember(key: A, count?: T.Int): T.Now<M, S | null>;
  /** Removes members from a set, and returns how many were there. */
  srem(key: A, ...members: T.Spread<readonly A[]>): T.Now<M, number>;
  /** Returns the members of a set, a page at a time. */
  sscan(key: A, cursor: A, options?: { match?: A; count?: T.Int }): T.Now<M, [cursor: S, items: S[]]>;
  /** Returns the length of a string in bytes. */
  strlen(key: A): T.Now<M, number>;
  /** The old name of GETRANGE. */
  substr(key: A, start: T.Int, end: T.Int): T.Now<M, S>;
  /** Returns the members that are in any of the sets. */
  sunion(...keys: T.Spread<readonly A[]>): T.Now<M, S[]>;
  /** Stores the members that are in any of the sets. */
  sunionstore(destination: A, ...keys: T.Spread<readonly A[]>): T.Now<M, number>;
  /** Exchanges the contents of two databases. */
  swapdb(db1: T.Int, db2: T.Int): T.Now<M, "OK">;
  /** Adds values to a t-digest. */
  tdigestAdd(key: A, ...values: T.Spread<readonly A[]>): T.Now<M, "OK">;
  /** Estimates the value at each rank of a t-digest, from the least. */
  tdigestByrank(key: A, ...ranks: T.Spread<readonly A[]>): T.Now<M, number[]>;
  /** Estimates the value at each rank of a t-digest, from the greatest. */
  tdigestByrevrank(key: A, ...ranks: T.Spread<readonly A[]>): T.Now<M, number[]>;
  /** Estimates the share of a t-digest's values that lies below each value. */
  tdigestCdf(key: A, ...values: T.Spread<readonly A[]>): T.Now<M, number[]>;
  /** Makes an empty t-digest, which estimates the quantiles of the values that it is given. */
  tdigestCreate(key: A, options?: { compression?: T.Int }): T.Now<M, "OK">;
  /** Describes the size and the centroids of a t-digest. */
  tdigestInfo(key: A): T.Now<M, Record<string, number>>;
  /** Returns the greatest value of a t-digest. */
  tdigestMax(key: A): T.Now<M, number>;
  /** Adds the values of some t-digests to another, which is made if it is missing. */
  tdigestMerge(destination: A, ...sources: T.Then<T.Spread<readonly A[]>, { compression?: T.Int; override?: boolean }>): T.Now<M, "OK">;
  /** Returns the least value of a t-digest. */
  tdigestMin(key: A): T.Now<M, number>;
  /** Estimates the value that each share of a t-digest's values lies below. */
  tdigestQuantile(key: A, ...quantiles: T.Spread<readonly A[]>): T.Now<M, number[]>;
  /** Estimates how many of a t-digest's values are below each value. */
  tdigestRank(key: A, ...values: T.Spread<readonly A[]>): T.Now<M, number[]>;
  /** Empties a t-digest. */
  tdigestReset(key: A): T.Now<M, "OK">;
  /** Estimates how many of a t-digest's values are above each value. */
  tdigestRevrank(key: A, ...values: T.Spread<readonly A[]>): T.Now<M, number[]>;
  /** Estimates the mean of a t-digest's values between two quantiles. */
  tdigestTrimmedMean(key: A, lowQuantile: T.Float, highQuantile: T.Float): T.Now<M, number>;
  /** Returns the Unix time as seconds and microseconds. */
  time(): T.Now<M, [S, S]>;
  /** Counts items in a top-k sketch, and returns the item that each drives off the list. */
  topkAdd(key: A, ...items: T.Spread<readonly A[]>): T.Now<M, (S | null)[]>;
  /** Returns the count that a top-k sketch has for each item, which may be too low. */
  topkCount(key: A, ...items: T.Spread<readonly A[]>): T.Now<M, number[]>;
  /** Counts items many times over, and returns the item that each drives off the list. */
  topkIncrby<Pairs extends T.Pairs<Pairs>>(key: A, ...items: T.Spread<Pairs>): T.Now<M, (S | null)[]>;
  /** Returns the k, the width, the depth and the decay of a top-k sketch. */
  topkInfo(key: A): T.Now<M, Record<string, number>>;
  /** Returns the items that a top-k sketch lists, the most frequent first. */
  topkList(key: A, options: { withcount: true }): T.Now<M, (S | number)[]>;
  /** Returns the items that a top-k sketch lists, the most frequent first. */
  topkList(key: A, options?: { withcount?: boolean }): T.Now<M, S[]>;
  /** Says of each item whether a top-k sketch lists it. */
  topkQuery(key: A, ...items: T.Spread<readonly A[]>): T.Now<M, boolean[]>;
  /** Makes an empty sketch that lists the k most frequent items. */
  topkReserve(key: A, topk: T.Int, width?: T.Int, depth?: T.Int, decay?: T.Float): T.Now<M, "OK">;
  /** Marks keys as just used, and counts those that exist. */
  touch(...keys: T.Spread<readonly A[]>): T.Now<M, number>;
  /** Adds a sample to a time series, and makes that if it is missing. */
  tsAdd(key: A, timestamp: A, value: T.Float, options?: { retention?: T.Int; encoding?: T.Word<"COMPRESSED" | "UNCOMPRESSED">; chunkSize?: T.Int; duplicatePolicy?: A; onDuplicate?: A; ignore?: readonly [T.Int, T.Float]; labels?: T.List<A> | readonly [A, A] }): T.Now<M, number>;
  /** Changes the retention, the policies or the labels of a time series. */
  tsAlter(key: A, options?: { retention?: T.Int; chunkSize?: T.Int; duplicatePolicy?: A; ignore?: readonly [T.Int, T.Float]; labels?: T.List<A> | readonly [A, A] }): T.Now<M, T.Reply<S>>;
  /** Makes an empty time series. */
  tsCreate(key: A, options?: { retention?: T.Int; encoding?: T.Word<"COMPRESSED" | "UNCOMPRESSED">; chunkSize?: T.Int; duplicatePolicy?: A; ignore?: readonly [T.Int, T.Float]; labels?: T.List<A> | readonly [A, A] }): T.Now<M, T.Reply<S>>;
  /** Has the aggregates of a time series kept in another, as its buckets close. */
  tsCreaterule(source: A, destination: A, aggregator: A, bucketDuration: T.Int, alignTimestamp?: T.Int): T.Now<M, T.Reply<S>>;
  /** Adds a sample that is so much less than the last. */
  tsDecrby(key: A, subtrahend: T.Float, options?: { timestamp?: A; retention?: T.Int; encoding?: T.Word<"COMPRESSED" | "UNCOMPRESSED">; chunkSize?: T.Int; duplicatePolicy?: A; ignore?: readonly [T.Int, T.Float]; labels?: T.List<A> | readonly [A, A] }): T.Now<M, number>;
  /** Removes the samples between two times. */
  tsDel(key: A, fromTimestamp: A, toTimestamp: A): T.Now<M, number>;
  /** Ends a compaction rule. Both series stay. */
  tsDeleterule(source: A, destination: A): T.Now<M, T.Reply<S>>;
  /** Gives the last sample of a time series. */
  tsGet(key: A, options?: { latest?: boolean }): T.Now<M, [time: number, value: number] | []>;
  /** Adds a sample that is so much more than the last. */
  tsIncrby(key: A, addend: T.Float, options?: { timestamp?: A; retention?: T.Int; encoding?: T.Word<"COMPRESSED" | "UNCOMPRESSED">; chunkSize?: T.Int; duplicatePolicy?: A; ignore?: readonly [T.Int, T.Float]; labels?: T.List<A> | readonly [A, A] }): T.Now<M, number>;
  /** Describes a time series. */
  tsInfo(key: A, options?: { debug?: boolean }): T.Now<M, T.Reply<S>>;
  /** Adds samples to time series that exist. */
  tsMadd(...places: T.Spread<T.Places>): T.Now<M, T.Reply<S>>;
  /** Gives the last sample of each time series whose labels match. */
  tsMget(...filters: T.Then<T.Spread<readonly A[]>, { latest?: boolean; withlabels?: boolean; selectedLabels?: T.List<A> }>): T.Now<M, T.Reply<S>>;
  /** As TS.RANGE, for each time series whose labels match, or for groups of them. */
  tsMrange(fromTimestamp: A, toTimestamp: A, ...filters: T.Then<T.Spread<readonly A[]>, { latest?: boolean; filterByTs?: T.List<T.Int>; filterByValue?: readonly [T.Float, T.Float]; withlabels?: boolean; selectedLabels?: T.List<A>; count?: T.Int; align?: A; aggregation?: readonly [A, T.Int] | readonly [A, T.Int, T.Word<"BUCKETTIMESTAMP">, A, T.Word<"EMPTY">]; groupby?: readonly [A, T.Word<"REDUCE">, A] }>): T.Now<M, T.Reply<S>>;
  /** As TS.MRANGE, with the latest first. */
  tsMrevrange(fromTimestamp: A, toTimestamp: A, ...filters: T.Then<T.Spread<readonly A[]>, { latest?: boolean; filterByTs?: T.List<T.Int>; filterByValue?: readonly [T.Float, T.Float]; withlabels?: boolean; selectedLabels?: T.List<A>; count?: T.Int; align?: A; aggregation?: readonly [A, T.Int] | readonly [A, T.Int, T.Word<"BUCKETTIMESTAMP">, A, T.Word<"EMPTY">]; groupby?: readonly [A, T.Word<"REDUCE">, A] }>): T.Now<M, T.Reply<S>>;
  /** Lists the time series whose labels match. */
  tsQueryindex(...filters: T.Spread<readonly A[]>): T.Now<M, T.Reply<S>>;
  /** Gives the samples between two times, or their aggregates. */
  tsRange(key: A, fromTimestamp: A, toTimestamp: A, options?: { latest?: boolean; filterByTs?: T.List<T.Int>; filterByValue?: readonly [T.Float, T.Float]; count?: T.Int; align?: A; aggregation?: readonly [A, T.Int] | readonly [A, T.Int, T.Word<"BUCKETTIMESTAMP">, A, T.Word<"EMPTY">] }): T.Now<M, [time: number, ...values: number[]][]>;
  /** As TS.RANGE, with the latest first. */
  tsRevrange(key: A, fromTimestamp: A, toTimestamp: A, options?: { latest?: boolean; filterByTs?: T.List<T.Int>; filterByValue?: readonly [T.Float, T.Float]; count?: T.Int; align?: A; aggregation?: readonly [A, T.Int] | readonly [A, T.Int, T.Word<"BUCKETTIMESTAMP">, A, T.Word<"EMPTY">] }): T.Now<M, [time: number, ...values: number[]][]>;
  /** Gives another node this shard's part of a query over labels. It is Ruddle's own. */
  tsShard(command: A, ...args: T.Spread<readonly A[]>): T.Now<M, T.Reply<S>>;
  /** Returns the seconds that a key has left. */
  ttl(key: A): T.Now<M, number>;
  /** Returns the type of a key. */
  type(key: A): T.Now<M, string>;
  /** Deletes keys, as DEL does. */
  unlink(...keys: T.Spread<readonly A[]>): T.Now<M, number>;
  /** Stops watching all keys. */
  unwatch(): T.Now<M, "OK">;
  /** Adds an element to a vector set or changes its vector, and says whether it is new. */
  vadd(key: A, vector: T.Vector, element: A, options?: { reduce?: T.Int; cas?: boolean; noquant?: boolean; q8?: boolean; bin?: boolean; ef?: T.Int; setattr?: A; m?: T.Int }): T.Now<M, boolean>;
  /** Returns how many elements a vector set has. */
  vcard(key: A): T.Now<M, number>;
  /** Returns how many dimensions the vectors of a vector set have. */
  vdim(key: A): T.Now<M, number>;
  /** Returns the vector of an element, as nearly as it has been kept. */
  vemb(key: A, element: A, options: { raw: true }): T.Now<M, [encoding: string, bytes: Uint8Array, length: number, largest?: number] | null>;
  /** Returns the vector of an element, as nearly as it has been kept. */
  vemb(key: A, element: A, options?: { raw?: boolean }): T.Now<M, number[] | null>;
  /** Returns the JSON attributes of an element. */
  vgetattr(key: A, element: A): T.Now<M, S | null>;
  /** Describes a vector set and its graph. */
  vinfo(key: A): T.Now<M, Record<string, string | number> | null>;
  /** Says whether an element is in a vector set. */
  vismember(key: A, element: A): T.Now<M, boolean>;
  /** Returns the neighbours of an element in each layer of the graph, from the top. */
  vlinks(key: A, element: A, options: { withscores: true }): T.Now<M, Record<string, number>[] | null>;
  /** Returns the neighbours of an element in each layer of the graph, from the top. */
  vlinks(key: A, element: A, options?: { withscores?: boolean }): T.Now<M, S[][] | null>;
  /** Returns random elements of a vector set. With a negative count they may repeat. */
  vrandmember(key: A, count: T.Int): T.Now<M, S[]>;
  /** Returns random elements of a vector set. With a negative count they may repeat. */
  vrandmember(key: A, count?: T.Int): T.Now<M, S | null>;
  /** Returns the elements of a vector set between two names, in the order of their bytes. */
  vrange(key: A, start: A, end: A, count?: T.Int): T.Now<M, S[]>;
  /** Removes an element from a vector set, and says whether it was there. */
  vrem(key: A, element: A): T.Now<M, boolean>;
  /** Sets the JSON attributes of an element, or removes them if they are empty. */
  vsetattr(key: A, element: A, attributes: A): T.Now<M, boolean>;
  /** Returns the elements of a vector set that are most like a vector or an element. */
  vsim(key: A, vector: T.Vector | string, options: { withscores: true; withattribs: true; count?: T.Int; epsilon?: T.Float; ef?: T.Int; filter?: A; filterEf?: T.Int; truth?: boolean; nothread?: boolean }): T.Now<M, [element: S, [score: number, attributes: S | null]][]>;
  /** Returns the elements of a vector set that are most like a vector or an element. */
  vsim(key: A, vector: T.Vector | string, options: { withscores?: boolean; withattribs: true; count?: T.Int; epsilon?: T.Float; ef?: T.Int; filter?: A; filterEf?: T.Int; truth?: boolean; nothread?: boolean }): T.Now<M, [element: S, attributes: S | null][]>;
  /** Returns the elements of a vector set that are most like a vector or an element. */
  vsim(key: A, vector: T.Vector | string, options: { withscores: true; withattribs?: boolean; count?: T.Int; epsilon?: T.Float; ef?: T.Int; filter?: A; filterEf?: T.Int; truth?: boolean; nothread?: boolean }): T.Now<M, T.Scored<S>[]>;
  /** Returns the elements of a vector set that are most like a vector or an element. */
  vsim(key: A, vector: T.Vector | string, options?: { withscores?: boolean; withattribs?: boolean; count?: T.Int; epsilon?: T.Float; ef?: T.Int; filter?: A; filterEf?: T.Int; truth?: boolean; nothread?: boolean }): T.Now<M, S[]>;
  /** Removes entries from a group's pending list and counts them. */
  xack(key: A, group: A, ...ids: T.Spread<readonly A[]>): T.Now<M, number>;
  /** Acknowledges a group's pending entries and deletes them from the stream. */
  xackdel(key: A, group: A, ...ids: T.Then<T.Spread<readonly A[]>, { keepref?: boolean; delref?: boolean; acked?: boolean }>): T.Now<M, number[]>;
  /** Appends an entry to a stream and returns its ID, trimming the stream if asked. */
  xadd<Pairs extends T.Pairs<Pairs>>(key: A, id: A, ...fields: T.Then<T.Spread<Pairs>, { nomkstream?: boolean; keepref?: boolean; delref?: boolean; acked?: boolean; idmpauto?: A; idmp?: readonly [A, A]; maxlen?: T.Int | readonly [T.Word<"=" | "~">, T.Int]; minid?: A | readonly [T.Word<"=" | "~">, A]; limit?: T.Int }>): T.Now<M, S | null>;
  /** Scans a group's pending entries, and gives the idle ones to a consumer. */
  xautoclaim(key: A, group: A, consumer: A, minIdleTime: T.Int, start: A, options?: { count?: T.Int; justid?: boolean }): T.Now<M, T.Reply<S>[]>;
  /** Sets for how many seconds a stream knows a producer's messages, and how many. */
  xcfgset(key: A, options?: { idmpDuration?: T.Int; idmpMaxsize?: T.Int }): T.Now<M, "OK">;
  /** Gives pending entries to another consumer, if they have been idle long enough. */
  xclaim(key: A, group: A, consumer: A, minIdleTime: T.Int, ...ids: [...T.Spread<readonly A[]>, { idle?: T.Int; time?: T.Int; retrycount?: T.Int; force?: boolean; justid: true; lastid?: A }]): T.Now<M, S[]>;
  /** Gives pending entries to another consumer, if they have been idle long enough. */
  xclaim(key: A, group: A, consumer: A, minIdleTime: T.Int, ...ids: T.Then<T.Spread<readonly A[]>, { idle?: T.Int; time?: T.Int; retrycount?: T.Int; force?: boolean; justid?: boolean; lastid?: A }>): T.Now<M, T.Entry<S>[]>;
  /** Deletes entries from a stream and counts them. */
  xdel(key: A, ...ids: T.Spread<readonly A[]>): T.Now<M, number>;
  /** Deletes entries from a stream, with a choice for those that groups still need. */
  xdelex(key: A, ...ids: T.Then<T.Spread<readonly A[]>, { keepref?: boolean; delref?: boolean; acked?: boolean }>): T.Now<M, number[]>;
  /** Creates a consumer group that will read what comes after an ID. */
  xgroupCreate(key: A, group: A, id: A, options?: { mkstream?: boolean; entriesread?: T.Int }): T.Now<M, "OK">;
  /** Adds a consumer to a group. */
  xgroupCreateconsumer(key: A, group: A, consumer: A): T.Now<M, number>;
  /** Removes a consumer from a group, and counts the pending entries that it drops. */
  xgroupDelconsumer(key: A, group: A, consumer: A): T.Now<M, number>;
  /** Deletes a group, with its consumers and its pending list. */
  xgroupDestroy(key: A, group: A): T.Now<M, number>;
  /** Moves a group, so that it will read what comes after an ID. */
  xgroupSetid(key: A, group: A, id: A, options?: { entriesread?: T.Int }): T.Now<M, "OK">;
  /** Notes which producer's message an entry is, as when a stream is restored. */
  xidmprecord(key: A, pid: A, iid: A, streamId: A): T.Now<M, "OK">;
  /** Lists a group's consumers, with their pending counts and idle times. */
  xinfoConsumers(key: A, group: A): T.Now<M, Record<string, T.Reply<S>>[]>;
  /** Lists a stream's groups, with their places and their lag. */
  xinfoGroups(key: A): T.Now<M, Record<string, T.Reply<S>>[]>;
  /** Describes a stream; with FULL, down to each consumer's pending entries. */
  xinfoStream(key: A, options?: { full?: boolean | readonly [T.Word<"COUNT">, T.Int] }): T.Now<M, Record<string, T.Reply<S>>>;
  /** Returns the number of entries in a stream. */
  xlen(key: A): T.Now<M, number>;
  /** Releases pending entries without acknowledging them, and counts them. */
  xnack(key: A, group: A, choice: T.Word<"SILENT" | "FAIL" | "FATAL">, ...ids: T.Then<T.Spread<readonly A[]>, { retrycount?: T.Int; force?: boolean }>): T.Now<M, number>;
  /** Sums up or lists the entries that a group has read but not acknowledged. */
  xpending(key: A, group: A, start?: A, end?: A, count?: T.Int, consumer?: A, options?: { idle?: T.Int }): T.Now<M, T.Reply<S>[]>;
  /** Returns the entries between two IDs, oldest first. */
  xrange(key: A, start: A, end: A, options?: { count?: T.Int }): T.Now<M, T.Entry<S>[]>;
  /** Returns the entries after an ID in each of some streams, or waits for one. */
  xread(keys: T.List<A>, ids: T.List<A>, options: { count?: T.Int; block: T.Int; signal?: AbortSignal }): T.Later<M, Record<string, T.Entry<S>[]> | null>;
  /** Returns the entries after an ID in each of some streams, or waits for one. */
  xread(keys: T.List<A>, ids: T.List<A>, options?: { count?: T.Int; block?: T.Int; signal?: AbortSignal }): T.Now<M, Record<string, T.Entry<S>[]> | null>;
  /** Gives a consumer entries that are new to its group, or its pending ones again. */
  xreadgroup(group: A, consumer: A, keys: T.List<A>, ids: T.List<A>, options: { count?: T.Int; block: T.Int; claim?: T.Int; noack?: boolean; signal?: AbortSignal }): T.Later<M, Record<string, T.Entry<S, null>[]> | null>;
  /** Gives a consumer entries that are new to its group, or its pending ones again. */
  xreadgroup(group: A, consumer: A, keys: T.List<A>, ids: T.List<A>, options: { count?: T.Int; block?: T.Int; claim: T.Int; noack?: boolean; signal?: AbortSignal }): T.Now<M, Record<string, [...T.Entry<S>, idleMs: number, deliveries: number][]> | null>;
  /** Gives a consumer entries that are new to its group, or its pending ones again. */
  xreadgroup(group: A, consumer: A, keys: T.List<A>, ids: T.List<A>, options?: { count?: T.Int; block?: T.Int; claim?: T.Int; noack?: boolean; signal?: AbortSignal }): T.Now<M, Record<string, T.Entry<S, null>[]> | null>;
  /** Returns the entries between two IDs, newest first. */
  xrevrange(key: A, end: A, start: A, options?: { count?: T.Int }): T.Now<M, T.Entry<S>[]>;
  /** Sets a stream's last ID and its counters, as when it is restored. */
  xsetid(key: A, lastId: A, options?: { entriesadded?: T.Int; maxdeletedid?: A }): T.Now<M, "OK">;
  /** Removes a stream's oldest entries, down to a length or up to an ID. */
  xtrim(key: A, options?: { maxlen?: T.Int | readonly [T.Word<"=" | "~">, T.Int]; minid?: A | readonly [T.Word<"=" | "~">, A]; limit?: T.Int; keepref?: boolean; delref?: boolean; acked?: boolean }): T.Now<M, number>;
  /** Adds members to a sorted set, or changes their scores. */
  zadd<Scores extends T.Scores<Scores>>(key: A, ...scores: [...T.Spread<Scores>, { nx?: boolean; xx?: boolean; gt?: boolean; lt?: boolean; ch?: boolean; incr: true }]): T.Now<M, number | null>;
  /** Adds members to a sorted set, or changes their scores. */
  zadd<Scores extends T.Scores<Scores>>(key: A, ...scores: T.Then<T.Spread<Scores>, { nx?: boolean; xx?: boolean; gt?: boolean; lt?: boolean; ch?: boolean; incr?: boolean }>): T.Now<M, number>;
  /** Counts the members of a sorted set. */
  zcard(key: A): T.Now<M, number>;
  /** Counts the members in a range of scores. */
  zcount(key: A, min: A, max: A): T.Now<M, number>;
  /** Returns the members of the first set that are in none of the others. */
  zdiff(...keys: [...T.Spread<readonly A[]>, { withscores: true }]): T.Now<M, T.Scored<S>[]>;
  /** Returns the members of the first set that are in none of the others. */
  zdiff(...keys: T.Then<T.Spread<readonly A[]>, { withscores?: boolean }>): T.Now<M, S[]>;
  /** Stores the members of the first set that are in none of the others. */
  zdiffstore(destination: A, ...keys: T.Spread<readonly A[]>): T.Now<M, number>;
  /** Adds to a member's score, which starts at zero. */
  zincrby(key: A, increment: T.Float, member: A): T.Now<M, number>;
  /** Returns the members that are in all of the sets, with their scores combined. */
  zinter(...keys: [...T.Spread<readonly A[]>, { weights?: T.List<T.Float>; aggregate?: T.Word<"SUM" | "MIN" | "MAX" | "COUNT">; withscores: true }]): T.Now<M, T.Scored<S>[]>;
  /** Returns the members that are in all of the sets, with their scores combined. */
  zinter(...keys: T.Then<T.Spread<readonly A[]>, { weights?: T.List<T.Float>; aggregate?: T.Word<"SUM" | "MIN" | "MAX" | "COUNT">; withscores?: boolean }>): T.Now<M, S[]>;
  /** Counts the members that are in all of the sets. */
  zintercard(...keys: T.Then<T.Spread<readonly A[]>, { limit?: T.Int }>): T.Now<M, number>;
  /** Stores the members that are in all of the sets, with their scores combined. */
  zinterstore(destination: A, ...keys: T.Then<T.Spread<readonly A[]>, { weights?: T.List<T.Float>; aggregate?: T.Word<"SUM" | "MIN" | "MAX" | "COUNT"> }>): T.Now<M, number>;
  /** Counts the members in a range of names, where all scores are equal. */
  zlexcount(key: A, min: A, max: A): T.Now<M, number>;
  /** Pops members from the first sorted set that has any. */
  zmpop(keys: T.List<A>, choice: T.Word<"MIN" | "MAX">, options?: { count?: T.Int }): T.Now<M, [key: S, members: T.Scored<S>[]] | null>;
  /** Returns the scores of several members. */
  zmscore(key: A, ...members: T.Spread<readonly A[]>): T.Now<M, (number | null)[]>;
  /** Removes and returns the members with the highest scores. */
  zpopmax(key: A, count: T.Int): T.Now<M, T.Scored<S>[]>;
  /** Removes and returns the members with the highest scores. */
  zpopmax(key: A, count?: T.Int): T.Now<M, T.Scored<S> | []>;
  /** Removes and returns the members with the lowest scores. */
  zpopmin(key: A, count: T.Int): T.Now<M, T.Scored<S>[]>;
  /** Removes and returns the members with the lowest scores. */
  zpopmin(key: A, count?: T.Int): T.Now<M, T.Scored<S> | []>;
  /** Returns random members, which may repeat if the count is negative. */
  zrandmember(key: A, count: T.Int, options: { withscores: true }): T.Now<M, T.Scored<S>[]>;
  /** Returns random members, which may repeat if the count is negative. */
  zrandmember(key: A, count: T.Int, options?: { withscores?: boolean }): T.Now<M, S[]>;
  /** Returns random members, which may repeat if the count is negative. */
  zrandmember(key: A, count?: T.Int, options?: { withscores?: boolean }): T.Now<M, S | null>;
  /** Returns the members in a range of ranks, scores or names. */
  zrange(key: A, start: A, stop: A, options: { byscore?: boolean; bylex?: boolean; rev?: boolean; limit?: readonly [T.Int, T.Int]; withscores: true }): T.Now<M, T.Scored<S>[]>;
  /** Returns the members in a range of ranks, scores or names. */
  zrange(key: A, start: A, stop: A, options?: { byscore?: boolean; bylex?: boolean; rev?: boolean; limit?: readonly [T.Int, T.Int]; withscores?: boolean }): T.Now<M, S[]>;
  /** Returns the members in a range of names, where all scores are equal. */
  zrangebylex(key: A, min: A, max: A, options?: { limit?: readonly [T.Int, T.Int] }): T.Now<M, S[]>;
  /** Returns the members in a range of scores, lowest first. */
  zrangebyscore(key: A, min: A, max: A, options: { withscores: true; limit?: readonly [T.Int, T.Int] }): T.Now<M, T.Scored<S>[]>;
  /** Returns the members in a range of scores, lowest first. */
  zrangebyscore(key: A, min: A, max: A, options?: { withscores?: boolean; limit?: readonly [T.Int, T.Int] }): T.Now<M, S[]>;
  /** Stores the members in a range of ranks, scores or names. */
  zrangestore(destination: A, source: A, start: A, stop: A, options?: { byscore?: boolean; bylex?: boolean; rev?: boolean; limit?: readonly [T.Int, T.Int] }): T.Now<M, number>;
  /** Returns how many members come before this one. */
  zrank(key: A, member: A, options: { withscore: true }): T.Now<M, [rank: number, score: number] | null>;
  /** Returns how many members come before this one. */
  zrank(key: A, member: A, options?: { withscore?: boolean }): T.Now<M, number | null>;
  /** Removes members from a sorted set. */
  zrem(key: A, ...members: T.Spread<readonly A[]>): T.Now<M, number>;
  /** Removes the members in a range of names, where all scores are equal. */
  zremrangebylex(key: A, min: A, max: A): T.Now<M, number>;
  /** Removes the members in a range of ranks. */
  zremrangebyrank(key: A, start: T.Int, stop: T.Int): T.Now<M, number>;
  /** Removes the members in a range of scores. */
  zremrangebyscore(key: A, min: A, max: A): T.Now<M, number>;
  /** Returns the members in a range of ranks, counted from the highest score. */
  zrevrange(key: A, start: T.Int, stop: T.Int, options: { withscores: true }): T.Now<M, T.Scored<S>[]>;
  /** Returns the members in a range of ranks, counted from the highest score. */
  zrevrange(key: A, start: T.Int, stop: T.Int, options?: { withscores?: boolean }): T.Now<M, S[]>;
  /** Returns the members in a range of names backwards, where all scores are equal. */
  zrevrangebylex(key: A, max: A, min: A, options?: { limit?: readonly [T.Int, T.Int] }): T.Now<M, S[]>;
  /** Returns the members in a range of scores, highest first. */
  zrevrangebyscore(key: A, max: A, min: A, options: { withscores: true; limit?: readonly [T.Int, T.Int] }): T.Now<M, T.Scored<S>[]>;
  /** Returns the members in a range of scores, highest first. */
  zrevrangebyscore(key: A, max: A, min: A, options?: { withscores?: boolean; limit?: readonly [T.Int, T.Int] }): T.Now<M, S[]>;
  /** Returns how many members come after this one. */
  zrevrank(key: A, member: A, options: { withscore: true }): T.Now<M, [rank: number, score: number] | null>;
  /** Returns how many members come after this one. */
  zrevrank(key: A, member: A, options?: { withscore?: boolean }): T.Now<M, number | null>;
  /** Returns a page of members with their scores, and the next cursor. */
  zscan(key: A, cursor: A, options?: { match?: A; count?: T.Int }): T.Now<M, [cursor: S, items: S[]]>;
  /** Returns a member's score. */
  zscore(key: A, member: A): T.Now<M, number | null>;
  /** Returns the members that are in any of the sets, with their scores combined. */
  zunion(...keys: [...T.Spread<readonly A[]>, { weights?: T.List<T.Float>; aggregate?: T.Word<"SUM" | "MIN" | "MAX" | "COUNT">; withscores: true }]): T.Now<M, T.Scored<S>[]>;
  /** Returns the members that are in any of the sets, with their scores combined. */
  zunion(...keys: T.Then<T.Spread<readonly A[]>, { weights?: T.List<T.Float>; aggregate?: T.Word<"SUM" | "MIN" | "MAX" | "COUNT">; withscores?: boolean }>): T.Now<M, S[]>;
  /** Stores the members that are in any of the sets, with their scores combined. */
  zunionstore(destination: A, ...keys: T.Then<T.Spread<readonly A[]>, { weights?: T.List<T.Float>; aggregate?: T.Word<"SUM" | "MIN" | "MAX" | "COUNT"> }>): T.Now<M, number>;
}

export const FORMS: Readonly<Record<string, string>> = {
  append: "APPEND . .",
  arcount: "ARCOUNT .",
  ardel: "ARDEL . 1",
  ardelrange: "ARDELRANGE . 2",
  arget: "ARGET . .",
  argetrange: "ARGETRANGE . . .",
  argrep: "ARGREP . . . 1 -and -or =limit -withvalues -nocase",
  arinfo: "ARINFO . -full",
  arinsert: "ARINSERT . 1",
  arlastitems: "ARLASTITEMS . . -rev",
  arlen: "ARLEN .",
  armget: "ARMGET . 1",
  armset: "ARMSET . 2",
  arnext: "ARNEXT .",
  arop: "AROP . . . -sum -min -max -and -or -xor =match -used",
  arring: "ARRING . . 1",
  arscan: "ARSCAN . . . =limit",
  arseek: "ARSEEK . .",
  arset: "ARSET . . 1",
  bfAdd: "BF.ADD . .",
  bfCard: "BF.CARD .",
  bfDebug: "BF.DEBUG .",
  bfExists: "BF.EXISTS . .",
  bfInfo: "BF.INFO . -capacity -size -filters -items -expansion",
  bfInsert: "BF.INSERT . =capacity =error =expansion -nocreate -nonscaling ITEMS 1",
  bfLoadchunk: "BF.LOADCHUNK . . .",
  bfMadd: "BF.MADD . 1",
  bfMexists: "BF.MEXISTS . 1",
  bfReserve: "BF.RESERVE . . . =expansion -nonscaling",
  bfScandump: "BF.SCANDUMP . . $",
  bitcount: "BITCOUNT . ? ? ?",
  bitfield: "BITFIELD . 1?",
  bitfieldRo: "BITFIELD_RO . +get",
  bitop: "BITOP . . 1",
  bitpos: "BITPOS . . ? ? ?",
  blmove: "BLMOVE . . . . . !signal &",
  blmpop: "BLMPOP . # 1 . =count !signal &",
  blpop: "BLPOP 1 . !signal &",
  brpop: "BRPOP 1 . !signal &",
  brpoplpush: "BRPOPLPUSH . . . !signal &",
  bzmpop: "BZMPOP . # 1 . =count !signal &",
  bzpopmax: "BZPOPMAX 1 . !signal &",
  bzpopmin: "BZPOPMIN 1 . !signal &",
  cfAdd: "CF.ADD . .",
  cfAddnx: "CF.ADDNX . .",
  cfCompact: "CF.COMPACT .",
  cfCount: "CF.COUNT . .",
  cfDebug: "CF.DEBUG .",
  cfDel: "CF.DEL . .",
  cfExists: "CF.EXISTS . .",
  cfInfo: "CF.INFO .",
  cfInsert: "CF.INSERT . =capacity -nocreate ITEMS 1",
  cfInsertnx: "CF.INSERTNX . =capacity -nocreate ITEMS 1",
  cfLoadchunk: "CF.LOADCHUNK . . .",
  cfMexists: "CF.MEXISTS . 1",
  cfReserve: "CF.RESERVE . . =bucketsize =maxiterations =expansion",
  cfScandump: "CF.SCANDUMP . . $",
  clThrottle: "CL.THROTTLE . . . . ?",
  cmsIncrby: "CMS.INCRBY . 2",
  cmsInfo: "CMS.INFO .",
  cmsInitbydim: "CMS.INITBYDIM . . .",
  cmsInitbyprob: "CMS.INITBYPROB . . .",
  cmsMerge: "CMS.MERGE . # 1 =weights",
  cmsQuery: "CMS.QUERY . 1",
  configGet: "CONFIG GET 1",
  configSet: "CONFIG SET 2",
  copy: "COPY . . =db -replace",
  dbsize: "DBSIZE",
  decr: "DECR .",
  decrby: "DECRBY . .",
  del: "DEL 1",
  delex: "DELEX . =ifeq =ifne =ifdeq =ifdne",
  digest: "DIGEST .",
  dump: "DUMP . $",
  echo: "ECHO .",
  eval: "EVAL . # 1? 1?",
  evalRo: "EVAL_RO . # 1? 1?",
  evalsha: "EVALSHA . # 1? 1?",
  evalshaRo: "EVALSHA_RO . # 1? 1?",
  exists: "EXISTS 1",
  expire: "EXPIRE . . -nx -xx -gt -lt",
  expireat: "EXPIREAT . . -nx -xx -gt -lt",
  expiretime: "EXPIRETIME .",
  fcall: "FCALL . # 1? 1?",
  fcallRo: "FCALL_RO . # 1? 1?",
  flushall: "FLUSHALL -async -sync",
  flushdb: "FLUSHDB -async -sync",
  functionDelete: "FUNCTION DELETE .",
  functionDump: "FUNCTION DUMP $",
  functionFlush: "FUNCTION FLUSH -async -sync",
  functionList: "FUNCTION LIST =libraryname -withcode",
  functionLoad: "FUNCTION LOAD -replace .",
  functionRestore: "FUNCTION RESTORE . -flush -append -replace",
  functionStats: "FUNCTION STATS",
  geoadd: "GEOADD . -nx -xx -ch 3",
  geodist: "GEODIST . . . ?",
  geohash: "GEOHASH . 1?",
  geopos: "GEOPOS . 1?",
  georadius: "GEORADIUS . . . . . -withcoord -withdist -withhash =count -asc -desc =store =storedist",
  georadiusRo: "GEORADIUS_RO . . . . . -withcoord -withdist -withhash =count -asc -desc",
  georadiusbymember: "GEORADIUSBYMEMBER . . . . -withcoord -withdist -withhash =count -asc -desc =store =storedist",
  georadiusbymemberRo: "GEORADIUSBYMEMBER_RO . . . . -withcoord -withdist -withhash =count -asc -desc",
  geosearch: "GEOSEARCH . =frommember =fromlonlat =byradius =bybox -asc -desc =count -withcoord -withdist -withhash",
  geosearchstore: "GEOSEARCHSTORE . . =frommember =fromlonlat =byradius =bybox -asc -desc =count -storedist",
  get: "GET .",
  getbit: "GETBIT . .",
  getdel: "GETDEL .",
  getex: "GETEX . =ex =px =exat =pxat -persist",
  getrange: "GETRANGE . . .",
  getset: "GETSET . .",
  hdel: "HDEL . 1",
  hexists: "HEXISTS . .",
  hexpire: "HEXPIRE . . -nx -xx -gt -lt FIELDS # 1",
  hexpireat: "HEXPIREAT . . -nx -xx -gt -lt FIELDS # 1",
  hexpiretime: "HEXPIRETIME . FIELDS # 1",
  hget: "HGET . .",
  hgetall: "HGETALL .",
  hgetdel: "HGETDEL . FIELDS # 1",
  hgetex: "HGETEX . =ex =px =exat =pxat -persist FIELDS # 1",
  hincrby: "HINCRBY . . .",
  hincrbyfloat: "HINCRBYFLOAT . . .",
  hkeys: "HKEYS .",
  hlen: "HLEN .",
  hmget: "HMGET . 1",
  hmset: "HMSET . 2",
  hpersist: "HPERSIST . FIELDS # 1",
  hpexpire: "HPEXPIRE . . -nx -xx -gt -lt FIELDS # 1",
  hpexpireat: "HPEXPIREAT . . -nx -xx -gt -lt FIELDS # 1",
  hpexpiretime: "HPEXPIRETIME . FIELDS # 1",
  hpttl: "HPTTL . FIELDS # 1",
  hrandfield: "HRANDFIELD . ? -withvalues",
  hscan: "HSCAN . . =match =count -novalues",
  hset: "HSET . 2",
  hsetex: "HSETEX . -fnx -fxx =ex =px =exat =pxat -keepttl FIELDS # 2",
  hsetnx: "HSETNX . . .",
  hstrlen: "HSTRLEN . .",
  httl: "HTTL . FIELDS # 1",
  hvals: "HVALS .",
  incr: "INCR .",
  incrby: "INCRBY . .",
  incrbyfloat: "INCRBYFLOAT . .",
  increx: "INCREX . =byfloat =byint -saturate =lbound =ubound =ex =px =exat =pxat -persist -enx",
  info: "INFO 1?",
  keys: "KEYS .",
  lcs: "LCS . . -len -idx =minmatchlen -withmatchlen",
  lindex: "LINDEX . .",
  linsert: "LINSERT . . . .",
  llen: "LLEN .",
  lmove: "LMOVE . . . .",
  lmpop: "LMPOP # 1 . =count",
  lpop: "LPOP . ?",
  lpos: "LPOS . . =rank =count =maxlen",
  lpush: "LPUSH . 1",
  lpushx: "LPUSHX . 1",
  lrange: "LRANGE . . .",
  lrem: "LREM . . .",
  lset: "LSET . . .",
  ltrim: "LTRIM . . .",
  memoryUsage: "MEMORY USAGE . =samples",
  mget: "MGET 1",
  move: "MOVE . .",
  mset: "MSET 2",
  msetex: "MSETEX # 2 -nx -xx =ex =px =exat =pxat -keepttl",
  msetnx: "MSETNX 2",
  objectEncoding: "OBJECT ENCODING .",
  objectFreq: "OBJECT FREQ .",
  objectIdletime: "OBJECT IDLETIME .",
  objectRefcount: "OBJECT REFCOUNT .",
  persist: "PERSIST .",
  pexpire: "PEXPIRE . . -nx -xx -gt -lt",
  pexpireat: "PEXPIREAT . . -nx -xx -gt -lt",
  pexpiretime: "PEXPIRETIME .",
  pfadd: "PFADD . 1?",
  pfcount: "PFCOUNT 1",
  pfmerge: "PFMERGE . 1?",
  ping: "PING ?",
  psetex: "PSETEX . . .",
  pttl: "PTTL .",
  publish: "PUBLISH . .",
  pubsubChannels: "PUBSUB CHANNELS ?",
  pubsubNumpat: "PUBSUB NUMPAT",
  pubsubNumsub: "PUBSUB NUMSUB 1?",
  pubsubShardchannels: "PUBSUB SHARDCHANNELS ?",
  pubsubShardnumsub: "PUBSUB SHARDNUMSUB 1?",
  randomkey: "RANDOMKEY",
  rename: "RENAME . .",
  renamenx: "RENAMENX . .",
  restore: "RESTORE . . . -replace -absttl =idletime =freq",
  rpop: "RPOP . ?",
  rpoplpush: "RPOPLPUSH . .",
  rpush: "RPUSH . 1",
  rpushx: "RPUSHX . 1",
  sadd: "SADD . 1",
  scan: "SCAN . =match =count =type",
  scard: "SCARD .",
  scriptExists: "SCRIPT EXISTS 1",
  scriptFlush: "SCRIPT FLUSH -async -sync",
  scriptLoad: "SCRIPT LOAD .",
  sdiff: "SDIFF 1",
  sdiffstore: "SDIFFSTORE . 1",
  select: "SELECT .",
  set: "SET . . -nx -xx =ifeq =ifne =ifdeq =ifdne -get =ex =px =exat =pxat -keepttl",
  setbit: "SETBIT . . .",
  setex: "SETEX . . .",
  setnx: "SETNX . .",
  setrange: "SETRANGE . . .",
  sinter: "SINTER 1",
  sintercard: "SINTERCARD # 1 =limit",
  sinterstore: "SINTERSTORE . 1",
  sismember: "SISMEMBER . .",
  smembers: "SMEMBERS .",
  smismember: "SMISMEMBER . 1",
  smove: "SMOVE . . .",
  sort: "SORT . =by =limit +get -asc -desc -alpha =store",
  sortRo: "SORT_RO . =by =limit +get -asc -desc -alpha",
  spop: "SPOP . ?",
  spublish: "SPUBLISH . .",
  srandmember: "SRANDMEMBER . ?",
  srem: "SREM . 1",
  sscan: "SSCAN . . =match =count",
  strlen: "STRLEN .",
  substr: "SUBSTR . . .",
  sunion: "SUNION 1",
  sunionstore: "SUNIONSTORE . 1",
  swapdb: "SWAPDB . .",
  tdigestAdd: "TDIGEST.ADD . 1",
  tdigestByrank: "TDIGEST.BYRANK . 1",
  tdigestByrevrank: "TDIGEST.BYREVRANK . 1",
  tdigestCdf: "TDIGEST.CDF . 1",
  tdigestCreate: "TDIGEST.CREATE . =compression",
  tdigestInfo: "TDIGEST.INFO .",
  tdigestMax: "TDIGEST.MAX .",
  tdigestMerge: "TDIGEST.MERGE . # 1 =compression -override",
  tdigestMin: "TDIGEST.MIN .",
  tdigestQuantile: "TDIGEST.QUANTILE . 1",
  tdigestRank: "TDIGEST.RANK . 1",
  tdigestReset: "TDIGEST.RESET .",
  tdigestRevrank: "TDIGEST.REVRANK . 1",
  tdigestTrimmedMean: "TDIGEST.TRIMMED_MEAN . . .",
  time: "TIME",
  topkAdd: "TOPK.ADD . 1",
  topkCount: "TOPK.COUNT . 1",
  topkIncrby: "TOPK.INCRBY . 2",
  topkInfo: "TOPK.INFO .",
  topkList: "TOPK.LIST . -withcount",
  topkQuery: "TOPK.QUERY . 1",
  topkReserve: "TOPK.RESERVE . . ? ? ?",
  touch: "TOUCH 1",
  tsAdd: "TS.ADD . . . =retention =encoding =chunk_size =duplicate_policy =on_duplicate =ignore =labels",
  tsAlter: "TS.ALTER . =retention =chunk_size =duplicate_policy =ignore =labels",
  tsCreate: "TS.CREATE . =retention =encoding =chunk_size =duplicate_policy =ignore =labels",
  tsCreaterule: "TS.CREATERULE . . AGGREGATION . . ?",
  tsDecrby: "TS.DECRBY . . =timestamp =retention =encoding =chunk_size =duplicate_policy =ignore =labels",
  tsDel: "TS.DEL . . .",
  tsDeleterule: "TS.DELETERULE . .",
  tsGet: "TS.GET . -latest",
  tsIncrby: "TS.INCRBY . . =timestamp =retention =encoding =chunk_size =duplicate_policy =ignore =labels",
  tsInfo: "TS.INFO . -debug",
  tsMadd: "TS.MADD 3",
  tsMget: "TS.MGET -latest -withlabels =selected_labels FILTER 1",
  tsMrange: "TS.MRANGE . . -latest =filter_by_ts =filter_by_value -withlabels =selected_labels =count =align =aggregation FILTER 1 =groupby",
  tsMrevrange: "TS.MREVRANGE . . -latest =filter_by_ts =filter_by_value -withlabels =selected_labels =count =align =aggregation FILTER 1 =groupby",
  tsQueryindex: "TS.QUERYINDEX 1",
  tsRange: "TS.RANGE . . . -latest =filter_by_ts =filter_by_value =count =align =aggregation",
  tsRevrange: "TS.REVRANGE . . . -latest =filter_by_ts =filter_by_value =count =align =aggregation",
  tsShard: "TS.SHARD . 1",
  ttl: "TTL .",
  type: "TYPE .",
  unlink: "UNLINK 1",
  unwatch: "UNWATCH",
  vadd: "VADD . =reduce v . -cas -noquant -q8 -bin =ef =setattr =m",
  vcard: "VCARD .",
  vdim: "VDIM .",
  vemb: "VEMB . . -raw $",
  vgetattr: "VGETATTR . .",
  vinfo: "VINFO .",
  vismember: "VISMEMBER . .",
  vlinks: "VLINKS . . -withscores",
  vrandmember: "VRANDMEMBER . ?",
  vrange: "VRANGE . . . ?",
  vrem: "VREM . .",
  vsetattr: "VSETATTR . . .",
  vsim: "VSIM . e -withscores -withattribs =count =epsilon =ef =filter =filter-ef -truth -nothread",
  xack: "XACK . . 1",
  xackdel: "XACKDEL . . -keepref -delref -acked IDS # 1",
  xadd: "XADD . -nomkstream -keepref -delref -acked =idmpauto =idmp =maxlen =minid =limit . 2",
  xautoclaim: "XAUTOCLAIM . . . . . =count -justid",
  xcfgset: "XCFGSET . =idmp-duration =idmp-maxsize",
  xclaim: "XCLAIM . . . . 1 =idle =time =retrycount -force -justid =lastid",
  xdel: "XDEL . 1",
  xdelex: "XDELEX . -keepref -delref -acked IDS # 1",
  xgroupCreate: "XGROUP CREATE . . . -mkstream =entriesread",
  xgroupCreateconsumer: "XGROUP CREATECONSUMER . . .",
  xgroupDelconsumer: "XGROUP DELCONSUMER . . .",
  xgroupDestroy: "XGROUP DESTROY . .",
  xgroupSetid: "XGROUP SETID . . . =entriesread",
  xidmprecord: "XIDMPRECORD . . . .",
  xinfoConsumers: "XINFO CONSUMERS . .",
  xinfoGroups: "XINFO GROUPS .",
  xinfoStream: "XINFO STREAM . -full",
  xlen: "XLEN .",
  xnack: "XNACK . . . IDS # 1 =retrycount -force",
  xpending: "XPENDING . . =idle ? ? ? ?",
  xrange: "XRANGE . . . =count",
  xread: "XREAD =count =block STREAMS 1 1 !signal",
  xreadgroup: "XREADGROUP GROUP . . =count =block =claim -noack STREAMS 1 1 !signal",
  xrevrange: "XREVRANGE . . . =count",
  xsetid: "XSETID . . =entriesadded =maxdeletedid",
  xtrim: "XTRIM . =maxlen =minid =limit -keepref -delref -acked",
  zadd: "ZADD . -nx -xx -gt -lt -ch -incr z",
  zcard: "ZCARD .",
  zcount: "ZCOUNT . . .",
  zdiff: "ZDIFF # 1 -withscores",
  zdiffstore: "ZDIFFSTORE . # 1",
  zincrby: "ZINCRBY . . .",
  zinter: "ZINTER # 1 =weights =aggregate -withscores",
  zintercard: "ZINTERCARD # 1 =limit",
  zinterstore: "ZINTERSTORE . # 1 =weights =aggregate",
  zlexcount: "ZLEXCOUNT . . .",
  zmpop: "ZMPOP # 1 . =count",
  zmscore: "ZMSCORE . 1",
  zpopmax: "ZPOPMAX . ?",
  zpopmin: "ZPOPMIN . ?",
  zrandmember: "ZRANDMEMBER . ? -withscores",
  zrange: "ZRANGE . . . -byscore -bylex -rev =limit -withscores",
  zrangebylex: "ZRANGEBYLEX . . . =limit",
  zrangebyscore: "ZRANGEBYSCORE . . . -withscores =limit",
  zrangestore: "ZRANGESTORE . . . . -byscore -bylex -rev =limit",
  zrank: "ZRANK . . -withscore",
  zrem: "ZREM . 1",
  zremrangebylex: "ZREMRANGEBYLEX . . .",
  zremrangebyrank: "ZREMRANGEBYRANK . . .",
  zremrangebyscore: "ZREMRANGEBYSCORE . . .",
  zrevrange: "ZREVRANGE . . . -withscores",
  zrevrangebylex: "ZREVRANGEBYLEX . . . =limit",
  zrevrangebyscore: "ZREVRANGEBYSCORE . . . -withscores =limit",
  zrevrank: "ZREVRANK . . -withscore",
  zscan: "ZSCAN . . =match =count",
  zscore: "ZSCORE . .",
  zunion: "ZUNION # 1 =weights =aggregate -withscores",
  zunionstore: "ZUNIONSTORE . # 1 =weights =aggregate",
};
