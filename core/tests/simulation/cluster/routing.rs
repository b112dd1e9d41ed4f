//! Where requests are sent, and what is published.

use super::{add, run, three_shards};
use crate::world::World;

#[test]
fn a_request_runs_where_its_slot_is() {
    three_shards(3, "").run(
        r#"a SET bar 1; GET foo => OK; (error) MOVED 12182 10.0.0.3:6379
        a MSET {bar}1 x {bar}2 y; MGET bar foo => OK; (error) CROSSSLOT …
        a ZUNIONSTORE bar 1 foo => (error) CROSSSLOT …
        a XREAD STREAMS c 0 => (error) MOVED 7365 10.0.0.2:6379
        a CLUSTER COUNTKEYSINSLOT 5061; CLUSTER COUNTKEYSINSLOT 5060 => 3; 0
        a SET b 1; CLUSTER GETKEYSINSLOT 3300 10; DBSIZE => OK; ["b"]; 4
        a DEBUG RELOAD; CLUSTER COUNTKEYSINSLOT 5061; GET bar => OK; 3; "1"
        a FLUSHALL; SET bar 1; CLUSTER GETKEYSINSLOT 5061 10 => OK; OK; ["bar"]
        a SELECT 0; SELECT 1 => OK; (error) ERR SELECT is not allowed in cluster mode
        a MOVE bar 1 => (error) ERR MOVE is not allowed in cluster mode
        a SORT b BY w* => (error) ERR BY option of SORT denied in Cluster mode…
        a SORT b BY {b}* => []
        a REPLICAOF b 6379 => (error) ERR REPLICAOF not allowed in cluster mode.
        a info redis_mode => cluster
        a CONFIG SET requirepass secret => OK
        a/stranger GET foo => (error) NOAUTH …"#,
    );
}

#[test]
fn a_transaction_keeps_to_one_slot() {
    three_shards(3, "").run(
        r#"a MULTI; INCR bar; INCR {bar}1; EXEC => OK; QUEUED; QUEUED; [1, 1]
        a MULTI; INCR bar; INCR b; EXEC; GET bar => OK; QUEUED; QUEUED; (error) CROSSSLOT …; "1"
        a MULTI; INCR foo; EXEC => OK; (error) MOVED …; (error) EXECABORT …
        a/tx MULTI; INCR b => OK; QUEUED
        a CLUSTER DELSLOTS 3300 => OK
        a/tx EXEC; PING => (error) CLUSTERDOWN Hash slot not served; PONG"#,
    );
}

#[test]
fn a_script_cannot_reach_other_nodes() {
    three_shards(3, "").run(
        r##"a EVAL "return 1" 1 foo => (error) MOVED 12182 10.0.0.3:6379
        a EVAL "return redis.call('GET', 'foo')" 0 => (error) ERR Script attempted to access a non local key…
        a EVAL "return redis.call('INCR', 'b')" 1 bar => 1
        a EVAL "#!lua\nreturn redis.call('INCR', 'b')" 1 bar => (error) ERR Script attempted to access keys that do not hash to the same slot…
        a EVAL "#!lua flags=allow-cross-slot-keys\nreturn redis.call('INCR', 'b')" 1 bar => 2
        a EVAL "#!lua flags=no-cluster\nreturn 1" 0 => (error) ERR Can not run script on cluster…"##,
    );
}

#[test]
fn a_replica_reads_for_a_client_that_asks_it_to() {
    three_shards(6, "").run(
        r#"a SET bar 1 => OK
        d GET bar; READONLY; GET bar => (error) MOVED 5061 10.0.0.1:6379; OK; "1"
        d SET bar 2; GET foo => (error) MOVED 5061 10.0.0.1:6379; (error) MOVED 12182 10.0.0.3:6379
        d EVAL_RO "return redis.call('GET', KEYS[1])" 1 bar => "1"
        d READWRITE; GET bar => OK; (error) MOVED 5061 10.0.0.1:6379
        d CLUSTER COUNTKEYSINSLOT 5061 => 1"#,
    );
}

