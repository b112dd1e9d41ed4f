"""A primary, its replicas and their sentinels, as real processes on loopback."""

import os
import signal
import socket
import subprocess
from contextlib import ExitStack
from pathlib import Path

import redis
from clusters import HOST, wait_until
from redis.backoff import NoBackoff
from redis.retry import Retry

RUDDLE = Path(os.environ["RUDDLE_SERVER"]).absolute()
REDIS = Path(os.environ["RUDDLE_REDIS_BIN"]) / "redis-server"
# Quicker than usual, and with no tilt on a busy machine.
PERIODS = "publish-period 300 info-period 500 ask-period 300 tilt-trigger 600000"


def call(port, command, protocol=2, **tls):
    """Returns the reply as it is, or the error. A string is split into words."""
    kind = redis.SSLConnection if tls else redis.Connection
    options = {"decode_responses": True, "socket_timeout": 120, "retry": Retry(NoBackoff(), 0)}
    connection = kind(host=HOST, port=port, protocol=protocol, **options, **tls)
    try:
        connection.send_command(*command.split() if isinstance(command, str) else command)
        return connection.read_response()
    except redis.ResponseError as error:
        return f"(error) {error}"
    finally:
        connection.disconnect()


class Server:
    def __init__(self, program, file, port, flags, tls):
        self.program, self.file, self.port, self.flags, self.tls = program, file, port, flags, tls

    def start(self):
        command = [self.program, self.file, *self.flags]
        self.process = subprocess.Popen(command, cwd=self.file.parent)

        def answers():
            assert self.process.poll() is None, "the server exited"
            return self.call("PING")

        wait_until(answers)
        if self.flags:
            assert self.call(f"SENTINEL DEBUG {PERIODS}") == "OK"

    def kill(self):
        self.process.kill()
        self.process.wait()

    def call(self, command, protocol=2):
        return call(self.port, command, protocol, **self.tls)

    def follows(self, primary):
        return self.call("ROLE")[:4] == ["slave", HOST, primary.port, "connected"]

    def is_ready(self, peer_count):
        """Whether this sentinel is in touch with two replicas and its peers."""
        replicas, peers = (self.call(f"SENTINEL {it} m", 3) for it in ["REPLICAS", "SENTINELS"])
        states = [(it["flags"], it["master-link-status"]) for it in replicas]
        flags = [it["flags"] for it in peers]
        return states == [("slave", "ok")] * 2 and flags == ["sentinel"] * peer_count


class Site(ExitStack):
    """The group `m`. Until `lose_primary`, nothing is found down for being slow."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.nodes, self.sentinels = folder, [], []
        self.common, self.tls = [], {}

    def reserve_port(self):
        """Bound but not listening, so that it stays ours while its server is down."""
        holder = self.enter_context(socket.socket())
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind((HOST, 0))
        return holder.getsockname()[1]

    def launch(self, program, lines, *flags):
        port = self.reserve_port()
        file = self.folder / str(port) / "server.conf"
        file.parent.mkdir()
        ports = ["port 0", f"tls-port {port}"] if self.tls else [f"port {port}"]
        file.write_text("\n".join([f"bind {HOST}", *ports, *self.common, *lines, ""]))
        server = Server(program, file, port, flags, self.tls)
        self.callback(server.kill)
        server.start()
        return server

    def add_nodes(self, program=RUDDLE):
        lines = ['save ""', "repl-diskless-sync-delay 0"]
        primary = self.launch(program, lines)
        replicas = [
            self.launch(program, [*lines, f"replicaof {HOST} {primary.port}"]) for _ in "bc"
        ]
        wait_until(lambda: all(replica.follows(primary) for replica in replicas))
        self.nodes = [primary, *replicas]

    def add_sentinels(self, programs, quorums, *lines, host=HOST):
        for program, quorum in zip(programs, quorums, strict=True):
            monitor = f"sentinel monitor m {host} {self.nodes[0].port} {quorum}"
            timing = [
                "sentinel down-after-milliseconds m 60000",
                "sentinel failover-timeout m 5000",
            ]
            self.sentinels.append(self.launch(program, [monitor, *timing, *lines], "--sentinel"))
        wait_until(lambda: all(it.is_ready(len(programs) - 1) for it in self.sentinels))

    def set_patience(self, ms):
        for sentinel in self.sentinels:
            assert sentinel.call(f"SENTINEL SET m down-after-milliseconds {ms}") == "OK"

    def agreed_primary(self, nodes):
        """The one of `nodes` that every sentinel names and the others follow, if there is one."""
        named = {tuple(it.call("SENTINEL GET-MASTER-ADDR-BY-NAME m")) for it in self.sentinels}
        for node in nodes:
            if named == {(HOST, str(node.port))} and node.call("ROLE")[0] == "master":
                return all(other.follows(node) for other in nodes if other is not node) and node

    def lose_primary(self, fault=signal.SIGKILL):
        """Returns the node that replaces it."""
        self.nodes[0].process.send_signal(fault)
        self.set_patience(1000)
        wait_until(lambda: self.agreed_primary(self.nodes[1:]))
        self.set_patience(60000)
        return wait_until(lambda: self.agreed_primary(self.nodes[1:]))
