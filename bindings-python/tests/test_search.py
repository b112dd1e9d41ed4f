"""`db.ft()`, against redis-py's own."""

import asyncio
import struct

import pytest
import ruddle
from redis.commands.search import reducers
from redis.commands.search.aggregation import AggregateRequest
from redis.commands.search.field import NumericField, TagField, TextField, VectorField
from redis.commands.search.hybrid_query import HybridQuery, HybridSearchQuery, HybridVsimQuery
from redis.commands.search.index_definition import IndexDefinition
from redis.commands.search.query import Query
from redis.commands.search.suggestion import Suggestion

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

MOOD = {"TYPE": "FLOAT32", "DIM": 2, "DISTANCE_METRIC": "L2"}
NEAR = {"near": struct.pack("<2f", 0, 2)}


def results_of(client):
    ft = client.ft("films")
    fields = [TextField("title"), NumericField("year"), VectorField("mood", "FLAT", MOOD)]
    yield ft.create_index(fields, definition=IndexDefinition(prefix=["f:"]), stopwords=["an"])
    yield ft.alter_schema_add(TagField("genre"))
    for title, year, mood in [
        ("Alien", 1979, (1, 0)),
        ("Aliens", 1986, (3, 0)),
        ("Up", 2009, (0, 2)),
    ]:
        film = {"title": title, "year": year, "genre": "film", "mood": struct.pack("<2f", *mood)}
        client.hset(f"f:{year}", mapping=film)

    def documents(query, *values):
        found = ft.search(query, *values)
        return found.total, [vars(document) for document in found.docs]

    yield documents(Query("alien").sort_by("year", asc=False).return_fields("title").paging(0, 1))
    yield documents(Query("up").with_scores().no_content())
    yield documents(Query("up").return_field("mood", decode_field=False))
    yield documents(Query("*=>[KNN 2 @mood $near AS d]").sort_by("d").return_fields("d"), NEAR)
    yield ft.aggregate(AggregateRequest("alien").group_by("@genre", reducers.count())).rows
    page = ft.aggregate(AggregateRequest("*").load("@year").cursor(count=2))
    last = ft.aggregate(page.cursor)
    yield page.rows, last.rows, last.cursor.cid
    both = HybridQuery(HybridSearchQuery("up"), HybridVsimQuery("@mood", "$near"))
    yield ft.hybrid_search(both, params_substitution=NEAR).total_results
    yield ft.profile(Query("alien").no_content())[0].total, ft.explain("up")
    yield ft.info()["index_name"], ft.info()["num_docs"], ft.tagvals("genre")
    yield ft.aliasadd("a"), ft.aliasupdate("a"), ft.aliasdel("a")
    yield ft.synupdate("g", False, "up", "aloft"), ft.syndump()
    yield ft.dict_add("d", "alice", "x"), ft.dict_del("d", "x"), ft.dict_dump("d")
    checked = ft.spellcheck("alicn", include="d")
    yield {word: [it["suggestion"] for it in choices] for word, choices in checked.items()}
    yield ft.sugadd("s", Suggestion("alien", 2, "1979"), Suggestion("alps"), increment=True)
    offered = ft.sugget("s", "al", with_scores=True, with_payloads=True)
    yield [(it.string, it.score, it.payload) for it in offered], ft.sugdel("s", "alps")
    yield ft.suglen("s"), ft.dropindex(delete_documents=True), client.dbsize()


@pytest.mark.parametrize("decode", [False, True])
def test_results_are_those_of_redis_py(decode):
    with ruddle.open(decode_responses=decode) as db, ruddle.open(decode_responses=decode) as other:
        assert list(results_of(db)) == list(results_of(other.redis()))


def test_words_will_do_in_place_of_its_objects(db):
    ft = db.ft()
    fields = ["$.name AS name TEXT", "$.v AS v VECTOR FLAT 6 TYPE FLOAT32 DIM 2 DISTANCE_METRIC L2"]
    ft.create_index(fields, definition="ON JSON")
    db.json().set("k", "$", {"name": "ann", "v": [3, 4]})
    [found] = ft.search("ann").docs
    assert (found.id, found.json) == ("k", '{"name":"ann","v":[3,4]}')
    assert ft.search(["*=>[KNN 1 @v $v AS d]", "RETURN", 1, "d"], {"v": [0, 0]}).docs[0].d == "25"
    assert ft.list_indexes() == ["idx"]
    pipeline = db.pipeline().delete("k").ft().search("ann").ft().sugadd("s", "a", "b")
    assert [getattr(it, "total", it) for it in pipeline.execute()] == [1, 0, 1, 2]


def test_asyncio_awaits_each_suggestion():
    async def main():
        async with ruddle.open_async() as db:
            return await db.ft().sugadd("s", "ab", "ac"), await db.ft().sugget("s", "ac")

    assert asyncio.run(main()) == (2, [("ac", 1.0, None)])
