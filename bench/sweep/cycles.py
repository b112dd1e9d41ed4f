"""The CPU time that each server spends on one turn of a cycle of commands."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from .. import servers, system
from ..resp import Connection
from .families import PAYLOAD, Cycle, Family
from .wire import request, send

ROUNDS = 3
# A pipeline has about this much work, within the limits on its depth and size.
PIPELINE_SECONDS = 0.004
MOST_TURNS = 1000
MOST_BYTES = 4 << 20
ROUND_SECONDS = 0.006
MOST_PIPELINES = 50
QUIET_SECONDS = 0.001


@dataclass(frozen=True)
class Subject:
    pid: int
    connection: Connection

    def cpu_when_quiet(self) -> float:
        """Waits for what a command has left to do afterwards, such as freeing."""
        spent = system.cpu_seconds(self.pid)
        while True:
            time.sleep(QUIET_SECONDS)
            before, spent = spent, system.cpu_seconds(self.pid)
            if spent - before < QUIET_SECONDS / 10:
                return spent

    def turn(self, cycle: Cycle) -> bytes:
        def words(line: str) -> list[str | bytes]:
            return [
                self.connection.string(("DUMP", "a")) if w == PAYLOAD else w for w in line.split()
            ]

        return request(words(c) if isinstance(c, str) else c for c in cycle.commands)

    def run(self, cycle: Cycle, pipeline: bytes, times: int) -> tuple[float, int]:
        """The CPU time of one pipeline, and the bytes of its replies."""
        spent, replied = 0.0, 0
        for repeats in [1] * times if cycle.reset else [times]:
            send(self.connection, request(cycle.reset))
            before = self.cpu_when_quiet()
            for _ in range(repeats):
                replied = send(self.connection, pipeline)
            spent += self.cpu_when_quiet() - before
        return spent / times, replied


@contextmanager
def prepared(family: Family, binaries: dict[str, Path]) -> Iterator[dict[str, Subject]]:
    setup = request(family.setup())
    with ExitStack() as stack:
        subjects = {}
        for name, binary in binaries.items():
            server = stack.enter_context(servers.running(binary))
            connection = stack.enter_context(closing(Connection(server.port)))
            send(connection, setup)
            subjects[name] = Subject(server.pid, connection)
        yield subjects


def _deepen(cycle: Cycle, subjects: dict[str, Subject], turns: dict[str, bytes], depth: int) -> int:
    """How many turns make a pipeline, judging by one of `depth`."""
    trials = [subject.run(cycle, turns[name] * depth, 1) for name, subject in subjects.items()]
    size = max(*(replied // depth for _, replied in trials), *map(len, turns.values()))
    in_time = int(depth * PIPELINE_SECONDS / max(seconds for seconds, _ in trials))
    return max(1, min(in_time, MOST_TURNS, MOST_BYTES // size))


def measure(cycle: Cycle, subjects: dict[str, Subject]) -> dict[str, float]:
    """Nanoseconds for a turn, at best. The servers get the same pipelines, one after another."""
    turns = {name: subject.turn(cycle) for name, subject in subjects.items()}
    # A short pipeline costs mostly its system calls, so the depth is found in two steps.
    depth = (
        1 if cycle.reset else _deepen(cycle, subjects, turns, _deepen(cycle, subjects, turns, 1))
    )
    best = dict.fromkeys(subjects, float("inf"))
    times = dict.fromkeys(subjects, 1)
    for _ in range(ROUNDS):
        for name, subject in subjects.items():
            seconds, _ = subject.run(cycle, turns[name] * depth, times[name])
            best[name] = min(best[name], seconds / depth * 1e9)
            most = 5 if cycle.reset else MOST_PIPELINES
            times[name] = max(1, min(most, int(ROUND_SECONDS / seconds)))
    return best
