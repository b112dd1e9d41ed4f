"""`tls-auth-clients-user`, under which a certificate stands in for a password."""

import subprocess
from pathlib import Path

import pytest
import redis
from conftest import client, running_server


def test_a_client_is_the_user_that_its_certificate_names(tmp_path):
    script = Path(__file__).parent.parent / "certificates.sh"
    subprocess.run([script, tmp_path], check=True, timeout=60)
    flags = ["--tls-port", "auto", "--tls-ca-cert-file", "ca.crt", "--requirepass", "secret"]
    flags += ["--tls-cert-file", "server.crt", "--tls-key-file", "server.key"]
    files = {"ssl_ca_certs": "ca.crt", "ssl_certfile": "client.crt", "ssl_keyfile": "client.key"}
    tls = {option: str(tmp_path / name) for option, name in files.items()}

    with running_server(tmp_path, *flags) as port, client(port, password="secret") as admin:
        tls_port = int(admin.config_get("tls-port")["tls-port"])

        def who():
            with client(tls_port, ssl=True, ssl_check_hostname=False, **tls) as connection:
                return connection.acl_whoami()

        def expect_refusal():
            with pytest.raises(redis.AuthenticationError):
                who()

        admin.execute_command("ACL SETUSER client on +@all")
        expect_refusal()
        admin.config_set("tls-auth-clients-user", "CN")
        assert who() == "client"
        admin.execute_command("ACL SETUSER client off")
        expect_refusal()
        [entry] = admin.acl_log(1)
        assert (entry["reason"], entry["username"]) == ("tls-cert", "client")
        assert admin.info("stats")["acl_access_denied_tls_cert"] >= 1
