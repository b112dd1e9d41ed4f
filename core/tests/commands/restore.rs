//! RESTORE, with payloads from the reference servers.

use fastrand::Rng;
use ruddle_core::Reply;

use crate::support::{Session, check};

const BAD_FORMAT: &str = "(error) ERR Bad data format";

fn samples() -> impl Iterator<Item = (&'static str, Vec<u8>)> {
    let lines = include_str!("payloads.txt").lines().filter(|line| !line.starts_with('#'));
    lines.filter_map(|line| line.split_once(' ')).map(|(name, hex)| {
        let byte = |at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap();
        (name, (0..hex.len()).step_by(2).map(byte).collect())
    })
}

fn bytes_of(name: &str) -> Vec<u8> {
    samples().find(|sample| sample.0 == name).expect("there is such a sample").1
}

fn quoted(bytes: &[u8]) -> String {
    format!("\"{}\"", bytes.iter().map(|byte| format!("\\x{byte:02x}")).collect::<String>())
}

fn sample(name: &str) -> String {
    quoted(&bytes_of(name))
}

/// A payload of version 14, whose checksum of zero stands for none.
fn unchecked(body: &[u8]) -> String {
    quoted(&[body, &[14, 0], &[0; 8]].concat())
}

/// Restores as `k` each sample whose name has this prefix, and runs `transcript` on it.
#[track_caller]
fn check_each(prefix: &str, count: usize, transcript: &str) {
    let chosen: Vec<_> = samples().filter(|(name, _)| name.starts_with(prefix)).collect();
    assert_eq!(chosen.len(), count);
    for (_, bytes) in chosen {
        check(&format!("RESTORE k 0 {} => OK\n{transcript}", quoted(&bytes)));
    }
}

fn dump(session: &mut Session) -> Vec<u8> {
    let Reply::Bulk(payload) = session.call("DUMP k") else { panic!("there is no key") };
    payload.to_vec()
}

#[test]
fn strings() {
    check_each("integer", 1, "GET k => \"-70000\"\nOBJECT ENCODING k => \"int\"");
    check_each("compressed", 1, &format!("GET k => \"{}\"", "ab".repeat(20)));
}

