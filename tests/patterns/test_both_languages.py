"""A Python process and a Node process share each pattern, on one server and on a cluster."""

import asyncio
import json

import pytest
import redis.asyncio
from clusters import RUDDLE, Cluster
from ruddle.patterns import (
    AsyncCache,
    AsyncDelayQueue,
    AsyncLock,
    BloomFilter,
    Cache,
    DelayQueue,
    Lock,
    RateLimiter,
)
from support import PATIENCE, ROOT, Backend, together, wait_until

# Names that fall on different nodes, and one that needs escaping.
NAMES = ["a", "b", "}c:%é", "d"]


class RuddleCluster(Backend):
    def __init__(self, cluster):
        self._nodes = cluster.create([RUDDLE] * 3)
        self.client = self.raw = cluster.client()
        self.url = f"redis://{self._nodes[0].address}"

    def blocked(self):
        return sum(int(node.field("blocked_clients")) for node in self._nodes)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield RuddleCluster(cluster)


@pytest.fixture(params=["embedded", "redis", "cluster"])
def backend(request, start_backend):
    if request.param != "cluster":
        return start_backend(request.param)
    cluster = request.getfixturevalue("cluster")
    cluster.raw.flushall()
    return cluster


@pytest.fixture
def start_node(backend, start_process):
    """Starts a program that has the patterns, `client` and `names`, and returns its process."""

    def start(source):
        url = json.dumps(backend.url)
        is_cluster = isinstance(backend, RuddleCluster)
        program = f"""
            import {{ Cluster, Redis }} from "ioredis";
            import {{ BloomFilter, Cache, DelayQueue, Lock, RateLimiter }} from "ruddle/patterns";
            const client = {f"new Cluster([{url}])" if is_cluster else f"new Redis({url})"};
            const names = {json.dumps(NAMES)};
            {source}
            await client.quit();"""
        command = "node", "--input-type=module", "--eval", program
        return start_process(*command, cwd=ROOT / "bindings-wasm/test")

    return start


def result_of(process):
    assert process.wait(PATIENCE) == 0
    return json.loads(process.stdout.read())


def test_they_exclude_each_other_with_one_lock(backend, client, start_node):
    def count(index):
        for _ in range(20):
            with Lock(client, NAMES[index]) as lock:
                client.set(f"n{index}", int(client.get(f"n{index}") or 0) + 1)
                client.rpush(f"tokens{index}", lock.token)

    with Lock(client, NAMES[0]), Lock(client, NAMES[2]):
        node = start_node("""
            await Promise.all(names.map(async (name, index) => {
              for (let turn = 0; turn < 20; turn++) {
                await new Lock(client, name).run(async ({ token }) => {
                  await client.set(`n${index}`, Number(await client.get(`n${index}`)) + 1);
                  await client.rpush(`tokens${index}`, token);
                });
              }
            }));""")
        backend.wait_for_blocked(2)
        assert [client.get("n0"), client.get("n2")] == [None, None]
    together(len(NAMES), count)
    assert node.wait(PATIENCE) == 0
    for index in range(len(NAMES)):
        tokens = [int(token) for token in client.lrange(f"tokens{index}", 0, -1)]
        assert int(client.get(f"n{index}")) == len(tokens) == 40
        assert tokens == sorted(set(tokens))


def test_they_drain_one_queue_together(backend, client, start_node, background):
    queue = DelayQueue(client, NAMES[2], ack_timeout=600)
    node = start_node("""
        const queue = new DelayQueue(client, names[2], { ackTimeoutMs: 600_000 });
        const done = [];
        for (let job; (job = await queue.claim()).payload !== "stop"; await queue.ack(job)) {
          done.push(job.payload);
          if (done.length === 1) await queue.put({ from: "node é" });
        }
        console.log(JSON.stringify(done));""")

    def drain():
        done = []
        while (job := queue.claim()).payload != "stop":
            done.append(job.payload)
            assert queue.ack(job)
        return done

    python = background(drain)
    backend.wait_for_blocked(2)
    jobs = [{"from": f"python {number} é"} for number in range(100)]
    for job in jobs:
        queue.put(job, delay=0.01)
    wait_until(lambda: queue.counts() == (0, 0, 0))
    for _ in range(2):
        queue.put("stop")
    shares = python.result(PATIENCE), result_of(node)
    assert all(shares)
    assert sorted(shares[0] + shares[1], key=str) == sorted([*jobs, {"from": "node é"}], key=str)


def test_they_share_limits_cached_values_and_bits(backend, client, start_node):
    shapes = [(10, 0.5), (1000, 0.01), (12_345, 0.0003), (99_999, 1e-12)]
    nodes = []

    def load(_):
        nodes.append(
            start_node(f"""
                const shapes = {json.dumps(shapes)};
                const left = [];
                for (const [index, name] of names.entries()) {{
                  const [capacity, errorRate] = shapes[index];
                  const bloom = new BloomFilter(client, name, {{ capacity, errorRate }});
                  await bloom.addMany(["é", 7, new Uint8Array([255])]);
                  const limiter = new RateLimiter(client, name, {{ limit: 5, periodMs: 600_000 }});
                  left.push((await limiter.hit(name)).remaining);
                }}
                const cache = new Cache(client, names[2], {{ ttlMs: 600_000 }});
                console.log(JSON.stringify([left, await cache.get(7, () => "loaded again")]));""")
        )
        backend.wait_for_blocked(1)
        return {"name": "é"}

    for name in NAMES:
        RateLimiter(client, name, 5, 600).hit(name, cost=2)
    Cache(client, NAMES[2], 600).get(7, load)
    assert result_of(nodes[0]) == [[2] * len(NAMES), {"name": "é"}]
    for name, shape in zip(NAMES, shapes, strict=True):
        BloomFilter(client, f"python {name}", *shape).add_many(["é", 7, b"\xff"])
        ours, theirs = (client.get(f"ruddle:{{bloom:{it}}}") for it in (f"python {name}", name))
        assert ours and ours == theirs
        assert 7 in BloomFilter(client, name, *shape)


def test_the_asyncio_forms_work_on_a_cluster(cluster):
    async def use(client, name):
        queue, cache = AsyncDelayQueue(client, name), AsyncCache(client, name, 600)
        await queue.put(name, delay=0.05, id="job")
        async with AsyncLock(client, name):
            assert not await AsyncLock(client, name).acquire(timeout=0.05)
            return await cache.get((await queue.claim()).payload, str.upper)

    async def main():
        async with redis.asyncio.RedisCluster.from_url(cluster.url) as client:
            return await asyncio.gather(*(use(client, name) for name in NAMES))

    cluster.raw.flushall()
    assert asyncio.run(main()) == [name.upper() for name in NAMES]
