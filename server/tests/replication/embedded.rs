//! A database inside this program, as a replica and as a primary.

use std::time::Duration;

use ruddle_server::{Config, Connection, Database};

use crate::Software::Ruddle;
use crate::support::{folder, wait_until};
use crate::{Node, info_field};

fn following(primary: &Node) -> Config {
    let mut config = Config::default();
    config.set("replicaof", &format!("127.0.0.1 {}", primary.port())).unwrap();
    config
}

fn call(connection: &mut Connection, line: &str) -> String {
    connection.call(&line.split(' ').collect::<Vec<_>>()).unwrap().to_string()
}

#[test]
fn a_copy_follows_while_nobody_calls_and_refuses_writes() {
    let primary = Ruddle.start(&["--min-replicas-ack-timeout", "60000"]);
    primary.run("SET k 1");
    let copy = Database::in_memory(following(&primary)).unwrap();
    primary.wait_for("slave0", "state=online");
    let mut reader = copy.connect().unwrap();
    primary.run("CONFIG SET min-replicas-to-ack 1");
    for count in 2..20 {
        primary.run("INCR k");
        assert_eq!(call(&mut reader, "GET k"), format!(r#""{count}""#));
    }
    assert!(call(&mut reader, "SET k 0").starts_with("(error) READONLY"));

    call(&mut reader, "REPLICAOF NO ONE");
    assert_eq!(call(&mut reader, "INCR k"), "20");
    primary.wait_for("connected_slaves", "0");
}

#[test]
fn a_copy_hears_what_is_published() {
    let primary = Ruddle.start(&[]);
    let mut listener = Database::in_memory(following(&primary)).unwrap().connect().unwrap();
    wait_until("it is up", || {
        info_field(&call(&mut listener, "INFO replication"), "master_link_status") == "up"
    });
    call(&mut listener, "SUBSCRIBE news");
    primary.run("PUBLISH news hello");
    let heard = [(); 2].map(|()| listener.next_push(Duration::from_secs(60)).unwrap().unwrap());
    assert_eq!(heard[1].to_string(), r#">["message", "news", "hello"]"#);
}

#[test]
fn a_copy_in_a_folder_goes_on_where_it_was_closed() {
    let (primary, folder) = (Ruddle.start(&[]), folder());
    for count in 1..=3 {
        primary.run("INCR k");
        let copy = Database::open(folder.path(), following(&primary)).unwrap();
        let mut reader = copy.connect().unwrap();
        wait_until("it has the write", || call(&mut reader, "GET k") == format!(r#""{count}""#));
        copy.close().unwrap();
    }
    assert_eq!(primary.syncs(), ["1", "2"]);
}

#[test]
fn a_server_follows_a_database_until_it_is_closed() {
    let (replica, folder, mut config) = (Ruddle.start(&[]), folder(), Config::default());
    config.set("repl-diskless-sync-delay", "0").unwrap();
    // So a close that waited for an answer which it cannot hear would never end.
    config.set("shutdown-timeout", "1000000").unwrap();
    let primary = Database::open(folder.path(), config).unwrap();
    let password = primary.port_password().unwrap().unwrap();
    replica.call(&format!("CONFIG SET masterauth {password}"));
    replica.follow(primary.listen_tcp(0).unwrap().rsplit(':').next().unwrap().parse().unwrap());
    let mut writer = primary.connect().unwrap();
    call(&mut writer, "SET k 1");
    assert_eq!(call(&mut writer, "WAIT 1 0"), "1");
    call(&mut writer, "CONFIG SET min-replicas-to-ack 1 min-replicas-ack-timeout 60000");
    assert_eq!([call(&mut writer, "INCR k"), replica.call("GET k")], ["2", r#""2""#]);
    call(&mut writer, "CONFIG SET min-replicas-to-ack 0");
    call(&mut writer, "SET k 3");
    primary.close().unwrap();
    wait_until("it has the last write", || replica.call("GET k") == r#""3""#);
}
