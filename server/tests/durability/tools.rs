//! `--check`, `--fix` and `--export`.

use std::fs;

use crate::faults::three_writes;
use crate::files::{MANIFEST, live_log, read_all, replace, run_tool};
use crate::support::{Server, folder};
use crate::{LOG, assert_mentions, sample};

#[test]
fn a_check_finds_damage_and_a_fix_keeps_a_copy() {
    let folder = three_writes();
    let (folder, log) = (folder.path(), live_log(folder.path()));
    let paths = [MANIFEST, ".", "appendonlydir", log.to_str().unwrap()];
    paths.iter().for_each(|path| assert!(run_tool(folder, &["--check", path]).0, "{path}"));

    replace(&log, "second", "secund");
    let (before, damaged) = (read_all(folder), fs::read(&log).unwrap());
    for path in paths {
        let (is_sound, said) = run_tool(folder, &["--check", path]);
        assert!(!is_sound);
        assert_mentions(&said, &["incr.aof", "at offset"]);
    }
    assert_eq!(read_all(folder), before);

    assert!(run_tool(folder, &["--check", MANIFEST, "--fix"]).0);
    assert!(read_all(folder).values().any(|bytes| *bytes == damaged));
    assert_eq!(Server::open(folder, LOG).call("MGET a b c"), r#"["first", nil, nil]"#);
}

#[test]
fn a_log_in_use_is_not_fixed() {
    let folder = three_writes();
    let (_server, log) = (Server::open(folder.path(), LOG), live_log(folder.path()));
    replace(&log, "second", "secund");
    let before = read_all(folder.path());
    for path in [MANIFEST, log.to_str().unwrap()] {
        assert_mentions(
            &run_tool(folder.path(), &["--check", path, "--fix"]).1,
            &["another writer"],
        );
    }
    assert_eq!(read_all(folder.path()), before);
}

#[test]
fn a_snapshot_is_checked_but_never_changed() {
    let folder = folder();
    let server = Server::open(folder.path(), &[]);
    server.connect().run("SET a first");
    server.shut_down();
    assert!(run_tool(folder.path(), &["--check", "dump.rdb"]).0);

    replace(&folder.path().join("dump.rdb"), "first", "fir5t");
    let before = read_all(folder.path());
    assert!(!run_tool(folder.path(), &["--check", "dump.rdb", "--fix"]).0);
    assert_eq!(read_all(folder.path()), before);
}

#[test]
fn an_export_lists_what_it_leaves_out() {
    let (source, target) = (folder(), folder());
    let server = Server::open(source.path(), LOG);
    sample::add_everything(&server);
    let before = read_all(source.path());
    let export = |file, reader| {
        let dir = source.path().to_str().unwrap();
        run_tool(target.path(), &["--export", file, "--for", reader, "--dir", dir])
    };
    for (reader, deadline) in [("redis", "[4102444800000]"), ("valkey", "[-1]")] {
        let (has_succeeded, said) = export(reader, reader);
        assert!(has_succeeded, "{said}");
        assert_eq!(said.contains("Left out the Bloom filter \"seen\""), reader == "valkey");
        assert_eq!(said.contains("Left out the field TTLs of \"timed\""), reader == "valkey");
        let exported = Server::open(target.path(), &["--dbfilename", reader]);
        assert_eq!(exported.call("EXISTS text seen"), if reader == "valkey" { "1" } else { "2" });
        assert_eq!(exported.call("HPEXPIRETIME timed FIELDS 1 goes"), deadline);
    }
    assert_mentions(&export("redis", "redis").1, &["an export replaces no file"]);
    assert_eq!(read_all(source.path()), before);
}

#[test]
fn misuse_is_explained() {
    let folder = folder();
    let said = |words| run_tool(folder.path(), words).1;
    assert_mentions(&said(&["--check", "missing.rdb"]), &["missing.rdb", "No such file"]);
    assert_mentions(&said(&["--check", "."]), &["no snapshot or log"]);
    assert_mentions(&said(&["--check", "--fix"]), &["Usage"]);
    assert_mentions(&said(&["--export", "out.rdb"]), &["Usage"]);
    assert_mentions(&said(&["--export", "out.rdb", "--for", "keydb"]), &["redis7 or valkey"]);
}
