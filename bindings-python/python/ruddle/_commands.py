"""The typed methods. `make docs` writes this file: edit tools/generator/habits.txt instead."""

# ruff: noqa: E501, F401, I001, RUF100
# fmt: off
from __future__ import annotations

import builtins
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from enum import Enum
from typing import Any, Literal, overload

from ruddle import _json as j
from ruddle import _replies as r
from ruddle import _search as f
from ruddle import _series as t
from ruddle import _sketches as s
from ruddle import _vectors as v
from ruddle import _words as w
from ruddle._types import Duration, Fields, Key, Later, Moment, Runner, S, Value, Weighted


class BloomCommands(Runner[S]):
    def add(self, key: Key, item: Value) -> bool:
        """Adds an item to a Bloom filter, and says whether it is new.

        Runs `BF.ADD key item`.

        Args:
            key: The key.
            item: The item.

        Returns:
            Whether it is certainly new.
        """
        return self._run(None, "BF.ADD", key, item)

    def card(self, key: Key) -> int:
        """Returns how many items were new when they were added to a Bloom filter.

        Runs `BF.CARD key`.

        Args:
            key: The key.

        Returns:
            The number of items.
        """
        return self._run(None, "BF.CARD", key)

    def create(self, key: Key, errorRate: float, capacity: int, expansion: int | None = None, noScale: bool | None = None) -> bool:
        """Makes an empty Bloom filter for a number of items and a rate of false positives.

        Runs `BF.RESERVE key error-rate capacity [EXPANSION expansion|NONSCALING]`.

        Args:
            key: The key.
            errorRate: The share of false positives, from 0 to 1.
            capacity: How many items it is to hold before it grows.
            expansion: How many times larger each new layer is.
            noScale: Whether to refuse items when it is full, and not grow.

        Returns:
            True.
        """
        return self._run(bool, "BF.RESERVE", key, errorRate, capacity, *w.option("EXPANSION", expansion), *w.flag("NONSCALING", noScale))

    def debug(self, key: Key) -> list[S]:
        """Describes each layer of a Bloom filter.

        Runs `BF.DEBUG key`.

        Args:
            key: The key.

        Returns:
            Its shape and its counts.
        """
        return self._run(None, "BF.DEBUG", key)

    def exists(self, key: Key, item: Value) -> bool:
        """Says whether an item may have been added to a Bloom filter.

        Runs `BF.EXISTS key item`.

        Args:
            key: The key.
            item: The item.

        Returns:
            False if it was certainly never added.
        """
        return self._run(None, "BF.EXISTS", key, item)

    def info(self, key: Key) -> r.BloomInfo:
        """Describes the size and the growth of a Bloom filter.

        Runs `BF.INFO key [CAPACITY|SIZE|FILTERS|ITEMS|EXPANSION]`.

        Args:
            key: The key.

        Returns:
            Its capacity, size in bytes, layers, items and expansion.
        """
        return self._run(r.bloom_info, "BF.INFO", key)

    def insert(self, key: Key, items: Value | Iterable[Value], capacity: int | None = None, error: float | None = None, noCreate: bool | None = None, expansion: int | None = None, noScale: bool | None = None) -> list[bool]:
        """Adds items to a Bloom filter, with options for making it if it is missing.

        Runs `BF.INSERT key [CAPACITY capacity] [ERROR error-rate] [EXPANSION expansion] [NOCREATE] [NONSCALING] ITEMS item...`.

        Args:
            key: The key.
            items: The items.
            capacity: How many items it is to hold before it grows.
            error: The share of false positives, from 0 to 1.
            noCreate: Whether to fail if the filter is missing.
            expansion: How many times larger each new layer is.
            noScale: Whether to refuse items when it is full, and not grow.

        Returns:
            For each, whether it is certainly new.
        """
        return self._run(None, "BF.INSERT", key, *w.option("CAPACITY", capacity), *w.option("ERROR", error), *w.option("EXPANSION", expansion), *w.flag("NOCREATE", noCreate), *w.flag("NONSCALING", noScale), "ITEMS", *w.many(items))

    def loadchunk(self, key: Key, iter: int, data: Value) -> bool:
        """Restores a piece of a Bloom filter that BF.SCANDUMP gave.

        Runs `BF.LOADCHUNK key iterator data`.

        Args:
            key: The key.
            iter: 0 to begin, and then the iterator that `scandump` last gave.
            data: The piece that came with that iterator.

        Returns:
            True.
        """
        return self._run(bool, "BF.LOADCHUNK", key, iter, data)

    def madd(self, key: Key, *items: Value) -> list[bool]:
        """Adds items to a Bloom filter, and says of each whether it is new.

        Runs `BF.MADD key item...`.

        Args:
            key: The key.
            *items: The items.

        Returns:
            For each, whether it is certainly new.
        """
        return self._run(None, "BF.MADD", key, *items)

    def mexists(self, key: Key, *items: Value) -> list[bool]:
        """Says of each item whether it may have been added to a Bloom filter.

        Runs `BF.MEXISTS key item...`.

        Args:
            key: The key.
            *items: The items.

        Returns:
            For each, False if it was certainly never added.
        """
        return self._run(None, "BF.MEXISTS", key, *items)

    def reserve(self, key: Key, errorRate: float, capacity: int, expansion: int | None = None, noScale: bool | None = None) -> bool:
        """Makes an empty Bloom filter for a number of items and a rate of false positives.

        Runs `BF.RESERVE key error-rate capacity [EXPANSION expansion|NONSCALING]`.

        Args:
            key: The key.
            errorRate: The share of false positives, from 0 to 1.
            capacity: How many items it is to hold before it grows.
            expansion: How many times larger each new layer is.
            noScale: Whether to refuse items when it is full, and not grow.

        Returns:
            True.
        """
        return self._run(bool, "BF.RESERVE", key, errorRate, capacity, *w.option("EXPANSION", expansion), *w.flag("NONSCALING", noScale))

    def scandump(self, key: Key, iter: int) -> list[Any]:
        """Returns the next iterator and a piece of a Bloom filter, for BF.LOADCHUNK.

        Runs `BF.SCANDUMP key iterator`.

        Args:
            key: The key.
            iter: 0 to begin, and then the iterator that `scandump` last gave.

        Returns:
            The next iterator, which is 0 at the end, and a piece as bytes.
        """
        return self._run(bytes, "BF.SCANDUMP", key, iter)


class CuckooCommands(Runner[S]):
    def add(self, key: Key, item: Value) -> bool:
        """Adds an item to a cuckoo filter, even if it is there already.

        Runs `CF.ADD key item`.

        Args:
            key: The key.
            item: The item.

        Returns:
            True.
        """
        return self._run(None, "CF.ADD", key, item)

    def addnx(self, key: Key, item: Value) -> bool:
        """Adds an item to a cuckoo filter unless it may be there, and says whether it did.

        Runs `CF.ADDNX key item`.

        Args:
            key: The key.
            item: The item.

        Returns:
            Whether it was added.
        """
        return self._run(None, "CF.ADDNX", key, item)

    def compact(self, key: Key) -> bool:
        """Moves the items of a cuckoo filter to its older tables, and frees those left empty.

        Runs `CF.COMPACT key`.

        Args:
            key: The key.

        Returns:
            True.
        """
        return self._run(bool, "CF.COMPACT", key)

    def count(self, key: Key, item: Value) -> int:
        """Returns at least the number of copies of an item in a cuckoo filter.

        Runs `CF.COUNT key item`.

        Args:
            key: The key.
            item: The item.

        Returns:
            At least the number of its copies.
        """
        return self._run(None, "CF.COUNT", key, item)

    def create(self, key: Key, capacity: int, expansion: int | None = None, bucket_size: int | None = None, max_iterations: int | None = None) -> bool:
        """Makes an empty cuckoo filter for a number of items.

        Runs `CF.RESERVE key capacity [BUCKETSIZE bucket-size] [MAXITERATIONS max-iterations] [EXPANSION expansion]`.

        Args:
            key: The key.
            capacity: How many items it is to hold before it grows.
            expansion: How many times larger each new layer is.
            bucket_size: How many items a bucket holds.
            max_iterations: How many items to move to make room for one, before it grows.

        Returns:
            True.
        """
        return self._run(bool, "CF.RESERVE", key, capacity, *w.option("BUCKETSIZE", bucket_size), *w.option("MAXITERATIONS", max_iterations), *w.option("EXPANSION", expansion))

    def debug(self, key: Key) -> S:
        """Describes a cuckoo filter in one line.

        Runs `CF.DEBUG key`.

        Args:
            key: The key.

        Returns:
            Its shape and its counts.
        """
        return self._run(None, "CF.DEBUG", key)

    def delete(self, key: Key, item: Value) -> bool:
        """Removes one copy of an item from a cuckoo filter, and says whether there was one.

        Runs `CF.DEL key item`.

        Args:
            key: The key.
            item: The item.

        Returns:
            Whether it was found.
        """
        return self._run(None, "CF.DEL", key, item)

    def exists(self, key: Key, item: Value) -> bool:
        """Says whether an item may be in a cuckoo filter.

        Runs `CF.EXISTS key item`.

        Args:
            key: The key.
            item: The item.

        Returns:
            False if it is certainly absent.
        """
        return self._run(None, "CF.EXISTS", key, item)

    def info(self, key: Key) -> s.CuckooInfo:
        """Describes the size and the growth of a cuckoo filter.

        Runs `CF.INFO key`.

        Args:
            key: The key.

        Returns:
            Its shape and its counts.
        """
        return self._run(s.info(s.CuckooInfo), "CF.INFO", key)

    def insert(self, key: Key, items: Value | Iterable[Value], capacity: int | None = None, nocreate: bool | None = None) -> list[bool]:
        """Adds items to a cuckoo filter, and says of each whether there was room.

        Runs `CF.INSERT key [CAPACITY capacity] [NOCREATE] ITEMS item...`.

        Args:
            key: The key.
            items: The items.
            capacity: How many items it is to hold before it grows.
            nocreate: Whether to fail if the filter is missing.

        Returns:
            For each, whether there was room.
        """
        return self._run(None, "CF.INSERT", key, *w.option("CAPACITY", capacity), *w.flag("NOCREATE", nocreate), "ITEMS", *w.many(items))

    def insertnx(self, key: Key, items: Value | Iterable[Value], capacity: int | None = None, nocreate: bool | None = None) -> list[int]:
        """Adds the items that a cuckoo filter lacks. Each gets 1, 0, or -1 if there is no room.

        Runs `CF.INSERTNX key [CAPACITY capacity] [NOCREATE] ITEMS item...`.

        Args:
            key: The key.
            items: The items.
            capacity: How many items it is to hold before it grows.
            nocreate: Whether to fail if the filter is missing.

        Returns:
            For each, 1 if it was added, 0 if it may be there, or -1 if there was no room.
        """
        return self._run(None, "CF.INSERTNX", key, *w.option("CAPACITY", capacity), *w.flag("NOCREATE", nocreate), "ITEMS", *w.many(items))

    def loadchunk(self, key: Key, iter: int, data: Value) -> bool:
        """Restores a piece of a cuckoo filter that CF.SCANDUMP gave.

        Runs `CF.LOADCHUNK key iterator data`.

        Args:
            key: The key.
            iter: 0 to begin, and then the iterator that `scandump` last gave.
            data: The piece that came with that iterator.

        Returns:
            True.
        """
        return self._run(bool, "CF.LOADCHUNK", key, iter, data)

    def mexists(self, key: Key, *items: Value) -> list[bool]:
        """Says of each item whether it may be in a cuckoo filter.

        Runs `CF.MEXISTS key item...`.

        Args:
            key: The key.
            *items: The items.

        Returns:
            For each, False if it is certainly absent.
        """
        return self._run(None, "CF.MEXISTS", key, *items)

    def reserve(self, key: Key, capacity: int, expansion: int | None = None, bucket_size: int | None = None, max_iterations: int | None = None) -> bool:
        """Makes an empty cuckoo filter for a number of items.

        Runs `CF.RESERVE key capacity [BUCKETSIZE bucket-size] [MAXITERATIONS max-iterations] [EXPANSION expansion]`.

        Args:
            key: The key.
            capacity: How many items it is to hold before it grows.
            expansion: How many times larger each new layer is.
            bucket_size: How many items a bucket holds.
            max_iterations: How many items to move to make room for one, before it grows.

        Returns:
            True.
        """
        return self._run(bool, "CF.RESERVE", key, capacity, *w.option("BUCKETSIZE", bucket_size), *w.option("MAXITERATIONS", max_iterations), *w.option("EXPANSION", expansion))

    def scandump(self, key: Key, iter: int) -> list[Any]:
        """Returns the next iterator and a piece of a cuckoo filter, for CF.LOADCHUNK.

        Runs `CF.SCANDUMP key iterator`.

        Args:
            key: The key.
            iter: 0 to begin, and then the iterator that `scandump` last gave.

        Returns:
            The next iterator, which is 0 at the end, and a piece as bytes.
        """
        return self._run(bytes, "CF.SCANDUMP", key, iter)


class CmsCommands(Runner[S]):
    def incrby(self, key: Key, items: Iterable[Value], increments: Iterable[int]) -> list[int]:
        """Counts items in a count-min sketch, and returns their new counts.

        Runs `CMS.INCRBY key (item increment)...`.

        Args:
            key: The key.
            items: The items.
            increments: How many times to count each.

        Returns:
            The estimated count of each.
        """
        return self._run(None, "CMS.INCRBY", key, *s.increments(items, increments))

    def info(self, key: Key) -> s.CountMinInfo:
        """Returns the width, the depth and the total count of a count-min sketch.

        Runs `CMS.INFO key`.

        Args:
            key: The key.

        Returns:
            Its shape and its counts.
        """
        return self._run(s.info(s.CountMinInfo), "CMS.INFO", key)

    def initbydim(self, key: Key, width: int, depth: int) -> bool:
        """Makes an empty count-min sketch with rows of counters.

        Runs `CMS.INITBYDIM key width depth`.

        Args:
            key: The key.
            width: How many counters a row has.
            depth: How many rows there are.

        Returns:
            True.
        """
        return self._run(bool, "CMS.INITBYDIM", key, width, depth)

    def initbyprob(self, key: Key, error: float, probability: float) -> bool:
        """Makes an empty count-min sketch for an error, and a chance of exceeding it.

        Runs `CMS.INITBYPROB key error probability`.

        Args:
            key: The key.
            error: By what share of the total of all counts one may be too high.
            probability: The chance that it is higher still.

        Returns:
            True.
        """
        return self._run(bool, "CMS.INITBYPROB", key, error, probability)

    def merge(self, destKey: Key, numKeys: int, srcKeys: Iterable[Key], weights: Iterable[int] = ()) -> bool:
        """Sets a count-min sketch to the weighted sum of others of its shape.

        Runs `CMS.MERGE destination numkeys source... [WEIGHTS weight...]`.

        Args:
            destKey: The key of the result.
            numKeys: How many sources there are.
            srcKeys: The keys of the sources.
            weights: What to multiply each source by.

        Returns:
            True.
        """
        return self._run(bool, "CMS.MERGE", destKey, numKeys, *w.many(srcKeys), *s.weights(weights))

    def query(self, key: Key, *items: Value) -> list[int]:
        """Returns at least the count of each item in a count-min sketch.

        Runs `CMS.QUERY key item...`.

        Args:
            key: The key.
            *items: The items.

        Returns:
            The estimated count of each.
        """
        return self._run(None, "CMS.QUERY", key, *items)


class SearchCommands(Runner[S]):
    def aggregate(self, query: f.Query, query_params: f.Parameters | None = None) -> f.AggregateResult:
        """Groups, calculates, filters and sorts the documents that match a query.

        Runs `FT.AGGREGATE index query [step...]`.

        Args:
            query: redis-py's AggregateRequest, a list of a query and the words of its steps, or a result's cursor.
            query_params: What each $name stands for. A sequence of numbers is sent as 32-bit floats.

        Returns:
            The reply of FT.AGGREGATE.
        """
        return f.run_each(self._run, (f.rows,), f.aggregation(self._index, query, query_params))

    def aliasadd(self, alias: Key) -> S:
        """Gives an index another name.

        Runs `FT.ALIASADD alias index`.

        Args:
            alias: The command's alias.

        Returns:
            The reply of FT.ALIASADD.
        """
        return self._run(None, "FT.ALIASADD", alias, self._index)

    def aliasdel(self, alias: Key) -> S:
        """Removes an alias.

        Runs `FT.ALIASDEL alias`.

        Args:
            alias: The command's alias.

        Returns:
            The reply of FT.ALIASDEL.
        """
        return self._run(None, "FT.ALIASDEL", alias)

    def aliasupdate(self, alias: Key) -> S:
        """Gives an index another name, which it takes from any index that has it.

        Runs `FT.ALIASUPDATE alias index`.

        Args:
            alias: The command's alias.

        Returns:
            The reply of FT.ALIASUPDATE.
        """
        return self._run(None, "FT.ALIASUPDATE", alias, self._index)

    def alter_schema_add(self, fields: f.Schema) -> S:
        """Adds fields to an index.

        Runs `FT.ALTER index [SKIPINITIALSCAN] SCHEMA ADD definition...`.

        Args:
            fields: redis-py's fields, or their words, as in "title TEXT year NUMERIC".

        Returns:
            The reply of FT.ALTER.
        """
        return self._run(None, "FT.ALTER", self._index, "SCHEMA", "ADD", *f.schema(fields))

    def create_index(self, fields: f.Schema, no_term_offsets: bool = False, no_field_flags: bool = False, stopwords: list[str] | None = None, definition: f.Rules | None = None, max_text_fields: bool = False, temporary: int | None = None, no_highlight: bool = False, no_term_frequencies: bool = False, skip_initial_scan: bool = False) -> S:
        """Makes an index of the hashes or JSON documents whose keys have some prefixes.

        Runs `FT.CREATE index definition...`.

        Args:
            fields: redis-py's fields, or their words, as in "title TEXT year NUMERIC".
            no_term_offsets: Keep no positions, which saves memory and rules out phrases.
            no_field_flags: Do not keep which field a word is in.
            stopwords: The words to leave out, in place of the usual English ones.
            definition: redis-py's IndexDefinition, or its words, as in "ON JSON PREFIX 1 film:".
            max_text_fields: The command's max text fields.
            temporary: The seconds after its last use at which it is dropped, with its documents.
            no_highlight: Rule out highlighting.
            no_term_frequencies: Do not keep how often a word occurs.
            skip_initial_scan: Leave the keys that exist as they are.

        Returns:
            The reply of FT.CREATE.
        """
        return self._run(None, "FT.CREATE", self._index, *f.clause(definition), *w.flag("MAXTEXTFIELDS", max_text_fields), *w.option("TEMPORARY", temporary), *w.flag("NOOFFSETS", no_term_offsets), *w.flag("NOHL", no_highlight), *w.flag("NOFIELDS", no_field_flags), *w.flag("NOFREQS", no_term_frequencies), *w.flag("SKIPINITIALSCAN", skip_initial_scan), *f.stop_words(stopwords), "SCHEMA", *f.schema(fields))

    def cursor_del(self, cursor: f.Cursor) -> S:
        """Drops a cursor before its last rows.

        Runs `FT.CURSOR DEL index cursor`.

        Args:
            cursor: 0 to begin, and then what the last call returned.

        Returns:
            The reply of FT.CURSOR DEL.
        """
        return self._run(None, "FT.CURSOR", "DEL", self._index, cursor.cid)

    def dict_add(self, name: Key, *terms: Value) -> int:
        """Adds words to a dictionary, and gives how many were new.

        Runs `FT.DICTADD dictionary term...`.

        Args:
            name: The name of the dictionary.
            *terms: The words.

        Returns:
            The reply of FT.DICTADD.
        """
        return self._run(None, "FT.DICTADD", name, *terms)

    def dict_del(self, name: Key, *terms: Value) -> int:
        """Removes words from a dictionary, and gives how many it had.

        Runs `FT.DICTDEL dictionary term...`.

        Args:
            name: The name of the dictionary.
            *terms: The words.

        Returns:
            The reply of FT.DICTDEL.
        """
        return self._run(None, "FT.DICTDEL", name, *terms)

    def dict_dump(self, name: Key) -> list[S]:
        """Gives the words of a dictionary.

        Runs `FT.DICTDUMP dictionary`.

        Args:
            name: The name of the dictionary.

        Returns:
            The reply of FT.DICTDUMP.
        """
        return self._run(sorted, "FT.DICTDUMP", name)

    def dropindex(self, delete_documents: bool = False) -> S:
        """Drops an index, and with DD its documents.

        Runs `FT.DROPINDEX index [DD]`.

        Args:
            delete_documents: Whether to delete the keys too.

        Returns:
            The reply of FT.DROPINDEX.
        """
        return self._run(None, "FT.DROPINDEX", self._index, *w.flag("DD", delete_documents))

    def explain(self, query: f.Query, query_params: f.Parameters | None = None) -> S:
        """Shows how a query is read and expanded.

        Runs `FT.EXPLAIN index query [option...]`.

        Args:
            query: A query's text, redis-py's object for it, or a list of the text and the words that follow it.
            query_params: What each $name stands for. A sequence of numbers is sent as 32-bit floats.

        Returns:
            The reply of FT.EXPLAIN.
        """
        return self._run(None, "FT.EXPLAIN", self._index, *f.query(query, query_params))

    def hybrid_search(self, query: f.Clause | list[Value], combine_method: f.Clause | None = None, post_processing: f.Request | None = None, params_substitution: f.Parameters | None = None, timeout: int | None = None) -> f.HybridResult:
        """Ranks documents by a text query and by a vector at once.

        Runs `FT.HYBRID index argument...`.

        Args:
            query: redis-py's HybridQuery, or a list of the words from SEARCH on.
            combine_method: The command's combine method.
            post_processing: The command's post processing.
            params_substitution: What each $name stands for. A sequence of numbers is sent as 32-bit floats.
            timeout: The most seconds to wait, or 0 for ever.

        Returns:
            The reply of FT.HYBRID.
        """
        return self._run((f.fused,), "FT.HYBRID", self._index, *f.clause(query), *f.clause(combine_method), *f.clause(post_processing), *f.parameters(params_substitution), *w.option("TIMEOUT", timeout))

    def info(self) -> dict[str, Any]:
        """Describes an index: its definition, its size, and the documents that it refused.

        Runs `FT.INFO index`.

        Returns:
            The reply of FT.INFO.
        """
        return self._run(f.plain, "FT.INFO", self._index)

    def list_indexes(self) -> list[str]:
        """Lists the indexes.

        Runs `FT._LIST`.

        Returns:
            The reply of FT._LIST.
        """
        return self._run(f.plain, "FT._LIST")

    def profile(self, query: f.Query, limited: bool = False, query_params: f.Parameters | None = None) -> tuple[Any, f.Profile]:
        """Runs a query, and adds the time and the rows of each stage to its reply.

        Runs `FT.PROFILE index (SEARCH|AGGREGATE|HYBRID) [LIMITED] QUERY argument...`.

        Args:
            query: A query's text, redis-py's object for it, or a list of the text and the words that follow it.
            limited: Whether to send LIMITED.
            query_params: What each $name stands for. A sequence of numbers is sent as 32-bit floats.

        Returns:
            The reply of FT.PROFILE.
        """
        return self._run(f.profile(query), "FT.PROFILE", self._index, *f.profiled(query, limited, query_params))

    def search(self, query: f.Query, query_params: f.Parameters | None = None) -> f.SearchResult:
        """Gives the documents that match a query, the best first.

        Runs `FT.SEARCH index query [option...]`.

        Args:
            query: A query's text, redis-py's object for it, or a list of the text and the words that follow it.
            query_params: What each $name stands for. A sequence of numbers is sent as 32-bit floats.

        Returns:
            The total, and the documents of one page.
        """
        return self._run(f.found(query), "FT.SEARCH", self._index, *f.query(query, query_params))

    def spellcheck(self, query: Key, distance: int | None = None, include: Key | None = None, exclude: Key | None = None) -> dict[S, list[dict[str, Any]]]:
        """Offers corrections for the words of a query that an index does not have.

        Runs `FT.SPELLCHECK index query [option...]`.

        Args:
            query: A query's text.
            distance: The command's distance.
            include: The name of a dictionary.
            exclude: The name of a dictionary.

        Returns:
            The reply of FT.SPELLCHECK.
        """
        return self._run(f.corrections, "FT.SPELLCHECK", self._index, query, *w.option("DISTANCE", distance), *f.terms("INCLUDE", include), *f.terms("EXCLUDE", exclude))

    def sugadd(self, key: Key, *suggestions: Any, increment: bool = False) -> int:
        """Adds a suggestion or changes its score, and gives how many there are.

        Runs `FT.SUGADD key string score [INCR] [PAYLOAD payload]`.

        Args:
            key: The key.
            *suggestions: Strings, or redis-py's Suggestions.
            increment: Add to the score that one has, and do not replace it.

        Returns:
            How many suggestions the key has.
        """
        return f.run_each(self._run, None, f.additions(key, suggestions, increment))

    def sugdel(self, key: Key, string: Key) -> int:
        """Removes a suggestion, and says whether it was there.

        Runs `FT.SUGDEL key string`.

        Args:
            key: The key.
            string: The command's string.

        Returns:
            The reply of FT.SUGDEL.
        """
        return self._run(None, "FT.SUGDEL", key, string)

    def sugget(self, key: Key, prefix: Key, fuzzy: bool = False, num: int = 10, with_scores: bool = False, with_payloads: bool = False) -> list[f.Suggestion]:
        """Gives the best suggestions that start with a prefix.

        Runs `FT.SUGGET key prefix [FUZZY] [WITHSCORES] [WITHPAYLOADS] [TRIM] [MAX max]`.

        Args:
            key: The key.
            prefix: The command's prefix.
            fuzzy: Whether to send FUZZY.
            num: The most to return.
            with_scores: The command's with scores.
            with_payloads: The command's with payloads.

        Returns:
            The reply of FT.SUGGET.
        """
        return self._run(f.suggestions(with_scores, with_payloads), "FT.SUGGET", key, prefix, "MAX", num, *w.flag("FUZZY", fuzzy), *w.flag("WITHSCORES", with_scores), *w.flag("WITHPAYLOADS", with_payloads))

    def suglen(self, key: Key) -> int:
        """Gives the number of suggestions.

        Runs `FT.SUGLEN key`.

        Args:
            key: The key.

        Returns:
            How many suggestions the key has.
        """
        return self._run(None, "FT.SUGLEN", key)

    def syndump(self) -> dict[str, list[str]]:
        """Gives each word that has synonyms, with its groups.

        Runs `FT.SYNDUMP index`.

        Returns:
            The reply of FT.SYNDUMP.
        """
        return self._run(f.plain, "FT.SYNDUMP", self._index)

    def synupdate(self, groupid: Value, skipinitial: bool = False, *terms: Value) -> S:
        """Adds words to a group of synonyms.

        Runs `FT.SYNUPDATE index group [SKIPINITIALSCAN] term...`.

        Args:
            groupid: The command's groupid.
            skipinitial: Leave the keys that exist as they are.
            *terms: The words.

        Returns:
            The reply of FT.SYNUPDATE.
        """
        return self._run(None, "FT.SYNUPDATE", self._index, groupid, *w.flag("SKIPINITIALSCAN", skipinitial), *terms)

    def tagvals(self, tagfield: Key) -> list[S]:
        """Lists the tags that a field has.

        Runs `FT.TAGVALS index field`.

        Args:
            tagfield: The command's tagfield.

        Returns:
            The reply of FT.TAGVALS.
        """
        return self._run(list, "FT.TAGVALS", self._index, tagfield)


