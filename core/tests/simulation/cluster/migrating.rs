//! MIGRATE, and slots that are open.

use super::{run, settle, three_shards};
use crate::world::World;

fn pair(target_settings: &str) -> World {
    let mut world = World::new(1);
    world.add("a", "");
    world.add("b", target_settings);
    world
}

/// Slot 5061 is on its way from `a` to `b`. `bar` has arrived, and `{bar}1` has not.
fn half_moved(size: usize, settings: &str) -> World {
    let mut world = three_shards(size, settings);
    run(
        &mut world,
        "a MSET bar 0 {bar}1 1 => OK
        b CLUSTER SETSLOT 5061 IMPORTING $a => OK
        a CLUSTER SETSLOT 5061 MIGRATING $b => OK
        a MIGRATE b 6379 bar 0 1000 => OK",
    );
    world
}

#[test]
fn keys_move_between_servers_that_are_no_cluster() {
    pair("").run(
        r#"a MSET x 1 y 2 z 3; EXPIRE x 100 => OK; 1
        a MIGRATE b 6379 x 2 1000; EXISTS x => OK; 0
        b/two SELECT 2; GET x; TTL x => OK; "1"; 100
        a MIGRATE b 6379 x 0 1000 => NOKEY
        a MIGRATE b 6379 y 0 1000 COPY; EXISTS y => OK; 1
        a SET y new; MIGRATE b 6379 "" 0 1000 KEYS y z missing => OK; (error) ERR Target instance replied with error: BUSYKEY …
        a KEYS * => ["y"]
        a MIGRATE b 6379 y 99 1000 => (error) ERR Target instance replied with error: ERR DB index is out of range
        a MULTI; MIGRATE b 6379 y 0 1000; EXEC => OK; QUEUED; [(error) ERR MIGRATE waits for another server…]
        a MIGRATE b 6379 y 0 1000 REPLACE; DBSIZE => OK; 0
        b MGET y z => ["new", "3"]
        a info migrate_cached_sockets => 2
        +10000ms
        a info migrate_cached_sockets => 0"#,
    );
}

#[test]
fn a_password_is_sent_and_shown_to_nobody_else() {
    pair("requirepass secret").run(
        r#"a MSET x 1 y 2; CONFIG SET slowlog-log-slower-than 0 => OK; OK
        a/monitor MONITOR => OK
        a MIGRATE b 6379 x 0 1000 AUTH secret => OK
        a/monitor => …"AUTH" "(redacted)"
        a MIGRATE b 6379 "" 0 1000 AUTH2 default wrong KEYS y => (error) ERR Target instance replied with error: WRONGPASS …
        a/monitor => …"AUTH2" "(redacted)" "(redacted)" "KEYS" "y"
        a MIGRATE b 6379 y 0 1000 => (error) ERR Target instance replied with error: NOAUTH …
        a KEYS * => ["y"]"#,
    );
}

#[test]
fn only_writes_to_a_key_in_flight_wait_for_it() {
    pair("").run(
        r#"a SET x 1 => OK
        !freeze b
        a/mover MIGRATE b 6379 x 0 1000 =>
        a/writer INCR x =>
        a GET x; SET y 1 => "1"; OK
        !thaw b
        a/mover => OK
        a/writer => 1
        b GET x => "1""#,
    );
}

#[test]
fn a_blocked_move_into_a_key_in_flight_waits_for_it_too() {
    pair("").run(
        r#"a RPUSH to old => 1
        a/waiter BLMOVE from to LEFT LEFT 0 =>
        !freeze b
        a/mover MIGRATE b 6379 to 0 1000 =>
        a RPUSH from new => 1
        a/waiter =>
        !thaw b
        a/mover => OK
        a/waiter => "new"
        a LRANGE to 0 -1 => ["new"]"#,
    );
}

