//! What the engine cannot find out for itself.

use std::io;
use std::time::Duration;

use super::{Command, Engine};

/// The version of Redis that Ruddle claims to be.
pub const REDIS_VERSION: &str = "8.8.0";

/// A reading of the host's two clocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Now {
    unix_us: u64,
    monotonic_us: u64,
}

impl Now {
    /// Keys expire by the wall clock, in microseconds since 1970. Timeouts follow the monotonic
    /// one, in microseconds since any moment.
    #[inline]
    pub const fn new(unix_us: u64, monotonic_us: u64) -> Self {
        Self { unix_us, monotonic_us }
    }

    pub(crate) fn unix_us(self) -> u64 {
        self.unix_us
    }

    pub(crate) fn monotonic_us(self) -> u64 {
        self.monotonic_us
    }

    #[inline]
    pub(crate) fn unix_ms(self) -> u64 {
        self.unix_us / 1000
    }

    pub(crate) fn monotonic_ms(self) -> u64 {
        self.monotonic_us / 1000
    }

    pub(crate) fn seconds_since(self, earlier: Self) -> u64 {
        self.monotonic_us.saturating_sub(earlier.monotonic_us) / 1_000_000
    }
}

/// Facts for INFO, which leaves out any that the host does not supply.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct HostInfo {
    pub process_id: Option<u32>,
    /// The port at which other servers reach this one.
    pub tcp_port: Option<u16>,
    /// How many threads besides the engine's have sockets.
    pub io_threads: usize,
    /// What the host waits for its sockets with, such as `epoll`.
    pub multiplexing_api: Option<&'static str>,
    /// Asks the system, which may take some microseconds.
    pub facts: Option<fn() -> ProcessFacts>,
    /// Reads a monotonic clock in nanoseconds, to time commands.
    pub stopwatch: Option<fn() -> u64>,
    /// For DEBUG SLEEP.
    pub sleep: Option<fn(Duration)>,
    pub allocator: Option<Allocator>,
    /// For a host whose memory has an end: whether a script may go on adding data, and this many
    /// bytes of effects still be logged.
    pub has_room: Option<fn(usize) -> bool>,
    /// For a host whose users cannot make room in its storage by other means: FLUSHALL runs even
    /// while the log cannot be written. The host is then to remove its files, once
    /// [`Engine::holds_no_key`].
    pub flushes_when_full: bool,
    /// For a build that leaves parts out: what follows the error for an unknown command or setting.
    pub advice_on_unknown: &'static str,
}

/// What the system says of the whole process, and of its machine.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ProcessFacts {
    /// The system's name, release and architecture.
    pub os: Option<String>,
    pub executable: Option<String>,
    pub resident_bytes: Option<u64>,
    pub system_memory_bytes: Option<u64>,
    pub user_cpu: Option<Duration>,
    pub system_cpu: Option<Duration>,
}

impl HostInfo {
    pub fn facts(&self) -> ProcessFacts {
        self.facts.map(|ask| ask()).unwrap_or_default()
    }
}

impl Engine {
    /// Lets CONFIG REWRITE, and other commands that keep a file of settings, reach it.
    pub fn set_files(&mut self, files: impl Files + 'static) {
        self.files = Some(Box::new(files));
    }

    pub(crate) fn files(&self) -> Option<&dyn Files> {
        self.files.as_deref()
    }

    /// Every command that it knows, in alphabetical order.
    pub fn commands(&self) -> &'static [Command] {
        self.table.commands()
    }

    pub fn host_info_mut(&mut self) -> &mut HostInfo {
        &mut self.host
    }

    /// Goes up whenever a command changes data. A command that only reads sets no timer, so a host
    /// can spare itself [`Engine::poll_timeout`] after most.
    #[inline]
    pub fn change_count(&self) -> u64 {
        self.keyspace.changes
    }

    /// For a host that writes the log behind, and has met a failure since it answered. This gives the
    /// log an append that changes nothing, whose failure has writes refused before another runs.
    pub fn probe_log(&mut self) {
        self.keyspace.effects.log(0, &[b"PING"]);
        self.keyspace.effects.end_unit();
    }

    pub fn holds_no_key(&self) -> bool {
        self.keyspace.databases().iter().all(|database| database.is_empty())
    }

    /// For a host that is running out of memory: lowers `maxmemory` to what the data takes now, and
    /// returns it.
    pub fn cap_memory_at_present_use(&mut self) -> usize {
        let (limit, used) = (&mut self.config.memory.limit, self.keyspace.data_bytes().max(1));
        *limit = if *limit == 0 { used } else { used.min(*limit) };
        self.refresh_gates();
        self.config.memory.limit
    }
}

/// The small files that people edit, as opposed to the data. Each call is over when it returns.
pub trait Files: Send {
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;

    /// Replaces a file, or makes it. After a crash it has all of the old text or all of the new.
    fn replace(&self, path: &str, text: &[u8]) -> io::Result<()>;

    /// The paths that an `include` stands for, in order, where a relative one starts from `dir`. A
    /// pattern without wildcards stands for its path whether or not there is such a file.
    fn expand(&self, pattern: &str, dir: &str) -> io::Result<Vec<String>>;
}

/// How much of its free memory an allocator is to give back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purge {
    KeepingHugePages,
    Everything,
}

/// The global allocator of a host that has chosen its own.
#[derive(Clone, Copy, Debug)]
pub struct Allocator {
    /// With its version, as INFO gives it.
    pub name: fn() -> String,
    /// Gives free memory back to the system.
    pub purge: fn(Purge),
    /// The same, but it need not have ended when this returns. No other is under way.
    pub begin_purge: fn(Purge),
    pub is_purging: fn() -> bool,
    /// Whether the block around an address is on a page that is worth emptying.
    pub is_page_sparse: fn(usize) -> bool,
    /// Runs a function whose allocations go to pages apart from all others.
    pub on_new_pages: fn(&mut dyn FnMut()),
    /// The text for MEMORY MALLOC-STATS.
    pub statistics: fn() -> String,
}

/// How far each of the engine's clocks is ahead of the host's.
#[derive(Clone, Copy, Default)]
pub struct Lead {
    pub unix_us: u64,
    pub monotonic_us: u64,
}

impl Lead {
    #[inline]
    pub fn added_to(self, now: Now) -> Now {
        Now::new(now.unix_us() + self.unix_us, now.monotonic_us() + self.monotonic_us)
    }
}
