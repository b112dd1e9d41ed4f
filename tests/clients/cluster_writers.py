"""Cluster clients that write while a test disturbs the cluster."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Event

from clusters import wait_until
from redis.backoff import ConstantBackoff
from redis.crc import key_slot
from redis.retry import Retry

HERE = Path(__file__).parent
# `redis-cli --cluster reshard` moves a node's lowest slots first.
MOVED_SLOTS = 8
MOVED_TAGS = [tag for tag in range(40_000) if key_slot(b"%d" % tag) < MOVED_SLOTS]


def patient_client(cluster):
    return cluster.client(decode_responses=True, retry=Retry(ConstantBackoff(0.1), 1000))


@contextmanager
def writers(cluster, tags, may_repeat=False):
    """redis-py and ioredis write, and none of it may be lost. Yields a wait for more of each."""
    keys = {name: [f"{{{tag}}}{name}" for tag in tags] for name in ["python", "node"]}
    acknowledged = {name: [] for name in keys}
    client, has_ended = patient_client(cluster), Event()
    plan = json.dumps({"ports": [node.port for node in cluster.nodes], "keys": keys["node"]})
    command = ["node", HERE / "transports" / "cluster-writer.js", plan]

    def write():
        for number in range(1_000_000):
            if has_ended.wait(0.002):
                return
            client.rpush(keys["python"][number % len(tags)], number)
            acknowledged["python"].append(number)

    def listen(output):
        for line in output:
            acknowledged["node"].append(int(line))

    def wait_for_writes():
        goals = [(numbers, len(numbers) + len(tags)) for numbers in acknowledged.values()]
        wait_until(lambda: writing.done() or all(len(it) > goal for it, goal in goals))

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with ThreadPoolExecutor(2) as pool, subprocess.Popen(command, **pipes) as node:
        writing, listening = pool.submit(write), pool.submit(listen, node.stdout)
        try:
            wait_for_writes()
            yield wait_for_writes
            wait_for_writes()
            node.stdin.close()
            assert node.wait(120) == 0
        finally:
            has_ended.set()
            node.kill()
        writing.result()
        listening.result()
    for name, lists in keys.items():
        found = [int(number) for key in lists for number in client.lrange(key, 0, -1)]
        assert sorted(set(found) if may_repeat else found) == acknowledged[name]
