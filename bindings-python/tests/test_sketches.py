import inspect
import re

import pytest
import ruddle

CALLS = {
    "bf": [
        lambda bf: (bf.create("b", 0.01, 2), bf.madd("b", "x", "y", "z"), bf.card("b")),
        lambda bf: [list(bf.scandump("b", at)) for at in (0, 1, 999)],
        lambda bf: bool(bf.loadchunk("copy", *bf.scandump("b", 0))),
    ],
    "cf": [
        lambda cf: cf.create("c", 64, expansion=2, bucket_size=4, max_iterations=9),
        lambda cf: (cf.add("c", "x"), cf.addnx("c", "x"), cf.insert("c", ["x", 1], nocreate=True)),
        lambda cf: (cf.insertnx("new", ["x", "x"], capacity=8), cf.count("c", "x")),
        lambda cf: (cf.delete("c", "x"), cf.exists("c", "x"), cf.mexists("c", 1, 2)),
        lambda cf: (bool(cf.loadchunk("copy", *cf.scandump("c", 0))), list(cf.scandump("c", 999))),
    ],
    "cms": [
        lambda cms: (cms.initbydim("c", 20, 2), cms.initbyprob("d", 0.1, 0.25)),
        lambda cms: (cms.incrby("c", ["x", "y"], [3, 4]), cms.merge("d", 1, ["c"])),
        lambda cms: (cms.merge("d", 2, ["c", "d"], [2, 1]), cms.query("d", "x", "z")),
    ],
    "topk": [
        lambda topk: (topk.reserve("t", 2, 50, 3, 0.9), topk.incrby("t", ["x", "y"], [5, 1])),
        lambda topk: (topk.add("t", "z", "z"), topk.query("t", "x", "y"), topk.count("t", "z")),
        lambda topk: (topk.list("t"), topk.list("t", withcount=True)),
    ],
    "tdigest": [
        lambda it: (it.create("t"), bool(it.add("t", [1, 2.5, 4])), it.min("t"), it.max("t")),
        lambda it: (it.quantile("t", 0.5, 1), it.cdf("t", 2, 9), it.trimmed_mean("t", 0, 0.5)),
        lambda it: (it.rank("t", 4), it.revrank("t", 4, 1), it.byrank("t", 1)),
        lambda it: it.byrevrank("t", 0, 9),
        lambda it: bool(it.merge("u", 2, "t", "t", compression=50, override=True)),
        lambda it: bool(it.reset("t")),
    ],
}  # fmt: skip
KEYS = {"bf": "b", "cf": "c", "cms": "d", "topk": "t", "tdigest": "u"}


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("family", CALLS)
def test_results_are_those_of_redis_py(family):
    with ruddle.open(decode_responses=family == "topk") as db, ruddle.open() as other:
        ours, theirs = getattr(db, family)(), getattr(other.redis(), family)()
        for number, call in enumerate(CALLS[family]):
            assert call(ours) == call(theirs), number
        found, expected = ours.info(KEYS[family]), vars(theirs.info(KEYS[family]))
        expected.pop("cell_size", None)
        assert {name: getattr(found, name) for name in expected} == expected


@pytest.mark.parametrize("family", CALLS)
def test_parameters_are_those_of_redis_py_and_are_explained(db, family):
    ours, theirs = getattr(db, family)(), getattr(db.redis(), family)()
    for name in {name for name in dir(ours) if name[0] != "_"} - {"compact", "debug"}:
        method = getattr(ours, name)
        parameters = list(inspect.signature(method).parameters)
        expected = inspect.signature(getattr(theirs, name)).parameters
        # That one is for a later Redis.
        assert parameters == [one for one in expected if one != "cell_size"], name
        assert all(re.search(rf"\n +\*?{one}: \S", method.__doc__) for one in parameters), name


def test_chunks_stay_bytes_where_replies_are_decoded():
    with ruddle.open(decode_responses=True) as db:
        db.cf().add("c", "x")
        at, chunk = db.cf().scandump("c", 0)
        while at:
            db.cf().loadchunk("copy", at, chunk)
            at, chunk = db.cf().scandump("c", at)
        assert db.cf().exists("copy", "x")


def test_increments_must_match_their_items(db):
    with pytest.raises(ValueError, match="of one length"):
        db.cms().incrby("c", ["x", "y"], [1])
