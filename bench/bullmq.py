"""BullMQ's scripts, read from the installed package and called as its Queue and Worker do."""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

from . import servers, speed
from .resp import BenchError, Command, Connection, in_batches
from .rows import ScriptRow, Target

JOBS = 10_000
PREFIX = "bull:mail:"
TIMESTAMP = 1_700_000_000_000
DATA = json.dumps({"to": "ann@example.com", "subject": "Your order has shipped", "order": 12345})
LOCK = {"token": "0b7c4a52-6f0e-4b53-9d3c-1f2a8e5d7c90:1", "lockDuration": 30_000}
FINISHING = {
    **LOCK,
    "keepJobs": {"count": -1},
    "attempts": 0,
    "maxMetricsSize": "",
    **dict.fromkeys(("fpof", "cpof", "idof", "rdof"), False),
}


@cache
def _source(script: str) -> str:
    """The package has each script, with its includes, as a template string in a module."""
    folder = servers.provision("bullmq").parent / "bullmq/dist/esm/scripts"
    [module] = folder.glob(f"{script}-*.js")
    return module.read_text(encoding="utf-8").split("`")[1]


class Queue:
    def __init__(self, server: servers.Server, connection: Connection) -> None:
        self._server, self._connection = server, connection

    def add(self, jobs: int) -> float:
        """Returns the server's CPU seconds, as `finish` does."""
        job = self._packed([PREFIX, "", "send", TIMESTAMP, *[None] * 6])
        keys = _keys("wait paused meta id completed delayed active events marker")
        call = (*self._callee("addStandardJob"), *keys, job, DATA, self._packed({"attempts": 0}))
        return self._run([call] * jobs, f"LLEN {PREFIX}wait")

    def take_first(self) -> None:
        keys = _keys("wait active prioritized events stalled limiter delayed paused meta pc marker")
        call = (*self._callee("moveToActive"), *keys, PREFIX, str(TIMESTAMP), self._packed(LOCK))
        self._run([call], f"LLEN {PREFIX}active")

    def finish(self, jobs: int) -> float:
        """Each call completes the active job, and takes the next."""
        callee, options = self._callee("moveToFinished"), self._packed(FINISHING)
        shared = "wait active prioritized events stalled limiter delayed paused meta pc completed"
        calls: list[Command] = [
            (
                *callee,
                *_keys(f"{shared} {job} metrics:completed marker"),
                *(str(job), str(TIMESTAMP + job), "returnvalue", "null", "completed", "1", PREFIX),
                *(options, ""),
            )
            for job in range(1, jobs + 1)
        ]
        return self._run(calls, f"ZCARD {PREFIX}completed")

    def _run(self, calls: list[Command], count: str) -> float:
        seconds = speed.cpu_seconds_for(self._server, self._connection, list(in_batches(calls)))
        if (found := self._connection.call(count)) != len(calls):
            raise BenchError(f"{count} gave {found!r}, not {len(calls)}")
        return seconds

    def _callee(self, script: str) -> Command:
        return "EVALSHA", self._connection.string(("SCRIPT", "LOAD", _source(script)))

    def _packed(self, value: object) -> bytes:
        script = "return cmsgpack.pack(cjson.decode(ARGV[1]))"
        return self._connection.string(("EVAL", script, "0", json.dumps(value)))


def _keys(names: str) -> Command:
    keys = [PREFIX + name for name in names.split()]
    return str(len(keys)), *keys


@contextmanager
def _queue(binary: Path) -> Iterator[Queue]:
    with servers.running(binary) as server, closing(Connection(server.port)) as connection:
        yield Queue(server, connection)


def _add_nanoseconds(binary: Path) -> float:
    with _queue(binary) as queue:
        return queue.add(JOBS) / JOBS * 1e9


def _finish_nanoseconds(binary: Path) -> float:
    with _queue(binary) as queue:
        queue.add(JOBS + 1)
        queue.take_first()
        return queue.finish(JOBS) / JOBS * 1e9


HALF = Target(0.5)
ROWS = (
    ScriptRow("bullmq-add", "BullMQ adds a job", _add_nanoseconds, HALF),
    ScriptRow("bullmq-finish", "BullMQ ends a job and takes the next", _finish_nanoseconds, HALF),
)
