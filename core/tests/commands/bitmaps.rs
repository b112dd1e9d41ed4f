use crate::support::{Session, check, check_events};

#[test]
fn bits_are_numbered_from_the_top_of_the_first_byte() {
    check(
        r#"
        GETBIT k 7 => 0
        SETBIT k 1 1 => 0
        SETBIT k 7 1 => 0
        SETBIT k 7 1 => 1
        SETBIT k 23 0 => 0
        SETBIT k 22 0 => 0
        GET k => "A\x00\x00"
        GETBIT k 7 => 1
        GETBIT k 4294967295 => 0
        effects => SETBIT k 1 1; SETBIT k 7 1; SETBIT k 23 0
        SETBIT k 0 2 => (error) ERR bit is not an integer or out of range
        SET n 1 EX 100 => OK
        SETBIT n 7 1 => 1
        OBJECT ENCODING n => "raw"
        SETBIT n 6 1 => 0
        INCR n => 4
        TTL n => 100
        "#,
    );
}

#[test]
fn an_offset_is_refused_before_the_string_grows() {
    check(
        r#"
        SETBIT k 4294967296 1 => (error) ERR bit offset is not an integer or out of range
        SETBIT k 9223372036854775807 1 => (error) ERR bit offset is not an integer or out of range
        SETBIT k -1 1 => (error) ERR bit offset is not an integer or out of range
        BITFIELD k SET u8 0 1 SET u8 #536870912 1 => (error) ERR bit offset is not an integer or out of range
        BITFIELD k SET u8 #2305843009213693952 1 => (error) ERR bit offset is not an integer or out of range
        EXISTS k => 0
        "#,
    );
}

#[test]
fn a_hundred_million_users_take_twelve_and_a_half_megabytes() {
    check(
        r#"
        SETBIT seen 42 1 => 0
        SETBIT seen 99999999 1 => 0
        STRLEN seen => 12500000
        BITCOUNT seen => 2
        BITPOS seen 1 6 => 99999999
        "#,
    );
}

#[test]
fn bitcount_takes_a_range_of_bytes_or_bits() {
    check(
        r#"
        BITCOUNT k => 0
        SET k foobar => OK
        BITCOUNT k => 26
        BITCOUNT k 1 1 => 6
        BITCOUNT k -2 -1 BYTE => 7
        BITCOUNT k 5 30 BIT => 17
        BITCOUNT k 3 2 => 0
        BITCOUNT k -20 -10 => 4
        BITCOUNT k -10 -20 => 0
        BITCOUNT k -9223372036854775808 9223372036854775807 => 26
        BITCOUNT k 0 => (error) ERR syntax error
        BITCOUNT k 0 1 WORD => (error) ERR syntax error
        "#,
    );
}

#[test]
fn bitpos_looks_past_the_string_only_when_given_no_end() {
    check(
        r#"
        BITPOS k 0 => 0
        BITPOS k 1 => -1
        SET k "\x00\x0f\xff" => OK
        BITPOS k 1 => 12
        BITPOS k 1 2 => 16
        BITPOS k 1 3 11 BIT => -1
        BITPOS k 1 -11 -1 BIT => 13
        BITPOS k 0 2 => 24
        BITPOS k 0 2 -1 => -1
        BITPOS k 0 3 => -1
        BITPOS k 2 => (error) ERR The bit argument must be 1 or 0.
        "#,
    );
}

#[test]
fn bitop_pads_shorter_sources_with_zeros() {
    let mut session = Session::new();
    session.run(r#"MSET a "\xf0\xf0" b "\xcc" c "\xaa" => OK"#);
    for (operator, result) in [
        ("AND", r"\x80\x00"),
        ("OR", r"\xfe\xf0"),
        ("XOR", r"\x96\xf0"),
        ("DIFF", r"\x10\xf0"),
        ("DIFF1", r"\x0e\x00"),
        ("ANDOR", r"\xe0\x00"),
        ("ONE", r"\x16\xf0"),
    ] {
        session.run(&format!("BITOP {operator} d a b c => 2 \n GET d => \"{result}\""));
    }
    session.run(
        r#"
        BITOP NOT a a => 2
        GET a => "\x0f\x0f"
        BITOP NOT d a b => (error) ERR BITOP NOT must be called with a single source key.
        BITOP diff1 d a => (error) ERR BITOP DIFF1 must be called with at least two source keys.
        BITOP NAND d a b => (error) ERR syntax error
        "#,
    );
}

#[test]
fn bitop_replaces_or_deletes_its_destination() {
    check(
        r#"
        SETBIT a 80000 1 => 0
        BF.ADD d x => true
        EXPIRE d 100 => 1
        BITOP OR e a d => (error) WRONGTYPE Operation against a key holding the wrong kind of value
        BITOP NOT d a => 10001
        BITCOUNT d => 80007
        TTL d => -1
        BITOP OR d missing => 0
        EXISTS d => 0
        "#,
    );
}

#[test]
fn bitfield_treats_a_string_as_integers() {
    check(
        r#"
        BITFIELD k GET u8 0 => [0]
        BITFIELD k => []
        EXISTS k => 0
        BITFIELD k SET u8 #0 65 SET u8 #1 66 GET u4 4 INCRBY i5 3 -2 => [0, 0, 1, -1]
        GET k => "_B"
        BITFIELD_RO k GET i16 8 GET u1 99 => [16896, 0]
        BITFIELD k SET i64 5 -9223372036854775808 INCRBY i64 5 -1 => [-1711367858400788480, 9223372036854775807]
        BITFIELD_RO k SET u8 0 1 => (error) ERR BITFIELD_RO only supports the GET subcommand
        BITFIELD k GET u64 0 => (error) ERR Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but i64 is.
        BITFIELD k SET u8 0 => (error) ERR syntax error
        "#,
    );
}

#[test]
fn bitfield_wraps_saturates_or_fails() {
    check(
        r#"
        BITFIELD k INCRBY u2 0 5 OVERFLOW SAT INCRBY u2 0 5 OVERFLOW FAIL INCRBY u2 0 1 => [1, 3, nil]
        BITFIELD k SET i8 0 200 GET i8 0 => [-64, -56]
        BITFIELD k OVERFLOW SAT SET u8 0 -1 GET u8 0 => [200, 255]
        BITFIELD k OVERFLOW SAT SET i8 0 -9223372036854775808 GET i8 0 => [-1, -128]
        BITFIELD k OVERFLOW NEVER => (error) ERR Invalid OVERFLOW type specified
        "#,
    );
}

#[test]
fn bitfield_is_logged_when_it_changes_or_grows_the_string() {
    check(
        r#"
        BITFIELD k OVERFLOW FAIL SET u2 0 9 => [nil]
        BITFIELD k SET u2 0 0 INCRBY u2 2 4 => [0, 0]
        BITFIELD k SET u2 0 1 => [0]
        effects => BITFIELD k OVERFLOW FAIL SET u2 0 9; BITFIELD k SET u2 0 1
        "#,
    );
}

#[test]
fn changes_raise_events() {
    check_events(&[
        ("SETBIT k 0 1", "new setbit"),
        ("SETBIT k 0 1", ""),
        ("BITFIELD k SET u1 0 1", ""),
        ("BITFIELD k SET u1 0 0 SET u1 1 1", "setbit"),
        ("BITOP NOT k k", "overwritten set"),
        ("BITOP NOT k missing", "del"),
    ]);
}
