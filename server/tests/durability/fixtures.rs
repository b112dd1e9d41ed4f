//! Folders that released versions wrote, which every later version must open.
//!
//! Each has a snapshot, a log with a base and writes after it, and `contents.txt`. None may ever be
//! changed. A version that writes something new adds its own with
//! `cargo test -p ruddle-server --test durability -- --ignored fixtures::`.

use std::fs;
use std::path::{Path, PathBuf};

use crate::files::copy_all;
use crate::sample;
use crate::support::{Server, folder};

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures")
}

#[test]
fn every_released_format_opens() {
    let paths = fs::read_dir(fixtures()).unwrap().map(|entry| entry.unwrap().path());
    let versions: Vec<_> = paths.filter(|path| path.is_dir()).collect();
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
        }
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
