//! The server's `tls-*` settings.

use std::fs;
use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::process::Command;
use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{CipherSuite, ClientConfig, ClientConnection, ProtocolVersion, RootCertStore};
use tempfile::TempDir;

use crate::support::{Server, folder, wait_until};
use crate::{PATIENCE, exchange, large_value, port_of};

type Stream = rustls::StreamOwned<ClientConnection, TcpStream>;

/// An authority, with a server's and a client's certificate.
pub struct Authority(TempDir);

impl Authority {
    pub fn new() -> Self {
        let (folder, script) =
            (folder(), concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/certificates.sh"));
        let made = Command::new(script).arg(folder.path()).output().unwrap();
        assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
        Self(folder)
    }

    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().into()
    }

    /// The flags of a server with TLS, and then `more`.
    fn with_flags<T>(&self, more: &[&str], run: impl FnOnce(&[&str]) -> T) -> T {
        let [ca, cert, key] = ["ca.crt", "server.crt", "server.key"].map(|name| self.path(name));
        let files = ["--tls-ca-cert-file", &ca, "--tls-cert-file", &cert, "--tls-key-file", &key];
        run(&[&["--tls-port", "auto"], &files[..], more].concat())
    }

    pub fn start(&self, more: &[&str]) -> Server {
        self.with_flags(more, Server::start)
    }

    /// Trusts this authority, and shows the client's certificate of `voucher`.
    fn connect(&self, port: u16, voucher: Option<&Self>) -> Stream {
        let mut roots = RootCertStore::empty();
        roots.add(CertificateDer::from_pem_file(self.path("ca.crt")).unwrap()).unwrap();
        #[allow(deprecated, reason = "it is the provider that the server is built with")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let builder = ClientConfig::builder_with_provider(provider);
        let builder = builder.with_safe_default_protocol_versions().unwrap();
        let builder = builder.with_root_certificates(roots);
        let config = match voucher {
            None => builder.with_no_client_auth(),
            Some(voucher) => {
                let cert = CertificateDer::from_pem_file(voucher.path("client.crt")).unwrap();
                let key = PrivateKeyDer::from_pem_file(voucher.path("client.key")).unwrap();
                builder.with_client_auth_cert(vec![cert], key).unwrap()
            }
        };
        let socket = TcpStream::connect(("127.0.0.1", port)).unwrap();
        socket.set_read_timeout(PATIENCE).unwrap();
        let name = "localhost".try_into().unwrap();
        Stream::new(ClientConnection::new(Arc::new(config), name).unwrap(), socket)
    }
}

fn ping(stream: &mut Stream) -> io::Result<()> {
    let mut reply = [0; 7];
    stream.write_all(b"PING\r\n").and_then(|()| stream.read_exact(&mut reply))?;
    assert_eq!(&reply, b"+PONG\r\n");
    Ok(())
}

#[test]
fn a_slow_reader_gets_everything_and_then_a_clean_end() {
    let authority = Authority::new();
    let server = authority.start(&["--port", "0"]);
    let mut slow = authority.connect(server.address.port(), Some(&authority));
    let (set, value) = large_value();
    exchange(&mut slow, &(set + &"GET k\r\n".repeat(4) + "QUIT\r\n"), "+OK\r\n");
    ping(&mut authority.connect(server.address.port(), Some(&authority))).unwrap();
    assert!(io::read_to_string(slow).unwrap() == value.repeat(4) + "+OK\r\n");
}

#[test]
fn a_client_that_takes_its_leave_is_answered_first() {
    let authority = Authority::new();
    let server = authority.start(&[]);
    let mut client = authority.connect(port_of(&server, "tls-port"), Some(&authority));
    ping(&mut client).unwrap();
    client.conn.writer().write_all(b"ECHO last\r\n").unwrap();
    client.conn.send_close_notify();
    assert_eq!(io::read_to_string(client).unwrap(), "$4\r\nlast\r\n");
}

#[test]
fn client_certificates_are_checked_as_the_setting_says() {
    let (ours, other) = (Authority::new(), Authority::new());
    let server = ours.start(&[]);
    let port = port_of(&server, "tls-port");
    let admitted =
        || [Some(&ours), None, Some(&other)].map(|by| ping(&mut ours.connect(port, by)).is_ok());
    assert_eq!(admitted(), [true, false, false]);
    server.wait_for_line("peer sent no certificates");
    server.connect().run("CONFIG SET tls-auth-clients optional");
    assert_eq!(admitted(), [true, true, false]);
    server.connect().run("CONFIG SET tls-auth-clients no");
    assert_eq!(admitted(), [true, true, true]);
}

