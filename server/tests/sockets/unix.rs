//! The server's `unixsocket`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::Server;
use crate::{connect_to, exchange, large_value};

#[test]
fn it_has_its_permissions_and_goes_with_the_server() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("s");
    let server =
        Server::start(&["--unixsocket", path.to_str().unwrap(), "--unixsocketperm", "640"]);
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(server.call("CONFIG GET unixsocketperm"), r#"["unixsocketperm", "640"]"#);

    let (set, value) = large_value();
    let mut client = connect_to(&path);
    exchange(&mut client, &(set + "GET k\r\nGET k\r\n"), &format!("+OK\r\n{value}{value}"));
    assert!(server.call("CLIENT LIST").contains(&format!(" addr={}:0 ", path.display())));
    server.shut_down();
    assert!(!path.exists());
}

#[test]
fn only_a_stale_socket_is_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("s");
    let flags = ["--unixsocket", path.to_str().unwrap()];

    fs::write(&path, "precious").unwrap();
    assert!(Server::refusal(folder.path(), &flags).contains("another kind of file"));
    assert_eq!(fs::read_to_string(&path).unwrap(), "precious");
    fs::remove_file(&path).unwrap();

    let first = Server::start(&flags);
    assert!(Server::refusal(folder.path(), &flags).contains("another process is listening"));
    exchange(&mut connect_to(&path), "SET whose first\r\n", "+OK\r\n");
    first.kill();

    assert!(path.exists());
    let _second = Server::start(&flags);
    exchange(&mut connect_to(&path), "GET whose\r\n", "$-1\r\n");
}