#[test]
fn a_blocked_client_is_redirected_when_its_slot_leaves() {
    run(
        &mut three_shards(3, ""),
        "a/waiter BLPOP bar 0 =>
        b CLUSTER SETSLOT 5061 IMPORTING $a => OK
        a CLUSTER SETSLOT 5061 MIGRATING $b => OK
        a/waiter =>
        b CLUSTER SETSLOT 5061 NODE $b => OK
        a/waiter => (error) MOVED 5061 10.0.0.2:6379",
    );
}

#[test]
fn the_cluster_is_down_while_a_slot_is_not_served() {
    three_shards(3, "").run(
        r#"a SET bar 1 => OK
        a/waiter BLPOP b 0 =>
        !kill c
        +3000ms
        a/waiter => (error) CLUSTERDOWN The cluster is down
        a GET bar; PING => (error) CLUSTERDOWN The cluster is down; PONG
        a CONFIG SET cluster-allow-reads-when-down yes; GET bar => OK; "1"
        a SET bar 2 => (error) CLUSTERDOWN The cluster is down and only accepts read commands
        a CONFIG SET cluster-require-full-coverage no; SET bar 2 => OK; OK
        !kill b
        +3000ms
        a SET bar 3 => (error) CLUSTERDOWN …"#,
    );
}

#[test]
fn a_message_reaches_every_node_and_a_shards_only_its_own() {
    run(
        &mut three_shards(6, ""),
        r#"f/far SUBSCRIBE news => ["subscribe", "news", 1]
        d/near SUBSCRIBE news; SSUBSCRIBE bar => ["subscribe", "news", 1]; ["ssubscribe", "bar", 1]
        a PUBLISH news 1; SPUBLISH bar 2 => 0; 0
        f/far => ["message", "news", "1"]
        d/near => ["message", "news", "1"]; ["smessage", "bar", "2"]
        b SPUBLISH bar 3; SSUBSCRIBE bar => (error) MOVED 5061 …; (error) MOVED 5061 …
        b CLUSTER SETSLOT 5061 IMPORTING $a; CLUSTER SETSLOT 5061 NODE $b => OK; OK
        d/near => ["sunsubscribe", "bar", 0]"#,
    );
}

#[test]
fn a_node_is_named_as_it_announces_itself() {
    run(
        &mut three_shards(3, ""),
        r#"c CONFIG SET cluster-announce-hostname c.example cluster-announce-port 7000 => OK
        +200ms
        a GET foo => (error) MOVED 12182 10.0.0.3:7000
        a CLUSTER SLOTS => [[0, 5460, ["10.0.0.1", 6379, "$a", []]], …, [10922, 16383, ["10.0.0.3", 7000, "$c", ["hostname", "c.example"]]]]
        a CLUSTER SHARDS => …["slots", [10922, 16383], "nodes", [["id", "$c", "port", 7000, "ip", "10.0.0.3", "endpoint", "10.0.0.3", "hostname", "c.example", "role", "master", "replication-offset", 0, "health", "online"]]]…
        a CONFIG SET cluster-preferred-endpoint-type hostname; GET foo => OK; (error) MOVED 12182 c.example:7000
        a CONFIG SET cluster-preferred-endpoint-type unknown-endpoint; GET foo => OK; (error) MOVED 12182 :7000
        b CONFIG SET cluster-announce-ip b => OK
        +500ms
        c GET c => (error) MOVED 7365 b:6379"#,
    );
}

#[test]
fn outside_a_cluster_its_commands_are_refused() {
    let mut world = World::new(1);
    world.add("a", "");
    add(&mut world, "");
    world.run(
        "a CLUSTER INFO => (error) ERR This instance has cluster support disabled
        a READONLY => (error) ERR This instance has cluster support disabled
        a MSET foo 1 bar 2 => OK
        b GET foo => (error) CLUSTERDOWN Hash slot not served",
    );
}
