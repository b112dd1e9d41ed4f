"""Sentinels as real processes on loopback: Ruddle's, Redis's, and both in one quorum."""

import json
import os
import re
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
import redis
from clusters import HOST, wait_until
from redis.backoff import NoBackoff
from redis.retry import Retry
from sentinels import REDIS, RUDDLE, Site, call

HERE = Path(__file__).parent


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path) as site:
        yield site


def start_ioredis(site):
    """Returns a function that writes, and gives the port of the server that took the write."""
    ports = json.dumps([sentinel.port for sentinel in site.sentinels])
    command = ["node", HERE / "transports" / "sentinel-writer.js", ports]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    writer = site.enter_context(subprocess.Popen(command, **pipes))
    reader = site.enter_context(ThreadPoolExecutor(1))
    site.callback(writer.kill)

    def write(member):
        print(member, file=writer.stdin, flush=True)
        return int(reader.submit(writer.stdout.readline).result(120))

    return write


# In a mix only the first can reach its quorum, and it needs the word and the vote of both others.
SETUPS = {
    "ours": (RUDDLE, [RUDDLE] * 3, [2, 2, 2]),
    "redis's": (RUDDLE, [REDIS] * 3, [2, 2, 2]),
    "ours leads redis's": (RUDDLE, [RUDDLE, REDIS, REDIS], [3, 9, 9]),
    "redis's leads ours": (RUDDLE, [REDIS, RUDDLE, RUDDLE], [3, 9, 9]),
    "ours over redis": (REDIS, [RUDDLE] * 3, [2, 2, 2]),
}


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "frozen"])
@pytest.mark.parametrize("setup", SETUPS)
def test_a_lost_primary_is_replaced_and_clients_follow(site, setup, fault):
    node_program, programs, quorums = SETUPS[setup]
    site.add_nodes(node_program)
    site.add_sentinels(programs, quorums)
    old, write_by_ioredis = site.nodes[0], start_ioredis(site)
    finder = redis.Sentinel([(HOST, it.port) for it in site.sentinels], min_other_sentinels=2)
    # A retry of its own would go to the same address. A new call asks the sentinels.
    retry = Retry(NoBackoff(), 0)
    client = site.enter_context(finder.master_for("m", socket_timeout=1, retry=retry))

    def write_by_redis_py(member):
        with suppress(redis.TimeoutError):
            return client.sadd("redis-py", member) in (0, 1)

    wait_until(lambda: write_by_redis_py("before"))
    assert write_by_ioredis("before") == old.port
    wait_until(lambda: all(node.call("DBSIZE") == 2 for node in site.nodes))

    new = site.lose_primary(fault)
    wait_until(lambda: write_by_redis_py("after"))
    assert write_by_ioredis("after") == new.port
    (other,) = {*site.nodes} - {old, new}
    wait_until(lambda: finder.discover_slaves("m").count((HOST, other.port)))

    if fault == signal.SIGKILL:
        old.kill()
        old.start()
    else:
        old.process.send_signal(signal.SIGCONT)
    wait_until(lambda: site.agreed_primary(site.nodes) is new)
    for node in site.nodes:
        for key in ["redis-py", "ioredis"]:
            wait_until(lambda n=node, k=key: {*n.call(f"SMEMBERS {k}")} == {"before", "after"})


def test_each_kind_of_sentinel_takes_over_the_others_file(site):
    site.add_nodes()
    site.add_sentinels([RUDDLE, REDIS], [2, 2])
    new = site.lose_primary()

    def memory(sentinel):
        group = sentinel.call("SENTINEL MASTER m", 3)
        names = ["port", "config-epoch", "num-slaves", "num-other-sentinels", "failover-timeout"]
        return [*map(group.get, names), sentinel.call("SENTINEL MYID")]

    wait_until(lambda: all(memory(it)[0] == str(new.port) for it in site.sentinels))
    memories = [memory(sentinel) for sentinel in site.sentinels]
    for server in site.nodes + site.sentinels:
        server.kill()
    for sentinel, program, before in zip(site.sentinels, [REDIS, RUDDLE], memories, strict=True):
        sentinel.program = program
        sentinel.start()
        assert memory(sentinel) == before
        sentinel.kill()