class JsonCommands(Runner[S]):
    def arrappend(self, name: Key, path: j.Path | None = ".", *args: Any) -> j.Counts:
        """Appends values to each array at a path.

        Runs `JSON.ARRAPPEND key path value...`.

        Args:
            name: The key.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".
            *args: The values.

        Returns:
            One answer for a legacy path. For a JSONPath, a list of them, with None for a value of the wrong type.
        """
        return self._run(None, "JSON.ARRAPPEND", name, j.path(path), *map(self._codec.encode, args))

    def arrindex(self, name: Key, path: j.Path, scalar: Any, start: int | None = None, stop: int | None = None) -> j.Counts:
        """Finds the first place of a value in each array at a path.

        Runs `JSON.ARRINDEX key path value [start [stop]]`.

        Args:
            name: The key.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".
            scalar: The value to look for.
            start: The first index. A negative one counts from the end.
            stop: The index to stop before.

        Returns:
            One answer for a legacy path. For a JSONPath, a list of them, with None for a value of the wrong type.
        """
        return self._run(None, "JSON.ARRINDEX", name, j.path(path), self._codec.encode(scalar), *j.bounds(start, stop))

    def arrinsert(self, name: Key, path: j.Path, index: int, *args: Any) -> j.Counts:
        """Inserts values before an index of each array at a path.

        Runs `JSON.ARRINSERT key path index value...`.

        Args:
            name: The key.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".
            index: A negative one counts from the end.
            *args: The values.

        Returns:
            One answer for a legacy path. For a JSONPath, a list of them, with None for a value of the wrong type.
        """
        return self._run(None, "JSON.ARRINSERT", name, j.path(path), index, *map(self._codec.encode, args))

    def arrlen(self, name: Key, path: j.Path | None = ".") -> j.Counts:
        """Returns the length of each array at a path.

        Runs `JSON.ARRLEN key [path]`.

        Args:
            name: The key.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".

        Returns:
            One answer for a legacy path. For a JSONPath, a list of them, with None for a value of the wrong type.
        """
        return self._run(None, "JSON.ARRLEN", name, j.path(path))

    def arrpop(self, name: Key, path: j.Path | None = ".", index: int | None = -1) -> Any:
        """Removes an element from each array at a path, by default the last, and returns it.

        Runs `JSON.ARRPOP key [FORMAT (STRINGS|EXPAND1|EXPAND)] [path [index]]`.

        Args:
            name: The key.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".
            index: A negative one counts from the end.

        Returns:
            One answer for a legacy path. For a JSONPath, a list of them, with None for a value of the wrong type.
        """
        return self._run(self._codec.decoded, "JSON.ARRPOP", name, j.path(path), *w.given(index))

    def arrtrim(self, name: Key, path: j.Path, start: int, stop: int) -> j.Counts:
        """Keeps only a range of each array at a path.

        Runs `JSON.ARRTRIM key path start stop`.

        Args:
            name: The key.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".
            start: The first index. A negative one counts from the end.
            stop: The last index.

        Returns:
            One answer for a legacy path. For a JSONPath, a list of them, with None for a value of the wrong type.
        """
        return self._run(None, "JSON.ARRTRIM", name, j.path(path), start, stop)

    def clear(self, name: Key, path: j.Path | None = ".") -> int:
        """Empties the arrays and objects at a path, and sets the numbers there to zero.

        Runs `JSON.CLEAR key [path]`.

        Args:
            name: The key.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".

        Returns:
            How many values were changed.
        """
        return self._run(None, "JSON.CLEAR", name, j.path(path))

    def debug(self, subcommand: str, key: Key | None = None, path: j.Path | None = ".") -> Any:
        """Returns the bytes that each value at a path takes.

        Runs `JSON.DEBUG (MEMORY key [path]|HELP)`.

        Args:
            subcommand: "MEMORY" or "HELP".
            key: The key.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".

        Returns:
            One answer for a legacy path. For a JSONPath, a list of them, with None for a value of the wrong type.
        """
        return self._run(j.texts, "JSON.DEBUG", subcommand, *(() if key is None else (key, j.path(path))))

    def delete(self, key: Key, path: j.Path | None = ".") -> int:
        """Removes the values at a path, and the key if that empties the document.

        Runs `JSON.DEL key [path]`.

        Args:
            key: The key.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".

        Returns:
            How many values were changed.
        """
        return self._run(None, "JSON.DEL", key, j.path(path))

    def forget(self, key: Key, path: j.Path | None = ".") -> int:
        """Is JSON.DEL.

        Runs `JSON.FORGET key [path]`.

        Args:
            key: The key.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".

        Returns:
            How many values were changed.
        """
        return self._run(None, "JSON.FORGET", key, j.path(path))

    def get(self, name: Key, *args: j.Path, no_escape: bool | None = False) -> Any:
        """Returns the values at some paths of a document, as JSON.

        Runs `JSON.GET key [INDENT indent] [NEWLINE newline] [SPACE space] [FORMAT (STRING|EXPAND1|EXPAND)] [path...]`.

        Args:
            name: The key.
            *args: The paths. With none, the whole document.
            no_escape: Has no effect.

        Returns:
            The value for a legacy path, a list for a JSONPath, a dict for several paths, or None if there is no key.
        """
        return self._run(self._codec.decoded, "JSON.GET", name, *map(j.path, args))

    def merge(self, name: Key, path: j.Path, obj: Any, decode_keys: bool | None = False) -> bool | None:
        """Applies a merge patch to the values at a path. A null removes a member.

        Runs `JSON.MERGE key path value`.

        Args:
            name: The key.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".
            obj: The patch.
            decode_keys: Whether a dict's keys may be bytes.

        Returns:
            True, or None if nothing was stored.
        """
        return self._run(r.true_or_none, "JSON.MERGE", name, j.path(path), self._codec.value(obj, decode_keys))

    def mget(self, keys: Iterable[Key], path: j.Path) -> list[Any]:
        """Returns the values at one path of several documents, as JSON.

        Runs `JSON.MGET key... path`.

        Args:
            keys: The keys.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".

        Returns:
            What `get` would give for each key.
        """
        return self._run(self._codec.decoded, "JSON.MGET", *w.many(keys), j.path(path))

    def mset(self, triplets: Iterable[tuple[Key, j.Path, Any]]) -> bool:
        """Stores several values, all or none.

        Runs `JSON.MSET (key path value)...`.

        Args:
            triplets: A key, a path and a value for each write.

        Returns:
            True.
        """
        return self._run(bool, "JSON.MSET", *self._codec.triples(triplets))

    def numincrby(self, name: Key, path: j.Path, number: float) -> j.Numbers:
        """Adds to each number at a path.

        Runs `JSON.NUMINCRBY key path number`.

        Args:
            name: The key.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".
            number: The command's number.

        Returns:
            One answer for a legacy path. For a JSONPath, a list of them, with None for a value of the wrong type.
        """
        return self._run(j.numbers(path), "JSON.NUMINCRBY", name, j.path(path), self._codec.encode(number))

    def nummultby(self, name: Key, path: j.Path, number: float) -> j.Numbers:
        """Multiplies each number at a path.

        Runs `JSON.NUMMULTBY key path number`.

        Args:
            name: The key.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".
            number: The command's number.

        Returns:
            One answer for a legacy path. For a JSONPath, a list of them, with None for a value of the wrong type.
        """
        return self._run(j.numbers(path), "JSON.NUMMULTBY", name, j.path(path), self._codec.encode(number))

    def numpowby(self, name: Key, path: j.Path, number: float) -> j.Numbers:
        """Raises each number at a path to a power.

        Runs `JSON.NUMPOWBY key path number`.

        Args:
            name: The key.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".
            number: The command's number.

        Returns:
            One answer for a legacy path. For a JSONPath, a list of them, with None for a value of the wrong type.
        """
        return self._run(j.numbers(path), "JSON.NUMPOWBY", name, j.path(path), self._codec.encode(number))

    def objkeys(self, name: Key, path: j.Path | None = ".") -> list[Any] | None:
        """Returns the names of the members of each object at a path.

        Runs `JSON.OBJKEYS key [path]`.

        Args:
            name: The key.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".

        Returns:
            One answer for a legacy path. For a JSONPath, a list of them, with None for a value of the wrong type.
        """
        return self._run(j.texts, "JSON.OBJKEYS", name, j.path(path))

    def objlen(self, name: Key, path: j.Path | None = ".") -> j.Counts:
        """Counts the members of each object at a path.

        Runs `JSON.OBJLEN key [path]`.

        Args:
            name: The key.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".

        Returns:
            One answer for a legacy path. For a JSONPath, a list of them, with None for a value of the wrong type.
        """
        return self._run(None, "JSON.OBJLEN", name, j.path(path))

    def resp(self, name: Key, path: j.Path | None = ".") -> Any:
        """Returns the values at a path as nested replies.

        Runs `JSON.RESP key [path]`.

        Args:
            name: The key.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".

        Returns:
            One answer for a legacy path. For a JSONPath, a list of them, with None for a value of the wrong type.
        """
        return self._run(j.texts, "JSON.RESP", name, j.path(path))

    def set(self, name: Key, path: j.Path, obj: Any, nx: bool | None = False, xx: bool | None = False, decode_keys: bool | None = False, fpha: Enum | str | None = None) -> bool | None:
        """Stores a value at a path, or as a whole document.

        Runs `JSON.SET key path value [NX|XX] [FPHA (FP16|BF16|FP32|FP64)]`.

        Args:
            name: The key.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".
            obj: Anything that the `json` module can write.
            nx: Store it only if the path finds nothing.
            xx: Store it only if the path finds something.
            decode_keys: Whether a dict's keys may be bytes.
            fpha: "FP16", "BF16", "FP32" or "FP64", to round each array of numbers to.

        Returns:
            True, or None if nothing was stored.
        """
        return self._run(r.true_or_none, "JSON.SET", name, j.path(path), self._codec.value(obj, decode_keys), *w.flag("NX", nx), *w.flag("XX", xx), *j.precision(fpha))

    def set_file(self, name: Key, path: j.Path, file_name: j.File, nx: bool | None = False, xx: bool | None = False, decode_keys: bool | None = False, fpha: Enum | str | None = None) -> bool | None:
        """Stores a value at a path, or as a whole document.

        Runs `JSON.SET key path value [NX|XX] [FPHA (FP16|BF16|FP32|FP64)]`.

        Args:
            name: The key.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".
            file_name: A file of JSON, which holds the value.
            nx: Store it only if the path finds nothing.
            xx: Store it only if the path finds something.
            decode_keys: Has no effect.
            fpha: "FP16", "BF16", "FP32" or "FP64", to round each array of numbers to.

        Returns:
            True, or None if nothing was stored.
        """
        return self._run(r.true_or_none, "JSON.SET", name, j.path(path), self._codec.encode(j.load(file_name)), *w.flag("NX", nx), *w.flag("XX", xx), *j.precision(fpha))

    def strappend(self, name: Key, value: str, path: j.Path | None = ".") -> j.Counts:
        """Appends a JSON string to each string at a path.

        Runs `JSON.STRAPPEND key [path] value`.

        Args:
            name: The key.
            value: The text.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".

        Returns:
            One answer for a legacy path. For a JSONPath, a list of them, with None for a value of the wrong type.
        """
        return self._run(None, "JSON.STRAPPEND", name, j.path(path), self._codec.encode(value))

    def strlen(self, name: Key, path: j.Path | None = None) -> j.Counts:
        """Returns the length in bytes of each string at a path.

        Runs `JSON.STRLEN key [path]`.

        Args:
            name: The key.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".

        Returns:
            One answer for a legacy path. For a JSONPath, a list of them, with None for a value of the wrong type.
        """
        return self._run(None, "JSON.STRLEN", name, j.path(path))

    def toggle(self, name: Key, path: j.Path | None = ".") -> j.Counts:
        """Flips each boolean at a path.

        Runs `JSON.TOGGLE key path`.

        Args:
            name: The key.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".

        Returns:
            One answer for a legacy path. For a JSONPath, a list of them, with None for a value of the wrong type.
        """
        return self._run(self._codec.decoded, "JSON.TOGGLE", name, j.path(path))

    def type(self, name: Key, path: j.Path | None = ".") -> list[S] | Any:
        """Returns the type of each value at a path.

        Runs `JSON.TYPE key [path]`.

        Args:
            name: The key.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".

        Returns:
            One answer for a legacy path. For a JSONPath, a list of them, with None for a value of the wrong type.
        """
        return self._run(j.types, "JSON.TYPE", name, j.path(path))


class TdigestCommands(Runner[S]):
    def add(self, key: Key, values: Iterable[float]) -> bool:
        """Adds values to a t-digest.

        Runs `TDIGEST.ADD key value...`.

        Args:
            key: The key.
            values: The numbers.

        Returns:
            True.
        """
        return self._run(bool, "TDIGEST.ADD", key, *w.many(values))

    def byrank(self, key: Key, rank: int, *ranks: int) -> list[float]:
        """Estimates the value at each rank of a t-digest, from the least.

        Runs `TDIGEST.BYRANK key rank...`.

        Args:
            key: The key.
            rank: Positions among the values, from 0.
            *ranks: Positions among the values, from 0.

        Returns:
            The estimates, which are NaN if the digest is empty.
        """
        return self._run(None, "TDIGEST.BYRANK", key, rank, *ranks)

    def byrevrank(self, key: Key, rank: int, *ranks: int) -> list[float]:
        """Estimates the value at each rank of a t-digest, from the greatest.

        Runs `TDIGEST.BYREVRANK key rank...`.

        Args:
            key: The key.
            rank: Positions among the values, from 0.
            *ranks: Positions among the values, from 0.

        Returns:
            The estimates, which are NaN if the digest is empty.
        """
        return self._run(None, "TDIGEST.BYREVRANK", key, rank, *ranks)

    def cdf(self, key: Key, value: float, *values: float) -> list[float]:
        """Estimates the share of a t-digest's values that lies below each value.

        Runs `TDIGEST.CDF key value...`.

        Args:
            key: The key.
            value: The numbers.
            *values: The numbers.

        Returns:
            The estimates, which are NaN if the digest is empty.
        """
        return self._run(None, "TDIGEST.CDF", key, value, *values)

    def create(self, key: Key, compression: int = 100) -> bool:
        """Makes an empty t-digest, which estimates the quantiles of the values that it is given.

        Runs `TDIGEST.CREATE key [COMPRESSION compression]`.

        Args:
            key: The key.
            compression: A larger one gives closer estimates, and takes more memory.

        Returns:
            True.
        """
        return self._run(bool, "TDIGEST.CREATE", key, "COMPRESSION", compression)

    def info(self, key: Key) -> s.DigestInfo:
        """Describes the size and the centroids of a t-digest.

        Runs `TDIGEST.INFO key`.

        Args:
            key: The key.

        Returns:
            Its shape and its counts.
        """
        return self._run(s.info(s.DigestInfo), "TDIGEST.INFO", key)

    def max(self, key: Key) -> float:
        """Returns the greatest value of a t-digest.

        Runs `TDIGEST.MAX key`.

        Args:
            key: The key.

        Returns:
            The number, or NaN if the digest is empty.
        """
        return self._run(None, "TDIGEST.MAX", key)

    def merge(self, destination_key: Key, num_keys: int, *keys: Key, compression: int | None = None, override: bool = False) -> bool:
        """Adds the values of some t-digests to another, which is made if it is missing.

        Runs `TDIGEST.MERGE destination numkeys source... [COMPRESSION compression] [OVERRIDE]`.

        Args:
            destination_key: The key of the result.
            num_keys: How many sources there are.
            *keys: The keys of the sources.
            compression: A larger one gives closer estimates, and takes more memory.
            override: Whether to drop the values that the destination has.

        Returns:
            True.
        """
        return self._run(bool, "TDIGEST.MERGE", destination_key, num_keys, *keys, *w.option("COMPRESSION", compression), *w.flag("OVERRIDE", override))

    def min(self, key: Key) -> float:
        """Returns the least value of a t-digest.

        Runs `TDIGEST.MIN key`.

        Args:
            key: The key.

        Returns:
            The number, or NaN if the digest is empty.
        """
        return self._run(None, "TDIGEST.MIN", key)

    def quantile(self, key: Key, quantile: float, *quantiles: float) -> list[float]:
        """Estimates the value that each share of a t-digest's values lies below.

        Runs `TDIGEST.QUANTILE key quantile...`.

        Args:
            key: The key.
            quantile: Shares of the values, from 0 to 1.
            *quantiles: Shares of the values, from 0 to 1.

        Returns:
            The estimates, which are NaN if the digest is empty.
        """
        return self._run(None, "TDIGEST.QUANTILE", key, quantile, *quantiles)

    def rank(self, key: Key, value: float, *values: float) -> list[int]:
        """Estimates how many of a t-digest's values are below each value.

        Runs `TDIGEST.RANK key value...`.

        Args:
            key: The key.
            value: The numbers.
            *values: The numbers.

        Returns:
            The ranks. One is -1 before the first value, and -2 if the digest is empty.
        """
        return self._run(None, "TDIGEST.RANK", key, value, *values)

    def reset(self, key: Key) -> bool:
        """Empties a t-digest.

        Runs `TDIGEST.RESET key`.

        Args:
            key: The key.

        Returns:
            True.
        """
        return self._run(bool, "TDIGEST.RESET", key)

    def revrank(self, key: Key, value: float, *values: float) -> list[int]:
        """Estimates how many of a t-digest's values are above each value.

        Runs `TDIGEST.REVRANK key value...`.

        Args:
            key: The key.
            value: The numbers.
            *values: The numbers.

        Returns:
            The ranks. One is -1 before the first value, and -2 if the digest is empty.
        """
        return self._run(None, "TDIGEST.REVRANK", key, value, *values)

    def trimmed_mean(self, key: Key, low_cut_quantile: float, high_cut_quantile: float) -> float:
        """Estimates the mean of a t-digest's values between two quantiles.

        Runs `TDIGEST.TRIMMED_MEAN key low-quantile high-quantile`.

        Args:
            key: The key.
            low_cut_quantile: A share of the values, from 0 to 1.
            high_cut_quantile: A share of the values, from 0 to 1.

        Returns:
            The number, or NaN if the digest is empty.
        """
        return self._run(None, "TDIGEST.TRIMMED_MEAN", key, low_cut_quantile, high_cut_quantile)


class TopkCommands(Runner[S]):
    def add(self, key: Key, *items: Value) -> builtins.list[S | None]:
        """Counts items in a top-k sketch, and returns the item that each drives off the list.

        Runs `TOPK.ADD key item...`.

        Args:
            key: The key.
            *items: The items.

        Returns:
            For each, the item that it drove off the list, or None.
        """
        return self._run(None, "TOPK.ADD", key, *items)

    def count(self, key: Key, *items: Value) -> builtins.list[int]:
        """Returns the count that a top-k sketch has for each item, which may be too low.

        Runs `TOPK.COUNT key item...`.

        Args:
            key: The key.
            *items: The items.

        Returns:
            The estimated count of each.
        """
        return self._run(None, "TOPK.COUNT", key, *items)

    def incrby(self, key: Key, items: Iterable[Value], increments: Iterable[int]) -> builtins.list[S | None]:
        """Counts items many times over, and returns the item that each drives off the list.

        Runs `TOPK.INCRBY key (item increment)...`.

        Args:
            key: The key.
            items: The items.
            increments: How many times to count each.

        Returns:
            For each, the item that it drove off the list, or None.
        """
        return self._run(None, "TOPK.INCRBY", key, *s.increments(items, increments))

    def info(self, key: Key) -> s.TopKInfo:
        """Returns the k, the width, the depth and the decay of a top-k sketch.

        Runs `TOPK.INFO key`.

        Args:
            key: The key.

        Returns:
            Its shape and its counts.
        """
        return self._run(s.info(s.TopKInfo), "TOPK.INFO", key)

    @overload
    def list(self, key: Key, withcount: Literal[False] = False) -> builtins.list[S]: ...
    @overload
    def list(self, key: Key, withcount: Literal[True]) -> builtins.list[Any]: ...
    @overload
    def list(self, key: Key, withcount: bool = False) -> builtins.list[Any] | builtins.list[S]: ...
    def list(self, key: Key, withcount: bool = False) -> Any:
        """Returns the items that a top-k sketch lists, the most frequent first.

        Runs `TOPK.LIST key [WITHCOUNT]`.

        Args:
            key: The key.
            withcount: Whether each item is followed by its count.

        Returns:
            The items, the most frequent first.
        """
        return self._run(None, "TOPK.LIST", key, *w.flag("WITHCOUNT", withcount))

    def query(self, key: Key, *items: Value) -> builtins.list[bool]:
        """Says of each item whether a top-k sketch lists it.

        Runs `TOPK.QUERY key item...`.

        Args:
            key: The key.
            *items: The items.

        Returns:
            For each, whether it is listed.
        """
        return self._run(None, "TOPK.QUERY", key, *items)

    def reserve(self, key: Key, k: int, width: int = 8, depth: int = 7, decay: float = 0.9) -> bool:
        """Makes an empty sketch that lists the k most frequent items.

        Runs `TOPK.RESERVE key topk [width depth decay]`.

        Args:
            key: The key.
            k: How many items to list.
            width: How many counters a row has.
            depth: How many rows there are.
            decay: A counter of n falls with this chance, to the power of n, when another item meets it.

        Returns:
            True.
        """
        return self._run(bool, "TOPK.RESERVE", key, k, width, depth, decay)


