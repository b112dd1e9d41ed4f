//! Files that somebody removes or replaces while they are in use.

use ruddle_core::storage::{FinalSave, Lane, Step};

use crate::disk::Disk;
use crate::host::*;

const LOSSES: [fn(&mut Disk); 6] = [
    Disk::wipe,
    |disk| disk.remove(INCREMENT),
    |disk| disk.remove(BASE),
    |disk| disk.remove(MANIFEST),
    |disk| disk.overwrite(INCREMENT, Vec::new()),
    |disk| disk.write(BASE, "something else"),
];

fn after_loss(settings: &str, lose: fn(&mut Disk)) -> Host {
    let mut host = Host::open(Host::fresh(NO_LOG).run("SET a 1 => OK").close(), settings);
    host.run("SET b 2 => OK \n +2000ms");
    lose(&mut host.disk);
    host
}

#[test]
fn all_is_stored_again_by_the_next_sync() {
    for (settings, lose) in
        [LOG, ALWAYS, ""].into_iter().flat_map(|it| LOSSES.map(|lose| (it, lose)))
    {
        let mut host = after_loss(settings, lose);
        assert!(host.run("SET c 3 => OK \n +1000ms").has_warned("removed or replaced"));
        host.run("SET d 4 => OK").restart(settings).run("DBSIZE => 4");
    }
}

#[test]
fn waitaof_a_save_a_rewrite_and_a_shutdown_each_notice_without_a_write() {
    for lose in LOSSES {
        for request in ["WAITAOF 1 0 0 => [1, 0]", "SAVE => OK", "BGREWRITEAOF => …"] {
            after_loss("appendfsync=no", lose).run(request).restart("").run("DBSIZE => 2");
        }
        for settings in [LOG, ""] {
            Host::open(after_loss(settings, lose).close(), "").run("DBSIZE => 2");
        }
    }
    Host::open(after_loss(NO_LOG, Disk::wipe).close(), "").run("DBSIZE => 2");
}

#[test]
fn the_write_that_meets_the_loss_waits_for_the_new_log() {
    let mut host = after_loss(LOG, Disk::wipe);
    host.paused = vec![Lane::Background];
    host.run("SET c 3 => \n @ann SET d 4; GET a => (error) MISCONF…removed or replaced; \"1\"");
    host.paused.clear();
    host.run("=> OK").restart("").run("DBSIZE => 3");
}

#[test]
fn where_nothing_can_be_stored_nothing_says_that_it_was() {
    let mut host = after_loss(LOG, Disk::wipe);
    host.fails = |step| matches!(step, Step::Reclaim { .. });
    host.run("WAITAOF 1 0 3000 => \n +3000ms \n => [0, 0] \n SET c 3 => (error) MISCONF…");
    host.engine.shut_down(FinalSave::AsConfigured);
    assert!(host.outcome().is_err());
    host.fails = |_| false;
    Host::open(host.run("+5000ms").close(), "").run("DBSIZE => 2");
}

#[test]
fn a_folder_that_has_taken_the_place_of_this_one_is_kept() {
    let mut other = Host::fresh("");
    let other = other.run("SET theirs a-value-longer-than-ours; SET and another => OK; OK").close();
    let mut host = after_loss("", Disk::wipe);
    other.contents().into_iter().for_each(|(name, bytes)| host.disk.write(&name, bytes));
    let disk = host.close();
    assert_eq!(disk.read("dump.rdb.aside-1"), other.read("dump.rdb"));
    for name in [BASE, INCREMENT, MANIFEST] {
        assert_eq!(disk.read(&name.replace("dir/", "dir.aside-1/")), other.read(name));
    }
    Host::open(disk, "").run("MGET a b theirs => [\"1\", \"2\", nil]");
}

#[test]
fn a_listing_that_fails_is_no_loss() {
    let mut host = Host::fresh(LOG);
    host.fails = |step| matches!(step, Step::List { .. });
    host.run("SET a 1; WAITAOF 1 0 0 => OK; [1, 0] \n info aof_rewrites => 1");
}
