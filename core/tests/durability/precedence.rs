//! A snapshot and a log that do not belong together, and what becomes of the loser.

use fastrand::Rng;
use ruddle_core::Config;
use ruddle_core::storage::{Lane, Notice, Step};

use crate::disk::Disk;
use crate::host::*;

const SNAPSHOT: &str = "dump.rdb";
const EVERY_MODE: [&str; 5] = ["", LOG, NO_LOG, "save=", "appendonly=no, save="];
const HOUR_MS: u64 = 3_600_000;

/// How a file is brought from another disk.
type Way = fn(&mut Disk, &Disk, &str);
const COPY: Way = |disk, source, name| disk.write(name, source.read(name));
const WAYS: [Way; 3] = [COPY, Disk::copy_with_time, Disk::move_in];

/// A disk with only a snapshot, taken at this time, in which `k` has this value.
fn backup(at_ms: u64, value: &str) -> Disk {
    let mut host = Host::fresh(NO_LOG);
    host.skip(at_ms);
    host.run(&format!("SET k {value} => OK")).close()
}

/// A killed server's, in which the snapshot says `saved` and the log goes on to `logged`.
fn folder() -> Disk {
    let mut host = Host::fresh("");
    host.run("+5000ms \n SET k saved; SAVE => OK; OK \n +5000ms \n SET k logged => OK \n +5000ms");
    host.disk.after_kill()
}

/// The same as Redis or an earlier Ruddle leaves it, whose manifest says nothing of a snapshot.
fn plain_folder() -> Disk {
    let mut disk = folder();
    let text = disk.text(MANIFEST);
    let lines: String = text.split_inclusive('\n').filter(|line| !line.starts_with('#')).collect();
    let now_ms = std::mem::replace(&mut disk.now_ms, START_MS);
    disk.write(MANIFEST, lines);
    disk.now_ms = now_ms;
    disk
}

fn later(mut disk: Disk) -> Disk {
    disk.now_ms += HOUR_MS;
    disk
}

fn has_aside(disk: &Disk) -> bool {
    disk.names().iter().any(|name| name.contains("aside"))
}

#[track_caller]
fn assert_serves(disk: &Disk, value: &str) {
    for settings in EVERY_MODE {
        let check = format!("GET k => \"{value}\"");
        let after = Host::open(disk.clone(), settings).run(&check).close();
        Host::open(after, "").run(&check);
    }
}

/// What is served once the log that was set aside under this number is put in a folder of its own.
fn value_aside(disk: &Disk, number: u64) -> String {
    let (mut restored, prefix) = (Disk::default(), format!("appendonlydir.aside-{number}/"));
    for (name, bytes) in disk.contents() {
        if let Some(name) = name.strip_prefix(&prefix) {
            restored.write(&format!("appendonlydir/{name}"), bytes);
        }
    }
    Host::open(restored, "").call("GET k")
}

#[test]
fn a_snapshot_that_was_saved_after_the_log_wins_and_the_log_is_kept() {
    for (mut disk, has_one_time) in [(folder(), false), (plain_folder(), false), (folder(), true)] {
        disk.has_one_time = has_one_time;
        disk.write(SNAPSHOT, backup(disk.now_ms - START_MS, "new").read(SNAPSHOT));
        assert_serves(&disk, "new");
        let host = Host::open(disk, "");
        assert!(host.has_warned("is set aside in 'appendonlydir.aside-1'"));
        assert_eq!(value_aside(&host.disk, 1), "\"logged\"");
    }
}

#[test]
fn a_backup_wins_however_it_is_put_there() {
    let overwrite: Way = |disk, source, name| disk.overwrite(name, source.read(name));
    for way in WAYS.into_iter().chain([overwrite]) {
        // One of them is of the very second in which the snapshot that it replaces was made.
        for (disk, at_ms) in
            [(folder(), 0), (folder(), 5000), (plain_folder(), 0), (plain_folder(), 5000)]
        {
            let mut disk = disk;
            way(&mut disk, &backup(at_ms, "backup"), SNAPSHOT);
            assert_serves(&disk, "backup");
        }
    }
}

#[test]
fn a_copy_of_the_last_snapshot_brings_its_data_back() {
    for way in [COPY, Disk::copy_with_time] {
        let mut disk = folder();
        way(&mut disk, &folder(), SNAPSHOT);
        assert_serves(&disk, "saved");
    }
}

