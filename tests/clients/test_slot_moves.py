"""Atomic slot migration between real processes, with Redis 8.8 at either end."""

import signal
from pathlib import Path

import pytest
from cluster_writers import MOVED_SLOTS, MOVED_TAGS, writers
from clusters import REDIS_88, RUDDLE, Cluster, wait_until

TAG = f"{{{MOVED_TAGS[0]}}}"
# Redis sends a collection of over 512 elements as commands, and a smaller one with RESTORE.
FILL = """
local function call(name, key, ...) return redis.call(name, KEYS[1] .. key, ...) end
for size, count in pairs{small = 3, large = 1500} do
    for n = 1, count do
        local text = size == 'small' and n or string.rep('x', 70) .. n
        call('APPEND', size .. 'string', text)
        call('RPUSH', size .. 'list', text)
        call('HSET', size .. 'hash', text, n)
        call('SADD', size .. 'set', text)
        call('ZADD', size .. 'sorted', n / 8, text)
        call('XADD', size .. 'stream', n, 'f', text)
        call('ARSET', size .. 'array', n * 7, text)
        if n % 3 == 0 then call('HEXPIRE', size .. 'hash', 10000, 'FIELDS', 1, text) end
    end
    call('EXPIRE', size .. 'list', 10000)
    redis.call('XGROUP', 'CREATE', KEYS[1] .. size .. 'stream', 'g', 0)
end
"""
KINDS = ["string", "list", "hash", "set", "sorted", "stream", "array"]
KEYS = [TAG + size + kind for size in ["small", "large"] for kind in KINDS]


@pytest.fixture
def cluster(tmp_path):
    with Cluster(tmp_path, "--appendonly", "yes", "--enable-debug-command", "yes") as cluster:
        yield cluster


def pair(cluster, programs):
    """The first has all slots. Any third follows the first, and any fourth the second."""
    first, *others = nodes = [cluster.add(program) for program in programs]
    first.call("CLUSTER", "ADDSLOTSRANGE", 0, 16000)
    others[0].call("CLUSTER", "ADDSLOTSRANGE", 16001, 16383)
    for node in others:
        node.call("CLUSTER", "MEET", *first.address.split(":"), first.bus_port)
    cluster.settle()
    for replica, primary in zip(nodes[2:], nodes, strict=False):
        replica.call("CLUSTER", "REPLICATE", primary.id)
    cluster.settle()
    return nodes


def status(node):
    [fields, *_] = node.call("CLUSTER", "MIGRATION", "STATUS", "ALL") or [[]]
    return dict(zip(fields[::2], fields[1::2], strict=True))


def has_keys(node):
    """DBSIZE leaves out those that are on their way."""
    return node.field("db0") is not None


def begin(dest):
    return dest.call("CLUSTER", "MIGRATION", "IMPORT", 0, MOVED_SLOTS - 1)


def await_end(task, *nodes):
    for node in nodes:
        wait_until(lambda: status(node).items() >= {("id", task), ("state", "completed")})  # noqa: B023


def contents(node):
    stream = TAG + "largestream"
    return (
        node.call("DEBUG", "DIGEST-VALUE", *KEYS),
        node.call("PEXPIRETIME", TAG + "largelist"),
        node.call("HPEXPIRETIME", TAG + "smallhash", "FIELDS", 1, 3),
        node.call("XPENDING", stream, "g"),
        node.call("FCALL", "f", 0),
    )


@pytest.mark.parametrize(
    "programs",
    [[RUDDLE] * 4, [RUDDLE, REDIS_88, REDIS_88, RUDDLE]],
    ids=["ruddle", "mixed"],
)
def test_slots_go_there_and_back_while_clients_write(cluster, programs):
    first, second, *replicas = pair(cluster, programs)
    first.call("EVAL", FILL, 1, TAG)
    first.call("XREADGROUP", "GROUP", "g", "c", "COUNT", 2, "STREAMS", TAG + "largestream", ">")
    library = "#!lua name=l\nredis.register_function('f', function() return 7 end)"
    first.call("FUNCTION", "LOAD", library)
    expected = contents(first)

    with writers(cluster, MOVED_TAGS) as wait_for_writes:
        for source, dest in [(first, second), (second, first)]:
            await_end(begin(dest), dest, source)
            assert contents(dest) == expected
            wait_until(lambda: not has_keys(source))  # noqa: B023
            wait_for_writes()
    for primary, replica in zip([first, second], replicas, strict=True):
        wait_until(lambda: replica.call("DEBUG", "DIGEST") == primary.call("DEBUG", "DIGEST"))  # noqa: B023
    assert all(node.field("unexpected_error_replies") in [None, "0"] for node in cluster.nodes)
    cluster.manage("check", first.address, "--cluster-search-multiple-owners")


