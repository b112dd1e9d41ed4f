//! Remote clients that have not logged in. The engine has no sockets: an address is only text.

use ruddle_core::{ClientId, Peer};

use crate::support::Session;

const NO_AUTH: &str = "-NOAUTH Authentication required.\r\n";

fn connect(session: &mut Session, address: &str) -> ClientId {
    session.engine.connect(Peer::remote(address, "127.0.0.1:6379"))
}

fn connect_to_unix_socket(session: &mut Session) -> ClientId {
    session.engine.connect(Peer::remote("ruddle.sock:0", "ruddle.sock:0"))
}

pub fn exchange(session: &mut Session, id: ClientId, input: &str) -> String {
    session.engine.handle_input(id, input.as_bytes());
    let output = String::from_utf8_lossy(session.engine.output(id)).into_owned();
    session.engine.consume_output(id, usize::MAX);
    output
}

fn locked_out() -> (Session, ClientId) {
    let mut session = Session::new();
    session.run("CONFIG SET requirepass abc => OK");
    let id = connect(&mut session, "127.0.0.1:1");
    (session, id)
}

#[test]
fn requirepass_stops_new_remote_clients_only() {
    let mut session = Session::new();
    let early = connect(&mut session, "127.0.0.1:1");
    session
        .run("CONFIG SET requirepass abc => OK\n@embedded RESET => RESET\n@embedded PING => PONG");
    let late = connect(&mut session, "127.0.0.1:2");
    assert_eq!(exchange(&mut session, early, "PING\n"), "+PONG\r\n");
    assert_eq!(exchange(&mut session, late, "PING\nMULTI\n"), NO_AUTH.repeat(2));
    assert!(exchange(&mut session, late, "HELLO 3\n").starts_with("-NOAUTH HELLO must"));
    assert!(exchange(&mut session, late, "AUTH abd\n").starts_with("-WRONGPASS"));
    assert!(exchange(&mut session, late, "HELLO 3 AUTH default abc\n").starts_with("%7"));
    assert_eq!(
        exchange(&mut session, late, "PING\nRESET\nPING\n"),
        format!("+PONG\r\n+RESET\r\n{NO_AUTH}")
    );
    session.run("CONFIG SET requirepass '' => OK");
    assert_eq!(exchange(&mut session, late, "PING\n"), "+PONG\r\n");
}

#[test]
fn requests_are_small_until_the_login() {
    for (pieces, cause) in [
        (&["*11\r\n"][..], "unauthenticated multibulk length"),
        (&["*1\r\n$16385\r\n"], "unauthenticated bulk length"),
        (&["*2\r\n$4\r\nAUTH\r\n", "$16385\r\n"], "unauthenticated bulk length"),
        (&["*1\r\n$x\r\n"], "invalid bulk length"),
    ] {
        let (mut session, id) = locked_out();
        let output: String = pieces.iter().map(|piece| exchange(&mut session, id, piece)).collect();
        assert_eq!(output, format!("-ERR Protocol error: {cause}\r\n"));
        assert!(session.engine.is_closing(id));
    }
    let (mut session, id) = locked_out();
    let value = "v".repeat(20_000);
    let pipeline = format!(
        "*2\r\n$4\r\nAUTH\r\n$3\r\nabc\r\n*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$20000\r\n{value}\r\n"
    );
    assert_eq!(exchange(&mut session, id, &pipeline), "+OK\r\n+OK\r\n");
}

#[test]
fn a_stranger_that_reads_no_replies_is_dropped() {
    let (mut session, id) = locked_out();
    session.engine.handle_input(id, "PING\n".repeat(40_000).as_bytes());
    assert!(session.engine.is_closing(id) && session.engine.output(id).is_empty());
}

