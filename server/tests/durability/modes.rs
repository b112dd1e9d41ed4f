//! Who may read the files.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::faults::three_writes;
use crate::files::{MANIFEST, live_log, read_all, replace, run_tool};
use crate::support::{PROGRAM, Server, folder};

fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().permissions().mode() & 0o7777
}

/// Every file but the claims of the lock, which are empty.
fn files(folder: &Path) -> Vec<PathBuf> {
    let names =
        read_all(folder).into_keys().filter(|name| !name.to_str().unwrap().contains(".lock."));
    names.map(|name| folder.join(name)).collect()
}

fn write_all_anew(server: &Server) {
    let mut client = server.connect();
    for line in ["SAVE", "CLUSTER SAVECONFIG", "ACL SAVE", "BGREWRITEAOF"] {
        client.run(line);
    }
    client.wait_for_info("aof_rewrite_in_progress:0");
}

#[test]
fn what_is_made_is_private_and_what_is_replaced_keeps_its_mode() {
    let outer = folder();
    let (dir, users) = (outer.path().join("made/data"), outer.path().join("users.acl"));
    fs::write(&users, "").unwrap();
    let mut command = Command::new("sh");
    command.args(["-c", r#"umask 0; exec "$0" "$@""#, PROGRAM]);
    let cluster = ["--cluster-enabled", "yes", "--cluster-port", "auto"];
    let flags = [&cluster[..], &["--aclfile", users.to_str().unwrap()]].concat();
    let server = Server::spawn(command, &dir, &flags).once_ready();
    fs::remove_file(&users).unwrap();
    write_all_anew(&server);
    let folders = [outer.path().join("made"), dir.clone(), dir.join("appendonlydir")];
    assert_eq!(folders.map(|path| mode(&path)), [0o700; 3]);
    let modes = || files(outer.path()).iter().map(|path| mode(path)).collect::<Vec<_>>();
    assert_eq!(modes(), [0o600; 6]);

    for wanted in [0o640, 0o600] {
        for path in files(outer.path()) {
            fs::set_permissions(path, Permissions::from_mode(wanted)).unwrap();
        }
        write_all_anew(&server);
        assert_eq!(modes(), [wanted; 6]);
    }
}

#[test]
fn so_are_an_export_the_copy_that_a_fix_keeps_and_the_logfile() {
    let folder = three_writes();
    let (folder, log) = (folder.path(), live_log(folder.path()));
    assert!(run_tool(folder, &["--export", "out.rdb", "--for", "redis"]).0);
    replace(&log, "second", "secund");
    assert!(!run_tool(folder, &["--port", "auto", "--bind", "127.0.0.1", "--logfile", "log"]).0);
    assert!(run_tool(folder, &["--check", MANIFEST, "--fix"]).0);
    let made = [folder.join("out.rdb"), folder.join("log"), log.with_extension("aof.bak")];
    assert_eq!(made.map(|path| mode(&path)), [0o600; 3]);
}
