"""The commands that the wheel installs. install.sh runs them by their names."""

import socket
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def command(name, *args):
    source = f"from ruddle._programs import {name}; {name}()"
    return [sys.executable, "-c", source, *map(str, args)]


def test_the_cli_reaches_the_server_over_tls(tmp_path, wait_until):
    subprocess.run([ROOT / "tests/certificates.sh", tmp_path], check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    flags = ["--bind", "127.0.0.1", "--port", 0, "--tls-port", port, "--tls-auth-clients", "no"]
    flags += ["--tls-cert-file", "server.crt", "--tls-key-file", "server.key"]
    ping = command("cli", "-h", "localhost", "-p", port, "--tls", "--cacert", "ca.crt", "PING")
    with subprocess.Popen(command("server", *flags), cwd=tmp_path) as server:

        def answer():
            assert server.poll() is None
            return subprocess.run(ping, cwd=tmp_path, capture_output=True).stdout

        try:
            assert wait_until(answer) == b"PONG\n"
        finally:
            server.kill()


def test_the_cli_gives_its_exit_status():
    ended = subprocess.run(command("cli", "--no-such-flag"), capture_output=True, text=True)
    assert ended.returncode == 1 and "Usage: ruddle-cli" in ended.stderr
