"""Clusters of real processes on loopback.

    with Cluster(folder) as cluster:
        cluster.create([RUDDLE] * 3)
        client = cluster.client()

RUDDLE_REDIS_74 names Redis 7.4's server, beside the variables of conftest.py.
"""

import os
import socket
import subprocess
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import redis

HOST = "127.0.0.1"
RUDDLE = "RUDDLE_SERVER"
REDIS_74 = "RUDDLE_REDIS_74"
REDIS_88 = "RUDDLE_REDIS_BIN"
# No node fails for being slow on a busy machine. A test of failure lowers the timeout.
FLAGS = ["--cluster-node-timeout", "60000", "--repl-diskless-sync-delay", "0", "--save", ""]


def wait_until(condition):
    """A node that is not reachable, or is loading, counts as not yet."""
    deadline = time.monotonic() + 120
    while True:
        with suppress(redis.ConnectionError):
            if outcome := condition():
                return outcome
        assert time.monotonic() < deadline, "still not so after 120 s"
        time.sleep(0.05)


def locate(program):
    """A program is the name of a variable that has its path, or for Redis 8.8 its folder."""
    path = Path(os.environ[program]).absolute()
    return path / "redis-server" if program == REDIS_88 else path


class Node:
    def __init__(self, program, folder, port, bus_port, flags, tls):
        self.folder, self.port, self.bus_port, self.tls = folder, port, bus_port, tls
        self.address = f"{HOST}:{port}"
        ports = ["--port", "0", "--tls-port", port] if tls else ["--port", port]
        words = [locate(program), "--bind", HOST, *ports]
        words += ["--cluster-enabled", "yes", "--cluster-port", bus_port, *FLAGS, *flags]
        self.command = [str(word) for word in words]
        self.process = self.password = None

    def start(self):
        self.process = subprocess.Popen(self.command, cwd=self.folder)

        def answers():
            assert self.process.poll() is None, "the node exited"
            return self.call("PING")

        wait_until(answers)
        self.id = self.call("CLUSTER", "MYID")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def connect(self):
        """A bare connection, which follows no redirect and converts no reply."""
        kind = redis.SSLConnection if self.tls else redis.Connection
        options = {"protocol": 2, "decode_responses": True, "socket_timeout": 120, **self.tls}
        return kind(host=HOST, port=self.port, password=self.password, **options)

    def call(self, *words):
        connection = self.connect()
        try:
            connection.send_command(*words)
            return connection.read_response()
        finally:
            connection.disconnect()

    def field(self, name, *command):
        lines = self.call(*command or ["INFO"]).splitlines()
        return dict(line.split(":", 1) for line in lines if ":" in line).get(name)

    def view(self):
        """For each node's id: its flags, its primary's id or `-`, and its slots."""
        lines = [line.split() for line in self.call("CLUSTER", "NODES").splitlines()]
        return {it[0]: (set(it[2].split(",")) - {"myself"}, it[3], it[8:]) for it in lines}


class Cluster(ExitStack):
    def __init__(self, folder, *flags, tls=None):
        """`tls` has the options of redis-py's SSLConnection."""
        super().__init__()
        self.folder, self.flags, self.tls, self.nodes = Path(folder), flags, tls or {}, []

    def reserve_port(self):
        """Bound but not listening, so that it stays a node's own while the node is down."""
        holder = self.enter_context(socket.socket())
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind((HOST, 0))
        return holder.getsockname()[1]

    def add(self, program=RUDDLE):
        """Starts a node that knows no other."""
        port, bus_port = self.reserve_port(), self.reserve_port()
        folder = self.folder / str(port)
        folder.mkdir()
        node = Node(program, folder, port, bus_port, self.flags, self.tls)
        self.callback(lambda: node.process and node.kill())
        node.start()
        self.nodes.append(node)
        return node

    def create(self, programs, replicas=0):
        """The first nodes become the primaries."""
        addresses = [self.add(program).address for program in programs]
        self.manage("create", *addresses, "--cluster-replicas", replicas)
        self.settle()
        return self.nodes

    def manage(self, *arguments):
        """Runs `redis-cli --cluster`, which must succeed."""
        words = [Path(os.environ["RUDDLE_REDIS_BIN"]) / "redis-cli"]
        if self.tls:
            words += ["--tls", "--cacert", self.tls["ssl_ca_certs"]]
            words += ["--cert", self.tls["ssl_certfile"], "--key", self.tls["ssl_keyfile"]]
        words += ["--cluster", *arguments, "--cluster-yes"]
        run = subprocess.run(map(str, words), capture_output=True, text=True, timeout=300)
        assert run.returncode == 0, run.stdout + run.stderr
        return run.stdout

    def settle(self):
        """Waits until the nodes agree, serve, and have their replicas in step."""

        def is_ready(node, view):
            return (
                node.view() == view
                and node.field("cluster_state", "CLUSTER", "INFO") == "ok"
                and node.field("master_link_status") != "down"
            )

        def is_settled():
            view = self.nodes[0].view()
            sound = [it for it, (flags, *_) in view.items() if flags <= {"master", "slave"}]
            is_whole = sorted(sound) == sorted(node.id for node in self.nodes)
            return is_whole and all(is_ready(node, view) for node in self.nodes)

        wait_until(is_settled)

    def replicas_of(self, primary):
        return [node for node in self.nodes if primary.view()[node.id][1] == primary.id]

    def client(self, **options):
        """redis-py's cluster client."""
        seeds = [redis.cluster.ClusterNode(HOST, node.port) for node in self.nodes]
        options = {"socket_timeout": 120, "ssl": bool(self.tls), **self.tls, **options}
        return self.enter_context(redis.RedisCluster(startup_nodes=seeds, **options))
