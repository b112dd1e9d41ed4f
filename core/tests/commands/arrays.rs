use ruddle_core::{Config, Engine, Now, Reply};

use crate::support::{Session, check, check_events};

#[test]
fn elements_are_set_and_read_by_index() {
    check(
        r#"
        ARGET a 0 => nil
        ARSET a 1 x 007 -7 => 3
        ARSET a 3 "" y => 1
        ARMSET a 1000000000000 far 1 z => 1
        ARMGET a 0 1 2 3 1000000000000 => [nil, "z", "007", "", "far"]
        ARLEN a => 1000000000001
        ARCOUNT a => 5
        ARGETRANGE a 0 2 => [nil, "z", "007"]
        ARGETRANGE a 5 3 => [nil, "y", ""]
        ARGETRANGE none 0 1 => [nil, nil]
        ARSCAN a 4 18446744073709551614 => [[4, "y"], [1000000000000, "far"]]
        ARSCAN a 9 0 LIMIT 2 => [[4, "y"], [3, ""]]
        TYPE a => array
        OBJECT ENCODING a => "sliced-array"
        effects => ARSET a 1 x 007 -7; ARSET a 3  y; ARMSET a 1000000000000 far 1 z
        "#,
    );
}

#[test]
fn deleting_moves_nothing_and_the_last_takes_the_key() {
    check(
        r#"
        ARSET a 0 a b c d e => 5
        effects => ARSET a 0 a b c d e
        WATCH a => OK
        @ann ARDEL a 9 => 0
        @ann ARDELRANGE a 5 99 => 0
        MULTI => OK
        EXEC => []
        effects =>
        ARDEL a 9 1 1 4 => 2
        ARGETRANGE a 0 4 => ["a", nil, "c", "d", nil]
        ARLEN a => 4
        ARDELRANGE a 18446744073709551614 2 0 0 => 3
        EXISTS a => 0
        "#,
    );
}

#[test]
fn the_cursor_is_apart_from_the_length() {
    check(
        r#"
        ARSEEK a 5 => 0
        ARINSERT a x y => 1
        ARSET a 7 z => 1
        ARNEXT a => 2
        ARLASTITEMS a 9 => ["z", "x", "y"]
        ARSEEK a 5 => 1
        ARINSERT a w => 5
        ARLASTITEMS a 2 REV => ["w", nil]
        ARSEEK a 0 => 1
        ARLASTITEMS a 1 => ["z"]
        ARSEEK a 18446744073709551614 => 1
        ARINSERT a one two => (error) ERR insert index overflow
        ARINSERT a last => "18446744073709551614"
        ARNEXT a => nil
        ARLEN a => "18446744073709551615"
        "#,
    );
}

#[test]
fn a_ring_keeps_the_newest_when_it_changes_size() {
    check(
        r#"
        ARRING r 3 a b c d => 0
        ARGETRANGE r 0 2 => ["d", "b", "c"]
        ARLASTITEMS r 3 => ["b", "c", "d"]
        ARRING r 5 e => 3
        ARGETRANGE r 0 4 => ["b", "c", "d", "e", nil]
        ARRING r 2 f => 0
        ARLASTITEMS r 9 => ["e", "f"]
        "#,
    );
}

#[test]
fn aggregates_pass_over_what_is_no_number() {
    check(
        r#"
        ARSET a 0 6 -2.5 word 3 0.1 6 => 6
        AROP a 0 9 SUM => "12.6"
        AROP a 9 0 MIN => "-2.5"
        AROP a 0 9 MAX => "6"
        AROP a 0 3 XOR => -5
        AROP a 2 2 SUM => nil
        AROP a 0 9 MATCH 6 => 2
        AROP a 1 9 USED => 5
        ARSET b 0 9223372036854775807 9223372036854775807 9223372036854775807 inf -inf => 5
        AROP b 0 2 SUM => "2.7670116110564327e+19"
        AROP b 0 4 SUM => "nan"
        AROP b 2 4 OR => 9223372036854775807
        AROP none 0 9 USED => 0
        "#,
    );
}

#[test]
fn elements_are_found_by_their_text() {
    check(
        r#"
        ARMSET a 0 "GET /index" 5 "error: disk" 9 "Error 42" 12 42 20 "\xff" => 5
        ARGREP a - + MATCH rror => [5, 9]
        ARGREP a + - MATCH error NOCASE LIMIT 1 WITHVALUES => [[9, "Error 42"]]
        ARGREP a - + EXACT 42 GLOB GET* => [0, 12]
        ARGREP a - + MATCH rror RE \d$ AND => [9]
        ARGREP a - + RE ^(?i)error\>[[:punct:]] => [5]
        ARGREP a - + RE "^[^ -~]$" => [20]
        ARGREP a - + RE ^(GET|4)[\2]{1,} => [12]
        ARGREP a - + RE a{2,1} => (error) ERR invalid regular expression: Invalid contents of {}
        ARGREP a - + RE (a)\1 => (error) ERR regular expression backreferences are not supported
        ARGREP a - + RE ((a{255}){255}){255} => (error) ERR invalid regular expression: Too large
        "#,
    );
}

#[test]
fn no_pattern_takes_long_or_overflows_the_stack() {
    let (text, nested) = ("a".repeat(20_000), "(".repeat(1_000) + &")".repeat(1_000));
    let deepest = "(b|".repeat(16) + "a" + &"c)*".repeat(16);
    check(&format!(
        "ARSET a 0 {text} => 1
        ARGREP a - + RE (a*)*(a|aa)+b => []
        ARGREP a - + RE {deepest} => [0]
        ARGREP a - + RE {nested} => (error) ERR invalid regular expression: Nested too deeply
        ARGREP a - + RE a{} => (error) ERR invalid regular expression: Nested too deeply",
        "?".repeat(2_000)
    ));
}