#[test]
fn protected_mode_keeps_other_machines_out_until_there_is_a_password() {
    for cure in
        ["CONFIG SET protected-mode no", "CONFIG SET requirepass a", "ACL SETUSER default >a"]
    {
        let mut session = Session::new();
        for local in ["127.0.0.2:1", "[::1]:1", "[::ffff:127.0.0.1]:1"] {
            let id = connect(&mut session, local);
            assert_eq!(exchange(&mut session, id, "PING\n"), "+PONG\r\n");
        }
        let id = connect_to_unix_socket(&mut session);
        assert_eq!(exchange(&mut session, id, "PING\n"), "+PONG\r\n");
        let id = connect(&mut session, "192.0.2.1:1");
        assert!(
            exchange(&mut session, id, "PING\n")
                .starts_with("-DENIED Redis is running in protected mode")
        );
        assert!(session.engine.is_closing(id));
        session.call(cure);
        let id = connect(&mut session, "192.0.2.1:1");
        assert!(!session.engine.is_closing(id), "{cure}");
    }
}

#[test]
fn protected_mode_keeps_out_an_address_that_it_cannot_read() {
    let mut session = Session::new();
    for address in ["fe80::1%eth0:1", "[fe80::1%eth0]:1", "localhost:1", "192.0.2.1:0", "?:0", ""] {
        let id = connect(&mut session, address);
        assert!(exchange(&mut session, id, "PING\n").starts_with("-DENIED"), "{address}");
    }
    let id = session.engine.connect(Peer::remote(":0", ":0"));
    assert!(session.engine.is_closing(id));
}

#[test]
fn a_guarded_port_asks_for_the_made_up_password_and_nothing_else_does() {
    let mut session = Session::new();
    let password = session.engine.guard_port().unwrap().to_owned();
    assert_eq!(session.engine.guard_port(), Some(&*password));
    let id = connect(&mut session, "127.0.0.1:1");
    assert_eq!(exchange(&mut session, id, "PING\n"), NO_AUTH);
    for guess in ["AUTH x\n", "AUTH default x\n", "AUTH default ''\n", "HELLO 3 AUTH default x\n"] {
        assert!(exchange(&mut session, id, guess).starts_with("-WRONGPASS"), "{guess}");
    }
    for login in [format!("AUTH {password}"), format!("AUTH default {password}")] {
        let replies = exchange(&mut session, id, &format!("{login}\nPING\nRESET\nPING\n"));
        assert_eq!(replies, format!("+OK\r\n+PONG\r\n+RESET\r\n{NO_AUTH}"));
    }
    let local = connect_to_unix_socket(&mut session);
    assert_eq!(exchange(&mut session, local, "PING\n"), "+PONG\r\n");
    session.run(r#"CONFIG GET requirepass => {"requirepass": ""}"#);
    session.run("ACL SETUSER default +@all => OK\nACL SETUSER ann on >own +ping => OK");
    assert_eq!(exchange(&mut session, id, "PING\n"), NO_AUTH);
    assert_eq!(exchange(&mut session, id, "AUTH ann own\nPING\n"), "+OK\r\n+PONG\r\n");
}

#[test]
fn a_real_password_takes_the_place_of_the_made_up_one_while_it_is_set() {
    let (mut session, id) = locked_out();
    assert_eq!(session.engine.guard_port(), None);
    session.run("CONFIG SET requirepass '' => OK");
    assert_eq!(exchange(&mut session, id, "PING\n"), NO_AUTH);
    let login = format!("AUTH {}\n", session.engine.guard_port().unwrap());
    session.run("CONFIG SET requirepass abc => OK");
    assert!(exchange(&mut session, id, &login).starts_with("-WRONGPASS"));
    assert_eq!(exchange(&mut session, id, "AUTH abc\n"), "+OK\r\n");
}

#[test]
fn no_password_is_made_up_outside_protected_mode() {
    let mut session = Session::new();
    session.run("CONFIG SET protected-mode no => OK");
    assert_eq!(session.engine.guard_port(), None);
    let id = connect(&mut session, "127.0.0.1:1");
    assert_eq!(exchange(&mut session, id, "PING\n"), "+PONG\r\n");
}

#[test]
fn the_body_of_an_http_request_is_not_run() {
    for start in ["POST / HTTP/1.1\r\n", "PUT / HTTP/1.1\r\nhost: localhost\r\n"] {
        let mut session = Session::new();
        let id = connect(&mut session, "127.0.0.1:1");
        assert_eq!(exchange(&mut session, id, &format!("{start}\r\nSET k v\r\n")), "");
        assert!(session.engine.is_closing(id));
        session.run("EXISTS k => 0");
    }
}
