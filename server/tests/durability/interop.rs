//! Moving in from Redis and Valkey, and moving out again.

mod vector_sets;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread::sleep;

use crate::files::{MANIFEST, run_tool};
use crate::restoring::{TICK, shell};
use crate::support::{Server, folder};
use crate::{LOG, sample};

const REDIS_62: &str = "RUDDLE_REDIS_62";
const REDIS_74: &str = "RUDDLE_REDIS_74";
const REDIS_88: &str = "RUDDLE_REDIS_SERVER";
const VALKEY: &str = "RUDDLE_VALKEY_SERVER";

fn program(variable: &str) -> PathBuf {
    std::env::var_os(variable).unwrap_or_else(|| panic!("{variable} is not set")).into()
}

fn reference(peer: &str, folder: &Path, flags: &[&str]) -> Server {
    Server::open_reference(&program(peer), folder, flags)
}

/// All that `peer` has.
fn fill(server: &Server, peer: &str) {
    sample::add_portable(server);
    if peer != REDIS_62 {
        sample::add_function(server);
        sample::add_field_ttls(server);
    }
}

/// Stops a server, and returns what it held.
fn hand_over(server: Server) -> Vec<String> {
    let contents = sample::contents(&server);
    server.shut_down();
    contents
}

fn rewrite(server: &Server) {
    let mut client = server.connect();
    client.run("BGREWRITEAOF");
    client.wait_for_info("aof_rewrite_in_progress:0");
    client.run("APPEND text !");
}

#[test]
#[ignore = "needs the reference servers"]
fn snapshots_move_in() {
    for peer in [REDIS_62, REDIS_74, REDIS_88, VALKEY] {
        let folder = folder();
        let theirs = reference(peer, folder.path(), &[]);
        fill(&theirs, peer);
        let expected = hand_over(theirs);
        assert_eq!(sample::contents(&Server::open(folder.path(), &[])), expected, "{peer}");
    }
}

#[test]
#[ignore = "needs the reference servers"]
fn snapshots_move_out() {
    for peer in [REDIS_74, REDIS_88, VALKEY] {
        let folder = folder();
        let ours = Server::open(folder.path(), &[]);
        sample::add_portable(&ours);
        sample::add_function(&ours);
        if peer != VALKEY {
            sample::add_field_ttls(&ours);
        }
        let expected = hand_over(ours);
        assert_eq!(sample::contents(&reference(peer, folder.path(), &[])), expected, "{peer}");
    }
}