#[test]
fn lists() {
    let all = r#"["7", "-1", "300", "-5000", "70000", "-9000000", "5000000000", "text"]"#;
    for name in ["list-old", "list-6.2", "list-8.8"] {
        check_each(name, 1, &format!("LRANGE k 0 -1 => {all}\nOBJECT ENCODING k => \"listpack\""));
    }
    check_each("list-nodes", 1, r#"LRANGE k 0 -1 => ["a", "plain", "b"]"#);
}

#[test]
fn sets() {
    check_each(
        "intset",
        1,
        "SORT k => [\"-70000\", \"1\", \"3\"]\nOBJECT ENCODING k => \"intset\"",
    );
    check_each("set", 2, "SMISMEMBER k a b 1 c => [1, 1, 1, 0]\nOBJECT ENCODING k => \"listpack\"");
}

#[test]
fn sorted_sets() {
    check_each("zset", 4, r#"ZRANGE k 0 -1 WITHSCORES => [["b", -inf], ["a", 1.5], ["c", 3.0]]"#);
}

#[test]
fn hashes() {
    check_each("hash", 4, "HMGET k a b => [\"1\", \"two\"]\nHLEN k => 2");
    check_each(
        "timed",
        5,
        r#"
        HVALS k => ["3", "1", "2"]
        HPEXPIRETIME k FIELDS 3 a b c => [4102444800005, -1, 4102444800000]
        OBJECT ENCODING k => "listpackex"
        +2402444800001ms
        HKEYS k => ["a", "b"]
        "#,
    );
}

#[test]
fn streams() {
    check_each(
        "stream",
        4,
        r#"
        XRANGE k - + => [["1-1", ["a", "1"]], ["2-0", ["b", "x", "c", "y"]], ["3-5", ["a", "-5000"]]]
        XPENDING k g - + 9 => [["1-1", "ann", 1699999999000, 3], ["2-0", "ann", 1699999999000, 3]]
        XGROUP CREATECONSUMER k g bob => 0
        XADD k 3-* a 4 => "3-6"
        XREADGROUP GROUP g bob COUNT 1 STREAMS k > => {"k": [["3-5", ["a", "-5000"]]]}
        "#,
    );
    check_each("released", 1, r#"XPENDING k g 2 + 9 => [["2-0", "", -1, 3]]"#);
    check_each("idempotent", 1, "XADD k IDMP prod iid * a 1 => …\n XLEN k => 1");
    check_each("array", 1, r#"ARSCAN k 0 9 => [[0, "x"]]"#);
}

#[test]
fn a_value_takes_the_form_that_the_settings_give() {
    for (setting, name, form) in [
        ("list-max-listpack-size 7", "list-8.8", "quicklist"),
        ("list-max-listpack-size 8", "list-8.8", "listpack"),
        ("set-max-intset-entries 2", "intset-8.8", "listpack"),
        ("set-max-listpack-entries 2", "set-8.8", "hashtable"),
        ("zset-max-listpack-entries 2", "zset-8.8", "skiplist"),
        ("zset-max-listpack-entries 3", "zset-table-8.8", "listpack"),
        ("hash-max-listpack-value 2", "hash-8.8", "hashtable"),
        ("hash-max-listpack-entries 2", "timed-8.8", "hashtable"),
        ("hash-max-listpack-entries 2", "hash-table-8.8", "listpack"),
    ] {
        let payload = sample(name);
        check(&format!(
            "CONFIG SET {setting} => OK
            RESTORE k 0 {payload} => OK
            OBJECT ENCODING k => \"{form}\""
        ));
    }
}

#[test]
fn options() {
    let v = unchecked(b"\0\x01v");
    check(&format!(
        "
        RESTORE k 5000 {v} IDLETIME 90 => OK
        PTTL k => 5000
        OBJECT IDLETIME k => 90
        RESTORE k 0 {v} => (error) BUSYKEY Target key name already exists.
        RESTORE k 1700000000700 {v} ABSTTL REPLACE FREQ 255 => OK
        PTTL k => 700
        RESTORE k 0 {v} REPLACE ABSTTL => OK
        PTTL k => -1
        RESTORE k 1700000000000 {v} REPLACE ABSTTL => OK
        EXISTS k => 0

        RESTORE k -1 {v} => (error) ERR Invalid TTL value, must be >= 0
        RESTORE k soon {v} => (error) ERR value is not an integer or out of range
        RESTORE k 9223372036854775807 {v} => (error) ERR invalid expire time in 'restore' command
        RESTORE k 0 {v} IDLETIME -1 => (error) ERR Invalid IDLETIME value, must be >= 0
        RESTORE k 0 {v} FREQ 256 => (error) ERR Invalid FREQ value, must be >= 0 and <= 255
        RESTORE k 0 {v} FREQ 1 IDLETIME 1 => (error) ERR syntax error
        RESTORE k 0 {v} IDLETIME => (error) ERR syntax error
        "
    ));
}

#[test]
fn the_effect_has_a_deadline_and_a_payload_that_older_servers_read() {
    let (v, mut session) = (unchecked(b"\0\x01v"), Session::new());
    session.run(&format!("RESTORE k 5000 {v} => OK"));
    let portable = dump(&mut session);
    assert!(portable.starts_with(b"\0\x01v\x0b\0"));
    let effect = [b"$13\r\n1700000005000\r\n$13\r\n", &portable[..], b"\r\n$6\r\nABSTTL\r\n"];
    assert!(session.engine.effects().ends_with(&effect.concat()));
    session.engine.consume_effects(session.engine.effects().len());
    session.run(&format!(
        "RESTORE k 1 {v} ABSTTL REPLACE => OK
        RESTORE k 1 {v} ABSTTL => OK
        effects => DEL k"
    ));
}

#[test]
fn it_wakes_a_blocked_client_and_is_announced() {
    check(&format!(
        r#"
        CONFIG SET notify-keyspace-events Eg => OK
        @ann BLPOP k 0 =>
        @bob SUBSCRIBE __keyevent@0__:restore => >["subscribe", "__keyevent@0__:restore", 1]
        RESTORE k 0 {} => OK
        @ann => ["k", "7"]
        @bob => >["message", "__keyevent@0__:restore", "k"]
        "#,
        sample("list-8.8")
    ));
}

#[test]
fn a_wrong_footer_is_refused() {
    let mut changed = bytes_of("hash-8.8");
    changed[9] ^= 1;
    for payload in [&changed[..], b"", b"\0\x01v\x10\0\0\0\0\0\0\0\0\0"].map(quoted) {
        check(&format!(
            "RESTORE k 0 {payload} => (error) ERR DUMP payload version or checksum are wrong"
        ));
    }
}

#[test]
fn types_that_are_not_built_are_refused_by_name() {
    let mut later = bytes_of("vectors-8.8");
    // The last bits of its ID are the version of the form. A checksum of zero is not checked.
    later[9] = 1;
    later.iter_mut().rev().take(8).for_each(|byte| *byte = 0);
    let vectors = quoted(&later);
    check(&format!(
        "RESTORE k 0 {vectors} => {BAD_FORMAT}: Ruddle cannot read data of the module type 'vectorset', version 1"
    ));
}

#[test]
fn a_value_that_breaks_a_rule_is_refused_and_replaces_nothing() {
    let stream = bytes_of("stream-7.4");
    let edited = |from: &[u8], to: &[u8]| {
        let body = &stream[..stream.len() - 10];
        let at = body.windows(from.len()).rposition(|window| window == from).unwrap();
        [&body[..at], to, &body[at + from.len()..]].concat()
    };
    let owned = |ms: u8, seq: u8| (u128::from(ms) << 64 | u128::from(seq)).to_be_bytes();
    let both_owned = [&[2][..], &owned(1, 1), &owned(2, 0)].concat();
    let cases: [(&str, &[u8]); 16] = [
        ("an empty list", b"\x01\0"),
        ("an empty listpack", b"\x14\x07\x07\0\0\0\0\0\xff"),
        ("a member twice", b"\x02\x02\x011\xc0\x01"),
        ("a field twice", b"\x04\x02\x01a\x01x\x01a\x01y"),
        ("a field with no value", b"\x10\x0a\x0a\0\0\0\x01\0\x81a\x02\xff"),
        ("a member with two scores", b"\x03\x02\x01a\x011\x01a\x012"),
        ("a score that is NaN", b"\x05\x01\x01a\0\0\0\0\0\0\xf8\x7f"),
        ("more elements than bytes", b"\x01\x81\xff\xff\xff\xff\xff\xff\xff\xff\x01a"),
        ("a string longer than its bytes", b"\0\x80\x7f\0\0\0a"),
        ("a compressed string that claims 2 GB", b"\0\xc3\x02\x80\x7f\0\0\0\0a"),
        ("a copy from before the start", b"\0\xc3\x04\x04\0a\x20\x01"),
        ("IDs out of order", &edited(b"\x02\x01\x04\x01\xf1", b"\0\x01\x04\x01\xf1")),
        ("a last ID below an entry", &edited(b"\xff\x03\x03\x05", b"\xff\x03\x03\x04")),
        ("a consumer twice", &edited(b"bob", b"ann")),
        ("a pending entry with no consumer", &edited(&both_owned, b"\0")),
        ("a consumer's entry that is not pending", &edited(&owned(2, 0), &owned(3, 5))),
    ];
    for max_small in [128, 0] {
        let mut session = Session::new();
        for kind in ["hash", "set", "zset"] {
            session.run(&format!("CONFIG SET {kind}-max-listpack-entries {max_small} => OK"));
        }
        session
            .run(&format!("CONFIG SET set-max-intset-entries {max_small} => OK\nSET k old => OK"));
        for (what, body) in cases {
            let reply = session.call(&format!("RESTORE k 0 {} REPLACE", unchecked(body)));
            assert_eq!(reply.to_string(), BAD_FORMAT, "{what}");
        }
        session.run(r#"GET k => "old""#);
    }
}

/// Commands that lean on each type's invariants. Those of the other types just fail.
const WORKOUT: &str = "APPEND k x; LRANGE k 0 -1; LINSERT k BEFORE 7 x; RPOP k 2; \
    SADD k 5 x; SREM k 1 a; SPOP k 2; ZADD k 2 a; ZRANK k c; ZPOPMIN k 2; \
    HGETALL k; HPEXPIRE k 9 FIELDS 1 b; HDEL k a; BF.MADD k p q r s t u v; BF.INFO k; \
    XINFO STREAM k FULL; XREVRANGE k + -; XADD k * a 1; XREADGROUP GROUP g ann STREAMS k k 0 >; \
    XAUTOCLAIM k g bob 0 0; XINFO CONSUMERS k g; XGROUP DELCONSUMER k g bob; XDEL k 2-0; \
    XTRIM k MAXLEN 1; XINFO GROUPS k";

#[test]
fn a_mutated_payload_is_refused_or_makes_a_sound_value() {
    let (mut rng, mut session, mut accepted) = (Rng::with_seed(1), Session::new(), 0);
    session.run("BF.RESERVE k 0.1 2 => OK");
    session.call("BF.MADD k a b c d");
    let payloads = samples().filter(|(name, _)| !name.starts_with("file")).map(|sample| sample.1);
    for original in payloads.chain([dump(&mut session)]) {
        for _ in 0..300 {
            let mut payload = original[..original.len() - 8].to_vec();
            for _ in 0..rng.usize(1..4) {
                let at = rng.usize(..payload.len().saturating_sub(2).max(1));
                match rng.u8(..8) {
                    0 => _ = payload.remove(at),
                    1 => payload.insert(at, rng.u8(..)),
                    2 => payload[at] = rng.choice([0, 1, 0x7f, 0x80, 0x81, 0xff]).unwrap(),
                    3 => payload[at] = rng.u8(..),
                    _ => payload[at] ^= 1 << rng.u8(..8),
                }
            }
            payload.extend([0; 8]);
            let max_small = if rng.bool() { 1 } else { 128 };
            for kind in ["hash", "set", "zset"] {
                session.call(&format!("CONFIG SET {kind}-max-listpack-entries {max_small}"));
            }
            let restore = |payload: &[u8]| format!("RESTORE k 0 {} REPLACE", quoted(payload));
            if let Reply::Error(_) = session.call(&restore(&payload)) {
                continue;
            }
            accepted += 1;
            WORKOUT.split(';').for_each(|command| _ = session.call(command));
            if let Reply::Bulk(again) = session.call("DUMP k") {
                assert_eq!(session.call(&restore(&again)).to_string(), "OK", "{payload:02x?}");
            }
        }
    }
    assert!(accepted > 1_000, "only {accepted} mutations reached a value");
}
