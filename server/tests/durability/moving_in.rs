//! Snapshots of a Redis that is newer than any at hand, and of one with modules.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use crate::support::{Server, folder, wait_until};

/// RediSearch's record of its dictionaries, which are none, a string, and a hash with a template.
const SNAPSHOT: &[u8] = b"REDIS0015\
    \xf7\x81\xb1\xc7\x6d\xca\x97\xb4\xd0\x01\x02\x01\0\
    \xf2\0\x01\x04name\xfe\0\0\x01k\x01v\x20\x01h\0\x03Ada\
    \xf7\x81\xb1\xc7\x6d\xca\x97\xb4\xd0\x01\x02\x02\x02\0\0\
    \xff\0\0\0\0\0\0\0\0";

fn has_all(server: &Server) -> bool {
    [server.call("GET k"), server.call("HGET h name")] == [r#""v""#, r#""Ada""#]
}

#[test]
fn it_is_loaded_from_a_file() {
    let folder = folder();
    fs::write(folder.path().join("dump.rdb"), SNAPSHOT).unwrap();
    assert!(has_all(&Server::open(folder.path(), &[])));
}

#[test]
fn it_is_taken_from_a_primary() {
    let primary = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = primary.local_addr().unwrap().port().to_string();
    let replica = Server::start(&["--replicaof", "127.0.0.1", &port]);
    let mut link = primary.accept().unwrap().0;
    for line in BufReader::new(link.try_clone().unwrap()).lines() {
        match &*line.unwrap() {
            "PING" => link.write_all(b"+PONG\r\n").unwrap(),
            "REPLCONF" => link.write_all(b"+OK\r\n").unwrap(),
            "PSYNC" => break,
            _ => {}
        }
    }
    let head = format!("+FULLRESYNC {} 0\r\n${}\r\n", "a".repeat(40), SNAPSHOT.len());
    link.write_all(&[head.as_bytes(), SNAPSHOT].concat()).unwrap();
    wait_until("the replica has the data", || has_all(&replica));
}