/// It uses the data up: its messages are sent again, and its released entries are claimed.
fn assert_knows_producers_and_releases(server: &Server) {
    let mut client = server.connect();
    assert_eq!(client.call("XADD sent IDMP ann one * a 2"), r#""4102444800000-2""#);
    assert_eq!(client.call("XADD sent IDMPAUTO bob * b 4 a 3"), r#""4102444800000-3""#);
    assert!(client.call("XINFO STREAM sent").contains(r#""idmp-duration", 900"#));
    for id in ["4102444800000-3", "4102444800000-1"] {
        let claim = "XREADGROUP GROUP workers bob COUNT 1 CLAIM 99999999 STREAMS sent >";
        assert!(client.call(claim).contains(id));
    }
}

#[test]
#[ignore = "needs the reference servers"]
fn arrays_producers_and_releases_move_both_ways() {
    let logged: &[&str] = &[LOG, &["--aof-use-rdb-preamble", "no"]].concat();
    for (moves_in, flags, has_base) in [
        (true, &[][..], false),
        (true, LOG, false),
        (true, logged, true),
        (false, &[], false),
        (false, LOG, false),
    ] {
        let folder = folder();
        let open = |is_redis| match is_redis {
            true => reference(REDIS_88, folder.path(), flags),
            false => Server::open(folder.path(), flags.get(..LOG.len()).unwrap_or_default()),
        };
        let source = open(moves_in);
        sample::add_newest(&source);
        has_base.then(|| rewrite(&source));
        let expected = hand_over(source);
        let target = open(!moves_in);
        assert_eq!(sample::contents(&target), expected, "{moves_in} {flags:?}");
        assert_knows_producers_and_releases(&target);
    }
}

#[test]
#[ignore = "needs the reference servers"]
fn an_export_for_an_older_server_keeps_released_entries_pending() {
    for (peer, reader) in [(REDIS_74, "redis7"), (VALKEY, "valkey")] {
        let folder = folder();
        let ours = Server::open(folder.path(), LOG);
        sample::add_newest(&ours);
        assert!(run_tool(folder.path(), &["--export", "out.rdb", "--for", reader]).0);
        let theirs = reference(peer, folder.path(), &["--dbfilename", "out.rdb"]);
        assert_eq!(theirs.call("KEYS *"), r#"["sent"]"#);
        let claim = "XAUTOCLAIM sent workers bob 99999999 0 JUSTID";
        assert_eq!(theirs.call(claim), ours.call(claim), "{peer}");
    }
}

#[test]
#[ignore = "needs the reference servers"]
fn exports_move_out_whatever_the_data() {
    for (peer, reader) in [(REDIS_74, "redis7"), (REDIS_88, "redis"), (VALKEY, "valkey")] {
        let folder = folder();
        let ours = Server::open(folder.path(), LOG);
        sample::add_everything(&ours);
        if peer == REDIS_88 {
            // An export for Redis 8 keeps its modules' types, and this one is built without them.
            ours.connect().run("DEL seen");
        }
        assert!(run_tool(folder.path(), &["--export", "out.rdb", "--for", reader]).0);
        ours.connect().run("DEL seen");
        for key in ["timed", "large-timed"].iter().filter(|_| peer == VALKEY) {
            ours.connect().run(&format!("HPERSIST {key} FIELDS 1 goes"));
        }
        let theirs = reference(peer, folder.path(), &["--dbfilename", "out.rdb"]);
        assert_eq!(sample::contents(&theirs), hand_over(ours), "{peer}");
    }
}

#[test]
#[ignore = "needs the reference servers"]
fn logs_move_in() {
    for peer in [REDIS_62, REDIS_74, REDIS_88, VALKEY] {
        for base in [None, Some("yes"), Some("no")] {
            let folder = folder();
            let preamble = ["--aof-use-rdb-preamble", base.unwrap_or("yes")];
            let theirs = reference(peer, folder.path(), &[LOG, &preamble].concat());
            fill(&theirs, peer);
            base.inspect(|_| rewrite(&theirs));
            let expected = hand_over(theirs);
            let ours = Server::open(folder.path(), &[]);
            assert_eq!(sample::contents(&ours), expected, "{peer}, preamble {base:?}");
        }
    }
}

#[test]
#[ignore = "needs the reference servers"]
fn logs_move_out_and_come_back_longer() {
    for peer in [REDIS_74, REDIS_88, VALKEY] {
        for has_base in [false, true] {
            let folder = folder();
            let ours = Server::open(folder.path(), LOG);
            sample::add_portable(&ours);
            sample::add_function(&ours);
            has_base.then(|| rewrite(&ours));
            sample::add_field_ttls(&ours);
            let expected = hand_over(ours);

            let server = program(peer);
            let checker =
                server.file_name().unwrap().to_str().unwrap().replace("server", "check-aof");
            let mut check = Command::new(server.with_file_name(checker));
            let verdict = check.arg(folder.path().join(MANIFEST)).output().unwrap();
            assert!(verdict.status.success(), "{peer}: {}", verdict.stdout.escape_ascii());

            let theirs = reference(peer, folder.path(), LOG);
            assert_eq!(sample::contents(&theirs), expected, "{peer}");
            theirs.connect().run("RPUSH list theirs");
            let expected = hand_over(theirs);
            assert_eq!(sample::contents(&Server::open(folder.path(), &[])), expected, "{peer}");
        }
    }
}

#[test]
#[ignore = "needs the reference servers"]
fn a_snapshot_of_a_later_run_beats_the_log_of_an_earlier_one() {
    for peer in [REDIS_62, REDIS_88, VALKEY] {
        let folder = folder();
        for (appendonly, value) in [("yes", "old"), ("no", "new")] {
            let server = reference(peer, folder.path(), &["--appendonly", appendonly]);
            server.connect().run(&format!("SET k {value}"));
            sleep(TICK);
            server.shut_down();
        }
        for _ in 0..2 {
            let server = Server::open(folder.path(), &[]);
            assert_eq!(server.call("GET k"), r#""new""#, "{peer}");
            server.shut_down();
        }
    }
}

#[test]
#[ignore = "needs the reference servers"]
fn a_log_that_is_ahead_of_its_snapshot_survives_a_copy_of_the_folder() {
    for copy in ["mv data new", "cp -a data new", "cp -r data new", "mkdir new; mv data/* new"] {
        let outer = folder();
        shell(outer.path(), "mkdir data");
        let server = reference(REDIS_88, &outer.path().join("data"), &["--appendonly", "yes"]);
        for line in ["SET k saved", "SAVE", "SET k logged"] {
            server.connect().run(line);
            sleep(TICK);
        }
        server.kill();
        // Only its own second tells a file that was copied from one that was written.
        shell(outer.path(), &format!("sleep 1.1; {copy}"));
        let server = Server::open(&outer.path().join("new"), &[]);
        assert_eq!(server.call("GET k"), r#""logged""#, "{copy}");
    }
}
