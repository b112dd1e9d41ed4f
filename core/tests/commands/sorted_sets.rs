use std::collections::BTreeSet;

use ruddle_core::Reply;

use crate::support::{Session, check, check_events};

/// Runs a transcript on packed sorted sets, then on indexed ones.
#[track_caller]
pub fn check_both_forms(transcript: &str) {
    for max_entries in [128, 0] {
        let mut session = Session::new();
        session.run(&format!("CONFIG SET zset-max-listpack-entries {max_entries} => OK"));
        session.run(transcript);
    }
}

/// Members `m0` and up, each with its number for a score.
fn session_with(count: usize) -> Session {
    let mut session = Session::new();
    let pairs: String = (0..count).map(|number| format!(" {number} m{number}")).collect();
    session.run(&format!("ZADD z{pairs} => {count}"));
    session
}

#[test]
fn members_have_scores_and_ranks() {
    check_both_forms(
        r#"
        ZADD z 2 b 1.5 a 2 "" -inf low => 4
        ZCARD z => 4
        ZSCORE z a => 1.5
        ZMSCORE z low nobody b => [-inf, nil, 2.0]
        ZRANK z b => 3
        ZREVRANK z a WITHSCORE => [2, 1.5]
        ZRANK z nobody => nil
        ZRANK z a b c => (error) ERR wrong number of arguments for 'zrank' command
        ZREM z a nobody a => 1
        ZREM z b "" low => 3
        EXISTS z => 0
        ZCARD z => 0
        SET s text => OK
        ZSCORE s a => (error) WRONGTYPE Operation against a key holding the wrong kind of value
        "#,
    );
}

#[test]
fn zadd_has_conditions() {
    check_both_forms(
        r#"
        ZADD z XX 1 a => 0
        EXISTS z => 0
        ZADD z NX 1 a 2 a => 1
        ZADD z GT CH 0 a 5 b => 1
        ZADD z LT CH 0 a 6 b => 1
        ZADD z CH 0 a => 0
        ZADD z 1 c nan d => (error) ERR value is not a valid float
        ZADD z NX XX 1 a => (error) ERR XX and NX options at the same time are not compatible
        ZADD z NX GT 1 a => (error) ERR GT, LT, and/or NX options at the same time are not compatible
        ZADD z CH 1 => (error) ERR syntax error
        ZRANGE z 0 -1 WITHSCORES => [["a", 0.0], ["b", 5.0]]
        effects => ZADD z NX 1 a 2 a; ZADD z GT CH 0 a 5 b; ZADD z LT CH 0 a 6 b
        "#,
    );
}

#[test]
fn increments_are_logged_as_their_sums() {
    check_both_forms(
        r#"
        ZINCRBY z 0.1 a => 0.1
        ZADD z INCR 0.2 a => 0.30000000000000004
        ZADD z INCR 0 a => 0.30000000000000004
        ZADD z GT INCR -1 a => nil
        ZADD z INCR 1 a 1 b => (error) ERR INCR option supports a single increment-element pair
        ZINCRBY z inf a => inf
        ZINCRBY z -inf a => (error) ERR resulting score is not a number (NaN)
        ZADD z NX INCR -inf a => nil
        effects => ZADD z 0.1 a; ZADD z 0.30000000000000004 a; ZADD z inf a
        "#,
    );
}