REQUESTS = """
    ROLE; HELLO 3; COMMAND COUNT; GET k; SELECT 1; PUBLISH news x; PUBLISH __sentinel__:hello x
    SENTINEL; SENTINEL x; SENTINEL MASTERS; SENTINEL MASTER m; SENTINEL MASTER x; SENTINEL MASTER
    SENTINEL REPLICAS m; SENTINEL SLAVES x; SENTINEL SENTINELS m; SENTINEL PENDING-SCRIPTS
    SENTINEL GET-MASTER-ADDR-BY-NAME m; SENTINEL GET-MASTER-ADDR-BY-NAME x; SENTINEL INFO-CACHE x
    SENTINEL CKQUORUM m; SENTINEL SET m quorum 5; SENTINEL CKQUORUM m; SENTINEL FLUSHCONFIG
    SENTINEL SET m x 1; SENTINEL SET m quorum 0; SENTINEL SET m failover-timeout x; SENTINEL SET m x
    SENTINEL SET x quorum 1; SENTINEL SET m notification-script x; SENTINEL SET m rename-command a
    SENTINEL SET m quorum 4 parallel-syncs 3; SENTINEL MASTER m; SENTINEL SET m rename-command a b
    SENTINEL CONFIG GET *; SENTINEL CONFIG GET loglevel announce-* LOGLEVEL x; SENTINEL CONFIG x y
    SENTINEL CONFIG SET x 1; SENTINEL CONFIG SET loglevel; SENTINEL CONFIG SET loglevel x
    SENTINEL CONFIG SET loglevel notice loglevel notice; SENTINEL CONFIG SET announce-port 70000
    SENTINEL CONFIG SET loglevel notice announce-ip; SENTINEL CONFIG SET announce-hostnames x
    SENTINEL CONFIG SET loglevel warning sentinel-user ann; SENTINEL CONFIG GET *
    SENTINEL DEBUG; SENTINEL DEBUG x 1; SENTINEL DEBUG info-period; SENTINEL DEBUG info-period 0
    SENTINEL MONITOR m {node} 1; SENTINEL MONITOR n {node} 0; SENTINEL MONITOR n {node} x
    SENTINEL MONITOR n 127.0.0.1 x 1; SENTINEL MONITOR n 127.0.0.1 70000 1
    SENTINEL MONITOR n localhost {port} 1; SENTINEL REMOVE n; SENTINEL FAILOVER x
    SENTINEL IS-MASTER-DOWN-BY-ADDR {node} 0 *; SENTINEL IS-MASTER-DOWN-BY-ADDR {node} x *
    SENTINEL IS-MASTER-DOWN-BY-ADDR {node} 4 {x}; SENTINEL IS-MASTER-DOWN-BY-ADDR {node} 4 {y}
    SENTINEL IS-MASTER-DOWN-BY-ADDR {node} 3 {y}; SENTINEL IS-MASTER-DOWN-BY-ADDR {node} 5 {y}
    SENTINEL RESET x*; SENTINEL RESET *; SENTINEL REMOVE m; SENTINEL MASTERS; ROLE
"""
# The fields that differ between two sentinels, or from one moment to the next.
VARYING = re.compile(r"last-|-time$|info-refresh|-offset|link-pending|^(id|version)$")


def levelled(reply):
    if isinstance(reply, dict):
        is_peer = reply.get("flags") == "sentinel"
        hidden = {"name", "port", "runid"} if is_peer else set()
        return [(k, None if k in hidden or VARYING.search(k) else v) for k, v in reply.items()]
    if isinstance(reply, list) and reply and isinstance(reply[0], dict):
        return sorted(map(levelled, reply))
    return reply


