"""ruddle-cli makes, checks and uses a cluster that has a Redis node in it."""

import pytest
from clusters import HOST, REDIS_74, RUDDLE, Cluster
from redis.crc import key_slot
from test_ruddle_cli import run


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        addresses = [cluster.add(it).address for it in [RUDDLE, RUDDLE, REDIS_74, *[RUDDLE] * 3]]
        create = ["--cluster", "create", *addresses, "--cluster-replicas", 1]
        declined = run(*create, stdin="no\n")
        assert (declined.returncode, declined.stderr) == (1, "Nothing was changed.\n")
        created = run(*create, stdin="yes\n")
        assert created.returncode == 0, created.stdout + created.stderr
        cluster.settle()
        yield cluster


def test_creates_what_redis_cli_accepts(cluster):
    assert "[OK] All 16384 slots covered." in cluster.manage("check", cluster.nodes[0].address)
    assert [len(cluster.replicas_of(node)) for node in cluster.nodes] == [1, 1, 1, 0, 0, 0]


def test_refuses_nodes_in_use_and_too_few(cluster):
    addresses = [node.address for node in cluster.nodes]
    assert "is not empty" in run("--cluster", "create", *addresses, "--cluster-yes").stderr
    assert "at least 3 primaries" in run("--cluster", "create", *addresses[:2]).stderr


def test_follows_redirects(cluster):
    entry = ["-h", HOST, "-p", cluster.nodes[0].port]
    assert run(*entry, "GET", "a").stdout.startswith("MOVED 15495 ")
    assert run(*entry, "-c", stdin="SET a 1\nSET b 2\nSET c 3\n").stdout.count("OK\n") == 3
    assert cluster.client().mget_nonatomic("a", "b", "c") == [b"1", b"2", b"3"]


def test_follows_and_reports_a_slot_that_is_half_moved(cluster):
    source, target, slot = cluster.nodes[0], cluster.nodes[1], key_slot(b"f")
    target.call("CLUSTER", "SETSLOT", slot, "IMPORTING", source.id)
    source.call("CLUSTER", "SETSLOT", slot, "MIGRATING", target.id)
    try:
        assert run("-h", HOST, "-p", source.port, "-c", "SET", "f", 1).stdout.endswith("OK\n")
        assert target.call("CLUSTER", "GETKEYSINSLOT", slot, 9) == ["f"]
        checked = run("--cluster", "check", source.address, "--cluster-search-multiple-owners")
        assert checked.returncode == 1
        assert f"{source.address} has slots in migrating state {slot}." in checked.stdout
        assert f"{target.address} has keys in slot {slot} of another." in checked.stdout
    finally:
        for node in target, source:
            node.call("CLUSTER", "SETSLOT", slot, "NODE", target.id)
        cluster.settle()
    assert run("--cluster", "check", source.address).returncode == 0
