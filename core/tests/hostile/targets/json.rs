//! JSON text, paths, and BSON.

use ruddle_core::Reply;

use super::host::{Host, is_success};
use super::{Parser, samples};

pub const PARSERS: &[Parser] = &[
    Parser { run: |text| value(text, &[]), seeds: || samples::of(TEXTS) },
    Parser { run: |text| value(text, &[b"FPHA", b"FP16"]), seeds: || samples::of(TEXTS) },
    Parser { run: |bson| value(bson, &[b"FORMAT", b"BSON"]), seeds: || samples::of(BSON) },
    Parser { run: path, seeds: || samples::of(PATHS) },
];

const DOCUMENT: &str = r#"{"a":{"a":1,"b":[2.5,"x",true,null]},"l":[[0,1],{"a":"é"},[]],"s":"^x"}"#;

const TEXTS: &[&str] = &[
    DOCUMENT,
    r#" [ -0, 1e2, 0.1E-7, 65504, 1.5 ] "#,
    r#"{"n":18446744073709551615,"m":-9223372036854775808,"n":1.7976931348623157e308}"#,
    r#""\"\\\/\b\f\n\r\t\u0000\u00e9\ud83d\ude00""#,
    "[[[[[[[[{}]]]]]]]]",
];

const BSON: &[&str] = &["\x1c\0\0\0\x03v\0\x14\0\0\0\x02s\0\x02\0\0\0x\0\x08b\0\x01\x0a\0\0\0"];

const PATHS: &[&str] = &[
    "$",
    "a.b[0]",
    "$..a",
    "$..*",
    "$.l[0,0,-1][::2]",
    r#"$['a',"l",'it\'s'].*"#,
    "$..[?(@ > 1 || (@.a == $.a.a && @.b[*] != null))]",
    r#"$..[?(@ =~ $.s || @.a =~ "(?i)^[é-ü]{1,3}\\b|(x+)*$")]"#,
    "$.l[?@[?@ <= 0.5]]",
];

fn bulk(reply: Reply) -> Vec<u8> {
    let Reply::Bulk(bytes) = reply else { panic!("{reply}") };
    bytes
}

/// What is taken in prints as a text that gives the same again, and so does its stored form.
fn value(input: &[u8], options: &[&[u8]]) -> bool {
    let mut host = Host::new("");
    if !is_success(&host.call_words(&[&[b"JSON.SET", &b"k"[..], b"$", input], options].concat())) {
        assert_eq!(host.call("EXISTS k"), Reply::Integer(0));
        return false;
    }
    let (text, dump) = (bulk(host.call("JSON.GET k")), bulk(host.call("DUMP k")));
    host.call_words(&[b"JSON.SET", b"printed", b"$", &text]);
    host.call_words(&[b"RESTORE", b"restored", b"0", &dump]);
    assert_eq!(bulk(host.call("JSON.GET printed")), text);
    assert_eq!(bulk(host.call("JSON.GET restored")), text);
    true
}

/// Each write either fails and changes nothing, or leaves a document that can be read again.
fn path(path: &[u8]) -> bool {
    let mut host = Host::new("");
    let writes = "SET {};MSET 1;MERGE {\"a\":null};DEL;CLEAR;TOGGLE;NUMMULTBY 1e308;STRAPPEND \"y\";\
        ARRAPPEND [];ARRINSERT 1 0;ARRPOP 0;ARRTRIM 1 1";
    for write in writes.split(';') {
        host.call_words(&[b"JSON.SET", b"k", b"$", DOCUMENT.as_bytes()]);
        let mut words: Vec<_> = write.split(' ').map(str::as_bytes).collect();
        let name = [b"JSON.", words[0]].concat();
        words.splice(..1, [&name[..], b"k", path]);
        let is_done = is_success(&host.call_words(&words));
        match host.call("JSON.GET k") {
            Reply::Bulk(text) if is_done => {
                assert!(is_success(&host.call_words(&[b"JSON.SET", b"k", b"$", &text])));
            }
            Reply::Bulk(text) => assert_eq!(text, DOCUMENT.as_bytes()),
            _ => assert_eq!(write, "DEL"),
        }
    }
    is_success(&host.call_words(&[b"JSON.GET", b"k", path]))
}
