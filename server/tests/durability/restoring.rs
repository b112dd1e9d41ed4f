//! What people do to a folder with the system's own tools: backups put in, copies, and removals.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use ruddle_server::{Config, Database};

use crate::assert_mentions;
use crate::embedded::{call, open};
use crate::files::read_all;
use crate::support::{Server, folder};

/// Files are stamped by a clock that may tick as seldom as this.
pub const TICK: Duration = Duration::from_millis(20);

pub fn shell(folder: &Path, line: &str) {
    sleep(TICK);
    assert!(Command::new("sh").args(["-ec", line]).current_dir(folder).status().unwrap().success());
}

/// Makes `data`, whose log says `logged` and whose snapshot `saved`, and `backup.rdb` from before.
fn history(outer: &Path) {
    let server = Server::open(&outer.join("data"), &[]);
    let run = |line| _ = server.connect().run(line);
    ["SET k backup", "SAVE"].into_iter().for_each(run);
    shell(outer, "cp -p data/dump.rdb backup.rdb");
    ["SET k saved", "SAVE", "SET k logged"].into_iter().for_each(run);
}

#[test]
fn a_backup_that_is_put_in_wins_and_the_log_can_be_had_back() {
    for put in ["cp", "cp -p", "mv", "rm data/dump.rdb; cp -p"] {
        let outer = folder();
        let data = outer.path().join("data");
        history(outer.path());
        shell(outer.path(), &format!("{put} backup.rdb data/dump.rdb"));
        let server = Server::open(&data, &[]);
        assert_eq!(server.call("GET k"), r#""backup""#, "{put}");
        assert_mentions(&server.wait_for_line("WARN"), &["set aside", "appendonlydir.aside-1"]);
        server.shut_down();

        shell(&data, "sleep 0.3; rm -r appendonlydir; mv appendonlydir.aside-1 appendonlydir");
        assert_eq!(call(&open(&data, &[]), "GET k"), r#""logged""#, "{put}");
        assert!(data.join("dump.rdb.aside-1").exists());
    }
}

#[test]
fn a_whole_folder_keeps_its_log() {
    for copy in [
        "cp -r data new",
        "cp -a data new",
        "mv data new",
        "mkdir new; mv data/* new",
        "mkdir new; tar -cf - -C data . | tar -xf - -C new",
        "mkdir new; cp -r data/appendonlydir new; sleep 0.4; cp data/dump.rdb new",
        "mv data new; chmod 640 new/dump.rdb",
    ] {
        let outer = folder();
        history(outer.path());
        shell(outer.path(), copy);
        let server = Server::open(&outer.path().join("new"), &[]);
        assert_eq!(server.call("GET k"), r#""logged""#, "{copy}");
        assert!(!server.log().contains("aside"), "{copy}");
    }
}

#[test]
fn a_look_leaves_a_folder_as_it_was() {
    let outer = folder();
    history(outer.path());
    shell(outer.path(), "mkdir lone; cp backup.rdb lone/dump.rdb; cp backup.rdb data/dump.rdb");
    for folder in ["lone", "data"].map(|name| outer.path().join(name)) {
        let look = |line| {
            let mut config = Config::default();
            config.look_before_writing();
            call(&Database::open(&folder, config).unwrap(), line)
        };
        let state = || {
            let mut files = read_all(&folder);
            files.retain(|name, _| !name.to_str().unwrap().contains(".lock."));
            (files, folder.join("appendonlydir").exists())
        };
        let before = state();
        assert_eq!(look("GET k"), r#""backup""#);
        assert_eq!(state(), before);
        assert_eq!([look("APPEND k !"), look("GET k")], ["7", r#""backup!""#]);
    }
}

const REMOVALS: [&str; 5] = [
    "rm -r data",
    "mv data elsewhere",
    "rm -r data/appendonlydir",
    "rm data/appendonlydir/*.incr.aof",
    "mv data old; cp -r old data",
];

#[test]
fn the_next_write_after_a_removal_is_stored_with_all_the_rest() {
    for removal in REMOVALS {
        let outer = folder();
        let data = outer.path().join("data");
        let server = Server::open(&data, &[]);
        server.connect().run("SET a 1");
        shell(outer.path(), removal);
        assert_eq!(server.call("SET b 2"), "OK");
        assert_mentions(&Server::refusal(&data, &[]), &["another writer"]);
        server.kill();
        assert_eq!(Server::open(&data, &[]).call("MGET a b"), r#"["1", "2"]"#, "{removal}");
    }
}

#[test]
fn a_close_after_a_removal_stores_everything_or_fails() {
    for flags in [&[][..], &["--appendonly", "no"]] {
        let outer = folder();
        let data = outer.path().join("data");
        let database = open(&data, flags);
        call(&database, "SET a 1");
        shell(outer.path(), "rm -r data; touch data");
        assert!(database.close().is_err());
        fs::remove_file(&data).unwrap();
        database.close().unwrap();
        assert_eq!(call(&open(&data, flags), "GET a"), r#""1""#);
    }
}

#[test]
fn a_node_of_a_cluster_keeps_its_name_through_a_removal() {
    let (outer, flags) = (folder(), ["--cluster-enabled", "yes", "--cluster-port", "auto"]);
    let data = outer.path().join("data");
    let server = Server::open(&data, &flags);
    server.connect().run("CLUSTER SAVECONFIG");
    let name = server.call("CLUSTER MYID");
    shell(outer.path(), "rm -r data");
    server.shut_down();
    assert_eq!(Server::open(&data, &flags).call("CLUSTER MYID"), name);
}
