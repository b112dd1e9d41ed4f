//! Crashes, damaged files and a full disk.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::{fs, thread};

use tempfile::TempDir;

use crate::files::{edit, live_log, read_all, replace};
use crate::support::{Client, Server, folder, wait_until};
use crate::{ALWAYS, LOG, assert_mentions};

/// A stopped server's folder, with three writes in its log.
pub fn three_writes() -> TempDir {
    let folder = folder();
    let server = Server::open(folder.path(), LOG);
    for line in ["SET a first", "SET b second", "SET c third"] {
        server.connect().run(line);
    }
    server.shut_down();
    folder
}

/// Raises two counters together until the server is gone.
fn count(mut client: Client, name: usize, acknowledged: &AtomicU64) -> Option<()> {
    for _ in 0..100_000 {
        for line in ["MULTI", &format!("INCR a{name}"), &format!("INCR b{name}")] {
            client.try_call(line).ok()?;
        }
        assert!(client.try_call("EXEC").ok()?.to_string().starts_with('['));
        acknowledged.fetch_add(1, Relaxed);
    }
    None
}

/// Kills a server under load several times, each a little longer after `last_act`.
fn survives_kills(flags: &[&str], last_act: impl Fn(&Server)) {
    let (folder, counts) = (folder(), [(); 3].map(|()| AtomicU64::new(0)));
    let mut server = Server::open(folder.path(), flags);
    server.connect().run("SETRANGE ballast 3000000 x");
    for round in 0..5 {
        thread::scope(|scope| {
            for (name, acknowledged) in counts.iter().enumerate() {
                let client = server.connect();
                scope.spawn(move || count(client, name, acknowledged));
            }
            let pass = |more| {
                let goal = counts[0].load(Relaxed) + more;
                wait_until("writes are acknowledged", || counts[0].load(Relaxed) >= goal);
            };
            pass(3);
            last_act(&server);
            pass(round * round);
            server.kill();
        });
        server = Server::open(folder.path(), flags);
        assert_eq!(server.call("STRLEN ballast"), "3000001");
        for (name, acknowledged) in counts.iter().enumerate() {
            let [a, b] = ["a", "b"].map(|half| server.call(&format!("INCRBY {half}{name} 0")));
            assert_eq!(a, b, "a transaction is whole or absent");
            let kept: u64 = a.parse().unwrap();
            let promised = acknowledged.swap(kept, Relaxed);
            assert!((promised..=promised + 1).contains(&kept), "{kept} of {promised} are left");
        }
    }
}

#[test]
fn a_kill_under_load_loses_no_acknowledged_write() {
    survives_kills(ALWAYS, |_| {});
    survives_kills(LOG, |_| {});
}

#[test]
fn nor_does_a_kill_during_a_rewrite() {
    survives_kills(ALWAYS, |server| _ = server.connect().run("BGREWRITEAOF"));
}

