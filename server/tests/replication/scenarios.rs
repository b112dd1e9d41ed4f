//! What must hold whichever software is the primary, and whichever the replica.

use std::net::TcpListener;

use crate::relay::Relay;
use crate::support::wait_until;
use crate::{Node, Software, certificates, info_field, sample};

pub type Pair = [Software; 2];

/// All that both can hold.
fn fill(primary: &Node, pair: Pair, is_for_snapshot: bool) {
    sample::add_portable(primary);
    if !pair.contains(&Software::Redis62) {
        sample::add_function(primary);
    }
    if !(pair.contains(&Software::Redis62) || is_for_snapshot && pair[1] == Software::Valkey) {
        sample::add_field_ttls(primary);
    }
    if pair == [Software::Ruddle; 2] {
        sample::add_bloom_filter(primary);
    }
}

fn linked(pair: Pair, flags: &[&str]) -> [Node; 2] {
    let [primary, replica] = pair.map(|software| software.start(flags));
    replica.follow(primary.port());
    replica.catch_up_with(&primary);
    [primary, replica]
}

pub fn every_type_arrives(pair: Pair) {
    // Redis sends a snapshot with an end mark in the one case, and by its length in the other.
    for is_diskless in ["yes", "no"] {
        let [primary, replica] = pair.map(|it| it.start(&["--repl-diskless-sync", is_diskless]));
        fill(&primary, pair, true);
        replica.run("SET stale 1");
        replica.follow(primary.port());
        replica.assert_copies(&primary);

        primary.run("FLUSHALL");
        fill(&primary, pair, false);
        primary.run(
            "SPOP large-set 7; INCRBYFLOAT float 0.1; SET brief 1 PX 1; SETEX lasting 99999 1; \
             XADD stream * c 5; XAUTOCLAIM stream workers bob 0 0; BLMOVE list moved LEFT LEFT 0; \
             MULTI; INCR tiny; SELECT 2; INCR tiny; EXEC; SELECT 0; \
             EVAL \"redis.call('SET', 'drawn', redis.call('SPOP', 'set'))\" 0",
        );
        wait_until("the key expires", || primary.call("EXISTS brief") == "0");
        replica.assert_copies(&primary);
        assert_eq!(replica.call("DBSIZE"), primary.call("DBSIZE"));
        assert_eq!(primary.syncs(), ["1", "0"]);
    }
}

pub fn a_cut_link_resumes(pair: Pair) {
    let [primary, replica] = pair.map(|software| software.start(&[]));
    let relay = Relay::to(primary.address);
    replica.follow(relay.port);
    replica.catch_up_with(&primary);
    primary.run("SELECT 2; SET before 1");
    replica.catch_up_with(&primary);
    relay.cut();
    replica.wait_for("master_link_status", "down");
    primary.run("SELECT 2; INCR before");
    fill(&primary, pair, false);
    relay.mend();
    replica.assert_copies(&primary);
    assert_eq!(primary.syncs(), ["1", "1"]);
}

/// This is how one moves from the first to the second, and back.
pub fn failover_changes_places_and_back(pair: Pair) {
    let [mut primary, mut replica] = linked(pair, &[]);
    fill(&primary, pair, false);
    for _ in 0..2 {
        primary.wait_for("slave0", "state=online");
        primary.run(&format!("INCR moves; FAILOVER TO 127.0.0.1 {}", replica.port()));
        replica.wait_for("role", "master");
        (primary, replica) = (replica, primary);
        primary.run("INCR moves");
        replica.assert_copies(&primary);
    }
    assert_eq!(replica.call("GET moves"), r#""4""#);
    assert_eq!([primary.syncs(), replica.syncs()], [["1", "1"], ["0", "1"]]);
}

pub fn wait_and_waitaof_count_the_replica(pair: Pair) {
    let [primary, replica] = linked(pair, &["--appendonly", "yes", "--appendfsync", "always"]);
    let mut client = primary.connect();
    client.run("SET k 1");
    assert_eq!([client.call("WAIT 1 0"), client.call("WAITAOF 1 1 0")], ["1", "[1, 1]"]);
    assert_eq!(replica.call("GET k"), r#""1""#);
    replica.signal("STOP");
    client.run("SET k 2");
    assert_eq!(client.call("WAIT 1 50"), "0");
}

/// The primary is Ruddle.
pub fn a_reply_waits_for_the_replica(software: Software) {
    let [primary, replica] = linked([Software::Ruddle, software], &[]);
    primary.run("CONFIG SET min-replicas-to-ack 1 min-replicas-ack-timeout 60000");
    let mut writer = primary.connect();
    for count in 1..=50 {
        writer.run("INCR k");
        assert_eq!(replica.call("GET k"), format!(r#""{count}""#));
    }
    replica.signal("STOP");
    primary.run("CONFIG SET min-replicas-ack-timeout 50");
    assert!(writer.call("INCR k").starts_with("(error) NOREPLICAS Not enough replicas ack"));
    primary.run("CONFIG SET min-replicas-ack-timeout 60000");
    writer.send(&"INCR k\r\n".repeat(1000));
    replica.signal("CONT");
    writer.expect(&(52..1052).map(|count| format!(":{count}\r\n")).collect::<String>());

    drop(primary);
    replica.run("REPLICAOF NO ONE");
    assert_eq!(replica.call("GET k"), r#""1051""#);
}

pub fn a_replica_logs_in_over_tls(pair: Pair) {
    let (_authority, files) = certificates();
    let files: Vec<_> = files.iter().map(String::as_str).collect();
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let primary = pair[0].start(&[&files[..], &["--tls-port", &port.to_string()]].concat());
    let replica = pair[1].start(&[&files[..], &["--tls-replication", "yes"]].concat());
    let mut admin = primary.connect();
    admin.run("ACL SETUSER copier on >secret +psync +replconf +ping");
    admin.run("SET k 1");
    admin.run("CONFIG SET requirepass other");

    replica.run("CONFIG SET masteruser copier masterauth wrong");
    replica.follow(port);
    wait_until("the login is refused", || admin.call("ACL LOG").contains("copier"));
    assert_eq!(info_field(&admin.call("INFO"), "connected_slaves"), "0");
    replica.run("CONFIG SET masterauth secret");
    replica.wait_for("master_link_status", "up");
    admin.run("SETRANGE k 3000000 x");
    wait_until("the write arrives", || replica.call("STRLEN k") == "3000001");
    assert_eq!(info_field(&admin.call("INFO"), "sync_full"), "1");
}
