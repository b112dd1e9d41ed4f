"""Who may attach to whom, and what the others are told."""

import fcntl
import os

import pytest
import redis
from processes import HOST, PATIENCE_SECONDS, holder_of
from puppet import LANGUAGES, Failure


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in files}


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_servers_passwords_and_users_apply(server, puppet, language):
    running = server("--requirepass", "secret")
    running.wait_for_port(running.port)
    with redis.Redis(HOST, running.port, password="secret") as client:
        client.execute_command("ACL", "SETUSER", "reader", "on", ">word", "~*", "+@read")
        for login in [], ["password", "wrong"]:
            with pytest.raises(Failure, match=r"NOAUTH|WRONGPASS"):
                puppet(language, *login).ask("GET", "k")

        puppet(language, "password", "secret").ask("SET", "k", "v")
        assert client.get("k") == b"v"

        reader = puppet(language, "username", "reader", "password", "word")
        assert reader.ask("GET", "k") == "v"
        with pytest.raises(Failure, match="NOPERM"):
            reader.ask("DEL", "k")


def test_guests_carry_on_when_the_server_stops(server, puppet):
    running = server()
    running.wait_for_port(running.port)
    guests = [puppet(language) for language in LANGUAGES]
    assert [guest.ask("INCR", "n") for guest in guests] == ["1", "2", "3"]
    running.terminate()
    running.finish()
    assert [guest.ask("INCR", "n") for guest in guests] == ["4", "5", "6"]


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_server_refuses_a_folder_that_is_held(server, puppet, language):
    holder = puppet(language)
    refused = server()
    assert refused.wait(PATIENCE_SECONDS) == 1
    assert f"process {holder.pid}" in refused.printed()
    assert holder.ask("INCR", "n") == "1"


def test_nodes_open_says_to_use_open_shared(puppet, folder):
    holder = puppet("python")
    with pytest.raises(Failure, match=rf"^locked.*{folder}.*process {holder.pid}.*openShared"):
        puppet("node-open")


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_conflicting_setting_is_refused_by_name(puppet, language):
    puppet("c", "maxmemory", "64mb")
    with pytest.raises(Failure, match=r"^invalid.*maxmemory"):
        puppet(language, "maxmemory", "32mb")
    assert puppet(language, "maxmemory", "65536kb").ask("PING") == "PONG"


@pytest.mark.parametrize("language", LANGUAGES)
def test_an_exclusive_opener_neither_serves_nor_attaches(puppet, folder, language):
    holder = puppet(language, "exclusive", "yes")
    for other in LANGUAGES:
        with pytest.raises(Failure, match=rf"^locked.*{folder}.*process {holder.pid}"):
            puppet(other)
    holder.leave("CLOSE")

    holder = puppet("c")
    with pytest.raises(Failure, match=rf"^locked.*{folder}.*process {holder.pid}"):
        puppet(language, "exclusive", "yes")


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_read_only_opener_writes_nothing(puppet, folder, language):
    holder = puppet("c")
    holder.ask("SET", "k", "saved")
    holder.ask("SAVE")
    holder.ask("SET", "k", "logged")

    def look(path):
        reader = puppet(language, "read-only", "yes", folder=path)
        with pytest.raises(Failure, match="READONLY"):
            reader.ask("DEL", "k")
        value = reader.ask("GET", "k")
        reader.leave("CLOSE")
        return value

    assert look(folder) == "logged"
    holder.leave("CLOSE")
    before = contents(folder), folder.stat().st_mtime_ns
    assert (look(folder), look(folder / "dump.rdb")) == ("logged", "saved")
    assert (contents(folder), folder.stat().st_mtime_ns) == before


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_folder_that_release_0_1_0_holds_is_respected(puppet, folder, language):
    folder.mkdir()
    claim = folder / f"dump.rdb.lock.{os.getpid()}.x.x.k0123456789abcdef"
    with claim.open("w") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        with pytest.raises(Failure, match=rf"^locked.*{folder}"):
            puppet(language)
        assert list(folder.iterdir()) == [claim]
    assert puppet(language).pid == holder_of(folder)