class TimeseriesCommands(Runner[S]):
    def add(self, key: Key, timestamp: int | str, value: float | str, retention_msecs: int | None = None, uncompressed: bool = False, labels: t.Labels | None = None, chunk_size: int | None = None, duplicate_policy: str | None = None, ignore_max_time_diff: int | None = None, ignore_max_val_diff: float | None = None, on_duplicate: str | None = None) -> int:
        """Adds a sample to a time series, and makes that if it is missing.

        Runs `TS.ADD key timestamp value [RETENTION retention] [ENCODING (COMPRESSED|UNCOMPRESSED)] [CHUNK_SIZE size] [DUPLICATE_POLICY policy] [ON_DUPLICATE on-duplicate] [IGNORE max-time-diff max-value-diff] [LABELS (label value)...]`.

        Args:
            key: The key.
            timestamp: In Unix milliseconds, or "*" for now.
            value: A finite number, or NaN.
            retention_msecs: For how long before its last sample a new series keeps others, or 0 for ever.
            uncompressed: Kept for a Redis that loads the series. It changes nothing here.
            labels: Names and values by which filters find the series.
            chunk_size: Kept for a Redis that loads the series. It changes nothing here.
            duplicate_policy: For a time that is taken: "block", "first", "last", "min", "max" or "sum".
            ignore_max_time_diff: Under the policy "last", a sample within both of the last is dropped.
            ignore_max_val_diff: Under the policy "last", a sample within both of the last is dropped.
            on_duplicate: For a time that is taken: "block", "first", "last", "min", "max" or "sum".

        Returns:
            The sample's timestamp.
        """
        return self._run(None, "TS.ADD", key, timestamp, value, *w.option("ON_DUPLICATE", on_duplicate), *t.terms(retention_msecs, uncompressed, chunk_size, duplicate_policy, (ignore_max_time_diff, ignore_max_val_diff), labels))

    def alter(self, key: Key, retention_msecs: int | None = None, labels: t.Labels | None = None, chunk_size: int | None = None, duplicate_policy: str | None = None, ignore_max_time_diff: int | None = None, ignore_max_val_diff: float | None = None) -> bool:
        """Changes the retention, the policies or the labels of a time series.

        Runs `TS.ALTER key [RETENTION retention] [CHUNK_SIZE size] [DUPLICATE_POLICY policy] [IGNORE max-time-diff max-value-diff] [LABELS (label value)...]`.

        Args:
            key: The key.
            retention_msecs: For how long before its last sample a new series keeps others, or 0 for ever.
            labels: Names and values by which filters find the series.
            chunk_size: Kept for a Redis that loads the series. It changes nothing here.
            duplicate_policy: For a time that is taken: "block", "first", "last", "min", "max" or "sum".
            ignore_max_time_diff: Under the policy "last", a sample within both of the last is dropped.
            ignore_max_val_diff: Under the policy "last", a sample within both of the last is dropped.

        Returns:
            True.
        """
        return self._run(bool, "TS.ALTER", key, *t.terms(retention_msecs, False, chunk_size, duplicate_policy, (ignore_max_time_diff, ignore_max_val_diff), labels))

    def create(self, key: Key, retention_msecs: int | None = None, uncompressed: bool = False, labels: t.Labels | None = None, chunk_size: int | None = None, duplicate_policy: str | None = None, ignore_max_time_diff: int | None = None, ignore_max_val_diff: float | None = None) -> bool:
        """Makes an empty time series.

        Runs `TS.CREATE key [RETENTION retention] [ENCODING (COMPRESSED|UNCOMPRESSED)] [CHUNK_SIZE size] [DUPLICATE_POLICY policy] [IGNORE max-time-diff max-value-diff] [LABELS (label value)...]`.

        Args:
            key: The key.
            retention_msecs: For how long before its last sample a new series keeps others, or 0 for ever.
            uncompressed: Kept for a Redis that loads the series. It changes nothing here.
            labels: Names and values by which filters find the series.
            chunk_size: Kept for a Redis that loads the series. It changes nothing here.
            duplicate_policy: For a time that is taken: "block", "first", "last", "min", "max" or "sum".
            ignore_max_time_diff: Under the policy "last", a sample within both of the last is dropped.
            ignore_max_val_diff: Under the policy "last", a sample within both of the last is dropped.

        Returns:
            True.
        """
        return self._run(bool, "TS.CREATE", key, *t.terms(retention_msecs, uncompressed, chunk_size, duplicate_policy, (ignore_max_time_diff, ignore_max_val_diff), labels))

    def createrule(self, source_key: Key, dest_key: Key, aggregation_type: str, bucket_size_msec: int, align_timestamp: int | None = None) -> bool:
        """Has the aggregates of a time series kept in another, as its buckets close.

        Runs `TS.CREATERULE source destination AGGREGATION aggregator bucket-duration [align-timestamp]`.

        Args:
            source_key: The series whose samples are aggregated.
            dest_key: The series that keeps the aggregates.
            aggregation_type: An aggregator such as "avg", or for a query a list of them.
            bucket_size_msec: The length of a bucket.
            align_timestamp: A time at which a bucket begins.

        Returns:
            True.
        """
        return self._run(bool, "TS.CREATERULE", source_key, dest_key, "AGGREGATION", aggregation_type, bucket_size_msec, *w.given(align_timestamp))

    def decrby(self, key: Key, value: float, timestamp: int | str | None = None, retention_msecs: int | None = None, uncompressed: bool = False, labels: t.Labels | None = None, chunk_size: int | None = None, duplicate_policy: str | None = None, ignore_max_time_diff: int | None = None, ignore_max_val_diff: float | None = None) -> int:
        """Adds a sample that is so much less than the last.

        Runs `TS.DECRBY key subtrahend [TIMESTAMP timestamp] [RETENTION retention] [ENCODING (COMPRESSED|UNCOMPRESSED)] [CHUNK_SIZE size] [DUPLICATE_POLICY policy] [IGNORE max-time-diff max-value-diff] [LABELS (label value)...]`.

        Args:
            key: The key.
            value: What the last sample is changed by.
            timestamp: In Unix milliseconds, or "*" for now.
            retention_msecs: For how long before its last sample a new series keeps others, or 0 for ever.
            uncompressed: Kept for a Redis that loads the series. It changes nothing here.
            labels: Names and values by which filters find the series.
            chunk_size: Kept for a Redis that loads the series. It changes nothing here.
            duplicate_policy: For a time that is taken: "block", "first", "last", "min", "max" or "sum".
            ignore_max_time_diff: Under the policy "last", a sample within both of the last is dropped.
            ignore_max_val_diff: Under the policy "last", a sample within both of the last is dropped.

        Returns:
            The sample's timestamp.
        """
        return self._run(None, "TS.DECRBY", key, value, *w.option("TIMESTAMP", timestamp), *t.terms(retention_msecs, uncompressed, chunk_size, duplicate_policy, (ignore_max_time_diff, ignore_max_val_diff), labels))

    def delete(self, key: Key, from_time: int | str, to_time: int | str) -> int:
        """Removes the samples between two times.

        Runs `TS.DEL key from-timestamp to-timestamp`.

        Args:
            key: The key.
            from_time: The first timestamp, or "-".
            to_time: The last timestamp, or "+".

        Returns:
            The number of samples removed.
        """
        return self._run(None, "TS.DEL", key, from_time, to_time)

    def deleterule(self, source_key: Key, dest_key: Key) -> bool:
        """Ends a compaction rule. Both series stay.

        Runs `TS.DELETERULE source destination`.

        Args:
            source_key: The series whose samples are aggregated.
            dest_key: The series that keeps the aggregates.

        Returns:
            True.
        """
        return self._run(bool, "TS.DELETERULE", source_key, dest_key)

    def get(self, key: Key, latest: bool = False) -> tuple[int, float] | None:
        """Gives the last sample of a time series.

        Runs `TS.GET key [LATEST]`.

        Args:
            key: The key.
            latest: Whether a rule's target shows the bucket that is still open.

        Returns:
            The timestamp and the value, or None for an empty series.
        """
        return self._run(t.last, "TS.GET", key, *w.flag("LATEST", latest))

    def incrby(self, key: Key, value: float, timestamp: int | str | None = None, retention_msecs: int | None = None, uncompressed: bool = False, labels: t.Labels | None = None, chunk_size: int | None = None, duplicate_policy: str | None = None, ignore_max_time_diff: int | None = None, ignore_max_val_diff: float | None = None) -> int:
        """Adds a sample that is so much more than the last.

        Runs `TS.INCRBY key addend [TIMESTAMP timestamp] [RETENTION retention] [ENCODING (COMPRESSED|UNCOMPRESSED)] [CHUNK_SIZE size] [DUPLICATE_POLICY policy] [IGNORE max-time-diff max-value-diff] [LABELS (label value)...]`.

        Args:
            key: The key.
            value: What the last sample is changed by.
            timestamp: In Unix milliseconds, or "*" for now.
            retention_msecs: For how long before its last sample a new series keeps others, or 0 for ever.
            uncompressed: Kept for a Redis that loads the series. It changes nothing here.
            labels: Names and values by which filters find the series.
            chunk_size: Kept for a Redis that loads the series. It changes nothing here.
            duplicate_policy: For a time that is taken: "block", "first", "last", "min", "max" or "sum".
            ignore_max_time_diff: Under the policy "last", a sample within both of the last is dropped.
            ignore_max_val_diff: Under the policy "last", a sample within both of the last is dropped.

        Returns:
            The sample's timestamp.
        """
        return self._run(None, "TS.INCRBY", key, value, *w.option("TIMESTAMP", timestamp), *t.terms(retention_msecs, uncompressed, chunk_size, duplicate_policy, (ignore_max_time_diff, ignore_max_val_diff), labels))

    def info(self, key: Key) -> t.SeriesInfo:
        """Describes a time series.

        Runs `TS.INFO key [DEBUG]`.

        Args:
            key: The key.

        Returns:
            Its size, terms, labels and rules.
        """
        return self._run(t.info, "TS.INFO", key)

    def madd(self, ktv_tuples: Iterable[tuple[Key, int | str, float | str]]) -> list[Any]:
        """Adds samples to time series that exist.

        Runs `TS.MADD (key timestamp value)...`.

        Args:
            ktv_tuples: A key, a timestamp and a value for each sample.

        Returns:
            For each sample, its timestamp or its error.
        """
        return self._run(None, "TS.MADD", *w.flattened(ktv_tuples))

    def mget(self, filters: Iterable[str], with_labels: bool = False, select_labels: list[str] | None = None, latest: bool = False) -> list[dict[str, list[Any]]]:
        """Gives the last sample of each time series whose labels match.

        Runs `TS.MGET [LATEST] [WITHLABELS|SELECTED_LABELS label...] FILTER filter...`.

        Args:
            filters: Such as "kind=temperature" and "floor!=(1,2)". A series must pass all.
            with_labels: Whether to give every label of each series.
            select_labels: The labels to give.
            latest: Whether a rule's target shows the bucket that is still open.

        Returns:
            For each series, its key with its labels, last timestamp and last value.
        """
        return self._run(t.lasts, "TS.MGET", *w.flag("LATEST", latest), *t.chosen(with_labels, select_labels, filters))

    def mrange(self, from_time: int | str, to_time: int | str, filters: Iterable[str], count: int | None = None, aggregation_type: str | list[str] | None = None, bucket_size_msec: int = 0, with_labels: bool = False, filter_by_ts: Iterable[int] | None = None, filter_by_min_value: float | None = None, filter_by_max_value: float | None = None, groupby: str | None = None, reduce: str | None = None, select_labels: list[str] | None = None, align: int | str | None = None, latest: bool = False, bucket_timestamp: str | None = None, empty: bool = False) -> list[dict[str, list[Any]]]:
        """As TS.RANGE, for each time series whose labels match, or for groups of them.

        Runs `TS.MRANGE from-timestamp to-timestamp [LATEST] [FILTER_BY_TS timestamp...] [FILTER_BY_VALUE min max] [WITHLABELS|SELECTED_LABELS label...] [COUNT count] [ALIGN align] [AGGREGATION aggregator bucket-duration [BUCKETTIMESTAMP bucket-timestamp] [EMPTY]] FILTER filter... [GROUPBY label REDUCE reducer]`.

        Args:
            from_time: The first timestamp, or "-".
            to_time: The last timestamp, or "+".
            filters: Such as "kind=temperature" and "floor!=(1,2)". A series must pass all.
            count: The most rows to give.
            aggregation_type: An aggregator such as "avg", or for a query a list of them.
            bucket_size_msec: The length of a bucket.
            with_labels: Whether to give every label of each series.
            filter_by_ts: Only the samples at these times.
            filter_by_min_value: Only the samples with values between the two.
            filter_by_max_value: Only the samples with values between the two.
            groupby: A label. Series with the same value of it become one.
            reduce: The aggregator that makes them one.
            select_labels: The labels to give.
            align: A time at which a bucket begins.
            latest: Whether a rule's target shows the bucket that is still open.
            bucket_timestamp: Whether a row has the "start", "mid" or "end" of its bucket.
            empty: Whether buckets without samples have rows too.

        Returns:
            For each series, its key with its labels and rows.
        """
        return self._run(t.ranges, "TS.MRANGE", from_time, to_time, *w.flag("LATEST", latest), *t.sieve(filter_by_ts, filter_by_min_value, filter_by_max_value), *w.option("COUNT", count), *w.option("ALIGN", align), *t.buckets(aggregation_type, bucket_size_msec, bucket_timestamp, empty), *t.chosen(with_labels, select_labels, filters), *t.groups(groupby, reduce))

    def mrevrange(self, from_time: int | str, to_time: int | str, filters: Iterable[str], count: int | None = None, aggregation_type: str | list[str] | None = None, bucket_size_msec: int = 0, with_labels: bool = False, filter_by_ts: Iterable[int] | None = None, filter_by_min_value: float | None = None, filter_by_max_value: float | None = None, groupby: str | None = None, reduce: str | None = None, select_labels: list[str] | None = None, align: int | str | None = None, latest: bool = False, bucket_timestamp: str | None = None, empty: bool = False) -> list[dict[str, list[Any]]]:
        """As TS.MRANGE, with the latest first.

        Runs `TS.MREVRANGE from-timestamp to-timestamp [LATEST] [FILTER_BY_TS timestamp...] [FILTER_BY_VALUE min max] [WITHLABELS|SELECTED_LABELS label...] [COUNT count] [ALIGN align] [AGGREGATION aggregator bucket-duration [BUCKETTIMESTAMP bucket-timestamp] [EMPTY]] FILTER filter... [GROUPBY label REDUCE reducer]`.

        Args:
            from_time: The first timestamp, or "-".
            to_time: The last timestamp, or "+".
            filters: Such as "kind=temperature" and "floor!=(1,2)". A series must pass all.
            count: The most rows to give.
            aggregation_type: An aggregator such as "avg", or for a query a list of them.
            bucket_size_msec: The length of a bucket.
            with_labels: Whether to give every label of each series.
            filter_by_ts: Only the samples at these times.
            filter_by_min_value: Only the samples with values between the two.
            filter_by_max_value: Only the samples with values between the two.
            groupby: A label. Series with the same value of it become one.
            reduce: The aggregator that makes them one.
            select_labels: The labels to give.
            align: A time at which a bucket begins.
            latest: Whether a rule's target shows the bucket that is still open.
            bucket_timestamp: Whether a row has the "start", "mid" or "end" of its bucket.
            empty: Whether buckets without samples have rows too.

        Returns:
            For each series, its key with its labels and rows.
        """
        return self._run(t.ranges, "TS.MREVRANGE", from_time, to_time, *w.flag("LATEST", latest), *t.sieve(filter_by_ts, filter_by_min_value, filter_by_max_value), *w.option("COUNT", count), *w.option("ALIGN", align), *t.buckets(aggregation_type, bucket_size_msec, bucket_timestamp, empty), *t.chosen(with_labels, select_labels, filters), *t.groups(groupby, reduce))

    def queryindex(self, filters: Iterable[str]) -> list[str]:
        """Lists the time series whose labels match.

        Runs `TS.QUERYINDEX filter...`.

        Args:
            filters: Such as "kind=temperature" and "floor!=(1,2)". A series must pass all.

        Returns:
            The keys, in order.
        """
        return self._run(t.keys, "TS.QUERYINDEX", *t.chosen(False, None, filters)[1:])

    def range(self, key: Key, from_time: int | str, to_time: int | str, count: int | None = None, aggregation_type: str | list[str] | None = None, bucket_size_msec: int = 0, filter_by_ts: Iterable[int] | None = None, filter_by_min_value: float | None = None, filter_by_max_value: float | None = None, align: int | str | None = None, latest: bool = False, bucket_timestamp: str | None = None, empty: bool = False) -> list[t.Row]:
        """Gives the samples between two times, or their aggregates.

        Runs `TS.RANGE key from-timestamp to-timestamp [LATEST] [FILTER_BY_TS timestamp...] [FILTER_BY_VALUE min max] [COUNT count] [ALIGN align] [AGGREGATION aggregator bucket-duration [BUCKETTIMESTAMP bucket-timestamp] [EMPTY]]`.

        Args:
            key: The key.
            from_time: The first timestamp, or "-".
            to_time: The last timestamp, or "+".
            count: The most rows to give.
            aggregation_type: An aggregator such as "avg", or for a query a list of them.
            bucket_size_msec: The length of a bucket.
            filter_by_ts: Only the samples at these times.
            filter_by_min_value: Only the samples with values between the two.
            filter_by_max_value: Only the samples with values between the two.
            align: A time at which a bucket begins.
            latest: Whether a rule's target shows the bucket that is still open.
            bucket_timestamp: Whether a row has the "start", "mid" or "end" of its bucket.
            empty: Whether buckets without samples have rows too.

        Returns:
            Rows of a timestamp and a value for each aggregator.
        """
        return self._run(t.rows, "TS.RANGE", key, from_time, to_time, *w.flag("LATEST", latest), *t.sieve(filter_by_ts, filter_by_min_value, filter_by_max_value), *w.option("COUNT", count), *w.option("ALIGN", align), *t.buckets(aggregation_type, bucket_size_msec, bucket_timestamp, empty))

    def revrange(self, key: Key, from_time: int | str, to_time: int | str, count: int | None = None, aggregation_type: str | list[str] | None = None, bucket_size_msec: int = 0, filter_by_ts: Iterable[int] | None = None, filter_by_min_value: float | None = None, filter_by_max_value: float | None = None, align: int | str | None = None, latest: bool = False, bucket_timestamp: str | None = None, empty: bool = False) -> list[t.Row]:
        """As TS.RANGE, with the latest first.

        Runs `TS.REVRANGE key from-timestamp to-timestamp [LATEST] [FILTER_BY_TS timestamp...] [FILTER_BY_VALUE min max] [COUNT count] [ALIGN align] [AGGREGATION aggregator bucket-duration [BUCKETTIMESTAMP bucket-timestamp] [EMPTY]]`.

        Args:
            key: The key.
            from_time: The first timestamp, or "-".
            to_time: The last timestamp, or "+".
            count: The most rows to give.
            aggregation_type: An aggregator such as "avg", or for a query a list of them.
            bucket_size_msec: The length of a bucket.
            filter_by_ts: Only the samples at these times.
            filter_by_min_value: Only the samples with values between the two.
            filter_by_max_value: Only the samples with values between the two.
            align: A time at which a bucket begins.
            latest: Whether a rule's target shows the bucket that is still open.
            bucket_timestamp: Whether a row has the "start", "mid" or "end" of its bucket.
            empty: Whether buckets without samples have rows too.

        Returns:
            Rows of a timestamp and a value for each aggregator.
        """
        return self._run(t.rows, "TS.REVRANGE", key, from_time, to_time, *w.flag("LATEST", latest), *t.sieve(filter_by_ts, filter_by_min_value, filter_by_max_value), *w.option("COUNT", count), *w.option("ALIGN", align), *t.buckets(aggregation_type, bucket_size_msec, bucket_timestamp, empty))


class VectorsetCommands(Runner[S]):
    def vadd(self, key: Key, vector: v.Vector, element: Value, reduce_dim: int | None = None, cas: bool | None = False, quantization: str | Enum | None = None, ef: int | None = None, attributes: v.Attributes | None = None, numlinks: int | None = None) -> bool:
        """Adds an element to a vector set or changes its vector, and says whether it is new.

        Runs `VADD key [REDUCE dimensions] (FP32 vector|VALUES dimensions component...) element [CAS] [NOQUANT|Q8|BIN] [EF breadth] [SETATTR attributes] [M links]`.

        Args:
            key: The key.
            vector: Numbers in any sequence or buffer, such as a NumPy array, or packed 32-bit floats as bytes.
            element: The name of an element.
            reduce_dim: The number of dimensions to project to.
            cas: It has no effect in Ruddle.
            quantization: "Q8", which is the default, "NOQUANT" or "BIN". Each call must give the set's own.
            ef: How many candidates the search keeps. More find more, and take longer.
            attributes: A mapping, or JSON text. An empty string removes them.
            numlinks: How many links an element makes. Each call must give the set's own.

        Returns:
            Whether the element is new.
        """
        return self._run(None, "VADD", key, *w.option("REDUCE", reduce_dim), "FP32", v.packed(vector), element, *w.flag("CAS", cas), *w.given(quantization), *w.option("EF", ef), *w.option("SETATTR", v.text(attributes)), *w.option("M", numlinks))

    def vcard(self, key: Key) -> int:
        """Returns how many elements a vector set has.

        Runs `VCARD key`.

        Args:
            key: The key.

        Returns:
            The reply of VCARD.
        """
        return self._run(None, "VCARD", key)

    def vdim(self, key: Key) -> int:
        """Returns how many dimensions the vectors of a vector set have.

        Runs `VDIM key`.

        Args:
            key: The key.

        Returns:
            The reply of VDIM.
        """
        return self._run(None, "VDIM", key)

    def vemb(self, key: Key, element: Value, raw: bool = False) -> Any:
        """Returns the vector of an element, as nearly as it has been kept.

        Runs `VEMB key element [RAW]`.

        Args:
            key: The key.
            element: The name of an element.
            raw: Whether to give the bytes as they are stored, with their scales.

        Returns:
            The numbers, or with raw a dict. None if there is no such element.
        """
        return self._run((v.raw,) if raw else None, "VEMB", key, element, *w.flag("RAW", raw))

    def vgetattr(self, key: Key, element: Value) -> Any:
        """Returns the JSON attributes of an element.

        Runs `VGETATTR key element`.

        Args:
            key: The key.
            element: The name of an element.

        Returns:
            The attributes as parsed JSON, or None.
        """
        return self._run(v.attributes, "VGETATTR", key, element)

    def vinfo(self, key: Key) -> dict[S, Any] | None:
        """Describes a vector set and its graph.

        Runs `VINFO key`.

        Args:
            key: The key.

        Returns:
            The reply of VINFO.
        """
        return self._run(None, "VINFO", key)

    def vismember(self, key: Key, element: Value) -> bool:
        """Says whether an element is in a vector set.

        Runs `VISMEMBER key element`.

        Args:
            key: The key.
            element: The name of an element.

        Returns:
            Whether the element was there.
        """
        return self._run(None, "VISMEMBER", key, element)

    def vlinks(self, key: Key, element: Value, with_scores: bool = False) -> list[Any] | None:
        """Returns the neighbours of an element in each layer of the graph, from the top.

        Runs `VLINKS key element [WITHSCORES]`.

        Args:
            key: The key.
            element: The name of an element.
            with_scores: Whether to give each name's score, from 0 to 1.

        Returns:
            The reply of VLINKS.
        """
        return self._run(None, "VLINKS", key, element, *w.flag("WITHSCORES", with_scores))

    def vrandmember(self, key: Key, count: int | None = None) -> Any:
        """Returns random elements of a vector set. With a negative count they may repeat.

        Runs `VRANDMEMBER key [count]`.

        Args:
            key: The key.
            count: The command's count.

        Returns:
            The reply of VRANDMEMBER.
        """
        return self._run(None, "VRANDMEMBER", key, *w.given(count))

    def vrange(self, key: Key, start: Value, end: Value, count: int | None = None) -> list[S]:
        """Returns the elements of a vector set between two names, in the order of their bytes.

        Runs `VRANGE key start end [count]`.

        Args:
            key: The key.
            start: "[name" to include a name, "(name" to exclude it, or "-" or "+" for no bound.
            end: "[name" to include a name, "(name" to exclude it, or "-" or "+" for no bound.
            count: The most elements to return.

        Returns:
            The reply of VRANGE.
        """
        return self._run(None, "VRANGE", key, start, end, *w.given(count))

    def vrem(self, key: Key, element: Value) -> bool:
        """Removes an element from a vector set, and says whether it was there.

        Runs `VREM key element`.

        Args:
            key: The key.
            element: The name of an element.

        Returns:
            Whether the element was there.
        """
        return self._run(None, "VREM", key, element)

    def vsetattr(self, key: Key, element: Value, attributes: v.Attributes | None = None) -> bool:
        """Sets the JSON attributes of an element, or removes them if they are empty.

        Runs `VSETATTR key element attributes`.

        Args:
            key: The key.
            element: The name of an element.
            attributes: A mapping, or JSON text. An empty string removes them.

        Returns:
            Whether the element was there.
        """
        return self._run(None, "VSETATTR", key, element, "{}" if attributes is None else v.text(attributes))

    def vsim(self, key: Key, input: v.Vector | str, with_scores: bool | None = False, with_attribs: bool | None = False, count: int | None = None, ef: int | None = None, filter: str | None = None, filter_ef: int | None = None, truth: bool | None = False, no_thread: bool | None = False, epsilon: float | None = None) -> Any:
        """Returns the elements of a vector set that are most like a vector or an element.

        Runs `VSIM key (ELE element|FP32 vector|VALUES dimensions component...) [WITHSCORES] [WITHATTRIBS] [COUNT count] [EPSILON distance] [EF breadth] [FILTER expression] [FILTER-EF effort] [TRUTH] [NOTHREAD]`.

        Args:
            key: The key.
            input: A vector, or as a str the name of an element.
            with_scores: Whether to give each name's score, from 0 to 1.
            with_attribs: Whether to give each name's attributes.
            count: The most elements to return.
            ef: How many candidates the search keeps. More find more, and take longer.
            filter: An expression that the attributes must match, such as ".year > 2000".
            filter_ef: How long a filtered search goes on before it gives up.
            truth: Whether to look at every element.
            no_thread: It has no effect in Ruddle.
            epsilon: The most that a score may fall short of 1.

        Returns:
            The names, best first. With scores or attributes, a dict by name in that order.
        """
        return self._run(v.similar(with_scores, with_attribs), "VSIM", key, *v.query(input), *w.flag("WITHSCORES", with_scores), *w.flag("WITHATTRIBS", with_attribs), *w.option("COUNT", count), *w.option("EPSILON", epsilon), *w.option("EF", ef), *w.option("FILTER", filter or None), *w.option("FILTER-EF", filter_ef), *w.flag("TRUTH", truth), *w.flag("NOTHREAD", no_thread))


