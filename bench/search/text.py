"""Indexing and searching WordNet's glosses."""

import os
import random
import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import tantivy

from .. import memory, servers, speed, system
from ..resp import BenchError, Connection, in_batches

QUERIES = 2000
CREATE = "FT.CREATE ix PREFIX 1 g: SCHEMA gloss TEXT lex TAG num NUMERIC"
REDISEARCH_HSETS = 10
"""Indexing a gloss costs RediSearch 8.8 as much as so many HSETs of it cost plain Redis."""
STOP_WORDS = re.compile(
    "a|an|and|are|as|at|be|but|by|for|if|in|into|is|it|no|not|of|on|or|such|that|the|their|then|"
    "there|these|they|this|to|was|will|with"
)

Figure = tuple[str, str, float]
"""A row, an engine, and one measurement."""
Queries = dict[str, list[str]]


class Gloss(NamedTuple):
    text: str
    lexical_file: str
    number: int


def glosses() -> Iterator[Gloss]:
    for kind in ("noun", "verb", "adj", "adv"):
        for line in (servers.provision("wordnet") / f"data.{kind}").read_text().splitlines():
            if not line.startswith(" "):
                offset, lexical_file, _ = line.split(maxsplit=2)
                yield Gloss(line.partition("|")[2].strip(), lexical_file, int(offset))


def queries(data: list[Gloss]) -> Queries:
    """Neighbours in random glosses. All three languages read these in the same way."""
    rng = random.Random(1)
    pairs: list[tuple[str, str]] = []
    while len(pairs) < QUERIES:
        words = re.findall(r"\w+", rng.choice(data).text.lower())
        usable = [it for it in pairwise(words) if not any(map(STOP_WORDS.fullmatch, it))]
        pairs += rng.sample(usable, min(1, len(usable)))
    return {
        "search-term": [one for one, _ in pairs],
        "search-two-terms": [f"{one} {other}" for one, other in pairs],
        "search-phrase": [f'"{one} {other}"' for one, other in pairs],
    }


def writes(data: list[Gloss]) -> list[tuple[bytes, int]]:
    return list(
        in_batches(
            ("HSET", f"g:{at}", "gloss", it.text, "lex", it.lexical_file, "num", str(it.number))
            for at, it in enumerate(data)
        )
    )


def load(server: servers.Server, connection: Connection, data: list[Gloss]) -> tuple[float, int]:
    """CPU seconds, and resident bytes."""
    before = system.resident_bytes(server.pid)
    seconds = speed.cpu_seconds_for(server, connection, writes(data))
    time.sleep(memory.SETTLE_SECONDS)
    return seconds, system.resident_bytes(server.pid) - before


def without_index(binary: Path, flags: str, data: list[Gloss]) -> tuple[float, int]:
    with servers.running(binary, flags) as server, closing(Connection(server.port)) as connection:
        return load(server, connection, data)


def served(
    name: str, binary: Path, flags: str, data: list[Gloss], asked: Queries
) -> Iterator[Figure]:
    _, of_keys = without_index(binary, flags, data)
    with servers.running(binary, flags) as server, closing(Connection(server.port)) as connection:
        connection.call(CREATE)
        seconds, resident = load(server, connection, data)
        yield "search-indexing", name, len(data) / seconds
        yield "search-size", name, (resident - of_keys) / 1e6
        for row, texts in asked.items():
            batches = list(in_batches(("FT.SEARCH", "ix", text) for text in texts))
            before = system.cpu_seconds(server.pid)
            pages = [page for batch in batches for page in connection.exchange(batch)]
            yield row, name, len(texts) / (system.cpu_seconds(server.pid) - before)
            check(name, [len(page) - 1 if isinstance(page, list) else 0 for page in pages])


def check(name: str, sizes: list[int]) -> None:
    """Each query is from a gloss, though the engines part a few words differently."""
    if sum(map(bool, sizes)) < 0.98 * len(sizes):
        raise BenchError(f"{name} did not find the glosses that the queries are from")


def fts5(data: list[Gloss], asked: Queries) -> Iterator[Figure]:
    with closing(sqlite3.connect(":memory:")) as db:
        columns = "gloss, lex UNINDEXED, num UNINDEXED, tokenize = porter"
        db.execute(f"CREATE VIRTUAL TABLE ix USING fts5({columns})")
        before = time.process_time()
        with db:
            db.executemany("INSERT INTO ix VALUES (?, ?, ?)", data)
        yield "search-indexing", "fts5", len(data) / (time.process_time() - before)
        select = "SELECT rowid, * FROM ix WHERE ix MATCH ? ORDER BY rank LIMIT 10"
        for row, texts in asked.items():
            before = time.process_time()
            sizes = [len(db.execute(select, [text]).fetchall()) for text in texts]
            yield row, "fts5", len(texts) / (time.process_time() - before)
            check("FTS5", sizes)


def with_tantivy(data: list[Gloss], asked: Queries) -> Iterator[Figure]:
    schema = tantivy.SchemaBuilder()
    schema.add_text_field("gloss", stored=True, tokenizer_name="en_stem")
    schema.add_text_field("lex", stored=True, tokenizer_name="raw")
    schema.add_integer_field("num", stored=True, indexed=True)
    index, before = tantivy.Index(schema.build()), time.process_time()
    writer = index.writer(num_threads=1)
    for it in data:
        writer.add_document(tantivy.Document(gloss=it.text, lex=it.lexical_file, num=it.number))
    writer.commit()
    writer.wait_merging_threads()
    yield "search-indexing", "tantivy", len(data) / (time.process_time() - before)
    index.reload()
    searcher = index.searcher()

    def page(text: str) -> list[object]:
        query = index.parse_query(text, ["gloss"], conjunction_by_default=True)
        return [searcher.doc(address) for _, address in searcher.search(query, 10).hits]

    for row, texts in asked.items():
        before = time.process_time()
        sizes = [len(page(text)) for text in texts]
        yield row, "tantivy", len(texts) / (time.process_time() - before)
        check("tantivy", sizes)


def measure(ruddle: Path, rounds: int) -> Iterator[Figure]:
    data, redis = list(glosses()), servers.find("redis")
    asked = queries(data)
    for _ in range(rounds):
        yield from served("ruddle", ruddle, "", data, asked)
        if module := os.environ.get("REDISEARCH_MODULE"):
            # Its worker threads would only add to its CPU time.
            yield from served("redisearch", redis, f"--loadmodule {module} WORKERS 0", data, asked)
        else:
            seconds, _ = without_index(redis, "", data)
            yield "search-indexing", "redisearch", len(data) / (REDISEARCH_HSETS * seconds)
        yield from fts5(data, asked)
        yield from with_tantivy(data, asked)
