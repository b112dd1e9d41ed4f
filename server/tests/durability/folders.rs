//! Starting and stopping on a folder, whoever had it last.

use std::fs;
use std::process::Command;

use crate::faults::three_writes;
use crate::files::{live_log, read_all, replace};
use crate::support::{PROGRAM, Server, folder, wait_until};
use crate::{LOG, assert_mentions, sample};

#[test]
fn no_way_of_stopping_loses_a_write_by_default() {
    let folder = folder();
    for (count, signal) in (1..).zip(["KILL", "TERM", "INT"]) {
        let mut server = Server::open(folder.path(), &[]);
        assert_eq!(server.call("INCR runs"), count.to_string());
        server.signal(signal);
        assert_eq!(server.wait().success(), signal != "KILL");
        assert_eq!(folder.path().join("dump.rdb").exists(), signal != "KILL");
    }
    let mut server = Server::open(folder.path(), &[]);
    assert_eq!(server.call("CONFIG GET save"), r#"["save", "3600 1 300 100 60 10000"]"#);
    server.connect().send("INCR runs\r\nSHUTDOWN NOSAVE\r\n").expect(":4\r\n").expect_end();
    assert!(server.wait().success());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2, "the snapshot and the log");
    assert_eq!(Server::open(folder.path(), &[]).call("GET runs"), r#""4""#);
}

#[test]
fn a_save_rule_fires_with_no_traffic() {
    let folder = folder();
    let server = Server::open(folder.path(), &["--save", "1", "1", "--appendonly", "no"]);
    server.connect().run("SET a 1");
    wait_until("there is a snapshot", || folder.path().join("dump.rdb").exists());
    server.kill();
    assert_eq!(Server::open(folder.path(), &[]).call("GET a"), r#""1""#);
}

#[test]
fn a_lone_snapshot_becomes_the_base_of_the_log() {
    let folder = folder();
    let server = Server::open(folder.path(), &["--appendonly", "no"]);
    sample::add_everything(&server);
    server.shut_down();

    let server = Server::open(folder.path(), LOG);
    assert_eq!(server.call("APPEND text !"), "6");
    let expected = sample::contents(&server);
    server.kill();
    fs::remove_file(folder.path().join("dump.rdb")).unwrap();
    assert_eq!(sample::contents(&Server::open(folder.path(), LOG)), expected);
}

#[test]
fn a_log_that_is_there_stays_on_unless_it_is_turned_off() {
    let folder = three_writes();
    let server = Server::open(folder.path(), &[]);
    assert_eq!(server.call("CONFIG GET appendonly"), r#"["appendonly", "yes"]"#);
    server.connect().run("SET b logged");
    server.kill();

    let server = Server::open(folder.path(), &["--appendonly", "no"]);
    assert_mentions(&server.wait_for_line("WARN"), &["appendonly"]);
    server.connect().run("SET c newer");
    server.shut_down();

    for flags in [&[], LOG] {
        let server = Server::open(folder.path(), flags);
        assert_eq!(server.call("MGET a b c"), r#"["first", "logged", "newer"]"#);
    }
}

#[test]
fn turning_the_log_on_keeps_the_data() {
    let folder = folder();
    let server = Server::open(folder.path(), &["--save", ""]);
    let mut client = server.connect();
    for line in ["SET before 1", "CONFIG SET appendonly yes", "SET after 2"] {
        client.run(line);
    }
    assert_eq!(client.call("WAITAOF 1 0 0"), "[1, 0]");
    server.kill();
    assert_eq!(Server::open(folder.path(), &[]).call("MGET before after"), r#"["1", "2"]"#);
}

#[test]
fn a_mistaken_flushall_can_be_deleted_from_the_log() {
    let folder = three_writes();
    let server = Server::open(folder.path(), &["--appendonly", "yes"]);
    server.connect().send("SET d 4\r\nFLUSHALL\r\nSET e 5\r\n").expect("+OK\r\n+OK\r\n+OK\r\n");
    server.shut_down();

    replace(&live_log(folder.path()), "*1\r\n$8\r\nFLUSHALL\r\n", "");
    let server = Server::open(folder.path(), &["--appendonly", "yes"]);
    assert_eq!(server.call("MGET a d e"), r#"["first", "4", "5"]"#);
}

#[test]
fn a_second_writer_is_refused_until_the_first_is_dead() {
    let folder = folder();
    let mut first = Server::open(folder.path(), LOG);
    let holder = format!("process {}", first.process.id());
    for flags in [&[], LOG, &["--dbfilename", "other.rdb", "--appendonly", "yes"]] {
        assert_mentions(&Server::refusal(folder.path(), flags), &[&holder, "--dir"]);
    }
    first.connect().run("SET a 1");
    // Nobody has reaped it yet.
    first.process.kill().unwrap();
    assert_eq!(Server::open(folder.path(), &[]).call("GET a"), r#""1""#);
}

#[test]
fn servers_with_other_file_names_share_a_folder() {
    let folder = folder();
    let setups: [&[&str]; 4] = [
        &[],
        &["--dbfilename", "b.rdb"],
        &["--dbfilename", "c.rdb", "--appendfilename", "c.aof", "--appendonly", "yes"],
        &["--dbfilename", "d.rdb", "--appendfilename", "d.aof", "--appendonly", "yes"],
    ];
    let servers = setups.map(|flags| Server::open(folder.path(), flags));
    for (number, server) in servers.into_iter().enumerate() {
        server.connect().run(&format!("SET number {number}"));
        server.kill();
    }
    for (number, flags) in setups.iter().enumerate() {
        assert_eq!(Server::open(folder.path(), flags).call("INCRBY number 0"), number.to_string());
    }
}

#[test]
fn with_persistence_off_the_folder_is_only_read() {
    let folder = folder();
    let writer = Server::open(folder.path(), &["--appendonly", "no"]);
    writer.connect().send("SET a 1\r\nSAVE\r\n").expect("+OK\r\n+OK\r\n");
    let state = || (read_all(folder.path()), folder.path().metadata().unwrap().modified().unwrap());
    let before = state();

    let reader = Server::open(folder.path(), &["--save", ""]);
    assert_eq!(reader.call("INCR a"), "2");
    reader.shut_down();
    assert_eq!(state(), before);

    let reader = Server::open(folder.path(), &["--save", ""]);
    assert_mentions(&reader.call("SAVE"), &["(error)"]);
    assert_mentions(&reader.wait_for_line("WARN"), &["another writer"]);
}

#[test]
fn a_missing_folder_is_made_if_it_can_be() {
    let outer = folder();
    let missing = outer.path().join("made/on/demand");
    Server::open(&missing, &[]).shut_down();
    let blocked = missing.join("dump.rdb/data");
    assert_mentions(&Server::refusal(&blocked, &[]), &["cannot make the folder", "dump.rdb/data"]);
}

#[test]
fn loading_answers_loading_and_can_be_stopped() {
    let folder = folder();
    let snapshot = folder.path().join("dump.rdb");
    // Far more than can be loaded while a client connects.
    let log = "*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$1\r\nv\r\n".repeat(1_000_000);
    fs::write(folder.path().join("appendonly.aof"), log).unwrap();
    let mut server = Server::spawn(Command::new(PROGRAM), folder.path(), &[]);
    let line = server.wait_for_line("is starting on");
    server.address = line.rsplit(' ').next().unwrap().parse().unwrap();

    let mut client = server.connect();
    client.send("GET k\r\nSHUTDOWN\r\n");
    client.expect("-LOADING Redis is loading the dataset in memory\r\n").expect_end();
    assert!(server.wait().success());
    assert!(!snapshot.exists(), "half of the data must not be saved as all of it");
}

#[test]
fn a_tilde_is_the_home_folder_unless_a_folder_of_that_name_has_the_data() {
    let (here, home) = (folder(), folder());
    let count_a_visit = || {
        let mut program = Command::new(PROGRAM);
        program.current_dir(here.path()).env("HOME", home.path());
        let server = Server::spawn(program, "~/data".as_ref(), LOG).once_ready();
        let outcome = (server.call("INCR visits"), server.log().contains("Move it"));
        server.shut_down();
        outcome
    };
    fs::create_dir(home.path().join("data")).unwrap();
    assert_eq!(count_a_visit(), ("1".into(), false));
    assert_eq!(fs::read_dir(here.path()).unwrap().count(), 0);

    fs::create_dir(here.path().join("~")).unwrap();
    fs::rename(home.path().join("data"), here.path().join("~/data")).unwrap();
    assert_eq!(count_a_visit(), ("2".into(), true));
    assert_eq!(fs::read_dir(home.path()).unwrap().count(), 0);
}
