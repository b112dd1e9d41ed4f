"""Programs that a test starts, and what can be seen of them from outside."""

import os
import signal
import socket
import subprocess
import time
import urllib.request
from contextlib import suppress

HOST = "127.0.0.1"
PATIENCE_SECONDS = 90

# Proxies in the environment are not for this machine's own ports.
_opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline, f"still not so after {PATIENCE_SECONDS} s"
        time.sleep(0.01)
    return found


def free_port():
    with socket.create_server((HOST, 0)) as probe:
        return probe.getsockname()[1]


def fetch(port, path="/", body=None):
    with _opener.open(f"http://{HOST}:{port}{path}", body, PATIENCE_SECONDS) as response:
        return response.read().decode()


def holder_of(folder):
    """The pid in the folder's claim, once there is only one. See docs/contributing/lock.md."""

    def sole_claimant():
        pids = [int(claim.name.split(".")[3]) for claim in folder.glob("dump.rdb.lock.*")]
        return len(pids) == 1 and is_running(pids[0]) and pids[0]

    return wait_until(sole_claimant)


def state_of(pid):
    command = ["ps", "-o", "state=", "-p", str(pid)]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()[:1]


def is_running(pid):
    return state_of(pid) not in ("", "Z")


class Program(subprocess.Popen):
    """In a process group of its own, so that its children can be ended with it."""

    def __init__(self, command, log, **options):
        self.log = log
        with log.open("w") as output:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            super().__init__(
                [str(word) for word in command],
                text=True,
                start_new_session=True,
                **streams | options,
            )

    def printed(self):
        return self.log.read_text()

    def finish(self):
        """Waits for a clean exit, and returns what it printed."""
        assert self.wait(PATIENCE_SECONDS) == 0, self.printed()
        return self.printed()

    def wait_for_port(self, port):
        def is_listening():
            assert self.poll() is None, self.printed()
            with socket.socket() as attempt:
                return attempt.connect_ex((HOST, port)) == 0

        wait_until(is_listening)

    def end(self):
        # Once it has been waited for, its number may be another's.
        if self.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal.SIGKILL)
        self.wait()
