"""redis-py, ioredis, node-redis and redis-cli, each over TCP, a unix socket and TLS."""

import json
import os
import socket
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import redis
from conftest import HOST, running_server
from redis.backoff import NoBackoff
from redis.retry import Retry

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def endpoints():
    # Not pytest's own folder, whose path may be too long for a socket.
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([HERE.parent / "certificates.sh", folder], check=True, timeout=60)
        with socket.create_server((HOST, 0)) as probe:
            tls_port = probe.getsockname()[1]
        path = f"{folder}/server.sock"
        flags = ["--unixsocket", path, "--tls-port", str(tls_port), "--tls-ca-cert-file", "ca.crt"]
        flags += ["--tls-cert-file", "server.crt", "--tls-key-file", "server.key"]
        with running_server(folder, *flags) as port:
            yield {
                "tcp": {"port": port},
                "unix": {"path": path},
                "tls": {"port": tls_port, "certificates": folder},
            }


@pytest.fixture(params=["tcp", "unix", "tls"])
def endpoint(endpoints, request):
    return endpoints[request.param]


def test_redis_py(endpoint, protocol):
    options = {"protocol": protocol, "socket_timeout": 60, "retry": Retry(NoBackoff(), 0)}
    if "path" in endpoint:
        options.update(unix_socket_path=endpoint["path"])
    else:
        options.update(host=HOST, port=endpoint["port"])
    if folder := endpoint.get("certificates"):
        # The certificate is for a name, and the address is given as a number.
        options.update(ssl=True, ssl_check_hostname=False, ssl_ca_certs=f"{folder}/ca.crt")
        options.update(ssl_certfile=f"{folder}/client.crt", ssl_keyfile=f"{folder}/client.key")

    with redis.Redis(**options) as r, ThreadPoolExecutor(1) as pool, r.pubsub() as listener:
        r.flushall()
        large = os.urandom(3_000_000)
        r.set("large", large)
        assert r.get("large") == large

        pipeline = r.pipeline()
        for _ in range(2000):
            pipeline.incr("n")
        assert pipeline.execute() == list(range(1, 2001))

        popped = pool.submit(r.blpop, ["queue"], 60)
        r.rpush("queue", "job")
        assert list(popped.result()) == [b"queue", b"job"]

        listener.subscribe("news")
        assert listener.get_message(timeout=60)["type"] == "subscribe"
        r.publish("news", "hello")
        assert listener.get_message(timeout=60)["data"] == b"hello"


def test_ioredis_and_node_redis(endpoint):
    subprocess.run(
        ["node", "--test", HERE / "transports" / "clients.test.js"],
        env={**os.environ, "RUDDLE_ENDPOINT": json.dumps(endpoint)},
        check=True,
        timeout=240,
    )


def test_redis_cli(endpoint):
    command = [Path(os.environ["RUDDLE_REDIS_BIN"]) / "redis-cli"]
    if "path" in endpoint:
        command += ["-s", endpoint["path"]]
    else:
        command += ["-h", HOST, "-p", str(endpoint["port"])]
    if folder := endpoint.get("certificates"):
        command += ["--tls", "--cacert", f"{folder}/ca.crt"]
        command += ["--cert", f"{folder}/client.crt", "--key", f"{folder}/client.key"]
    assert subprocess.check_output([*command, "ECHO", "hello"], timeout=60) == b"hello\n"


def test_ruddle_cli_checks_the_certificate(endpoints):
    folder, port = endpoints["tls"]["certificates"], endpoints["tls"]["port"]
    program = Path(os.environ["RUDDLE_SERVER"]).absolute().with_name("ruddle-cli")
    command = [program, "-h", HOST, "-p", str(port), "--tls"]
    command += ["--cert", "client.crt", "--key", "client.key"]

    def echo(*flags):
        words = [*command, *flags, "ECHO", "x" * 50_000]
        return subprocess.run(words, cwd=folder, capture_output=True, text=True, timeout=60)

    assert echo("--cacert", "ca.crt", "--sni", "localhost").stdout == "x" * 50_000 + "\n"
    assert echo("--insecure").stdout == "x" * 50_000 + "\n"
    assert "not valid for name" in echo("--cacert", "ca.crt").stderr
    assert "UnknownIssuer" in echo("--sni", "localhost").stderr
