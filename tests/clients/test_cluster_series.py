"""A query over labels covers every shard of a cluster."""

import pytest
import redis
from clusters import RUDDLE, Cluster


def test_any_node_answers_for_all_or_says_which_shard_is_missing(tmp_path):
    with Cluster(tmp_path) as cluster:
        nodes = cluster.create([RUDDLE] * 3)
        client, keys = cluster.client(), [f"k{n}" for n in range(10)]
        for n, key in enumerate(keys):
            client.execute_command("TS.ADD", key, 1, n, "LABELS", "kind", "t")
        assert all(node.call("DBSIZE") for node in nodes)

        def listed(node):
            return node.call("TS.QUERYINDEX", "kind=t")

        for node in nodes:
            assert listed(node) == keys
            total = node.call(
                *["TS.MRANGE", "-", "+", "FILTER", "kind=t", "GROUPBY", "kind", "REDUCE", "sum"]
            )
            assert total == [["kind=t", [], [[1, "45"]]]]

        nodes[2].kill()
        with pytest.raises(redis.ResponseError, match=f"{nodes[2].address} has not given its part"):
            listed(nodes[0])