class Commands(Runner[S]):
    def append(self, key: Key, value: Value) -> int:
        """Adds to the end of a string, and returns its new length.

        Runs `APPEND key value`.

        Args:
            key: The key.
            value: A string or a number.

        Returns:
            The new length.
        """
        return self._run(None, "APPEND", key, value)

    def arcount(self, name: Key) -> int:
        """Counts an array's elements.

        Runs `ARCOUNT key`.

        Args:
            name: The key.

        Returns:
            The reply of ARCOUNT.
        """
        return self._run(int, "ARCOUNT", name)

    def ardel(self, name: Key, *indices: int) -> int:
        """Deletes elements of an array and counts them. The others keep their indices.

        Runs `ARDEL key index...`.

        Args:
            name: The key.
            *indices: Positions, from 0.

        Returns:
            The reply of ARDEL.
        """
        return self._run(None, "ARDEL", name, *indices)

    def ardelrange(self, name: Key, *ranges: tuple[int, int]) -> int:
        """Deletes the elements in ranges of indices and counts them.

        Runs `ARDELRANGE key (start end)...`.

        Args:
            name: The key.
            *ranges: Pairs of indices, which are both included.

        Returns:
            The reply of ARDELRANGE.
        """
        return self._run(None, "ARDELRANGE", name, *w.flattened(ranges))

    def arget(self, name: Key, index: int) -> S | None:
        """Returns the element at an index of an array.

        Runs `ARGET key index`.

        Args:
            name: The key.
            index: A position, from 0.

        Returns:
            The reply of ARGET.
        """
        return self._run(None, "ARGET", name, index)

    def argetrange(self, name: Key, start: int, end: int) -> list[S | None]:
        """Returns each position from one index through another, with nil for an empty one.

        Runs `ARGETRANGE key start end`.

        Args:
            name: The key.
            start: An index, which is included. The order is downwards if `start` is the higher.
            end: An index, which is included. The order is downwards if `start` is the higher.

        Returns:
            The reply of ARGETRANGE.
        """
        return self._run(None, "ARGETRANGE", name, start, end)

    def argrep(self, name: Key, start: int | str, end: int | str, predicates: Iterable[tuple[Enum | str, Value]], combinator: Enum | str | None = None, limit: int | None = None, withvalues: bool = False, nocase: bool = False) -> list[Any]:
        """Returns the indices of the elements that equal, contain or match some text.

        Runs `ARGREP key start end (EXACT string|MATCH string|GLOB glob|RE regex)... [AND|OR] [LIMIT limit] [WITHVALUES] [NOCASE]`.

        Args:
            name: The key.
            start: An index, which is included, or "-" or "+" for an end of the array.
            end: An index, which is included, or "-" or "+" for an end of the array.
            predicates: Pairs of "EXACT", "MATCH", "GLOB" or "RE" and a text.
            combinator: "AND" if an element must pass every test. One is enough otherwise.
            limit: How many elements to return at most.
            withvalues: Whether each field is followed by its value.
            nocase: Whether to ignore the case of ASCII letters.

        Returns:
            The reply of ARGREP.
        """
        return self._run(r.indexed, "ARGREP", name, start, end, *w.flattened(predicates), *w.given(combinator), *w.option("LIMIT", limit), *w.flag("WITHVALUES", withvalues), *w.flag("NOCASE", nocase))

    def arinfo(self, name: Key, full: bool = False) -> dict[str, Any]:
        """Describes an array and its slices.

        Runs `ARINFO key [FULL]`.

        Args:
            name: The key.
            full: Whether to include the entries, groups and consumers.

        Returns:
            The reply of ARINFO.
        """
        return self._run(r.array_info, "ARINFO", name, *w.flag("FULL", full))

    def arinsert(self, name: Key, *values: Value) -> int:
        """Stores values from an array's cursor on, and returns the index of the last.

        Runs `ARINSERT key value...`.

        Args:
            name: The key.
            *values: The command's values.

        Returns:
            The reply of ARINSERT.
        """
        return self._run(int, "ARINSERT", name, *values)

    def arlastitems(self, name: Key, count: int, rev: bool = False) -> list[S | None]:
        """Returns the positions before an array's cursor: the newest of a log or a ring.

        Runs `ARLASTITEMS key count [REV]`.

        Args:
            name: The key.
            count: How many positions to return at most.
            rev: Whether the newest comes first.

        Returns:
            The reply of ARLASTITEMS.
        """
        return self._run(None, "ARLASTITEMS", name, count, *w.flag("REV", rev))

    def arlen(self, name: Key) -> int:
        """Returns one more than an array's highest index.

        Runs `ARLEN key`.

        Args:
            name: The key.

        Returns:
            The reply of ARLEN.
        """
        return self._run(int, "ARLEN", name)

    def armget(self, name: Key, *indices: int) -> list[S | None]:
        """Returns the elements at several indices.

        Runs `ARMGET key index...`.

        Args:
            name: The key.
            *indices: Positions, from 0.

        Returns:
            The reply of ARMGET.
        """
        return self._run(None, "ARMGET", name, *indices)

    def armset(self, name: Key, mapping: Mapping[int, Value]) -> int:
        """Stores values at any indices, and counts the positions that were empty.

        Runs `ARMSET key (index value)...`.

        Args:
            name: The key.
            mapping: The value for each index.

        Returns:
            The reply of ARMSET.
        """
        return self._run(None, "ARMSET", name, *w.pairs(mapping))

    def arnext(self, name: Key) -> int | None:
        """Returns the index at which ARINSERT writes next.

        Runs `ARNEXT key`.

        Args:
            name: The key.

        Returns:
            The reply of ARNEXT.
        """
        return self._run(r.int_or_none, "ARNEXT", name)

    def arop(self, name: Key, start: int, end: int, operation: Enum | str, value: Value | None = None) -> S | int | None:
        """Sums, compares, combines or counts the elements in a range of indices.

        Runs `AROP key start end (SUM|MIN|MAX|AND|OR|XOR|MATCH value|USED)`.

        Args:
            name: The key.
            start: An index, which is included. The order is downwards if `start` is the higher.
            end: An index, which is included. The order is downwards if `start` is the higher.
            operation: "SUM", "MIN", "MAX", "AND", "OR", "XOR", "MATCH" or "USED".
            value: What "MATCH" counts.

        Returns:
            The reply of AROP.
        """
        return self._run(None, "AROP", name, start, end, *w.given(operation), *w.given(value))

    def arring(self, name: Key, size: int, *values: Value) -> int:
        """Adds values to a ring of some size, and returns the index of the last.

        Runs `ARRING key size value...`.

        Args:
            name: The key.
            size: How many elements the ring holds.
            *values: The command's values.

        Returns:
            The reply of ARRING.
        """
        return self._run(None, "ARRING", name, size, *values)

    def arscan(self, name: Key, start: int, end: int, limit: int | None = None) -> list[list[Any]]:
        """Returns the elements from one index through another, each with its index.

        Runs `ARSCAN key start end [LIMIT limit]`.

        Args:
            name: The key.
            start: An index, which is included. The order is downwards if `start` is the higher.
            end: An index, which is included. The order is downwards if `start` is the higher.
            limit: How many elements to return at most.

        Returns:
            The reply of ARSCAN.
        """
        return self._run(r.indexed, "ARSCAN", name, start, end, *w.option("LIMIT", limit))

    def arseek(self, name: Key, index: int) -> int:
        """Moves the cursor at which ARINSERT and ARRING write.

        Runs `ARSEEK key index`.

        Args:
            name: The key.
            index: A position, from 0.

        Returns:
            The reply of ARSEEK.
        """
        return self._run(None, "ARSEEK", name, index)

    def arset(self, name: Key, index: int, *values: Value) -> int:
        """Stores values from an index on, and counts the positions that were empty.

        Runs `ARSET key index value...`.

        Args:
            name: The key.
            index: Where the first value goes. The others follow it.
            *values: The command's values.

        Returns:
            The reply of ARSET.
        """
        return self._run(None, "ARSET", name, index, *values)

    def bgrewriteaof(self) -> bool:
        """Replaces the log with a snapshot and what follows it, in the background.

        Runs `BGREWRITEAOF`.

        Returns:
            True.
        """
        return self._run(bool, "BGREWRITEAOF")

    def bgsave(self, schedule: bool = True) -> bool:
        """Takes a snapshot in the background.

        Runs `BGSAVE [SCHEDULE]`.

        Args:
            schedule: Whether to wait for a rewrite of the log to end, and not fail.

        Returns:
            True.
        """
        return self._run(bool, "BGSAVE", *w.flag("SCHEDULE", schedule))

    def bitcount(self, key: Key, start: int | None = None, end: int | None = None, mode: str | None = None) -> int:
        """Counts the set bits in a string, or in a range of its bytes or bits.

        Runs `BITCOUNT key [start end [BYTE|BIT]]`.

        Args:
            key: The key.
            start: The first index. A negative one counts from the end.
            end: The last index, which is included. -1 is the end.
            mode: What `start` and `end` count: "BYTE" or "BIT".

        Returns:
            The number of ones.
        """
        return self._run(None, "BITCOUNT", key, *w.given(start), *w.given(end), *w.given(mode))

    def bitfield_ro(self, key: Key, encoding: str, offset: Value, items: Iterable[tuple[str, Value]] | None = None) -> list[int]:
        """Reads integers of any width at any bit offset.

        Runs `BITFIELD_RO key [GET encoding offset]...`.

        Args:
            key: The key.
            encoding: The integer's format, such as "u8" or "i16".
            offset: The index of a bit.
            items: More pairs of a format and an offset.

        Returns:
            The integers.
        """
        return self._run(None, "BITFIELD_RO", key, "GET", encoding, offset, *w.bitfield_reads(items))

    def bitop(self, operation: str, dest: Key, *keys: Key) -> int:
        """Combines strings bit by bit, stores the result and returns its length.

        Runs `BITOP (AND|OR|XOR|NOT|DIFF|DIFF1|ANDOR|ONE) destination key...`.

        Args:
            operation: "AND", "OR", "XOR", "NOT", "DIFF", "DIFF1", "ANDOR" or "ONE".
            dest: The key that gets the result, in place of what it held.
            *keys: The keys.

        Returns:
            The result's length in bytes.
        """
        return self._run(None, "BITOP", operation, dest, *keys)

    def bitpos(self, key: Key, bit: int, start: int | None = None, end: int | None = None, mode: str | None = None) -> int:
        """Finds the first set or clear bit in a string, or in a range of it.

        Runs `BITPOS key bit [start [end [BYTE|BIT]]]`.

        Args:
            key: The key.
            bit: 1 or 0.
            start: The first index. A negative one counts from the end.
            end: The last index, which is included. -1 is the end.
            mode: What `start` and `end` count: "BYTE" or "BIT".

        Returns:
            The bit's index, or -1 if there is none.
        """
        return self._run(None, "BITPOS", key, bit, *w.leading(start=start, end=end, mode=mode))

    def blmove(self, first_list: Key, second_list: Key, timeout: float, src: str = "LEFT", dest: str = "RIGHT") -> S | None:
        """As LMOVE, but waits if the source is empty.

        Runs `BLMOVE source destination (LEFT|RIGHT) (LEFT|RIGHT) timeout`.

        Args:
            first_list: The key to take from.
            second_list: The key to put into.
            timeout: The most seconds to wait, or 0 for ever.
            src: The end to take from: "LEFT" or "RIGHT".
            dest: The end to put at: "LEFT" or "RIGHT".

        Returns:
            The element, or None after the timeout.
        """
        return self._run(None, "BLMOVE", first_list, second_list, src, dest, timeout)

    def blmpop(self, timeout: float, numkeys: int, *args: Key, direction: str, count: int = 1) -> list[Any] | None:
        """As LMPOP, but waits if all of the lists are empty.

        Runs `BLMPOP timeout numkeys key... (LEFT|RIGHT) [COUNT count]`.

        Args:
            timeout: The most seconds to wait, or 0 for ever.
            numkeys: How many of the arguments that follow are keys.
            *args: The keys.
            direction: The end to take from: "LEFT" or "RIGHT".
            count: The most to take.

        Returns:
            The key and a list of its elements, or None if there were none.
        """
        return self._run(None, "BLMPOP", timeout, numkeys, *args, direction, *w.option("COUNT", count))

    def blpop(self, keys: Key | Iterable[Key], timeout: float | None = 0) -> tuple[S, S] | None:
        """Pops the first element of the first list that has one, or waits for one.

        Runs `BLPOP key... timeout`.

        Args:
            keys: The keys.
            timeout: The most seconds to wait, or 0 for ever.

        Returns:
            The key and the element, or None after the timeout.
        """
        return self._run(r.tuple_or_none, "BLPOP", *w.many(keys), timeout or 0)

    def brpop(self, keys: Key | Iterable[Key], timeout: float | None = 0) -> tuple[S, S] | None:
        """Pops the last element of the first list that has one, or waits for one.

        Runs `BRPOP key... timeout`.

        Args:
            keys: The keys.
            timeout: The most seconds to wait, or 0 for ever.

        Returns:
            The key and the element, or None after the timeout.
        """
        return self._run(r.tuple_or_none, "BRPOP", *w.many(keys), timeout or 0)

    def brpoplpush(self, src: Key, dst: Key, timeout: float | None = 0) -> S | None:
        """The old way to write BLMOVE with RIGHT and LEFT.

        Runs `BRPOPLPUSH source destination timeout`.

        Args:
            src: The key to take from.
            dst: The key to put into.
            timeout: The most seconds to wait, or 0 for ever.

        Returns:
            The element, or None after the timeout.
        """
        return self._run(None, "BRPOPLPUSH", src, dst, timeout or 0)

    def bzmpop(self, timeout: float, numkeys: int, keys: Key | Iterable[Key], min: bool = False, max: bool = False, count: int = 1) -> list[Any] | None:
        """Pops members from the first sorted set that has any, or waits for some.

        Runs `BZMPOP timeout numkeys key... (MIN|MAX) [COUNT count]`.

        Args:
            timeout: The most seconds to wait, or 0 for ever.
            numkeys: How many of the arguments that follow are keys.
            keys: The keys.
            min: Whether to take the lowest scores.
            max: Whether to take the highest scores.
            count: The most to take.

        Returns:
            The key and a list of its members with their scores, or None if there were none.
        """
        return self._run(r.popped_from, "BZMPOP", timeout, numkeys, *w.many(keys), *w.flag("MIN", min), *w.flag("MAX", max), *w.option("COUNT", count))

    def bzpopmax(self, keys: Key | Iterable[Key], timeout: float | None = 0) -> tuple[S, S, float] | None:
        """Pops the highest member of the first sorted set that has one, or waits for one.

        Runs `BZPOPMAX key... timeout`.

        Args:
            keys: The keys.
            timeout: The most seconds to wait, or 0 for ever.

        Returns:
            The key, the member and its score, or None after the timeout.
        """
        return self._run(r.tuple_or_none, "BZPOPMAX", *w.many(keys), timeout or 0)

    def bzpopmin(self, keys: Key | Iterable[Key], timeout: float | None = 0) -> tuple[S, S, float] | None:
        """Pops the lowest member of the first sorted set that has one, or waits for one.

        Runs `BZPOPMIN key... timeout`.

        Args:
            keys: The keys.
            timeout: The most seconds to wait, or 0 for ever.

        Returns:
            The key, the member and its score, or None after the timeout.
        """
        return self._run(r.tuple_or_none, "BZPOPMIN", *w.many(keys), timeout or 0)

    def cl_throttle(self, name: Key, max_burst: int, count: int, period: int, quantity: int | None = None) -> list[int]:
        """Allows or refuses an action, at a rate of count in each period of seconds.

        Runs `CL.THROTTLE key max-burst count period [quantity]`.

        Args:
            name: The key.
            max_burst: How many more than one may come at once.
            count: How many are allowed in each period.
            period: In seconds.
            quantity: How many this action counts as.

        Returns:
            1 if it is refused or else 0, the limit, how many remain, and the seconds until a retry and until a full reset.
        """
        return self._run(None, "CL.THROTTLE", name, max_burst, count, period, *w.given(quantity))

    def config_get(self, pattern: Key | Iterable[Key] = "*", *args: Key) -> dict[str, str]:
        """Returns the settings whose names match.

        Runs `CONFIG GET parameter...`.

        Args:
            pattern: A pattern with `*`, `?` and `[...]` that the names must match.
            *args: More of the same.

        Returns:
            The settings, with their values.
        """
        return self._run(r.settings, "CONFIG", "GET", *w.many(pattern, *args))

    def config_set(self, name: Value, value: Value, *args: Value) -> bool:
        """Changes settings: all of them, or on an error none.

        Runs `CONFIG SET (parameter value)...`.

        Args:
            name: The setting.
            value: A string or a number.
            *args: More settings and their values, in turn.

        Returns:
            True.
        """
        return self._run(bool, "CONFIG", "SET", name, value, *args)

    def copy(self, source: Key, destination: Key, destination_db: int | None = None, replace: bool = False) -> bool:
        """Copies a key, within a database or to another.

        Runs `COPY source destination [DB db] [REPLACE]`.

        Args:
            source: The key to take from.
            destination: The key to put into.
            destination_db: The number of the database to put it in.
            replace: Whether to overwrite what is there.

        Returns:
            Whether it was done.
        """
        return self._run(bool, "COPY", source, destination, *w.option("DB", destination_db), *w.flag("REPLACE", replace))

    def dbsize(self) -> int:
        """Counts the keys in the database.

        Runs `DBSIZE`.

        Returns:
            The number of keys.
        """
        return self._run(None, "DBSIZE")

    def decr(self, name: Key, amount: int = 1) -> int:
        """Subtracts from an integer, which starts at zero.

        Runs `DECRBY key decrement`.

        Args:
            name: The key.
            amount: How much to take away.

        Returns:
            The new value.
        """
        return self._run(None, "DECRBY", name, amount)

    def decrby(self, name: Key, amount: int = 1) -> int:
        """Subtracts from an integer, which starts at zero.

        Runs `DECRBY key decrement`.

        Args:
            name: The key.
            amount: How much to take away.

        Returns:
            The new value.
        """
        return self._run(None, "DECRBY", name, amount)

    def delete(self, *names: Key) -> int:
        """Deletes keys, and returns how many there were.

        Runs `DEL key...`.

        Args:
            *names: The keys.

        Returns:
            How many keys were deleted.
        """
        return self._run(None, "DEL", *names)

    def delex(self, name: Key, ifeq: Value | None = None, ifne: Value | None = None, ifdeq: Value | None = None, ifdne: Value | None = None) -> int:
        """Deletes a key if its value or digest meets a condition.

        Runs `DELEX key [IFEQ value|IFNE value|IFDEQ digest|IFDNE digest]`.

        Args:
            name: The key.
            ifeq: Only if the value is this.
            ifne: Only if the value is not this.
            ifdeq: Only if the value has this `digest`.
            ifdne: Only if the value does not have this `digest`.

        Returns:
            1 if the key was deleted, or else 0.
        """
        return self._run(None, "DELEX", name, *w.option("IFEQ", ifeq), *w.option("IFNE", ifne), *w.option("IFDEQ", ifdeq), *w.option("IFDNE", ifdne))

    def digest(self, name: Key) -> S | None:
        """Returns the XXH3 hash of a string, for IFDEQ and IFDNE.

        Runs `DIGEST key`.

        Args:
            name: The key.

        Returns:
            The hash in hexadecimal, or None if the key is missing.
        """
        return self._run(None, "DIGEST", name)

    def dump(self, name: Key) -> bytes | None:
        """Returns a key's value in the form that RESTORE takes.

        Runs `DUMP key`.

        Args:
            name: The key.

        Returns:
            The value in a form that `restore` takes, or None if the key is missing.
        """
        return self._run(bytes, "DUMP", name)

    def echo(self, value: Value) -> S:
        """Returns the message.

        Runs `ECHO message`.

        Args:
            value: A string or a number.

        Returns:
            The same string.
        """
        return self._run(None, "ECHO", value)

    def eval(self, script: Value, numkeys: int, *keys_and_args: Value) -> Any:
        """Runs a Lua script.

        Runs `EVAL script numkeys [key...] [arg...]`.

        Args:
            script: The Lua source.
            numkeys: How many of the arguments that follow are keys.
            *keys_and_args: The keys, and then the other arguments.

        Returns:
            What the script returns.
        """
        return self._run(None, "EVAL", script, numkeys, *keys_and_args)

    def eval_ro(self, script: Value, numkeys: int, *keys_and_args: Value) -> Any:
        """Runs a Lua script, which may not write.

        Runs `EVAL_RO script numkeys [key...] [arg...]`.

        Args:
            script: The Lua source.
            numkeys: How many of the arguments that follow are keys.
            *keys_and_args: The keys, and then the other arguments.

        Returns:
            What the script returns.
        """
        return self._run(None, "EVAL_RO", script, numkeys, *keys_and_args)

    def evalsha(self, sha: Value, numkeys: int, *keys_and_args: Value) -> Any:
        """Runs a cached Lua script.

        Runs `EVALSHA sha1 numkeys [key...] [arg...]`.

        Args:
            sha: What `script_load` returned.
            numkeys: How many of the arguments that follow are keys.
            *keys_and_args: The keys, and then the other arguments.

        Returns:
            What the script returns.
        """
        return self._run(None, "EVALSHA", sha, numkeys, *keys_and_args)

    def evalsha_ro(self, sha: Value, numkeys: int, *keys_and_args: Value) -> Any:
        """Runs a cached Lua script, which may not write.

        Runs `EVALSHA_RO sha1 numkeys [key...] [arg...]`.

        Args:
            sha: What `script_load` returned.
            numkeys: How many of the arguments that follow are keys.
            *keys_and_args: The keys, and then the other arguments.

        Returns:
            What the script returns.
        """
        return self._run(None, "EVALSHA_RO", sha, numkeys, *keys_and_args)

    def exists(self, *names: Key) -> int:
        """Counts the keys that exist.

        Runs `EXISTS key...`.

        Args:
            *names: The keys.

        Returns:
            How many of the keys exist.
        """
        return self._run(None, "EXISTS", *names)

    def expire(self, name: Key, time: Duration, nx: bool = False, xx: bool = False, gt: bool = False, lt: bool = False) -> bool:
        """Makes a key expire after some seconds.

        Runs `EXPIRE key seconds [NX|XX|GT|LT]`.

        Args:
            name: The key.
            time: The seconds to live, or a timedelta.
            nx: Only if there is no deadline.
            xx: Only if there is a deadline.
            gt: Only if the new deadline is later.
            lt: Only if the new deadline is earlier.

        Returns:
            Whether the deadline was set.
        """
        return self._run(bool, "EXPIRE", name, w.seconds(time), *w.flag("NX", nx), *w.flag("XX", xx), *w.flag("GT", gt), *w.flag("LT", lt))

    def expireat(self, name: Key, when: Moment, nx: bool = False, xx: bool = False, gt: bool = False, lt: bool = False) -> bool:
        """Makes a key expire at a Unix time in seconds.

        Runs `EXPIREAT key unix-seconds [NX|XX|GT|LT]`.

        Args:
            name: The key.
            when: When to expire, as a Unix time in seconds or a datetime.
            nx: Only if there is no deadline.
            xx: Only if there is a deadline.
            gt: Only if the new deadline is later.
            lt: Only if the new deadline is earlier.

        Returns:
            Whether the deadline was set.
        """
        return self._run(bool, "EXPIREAT", name, w.unix_seconds(when), *w.flag("NX", nx), *w.flag("XX", xx), *w.flag("GT", gt), *w.flag("LT", lt))

    def expiretime(self, key: Key) -> int:
        """Returns the deadline of a key as a Unix time in seconds.

        Runs `EXPIRETIME key`.

        Args:
            key: The key.

        Returns:
            The Unix time, or -1 if there is no deadline, or -2 if the key is missing.
        """
        return self._run(None, "EXPIRETIME", key)

    def fcall(self, function: Value, numkeys: int, *keys_and_args: Value) -> Any:
        """Runs a function of a library.

        Runs `FCALL function numkeys [key...] [arg...]`.

        Args:
            function: The function's name.
            numkeys: How many of the arguments that follow are keys.
            *keys_and_args: The keys, and then the other arguments.

        Returns:
            What the script returns.
        """
        return self._run(None, "FCALL", function, numkeys, *keys_and_args)

    def fcall_ro(self, function: Value, numkeys: int, *keys_and_args: Value) -> Any:
        """Runs a function that has the flag no-writes.

        Runs `FCALL_RO function numkeys [key...] [arg...]`.

        Args:
            function: The function's name.
            numkeys: How many of the arguments that follow are keys.
            *keys_and_args: The keys, and then the other arguments.

        Returns:
            What the script returns.
        """
        return self._run(None, "FCALL_RO", function, numkeys, *keys_and_args)

    def flushall(self, asynchronous: bool = False) -> bool:
        """Deletes every key in every database.

        Runs `FLUSHALL [ASYNC|SYNC]`.

        Args:
            asynchronous: Whether to free the memory in the background.

        Returns:
            True.
        """
        return self._run(bool, "FLUSHALL", *w.flag("ASYNC", asynchronous))

    def flushdb(self, asynchronous: bool = False) -> bool:
        """Deletes every key in the database.

        Runs `FLUSHDB [ASYNC|SYNC]`.

        Args:
            asynchronous: Whether to free the memory in the background.

        Returns:
            True.
        """
        return self._run(bool, "FLUSHDB", *w.flag("ASYNC", asynchronous))

    def function_delete(self, library: Value) -> bool:
        """Deletes a library.

        Runs `FUNCTION DELETE library`.

        Args:
            library: The library's name.

        Returns:
            True.
        """
        return self._run(bool, "FUNCTION", "DELETE", library)

    def function_dump(self) -> bytes:
        """Returns all libraries in the form that FUNCTION RESTORE takes.

        Runs `FUNCTION DUMP`.

        Returns:
            The libraries, in a form that `function_restore` takes.
        """
        return self._run(bytes, "FUNCTION", "DUMP")

    def function_flush(self, mode: str = "SYNC") -> bool:
        """Deletes all libraries.

        Runs `FUNCTION FLUSH [ASYNC|SYNC]`.

        Args:
            mode: "SYNC", or "ASYNC" to free the memory in the background.

        Returns:
            True.
        """
        return self._run(bool, "FUNCTION", "FLUSH", *w.given(mode))

    def function_kill(self) -> Any:
        """Ends the running function, if it has not written.

        Runs `FUNCTION KILL`.

        Returns:
            The reply of FUNCTION KILL.
        """
        return self._run(None, "FUNCTION", "KILL")

    def function_list(self, library: Key = "*", withcode: bool = False) -> list[Any]:
        """Describes libraries and their functions.

        Runs `FUNCTION LIST [LIBRARYNAME pattern] [WITHCODE]`.

        Args:
            library: A pattern that the libraries' names must match.
            withcode: Whether to include the source.

        Returns:
            Names and their values, in turn.
        """
        return self._run(r.without_maps, "FUNCTION", "LIST", *w.option("LIBRARYNAME", library), *w.flag("WITHCODE", withcode))

    def function_load(self, code: Value, replace: bool = False) -> S:
        """Adds a library of Lua functions, and returns its name.

        Runs `FUNCTION LOAD [REPLACE] code`.

        Args:
            code: The library's Lua source.
            replace: Whether to overwrite what is there.

        Returns:
            The library's name.
        """
        return self._run(None, "FUNCTION", "LOAD", *w.flag("REPLACE", replace), code)

    def function_restore(self, payload: Value, policy: str = "APPEND") -> bool:
        """Adds the libraries of a FUNCTION DUMP.

        Runs `FUNCTION RESTORE payload [FLUSH|APPEND|REPLACE]`.

        Args:
            payload: What `function_dump` returned.
            policy: What to do about the libraries that are there: "APPEND", "REPLACE" or "FLUSH".

        Returns:
            True.
        """
        return self._run(bool, "FUNCTION", "RESTORE", payload, *w.given(policy))

    def function_stats(self) -> list[Any]:
        """Describes the running function, and counts libraries and functions.

        Runs `FUNCTION STATS`.

        Returns:
            Names and their values, in turn.
        """
        return self._run(r.without_maps, "FUNCTION", "STATS")

    def geoadd(self, name: Key, values: Iterable[Value], nx: bool = False, xx: bool = False, ch: bool = False) -> int:
        """Adds places to a sorted set, or moves them.

        Runs `GEOADD key [NX|XX] [CH] (longitude latitude member)...`.

        Args:
            name: The key.
            values: The longitude, latitude and name of each place, in turn.
            nx: Only add members, and change none.
            xx: Only change members, and add none.
            ch: Whether to count changed members as well as new ones.

        Returns:
            How many were new.
        """
        return self._run(None, "GEOADD", name, *w.flag("NX", nx), *w.flag("XX", xx), *w.flag("CH", ch), *w.many(values))

    def geodist(self, name: Key, place1: Value, place2: Value, unit: str | None = None) -> float | None:
        """Returns the distance between two places.

        Runs `GEODIST key member1 member2 [M|KM|FT|MI]`.

        Args:
            name: The key.
            place1: A member.
            place2: A member.
            unit: "m", "km", "mi" or "ft".

        Returns:
            The distance, or None if either is missing.
        """
        return self._run(r.float_or_none, "GEODIST", name, place1, place2, *w.given(unit))

    def geohash(self, name: Key, *values: Value) -> list[str | None]:
        """Returns the standard geohash strings of places.

        Runs `GEOHASH key [member...]`.

        Args:
            name: The key.
            *values: The members.

        Returns:
            For each, its geohash or None.
        """
        return self._run(r.texts, "GEOHASH", name, *values)

    def geopos(self, name: Key, *values: Value) -> list[tuple[float, float] | None]:
        """Returns the longitudes and latitudes of places.

        Runs `GEOPOS key [member...]`.

        Args:
            name: The key.
            *values: The members.

        Returns:
            For each, its longitude and latitude, or None.
        """
        return self._run(r.positions, "GEOPOS", name, *values)

    def georadius(self, name: Key, longitude: float, latitude: float, radius: float, unit: str | None = None, withdist: bool = False, withcoord: bool = False, withhash: bool = False, count: int | None = None, sort: str | None = None, store: Key | None = None, store_dist: Key | None = None, any: bool = False) -> list[Any] | int:
        """Returns or stores the places around a point.

        Runs `GEORADIUS key longitude latitude radius (M|KM|FT|MI) [WITHCOORD] [WITHDIST] [WITHHASH] [COUNT count [ANY]] [ASC|DESC] [STORE destination|STOREDIST destination]`.

        Args:
            name: The key.
            longitude: Of the centre, in degrees.
            latitude: Of the centre, in degrees.
            radius: The radius of a circle to search.
            unit: "m", "km", "mi" or "ft".
            withdist: Whether to give each place's distance.
            withcoord: Whether to give each place's position.
            withhash: Whether to give each place's score.
            count: The most places.
            sort: "ASC" for the nearest first, or "DESC".
            store: The key to store the result in, which is then not returned.
            store_dist: The key to store the places in, with their distances as scores.
            any: Whether any `count` places will do, and not only the nearest.

        Returns:
            The names, or for each a list of its name and what else was asked for. If they are stored, their number.
        """
        return self._run(r.places, "GEORADIUS", name, longitude, latitude, radius, unit or "M", *w.flag("WITHCOORD", withcoord), *w.flag("WITHDIST", withdist), *w.flag("WITHHASH", withhash), *w.option("COUNT", count), *w.flag("ANY", any), *w.given(sort), *w.option("STORE", store), *w.option("STOREDIST", store_dist))

    def georadius_ro(self, name: Key, longitude: float, latitude: float, radius: float, unit: str | None = None, withdist: bool = False, withcoord: bool = False, withhash: bool = False, count: int | None = None, sort: str | None = None, any: bool = False) -> list[Any]:
        """Returns the places around a point.

        Runs `GEORADIUS_RO key longitude latitude radius (M|KM|FT|MI) [WITHCOORD] [WITHDIST] [WITHHASH] [COUNT count [ANY]] [ASC|DESC]`.

        Args:
            name: The key.
            longitude: Of the centre, in degrees.
            latitude: Of the centre, in degrees.
            radius: The radius of a circle to search.
            unit: "m", "km", "mi" or "ft".
            withdist: Whether to give each place's distance.
            withcoord: Whether to give each place's position.
            withhash: Whether to give each place's score.
            count: The most places.
            sort: "ASC" for the nearest first, or "DESC".
            any: Whether any `count` places will do, and not only the nearest.

        Returns:
            The names, or for each a list of its name and what else was asked for. If they are stored, their number.
        """
        return self._run(r.places, "GEORADIUS_RO", name, longitude, latitude, radius, unit or "M", *w.flag("WITHCOORD", withcoord), *w.flag("WITHDIST", withdist), *w.flag("WITHHASH", withhash), *w.option("COUNT", count), *w.flag("ANY", any), *w.given(sort))

    def georadiusbymember(self, name: Key, member: Value, radius: float, unit: str | None = None, withdist: bool = False, withcoord: bool = False, withhash: bool = False, count: int | None = None, sort: str | None = None, store: Key | None = None, store_dist: Key | None = None, any: bool = False) -> list[Any] | int:
        """Returns or stores the places around a member.

        Runs `GEORADIUSBYMEMBER key member radius (M|KM|FT|MI) [WITHCOORD] [WITHDIST] [WITHHASH] [COUNT count [ANY]] [ASC|DESC] [STORE destination|STOREDIST destination]`.

        Args:
            name: The key.
            member: The member that is the centre.
            radius: The radius of a circle to search.
            unit: "m", "km", "mi" or "ft".
            withdist: Whether to give each place's distance.
            withcoord: Whether to give each place's position.
            withhash: Whether to give each place's score.
            count: The most places.
            sort: "ASC" for the nearest first, or "DESC".
            store: The key to store the result in, which is then not returned.
            store_dist: The key to store the places in, with their distances as scores.
            any: Whether any `count` places will do, and not only the nearest.

        Returns:
            The names, or for each a list of its name and what else was asked for. If they are stored, their number.
        """
        return self._run(r.places, "GEORADIUSBYMEMBER", name, member, radius, unit or "M", *w.flag("WITHCOORD", withcoord), *w.flag("WITHDIST", withdist), *w.flag("WITHHASH", withhash), *w.option("COUNT", count), *w.flag("ANY", any), *w.given(sort), *w.option("STORE", store), *w.option("STOREDIST", store_dist))

    def georadiusbymember_ro(self, name: Key, member: Value, radius: float, unit: str | None = None, withdist: bool = False, withcoord: bool = False, withhash: bool = False, count: int | None = None, sort: str | None = None, any: bool = False) -> list[Any]:
        """Returns the places around a member.

        Runs `GEORADIUSBYMEMBER_RO key member radius (M|KM|FT|MI) [WITHCOORD] [WITHDIST] [WITHHASH] [COUNT count [ANY]] [ASC|DESC]`.

        Args:
            name: The key.
            member: The member that is the centre.
            radius: The radius of a circle to search.
            unit: "m", "km", "mi" or "ft".
            withdist: Whether to give each place's distance.
            withcoord: Whether to give each place's position.
            withhash: Whether to give each place's score.
            count: The most places.
            sort: "ASC" for the nearest first, or "DESC".
            any: Whether any `count` places will do, and not only the nearest.

        Returns:
            The names, or for each a list of its name and what else was asked for. If they are stored, their number.
        """
        return self._run(r.places, "GEORADIUSBYMEMBER_RO", name, member, radius, unit or "M", *w.flag("WITHCOORD", withcoord), *w.flag("WITHDIST", withdist), *w.flag("WITHHASH", withhash), *w.option("COUNT", count), *w.flag("ANY", any), *w.given(sort))

    def geosearch(self, name: Key, member: Value | None = None, longitude: float | None = None, latitude: float | None = None, unit: str = "m", radius: float | None = None, width: float | None = None, height: float | None = None, sort: str | None = None, count: int | None = None, any: bool = False, withcoord: bool = False, withdist: bool = False, withhash: bool = False) -> list[Any]:
        """Returns the places in a circle or a box.

        Runs `GEOSEARCH key (FROMMEMBER member|FROMLONLAT longitude latitude) (BYRADIUS radius (M|KM|FT|MI)|BYBOX width height (M|KM|FT|MI)) [ASC|DESC] [COUNT count [ANY]] [WITHCOORD] [WITHDIST] [WITHHASH]`.

        Args:
            name: The key.
            member: The member that is the centre.
            longitude: Of the centre, in degrees.
            latitude: Of the centre, in degrees.
            unit: "m", "km", "mi" or "ft".
            radius: The radius of a circle to search.
            width: Of a box to search.
            height: Of a box to search.
            sort: "ASC" for the nearest first, or "DESC".
            count: The most places.
            any: Whether any `count` places will do, and not only the nearest.
            withcoord: Whether to give each place's position.
            withdist: Whether to give each place's distance.
            withhash: Whether to give each place's score.

        Returns:
            The names, or for each a list of its name and what else was asked for. If they are stored, their number.
        """
        return self._run(r.places, "GEOSEARCH", name, *w.area(member, longitude, latitude, unit, radius, width, height), *w.given(sort), *w.option("COUNT", count), *w.flag("ANY", any), *w.flag("WITHCOORD", withcoord), *w.flag("WITHDIST", withdist), *w.flag("WITHHASH", withhash))

    def geosearchstore(self, dest: Key, name: Key, member: Value | None = None, longitude: float | None = None, latitude: float | None = None, unit: str = "m", radius: float | None = None, width: float | None = None, height: float | None = None, sort: str | None = None, count: int | None = None, any: bool = False, storedist: bool = False) -> int:
        """Stores the places in a circle or a box, or their distances.

        Runs `GEOSEARCHSTORE destination source (FROMMEMBER member|FROMLONLAT longitude latitude) (BYRADIUS radius (M|KM|FT|MI)|BYBOX width height (M|KM|FT|MI)) [ASC|DESC] [COUNT count [ANY]] [STOREDIST]`.

        Args:
            dest: The key that gets the result, in place of what it held.
            name: The key.
            member: The member that is the centre.
            longitude: Of the centre, in degrees.
            latitude: Of the centre, in degrees.
            unit: "m", "km", "mi" or "ft".
            radius: The radius of a circle to search.
            width: Of a box to search.
            height: Of a box to search.
            sort: "ASC" for the nearest first, or "DESC".
            count: The most places.
            any: Whether any `count` places will do, and not only the nearest.
            storedist: Whether the scores are the distances.

        Returns:
            The number of members that were stored.
        """
        return self._run(None, "GEOSEARCHSTORE", dest, name, *w.area(member, longitude, latitude, unit, radius, width, height), *w.given(sort), *w.option("COUNT", count), *w.flag("ANY", any), *w.flag("STOREDIST", storedist))

    def get(self, name: Key) -> S | None:
        """Returns a string.

        Runs `GET key`.

        Args:
            name: The key.

        Returns:
            The string, or None if the key is missing.
        """
        return self._run(None, "GET", name)

    def getbit(self, name: Key, offset: int) -> int:
        """Returns a bit, which is zero past the end of the string.

        Runs `GETBIT key offset`.

        Args:
            name: The key.
            offset: The index of a bit.

        Returns:
            The bit.
        """
        return self._run(None, "GETBIT", name, offset)

    def getdel(self, name: Key) -> S | None:
        """Returns a string and deletes it.

        Runs `GETDEL key`.

        Args:
            name: The key.

        Returns:
            The string, or None if the key is missing.
        """
        return self._run(None, "GETDEL", name)

    def getex(self, name: Key, ex: Duration | None = None, px: Duration | None = None, exat: Moment | None = None, pxat: Moment | None = None, persist: bool = False) -> S | None:
        """Returns a string and changes its deadline.

        Runs `GETEX key [EX seconds|PX milliseconds|EXAT unix-seconds|PXAT unix-ms|PERSIST]`.

        Args:
            name: The key.
            ex: The seconds to live, or a timedelta.
            px: The milliseconds to live, or a timedelta.
            exat: When to expire, as a Unix time in seconds or a datetime.
            pxat: When to expire, as a Unix time in milliseconds or a datetime.
            persist: Whether to remove the deadline.

        Returns:
            The string, or None if the key is missing.
        """
        return self._run(None, "GETEX", name, *w.option("EX", w.seconds(ex)), *w.option("PX", w.milliseconds(px)), *w.option("EXAT", w.unix_seconds(exat)), *w.option("PXAT", w.unix_milliseconds(pxat)), *w.flag("PERSIST", persist))

    def getrange(self, key: Key, start: int, end: int) -> S:
        """Returns part of a string.

        Runs `GETRANGE key start end`.

        Args:
            key: The key.
            start: The first index. A negative one counts from the end.
            end: The last index, which is included. -1 is the end.

        Returns:
            That part of the string.
        """
        return self._run(None, "GETRANGE", key, start, end)

    def getset(self, name: Key, value: Value) -> S | None:
        """Stores a string and returns the one that it replaces.

        Runs `GETSET key value`.

        Args:
            name: The key.
            value: A string or a number.

        Returns:
            The old string, or None if the key was missing.
        """
        return self._run(None, "GETSET", name, value)

    def hdel(self, name: Key, *keys: Value) -> int:
        """Deletes fields, and returns how many were there.

        Runs `HDEL key field...`.

        Args:
            name: The key.
            *keys: The fields.

        Returns:
            How many were removed.
        """
        return self._run(None, "HDEL", name, *keys)

    def hexists(self, name: Key, key: Value) -> bool:
        """Says whether a hash has a field.

        Runs `HEXISTS key field`.

        Args:
            name: The key.
            key: The field.

        Returns:
            Whether the field exists.
        """
        return self._run(bool, "HEXISTS", name, key)

    def hexpire(self, name: Key, seconds: Duration, *fields: Value, nx: bool = False, xx: bool = False, gt: bool = False, lt: bool = False) -> list[int]:
        """Makes fields expire after some seconds.

        Runs `HEXPIRE key seconds [NX|XX|GT|LT] FIELDS numfields field...`.

        Args:
            name: The key.
            seconds: The seconds to live, or a timedelta.
            *fields: The fields.
            nx: Only if there is no deadline.
            xx: Only if there is a deadline.
            gt: Only if the new deadline is later.
            lt: Only if the new deadline is earlier.

        Returns:
            For each field, 1 if it was set, 0 if the condition failed, 2 if the field was deleted, or -2 if it is missing.
        """
        return self._run(None, "HEXPIRE", name, w.seconds(seconds), *w.flag("NX", nx), *w.flag("XX", xx), *w.flag("GT", gt), *w.flag("LT", lt), "FIELDS", *w.counted(fields, 1))

    def hexpireat(self, name: Key, unix_time_seconds: Moment, *fields: Value, nx: bool = False, xx: bool = False, gt: bool = False, lt: bool = False) -> list[int]:
        """Makes fields expire at a Unix time in seconds.

        Runs `HEXPIREAT key unix-seconds [NX|XX|GT|LT] FIELDS numfields field...`.

        Args:
            name: The key.
            unix_time_seconds: When to expire, as a Unix time in seconds or a datetime.
            *fields: The fields.
            nx: Only if there is no deadline.
            xx: Only if there is a deadline.
            gt: Only if the new deadline is later.
            lt: Only if the new deadline is earlier.

        Returns:
            For each field, 1 if it was set, 0 if the condition failed, 2 if the field was deleted, or -2 if it is missing.
        """
        return self._run(None, "HEXPIREAT", name, w.unix_seconds(unix_time_seconds), *w.flag("NX", nx), *w.flag("XX", xx), *w.flag("GT", gt), *w.flag("LT", lt), "FIELDS", *w.counted(fields, 1))

    def hexpiretime(self, key: Key, *fields: Value) -> list[int]:
        """Returns the deadlines of fields as Unix times in seconds.

        Runs `HEXPIRETIME key FIELDS numfields field...`.

        Args:
            key: The key.
            *fields: The fields.

        Returns:
            For each field, the time, or -1 if it has no deadline, or -2 if it is missing.
        """
        return self._run(None, "HEXPIRETIME", key, "FIELDS", *w.counted(fields, 1))

    def hget(self, name: Key, key: Value) -> S | None:
        """Returns the value of a field.

        Runs `HGET key field`.

        Args:
            name: The key.
            key: The field.

        Returns:
            The value, or None if the field is missing.
        """
        return self._run(None, "HGET", name, key)

    def hgetall(self, name: Key) -> dict[S, S]:
        """Returns all fields with their values.

        Runs `HGETALL key`.

        Args:
            name: The key.

        Returns:
            The fields, with their values.
        """
        return self._run(None, "HGETALL", name)

    def hgetdel(self, name: Key, *keys: Value) -> list[S | None]:
        """Returns the values of fields and deletes them.

        Runs `HGETDEL key FIELDS numfields field...`.

        Args:
            name: The key.
            *keys: The fields.

        Returns:
            For each field, its value or None.
        """
        return self._run(None, "HGETDEL", name, "FIELDS", *w.counted(keys, 1))

    def hgetex(self, name: Key, *keys: Value, ex: Duration | None = None, px: Duration | None = None, exat: Moment | None = None, pxat: Moment | None = None, persist: bool = False) -> list[S | None]:
        """Returns the values of fields and changes their deadlines.

        Runs `HGETEX key [EX seconds|PX milliseconds|EXAT unix-seconds|PXAT unix-ms|PERSIST] FIELDS numfields field...`.

        Args:
            name: The key.
            *keys: The fields.
            ex: The seconds to live, or a timedelta.
            px: The milliseconds to live, or a timedelta.
            exat: When to expire, as a Unix time in seconds or a datetime.
            pxat: When to expire, as a Unix time in milliseconds or a datetime.
            persist: Whether to remove the deadline.

        Returns:
            For each field, its value or None.
        """
        return self._run(None, "HGETEX", name, *w.option("EX", w.seconds(ex)), *w.option("PX", w.milliseconds(px)), *w.option("EXAT", w.unix_seconds(exat)), *w.option("PXAT", w.unix_milliseconds(pxat)), *w.flag("PERSIST", persist), "FIELDS", *w.counted(keys, 1))

    def hincrby(self, name: Key, key: Value, amount: int = 1) -> int:
        """Adds to the integer in a field, which starts at zero.

        Runs `HINCRBY key field increment`.

        Args:
            name: The key.
            key: The field.
            amount: How much to add.

        Returns:
            The new value.
        """
        return self._run(None, "HINCRBY", name, key, amount)

    def hincrbyfloat(self, name: Key, key: Value, amount: float = 1.0) -> float:
        """Adds to the decimal number in a field, which starts at zero.

        Runs `HINCRBYFLOAT key field increment`.

        Args:
            name: The key.
            key: The field.
            amount: How much to add.

        Returns:
            The new value.
        """
        return self._run(float, "HINCRBYFLOAT", name, key, amount)

    def hkeys(self, name: Key) -> list[S]:
        """Returns the names of all fields.

        Runs `HKEYS key`.

        Args:
            name: The key.

        Returns:
            The fields.
        """
        return self._run(None, "HKEYS", name)

    def hlen(self, name: Key) -> int:
        """Returns how many fields a hash has.

        Runs `HLEN key`.

        Args:
            name: The key.

        Returns:
            The number of fields.
        """
        return self._run(None, "HLEN", name)

    def hmget(self, name: Key, keys: Value | Iterable[Value], *args: Value) -> list[S | None]:
        """Returns the values of several fields, with null for a missing one.

        Runs `HMGET key field...`.

        Args:
            name: The key.
            keys: The fields.
            *args: More of the same.

        Returns:
            For each field, its value or None.
        """
        return self._run(None, "HMGET", name, *w.many(keys, *args))

    def hmset(self, name: Key, mapping: Fields) -> bool:
        """Sets fields.

        Runs `HMSET key (field value)...`.

        Args:
            name: The key.
            mapping: Fields, with their values.

        Returns:
            True.
        """
        return self._run(bool, "HMSET", name, *w.pairs(mapping))

    def hpersist(self, name: Key, *fields: Value) -> list[int]:
        """Takes away the deadlines of fields.

        Runs `HPERSIST key FIELDS numfields field...`.

        Args:
            name: The key.
            *fields: The fields.

        Returns:
            For each field, 1 if its deadline was removed, -1 if it had none, or -2 if it is missing.
        """
        return self._run(None, "HPERSIST", name, "FIELDS", *w.counted(fields, 1))

    def hpexpire(self, name: Key, milliseconds: Duration, *fields: Value, nx: bool = False, xx: bool = False, gt: bool = False, lt: bool = False) -> list[int]:
        """Makes fields expire after some milliseconds.

        Runs `HPEXPIRE key milliseconds [NX|XX|GT|LT] FIELDS numfields field...`.

        Args:
            name: The key.
            milliseconds: The milliseconds to live, or a timedelta.
            *fields: The fields.
            nx: Only if there is no deadline.
            xx: Only if there is a deadline.
            gt: Only if the new deadline is later.
            lt: Only if the new deadline is earlier.

        Returns:
            For each field, 1 if it was set, 0 if the condition failed, 2 if the field was deleted, or -2 if it is missing.
        """
        return self._run(None, "HPEXPIRE", name, w.milliseconds(milliseconds), *w.flag("NX", nx), *w.flag("XX", xx), *w.flag("GT", gt), *w.flag("LT", lt), "FIELDS", *w.counted(fields, 1))

    def hpexpireat(self, name: Key, unix_time_milliseconds: Moment, *fields: Value, nx: bool = False, xx: bool = False, gt: bool = False, lt: bool = False) -> list[int]:
        """Makes fields expire at a Unix time in milliseconds.

        Runs `HPEXPIREAT key unix-ms [NX|XX|GT|LT] FIELDS numfields field...`.

        Args:
            name: The key.
            unix_time_milliseconds: When to expire, as a Unix time in milliseconds or a datetime.
            *fields: The fields.
            nx: Only if there is no deadline.
            xx: Only if there is a deadline.
            gt: Only if the new deadline is later.
            lt: Only if the new deadline is earlier.

        Returns:
            For each field, 1 if it was set, 0 if the condition failed, 2 if the field was deleted, or -2 if it is missing.
        """
        return self._run(None, "HPEXPIREAT", name, w.unix_milliseconds(unix_time_milliseconds), *w.flag("NX", nx), *w.flag("XX", xx), *w.flag("GT", gt), *w.flag("LT", lt), "FIELDS", *w.counted(fields, 1))

    def hpexpiretime(self, key: Key, *fields: Value) -> list[int]:
        """Returns the deadlines of fields as Unix times in milliseconds.

        Runs `HPEXPIRETIME key FIELDS numfields field...`.

        Args:
            key: The key.
            *fields: The fields.

        Returns:
            For each field, the time, or -1 if it has no deadline, or -2 if it is missing.
        """
        return self._run(None, "HPEXPIRETIME", key, "FIELDS", *w.counted(fields, 1))

    def hpttl(self, key: Key, *fields: Value) -> list[int]:
        """Returns the milliseconds that fields have left.

        Runs `HPTTL key FIELDS numfields field...`.

        Args:
            key: The key.
            *fields: The fields.

        Returns:
            For each field, the time, or -1 if it has no deadline, or -2 if it is missing.
        """
        return self._run(None, "HPTTL", key, "FIELDS", *w.counted(fields, 1))

    @overload
    def hrandfield(self, key: Key, count: None = None, withvalues: bool = False) -> S | None: ...
    @overload
    def hrandfield(self, key: Key, count: int, withvalues: bool = False) -> list[S]: ...
    @overload
    def hrandfield(self, key: Key, count: int | None = None, withvalues: bool = False) -> list[S] | S | None: ...
    def hrandfield(self, key: Key, count: int | None = None, withvalues: bool = False) -> Any:
        """Returns random fields, which may repeat if the count is negative.

        Runs `HRANDFIELD key [count [WITHVALUES]]`.

        Args:
            key: The key.
            count: How many different ones to pick. If negative, exactly that many, which may repeat.
            withvalues: Whether each field is followed by its value.

        Returns:
            One, or None if the key is missing. If a number was asked for, a list.
        """
        return self._run(r.flat if withvalues else None, "HRANDFIELD", key, *w.given(count), *w.flag("WITHVALUES", withvalues))

    @overload
    def hscan(self, name: Key, cursor: int = 0, match: Key | None = None, count: int | None = None, no_values: Literal[False] | None = None) -> tuple[int, dict[S, S]]: ...
    @overload
    def hscan(self, name: Key, cursor: int = 0, match: Key | None = None, count: int | None = None, *, no_values: Literal[True]) -> tuple[int, list[S]]: ...
    @overload
    def hscan(self, name: Key, cursor: int = 0, match: Key | None = None, count: int | None = None, no_values: bool | None = None) -> tuple[int, list[S]] | tuple[int, dict[S, S]]: ...
    def hscan(self, name: Key, cursor: int = 0, match: Key | None = None, count: int | None = None, no_values: bool | None = None) -> Any:
        """Returns the fields of a hash, a page at a time.

        Runs `HSCAN key cursor [MATCH pattern] [COUNT count] [NOVALUES]`.

        Args:
            name: The key.
            cursor: 0 to begin, and then what the last call returned.
            match: A pattern with `*`, `?` and `[...]` that the names must match.
            count: About how many to look at.
            no_values: Whether to leave the values out.

        Returns:
            The next cursor, which is 0 at the end, and a dict, or with `no_values` a list of fields.
        """
        return self._run(r.page if no_values else r.hash_page, "HSCAN", name, cursor, *w.option("MATCH", match), *w.option("COUNT", count), *w.flag("NOVALUES", no_values))

    def hset(self, name: Key, key: Value | None = None, value: Value | None = None, mapping: Fields | None = None, items: Iterable[Value] | None = None) -> int:
        """Sets fields, and returns how many were new.

        Runs `HSET key (field value)...`.

        Args:
            name: The key.
            key: The field.
            value: A string or a number.
            mapping: Fields, with their values.
            items: Fields and their values, in turn.

        Returns:
            How many were new.
        """
        return self._run(None, "HSET", name, *w.fields(key, value, mapping, items))

    def hsetex(self, name: Key, key: Value | None = None, value: Value | None = None, mapping: Fields | None = None, items: Iterable[Value] | None = None, ex: Duration | None = None, px: Duration | None = None, exat: Moment | None = None, pxat: Moment | None = None, data_persist_option: Enum | str | None = None, keepttl: bool = False) -> int:
        """Sets fields with one deadline, optionally only if none or all of them exist.

        Runs `HSETEX key [FNX|FXX] [EX seconds|PX milliseconds|EXAT unix-seconds|PXAT unix-ms|KEEPTTL] FIELDS numfields (field value)...`.

        Args:
            name: The key.
            key: The field.
            value: A string or a number.
            mapping: Fields, with their values.
            items: Fields and their values, in turn.
            ex: The seconds to live, or a timedelta.
            px: The milliseconds to live, or a timedelta.
            exat: When to expire, as a Unix time in seconds or a datetime.
            pxat: When to expire, as a Unix time in milliseconds or a datetime.
            data_persist_option: "FNX" to write only if none of the fields exists, or "FXX" only if all do.
            keepttl: Whether to keep the deadline that is there.

        Returns:
            1 if it was stored, or else 0.
        """
        return self._run(None, "HSETEX", name, *w.given(data_persist_option), *w.deadline(ex, px, exat, pxat), *w.flag("KEEPTTL", keepttl), "FIELDS", *w.counted(w.fields(key, value, mapping, items), 2))

    def hsetnx(self, name: Key, key: Value, value: Value) -> int:
        """Sets a field unless it exists.

        Runs `HSETNX key field value`.

        Args:
            name: The key.
            key: The field.
            value: A string or a number.

        Returns:
            1 if it was stored, or else 0.
        """
        return self._run(None, "HSETNX", name, key, value)

    def hstrlen(self, name: Key, key: Value) -> int:
        """Returns the length of a field's value in bytes.

        Runs `HSTRLEN key field`.

        Args:
            name: The key.
            key: The field.

        Returns:
            The length, which is 0 if it is missing.
        """
        return self._run(None, "HSTRLEN", name, key)

    def httl(self, key: Key, *fields: Value) -> list[int]:
        """Returns the seconds that fields have left.

        Runs `HTTL key FIELDS numfields field...`.

        Args:
            key: The key.
            *fields: The fields.

        Returns:
            For each field, the time, or -1 if it has no deadline, or -2 if it is missing.
        """
        return self._run(None, "HTTL", key, "FIELDS", *w.counted(fields, 1))

    def hvals(self, name: Key) -> list[S]:
        """Returns the values of all fields.

        Runs `HVALS key`.

        Args:
            name: The key.

        Returns:
            The values.
        """
        return self._run(None, "HVALS", name)

    def incr(self, name: Key, amount: int = 1) -> int:
        """Adds to an integer, which starts at zero.

        Runs `INCRBY key increment`.

        Args:
            name: The key.
            amount: How much to add.

        Returns:
            The new value.
        """
        return self._run(None, "INCRBY", name, amount)

    def incrby(self, name: Key, amount: int = 1) -> int:
        """Adds to an integer, which starts at zero.

        Runs `INCRBY key increment`.

        Args:
            name: The key.
            amount: How much to add.

        Returns:
            The new value.
        """
        return self._run(None, "INCRBY", name, amount)

    def incrbyfloat(self, name: Key, amount: float = 1.0) -> float:
        """Adds to a decimal number, which starts at zero.

        Runs `INCRBYFLOAT key increment`.

        Args:
            name: The key.
            amount: How much to add.

        Returns:
            The new value.
        """
        return self._run(float, "INCRBYFLOAT", name, amount)

    def increx(self, name: Key, *, byfloat: Value | None = None, byint: Value | None = None, lbound: Value | None = None, ubound: Value | None = None, saturate: bool = False, ex: Duration | None = None, px: Duration | None = None, exat: Moment | None = None, pxat: Moment | None = None, persist: bool = False, enx: bool = False) -> list[Any]:
        """Adds to a number within bounds, and returns the number and what was added.

        Runs `INCREX key [BYFLOAT increment|BYINT increment] [SATURATE] [LBOUND lowerbound] [UBOUND upperbound] [EX seconds|PX milliseconds|EXAT unix-seconds|PXAT unix-ms|PERSIST] [ENX]`.

        Args:
            name: The key.
            byfloat: What to add. It is 1 if neither is given.
            byint: What to add. It is 1 if neither is given.
            lbound: A bound that the result must not pass.
            ubound: A bound that the result must not pass.
            saturate: Whether to stop at a bound. Nothing is added otherwise.
            ex: The seconds to live, or a timedelta.
            px: The milliseconds to live, or a timedelta.
            exat: When to expire, as a Unix time in seconds or a datetime.
            pxat: When to expire, as a Unix time in milliseconds or a datetime.
            persist: Whether to remove the deadline.
            enx: Whether a deadline that the key has stays.

        Returns:
            The reply of INCREX.
        """
        return self._run(None, "INCREX", name, *w.option("BYFLOAT", byfloat), *w.option("BYINT", byint), *w.option("LBOUND", lbound), *w.option("UBOUND", ubound), *w.flag("SATURATE", saturate), *w.deadline(ex, px, exat, pxat), *w.flag("PERSIST", persist), *w.flag("ENX", enx))

    def info(self, section: str | None = None, *args: str) -> dict[str, Any]:
        """Returns facts and counters about the server.

        Runs `INFO [section...]`.

        Args:
            section: The section, such as "memory".
            *args: More of the same.

        Returns:
            The facts, by name.
        """
        return self._run(r.info, "INFO", *w.given(section), *args)

    def keys(self, pattern: Key = "*") -> list[S]:
        """Returns every key that matches a pattern.

        Runs `KEYS pattern`.

        Args:
            pattern: A pattern with `*`, `?` and `[...]` that the names must match.

        Returns:
            The keys that match, in no order.
        """
        return self._run(None, "KEYS", pattern)

    def lastsave(self) -> datetime:
        """Returns the Unix time of the last save that succeeded.

        Runs `LASTSAVE`.

        Returns:
            When the last snapshot ended.
        """
        return self._run(datetime.fromtimestamp, "LASTSAVE")

    def lcs(self, key1: Key, key2: Key, len: bool = False, idx: bool = False, minmatchlen: int = 0, withmatchlen: bool = False) -> S | int | list[Any]:
        """Finds the longest common subsequence of two strings.

        Runs `LCS key1 key2 [LEN] [IDX] [MINMATCHLEN length] [WITHMATCHLEN]`.

        Args:
            key1: The key of a string.
            key2: The key of a string.
            len: Whether to return only the length.
            idx: Whether to return the positions of the matches.
            minmatchlen: With `idx`, the shortest match to list.
            withmatchlen: With `idx`, whether to give each match's length.

        Returns:
            The common string, or its length with `len`, or the matches with `idx`.
        """
        return self._run(r.flat_map, "LCS", key1, key2, *w.flag("LEN", len), *w.flag("IDX", idx), *w.option("MINMATCHLEN", minmatchlen), *w.flag("WITHMATCHLEN", withmatchlen))

    def lindex(self, name: Key, index: int) -> S | None:
        """Returns the element of a list at an index.

        Runs `LINDEX key index`.

        Args:
            name: The key.
            index: The position. A negative one counts from the end.

        Returns:
            The element, or None if there is none there.
        """
        return self._run(None, "LINDEX", name, index)

    def linsert(self, name: Key, where: str, refvalue: Value, value: Value) -> int:
        """Adds an element next to the first one that equals the pivot.

        Runs `LINSERT key (BEFORE|AFTER) pivot element`.

        Args:
            name: The key.
            where: "BEFORE" or "AFTER".
            refvalue: The element to insert next to.
            value: The element.

        Returns:
            The new length, or -1 if `refvalue` is not found, or 0 if the key is missing.
        """
        return self._run(None, "LINSERT", name, where, refvalue, value)

    def llen(self, name: Key) -> int:
        """Returns the length of a list.

        Runs `LLEN key`.

        Args:
            name: The key.

        Returns:
            The length, which is 0 if it is missing.
        """
        return self._run(None, "LLEN", name)

    def lmove(self, first_list: Key, second_list: Key, src: str = "LEFT", dest: str = "RIGHT") -> S | None:
        """Pops an element from one list, pushes it onto another, and returns it.

        Runs `LMOVE source destination (LEFT|RIGHT) (LEFT|RIGHT)`.

        Args:
            first_list: The key to take from.
            second_list: The key to put into.
            src: The end to take from: "LEFT" or "RIGHT".
            dest: The end to put at: "LEFT" or "RIGHT".

        Returns:
            The element, or None if there was none.
        """
        return self._run(None, "LMOVE", first_list, second_list, src, dest)

    def lmpop(self, num_keys: int, *args: Key, direction: str, count: int = 1) -> list[Any] | None:
        """Pops elements from the first of several lists that has any.

        Runs `LMPOP numkeys key... (LEFT|RIGHT) [COUNT count]`.

        Args:
            num_keys: How many of the arguments that follow are keys.
            *args: The keys.
            direction: The end to take from: "LEFT" or "RIGHT".
            count: The most to take.

        Returns:
            The key and a list of its elements, or None if there were none.
        """
        return self._run(None, "LMPOP", num_keys, *args, direction, *w.option("COUNT", count))

    @overload
    def lpop(self, name: Key, count: None = None) -> S | None: ...
    @overload
    def lpop(self, name: Key, count: int) -> list[S] | None: ...
    @overload
    def lpop(self, name: Key, count: int | None = None) -> list[S] | S | None: ...
    def lpop(self, name: Key, count: int | None = None) -> Any:
        """Removes and returns the first elements of a list.

        Runs `LPOP key [count]`.

        Args:
            name: The key.
            count: The most to take.

        Returns:
            The element, or with `count` a list of them. None if the key is missing.
        """
        return self._run(None, "LPOP", name, *w.given(count))

    @overload
    def lpos(self, name: Key, value: Value, rank: int | None = None, count: None = None, maxlen: int | None = None) -> int | None: ...
    @overload
    def lpos(self, name: Key, value: Value, rank: int | None = None, *, count: int, maxlen: int | None = None) -> list[int]: ...
    @overload
    def lpos(self, name: Key, value: Value, rank: int | None = None, count: int | None = None, maxlen: int | None = None) -> list[int] | int | None: ...
    def lpos(self, name: Key, value: Value, rank: int | None = None, count: int | None = None, maxlen: int | None = None) -> Any:
        """Returns the indexes at which a list has an element.

        Runs `LPOS key element [RANK rank] [COUNT num-matches] [MAXLEN len]`.

        Args:
            name: The key.
            value: The element.
            rank: Which match to begin with. A negative one searches from the end.
            count: How many matches to return, or 0 for all.
            maxlen: The most elements to look at.

        Returns:
            The index or None, or with `count` a list of indexes.
        """
        return self._run(None, "LPOS", name, value, *w.option("RANK", rank), *w.option("COUNT", count), *w.option("MAXLEN", maxlen))

    def lpush(self, name: Key, *values: Value) -> int:
        """Adds elements to the front of a list, one by one, and returns its length.

        Runs `LPUSH key element...`.

        Args:
            name: The key.
            *values: The elements, which are pushed one by one.

        Returns:
            The list's new length.
        """
        return self._run(None, "LPUSH", name, *values)

    def lpushx(self, name: Key, *values: Value) -> int:
        """As LPUSH, but only if the list exists.

        Runs `LPUSHX key element...`.

        Args:
            name: The key.
            *values: The elements, which are pushed one by one.

        Returns:
            The list's new length.
        """
        return self._run(None, "LPUSHX", name, *values)

    def lrange(self, name: Key, start: int, end: int) -> list[S]:
        """Returns the elements of a list between two indexes.

        Runs `LRANGE key start stop`.

        Args:
            name: The key.
            start: The first index. A negative one counts from the end.
            end: The last index, which is included. -1 is the end.

        Returns:
            The elements.
        """
        return self._run(None, "LRANGE", name, start, end)

    def lrem(self, name: Key, count: int, value: Value) -> int:
        """Removes an element so many times: from the back if negative, everywhere if 0.

        Runs `LREM key count element`.

        Args:
            name: The key.
            count: How many to remove from the start, or if negative from the end, or 0 for all.
            value: The element.

        Returns:
            How many were removed.
        """
        return self._run(None, "LREM", name, count, value)

    def lset(self, name: Key, index: int, value: Value) -> bool:
        """Replaces the element of a list at an index.

        Runs `LSET key index element`.

        Args:
            name: The key.
            index: The position. A negative one counts from the end.
            value: The element.

        Returns:
            True.
        """
        return self._run(bool, "LSET", name, index, value)

    def ltrim(self, name: Key, start: int, end: int) -> bool:
        """Keeps only the elements of a list between two indexes.

        Runs `LTRIM key start stop`.

        Args:
            name: The key.
            start: The first index. A negative one counts from the end.
            end: The last index, which is included. -1 is the end.

        Returns:
            True.
        """
        return self._run(bool, "LTRIM", name, start, end)

    def memory_usage(self, key: Key, samples: int | None = None) -> int | None:
        """Returns the bytes that a key and its value take. Nothing needs sampling.

        Runs `MEMORY USAGE key [SAMPLES count]`.

        Args:
            key: The key.
            samples: How many elements to measure, or 0 for all.

        Returns:
            The bytes, or None if the key is missing.
        """
        return self._run(None, "MEMORY", "USAGE", key, *w.option("SAMPLES", samples))

    def mget(self, keys: Key | Iterable[Key], *args: Key) -> list[S | None]:
        """Returns several strings, with null for a key that holds none.

        Runs `MGET key...`.

        Args:
            keys: The keys.
            *args: More of the same.

        Returns:
            For each key, its string or None.
        """
        return self._run(None, "MGET", *w.many(keys, *args))

    def move(self, name: Key, db: int) -> bool:
        """Moves a key to another database, unless that has one of its name.

        Runs `MOVE key db`.

        Args:
            name: The key.
            db: The number of the database to put it in.

        Returns:
            Whether it was done.
        """
        return self._run(bool, "MOVE", name, db)

    def mset(self, mapping: Fields) -> bool:
        """Stores several strings at once.

        Runs `MSET (key value)...`.

        Args:
            mapping: The keys, with their values.

        Returns:
            True.
        """
        return self._run(bool, "MSET", *w.pairs(mapping))

    def msetex(self, mapping: Fields, data_persist_option: Enum | str | None = None, ex: Duration | None = None, px: Duration | None = None, exat: Moment | None = None, pxat: Moment | None = None, keepttl: bool = False) -> int:
        """Stores several strings with one deadline.

        Runs `MSETEX numkeys (key value)... [NX|XX] [EX seconds|PX milliseconds|EXAT unix-seconds|PXAT unix-ms|KEEPTTL]`.

        Args:
            mapping: The keys, with their values.
            data_persist_option: "NX" to write only if none of the keys exists, or "XX" only if all do.
            ex: The seconds to live, or a timedelta.
            px: The milliseconds to live, or a timedelta.
            exat: When to expire, as a Unix time in seconds or a datetime.
            pxat: When to expire, as a Unix time in milliseconds or a datetime.
            keepttl: Whether to keep the deadline that is there.

        Returns:
            1 if it was stored, or else 0.
        """
        return self._run(None, "MSETEX", *w.counted(w.pairs(mapping), 2), *w.given(data_persist_option), *w.option("EX", w.seconds(ex)), *w.option("PX", w.milliseconds(px)), *w.option("EXAT", w.unix_seconds(exat)), *w.option("PXAT", w.unix_milliseconds(pxat)), *w.flag("KEEPTTL", keepttl))

    def msetnx(self, mapping: Fields) -> bool:
        """Stores several strings, unless any of the keys exists.

        Runs `MSETNX (key value)...`.

        Args:
            mapping: The keys, with their values.

        Returns:
            Whether it was stored.
        """
        return self._run(bool, "MSETNX", *w.pairs(mapping))

    def object(self, infotype: str, key: Key) -> S | int | None:
        """A group of subcommands.

        Runs `OBJECT`.

        Args:
            infotype: "encoding", "freq", "idletime" or "refcount".
            key: The key.

        Returns:
            An encoding's name or a number, or None if the key is missing.
        """
        return self._run(None, "OBJECT", infotype, key)

    def persist(self, name: Key) -> bool:
        """Takes away the deadline of a key.

        Runs `PERSIST key`.

        Args:
            name: The key.

        Returns:
            Whether there was a deadline to remove.
        """
        return self._run(bool, "PERSIST", name)

    def pexpire(self, name: Key, time: Duration, nx: bool = False, xx: bool = False, gt: bool = False, lt: bool = False) -> bool:
        """Makes a key expire after some milliseconds.

        Runs `PEXPIRE key milliseconds [NX|XX|GT|LT]`.

        Args:
            name: The key.
            time: The milliseconds to live, or a timedelta.
            nx: Only if there is no deadline.
            xx: Only if there is a deadline.
            gt: Only if the new deadline is later.
            lt: Only if the new deadline is earlier.

        Returns:
            Whether the deadline was set.
        """
        return self._run(bool, "PEXPIRE", name, w.milliseconds(time), *w.flag("NX", nx), *w.flag("XX", xx), *w.flag("GT", gt), *w.flag("LT", lt))

    def pexpireat(self, name: Key, when: Moment, nx: bool = False, xx: bool = False, gt: bool = False, lt: bool = False) -> bool:
        """Makes a key expire at a Unix time in milliseconds.

        Runs `PEXPIREAT key unix-ms [NX|XX|GT|LT]`.

        Args:
            name: The key.
            when: When to expire, as a Unix time in milliseconds or a datetime.
            nx: Only if there is no deadline.
            xx: Only if there is a deadline.
            gt: Only if the new deadline is later.
            lt: Only if the new deadline is earlier.

        Returns:
            Whether the deadline was set.
        """
        return self._run(bool, "PEXPIREAT", name, w.unix_milliseconds(when), *w.flag("NX", nx), *w.flag("XX", xx), *w.flag("GT", gt), *w.flag("LT", lt))

    def pexpiretime(self, key: Key) -> int:
        """Returns the deadline of a key as a Unix time in milliseconds.

        Runs `PEXPIRETIME key`.

        Args:
            key: The key.

        Returns:
            The Unix time, or -1 if there is no deadline, or -2 if the key is missing.
        """
        return self._run(None, "PEXPIRETIME", key)

    def pfadd(self, name: Key, *values: Value) -> int:
        """Adds elements to a HyperLogLog, and says whether that changed it.

        Runs `PFADD key [element]...`.

        Args:
            name: The key.
            *values: The items to count.

        Returns:
            1 if the estimate may have changed, or else 0.
        """
        return self._run(None, "PFADD", name, *values)

    def pfcount(self, *sources: Key) -> int:
        """Estimates the number of distinct elements in the union of some HyperLogLogs.

        Runs `PFCOUNT key...`.

        Args:
            *sources: The keys of HyperLogLogs.

        Returns:
            The estimated number of different items.
        """
        return self._run(None, "PFCOUNT", *sources)

    def pfdebug(self, mode: str, name: Key) -> Any:
        """Shows the registers or the encoding of a HyperLogLog, or makes it dense.

        Runs `PFDEBUG (GETREG|DECODE|ENCODING|TODENSE) key`.

        Args:
            mode: The command's mode.
            name: The key.

        Returns:
            The reply of PFDEBUG.
        """
        return self._run(None, "PFDEBUG", mode, name)

    def pfmerge(self, dest: Key, *sources: Key) -> bool:
        """Adds the elements of some HyperLogLogs to another.

        Runs `PFMERGE destination [source]...`.

        Args:
            dest: The key that gets the result, in place of what it held.
            *sources: The keys of HyperLogLogs.

        Returns:
            True.
        """
        return self._run(bool, "PFMERGE", dest, *sources)

    def pfselftest(self) -> Any:
        """Checks the encodings and the accuracy of HyperLogLogs on this machine.

        Runs `PFSELFTEST`.

        Returns:
            The reply of PFSELFTEST.
        """
        return self._run(None, "PFSELFTEST")

    def ping(self) -> bool:
        """Returns PONG, or the message.

        Runs `PING [message]`.

        Returns:
            True.
        """
        return self._run(bool, "PING")

    def psetex(self, name: Key, time_ms: Duration, value: Value) -> bool:
        """Stores a string that expires after some milliseconds.

        Runs `PSETEX key milliseconds value`.

        Args:
            name: The key.
            time_ms: The milliseconds to live, or a timedelta.
            value: A string or a number.

        Returns:
            True.
        """
        return self._run(bool, "PSETEX", name, w.milliseconds(time_ms), value)

    def pttl(self, name: Key) -> int:
        """Returns the milliseconds that a key has left.

        Runs `PTTL key`.

        Args:
            name: The key.

        Returns:
            The milliseconds left, or -1 if there is no deadline, or -2 if the key is missing.
        """
        return self._run(None, "PTTL", name)

    def publish(self, channel: Value, message: Value) -> int:
        """Sends a message to a channel, and counts its deliveries.

        Runs `PUBLISH channel message`.

        Args:
            channel: The channel.
            message: A string or a number.

        Returns:
            How many subscribers got it.
        """
        return self._run(None, "PUBLISH", channel, message)

    def pubsub_channels(self, pattern: Key = "*") -> list[S]:
        """Lists the channels that have subscribers.

        Runs `PUBSUB CHANNELS [pattern]`.

        Args:
            pattern: A pattern with `*`, `?` and `[...]` that the names must match.

        Returns:
            The channels that have subscribers.
        """
        return self._run(None, "PUBSUB", "CHANNELS", pattern)

    def pubsub_numpat(self) -> int:
        """Counts the patterns that have subscribers.

        Runs `PUBSUB NUMPAT`.

        Returns:
            The number of patterns.
        """
        return self._run(None, "PUBSUB", "NUMPAT")

    def pubsub_numsub(self, *args: Value) -> list[tuple[S, int]]:
        """Counts the subscribers of channels.

        Runs `PUBSUB NUMSUB [channel...]`.

        Args:
            *args: The channels.

        Returns:
            Pairs of a channel and its number of subscribers.
        """
        return self._run(r.pairs, "PUBSUB", "NUMSUB", *args)

    def pubsub_shardchannels(self, pattern: Key = "*") -> list[S]:
        """Lists the shard channels that have subscribers.

        Runs `PUBSUB SHARDCHANNELS [pattern]`.

        Args:
            pattern: A pattern with `*`, `?` and `[...]` that the names must match.

        Returns:
            The channels that have subscribers.
        """
        return self._run(None, "PUBSUB", "SHARDCHANNELS", pattern)

    def pubsub_shardnumsub(self, *args: Value) -> list[tuple[S, int]]:
        """Counts the subscribers of shard channels.

        Runs `PUBSUB SHARDNUMSUB [shardchannel...]`.

        Args:
            *args: The channels.

        Returns:
            Pairs of a channel and its number of subscribers.
        """
        return self._run(r.pairs, "PUBSUB", "SHARDNUMSUB", *args)

    def randomkey(self) -> S | None:
        """Returns a random key.

        Runs `RANDOMKEY`.

        Returns:
            A key, or None if there is none.
        """
        return self._run(None, "RANDOMKEY")

    def rename(self, src: Key, dst: Key) -> bool:
        """Renames a key, replacing any with the new name.

        Runs `RENAME key newkey`.

        Args:
            src: The key to take from.
            dst: The key to put into.

        Returns:
            True.
        """
        return self._run(bool, "RENAME", src, dst)

    def renamenx(self, src: Key, dst: Key) -> bool:
        """Renames a key unless the new name is taken.

        Runs `RENAMENX key newkey`.

        Args:
            src: The key to take from.
            dst: The key to put into.

        Returns:
            Whether it was done.
        """
        return self._run(bool, "RENAMENX", src, dst)

    def restore(self, name: Key, ttl: int, value: Value, replace: bool = False, absttl: bool = False, idletime: Duration | None = None, frequency: int | None = None) -> S:
        """Makes a key from what DUMP returned.

        Runs `RESTORE key ttl payload [REPLACE] [ABSTTL] [IDLETIME seconds|FREQ frequency]`.

        Args:
            name: The key.
            ttl: The milliseconds to live, or 0 for ever.
            value: What `dump` returned.
            replace: Whether to overwrite what is there.
            absttl: Whether `ttl` is a Unix time in milliseconds.
            idletime: The seconds for which the key counts as unused.
            frequency: The key's count of uses, for eviction.

        Returns:
            "OK".
        """
        return self._run(None, "RESTORE", name, ttl, value, *w.flag("REPLACE", replace), *w.flag("ABSTTL", absttl), *w.option("IDLETIME", w.seconds(idletime)), *w.option("FREQ", frequency))

    @overload
    def rpop(self, name: Key, count: None = None) -> S | None: ...
    @overload
    def rpop(self, name: Key, count: int) -> list[S] | None: ...
    @overload
    def rpop(self, name: Key, count: int | None = None) -> list[S] | S | None: ...
    def rpop(self, name: Key, count: int | None = None) -> Any:
        """Removes and returns the last elements of a list.

        Runs `RPOP key [count]`.

        Args:
            name: The key.
            count: The most to take.

        Returns:
            The element, or with `count` a list of them. None if the key is missing.
        """
        return self._run(None, "RPOP", name, *w.given(count))

    def rpoplpush(self, src: Key, dst: Key) -> S | None:
        """The old way to write LMOVE with RIGHT and LEFT.

        Runs `RPOPLPUSH source destination`.

        Args:
            src: The key to take from.
            dst: The key to put into.

        Returns:
            The element, or None if there was none.
        """
        return self._run(None, "RPOPLPUSH", src, dst)

    def rpush(self, name: Key, *values: Value) -> int:
        """Adds elements to the back of a list, and returns its length.

        Runs `RPUSH key element...`.

        Args:
            name: The key.
            *values: The elements, which are pushed one by one.

        Returns:
            The list's new length.
        """
        return self._run(None, "RPUSH", name, *values)

    def rpushx(self, name: Key, *values: Value) -> int:
        """As RPUSH, but only if the list exists.

        Runs `RPUSHX key element...`.

        Args:
            name: The key.
            *values: The elements, which are pushed one by one.

        Returns:
            The list's new length.
        """
        return self._run(None, "RPUSHX", name, *values)

    def sadd(self, name: Key, *values: Value) -> int:
        """Adds members to a set, and returns how many were new.

        Runs `SADD key member...`.

        Args:
            name: The key.
            *values: The members.

        Returns:
            How many were new.
        """
        return self._run(None, "SADD", name, *values)

    def save(self) -> bool:
        """Takes a snapshot, and replies once it is safe. Other clients go on meanwhile.

        Runs `SAVE`.

        Returns:
            True.
        """
        return self._run(bool, "SAVE")

    def scan(self, cursor: int = 0, match: Key | None = None, count: int | None = None, _type: Value | None = None) -> tuple[int, list[S]]:
        """Returns some keys, and a cursor for the next ones.

        Runs `SCAN cursor [MATCH pattern] [COUNT count] [TYPE type]`.

        Args:
            cursor: 0 to begin, and then what the last call returned.
            match: A pattern with `*`, `?` and `[...]` that the names must match.
            count: About how many to look at.
            _type: Only keys of this type.

        Returns:
            The next cursor, which is 0 at the end, and a page.
        """
        return self._run(r.page, "SCAN", cursor, *w.option("MATCH", match), *w.option("COUNT", count), *w.option("TYPE", _type))

    def scard(self, name: Key) -> int:
        """Returns how many members a set has.

        Runs `SCARD key`.

        Args:
            name: The key.

        Returns:
            The number of members.
        """
        return self._run(None, "SCARD", name)

    def script_debug(self, *args: str) -> Any:
        """Accepts only NO: the Lua debugger is not supported.

        Runs `SCRIPT DEBUG (YES|SYNC|NO)`.

        Args:
            *args: The mode.

        Returns:
            The reply of SCRIPT DEBUG.
        """
        return self._run(None, "SCRIPT", "DEBUG", *args)

    def script_exists(self, *args: Value) -> list[bool]:
        """Tells which scripts are cached.

        Runs `SCRIPT EXISTS sha1...`.

        Args:
            *args: The SHA-1s of scripts.

        Returns:
            For each, whether it is cached.
        """
        return self._run(r.booleans, "SCRIPT", "EXISTS", *args)

    def script_flush(self, sync_type: str | None = None) -> bool:
        """Empties the cache of scripts.

        Runs `SCRIPT FLUSH [ASYNC|SYNC]`.

        Args:
            sync_type: "SYNC", or "ASYNC" to free the memory in the background.

        Returns:
            True.
        """
        return self._run(bool, "SCRIPT", "FLUSH", *w.given(sync_type))

    def script_kill(self) -> bool:
        """Ends the running script, if it has not written.

        Runs `SCRIPT KILL`.

        Returns:
            True.
        """
        return self._run(bool, "SCRIPT", "KILL")

    def script_load(self, script: Value) -> str:
        """Caches a script until SCRIPT FLUSH, and returns its SHA-1.

        Runs `SCRIPT LOAD script`.

        Args:
            script: The Lua source.

        Returns:
            The script's SHA-1.
        """
        return self._run(r.text, "SCRIPT", "LOAD", script)

    def sdiff(self, keys: Key | Iterable[Key], *args: Key) -> builtins.set[S]:
        """Returns the members of the first set that are in none of the others.

        Runs `SDIFF key...`.

        Args:
            keys: The keys.
            *args: More of the same.

        Returns:
            The members.
        """
        return self._run(None, "SDIFF", *w.many(keys, *args))

    def sdiffstore(self, dest: Key, keys: Key | Iterable[Key], *args: Key) -> int:
        """Stores the members of the first set that are in none of the others.

        Runs `SDIFFSTORE destination key...`.

        Args:
            dest: The key that gets the result, in place of what it held.
            keys: The keys.
            *args: More of the same.

        Returns:
            The number of members that were stored.
        """
        return self._run(None, "SDIFFSTORE", dest, *w.many(keys, *args))

    def select(self, index: int) -> bool:
        """Changes the connection's database.

        Runs `SELECT db`.

        Args:
            index: The number of the database.

        Returns:
            True.
        """
        return self._run(bool, "SELECT", index)

    @overload
    def set(self, name: Key, value: Value, ex: Duration | None = None, px: Duration | None = None, nx: bool = False, xx: bool = False, keepttl: bool = False, get: Literal[False] = False, exat: Moment | None = None, pxat: Moment | None = None, ifeq: Value | None = None, ifne: Value | None = None, ifdeq: Value | None = None, ifdne: Value | None = None) -> bool | None: ...
    @overload
    def set(self, name: Key, value: Value, ex: Duration | None = None, px: Duration | None = None, nx: bool = False, xx: bool = False, keepttl: bool = False, *, get: Literal[True], exat: Moment | None = None, pxat: Moment | None = None, ifeq: Value | None = None, ifne: Value | None = None, ifdeq: Value | None = None, ifdne: Value | None = None) -> S | None: ...
    @overload
    def set(self, name: Key, value: Value, ex: Duration | None = None, px: Duration | None = None, nx: bool = False, xx: bool = False, keepttl: bool = False, get: bool = False, exat: Moment | None = None, pxat: Moment | None = None, ifeq: Value | None = None, ifne: Value | None = None, ifdeq: Value | None = None, ifdne: Value | None = None) -> S | bool | None: ...
    def set(self, name: Key, value: Value, ex: Duration | None = None, px: Duration | None = None, nx: bool = False, xx: bool = False, keepttl: bool = False, get: bool = False, exat: Moment | None = None, pxat: Moment | None = None, ifeq: Value | None = None, ifne: Value | None = None, ifdeq: Value | None = None, ifdne: Value | None = None) -> Any:
        """Stores a string, replacing whatever the key held.

        Runs `SET key value [NX|XX|IFEQ value|IFNE value|IFDEQ digest|IFDNE digest] [GET] [EX seconds|PX milliseconds|EXAT unix-seconds|PXAT unix-ms|KEEPTTL]`.

        Args:
            name: The key.
            value: A string or a number.
            ex: The seconds to live, or a timedelta.
            px: The milliseconds to live, or a timedelta.
            nx: Only if the key is missing.
            xx: Only if the key exists.
            keepttl: Whether to keep the deadline that is there.
            get: Whether to return the old value.
            exat: When to expire, as a Unix time in seconds or a datetime.
            pxat: When to expire, as a Unix time in milliseconds or a datetime.
            ifeq: Only if the value is this.
            ifne: Only if the value is not this.
            ifdeq: Only if the value has this `digest`.
            ifdne: Only if the value does not have this `digest`.

        Returns:
            True, or None if a condition failed. With `get`, the old string or None.
        """
        return self._run(None if get else r.true_or_none, "SET", name, value, *w.flag("NX", nx), *w.flag("XX", xx), *w.option("IFEQ", ifeq), *w.option("IFNE", ifne), *w.option("IFDEQ", ifdeq), *w.option("IFDNE", ifdne), *w.flag("GET", get), *w.option("EX", w.seconds(ex)), *w.option("PX", w.milliseconds(px)), *w.option("EXAT", w.unix_seconds(exat)), *w.option("PXAT", w.unix_milliseconds(pxat)), *w.flag("KEEPTTL", keepttl))

    def setbit(self, name: Key, offset: int, value: int | bool) -> int:
        """Sets or clears a bit, growing the string to reach it, and returns the old bit.

        Runs `SETBIT key offset bit`.

        Args:
            name: The key.
            offset: The index of a bit.
            value: 1 or 0.

        Returns:
            The old bit.
        """
        return self._run(None, "SETBIT", name, offset, 1 if value else 0)

    def setex(self, name: Key, time: Duration, value: Value) -> bool:
        """Stores a string that expires after some seconds.

        Runs `SETEX key seconds value`.

        Args:
            name: The key.
            time: The seconds to live, or a timedelta.
            value: A string or a number.

        Returns:
            True.
        """
        return self._run(bool, "SETEX", name, w.seconds(time), value)

    def setnx(self, name: Key, value: Value) -> bool:
        """Stores a string unless the key exists.

        Runs `SETNX key value`.

        Args:
            name: The key.
            value: A string or a number.

        Returns:
            Whether it was stored.
        """
        return self._run(bool, "SETNX", name, value)

    def setrange(self, name: Key, offset: int, value: Value) -> int:
        """Overwrites part of a string, padding it with zero bytes to reach the offset.

        Runs `SETRANGE key offset value`.

        Args:
            name: The key.
            offset: The index of a byte.
            value: A string or a number.

        Returns:
            The new length.
        """
        return self._run(None, "SETRANGE", name, offset, value)

    def sinter(self, keys: Key | Iterable[Key], *args: Key) -> builtins.set[S]:
        """Returns the members that are in every set.

        Runs `SINTER key...`.

        Args:
            keys: The keys.
            *args: More of the same.

        Returns:
            The members.
        """
        return self._run(None, "SINTER", *w.many(keys, *args))

    def sintercard(self, numkeys: int, keys: Key | Iterable[Key], limit: int = 0) -> int:
        """Counts the members that are in every set.

        Runs `SINTERCARD numkeys key... [LIMIT limit]`.

        Args:
            numkeys: How many of the arguments that follow are keys.
            keys: The keys.
            limit: The count to stop at, or 0 for none.

        Returns:
            The number of members.
        """
        return self._run(None, "SINTERCARD", numkeys, *w.many(keys), *w.option("LIMIT", limit))

    def sinterstore(self, dest: Key, keys: Key | Iterable[Key], *args: Key) -> int:
        """Stores the members that are in every set.

        Runs `SINTERSTORE destination key...`.

        Args:
            dest: The key that gets the result, in place of what it held.
            keys: The keys.
            *args: More of the same.

        Returns:
            The number of members that were stored.
        """
        return self._run(None, "SINTERSTORE", dest, *w.many(keys, *args))

    def sismember(self, name: Key, value: Value) -> int:
        """Says whether a set has a member.

        Runs `SISMEMBER key member`.

        Args:
            name: The key.
            value: The member.

        Returns:
            1 if it is a member, or else 0.
        """
        return self._run(None, "SISMEMBER", name, value)

    def smembers(self, name: Key) -> builtins.set[S]:
        """Returns all members of a set.

        Runs `SMEMBERS key`.

        Args:
            name: The key.

        Returns:
            The members.
        """
        return self._run(None, "SMEMBERS", name)

    def smismember(self, name: Key, values: Value | Iterable[Value], *args: Value) -> list[int]:
        """Says for each of several members whether a set has it.

        Runs `SMISMEMBER key member...`.

        Args:
            name: The key.
            values: The members.
            *args: More of the same.

        Returns:
            For each, 1 if it is a member, or else 0.
        """
        return self._run(None, "SMISMEMBER", name, *w.many(values, *args))

    def smove(self, src: Key, dst: Key, value: Value) -> bool:
        """Moves a member from one set to another.

        Runs `SMOVE source destination member`.

        Args:
            src: The key to take from.
            dst: The key to put into.
            value: The member.

        Returns:
            Whether it was a member of `src`.
        """
        return self._run(bool, "SMOVE", src, dst, value)

    @overload
    def sort(self, name: Key, start: int | None = None, num: int | None = None, by: Value | None = None, get: Key | Iterable[Key] | None = None, desc: bool = False, alpha: bool = False, store: None = None, groups: bool = False) -> list[Any]: ...
    @overload
    def sort(self, name: Key, start: int | None = None, num: int | None = None, by: Value | None = None, get: Key | Iterable[Key] | None = None, desc: bool = False, alpha: bool = False, *, store: Key, groups: bool = False) -> int: ...
    @overload
    def sort(self, name: Key, start: int | None = None, num: int | None = None, by: Value | None = None, get: Key | Iterable[Key] | None = None, desc: bool = False, alpha: bool = False, store: Key | None = None, groups: bool = False) -> int | list[Any]: ...
    def sort(self, name: Key, start: int | None = None, num: int | None = None, by: Value | None = None, get: Key | Iterable[Key] | None = None, desc: bool = False, alpha: bool = False, store: Key | None = None, groups: bool = False) -> Any:
        """Sorts the elements of a list, set or sorted set, and returns or stores them.

        Runs `SORT key [BY by-pattern] [LIMIT offset count] [GET get-pattern]... [ASC|DESC] [ALPHA] [STORE destination]`.

        Args:
            name: The key.
            start: How many to skip. It goes with `num`.
            num: The most to return.
            by: A pattern of the keys to sort by, with `*` for the element.
            get: Patterns of the keys to return in place of each element. "#" is the element.
            desc: Whether the highest comes first.
            alpha: Whether to sort as text, and not as numbers.
            store: The key to store the result in, which is then not returned.
            groups: Whether to make a tuple of what `get` gives for each element.

        Returns:
            The elements in order, or with `store` their number.
        """
        return self._run(r.grouped(get) if groups else None, "SORT", name, *w.option("BY", by), *w.together("LIMIT", start=start, num=num), *w.each("GET", get), *w.flag("DESC", desc), *w.flag("ALPHA", alpha), *w.option("STORE", store))

    def sort_ro(self, key: Key, start: int | None = None, num: int | None = None, by: Value | None = None, get: Key | Iterable[Key] | None = None, desc: bool = False, alpha: bool = False) -> list[Any]:
        """As SORT, but without STORE.

        Runs `SORT_RO key [BY by-pattern] [LIMIT offset count] [GET get-pattern]... [ASC|DESC] [ALPHA]`.

        Args:
            key: The key.
            start: How many to skip. It goes with `num`.
            num: The most to return.
            by: A pattern of the keys to sort by, with `*` for the element.
            get: Patterns of the keys to return in place of each element. "#" is the element.
            desc: Whether the highest comes first.
            alpha: Whether to sort as text, and not as numbers.

        Returns:
            The elements in order, or with `store` their number.
        """
        return self._run(None, "SORT_RO", key, *w.option("BY", by), *w.together("LIMIT", start=start, num=num), *w.each("GET", get), *w.flag("DESC", desc), *w.flag("ALPHA", alpha))

    @overload
    def spop(self, name: Key, count: None = None) -> S | None: ...
    @overload
    def spop(self, name: Key, count: int) -> list[S]: ...
    @overload
    def spop(self, name: Key, count: int | None = None) -> list[S] | S | None: ...
    def spop(self, name: Key, count: int | None = None) -> Any:
        """Removes random members from a set and returns them.

        Runs `SPOP key [count]`.

        Args:
            name: The key.
            count: The most to take.

        Returns:
            A member, or None if there is none. With `count`, a list of them.
        """
        return self._run(None if count is None else list, "SPOP", name, *w.given(count))

    def spublish(self, shard_channel: Value, message: Value) -> int:
        """Sends a message to a shard channel, and counts its deliveries.

        Runs `SPUBLISH shardchannel message`.

        Args:
            shard_channel: The channel.
            message: A string or a number.

        Returns:
            How many subscribers got it.
        """
        return self._run(None, "SPUBLISH", shard_channel, message)

    @overload
    def srandmember(self, name: Key, number: None = None) -> S | None: ...
    @overload
    def srandmember(self, name: Key, number: int) -> list[S]: ...
    @overload
    def srandmember(self, name: Key, number: int | None = None) -> list[S] | S | None: ...
    def srandmember(self, name: Key, number: int | None = None) -> Any:
        """Returns random members of a set, which may repeat if the count is negative.

        Runs `SRANDMEMBER key [count]`.

        Args:
            name: The key.
            number: How many different ones to pick. If negative, exactly that many, which may repeat.

        Returns:
            One, or None if the key is missing. If a number was asked for, a list.
        """
        return self._run(None, "SRANDMEMBER", name, *w.given(number))

    def srem(self, name: Key, *values: Value) -> int:
        """Removes members from a set, and returns how many were there.

        Runs `SREM key member...`.

        Args:
            name: The key.
            *values: The members.

        Returns:
            How many were removed.
        """
        return self._run(None, "SREM", name, *values)

    def sscan(self, name: Key, cursor: int = 0, match: Key | None = None, count: int | None = None) -> tuple[int, list[S]]:
        """Returns the members of a set, a page at a time.

        Runs `SSCAN key cursor [MATCH pattern] [COUNT count]`.

        Args:
            name: The key.
            cursor: 0 to begin, and then what the last call returned.
            match: A pattern with `*`, `?` and `[...]` that the names must match.
            count: About how many to look at.

        Returns:
            The next cursor, which is 0 at the end, and a page.
        """
        return self._run(r.page, "SSCAN", name, cursor, *w.option("MATCH", match), *w.option("COUNT", count))

    def strlen(self, name: Key) -> int:
        """Returns the length of a string in bytes.

        Runs `STRLEN key`.

        Args:
            name: The key.

        Returns:
            The length, which is 0 if it is missing.
        """
        return self._run(None, "STRLEN", name)

    def substr(self, name: Key, start: int, end: int = -1) -> S:
        """The old name of GETRANGE.

        Runs `SUBSTR key start end`.

        Args:
            name: The key.
            start: The first index. A negative one counts from the end.
            end: The last index, which is included. -1 is the end.

        Returns:
            That part of the string.
        """
        return self._run(None, "SUBSTR", name, start, end)

    def sunion(self, keys: Key | Iterable[Key], *args: Key) -> builtins.set[S]:
        """Returns the members that are in any of the sets.

        Runs `SUNION key...`.

        Args:
            keys: The keys.
            *args: More of the same.

        Returns:
            The members.
        """
        return self._run(None, "SUNION", *w.many(keys, *args))

    def sunionstore(self, dest: Key, keys: Key | Iterable[Key], *args: Key) -> int:
        """Stores the members that are in any of the sets.

        Runs `SUNIONSTORE destination key...`.

        Args:
            dest: The key that gets the result, in place of what it held.
            keys: The keys.
            *args: More of the same.

        Returns:
            The number of members that were stored.
        """
        return self._run(None, "SUNIONSTORE", dest, *w.many(keys, *args))

    def swapdb(self, first: int, second: int) -> bool:
        """Exchanges the contents of two databases.

        Runs `SWAPDB db1 db2`.

        Args:
            first: The number of a database.
            second: The number of a database.

        Returns:
            True.
        """
        return self._run(bool, "SWAPDB", first, second)

    def time(self) -> tuple[int, int]:
        """Returns the Unix time as seconds and microseconds.

        Runs `TIME`.

        Returns:
            The Unix time, as seconds and microseconds.
        """
        return self._run(r.clock, "TIME")

    def touch(self, *args: Key) -> int:
        """Marks keys as just used, and counts those that exist.

        Runs `TOUCH key...`.

        Args:
            *args: The keys.

        Returns:
            How many of the keys exist.
        """
        return self._run(None, "TOUCH", *args)

    def ttl(self, name: Key) -> int:
        """Returns the seconds that a key has left.

        Runs `TTL key`.

        Args:
            name: The key.

        Returns:
            The seconds left, or -1 if there is no deadline, or -2 if the key is missing.
        """
        return self._run(None, "TTL", name)

    def type(self, name: Key) -> S:
        """Returns the type of a key.

        Runs `TYPE key`.

        Args:
            name: The key.

        Returns:
            The name of the type, or "none".
        """
        return self._run(None, "TYPE", name)

    def unlink(self, *names: Key) -> int:
        """Deletes keys, as DEL does.

        Runs `UNLINK key...`.

        Args:
            *names: The keys.

        Returns:
            How many keys were deleted.
        """
        return self._run(None, "UNLINK", *names)

    def waitaof(self, num_local: int, num_replicas: int, timeout: int) -> list[int]:
        """Waits until the writes so far are synced to the log, here and on replicas.

        Runs `WAITAOF numlocal numreplicas timeout`.

        Args:
            num_local: 1 to wait for this database's log to be synced, or else 0.
            num_replicas: How many replicas to wait for.
            timeout: The most milliseconds to wait, or 0 for ever.

        Returns:
            Whether this database has synced its log, as 1 or 0, and how many replicas have.
        """
        return self._run(None, "WAITAOF", num_local, num_replicas, timeout)

    def xack(self, name: Key, groupname: Value, *ids: Value) -> int:
        """Removes entries from a group's pending list and counts them.

        Runs `XACK key group id...`.

        Args:
            name: The key.
            groupname: The consumer group.
            *ids: The IDs of entries.

        Returns:
            How many were pending.
        """
        return self._run(None, "XACK", name, groupname, *ids)

    def xackdel(self, name: Key, groupname: Value, *ids: Value, ref_policy: str = "KEEPREF") -> list[int]:
        """Acknowledges a group's pending entries and deletes them from the stream.

        Runs `XACKDEL key group [KEEPREF|DELREF|ACKED] IDS numids id...`.

        Args:
            name: The key.
            groupname: The consumer group.
            *ids: The IDs of entries.
            ref_policy: What becomes of the groups' references: "KEEPREF", "DELREF" or "ACKED".

        Returns:
            For each ID, 1 if it was deleted, -1 if it is missing, or 2 if a group still refers to it.
        """
        return self._run(None, "XACKDEL", name, groupname, *w.given(ref_policy), "IDS", *w.counted(ids, 1))

    @overload
    def xadd(self, name: Key, fields: Fields, id: Value = "*", maxlen: int | None = None, approximate: bool = True, nomkstream: Literal[False] = False, minid: Value | None = None, limit: int | None = None, ref_policy: str | None = None, idmpauto: Value | None = None, idmp: tuple[Value, Value] | None = None) -> S: ...
    @overload
    def xadd(self, name: Key, fields: Fields, id: Value = "*", maxlen: int | None = None, approximate: bool = True, *, nomkstream: Literal[True], minid: Value | None = None, limit: int | None = None, ref_policy: str | None = None, idmpauto: Value | None = None, idmp: tuple[Value, Value] | None = None) -> S | None: ...
    @overload
    def xadd(self, name: Key, fields: Fields, id: Value = "*", maxlen: int | None = None, approximate: bool = True, nomkstream: bool = False, minid: Value | None = None, limit: int | None = None, ref_policy: str | None = None, idmpauto: Value | None = None, idmp: tuple[Value, Value] | None = None) -> S | None: ...
    def xadd(self, name: Key, fields: Fields, id: Value = "*", maxlen: int | None = None, approximate: bool = True, nomkstream: bool = False, minid: Value | None = None, limit: int | None = None, ref_policy: str | None = None, idmpauto: Value | None = None, idmp: tuple[Value, Value] | None = None) -> Any:
        """Appends an entry to a stream and returns its ID, trimming the stream if asked.

        Runs `XADD key [NOMKSTREAM] [KEEPREF|DELREF|ACKED] [IDMPAUTO pid|IDMP pid iid] [(MAXLEN [=|~] length|MINID [=|~] min-id) [LIMIT limit]] (*|id) (field value)...`.

        Args:
            name: The key.
            fields: The entry's fields, with their values.
            id: The entry's ID, or "*" for the next.
            maxlen: How many entries to keep.
            approximate: Whether a few more may be kept, which is faster.
            nomkstream: Whether to do nothing if the stream is missing.
            minid: The oldest ID to keep.
            limit: The most entries to remove.
            ref_policy: What becomes of the groups' references: "KEEPREF", "DELREF" or "ACKED".
            idmpauto: The producer's name. A message with the same content is then added only once.
            idmp: The producer's name and its own ID for the message, which is then added only once.

        Returns:
            The entry's ID, or None if `nomkstream` kept it out.
        """
        return self._run(None, "XADD", name, *w.flag("NOMKSTREAM", nomkstream), *w.option("IDMPAUTO", idmpauto), *w.flag("IDMP", idmp), *(idmp or ()), *w.trim(maxlen, minid, approximate, limit), *w.given(ref_policy), id, *w.pairs(fields))

    def xautoclaim(self, name: Key, groupname: Value, consumername: Value, min_idle_time: int, start_id: Value = "0-0", count: int | None = None, justid: bool = False) -> list[Any]:
        """Scans a group's pending entries, and gives the idle ones to a consumer.

        Runs `XAUTOCLAIM key group consumer min-idle-time start [COUNT count] [JUSTID]`.

        Args:
            name: The key.
            groupname: The consumer group.
            consumername: The consumer.
            min_idle_time: Only entries that have been pending for so many milliseconds.
            start_id: The ID to begin at.
            count: The most entries.
            justid: Whether to return only IDs, and count no delivery.

        Returns:
            The ID to go on from, the entries, and the IDs that no longer exist. With `justid`, the claimed IDs.
        """
        return self._run(r.claimed_ids if justid else r.claimed, "XAUTOCLAIM", name, groupname, consumername, min_idle_time, start_id, *w.option("COUNT", count), *w.flag("JUSTID", justid))

    def xcfgset(self, name: Key, idmp_duration: int | None = None, idmp_maxsize: int | None = None) -> S:
        """Sets for how many seconds a stream knows a producer's messages, and how many.

        Runs `XCFGSET key [IDMP-DURATION idmp-duration] [IDMP-MAXSIZE idmp-maxsize]`.

        Args:
            name: The key.
            idmp_duration: For how many seconds a message is known.
            idmp_maxsize: How many messages of each producer are known.

        Returns:
            The reply of XCFGSET.
        """
        return self._run(None, "XCFGSET", name, *w.option("IDMP-DURATION", idmp_duration), *w.option("IDMP-MAXSIZE", idmp_maxsize))

    @overload
    def xclaim(self, name: Key, groupname: Value, consumername: Value, min_idle_time: int, message_ids: Value | Iterable[Value], idle: int | None = None, time: int | None = None, retrycount: int | None = None, force: bool = False, justid: Literal[False] = False) -> list[tuple[S, dict[S, S]]]: ...
    @overload
    def xclaim(self, name: Key, groupname: Value, consumername: Value, min_idle_time: int, message_ids: Value | Iterable[Value], idle: int | None = None, time: int | None = None, retrycount: int | None = None, force: bool = False, *, justid: Literal[True]) -> list[S]: ...
    @overload
    def xclaim(self, name: Key, groupname: Value, consumername: Value, min_idle_time: int, message_ids: Value | Iterable[Value], idle: int | None = None, time: int | None = None, retrycount: int | None = None, force: bool = False, justid: bool = False) -> list[S] | list[tuple[S, dict[S, S]]]: ...
    def xclaim(self, name: Key, groupname: Value, consumername: Value, min_idle_time: int, message_ids: Value | Iterable[Value], idle: int | None = None, time: int | None = None, retrycount: int | None = None, force: bool = False, justid: bool = False) -> Any:
        """Gives pending entries to another consumer, if they have been idle long enough.

        Runs `XCLAIM key group consumer min-idle-time id... [IDLE ms] [TIME unix-time-milliseconds] [RETRYCOUNT count] [FORCE] [JUSTID] [LASTID last-id]`.

        Args:
            name: The key.
            groupname: The consumer group.
            consumername: The consumer.
            min_idle_time: Only entries that have been pending for so many milliseconds.
            message_ids: The IDs of entries.
            idle: The milliseconds since its delivery to give each entry.
            time: The Unix time of its delivery, in milliseconds, to give each entry.
            retrycount: The number of deliveries to give each entry.
            force: Whether to claim entries that are not pending.
            justid: Whether to return only IDs, and count no delivery.

        Returns:
            The entries that were claimed, or with `justid` their IDs.
        """
        return self._run(None if justid else r.entries, "XCLAIM", name, groupname, consumername, min_idle_time, *w.many(message_ids), *w.option("IDLE", idle), *w.option("TIME", time), *w.option("RETRYCOUNT", retrycount), *w.flag("FORCE", force), *w.flag("JUSTID", justid))

    def xdel(self, name: Key, *ids: Value) -> int:
        """Deletes entries from a stream and counts them.

        Runs `XDEL key id...`.

        Args:
            name: The key.
            *ids: The IDs of entries.

        Returns:
            How many were removed.
        """
        return self._run(None, "XDEL", name, *ids)

    def xdelex(self, name: Key, *ids: Value, ref_policy: str = "KEEPREF") -> list[int]:
        """Deletes entries from a stream, with a choice for those that groups still need.

        Runs `XDELEX key [KEEPREF|DELREF|ACKED] IDS numids id...`.

        Args:
            name: The key.
            *ids: The IDs of entries.
            ref_policy: What becomes of the groups' references: "KEEPREF", "DELREF" or "ACKED".

        Returns:
            For each ID, 1 if it was deleted, -1 if it is missing, or 2 if a group still refers to it.
        """
        return self._run(None, "XDELEX", name, *w.given(ref_policy), "IDS", *w.counted(ids, 1))

    def xgroup_create(self, name: Key, groupname: Value, id: Value = "$", mkstream: bool = False, entries_read: int | None = None) -> bool:
        """Creates a consumer group that will read what comes after an ID.

        Runs `XGROUP CREATE key group (id|$) [MKSTREAM] [ENTRIESREAD entries-read]`.

        Args:
            name: The key.
            groupname: The consumer group.
            id: The last ID that counts as delivered: "$" for the newest, or 0 for none.
            mkstream: Whether to make the stream if it is missing.
            entries_read: How many entries the group counts as read.

        Returns:
            True.
        """
        return self._run(bool, "XGROUP", "CREATE", name, groupname, id, *w.flag("MKSTREAM", mkstream), *w.option("ENTRIESREAD", entries_read))

    def xgroup_createconsumer(self, name: Key, groupname: Value, consumername: Value) -> int:
        """Adds a consumer to a group.

        Runs `XGROUP CREATECONSUMER key group consumer`.

        Args:
            name: The key.
            groupname: The consumer group.
            consumername: The consumer.

        Returns:
            1 if it is new, or else 0.
        """
        return self._run(None, "XGROUP", "CREATECONSUMER", name, groupname, consumername)

    def xgroup_delconsumer(self, name: Key, groupname: Value, consumername: Value) -> int:
        """Removes a consumer from a group, and counts the pending entries that it drops.

        Runs `XGROUP DELCONSUMER key group consumer`.

        Args:
            name: The key.
            groupname: The consumer group.
            consumername: The consumer.

        Returns:
            How many entries it had pending.
        """
        return self._run(None, "XGROUP", "DELCONSUMER", name, groupname, consumername)

    def xgroup_destroy(self, name: Key, groupname: Value) -> bool:
        """Deletes a group, with its consumers and its pending list.

        Runs `XGROUP DESTROY key group`.

        Args:
            name: The key.
            groupname: The consumer group.

        Returns:
            Whether there was such a group.
        """
        return self._run(bool, "XGROUP", "DESTROY", name, groupname)

    def xgroup_setid(self, name: Key, groupname: Value, id: Value, entries_read: int | None = None) -> bool:
        """Moves a group, so that it will read what comes after an ID.

        Runs `XGROUP SETID key group (id|$) [ENTRIESREAD entries-read]`.

        Args:
            name: The key.
            groupname: The consumer group.
            id: The last ID that counts as delivered: "$" for the newest, or 0 for none.
            entries_read: How many entries the group counts as read.

        Returns:
            True.
        """
        return self._run(bool, "XGROUP", "SETID", name, groupname, id, *w.option("ENTRIESREAD", entries_read))

    def xidmprecord(self, name: Key, pid: Value, iid: Value, stream_id: Value) -> bool:
        """Notes which producer's message an entry is, as when a stream is restored.

        Runs `XIDMPRECORD key pid iid stream-id`.

        Args:
            name: The key.
            pid: The command's pid.
            iid: The command's iid.
            stream_id: The command's stream id.

        Returns:
            The reply of XIDMPRECORD.
        """
        return self._run(bool, "XIDMPRECORD", name, pid, iid, stream_id)

    def xinfo_consumers(self, name: Key, groupname: Value) -> list[dict[str, Any]]:
        """Lists a group's consumers, with their pending counts and idle times.

        Runs `XINFO CONSUMERS key group`.

        Args:
            name: The key.
            groupname: The consumer group.

        Returns:
            A dict of facts for each.
        """
        return self._run(r.records, "XINFO", "CONSUMERS", name, groupname)

    def xinfo_groups(self, name: Key) -> list[dict[str, Any]]:
        """Lists a stream's groups, with their places and their lag.

        Runs `XINFO GROUPS key`.

        Args:
            name: The key.

        Returns:
            A dict of facts for each.
        """
        return self._run(r.records, "XINFO", "GROUPS", name)

    def xinfo_stream(self, name: Key, full: bool = False) -> dict[str, Any]:
        """Describes a stream; with FULL, down to each consumer's pending entries.

        Runs `XINFO STREAM key [FULL [COUNT count]]`.

        Args:
            name: The key.
            full: Whether to include the entries, groups and consumers.

        Returns:
            The facts, by name.
        """
        return self._run(r.stream_info, "XINFO", "STREAM", name, *w.flag("FULL", full))

    def xlen(self, name: Key) -> int:
        """Returns the number of entries in a stream.

        Runs `XLEN key`.

        Args:
            name: The key.

        Returns:
            The length, which is 0 if it is missing.
        """
        return self._run(None, "XLEN", name)

    def xnack(self, name: Key, groupname: Value, mode: str, *ids: Value, retrycount: int | None = None, force: bool = False) -> int:
        """Releases pending entries without acknowledging them, and counts them.

        Runs `XNACK key group (SILENT|FAIL|FATAL) IDS numids id... [RETRYCOUNT count] [FORCE]`.

        Args:
            name: The key.
            groupname: The consumer group.
            mode: "SILENT" takes one off the count of deliveries, "FAIL" keeps it, and "FATAL" makes it the highest.
            *ids: The IDs of entries.
            retrycount: The number of deliveries to give each entry.
            force: Whether to claim entries that are not pending.

        Returns:
            The reply of XNACK.
        """
        return self._run(None, "XNACK", name, groupname, mode, "IDS", *w.counted(ids, 1), *w.option("RETRYCOUNT", retrycount), *w.flag("FORCE", force))

    def xpending(self, name: Key, groupname: Value) -> dict[str, Any]:
        """Sums up or lists the entries that a group has read but not acknowledged.

        Runs `XPENDING key group [[IDLE min-idle-time] start end count [consumer]]`.

        Args:
            name: The key.
            groupname: The consumer group.

        Returns:
            A dict of `pending`, `min`, `max` and `consumers`.
        """
        return self._run(r.pending_summary, "XPENDING", name, groupname)

    def xpending_range(self, name: Key, groupname: Value, min: Value, max: Value, count: int, consumername: Value | None = None, idle: int | None = None) -> list[dict[str, Any]]:
        """Sums up or lists the entries that a group has read but not acknowledged.

        Runs `XPENDING key group [[IDLE min-idle-time] start end count [consumer]]`.

        Args:
            name: The key.
            groupname: The consumer group.
            min: The first ID, or "-" for the oldest.
            max: The last ID, or "+" for the newest.
            count: The most entries.
            consumername: The consumer.
            idle: Only entries that have been pending for so many milliseconds.

        Returns:
            A dict of facts for each.
        """
        return self._run(r.pending, "XPENDING", name, groupname, *w.option("IDLE", idle), min, max, count, *w.given(consumername))

    def xrange(self, name: Key, min: Value = "-", max: Value = "+", count: int | None = None) -> list[tuple[S, dict[S, S]]]:
        """Returns the entries between two IDs, oldest first.

        Runs `XRANGE key start end [COUNT count]`.

        Args:
            name: The key.
            min: The first ID, or "-" for the oldest.
            max: The last ID, or "+" for the newest.
            count: The most entries.

        Returns:
            Pairs of an ID and its fields.
        """
        return self._run(r.entries, "XRANGE", name, min, max, *w.option("COUNT", count))

    def xread(self, streams: Fields, count: int | None = None, block: int | None = None) -> list[list[Any]]:
        """Returns the entries after an ID in each of some streams, or waits for one.

        Runs `XREAD [COUNT count] [BLOCK milliseconds] STREAMS key... id...`.

        Args:
            streams: Each stream's key, with the ID to read after. "$" is the newest, and in a group ">" asks for undelivered entries.
            count: The most entries.
            block: The most milliseconds to wait for an entry, or 0 for ever.

        Returns:
            For each stream that has any, a list of its key and its entries.
        """
        return self._run(r.streams, "XREAD", *w.option("COUNT", count), *w.option("BLOCK", block), "STREAMS", *w.keys_then_values(streams))

    def xreadgroup(self, groupname: Value, consumername: Value, streams: Fields, count: int | None = None, block: int | None = None, noack: bool = False, claim_min_idle_time: int | None = None) -> list[list[Any]]:
        """Gives a consumer entries that are new to its group, or its pending ones again.

        Runs `XREADGROUP GROUP group consumer [COUNT count] [BLOCK milliseconds] [CLAIM min-idle-time] [NOACK] STREAMS key... id...`.

        Args:
            groupname: The consumer group.
            consumername: The consumer.
            streams: Each stream's key, with the ID to read after. "$" is the newest, and in a group ">" asks for undelivered entries.
            count: The most entries.
            block: The most milliseconds to wait for an entry, or 0 for ever.
            noack: Whether the entries need no acknowledgement.
            claim_min_idle_time: First take over the entries that have been pending for so many milliseconds.

        Returns:
            For each stream that has any, a list of its key and its entries.
        """
        return self._run(r.streams, "XREADGROUP", "GROUP", groupname, consumername, *w.option("COUNT", count), *w.option("BLOCK", block), *w.option("CLAIM", claim_min_idle_time), *w.flag("NOACK", noack), "STREAMS", *w.keys_then_values(streams))

    def xrevrange(self, name: Key, max: Value = "+", min: Value = "-", count: int | None = None) -> list[tuple[S, dict[S, S]]]:
        """Returns the entries between two IDs, newest first.

        Runs `XREVRANGE key end start [COUNT count]`.

        Args:
            name: The key.
            max: The last ID, or "+" for the newest.
            min: The first ID, or "-" for the oldest.
            count: The most entries.

        Returns:
            Pairs of an ID and its fields.
        """
        return self._run(r.entries, "XREVRANGE", name, max, min, *w.option("COUNT", count))

    def xsetid(self, name: Key, last_id: Value, entriesadded: int | None = None, maxdeletedid: Value | None = None) -> bool:
        """Sets a stream's last ID and its counters, as when it is restored.

        Runs `XSETID key last-id [ENTRIESADDED entries-added] [MAXDELETEDID max-deleted-id]`.

        Args:
            name: The key.
            last_id: The ID that the next must be greater than.
            entriesadded: How many entries the stream counts as ever added.
            maxdeletedid: The greatest ID that counts as deleted.

        Returns:
            True.
        """
        return self._run(bool, "XSETID", name, last_id, *w.option("ENTRIESADDED", entriesadded), *w.option("MAXDELETEDID", maxdeletedid))

    def xtrim(self, name: Key, maxlen: int | None = None, approximate: bool = True, minid: Value | None = None, limit: int | None = None, ref_policy: str | None = None) -> int:
        """Removes a stream's oldest entries, down to a length or up to an ID.

        Runs `XTRIM key (MAXLEN [=|~] length|MINID [=|~] min-id) [LIMIT limit] [KEEPREF|DELREF|ACKED]`.

        Args:
            name: The key.
            maxlen: How many entries to keep.
            approximate: Whether a few more may be kept, which is faster.
            minid: The oldest ID to keep.
            limit: The most entries to remove.
            ref_policy: What becomes of the groups' references: "KEEPREF", "DELREF" or "ACKED".

        Returns:
            How many were removed.
        """
        return self._run(None, "XTRIM", name, *w.trim(maxlen, minid, approximate, limit), *w.given(ref_policy))

    @overload
    def zadd(self, name: Key, mapping: Mapping[Any, float | str], nx: bool = False, xx: bool = False, ch: bool = False, incr: Literal[False] = False, gt: bool = False, lt: bool = False) -> int: ...
    @overload
    def zadd(self, name: Key, mapping: Mapping[Any, float | str], nx: bool = False, xx: bool = False, ch: bool = False, *, incr: Literal[True], gt: bool = False, lt: bool = False) -> float | None: ...
    @overload
    def zadd(self, name: Key, mapping: Mapping[Any, float | str], nx: bool = False, xx: bool = False, ch: bool = False, incr: bool = False, gt: bool = False, lt: bool = False) -> float | int | None: ...
    def zadd(self, name: Key, mapping: Mapping[Any, float | str], nx: bool = False, xx: bool = False, ch: bool = False, incr: bool = False, gt: bool = False, lt: bool = False) -> Any:
        """Adds members to a sorted set, or changes their scores.

        Runs `ZADD key [NX|XX] [GT|LT] [CH] [INCR] (score member)...`.

        Args:
            name: The key.
            mapping: Members, with their scores.
            nx: Only add members, and change none.
            xx: Only change members, and add none.
            ch: Whether to count changed members as well as new ones.
            incr: Whether to add to the score of the one member.
            gt: Only raise scores.
            lt: Only lower scores.

        Returns:
            How many were new. With `incr`, the new score, or None if a condition failed.
        """
        return self._run(None, "ZADD", name, *w.flag("NX", nx), *w.flag("XX", xx), *w.flag("GT", gt), *w.flag("LT", lt), *w.flag("CH", ch), *w.flag("INCR", incr), *w.reversed_pairs(mapping))

    def zcard(self, name: Key) -> int:
        """Counts the members of a sorted set.

        Runs `ZCARD key`.

        Args:
            name: The key.

        Returns:
            The number of members.
        """
        return self._run(None, "ZCARD", name)

    def zcount(self, name: Key, min: Value, max: Value) -> int:
        """Counts the members in a range of scores.

        Runs `ZCOUNT key min max`.

        Args:
            name: The key.
            min: The lowest score. "(5" leaves 5 out, and "-inf" is no bound.
            max: The highest score. "(5" leaves 5 out, and "+inf" is no bound.

        Returns:
            The number of members.
        """
        return self._run(None, "ZCOUNT", name, min, max)

    def zdiff(self, keys: Key | Iterable[Key], withscores: bool = False) -> list[S]:
        """Returns the members of the first set that are in none of the others.

        Runs `ZDIFF numkeys key... [WITHSCORES]`.

        Args:
            keys: The keys.
            withscores: Whether each member is followed by its score.

        Returns:
            The members.
        """
        return self._run(r.flat_scores if withscores else None, "ZDIFF", *w.counted(w.many(keys), 1), *w.flag("WITHSCORES", withscores))

    def zdiffstore(self, dest: Key, keys: Key | Iterable[Key]) -> int:
        """Stores the members of the first set that are in none of the others.

        Runs `ZDIFFSTORE destination numkeys key...`.

        Args:
            dest: The key that gets the result, in place of what it held.
            keys: The keys.

        Returns:
            The number of members that were stored.
        """
        return self._run(None, "ZDIFFSTORE", dest, *w.counted(w.many(keys), 1))

    def zincrby(self, name: Key, amount: float, value: Value) -> float:
        """Adds to a member's score, which starts at zero.

        Runs `ZINCRBY key increment member`.

        Args:
            name: The key.
            amount: How much to add.
            value: The member.

        Returns:
            The new score.
        """
        return self._run(None, "ZINCRBY", name, amount, value)

    @overload
    def zinter(self, keys: Weighted, aggregate: str | None = None, withscores: Literal[False] = False) -> list[S]: ...
    @overload
    def zinter(self, keys: Weighted, aggregate: str | None = None, *, withscores: Literal[True]) -> list[tuple[S, Any]]: ...
    @overload
    def zinter(self, keys: Weighted, aggregate: str | None = None, withscores: bool = False) -> list[tuple[S, Any]] | list[S]: ...
    def zinter(self, keys: Weighted, aggregate: str | None = None, withscores: bool = False) -> Any:
        """Returns the members that are in all of the sets, with their scores combined.

        Runs `ZINTER numkeys key... [WEIGHTS weight...] [AGGREGATE (SUM|MIN|MAX|COUNT)] [WITHSCORES]`.

        Args:
            keys: The keys, or a mapping from each to the weight of its scores.
            aggregate: How scores are combined: "SUM", "MIN" or "MAX".
            withscores: Whether to pair each member with its score.

        Returns:
            The members, or with `withscores` pairs of a member and its score.
        """
        return self._run(r.scored(float) if withscores else None, "ZINTER", *w.weighted(keys, aggregate), *w.flag("WITHSCORES", withscores))

    def zintercard(self, numkeys: int, keys: Key | Iterable[Key], limit: int = 0) -> int:
        """Counts the members that are in all of the sets.

        Runs `ZINTERCARD numkeys key... [LIMIT limit]`.

        Args:
            numkeys: How many of the arguments that follow are keys.
            keys: The keys.
            limit: The count to stop at, or 0 for none.

        Returns:
            The number of members.
        """
        return self._run(None, "ZINTERCARD", numkeys, *w.many(keys), *w.option("LIMIT", limit))

    def zinterstore(self, dest: Key, keys: Weighted, aggregate: str | None = None) -> int:
        """Stores the members that are in all of the sets, with their scores combined.

        Runs `ZINTERSTORE destination numkeys key... [WEIGHTS weight...] [AGGREGATE (SUM|MIN|MAX|COUNT)]`.

        Args:
            dest: The key that gets the result, in place of what it held.
            keys: The keys, or a mapping from each to the weight of its scores.
            aggregate: How scores are combined: "SUM", "MIN" or "MAX".

        Returns:
            The number of members that were stored.
        """
        return self._run(None, "ZINTERSTORE", dest, *w.weighted(keys, aggregate))

    def zlexcount(self, name: Key, min: Value, max: Value) -> int:
        """Counts the members in a range of names, where all scores are equal.

        Runs `ZLEXCOUNT key min max`.

        Args:
            name: The key.
            min: The first name: "[a" includes it, "(a" leaves it out, and "-" is no bound.
            max: The last name: "[z" includes it, "(z" leaves it out, and "+" is no bound.

        Returns:
            The number of members.
        """
        return self._run(None, "ZLEXCOUNT", name, min, max)

    def zmpop(self, num_keys: int, keys: Key | Iterable[Key], min: bool = False, max: bool = False, count: int = 1) -> list[Any] | None:
        """Pops members from the first sorted set that has any.

        Runs `ZMPOP numkeys key... (MIN|MAX) [COUNT count]`.

        Args:
            num_keys: How many of the arguments that follow are keys.
            keys: The keys.
            min: Whether to take the lowest scores.
            max: Whether to take the highest scores.
            count: The most to take.

        Returns:
            The key and a list of its members with their scores, or None if there were none.
        """
        return self._run(r.popped_from, "ZMPOP", num_keys, *w.many(keys), *w.flag("MIN", min), *w.flag("MAX", max), *w.option("COUNT", count))

    def zmscore(self, key: Key, members: Value | Iterable[Value]) -> list[float | None]:
        """Returns the scores of several members.

        Runs `ZMSCORE key member...`.

        Args:
            key: The key.
            members: The members.

        Returns:
            For each, its score or None.
        """
        return self._run(None, "ZMSCORE", key, *w.many(members))

    def zpopmax(self, name: Key, count: int | None = None) -> list[tuple[S, float]]:
        """Removes and returns the members with the highest scores.

        Runs `ZPOPMAX key [count]`.

        Args:
            name: The key.
            count: The most to take.

        Returns:
            Pairs of a member and its score.
        """
        return self._run(r.popped, "ZPOPMAX", name, *w.given(count))

    def zpopmin(self, name: Key, count: int | None = None) -> list[tuple[S, float]]:
        """Removes and returns the members with the lowest scores.

        Runs `ZPOPMIN key [count]`.

        Args:
            name: The key.
            count: The most to take.

        Returns:
            Pairs of a member and its score.
        """
        return self._run(r.popped, "ZPOPMIN", name, *w.given(count))

    @overload
    def zrandmember(self, key: Key, count: None = None, withscores: bool = False) -> S | None: ...
    @overload
    def zrandmember(self, key: Key, count: int, withscores: bool = False) -> list[S]: ...
    @overload
    def zrandmember(self, key: Key, count: int | None = None, withscores: bool = False) -> list[S] | S | None: ...
    def zrandmember(self, key: Key, count: int | None = None, withscores: bool = False) -> Any:
        """Returns random members, which may repeat if the count is negative.

        Runs `ZRANDMEMBER key [count [WITHSCORES]]`.

        Args:
            key: The key.
            count: How many different ones to pick. If negative, exactly that many, which may repeat.
            withscores: Whether each member is followed by its score.

        Returns:
            One, or None if the key is missing. If a number was asked for, a list.
        """
        return self._run(r.flat_scores if withscores else None, "ZRANDMEMBER", key, *w.given(count), *w.flag("WITHSCORES", withscores))

    @overload
    def zrange(self, name: Key, start: Value, end: Value, desc: bool = False, withscores: Literal[False] = False, score_cast_func: Callable[[Any], Any] = float, byscore: bool = False, bylex: bool = False, offset: int | None = None, num: int | None = None) -> list[S]: ...
    @overload
    def zrange(self, name: Key, start: Value, end: Value, desc: bool = False, *, withscores: Literal[True], score_cast_func: Callable[[Any], Any] = float, byscore: bool = False, bylex: bool = False, offset: int | None = None, num: int | None = None) -> list[tuple[S, Any]]: ...
    @overload
    def zrange(self, name: Key, start: Value, end: Value, desc: bool = False, withscores: bool = False, score_cast_func: Callable[[Any], Any] = float, byscore: bool = False, bylex: bool = False, offset: int | None = None, num: int | None = None) -> list[tuple[S, Any]] | list[S]: ...
    def zrange(self, name: Key, start: Value, end: Value, desc: bool = False, withscores: bool = False, score_cast_func: Callable[[Any], Any] = float, byscore: bool = False, bylex: bool = False, offset: int | None = None, num: int | None = None) -> Any:
        """Returns the members in a range of ranks, scores or names.

        Runs `ZRANGE key start stop [BYSCORE|BYLEX] [REV] [LIMIT offset count] [WITHSCORES]`.

        Args:
            name: The key.
            start: The first rank, or score with `byscore`, or name with `bylex`.
            end: The last rank, score or name, which is included.
            desc: Whether the highest comes first.
            withscores: Whether to pair each member with its score.
            score_cast_func: What makes a value of a score.
            byscore: Whether the bounds are scores.
            bylex: Whether the bounds are names.
            offset: How many to skip. It goes with `num`.
            num: The most to return.

        Returns:
            The members, or with `withscores` pairs of a member and its score.
        """
        return self._run(r.scored(score_cast_func) if withscores else None, "ZRANGE", name, start, end, *w.flag("BYSCORE", byscore), *w.flag("BYLEX", bylex), *w.flag("REV", desc), *w.together("LIMIT", offset=offset, num=num), *w.flag("WITHSCORES", withscores))

    def zrangebylex(self, name: Key, min: Value, max: Value, start: int | None = None, num: int | None = None) -> list[S]:
        """Returns the members in a range of names, where all scores are equal.

        Runs `ZRANGEBYLEX key min max [LIMIT offset count]`.

        Args:
            name: The key.
            min: The first name: "[a" includes it, "(a" leaves it out, and "-" is no bound.
            max: The last name: "[z" includes it, "(z" leaves it out, and "+" is no bound.
            start: How many to skip. It goes with `num`.
            num: The most to return.

        Returns:
            The members.
        """
        return self._run(None, "ZRANGEBYLEX", name, min, max, *w.together("LIMIT", start=start, num=num))

    @overload
    def zrangebyscore(self, name: Key, min: Value, max: Value, start: int | None = None, num: int | None = None, withscores: Literal[False] = False, score_cast_func: Callable[[Any], Any] = float) -> list[S]: ...
    @overload
    def zrangebyscore(self, name: Key, min: Value, max: Value, start: int | None = None, num: int | None = None, *, withscores: Literal[True], score_cast_func: Callable[[Any], Any] = float) -> list[tuple[S, Any]]: ...
    @overload
    def zrangebyscore(self, name: Key, min: Value, max: Value, start: int | None = None, num: int | None = None, withscores: bool = False, score_cast_func: Callable[[Any], Any] = float) -> list[tuple[S, Any]] | list[S]: ...
    def zrangebyscore(self, name: Key, min: Value, max: Value, start: int | None = None, num: int | None = None, withscores: bool = False, score_cast_func: Callable[[Any], Any] = float) -> Any:
        """Returns the members in a range of scores, lowest first.

        Runs `ZRANGEBYSCORE key min max [WITHSCORES] [LIMIT offset count]`.

        Args:
            name: The key.
            min: The lowest score. "(5" leaves 5 out, and "-inf" is no bound.
            max: The highest score. "(5" leaves 5 out, and "+inf" is no bound.
            start: How many to skip. It goes with `num`.
            num: The most to return.
            withscores: Whether to pair each member with its score.
            score_cast_func: What makes a value of a score.

        Returns:
            The members, or with `withscores` pairs of a member and its score.
        """
        return self._run(r.scored(score_cast_func) if withscores else None, "ZRANGEBYSCORE", name, min, max, *w.flag("WITHSCORES", withscores), *w.together("LIMIT", start=start, num=num))

    def zrangestore(self, dest: Key, name: Key, start: Value, end: Value, byscore: bool = False, bylex: bool = False, desc: bool = False, offset: int | None = None, num: int | None = None) -> int:
        """Stores the members in a range of ranks, scores or names.

        Runs `ZRANGESTORE destination source start stop [BYSCORE|BYLEX] [REV] [LIMIT offset count]`.

        Args:
            dest: The key that gets the result, in place of what it held.
            name: The key.
            start: The first rank, or score with `byscore`, or name with `bylex`.
            end: The last rank, score or name, which is included.
            byscore: Whether the bounds are scores.
            bylex: Whether the bounds are names.
            desc: Whether the highest comes first.
            offset: How many to skip. It goes with `num`.
            num: The most to return.

        Returns:
            The number of members that were stored.
        """
        return self._run(None, "ZRANGESTORE", dest, name, start, end, *w.flag("BYSCORE", byscore), *w.flag("BYLEX", bylex), *w.flag("REV", desc), *w.together("LIMIT", offset=offset, num=num))

    @overload
    def zrank(self, name: Key, value: Value, withscore: Literal[False] = False, score_cast_func: Callable[[Any], Any] = float) -> int | None: ...
    @overload
    def zrank(self, name: Key, value: Value, withscore: Literal[True], score_cast_func: Callable[[Any], Any] = float) -> list[Any] | None: ...
    @overload
    def zrank(self, name: Key, value: Value, withscore: bool = False, score_cast_func: Callable[[Any], Any] = float) -> list[Any] | int | None: ...
    def zrank(self, name: Key, value: Value, withscore: bool = False, score_cast_func: Callable[[Any], Any] = float) -> Any:
        """Returns how many members come before this one.

        Runs `ZRANK key member [WITHSCORE]`.

        Args:
            name: The key.
            value: The member.
            withscore: Whether to give the score too.
            score_cast_func: What makes a value of a score.

        Returns:
            The rank from 0, or with `withscore` a list of it and the score. None if it is no member.
        """
        return self._run(r.ranked(score_cast_func) if withscore else None, "ZRANK", name, value, *w.flag("WITHSCORE", withscore))

    def zrem(self, name: Key, *values: Value) -> int:
        """Removes members from a sorted set.

        Runs `ZREM key member...`.

        Args:
            name: The key.
            *values: The members.

        Returns:
            How many were removed.
        """
        return self._run(None, "ZREM", name, *values)

    def zremrangebylex(self, name: Key, min: Value, max: Value) -> int:
        """Removes the members in a range of names, where all scores are equal.

        Runs `ZREMRANGEBYLEX key min max`.

        Args:
            name: The key.
            min: The first name: "[a" includes it, "(a" leaves it out, and "-" is no bound.
            max: The last name: "[z" includes it, "(z" leaves it out, and "+" is no bound.

        Returns:
            How many were removed.
        """
        return self._run(None, "ZREMRANGEBYLEX", name, min, max)

    def zremrangebyrank(self, name: Key, min: int, max: int) -> int:
        """Removes the members in a range of ranks.

        Runs `ZREMRANGEBYRANK key start stop`.

        Args:
            name: The key.
            min: The first rank. A negative one counts from the end.
            max: The last rank, which is included.

        Returns:
            How many were removed.
        """
        return self._run(None, "ZREMRANGEBYRANK", name, min, max)

    def zremrangebyscore(self, name: Key, min: Value, max: Value) -> int:
        """Removes the members in a range of scores.

        Runs `ZREMRANGEBYSCORE key min max`.

        Args:
            name: The key.
            min: The lowest score. "(5" leaves 5 out, and "-inf" is no bound.
            max: The highest score. "(5" leaves 5 out, and "+inf" is no bound.

        Returns:
            How many were removed.
        """
        return self._run(None, "ZREMRANGEBYSCORE", name, min, max)

    @overload
    def zrevrange(self, name: Key, start: int, end: int, withscores: Literal[False] = False, score_cast_func: Callable[[Any], Any] = float) -> list[S]: ...
    @overload
    def zrevrange(self, name: Key, start: int, end: int, withscores: Literal[True], score_cast_func: Callable[[Any], Any] = float) -> list[tuple[S, Any]]: ...
    @overload
    def zrevrange(self, name: Key, start: int, end: int, withscores: bool = False, score_cast_func: Callable[[Any], Any] = float) -> list[tuple[S, Any]] | list[S]: ...
    def zrevrange(self, name: Key, start: int, end: int, withscores: bool = False, score_cast_func: Callable[[Any], Any] = float) -> Any:
        """Returns the members in a range of ranks, counted from the highest score.

        Runs `ZREVRANGE key start stop [WITHSCORES]`.

        Args:
            name: The key.
            start: The first index. A negative one counts from the end.
            end: The last index, which is included. -1 is the end.
            withscores: Whether to pair each member with its score.
            score_cast_func: What makes a value of a score.

        Returns:
            The members, or with `withscores` pairs of a member and its score.
        """
        return self._run(r.scored(score_cast_func) if withscores else None, "ZREVRANGE", name, start, end, *w.flag("WITHSCORES", withscores))

    def zrevrangebylex(self, name: Key, max: Value, min: Value, start: int | None = None, num: int | None = None) -> list[S]:
        """Returns the members in a range of names backwards, where all scores are equal.

        Runs `ZREVRANGEBYLEX key max min [LIMIT offset count]`.

        Args:
            name: The key.
            max: The last name: "[z" includes it, "(z" leaves it out, and "+" is no bound.
            min: The first name: "[a" includes it, "(a" leaves it out, and "-" is no bound.
            start: How many to skip. It goes with `num`.
            num: The most to return.

        Returns:
            The members.
        """
        return self._run(None, "ZREVRANGEBYLEX", name, max, min, *w.together("LIMIT", start=start, num=num))

    @overload
    def zrevrangebyscore(self, name: Key, max: Value, min: Value, start: int | None = None, num: int | None = None, withscores: Literal[False] = False, score_cast_func: Callable[[Any], Any] = float) -> list[S]: ...
    @overload
    def zrevrangebyscore(self, name: Key, max: Value, min: Value, start: int | None = None, num: int | None = None, *, withscores: Literal[True], score_cast_func: Callable[[Any], Any] = float) -> list[tuple[S, Any]]: ...
    @overload
    def zrevrangebyscore(self, name: Key, max: Value, min: Value, start: int | None = None, num: int | None = None, withscores: bool = False, score_cast_func: Callable[[Any], Any] = float) -> list[tuple[S, Any]] | list[S]: ...
    def zrevrangebyscore(self, name: Key, max: Value, min: Value, start: int | None = None, num: int | None = None, withscores: bool = False, score_cast_func: Callable[[Any], Any] = float) -> Any:
        """Returns the members in a range of scores, highest first.

        Runs `ZREVRANGEBYSCORE key max min [WITHSCORES] [LIMIT offset count]`.

        Args:
            name: The key.
            max: The highest score. "(5" leaves 5 out, and "+inf" is no bound.
            min: The lowest score. "(5" leaves 5 out, and "-inf" is no bound.
            start: How many to skip. It goes with `num`.
            num: The most to return.
            withscores: Whether to pair each member with its score.
            score_cast_func: What makes a value of a score.

        Returns:
            The members, or with `withscores` pairs of a member and its score.
        """
        return self._run(r.scored(score_cast_func) if withscores else None, "ZREVRANGEBYSCORE", name, max, min, *w.flag("WITHSCORES", withscores), *w.together("LIMIT", start=start, num=num))

    @overload
    def zrevrank(self, name: Key, value: Value, withscore: Literal[False] = False, score_cast_func: Callable[[Any], Any] = float) -> int | None: ...
    @overload
    def zrevrank(self, name: Key, value: Value, withscore: Literal[True], score_cast_func: Callable[[Any], Any] = float) -> list[Any] | None: ...
    @overload
    def zrevrank(self, name: Key, value: Value, withscore: bool = False, score_cast_func: Callable[[Any], Any] = float) -> list[Any] | int | None: ...
    def zrevrank(self, name: Key, value: Value, withscore: bool = False, score_cast_func: Callable[[Any], Any] = float) -> Any:
        """Returns how many members come after this one.

        Runs `ZREVRANK key member [WITHSCORE]`.

        Args:
            name: The key.
            value: The member.
            withscore: Whether to give the score too.
            score_cast_func: What makes a value of a score.

        Returns:
            The rank from 0, or with `withscore` a list of it and the score. None if it is no member.
        """
        return self._run(r.ranked(score_cast_func) if withscore else None, "ZREVRANK", name, value, *w.flag("WITHSCORE", withscore))

    def zscan(self, name: Key, cursor: int = 0, match: Key | None = None, count: int | None = None, score_cast_func: Callable[[Any], Any] = float) -> tuple[int, list[tuple[S, Any]]]:
        """Returns a page of members with their scores, and the next cursor.

        Runs `ZSCAN key cursor [MATCH pattern] [COUNT count]`.

        Args:
            name: The key.
            cursor: 0 to begin, and then what the last call returned.
            match: A pattern with `*`, `?` and `[...]` that the names must match.
            count: About how many to look at.
            score_cast_func: What makes a value of a score.

        Returns:
            The next cursor, which is 0 at the end, and pairs of a member and its score.
        """
        return self._run(r.scored_page(score_cast_func), "ZSCAN", name, cursor, *w.option("MATCH", match), *w.option("COUNT", count))

    def zscore(self, name: Key, value: Value) -> float | None:
        """Returns a member's score.

        Runs `ZSCORE key member`.

        Args:
            name: The key.
            value: The member.

        Returns:
            The score, or None if it is no member.
        """
        return self._run(None, "ZSCORE", name, value)

    @overload
    def zunion(self, keys: Weighted, aggregate: str | None = None, withscores: Literal[False] = False, score_cast_func: Callable[[Any], Any] = float) -> list[S]: ...
    @overload
    def zunion(self, keys: Weighted, aggregate: str | None = None, *, withscores: Literal[True], score_cast_func: Callable[[Any], Any] = float) -> list[tuple[S, Any]]: ...
    @overload
    def zunion(self, keys: Weighted, aggregate: str | None = None, withscores: bool = False, score_cast_func: Callable[[Any], Any] = float) -> list[tuple[S, Any]] | list[S]: ...
    def zunion(self, keys: Weighted, aggregate: str | None = None, withscores: bool = False, score_cast_func: Callable[[Any], Any] = float) -> Any:
        """Returns the members that are in any of the sets, with their scores combined.

        Runs `ZUNION numkeys key... [WEIGHTS weight...] [AGGREGATE (SUM|MIN|MAX|COUNT)] [WITHSCORES]`.

        Args:
            keys: The keys, or a mapping from each to the weight of its scores.
            aggregate: How scores are combined: "SUM", "MIN" or "MAX".
            withscores: Whether to pair each member with its score.
            score_cast_func: What makes a value of a score.

        Returns:
            The members, or with `withscores` pairs of a member and its score.
        """
        return self._run(r.scored(score_cast_func) if withscores else None, "ZUNION", *w.weighted(keys, aggregate), *w.flag("WITHSCORES", withscores))

    def zunionstore(self, dest: Key, keys: Weighted, aggregate: str | None = None) -> int:
        """Stores the members that are in any of the sets, with their scores combined.

        Runs `ZUNIONSTORE destination numkeys key... [WEIGHTS weight...] [AGGREGATE (SUM|MIN|MAX|COUNT)]`.

        Args:
            dest: The key that gets the result, in place of what it held.
            keys: The keys, or a mapping from each to the weight of its scores.
            aggregate: How scores are combined: "SUM", "MIN" or "MAX".

        Returns:
            The number of members that were stored.
        """
        return self._run(None, "ZUNIONSTORE", dest, *w.weighted(keys, aggregate))


