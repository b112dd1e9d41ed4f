"""`db.json()`. calls.txt has the comparison of each method with redis-py's."""

import asyncio

import pytest
import ruddle

USER = {"name": "Åse", "age": 30, "tags": ["a", 1.0, None, True], "id": 2**64 - 1}


def test_values_come_back_as_they_went_in(db):
    assert db.json().set("u", "$", USER) is True
    assert repr(db.json().get("u")) == repr(USER)
    assert db.json().get("u", "$.age", "$.nope") == {"$.age": [30], "$.nope": []}
    assert db.json().get("missing") is None


def test_what_json_cannot_hold_is_refused(db):
    with pytest.raises(ValueError, match="not JSON compliant"):
        db.json().set("u", "$", [float("nan")])
    with pytest.raises(TypeError, match="not JSON serializable"):
        db.json().mset([("u", "$", 1), ("v", "$", {1})])
    assert db.dbsize() == 0


def test_lists_of_answers_hold_python_values_too(db):
    db.json().set("u", "$", {"a": [{"b": 1}], "c": ["7"], "d": 2})
    assert db.json().objkeys("u", "$..[0]") == [["b"], None]
    assert db.json().type("u", "$.*") == [b"array", b"array", b"integer"]
    assert db.json().arrpop("u", "$.*") == [{"b": 1}, "7", None]
    assert db.json().numpowby("u", "d", 3) == 8


def test_a_pipeline_has_the_methods(db):
    pipeline = db.pipeline()
    pipeline.json().set("u", "$", USER).json().numincrby("u", "$.age", 1).json().get("u", "name")
    assert pipeline.execute() == [True, [31], "Åse"]


def test_asyncio_has_the_methods():
    async def main():
        async with ruddle.open_async() as db:
            await db.json().set("u", "$", USER)
            return await db.json().get("u", "$.tags")

    assert asyncio.run(main()) == [USER["tags"]]
