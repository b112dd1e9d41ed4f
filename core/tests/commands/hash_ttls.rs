use std::collections::BTreeMap;

use fastrand::Rng;

use crate::hashes::{check_both_forms, fill};
use crate::support::{Session, check, check_events};

#[test]
fn deadlines_are_set_read_and_taken_away() {
    check_both_forms(
        r#"
        HSET h a 1 b 2 c 3 => 3
        HEXPIRE h 10 FIELDS 2 a z => [1, -2]
        HPEXPIREAT h 1700000001001 FIELDS 1 b => [1]
        HTTL h FIELDS 4 a b c z => [10, 2, -1, -2]
        HPTTL h FIELDS 2 a b => [10000, 1001]
        HEXPIRETIME h FIELDS 1 b => [1700000002]
        HPEXPIRETIME h FIELDS 1 b => [1700000001001]
        HPERSIST h FIELDS 4 a a c z => [1, -1, -1, -2]
        HEXPIREAT h 1700000000 FIELDS 2 a a => [2, -2]
        HPEXPIRE h 0 FIELDS 2 b c => [2, 2]
        EXISTS h => 0
        HEXPIRE h 10 FIELDS 1 a => [-2]
        HPERSIST h FIELDS 1 a => [-2]
        HTTL h FIELDS 1 a => [-2]
        "#,
    );
}

#[test]
fn conditions_count_no_deadline_as_the_latest() {
    check_both_forms(
        r#"
        HSET h timed 1 plain 2 => 2
        HEXPIRE h 10 NX FIELDS 1 timed => [1]
        HEXPIRE h 20 NX FIELDS 1 timed => [0]
        HEXPIRE h 20 XX FIELDS 2 timed plain => [1, 0]
        HEXPIRE h 20 GT FIELDS 2 timed plain => [0, 0]
        HEXPIRE h 30 FIELDS 2 timed plain gt => [1, 0]
        HEXPIRE h 30 LT FIELDS 2 timed plain LT => [0, 1]
        "#,
    );
}

#[test]
fn fields_expire_in_the_background() {
    check_both_forms(
        r#"
        HSET h a 1 b 2 => 2
        HPEXPIRE h 100 FIELDS 1 a => [1]
        HPEXPIRE h 900 FIELDS 1 b => [1]
        RENAME h moved => OK
        effects => HSET h a 1 b 2; HPEXPIREAT h 1700000000100 FIELDS 1 a; HPEXPIREAT h 1700000000900 FIELDS 1 b; RENAME h moved
        +100ms
        HLEN moved => 2
        +100ms
        effects => HDEL moved a
        +800ms
        effects => HDEL moved b
        DBSIZE => 0
        "#,
    );
}

#[test]
fn no_command_sees_a_due_field() {
    for max_packed in [512, 0] {
        let mut session = Session::new();
        session.call(&format!("CONFIG SET hash-max-listpack-entries {max_packed}"));
        session.call("HSETEX h PX 10 FIELDS 1 n 5");
        session.call("HSETEX h PX 20 FIELDS 1 other 1");
        session.call("COPY h copy");
        session.skip(11);
        session.run("HGETALL copy => {\"other\": \"1\"}\n HINCRBY h n 1 => 1");
        session.skip(10);
        session.run("HGETALL h => {\"n\": \"1\"}\n TYPE copy => none");
    }
}

#[test]
fn setting_a_value_drops_its_deadline_but_counting_keeps_it() {
    check_both_forms(
        r#"
        HSETEX h EX 10 FIELDS 2 a 1 b 2 => 1
        effects => MULTI; HSET h a 1 b 2; HPEXPIREAT h 1700000010000 FIELDS 2 a b; EXEC
        HINCRBY h a 1 => 2
        HINCRBYFLOAT h a 0.5 => "2.5"
        effects => HINCRBY h a 1; MULTI; HSET h a 2.5; HPEXPIREAT h 1700000010000 FIELDS 1 a; EXEC
        HSETEX h FIELDS 2 b x c y KEEPTTL => 1
        effects => MULTI; HSET h b x c y; HPEXPIREAT h 1700000010000 FIELDS 1 b; EXEC
        HTTL h FIELDS 3 a b c => [10, 10, -1]
        HSET h a 1 => 0
        HSETEX h FIELDS 1 b 2 => 1
        HTTL h FIELDS 2 a b => [-1, -1]
        effects => HSET h a 1; HSET h b 2
        "#,
    );
}

