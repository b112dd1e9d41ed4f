"""KNN queries on Fashion-MNIST, beside a vector set of the same floats in the same server."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from .. import servers
from ..vectors.served import Served, images, unit
from .text import Figure

QUERIES, EXACT_QUERIES, COUNT, BREADTH = 1000, 100, 10, 100
SHARES = (1, 10, 50)
"""The percentages of the documents that the filters pass."""


def knn(index: str, query: Any, among: str = "*", options: str = "") -> list[str | bytes]:
    text = f"{among}=>[KNN {COUNT} @v $q {options}]"
    return [
        "FT.SEARCH",
        index,
        text,
        "NOCONTENT",
        "DIALECT",
        "2",
        "PARAMS",
        "2",
        "q",
        query.tobytes(),
    ]


def worst_recall(served: Served, data: Any, queries: Any) -> float:
    """With the default EF_RUNTIME."""
    closeness, recalls = unit(queries.astype(float)) @ unit(data.astype(float)).T, []
    for share in SHARES:
        passed = np.where(np.arange(len(data)) % 100 < share, closeness, -2)
        truths = np.argsort(-passed, axis=1)[:, :COUNT]
        pages, _ = served.run([knn("graph", it, f"@part:[0 ({share}]") for it in queries])
        found = (set(map(int, page[1:])) & set(it) for page, it in zip(pages, truths, strict=True))
        recalls.append(100 * sum(map(len, found)) / truths.size)
    return float(min(recalls))


def measure(ruddle: Path, rounds: int) -> Iterator[Figure]:
    folder = servers.provision("fashion_mnist")
    data = images(folder / "train-images-idx3-ubyte.gz")
    queries = images(folder / "t10k-images-idx3-ubyte.gz")[:QUERIES]
    with ExitStack() as stack:
        served = Served(stack, ruddle)
        served.fill(data, "NOQUANT")
        for index, algorithm in (("exact", "FLAT"), ("graph", "HNSW")):
            field = f"VECTOR {algorithm} 6 TYPE FLOAT32 DIM 784 DISTANCE_METRIC COSINE"
            served.connection.call(f"FT.CREATE {index} SCHEMA part NUMERIC v {field}")
        served.run(
            [
                ["HSET", str(at), "part", str(at % 100), "v", it.tobytes()]
                for at, it in enumerate(data)
            ]
        )
        yield "search-knn-filtered", "ruddle", worst_recall(served, data, queries[:EXACT_QUERIES])
        few = queries[:EXACT_QUERIES]
        for _ in range(rounds):
            _, seconds = served.run([knn("exact", it) for it in few])
            yield "search-knn-exact", "ruddle", len(few) / seconds
            yield "search-knn-exact", "vector set", len(few) / served.search(few, None)[1]
            _, seconds = served.run(
                [knn("graph", it, "*", f"EF_RUNTIME {BREADTH}") for it in queries]
            )
            yield "search-knn-graph", "ruddle", QUERIES / seconds
            yield "search-knn-graph", "vector set", QUERIES / served.search(queries, BREADTH)[1]
