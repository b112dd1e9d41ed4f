//! Vector sets: a FILTER with the attributes that it reads, and the stored form.

use ruddle_core::Reply;

use super::host::{Host, is_success, split_line};
use super::values::{check_dump, sealed, without_checksum};
use super::{Parser, Seeds, samples};

pub const PARSERS: &[Parser] =
    &[Parser { run: filter, seeds: filters }, Parser { run: restore, seeds: payloads }];

/// The first line is the filter, and the rest the attributes.
fn filters() -> Seeds {
    samples::of(&[
        ".a > 1 and not (.b == 'x' || .c != null)\n{\"a\": 2, \"b\": \"y\", \"c\": null}",
        "(.a ** 2 - -1.5e3) % 7 / 2 * .a <= 9\n{\"z\": {\"a\": [1, \"]\"]}, \"a\": \"0x10\"}",
        ".a in [1, \"b\", -2] or 'é\\n' in .t\n{\"t\": \"\\u00e9\\n\\ud83d\\ude00\", \"a\": true}",
        "!.a && \"x\" in .list\n{\"list\": [[1], {\"a\": 2}, \"x\", null], \"a\": false}",
    ])
}

/// A filter and its opposite never both match.
fn filter(input: &[u8]) -> bool {
    let (filter, attributes) = split_line(input);
    let mut host = Host::new("");
    host.call_words(&[b"VADD", b"k", b"VALUES", b"1", b"1", b"e", b"SETATTR", attributes]);
    let mut search = |filter| host.call_words(&[b"VSIM", b"k", b"ELE", b"e", b"FILTER", filter]);
    let Reply::Array(found) = search(filter) else { return false };
    let opposite = [b"not (", filter, b")"].concat();
    let Reply::Array(others) = search(&opposite) else { panic!("its opposite is refused") };
    assert!(found.len() + others.len() <= 1);
    true
}

fn payloads() -> Seeds {
    let dump = |(before, after): (&str, &str)| {
        let mut host = Host::new("rdbcompression=no");
        for n in 0..12 {
            let vector = format!("VALUES 3 {} {} {}", n % 5 - 2, n % 3 - 1, n - 6);
            host.call(&format!("VADD k {before} {vector} e{n} M 4 {after}"));
        }
        let Reply::Bulk(payload) = host.call("DUMP k") else { panic!("there is no key") };
        without_checksum(payload)
    };
    [("", "Q8"), ("", "BIN"), ("REDUCE 2", "NOQUANT SETATTR {}")].map(dump).into()
}

/// A graph that has been taken in can be searched, added to and taken apart.
fn restore(payload: &[u8]) -> bool {
    let mut host = Host::new("");
    if !is_success(&host.call_words(&[b"RESTORE", b"k", b"0", &sealed(payload)])) {
        return false;
    }
    for options in ["Q8", "BIN"] {
        host.call(&format!("VADD k VALUES 3 1 2 3 new M 4 {options}"));
    }
    host.call("VADD k REDUCE 2 VALUES 3 1 2 3 new M 4 NOQUANT;VINFO k;VRANDMEMBER k 3");
    let Reply::Array(names) = host.call("VRANGE k - +") else { return true };
    for name in names {
        let Reply::Bulk(name) = name else { panic!("{name}") };
        check_dump(&mut host);
        host.call("VSIM k VALUES 3 1 2 3 COUNT 1 EF 1;VSIM k VALUES 3 1 2 3 COUNT 1 EF 1 FILTER 1");
        host.call_words(&[b"VEMB", b"k", &name]);
        host.call_words(&[b"VLINKS", b"k", &name, b"WITHSCORES"]);
        assert_eq!(host.call_words(&[b"VREM", b"k", &name]), Reply::Integer(1));
    }
    assert_eq!(host.call("EXISTS k"), Reply::Integer(0));
    true
}