#[test]
fn a_tail_that_is_cut_or_zeroed_is_dropped_with_a_warning() {
    for zeros in [0, 4096] {
        let folder = three_writes();
        let log = live_log(folder.path());
        edit(&log, |bytes| {
            bytes.truncate(bytes.windows(5).position(|word| word == b"third").unwrap());
            bytes.resize(bytes.len() + zeros, 0);
        });
        let server = Server::open(folder.path(), LOG);
        assert_mentions(
            &server.wait_for_line("WARN"),
            &[log.file_name().unwrap().to_str().unwrap()],
        );
        assert_eq!(server.call("MGET a b c"), r#"["first", "second", nil]"#);

        server.connect().run("SET c again");
        server.kill();
        let server = Server::open(folder.path(), LOG);
        assert_eq!(server.call("MGET a b c"), r#"["first", "second", "again"]"#);
    }
}

#[track_caller]
fn assert_refused_untouched(folder: &TempDir, flags: &[&str], parts: &[&str]) {
    let before = read_all(folder.path());
    assert_mentions(&Server::refusal(folder.path(), flags), parts);
    assert_eq!(read_all(folder.path()), before);
}

#[test]
fn a_changed_byte_in_the_log_is_never_served() {
    for (old, new) in [("second", "secund"), ("third", "thirD"), ("$6\r\nsecond", "$9\r\nsecond")] {
        let folder = three_writes();
        replace(&live_log(folder.path()), old, new);
        assert_refused_untouched(&folder, LOG, &["incr.aof", "at offset", "--fix"]);
    }
}

#[test]
fn a_changed_byte_in_a_snapshot_is_never_served() {
    let folder = folder();
    let server = Server::open(folder.path(), &[]);
    server.connect().run("SET a first");
    server.shut_down();
    replace(&folder.path().join("dump.rdb"), "first", "fir5t");
    assert_refused_untouched(&folder, &[], &["dump.rdb", "at offset", "checksum"]);
}

#[test]
fn module_data_and_unknown_versions_are_refused_by_name() {
    // Type 7, the key, and a module's id: nine characters of six bits each, then a version.
    let id =
        [32, 43, 26, 41, 33, 29, 26, 45, 26].iter().fold(0u64, |id, code| id << 6 | code) << 10;
    let module =
        [b"REDIS0011\xfe\0\x07\x01k\x81", &id.to_be_bytes()[..], b"\0\xff", &[0; 8]].concat();
    let future = [&b"REDIS0099\xff"[..], &[0; 8]].concat();
    for (bytes, name) in [(module, "graphdata"), (future, "99")] {
        let folder = folder();
        fs::write(folder.path().join("dump.rdb"), bytes).unwrap();
        assert_refused_untouched(&folder, &[], &["dump.rdb", name]);
        assert_refused_untouched(&folder, LOG, &["dump.rdb", name]);
    }
}

#[cfg(target_os = "linux")]
mod full_disk {
    use super::*;

    fn limit_files(server: &Server, bytes: u64) {
        let (pid, limits) = (server.process.id() as i32, Some((bytes, rlimit::INFINITY)));
        rlimit::prlimit(pid, rlimit::Resource::FSIZE, limits, None).unwrap();
    }

    #[test]
    fn the_log_refuses_writes_until_there_is_room() {
        for flags in [LOG, ALWAYS] {
            let folder = three_writes();
            let server = Server::open(folder.path(), flags);
            limit_files(&server, fs::metadata(live_log(folder.path())).unwrap().len() + 10);
            let mut writer = server.connect();
            writer.send("SET torn halfway\r\n");
            server.connect().wait_for_info("aof_last_write_status:err");
            assert_mentions(&server.call("SET refused 1"), &["MISCONF", "File too large"]);
            assert_eq!(server.call("GET a"), r#""first""#);

            limit_files(&server, rlimit::INFINITY);
            writer.expect("+OK\r\n");
            wait_until("writes resume", || server.call("SET later 1") == "OK");
            server.kill();
            let server = Server::open(folder.path(), flags);
            assert_eq!(
                server.call("MGET c torn refused later"),
                r#"["third", "halfway", nil, "1"]"#
            );
        }
    }

    #[test]
    fn a_failed_snapshot_spoils_nothing_and_holds_up_a_shutdown() {
        let folder = folder();
        let mut server = Server::open(folder.path(), &[]);
        let mut client = server.connect();
        client.run("SAVE");
        client.run("SET unsaved 1");
        let before = read_all(folder.path());
        limit_files(&server, 10);
        client.run("BGSAVE");
        client.wait_for_info("rdb_last_bgsave_status:err");
        assert_mentions(&client.call("SET refused 1"), &["MISCONF"]);
        assert_mentions(&client.call("SHUTDOWN"), &["ERR Errors trying to SHUTDOWN"]);
        assert_eq!(client.call("GET unsaved"), r#""1""#);
        wait_until("the partial file is gone", || read_all(folder.path()) == before);

        limit_files(&server, rlimit::INFINITY);
        client.run("SAVE");
        client.run("SET later 1");
        server.signal("TERM");
        assert!(server.wait().success());
        assert_eq!(Server::open(folder.path(), &[]).call("EXISTS unsaved later"), "2");
    }
}
