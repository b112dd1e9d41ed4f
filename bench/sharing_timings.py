"""Times rows of `sharing.py`, in folders that it makes in the working directory.

Takes Redis's socket, the number of rounds and the rows' names. Prints each row's best nanoseconds,
for Ruddle and for its peer, as JSON.
"""

import json
import random
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import diskcache
import redis
import ruddle

from .python_timings import KEYS, VALUE, gets, nanoseconds, sets

HANDOVER_KEYS = 1_000_000
BYSTANDER = """
import ruddle, sys
with ruddle.open(sys.argv[1]) as db:
    for index in range(int(sys.argv[2])):
        db.set(f"key:{index:012}", b"v" * 32)
    print(flush=True)
    sys.stdin.read()
"""


@contextmanager
def bystander(folder: str, keys: int = 0) -> Iterator["subprocess.Popen[bytes]"]:
    """Another process, which opens the folder, stores keys, and idles until its input ends."""
    command = [sys.executable, "-c", BYSTANDER, folder, str(keys)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout and process.stdout.readline()
        yield process


def time_calls(socket: str, rounds: int, names: list[str]) -> dict[str, list[float]]:
    with (
        ruddle.open("held") as holder,
        bystander("held"),
        bystander("attached"),
        ruddle.open("attached") as attached,
        ruddle.open("exclusive", exclusive=True) as exclusive,
        redis.Redis(unix_socket_path=socket) as server,
        diskcache.Cache("diskcache") as cache,
    ):
        for client in holder, attached, exclusive, server, cache:
            sets(client)(KEYS)
        rows = {
            "holder-get": (gets(holder), gets(exclusive), 10_000),
            "holder-set": (sets(holder), sets(exclusive), 2_000),
            "attached-get": (gets(attached), gets(server), 1_000),
            "attached-set": (sets(attached), sets(server), 1_000),
            "attached-get-diskcache": (gets(attached), gets(cache), 1_000),
            "attached-set-diskcache": (sets(attached), sets(cache), 500),
        }
        best = {}
        for name in filter(rows.__contains__, names):
            *sides, calls = rows[name]
            keys = random.Random(1).choices(KEYS, k=calls)
            turns = [[nanoseconds(side, keys) for side in sides] for _ in range(10 * rounds)]
            best[name] = [min(side) for side in zip(*turns, strict=True)]
        return best


def time_handover(is_killed: bool) -> float:
    with bystander("handover", HANDOVER_KEYS) as holder, ruddle.open("handover") as db:
        assert holder.stdin and db.dbsize() == HANDOVER_KEYS
        started = time.perf_counter_ns()
        if is_killed:
            holder.kill()
        holder.stdin.close()
        # Until it has gone, the old holder might answer.
        holder.wait()
        assert db.get(f"key:{HANDOVER_KEYS - 1:012}") == VALUE
        elapsed = time.perf_counter_ns() - started
        assert db.dbsize() == HANDOVER_KEYS
    shutil.rmtree("handover")
    return elapsed


def main(socket: str, rounds: int, names: list[str]) -> None:
    best = time_calls(socket, rounds, names)
    for name in {"handover-close", "handover-kill"}.intersection(names):
        best[name] = [min(time_handover(name == "handover-kill") for _ in range(min(rounds, 3)))]
    print(json.dumps(best))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), sys.argv[3:])
