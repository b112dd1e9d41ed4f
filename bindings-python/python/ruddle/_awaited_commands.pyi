"""The methods as asyncio has them. `make docs` writes this file: edit tools/generator/habits.txt instead."""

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
    def add(self, key: Key, item: Value) -> Later[bool]:
        """Adds an item to a Bloom filter, and says whether it is new.

        Runs `BF.ADD key item`.

        Args:
            key: The key.
            item: The item.

        Returns:
            Whether it is certainly new.
        """

    def card(self, key: Key) -> Later[int]:
        """Returns how many items were new when they were added to a Bloom filter.

        Runs `BF.CARD key`.

        Args:
            key: The key.

        Returns:
            The number of items.
        """

    def create(self, key: Key, errorRate: float, capacity: int, expansion: int | None = None, noScale: bool | None = None) -> Later[bool]:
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

    def debug(self, key: Key) -> Later[list[S]]:
        """Describes each layer of a Bloom filter.

        Runs `BF.DEBUG key`.

        Args:
            key: The key.

        Returns:
            Its shape and its counts.
        """

    def exists(self, key: Key, item: Value) -> Later[bool]:
        """Says whether an item may have been added to a Bloom filter.

        Runs `BF.EXISTS key item`.

        Args:
            key: The key.
            item: The item.

        Returns:
            False if it was certainly never added.
        """

    def info(self, key: Key) -> Later[r.BloomInfo]:
        """Describes the size and the growth of a Bloom filter.

        Runs `BF.INFO key [CAPACITY|SIZE|FILTERS|ITEMS|EXPANSION]`.

        Args:
            key: The key.

        Returns:
            Its capacity, size in bytes, layers, items and expansion.
        """

    def insert(self, key: Key, items: Value | Iterable[Value], capacity: int | None = None, error: float | None = None, noCreate: bool | None = None, expansion: int | None = None, noScale: bool | None = None) -> Later[list[bool]]:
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

    def loadchunk(self, key: Key, iter: int, data: Value) -> Later[bool]:
        """Restores a piece of a Bloom filter that BF.SCANDUMP gave.

        Runs `BF.LOADCHUNK key iterator data`.

        Args:
            key: The key.
            iter: 0 to begin, and then the iterator that `scandump` last gave.
            data: The piece that came with that iterator.

        Returns:
            True.
        """

    def madd(self, key: Key, *items: Value) -> Later[list[bool]]:
        """Adds items to a Bloom filter, and says of each whether it is new.

        Runs `BF.MADD key item...`.

        Args:
            key: The key.
            *items: The items.

        Returns:
            For each, whether it is certainly new.
        """

    def mexists(self, key: Key, *items: Value) -> Later[list[bool]]:
        """Says of each item whether it may have been added to a Bloom filter.

        Runs `BF.MEXISTS key item...`.

        Args:
            key: The key.
            *items: The items.

        Returns:
            For each, False if it was certainly never added.
        """

    def reserve(self, key: Key, errorRate: float, capacity: int, expansion: int | None = None, noScale: bool | None = None) -> Later[bool]:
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

    def scandump(self, key: Key, iter: int) -> Later[list[Any]]:
        """Returns the next iterator and a piece of a Bloom filter, for BF.LOADCHUNK.

        Runs `BF.SCANDUMP key iterator`.

        Args:
            key: The key.
            iter: 0 to begin, and then the iterator that `scandump` last gave.

        Returns:
            The next iterator, which is 0 at the end, and a piece as bytes.
        """


class CuckooCommands(Runner[S]):
    def add(self, key: Key, item: Value) -> Later[bool]:
        """Adds an item to a cuckoo filter, even if it is there already.

        Runs `CF.ADD key item`.

        Args:
            key: The key.
            item: The item.

        Returns:
            True.
        """

    def addnx(self, key: Key, item: Value) -> Later[bool]:
        """Adds an item to a cuckoo filter unless it may be there, and says whether it did.

        Runs `CF.ADDNX key item`.

        Args:
            key: The key.
            item: The item.

        Returns:
            Whether it was added.
        """

    def compact(self, key: Key) -> Later[bool]:
        """Moves the items of a cuckoo filter to its older tables, and frees those left empty.

        Runs `CF.COMPACT key`.

        Args:
            key: The key.

        Returns:
            True.
        """

    def count(self, key: Key, item: Value) -> Later[int]:
        """Returns at least the number of copies of an item in a cuckoo filter.

        Runs `CF.COUNT key item`.

        Args:
            key: The key.
            item: The item.

        Returns:
            At least the number of its copies.
        """

    def create(self, key: Key, capacity: int, expansion: int | None = None, bucket_size: int | None = None, max_iterations: int | None = None) -> Later[bool]:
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

    def debug(self, key: Key) -> Later[S]:
        """Describes a cuckoo filter in one line.

        Runs `CF.DEBUG key`.

        Args:
            key: The key.

        Returns:
            Its shape and its counts.
        """

    def delete(self, key: Key, item: Value) -> Later[bool]:
        """Removes one copy of an item from a cuckoo filter, and says whether there was one.

        Runs `CF.DEL key item`.

        Args:
            key: The key.
            item: The item.

        Returns:
            Whether it was found.
        """

    def exists(self, key: Key, item: Value) -> Later[bool]:
        """Says whether an item may be in a cuckoo filter.

        Runs `CF.EXISTS key item`.

        Args:
            key: The key.
            item: The item.

        Returns:
            False if it is certainly absent.
        """

    def info(self, key: Key) -> Later[s.CuckooInfo]:
        """Describes the size and the growth of a cuckoo filter.

        Runs `CF.INFO key`.

        Args:
            key: The key.

        Returns:
            Its shape and its counts.
        """

    def insert(self, key: Key, items: Value | Iterable[Value], capacity: int | None = None, nocreate: bool | None = None) -> Later[list[bool]]:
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

    def insertnx(self, key: Key, items: Value | Iterable[Value], capacity: int | None = None, nocreate: bool | None = None) -> Later[list[int]]:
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

    def loadchunk(self, key: Key, iter: int, data: Value) -> Later[bool]:
        """Restores a piece of a cuckoo filter that CF.SCANDUMP gave.

        Runs `CF.LOADCHUNK key iterator data`.

        Args:
            key: The key.
            iter: 0 to begin, and then the iterator that `scandump` last gave.
            data: The piece that came with that iterator.

        Returns:
            True.
        """

    def mexists(self, key: Key, *items: Value) -> Later[list[bool]]:
        """Says of each item whether it may be in a cuckoo filter.

        Runs `CF.MEXISTS key item...`.

        Args:
            key: The key.
            *items: The items.

        Returns:
            For each, False if it is certainly absent.
        """

    def reserve(self, key: Key, capacity: int, expansion: int | None = None, bucket_size: int | None = None, max_iterations: int | None = None) -> Later[bool]:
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

    def scandump(self, key: Key, iter: int) -> Later[list[Any]]:
        """Returns the next iterator and a piece of a cuckoo filter, for CF.LOADCHUNK.

        Runs `CF.SCANDUMP key iterator`.

        Args:
            key: The key.
            iter: 0 to begin, and then the iterator that `scandump` last gave.

        Returns:
            The next iterator, which is 0 at the end, and a piece as bytes.
        """


class CmsCommands(Runner[S]):
    def incrby(self, key: Key, items: Iterable[Value], increments: Iterable[int]) -> Later[list[int]]:
        """Counts items in a count-min sketch, and returns their new counts.

        Runs `CMS.INCRBY key (item increment)...`.

        Args:
            key: The key.
            items: The items.
            increments: How many times to count each.

        Returns:
            The estimated count of each.
        """

    def info(self, key: Key) -> Later[s.CountMinInfo]:
        """Returns the width, the depth and the total count of a count-min sketch.

        Runs `CMS.INFO key`.

        Args:
            key: The key.

        Returns:
            Its shape and its counts.
        """

    def initbydim(self, key: Key, width: int, depth: int) -> Later[bool]:
        """Makes an empty count-min sketch with rows of counters.

        Runs `CMS.INITBYDIM key width depth`.

        Args:
            key: The key.
            width: How many counters a row has.
            depth: How many rows there are.

        Returns:
            True.
        """

    def initbyprob(self, key: Key, error: float, probability: float) -> Later[bool]:
        """Makes an empty count-min sketch for an error, and a chance of exceeding it.

        Runs `CMS.INITBYPROB key error probability`.

        Args:
            key: The key.
            error: By what share of the total of all counts one may be too high.
            probability: The chance that it is higher still.

        Returns:
            True.
        """

    def merge(self, destKey: Key, numKeys: int, srcKeys: Iterable[Key], weights: Iterable[int] = ()) -> Later[bool]:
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

    def query(self, key: Key, *items: Value) -> Later[list[int]]:
        """Returns at least the count of each item in a count-min sketch.

        Runs `CMS.QUERY key item...`.

        Args:
            key: The key.
            *items: The items.

        Returns:
            The estimated count of each.
        """


class SearchCommands(Runner[S]):
    def aggregate(self, query: f.Query, query_params: f.Parameters | None = None) -> Later[f.AggregateResult]:
        """Groups, calculates, filters and sorts the documents that match a query.

        Runs `FT.AGGREGATE index query [step...]`.

        Args:
            query: redis-py's AggregateRequest, a list of a query and the words of its steps, or a result's cursor.
            query_params: What each $name stands for. A sequence of numbers is sent as 32-bit floats.

        Returns:
            The reply of FT.AGGREGATE.
        """

    def aliasadd(self, alias: Key) -> Later[S]:
        """Gives an index another name.

        Runs `FT.ALIASADD alias index`.

        Args:
            alias: The command's alias.

        Returns:
            The reply of FT.ALIASADD.
        """

    def aliasdel(self, alias: Key) -> Later[S]:
        """Removes an alias.

        Runs `FT.ALIASDEL alias`.

        Args:
            alias: The command's alias.

        Returns:
            The reply of FT.ALIASDEL.
        """

    def aliasupdate(self, alias: Key) -> Later[S]:
        """Gives an index another name, which it takes from any index that has it.

        Runs `FT.ALIASUPDATE alias index`.

        Args:
            alias: The command's alias.

        Returns:
            The reply of FT.ALIASUPDATE.
        """

    def alter_schema_add(self, fields: f.Schema) -> Later[S]:
        """Adds fields to an index.

        Runs `FT.ALTER index [SKIPINITIALSCAN] SCHEMA ADD definition...`.

        Args:
            fields: redis-py's fields, or their words, as in "title TEXT year NUMERIC".

        Returns:
            The reply of FT.ALTER.
        """

    def create_index(self, fields: f.Schema, no_term_offsets: bool = False, no_field_flags: bool = False, stopwords: list[str] | None = None, definition: f.Rules | None = None, max_text_fields: bool = False, temporary: int | None = None, no_highlight: bool = False, no_term_frequencies: bool = False, skip_initial_scan: bool = False) -> Later[S]:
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

    def cursor_del(self, cursor: f.Cursor) -> Later[S]:
        """Drops a cursor before its last rows.

        Runs `FT.CURSOR DEL index cursor`.

        Args:
            cursor: 0 to begin, and then what the last call returned.

        Returns:
            The reply of FT.CURSOR DEL.
        """

    def dict_add(self, name: Key, *terms: Value) -> Later[int]:
        """Adds words to a dictionary, and gives how many were new.

        Runs `FT.DICTADD dictionary term...`.

        Args:
            name: The name of the dictionary.
            *terms: The words.

        Returns:
            The reply of FT.DICTADD.
        """

    def dict_del(self, name: Key, *terms: Value) -> Later[int]:
        """Removes words from a dictionary, and gives how many it had.

        Runs `FT.DICTDEL dictionary term...`.

        Args:
            name: The name of the dictionary.
            *terms: The words.

        Returns:
            The reply of FT.DICTDEL.
        """

    def dict_dump(self, name: Key) -> Later[list[S]]:
        """Gives the words of a dictionary.

        Runs `FT.DICTDUMP dictionary`.

        Args:
            name: The name of the dictionary.

        Returns:
            The reply of FT.DICTDUMP.
        """

    def dropindex(self, delete_documents: bool = False) -> Later[S]:
        """Drops an index, and with DD its documents.

        Runs `FT.DROPINDEX index [DD]`.

        Args:
            delete_documents: Whether to delete the keys too.

        Returns:
            The reply of FT.DROPINDEX.
        """

    def explain(self, query: f.Query, query_params: f.Parameters | None = None) -> Later[S]:
        """Shows how a query is read and expanded.

        Runs `FT.EXPLAIN index query [option...]`.

        Args:
            query: A query's text, redis-py's object for it, or a list of the text and the words that follow it.
            query_params: What each $name stands for. A sequence of numbers is sent as 32-bit floats.

        Returns:
            The reply of FT.EXPLAIN.
        """

    def hybrid_search(self, query: f.Clause | list[Value], combine_method: f.Clause | None = None, post_processing: f.Request | None = None, params_substitution: f.Parameters | None = None, timeout: int | None = None) -> Later[f.HybridResult]:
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

    def info(self) -> Later[dict[str, Any]]:
        """Describes an index: its definition, its size, and the documents that it refused.

        Runs `FT.INFO index`.

        Returns:
            The reply of FT.INFO.
        """

    def list_indexes(self) -> Later[list[str]]:
        """Lists the indexes.

        Runs `FT._LIST`.

        Returns:
            The reply of FT._LIST.
        """

    def profile(self, query: f.Query, limited: bool = False, query_params: f.Parameters | None = None) -> Later[tuple[Any, f.Profile]]:
        """Runs a query, and adds the time and the rows of each stage to its reply.

        Runs `FT.PROFILE index (SEARCH|AGGREGATE|HYBRID) [LIMITED] QUERY argument...`.

        Args:
            query: A query's text, redis-py's object for it, or a list of the text and the words that follow it.
            limited: Whether to send LIMITED.
            query_params: What each $name stands for. A sequence of numbers is sent as 32-bit floats.

        Returns:
            The reply of FT.PROFILE.
        """

    def search(self, query: f.Query, query_params: f.Parameters | None = None) -> Later[f.SearchResult]:
        """Gives the documents that match a query, the best first.

        Runs `FT.SEARCH index query [option...]`.

        Args:
            query: A query's text, redis-py's object for it, or a list of the text and the words that follow it.
            query_params: What each $name stands for. A sequence of numbers is sent as 32-bit floats.

        Returns:
            The total, and the documents of one page.
        """

    def spellcheck(self, query: Key, distance: int | None = None, include: Key | None = None, exclude: Key | None = None) -> Later[dict[S, list[dict[str, Any]]]]:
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

    def sugadd(self, key: Key, *suggestions: Any, increment: bool = False) -> Later[int]:
        """Adds a suggestion or changes its score, and gives how many there are.

        Runs `FT.SUGADD key string score [INCR] [PAYLOAD payload]`.

        Args:
            key: The key.
            *suggestions: Strings, or redis-py's Suggestions.
            increment: Add to the score that one has, and do not replace it.

        Returns:
            How many suggestions the key has.
        """

    def sugdel(self, key: Key, string: Key) -> Later[int]:
        """Removes a suggestion, and says whether it was there.

        Runs `FT.SUGDEL key string`.

        Args:
            key: The key.
            string: The command's string.

        Returns:
            The reply of FT.SUGDEL.
        """

    def sugget(self, key: Key, prefix: Key, fuzzy: bool = False, num: int = 10, with_scores: bool = False, with_payloads: bool = False) -> Later[list[f.Suggestion]]:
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

    def suglen(self, key: Key) -> Later[int]:
        """Gives the number of suggestions.

        Runs `FT.SUGLEN key`.

        Args:
            key: The key.

        Returns:
            How many suggestions the key has.
        """

    def syndump(self) -> Later[dict[str, list[str]]]:
        """Gives each word that has synonyms, with its groups.

        Runs `FT.SYNDUMP index`.

        Returns:
            The reply of FT.SYNDUMP.
        """

    def synupdate(self, groupid: Value, skipinitial: bool = False, *terms: Value) -> Later[S]:
        """Adds words to a group of synonyms.

        Runs `FT.SYNUPDATE index group [SKIPINITIALSCAN] term...`.

        Args:
            groupid: The command's groupid.
            skipinitial: Leave the keys that exist as they are.
            *terms: The words.

        Returns:
            The reply of FT.SYNUPDATE.
        """

    def tagvals(self, tagfield: Key) -> Later[list[S]]:
        """Lists the tags that a field has.

        Runs `FT.TAGVALS index field`.

        Args:
            tagfield: The command's tagfield.

        Returns:
            The reply of FT.TAGVALS.
        """


