//! What a sentinel needs from the system: looking up names, and running users' scripts.

use std::collections::HashMap;
use std::net::{IpAddr, ToSocketAddrs};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{io, thread};

use ruddle_core::{ScriptExit, SentinelHost};

const NAME_LIFETIME: Duration = Duration::from_secs(2);
/// Clients can ask about any name, so those that nobody has asked about for a while are forgotten.
const IDLE_NAME_LIFETIME: Duration = Duration::from_secs(600);
const MAX_NAMES: usize = 10_000;
const MAX_LOOKUPS: usize = 32;

#[derive(Default)]
pub struct System {
    names: Arc<Mutex<Names>>,
    children: HashMap<u32, Child>,
}

#[derive(Default)]
struct Names {
    known: HashMap<String, Name>,
    lookups: usize,
}

#[derive(Clone, Copy, Default)]
struct Name {
    /// It outlives a failed lookup: a container's name goes when the container does.
    ip: Option<IpAddr>,
    /// `None` during a lookup.
    looked_up: Option<Instant>,
}

fn lock(names: &Mutex<Names>) -> MutexGuard<'_, Names> {
    names.lock().unwrap_or_else(PoisonError::into_inner)
}

fn look_up(names: &Mutex<Names>, name: String) {
    let found = (&*name, 0).to_socket_addrs().into_iter().flatten().map(|address| address.ip());
    // The same choice each time, however the resolver orders them, and IPv4 first.
    let ip = found.min();
    let mut names = lock(names);
    names.lookups -= 1;
    let entry = names.known.entry(name).or_default();
    *entry = Name { ip: ip.or(entry.ip), looked_up: Some(Instant::now()) };
}

impl SentinelHost for System {
    fn resolve(&self, name: &str) -> Option<IpAddr> {
        let mut names = lock(&self.names);
        let is_younger = |entry: &Name, age| entry.looked_up.is_none_or(|at| at.elapsed() < age);
        let known = names.known.get(name).copied();
        let ip = known.and_then(|entry| entry.ip);
        if known.is_some_and(|entry| is_younger(&entry, NAME_LIFETIME))
            || names.lookups == MAX_LOOKUPS
        {
            return ip;
        }
        if known.is_none() {
            names.known.retain(|_, entry| is_younger(entry, IDLE_NAME_LIFETIME));
            (names.known.len() < MAX_NAMES).then_some(())?;
        }
        let (shared, owned) = (Arc::clone(&self.names), name.to_owned());
        let builder = thread::Builder::new().name("ruddle-lookup".into());
        if builder.spawn(move || look_up(&shared, owned)).is_ok() {
            names.lookups += 1;
            names.known.insert(name.into(), Name { ip, looked_up: None });
        }
        ip
    }

    fn is_executable(&self, path: &str) -> bool {
        let metadata = Path::new(path).metadata().ok().filter(|found| found.is_file());
        #[cfg(unix)]
        let metadata =
            metadata.filter(|found| std::os::unix::fs::MetadataExt::mode(found) & 0o111 != 0);
        metadata.is_some()
    }

    fn spawn(&mut self, path: &str, arguments: &[String]) -> io::Result<u32> {
        // A bare name is a file in `dir`, and is not looked for in PATH.
        let mut command = Command::new(std::path::absolute(path)?);
        let child = command.args(arguments).stdin(Stdio::null()).spawn()?;
        let process = child.id();
        self.children.insert(process, child);
        Ok(process)
    }

    fn poll_exit(&mut self, process: u32) -> Option<ScriptExit> {
        let status = self.children.get_mut(&process)?.try_wait().transpose()?;
        self.children.remove(&process);
        // There is none if SIGCHLD is ignored, and then nothing says that the script has failed.
        Some(exit_of(status.unwrap_or_default()))
    }

    fn kill(&mut self, process: u32) {
        if let Some(child) = self.children.get_mut(&process) {
            _ = child.kill();
        }
    }
}

fn exit_of(status: ExitStatus) -> ScriptExit {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return ScriptExit::Signal(signal);
    }
    ScriptExit::Status(status.code().unwrap_or_default())
}
