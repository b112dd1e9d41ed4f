"""Clusters with Redis 7.4 among their nodes, run by redis-cli and used by cluster clients."""

import os
import signal
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
import redis
from cluster_writers import MOVED_SLOTS, MOVED_TAGS, writers
from clusters import HOST, REDIS_74, REDIS_88, RUDDLE, Cluster, locate, wait_until
from redis.crc import key_slot

HERE = Path(__file__).parent
MIXED = [RUDDLE, RUDDLE, REDIS_74, RUDDLE, RUDDLE, RUDDLE]


@pytest.fixture
def cluster(tmp_path):
    with Cluster(tmp_path, "--appendonly", "yes", "--enable-debug-command", "yes") as cluster:
        yield cluster


def reshard(cluster, source, target):
    ends = ["--cluster-from", source.id, "--cluster-to", target.id]
    cluster.manage("reshard", source.address, *ends, "--cluster-slots", MOVED_SLOTS)
    cluster.settle()
    assert f"0-{MOVED_SLOTS - 1}" in source.view()[target.id][2]


def hasten(cluster):
    for node in cluster.nodes:
        node.call("CONFIG", "SET", "cluster-node-timeout", 2000)


def kill_and_await_successor(cluster, primary):
    [replica] = cluster.replicas_of(primary)
    hasten(cluster)
    primary.kill()
    wait_until(lambda: replica.field("role") == "master")
    return replica


def test_slots_move_to_redis_and_back_while_clients_write(cluster):
    first, second, third, *_ = cluster.create(MIXED, replicas=1)
    client = cluster.client(decode_responses=True)
    tag = f"{{{MOVED_TAGS[0]}}}"
    client.set(f"{tag}string", "x" * 100_000, ex=10_000)
    client.hset(f"{tag}hash", mapping={n: n for n in range(1000)})
    client.hexpire(f"{tag}hash", 10_000, "7")
    client.zadd(f"{tag}sorted", {"a": 1.5})
    client.sadd(f"{tag}set", 1, 2)
    entry = client.xadd(f"{tag}stream", {"f": "v"})

    with writers(cluster, MOVED_TAGS) as wait_for_writes:
        reshard(cluster, first, third)
        wait_for_writes()
        reshard(cluster, third, second)

    assert client.strlen(f"{tag}string") == 100_000 and client.ttl(f"{tag}string") > 9000
    assert client.hlen(f"{tag}hash") == 1000 and client.httl(f"{tag}hash", "7")[0] > 9000
    assert client.zscore(f"{tag}sorted", "a") == 1.5
    assert client.smembers(f"{tag}set") == {"1", "2"}
    assert client.xrange(f"{tag}stream")[0][0] == entry
    for primary in [first, second, third]:
        [replica] = cluster.replicas_of(primary)
        wait_until(lambda: replica.call("DBSIZE") == primary.call("DBSIZE"))  # noqa: B023
    cluster.manage("check", first.address, "--cluster-search-multiple-owners")


def test_a_killed_primary_is_replaced_and_rejoins_as_a_replica(cluster):
    first, *_ = cluster.create(MIXED, replicas=1)
    first.call("CONFIG", "SET", "min-replicas-to-ack", 1, "min-replicas-ack-timeout", 120_000)
    with writers(cluster, range(30), may_repeat=True) as wait_for_writes:
        successor = kill_and_await_successor(cluster, first)
        wait_for_writes()
        first.start()
        cluster.settle()
    assert first.view()[first.id][1] == successor.id
    wait_until(lambda: first.call("DEBUG", "DIGEST") == successor.call("DEBUG", "DIGEST"))


def test_a_redis_cluster_moves_to_ruddle_one_node_at_a_time(cluster):
    old = list(cluster.create([REDIS_74] * 3))
    with writers(cluster, range(30)) as wait_for_writes:
        for node in old:
            new = cluster.add()
            role = ["--cluster-slave", "--cluster-master-id", node.id]
            cluster.manage("add-node", new.address, node.address, *role)
            cluster.settle()
            new.call("CLUSTER", "FAILOVER")
            wait_until(lambda: node.field("role") == "slave")  # noqa: B023
            cluster.settle()
            wait_for_writes()
    for node in old[1:]:
        cluster.manage("del-node", cluster.nodes[-1].address, node.id)
        cluster.nodes.remove(node)
    cluster.settle()

    # The way back is open: Ruddle's nodes elect a replica that is Redis.
    _, primary, second, _ = cluster.nodes
    keys = primary.call("DBSIZE")
    assert kill_and_await_successor(cluster, primary).call("DBSIZE") == keys > 0
    wait_until(lambda: second.view()[old[0].id][2] == ["0-5460"])


