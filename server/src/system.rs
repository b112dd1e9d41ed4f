//! What only the system's C library can tell.

#![allow(unsafe_code, reason = "this is the boundary to C")]

use std::io;
use std::sync::LazyLock;
use std::time::Duration;

use ruddle_core::ProcessFacts;

/// The wall clock as of the kernel's last tick, which is many times cheaper to read than the time.
#[inline]
pub fn coarse_time() -> Option<(i64, i64)> {
    #[cfg(target_os = "linux")]
    {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: the call only fills the struct.
        let status = unsafe { libc::clock_gettime(libc::CLOCK_REALTIME_COARSE, &mut time) };
        (status == 0).then_some((time.tv_sec as _, time.tv_nsec as _))
    }
    #[cfg(not(target_os = "linux"))]
    None
}

pub const MULTIPLEXING_API: Option<&str> = if cfg!(any(target_os = "linux", target_os = "android"))
{
    Some("epoll")
} else if cfg!(any(target_vendor = "apple", target_os = "freebsd", target_os = "openbsd")) {
    Some("kqueue")
} else {
    None
};

/// One more than the highest descriptor that this process may have.
pub fn descriptor_limit() -> Option<u64> {
    #[cfg(unix)]
    {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: the call only fills the struct.
        let status = unsafe { libc::getrlimit(libc::RLIMIT_NOFILE, &mut limit) };
        (status == 0).then_some(limit.rlim_cur as _)
    }
    #[cfg(not(unix))]
    None
}

/// Whether a socket's peer has stopped sending, even if not all of its input has been read.
pub fn has_hung_up(descriptor: i64) -> bool {
    #[cfg(target_os = "linux")]
    {
        let mut asked = libc::pollfd { fd: descriptor as _, events: libc::POLLRDHUP, revents: 0 };
        // SAFETY: the call only fills the struct, and does not wait.
        let count = unsafe { libc::poll(&mut asked, 1, 0) };
        count == 1 && asked.revents & (libc::POLLRDHUP | libc::POLLHUP | libc::POLLERR) != 0
    }
    #[cfg(all(unix, not(target_os = "linux")))]
    {
        let (mut byte, flags) = (0_u8, libc::MSG_PEEK | libc::MSG_DONTWAIT);
        // SAFETY: the call only fills the byte, and neither waits nor takes any input.
        unsafe { libc::recv(descriptor as _, (&raw mut byte).cast(), 1, flags) == 0 }
    }
    #[cfg(not(unix))]
    false
}

/// Begins or ends a poll's watch on a socket that another poll reads.
#[cfg_attr(not(unix), allow(unused_variables))]
pub fn watch(
    registry: &mio::Registry,
    descriptor: i64,
    token: usize,
    is_on: bool,
) -> io::Result<()> {
    #[cfg(unix)]
    {
        let source = &mut mio::unix::SourceFd(&(descriptor as _));
        match is_on {
            true => registry.register(source, mio::Token(token), mio::Interest::READABLE),
            false => registry.deregister(source),
        }
    }
    #[cfg(not(unix))]
    Err(io::ErrorKind::Unsupported.into())
}

/// As CLIENT LIST shows it.
pub fn descriptor(socket: &socket2::Socket) -> i64 {
    #[cfg(unix)]
    return std::os::fd::AsRawFd::as_raw_fd(socket).into();
    #[cfg(not(unix))]
    return -1;
}

/// Sleeps until one of the descriptors can be read, or written if it has `true`, or a signal comes.
pub fn wait_for_sockets(sockets: &[(i64, bool)], limit: Duration) {
    #[cfg(unix)]
    {
        let ask = |&(descriptor, has_output): &(i64, bool)| {
            let events = libc::POLLIN | if has_output { libc::POLLOUT } else { 0 };
            libc::pollfd { fd: descriptor as _, events, revents: 0 }
        };
        let mut asked: Vec<_> = sockets.iter().map(ask).collect();
        let ms = limit.as_micros().div_ceil(1000).try_into().unwrap_or(-1);
        // SAFETY: the call only fills that many structs.
        unsafe { libc::poll(asked.as_mut_ptr(), asked.len() as _, ms) };
    }
    #[cfg(not(unix))]
    std::thread::sleep(limit.min(Duration::from_millis(1)));
}

