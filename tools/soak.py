"""A long mixed load on a primary and its replica, with eviction, expiry, rewrites and resyncs.

It fails unless memory stays level, the replica ends equal to its primary, and so does a server
that starts from the primary's log. Before that, one quiet client must get every reply.
"""

import argparse
import os
import random
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing
from itertools import cycle, islice
from pathlib import Path

from bench import servers, system
from bench.resp import HOST, BenchError, Command, Connection, in_batches

LIMIT = 32 << 20
FLAGS = "--enable-debug-command local --appendonly yes --repl-diskless-sync-delay 0"
EVICTING = f"--maxmemory {LIMIT} --maxmemory-policy allkeys-lru"
LONGEST_TTL_MS = 10_000
CHORE_SECONDS = 20
PATIENCE_SECONDS = 120
QUIET_WRITES = 5000
# How far the last third's median memory may lie above that of the middle third.
GROWTH_ALLOWED = 1.1

READ_GROUP = (
    "redis.pcall('XGROUP', 'CREATE', KEYS[1], 'g', 0, 'MKSTREAM') "
    "local read = redis.call('XREADGROUP', 'GROUP', 'g', 'c', 'COUNT', 1, 'STREAMS', KEYS[1], '>') "
    "return read and redis.call('XACK', KEYS[1], 'g', read[1][2][1][1])"
)


def requests(rng: random.Random) -> Iterator[Command]:
    """Without end. Half of them go to a few keys, which grow into their large forms."""
    while True:
        number = rng.randrange(50 if rng.random() < 0.5 else 100_000)
        member, ttl = f"m{rng.randrange(2000)}", str(rng.randint(1, LONGEST_TTL_MS))
        short, long = b"v" * rng.randrange(80), b"v" * int(16 * 512 ** rng.random())
        kind = rng.choice(["string", "string", "hash", "list", "set", "zset", "stream"])
        key, score = f"{kind}:{number}", str(rng.random())
        choices: dict[str, list[list[Command]]] = {
            "string": [[("SET", key, long)], [("SET", key, long, "PX", ttl)], [("GET", key)]],
            "hash": [
                [("HSET", key, member, short)],
                [("HSETEX", key, "PX", ttl, "FIELDS", "1", member, short)],
            ],
            "list": [[("MULTI",), ("LPUSH", key, short), ("LTRIM", key, "0", "999"), ("EXEC",)]],
            "set": [[("SADD", key, member, score)], [("SPOP", key)]],
            "zset": [[("ZINCRBY", key, score, member)], [("ZRANGE", key, "0", "9")]],
            "stream": [
                [("XADD", key, "MAXLEN", "~", "500", "*", "f", short)],
                [("EVAL", READ_GROUP, "1", key)],
            ],
        }
        yield from rng.choice(choices[kind])
        if rng.random() < 0.001:
            yield rng.choice([("UNLINK", key), ("PEXPIRE", key, ttl)])


def info(connection: Connection) -> dict[str, str]:
    reply = connection.call("INFO")
    lines = reply.decode().splitlines() if isinstance(reply, bytes) else []
    return dict(line.split(":", 1) for line in lines if ":" in line)


