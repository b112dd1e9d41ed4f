import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import redis
import ruddle


def test_a_folder_is_durable_by_default(tmp_path):
    with ruddle.open(tmp_path / "new" / "data") as db:
        db.set("k", "v")
        assert db.config_get("appendonly", "appendfsync") == {
            "appendonly": "yes",
            "appendfsync": "everysec",
        }
    with ruddle.open(str(tmp_path / "new" / "data"), appendfsync="always") as db:
        assert db.append("k", "w") == 2
        assert db.save() is True


@pytest.mark.parametrize("settings", ["", "appendonly=False, save='3600 1'"])
def test_an_exit_without_close_loses_nothing(tmp_path, run_python, settings):
    run_python(f"""
import atexit, threading
atexit.register(lambda: db.incr("n"))
import ruddle
db = ruddle.open("data", {settings})
db.listen()
db.incr("n")
threading.Thread(target=db.blpop, args=["never"], daemon=True).start()
""")
    assert not list(tmp_path.glob("ruddle-*"))
    with ruddle.open(tmp_path / "data", appendonly=not settings) as db:
        assert db.get("n") == b"2"


def test_an_exclusive_folder_is_locked_until_its_database_is_gone(tmp_path):
    db = ruddle.open(tmp_path, exclusive=True)
    db.set("k", "v")
    with pytest.raises(ruddle.LockedError):
        ruddle.open(tmp_path)
    del db
    assert ruddle.open(tmp_path).get("k") == b"v"


def test_a_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ruddle.StorageError, match=r"cannot make the folder .*file/data"):
        ruddle.open(tmp_path / "file" / "data")


def test_a_folder_that_cannot_be_written_is_refused(tmp_path, run_python):
    (tmp_path / "data").mkdir(0o555)
    printed = run_python("""
import os, ruddle
os.chdir("data")
# Permissions do not hold root back.
if os.geteuid() == 0:
    os.seteuid(65534)
try:
    ruddle.open(".")
except ruddle.StorageError as error:
    print(error)
""")
    assert "Permission denied" in printed


def test_a_living_fork_does_not_keep_the_folder_locked(run_python):
    printed = run_python("""
import os, ruddle
db = ruddle.open("data")
db.set("k", "v")
parent_is_gone, held = os.pipe()
if os.fork() == 0:
    os.close(held)
    os.read(parent_is_gone, 1)
else:
    db.close()
    print(ruddle.open("data").get("k"))
""")
    assert printed == "b'v'\n"


def test_a_killed_program_keeps_what_it_wrote(tmp_path, run_python):
    source = "import os, ruddle; db = ruddle.open('data'); db.incr('n'); os.kill(os.getpid(), 9)"
    run_python(source, status=-9)
    assert ruddle.open(tmp_path / "data").get("n") == b"1"


def test_a_panic_raises_and_keeps_what_was_written(tmp_path, wait_until):
    with ThreadPoolExecutor() as pool, ruddle.open(tmp_path, enable_debug_command=True) as db:
        client = db.redis()
        client.set("k", "v")
        blocked = pool.submit(db.blpop, "jobs", 60)
        wait_until(lambda: db.info("clients")["blocked_clients"])
        for use in lambda: db.call("DEBUG", "PANIC"), db.ping, blocked.result:
            with pytest.raises(ruddle.PanicError):
                use()
        with pytest.raises(redis.ConnectionError):
            client.ping()
    assert ruddle.open(tmp_path).get("k") == b"v"


def test_a_damaged_folder_is_refused_and_left_alone(tmp_path):
    with ruddle.open(tmp_path) as db:
        db.set("k", "precious")
        db.set("later", "v")
    [log] = tmp_path.glob("*/*.incr.aof")
    damaged = log.read_bytes().replace(b"precious", b"previous")
    log.write_bytes(damaged)
    with pytest.raises(ruddle.DamagedError, match=log.name):
        ruddle.open(tmp_path)
    assert log.read_bytes() == damaged


