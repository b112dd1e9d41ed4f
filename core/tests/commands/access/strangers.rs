//! Remote clients that have not logged in. The engine has no sockets: an address is only text.

use ruddle_core::{ClientId, Peer};

use crate::support::Session;

const NO_AUTH: &str = "-NOAUTH Authentication required.\r\n";

fn connect(session: &mut Session, address: &str) -> ClientId {
    session.engine.connect(Peer::remote(address, "127.0.0.1:6379"))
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
        for local in ["127.0.0.2:1", "[::1]:1", "[::ffff:127.0.0.1]:1", "ruddle.sock:0"] {
            let id = connect(&mut session, local);
            assert_eq!(exchange(&mut session, id, "PING\n"), "+PONG\r\n");
        }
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
fn the_body_of_an_http_request_is_not_run() {
    for start in ["POST / HTTP/1.1\r\n", "PUT / HTTP/1.1\r\nhost: localhost\r\n"] {
        let mut session = Session::new();
        let id = connect(&mut session, "127.0.0.1:1");
        assert_eq!(exchange(&mut session, id, &format!("{start}\r\nSET k v\r\n")), "");
        assert!(session.engine.is_closing(id));
        session.run("EXISTS k => 0");
    }
}
