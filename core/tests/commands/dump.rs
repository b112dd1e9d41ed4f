//! DUMP. Redis 7.4, Redis 8.8 and Valkey 9.1 read each layout that is spelled out here, unless its
//! test names one of them.

use ruddle_core::Reply;

use crate::support::{Session, check};

fn dump(session: &mut Session) -> Vec<u8> {
    let Reply::Bulk(payload) = session.call("DUMP k") else { panic!("there is no key") };
    payload.to_vec()
}

/// The payload of `k` after these commands, without its checksum.
fn dump_after(commands: &[&str]) -> Vec<u8> {
    let mut session = Session::new();
    commands.iter().for_each(|command| _ = session.strings(command));
    let payload = dump(&mut session);
    payload[..payload.len() - 8].to_vec()
}

#[test]
fn a_missing_or_expired_key_is_null() {
    check(
        "DUMP k => nil
         SET k v PX 10 => OK
         +11ms
         DUMP k => nil",
    );
}

#[test]
fn ends_in_a_version_and_a_checksum() {
    let mut session = Session::new();
    session.run("SET k 10 EX 100 => OK");
    assert_eq!(dump(&mut session), b"\0\xc0\x0a\x0b\0\x07\x40\xea\x36\xf3\x31\x8a\x32");
}

#[test]
fn a_fraction_is_not_spelt_and_a_long_element_makes_a_table() {
    assert_eq!(dump_after(&["ZADD k 1.5 a"]), b"\x05\x01\x01a\0\0\0\0\0\0\xf8\x3f\x0b\0");
    let settings = "CONFIG SET set-max-listpack-value 1 hash-max-listpack-value 1";
    assert_eq!(dump_after(&[settings, "SADD k ab"]), b"\x02\x01\x02ab\x0b\0");
    assert_eq!(dump_after(&[settings, "HSET k a bc"]), b"\x04\x01\x01a\x02bc\x0b\0");
}

#[test]
fn small_values_have_the_layouts_that_redis_keeps_them_in() {
    for (command, body) in [
        ("SET k -129", &b"\x00\xc1\x7f\xff"[..]),
        ("SET k 007", b"\x00\x03007"),
        ("SET k 2147483648", b"\x00\x0a2147483648"),
        ("RPUSH k a 1", b"\x12\x01\x02\x0c\x0c\0\0\0\x02\0\x81a\x02\x01\x01\xff"),
        ("SADD k 2 1", b"\x0b\x0c\x02\0\0\0\x02\0\0\0\x01\0\x02\0"),
        ("SADD k a", b"\x14\x0a\x0a\0\0\0\x01\0\x81a\x02\xff"),
        ("HSET k a 1", b"\x10\x0c\x0c\0\0\0\x02\0\x81a\x02\x01\x01\xff"),
        ("ZADD k 1 a", b"\x11\x0c\x0c\0\0\0\x02\0\x81a\x02\x01\x01\xff"),
    ] {
        assert_eq!(dump_after(&[command]), [body, b"\x0b\0"].concat(), "{command}");
    }
}

#[test]
fn is_version_12_only_for_a_hash_with_field_ttls() {
    for hash in ["HSET k a 1".to_owned(), format!("HSET k a {}", "x".repeat(100))] {
        let expire = "HEXPIRE k 100 FIELDS 1 a";
        assert!(dump_after(&[&hash, expire]).ends_with(b"\x0c\0"));
        assert_eq!(dump_after(&[&hash, expire, "HPERSIST k FIELDS 1 a"]), dump_after(&[&hash]));
        assert!(dump_after(&[&hash]).ends_with(b"\x0b\0"));
    }
}

#[test]
fn rdbcompression_decides_whether_long_strings_are_compressed() {
    let set = format!("SET k {}", "a".repeat(30));
    assert_eq!(dump_after(&[&set]), b"\0\xc3\x05\x1e\0a\xe0\x14\0\x0b\0");
    let plain = dump_after(&["CONFIG SET rdbcompression no", &set]);
    assert_eq!(plain, [&b"\0\x1e"[..], &[b'a'; 30], b"\x0b\0"].concat());
}

#[test]
fn an_element_that_versions_of_redis_frame_differently_is_in_no_listpack() {
    let (plain, element) = ("CONFIG SET rdbcompression no", "e".repeat(16_378));
    let push = format!("RPUSH k {element}");
    let bare = [b"\x7f\xfa", element.as_bytes(), b"\x0b\0"].concat();
    assert_eq!(dump_after(&[plain, &push]), [b"\x12\x01\x01", &bare[..]].concat());
    let wide = "CONFIG SET list-max-listpack-size -5";
    assert_eq!(dump_after(&[plain, wide, &push]), [b"\x01\x01", &bare[..]].concat());
}

#[test]
fn restore_takes_it_back() {
    let many = (0..600).map(|n| format!("{n} m{n} ")).collect::<String>();
    for (make, read) in [
        ("SETBIT k 2000000 1".to_owned(), "BITPOS $ 1"),
        (format!("RPUSH k {}", many.repeat(4)), "LRANGE $ 0 -1"),
        (format!("SADD k {many}"), "SORT $ ALPHA"),
        (format!("HSET k {many}"), "HMGET $ 0 300 599"),
        (format!("ZADD k {many}"), "ZRANGE $ 0 -1 WITHSCORES"),
        (format!("XADD k 5-1 {many}"), "XINFO STREAM $ FULL"),
        (format!("BF.MADD k {many}"), "BF.INFO $"),
    ] {
        let mut session = Session::new();
        session.strings(&make);
        let escaped: String = dump(&mut session).iter().map(|b| format!("\\x{b:02x}")).collect();
        session.run(&format!("RESTORE copy 0 \"{escaped}\" => OK"));
        let [original, copy] = ["k", "copy"].map(|key| session.strings(&read.replace('$', key)));
        assert_eq!(original, copy, "{read}");
    }
}

#[test]
fn a_stream_with_a_producer_and_released_entries_has_the_bytes_of_redis_8() {
    let dumped = dump_after(&[
        "CONFIG SET rdbcompression no",
        "XADD k 9000000000000-1 a 1",
        "XADD k IDMPAUTO p * a 2",
        "XGROUP CREATE k g 0",
        "XNACK k g FAIL IDS 2 9000000000000-2 9000000000000-1 FORCE",
    ]);
    let expected = [
        "1b01100000082f79cd9000000000000000000126260000000f000201000101018161020001020100010001010104",
        "0102010001010102010401ff02810000082f79cd900002810000082f79cd900001000002",
        // The group, its pending entries, no consumer, and the order of release.
        "010167000081ffffffffffffffff02",
        "0000082f79cd90000000000000000001000000000000000000",
        "0000082f79cd90000000000000000002000000000000000000",
        "00020000082f79cd900000000000000000020000082f79cd90000000000000000001",
        // The retention, the producer with its message, the totals, and the version.
        "40644064010170011024e542a55e77b8da287ecaeeeab674a2810000082f79cd90000201000e00",
    ];
    assert_eq!(
        dumped.iter().map(|byte| format!("{byte:02x}")).collect::<String>(),
        expected.concat()
    );
}
