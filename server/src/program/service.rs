//! Running as a service on Unix: in the background, or under a supervisor.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixDatagram;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;
use std::{env, process, thread};

use ruddle_core::Config;

use super::setting;

/// The shell gets its prompt back after this long, even if the data is still loading.
const MAX_FOREGROUND_TIME: Duration = Duration::from_secs(5);

pub enum Service {
    Foreground,
    /// A message has the process that was started exit with success.
    Daemon(Sender<()>),
    Systemd,
    Upstart,
}

impl Service {
    /// With `daemonize`, this returns in a new process. So no thread may have been started.
    pub fn start(config: &Config) -> io::Result<Self> {
        let mode = setting(config, "supervised");
        let is_under = |name: &str, variable: &str| {
            let is_there = env::var_os(variable).is_some();
            if mode == name && !is_there {
                log::warn!("supervised is {name}, but {variable} is not set");
            }
            is_there && (mode == name || mode == "auto")
        };
        if is_under("systemd", "NOTIFY_SOCKET") {
            Ok(Self::Systemd)
        } else if is_under("upstart", "UPSTART_JOB") {
            Ok(Self::Upstart)
        } else if setting(config, "daemonize") == "yes" {
            daemonize().map(Self::Daemon)
        } else {
            Ok(Self::Foreground)
        }
    }

    pub fn announce_ready(&self) {
        match self {
            Self::Foreground => {}
            Self::Daemon(detach) => _ = detach.send(()),
            Self::Systemd => notify("STATUS=Ready to accept connections\nREADY=1\n"),
            Self::Upstart => _ = signal_hook::low_level::raise(libc::SIGSTOP),
        }
    }

    pub fn announce_end(&self) {
        if let Self::Systemd = self {
            notify("STOPPING=1\n");
        }
    }
}

/// The protocol of sd_notify(3).
fn notify(state: &str) {
    let send = |name: &OsStr| {
        let socket = UnixDatagram::unbound()?;
        #[cfg(target_os = "linux")]
        if let Some(name) = name.as_encoded_bytes().strip_prefix(b"@") {
            use std::os::{linux::net::SocketAddrExt, unix::net::SocketAddr};
            return socket.send_to_addr(state.as_bytes(), &SocketAddr::from_abstract_name(name)?);
        }
        socket.send_to(state.as_bytes(), name)
    };
    if let Some(Err(error)) = env::var_os("NOTIFY_SOCKET").as_deref().map(send) {
        log::warn!("Cannot notify systemd: {error}");
    }
}

/// The parent stays until the child is ready, so that a failure to start shows in the terminal and
/// in the exit status.
#[allow(unsafe_code, reason = "the standard library can't fork")]
fn daemonize() -> io::Result<Sender<()>> {
    let (mut from_child, mut to_parent) = io::pipe()?;
    let nowhere = File::options().read(true).write(true).open("/dev/null")?;
    // SAFETY: there is one thread, so the child inherits no lock that is held.
    match unsafe { libc::fork() } {
        -1 => return Err(io::Error::last_os_error()),
        0 => {}
        _ => {
            drop(to_parent);
            process::exit(from_child.read_exact(&mut [0]).is_err().into());
        }
    }
    // SAFETY: it has no preconditions.
    unsafe { libc::setsid() };
    let (detach, asked) = mpsc::channel();
    thread::spawn(move || {
        if asked.recv_timeout(MAX_FOREGROUND_TIME) == Err(RecvTimeoutError::Disconnected) {
            // The parent is to wait until the error has been printed and this process has ended.
            return std::mem::forget(to_parent);
        }
        for stream in 0..=2 {
            // SAFETY: the standard streams stay open, and only lead elsewhere.
            unsafe { libc::dup2(nowhere.as_raw_fd(), stream) };
        }
        _ = to_parent.write_all(&[0]);
    });
    Ok(detach)
}
