import re
import subprocess
import sys

import pytest
import redis
import ruddle


@pytest.fixture
def primary(tmp_path):
    """A server process, and its address as `replicaof` takes it."""
    flags = "--port auto --bind 127.0.0.1 --repl-diskless-sync-delay 0 --requirepass secret"
    command = [sys.executable, "-m", "ruddle", *flags.split(), "--save", ""]
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        try:
            ready = next(line for line in process.stdout if "Ready to accept" in line)
            port = int(re.search(r"127\.0\.0\.1:(\d+)", ready)[1])
            with redis.Redis("127.0.0.1", port, password="secret") as client:
                yield client, {"replicaof": f"127.0.0.1 {port}", "masterauth": "secret"}
        finally:
            process.kill()


def test_a_replica_is_a_live_copy_that_refuses_writes(primary, wait_until):
    client, settings = primary
    client.hset("user", "name", "ann")
    with ruddle.open(decode_responses=True, **settings) as db:
        wait_until(lambda: db.info("replication")["master_link_status"] == "up")
        assert db.hgetall("user") == {"name": "ann"}
        client.zadd("board", {"bob": 2.5})
        assert client.wait(1, 0) == 1
        assert db.zscore("board", "bob") == 2.5
        with pytest.raises(ruddle.Error, match="read only replica"):
            db.set("k", 1)

        client.shutdown(nosave=True)
        wait_until(lambda: db.info("replication")["master_link_status"] == "down")
        assert db.zscore("board", "bob") == 2.5


def test_a_replica_in_a_folder_goes_on_where_it_was_closed(primary, wait_until, tmp_path):
    client, settings = primary
    for count in (b"1", b"2"):
        client.incr("k")
        with ruddle.open(tmp_path / "copy", **settings) as db:
            wait_until(lambda: db.get("k") == count)  # noqa: B023
    stats = client.info("stats")
    assert (stats["sync_full"], stats["sync_partial_ok"]) == (1, 1)
