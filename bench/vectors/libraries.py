"""The libraries that are compared with, on one thread, with the M and ef that VADD has by default.

They are given vectors of length one, and rank by inner product. A graph takes all the queries in
one call, so that no time is Python's. Each is built once, and kept beside the build.
"""

from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import faiss
import hnswlib
import numpy as np
from usearch.index import Index

from ..servers import TARGET

DEGREE, BUILDING_BREADTH = 16, 200

Search = Callable[[Any, int], Any]
"""From queries and an ef to each query's neighbours."""


def _faiss(data: Any, count: int, path: Path) -> Search:
    if not path.exists():
        built = faiss.IndexHNSWFlat(data.shape[1], DEGREE, faiss.METRIC_INNER_PRODUCT)
        built.hnsw.efConstruction = BUILDING_BREADTH
        built.add(data)
        faiss.write_index(built, str(path))
    index = faiss.read_index(str(path))

    def search(queries: Any, breadth: int) -> Any:
        index.hnsw.efSearch = breadth
        return index.search(queries, count)[1]

    return search


def _usearch(data: Any, count: int, path: Path) -> Search:
    shape = {"connectivity": DEGREE, "expansion_add": BUILDING_BREADTH}
    index = Index(ndim=data.shape[1], metric="ip", dtype="f32", **shape)
    if path.exists():
        index.load(path)
    else:
        index.add(np.arange(len(data)), data, threads=1)
        index.save(path)

    def search(queries: Any, breadth: int) -> Any:
        index.expansion_search = breadth
        return index.search(queries, count, threads=1).keys

    return search


def _hnswlib(data: Any, count: int, path: Path) -> Search:
    index = hnswlib.Index("ip", data.shape[1])
    if path.exists():
        index.load_index(str(path))
    else:
        index.init_index(len(data), DEGREE, BUILDING_BREADTH)
        index.add_items(data, num_threads=1)
        index.save_index(str(path))

    def search(queries: Any, breadth: int) -> Any:
        index.set_ef(breadth)
        return index.knn_query(queries, count, num_threads=1)[0]

    return search


def graph(name: str, data: Any, count: int) -> Search:
    package, make = {
        "faiss": ("faiss-cpu", _faiss),
        "usearch": ("usearch", _usearch),
        "hnswlib": ("hnswlib", _hnswlib),
    }[name]
    folder = TARGET / "vector-indexes"
    folder.mkdir(parents=True, exist_ok=True)
    return make(data, count, folder / f"{package}-{version(package)}")


def flat(data: Any, count: int) -> Search:
    index = faiss.IndexFlatIP(data.shape[1])
    index.add(data)
    return lambda queries, _: [index.search(query[None], count)[1][0] for query in queries]
