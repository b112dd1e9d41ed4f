"""The servers that the patterns are tested on, and ways to contend for them."""

import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import redis
import redis.asyncio
import ruddle
from ruddle.patterns import _runtime

ROOT = Path(__file__).parents[2]
HOST = "127.0.0.1"
PATIENCE = 60
LEASE = 600


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return found


def hurry_renewals(patch=setattr):
    """Has a lease of LEASE renewed at once, and not after a third of it, so that none is raced."""
    for flag in _runtime._ThreadFlag, _runtime._TaskFlag:

        def wait(self, seconds, wait=flag.wait):
            return wait(self, 0.01 if LEASE / 4 < seconds < LEASE / 2 else seconds)

        patch(flag, "wait", wait)


def together(count, function):
    """Calls `function(index)` on that many threads at once, and returns the results."""
    barrier = Barrier(count)

    def call(index):
        barrier.wait(PATIENCE)
        return function(index)

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(call, range(count)))


def on_another_thread(function):
    return together(1, lambda _: function())[0]


class Backend:
    """`client` is for the patterns, `raw` for looking behind them, and `url` for processes."""

    def now(self):
        seconds, microseconds = self.raw.time()
        return seconds + microseconds / 1e6

    def blocked(self):
        return self.raw.info("clients")["blocked_clients"]

    def wait_for_blocked(self, count):
        wait_until(lambda: self.blocked() == count)

    def age_lease(self, key):
        """Uses up half of a lease, and returns a function that says whether it is whole again."""
        assert self.raw.expire(key, LEASE // 2)
        return lambda: self.raw.ttl(key) > LEASE / 2

    def has_ended_lease(self, key):
        """Shortens a lease to nothing. A last renewal may yet be on its way, so ask until so."""
        self.raw.pexpire(key, 1, xx=True)
        return not self.raw.exists(key)

    def calls(self, command):
        return self.raw.info("commandstats").get(f"cmdstat_{command}", {}).get("calls", 0)


class Embedded(Backend):
    def __init__(self):
        self.client = ruddle.open()
        self.raw = self.client.redis()
        self.url = self.client.listen(port=0)

    def async_client(self):
        return self.client

    def pass_time(self, seconds):
        self.client.advance(seconds)

    def stop(self):
        self.client.close()


class RedisServer(Backend):
    def __init__(self, program, folder):
        with socket.create_server((HOST, 0)) as probe:
            port = probe.getsockname()[1]
        flags = ["--port", str(port), "--bind", HOST, "--save", "", "--hz", "100"]
        self._process = subprocess.Popen([program, *flags], cwd=folder, stdout=subprocess.DEVNULL)
        self.url = f"redis://{HOST}:{port}"
        self.client = redis.Redis(HOST, port, socket_timeout=PATIENCE, retry=None)
        self.raw = redis.Redis(HOST, port, socket_timeout=PATIENCE, retry=None)

        def is_listening():
            assert self._process.poll() is None
            with socket.socket() as attempt:
                return attempt.connect_ex((HOST, port)) == 0

        wait_until(is_listening)

    def async_client(self):
        return redis.asyncio.Redis.from_url(self.url, socket_timeout=PATIENCE)

    def pass_time(self, seconds):
        end = self.now() + seconds
        wait_until(lambda: self.now() > end)

    def freeze(self):
        self._process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self._process.send_signal(signal.SIGCONT)

    def stop(self):
        self._process.kill()
        self._process.wait()
