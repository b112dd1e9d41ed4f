"""Closing the terminal that the server, or ruddle-cli with a folder, runs in."""

import fcntl
import os
import re
import select
import signal
import subprocess
import termios
import time
from pathlib import Path

SERVER = Path(os.environ["RUDDLE_SERVER"]).absolute()
CLI = SERVER.with_name("ruddle-cli")


def in_terminal(*command: object) -> tuple[subprocess.Popen[bytes], int]:
    """Starts a program whose controlling terminal hangs up when the descriptor is closed."""
    ours, theirs = os.openpty()
    process = subprocess.Popen(
        list(map(str, command)),
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        env=os.environ | {"TERM": "xterm", "RUDDLECLI_HISTFILE": ""},
        start_new_session=True,
        preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
    )
    os.close(theirs)
    return process, ours


def read_until(terminal: int, pattern: bytes) -> re.Match[bytes]:
    screen, deadline = b"", time.monotonic() + 60
    while not (found := re.search(pattern, screen)):
        assert time.monotonic() < deadline, screen
        if select.select([terminal], [], [], 0.1)[0]:
            screen += os.read(terminal, 4096)
    return found


def cli(*arguments: object) -> str:
    command = [str(CLI), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=60).stdout.strip()


def test_the_server_serves_on_and_saves(tmp_path: Path) -> None:
    flags = ["--bind", "127.0.0.1", "--port", "auto", "--dir", tmp_path, "--appendonly", "no"]
    server, terminal = in_terminal(SERVER, *flags)
    try:
        port = read_until(terminal, rb"accept connections on 127.0.0.1:(\d+)\s")[1].decode()
        address = ["-h", "127.0.0.1", "-p", port]
        assert cli(*address, "INCR", "n") == "1"
        os.close(terminal)
        # A save is logged, to a terminal that is gone.
        assert [cli(*address, "SAVE"), cli(*address, "INCR", "n")] == ["OK", "2"]
        server.terminate()
        assert server.wait(60) == 0
    finally:
        server.kill()
    assert cli("--open", tmp_path, "GET", "n") == "2"
    assert [path.name for path in tmp_path.iterdir()] == ["dump.rdb"], "a look plants nothing"


def test_the_prompt_on_a_folder_loses_no_write(tmp_path: Path) -> None:
    prompt, terminal = in_terminal(CLI, "--open", tmp_path)
    try:
        read_until(terminal, b"> ")
        os.write(terminal, b"INCRBY n 41\r")
        read_until(terminal, rb"\(integer\) 41")
        os.close(terminal)
        assert prompt.wait(60) in (0, 1, -signal.SIGHUP)
    finally:
        prompt.kill()
    assert cli("--open", tmp_path, "INCR", "n") == "42"
