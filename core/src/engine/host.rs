//! What the engine cannot find out for itself.

use std::time::Duration;

use super::Engine;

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
    /// What the host waits for its sockets with, such as `epoll`.
    pub multiplexing_api: Option<&'static str>,
    /// Asks the system, which may take some microseconds.
    pub facts: Option<fn() -> ProcessFacts>,
    /// Reads a monotonic clock in nanoseconds, to time commands.
    pub stopwatch: Option<fn() -> u64>,
    /// For DEBUG SLEEP.
    pub sleep: Option<fn(Duration)>,
    pub allocator: Option<super::Allocator>,
    /// For a host whose memory has an end: whether a script may go on adding data, and this many
    /// bytes of effects still be logged.
    pub has_room: Option<fn(usize) -> bool>,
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
    /// For facts that change, or that are learnt after [`Engine::set_host_info`].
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

    /// For a host that is running out of memory: lowers `maxmemory` to what the data takes now, and
    /// returns it.
    pub fn cap_memory_at_present_use(&mut self) -> usize {
        let (limit, used) = (&mut self.config.memory.limit, self.keyspace.data_bytes().max(1));
        *limit = if *limit == 0 { used } else { used.min(*limit) };
        self.refresh_gates();
        self.config.memory.limit
    }
}
