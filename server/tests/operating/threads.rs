//! What is particular to `io-threads`. The suite `threads` runs the other tests with them on.

use std::io::Write;
use std::thread;

use crate::support::{Server, wait_until};

fn start(flags: &[&str]) -> Server {
    Server::start(&[&["--io-threads", "4"], flags].concat())
}

#[test]
fn clients_take_turns_among_the_threads() {
    let server = start(&[]);
    let mut clients = [(); 4].map(|()| server.connect());
    for (client, number) in clients.iter_mut().zip([1, 2, 3, 1]) {
        assert!(client.call("CLIENT INFO").contains(&format!(" io-thread={number} ")));
    }
    assert!(server.call("INFO server").contains("io_threads_active:1"));
    assert!(server.call("CONFIG SET io-threads 2").contains("immutable"));
}

#[test]
fn deep_pipelines_keep_their_order_past_every_window() {
    let server = start(&[]);
    let value = "v".repeat(20_000);
    assert_eq!(server.call(&format!("SET large {value}")), "OK");
    thread::scope(|scope| {
        for key in 0..6 {
            let (mut client, value) = (server.connect(), &value);
            scope.spawn(move || {
                let round = format!("INCR {key}\r\nECHO {value}\r\nGET large\r\n");
                client.send(&round.repeat(200)).send("QUIT\r\n");
                for count in 1..=200 {
                    client
                        .expect(&format!(":{count}\r\n$20000\r\n{value}\r\n$20000\r\n{value}\r\n"));
                }
                client.expect("+OK\r\n").expect_end();
            });
        }
    });
}

#[test]
fn a_hang_up_comes_before_a_later_push_on_another_thread() {
    let server = start(&[]);
    let mut producer = server.connect();
    for count in 1..=100 {
        let mut waiter = server.connect();
        waiter.send(&format!("PING\r\nBLPOP q{count} 0\r\n")).expect("+PONG\r\n");
        drop(waiter);
        producer.send(&format!("RPUSH q{count} job\r\nDBSIZE\r\n"));
        producer.expect(&format!(":1\r\n:{count}\r\n"));
    }
}

#[test]
fn a_client_whose_script_is_busy_is_not_read_without_end() {
    let server = start(&["--busy-reply-threshold", "1"]);
    let (mut runner, mut other) = (server.connect(), server.connect());
    runner.send("EVAL \"while true do end\" 0\r\n");
    wait_until("the server is busy", || other.call("PING").contains("BUSY"));
    runner.0.set_nonblocking(true).unwrap();
    let (blank_lines, mut sent) = (vec![b'\n'; 1 << 20], 0);
    for _ in 0..200 {
        sent += runner.0.write(&blank_lines).unwrap_or(0);
        other.call("PING");
    }
    assert!(sent < 64 << 20, "{sent}");
    assert_eq!(other.call("SCRIPT KILL"), "OK");
    runner.0.set_nonblocking(false).unwrap();
    runner.expect("-ERR Script killed");
}

#[cfg(target_os = "linux")]
#[test]
fn idle_threads_sleep() {
    use std::{fs, time::Duration};

    let server = start(&[]);
    let mut clients = [(); 3].map(|()| server.connect());
    clients.iter_mut().for_each(|client| _ = client.run("PING"));
    // A thread's status counts the times that it has slept, and says whether it does now.
    let statuses = || -> Vec<String> {
        let tasks = fs::read_dir(format!("/proc/{}/task", server.process.id())).unwrap();
        let all =
            tasks.filter_map(|task| fs::read_to_string(task.ok()?.path().join("status")).ok());
        all.filter(|status| status.contains("ruddle-io-")).collect()
    };
    wait_until("they all sleep on", || {
        let before = statuses();
        thread::sleep(Duration::from_millis(200));
        before.len() == 3
            && before.iter().all(|status| status.contains("sleeping"))
            && statuses() == before
    });
}
