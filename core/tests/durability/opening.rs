//! Which data a folder is opened with, and who may open it.

use ruddle_core::storage::{Lane, Step, StorageErrorKind};

use crate::disk::Disk;
use crate::host::*;

fn disk_after(settings: &str, transcript: &str) -> Disk {
    Host::fresh(settings).run(transcript).close()
}

#[test]
fn commands_get_loading_until_the_data_is_there() {
    let mut host = Host::new(disk_after("", "SET k v => OK"), "");
    host.paused = vec![Lane::Background];
    host.engine.open_storage();
    host.run(
        "GET k => (error) LOADING Redis is loading the dataset in memory \n info loading => 1",
    );
    host.paused.clear();
    host.settle();
    host.run("GET k => \"v\" \n info loading => 0");
}

#[test]
fn a_shutdown_while_loading_saves_nothing() {
    let disk = disk_after("", "SET k v => OK");
    let mut host = Host::new(disk.clone(), "");
    host.engine.open_storage();
    host.turn();
    assert_eq!(host.close().contents(), disk.contents());
}

#[test]
fn a_lone_snapshot_becomes_the_base_of_the_log() {
    let mut host = Host::open(disk_after(NO_LOG, "SET a 1 => OK"), LOG);
    host.run("SET b 2 => OK").disk.remove("dump.rdb");
    host.restart(LOG).run("DBSIZE => 2");
}

#[test]
fn with_appendonly_unset_a_log_stays_on() {
    let mut host = Host::open(disk_after(LOG, "SET a 1 => OK"), "");
    host.run("CONFIG GET appendonly; SET b 2 => [\"appendonly\", \"yes\"]; OK");
    host.restart("").run("DBSIZE => 2");
}

#[test]
fn with_appendonly_no_the_log_is_loaded_and_never_replaces_newer_data() {
    let disk = disk_after(LOG, "SET k saved; SAVE; SET k logged => OK; OK; OK");
    let mut host = Host::open(disk, NO_LOG);
    assert!(host.has_warned("the log has the newest data"));
    host.run("GET k; SET k newer => \"logged\"; OK");
    let disk = host.close();
    for settings in [NO_LOG, "", LOG] {
        Host::open(disk.clone(), settings).run("GET k => \"newer\"");
    }
}

#[test]
fn with_appendonly_unset_the_log_is_on_unless_nothing_is_to_be_saved() {
    Host::fresh("").run("SET k v => OK \n info aof_enabled => 1").restart("").run("DBSIZE => 1");
    let mut host = Host::fresh("save=");
    assert!(host.run("SET k v => OK \n info aof_enabled => 0").close().names().is_empty());
    Host::open(disk_after("", ""), "save=").run("info aof_enabled => 1");
}

#[test]
fn a_log_that_redis_wrote_or_extended_loads_and_goes_on() {
    let mut disk = disk_after(LOG, "SET a 1 => OK");
    let added = format!("#TS:1700000000\r\n{}\r\n", resp("SELECT 0; MULTI; SET b 2; EXEC"));
    disk.write(INCREMENT, disk.text(INCREMENT) + &added);
    let manifest = "file appendonly.aof.1.base.rdb seq 1 type b\nfile gone seq 1 type h\n\
                    file appendonly.aof.1.incr.aof seq 1 type i startoffset 0\n";
    disk.write(MANIFEST, manifest);
    Host::open(disk, "").run("SET c 3 => OK").restart("").run("DBSIZE => 3");
}

#[test]
fn a_log_in_one_file_is_moved_into_the_folder() {
    let preamble = disk_after("", "SET a 1 => OK").read("dump.rdb");
    let log = [preamble, resp("SET b 2").into(), b"*3\r\n$3\r\nSE".into()].concat();
    let mut host = Host::open(Disk::with(&[("appendonly.aof", &log)]), "");
    assert_eq!(host.disk.names(), ["appendonly.aof.stale", BASE, INCREMENT, MANIFEST]);
    host.run("SET c 3 => OK").restart("").run("DBSIZE => 3");
}

#[test]
fn names_may_need_quotes_in_the_manifest() {
    let settings = "appendonly=yes, appendfilename=my \"é\" log, appenddirname=logs";
    Host::fresh(settings).run("SET k v => OK").restart(settings).run("DBSIZE => 1");
}

#[test]
fn a_second_writer_is_refused_unless_its_files_are_others() {
    let first = Host::fresh(LOG);
    for settings in ["", LOG, NO_LOG, "dbfilename=other.rdb, appendonly=yes"] {
        let error = Host::refusal(&first.disk, settings);
        assert_eq!(error.kind(), StorageErrorKind::Locked);
        assert!(error.to_string().contains("--dir"));
    }
    Host::open(first.disk, "dbfilename=b.rdb, appendfilename=b.aof, appendonly=yes");
}

#[test]
fn a_name_for_the_snapshot_is_enough_to_share_a_folder() {
    let setups = ["", "dbfilename=b.rdb", "dbfilename=c.rdb", "dbfilename=d.rdb, appendonly=no"];
    for order in [[0, 1, 2, 3], [3, 2, 1, 0]] {
        let mut disk = Disk::default();
        for number in order {
            let mut host = Host::open(disk, setups[number]);
            host.run(&format!("DBSIZE; SET k {number} => 0; OK"));
            disk = if number == 3 { host.run("SAVE => OK").disk.clone() } else { host.disk };
        }
        for (number, settings) in setups.iter().enumerate() {
            Host::open(disk.after_kill(), settings).run(&format!("GET k => \"{number}\""));
        }
    }
}

#[test]
fn a_log_under_the_usual_name_is_found_whatever_its_snapshot_is_called() {
    let unset = "dbfilename=b.rdb";
    let asked = "dbfilename=b.rdb, appendonly=yes";
    for (first, second) in [(asked, unset), (unset, asked), (LOG, asked)] {
        Host::fresh(first).run("SET k v => OK").restart(second).run("DBSIZE => 1");
    }
}

#[test]
fn with_persistence_off_the_folder_is_only_read() {
    let mut host = Host::open(disk_after(LOG, "SET k v => OK"), "appendonly=no, save=");
    host.run("GET k; FLUSHALL => \"v\"; OK").close();
    assert!(
        host.performed.iter().all(|step| matches!(step, Step::List { .. } | Step::Read { .. }))
    );
}
