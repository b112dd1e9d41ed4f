use crate::support::{Session, check, check_events};

#[test]
fn sorts_numbers_unless_told_alpha() {
    check(
        r#"
        RPUSH l 10 2 -1.5 0 -0 2.0 inf => 7
        SORT l => ["-1.5", "-0", "0", "2", "2.0", "10", "inf"]
        SORT l DESC LIMIT 1 3 => ["10", "2.0", "2"]
        SORT_RO l ALPHA LIMIT 2 -1 => ["0", "10", "2", "2.0", "inf"]
        SORT l LIMIT -9223372036854775808 1 => ["-1.5"]
        SORT l LIMIT 9223372036854775807 9223372036854775807 => []
        SORT l LIMIT 3 0 => []
        RPUSH l word => 8
        SORT l => (error) ERR One or more scores can't be converted into double
        SORT missing => []
        SORT l LIMIT x => (error) ERR syntax error
        SORT_RO l STORE copy => (error) ERR syntax error
        SET text v => OK
        SORT text => (error) WRONGTYPE Operation against a key holding the wrong kind of value
        "#,
    );
}

#[test]
fn by_and_get_look_up_strings_and_hash_fields() {
    check(
        r#"
        SADD ids 1 2 3 => 3
        MSET weight:1 30 weight:2 -5 => OK
        HSET user:1 name ann => 1
        HSET user:3 name bob => 1
        SORT ids BY weight:* => ["2", "3", "1"]
        SORT ids BY user:*->name ALPHA DESC => ["3", "1", "2"]
        SORT ids GET # GET user:*->name => ["1", "ann", "2", nil, "3", "bob"]
        SORT ids LIMIT 0 1 GET user:* GET weight:*->name GET weight:1 => [nil, nil, nil]
        SET 1-> arrow => OK
        SORT ids LIMIT 0 1 GET *-> => ["arrow"]
        "#,
    );
}

#[test]
fn by_a_constant_keeps_the_order_of_the_source() {
    check(
        r#"
        RPUSH l c a d b => 4
        SORT l BY nosort LIMIT 1 2 => ["a", "d"]
        SORT l BY nosort DESC LIMIT 0 3 => ["b", "d", "a"]
        ZADD z 1 c 2 a 3 b => 3
        SORT z BY nosort DESC LIMIT 1 5 => ["a", "c"]
        SORT z ALPHA => ["a", "b", "c"]
        SADD s c a b => 3
        SORT s BY nosort LIMIT 1 2 => ["a", "b"]
        SORT s BY nosort STORE out => 3
        LRANGE out 0 -1 => ["a", "b", "c"]
        "#,
    );
}

#[test]
fn store_replaces_the_destination() {
    check(
        r#"
        RPUSH l 2 1 => 2
        SET out old EX 10 => OK
        SORT l GET # GET missing:* STORE out => 4
        LRANGE out 0 -1 => ["1", "", "2", ""]
        TTL out => -1
        OBJECT ENCODING out => "listpack"
        CONFIG SET list-max-listpack-size 1 => OK
        SORT l STORE l => 2
        OBJECT ENCODING l => "quicklist"
        SORT missing STORE out => 0
        EXISTS out => 0
        "#,
    );
}

#[test]
fn store_wakes_a_waiter() {
    check(
        r#"
        RPUSH l 2 1 => 2
        @ann BLPOP out 0 =>
        SORT l STORE out => 2
        @ann => ["out", "1"]
        "#,
    );
}

#[test]
fn store_logs_its_result_where_ties_leave_the_order_open() {
    let mut session = Session::new();
    session.run(
        r#"
        SADD s 2 1 => 2
        SORT s STORE out => 2
        effects => SADD s 2 1; SORT s STORE out
        SORT s BY w:* ALPHA DESC STORE out => 2
        effects => MULTI; DEL out; RPUSH out 1 2; EXEC
        SET w:1 5 PX 10 => OK
        effects => SET w:1 5 PXAT 1700000000010
        "#,
    );
    session.skip(11);
    session.run(
        r#"
        SORT s BY w:* STORE out => 2
        effects => MULTI; DEL w:1; SORT s BY w:* STORE out; EXEC
        "#,
    );
}

#[test]
fn a_limit_gives_that_part_of_the_whole_order() {
    let mut session = Session::new();
    let mut rng = fastrand::Rng::with_seed(1);
    let numbers: Vec<_> = (0..300).map(|_| rng.u8(..).to_string()).collect();
    session.call(&format!("RPUSH l {}", numbers.join(" ")));
    for options in ["", "ALPHA DESC", "BY missing:* ALPHA"] {
        let whole = session.strings(&format!("SORT l {options}"));
        for (offset, count) in [(0, 10), (100, 50), (290, 10)] {
            let part = session.strings(&format!("SORT l {options} LIMIT {offset} {count}"));
            assert_eq!(part, whole[offset..offset + count]);
        }
    }
}

#[test]
fn store_is_announced() {
    check_events(&[
        ("RPUSH l 2 1", "new rpush"),
        ("SORT l STORE out", "new sortstore"),
        ("SORT l STORE out", "overwritten sortstore"),
        ("SORT missing STORE out", "del"),
        ("SORT missing STORE out", ""),
    ]);
}