#[test]
fn a_new_mode_or_owner_changes_nothing() {
    let mut disk = folder();
    disk.move_in(&folder(), SNAPSHOT);
    assert_serves(&disk, "logged");
}

#[test]
fn a_whole_folder_keeps_its_log_however_it_is_copied() {
    let mut rng = Rng::with_seed(1);
    for way in WAYS.into_iter().cycle().take(30) {
        // Only a manifest that names its snapshot can tell a slow copy from a backup put in.
        for (source, max_pause_ms) in [(folder(), HOUR_MS), (plain_folder(), 200)] {
            let (mut copy, mut names) = (Disk::default(), source.names());
            copy.now_ms = source.now_ms + HOUR_MS;
            rng.shuffle(&mut names);
            for name in names {
                copy.now_ms += rng.u64(..max_pause_ms);
                way(&mut copy, &source, name);
            }
            assert_serves(&copy, "logged");
            assert_eq!(has_aside(&Host::open(copy, "").disk), max_pause_ms < HOUR_MS);
        }
    }
}

#[test]
fn a_copy_with_its_times_keeps_a_snapshot_that_had_won() {
    let mut source = plain_folder();
    source.write(SNAPSHOT, backup(source.now_ms - START_MS, "new").read(SNAPSHOT));
    let mut copy = later(source.clone());
    for name in source.names().into_iter().rev() {
        copy.now_ms += 10;
        copy.copy_with_time(&source, name);
    }
    assert_serves(&copy, "new");
}

#[test]
fn a_log_that_is_put_beside_a_snapshot_wins_and_the_snapshot_is_kept() {
    for (way, source) in WAYS.into_iter().flat_map(|way| [(way, folder()), (way, plain_folder())]) {
        let mut disk = later(backup(HOUR_MS, "other"));
        let other = disk.read(SNAPSHOT);
        [BASE, INCREMENT, MANIFEST].into_iter().for_each(|name| way(&mut disk, &source, name));
        assert_serves(&disk, "logged");
        let mut host = Host::open(disk, "");
        assert!(host.has_warned("is set aside as 'dump.rdb.aside-1'"));
        assert_eq!(host.close().read("dump.rdb.aside-1"), other);
    }
}

#[test]
fn a_log_that_grew_while_a_snapshot_was_written_wins() {
    let mut host = Host::fresh("");
    host.run("+5000ms \n SET k saved; BGSAVE => OK; …");
    let (bytes, mut disk) = (host.disk.read(SNAPSHOT), plain_folder());
    disk.now_ms = START_MS + 5000;
    disk.write("draft", "");
    disk.now_ms += 8000;
    disk.overwrite("draft", bytes);
    disk.now_ms += 1;
    disk.perform(&Step::Rename { from: "draft".into(), to: SNAPSHOT.into() }).unwrap();
    assert_serves(&disk, "logged");
}

#[test]
fn what_is_no_snapshot_never_wins() {
    let mut disk = later(folder());
    disk.write(SNAPSHOT, "");
    assert_serves(&disk, "logged");
}

#[test]
fn a_winner_that_cannot_be_loaded_leaves_the_log_in_place() {
    let mut disk = later(folder());
    disk.write(SNAPSHOT, &backup(0, "backup").read(SNAPSHOT)[..40]);
    assert_eq!(Host::refusal(&disk, "").file(), SNAPSHOT);
}

#[test]
fn nothing_is_set_aside_over_an_earlier_loser() {
    let mut disk = folder();
    for round in 1..=3 {
        disk = later(disk);
        disk.write(SNAPSHOT, backup(0, &format!("backup{round}")).read(SNAPSHOT));
        let mut host = Host::open(disk, "");
        host.run(&format!("SET k life{round} => OK"));
        host.disk.write(SNAPSHOT, format!("dropped{round}"));
        disk = host.close();
    }
    let logs = [1, 2, 3].map(|number| value_aside(&disk, number));
    assert_eq!(logs, ["\"logged\"", "\"life1\"", "\"life2\""]);
    let snapshots = [1, 2, 3].map(|number| disk.text(&format!("dump.rdb.aside-{number}")));
    assert_eq!(snapshots, ["dropped1", "dropped2", "dropped3"]);
}

