"""One server for the whole run, emptied before each test. `make test SUITES=clients` runs these.

RUDDLE_SERVER names the server binary, and RUDDLE_REDIS_BIN the folder of redis-cli.
RUDDLE_IO_THREADS gives the server that many threads.
"""

import os
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

HOST = "127.0.0.1"


def client(port, **options):
    # A retry would hide a dropped connection.
    return redis.Redis(HOST, port, socket_timeout=10, retry=Retry(NoBackoff(), 0), **options)


def wait_until(condition):
    deadline = time.monotonic() + 10
    while not condition():
        assert time.monotonic() < deadline, "still not so after 10 s"
        time.sleep(0.01)


@pytest.fixture(name="wait_until")
def wait_until_fixture():
    return wait_until


@contextmanager
def running_server(folder, *flags):
    """Yields the server's port."""
    with socket.create_server((HOST, 0)) as probe:
        port = probe.getsockname()[1]
    binary = Path(os.environ["RUDDLE_SERVER"]).absolute()
    command = [binary, "--port", str(port), "--bind", HOST, "--save", ""]
    command += ["--io-threads", os.environ.get("RUDDLE_IO_THREADS", "1"), *flags]

    def listening():
        assert server.poll() is None, "the server exited"
        with socket.socket() as attempt:
            return attempt.connect_ex((HOST, port)) == 0

    with subprocess.Popen(command, cwd=folder) as server:
        try:
            wait_until(listening)
            yield port
            assert server.poll() is None, "the server exited"
        finally:
            server.kill()


@pytest.fixture(scope="session")
def server_port(tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("server")) as port:
        yield port


@pytest.fixture
def port(server_port):
    with client(server_port) as connection:
        connection.flushall()
    return server_port


@pytest.fixture(params=[2, 3], ids=["resp2", "resp3"])
def protocol(request):
    return request.param


@pytest.fixture
def connect(port, protocol):
    """Opens redis-py clients, which decode replies unless told otherwise."""
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(
            client(port, **{"protocol": protocol, "decode_responses": True, **options})
        )


@pytest.fixture
def r(connect):
    return connect()


@pytest.fixture
def tool(port):
    """Runs one of Redis's command-line tools against the server."""

    def run(name, *arguments, stdin=""):
        program = Path(os.environ["RUDDLE_REDIS_BIN"]) / name
        command = [program, "-h", HOST, "-p", str(port), *arguments]
        return subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=120)

    return run