@pytest.mark.parametrize(("victim", "moved"), [("source", 35), ("target", 5)])
def test_fix_finishes_a_migration_that_a_crash_has_interrupted(cluster, victim, moved):
    source, target, _ = cluster.create([RUDDLE] * 3)
    keys = [f"{{{MOVED_TAGS[0]}}}{number}" for number in range(50)]
    slot = key_slot(keys[0].encode())
    source.call("MSET", *[word for key in keys for word in (key, key)])
    target.call("CLUSTER", "SETSLOT", slot, "IMPORTING", source.id)
    source.call("CLUSTER", "SETSLOT", slot, "MIGRATING", target.id)
    migrate = ["MIGRATE", HOST, target.port, "", 0]
    source.call(*migrate, 60_000, "KEYS", *keys[:moved])

    # These reach the target, but the source never hears of it.
    target.process.send_signal(signal.SIGSTOP)
    with pytest.raises(redis.ResponseError, match="IOERR"):
        source.call(*migrate, 200, "KEYS", *keys[moved : moved + 5])
    target.process.send_signal(signal.SIGCONT)
    node = source if victim == "source" else target
    node.kill()
    node.start()
    for node in cluster.nodes:
        wait_until(lambda: node.field("cluster_state", "CLUSTER", "INFO") == "ok")  # noqa: B023

    cluster.manage("fix", source.address)
    cluster.settle()
    # It gives the slot to whichever has more of the keys.
    owner, other = (target, source) if moved > len(keys) / 2 else (source, target)
    assert owner.call("MGET", *keys) == keys
    assert other.call("DBSIZE") == 0


def test_messages_cross_between_ruddle_and_redis(cluster):
    nodes = cluster.create([RUDDLE, RUDDLE, REDIS_74, REDIS_74, REDIS_74, RUDDLE], replicas=1)
    large = "x" * 300_000

    def check(subscribe, publish, channel, members):
        listeners = [node.connect() for node in members]
        for listener in listeners:
            listener.send_command(subscribe, channel)
            listener.read_response()
        for node in members:
            node.call(publish, channel, node.id + large)
            assert all(it.read_response()[2] == node.id + large for it in listeners)

    check("SUBSCRIBE", "PUBLISH", "news", nodes)
    # One channel of each primary's.
    for primary, channel in zip(nodes, "bca", strict=False):
        listener = cluster.replicas_of(primary)[0].connect()
        listener.send_command("SSUBSCRIBE", channel)
        listener.read_response()
        check("SSUBSCRIBE", "SPUBLISH", channel, [primary])
        assert listener.read_response() == ["smessage", channel, primary.id + large]


def test_the_bus_and_migrate_speak_tls(tmp_path):
    subprocess.run([HERE.parent / "certificates.sh", tmp_path], check=True, timeout=60)
    files = {"ca-cert": "ca.crt", "cert": "server.crt", "key": "server.key"}
    files |= {"client-cert": "client.crt", "client-key": "client.key"}
    flags = [it for kind, name in files.items() for it in (f"--tls-{kind}-file", tmp_path / name)]
    flags += ["--tls-cluster", "yes", "--tls-replication", "yes"]
    tls = {"ssl_ca_certs": "ca.crt", "ssl_certfile": "client.crt", "ssl_keyfile": "client.key"}
    tls = {option: str(tmp_path / name) for option, name in tls.items()}
    with Cluster(tmp_path, *flags, tls={**tls, "ssl_check_hostname": False}) as cluster:
        first, second, *_ = cluster.create([RUDDLE] * 6, replicas=1)
        client = cluster.client()
        client.set(MOVED_TAGS[0], "moved")
        reshard(cluster, first, second)
        assert client.get(MOVED_TAGS[0]) == b"moved"


def test_a_bad_bus_message_drops_its_link_alone(cluster):
    first, *_ = cluster.create([RUDDLE] * 3)
    wait_until(lambda: len(first.call("CLUSTER", "LINKS")) == 4)
    links = [link[:6] for link in first.call("CLUSTER", "LINKS")]

    def ping(length):
        return b"RCmb" + length.to_bytes(4, "big") + b"\0\1" + bytes(2246)

    for message in [b"PING\r\n", ping(100), ping(2**31), ping(2256)]:
        with socket.create_connection((HOST, first.bus_port), 120) as link:
            link.sendall(message)
            with suppress(ConnectionResetError):
                assert link.recv(1) == b""
    assert [link[:6] for link in first.call("CLUSTER", "LINKS")] == links