#[test]
fn a_power_cut_while_a_log_is_set_aside_loses_neither() {
    let (mut rng, mut disk) = (Rng::with_seed(1), later(folder()));
    disk.write(SNAPSHOT, backup(0, "backup").read(SNAPSHOT));
    let mut host = Host::new(disk, "");
    host.engine.open_storage();
    while !host.notices.iter().any(|notice| matches!(notice, Notice::Opened(_))) {
        host.turn();
        if host.tasks.is_empty() {
            continue;
        }
        host.perform(0);
        for _ in 0..5 {
            let mut next = Host::open(host.disk.after_power_cut(&mut rng), "");
            assert_eq!(value_aside(&next.run("GET k => \"backup\"").disk, 1), "\"logged\"");
        }
    }
    assert!(has_aside(&host.disk));
}

#[test]
fn a_snapshot_that_is_dropped_in_while_serving_is_kept() {
    for settings in EVERY_MODE {
        let mut host = Host::fresh(settings);
        host.run("SET k mine; SAVE; SAVE => OK; OK; OK");
        assert!(!has_aside(&host.disk));
        let dropped = backup(0, "dropped").read(SNAPSHOT);
        host.disk.overwrite(SNAPSHOT, dropped.clone());
        assert!(host.run("SAVE => OK").has_warned("dump.rdb.aside-1"));
        assert_eq!(host.disk.read("dump.rdb.aside-1"), dropped);
        host.restart(settings).run("GET k => \"mine\"");
    }
}

#[test]
fn turning_the_log_on_keeps_a_log_that_was_never_loaded() {
    let mut host = Host::fresh(NO_LOG);
    [BASE, INCREMENT, MANIFEST].into_iter().for_each(|name| COPY(&mut host.disk, &folder(), name));
    host.run("SET k mine; CONFIG SET appendonly yes => OK; OK");
    assert_eq!(value_aside(&host.disk, 1), "\"logged\"");
    for _ in 0..2 {
        host.run("CONFIG SET appendonly no => OK \n SAVE => OK \n CONFIG SET appendonly yes => OK");
        host.run("CONFIG SET appendonly no => OK \n CONFIG SET appendonly yes => OK");
    }
    assert!(!host.disk.names().iter().any(|name| name.contains("aside-2")));
    host.restart("").run("GET k => \"mine\"");
}

fn look(disk: Disk) -> Host {
    let mut config = Config::default();
    config.default_to_log();
    config.look_before_writing();
    let mut host = Host::with_config(disk, config);
    host.engine.open_storage();
    host.outcome().unwrap();
    host
}

#[test]
fn a_look_changes_nothing_and_its_first_write_is_logged() {
    let mut overruled = later(folder());
    overruled.write(SNAPSHOT, backup(0, "backup").read(SNAPSHOT));
    let mut expiring = Host::fresh("");
    expiring.run("SET k v; SET brief v PX 100 => OK; OK");
    for disk in [backup(0, "v"), folder(), plain_folder(), overruled, expiring.close()] {
        let mut host = look(disk.clone());
        host.run("+1000ms \n EXISTS k; GET brief; KEYS * => 1; nil; [\"k\"]").close();
        let is_harmless = |step: &Step| {
            matches!(step, Step::List { .. } | Step::Read { .. })
                || *step == Step::Lock { file: SNAPSHOT.into() }
        };
        assert!(host.performed.iter().all(is_harmless), "{:?}", host.performed);

        let mut host = look(disk);
        let value = host.call("GET k");
        host.paused = vec![Lane::Background];
        host.run("+1000ms \n APPEND brief new =>").paused.clear();
        host.run("=> 3").restart("").run(&format!("GET k; GET brief => {value}; \"new\""));
    }
}

#[test]
fn a_flush_during_a_look_can_be_undone() {
    let mut disk = look(folder()).run("FLUSHALL => OK").close();
    disk.write(INCREMENT, disk.text(INCREMENT).replace(&resp("FLUSHALL"), ""));
    assert_serves(&disk, "logged");
}

#[test]
fn a_look_at_a_folder_that_cannot_be_written_refuses_writes() {
    let mut host = look(backup(0, "v"));
    host.fails = |step| matches!(step, Step::Create { .. });
    host.run("SET k new; GET k => (error) MISCONF…; \"v\"");
}
