//! What a replica does and refuses, and changing roles.

use super::{converge, group};

#[test]
fn each_side_reports_its_role() {
    group(1, "").run(
        r#"a SET k v; WAIT 1 0 => OK; 1
        a ROLE => ["master", 87, [["10.0.0.2", "6379", "87"]]]
        b ROLE => ["slave", "a", 6379, "connected", 87]
        a info slave0 => ip=10.0.0.2,port=6379,state=online,offset=87,lag=0
        b HELLO 2 => […"role", "replica"…]
        a CLIENT LIST TYPE replica => "id=…flags=S …
        b CLIENT LIST TYPE master => "id=…flags=M …
        b REPLICAOF A 6379 => OK Already connected to specified master
        b REPLICAOF a 65536 => (error) ERR Invalid master port
        b REPLICAOF "a\nb" 1 => (error) ERR Invalid master host
        b REPLICAOF nowhere 1 => OK
        b info master_link_error => no such host
        b GET k => "v""#,
    );
}

#[test]
fn a_replica_refuses_writes_and_may_refuse_stale_reads() {
    group(1, "").run(
        r##"b SET k v => (error) READONLY You can't write against a read only replica.
        b EVAL "return redis.call('SET', 'k', 1)" 0 => (error) READONLY…
        b DEBUG POPULATE 1 => (error) READONLY…
        b CONFIG SET replica-read-only no; SET own 1 => OK; OK
        b SET clash x => OK
        a INCR clash; LPUSH own 1; SET after 1 => 1; 1; OK
        b MGET clash after => ["x", "1"]
        !kill a
        b GET own => "1"
        b CONFIG SET replica-serve-stale-data no; GET own => OK; (error) MASTERDOWN…
        b EVAL "#!lua flags=allow-stale,no-writes\nreturn 1" 0 => 1
        b REPLICAOF NO ONE; GET own => OK; "1""##,
    );
}

#[test]
fn a_replica_hides_what_has_expired_until_its_primary_deletes_it() {
    group(1, "").run(
        r#"a SET k v PX 200; HSET h gone 1 kept 2; HPEXPIRE h 200 FIELDS 1 gone => OK; 2; [1]
        !freeze a
        +1000ms
        b GET k; TTL k; MGET k; KEYS k; SCAN 0; DBSIZE => nil; -2; [nil]; []; ["0", ["h"]]; 2
        b HGETALL h; HGET h gone => ["kept", "2"]; nil
        !thaw a
        b DBSIZE; HLEN h => 1; 1
        a SET k v PX 200 => OK
        !kill a
        +1000ms
        b DBSIZE; REPLICAOF NO ONE => 2; OK
        b DBSIZE => 1"#,
    );
}

#[test]
fn a_writable_replica_expires_its_own_keys_and_only_those() {
    group(1, "replica-read-only no").run(
        r#"b MSET own 1 kept 1 taken 1; PEXPIRE own 200; PEXPIRE kept 200 => OK; 1; 1
        b PEXPIRE taken 200; PERSIST kept; SET later 1 PX 200; PEXPIRE later 5000 => 1; 1; OK; 1
        a SET taken 2 PX 300 => OK
        !freeze a
        +1000ms
        b info expired_keys => 1
        b DBSIZE => 3
        +5000ms
        b DBSIZE => 2"#,
    );
}

#[test]
fn a_read_changes_nothing_on_a_replica() {
    let mut world = group(1, "");
    world.run("a PFADD seen x y => 1\n b PFCOUNT seen => 2");
    converge(&mut world, 0);
}

#[test]
fn a_replica_evicts_only_what_its_primary_does() {
    let mut world = group(1, "maxmemory-policy allkeys-lru");
    world.run(
        r#"b CONFIG SET maxmemory 1 => OK
        a DEBUG POPULATE 500 key 1000 => OK
        b DBSIZE => 500
        a CONFIG SET maxmemory 300kb => OK"#,
    );
    converge(&mut world, 0);
    assert_ne!(world.call(1, "DBSIZE").to_string(), "500");
}

#[test]
fn messages_events_and_invalidations_reach_the_clients_of_a_replica() {
    group(1, "notify-keyspace-events KA").run(
        r#"b/ear SUBSCRIBE news __keyspace@0__:k => …
        b/cache HELLO 3; CLIENT TRACKING ON; GET k => …OK; nil
        a PUBLISH news hello; SET k v => 0; OK
        b/ear => ["message", "news", "hello"]; ["message", "__keyspace@0__:k", "set"]
        b/cache => >["invalidate", ["k"]]
        b/cache GET k => "v"
        b/watcher WATCH k => OK
        !kill a
        !start a
        +1100ms
        b/cache => >["invalidate", nil]
        b/watcher MULTI; GET k; EXEC => OK; QUEUED; nil"#,
    );
}

#[test]
fn stepping_down_ends_what_waits() {
    group(1, "").run(
        r#"a/pop BLPOP q 0 =>
        a/wait WAIT 2 0 =>
        b REPLICAOF NO ONE => OK
        a REPLICAOF b 6379 => OK
        a/pop => (error) UNBLOCKED …; closed
        a/wait => (error) UNBLOCKED …; closed"#,
    );
}

#[test]
fn a_pause_holds_the_stream_still_at_either_end() {
    group(1, "repl-ping-replica-period 1").run(
        r#"a CLIENT PAUSE 3000 WRITE => OK
        +2900ms
        a info master_repl_offset => 0
        +200ms
        b CLIENT PAUSE 1000 WRITE => OK
        a SET k v => OK
        b GET k => nil
        +1000ms
        b GET k => "v""#,
    );
}

#[test]
fn failover_changes_places_with_no_full_sync_and_no_lost_write() {
    let mut world = group(2, "");
    world.run(
        r#"!freeze b
        a SET k 1; FAILOVER TO 10.0.0.2 6379 => OK; OK
        a/late SET k 2 =>
        a info master_failover_state => waiting-for-sync
        !thaw b
        a/late => (error) READONLY…
        a info master_failover_state => no-failover
        b GET k; SET k 3 => "1"; OK
        +1100ms
        b info sync_full => 0
        c GET k => "3""#,
    );
    converge(&mut world, 1);
}

#[test]
fn a_failover_that_cannot_end_gives_the_writes_back() {
    group(1, "").run(
        r#"b FAILOVER => (error) ERR FAILOVER is not valid when server is a replica.
        a FAILOVER TO 10.0.0.9 6379 => (error) ERR FAILOVER target HOST and PORT is not a replica.
        !freeze b
        a SET k 1; FAILOVER TIMEOUT 300; SET k 2 => OK; OK
        +300ms
        a => OK
        a FAILOVER TO 10.0.0.2 6379 TIMEOUT 100 FORCE => OK
        a/late SET k 3 =>
        +100ms
        a info master_failover_state => failover-in-progress
        a FAILOVER ABORT => OK
        a/late => OK
        a info role => master"#,
    );
}
