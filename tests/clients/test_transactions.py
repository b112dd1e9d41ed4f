"""Pipelines, MULTI and WATCH, through redis-py."""

import pytest
import redis


def test_a_long_pipeline_is_answered_in_order(r):
    pipe = r.pipeline(transaction=False)
    for _ in range(5000):
        pipe.incr("counter")
    assert pipe.execute() == list(range(1, 5001))


def test_a_failed_command_rolls_nothing_back(r):
    pipe = r.pipeline().set("a", "text").incr("a").set("b", 2)
    first, second, third = pipe.execute(raise_on_error=False)
    assert (first, str(second), third) == (True, "value is not an integer or out of range", True)
    assert r.mget("a", "b") == ["text", "2"]


def test_a_queueing_error_discards_the_transaction(r):
    with pytest.raises(redis.ResponseError, match="wrong number of arguments for 'get' command"):
        r.pipeline().set("a", 1).execute_command("GET").execute()
    assert r.get("a") is None


def test_an_untouched_watch_lets_the_transaction_run(r, connect):
    r.set("balance", 10)
    with r.pipeline() as pipe:
        pipe.watch("balance")
        connect().set("unrelated", 1)
        pipe.multi()
        assert pipe.decrby("balance", 3).get("balance").execute() == [7, "7"]


def test_another_clients_write_breaks_a_watch(r, connect):
    with r.pipeline() as pipe:
        pipe.watch("balance")
        connect().set("balance", 99)
        pipe.multi()
        with pytest.raises(redis.WatchError, match="Watched variable changed"):
            pipe.set("balance", 7).execute()
    assert r.get("balance") == "99"