class JsonCommands(Runner[S]):
    def arrappend(self, name: Key, path: j.Path | None = ".", *args: Any) -> Later[j.Counts]:
        """Appends values to each array at a path.

        Runs `JSON.ARRAPPEND key path value...`.

        Args:
            name: The key.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".
            *args: The values.

        Returns:
            One answer for a legacy path. For a JSONPath, a list of them, with None for a value of the wrong type.
        """

    def arrindex(self, name: Key, path: j.Path, scalar: Any, start: int | None = None, stop: int | None = None) -> Later[j.Counts]:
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

    def arrinsert(self, name: Key, path: j.Path, index: int, *args: Any) -> Later[j.Counts]:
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

    def arrlen(self, name: Key, path: j.Path | None = ".") -> Later[j.Counts]:
        """Returns the length of each array at a path.

        Runs `JSON.ARRLEN key [path]`.

        Args:
            name: The key.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".

        Returns:
            One answer for a legacy path. For a JSONPath, a list of them, with None for a value of the wrong type.
        """

    def arrpop(self, name: Key, path: j.Path | None = ".", index: int | None = -1) -> Later[Any]:
        """Removes an element from each array at a path, by default the last, and returns it.

        Runs `JSON.ARRPOP key [FORMAT (STRINGS|EXPAND1|EXPAND)] [path [index]]`.

        Args:
            name: The key.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".
            index: A negative one counts from the end.

        Returns:
            One answer for a legacy path. For a JSONPath, a list of them, with None for a value of the wrong type.
        """

    def arrtrim(self, name: Key, path: j.Path, start: int, stop: int) -> Later[j.Counts]:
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

    def clear(self, name: Key, path: j.Path | None = ".") -> Later[int]:
        """Empties the arrays and objects at a path, and sets the numbers there to zero.

        Runs `JSON.CLEAR key [path]`.

        Args:
            name: The key.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".

        Returns:
            How many values were changed.
        """

    def debug(self, subcommand: str, key: Key | None = None, path: j.Path | None = ".") -> Later[Any]:
        """Returns the bytes that each value at a path takes.

        Runs `JSON.DEBUG (MEMORY key [path]|HELP)`.

        Args:
            subcommand: "MEMORY" or "HELP".
            key: The key.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".

        Returns:
            One answer for a legacy path. For a JSONPath, a list of them, with None for a value of the wrong type.
        """

    def delete(self, key: Key, path: j.Path | None = ".") -> Later[int]:
        """Removes the values at a path, and the key if that empties the document.

        Runs `JSON.DEL key [path]`.

        Args:
            key: The key.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".

        Returns:
            How many values were changed.
        """

    def forget(self, key: Key, path: j.Path | None = ".") -> Later[int]:
        """Is JSON.DEL.

        Runs `JSON.FORGET key [path]`.

        Args:
            key: The key.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".

        Returns:
            How many values were changed.
        """

    def get(self, name: Key, *args: j.Path, no_escape: bool | None = False) -> Later[Any]:
        """Returns the values at some paths of a document, as JSON.

        Runs `JSON.GET key [INDENT indent] [NEWLINE newline] [SPACE space] [FORMAT (STRING|EXPAND1|EXPAND)] [path...]`.

        Args:
            name: The key.
            *args: The paths. With none, the whole document.
            no_escape: Has no effect.

        Returns:
            The value for a legacy path, a list for a JSONPath, a dict for several paths, or None if there is no key.
        """

    def merge(self, name: Key, path: j.Path, obj: Any, decode_keys: bool | None = False) -> Later[bool | None]:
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

    def mget(self, keys: Iterable[Key], path: j.Path) -> Later[list[Any]]:
        """Returns the values at one path of several documents, as JSON.

        Runs `JSON.MGET key... path`.

        Args:
            keys: The keys.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".

        Returns:
            What `get` would give for each key.
        """

    def mset(self, triplets: Iterable[tuple[Key, j.Path, Any]]) -> Later[bool]:
        """Stores several values, all or none.

        Runs `JSON.MSET (key path value)...`.

        Args:
            triplets: A key, a path and a value for each write.

        Returns:
            True.
        """

    def numincrby(self, name: Key, path: j.Path, number: float) -> Later[j.Numbers]:
        """Adds to each number at a path.

        Runs `JSON.NUMINCRBY key path number`.

        Args:
            name: The key.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".
            number: The command's number.

        Returns:
            One answer for a legacy path. For a JSONPath, a list of them, with None for a value of the wrong type.
        """

    def nummultby(self, name: Key, path: j.Path, number: float) -> Later[j.Numbers]:
        """Multiplies each number at a path.

        Runs `JSON.NUMMULTBY key path number`.

        Args:
            name: The key.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".
            number: The command's number.

        Returns:
            One answer for a legacy path. For a JSONPath, a list of them, with None for a value of the wrong type.
        """

    def numpowby(self, name: Key, path: j.Path, number: float) -> Later[j.Numbers]:
        """Raises each number at a path to a power.

        Runs `JSON.NUMPOWBY key path number`.

        Args:
            name: The key.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".
            number: The command's number.

        Returns:
            One answer for a legacy path. For a JSONPath, a list of them, with None for a value of the wrong type.
        """

    def objkeys(self, name: Key, path: j.Path | None = ".") -> Later[list[Any] | None]:
        """Returns the names of the members of each object at a path.

        Runs `JSON.OBJKEYS key [path]`.

        Args:
            name: The key.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".

        Returns:
            One answer for a legacy path. For a JSONPath, a list of them, with None for a value of the wrong type.
        """

    def objlen(self, name: Key, path: j.Path | None = ".") -> Later[j.Counts]:
        """Counts the members of each object at a path.

        Runs `JSON.OBJLEN key [path]`.

        Args:
            name: The key.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".

        Returns:
            One answer for a legacy path. For a JSONPath, a list of them, with None for a value of the wrong type.
        """

    def resp(self, name: Key, path: j.Path | None = ".") -> Later[Any]:
        """Returns the values at a path as nested replies.

        Runs `JSON.RESP key [path]`.

        Args:
            name: The key.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".

        Returns:
            One answer for a legacy path. For a JSONPath, a list of them, with None for a value of the wrong type.
        """

    def set(self, name: Key, path: j.Path, obj: Any, nx: bool | None = False, xx: bool | None = False, decode_keys: bool | None = False, fpha: Enum | str | None = None) -> Later[bool | None]:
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

    def set_file(self, name: Key, path: j.Path, file_name: j.File, nx: bool | None = False, xx: bool | None = False, decode_keys: bool | None = False, fpha: Enum | str | None = None) -> Later[bool | None]:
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

    def strappend(self, name: Key, value: str, path: j.Path | None = ".") -> Later[j.Counts]:
        """Appends a JSON string to each string at a path.

        Runs `JSON.STRAPPEND key [path] value`.

        Args:
            name: The key.
            value: The text.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".

        Returns:
            One answer for a legacy path. For a JSONPath, a list of them, with None for a value of the wrong type.
        """

    def strlen(self, name: Key, path: j.Path | None = None) -> Later[j.Counts]:
        """Returns the length in bytes of each string at a path.

        Runs `JSON.STRLEN key [path]`.

        Args:
            name: The key.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".

        Returns:
            One answer for a legacy path. For a JSONPath, a list of them, with None for a value of the wrong type.
        """

    def toggle(self, name: Key, path: j.Path | None = ".") -> Later[j.Counts]:
        """Flips each boolean at a path.

        Runs `JSON.TOGGLE key path`.

        Args:
            name: The key.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".

        Returns:
            One answer for a legacy path. For a JSONPath, a list of them, with None for a value of the wrong type.
        """

    def type(self, name: Key, path: j.Path | None = ".") -> Later[list[S] | Any]:
        """Returns the type of each value at a path.

        Runs `JSON.TYPE key [path]`.

        Args:
            name: The key.
            path: A JSONPath such as "$.a", or a legacy path such as ".a".

        Returns:
            One answer for a legacy path. For a JSONPath, a list of them, with None for a value of the wrong type.
        """


class TdigestCommands(Runner[S]):
    def add(self, key: Key, values: Iterable[float]) -> Later[bool]:
        """Adds values to a t-digest.

        Runs `TDIGEST.ADD key value...`.

        Args:
            key: The key.
            values: The numbers.

        Returns:
            True.
        """

    def byrank(self, key: Key, rank: int, *ranks: int) -> Later[list[float]]:
        """Estimates the value at each rank of a t-digest, from the least.

        Runs `TDIGEST.BYRANK key rank...`.

        Args:
            key: The key.
            rank: Positions among the values, from 0.
            *ranks: Positions among the values, from 0.

        Returns:
            The estimates, which are NaN if the digest is empty.
        """

    def byrevrank(self, key: Key, rank: int, *ranks: int) -> Later[list[float]]:
        """Estimates the value at each rank of a t-digest, from the greatest.

        Runs `TDIGEST.BYREVRANK key rank...`.

        Args:
            key: The key.
            rank: Positions among the values, from 0.
            *ranks: Positions among the values, from 0.

        Returns:
            The estimates, which are NaN if the digest is empty.
        """

    def cdf(self, key: Key, value: float, *values: float) -> Later[list[float]]:
        """Estimates the share of a t-digest's values that lies below each value.

        Runs `TDIGEST.CDF key value...`.

        Args:
            key: The key.
            value: The numbers.
            *values: The numbers.

        Returns:
            The estimates, which are NaN if the digest is empty.
        """

    def create(self, key: Key, compression: int = 100) -> Later[bool]:
        """Makes an empty t-digest, which estimates the quantiles of the values that it is given.

        Runs `TDIGEST.CREATE key [COMPRESSION compression]`.

        Args:
            key: The key.
            compression: A larger one gives closer estimates, and takes more memory.

        Returns:
            True.
        """

    def info(self, key: Key) -> Later[s.DigestInfo]:
        """Describes the size and the centroids of a t-digest.

        Runs `TDIGEST.INFO key`.

        Args:
            key: The key.

        Returns:
            Its shape and its counts.
        """

    def max(self, key: Key) -> Later[float]:
        """Returns the greatest value of a t-digest.

        Runs `TDIGEST.MAX key`.

        Args:
            key: The key.

        Returns:
            The number, or NaN if the digest is empty.
        """

    def merge(self, destination_key: Key, num_keys: int, *keys: Key, compression: int | None = None, override: bool = False) -> Later[bool]:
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

    def min(self, key: Key) -> Later[float]:
        """Returns the least value of a t-digest.

        Runs `TDIGEST.MIN key`.

        Args:
            key: The key.

        Returns:
            The number, or NaN if the digest is empty.
        """

    def quantile(self, key: Key, quantile: float, *quantiles: float) -> Later[list[float]]:
        """Estimates the value that each share of a t-digest's values lies below.

        Runs `TDIGEST.QUANTILE key quantile...`.

        Args:
            key: The key.
            quantile: Shares of the values, from 0 to 1.
            *quantiles: Shares of the values, from 0 to 1.

        Returns:
            The estimates, which are NaN if the digest is empty.
        """

    def rank(self, key: Key, value: float, *values: float) -> Later[list[int]]:
        """Estimates how many of a t-digest's values are below each value.

        Runs `TDIGEST.RANK key value...`.

        Args:
            key: The key.
            value: The numbers.
            *values: The numbers.

        Returns:
            The ranks. One is -1 before the first value, and -2 if the digest is empty.
        """

    def reset(self, key: Key) -> Later[bool]:
        """Empties a t-digest.

        Runs `TDIGEST.RESET key`.

        Args:
            key: The key.

        Returns:
            True.
        """

    def revrank(self, key: Key, value: float, *values: float) -> Later[list[int]]:
        """Estimates how many of a t-digest's values are above each value.

        Runs `TDIGEST.REVRANK key value...`.

        Args:
            key: The key.
            value: The numbers.
            *values: The numbers.

        Returns:
            The ranks. One is -1 before the first value, and -2 if the digest is empty.
        """

    def trimmed_mean(self, key: Key, low_cut_quantile: float, high_cut_quantile: float) -> Later[float]:
        """Estimates the mean of a t-digest's values between two quantiles.

        Runs `TDIGEST.TRIMMED_MEAN key low-quantile high-quantile`.

        Args:
            key: The key.
            low_cut_quantile: A share of the values, from 0 to 1.
            high_cut_quantile: A share of the values, from 0 to 1.

        Returns:
            The number, or NaN if the digest is empty.
        """


class TopkCommands(Runner[S]):
    def add(self, key: Key, *items: Value) -> Later[builtins.list[S | None]]:
        """Counts items in a top-k sketch, and returns the item that each drives off the list.

        Runs `TOPK.ADD key item...`.

        Args:
            key: The key.
            *items: The items.

        Returns:
            For each, the item that it drove off the list, or None.
        """

    def count(self, key: Key, *items: Value) -> Later[builtins.list[int]]:
        """Returns the count that a top-k sketch has for each item, which may be too low.

        Runs `TOPK.COUNT key item...`.

        Args:
            key: The key.
            *items: The items.

        Returns:
            The estimated count of each.
        """

    def incrby(self, key: Key, items: Iterable[Value], increments: Iterable[int]) -> Later[builtins.list[S | None]]:
        """Counts items many times over, and returns the item that each drives off the list.

        Runs `TOPK.INCRBY key (item increment)...`.

        Args:
            key: The key.
            items: The items.
            increments: How many times to count each.

        Returns:
            For each, the item that it drove off the list, or None.
        """

    def info(self, key: Key) -> Later[s.TopKInfo]:
        """Returns the k, the width, the depth and the decay of a top-k sketch.

        Runs `TOPK.INFO key`.

        Args:
            key: The key.

        Returns:
            Its shape and its counts.
        """

    @overload
    def list(self, key: Key, withcount: Literal[False] = False) -> Later[builtins.list[S]]: ...
    @overload
    def list(self, key: Key, withcount: Literal[True]) -> Later[builtins.list[Any]]: ...
    @overload
    def list(self, key: Key, withcount: bool = False) -> Later[builtins.list[Any] | builtins.list[S]]:
        """Returns the items that a top-k sketch lists, the most frequent first.

        Runs `TOPK.LIST key [WITHCOUNT]`.

        Args:
            key: The key.
            withcount: Whether each item is followed by its count.

        Returns:
            The items, the most frequent first.
        """

    def query(self, key: Key, *items: Value) -> Later[builtins.list[bool]]:
        """Says of each item whether a top-k sketch lists it.

        Runs `TOPK.QUERY key item...`.

        Args:
            key: The key.
            *items: The items.

        Returns:
            For each, whether it is listed.
        """

    def reserve(self, key: Key, k: int, width: int = 8, depth: int = 7, decay: float = 0.9) -> Later[bool]:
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


