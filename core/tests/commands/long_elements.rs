//! Collections with a few long elements, which stay packed and yet behave as Redis's tables do.

use crate::support::{Session, check};

fn usage(session: &mut Session, key: &str) -> usize {
    session.call(&format!("MEMORY USAGE {key}")).to_string().parse().unwrap()
}

#[test]
fn they_take_little_more_than_their_bytes_until_they_outgrow_the_form() {
    for (add, count, encoding) in [
        ("SADD k #", "SCARD", "hashtable"),
        ("ZADD k 1 #", "ZCARD", "skiplist"),
        ("HSET k # v", "HLEN", "hashtable"),
    ] {
        for len in [70, 1_000] {
            let mut session = Session::new();
            for number in 1..=100 {
                let request = add.replace('#', &format!("m{number:0len$}"));
                session.run(&format!(
                    "{request} => 1 \n {request} => 0 \n {count} k => {number}
                    OBJECT ENCODING k => \"{encoding}\""
                ));
                if number <= 2 {
                    assert!(usage(&mut session, "k") < number * len * 3 / 2, "{add}");
                }
                if number % 7 == 2 {
                    let digest = session.call("DEBUG DIGEST-VALUE k");
                    let payload = session.call("DUMP k");
                    session.run(&format!(
                        "RESTORE k 0 {payload} REPLACE => OK \n DEBUG DIGEST-VALUE k => {digest}
                        OBJECT ENCODING k => \"{encoding}\""
                    ));
                }
            }
        }
    }
}

#[test]
fn they_stay_tables_when_the_long_element_goes() {
    check(
        r#"
        CONFIG SET set-max-listpack-value 3 hash-max-listpack-value 3 => OK
        SADD s 1 2 => 2
        SADD s long => 1
        SREM s long => 1
        SADD s 3 => 1
        OBJECT ENCODING s => "hashtable"
        HSET h a long => 1
        HSET h a 1 b 2 => 1
        OBJECT ENCODING h => "hashtable"
        HEXPIRE h 10 FIELDS 1 a => [1]
        OBJECT ENCODING h => "hashtable"
        HTTL h FIELDS 2 a b => [10, -1]
        "#,
    );
}

#[test]
fn a_sorted_set_spells_its_scores_as_a_skip_list_does() {
    check(
        r#"
        CONFIG SET zset-max-listpack-value 3 => OK
        ZADD z -0 a 0.1 b => 2
        ZSCAN z 0 MATCH b => ["0", ["b", "0.1"]]
        ZADD z -0 long => 1
        ZSCAN z 0 MATCH long => ["0", ["long", "-0"]]
        ZSCAN z 0 MATCH a => ["0", ["a", "0"]]
        ZSCAN z 0 MATCH b => ["0", ["b", "0.10000000000000001"]]
        "#,
    );
}
