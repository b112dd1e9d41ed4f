//! The server program, over real sockets on loopback.

mod support;

use std::net::{Shutdown, TcpStream};

use support::{Client, Server, folder, wait_until};

#[test]
fn a_protocol_error_ends_one_connection() {
    let server = Server::start(&[]);
    let mut good = server.connect();
    server
        .connect()
        .send("*1\r\n$x\r\n")
        .expect("-ERR Protocol error: invalid bulk length\r\n")
        .expect_end();
    good.send("PING\r\nQUIT\r\n").expect("+PONG\r\n+OK\r\n").expect_end();
}

#[test]
fn a_slow_reader_gets_everything_and_delays_nobody() {
    let server = Server::start(&[]);
    let value = format!("$3000000\r\n{}\r\n", "v".repeat(3_000_000));
    let mut slow = server.connect();
    slow.send(&format!("*3\r\n$3\r\nSET\r\n$1\r\nk\r\n{value}")).send(&"GET k\r\n".repeat(10));
    slow.expect("+OK\r\n").0.shutdown(Shutdown::Write).unwrap();
    server.connect().send("STRLEN k\r\n").expect(":3000000\r\n");
    slow.expect(&value.repeat(10)).expect_end();
}

#[test]
fn large_replies_keep_their_order_around_a_logged_write_and_before_a_quit() {
    let folder = folder();
    let server = Server::open(folder.path(), &["--appendonly", "yes", "--appendfsync", "always"]);
    let value = "v".repeat(20_000);
    let (reply, mut client) = (format!("$20000\r\n{value}\r\n"), server.connect());
    assert_eq!(client.call(&format!("SET k {value}")), "OK");
    client.send("GET k\r\nINCR n\r\nGET k\r\n").expect(&format!("{reply}:1\r\n{reply}"));
    client.send("GET k\r\nQUIT\r\nINCR n\r\n").expect(&format!("{reply}+OK\r\n")).expect_end();
    assert_eq!(server.call("INCR n"), "2");
}

#[test]
fn timers_run_with_no_traffic() {
    let server = Server::start(&["--notify-keyspace-events", "Ex"]);
    server
        .connect()
        .send("BLPOP q 0.02\r\nSET k v PX 20\r\nSUBSCRIBE __keyevent@0__:expired\r\n")
        .expect("*-1\r\n+OK\r\n*3\r\n$9\r\nsubscribe\r\n$22\r\n__keyevent@0__:expired\r\n:1\r\n")
        .expect("*3\r\n$7\r\nmessage\r\n$22\r\n__keyevent@0__:expired\r\n$1\r\nk\r\n");
}

#[test]
fn a_waiter_that_hangs_up_takes_no_element() {
    let server = Server::start(&[]);
    let mut waiter = server.connect();
    waiter.send("PING\r\nBLPOP q 0\r\n").expect("+PONG\r\n").0.shutdown(Shutdown::Write).unwrap();
    waiter.expect_end();
    server.connect().send("RPUSH q job\r\nLLEN q\r\n").expect(":1\r\n:1\r\n");
}

#[test]
fn a_waiter_that_hangs_up_before_it_is_read_takes_no_element() {
    let mut config = ruddle_server::Config::default();
    for (name, value) in [("port", "auto"), ("bind", "127.0.0.1"), ("save", "")] {
        config.set(name, value).unwrap();
    }
    // The server is not running yet, so its first turn finds all of this at once.
    let mut server = ruddle_server::Server::bind(config).unwrap();
    let [mut waiter, mut producer] =
        [(); 2].map(|()| Client(TcpStream::connect(server.addresses()[0]).unwrap()));
    waiter.send("BLPOP q 0\r\n").0.shutdown(Shutdown::Write).unwrap();
    producer.send("RPUSH q job\r\nLLEN q\r\nSHUTDOWN\r\n");
    server.run().unwrap();
    producer.expect(":1\r\n:1\r\n");
}

#[test]
fn ten_thousand_connections_and_not_one_more() {
    let allowed = rlimit::increase_nofile_limit(10_100).unwrap();
    assert!(allowed >= 10_100, "this test needs 10,100 open files, and the limit is {allowed}");
    let server = Server::start(&[]);
    let join = |_| {
        let mut client = server.connect();
        client.send("PING\r\n").expect("+PONG\r\n");
        client
    };
    let mut clients: Vec<_> = (0..10_000).map(join).collect();
    server.connect().expect("-ERR max number of clients reached\r\n").expect_end();
    for (count, client) in (1..).zip(&mut clients) {
        client.send("INCR n\r\n").expect(&format!(":{count}\r\n"));
    }
}

#[test]
fn shutdown_ends_the_program() {
    let mut server = Server::start(&[]);
    server.connect().send("SHUTDOWN NOSAVE\r\n").expect_end();
    assert!(server.wait().success());
}

#[test]
fn a_port_in_use_is_a_clear_error() {
    let server = Server::start(&[]);
    let port = server.address.port().to_string();
    let message = Server::refusal(folder().path(), &["--port", &port]);
    assert!(message.contains(&format!("cannot listen on \"127.0.0.1\", port {port}")), "{message}");
}

/// Asks until the server is inside a script that has passed its threshold.
fn wait_until_busy(client: &mut Client) {
    wait_until("the server is busy", || client.call("PING").contains("BUSY"));
}

#[test]
fn a_long_script_is_killed_and_its_client_loses_nothing() {
    let server = Server::start(&["--busy-reply-threshold", "1"]);
    let mut runner = server.connect();
    runner.send("ECHO a\r\nEVAL \"while true do end\" 0\r\nECHO b\r\nEC");
    let mut other = server.connect();
    wait_until_busy(&mut other);
    runner.send("HO c\r\n");
    server.connect().send("QUIT\r\n").expect("+OK\r\n");
    other.send("SCRIPT KILL\r\n").expect("+OK\r\n");
    runner.expect("$1\r\na\r\n-ERR Script killed by user with SCRIPT KILL... script: 694a5fe1ddb97a4c6a1bf299d9537c7d3d0f84e7, ");
    runner.expect("on @user_script:1.\r\n$1\r\nb\r\n$1\r\nc\r\n");
}

#[test]
fn a_long_script_outlives_its_client_and_a_shutdown_keeps_none_of_it() {
    let (folder, flags) = (folder(), ["--busy-reply-threshold", "1", "--appendonly", "yes"]);
    let mut server = Server::open(folder.path(), &flags);
    let (mut runner, mut other) = (server.connect(), server.connect());
    runner.send("SET k before\r\n").expect("+OK\r\n");
    runner.send("EVAL \"redis.call('SET', 'k', 'during') while true do end\" 0\r\n");
    wait_until_busy(&mut other);
    drop(runner);
    other.send("SCRIPT KILL\r\nSHUTDOWN NOSAVE\r\n").expect("-UNKILLABLE");
    assert!(server.wait().success());
    assert_eq!(Server::open(folder.path(), &flags).call("GET k"), r#""before""#);
}
