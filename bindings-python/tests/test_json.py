"""`db.json()`. calls.txt has the comparison of each method with redis-py's."""

import asyncio
import json
from decimal import Decimal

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


def test_an_encoder_and_a_decoder_apply_to_their_own_object(db):
    codec = json.JSONEncoder(default=sorted), json.JSONDecoder(parse_float=Decimal)
    documents = db.json(*codec)
    documents.set("u", "$", {"tags": {"b", "a"}, "price": 0.1})
    documents.arrappend("u", "$.tags", {2, 1})
    documents.mset([("v", "$", {0.5})])
    assert documents.get("u") == {"tags": ["a", "b", [1, 2]], "price": Decimal("0.1")}
    assert repr(db.json().get("v")) == "[0.5]"
    assert repr(db.pipeline().json(*codec).arrpop("v").execute()) == "[Decimal('0.5')]"
    assert asyncio.run(db.as_async().json(*codec).get("u", "price")) == Decimal("0.1")


@pytest.mark.parametrize("is_awaited", [False, True])
def test_files_are_stored_under_their_paths(db, tmp_path, is_awaited):
    (tmp_path / "in").mkdir()
    files = {"a.json": json.dumps(USER, ensure_ascii=False).encode(), "in/b.c.json": b"[1]"}
    others = {"cut.json": b"{", "picture": b"\x89\xff\xfe"}
    for name, content in (files | others).items():
        (tmp_path / name).write_bytes(content)
    documents = (db.as_async() if is_awaited else db).json()
    finish = asyncio.run if is_awaited else lambda result: result

    found = finish(documents.set_path("$", tmp_path))
    assert found == {str(tmp_path / name): name in files for name in files | others}
    assert db.json().mget([f"{tmp_path}/a", f"{tmp_path}/in/b.c"], ".") == [USER, [1]]
    assert db.dbsize() == 2
    assert finish(documents.set_file("k", "$", tmp_path / "a.json")) is True
    assert finish(documents.set_file("k", "$", tmp_path / "in/b.c.json", nx=True)) is None
    assert db.json().get("k") == USER
    with pytest.raises(FileNotFoundError):
        finish(documents.set_path("$", tmp_path / "missing"))
