"""Fashion-MNIST, and a vector set of it in a server."""

import gzip
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import numpy as np

from .. import servers, system
from ..resp import BenchError, Connection, encode

DEPTH = 50


def images(path: Path) -> Any:
    pixels = np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8, offset=16)
    return pixels.reshape(-1, 784).astype("<f4")


def unit(vectors: Any) -> Any:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


class Served:
    """A vector set in a server of its own. Its time includes the protocol's and the kernel's."""

    def __init__(self, stack: ExitStack, binary: Path) -> None:
        self.server = stack.enter_context(servers.running(binary))
        self.connection = stack.enter_context(closing(Connection(self.server.port)))

    def run(self, commands: list[list[str | bytes]]) -> tuple[list[Any], float]:
        started, replies = system.cpu_seconds(self.server.pid), []
        for at in range(0, len(commands), DEPTH):
            batch = commands[at : at + DEPTH]
            replies += self.connection.exchange((b"".join(map(encode, batch)), len(batch)))
        return replies, system.cpu_seconds(self.server.pid) - started

    def fill(self, data: Any, *options: str) -> tuple[float, float]:
        """Returns additions per CPU second, and resident bytes for each."""
        before = system.resident_bytes(self.server.pid)
        added, seconds = self.run(
            [["VADD", "k", "FP32", it.tobytes(), str(at), *options] for at, it in enumerate(data)]
        )
        if sum(added) != len(data):
            raise BenchError("not every vector was added")
        return len(data) / seconds, (system.resident_bytes(self.server.pid) - before) / len(data)

    def search(self, queries: Any, breadth: int | None) -> tuple[Any, float]:
        # Redis's default, a thread for each query, costs it more CPU time.
        options = ["NOTHREAD", *(["TRUTH"] if breadth is None else ["EF", str(breadth)])]
        found, seconds = self.run([["VSIM", "k", "FP32", it.tobytes(), *options] for it in queries])
        return [list(map(int, names)) for names in found], seconds