#[test]
fn a_bad_request_changes_nothing() {
    check(
        r#"
        ARMSET a 0 x -1 y => (error) ERR invalid array index
        ARSET a 18446744073709551615 x => (error) ERR invalid array index
        ARSET a 18446744073709551614 x y => (error) ERR array index overflow
        ARRING a 0 x => (error) ERR size must be positive
        ARGETRANGE a 0 1000000 => (error) ERR range exceeds maximum of 1000000 items
        ARINFO a => (error) ERR no such key
        SET s v => OK
        ARSET s 0 x => (error) WRONGTYPE Operation against a key holding the wrong kind of value
        effects => SET s v
        "#,
    );
}

#[test]
fn the_setting_limits_a_slice() {
    check(
        r#"
        CONFIG SET array-slice-size 1000 => (error) ERR CONFIG SET failed … must be a power of two
        CONFIG SET array-slice-size 256 => OK
        ARINSERT a 0 1 2 3 4 5 6 7 8 => 8
        ARSET a 99 x => 1
        ARINFO a FULL => {"count": 10, "len": 100, "next-insert-index": 9, "slices": 2, "directory-size": 2, "super-dir-entries": 0, "slice-size": 256, "dense-slices": 1, "sparse-slices": 1, …}
        "#,
    );
}

#[test]
fn a_copy_and_a_reload_keep_the_elements_and_the_cursor() {
    let long = "0123456789abcdef".repeat(5_000);
    check(&format!(
        r#"
        ARINSERT a x {long} -5 => 2
        COPY a b => 1
        ARSET a 0 changed => 0
        ARGET b 0 => "x"
        ARNEXT b => 3
        ARGET b 1 => "{long}"
        "#
    ));
    let mut session = Session::new();
    session.call(&format!("ARINSERT a x {long} -5"));
    let payload = session.call("DUMP a");
    session.run(&format!(
        r#"RESTORE b 0 {payload} => OK
        ARLASTITEMS b 9 => ["x", "{long}", "-5"]
        ARNEXT b => 3"#
    ));
}

#[test]
fn the_stored_form_and_the_digest_are_those_of_redis() {
    let unsigned = |body: &[u8]| Reply::Bulk([body, b"\x0e\0", &[0; 8]].concat());
    let (mut session, mut config) = (Session::new(), Config::default());
    config.set("enable-debug-command", "yes").unwrap();
    session.engine = Engine::new(config, 1, Now::new(0, 0));
    session.run("ARSET a 3 x => 1\n ARSEEK a 7 => 1");
    session.run("DEBUG DIGEST-VALUE a => [468bc642d1acdec2f4bea06d37fa9b0aad494238]");
    let Reply::Bulk(dumped) = session.call("DUMP a") else { panic!("DUMP gives a string") };
    assert_eq!(dumped[..dumped.len() - 8], *b"\x1c\x01\x01\x06\x03\x00\x01x\x0e\0");

    let tagged = b"\x1c\x04\0\0\x01\xfb\xff\xff\xff\xff\xff\xff\xff\x01\x02\0\0\0\0\0\0\xf0\x3f\
        \x02\x02\0\0\0\0\0\x10\x59\x40\x09\x03\x030.1";
    session.run(&format!(
        r#"RESTORE b 0 {} => OK
        ARSCAN b 0 9 => [[0, "-5"], [1, "1.0"], [2, "100.25"], [9, "0.1"]]"#,
        unsigned(tagged)
    ));
    let highest = b"\x1c\x01\0\x81\xff\xff\xff\xff\xff\xff\xff\xff\0\x01x";
    let twice = b"\x1c\x02\0\x03\0\x01x\x03\0\x01y";
    for body in
        [&b"\x1c\0\0"[..], b"\x1c\x01\x02\0\0\x01x", b"\x1c\x01\0\0\x04\x01x", highest, twice]
    {
        session.run(&format!("RESTORE c 0 {} => (error) ERR Bad data format", unsigned(body)));
    }
}

#[test]
fn memory_follows_the_elements_and_not_their_indices() {
    for stride in [1u64, 1_000, 1 << 50] {
        let mut session = Session::new();
        let pairs: Vec<_> = (0..5_000).map(|n| format!("{} value:{n:010}", n * stride)).collect();
        session.call(&format!("ARMSET a {}", pairs.join(" ")));
        let Reply::Integer(bytes) = session.call("MEMORY USAGE a") else { panic!("no key") };
        assert!((16..32).contains(&(bytes / 5_000)), "{bytes} bytes at a stride of {stride}");
    }
}

#[test]
fn they_have_a_category_and_events() {
    check(
        r#"
        ACL SETUSER ann on nopass ~* +@array -@write => OK
        ACL DRYRUN ann ARGET a 0 => OK
        ACL DRYRUN ann ARSET a 0 x => "User ann has no permissions …"
        ACL DRYRUN ann GET a => "User ann has no permissions …"
        "#,
    );
    check_events(&[
        ("ARSET a 0 x", "new arset"),
        ("ARMSET a 1 x", "armset"),
        ("ARINSERT a x", "arinsert"),
        ("ARRING a 2 x", "arring"),
        ("ARSEEK a 0", "arseek"),
        ("ARDEL a 7", ""),
        ("ARDEL a 0", "ardel"),
        ("ARDELRANGE a 0 9", "ardelrange del"),
    ]);
}
