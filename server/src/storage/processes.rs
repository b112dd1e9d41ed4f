//! What tells one process from every other, in words that Node can find out as well.

use std::ffi::OsStr;
use std::path::Path;

use crate::system;

/// What the system shows of a process id.
#[derive(Debug, PartialEq)]
pub enum Sighting {
    /// No process has it, or only one that is yet to be reaped.
    Ended,
    /// With the time at which it started.
    Running(String),
    /// It may be in use, but nothing more can be read.
    Hidden,
}

pub fn look_for(pid: u32) -> Sighting {
    if system::is_unused_pid(pid) { Sighting::Ended } else { read(pid).unwrap_or(Sighting::Hidden) }
}

#[cfg(target_os = "linux")]
fn read(pid: u32) -> Option<Sighting> {
    let stat = std::fs::read(format!("/proc/{pid}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    // The second field is the program's name, in brackets, and may hold anything.
    let fields: Vec<_> = stat.rsplit_once(')')?.1.split_whitespace().collect();
    let field = |number: usize| fields.get(number - 3).copied();
    let (state, threads, start) = (field(3)?, field(20)?, field(22)?);
    // The first thread may be dead while another is still in the middle of a write.
    let has_ended = matches!(state, "Z" | "X") && matches!(threads, "0" | "1");
    Some(if has_ended { Sighting::Ended } else { Sighting::Running(start.into()) })
}

#[cfg(not(target_os = "linux"))]
fn read(pid: u32) -> Option<Sighting> {
    let mut ps = std::process::Command::new("/bin/ps");
    ps.args(["-o", "state=", "-o", "lstart=", "-p", &pid.to_string()]);
    let line = String::from_utf8(ps.envs([("LC_ALL", "C"), ("TZ", "UTC")]).output().ok()?.stdout);
    let line = line.ok()?;
    let (state, start) = line.trim().split_once(' ')?;
    let start = start.replace(|c: char| !c.is_ascii_alphanumeric(), "");
    Some(if state.starts_with('Z') { Sighting::Ended } else { Sighting::Running(start) })
}

/// Whether a process has a file of this name open. `None` if that cannot be seen.
pub fn has_open(pid: u32, name: &OsStr) -> Option<bool> {
    if !cfg!(target_os = "linux") {
        return None;
    }
    for entry in std::fs::read_dir(format!("/proc/{pid}/fd")).ok()? {
        match entry.ok()?.path().read_link() {
            Ok(target) if target.file_name() == Some(name) => return Some(true),
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => return None,
            _ => {}
        }
    }
    // Once the first thread has exited this link is gone, and so is the list, though others run on.
    std::fs::read_link(format!("/proc/{pid}/cwd")).ok().map(|_| false)
}

/// Names `folder` together with the range in which pids and starts can be compared.
#[cfg(unix)]
pub fn place(folder: &Path) -> Option<String> {
    use std::os::unix::fs::MetadataExt;
    let inode = |path: &Path| Some(path.metadata().ok()?.ino());
    if !cfg!(target_os = "linux") {
        return Some(inode(folder)?.to_string());
    }
    // A /proc that was mounted for another namespace gives our pids to other processes.
    if std::fs::read_link("/proc/self").ok()?.to_str()? != std::process::id().to_string() {
        return None;
    }
    let boot = std::fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?;
    let namespace = inode(Path::new("/proc/self/ns/pid"))?;
    Some(format!("{}-{namespace}-{}", boot.get(..8)?, inode(folder)?))
}

#[cfg(not(unix))]
pub fn place(_: &Path) -> Option<String> {
    None
}

/// Whether two places differ in no more than their namespace: the same folder, in the same boot.
pub fn are_neighbours(one: &str, other: &str) -> bool {
    let ends = |place| (str::split(place, '-').next(), str::rsplit(place, '-').next());
    ends(one) == ends(other)
}
