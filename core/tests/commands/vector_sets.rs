use fastrand::Rng;
use ruddle_core::{Peer, Reply};

use crate::support::{Session, check};

const COMPASS: &str = r#"
    VADD k VALUES 2 0 1 north NOQUANT SETATTR '{"cold":true}' => true
    VADD k VALUES 2 2 0 east NOQUANT => true
    VADD k FP32 "\x00\x00\x00\x00\x00\x00\x40\xc0" south NOQUANT SETATTR '{"cold":false}' => true
"#;

fn compass() -> Session {
    let mut session = Session::new();
    session.run(COMPASS);
    session
}

#[test]
fn finds_the_most_similar() {
    compass().run(
        r#"
        VSIM k VALUES 2 1 5 => ["north", "east", "south"]
        VSIM k VALUES 2 1 5 COUNT 2 TRUTH NOTHREAD => ["north", "east"]
        VSIM k ELE south WITHSCORES => {"south": 1.0, "east": 0.5, "north": 0.0}
        VSIM k ELE south EPSILON 0.5 WITHATTRIBS => {"south": "{\"cold\":false}", "east": nil}
        VSIM k ELE east COUNT 1 WITHSCORES WITHATTRIBS => {"east": [1.0, nil]}
        VSIM k ELE south FILTER .cold => ["north"]
        VSIM k ELE west => (error) ERR element not found in set
        VSIM k ELE east COUNT 0 => (error) ERR invalid COUNT
        VSIM k ELE east EF => (error) ERR syntax error in VSIM command
        VSIM nothing ELE east => []
        HELLO 2 => …
        VSIM k ELE east COUNT 1 WITHSCORES WITHATTRIBS => ["east", "1", nil]
        "#,
    );
}

