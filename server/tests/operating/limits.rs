//! Each limit, against a server that the system lets have little memory.

use std::io::{self, Read, Write};
use std::process::Command;

use crate::support::{Client, PROGRAM, Server, wait_until};

const MEGABYTE: usize = 1 << 20;
/// Less than any of these tests would take, were its limit not enforced.
const MEMORY_CAP: &str = "ulimit -d 500000";

fn start_under(caps: &str, flags: &[&str]) -> Server {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{caps} && ulimit -t 60 && exec \"$0\" \"$@\""), PROGRAM]);
    let flags = [&["--save", ""], flags].concat();
    Server::spawn(shell, env!("CARGO_TARGET_TMPDIR").as_ref(), &flags).once_ready()
}

fn start(flags: &[&str]) -> Server {
    start_under(MEMORY_CAP, flags)
}

fn info(client: &mut Client, field: &str) -> usize {
    let text = client.call("INFO");
    let value = text.split_once(&format!("{field}:")).unwrap().1;
    value[..value.find(|letter: char| !letter.is_ascii_digit()).unwrap()].parse().unwrap()
}

/// Sends `chunk` until the server hangs up, which it must do within a gigabyte.
fn flood(client: &mut Client, chunk: &str) {
    let mut writes = (0..(1 << 30) / chunk.len()).map(|_| client.0.write_all(chunk.as_bytes()));
    assert!(writes.any(|written| written.is_err()));
}

fn bulk(len: usize) -> String {
    format!("${len}\r\n{}\r\n", "x".repeat(len))
}

#[test]
fn a_length_past_a_limit_is_refused_before_its_bytes() {
    let server = start(&[]);
    let endless = "1".repeat(64 * 1024 + 1);
    for (request, cause) in [
        ("*2\r\n$3\r\nGET\r\n$536870913\r\n", "invalid bulk length"),
        ("*1\r\n$-2\r\n", "invalid bulk length"),
        ("*2147483648\r\n", "invalid multibulk length"),
        (&endless, "too big inline request"),
        (&format!("*{}", &endless[1..]), "too big mbulk count string"),
        (&format!("*1\r\n${}", &endless[1..]), "too big bulk count string"),
    ] {
        let error = format!("-ERR Protocol error: {cause}\r\n");
        server.connect().send(request).expect(&error).expect_end();
    }
    assert!(server.call("SETRANGE k 536870912 x").contains("maximum allowed size"));
    assert!(server.call("SETBIT k 4294967296 1").contains("out of range"));
    server.connect().run("CONFIG SET proto-max-bulk-len 1mb");
    server.connect().send("*1\r\n$1048577\r\n").expect("-ERR Protocol error: invalid bulk");
}

#[test]
fn a_length_within_the_limits_reserves_nothing() {
    let server = start(&[]);
    let mut clients = [(); 20].map(|()| server.connect());
    for client in &mut clients {
        client.send("PING\r\n*2147483647\r\n$536870912\r\nx").expect("+PONG\r\n");
    }
    assert!(info(&mut server.connect(), "mem_clients_normal") < MEGABYTE);
}

#[test]
fn input_cannot_pile_up_in_a_request_a_transaction_or_behind_a_wait() {
    let server = start(&["--client-query-buffer-limit", "1mb"]);
    let (word, mut other) = (bulk(60_000), server.connect());
    let request = format!("*2\r\n$4\r\nECHO\r\n{word}");
    for (opening, chunk) in
        [("*2000000000\r\n", &word), ("MULTI\r\n", &request), ("BLPOP q 0\r\n", &request)]
    {
        flood(server.connect().send(opening), chunk);
    }
    assert_eq!(info(&mut other, "client_query_buffer_limit_disconnections"), 3);
}

