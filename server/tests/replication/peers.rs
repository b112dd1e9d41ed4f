//! Redis or Valkey at one end. Random commands are in `differential/replicating.rs`.

use std::process::Command;

use crate::Software::{Redis, Redis62, Redis74, Ruddle, Valkey};
use crate::sample;
use crate::scenarios::{self, Pair};
use crate::support::{folder, wait_until};

const PAIRS: [Pair; 4] = [[Ruddle, Redis], [Redis, Ruddle], [Ruddle, Valkey], [Valkey, Ruddle]];

/// Side by side, since the other servers do most of their replication once a second.
fn with_each(pairs: &[Pair], scenario: fn(Pair)) {
    std::thread::scope(|scope| {
        for &pair in pairs {
            let thread = std::thread::Builder::new().name(format!("{pair:?}"));
            thread.spawn_scoped(scope, move || scenario(pair)).unwrap();
        }
    });
}

#[test]
#[ignore = "needs the reference servers"]
fn every_type_arrives() {
    let older = [[Redis62, Ruddle], [Redis74, Ruddle], [Ruddle, Redis74]];
    with_each(&[&PAIRS[..], &older].concat(), scenarios::every_type_arrives);
}

#[test]
#[ignore = "needs the reference servers"]
fn a_cut_link_resumes() {
    with_each(&PAIRS, scenarios::a_cut_link_resumes);
}

#[test]
#[ignore = "needs the reference servers"]
fn failover_changes_places_and_back() {
    with_each(&PAIRS, scenarios::failover_changes_places_and_back);
}

#[test]
#[ignore = "needs the reference servers"]
fn wait_and_waitaof_count_the_replica() {
    with_each(&PAIRS, scenarios::wait_and_waitaof_count_the_replica);
}

#[test]
#[ignore = "needs the reference servers"]
fn a_reply_waits_for_the_replica() {
    [Redis, Valkey].into_iter().for_each(scenarios::a_reply_waits_for_the_replica);
}

#[test]
#[ignore = "needs the reference servers"]
fn a_replica_logs_in_over_tls() {
    with_each(&PAIRS, scenarios::a_replica_logs_in_over_tls);
}

#[test]
#[ignore = "needs the reference servers"]
fn a_replica_that_could_not_load_the_data_is_told_why_and_lives() {
    with_each(&[[Ruddle, Redis], [Ruddle, Valkey]], |pair| {
        let [primary, replica] = pair.map(|software| software.start(&[]));
        let old = include_str!("../../../core/tests/filter-of-0.1.0.txt");
        primary.run(&format!("RESTORE seen 0 {old}; SET k 1"));
        replica.follow(primary.port());
        replica.wait_for_line("the data has Bloom filters");
        primary.run("DEL seen");
        replica.assert_copies(&primary);

        primary.run(&format!("RESTORE seen 0 {old}; SET k 2"));
        replica.wait_for("master_link_status", "down");
        assert_eq!(replica.call("GET k"), r#""1""#);
        primary.run("DEL seen");
        replica.assert_copies(&primary);
    });
}

#[test]
#[ignore = "needs the reference servers"]
fn what_came_with_redis_8_arrives_whole_and_as_it_is_written() {
    with_each(&[[Ruddle, Redis], [Redis, Ruddle], [Ruddle, Ruddle]], |pair| {
        let [primary, replica] = pair.map(|software| software.start(&[]));
        sample::add_newest(&primary);
        replica.follow(primary.port());
        replica.assert_copies(&primary);
        primary.run("FLUSHALL");
        sample::add_newest(&primary);
        replica.assert_copies(&primary);
        assert_eq!(primary.info("sync_full"), "1");
    });
}

#[test]
#[ignore = "needs the reference servers"]
fn an_older_replica_is_dropped_before_it_can_miss_a_write() {
    with_each(&[[Ruddle, Redis74], [Ruddle, Valkey]], |pair| {
        let [primary, replica] = pair.map(|software| software.start(&[]));
        replica.follow(primary.port());
        primary.run("INCREX k EX 9999");
        replica.assert_copies(&primary);
        primary.run("XADD s IDMP p m * f v; INCREX k");
        replica.wait_for_line("came with Redis 8");
        assert_eq!(replica.call("GET k"), r#""1""#);
        primary.run("DEL s");
        replica.assert_copies(&primary);
    });
}

#[test]
#[ignore = "needs the reference servers"]
fn a_command_that_ruddle_lacks_stops_the_replica_with_its_data_whole() {
    let (primary, replica) =
        (Redis.start(&["--rename-command", "INCR", "TALLY"]), Ruddle.start(&[]));
    replica.follow(primary.port());
    primary.run("SET k 1");
    replica.catch_up_with(&primary);
    primary.run("TALLY n; SET k 2");
    replica.wait_for("master_link_error", "TALLY");
    assert_eq!(replica.call("GET k"), r#""1""#);
    replica.follow(primary.port());
    replica.assert_copies(&primary);
}

#[test]
#[ignore = "needs the reference servers"]
fn a_chain_of_all_three_has_one_stream() {
    let chain = [Ruddle, Redis74, Ruddle, Valkey].map(|software| software.start(&[]));
    for pair in chain.windows(2) {
        pair[1].follow(pair[0].port());
        pair[1].catch_up_with(&pair[0]);
    }
    sample::add_portable(&chain[0]);
    chain[3].assert_copies(&chain[0]);
}

#[test]
#[ignore = "needs the reference servers"]
fn redis_cli_takes_a_backup() {
    let (primary, folder) = (Ruddle.start(&[]), folder());
    sample::add_everything(&primary);
    let mut backup = Command::new(Redis.program().with_file_name("redis-cli"));
    backup.args(["-h", "127.0.0.1", "-p", &primary.port().to_string(), "--rdb"]);
    assert!(backup.arg(folder.path().join("dump.rdb")).output().unwrap().status.success());
    assert_eq!(sample::contents(&Ruddle.start_in(folder, &[])), sample::contents(&primary));
    wait_until("it has left", || primary.info("connected_slaves") == "0");
}