def test_replies_are_those_of_redis(site):
    site.add_nodes()
    site.add_sentinels([RUDDLE, REDIS], [2, 2])
    port = site.nodes[0].port
    text = REQUESTS.format(node=f"{HOST} {port}", port=port, x="x" * 40, y="y" * 40)
    for request in re.split(r"[;\n]", text.strip()):
        ours, theirs = (levelled(it.call(request, 3)) for it in site.sentinels)
        assert ours == theirs, request


def test_scripts_are_run_and_a_name_is_resolved(site):
    script, record = site.folder / "a script", site.folder / "record"
    script.write_text(f'#!/bin/sh\n(IFS="|"; echo "$*") >>"{record}"\n')
    script.chmod(0o755)
    site.add_nodes()
    lines = [f'sentinel {kind}-script m "{script}"' for kind in ["notification", "client-reconfig"]]
    site.add_sentinels([RUDDLE], [1], *lines, "sentinel resolve-hostnames yes", host="localhost")
    old, new = site.nodes[0].port, site.lose_primary().port
    expected = {f"+sdown|master m {HOST} {old}", f"m|leader|start|{HOST}|{old}|{HOST}|{new}"}
    wait_until(lambda: expected <= {*record.read_text().splitlines()})
    wait_until(lambda: site.sentinels[0].call("SENTINEL PENDING-SCRIPTS") == [])


def test_a_script_that_holds_up_a_node_is_killed(site):
    site.add_nodes()
    site.add_sentinels([RUDDLE], [2])
    site.set_patience(300)
    site.nodes[0].call("CONFIG SET busy-reply-threshold 100")
    assert "killed by user" in site.nodes[0].call(["EVAL", "while true do end", 0])


def test_over_tls_with_passwords(site):
    folder = site.folder
    subprocess.run([HERE.parent / "certificates.sh", folder], check=True, timeout=60)
    files = {"ca-cert": "ca.crt", "cert": "server.crt", "key": "server.key"}
    files |= {"client-cert": "client.crt", "client-key": "client.key"}
    site.common = [f'tls-{kind}-file "{folder / name}"' for kind, name in files.items()]
    site.common += ["tls-replication yes", "requirepass secret", "masterauth secret"]
    site.tls = {
        "ssl_ca_certs": folder / "ca.crt",
        "ssl_check_hostname": False,
        "password": "secret",
    }
    site.tls |= {"ssl_certfile": folder / "client.crt", "ssl_keyfile": folder / "client.key"}
    site.add_nodes()
    site.add_sentinels([RUDDLE] * 2, [2, 2], "sentinel auth-pass m secret")
    assert site.lose_primary() in site.nodes[1:]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--sentinel"], "it needs a config file"),
        (["sentinel.conf"], "these lines are for a server that is started with --sentinel"),
    ],
)
def test_a_start_in_the_wrong_mode_is_refused(site, words, cause):
    (site.folder / "sentinel.conf").write_text("sentinel announce-port 1\n")
    command = [RUDDLE, *words, "--bind", HOST, "--port", str(site.reserve_port())]
    run = subprocess.run(command, cwd=site.folder, capture_output=True, text=True, timeout=120)
    assert run.returncode == 1 and cause in run.stderr


def test_the_example_survives_the_loss_of_its_primary(site):
    ports = [site.reserve_port() for _ in range(6)]
    command = [HERE.parents[1] / "examples" / "sentinel" / "start.sh", *map(str, ports)]
    options = {"env": {**os.environ, "RUDDLE_BIN": str(RUDDLE.parent)}, "text": True}
    with subprocess.Popen(command, stdout=subprocess.PIPE, **options) as example:
        try:
            hint = next(line for line in example.stdout if line.startswith("All are up"))
            os.kill(int(re.search(r"kill (\d+)", hint)[1]), signal.SIGTERM)
            question = "SENTINEL GET-MASTER-ADDR-BY-NAME mymaster"
            wait_until(lambda: int(call(ports[3], question)[1]) in ports[1:3])
        finally:
            example.terminate()
    for port in ports:
        with pytest.raises(redis.ConnectionError):
            call(port, "PING")