def test_nodes_conf_passes_between_redis_and_ruddle_unless_it_is_damaged(cluster):
    _, node, _ = cluster.create([REDIS_74] * 3)
    view, file = node.view(), node.folder / "nodes.conf"
    for program in [RUDDLE, REDIS_74, RUDDLE]:
        node.call("CLUSTER", "SAVECONFIG")
        node.kill()
        node.command[0] = str(locate(program))
        node.start()
        cluster.settle()
        assert node.view() == view

    node.kill()
    first, *rest = file.read_text().splitlines(keepends=True)
    file.write_text(damaged := "".join([first, "nonsense\n", *rest]))
    run = subprocess.run(node.command, cwd=node.folder, capture_output=True, text=True, timeout=60)
    assert run.returncode == 1 and "line 2: a node needs 8 fields" in run.stdout + run.stderr
    assert file.read_text() == damaged


# Each line goes to a lone node, where ME is its id.
LONE_REQUESTS = """
CLUSTER; CLUSTER NONSENSE; CLUSTER SLOTS; CLUSTER LINKS; GET a; CLUSTER KEYSLOT {a}b
CLUSTER ADDSLOTS 1 1; CLUSTER ADDSLOTS 16384; CLUSTER ADDSLOTS x; CLUSTER DELSLOTS 1
CLUSTER ADDSLOTSRANGE 1 2 3; CLUSTER ADDSLOTSRANGE 2 1; CLUSTER ADDSLOTSRANGE 1 5 5 6
CLUSTER SET-CONFIG-EPOCH -1; CLUSTER SET-CONFIG-EPOCH x; CLUSTER SET-CONFIG-EPOCH 3
CLUSTER SET-CONFIG-EPOCH 4; CLUSTER BUMPEPOCH; CLUSTER SAVECONFIG
CLUSTER MEET x 1; CLUSTER MEET x y; CLUSTER MEET x 1 y; CLUSTER MEET x 1 2 3
CLUSTER FORGET ME; CLUSTER FORGET x; CLUSTER REPLICATE ME; CLUSTER REPLICATE x
CLUSTER REPLICAS ME; CLUSTER SLAVES x; CLUSTER COUNT-FAILURE-REPORTS ME
CLUSTER COUNT-FAILURE-REPORTS x; CLUSTER FAILOVER; CLUSTER FAILOVER x; CLUSTER FAILOVER x y
CLUSTER SETSLOT 1 MIGRATING x; CLUSTER SETSLOT 1 IMPORTING x; CLUSTER SETSLOT 1 NODE x
CLUSTER SETSLOT x STABLE; CLUSTER SETSLOT 1 STABLE; CLUSTER SETSLOT 1 x; CLUSTER SETSLOT 1 NODE ME
CLUSTER SETSLOT 1 IMPORTING ME; CLUSTER ADDSLOTS 1; CLUSTER DELSLOTSRANGE 1 2; CLUSTER FLUSHSLOTS
CLUSTER RESET x; CLUSTER RESET; CLUSTER ADDSLOTSRANGE 0 16383; UP; SET a 1; MGET a b
CLUSTER COUNTKEYSINSLOT 15495; CLUSTER COUNTKEYSINSLOT -1; CLUSTER COUNTKEYSINSLOT x
CLUSTER GETKEYSINSLOT 15495 9; CLUSTER GETKEYSINSLOT 15495 0; CLUSTER GETKEYSINSLOT 1 -1
CLUSTER FLUSHSLOTS; CLUSTER RESET; ASKING; READONLY; READWRITE; SELECT 1; SELECT x; MOVE a 1
SWAPDB 0 0; COPY a {a}b DB 1; COPY a {a}b DB 0; REPLICAOF NO ONE; FAILOVER; SORT c GET x*
SORT c GET #; SORT c BY nosort; SPUBLISH a b; EVAL return 2 a b; RESTORE-ASKING c 0 x
CLUSTER MIGRATION x; CLUSTER MIGRATION x y; CLUSTER MIGRATION IMPORT 1; CLUSTER MIGRATION IMPORT 1 2
CLUSTER MIGRATION IMPORT 2 1; CLUSTER MIGRATION IMPORT 1 x; CLUSTER MIGRATION IMPORT 5 9 1 5
CLUSTER MIGRATION STATUS ALL; CLUSTER MIGRATION STATUS ID; CLUSTER MIGRATION STATUS ID x
CLUSTER MIGRATION STATUS x; CLUSTER MIGRATION CANCEL ALL; CLUSTER MIGRATION CANCEL ALL x
CLUSTER MIGRATION CANCEL x y z; CLUSTER SYNCSLOTS x; TRIMSLOTS x 1 1 1; TRIMSLOTS RANGES x 1 1
TRIMSLOTS RANGES 2 1 1; TRIMSLOTS RANGES 1 2 1; TRIMSLOTS RANGES 1 1 1
CLUSTER SLOT-STATS SLOTSRANGE 15494 15495; CLUSTER SLOT-STATS SLOTSRANGE 2 1
CLUSTER SLOT-STATS SLOTSRANGE 1 x; CLUSTER SLOT-STATS x y; CLUSTER SLOT-STATS ORDERBY x
CLUSTER SLOT-STATS ORDERBY key-count LIMIT 3; CLUSTER SLOT-STATS ORDERBY key-count LIMIT 2 ASC
CLUSTER SLOT-STATS ORDERBY key-count LIMIT 0; CLUSTER SLOT-STATS ORDERBY key-count LIMIT
CLUSTER SLOT-STATS ORDERBY key-count ASC DESC; CONFIG SET cluster-slot-stats-enabled net
SET a 22; GET a; LPUSH a 1; MSET {a}1 1 {a}2 2; EVAL return 1 a; CONFIG GET cluster-slot-stats-*
CLUSTER SLOT-STATS ORDERBY network-bytes-out LIMIT 2; HOTKEYS GET; HOTKEYS STOP; HOTKEYS RESET
HOTKEYS START; HOTKEYS START METRICS 3; HOTKEYS START METRICS 2 NET; HOTKEYS START METRICS 1 x
HOTKEYS START METRICS 2 CPU CPU; HOTKEYS START METRICS 1 NET COUNT 65; HOTKEYS START METRICS 1 NET x
HOTKEYS START METRICS 1 NET DURATION 0; HOTKEYS START METRICS 1 NET SAMPLE 0
HOTKEYS START METRICS 1 NET SLOTS 0; HOTKEYS START METRICS 1 NET SLOTS 2 1
HOTKEYS START METRICS 1 NET SLOTS 2 1 1; HOTKEYS START METRICS 1 NET SLOTS 1 x
HOTKEYS START METRICS 1 NET SLOTS 1 1 SLOTS 1 2; HOTKEYS START METRICS 2 CPU NET; HOTKEYS RESET
HOTKEYS START METRICS 1 NET; HOTKEYS STOP; HOTKEYS RESET
"""


