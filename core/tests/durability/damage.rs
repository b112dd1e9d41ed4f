//! Files that are cut, changed or foreign, and the verifier.

use ruddle_core::storage::{StorageError, StorageErrorKind};

use crate::disk::Disk;
use crate::host::*;

const STATE: &str = "MGET a b c d";
const WHOLE: &str = r#"["1", "2", "3", "4"]"#;

/// `a` is in the base, and the increment has a batch for `b` and a transaction for `c` and `d`.
fn logged() -> Disk {
    let mut host = Host::open(Host::fresh(NO_LOG).run("SET a 1 => OK").close(), LOG);
    host.run("SET b 2 EX 1000 => OK \n MULTI; SET c 3; SET d 4; EXEC => …");
    host.disk.remove("dump.rdb");
    host.close()
}

fn edited(from: &str, to: &str) -> Disk {
    let mut disk = logged();
    disk.write(INCREMENT, disk.text(INCREMENT).replacen(from, to, 1));
    disk
}

fn check(disk: Disk, file: &str, fix: bool) -> (Disk, Result<(), StorageError>) {
    let mut host = Host::new(disk, "");
    host.engine.check_storage(file, fix);
    let outcome = host.outcome();
    (host.disk.after_kill(), outcome)
}

#[test]
fn a_tail_cut_anywhere_or_filled_with_zeros_keeps_all_before_it() {
    let whole = logged();
    let log = whole.text(INCREMENT);
    let (b_end, exec_end) = (log.find('#').unwrap(), log.rfind('#').unwrap());
    for (len, zeros) in (0..=log.len()).flat_map(|len| [(len, 0), (len, 70)]) {
        let mut disk = whole.clone();
        disk.write(INCREMENT, [&log.as_bytes()[..len], &vec![0; zeros]].concat());
        let expected = match len {
            _ if len < b_end => r#"["1", nil, nil, nil]"#,
            _ if len < exec_end => r#"["1", "2", nil, nil]"#,
            _ => WHOLE,
        };
        let mut host = Host::open(disk, LOG);
        assert!(zeros == 0 || host.has_warned("torn tail"));
        assert_eq!(host.call(STATE), expected, "cut to {len}");
        assert_eq!(
            host.run("SET e 5 => OK").restart(LOG).run("GET e => \"5\"").call(STATE),
            expected
        );
    }
}

#[test]
fn a_changed_byte_is_never_served() {
    let whole = logged();
    for file in whole.names() {
        let bytes = whole.read(file);
        for at in 0..bytes.len() {
            for byte in
                [bytes[at] ^ 1, 0, b'9', b'#', b'\n'].into_iter().filter(|b| *b != bytes[at])
            {
                let mut disk = whole.clone();
                disk.write(file, [&bytes[..at], &[byte], &bytes[at + 1..]].concat());
                match Host::try_open(disk.clone(), LOG) {
                    // Only a change that touches no data, as in the last checksum line, may pass.
                    (mut host, Ok(())) => {
                        assert_eq!(
                            host.call("MGET a b c d; TTL b"),
                            format!("{WHOLE}; 1000"),
                            "{file} {at}"
                        );
                    }
                    (host, Err(_)) => assert_eq!(host.disk.contents(), disk.contents()),
                }
            }
        }
    }
}

#[test]
fn a_refusal_names_the_file_the_offset_and_the_repair() {
    let error = Host::refusal(&edited("$1\r\n3", "$1\r\n8"), LOG);
    let offset = logged().text(INCREMENT).find("*1\r\n$5\r\nMULTI").unwrap() as u64;
    assert_eq!(
        (error.kind(), error.file(), error.offset()),
        (StorageErrorKind::Damaged, INCREMENT, Some(offset))
    );
    assert!(error.to_string().contains("--fix"), "{error}");
}

