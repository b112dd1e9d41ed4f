//! The counters behind INFO.

use std::collections::{BTreeMap, VecDeque};

use hdrhistogram::Histogram;

use super::Now;
use super::table::CommandTable;
use super::timing::Timer;

/// Scripts can make up error codes without end. Those past this many count as `ERR`.
const MAX_ERROR_CODES: usize = 128;
/// Latencies are kept to within one percent.
const LATENCY_DIGITS: u8 = 2;
/// A rate is taken over the last `RATE_SLOTS` whole slots of time.
const RATE_SLOT_US: u64 = 100_000;
const RATE_SLOTS: u64 = 16;

#[derive(Clone, Copy, Default)]
pub struct CommandStats {
    pub calls: u64,
    /// Refused before it ran.
    pub rejected: u64,
    pub failed: u64,
    pub nanoseconds: u64,
}

/// Of the commands that were slow enough for SLOWLOG.
#[derive(Clone, Copy, Default)]
pub struct SlowTotals {
    pub count: u64,
    pub sum_us: u64,
    pub max_us: u64,
}

impl SlowTotals {
    pub fn plus(self, other: &Self) -> Self {
        let (count, sum_us) = (self.count + other.count, self.sum_us + other.sum_us);
        Self { count, sum_us, max_us: self.max_us.max(other.max_us) }
    }
}

#[derive(Clone, Copy, Default)]
pub struct SlotUsage {
    pub nanoseconds: u64,
    pub input_bytes: u64,
    pub output_bytes: u64,
}

#[derive(Default)]
pub struct Stats {
    /// By command id.
    pub commands: Vec<CommandStats>,
    /// By command id.
    pub slow: BTreeMap<usize, SlowTotals>,
    /// Empty until something has been counted.
    pub by_slot: Vec<SlotUsage>,
    /// By code, such as `ERR`.
    pub errors: BTreeMap<String, u64>,
    pub connections: u64,
    pub rejected_connections: u64,
    pub input_overflows: u64,
    pub evicted_scripts: u64,
    pub input_bytes: u64,
    pub output_bytes: u64,
    pub output_overflows: u64,
    #[cfg(feature = "links")]
    pub syncs: Syncs,
    pub evicted_clients: u64,
    pub reads: u64,
    pub writes: u64,
    /// The time spent on work that is no command's, by its event in LATENCY.
    pub background_ns: BTreeMap<&'static str, u64>,
    pub timer: Timer,
    /// In nanoseconds, by command id.
    pub latencies: Vec<Option<Box<Histogram<u64>>>>,
    /// The totals at the start of each recent slot in which the engine was awake.
    samples: VecDeque<(u64, Traffic)>,
    next_sample_us: u64,
}

/// How replicas were served.
#[cfg(feature = "links")]
#[derive(Default)]
pub struct Syncs {
    pub full: u64,
    pub partial: u64,
    pub failed_partial: u64,
}

#[derive(Clone, Copy)]
pub struct Traffic {
    pub commands: u64,
    pub input_bytes: u64,
    pub output_bytes: u64,
}

impl Stats {
    pub fn new(table: &CommandTable) -> Self {
        let commands = vec![CommandStats::default(); table.id_count];
        Self { commands, latencies: vec![None; table.id_count], ..Self::default() }
    }

    pub fn count_error(&mut self, text: &[u8]) {
        let code = text.split(|&byte| byte == b' ').next().unwrap_or(text);
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
        let is_code = (1..=32).contains(&code.len()) && code.iter().all(is_plain);
        let has_room =
            |code: &&str| self.errors.len() < MAX_ERROR_CODES || self.errors.contains_key(*code);
        let code = str::from_utf8(code).ok().filter(|code| is_code && has_room(code));
        *self.errors.entry(code.unwrap_or("ERR").to_owned()).or_default() += 1;
    }

    pub fn record_latency(&mut self, command: usize, nanoseconds: u64, count: u64) {
        let new = || Box::new(Histogram::new(LATENCY_DIGITS).expect("two digits are allowed"));
        let recorded = self.latencies[command].get_or_insert_with(new).record_n(nanoseconds, count);
        recorded.expect("the histogram grows to fit");
    }

    pub fn totals(&self) -> Traffic {
        let commands = self.commands.iter().map(|command| command.calls).sum();
        Traffic { commands, input_bytes: self.input_bytes, output_bytes: self.output_bytes }
    }

    /// Nothing is counted while the engine sleeps, so rates need no ticks.
    #[inline]
    pub fn note_time(&mut self, now: Now) {
        if now.monotonic_us() >= self.next_sample_us {
            self.sample(now.monotonic_us() / RATE_SLOT_US);
        }
    }

    #[cold]
    fn sample(&mut self, slot: u64) {
        self.next_sample_us = (slot + 1) * RATE_SLOT_US;
        self.samples.retain(|(earlier, _)| earlier + RATE_SLOTS >= slot);
        self.samples.push_back((slot, self.totals()));
    }

    /// How fast one of the totals has lately grown.
    pub fn per_second(&self, total: fn(&Traffic) -> u64) -> f64 {
        let ends = self.samples.front().zip(self.samples.back());
        let growth = ends.map_or(0, |((_, first), (_, last))| total(last) - total(first));
        growth as f64 * 1e6 / (RATE_SLOTS * RATE_SLOT_US) as f64
    }
}