def slow_redis(cluster, programs):
    """The source is Redis, which is part of the way through its keys."""
    source, dest, *_ = nodes = pair(cluster, programs)
    source.call("MSET", *[word for n in range(1000) for word in (f"{TAG}{n}", n)])
    source.call("CONFIG", "SET", "rdb-key-save-delay", 100_000)
    task = begin(dest)
    wait_until(lambda: has_keys(dest))
    source.call("CONFIG", "SET", "rdb-key-save-delay", 0)
    return task, *nodes


def test_an_import_from_redis_is_cancelled(cluster):
    task, source, dest = slow_redis(cluster, [REDIS_88, RUDDLE])
    assert dest.call("KEYS", "*") == [] and dest.call("DBSIZE") == 0
    assert dest.call("CLUSTER", "MIGRATION", "CANCEL", "ID", task) == 1
    wait_until(lambda: not has_keys(dest) and status(source)["state"] == "failed")
    assert source.call("DBSIZE") == 1000


def test_an_import_from_redis_outlives_a_broken_link(cluster):
    task, source, dest = slow_redis(cluster, [REDIS_88, RUDDLE])
    with writers(cluster, MOVED_TAGS):
        source.call("CLIENT", "KILL", "TYPE", "replica")
        await_end(task, dest, source)
    assert status(dest)["retries"] >= 1 and dest.call("GET", f"{TAG}999") == "999"


@pytest.mark.parametrize(
    "programs", [[RUDDLE, REDIS_88], [REDIS_88, RUDDLE]], ids=["redis", "ruddle"]
)
def test_the_replica_of_a_killed_destination_deletes_what_had_come(cluster, programs):
    _, _, dest, _, heir = slow_redis(cluster, [REDIS_88, programs[0], RUDDLE, programs[1]])
    wait_until(lambda: has_keys(heir))
    dest.kill()
    heir.call("CLUSTER", "FAILOVER", "TAKEOVER")
    wait_until(lambda: not has_keys(heir))
    await_end(begin(heir), heir)
    assert heir.call("DBSIZE") == 1000


def test_ruddle_takes_writes_again_only_when_redis_has_said_that_it_will_not_claim(cluster):
    source, dest = pair(cluster, [RUDDLE, REDIS_88])
    source.call("CONFIG", "SET", "cluster-slot-migration-write-pause-timeout", 1000)
    dest.call("DEBUG", "ASM-FAILPOINT", "import-main-channel", "takeover")
    begin(dest)
    wait_until(lambda: status(source).get("state") == "stream-eof")
    dest.process.send_signal(signal.SIGSTOP)
    with pytest.raises(Exception, match="handed over"):
        source.call("SET", TAG, 1)
    dest.process.send_signal(signal.SIGCONT)
    dest.call("CLUSTER", "MIGRATION", "CANCEL", "ALL")
    wait_until(lambda: status(source)["state"] == "failed")
    assert source.call("SET", TAG, 1) == "OK"


def test_a_key_that_redis_cannot_take_stops_the_move(cluster):
    source, dest = pair(cluster, [RUDDLE, REDIS_88])
    old_filter = Path(__file__).parents[2] / "core/tests/filter-of-0.1.0.txt"
    source.call("RESTORE", TAG, 0, bytes.fromhex(old_filter.read_text()[1:-1].replace("\\x", "")))
    begin(dest)
    wait_until(lambda: "not Ruddle" in status(source).get("last_error", ""))
    dest.call("CLUSTER", "MIGRATION", "CANCEL", "ALL")
    assert source.call("BF.EXISTS", TAG, "a") == 1


def test_redis_is_asked_whether_it_has_skipped_a_key(cluster):
    """This Redis has no JSON module."""
    source, dest = pair(cluster, [RUDDLE, REDIS_88])
    source.call("JSON.SET", TAG, "$", "[1]")
    begin(dest)
    wait_until(lambda: "could not run" in status(source).get("last_error", ""))
    dest.call("CLUSTER", "MIGRATION", "CANCEL", "ALL")
    assert source.call("JSON.GET", TAG) == "[1]"


def test_passwords_are_no_obstacle(cluster):
    first, second = pair(cluster, [RUDDLE, REDIS_88])
    first.call("SET", TAG, 1)
    for node in cluster.nodes:
        node.call("CONFIG", "SET", "requirepass", "secret")
        node.password = "secret"
    for node in [second, first]:
        await_end(begin(node), *cluster.nodes)
        assert node.call("GET", TAG) == "1"