class AllCommands(Commands[S]):
    def bf(self) -> BloomCommands[S]:
        """Bloom filters: returns an object with a method for each BF command."""
        commands: BloomCommands[S] = BloomCommands()
        commands._run = self._run
        return commands

    def cf(self) -> CuckooCommands[S]:
        """Cuckoo filters: returns an object with a method for each CF command."""
        commands: CuckooCommands[S] = CuckooCommands()
        commands._run = self._run
        return commands

    def cms(self) -> CmsCommands[S]:
        """Count-min sketches: returns an object with a method for each CMS command."""
        commands: CmsCommands[S] = CmsCommands()
        commands._run = self._run
        return commands

    def ft(self, index_name: Key = "idx") -> SearchCommands[S]:
        """Search: returns an object with a method for each FT command."""
        commands: SearchCommands[S] = SearchCommands()
        commands._run = self._run
        commands._index = index_name
        return commands

    def json(self) -> JsonCommands[S]:
        """JSON: returns an object with a method for each JSON command."""
        commands: JsonCommands[S] = JsonCommands()
        commands._run = self._run
        return commands

    def tdigest(self) -> TdigestCommands[S]:
        """T-digests: returns an object with a method for each TDIGEST command."""
        commands: TdigestCommands[S] = TdigestCommands()
        commands._run = self._run
        return commands

    def topk(self) -> TopkCommands[S]:
        """Top-k sketches: returns an object with a method for each TOPK command."""
        commands: TopkCommands[S] = TopkCommands()
        commands._run = self._run
        return commands

    def ts(self) -> TimeseriesCommands[S]:
        """Time series: returns an object with a method for each TS command."""
        commands: TimeseriesCommands[S] = TimeseriesCommands()
        commands._run = self._run
        return commands

    def vset(self) -> VectorsetCommands[S]:
        """Vector sets: returns an object with a method for each VSET command."""
        commands: VectorsetCommands[S] = VectorsetCommands()
        commands._run = self._run
        return commands
