//! What tells one process from every other, in words that Node can find out as well.

use std::path::Path;

/// When a running process started. `None` once it has ended, even if it is yet to be reaped.
#[cfg(target_os = "linux")]
pub fn start(pid: u32) -> Option<String> {
    let stat = std::fs::read(format!("/proc/{pid}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    // The second field is the program's name, in brackets, and may hold anything.
    let fields: Vec<_> = stat.rsplit_once(')')?.1.split_whitespace().collect();
    let field = |number: usize| fields.get(number - 3).copied();
    let (state, threads, start) = (field(3)?, field(20)?, field(22)?);
    // The first thread may be dead while another is still in the middle of a write.
    let has_ended = matches!(state, "Z" | "X") && matches!(threads, "0" | "1");
    (!has_ended).then(|| start.into())
}

#[cfg(not(target_os = "linux"))]
pub fn start(pid: u32) -> Option<String> {
    let mut ps = std::process::Command::new("/bin/ps");
    ps.args(["-o", "state=", "-o", "lstart=", "-p", &pid.to_string()]);
    let line = String::from_utf8(ps.envs([("LC_ALL", "C"), ("TZ", "UTC")]).output().ok()?.stdout);
    let line = line.ok()?;
    let (state, start) = line.trim().split_once(' ')?;
    (!state.starts_with('Z')).then(|| start.replace(|c: char| !c.is_ascii_alphanumeric(), ""))
}

/// Names `folder` together with the range in which pids and starts can be compared.
#[cfg(unix)]
pub fn place(folder: &Path) -> Option<String> {
    use std::os::unix::fs::MetadataExt;
    let inode = |path: &Path| Some(path.metadata().ok()?.ino());
    if !cfg!(target_os = "linux") {
        return Some(inode(folder)?.to_string());
    }
    let boot = std::fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?;
    let namespace = inode(Path::new("/proc/self/ns/pid"))?;
    Some(format!("{}-{namespace}-{}", boot.get(..8)?, inode(folder)?))
}

#[cfg(not(unix))]
pub fn place(_: &Path) -> Option<String> {
    None
}
