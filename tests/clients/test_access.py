"""Users and passwords, on a server of their own that reads an ACL file."""

import os
import socket
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
import redis

HOST = "127.0.0.1"
USERS = "user default off\nuser admin on >admin-secret ~* &* +@all\n"


@pytest.fixture
def guarded_port(tmp_path: Path, wait_until: Callable[[Callable[[], bool]], None]) -> Iterator[int]:
    with socket.create_server((HOST, 0)) as probe:
        port = probe.getsockname()[1]
    (tmp_path / "users.acl").write_text(USERS)
    command = [str(Path(os.environ["RUDDLE_SERVER"]).absolute()), "--port", str(port)]
    command += ["--bind", HOST, "--save", "", "--aclfile", "users.acl", "--loglevel", "debug"]
    command += ["--slowlog-log-slower-than", "0"]
    log = tmp_path / "log"
    with (
        log.open("w") as output,
        subprocess.Popen(command, cwd=tmp_path, stdout=output, stderr=output) as server,
    ):
        try:
            wait_until(lambda: "Ready to accept" in log.read_text())
            yield port
        finally:
            server.kill()


def log_in(port: int, protocol: int, name: str, password: str) -> redis.Redis:
    return redis.Redis(
        HOST, port, username=name, password=password, protocol=protocol, socket_timeout=10
    )


def test_a_saved_user_has_only_its_rights(guarded_port: int, protocol: int) -> None:
    with log_in(guarded_port, protocol, "admin", "admin-secret") as admin:
        admin.acl_setuser(
            "shop", enabled=True, passwords=["+shop-secret"], commands=["+get"], keys=["cart:*"]
        )
        assert admin.acl_save() and admin.acl_deluser("shop") and admin.acl_load()
        assert admin.acl_getuser("shop")["keys"] == ["~cart:*"]
        with log_in(guarded_port, protocol, "shop", "shop-secret") as shop:
            assert shop.get("cart:1") is None
            with pytest.raises(redis.exceptions.NoPermissionError):
                shop.get("price:1")
        entry = admin.acl_log()[0]
        assert (entry["object"], entry["username"]) == ("price:1", "shop")


def test_no_password_is_written_down(guarded_port: int, protocol: int, tmp_path: Path) -> None:
    with log_in(guarded_port, protocol, "admin", "admin-secret") as admin:
        admin.acl_setuser("shop", passwords=["+shop-secret"])
        admin.config_set("requirepass", "default-secret")
        with pytest.raises(redis.AuthenticationError):
            admin.auth("wrong-secret", "shop")
        admin.acl_save()
        slow = str(admin.slowlog_get(100))
        assert "ACL SETUSER (redacted)" in slow
        files = [(tmp_path / name).read_text() for name in ("log", "users.acl")]
        for text in [slow, str(admin.acl_log()), *files]:
            assert "secret" not in text