class TimeseriesCommands(Runner[S]):
    def add(self, key: Key, timestamp: int | str, value: float | str, retention_msecs: int | None = None, uncompressed: bool = False, labels: t.Labels | None = None, chunk_size: int | None = None, duplicate_policy: str | None = None, ignore_max_time_diff: int | None = None, ignore_max_val_diff: float | None = None, on_duplicate: str | None = None) -> Later[int]:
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

    def alter(self, key: Key, retention_msecs: int | None = None, labels: t.Labels | None = None, chunk_size: int | None = None, duplicate_policy: str | None = None, ignore_max_time_diff: int | None = None, ignore_max_val_diff: float | None = None) -> Later[bool]:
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

    def create(self, key: Key, retention_msecs: int | None = None, uncompressed: bool = False, labels: t.Labels | None = None, chunk_size: int | None = None, duplicate_policy: str | None = None, ignore_max_time_diff: int | None = None, ignore_max_val_diff: float | None = None) -> Later[bool]:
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

    def createrule(self, source_key: Key, dest_key: Key, aggregation_type: str, bucket_size_msec: int, align_timestamp: int | None = None) -> Later[bool]:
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

    def decrby(self, key: Key, value: float, timestamp: int | str | None = None, retention_msecs: int | None = None, uncompressed: bool = False, labels: t.Labels | None = None, chunk_size: int | None = None, duplicate_policy: str | None = None, ignore_max_time_diff: int | None = None, ignore_max_val_diff: float | None = None) -> Later[int]:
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

    def delete(self, key: Key, from_time: int | str, to_time: int | str) -> Later[int]:
        """Removes the samples between two times.

        Runs `TS.DEL key from-timestamp to-timestamp`.

        Args:
            key: The key.
            from_time: The first timestamp, or "-".
            to_time: The last timestamp, or "+".

        Returns:
            The number of samples removed.
        """

    def deleterule(self, source_key: Key, dest_key: Key) -> Later[bool]:
        """Ends a compaction rule. Both series stay.

        Runs `TS.DELETERULE source destination`.

        Args:
            source_key: The series whose samples are aggregated.
            dest_key: The series that keeps the aggregates.

        Returns:
            True.
        """

    def get(self, key: Key, latest: bool = False) -> Later[tuple[int, float] | None]:
        """Gives the last sample of a time series.

        Runs `TS.GET key [LATEST]`.

        Args:
            key: The key.
            latest: Whether a rule's target shows the bucket that is still open.

        Returns:
            The timestamp and the value, or None for an empty series.
        """

    def incrby(self, key: Key, value: float, timestamp: int | str | None = None, retention_msecs: int | None = None, uncompressed: bool = False, labels: t.Labels | None = None, chunk_size: int | None = None, duplicate_policy: str | None = None, ignore_max_time_diff: int | None = None, ignore_max_val_diff: float | None = None) -> Later[int]:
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

    def info(self, key: Key) -> Later[t.SeriesInfo]:
        """Describes a time series.

        Runs `TS.INFO key [DEBUG]`.

        Args:
            key: The key.

        Returns:
            Its size, terms, labels and rules.
        """

    def madd(self, ktv_tuples: Iterable[tuple[Key, int | str, float | str]]) -> Later[list[Any]]:
        """Adds samples to time series that exist.

        Runs `TS.MADD (key timestamp value)...`.

        Args:
            ktv_tuples: A key, a timestamp and a value for each sample.

        Returns:
            For each sample, its timestamp or its error.
        """

    def mget(self, filters: Iterable[str], with_labels: bool = False, select_labels: list[str] | None = None, latest: bool = False) -> Later[list[dict[str, list[Any]]]]:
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

    def mrange(self, from_time: int | str, to_time: int | str, filters: Iterable[str], count: int | None = None, aggregation_type: str | list[str] | None = None, bucket_size_msec: int = 0, with_labels: bool = False, filter_by_ts: Iterable[int] | None = None, filter_by_min_value: float | None = None, filter_by_max_value: float | None = None, groupby: str | None = None, reduce: str | None = None, select_labels: list[str] | None = None, align: int | str | None = None, latest: bool = False, bucket_timestamp: str | None = None, empty: bool = False) -> Later[list[dict[str, list[Any]]]]:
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

    def mrevrange(self, from_time: int | str, to_time: int | str, filters: Iterable[str], count: int | None = None, aggregation_type: str | list[str] | None = None, bucket_size_msec: int = 0, with_labels: bool = False, filter_by_ts: Iterable[int] | None = None, filter_by_min_value: float | None = None, filter_by_max_value: float | None = None, groupby: str | None = None, reduce: str | None = None, select_labels: list[str] | None = None, align: int | str | None = None, latest: bool = False, bucket_timestamp: str | None = None, empty: bool = False) -> Later[list[dict[str, list[Any]]]]:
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

    def queryindex(self, filters: Iterable[str]) -> Later[list[str]]:
        """Lists the time series whose labels match.

        Runs `TS.QUERYINDEX filter...`.

        Args:
            filters: Such as "kind=temperature" and "floor!=(1,2)". A series must pass all.

        Returns:
            The keys, in order.
        """

    def range(self, key: Key, from_time: int | str, to_time: int | str, count: int | None = None, aggregation_type: str | list[str] | None = None, bucket_size_msec: int = 0, filter_by_ts: Iterable[int] | None = None, filter_by_min_value: float | None = None, filter_by_max_value: float | None = None, align: int | str | None = None, latest: bool = False, bucket_timestamp: str | None = None, empty: bool = False) -> Later[list[t.Row]]:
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

    def revrange(self, key: Key, from_time: int | str, to_time: int | str, count: int | None = None, aggregation_type: str | list[str] | None = None, bucket_size_msec: int = 0, filter_by_ts: Iterable[int] | None = None, filter_by_min_value: float | None = None, filter_by_max_value: float | None = None, align: int | str | None = None, latest: bool = False, bucket_timestamp: str | None = None, empty: bool = False) -> Later[list[t.Row]]:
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


class VectorsetCommands(Runner[S]):
    def vadd(self, key: Key, vector: v.Vector, element: Value, reduce_dim: int | None = None, cas: bool | None = False, quantization: str | Enum | None = None, ef: int | None = None, attributes: v.Attributes | None = None, numlinks: int | None = None) -> Later[bool]:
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

    def vcard(self, key: Key) -> Later[int]:
        """Returns how many elements a vector set has.

        Runs `VCARD key`.

        Args:
            key: The key.

        Returns:
            The reply of VCARD.
        """

    def vdim(self, key: Key) -> Later[int]:
        """Returns how many dimensions the vectors of a vector set have.

        Runs `VDIM key`.

        Args:
            key: The key.

        Returns:
            The reply of VDIM.
        """

    def vemb(self, key: Key, element: Value, raw: bool = False) -> Later[Any]:
        """Returns the vector of an element, as nearly as it has been kept.

        Runs `VEMB key element [RAW]`.

        Args:
            key: The key.
            element: The name of an element.
            raw: Whether to give the bytes as they are stored, with their scales.

        Returns:
            The numbers, or with raw a dict. None if there is no such element.
        """

    def vgetattr(self, key: Key, element: Value) -> Later[Any]:
        """Returns the JSON attributes of an element.

        Runs `VGETATTR key element`.

        Args:
            key: The key.
            element: The name of an element.

        Returns:
            The attributes as parsed JSON, or None.
        """

    def vinfo(self, key: Key) -> Later[dict[S, Any] | None]:
        """Describes a vector set and its graph.

        Runs `VINFO key`.

        Args:
            key: The key.

        Returns:
            The reply of VINFO.
        """

    def vismember(self, key: Key, element: Value) -> Later[bool]:
        """Says whether an element is in a vector set.

        Runs `VISMEMBER key element`.

        Args:
            key: The key.
            element: The name of an element.

        Returns:
            Whether the element was there.
        """

    def vlinks(self, key: Key, element: Value, with_scores: bool = False) -> Later[list[Any] | None]:
        """Returns the neighbours of an element in each layer of the graph, from the top.

        Runs `VLINKS key element [WITHSCORES]`.

        Args:
            key: The key.
            element: The name of an element.
            with_scores: Whether to give each name's score, from 0 to 1.

        Returns:
            The reply of VLINKS.
        """

    def vrandmember(self, key: Key, count: int | None = None) -> Later[Any]:
        """Returns random elements of a vector set. With a negative count they may repeat.

        Runs `VRANDMEMBER key [count]`.

        Args:
            key: The key.
            count: The command's count.

        Returns:
            The reply of VRANDMEMBER.
        """

    def vrange(self, key: Key, start: Value, end: Value, count: int | None = None) -> Later[list[S]]:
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

    def vrem(self, key: Key, element: Value) -> Later[bool]:
        """Removes an element from a vector set, and says whether it was there.

        Runs `VREM key element`.

        Args:
            key: The key.
            element: The name of an element.

        Returns:
            Whether the element was there.
        """

    def vsetattr(self, key: Key, element: Value, attributes: v.Attributes | None = None) -> Later[bool]:
        """Sets the JSON attributes of an element, or removes them if they are empty.

        Runs `VSETATTR key element attributes`.

        Args:
            key: The key.
            element: The name of an element.
            attributes: A mapping, or JSON text. An empty string removes them.

        Returns:
            Whether the element was there.
        """

    def vsim(self, key: Key, input: v.Vector | str, with_scores: bool | None = False, with_attribs: bool | None = False, count: int | None = None, ef: int | None = None, filter: str | None = None, filter_ef: int | None = None, truth: bool | None = False, no_thread: bool | None = False, epsilon: float | None = None) -> Later[Any]:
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