#[test]
fn describes_its_elements() {
    compass().run(
        r#"
        TYPE k => vectorset
        COPY k other => (error) ERR not supported for this module key
        VCARD k => 3
        VDIM k => 2
        VISMEMBER k east => true
        VEMB k south => [0.0, -3.0]
        VEMB k east RAW => [f32, "\x00\x00\x80?\x00\x00\x00\x00", 2.0]
        VLINKS k east WITHSCORES => [{"north": 0.5, "south": 0.5}]
        VINFO k => {quant-type: f32, hnsw-m: 16, vector-dim: 2, projection-input-dim: 0, size: 3, …}
        VRANGE k - + => ["east", "north", "south"]
        VRANGE k (east [south 1 => ["north"]
        VRANGE k east + => (error) ERR invalid start range format
        VRANDMEMBER k 5 => ["north", "east", "south"]
        VRANDMEMBER k -9223372036854775808 => (error) ERR value is out of range…
        VDIM nothing => (error) ERR key does not exist
        "#,
    );
}

#[test]
fn an_update_keeps_attributes_and_the_last_removal_ends_the_key() {
    check(
        r#"
        VADD k VALUES 2 1 0 a SETATTR {} => true
        VADD k VALUES 2 0 1 a => false
        VEMB k a => [0.0, 1.0]
        VGETATTR k a => "{}"
        VSETATTR k a "" => true
        VGETATTR k a => nil
        VSETATTR k b {} => false
        VREM k b => false
        VREM k a => true
        EXISTS k => 0
        effects => VADD k VALUES 2 1 0 a SETATTR {}; VADD k VALUES 2 0 1 a; VSETATTR k a ; VREM k a
        "#,
    );
}

#[test]
fn encodings_and_projections_keep_what_redis_keeps() {
    check(
        r#"
        VADD q VALUES 2 1 2 a => true
        VEMB q a RAW => [int8, "?\x7f", 2.2360680103302, 0.8944271802902222]
        VEMB q a => [0.992125928401947, 2.0]
        VSIM q ELE a WITHSCORES => {"a": 0.9992150366306305}
        VADD b VALUES 3 0 1 -5 a BIN => true
        VEMB b a => [-1.0, 1.0, -1.0]
        VADD r REDUCE 2 VALUES 3 1 2 3 a => true
        VDIM r => 2
        VSIM r VALUES 2 1 2 WITHSCORES => {"a": 0.8507694602012634}
        VADD r REDUCE 2 VALUES 4 1 2 3 4 a => (error) ERR Input dimension mismatch for projection - got 4 but projection expects 3
        VADD same REDUCE 2 VALUES 2 1 0 a BIN => true
        VSIM same VALUES 2 1 0 WITHSCORES => {"a": 1.0}
        "#,
    );
}

#[test]
fn a_bad_vector_changes_nothing() {
    let mut session = compass();
    let (before, wide) = (session.call("DUMP k"), "\\x00".repeat(4 << 14));
    session.run(&format!(
        r#"
        effects => …
        VADD k VALUES 3 1 2 3 east NOQUANT => (error) ERR Vector dimension mismatch - got 3 but set has 2
        VADD k VALUES 2 1 nan east NOQUANT => (error) ERR invalid vector specification
        VADD k FP32 "\x00\x00\xc0\x7f\x00\x00\x00\x00" east NOQUANT => (error) ERR a vector with a NaN…
        VADD k FP32 short east NOQUANT => (error) ERR invalid vector specification
        VADD k VALUES 2 1 2 east => (error) ERR asked quantization mismatch with existing vector set
        VSIM k VALUES 2 1 inf => (error) ERR a vector with a NaN…
        VADD new VALUES 2 1 1e39 a => (error) ERR a vector with a NaN…
        VADD new VALUES 9223372036854775807 1 a => (error) ERR invalid vector specification
        VADD new REDUCE 8192 FP32 "{wide}" a => (error) ERR a REDUCE whose…
        CONFIG SET maxmemory 10mb => OK
        VADD new REDUCE 1024 FP32 "{wide}" a => (error) OOM…
        EXISTS new => 0
        effects =>
        "#
    ));
    assert_eq!(session.call("DUMP k"), before);
}

#[test]
fn filters_compute_compare_and_look_into_lists() {
    let mut session = Session::new();
    let json = r#"{"deep": {"n": 0, "x": ["}"]}, "n": 7, "text": "caf\u00e9 \"A\"", "digits": "12",
        "tags": ["a", 2, null], "yes": true, "none": null, "n": 8, "bad": tru"#;
    let quoted = |text: &str| format!("\"{}\"", text.as_bytes().escape_ascii());
    session.call(&format!("VADD k VALUES 1 1 e SETATTR {}", quoted(json)));
    let mut outcome =
        |filter: &str| session.call(&format!("VSIM k ELE e FILTER {}", quoted(filter)));
    let nested = format!("{}.n{}", "(".repeat(100_000), ")".repeat(100_000));
    let matching = r#".n == 7; .n -2 * 3 == 1; (.n - 2) * 3 == 15; 2 ** 3 ** 2 == 512; .n % 4 > 2.5e-1;
        .n / 2 >= 3.5 && .n <= 7; 1 or 1 and 0; not not .yes; !0 == 1; .yes == true; (.none == null);
        .none != 0; .digits == 12; .digits != '12.0'; .text == 'café "A"'; "\"A" in .text;
        2 in .tags; null in .tags; 'a' in .tags; .n in [-1, "7",]; .digits in [12]; 0 in [-0];
        .text in ['caf\u00e9 "A"']; .tags"#;
    for filter in matching.split(';').chain([&*nested]) {
        assert_eq!(outcome(filter).to_string(), r#"["e"]"#, "{filter}");
    }
    for filter in ".n < 7; .none; ''; .n in []; .none in [0]; .digits in ['12.0']; 7 in .n; 1 or .absent; .deep; .bad; .x".split(';') {
        assert_eq!(outcome(filter).to_string(), "[]", "{filter}");
    }
    let wrong = [(".n > $ 1", "$ 1"), (".n is 1", " 1"), ("[1 2]", "2]"), ("1.2.3 > 1", " > 1")];
    let whole = ["", ".n >", "(1", "1)", "1 2", "'a", ".n !"].map(|filter| (filter, filter));
    for (filter, near) in wrong.into_iter().chain(whole) {
        let expected = format!("(error) ERR syntax error in FILTER expression near: {near}");
        assert_eq!(outcome(filter).to_string(), expected);
    }
}

fn point(rng: &mut Rng) -> String {
    (0..12).fold("VALUES 12".into(), |text, _| format!("{text} {}", rng.i8(..)))
}

fn churn(session: &mut Session, rng: &mut Rng, count: usize) {
    for _ in 0..count {
        let (name, point) = (rng.u32(..900), point(rng));
        session.strings(&match rng.u8(..4) {
            0 => format!("VREM k {name}"),
            _ => format!(r#"VADD k {point} {name} M 4 EF 20 SETATTR '{{"n":{name}}}'"#),
        });
    }
}

fn restore(session: &mut Session, payload: &[u8]) -> String {
    session.call(&format!("RESTORE k 0 \"{}\" REPLACE", payload.escape_ascii())).to_string()
}

#[test]
fn a_copy_that_was_loaded_and_then_followed_gives_the_same_answers() {
    let (mut primary, mut replica, rng) = (Session::new(), Session::new(), &mut Rng::with_seed(1));
    churn(&mut primary, rng, 1_200);
    let Reply::Bulk(dump) = primary.call("DUMP k") else { panic!("there is no key") };
    assert_eq!(restore(&mut replica, &dump), "OK");
    primary.run("effects => …");
    churn(&mut primary, rng, 600);
    let link = replica.engine.connect(Peer::replay());
    replica.engine.handle_input(link, primary.engine.effects());

    assert_eq!(replica.call("DUMP k"), primary.call("DUMP k"));
    let mut inexact = 0;
    for filter in ["", "FILTER '.n % 3 == 0'"].repeat(20) {
        let query = format!("VSIM k {} EF 10 WITHSCORES {filter}", point(rng));
        let answer = primary.call(&query);
        assert_eq!(replica.call(&query), answer);
        inexact += usize::from(answer != primary.call(&format!("{query} TRUTH")));
    }
    assert!(inexact > 0, "these answers do not depend on the graph");
}

#[test]
fn removing_gives_memory_back() {
    let (mut session, rng) = (Session::new(), &mut Rng::with_seed(2));
    churn(&mut session, rng, 1_200);
    let usage =
        |session: &mut Session| session.strings("MEMORY USAGE k")[0].parse::<u32>().unwrap();
    let full = usage(&mut session);
    for name in &session.strings("VRANGE k - +")[10..] {
        session.call(&format!("VREM k {name}"));
    }
    assert!(usage(&mut session) < full / 10);
}

/// What Redis 8.8 dumps of three elements, one of which has two layers.
const FROM_REDIS: &[u8] =
    b"\x07\x81\xbd\xe7\x2d\xa2\xbb\x1e\xb4\x00\x02\x02\x02\x03\x02\x50\x01\x02\x02\
    \x05\x01a\x05\x00\x05\x02\x3f\x7f\x02\x08\x02\x04\x02\x80\x01\x00\x00\x00\
    \x02\x02\x02\x20\x02\x03\x02\x02\x02\x81>S@ \x00\x00\x00\x01\x02\x81?d\xf9.@\x0f\x1b\xbd\
    \x05\x01c\x05\x02{}\x05\x02\x55\x7f\x02\x08\x02\x03\x02\x80\x01\x00\x00\x00\
    \x02\x02\x02\x20\x02\x02\x02\x04\x02\x81>\x07\xebL\x00\x00\x00\x00\x02\x81?U\x01@@f\xc1Z\
    \x05\x01b\x05\x00\x05\x02\x7f\x3f\x02\x0b\x02\x02\x02\x80\x01\x00\x00\x01\
    \x02\x02\x02\x20\x02\x03\x02\x04\x02\x81>S@ \x00\x00\x00\x01\
    \x02\x00\x02\x10\x02\x00\x02\x81?d\xf9.@\x0f\x1b\xbd\x00";

/// The same as Ruddle dumps it.
const FROM_RUDDLE: &[u8] =
    b"\x07\x81\xbd\xe7\x2d\xa2\xbb\x1e\xb4\x00\x02\x02\x02\x03\x02\x50\x01\x02\x02\
    \x05\x01a\x05\x00\x05\x02\x3f\x7f\x02\x07\x02\x01\x02\x00\
    \x02\x02\x02\x20\x02\x02\x02\x03\x02\x81?d\xf9.@\x0f\x1b\xbd\
    \x05\x01c\x05\x02{}\x05\x02\x55\x7f\x02\x07\x02\x02\x02\x00\
    \x02\x02\x02\x20\x02\x01\x02\x03\x02\x81?U\x01@@f\xc1Z\
    \x05\x01b\x05\x00\x05\x02\x7f\x3f\x02\x09\x02\x03\x02\x01\
    \x02\x02\x02\x20\x02\x01\x02\x02\
    \x02\x00\x02\x10\x02\x81?d\xf9.@\x0f\x1b\xbd\x00";

#[test]
fn the_stored_form_is_fixed() {
    let mut session = Session::new();
    // A version, and a checksum that is not checked.
    let sealed = |value: &[u8]| [value, b"\x0b\0\0\0\0\0\0\0\0\0"].concat();
    for value in [FROM_REDIS, FROM_RUDDLE] {
        assert_eq!(restore(&mut session, &sealed(value)), "OK");
        session.run(r#"VLINKS k b => [[], ["a", "c"]]"#);
        let Reply::Bulk(dump) = session.call("DUMP k") else { panic!("there is no key") };
        assert_eq!(dump[..dump.len() - 10], *FROM_RUDDLE);
    }
    let mut twice = FROM_RUDDLE.to_vec();
    twice.iter_mut().filter(|byte| **byte == b'c').for_each(|byte| *byte = b'a');
    assert!(restore(&mut session, &sealed(&twice)).starts_with("(error)"));
}
