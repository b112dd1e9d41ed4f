//! The limits on clients with sockets, which here read only when a test says so.

use ruddle_core::{ClientId, Peer};

use crate::support::Session;

const MEGABYTE: usize = 1 << 20;

fn remote(session: &mut Session, input: &str) -> ClientId {
    let id = session.engine.connect(Peer::remote("127.0.0.1:5", "127.0.0.1:6"));
    session.engine.handle_input(id, input.as_bytes());
    id
}

/// Reads all that a client is owed, and says how much that was.
fn read(session: &mut Session, id: ClientId) -> usize {
    let len = session.engine.output(id).len();
    session.engine.consume_output(id, len);
    len
}

/// A session with these settings, in which `big` is a string of one megabyte.
fn with_big_value(settings: &str) -> Session {
    let mut session = Session::new();
    session.run(&format!("CONFIG SET {settings} => OK \n SETRANGE big 1048575 x => 1048576"));
    session
}

#[test]
fn a_reply_past_the_hard_limit_closes_its_client_and_ends_the_pipeline() {
    let mut session = with_big_value("client-output-buffer-limit 'normal 3mb 0 0'");
    let within = remote(&mut session, "MGET big big\r\n");
    let past = remote(&mut session, "MGET big big big big\r\nDEL big\r\n");
    assert!(!session.engine.is_closing(within));
    assert!(session.engine.is_closing(past) && session.engine.output(past).is_empty());
    assert_eq!(session.strings("MGET big big big big").len(), 4, "an embedded client has none");
    assert_eq!(session.info("client_output_buffer_limit_disconnections"), "1");
}

#[test]
fn the_soft_limit_closes_only_a_client_that_stays_over_it() {
    let mut session = with_big_value("client-output-buffer-limit 'normal 0 1mb 10'");
    let [stalled, slow] = [(); 2].map(|()| remote(&mut session, "GET big\r\n"));
    session.advance(9_999);
    assert!(!session.engine.is_closing(stalled));
    session.engine.consume_output(slow, 100);
    session.advance(1);
    assert!(session.engine.is_closing(stalled) && !session.engine.is_closing(slow));
}

#[test]
fn subscribers_and_monitors_that_stall_are_closed_and_others_lose_nothing() {
    let mut session = Session::new();
    session.run("CONFIG SET client-output-buffer-limit 'pubsub 10000 0 0' => OK");
    let [subscriber, monitor, reader] = ["PSUBSCRIBE *\r\n", "MONITOR\r\n", "SUBSCRIBE news\r\n"]
        .map(|it| remote(&mut session, it));
    read(&mut session, reader);
    for _ in 0..20 {
        session.call(&format!("PUBLISH news {}", "x".repeat(1000)));
        assert_eq!(read(&mut session, reader), 1036);
    }
    assert!(session.engine.is_closing(subscriber) && session.engine.is_closing(monitor));
    session.run("PUBLISH news last => 1");
}

#[test]
fn an_embedded_subscriber_has_the_limit_only_if_it_is_on_a_socket() {
    let mut session = with_big_value(r#"client-output-buffer-limit "pubsub 10kb 0 0""#);
    let ears = [Peer::embedded(), Peer::embedded().with_descriptor(7)].map(|peer| {
        let id = session.engine.connect(peer);
        session.engine.handle_input(id, b"SUBSCRIBE news\r\n");
        id
    });
    session.call(&format!("PUBLISH news {}", "x".repeat(20_000)));
    assert_eq!(ears.map(|id| session.engine.is_closing(id)), [false, true]);
}

#[test]
fn a_client_that_is_far_behind_waits_and_loses_nothing() {
    let mut session = with_big_value("timeout 0");
    let slow = remote(&mut session, &"GET big\r\n".repeat(100));
    session.engine.handle_input(slow, b"INCR done\r\n");
    session.engine.handle_end_of_input(slow);
    session.run("+1000ms \n GET done => nil");
    assert!(!session.engine.is_closing(slow));
    let reply_len = "$1048576\r\n\r\n".len() + MEGABYTE;
    assert_eq!(read(&mut session, slow), 64 * reply_len);
    session.run("+0ms \n GET done => \"1\"");
    assert_eq!(read(&mut session, slow), 36 * reply_len + ":1\r\n".len());
    assert!(session.engine.is_closing(slow));
    session.advance(200);
    assert_eq!(session.engine.poll_timeout(), None);
}

#[test]
fn the_largest_clients_go_when_all_take_too_much() {
    let mut session = with_big_value("maxmemory 100mb maxmemory-clients 4%");
    let exempt = remote(&mut session, "CLIENT NO-EVICT ON\r\nMGET big big big big big\r\n");
    let small = remote(&mut session, "GET big\r\n");
    session.advance(1);
    session.engine.handle_timeout();
    let unfinished = format!("*1\r\n$9000000\r\n{}", "x".repeat(3 * MEGABYTE));
    let large = remote(&mut session, &unfinished);
    session.engine.handle_timeout();
    session.advance(1);
    let closing = [exempt, small, large].map(|id| session.engine.is_closing(id));
    assert_eq!(closing, [false, false, true]);
    assert_eq!(session.info("evicted_clients"), "1");
    session.advance(200);
    assert_eq!(session.engine.poll_timeout(), None);
    session.run(
        r#"
        CONFIG GET maxmemory-clients => {"maxmemory-clients": "4%"}
        CONFIG SET maxmemory-clients 101% => (error) ERR CONFIG SET failed (possibly related to argument 'maxmemory-clients') - percentage argument must be less or equal to 100
        CONFIG SET maxmemory-clients -1% => (error) ERR CONFIG SET failed (possibly related to argument 'maxmemory-clients') - argument must be a memory or percent value
        "#,
    );
}

#[test]
fn only_a_client_with_nothing_to_wait_for_times_out() {
    let mut session = with_big_value("timeout 5");
    let behind = "GET big\r\n".repeat(70);
    let clients = ["", &behind, "PING\r\n", "BLPOP q 0\r\n", "SUBSCRIBE news\r\n", "MONITOR\r\n"]
        .map(|input| remote(&mut session, input));
    session.advance(4_000);
    session.engine.handle_input(clients[2], b"PING\r\n");
    session.advance(1_000);
    let closing = clients.map(|id| session.engine.is_closing(id));
    assert_eq!(closing, [true, true, false, false, false, false]);
    session.run("PING => PONG");
}