class Commands(Runner[S]):
    def append(self, key: Key, value: Value) -> Later[int]:
        """Adds to the end of a string, and returns its new length.

        Runs `APPEND key value`.

        Args:
            key: The key.
            value: A string or a number.

        Returns:
            The new length.
        """

    def arcount(self, name: Key) -> Later[int]:
        """Counts an array's elements.

        Runs `ARCOUNT key`.

        Args:
            name: The key.

        Returns:
            The reply of ARCOUNT.
        """

    def ardel(self, name: Key, *indices: int) -> Later[int]:
        """Deletes elements of an array and counts them. The others keep their indices.

        Runs `ARDEL key index...`.

        Args:
            name: The key.
            *indices: Positions, from 0.

        Returns:
            The reply of ARDEL.
        """

    def ardelrange(self, name: Key, *ranges: tuple[int, int]) -> Later[int]:
        """Deletes the elements in ranges of indices and counts them.

        Runs `ARDELRANGE key (start end)...`.

        Args:
            name: The key.
            *ranges: Pairs of indices, which are both included.

        Returns:
            The reply of ARDELRANGE.
        """

    def arget(self, name: Key, index: int) -> Later[S | None]:
        """Returns the element at an index of an array.

        Runs `ARGET key index`.

        Args:
            name: The key.
            index: A position, from 0.

        Returns:
            The reply of ARGET.
        """

    def argetrange(self, name: Key, start: int, end: int) -> Later[list[S | None]]:
        """Returns each position from one index through another, with nil for an empty one.

        Runs `ARGETRANGE key start end`.

        Args:
            name: The key.
            start: An index, which is included. The order is downwards if `start` is the higher.
            end: An index, which is included. The order is downwards if `start` is the higher.

        Returns:
            The reply of ARGETRANGE.
        """

    def argrep(self, name: Key, start: int | str, end: int | str, predicates: Iterable[tuple[Enum | str, Value]], combinator: Enum | str | None = None, limit: int | None = None, withvalues: bool = False, nocase: bool = False) -> Later[list[Any]]:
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

    def arinfo(self, name: Key, full: bool = False) -> Later[dict[str, Any]]:
        """Describes an array and its slices.

        Runs `ARINFO key [FULL]`.

        Args:
            name: The key.
            full: Whether to include the entries, groups and consumers.

        Returns:
            The reply of ARINFO.
        """

    def arinsert(self, name: Key, *values: Value) -> Later[int]:
        """Stores values from an array's cursor on, and returns the index of the last.

        Runs `ARINSERT key value...`.

        Args:
            name: The key.
            *values: The command's values.

        Returns:
            The reply of ARINSERT.
        """

    def arlastitems(self, name: Key, count: int, rev: bool = False) -> Later[list[S | None]]:
        """Returns the positions before an array's cursor: the newest of a log or a ring.

        Runs `ARLASTITEMS key count [REV]`.

        Args:
            name: The key.
            count: How many positions to return at most.
            rev: Whether the newest comes first.

        Returns:
            The reply of ARLASTITEMS.
        """

    def arlen(self, name: Key) -> Later[int]:
        """Returns one more than an array's highest index.

        Runs `ARLEN key`.

        Args:
            name: The key.

        Returns:
            The reply of ARLEN.
        """

    def armget(self, name: Key, *indices: int) -> Later[list[S | None]]:
        """Returns the elements at several indices.

        Runs `ARMGET key index...`.

        Args:
            name: The key.
            *indices: Positions, from 0.

        Returns:
            The reply of ARMGET.
        """

    def armset(self, name: Key, mapping: Mapping[int, Value]) -> Later[int]:
        """Stores values at any indices, and counts the positions that were empty.

        Runs `ARMSET key (index value)...`.

        Args:
            name: The key.
            mapping: The value for each index.

        Returns:
            The reply of ARMSET.
        """

    def arnext(self, name: Key) -> Later[int | None]:
        """Returns the index at which ARINSERT writes next.

        Runs `ARNEXT key`.

        Args:
            name: The key.

        Returns:
            The reply of ARNEXT.
        """

    def arop(self, name: Key, start: int, end: int, operation: Enum | str, value: Value | None = None) -> Later[S | int | None]:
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

    def arring(self, name: Key, size: int, *values: Value) -> Later[int]:
        """Adds values to a ring of some size, and returns the index of the last.

        Runs `ARRING key size value...`.

        Args:
            name: The key.
            size: How many elements the ring holds.
            *values: The command's values.

        Returns:
            The reply of ARRING.
        """

    def arscan(self, name: Key, start: int, end: int, limit: int | None = None) -> Later[list[list[Any]]]:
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

    def arseek(self, name: Key, index: int) -> Later[int]:
        """Moves the cursor at which ARINSERT and ARRING write.

        Runs `ARSEEK key index`.

        Args:
            name: The key.
            index: A position, from 0.

        Returns:
            The reply of ARSEEK.
        """

    def arset(self, name: Key, index: int, *values: Value) -> Later[int]:
        """Stores values from an index on, and counts the positions that were empty.

        Runs `ARSET key index value...`.

        Args:
            name: The key.
            index: Where the first value goes. The others follow it.
            *values: The command's values.

        Returns:
            The reply of ARSET.
        """

    def bgrewriteaof(self) -> Later[bool]:
        """Replaces the log with a snapshot and what follows it, in the background.

        Runs `BGREWRITEAOF`.

        Returns:
            True.
        """

    def bgsave(self, schedule: bool = True) -> Later[bool]:
        """Takes a snapshot in the background.

        Runs `BGSAVE [SCHEDULE]`.

        Args:
            schedule: Whether to wait for a rewrite of the log to end, and not fail.

        Returns:
            True.
        """

    def bitcount(self, key: Key, start: int | None = None, end: int | None = None, mode: str | None = None) -> Later[int]:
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

    def bitfield_ro(self, key: Key, encoding: str, offset: Value, items: Iterable[tuple[str, Value]] | None = None) -> Later[list[int]]:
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

    def bitop(self, operation: str, dest: Key, *keys: Key) -> Later[int]:
        """Combines strings bit by bit, stores the result and returns its length.

        Runs `BITOP (AND|OR|XOR|NOT|DIFF|DIFF1|ANDOR|ONE) destination key...`.

        Args:
            operation: "AND", "OR", "XOR", "NOT", "DIFF", "DIFF1", "ANDOR" or "ONE".
            dest: The key that gets the result, in place of what it held.
            *keys: The keys.

        Returns:
            The result's length in bytes.
        """

    def bitpos(self, key: Key, bit: int, start: int | None = None, end: int | None = None, mode: str | None = None) -> Later[int]:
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

    def blmove(self, first_list: Key, second_list: Key, timeout: float, src: str = "LEFT", dest: str = "RIGHT") -> Later[S | None]:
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

    def blmpop(self, timeout: float, numkeys: int, *args: Key, direction: str, count: int = 1) -> Later[list[Any] | None]:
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

    def blpop(self, keys: Key | Iterable[Key], timeout: float | None = 0) -> Later[tuple[S, S] | None]:
        """Pops the first element of the first list that has one, or waits for one.

        Runs `BLPOP key... timeout`.

        Args:
            keys: The keys.
            timeout: The most seconds to wait, or 0 for ever.

        Returns:
            The key and the element, or None after the timeout.
        """

    def brpop(self, keys: Key | Iterable[Key], timeout: float | None = 0) -> Later[tuple[S, S] | None]:
        """Pops the last element of the first list that has one, or waits for one.

        Runs `BRPOP key... timeout`.

        Args:
            keys: The keys.
            timeout: The most seconds to wait, or 0 for ever.

        Returns:
            The key and the element, or None after the timeout.
        """

    def brpoplpush(self, src: Key, dst: Key, timeout: float | None = 0) -> Later[S | None]:
        """The old way to write BLMOVE with RIGHT and LEFT.

        Runs `BRPOPLPUSH source destination timeout`.

        Args:
            src: The key to take from.
            dst: The key to put into.
            timeout: The most seconds to wait, or 0 for ever.

        Returns:
            The element, or None after the timeout.
        """

    def bzmpop(self, timeout: float, numkeys: int, keys: Key | Iterable[Key], min: bool = False, max: bool = False, count: int = 1) -> Later[list[Any] | None]:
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

    def bzpopmax(self, keys: Key | Iterable[Key], timeout: float | None = 0) -> Later[tuple[S, S, float] | None]:
        """Pops the highest member of the first sorted set that has one, or waits for one.

        Runs `BZPOPMAX key... timeout`.

        Args:
            keys: The keys.
            timeout: The most seconds to wait, or 0 for ever.

        Returns:
            The key, the member and its score, or None after the timeout.
        """

    def bzpopmin(self, keys: Key | Iterable[Key], timeout: float | None = 0) -> Later[tuple[S, S, float] | None]:
        """Pops the lowest member of the first sorted set that has one, or waits for one.

        Runs `BZPOPMIN key... timeout`.

        Args:
            keys: The keys.
            timeout: The most seconds to wait, or 0 for ever.

        Returns:
            The key, the member and its score, or None after the timeout.
        """

    def cl_throttle(self, name: Key, max_burst: int, count: int, period: int, quantity: int | None = None) -> Later[list[int]]:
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

    def config_get(self, pattern: Key | Iterable[Key] = "*", *args: Key) -> Later[dict[str, str]]:
        """Returns the settings whose names match.

        Runs `CONFIG GET parameter...`.

        Args:
            pattern: A pattern with `*`, `?` and `[...]` that the names must match.
            *args: More of the same.

        Returns:
            The settings, with their values.
        """

    def config_set(self, name: Value, value: Value, *args: Value) -> Later[bool]:
        """Changes settings: all of them, or on an error none.

        Runs `CONFIG SET (parameter value)...`.

        Args:
            name: The setting.
            value: A string or a number.
            *args: More settings and their values, in turn.

        Returns:
            True.
        """

    def copy(self, source: Key, destination: Key, destination_db: int | None = None, replace: bool = False) -> Later[bool]:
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

    def dbsize(self) -> Later[int]:
        """Counts the keys in the database.

        Runs `DBSIZE`.

        Returns:
            The number of keys.
        """

    def decr(self, name: Key, amount: int = 1) -> Later[int]:
        """Subtracts from an integer, which starts at zero.

        Runs `DECRBY key decrement`.

        Args:
            name: The key.
            amount: How much to take away.

        Returns:
            The new value.
        """

    def decrby(self, name: Key, amount: int = 1) -> Later[int]:
        """Subtracts from an integer, which starts at zero.

        Runs `DECRBY key decrement`.

        Args:
            name: The key.
            amount: How much to take away.

        Returns:
            The new value.
        """

    def delete(self, *names: Key) -> Later[int]:
        """Deletes keys, and returns how many there were.

        Runs `DEL key...`.

        Args:
            *names: The keys.

        Returns:
            How many keys were deleted.
        """

    def delex(self, name: Key, ifeq: Value | None = None, ifne: Value | None = None, ifdeq: Value | None = None, ifdne: Value | None = None) -> Later[int]:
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

    def digest(self, name: Key) -> Later[S | None]:
        """Returns the XXH3 hash of a string, for IFDEQ and IFDNE.

        Runs `DIGEST key`.

        Args:
            name: The key.

        Returns:
            The hash in hexadecimal, or None if the key is missing.
        """

    def dump(self, name: Key) -> Later[bytes | None]:
        """Returns a key's value in the form that RESTORE takes.

        Runs `DUMP key`.

        Args:
            name: The key.

        Returns:
            The value in a form that `restore` takes, or None if the key is missing.
        """

    def echo(self, value: Value) -> Later[S]:
        """Returns the message.

        Runs `ECHO message`.

        Args:
            value: A string or a number.

        Returns:
            The same string.
        """

    def eval(self, script: Value, numkeys: int, *keys_and_args: Value) -> Later[Any]:
        """Runs a Lua script.

        Runs `EVAL script numkeys [key...] [arg...]`.

        Args:
            script: The Lua source.
            numkeys: How many of the arguments that follow are keys.
            *keys_and_args: The keys, and then the other arguments.

        Returns:
            What the script returns.
        """

    def eval_ro(self, script: Value, numkeys: int, *keys_and_args: Value) -> Later[Any]:
        """Runs a Lua script, which may not write.

        Runs `EVAL_RO script numkeys [key...] [arg...]`.

        Args:
            script: The Lua source.
            numkeys: How many of the arguments that follow are keys.
            *keys_and_args: The keys, and then the other arguments.

        Returns:
            What the script returns.
        """

    def evalsha(self, sha: Value, numkeys: int, *keys_and_args: Value) -> Later[Any]:
        """Runs a cached Lua script.

        Runs `EVALSHA sha1 numkeys [key...] [arg...]`.

        Args:
            sha: What `script_load` returned.
            numkeys: How many of the arguments that follow are keys.
            *keys_and_args: The keys, and then the other arguments.

        Returns:
            What the script returns.
        """

    def evalsha_ro(self, sha: Value, numkeys: int, *keys_and_args: Value) -> Later[Any]:
        """Runs a cached Lua script, which may not write.

        Runs `EVALSHA_RO sha1 numkeys [key...] [arg...]`.

        Args:
            sha: What `script_load` returned.
            numkeys: How many of the arguments that follow are keys.
            *keys_and_args: The keys, and then the other arguments.

        Returns:
            What the script returns.
        """

    def exists(self, *names: Key) -> Later[int]:
        """Counts the keys that exist.

        Runs `EXISTS key...`.

        Args:
            *names: The keys.

        Returns:
            How many of the keys exist.
        """

    def expire(self, name: Key, time: Duration, nx: bool = False, xx: bool = False, gt: bool = False, lt: bool = False) -> Later[bool]:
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

    def expireat(self, name: Key, when: Moment, nx: bool = False, xx: bool = False, gt: bool = False, lt: bool = False) -> Later[bool]:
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

    def expiretime(self, key: Key) -> Later[int]:
        """Returns the deadline of a key as a Unix time in seconds.

        Runs `EXPIRETIME key`.

        Args:
            key: The key.

        Returns:
            The Unix time, or -1 if there is no deadline, or -2 if the key is missing.
        """

    def fcall(self, function: Value, numkeys: int, *keys_and_args: Value) -> Later[Any]:
        """Runs a function of a library.

        Runs `FCALL function numkeys [key...] [arg...]`.

        Args:
            function: The function's name.
            numkeys: How many of the arguments that follow are keys.
            *keys_and_args: The keys, and then the other arguments.

        Returns:
            What the script returns.
        """

    def fcall_ro(self, function: Value, numkeys: int, *keys_and_args: Value) -> Later[Any]:
        """Runs a function that has the flag no-writes.

        Runs `FCALL_RO function numkeys [key...] [arg...]`.

        Args:
            function: The function's name.
            numkeys: How many of the arguments that follow are keys.
            *keys_and_args: The keys, and then the other arguments.

        Returns:
            What the script returns.
        """

    def flushall(self, asynchronous: bool = False) -> Later[bool]:
        """Deletes every key in every database.

        Runs `FLUSHALL [ASYNC|SYNC]`.

        Args:
            asynchronous: Whether to free the memory in the background.

        Returns:
            True.
        """

    def flushdb(self, asynchronous: bool = False) -> Later[bool]:
        """Deletes every key in the database.

        Runs `FLUSHDB [ASYNC|SYNC]`.

        Args:
            asynchronous: Whether to free the memory in the background.

        Returns:
            True.
        """

    def function_delete(self, library: Value) -> Later[bool]:
        """Deletes a library.

        Runs `FUNCTION DELETE library`.

        Args:
            library: The library's name.

        Returns:
            True.
        """

    def function_dump(self) -> Later[bytes]:
        """Returns all libraries in the form that FUNCTION RESTORE takes.

        Runs `FUNCTION DUMP`.

        Returns:
            The libraries, in a form that `function_restore` takes.
        """

    def function_flush(self, mode: str = "SYNC") -> Later[bool]:
        """Deletes all libraries.

        Runs `FUNCTION FLUSH [ASYNC|SYNC]`.

        Args:
            mode: "SYNC", or "ASYNC" to free the memory in the background.

        Returns:
            True.
        """

    def function_kill(self) -> Later[Any]:
        """Ends the running function, if it has not written.

        Runs `FUNCTION KILL`.

        Returns:
            The reply of FUNCTION KILL.
        """

    def function_list(self, library: Key = "*", withcode: bool = False) -> Later[list[Any]]:
        """Describes libraries and their functions.

        Runs `FUNCTION LIST [LIBRARYNAME pattern] [WITHCODE]`.

        Args:
            library: A pattern that the libraries' names must match.
            withcode: Whether to include the source.

        Returns:
            Names and their values, in turn.
        """

    def function_load(self, code: Value, replace: bool = False) -> Later[S]:
        """Adds a library of Lua functions, and returns its name.

        Runs `FUNCTION LOAD [REPLACE] code`.

        Args:
            code: The library's Lua source.
            replace: Whether to overwrite what is there.

        Returns:
            The library's name.
        """

    def function_restore(self, payload: Value, policy: str = "APPEND") -> Later[bool]:
        """Adds the libraries of a FUNCTION DUMP.

        Runs `FUNCTION RESTORE payload [FLUSH|APPEND|REPLACE]`.

        Args:
            payload: What `function_dump` returned.
            policy: What to do about the libraries that are there: "APPEND", "REPLACE" or "FLUSH".

        Returns:
            True.
        """

    def function_stats(self) -> Later[list[Any]]:
        """Describes the running function, and counts libraries and functions.

        Runs `FUNCTION STATS`.

        Returns:
            Names and their values, in turn.
        """

    def geoadd(self, name: Key, values: Iterable[Value], nx: bool = False, xx: bool = False, ch: bool = False) -> Later[int]:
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

    def geodist(self, name: Key, place1: Value, place2: Value, unit: str | None = None) -> Later[float | None]:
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

    def geohash(self, name: Key, *values: Value) -> Later[list[str | None]]:
        """Returns the standard geohash strings of places.

        Runs `GEOHASH key [member...]`.

        Args:
            name: The key.
            *values: The members.

        Returns:
            For each, its geohash or None.
        """

    def geopos(self, name: Key, *values: Value) -> Later[list[tuple[float, float] | None]]:
        """Returns the longitudes and latitudes of places.

        Runs `GEOPOS key [member...]`.

        Args:
            name: The key.
            *values: The members.

        Returns:
            For each, its longitude and latitude, or None.
        """

    def georadius(self, name: Key, longitude: float, latitude: float, radius: float, unit: str | None = None, withdist: bool = False, withcoord: bool = False, withhash: bool = False, count: int | None = None, sort: str | None = None, store: Key | None = None, store_dist: Key | None = None, any: bool = False) -> Later[list[Any] | int]:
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

    def georadius_ro(self, name: Key, longitude: float, latitude: float, radius: float, unit: str | None = None, withdist: bool = False, withcoord: bool = False, withhash: bool = False, count: int | None = None, sort: str | None = None, any: bool = False) -> Later[list[Any]]:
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

    def georadiusbymember(self, name: Key, member: Value, radius: float, unit: str | None = None, withdist: bool = False, withcoord: bool = False, withhash: bool = False, count: int | None = None, sort: str | None = None, store: Key | None = None, store_dist: Key | None = None, any: bool = False) -> Later[list[Any] | int]:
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

    def georadiusbymember_ro(self, name: Key, member: Value, radius: float, unit: str | None = None, withdist: bool = False, withcoord: bool = False, withhash: bool = False, count: int | None = None, sort: str | None = None, any: bool = False) -> Later[list[Any]]:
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

    def geosearch(self, name: Key, member: Value | None = None, longitude: float | None = None, latitude: float | None = None, unit: str = "m", radius: float | None = None, width: float | None = None, height: float | None = None, sort: str | None = None, count: int | None = None, any: bool = False, withcoord: bool = False, withdist: bool = False, withhash: bool = False) -> Later[list[Any]]:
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

    def geosearchstore(self, dest: Key, name: Key, member: Value | None = None, longitude: float | None = None, latitude: float | None = None, unit: str = "m", radius: float | None = None, width: float | None = None, height: float | None = None, sort: str | None = None, count: int | None = None, any: bool = False, storedist: bool = False) -> Later[int]:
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

    def get(self, name: Key) -> Later[S | None]:
        """Returns a string.

        Runs `GET key`.

        Args:
            name: The key.

        Returns:
            The string, or None if the key is missing.
        """

    def getbit(self, name: Key, offset: int) -> Later[int]:
        """Returns a bit, which is zero past the end of the string.

        Runs `GETBIT key offset`.

        Args:
            name: The key.
            offset: The index of a bit.

        Returns:
            The bit.
        """

    def getdel(self, name: Key) -> Later[S | None]:
        """Returns a string and deletes it.

        Runs `GETDEL key`.

        Args:
            name: The key.

        Returns:
            The string, or None if the key is missing.
        """

    def getex(self, name: Key, ex: Duration | None = None, px: Duration | None = None, exat: Moment | None = None, pxat: Moment | None = None, persist: bool = False) -> Later[S | None]:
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

    def getrange(self, key: Key, start: int, end: int) -> Later[S]:
        """Returns part of a string.

        Runs `GETRANGE key start end`.

        Args:
            key: The key.
            start: The first index. A negative one counts from the end.
            end: The last index, which is included. -1 is the end.

        Returns:
            That part of the string.
        """

    def getset(self, name: Key, value: Value) -> Later[S | None]:
        """Stores a string and returns the one that it replaces.

        Runs `GETSET key value`.

        Args:
            name: The key.
            value: A string or a number.

        Returns:
            The old string, or None if the key was missing.
        """

    def hdel(self, name: Key, *keys: Value) -> Later[int]:
        """Deletes fields, and returns how many were there.

        Runs `HDEL key field...`.

        Args:
            name: The key.
            *keys: The fields.

        Returns:
            How many were removed.
        """

    def hexists(self, name: Key, key: Value) -> Later[bool]:
        """Says whether a hash has a field.

        Runs `HEXISTS key field`.

        Args:
            name: The key.
            key: The field.

        Returns:
            Whether the field exists.
        """

    def hexpire(self, name: Key, seconds: Duration, *fields: Value, nx: bool = False, xx: bool = False, gt: bool = False, lt: bool = False) -> Later[list[int]]:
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

    def hexpireat(self, name: Key, unix_time_seconds: Moment, *fields: Value, nx: bool = False, xx: bool = False, gt: bool = False, lt: bool = False) -> Later[list[int]]:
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

    def hexpiretime(self, key: Key, *fields: Value) -> Later[list[int]]:
        """Returns the deadlines of fields as Unix times in seconds.

        Runs `HEXPIRETIME key FIELDS numfields field...`.

        Args:
            key: The key.
            *fields: The fields.

        Returns:
            For each field, the time, or -1 if it has no deadline, or -2 if it is missing.
        """

    def hget(self, name: Key, key: Value) -> Later[S | None]:
        """Returns the value of a field.

        Runs `HGET key field`.

        Args:
            name: The key.
            key: The field.

        Returns:
            The value, or None if the field is missing.
        """

    def hgetall(self, name: Key) -> Later[dict[S, S]]:
        """Returns all fields with their values.

        Runs `HGETALL key`.

        Args:
            name: The key.

        Returns:
            The fields, with their values.
        """

    def hgetdel(self, name: Key, *keys: Value) -> Later[list[S | None]]:
        """Returns the values of fields and deletes them.

        Runs `HGETDEL key FIELDS numfields field...`.

        Args:
            name: The key.
            *keys: The fields.

        Returns:
            For each field, its value or None.
        """

    def hgetex(self, name: Key, *keys: Value, ex: Duration | None = None, px: Duration | None = None, exat: Moment | None = None, pxat: Moment | None = None, persist: bool = False) -> Later[list[S | None]]:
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

    def hincrby(self, name: Key, key: Value, amount: int = 1) -> Later[int]:
        """Adds to the integer in a field, which starts at zero.

        Runs `HINCRBY key field increment`.

        Args:
            name: The key.
            key: The field.
            amount: How much to add.

        Returns:
            The new value.
        """

    def hincrbyfloat(self, name: Key, key: Value, amount: float = 1.0) -> Later[float]:
        """Adds to the decimal number in a field, which starts at zero.

        Runs `HINCRBYFLOAT key field increment`.

        Args:
            name: The key.
            key: The field.
            amount: How much to add.

        Returns:
            The new value.
        """

    def hkeys(self, name: Key) -> Later[list[S]]:
        """Returns the names of all fields.

        Runs `HKEYS key`.

        Args:
            name: The key.

        Returns:
            The fields.
        """

    def hlen(self, name: Key) -> Later[int]:
        """Returns how many fields a hash has.

        Runs `HLEN key`.

        Args:
            name: The key.

        Returns:
            The number of fields.
        """

    def hmget(self, name: Key, keys: Value | Iterable[Value], *args: Value) -> Later[list[S | None]]:
        """Returns the values of several fields, with null for a missing one.

        Runs `HMGET key field...`.

        Args:
            name: The key.
            keys: The fields.
            *args: More of the same.

        Returns:
            For each field, its value or None.
        """

    def hmset(self, name: Key, mapping: Fields) -> Later[bool]:
        """Sets fields.

        Runs `HMSET key (field value)...`.

        Args:
            name: The key.
            mapping: Fields, with their values.

        Returns:
            True.
        """

    def hpersist(self, name: Key, *fields: Value) -> Later[list[int]]:
        """Takes away the deadlines of fields.

        Runs `HPERSIST key FIELDS numfields field...`.

        Args:
            name: The key.
            *fields: The fields.

        Returns:
            For each field, 1 if its deadline was removed, -1 if it had none, or -2 if it is missing.
        """

    def hpexpire(self, name: Key, milliseconds: Duration, *fields: Value, nx: bool = False, xx: bool = False, gt: bool = False, lt: bool = False) -> Later[list[int]]:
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

    def hpexpireat(self, name: Key, unix_time_milliseconds: Moment, *fields: Value, nx: bool = False, xx: bool = False, gt: bool = False, lt: bool = False) -> Later[list[int]]:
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

    def hpexpiretime(self, key: Key, *fields: Value) -> Later[list[int]]:
        """Returns the deadlines of fields as Unix times in milliseconds.

        Runs `HPEXPIRETIME key FIELDS numfields field...`.

        Args:
            key: The key.
            *fields: The fields.

        Returns:
            For each field, the time, or -1 if it has no deadline, or -2 if it is missing.
        """

    def hpttl(self, key: Key, *fields: Value) -> Later[list[int]]:
        """Returns the milliseconds that fields have left.

        Runs `HPTTL key FIELDS numfields field...`.

        Args:
            key: The key.
            *fields: The fields.

        Returns:
            For each field, the time, or -1 if it has no deadline, or -2 if it is missing.
        """

    @overload
    def hrandfield(self, key: Key, count: None = None, withvalues: bool = False) -> Later[S | None]: ...
    @overload
    def hrandfield(self, key: Key, count: int, withvalues: bool = False) -> Later[list[S]]: ...
    @overload
    def hrandfield(self, key: Key, count: int | None = None, withvalues: bool = False) -> Later[list[S] | S | None]:
        """Returns random fields, which may repeat if the count is negative.

        Runs `HRANDFIELD key [count [WITHVALUES]]`.

        Args:
            key: The key.
            count: How many different ones to pick. If negative, exactly that many, which may repeat.
            withvalues: Whether each field is followed by its value.

        Returns:
            One, or None if the key is missing. If a number was asked for, a list.
        """

    @overload
    def hscan(self, name: Key, cursor: int = 0, match: Key | None = None, count: int | None = None, no_values: Literal[False] | None = None) -> Later[tuple[int, dict[S, S]]]: ...
    @overload
    def hscan(self, name: Key, cursor: int = 0, match: Key | None = None, count: int | None = None, *, no_values: Literal[True]) -> Later[tuple[int, list[S]]]: ...
    @overload
    def hscan(self, name: Key, cursor: int = 0, match: Key | None = None, count: int | None = None, no_values: bool | None = None) -> Later[tuple[int, list[S]] | tuple[int, dict[S, S]]]:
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

    def hset(self, name: Key, key: Value | None = None, value: Value | None = None, mapping: Fields | None = None, items: Iterable[Value] | None = None) -> Later[int]:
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

    def hsetex(self, name: Key, key: Value | None = None, value: Value | None = None, mapping: Fields | None = None, items: Iterable[Value] | None = None, ex: Duration | None = None, px: Duration | None = None, exat: Moment | None = None, pxat: Moment | None = None, data_persist_option: Enum | str | None = None, keepttl: bool = False) -> Later[int]:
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

    def hsetnx(self, name: Key, key: Value, value: Value) -> Later[int]:
        """Sets a field unless it exists.

        Runs `HSETNX key field value`.

        Args:
            name: The key.
            key: The field.
            value: A string or a number.

        Returns:
            1 if it was stored, or else 0.
        """

    def hstrlen(self, name: Key, key: Value) -> Later[int]:
        """Returns the length of a field's value in bytes.

        Runs `HSTRLEN key field`.

        Args:
            name: The key.
            key: The field.

        Returns:
            The length, which is 0 if it is missing.
        """

    def httl(self, key: Key, *fields: Value) -> Later[list[int]]:
        """Returns the seconds that fields have left.

        Runs `HTTL key FIELDS numfields field...`.

        Args:
            key: The key.
            *fields: The fields.

        Returns:
            For each field, the time, or -1 if it has no deadline, or -2 if it is missing.
        """

    def hvals(self, name: Key) -> Later[list[S]]:
        """Returns the values of all fields.

        Runs `HVALS key`.

        Args:
            name: The key.

        Returns:
            The values.
        """

    def incr(self, name: Key, amount: int = 1) -> Later[int]:
        """Adds to an integer, which starts at zero.

        Runs `INCRBY key increment`.

        Args:
            name: The key.
            amount: How much to add.

        Returns:
            The new value.
        """

    def incrby(self, name: Key, amount: int = 1) -> Later[int]:
        """Adds to an integer, which starts at zero.

        Runs `INCRBY key increment`.

        Args:
            name: The key.
            amount: How much to add.

        Returns:
            The new value.
        """

    def incrbyfloat(self, name: Key, amount: float = 1.0) -> Later[float]:
        """Adds to a decimal number, which starts at zero.

        Runs `INCRBYFLOAT key increment`.

        Args:
            name: The key.
            amount: How much to add.

        Returns:
            The new value.
        """

    def increx(self, name: Key, *, byfloat: Value | None = None, byint: Value | None = None, lbound: Value | None = None, ubound: Value | None = None, saturate: bool = False, ex: Duration | None = None, px: Duration | None = None, exat: Moment | None = None, pxat: Moment | None = None, persist: bool = False, enx: bool = False) -> Later[list[Any]]:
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

    def info(self, section: str | None = None, *args: str) -> Later[dict[str, Any]]:
        """Returns facts and counters about the server.

        Runs `INFO [section...]`.

        Args:
            section: The section, such as "memory".
            *args: More of the same.

        Returns:
            The facts, by name.
        """

    def keys(self, pattern: Key = "*") -> Later[list[S]]:
        """Returns every key that matches a pattern.

        Runs `KEYS pattern`.

        Args:
            pattern: A pattern with `*`, `?` and `[...]` that the names must match.

        Returns:
            The keys that match, in no order.
        """

    def lastsave(self) -> Later[datetime]:
        """Returns the Unix time of the last save that succeeded.

        Runs `LASTSAVE`.

        Returns:
            When the last snapshot ended.
        """

    def lcs(self, key1: Key, key2: Key, len: bool = False, idx: bool = False, minmatchlen: int = 0, withmatchlen: bool = False) -> Later[S | int | list[Any]]:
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

    def lindex(self, name: Key, index: int) -> Later[S | None]:
        """Returns the element of a list at an index.

        Runs `LINDEX key index`.

        Args:
            name: The key.
            index: The position. A negative one counts from the end.

        Returns:
            The element, or None if there is none there.
        """

    def linsert(self, name: Key, where: str, refvalue: Value, value: Value) -> Later[int]:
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

    def llen(self, name: Key) -> Later[int]:
        """Returns the length of a list.

        Runs `LLEN key`.

        Args:
            name: The key.

        Returns:
            The length, which is 0 if it is missing.
        """

    def lmove(self, first_list: Key, second_list: Key, src: str = "LEFT", dest: str = "RIGHT") -> Later[S | None]:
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

    def lmpop(self, num_keys: int, *args: Key, direction: str, count: int = 1) -> Later[list[Any] | None]:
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

    @overload
    def lpop(self, name: Key, count: None = None) -> Later[S | None]: ...
    @overload
    def lpop(self, name: Key, count: int) -> Later[list[S] | None]: ...
    @overload
    def lpop(self, name: Key, count: int | None = None) -> Later[list[S] | S | None]:
        """Removes and returns the first elements of a list.

        Runs `LPOP key [count]`.

        Args:
            name: The key.
            count: The most to take.

        Returns:
            The element, or with `count` a list of them. None if the key is missing.
        """

    @overload
    def lpos(self, name: Key, value: Value, rank: int | None = None, count: None = None, maxlen: int | None = None) -> Later[int | None]: ...
    @overload
    def lpos(self, name: Key, value: Value, rank: int | None = None, *, count: int, maxlen: int | None = None) -> Later[list[int]]: ...
    @overload
    def lpos(self, name: Key, value: Value, rank: int | None = None, count: int | None = None, maxlen: int | None = None) -> Later[list[int] | int | None]:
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

    def lpush(self, name: Key, *values: Value) -> Later[int]:
        """Adds elements to the front of a list, one by one, and returns its length.

        Runs `LPUSH key element...`.

        Args:
            name: The key.
            *values: The elements, which are pushed one by one.

        Returns:
            The list's new length.
        """

    def lpushx(self, name: Key, *values: Value) -> Later[int]:
        """As LPUSH, but only if the list exists.

        Runs `LPUSHX key element...`.

        Args:
            name: The key.
            *values: The elements, which are pushed one by one.

        Returns:
            The list's new length.
        """

    def lrange(self, name: Key, start: int, end: int) -> Later[list[S]]:
        """Returns the elements of a list between two indexes.

        Runs `LRANGE key start stop`.

        Args:
            name: The key.
            start: The first index. A negative one counts from the end.
            end: The last index, which is included. -1 is the end.

        Returns:
            The elements.
        """

    def lrem(self, name: Key, count: int, value: Value) -> Later[int]:
        """Removes an element so many times: from the back if negative, everywhere if 0.

        Runs `LREM key count element`.

        Args:
            name: The key.
            count: How many to remove from the start, or if negative from the end, or 0 for all.
            value: The element.

        Returns:
            How many were removed.
        """

    def lset(self, name: Key, index: int, value: Value) -> Later[bool]:
        """Replaces the element of a list at an index.

        Runs `LSET key index element`.

        Args:
            name: The key.
            index: The position. A negative one counts from the end.
            value: The element.

        Returns:
            True.
        """

    def ltrim(self, name: Key, start: int, end: int) -> Later[bool]:
        """Keeps only the elements of a list between two indexes.

        Runs `LTRIM key start stop`.

        Args:
            name: The key.
            start: The first index. A negative one counts from the end.
            end: The last index, which is included. -1 is the end.

        Returns:
            True.
        """

    def memory_usage(self, key: Key, samples: int | None = None) -> Later[int | None]:
        """Returns the bytes that a key and its value take. Nothing needs sampling.

        Runs `MEMORY USAGE key [SAMPLES count]`.

        Args:
            key: The key.
            samples: How many elements to measure, or 0 for all.

        Returns:
            The bytes, or None if the key is missing.
        """

    def mget(self, keys: Key | Iterable[Key], *args: Key) -> Later[list[S | None]]:
        """Returns several strings, with null for a key that holds none.

        Runs `MGET key...`.

        Args:
            keys: The keys.
            *args: More of the same.

        Returns:
            For each key, its string or None.
        """

    def move(self, name: Key, db: int) -> Later[bool]:
        """Moves a key to another database, unless that has one of its name.

        Runs `MOVE key db`.

        Args:
            name: The key.
            db: The number of the database to put it in.

        Returns:
            Whether it was done.
        """

    def mset(self, mapping: Fields) -> Later[bool]:
        """Stores several strings at once.

        Runs `MSET (key value)...`.

        Args:
            mapping: The keys, with their values.

        Returns:
            True.
        """

    def msetex(self, mapping: Fields, data_persist_option: Enum | str | None = None, ex: Duration | None = None, px: Duration | None = None, exat: Moment | None = None, pxat: Moment | None = None, keepttl: bool = False) -> Later[int]:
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

    def msetnx(self, mapping: Fields) -> Later[bool]:
        """Stores several strings, unless any of the keys exists.

        Runs `MSETNX (key value)...`.

        Args:
            mapping: The keys, with their values.

        Returns:
            Whether it was stored.
        """

    def object(self, infotype: str, key: Key) -> Later[S | int | None]:
        """A group of subcommands.

        Runs `OBJECT`.

        Args:
            infotype: "encoding", "freq", "idletime" or "refcount".
            key: The key.

        Returns:
            An encoding's name or a number, or None if the key is missing.
        """

    def persist(self, name: Key) -> Later[bool]:
        """Takes away the deadline of a key.

        Runs `PERSIST key`.

        Args:
            name: The key.

        Returns:
            Whether there was a deadline to remove.
        """

    def pexpire(self, name: Key, time: Duration, nx: bool = False, xx: bool = False, gt: bool = False, lt: bool = False) -> Later[bool]:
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

    def pexpireat(self, name: Key, when: Moment, nx: bool = False, xx: bool = False, gt: bool = False, lt: bool = False) -> Later[bool]:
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

    def pexpiretime(self, key: Key) -> Later[int]:
        """Returns the deadline of a key as a Unix time in milliseconds.

        Runs `PEXPIRETIME key`.

        Args:
            key: The key.

        Returns:
            The Unix time, or -1 if there is no deadline, or -2 if the key is missing.
        """

    def pfadd(self, name: Key, *values: Value) -> Later[int]:
        """Adds elements to a HyperLogLog, and says whether that changed it.

        Runs `PFADD key [element]...`.

        Args:
            name: The key.
            *values: The items to count.

        Returns:
            1 if the estimate may have changed, or else 0.
        """

    def pfcount(self, *sources: Key) -> Later[int]:
        """Estimates the number of distinct elements in the union of some HyperLogLogs.

        Runs `PFCOUNT key...`.

        Args:
            *sources: The keys of HyperLogLogs.

        Returns:
            The estimated number of different items.
        """

    def pfdebug(self, mode: str, name: Key) -> Later[Any]:
        """Shows the registers or the encoding of a HyperLogLog, or makes it dense.

        Runs `PFDEBUG (GETREG|DECODE|ENCODING|TODENSE) key`.

        Args:
            mode: The command's mode.
            name: The key.

        Returns:
            The reply of PFDEBUG.
        """

    def pfmerge(self, dest: Key, *sources: Key) -> Later[bool]:
        """Adds the elements of some HyperLogLogs to another.

        Runs `PFMERGE destination [source]...`.

        Args:
            dest: The key that gets the result, in place of what it held.
            *sources: The keys of HyperLogLogs.

        Returns:
            True.
        """

    def pfselftest(self) -> Later[Any]:
        """Checks the encodings and the accuracy of HyperLogLogs on this machine.

        Runs `PFSELFTEST`.

        Returns:
            The reply of PFSELFTEST.
        """

    def ping(self) -> Later[bool]:
        """Returns PONG, or the message.

        Runs `PING [message]`.

        Returns:
            True.
        """

    def psetex(self, name: Key, time_ms: Duration, value: Value) -> Later[bool]:
        """Stores a string that expires after some milliseconds.

        Runs `PSETEX key milliseconds value`.

        Args:
            name: The key.
            time_ms: The milliseconds to live, or a timedelta.
            value: A string or a number.

        Returns:
            True.
        """

    def pttl(self, name: Key) -> Later[int]:
        """Returns the milliseconds that a key has left.

        Runs `PTTL key`.

        Args:
            name: The key.

        Returns:
            The milliseconds left, or -1 if there is no deadline, or -2 if the key is missing.
        """

    def publish(self, channel: Value, message: Value) -> Later[int]:
        """Sends a message to a channel, and counts its deliveries.

        Runs `PUBLISH channel message`.

        Args:
            channel: The channel.
            message: A string or a number.

        Returns:
            How many subscribers got it.
        """

    def pubsub_channels(self, pattern: Key = "*") -> Later[list[S]]:
        """Lists the channels that have subscribers.

        Runs `PUBSUB CHANNELS [pattern]`.

        Args:
            pattern: A pattern with `*`, `?` and `[...]` that the names must match.

        Returns:
            The channels that have subscribers.
        """

    def pubsub_numpat(self) -> Later[int]:
        """Counts the patterns that have subscribers.

        Runs `PUBSUB NUMPAT`.

        Returns:
            The number of patterns.
        """

    def pubsub_numsub(self, *args: Value) -> Later[list[tuple[S, int]]]:
        """Counts the subscribers of channels.

        Runs `PUBSUB NUMSUB [channel...]`.

        Args:
            *args: The channels.

        Returns:
            Pairs of a channel and its number of subscribers.
        """

    def pubsub_shardchannels(self, pattern: Key = "*") -> Later[list[S]]:
        """Lists the shard channels that have subscribers.

        Runs `PUBSUB SHARDCHANNELS [pattern]`.

        Args:
            pattern: A pattern with `*`, `?` and `[...]` that the names must match.

        Returns:
            The channels that have subscribers.
        """

    def pubsub_shardnumsub(self, *args: Value) -> Later[list[tuple[S, int]]]:
        """Counts the subscribers of shard channels.

        Runs `PUBSUB SHARDNUMSUB [shardchannel...]`.

        Args:
            *args: The channels.

        Returns:
            Pairs of a channel and its number of subscribers.
        """

    def randomkey(self) -> Later[S | None]:
        """Returns a random key.

        Runs `RANDOMKEY`.

        Returns:
            A key, or None if there is none.
        """

    def rename(self, src: Key, dst: Key) -> Later[bool]:
        """Renames a key, replacing any with the new name.

        Runs `RENAME key newkey`.

        Args:
            src: The key to take from.
            dst: The key to put into.

        Returns:
            True.
        """

    def renamenx(self, src: Key, dst: Key) -> Later[bool]:
        """Renames a key unless the new name is taken.

        Runs `RENAMENX key newkey`.

        Args:
            src: The key to take from.
            dst: The key to put into.

        Returns:
            Whether it was done.
        """

    def restore(self, name: Key, ttl: int, value: Value, replace: bool = False, absttl: bool = False, idletime: Duration | None = None, frequency: int | None = None) -> Later[S]:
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

    @overload
    def rpop(self, name: Key, count: None = None) -> Later[S | None]: ...
    @overload
    def rpop(self, name: Key, count: int) -> Later[list[S] | None]: ...
    @overload
    def rpop(self, name: Key, count: int | None = None) -> Later[list[S] | S | None]:
        """Removes and returns the last elements of a list.

        Runs `RPOP key [count]`.

        Args:
            name: The key.
            count: The most to take.

        Returns:
            The element, or with `count` a list of them. None if the key is missing.
        """

    def rpoplpush(self, src: Key, dst: Key) -> Later[S | None]:
        """The old way to write LMOVE with RIGHT and LEFT.

        Runs `RPOPLPUSH source destination`.

        Args:
            src: The key to take from.
            dst: The key to put into.

        Returns:
            The element, or None if there was none.
        """

    def rpush(self, name: Key, *values: Value) -> Later[int]:
        """Adds elements to the back of a list, and returns its length.

        Runs `RPUSH key element...`.

        Args:
            name: The key.
            *values: The elements, which are pushed one by one.

        Returns:
            The list's new length.
        """

    def rpushx(self, name: Key, *values: Value) -> Later[int]:
        """As RPUSH, but only if the list exists.

        Runs `RPUSHX key element...`.

        Args:
            name: The key.
            *values: The elements, which are pushed one by one.

        Returns:
            The list's new length.
        """

    def sadd(self, name: Key, *values: Value) -> Later[int]:
        """Adds members to a set, and returns how many were new.

        Runs `SADD key member...`.

        Args:
            name: The key.
            *values: The members.

        Returns:
            How many were new.
        """

    def save(self) -> Later[bool]:
        """Takes a snapshot, and replies once it is safe. Other clients go on meanwhile.

        Runs `SAVE`.

        Returns:
            True.
        """

    def scan(self, cursor: int = 0, match: Key | None = None, count: int | None = None, _type: Value | None = None) -> Later[tuple[int, list[S]]]:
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

    def scard(self, name: Key) -> Later[int]:
        """Returns how many members a set has.

        Runs `SCARD key`.

        Args:
            name: The key.

        Returns:
            The number of members.
        """

    def script_debug(self, *args: str) -> Later[Any]:
        """Accepts only NO: the Lua debugger is not supported.

        Runs `SCRIPT DEBUG (YES|SYNC|NO)`.

        Args:
            *args: The mode.

        Returns:
            The reply of SCRIPT DEBUG.
        """

    def script_exists(self, *args: Value) -> Later[list[bool]]:
        """Tells which scripts are cached.

        Runs `SCRIPT EXISTS sha1...`.

        Args:
            *args: The SHA-1s of scripts.

        Returns:
            For each, whether it is cached.
        """

    def script_flush(self, sync_type: str | None = None) -> Later[bool]:
        """Empties the cache of scripts.

        Runs `SCRIPT FLUSH [ASYNC|SYNC]`.

        Args:
            sync_type: "SYNC", or "ASYNC" to free the memory in the background.

        Returns:
            True.
        """

    def script_kill(self) -> Later[bool]:
        """Ends the running script, if it has not written.

        Runs `SCRIPT KILL`.

        Returns:
            True.
        """

    def script_load(self, script: Value) -> Later[str]:
        """Caches a script until SCRIPT FLUSH, and returns its SHA-1.

        Runs `SCRIPT LOAD script`.

        Args:
            script: The Lua source.

        Returns:
            The script's SHA-1.
        """

    def sdiff(self, keys: Key | Iterable[Key], *args: Key) -> Later[builtins.set[S]]:
        """Returns the members of the first set that are in none of the others.

        Runs `SDIFF key...`.

        Args:
            keys: The keys.
            *args: More of the same.

        Returns:
            The members.
        """

    def sdiffstore(self, dest: Key, keys: Key | Iterable[Key], *args: Key) -> Later[int]:
        """Stores the members of the first set that are in none of the others.

        Runs `SDIFFSTORE destination key...`.

        Args:
            dest: The key that gets the result, in place of what it held.
            keys: The keys.
            *args: More of the same.

        Returns:
            The number of members that were stored.
        """

    def select(self, index: int) -> Later[bool]:
        """Changes the connection's database.

        Runs `SELECT db`.

        Args:
            index: The number of the database.

        Returns:
            True.
        """

    @overload
    def set(self, name: Key, value: Value, ex: Duration | None = None, px: Duration | None = None, nx: bool = False, xx: bool = False, keepttl: bool = False, get: Literal[False] = False, exat: Moment | None = None, pxat: Moment | None = None, ifeq: Value | None = None, ifne: Value | None = None, ifdeq: Value | None = None, ifdne: Value | None = None) -> Later[bool | None]: ...
    @overload
    def set(self, name: Key, value: Value, ex: Duration | None = None, px: Duration | None = None, nx: bool = False, xx: bool = False, keepttl: bool = False, *, get: Literal[True], exat: Moment | None = None, pxat: Moment | None = None, ifeq: Value | None = None, ifne: Value | None = None, ifdeq: Value | None = None, ifdne: Value | None = None) -> Later[S | None]: ...
    @overload
    def set(self, name: Key, value: Value, ex: Duration | None = None, px: Duration | None = None, nx: bool = False, xx: bool = False, keepttl: bool = False, get: bool = False, exat: Moment | None = None, pxat: Moment | None = None, ifeq: Value | None = None, ifne: Value | None = None, ifdeq: Value | None = None, ifdne: Value | None = None) -> Later[S | bool | None]:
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

    def setbit(self, name: Key, offset: int, value: int | bool) -> Later[int]:
        """Sets or clears a bit, growing the string to reach it, and returns the old bit.

        Runs `SETBIT key offset bit`.

        Args:
            name: The key.
            offset: The index of a bit.
            value: 1 or 0.

        Returns:
            The old bit.
        """

    def setex(self, name: Key, time: Duration, value: Value) -> Later[bool]:
        """Stores a string that expires after some seconds.

        Runs `SETEX key seconds value`.

        Args:
            name: The key.
            time: The seconds to live, or a timedelta.
            value: A string or a number.

        Returns:
            True.
        """

    def setnx(self, name: Key, value: Value) -> Later[bool]:
        """Stores a string unless the key exists.

        Runs `SETNX key value`.

        Args:
            name: The key.
            value: A string or a number.

        Returns:
            Whether it was stored.
        """

    def setrange(self, name: Key, offset: int, value: Value) -> Later[int]:
        """Overwrites part of a string, padding it with zero bytes to reach the offset.

        Runs `SETRANGE key offset value`.

        Args:
            name: The key.
            offset: The index of a byte.
            value: A string or a number.

        Returns:
            The new length.
        """

    def sinter(self, keys: Key | Iterable[Key], *args: Key) -> Later[builtins.set[S]]:
        """Returns the members that are in every set.

        Runs `SINTER key...`.

        Args:
            keys: The keys.
            *args: More of the same.

        Returns:
            The members.
        """

    def sintercard(self, numkeys: int, keys: Key | Iterable[Key], limit: int = 0) -> Later[int]:
        """Counts the members that are in every set.

        Runs `SINTERCARD numkeys key... [LIMIT limit]`.

        Args:
            numkeys: How many of the arguments that follow are keys.
            keys: The keys.
            limit: The count to stop at, or 0 for none.

        Returns:
            The number of members.
        """

    def sinterstore(self, dest: Key, keys: Key | Iterable[Key], *args: Key) -> Later[int]:
        """Stores the members that are in every set.

        Runs `SINTERSTORE destination key...`.

        Args:
            dest: The key that gets the result, in place of what it held.
            keys: The keys.
            *args: More of the same.

        Returns:
            The number of members that were stored.
        """

    def sismember(self, name: Key, value: Value) -> Later[int]:
        """Says whether a set has a member.

        Runs `SISMEMBER key member`.

        Args:
            name: The key.
            value: The member.

        Returns:
            1 if it is a member, or else 0.
        """

    def smembers(self, name: Key) -> Later[builtins.set[S]]:
        """Returns all members of a set.

        Runs `SMEMBERS key`.

        Args:
            name: The key.

        Returns:
            The members.
        """

    def smismember(self, name: Key, values: Value | Iterable[Value], *args: Value) -> Later[list[int]]:
        """Says for each of several members whether a set has it.

        Runs `SMISMEMBER key member...`.

        Args:
            name: The key.
            values: The members.
            *args: More of the same.

        Returns:
            For each, 1 if it is a member, or else 0.
        """

    def smove(self, src: Key, dst: Key, value: Value) -> Later[bool]:
        """Moves a member from one set to another.

        Runs `SMOVE source destination member`.

        Args:
            src: The key to take from.
            dst: The key to put into.
            value: The member.

        Returns:
            Whether it was a member of `src`.
        """

    @overload
    def sort(self, name: Key, start: int | None = None, num: int | None = None, by: Value | None = None, get: Key | Iterable[Key] | None = None, desc: bool = False, alpha: bool = False, store: None = None, groups: bool = False) -> Later[list[Any]]: ...
    @overload
    def sort(self, name: Key, start: int | None = None, num: int | None = None, by: Value | None = None, get: Key | Iterable[Key] | None = None, desc: bool = False, alpha: bool = False, *, store: Key, groups: bool = False) -> Later[int]: ...
    @overload
    def sort(self, name: Key, start: int | None = None, num: int | None = None, by: Value | None = None, get: Key | Iterable[Key] | None = None, desc: bool = False, alpha: bool = False, store: Key | None = None, groups: bool = False) -> Later[int | list[Any]]:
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

    def sort_ro(self, key: Key, start: int | None = None, num: int | None = None, by: Value | None = None, get: Key | Iterable[Key] | None = None, desc: bool = False, alpha: bool = False) -> Later[list[Any]]:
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

    @overload
    def spop(self, name: Key, count: None = None) -> Later[S | None]: ...
    @overload
    def spop(self, name: Key, count: int) -> Later[list[S]]: ...
    @overload
    def spop(self, name: Key, count: int | None = None) -> Later[list[S] | S | None]:
        """Removes random members from a set and returns them.

        Runs `SPOP key [count]`.

        Args:
            name: The key.
            count: The most to take.

        Returns:
            A member, or None if there is none. With `count`, a list of them.
        """

    def spublish(self, shard_channel: Value, message: Value) -> Later[int]:
        """Sends a message to a shard channel, and counts its deliveries.

        Runs `SPUBLISH shardchannel message`.

        Args:
            shard_channel: The channel.
            message: A string or a number.

        Returns:
            How many subscribers got it.
        """

    @overload
    def srandmember(self, name: Key, number: None = None) -> Later[S | None]: ...
    @overload
    def srandmember(self, name: Key, number: int) -> Later[list[S]]: ...
    @overload
    def srandmember(self, name: Key, number: int | None = None) -> Later[list[S] | S | None]:
        """Returns random members of a set, which may repeat if the count is negative.

        Runs `SRANDMEMBER key [count]`.

        Args:
            name: The key.
            number: How many different ones to pick. If negative, exactly that many, which may repeat.

        Returns:
            One, or None if the key is missing. If a number was asked for, a list.
        """

    def srem(self, name: Key, *values: Value) -> Later[int]:
        """Removes members from a set, and returns how many were there.

        Runs `SREM key member...`.

        Args:
            name: The key.
            *values: The members.

        Returns:
            How many were removed.
        """

    def sscan(self, name: Key, cursor: int = 0, match: Key | None = None, count: int | None = None) -> Later[tuple[int, list[S]]]:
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

    def strlen(self, name: Key) -> Later[int]:
        """Returns the length of a string in bytes.

        Runs `STRLEN key`.

        Args:
            name: The key.

        Returns:
            The length, which is 0 if it is missing.
        """

    def substr(self, name: Key, start: int, end: int = -1) -> Later[S]:
        """The old name of GETRANGE.

        Runs `SUBSTR key start end`.

        Args:
            name: The key.
            start: The first index. A negative one counts from the end.
            end: The last index, which is included. -1 is the end.

        Returns:
            That part of the string.
        """

    def sunion(self, keys: Key | Iterable[Key], *args: Key) -> Later[builtins.set[S]]:
        """Returns the members that are in any of the sets.

        Runs `SUNION key...`.

        Args:
            keys: The keys.
            *args: More of the same.

        Returns:
            The members.
        """

    def sunionstore(self, dest: Key, keys: Key | Iterable[Key], *args: Key) -> Later[int]:
        """Stores the members that are in any of the sets.

        Runs `SUNIONSTORE destination key...`.

        Args:
            dest: The key that gets the result, in place of what it held.
            keys: The keys.
            *args: More of the same.

        Returns:
            The number of members that were stored.
        """

    def swapdb(self, first: int, second: int) -> Later[bool]:
        """Exchanges the contents of two databases.

        Runs `SWAPDB db1 db2`.

        Args:
            first: The number of a database.
            second: The number of a database.

        Returns:
            True.
        """

    def time(self) -> Later[tuple[int, int]]:
        """Returns the Unix time as seconds and microseconds.

        Runs `TIME`.

        Returns:
            The Unix time, as seconds and microseconds.
        """

    def touch(self, *args: Key) -> Later[int]:
        """Marks keys as just used, and counts those that exist.

        Runs `TOUCH key...`.

        Args:
            *args: The keys.

        Returns:
            How many of the keys exist.
        """

    def ttl(self, name: Key) -> Later[int]:
        """Returns the seconds that a key has left.

        Runs `TTL key`.

        Args:
            name: The key.

        Returns:
            The seconds left, or -1 if there is no deadline, or -2 if the key is missing.
        """

    def type(self, name: Key) -> Later[S]:
        """Returns the type of a key.

        Runs `TYPE key`.

        Args:
            name: The key.

        Returns:
            The name of the type, or "none".
        """

    def unlink(self, *names: Key) -> Later[int]:
        """Deletes keys, as DEL does.

        Runs `UNLINK key...`.

        Args:
            *names: The keys.

        Returns:
            How many keys were deleted.
        """

    def waitaof(self, num_local: int, num_replicas: int, timeout: int) -> Later[list[int]]:
        """Waits until the writes so far are synced to the log, here and on replicas.

        Runs `WAITAOF numlocal numreplicas timeout`.

        Args:
            num_local: 1 to wait for this database's log to be synced, or else 0.
            num_replicas: How many replicas to wait for.
            timeout: The most milliseconds to wait, or 0 for ever.

        Returns:
            Whether this database has synced its log, as 1 or 0, and how many replicas have.
        """

    def xack(self, name: Key, groupname: Value, *ids: Value) -> Later[int]:
        """Removes entries from a group's pending list and counts them.

        Runs `XACK key group id...`.

        Args:
            name: The key.
            groupname: The consumer group.
            *ids: The IDs of entries.

        Returns:
            How many were pending.
        """

    def xackdel(self, name: Key, groupname: Value, *ids: Value, ref_policy: str = "KEEPREF") -> Later[list[int]]:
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

    @overload
    def xadd(self, name: Key, fields: Fields, id: Value = "*", maxlen: int | None = None, approximate: bool = True, nomkstream: Literal[False] = False, minid: Value | None = None, limit: int | None = None, ref_policy: str | None = None, idmpauto: Value | None = None, idmp: tuple[Value, Value] | None = None) -> Later[S]: ...
    @overload
    def xadd(self, name: Key, fields: Fields, id: Value = "*", maxlen: int | None = None, approximate: bool = True, *, nomkstream: Literal[True], minid: Value | None = None, limit: int | None = None, ref_policy: str | None = None, idmpauto: Value | None = None, idmp: tuple[Value, Value] | None = None) -> Later[S | None]: ...
    @overload
    def xadd(self, name: Key, fields: Fields, id: Value = "*", maxlen: int | None = None, approximate: bool = True, nomkstream: bool = False, minid: Value | None = None, limit: int | None = None, ref_policy: str | None = None, idmpauto: Value | None = None, idmp: tuple[Value, Value] | None = None) -> Later[S | None]:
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

    def xautoclaim(self, name: Key, groupname: Value, consumername: Value, min_idle_time: int, start_id: Value = "0-0", count: int | None = None, justid: bool = False) -> Later[list[Any]]:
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

    def xcfgset(self, name: Key, idmp_duration: int | None = None, idmp_maxsize: int | None = None) -> Later[S]:
        """Sets for how many seconds a stream knows a producer's messages, and how many.

        Runs `XCFGSET key [IDMP-DURATION idmp-duration] [IDMP-MAXSIZE idmp-maxsize]`.

        Args:
            name: The key.
            idmp_duration: For how many seconds a message is known.
            idmp_maxsize: How many messages of each producer are known.

        Returns:
            The reply of XCFGSET.
        """

    @overload
    def xclaim(self, name: Key, groupname: Value, consumername: Value, min_idle_time: int, message_ids: Value | Iterable[Value], idle: int | None = None, time: int | None = None, retrycount: int | None = None, force: bool = False, justid: Literal[False] = False) -> Later[list[tuple[S, dict[S, S]]]]: ...
    @overload
    def xclaim(self, name: Key, groupname: Value, consumername: Value, min_idle_time: int, message_ids: Value | Iterable[Value], idle: int | None = None, time: int | None = None, retrycount: int | None = None, force: bool = False, *, justid: Literal[True]) -> Later[list[S]]: ...
    @overload
    def xclaim(self, name: Key, groupname: Value, consumername: Value, min_idle_time: int, message_ids: Value | Iterable[Value], idle: int | None = None, time: int | None = None, retrycount: int | None = None, force: bool = False, justid: bool = False) -> Later[list[S] | list[tuple[S, dict[S, S]]]]:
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

    def xdel(self, name: Key, *ids: Value) -> Later[int]:
        """Deletes entries from a stream and counts them.

        Runs `XDEL key id...`.

        Args:
            name: The key.
            *ids: The IDs of entries.

        Returns:
            How many were removed.
        """

    def xdelex(self, name: Key, *ids: Value, ref_policy: str = "KEEPREF") -> Later[list[int]]:
        """Deletes entries from a stream, with a choice for those that groups still need.

        Runs `XDELEX key [KEEPREF|DELREF|ACKED] IDS numids id...`.

        Args:
            name: The key.
            *ids: The IDs of entries.
            ref_policy: What becomes of the groups' references: "KEEPREF", "DELREF" or "ACKED".

        Returns:
            For each ID, 1 if it was deleted, -1 if it is missing, or 2 if a group still refers to it.
        """

    def xgroup_create(self, name: Key, groupname: Value, id: Value = "$", mkstream: bool = False, entries_read: int | None = None) -> Later[bool]:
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

    def xgroup_createconsumer(self, name: Key, groupname: Value, consumername: Value) -> Later[int]:
        """Adds a consumer to a group.

        Runs `XGROUP CREATECONSUMER key group consumer`.

        Args:
            name: The key.
            groupname: The consumer group.
            consumername: The consumer.

        Returns:
            1 if it is new, or else 0.
        """

    def xgroup_delconsumer(self, name: Key, groupname: Value, consumername: Value) -> Later[int]:
        """Removes a consumer from a group, and counts the pending entries that it drops.

        Runs `XGROUP DELCONSUMER key group consumer`.

        Args:
            name: The key.
            groupname: The consumer group.
            consumername: The consumer.

        Returns:
            How many entries it had pending.
        """

    def xgroup_destroy(self, name: Key, groupname: Value) -> Later[bool]:
        """Deletes a group, with its consumers and its pending list.

        Runs `XGROUP DESTROY key group`.

        Args:
            name: The key.
            groupname: The consumer group.

        Returns:
            Whether there was such a group.
        """

    def xgroup_setid(self, name: Key, groupname: Value, id: Value, entries_read: int | None = None) -> Later[bool]:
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

    def xidmprecord(self, name: Key, pid: Value, iid: Value, stream_id: Value) -> Later[bool]:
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

    def xinfo_consumers(self, name: Key, groupname: Value) -> Later[list[dict[str, Any]]]:
        """Lists a group's consumers, with their pending counts and idle times.

        Runs `XINFO CONSUMERS key group`.

        Args:
            name: The key.
            groupname: The consumer group.

        Returns:
            A dict of facts for each.
        """

    def xinfo_groups(self, name: Key) -> Later[list[dict[str, Any]]]:
        """Lists a stream's groups, with their places and their lag.

        Runs `XINFO GROUPS key`.

        Args:
            name: The key.

        Returns:
            A dict of facts for each.
        """

    def xinfo_stream(self, name: Key, full: bool = False) -> Later[dict[str, Any]]:
        """Describes a stream; with FULL, down to each consumer's pending entries.

        Runs `XINFO STREAM key [FULL [COUNT count]]`.

        Args:
            name: The key.
            full: Whether to include the entries, groups and consumers.

        Returns:
            The facts, by name.
        """

    def xlen(self, name: Key) -> Later[int]:
        """Returns the number of entries in a stream.

        Runs `XLEN key`.

        Args:
            name: The key.

        Returns:
            The length, which is 0 if it is missing.
        """

    def xnack(self, name: Key, groupname: Value, mode: str, *ids: Value, retrycount: int | None = None, force: bool = False) -> Later[int]:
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

    def xpending(self, name: Key, groupname: Value) -> Later[dict[str, Any]]:
        """Sums up or lists the entries that a group has read but not acknowledged.

        Runs `XPENDING key group [[IDLE min-idle-time] start end count [consumer]]`.

        Args:
            name: The key.
            groupname: The consumer group.

        Returns:
            A dict of `pending`, `min`, `max` and `consumers`.
        """

    def xpending_range(self, name: Key, groupname: Value, min: Value, max: Value, count: int, consumername: Value | None = None, idle: int | None = None) -> Later[list[dict[str, Any]]]:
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

    def xrange(self, name: Key, min: Value = "-", max: Value = "+", count: int | None = None) -> Later[list[tuple[S, dict[S, S]]]]:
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

    def xread(self, streams: Fields, count: int | None = None, block: int | None = None) -> Later[list[list[Any]]]:
        """Returns the entries after an ID in each of some streams, or waits for one.

        Runs `XREAD [COUNT count] [BLOCK milliseconds] STREAMS key... id...`.

        Args:
            streams: Each stream's key, with the ID to read after. "$" is the newest, and in a group ">" asks for undelivered entries.
            count: The most entries.
            block: The most milliseconds to wait for an entry, or 0 for ever.

        Returns:
            For each stream that has any, a list of its key and its entries.
        """

    def xreadgroup(self, groupname: Value, consumername: Value, streams: Fields, count: int | None = None, block: int | None = None, noack: bool = False, claim_min_idle_time: int | None = None) -> Later[list[list[Any]]]:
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

    def xrevrange(self, name: Key, max: Value = "+", min: Value = "-", count: int | None = None) -> Later[list[tuple[S, dict[S, S]]]]:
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

    def xsetid(self, name: Key, last_id: Value, entriesadded: int | None = None, maxdeletedid: Value | None = None) -> Later[bool]:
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

    def xtrim(self, name: Key, maxlen: int | None = None, approximate: bool = True, minid: Value | None = None, limit: int | None = None, ref_policy: str | None = None) -> Later[int]:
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

    @overload
    def zadd(self, name: Key, mapping: Mapping[Any, float | str], nx: bool = False, xx: bool = False, ch: bool = False, incr: Literal[False] = False, gt: bool = False, lt: bool = False) -> Later[int]: ...
    @overload
    def zadd(self, name: Key, mapping: Mapping[Any, float | str], nx: bool = False, xx: bool = False, ch: bool = False, *, incr: Literal[True], gt: bool = False, lt: bool = False) -> Later[float | None]: ...
    @overload
    def zadd(self, name: Key, mapping: Mapping[Any, float | str], nx: bool = False, xx: bool = False, ch: bool = False, incr: bool = False, gt: bool = False, lt: bool = False) -> Later[float | int | None]:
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

    def zcard(self, name: Key) -> Later[int]:
        """Counts the members of a sorted set.

        Runs `ZCARD key`.

        Args:
            name: The key.

        Returns:
            The number of members.
        """

    def zcount(self, name: Key, min: Value, max: Value) -> Later[int]:
        """Counts the members in a range of scores.

        Runs `ZCOUNT key min max`.

        Args:
            name: The key.
            min: The lowest score. "(5" leaves 5 out, and "-inf" is no bound.
            max: The highest score. "(5" leaves 5 out, and "+inf" is no bound.

        Returns:
            The number of members.
        """

    def zdiff(self, keys: Key | Iterable[Key], withscores: bool = False) -> Later[list[S]]:
        """Returns the members of the first set that are in none of the others.

        Runs `ZDIFF numkeys key... [WITHSCORES]`.

        Args:
            keys: The keys.
            withscores: Whether each member is followed by its score.

        Returns:
            The members.
        """

    def zdiffstore(self, dest: Key, keys: Key | Iterable[Key]) -> Later[int]:
        """Stores the members of the first set that are in none of the others.

        Runs `ZDIFFSTORE destination numkeys key...`.

        Args:
            dest: The key that gets the result, in place of what it held.
            keys: The keys.

        Returns:
            The number of members that were stored.
        """

    def zincrby(self, name: Key, amount: float, value: Value) -> Later[float]:
        """Adds to a member's score, which starts at zero.

        Runs `ZINCRBY key increment member`.

        Args:
            name: The key.
            amount: How much to add.
            value: The member.

        Returns:
            The new score.
        """

    @overload
    def zinter(self, keys: Weighted, aggregate: str | None = None, withscores: Literal[False] = False) -> Later[list[S]]: ...
    @overload
    def zinter(self, keys: Weighted, aggregate: str | None = None, *, withscores: Literal[True]) -> Later[list[tuple[S, Any]]]: ...
    @overload
    def zinter(self, keys: Weighted, aggregate: str | None = None, withscores: bool = False) -> Later[list[tuple[S, Any]] | list[S]]:
        """Returns the members that are in all of the sets, with their scores combined.

        Runs `ZINTER numkeys key... [WEIGHTS weight...] [AGGREGATE (SUM|MIN|MAX|COUNT)] [WITHSCORES]`.

        Args:
            keys: The keys, or a mapping from each to the weight of its scores.
            aggregate: How scores are combined: "SUM", "MIN" or "MAX".
            withscores: Whether to pair each member with its score.

        Returns:
            The members, or with `withscores` pairs of a member and its score.
        """

    def zintercard(self, numkeys: int, keys: Key | Iterable[Key], limit: int = 0) -> Later[int]:
        """Counts the members that are in all of the sets.

        Runs `ZINTERCARD numkeys key... [LIMIT limit]`.

        Args:
            numkeys: How many of the arguments that follow are keys.
            keys: The keys.
            limit: The count to stop at, or 0 for none.

        Returns:
            The number of members.
        """

    def zinterstore(self, dest: Key, keys: Weighted, aggregate: str | None = None) -> Later[int]:
        """Stores the members that are in all of the sets, with their scores combined.

        Runs `ZINTERSTORE destination numkeys key... [WEIGHTS weight...] [AGGREGATE (SUM|MIN|MAX|COUNT)]`.

        Args:
            dest: The key that gets the result, in place of what it held.
            keys: The keys, or a mapping from each to the weight of its scores.
            aggregate: How scores are combined: "SUM", "MIN" or "MAX".

        Returns:
            The number of members that were stored.
        """

    def zlexcount(self, name: Key, min: Value, max: Value) -> Later[int]:
        """Counts the members in a range of names, where all scores are equal.

        Runs `ZLEXCOUNT key min max`.

        Args:
            name: The key.
            min: The first name: "[a" includes it, "(a" leaves it out, and "-" is no bound.
            max: The last name: "[z" includes it, "(z" leaves it out, and "+" is no bound.

        Returns:
            The number of members.
        """

    def zmpop(self, num_keys: int, keys: Key | Iterable[Key], min: bool = False, max: bool = False, count: int = 1) -> Later[list[Any] | None]:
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

    def zmscore(self, key: Key, members: Value | Iterable[Value]) -> Later[list[float | None]]:
        """Returns the scores of several members.

        Runs `ZMSCORE key member...`.

        Args:
            key: The key.
            members: The members.

        Returns:
            For each, its score or None.
        """

    def zpopmax(self, name: Key, count: int | None = None) -> Later[list[tuple[S, float]]]:
        """Removes and returns the members with the highest scores.

        Runs `ZPOPMAX key [count]`.

        Args:
            name: The key.
            count: The most to take.

        Returns:
            Pairs of a member and its score.
        """

    def zpopmin(self, name: Key, count: int | None = None) -> Later[list[tuple[S, float]]]:
        """Removes and returns the members with the lowest scores.

        Runs `ZPOPMIN key [count]`.

        Args:
            name: The key.
            count: The most to take.

        Returns:
            Pairs of a member and its score.
        """

    @overload
    def zrandmember(self, key: Key, count: None = None, withscores: bool = False) -> Later[S | None]: ...
    @overload
    def zrandmember(self, key: Key, count: int, withscores: bool = False) -> Later[list[S]]: ...
    @overload
    def zrandmember(self, key: Key, count: int | None = None, withscores: bool = False) -> Later[list[S] | S | None]:
        """Returns random members, which may repeat if the count is negative.

        Runs `ZRANDMEMBER key [count [WITHSCORES]]`.

        Args:
            key: The key.
            count: How many different ones to pick. If negative, exactly that many, which may repeat.
            withscores: Whether each member is followed by its score.

        Returns:
            One, or None if the key is missing. If a number was asked for, a list.
        """

    @overload
    def zrange(self, name: Key, start: Value, end: Value, desc: bool = False, withscores: Literal[False] = False, score_cast_func: Callable[[Any], Any] = float, byscore: bool = False, bylex: bool = False, offset: int | None = None, num: int | None = None) -> Later[list[S]]: ...
    @overload
    def zrange(self, name: Key, start: Value, end: Value, desc: bool = False, *, withscores: Literal[True], score_cast_func: Callable[[Any], Any] = float, byscore: bool = False, bylex: bool = False, offset: int | None = None, num: int | None = None) -> Later[list[tuple[S, Any]]]: ...
    @overload
    def zrange(self, name: Key, start: Value, end: Value, desc: bool = False, withscores: bool = False, score_cast_func: Callable[[Any], Any] = float, byscore: bool = False, bylex: bool = False, offset: int | None = None, num: int | None = None) -> Later[list[tuple[S, Any]] | list[S]]:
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

    def zrangebylex(self, name: Key, min: Value, max: Value, start: int | None = None, num: int | None = None) -> Later[list[S]]:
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

    @overload
    def zrangebyscore(self, name: Key, min: Value, max: Value, start: int | None = None, num: int | None = None, withscores: Literal[False] = False, score_cast_func: Callable[[Any], Any] = float) -> Later[list[S]]: ...
    @overload
    def zrangebyscore(self, name: Key, min: Value, max: Value, start: int | None = None, num: int | None = None, *, withscores: Literal[True], score_cast_func: Callable[[Any], Any] = float) -> Later[list[tuple[S, Any]]]: ...
    @overload
    def zrangebyscore(self, name: Key, min: Value, max: Value, start: int | None = None, num: int | None = None, withscores: bool = False, score_cast_func: Callable[[Any], Any] = float) -> Later[list[tuple[S, Any]] | list[S]]:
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

    def zrangestore(self, dest: Key, name: Key, start: Value, end: Value, byscore: bool = False, bylex: bool = False, desc: bool = False, offset: int | None = None, num: int | None = None) -> Later[int]:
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

    @overload
    def zrank(self, name: Key, value: Value, withscore: Literal[False] = False, score_cast_func: Callable[[Any], Any] = float) -> Later[int | None]: ...
    @overload
    def zrank(self, name: Key, value: Value, withscore: Literal[True], score_cast_func: Callable[[Any], Any] = float) -> Later[list[Any] | None]: ...
    @overload
    def zrank(self, name: Key, value: Value, withscore: bool = False, score_cast_func: Callable[[Any], Any] = float) -> Later[list[Any] | int | None]:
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

    def zrem(self, name: Key, *values: Value) -> Later[int]:
        """Removes members from a sorted set.

        Runs `ZREM key member...`.

        Args:
            name: The key.
            *values: The members.

        Returns:
            How many were removed.
        """

    def zremrangebylex(self, name: Key, min: Value, max: Value) -> Later[int]:
        """Removes the members in a range of names, where all scores are equal.

        Runs `ZREMRANGEBYLEX key min max`.

        Args:
            name: The key.
            min: The first name: "[a" includes it, "(a" leaves it out, and "-" is no bound.
            max: The last name: "[z" includes it, "(z" leaves it out, and "+" is no bound.

        Returns:
            How many were removed.
        """

    def zremrangebyrank(self, name: Key, min: int, max: int) -> Later[int]:
        """Removes the members in a range of ranks.

        Runs `ZREMRANGEBYRANK key start stop`.

        Args:
            name: The key.
            min: The first rank. A negative one counts from the end.
            max: The last rank, which is included.

        Returns:
            How many were removed.
        """

    def zremrangebyscore(self, name: Key, min: Value, max: Value) -> Later[int]:
        """Removes the members in a range of scores.

        Runs `ZREMRANGEBYSCORE key min max`.

        Args:
            name: The key.
            min: The lowest score. "(5" leaves 5 out, and "-inf" is no bound.
            max: The highest score. "(5" leaves 5 out, and "+inf" is no bound.

        Returns:
            How many were removed.
        """

    @overload
    def zrevrange(self, name: Key, start: int, end: int, withscores: Literal[False] = False, score_cast_func: Callable[[Any], Any] = float) -> Later[list[S]]: ...
    @overload
    def zrevrange(self, name: Key, start: int, end: int, withscores: Literal[True], score_cast_func: Callable[[Any], Any] = float) -> Later[list[tuple[S, Any]]]: ...
    @overload
    def zrevrange(self, name: Key, start: int, end: int, withscores: bool = False, score_cast_func: Callable[[Any], Any] = float) -> Later[list[tuple[S, Any]] | list[S]]:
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

    def zrevrangebylex(self, name: Key, max: Value, min: Value, start: int | None = None, num: int | None = None) -> Later[list[S]]:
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

    @overload
    def zrevrangebyscore(self, name: Key, max: Value, min: Value, start: int | None = None, num: int | None = None, withscores: Literal[False] = False, score_cast_func: Callable[[Any], Any] = float) -> Later[list[S]]: ...
    @overload
    def zrevrangebyscore(self, name: Key, max: Value, min: Value, start: int | None = None, num: int | None = None, *, withscores: Literal[True], score_cast_func: Callable[[Any], Any] = float) -> Later[list[tuple[S, Any]]]: ...
    @overload
    def zrevrangebyscore(self, name: Key, max: Value, min: Value, start: int | None = None, num: int | None = None, withscores: bool = False, score_cast_func: Callable[[Any], Any] = float) -> Later[list[tuple[S, Any]] | list[S]]:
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

    @overload
    def zrevrank(self, name: Key, value: Value, withscore: Literal[False] = False, score_cast_func: Callable[[Any], Any] = float) -> Later[int | None]: ...
    @overload
    def zrevrank(self, name: Key, value: Value, withscore: Literal[True], score_cast_func: Callable[[Any], Any] = float) -> Later[list[Any] | None]: ...
    @overload
    def zrevrank(self, name: Key, value: Value, withscore: bool = False, score_cast_func: Callable[[Any], Any] = float) -> Later[list[Any] | int | None]:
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

    def zscan(self, name: Key, cursor: int = 0, match: Key | None = None, count: int | None = None, score_cast_func: Callable[[Any], Any] = float) -> Later[tuple[int, list[tuple[S, Any]]]]:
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

    def zscore(self, name: Key, value: Value) -> Later[float | None]:
        """Returns a member's score.

        Runs `ZSCORE key member`.

        Args:
            name: The key.
            value: The member.

        Returns:
            The score, or None if it is no member.
        """

    @overload
    def zunion(self, keys: Weighted, aggregate: str | None = None, withscores: Literal[False] = False, score_cast_func: Callable[[Any], Any] = float) -> Later[list[S]]: ...
    @overload
    def zunion(self, keys: Weighted, aggregate: str | None = None, *, withscores: Literal[True], score_cast_func: Callable[[Any], Any] = float) -> Later[list[tuple[S, Any]]]: ...
    @overload
    def zunion(self, keys: Weighted, aggregate: str | None = None, withscores: bool = False, score_cast_func: Callable[[Any], Any] = float) -> Later[list[tuple[S, Any]] | list[S]]:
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

    def zunionstore(self, dest: Key, keys: Weighted, aggregate: str | None = None) -> Later[int]:
        """Stores the members that are in any of the sets, with their scores combined.

        Runs `ZUNIONSTORE destination numkeys key... [WEIGHTS weight...] [AGGREGATE (SUM|MIN|MAX|COUNT)]`.

        Args:
            dest: The key that gets the result, in place of what it held.
            keys: The keys, or a mapping from each to the weight of its scores.
            aggregate: How scores are combined: "SUM", "MIN" or "MAX".

        Returns:
            The number of members that were stored.
        """


class AllCommands(Commands[S]):
    def bf(self) -> BloomCommands[S]:
        """Bloom filters: returns an object with a method for each BF command."""

    def cf(self) -> CuckooCommands[S]:
        """Cuckoo filters: returns an object with a method for each CF command."""

    def cms(self) -> CmsCommands[S]:
        """Count-min sketches: returns an object with a method for each CMS command."""

    def ft(self, index_name: Key = "idx") -> SearchCommands[S]:
        """Search: returns an object with a method for each FT command."""

    def json(self) -> JsonCommands[S]:
        """JSON: returns an object with a method for each JSON command."""

    def tdigest(self) -> TdigestCommands[S]:
        """T-digests: returns an object with a method for each TDIGEST command."""

    def topk(self) -> TopkCommands[S]:
        """Top-k sketches: returns an object with a method for each TOPK command."""

    def ts(self) -> TimeseriesCommands[S]:
        """Time series: returns an object with a method for each TS command."""

    def vset(self) -> VectorsetCommands[S]:
        """Vector sets: returns an object with a method for each VSET command."""