def test_a_lone_node_answers_as_redis_does(cluster):
    def replies(node):
        for line in LONE_REQUESTS.strip().replace("\n", "; ").split("; "):
            if line == "UP":
                wait_until(lambda: node.field("cluster_state", "CLUSTER", "INFO") == "ok")
                continue
            try:
                yield line, node.call(*[node.id if it == "ME" else it for it in line.split()])
            except redis.ResponseError as error:
                yield line, repr(error), str(error)

    reference = cluster.add(REDIS_88)
    pairs = zip(replies(cluster.add()), replies(reference), strict=True)
    assert [(ours, theirs) for ours, theirs in pairs if ours != theirs] == []


def test_the_example_starts_six_nodes(cluster):
    ports, programs = [str(cluster.reserve_port()) for _ in range(6)], locate(RUDDLE).parent
    command = [HERE.parent.parent / "examples/cluster/start.sh", *ports]
    options = {"env": {**os.environ, "RUDDLE_BIN": programs}, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **options) as example:
        try:
            assert any(line.startswith("The cluster is up") for line in example.stdout)
            write = [programs / "ruddle-cli", "-c", "-h", HOST, "-p", ports[0], "SET", "foo", "1"]
            wait_until(lambda: subprocess.run(write, capture_output=True).stdout == b"OK\n")
            cluster.manage("check", f"{HOST}:{ports[0]}")
        finally:
            example.terminate()


def test_command_lists_every_command_of_redis_74(cluster):
    ours, theirs = (set(cluster.add(it).call("COMMAND", "LIST")) for it in [RUDDLE, REDIS_74])
    assert len(theirs) > 350
    assert theirs - ours == set()
