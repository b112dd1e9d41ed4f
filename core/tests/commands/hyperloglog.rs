use crate::support::{Session, check, check_events};

fn add_numbers(session: &mut Session, key: &str, numbers: impl Iterator<Item = u32>) {
    let numbers: String = numbers.map(|number| format!(" {number}")).collect();
    session.run(&format!("PFADD {key}{numbers} => 1"));
}

#[test]
fn counts_distinct_elements() {
    check(
        r#"
        PFCOUNT h => 0
        PFADD h => 1
        PFADD h => 0
        PFADD h a b c => 1
        PFADD h b a => 0
        PFADD g c d "" "a longer element" "eight by" => 1
        PFCOUNT h g missing => 7
        PFMERGE u h g => OK
        GET u => "HYLL\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x80C\xf4\x80S;\x84A\xb2\x8cC\x94\x80Dv\x80P\xb1\x84K\xfb\x80BZ"
        PFMERGE empty => OK
        PFDEBUG DECODE empty => "Z:16384"
        "#,
    );
}

#[test]
fn the_count_is_cached_in_the_string() {
    check(
        r#"
        PFADD h a b c => 1
        GET h => "HYLL\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x80`\xf3\x80P\xb1\x84K\xfb\x80BZ"
        PFCOUNT h => 3
        PFCOUNT h => 3
        PFADD h a => 0
        GETRANGE h 8 15 => "\x03\x00\x00\x00\x00\x00\x00\x00"
        PFADD h d => 1
        GETRANGE h 8 15 => "\x03\x00\x00\x00\x00\x00\x00\x80"
        effects => PFADD h a b c; PFCOUNT h; PFADD h d
        "#,
    );
}

/// The figures are Redis 8.8's.
#[test]
fn the_string_is_the_one_that_redis_stores() {
    for (elements, count, len, digest) in [
        (500, 503, 1061, "0e1b97112a6a4a9a"),
        (1_500, 1512, 2766, "489b610c4bcf3a84"),
        (1_700, 1709, 12_304, "ad9c82a67fdf200c"),
        (20_000, 19_891, 12_304, "7b1522647a95a455"),
    ] {
        let mut session = Session::new();
        add_numbers(&mut session, "h", 1..=elements);
        session.run(&format!(
            r#"
            PFCOUNT h => {count}
            STRLEN h => {len}
            DIGEST h => "{digest}"
            "#
        ));
    }
}

#[test]
fn a_merge_is_dense_if_any_part_is_or_if_it_outgrows_the_limit() {
    let mut session = Session::new();
    add_numbers(&mut session, "a", 1..=900);
    add_numbers(&mut session, "b", 800..=1_700);
    session.run(
        r#"
        PFADD small x => 1
        EXPIRE a 100 => 1
        PFMERGE a b => OK
        PFCOUNT a => 1709
        DIGEST a => "ad9c82a67fdf200c"
        TTL a => 100
        PFMERGE copy small => OK
        PFDEBUG ENCODING copy => sparse
        PFDEBUG TODENSE small => 1
        PFMERGE copy small => OK
        PFDEBUG ENCODING copy => dense
        PFCOUNT copy => 1
        "#,
    );
}

#[test]
fn the_sparse_limit_is_a_setting() {
    check(
        r#"
        CONFIG SET hll-sparse-max-bytes 24 => OK
        PFADD h a b => 1
        STRLEN h => 24
        PFADD h c => 1
        STRLEN h => 12304
        PFCOUNT h => 3
        "#,
    );
}

#[test]
fn other_strings_are_refused() {
    let mut session = Session::new();
    let zeros = r"\x00".repeat(11);
    for string in ["HYLL".into(), format!(r"HYLL\x00{zeros}"), format!(r"HYLL\x02{zeros}\x7f\xff")]
    {
        session.run(&format!(r#"SET k "{string}" => OK"#));
        for command in ["PFADD k", "PFCOUNT k", "PFCOUNT h k", "PFMERGE h k", "PFDEBUG DECODE k"] {
            session.run(&format!(
                "{command} => (error) WRONGTYPE Key is not a valid HyperLogLog string value."
            ));
        }
    }
    session.run("EXISTS h => 0");
}

#[test]
fn damaged_runs_are_reported() {
    let mut session = Session::new();
    let header = format!(r"HYLL\x01{}\x80", r"\x00".repeat(10));
    for runs in ["", r"\x7f", r"\x7f\xfe", r"\x7f\xff\x80", r"\x7f\xfe\x83", r"\x7f\xff\x7f\xff"] {
        session.run(&format!(r#"SET k "{header}{runs}" => OK"#));
        for command in ["PFCOUNT k", "PFCOUNT h k", "PFMERGE k", "PFDEBUG GETREG k"] {
            session.run(&format!("{command} => (error) INVALIDOBJ Corrupted HLL object detected"));
        }
    }
}

#[test]
fn an_add_that_meets_damage_logs_the_elements_before_it() {
    check(
        r#"
        PFADD k => 1
        SETRANGE k 16 h => 18
        effects => PFADD k; SETRANGE k 16 h
        PFADD k c a d => (error) INVALIDOBJ Corrupted HLL object detected
        PFADD k c a d => (error) INVALIDOBJ Corrupted HLL object detected
        effects => PFADD k c
        "#,
    );
}

#[test]
fn pfdebug_shows_the_registers() {
    let mut session = Session::new();
    session.run(
        r#"
        PFDEBUG ENCODING h => (error) ERR The specified key does not exist
        PFADD h a b c => 1
        PFDEBUG DECODE h => "Z:8436 v:1,1 Z:4274 v:2,1 Z:3068 v:1,1 Z:603"
        PFDEBUG Dump h => (error) ERR Unknown PFDEBUG subcommand 'Dump'
        PFDEBUG SIMD ON => disabled
        "#,
    );
    let mut expected = vec!["0"; 16_384];
    (expected[8436], expected[12_711], expected[15_780]) = ("1", "2", "1");
    assert_eq!(session.strings("PFDEBUG GETREG h"), expected);
    session.run(
        r#"
        PFDEBUG TODENSE h => 0
        PFDEBUG DECODE h => (error) ERR HLL encoding is not sparse
        effects => PFADD h a b c; PFDEBUG GETREG h
        "#,
    );
}

#[test]
fn pfdebug_decodes_a_damaged_sketch_to_its_last_byte() {
    check(
        r#"
        PFADD h => 1
        APPEND h "\x03d" => 20
        PFDEBUG DECODE h => "Z:16384 z:4 Z:9217"
        "#,
    );
}

#[test]
fn passes_its_self_test() {
    check("PFSELFTEST => OK");
}

#[test]
fn changes_raise_events() {
    check_events(&[
        ("PFADD k a", "new pfadd"),
        ("PFADD k a", ""),
        ("PFCOUNT k", ""),
        ("PFMERGE k", "pfadd"),
    ]);
}