#[cfg(unix)]
pub fn user_id() -> u32 {
    // SAFETY: it takes nothing, and cannot fail.
    unsafe { libc::geteuid() }
}

/// True only if the system says that no process has this id, which it tells even of hidden ones.
pub fn is_unused_pid(pid: u32) -> bool {
    #[cfg(unix)]
    {
        let Ok(pid @ 1..) = libc::pid_t::try_from(pid) else { return true };
        // SAFETY: the signal zero is not sent to anybody.
        let status = unsafe { libc::kill(pid, 0) };
        status != 0 && std::io::Error::last_os_error().raw_os_error() == Some(libc::ESRCH)
    }
    #[cfg(not(unix))]
    false
}

pub fn facts() -> ProcessFacts {
    static LASTING: LazyLock<ProcessFacts> = LazyLock::new(|| {
        let mut facts = ProcessFacts::default();
        facts.executable = std::env::current_exe().ok().map(|path| path.display().to_string());
        #[cfg(unix)]
        {
            (facts.os, facts.system_memory_bytes) = (unix::os(), unix::system_memory_bytes());
        }
        facts
    });
    #[cfg_attr(not(unix), allow(unused_mut))]
    let mut facts = LASTING.clone();
    #[cfg(unix)]
    {
        (facts.user_cpu, facts.system_cpu) = unix::cpu_times().unzip();
        facts.resident_bytes = unix::resident_bytes();
    }
    facts
}

/// Makes the resident size several times quicker to read, at the price of a descriptor. It is only
/// for a process that will neither fork nor close descriptors that it does not know.
#[cfg(feature = "program")]
pub fn keep_watch_on_memory() {
    #[cfg(unix)]
    if let Ok(file) = std::fs::File::open(unix::SIZES_PATH) {
        _ = unix::SIZES.set(file);
    }
}

#[cfg(unix)]
mod unix {
    use std::fs::File;
    use std::mem;
    use std::os::unix::fs::FileExt;
    use std::sync::OnceLock;
    use std::time::Duration;

    pub const SIZES_PATH: &str = "/proc/self/statm";
    pub static SIZES: OnceLock<File> = OnceLock::new();

    pub fn os() -> Option<String> {
        // SAFETY: the struct is plain data, for which zeroes are valid, and the call only fills it.
        let names = unsafe {
            let mut names = mem::zeroed();
            (libc::uname(&mut names) == 0).then_some(names)?
        };
        let text = |name: &[libc::c_char]| -> String {
            let bytes = name.iter().map(|byte| byte.to_ne_bytes()[0]);
            bytes.take_while(|&byte| byte != 0).map(char::from).collect()
        };
        Some([text(&names.sysname), text(&names.release), text(&names.machine)].join(" "))
    }

    /// In user mode and in the kernel.
    pub fn cpu_times() -> Option<(Duration, Duration)> {
        // SAFETY: the struct is plain data, for which zeroes are valid, and the call only fills it.
        let usage = unsafe {
            let mut usage = mem::zeroed();
            (libc::getrusage(libc::RUSAGE_SELF, &mut usage) == 0).then_some(usage)?
        };
        let time =
            |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
        Some((time(usage.ru_utime), time(usage.ru_stime)))
    }

    /// Only where there is Linux's /proc.
    pub fn resident_bytes() -> Option<u64> {
        let mut line = [0; 128];
        let len = match SIZES.get() {
            Some(file) => file.read_at(&mut line, 0),
            None => File::open(SIZES_PATH).and_then(|file| file.read_at(&mut line, 0)),
        };
        let sizes = str::from_utf8(&line[..len.ok()?]).ok()?;
        Some(sizes.split(' ').nth(1)?.parse::<u64>().ok()? * sysconf(libc::_SC_PAGESIZE)?)
    }

    pub fn system_memory_bytes() -> Option<u64> {
        Some(sysconf(libc::_SC_PHYS_PAGES)? * sysconf(libc::_SC_PAGESIZE)?)
    }

    fn sysconf(name: libc::c_int) -> Option<u64> {
        // SAFETY: it takes any number, and gives -1 for one that it does not know.
        unsafe { libc::sysconf(name) }.try_into().ok()
    }
}
