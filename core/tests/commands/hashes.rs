use std::collections::{BTreeMap, BTreeSet};

use crate::support::{Session, check, check_events};

/// Runs a transcript on packed hashes, and again on tables.
#[track_caller]
pub fn check_both_forms(transcript: &str) {
    check(transcript);
    check(&format!("CONFIG SET hash-max-listpack-entries 0 => OK\n{transcript}"));
}

/// Gives the hash `h` numbered fields, and returns them with their values.
pub fn fill(session: &mut Session, len: usize) -> BTreeMap<String, String> {
    let fields: BTreeMap<_, _> = (0..len).map(|n| (format!("f{n}"), format!("v{n}"))).collect();
    let words: Vec<_> = fields.iter().map(|(name, value)| format!("{name} {value}")).collect();
    session.run(&format!("HSET h {} => {len}", words.join(" ")));
    fields
}

fn pairs(strings: &[String]) -> BTreeMap<String, String> {
    strings.as_chunks().0.iter().map(|[name, value]| (name.clone(), value.clone())).collect()
}

#[test]
fn fields_come_and_go() {
    check_both_forms(
        r#"
        HSET h a 1 b 2 a one => 2
        HMSET h "" "" b "\x00\xff" => OK
        HSET h a 1 b => (error) ERR wrong number of arguments for 'hset' command
        HSETNX h a other => 0
        HSETNX h c 3 => 1
        HGET h a => "one"
        HMGET h b z "" => ["\x00\xff", nil, ""]
        HLEN h => 4
        HSTRLEN h a => 3
        HEXISTS h "" => 1
        HDEL h a z a "" => 2
        HGETDEL h FIELDS 3 b b z => ["\x00\xff", nil, nil]
        HGETALL h => {"c": "3"}
        HGETDEL h FIELDS 1 c => ["3"]
        EXISTS h => 0
        "#,
    );
}

#[test]
fn a_missing_key_is_an_empty_hash() {
    check(
        r#"
        HGET h a => nil
        HMGET h a => [nil]
        HGETDEL h FIELDS 1 a => [nil]
        HDEL h a => 0
        HLEN h => 0
        HSTRLEN h a => 0
        HGETALL h => {}
        HKEYS h => []
        HRANDFIELD h => nil
        HRANDFIELD h -1 WITHVALUES => []
        HSCAN h 0 => ["0", []]
        SET h v => OK
        HGET h a => (error) WRONGTYPE Operation against a key holding the wrong kind of value
        HSET h a 1 => (error) WRONGTYPE Operation against a key holding the wrong kind of value
        "#,
    );
}

#[test]
fn a_small_hash_keeps_the_order_of_arrival() {
    check(
        r#"
        HSET h z 1 a 2 m 3 => 3
        HSET h z longer => 0
        HKEYS h => ["z", "a", "m"]
        HVALS h => ["longer", "2", "3"]
        HSCAN h 0 COUNT 1 MATCH [za] => ["0", ["z", "longer", "a", "2"]]
        HSCAN h 0 NOVALUES => ["0", ["z", "a", "m"]]
        HRANDFIELD h 3 WITHVALUES => [["z", "longer"], ["a", "2"], ["m", "3"]]
        "#,
    );
}

#[test]
fn the_form_changes_at_the_thresholds() {
    check(
        r#"
        CONFIG SET hash-max-listpack-entries 2 hash-max-listpack-value 4 => OK
        HSET h a four b 2 => 2
        HSET h b 3 => 0
        OBJECT ENCODING h => "listpack"
        HSET h c 3 => 1
        OBJECT ENCODING h => "hashtable"
        COPY h copy => 1
        HDEL h a b => 2
        OBJECT ENCODING h => "hashtable"
        HMGET copy a b c => ["four", "3", "3"]
        HSET name seven 1 => 1
        OBJECT ENCODING name => "hashtable"
        HINCRBY value a 10000 => 10000
        OBJECT ENCODING value => "hashtable"
        "#,
    );
}

#[test]
fn fields_count() {
    check_both_forms(
        r#"
        HINCRBY h n -5 => -5
        HINCRBY h n -9223372036854775808 => (error) ERR increment or decrement would overflow
        HINCRBYFLOAT h x 0.1 => "0.1"
        HINCRBYFLOAT h x 0.2 => "0.3"
        HINCRBY h x 1 => (error) ERR hash value is not an integer
        effects => HINCRBY h n -5; HSET h x 0.1; HSET h x 0.3
        HSET h word abc huge inf => 2
        HINCRBYFLOAT h word 1 => (error) ERR hash value is not a float
        HINCRBYFLOAT h huge 1 => (error) ERR increment would produce NaN or Infinity
        HINCRBYFLOAT new x inf => (error) ERR value is NaN or Infinity
        EXISTS new => 0
        "#,
    );
}

#[test]
fn listing_sampling_and_scanning_see_every_field() {
    for len in [100, 2_000] {
        let mut session = Session::new();
        let all = fill(&mut session, len);
        assert_eq!(pairs(&session.strings("HGETALL h")), all);
        let sample = pairs(&session.strings("HRANDFIELD h 20 WITHVALUES"));
        assert!(sample.len() == 20 && sample.iter().all(|(name, value)| all[name] == *value));
        assert_eq!(pairs(&session.strings(&format!("HRANDFIELD h -{} WITHVALUES", len * 20))), all);
        let singles: BTreeSet<_> = (0..50).flat_map(|_| session.strings("HRANDFIELD h")).collect();
        assert!(singles.len() > 25 && singles.iter().all(|name| all.contains_key(name)));

        let (mut cursor, mut scanned) = (String::from("0"), Vec::new());
        while scanned.is_empty() || cursor != "0" {
            let mut page = session.strings(&format!("HSCAN h {cursor} COUNT 50"));
            cursor = page.remove(0);
            scanned.append(&mut page);
        }
        assert_eq!((scanned.len(), pairs(&scanned)), (len * 2, all));
    }
}

#[test]
fn only_changes_are_logged() {
    check_both_forms(
        r#"
        HSET h a 1 b 2 => 2
        HSETNX h a 2 => 0
        HDEL h z => 0
        HGETDEL h FIELDS 1 z => [nil]
        HGETDEL h FIELDS 2 z a => [nil, "1"]
        effects => HSET h a 1 b 2; HDEL h a
        "#,
    );
}

#[test]
fn changes_are_announced() {
    check_events(&[
        ("HSET h a 1 b 2", "new hset"),
        ("HSETNX h a 1", ""),
        ("HINCRBY h a 1", "hincrby"),
        ("HINCRBYFLOAT h a 1", "hincrbyfloat"),
        ("HDEL h z", ""),
        ("HDEL h a", "hdel"),
        ("HGETDEL h FIELDS 1 b", "hdel del"),
    ]);
}
