//! Ruddle at both ends.

use crate::Software::Ruddle;
use crate::{certificates, sample, scenarios};

#[test]
fn every_type_arrives() {
    scenarios::every_type_arrives([Ruddle; 2]);
}

#[test]
fn a_cut_link_resumes() {
    scenarios::a_cut_link_resumes([Ruddle; 2]);
}

#[test]
fn failover_changes_places_and_back() {
    scenarios::failover_changes_places_and_back([Ruddle; 2]);
}

#[test]
fn wait_and_waitaof_count_the_replica() {
    scenarios::wait_and_waitaof_count_the_replica([Ruddle; 2]);
}

#[test]
fn a_reply_waits_for_the_replica() {
    scenarios::a_reply_waits_for_the_replica(Ruddle);
}

#[test]
fn a_replica_logs_in_over_tls() {
    scenarios::a_replica_logs_in_over_tls([Ruddle; 2]);
}

#[test]
fn a_primary_of_another_authority_is_not_followed() {
    let [ours, theirs] = [(); 2].map(|()| certificates());
    let start = |files: &[String], more: [&str; 2]| {
        Ruddle.start(&files.iter().map(String::as_str).chain(more).collect::<Vec<_>>())
    };
    let primary = start(&theirs.1, ["--tls-port", "auto"]);
    let replica = start(&ours.1, ["--tls-replication", "yes"]);
    let port = primary.call("CONFIG GET tls-port");
    replica.follow(port.split('"').nth(3).unwrap().parse().unwrap());
    replica.wait_for("master_link_error", "certificate");
    assert_eq!(primary.syncs(), ["0", "0"]);
}

#[test]
fn a_replica_resumes_after_a_clean_restart_and_recovers_from_a_crash() {
    for storage in [["--appendonly", "yes"], ["--appendonly=no", "--save=3600 1"]] {
        let primary = Ruddle.start(&[]);
        let port = primary.port().to_string();
        let flags = [&storage[..], &["--replicaof", "127.0.0.1", &port]].concat();
        sample::add_everything(&primary);
        let replica = Ruddle.start(&flags);
        replica.catch_up_with(&primary);
        let folder = replica.shut_down();

        primary.run("SELECT 3; SADD elsewhere b");
        let replica = Ruddle.start_in(folder, &flags);
        replica.assert_copies(&primary);
        assert_eq!(primary.syncs(), ["1", "1"], "{storage:?}");

        primary.run("APPEND text !");
        replica.catch_up_with(&primary);
        replica.server.kill();
        Ruddle.start_in(replica.folder, &flags).assert_copies(&primary);
    }
}

#[test]
fn a_large_snapshot_and_the_writes_beside_it_pass_down_a_chain() {
    let [primary, middle, last] =
        [(); 3].map(|()| Ruddle.start(&["--enable-debug-command", "yes"]));
    primary.run("CONFIG SET rdbcompression no; DEBUG POPULATE 20000 key 1000");
    last.follow(middle.port());
    middle.follow(primary.port());
    let (mut writer, mut count) = (primary.connect(), 0);
    crate::wait_until("the chain is up", || {
        count += 7;
        writer.run(&format!("APPEND key:{} x", count % 20_000));
        last.call("EXISTS key:0") == "1"
    });
    last.catch_up_with(&primary);
    assert_eq!(last.call("DEBUG DIGEST"), primary.call("DEBUG DIGEST"));
}
