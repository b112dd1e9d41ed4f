//! The data files: a snapshot, a log, and the log's manifest.

use super::disk::Disk;
use super::host::Host;
use super::{Parser, Seeds, samples};

pub const PARSERS: &[Parser] = &[
    Parser { run: |file| open(&[("dump.rdb", file)], ""), seeds: samples::snapshots },
    Parser { run: log, seeds: logs },
    Parser { run: |lines| log(&samples::as_resp(lines)), seeds: samples::effects },
    Parser { run: manifest, seeds: || samples::of(&[TWO_PARTS, QUOTED_PART]) },
];

const MANIFEST: &str = "appendonlydir/appendonly.aof.manifest";
const ONE_PART: &str = "file a seq 1 type i\n";
const TWO_PARTS: &str = "file a seq 1 type b\nfile b seq 2 type i startoffset 0\n#XXH3:-\n";
const QUOTED_PART: &str = "# note\r\nfile \"\\x61\" seq 7 type i\r\nfile c seq 1 type h\r\n";

fn logs() -> Seeds {
    let commands = samples::as_resp(b"SELECT 1\nMULTI\nSET k v\nRPUSH l a\nEXEC\nFLUSHALL\nINCR n");
    let mut host = Host::new("appendonly=yes").open(Disk::default()).unwrap();
    host.call("SET k v;SET e v EX 9;FLUSHDB;HSET h a 1");
    host.settle();
    vec![
        host.disk.read("appendonlydir/appendonly.aof.1.incr.aof"),
        [&samples::snapshots()[1], &commands[..]].concat(),
        [b"#TS:1700000000\r\n", &commands[..], b"#XXH3:-\r\n\r\n*1\r\n$4\r\nEX"].concat(),
        commands,
    ]
}

fn log(bytes: &[u8]) -> bool {
    !samples::may_run_script(bytes)
        && open(&[(MANIFEST, ONE_PART.as_bytes()), ("appendonlydir/a", bytes)], "appendonly=yes")
}

fn manifest(text: &[u8]) -> bool {
    let part = samples::as_resp(b"INCR n");
    let files = [(MANIFEST, text), ("appendonlydir/a", &part), ("appendonlydir/b", &part)];
    open(&files, "appendonly=yes")
}

/// What opens can be written anew, and then opens with the same data.
fn open(files: &[(&str, &[u8])], settings: &str) -> bool {
    let Ok(mut host) = Host::new(settings).open(Disk::with(files)) else { return false };
    host.call(if settings.is_empty() { "SAVE" } else { "BGREWRITEAOF" });
    host.settle();
    let again = Host::new(settings).open(host.disk.after_kill());
    assert_eq!(again.unwrap_or_else(|error| panic!("{error}")).digest(), host.digest());
    true
}
