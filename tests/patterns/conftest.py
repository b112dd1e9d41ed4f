"""`make test SUITES=patterns` runs these. RUDDLE_REDIS_SERVER names Redis's program."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest
from ruddle.patterns import _server
from support import Embedded, RedisServer


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture(params=["embedded", "redis"])
def kind(request):
    return request.param


@pytest.fixture
def start_backend(stack, tmp_path):
    def start(kind):
        program = os.environ["RUDDLE_REDIS_SERVER"]
        backend = Embedded() if kind == "embedded" else RedisServer(program, tmp_path)
        stack.callback(backend.stop)
        return backend

    return start


@pytest.fixture
def backend(kind, start_backend):
    return start_backend(kind)


@pytest.fixture
def client(backend):
    return backend.client


@pytest.fixture
def db(ruddle_db):
    return ruddle_db


@pytest.fixture
def background(stack):
    """Calls a function on a thread. Stopping its server ends one that a failure left waiting."""
    pool = ThreadPoolExecutor(64)
    stack.callback(pool.shutdown, wait=False)
    return pool.submit


@pytest.fixture
def only_wake_ups(monkeypatch):
    """A waiter then does not look again by itself."""
    monkeypatch.setattr(_server, "_LONGEST_WAIT_SECONDS", 600)


@pytest.fixture
def start_process(stack):
    def start(*command, cwd=None):
        process = subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", cwd=cwd)
        stack.enter_context(process)
        stack.callback(process.kill)
        return process

    return start


@pytest.fixture
def start_python(start_process):
    """Starts a program that has the patterns, and `clients` of the backends. One is `client`."""

    def start(source, *backends):
        preamble = (
            "import sys, time, redis\n"
            "from ruddle.patterns import *\n"
            "from support import hurry_renewals\n"
            "client, *_ = clients = [redis.Redis.from_url(url) for url in sys.argv[1:]]\n"
        )
        urls = [backend.url for backend in backends]
        command = sys.executable, "-u", "-c", preamble + source, *urls
        return start_process(*command, cwd=Path(__file__).parent)

    return start
