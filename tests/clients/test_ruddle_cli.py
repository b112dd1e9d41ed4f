"""ruddle-cli, beside redis-cli wherever that can say what is right."""

import os
import select
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

PROGRAM = Path(os.environ["RUDDLE_SERVER"]).absolute().with_name("ruddle-cli")

SCRIPT = r"""
SET text "a \"quoted\"\x00\xff\n line"
GET text
GET missing
INCR text
RPUSH list 1 2 3 4 5 6 7 8 9 10 11
LRANGE list 0 -1
LRANGE missing 0 -1
HSET hash a 1 b 2
HGETALL hash
SADD set 1 2
SMEMBERS set
ZADD board 1.5 ann inf bob
ZRANGE board 0 -1 WITHSCORES
XADD stream 1-1 field value
XREAD STREAMS stream 0
EVAL "redis.setresp(3) return {true, {}, {double = 2}, {map = {}}}" 0
3 INCR counter
GET "unclosed
MULTI
SELECT 2
DBSIZE
EXEC
FLUSHALL
"""


def run(*arguments, stdin="", **environment):
    return subprocess.run(
        [PROGRAM, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="latin-1",
        env=os.environ | environment,
        timeout=120,
    )


@pytest.fixture
def cli(port):
    return lambda *arguments, **options: run("-h", "127.0.0.1", "-p", port, *arguments, **options)


@pytest.mark.parametrize("style", ["--raw", "--no-raw"])
def test_prints_what_redis_cli_prints(cli, port, protocol, style):
    redis_cli = Path(os.environ["RUDDLE_REDIS_BIN"]) / "redis-cli"
    command = [redis_cli, "-h", "127.0.0.1", "-p", str(port), f"-{protocol}", style]
    expected = subprocess.check_output(command, input=SCRIPT, encoding="latin-1", timeout=120)
    assert cli(f"-{protocol}", style, stdin=SCRIPT).stdout == expected


def test_one_command(cli, port):
    assert cli("-n", 3, "SET", "key", "-1 2").stdout == "OK\n"
    assert run("-u", f"redis://127.0.0.1:{port}/3", "GET", "key").stdout == "-1 2\n"
    failed = cli("-n", 3, "-e", "INCR", "key")
    assert (failed.returncode, failed.stdout) == (1, "")
    assert failed.stderr == "ERR value is not an integer or out of range\n"


def test_logs_in(cli, port):
    cli("ACL", "SETUSER", "ann", "on", ">p@ss", "+acl")
    assert cli("--user", "ann", "-a", "p@ss", "ACL", "WHOAMI").stdout == "ann\n"
    assert cli("--user", "ann", "ACL", "WHOAMI", REDISCLI_AUTH="p@ss").stdout == "ann\n"
    assert run("-u", f"redis://ann:p%40ss@127.0.0.1:{port}", "ACL", "WHOAMI").stdout == "ann\n"
    refused = cli("--user", "ann", "-a", "wrong", "SET", "key", "value")
    assert (refused.returncode, refused.stderr[:22]) == (1, "AUTH failed: WRONGPASS")
    assert cli("EXISTS", "key").stdout == "0\n"
    cli("ACL", "DELUSER", "ann")


def test_pipe_and_scan(cli):
    loaded = cli("--pipe", stdin="".join(f"SET key:{i} {i}\n" for i in range(5000)) + "INCRBY")
    assert (loaded.returncode, loaded.stdout.splitlines()[-1]) == (1, "errors: 1, replies: 5001")
    found = cli("--scan", "--pattern", "key:499?").stdout.split()
    assert sorted(found) == [f"key:499{i}" for i in range(10)]


def test_opens_a_folder(tmp_path):
    folder = tmp_path / "data"
    assert run("--open", folder, "--pipe", stdin="RPUSH list a b\r\n").returncode == 0
    assert run("--open", folder, stdin="LPOP list\nBLPOP none 0.01\n").stdout == "a\n\n"
    assert run("--open", folder, "LRANGE", "list", 0, -1).stdout == "b\n"


def test_says_why_it_cannot_connect(tmp_path):
    missing = run("-s", tmp_path / "none.sock", "PING")
    assert missing.returncode == 1
    assert missing.stderr.startswith(f"Could not connect to {tmp_path}/none.sock: No such file")


@contextmanager
def terminal(port, history):
    """Yields the process, and a function that types keys and waits until some text is shown."""
    ours, theirs = os.openpty()
    process = subprocess.Popen(
        [PROGRAM, "-h", "127.0.0.1", "-p", str(port)],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        env=os.environ | {"TERM": "xterm", "RUDDLECLI_HISTFILE": str(history)},
    )
    screen = bytearray()

    def type_until(keys, *texts):
        os.write(ours, keys.encode())
        deadline = time.monotonic() + 60
        for text in map(str.encode, texts):
            while text not in screen:
                assert time.monotonic() < deadline, f"no {text} in {screen}"
                if select.select([ours], [], [], 0.1)[0]:
                    screen.extend(os.read(ours, 4096))
            del screen[: screen.index(text) + len(text)]

    try:
        type_until("", f"127.0.0.1:{port}> ")
        yield process, type_until
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)


def test_prompt_completes_hints_and_remembers(port, tmp_path):
    history = tmp_path / "history"
    with terminal(port, history) as (_, type_until):
        type_until("hincrbyf\t", "loat", "key field increment")
        type_until(" h f 1.5\r", '"1.5"', "> ")
        type_until("auth secret\r", "(error)", "> ")
        type_until("select 1\r", "OK", "[1]> ")
    assert "secret" not in history.read_text()
    with terminal(port, history) as (_, type_until):
        type_until("\x1b[A\x1b[A\r", '"3"')


def test_streams_until_ctrl_c(cli, port, tmp_path):
    with terminal(port, tmp_path / "history") as (process, type_until):
        for command, begun in ("subscribe news", "(integer) 1"), ("monitor", "OK"):
            type_until(f"{command}\r", begun)
            cli("PUBLISH", "news", "\x1b[2Jhello")
            type_until("", r'"\x1b[2Jhello"')
            process.send_signal(signal.SIGINT)
            type_until("", f"{port}> ")
        type_until("ping\r", "PONG")
