//! Finding, copying and spoiling data files.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::PROGRAM;

pub const MANIFEST: &str = "appendonlydir/appendonly.aof.manifest";

/// Every file under `folder`, by its path from there. Sockets are not files.
pub fn read_all(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let (name, path) = (PathBuf::from(entry.file_name()), entry.path());
        if path.is_dir() {
            files.extend(
                read_all(&path).into_iter().map(|(inner, bytes)| (name.join(inner), bytes)),
            );
        } else if path.is_file() {
            files.insert(name, fs::read(path).unwrap());
        }
    }
    files
}

pub fn copy_all(from: &Path, to: &Path) {
    for (name, bytes) in read_all(from) {
        fs::create_dir_all(to.join(&name).parent().unwrap()).unwrap();
        fs::write(to.join(name), bytes).unwrap();
    }
}

/// The file that the log is being appended to.
pub fn live_log(folder: &Path) -> PathBuf {
    let manifest = fs::read_to_string(folder.join(MANIFEST)).unwrap();
    let line = manifest.lines().rfind(|line| line.contains(" type i")).unwrap();
    folder.join("appendonlydir").join(line.split(' ').nth(1).unwrap())
}

pub fn edit(file: &Path, change: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(file).unwrap();
    change(&mut bytes);
    fs::write(file, bytes).unwrap();
}

#[track_caller]
pub fn replace(file: &Path, old: &str, new: &str) {
    edit(file, |bytes| {
        let at = bytes.windows(old.len()).position(|window| window == old.as_bytes()).unwrap();
        bytes.splice(at..at + old.len(), new.bytes());
    });
}

/// Runs the program to its end in `folder`: whether it succeeded, and all that it printed.
pub fn run_tool(folder: &Path, words: &[&str]) -> (bool, String) {
    let output = Command::new(PROGRAM).args(words).current_dir(folder).output().unwrap();
    let printed = [output.stdout, output.stderr].concat();
    (output.status.success(), String::from_utf8(printed).unwrap())
}