#[test]
fn certificates_are_read_again_and_bad_ones_change_nothing() {
    let (old, new) = (Authority::new(), Authority::new());
    let server = old.start(&["--tls-auth-clients", "no"]);
    let port = port_of(&server, "tls-port");
    let mut early = old.connect(port, None);
    ping(&mut early).unwrap();
    let reload = || server.call(&format!("CONFIG SET tls-cert-file {:?}", old.path("server.crt")));

    // As an editor on Windows would save it.
    let text = fs::read_to_string(new.path("server.crt")).unwrap().replace('\n', "\r\n");
    fs::write(old.path("server.crt"), format!("\u{feff}{text}\r\n")).unwrap();
    assert!(reload().contains("'tls-cert-file') - Unable to update TLS configuration"));
    server.wait_for_line("it is not the key of");
    ping(&mut old.connect(port, None)).unwrap();

    fs::copy(new.path("server.key"), old.path("server.key")).unwrap();
    assert_eq!(reload(), "OK");
    ping(&mut new.connect(port, None)).unwrap();
    assert!(ping(&mut old.connect(port, None)).is_err());
    ping(&mut early).unwrap();
}

#[test]
fn versions_suites_and_a_folder_of_authorities_are_honoured() {
    let authority = Authority::new();
    let folder = authority.path("");
    fs::copy(authority.path("ca.crt"), authority.path("0123abcd.0")).unwrap();
    let flags = ["--tls-ca-cert-file", "", "--tls-ca-cert-dir", &folder];
    let server = authority.start(&flags);
    let shake_hands = |setting: &str| {
        server.connect().run(&format!("CONFIG SET {setting}"));
        let mut stream = authority.connect(port_of(&server, "tls-port"), Some(&authority));
        ping(&mut stream).map(|()| stream.conn).unwrap()
    };
    let connection = shake_hands("tls-ciphersuites TLS_CHACHA20_POLY1305_SHA256");
    let suite = connection.negotiated_cipher_suite().unwrap().suite();
    assert_eq!(suite, CipherSuite::TLS13_CHACHA20_POLY1305_SHA256);
    let connection = shake_hands("tls-protocols \"TLSv1.1 tlsv1.2\"");
    assert_eq!(connection.protocol_version(), Some(ProtocolVersion::TLSv1_2));
    for setting in ["tls-protocols TLSv1.1", "tls-ciphersuites RC4"] {
        assert!(server.call(&format!("CONFIG SET {setting}")).starts_with("(error)"));
    }
}

#[test]
fn a_file_that_cannot_be_used_is_named_at_the_start() {
    let authority = Authority::new();
    for (flag, file, cause) in [
        ("--tls-cert-file", "missing", "as 'tls-cert-file': No such file"),
        ("--tls-cert-file", "server.key", "no certificate in PEM"),
        ("--tls-cert-file", ".", "it is not a file"),
        ("--tls-key-file", "server.crt", "no unencrypted private key"),
        ("--tls-key-file", "client.key", "it is not the key of"),
        ("--tls-ca-cert-file", "", "needs 'tls-ca-cert-file' or 'tls-ca-cert-dir'"),
    ] {
        let path = if file.is_empty() { String::new() } else { authority.path(file) };
        let refuse = |flags: &[&str]| Server::refusal(authority.0.path(), flags);
        let message = authority.with_flags(&[flag, &path], refuse);
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_client_that_never_shakes_hands_harms_nobody() {
    let authority = Authority::new();
    let server = authority.start(&[]);
    let port = port_of(&server, "tls-port");
    let [mut silent, mut plain] = [(); 2].map(|()| authority.connect(port, None).sock);
    plain.write_all(b"SET k v\r\n").unwrap();
    _ = plain.read_to_end(&mut Vec::new());
    assert_eq!(server.call("GET k"), "nil");
    ping(&mut authority.connect(port, Some(&authority))).unwrap();

    let address = silent.local_addr().unwrap();
    wait_until("it is killed", || server.call(&format!("CLIENT KILL ADDR {address}")) == "1");
    silent.read_to_end(&mut Vec::new()).expect("it is closed, after an alert");
}