def wait_until(what: str, is_so: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not is_so():
        if time.monotonic() > deadline:
            raise BenchError(f"after {PATIENCE_SECONDS} s it is still not so that {what}")
        time.sleep(0.5)


def load(
    primary: Connection, replica: Connection, follow: str, seconds: int, rate: int
) -> Iterator[None]:
    """Sends at most `rate` requests in each second, and yields after each."""
    pending, start = requests(random.Random(1)), time.monotonic()
    chores = cycle(
        [
            [(primary, "BGREWRITEAOF")],
            [(primary, "CLIENT KILL TYPE replica")],
            [(primary, "BGSAVE SCHEDULE")],
            # A write of its own gives it another history, and so a full sync.
            [(replica, "REPLICAOF NO ONE"), (replica, "SET stray 1"), (replica, follow)],
        ]
    )
    next_chore = start + CHORE_SECONDS
    while (began := time.monotonic()) < start + seconds:
        for _ in range(10):
            due = time.monotonic() + 0.1
            batch = list(islice(pending, rate // 10))
            while any(request[0] in ("MULTI", "LPUSH", "LTRIM") for request in batch[-1:]):
                batch.append(next(pending))
            primary.load(in_batches(batch))
            time.sleep(max(0, due - time.monotonic()))
        if began >= next_chore and is_at_rest(primary):
            next_chore = began + CHORE_SECONDS
            for connection, request in next(chores):
                connection.call(request)
        yield


def write_quietly(binary: Path) -> None:
    """One client that awaits each reply, so that no other traffic can hide a lost wake-up."""
    for policy in ("everysec", "always"):
        flags = f"--appendfsync {policy} --auto-aof-rewrite-min-size 1mb"
        with running(binary, flags) as server, closing(Connection(server.port)) as client:
            slowest = 0.0
            for _ in range(QUIET_WRITES):
                began = time.monotonic()
                client.call("SET k " + "v" * 10_000)
                slowest = max(slowest, time.monotonic() - began)
            rewrites = int(info(client)["aof_rewrites"])
        print(f"One quiet client, {policy}: {rewrites} rewrites, slowest {slowest * 1000:.0f} ms")
        if rewrites < 10:
            raise BenchError("the quiet client met too few rewrites")


def is_at_rest(connection: Connection) -> bool:
    fields = info(connection)
    return fields["aof_rewrite_in_progress"] == fields["rdb_bgsave_in_progress"] == "0"


def check_level(name: str, samples: list[int]) -> bool:
    third = len(samples) // 3
    middle, last = (statistics.median(part) for part in (samples[third:-third], samples[-third:]))
    print(
        f"{name}: {middle / 2**20:.1f} MiB resident in the middle third, "
        f"{last / 2**20:.1f} in the last, and at most {max(samples) / 2**20:.1f}"
    )
    return last <= middle * GROWTH_ALLOWED


def running(
    binary: Path, flags: str, folder: Path | None = None
) -> AbstractContextManager[servers.Server]:
    threads = os.environ.get("RUDDLE_IO_THREADS", "1")
    return servers.running(binary, f"{FLAGS} --io-threads {threads} {flags}", folder, pinned=False)


def soak(binary: Path, folder: Path, seconds: int, rate: int) -> None:
    with (
        running(binary, EVICTING, folder) as first,
        running(binary, "") as second,
        closing(Connection(first.port)) as primary,
        closing(Connection(second.port)) as replica,
    ):
        follow = f"REPLICAOF {HOST} {first.port}"
        replica.call(follow)
        samples = [
            (system.resident_bytes(first.pid), system.resident_bytes(second.pid))
            for _ in load(primary, replica, follow, seconds, rate)
        ]
        primary.call("CONFIG SET maxmemory 0")
        time.sleep(LONGEST_TTL_MS / 1000 + 1)
        wait_until("the replica has every write", lambda: primary.call("WAIT 1 100") == 1)
        wait_until(
            "the replica equals its primary",
            lambda: primary.call("DEBUG DIGEST") == replica.call("DEBUG DIGEST"),
        )
        digest, counts = primary.call("DEBUG DIGEST"), info(primary)
        primary.call("WAITAOF 1 0 0")
    with running(binary, "", folder) as again, closing(Connection(again.port)) as loaded:
        wait_until("the log gives the same data", lambda: loaded.call("DEBUG DIGEST") == digest)

    events = "total_commands_processed evicted_keys expired_keys expired_subkeys aof_rewrites"
    for name in f"{events} rdb_saves sync_full sync_partial_ok".split():
        print(f"{name}: {counts[name]}")
        if counts[name] == "0":
            raise BenchError(f"the run was too short or too slow for any {name}")
    are_level = [
        check_level(name, [sample[at] for sample in samples])
        for at, name in enumerate(["primary", "replica"])
    ]
    if not all(are_level):
        raise BenchError("memory has grown")
    print("Memory stayed level, and the replica and the log both equal the primary.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="make soak ARGS=", description=__doc__)
    parser.add_argument("--seconds", type=int, default=900, help="default: %(default)s")
    parser.add_argument("--rate", type=int, default=20_000, help="requests a second, at most")
    parser.add_argument("--server", type=Path, help="a binary, in place of the release build")
    options = parser.parse_args()
    binary = options.server.resolve() if options.server else servers.find("ruddle")
    try:
        write_quietly(binary)
        with servers.scratch_folder() as folder:
            soak(binary, folder, options.seconds, options.rate)
    except BenchError as error:
        sys.exit(f"soak: {error}")


if __name__ == "__main__":
    main()
