import inspect

import pytest
import ruddle
from redis.commands.timeseries import TimeSeries

CALLS = [
    lambda ts: ts.create("a", retention_msecs=1000, labels={"kind": "t", "floor": 1}),
    lambda ts: ts.create("sums", uncompressed=True, duplicate_policy="last", chunk_size=128),
    lambda ts: ts.createrule("a", "sums", "sum", 10, align_timestamp=1),
    lambda ts: ts.add("b", 5, 1.5, labels={"kind": "t"}, on_duplicate="max"),
    lambda ts: ts.madd([("a", 1, 1), ("a", 12, 2), ("a", 35, 4)]),
    lambda ts: ts.incrby("a", 2, timestamp=36),
    lambda ts: ts.decrby("c", 2, timestamp=1, ignore_max_time_diff=1, ignore_max_val_diff=0.5),
    lambda ts: ts.alter("c", labels={"kind": "u"}),
    lambda ts: (ts.get("a"), ts.get("sums", latest=True), ts.range("a", "-", "+", count=2)),
    lambda ts: ts.revrange(
        "a", 0, 40, filter_by_ts=[1, 35], filter_by_min_value=0, filter_by_max_value=2
    ),
    lambda ts: ts.range("a", 1, 40, 9, "sum", 10, align="start", bucket_timestamp="+", empty=True),
    lambda ts: ts.mrange(
        "-", "+", ["kind=t"], with_labels=True, aggregation_type="max", bucket_size_msec=50
    ),
    lambda ts: ts.mrevrange("-", "+", ["kind=t"], groupby="kind", reduce="sum"),
    lambda ts: ts.mget(["kind=(t,u)"], select_labels=["floor"]),
    lambda ts: sorted(ts.queryindex(["kind=t"])),
    lambda ts: [getattr(ts.info("a"), name) for name in ruddle.SeriesInfo._fields],
    lambda ts: (ts.delete("a", 0, 12), ts.deleterule("a", "sums"), ts.create("e"), ts.get("e")),
]  # fmt: skip


def test_results_are_those_of_redis_py():
    with ruddle.open() as db, ruddle.open() as other:
        ours, theirs = db.ts(), other.redis().ts()
        for number, call in enumerate(CALLS):
            assert call(ours) == call(theirs), number


def test_parameters_are_those_of_redis_py(db):
    names = [name for name in dir(db.ts()) if not name.startswith("_")]
    assert len(names) == 17
    for name in names:
        ours = list(inspect.signature(getattr(db.ts(), name)).parameters)
        theirs = list(inspect.signature(getattr(TimeSeries, name)).parameters)[1:]
        assert ours == [one for one in theirs if one != "exclude_empty"], name


def test_half_of_a_pair_is_refused(db):
    with pytest.raises(ValueError, match="groupby and reduce"):
        db.ts().mrange("-", "+", ["kind=t"], groupby="kind")
