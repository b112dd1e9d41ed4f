use fastrand::Rng;
use ruddle_json::{Archiver, Document, Layout, MAX_DEPTH, Precision, Printer};

use crate::random::{self, assert_same};
use crate::{SEED, parse};

#[test]
fn reads_and_prints_as_serde_json_does() {
    let mut rng = Rng::with_seed(1);
    for size in 0..300 {
        let model = random::value(&mut rng, size);
        let pretty = format!("{model:#}");
        let document = parse(&pretty);
        assert_same(&document, &model);
        let layout = Layout { newline: b"\n", indent: b"  ", space: b" " };
        let mut printer = Printer::new(layout, 0, usize::MAX);
        printer.value(document.value()).unwrap();
        assert_eq!(printer.text(), pretty.as_bytes());
    }
}

/// RedisJSON's errors are that library's.
#[test]
fn refuses_damaged_text_in_the_words_of_serde_json() {
    let sample = r#"{"a": [1, -0.5e+3, true, null], "b\n\u00e9\ud83d\ude00": {"c": false}}"#;
    let (mut rng, letters) = (Rng::with_seed(1), br#" {}[]",:\-+.0eu1dtn"#);
    for _ in 0..20_000 {
        let mut text = sample.as_bytes().to_vec();
        for _ in 0..rng.usize(1..3) {
            let (at, letter) = (rng.usize(..text.len()), *rng.choice(letters).unwrap());
            match rng.u8(..8) {
                0 => text.truncate(at + 2),
                1 => text[at] = b'\n',
                2..5 => text.insert(at, letter),
                _ => text[at] = letter,
            }
        }
        let text = str::from_utf8(&text).unwrap();
        let expected =
            serde_json::from_str::<serde_json::Value>(text).err().map(|it| it.to_string());
        assert_eq!(Document::parse(text, SEED).err().map(|it| it.to_string()), expected, "{text}");
    }
}

#[test]
fn numbers_keep_their_kind_and_every_digit_that_a_double_can() {
    let given = "[0,-0,1.0,1e2,1e21,1e-7,0.1,95,96,-32769,9223372036854775807,-9223372036854775808,\
        18446744073709551615,18446744073709551616,-9223372036854775809,9007199254740993.0,1e-999]";
    let printed = "[0,-0.0,1.0,100.0,1e21,1e-7,0.1,95,96,-32769,9223372036854775807,-9223372036854775808,\
        18446744073709551615,1.8446744073709552e19,-9.223372036854776e18,9007199254740992.0,0.0]";
    assert_eq!(parse(given).value().to_string(), printed);
    let mut rng = Rng::with_seed(1);
    for _ in 0..20_000 {
        let text = format!("{}.{}", rng.u32(..) >> rng.u8(..32), rng.u64(..) >> rng.u8(..64));
        assert_eq!(
            parse(&text).value().as_number().unwrap().as_f64(),
            text.parse::<f64>().unwrap()
        );
    }
}

#[test]
fn a_repeated_name_keeps_its_first_place_and_its_last_value() {
    assert_eq!(parse(r#"{"a":1,"b":2,"\u0061":[3]}"#).value().to_string(), r#"{"a":[3],"b":2}"#);
    let members: Vec<_> = (0..1000).map(|n| format!(r#""{}":{n}"#, n % 300)).collect();
    let text = format!("{{{}}}", members.join(","));
    assert_same(&parse(&text), &serde_json::from_str(&text).unwrap());
}

#[test]
fn nesting_has_a_limit() {
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    assert_eq!(parse(&nested(MAX_DEPTH)).value().depth(), MAX_DEPTH);
    let refusal = Document::parse(&nested(1_000_000), SEED).err().unwrap();
    assert_eq!(refusal.to_string(), "recursion limit exceeded at line 1 column 128");
}

#[test]
fn an_archive_is_written_in_steps_and_keeps_precisions() {
    let text = format!(r#"{{"v":[{}0.3],"mixed":[0.1,"a",0.1]}}"#, "0.1,".repeat(5000));
    for precision in [Precision::Half, Precision::Brain, Precision::Single] {
        let document = Document::parse_rounded(&text, precision, SEED).unwrap();
        let (mut archiver, mut archive, mut steps) =
            (Archiver::new(document.clone()), Vec::new(), 0);
        while !archiver.advance(archive.len() + 1000, &mut archive) {
            steps += 1;
        }
        assert!(steps > 50);
        let archive = str::from_utf8(&archive).unwrap();
        let (restored, printed) =
            (Document::parse_archive(archive, SEED).unwrap(), document.value());
        assert_eq!(restored.value().to_string(), printed.to_string());
        assert!(printed.to_string().starts_with(r#"{"v":[0.1,0.1,"#));
        assert!(parse(archive).value().is_identical(printed));
    }
}