#[test]
fn a_key_stays_when_the_target_fails() {
    pair("").run(
        r#"a MSET x 1 y 2; MIGRATE b 6379 y 0 1000 => OK; OK
        !freeze b
        a MIGRATE b 6379 x 0 500 =>
        +500ms
        a => (error) IOERR error or timeout reading to target instance
        !kill b
        a MIGRATE b 6379 x 0 500 => (error) IOERR error or timeout connecting to the client
        a MIGRATE nowhere 6379 x 0 500 => (error) IOERR error or timeout connecting to the client
        a GET x => "1""#,
    );
}

#[test]
fn an_open_slot_is_served_where_each_key_is() {
    run(
        &mut half_moved(3, ""),
        r#"a GET {bar}1; GET bar => "1"; (error) ASK 5061 10.0.0.2:6379
        a MGET bar {bar}1 => (error) TRYAGAIN …
        a EVAL "return 1" 1 bar => (error) ASK 5061 10.0.0.2:6379
        b GET bar; ASKING; GET bar; GET bar => (error) MOVED …; OK; "0"; (error) MOVED 5061 10.0.0.1:6379
        b ASKING; MGET bar {bar}1 => OK; (error) TRYAGAIN …
        b ASKING; MULTI; INCR bar; INCR bar; EXEC => OK; OK; QUEUED; QUEUED; [1, 2]
        a CLUSTER SETSLOT 5061 NODE $b => (error) ERR Can't assign hashslot 5061 to a different node…
        a MIGRATE b 6379 {bar}1 0 1000 => OK
        b CLUSTER SETSLOT 5061 NODE $b; MGET bar {bar}1 => OK; ["2", "1"]
        a GET bar => (error) MOVED 5061 10.0.0.2:6379
        c GET bar => (error) MOVED 5061 10.0.0.2:6379"#,
    );
}

#[test]
fn a_migration_outlives_a_failover_at_either_end() {
    let world = &mut half_moved(6, "");
    run(
        world,
        r#"d READONLY; GET bar => OK; (error) ASK 5061 10.0.0.2:6379
        !kill a
        +5000ms
        d GET {bar}1; GET bar => "1"; (error) ASK 5061 10.0.0.2:6379
        !kill b
        +5000ms
        d GET bar => (error) ASK 5061 10.0.0.5:6379
        e ASKING; GET bar; ASKING; SET {bar}2 2 => OK; "0"; OK; OK
        d MIGRATE e 6379 {bar}1 0 1000 => OK
        e CLUSTER SETSLOT 5061 NODE $e; CLUSTER COUNTKEYSINSLOT 5061 => OK; 3"#,
    );
}

#[test]
fn a_replica_that_comes_later_learns_of_it_too() {
    let world = &mut half_moved(3, "");
    super::add(world, "");
    run(world, "d CLUSTER MEET 10.0.0.1 6379 => OK\n+500ms\nd CLUSTER REPLICATE $a => OK");
    settle(world);
    world.run("!kill a\n+5000ms\nd GET bar => (error) ASK 5061 10.0.0.2:6379");
}

#[test]
fn a_replica_that_is_no_node_ignores_it() {
    let world = &mut half_moved(3, "");
    world.add("d", "replicaof a 6379");
    world.run("+500ms\na INCR {bar}1 => 2\nd GET {bar}1 => \"2\"");
}

#[test]
fn a_write_is_sent_after_a_key_only_once_the_required_replicas_know_that_it_has_left() {
    let world = &mut half_moved(6, "min-replicas-to-ack 1");
    world.block(0, 3);
    world.run(
        "a/mover MIGRATE b 6379 {bar}1 0 1000 =>
        a INCR {bar}1 =>
        !heal
        a/mover => OK
        a => (error) ASK 5061 10.0.0.2:6379",
    );
}

#[test]
fn keys_that_a_slot_has_left_behind_are_kept() {
    run(
        &mut half_moved(3, ""),
        r#"b CLUSTER SETSLOT 5061 NODE $b => OK
        a CLUSTER NODES => …[5061-<-$b]…
        a MIGRATE b 6379 {bar}1 0 1000 => OK
        b GET {bar}1 => "1""#,
    );
}