#[test]
fn hsetex_sets_all_fields_or_none() {
    check_both_forms(
        r#"
        HSETEX h FXX FIELDS 1 a 1 => 0
        HSETEX h PXAT 1 FIELDS 1 a 1 => 1
        EXISTS h => 0
        HSETEX h FNX FIELDS 2 a 1 b 2 => 1
        HSETEX h FNX FIELDS 2 c 3 a 0 => 0
        HSETEX h FXX FIELDS 2 a 0 c 3 => 0
        HSETEX h FXX EX 0 FIELDS 1 b 0 => 1
        HGETALL h => {"a": "1"}
        effects => HDEL h a; HSET h a 1 b 2; HDEL h b
        "#,
    );
}

#[test]
fn hgetex_reads_and_changes_deadlines() {
    check_both_forms(
        r#"
        HSET h a 1 b 2 => 2
        HGETEX h FIELDS 2 a z => ["1", nil]
        HGETEX h PERSIST FIELDS 1 a => ["1"]
        effects => HSET h a 1 b 2
        HGETEX h FIELDS 2 a z PX 5 => ["1", nil]
        HGETEX h PERSIST FIELDS 2 a b => ["1", "2"]
        HGETEX h EXAT 1 FIELDS 3 a a b => ["1", nil, "2"]
        effects => HPEXPIREAT h 1700000000005 FIELDS 1 a; HPERSIST h FIELDS 1 a; HDEL h a b
        HGETEX h EX 5 FIELDS 1 a => [nil]
        "#,
    );
}

#[test]
fn a_small_hash_is_in_order_of_deadline_until_it_grows() {
    check(
        r#"
        HSET h a 1 b 2 c 3 d 4 => 4
        HEXPIRE h 20 FIELDS 2 b c => [1, 1]
        HEXPIRE h 10 FIELDS 1 d => [1]
        OBJECT ENCODING h => "listpackex"
        HKEYS h => ["d", "c", "b", "a"]
        HSET h c 0 => 0
        HKEYS h => ["d", "b", "a", "c"]
        CONFIG SET hash-max-listpack-entries 4 => OK
        HSET h e 5 => 1
        OBJECT ENCODING h => "hashtable"
        HTTL h FIELDS 3 d b a => [10, 20, -1]
        "#,
    );
}

#[test]
fn only_a_field_that_expires_disturbs_a_watcher() {
    check_both_forms(
        r#"
        HSETEX h PX 10 FIELDS 1 spared 1 => 1
        HSETEX h PX 500 FIELDS 1 doomed 1 => 1
        HPERSIST h FIELDS 1 spared => [1]
        WATCH h => OK
        +100ms
        HEXPIRE h 5 XX FIELDS 1 spared => [0]
        MULTI => OK
        EXEC => []
        WATCH h => OK
        +500ms
        MULTI => OK
        EXEC => nil
        "#,
    );
}

#[test]
fn a_large_hash_matches_a_model_as_time_passes() {
    let (mut session, mut rng) = (Session::new(), Rng::with_seed(1));
    let mut model: BTreeMap<_, _> =
        fill(&mut session, 12_000).into_keys().map(|name| (name, u64::MAX)).collect();
    let mut now = 0;
    for _ in 0..30 {
        let (names, wait) = (Vec::from_iter(model.keys().cloned()), rng.u64(1..400));
        let chosen = rng.choose_multiple(names, 300).join(" ");
        session.call(&format!("HPEXPIRE h {wait} FIELDS 300 {chosen}"));
        model.extend(chosen.split(' ').map(|name| (name.to_owned(), now + wait)));
        let step = rng.u64(..100);
        if rng.bool() {
            session.advance(step)
        } else {
            session.skip(step)
        }
        now += step;
        model.retain(|_, deadline| *deadline >= now);
        session.run(&format!("HLEN h => {}", model.len()));
    }
    let mut names = session.strings("HKEYS h");
    names.sort();
    assert!(names.iter().eq(model.keys()));
}

