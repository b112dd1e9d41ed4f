//! The server's ports and addresses, and what it does without descriptors.

use std::net::{Ipv6Addr, TcpListener, TcpStream};
use std::process::Command;

use crate::support::{Client, PROGRAM, Server, folder, wait_until};
use crate::{connect_to, exchange, port_of};

#[test]
fn port_zero_is_no_port() {
    let folder = tempfile::tempdir().unwrap();
    assert!(Server::refusal(folder.path(), &["--port", "0"]).contains("nothing to listen on"));
    let path = folder.path().join("s");
    let flags = ["--port", "0", "--unixsocket", path.to_str().unwrap()];
    let server = Server::spawn(Command::new(PROGRAM), folder.path(), &flags);
    let line = server.wait_for_line("Ready to accept connections");
    assert!(line.ends_with(&format!("connections on {path:?}")), "{line}");
    exchange(&mut connect_to(&path), "PING\r\n", "+PONG\r\n");
}

#[test]
fn a_protected_cluster_bus_does_not_start_without_tls() {
    let flags = ["--cluster-bus-port-protected-mode", "yes", "--cluster-enabled", "yes"];
    assert!(Server::refusal(folder().path(), &flags).contains("Set 'tls-cluster yes'"));
    assert_eq!(Server::start(&flags[..2]).call("PING"), "PONG");
}

#[test]
fn a_port_moves_or_stays_and_its_clients_go_on() {
    let mut server = Server::start(&[]);
    let mut early = server.connect();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let reply = early.call(&format!("CONFIG SET port {}", taken.local_addr().unwrap().port()));
    assert!(reply.contains("Unable to listen on this port"), "{reply}");
    assert_eq!(port_of(&server, "port"), server.address.port());

    let port = taken.local_addr().map(|address| address.port()).unwrap();
    drop(taken);
    early.run(&format!("CONFIG SET port {port}"));
    server.address.set_port(port);
    assert!(server.call("INFO server").contains(&format!("tcp_port:{port}\\r")));
    assert_eq!(early.call("PING"), "PONG");
}

#[test]
fn addresses_change_and_may_be_ipv6() {
    let server = Server::start(&[]);
    let (mut early, port) = (server.connect(), server.address.port());
    let reply = early.call("CONFIG SET bind \"127.0.0.1 127.0.0.1\"");
    assert!(reply.contains("Failed to bind to specified addresses"), "{reply}");
    assert_eq!(server.call("CONFIG GET bind"), r#"["bind", "127.0.0.1"]"#);

    let has_ipv6 = TcpListener::bind((Ipv6Addr::LOCALHOST, 0)).is_ok();
    early.run("CONFIG SET bind \"127.0.0.1 -::1\"");
    assert_eq!(server.call("PING"), "PONG");
    if has_ipv6 {
        let mut client = Client(TcpStream::connect((Ipv6Addr::LOCALHOST, port)).unwrap());
        assert!(client.call("CLIENT INFO").contains(&format!(" laddr=[::1]:{port} ")));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_connection_is_probed_as_tcp_keepalive_says() {
    let server = Server::start(&["--tcp-keepalive", "0"]);
    // The kernel's table gives each socket's two ends, and which timer it has: 2 is keepalive.
    let is_probed = |client: &Client| {
        let ports = [server.address.port(), client.0.local_addr().unwrap().port()];
        let ends = format!("0100007F:{:04X} 0100007F:{:04X}", ports[0], ports[1]);
        let table = std::fs::read_to_string("/proc/net/tcp").unwrap();
        table.lines().any(|row| row.contains(&ends) && row.contains(" 02:"))
    };
    let mut before = server.connect();
    before.run("CONFIG SET tcp-keepalive 2000000000");
    let after = server.connect();
    wait_until("it has the timer", || is_probed(&after));
    assert!(!is_probed(&before));
}

#[test]
fn an_idle_client_is_closed_after_timeout_and_a_subscriber_is_not() {
    let server = Server::start(&[]);
    let [mut subscriber, mut idle] = [(); 2].map(|()| server.connect());
    subscriber.call("SUBSCRIBE news");
    idle.run("CONFIG SET timeout 1");
    idle.expect_end();
    assert_eq!(subscriber.call("PING"), r#"["pong", ""]"#);
}

#[test]
fn running_out_of_descriptors_harms_only_newcomers() {
    let (folder, mut command) = (folder(), Command::new("bash"));
    // It inherits descriptors that fitting `maxclients` to the limit knows nothing of.
    let script =
        r#"ulimit -n 64; for n in $(seq 27 55); do eval "exec $n</dev/null"; done; exec "$0" "$@""#;
    command.args(["-c", script, PROGRAM]);
    let server = Server::spawn(command, folder.path(), &["--appendonly", "yes"]).once_ready();
    let mut first = server.connect();
    let mut crowd: Vec<_> = (0..100).map(|_| server.connect()).collect();
    crowd[99].expect("-ERR max number of clients reached\r\n").expect_end();
    server.wait_for_line("the limit on open files is near");
    assert_eq!([first.call("INCR n"), first.call("SAVE")], ["1", "OK"]);

    drop(crowd);
    wait_until("they have left", || first.call("INFO clients").contains("connected_clients:1\\r"));
    assert_eq!(server.call("INCR n"), "2");
}