#[test]
fn unfinished_requests_count_against_the_memory_of_all_clients() {
    let server = start(&["--maxmemory-clients", "8mb"]);
    let mut other = server.connect();
    flood(server.connect().send("*2000000000\r\n"), &bulk(60_000));
    assert_eq!(info(&mut other, "evicted_clients"), 1);
}

#[test]
fn a_reply_past_the_output_limit_is_never_built() {
    let server = start(&["--client-output-buffer-limit", "normal 8mb 0 0"]);
    server.connect().run("SETRANGE k 1048575 x");
    server.connect().send(&format!("MGET{}\r\n", " k".repeat(2000))).expect_end();
    server.connect().send(&format!("MULTI\r\n{}EXEC\r\n", "GET k\r\n".repeat(2000)));
    let mut other = server.connect();
    wait_until("both close", || info(&mut other, "output_buffer_limit_disconnections") == 2);
}

#[test]
fn a_reader_may_ask_for_more_than_memory_holds() {
    let (server, count) = (start(&[]), 600);
    let (mut slow, mut other) = (server.connect(), server.connect());
    other.run("SETRANGE k 1048575 x");
    slow.send(&"GET k\r\n".repeat(count)).0.shutdown(std::net::Shutdown::Write).unwrap();
    wait_until("it is behind", || info(&mut other, "keyspace_hits") >= 64);
    let received = io::copy(&mut slow.0, &mut io::sink()).unwrap();
    assert_eq!(received as usize, count * bulk(MEGABYTE).len());
}

#[test]
fn a_stalled_subscriber_is_dropped_and_the_others_miss_nothing() {
    let server = start(&[]);
    let [mut stalled, mut reader, mut publisher] = [(); 3].map(|()| server.connect());
    for subscriber in [&mut stalled, &mut reader] {
        subscriber.run("SUBSCRIBE c");
    }
    let payload = bulk(MEGABYTE);
    let request = format!("*3\r\n$7\r\nPUBLISH\r\n$1\r\nc\r\n{payload}");
    let message = format!("*3\r\n$7\r\nmessage\r\n$1\r\nc\r\n{payload}");
    for _ in 0..80 {
        publisher.send(&request).0.read_exact(&mut [0; 4]).unwrap();
        reader.expect(&message);
    }
    assert_eq!(publisher.call("PUBLISH c last"), "1");
    server.wait_for_line("over client-output-buffer-limit");
}

#[test]
fn few_descriptors_lower_maxclients() {
    let server = start_under(&format!("{MEMORY_CAP} && ulimit -n 100"), &[]);
    let mut first = server.connect();
    let max_clients = info(&mut first, "maxclients");
    assert!((10..100).contains(&max_clients));
    let mut others: Vec<_> = (1..max_clients).map(|_| server.connect()).collect();
    others.iter_mut().for_each(|client| assert_eq!(client.call("PING"), "PONG"));
    server.connect().expect("-ERR max number of clients reached\r\n").expect_end();
    assert!(first.call("CONFIG SET maxclients 1000").contains("CONFIG SET failed"));
}

#[test]
fn running_out_of_descriptors_harms_only_newcomers() {
    let server = start(&[]);
    let mut first = server.connect();
    first.run("PING");
    let process = server.process.id() as i32;
    let allow = |count| rlimit::prlimit(process, rlimit::Resource::NOFILE, Some((count, 64)), None);

    allow(3).unwrap();
    let mut waiting = server.connect();
    server.wait_for_line("Cannot accept connections for now");
    assert_eq!(first.call("PING"), "PONG");
    allow(64).unwrap();
    assert_eq!(waiting.call("PING"), "PONG");

    // The last few are kept for the data files.
    let _crowd: Vec<_> = (0..64).map(|_| server.connect()).collect();
    server.connect().expect("-ERR max number of clients reached\r\n").expect_end();
    assert_eq!(first.call("PING"), "PONG");
}

#[test]
fn an_idle_client_is_closed() {
    start(&["--timeout", "1"]).connect().expect_end();
}