#[test]
fn the_sweep_takes_a_large_hash_in_steps() {
    let mut session = Session::new();
    let names = Vec::from_iter(fill(&mut session, 20_000).into_keys()).join(" ");
    session.call(&format!("HPEXPIRE h 10 FIELDS 20000 {names}"));
    session.skip(11);
    session.engine.handle_timeout();
    session.run("DBSIZE => 1\n +100ms\n DBSIZE => 0");
    assert_eq!(session.engine.poll_timeout(), None);
}

#[test]
fn mistakes_get_redis_errors() {
    check(
        r#"
        HEXPIRE h -1 FIELDS 1 a => (error) ERR invalid expire time, must be >= 0
        HPEXPIREAT h 70368744177663 FIELDS 1 a => [-2]
        HPEXPIREAT h 70368744177664 FIELDS 1 a => (error) ERR invalid expire time in 'hpexpireat' command
        HEXPIRE h 9223372036854775807 FIELDS 1 a => (error) ERR invalid expire time in 'hexpire' command
        HEXPIRE h 1 NX XX FIELDS 1 a => (error) ERR Multiple condition flags specified
        HEXPIRE h 1 NX XX GT => (error) ERR missing FIELDS argument
        HEXPIRE h 1 NX FIELDS 1 => (error) ERR FIELDS requires at least numfields and one field argument
        HEXPIRE h 1 FIELDS 0 a => (error) ERR Parameter `numFields` should be greater than 0
        HEXPIRE h 1 FIELDS 2 a => (error) ERR wrong number of arguments
        HEXPIRE h 1 FIELDS 1 a b => (error) ERR unknown argument: b
        HEXPIRE h 1 FIELDS 1 a FIELDS => (error) ERR FIELDS keyword specified multiple times
        HTTL h a 1 a => (error) ERR Mandatory argument FIELDS is missing or not at the right position
        HTTL h FIELDS 0 a => (error) ERR Number of fields must be a positive integer
        HTTL h FIELDS 2 a => (error) ERR The `numfields` parameter must match the number of arguments
        HGETEX h FIELDS 2147483648 a => (error) ERR invalid number of fields
        HGETEX h FIELDS 1 a EX => (error) ERR missing expire time
        HGETEX h EX 1 FIELDS => (error) ERR wrong number of arguments for 'hgetex' command
        HGETEX h FIELDS 1 a KEEPTTL => (error) ERR unknown argument: KEEPTTL
        HGETEX h EX 1 PERSIST => (error) ERR Only one of EX, PX, EXAT, PXAT or PERSIST arguments can be specified
        HSETEX h FNX FNX FIELDS 1 a 1 => (error) ERR Only one of FXX or FNX arguments can be specified
        HSETEX h FIELDS 2 a 1 => (error) ERR wrong number of arguments
        SET h v => OK
        HEXPIRE h x x x x => (error) WRONGTYPE Operation against a key holding the wrong kind of value
        HSETEX h x x x x => (error) ERR unknown argument: x
        "#,
    );
}

#[test]
fn changes_are_announced() {
    check_events(&[
        ("HSETEX h EX 0 FIELDS 1 a 1", "new hset hdel del"),
        ("HSETEX h EX 5 FIELDS 3 a 1 b 2 c 3", "new hset hexpire"),
        ("HEXPIRE h 9 NX FIELDS 1 a", ""),
        ("HPERSIST h FIELDS 1 a", "hpersist"),
        ("HGETEX h PERSIST FIELDS 1 a", ""),
        ("HGETEX h EX 5 FIELDS 1 a", "hexpire"),
        ("HEXPIRE h 0 FIELDS 1 a", "hdel"),
    ]);
}

#[test]
fn expiry_is_announced_once_for_all_due_fields() {
    check_both_forms(
        r#"
        HSETEX h PX 5 FIELDS 2 a 1 b 2 => 1
        CONFIG SET notify-keyspace-events KA => OK
        @ear SUBSCRIBE __keyspace@0__:h => >["subscribe", "__keyspace@0__:h", 1]
        +100ms
        @ear => >["message", "__keyspace@0__:h", "hexpired"]; >["message", "__keyspace@0__:h", "del"]
        "#,
    );
}