def test_the_module_is_a_server_that_opens_the_same_folder(tmp_path, tmp_path_factory, wait_until):
    with ruddle.open(tmp_path) as db:
        db.set("n", 1)
    path = tmp_path_factory.mktemp("s") / "s"
    flags = ["--dir", tmp_path, "--appendonly", "yes", "--port", "0", "--unixsocket", path]
    with subprocess.Popen([sys.executable, "-m", "ruddle", *flags]) as server:
        try:
            wait_until(path.exists)
            client = redis.Redis(unix_socket_path=str(path), socket_timeout=60)
            wait_until(lambda: not client.info("persistence")["loading"])
            assert client.incr("n") == 2
            server.send_signal(signal.SIGINT)
            assert server.wait(60) == 0
        finally:
            server.kill()
    with ruddle.open(tmp_path) as db:
        assert db.get("n") == b"2"


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the fork keeps the lock")
def test_a_program_that_calls_exec_gives_the_folder_up(run_python):
    printed = run_python("""
import os, sys, ruddle
db = ruddle.open("data")
if db.incr("n") == 1:
    # This child still has the claim's flock.
    parent_is_gone, held = os.pipe()
    if os.fork() == 0:
        os.close(held)
        os.read(parent_is_gone, 1)
        os._exit(0)
    os.set_inheritable(held, True)
    os.execv(sys.executable, [sys.executable, *sys.argv])
print(db.get("n"))
""")
    assert printed == "b'2'\n"


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    with ruddle.open("~/cache") as db:
        db.set("k", "v")
    assert [path.name for path in tmp_path.iterdir()] == ["home"]
    with ruddle.open(tmp_path / "home" / "cache") as db:
        assert db.get("k") == b"v"


def test_a_second_open_is_another_handle(tmp_path):
    with ruddle.open(tmp_path) as first:
        with ruddle.open(tmp_path, decode_responses=True) as second:
            first.set("k", "v")
            assert second.get("k") == "v"
        assert first.get("k") == b"v"


def test_read_only_refuses_writes(tmp_path):
    ruddle.open(tmp_path).set("k", "v")
    with ruddle.open(tmp_path, read_only=True) as db:
        assert db.get("k") == db.redis().get("k") == b"v"
        with pytest.raises(ruddle.ResponseError):
            db.set("k", "w")


def test_a_server_that_holds_the_folder_asks_for_its_password(tmp_path, wait_until):
    folder, path = tmp_path / "data", tmp_path / "s"
    flags = ["--dir", folder, "--port", "0", "--unixsocket", path, "--requirepass", "secret"]
    with subprocess.Popen([sys.executable, "-m", "ruddle", *flags]) as server:
        try:
            wait_until(path.exists)
            client = redis.Redis(unix_socket_path=str(path), password="secret", socket_timeout=60)
            wait_until(lambda: not client.info("persistence")["loading"])
            with pytest.raises(ruddle.Error, match=r"WRONGPASS|password"):
                ruddle.open(folder, password="wrong").ping()
            assert ruddle.open(folder, username="default", password="secret").incr("n") == 1
            assert ruddle.Redis(path=folder, password="secret").incr("n") == 2
        finally:
            server.kill()


@pytest.mark.parametrize("method", ["fork", "forkserver", "spawn"])
def test_a_worker_of_multiprocessing_closes_its_database(run_python, method):
    # With no log, only the snapshot at the close keeps the write.
    printed = run_python(f"""
import multiprocessing, threading, time, ruddle

def work():
    global db
    db = ruddle.open("data", appendonly=False, save="3600 1")
    threading.Timer(0.05, db.incr, ["n"]).start()

if __name__ == "__main__":
    worker = multiprocessing.get_context({method!r}).Process(target=work)
    worker.start()
    worker.join()
    print(ruddle.open("data", appendonly=False).get("n"))
""")
    assert printed == "b'1'\n"