#[test]
fn an_edit_is_accepted_once_its_checksum_is_waived() {
    let mut disk = edited("$1\r\n3", "$1\r\n8");
    let log = disk.text(INCREMENT);
    disk.write(INCREMENT, format!("{}#XXH3:-\n", &log[..log.rfind('#').unwrap()]));
    Host::open(disk, LOG).run("GET c => \"8\"");
}

#[test]
fn a_manifest_may_have_other_line_ends() {
    for line_end in ["\r\n", "  \n", "\n\n"] {
        let mut disk = logged();
        disk.write(MANIFEST, disk.text(MANIFEST).replace('\n', line_end));
        assert_eq!(Host::open(disk, LOG).call(STATE), WHOLE);
    }
}

#[test]
fn without_checksums_a_length_that_swallows_commands_is_damage_but_a_torn_value_is_not() {
    let open = |log: &str| Host::try_open(Disk::with(&[("appendonly.aof", log.as_bytes())]), "").1;
    let log = resp("SET a 1; SET b 2; SET c 3");
    assert!(open(&log.replacen("$1", "$9999999999", 1)).is_err());
    assert!(open(&format!("{log}garbage")).is_err());
    assert!(open(&format!("{log}*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$500\r\n{log}and so")).is_ok());
}

#[test]
fn what_cannot_be_replayed_is_refused_by_name() {
    for (commands, words) in [
        ("GRAPH.QUERY g x", "'GRAPH.QUERY'"),
        ("SELECT 99", "DB index is out of range"),
        ("SHUTDOWN", "'SHUTDOWN'"),
        ("MULTI; SET k v NOVEL; EXEC", "syntax error"),
    ] {
        let error =
            Host::refusal(&Disk::with(&[("appendonly.aof", resp(commands).as_bytes())]), "");
        assert_eq!(error.kind(), StorageErrorKind::Unsupported);
        assert!(error.to_string().contains(words), "{error}");
    }
    let error = Host::refusal(&Disk::with(&[("dump.rdb", b"REDIS0077\xff\0\0\0\0\0\0\0\0")]), "");
    assert_eq!(
        (error.kind(), error.to_string().contains("77")),
        (StorageErrorKind::Unsupported, true)
    );
}

#[test]
fn a_missing_file_of_the_log_is_refused() {
    for file in [BASE, INCREMENT, MANIFEST] {
        let mut disk = logged();
        disk.remove(file);
        assert_eq!(Host::refusal(&disk, "").file(), file);
    }
}

#[test]
fn the_verifier_changes_nothing_unless_it_is_to_fix() {
    for file in [BASE, INCREMENT, MANIFEST] {
        let (disk, outcome) = check(logged(), file, true);
        assert_eq!((disk.contents(), outcome), (logged().contents(), Ok(())));
    }
    let damaged = edited("$1\r\n3", "$1\r\n8");
    let (disk, outcome) = check(damaged.clone(), MANIFEST, false);
    assert_eq!((disk.contents(), outcome), (damaged.contents(), Err(Host::refusal(&damaged, ""))));
    assert!(check(Host::fresh(LOG).disk, INCREMENT, true).1.is_err(), "a log in use is locked");
    assert!(check(Disk::with(&[("dump.rdb", b"junk")]), "dump.rdb", true).1.is_err());
}

#[test]
fn a_fix_keeps_what_precedes_the_damage_and_a_copy_of_the_rest() {
    const LATER: &str = "appendonlydir/later.aof";
    let mut damaged = edited("$1\r\n3", "$1\r\n8");
    let manifest = damaged.text(MANIFEST) + "file later.aof seq 2 type i\n";
    damaged.write(MANIFEST, manifest);
    damaged.write(LATER, resp("SET d later"));
    let (disk, outcome) = check(damaged.clone(), MANIFEST, true);
    assert_eq!(outcome, Ok(()));
    for file in [INCREMENT, LATER] {
        assert_eq!(disk.read(&format!("{file}.bak")), damaged.read(file));
    }
    assert_eq!(Host::open(disk, "").call(STATE), r#"["1", "2", nil, nil]"#);
}