#[test]
fn ranges_go_by_rank_or_score() {
    check_both_forms(
        r#"
        ZADD z 1 a 2 b 2 c 3 d 4 e => 5
        ZRANGE z 1 -2 => ["b", "c", "d"]
        ZRANGE z 0 1 REV WITHSCORES => [["e", 4.0], ["d", 3.0]]
        ZREVRANGE z -9223372036854775808 9223372036854775807 => ["e", "d", "c", "b", "a"]
        ZRANGE z 3 1 => []
        ZRANGE z (1 3 BYSCORE => ["b", "c", "d"]
        ZRANGE z +inf 2 BYSCORE REV LIMIT 1 2 => ["d", "c"]
        ZRANGEBYSCORE z -inf (3 LIMIT 1 -1 => ["b", "c"]
        ZRANGEBYSCORE z -inf +inf LIMIT -1 2 => []
        ZREVRANGEBYSCORE z 2 2 => ["c", "b"]
        ZCOUNT z 2 (4 => 3
        ZCOUNT z 4 2 => 0
        ZCOUNT z one 2 => (error) ERR min or max is not a float
        ZRANGE z 0 -1 LIMIT 0 1 => (error) ERR syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX
        ZREVRANGE z 0 -1 REV => (error) ERR syntax error
        ZRANGESTORE top z 0 2 REV => 3
        ZRANGESTORE top top 3 +inf BYSCORE => 2
        ZRANGE top 0 -1 WITHSCORES => [["d", 3.0], ["e", 4.0]]
        ZRANGESTORE top missing 0 -1 => 0
        EXISTS top => 0
        ZREMRANGEBYSCORE z (1 2 => 2
        ZREMRANGEBYRANK z -1 -1 => 1
        ZRANGE z 0 -1 => ["a", "d"]
        "#,
    );
}

#[test]
fn ranges_go_by_name_where_scores_are_equal() {
    check_both_forms(
        r#"
        ZADD z 0 cat 0 car 0 ca 0 dog 0 ant => 5
        ZRANGEBYLEX z [ca (cb => ["ca", "car", "cat"]
        ZRANGE z (ca + BYLEX LIMIT 1 5 => ["cat", "dog"]
        ZREVRANGEBYLEX z [car - => ["car", "ca", "ant"]
        ZLEXCOUNT z - + => 5
        ZLEXCOUNT z + - => 0
        ZLEXCOUNT z a + => (error) ERR min or max not valid string range item
        ZRANGE z - + BYLEX WITHSCORES => (error) ERR syntax error, WITHSCORES not supported in combination with BYLEX
        ZREMRANGEBYLEX z (ant [cat => 3
        ZRANGE z 0 -1 => ["ant", "dog"]
        "#,
    );
}

#[test]
fn long_ranges_keep_their_order() {
    for count in [100, 1000] {
        let mut session = session_with(count);
        let mut expected: Vec<_> = (3..count - 1).map(|number| format!("m{number}")).collect();
        assert_eq!(session.strings("ZRANGE z 3 -2"), expected);
        expected.reverse();
        assert_eq!(session.strings("ZRANGE z 1 -4 REV"), expected);
        session.run(&format!("ZREMRANGEBYRANK z 1 -2 => {}", count - 2));
        assert_eq!(session.strings("ZRANGE z 0 -1"), ["m0".to_owned(), format!("m{}", count - 1)]);
    }
}

#[test]
fn resp2_has_flat_lists_and_scores_as_strings() {
    let mut session = session_with(4);
    session.call("HELLO 2");
    session.run(
        r#"
        ZSCORE z m1 => "1"
        ZRANGE z 0 1 WITHSCORES => ["m0", "0", "m1", "1"]
        ZPOPMAX z 2 => ["m3", "3", "m2", "2"]
        ZMPOP 1 z MIN => ["z", [["m0", "0"]]]
        "#,
    );
}

#[test]
fn pops_take_from_either_end() {
    check_both_forms(
        r#"
        ZADD z 1 a 2 b 3 c 4 d 5 e 6 f => 6
        ZPOPMIN z => ["a", 1.0]
        ZPOPMAX z 2 => [["f", 6.0], ["e", 5.0]]
        ZPOPMAX z 0 => []
        ZPOPMAX z -1 => (error) ERR value is out of range, must be positive
        BZPOPMAX missing z 0 => ["z", "d", 4.0]
        ZMPOP 2 missing z MIN COUNT 9 => ["z", [["b", 2.0], ["c", 3.0]]]
        ZMPOP 1 z MAX => nil
        ZPOPMIN z => []
        effects => ZADD z 1 a 2 b 3 c 4 d 5 e 6 f; ZPOPMIN z; ZPOPMAX z 2; ZPOPMAX z; ZPOPMIN z 2
        "#,
    );
}

#[test]
fn blocked_pops_are_served_in_order_or_time_out() {
    check(
        r#"
        @ann BZPOPMIN other z 0 =>
        @bob BZMPOP 0 1 z MAX COUNT 5 =>
        @cat BZPOPMAX z 1.5 =>
        ZADD z 1 a 2 b 3 c => 3
        @ann => ["z", "a", 1.0]
        @bob => ["z", [["c", 3.0], ["b", 2.0]]]
        effects => ZADD z 1 a 2 b 3 c; ZPOPMIN z; ZPOPMAX z 2
        SET z text => OK
        +1499ms
        @cat =>
        +1ms
        @cat => nil
        MULTI => OK
        BZPOPMIN other 0 => QUEUED
        EXEC => [nil]
        "#,
    );
}

#[test]
fn sets_combine_with_weights() {
    check_both_forms(
        r#"
        ZADD a 1 x 2 y 3 7 => 3
        ZADD b 10 y 20 z => 2
        SADD plain 7 8 => 2
        ZUNION 3 a b plain WITHSCORES => [["8", 1.0], ["x", 1.0], ["7", 4.0], ["y", 12.0], ["z", 20.0]]
        ZUNION 2 a b WEIGHTS 2 0.1 AGGREGATE MIN WITHSCORES => [["y", 1.0], ["x", 2.0], ["z", 2.0], ["7", 6.0]]
        ZUNION 2 a b WEIGHTS 1 5 AGGREGATE COUNT WITHSCORES => [["7", 1.0], ["x", 1.0], ["z", 5.0], ["y", 6.0]]
        ZINTER 2 a b AGGREGATE MAX WITHSCORES => [["y", 10.0]]
        ZINTER 2 a b WEIGHTS inf -inf WITHSCORES => [["y", 0.0]]
        ZINTER 2 a missing => []
        ZINTERCARD 2 a a LIMIT 2 => 2
        ZINTERCARD 2 a plain LIMIT 0 => 1
        ZDIFF 3 a b plain WITHSCORES => [["x", 1.0]]
        ZDIFFSTORE out 2 plain a => 1
        ZUNIONSTORE out 2 out b => 3
        ZINTERSTORE out 2 out plain => 1
        ZRANGE out 0 -1 WITHSCORES => [["8", 2.0]]
        ZUNION 0 a => (error) ERR at least 1 input key is needed for 'zunion' command
        ZUNION 2 a b WEIGHTS 1 => (error) ERR syntax error
        ZUNION 1 a WEIGHTS heavy => (error) ERR weight value is not a float
        ZDIFF 1 a WEIGHTS 1 => (error) ERR syntax error
        "#,
    );
}

#[test]
fn a_difference_takes_inputs_of_any_size() {
    session_with(200).run(
        r#"
        ZRANGESTORE most z 3 -1 => 197
        SADD few m1 other => 2
        ZDIFF 4 z few missing most => ["m0", "m2"]
        "#,
    );
}

#[test]
fn aggregate_count_is_logged_in_commands_that_older_servers_know() {
    check(
        r#"
        ZADD a 5 x => 1
        effects => ZADD a 5 x
        ZUNIONSTORE b 2 a a AGGREGATE COUNT => 1
        effects => ZADD b 2 x
        ZINTERSTORE b 2 a b AGGREGATE COUNT => 1
        effects => MULTI; DEL b; ZADD b 2 x; EXEC
        ZINTERSTORE b 1 missing AGGREGATE COUNT => 0
        effects => DEL b
        "#,
    );
}

#[test]
fn the_form_changes_at_the_thresholds() {
    let long = "x".repeat(65);
    session_with(128).run(&format!(
        r#"
        OBJECT ENCODING z => "listpack"
        ZADD z -1 m5 => 0
        OBJECT ENCODING z => "listpack"
        ZADD z 0 one-more => 1
        OBJECT ENCODING z => "skiplist"
        COPY z copy => 1
        ZREMRANGEBYRANK z 2 -1 => 127
        OBJECT ENCODING z => "skiplist"
        ZRANK copy m127 => 128
        ZUNIONSTORE z 1 z => 2
        OBJECT ENCODING z => "listpack"
        ZADD z 1 {long} => 1
        OBJECT ENCODING z => "skiplist"
        "#
    ));
}

#[test]
fn random_members_repeat_only_for_a_negative_count() {
    for count in [20, 200] {
        let mut session = session_with(count);
        let mut distinct = |command| BTreeSet::from_iter(session.strings(command)).len();
        assert_eq!(distinct("ZRANDMEMBER z"), 1);
        assert_eq!(distinct("ZRANDMEMBER z 6"), 6);
        assert_eq!(distinct("ZRANDMEMBER z 500"), count);
        assert_eq!(distinct("ZRANDMEMBER z -5000"), count);
        let pairs = session.strings("ZRANDMEMBER z -30 WITHSCORES");
        assert_eq!(pairs.len(), 60);
        assert!(pairs.chunks(2).all(|pair| format!("{}.0", &pair[0][1..]) == pair[1]));
        session.run("ZRANDMEMBER missing => nil\nZRANDMEMBER missing -3 => []");
    }
}

#[test]
fn a_scan_sees_each_member_that_outlives_it() {
    let (mut session, mut cursor, mut seen) = (session_with(3000), "0".to_owned(), Vec::new());
    loop {
        let page = session.strings(&format!("ZSCAN z {cursor} COUNT 100 MATCH m?"));
        seen.extend(page[1..].iter().skip(1).step_by(2).cloned());
        session.call("ZPOPMAX z 100");
        session.call("ZADD z 0 m0 1 m1 2 m2 3 m3 4 m4 5 m5 6 m6 7 m7 8 m8 9 m9");
        cursor = page[0].clone();
        if cursor == "0" {
            break;
        }
    }
    seen.sort();
    assert_eq!(seen.concat(), "0123456789");
}

#[test]
fn a_scan_of_a_large_set_prints_17_digits() {
    check(
        r#"
        ZADD z 0.1 a => 1
        ZSCAN z 0 => ["0", ["a", "0.1"]]
        CONFIG SET zset-max-listpack-entries 0 => OK
        ZADD z 1e18 b -1e-7 c 2.5 d 100 e => 4
        ZSCAN z 0 MATCH a => ["0", ["a", "0.10000000000000001"]]
        ZSCAN z 0 MATCH b => ["0", ["b", "1e+18"]]
        ZSCAN z 0 MATCH c => ["0", ["c", "-9.9999999999999995e-08"]]
        ZSCAN z 0 MATCH d => ["0", ["d", "2.5"]]
        ZSCAN z 0 MATCH e => ["0", ["e", "100"]]
        "#,
    );
}

#[test]
fn minus_zero_keeps_its_sign_only_in_the_indexed_form() {
    for (max_entries, expected) in [(128, 0.0_f64), (0, -0.0)] {
        let mut session = Session::new();
        session.run(&format!("CONFIG SET zset-max-listpack-entries {max_entries} => OK"));
        session.run("ZADD z -0 a => 1");
        let Reply::Double(score) = session.call("ZSCORE z a") else { panic!("no score") };
        assert_eq!(score.to_bits(), expected.to_bits());
    }
}

#[test]
fn a_write_that_changes_nothing_does_not_disturb_a_watcher() {
    check_both_forms(
        r#"
        ZADD z 1 a => 1
        @ann WATCH z => OK
        ZADD z 1 a => 0
        ZINCRBY z 0 a => 1.0
        ZREM z b => 0
        ZREMRANGEBYSCORE z 2 3 => 0
        ZPOPMIN z 0 => []
        @ann MULTI => OK
        @ann EXEC => []
        "#,
    );
}

#[test]
fn changes_raise_events() {
    check_events(&[
        ("ZADD z XX 1 a", ""),
        ("ZADD z 1 a 2 b 3 c 4 d 5 e 6 f 7 g", "new zadd"),
        ("ZADD z 1 a", ""),
        ("ZADD z INCR 0.5 a", "zincr"),
        ("ZRANGESTORE out z 0 1", "new zrangestore"),
        ("ZUNIONSTORE out 1 z", "overwritten zunionstore"),
        ("ZINTERSTORE out 1 z", "overwritten zinterstore"),
        ("ZDIFFSTORE out 1 z", "overwritten zdiffstore"),
        ("ZDIFFSTORE out 2 z z", "del"),
        ("ZREM z a", "zrem"),
        ("ZREMRANGEBYRANK z 0 0", "zremrangebyrank"),
        ("ZREMRANGEBYSCORE z 3 3", "zremrangebyscore"),
        ("ZREMRANGEBYLEX z - [d", "zremrangebylex"),
        ("BZPOPMAX z 0", "zpopmax"),
        ("ZMPOP 1 z MIN COUNT 5", "zpopmin del"),
    ]);
}
