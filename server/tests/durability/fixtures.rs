//! Folders that released versions wrote, which every later version must open.
//!
//! Each has a snapshot, a log with a base and writes after it, and `contents.txt`. None may ever be
//! changed. A version that writes something new adds its own with
//! `cargo test -p ruddle-server --test durability -- --ignored fixtures::`.

use std::fs;
use std::path::{Path, PathBuf};

use crate::files::{MANIFEST, copy_all};
use crate::sample;
use crate::support::{Server, folder};

const FILTERS: &str = "0.1.0-filters";

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures")
}

#[test]
fn every_released_format_opens() {
    let paths = fs::read_dir(fixtures()).unwrap().map(|entry| entry.unwrap().path());
    let versions: Vec<_> = paths.filter(|path| path.is_dir() && !path.ends_with(FILTERS)).collect();
    assert!(!versions.is_empty());
    for version in versions {
        let expected = fs::read_to_string(version.join("contents.txt")).unwrap();
        for hidden in [None, Some("dump.rdb"), Some("appendonlydir")] {
            let copy = folder();
            copy_all(&version, copy.path());
            if let Some(name) = hidden {
                fs::rename(copy.path().join(name), copy.path().join("hidden")).unwrap();
            }
            let found = sample::contents(&Server::open(copy.path(), &[]));
            assert_eq!(found, expected.lines().collect::<Vec<_>>(), "{version:?} less {hidden:?}");
            let names_snapshot =
                fs::read_to_string(version.join(MANIFEST)).unwrap().contains("#SNAPSHOT");
            let has_aside = |name| copy.path().join(format!("{name}.aside-1")).exists();
            assert!(!names_snapshot || !has_aside("dump.rdb") && !has_aside("appendonlydir"));
        }
    }
}

/// `answers.txt` has what 0.1.0 said of each filter: its BF.CARD, and BF.EXISTS of `i0` to `i399`.
/// The first hundred were added, and the log lacks those that it took for known. All but `based`
/// were made after the log's base.
#[test]
fn bloom_filters_of_the_first_release_give_the_same_answers() {
    let expected = fs::read_to_string(fixtures().join(FILTERS).join("answers.txt")).unwrap();
    let items: String = (0..400).map(|number| format!(" i{number}")).collect();
    for hidden in ["dump.rdb", "appendonlydir"] {
        let copy = folder();
        copy_all(&fixtures().join(FILTERS), copy.path());
        fs::rename(copy.path().join(hidden), copy.path().join("hidden")).unwrap();
        // The second start reads a log that this version has gone on with.
        for is_new in ["1", "0"] {
            let server =
                Server::open(copy.path(), &["--appendonly", "yes", "--bf-initial-size", "7"]);
            for line in expected.lines() {
                let key = line.split(' ').next().unwrap();
                let mut answers = server.call(&format!("BF.MEXISTS {key}{items}"));
                answers.retain(|character| character.is_ascii_digit());
                let count = server.call(&format!("BF.CARD {key}"));
                assert_eq!(format!("{key} {count} {answers}"), line, "less {hidden}");
            }
            assert_eq!(server.call("BF.ADD new x"), is_new);
            assert_eq!(server.call("BF.SCANDUMP new 999"), r#"[0, ""]"#);
            server.shut_down();
        }
    }
}

/// The snapshot is of 0.1.0, which had another Lua. Besides everyday code, it has a library for each
/// limit on source, as large as that version took. Redis refuses `assigned`, `arguments` and `alias`.
#[test]
fn function_libraries_of_the_first_release_still_run() {
    let copy = folder();
    fs::copy(fixtures().join("0.1.0-libraries.rdb"), copy.path().join("dump.rdb")).unwrap();
    let server = Server::open(copy.path(), &[]);
    for (call, reply) in [
        ("count 0", "4"),
        ("count 0", "9"),
        ("literals 0", r#""---longAq16 2""#),
        ("old_varargs 0", "2"),
        ("store 1 k [1,2]", "OK"),
        ("fetch 1 k", r#""[1,2]""#),
        ("header 0", r#""6162""#),
        // Registered by `server.register_function`.
        ("alias 0", "1"),
        // Each of these returns how many it has.
        ("assigned 0", "249"),
        ("arguments 0", "249"),
        ("parentheses 0", "198"),
        ("blocks 0", "198"),
        ("tables 0", "198"),
        ("functions 0", "66"),
        ("locals 0", "200"),
        ("upvalues 0", "60"),
        ("joined 0", "197"),
        ("summed 0", "501"),
    ] {
        assert_eq!(server.call(&format!("FCALL {call}")), reply, "{call}");
    }
}

#[test]
#[ignore = "writes into the source tree"]
fn add_the_folder_of_this_version() {
    let folder = fixtures().join(ruddle_server::VERSION);
    fs::create_dir(&folder).expect("this version has no folder yet");
    let server = Server::open(&folder, &["--appendonly", "yes"]);
    sample::add_everything(&server);
    let mut client = server.connect();
    client.run("BGREWRITEAOF");
    client.wait_for_info("aof_rewrite_in_progress:0");
    let later = [
        "APPEND text !",
        "MULTI",
        "BF.ADD seen c",
        "LPOP list",
        "EXEC",
        "XREADGROUP GROUP workers bob STREAMS stream >",
        "SELECT 1",
        "SET flushed 1",
        "FLUSHDB",
        "SET logged 1 PXAT 4102444800000",
    ];
    later.iter().for_each(|line| _ = client.run(line));
    fs::write(folder.join("contents.txt"), sample::contents(&server).join("\n") + "\n").unwrap();
    server.shut_down();
}
