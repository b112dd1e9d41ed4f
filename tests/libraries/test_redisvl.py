"""RedisVL's queries, its hybrid searches and its router, in-process."""

import pytest
import ruddle
from redisvl.extensions.router import Route, SemanticRouter
from redisvl.index import SearchIndex
from redisvl.query import AggregateHybridQuery, CountQuery, HybridQuery, VectorQuery
from redisvl.query.filter import Num
from redisvl.utils.vectorize import CustomVectorizer

VECTOR = {"dims": 2, "algorithm": "hnsw", "distance_metric": "cosine", "datatype": "float32"}
SCHEMA = {
    "index": {"name": "notes", "prefix": "note", "storage_type": "json"},
    "fields": [
        {"name": "text", "type": "text"},
        {"name": "year", "type": "numeric"},
        {"name": "vector", "type": "vector", "attrs": VECTOR},
    ],
}
NOTES = [
    {"text": "green tea", "year": 1990, "vector": [1, 0]},
    {"text": "tea in the rain", "year": 2000, "vector": [1, 1]},
    {"text": "the night train", "year": 2010, "vector": [0, 1]},
]


@pytest.fixture
def client():
    with ruddle.open() as db:
        yield db.redis()


@pytest.fixture
def notes(client):
    index = SearchIndex.from_dict(SCHEMA, redis_client=client)
    index.create()
    index.load(NOTES)
    return index


def texts(results):
    return [result["text"] for result in results]


def test_an_index_is_found_again_and_searched_by_vector(client, notes):
    index = SearchIndex.from_existing("notes", redis_client=client)
    assert index.schema.fields == notes.schema.fields
    query = VectorQuery([1, 0], "vector", ["text"], filter_expression=Num("year") > 1995)
    assert texts(index.query(query)) == ["tea in the rain", "the night train"]
    assert index.query(CountQuery(Num("year") < 2005)) == 2


@pytest.mark.parametrize("kind", [HybridQuery, AggregateHybridQuery])
def test_a_hybrid_query_weighs_words_and_vectors(notes, kind):
    query = kind("rain", "text", [1, 0.8], "vector", return_fields=["text"], stopwords=None)
    assert texts(notes.query(query)) == ["tea in the rain", "green tea", "the night train"]


def test_a_router_picks_the_nearest_route(client):
    def embed(text, **_):
        return [text.count("tea") + 0.01, text.count("train") + 0.01]

    routes = [
        Route(name="drinks", references=["green tea", "black tea"], distance_threshold=0.2),
        Route(name="travel", references=["night train"], distance_threshold=0.2),
    ]
    router = SemanticRouter("topics", routes, CustomVectorizer(embed), redis_client=client)
    assert router("more tea").name == "drinks"
    assert router("the last train").name == "travel"
    assert router("tea on a train").name is None
