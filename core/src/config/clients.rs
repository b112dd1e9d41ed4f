//! The settings that limit and watch clients.

use super::kinds::*;
use super::{Config, Setting, setting};
use crate::text::parse_float;

/// With this much unread output and no limit on it, a client's requests wait.
pub const CONGESTED_BYTES: usize = 64 << 20;
/// A lower `maxmemory-clients` would close the client that came to raise it.
const MIN_TOTAL_BYTES: usize = 128 << 10;

#[derive(Clone, Debug)]
pub struct ClientsConfig {
    pub max_clients: usize,
    pub query_buffer_limit: usize,
    pub output_limits: OutputLimits,
    pub total_memory: Share,
    /// Zero for none.
    pub timeout_seconds: u64,
    tracking_max_keys: usize,
    slowlog_threshold_us: i64,
    pub slowlog_max_len: usize,
    pub slowlog_max_words: usize,
    pub slowlog_max_word_bytes: usize,
    /// Zero for none.
    pub spike_threshold_ms: u64,
    pub tracks_latency: bool,
    pub latency_percentiles: Vec<f64>,
}

/// Zero is no limit.
#[derive(Clone, Copy, Debug)]
pub enum Share {
    Bytes(usize),
    /// Of `maxmemory`.
    Percent(usize),
}

impl Share {
    pub fn bytes(self, max_memory: usize) -> Option<usize> {
        let bytes = match self {
            Self::Bytes(bytes) => bytes,
            Self::Percent(percent) => max_memory.div_ceil(100).saturating_mul(percent),
        };
        (bytes > 0).then_some(bytes.max(MIN_TOTAL_BYTES))
    }
}

/// Sizes are in bytes, and `usize::MAX` is no limit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OutputLimit {
    pub hard: usize,
    pub soft: usize,
    pub soft_seconds: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct OutputLimits {
    pub normal: OutputLimit,
    pub replica: OutputLimit,
    pub pubsub: OutputLimit,
    /// Less output than this is within the limits of every client but a replica.
    pub lowest: usize,
}

impl OutputLimit {
    pub const NONE: Self = Self { hard: usize::MAX, soft: usize::MAX, soft_seconds: 0 };
}

impl OutputLimits {
    fn new(normal: OutputLimit, replica: OutputLimit, pubsub: OutputLimit) -> Self {
        let lowest = normal.hard.min(normal.soft).min(pubsub.hard).min(pubsub.soft);
        Self { normal, replica, pubsub, lowest: lowest.min(CONGESTED_BYTES) }
    }
}

impl Default for ClientsConfig {
    fn default() -> Self {
        let replica = OutputLimit { hard: 256 << 20, soft: 64 << 20, soft_seconds: 60 };
        let pubsub = OutputLimit { hard: 32 << 20, soft: 8 << 20, soft_seconds: 60 };
        Self {
            max_clients: 10_000,
            query_buffer_limit: 1 << 30,
            output_limits: OutputLimits::new(OutputLimit::NONE, replica, pubsub),
            total_memory: Share::Bytes(0),
            timeout_seconds: 0,
            tracking_max_keys: 1_000_000,
            slowlog_threshold_us: 10_000,
            slowlog_max_len: 128,
            slowlog_max_words: 32,
            slowlog_max_word_bytes: 128,
            spike_threshold_ms: 0,
            tracks_latency: true,
            latency_percentiles: vec![50.0, 99.0, 99.9],
        }
    }
}

impl ClientsConfig {
    /// `u64::MAX` when the slow log is off.
    #[inline]
    pub fn slowlog_threshold_us(&self) -> u64 {
        self.slowlog_threshold_us.cast_unsigned()
    }

    pub fn tracking_max_keys(&self) -> usize {
        unlimited_if_zero(self.tracking_max_keys)
    }
}

impl Config {
    pub fn max_clients(&self) -> usize {
        self.clients.max_clients
    }
}

pub static SETTINGS: &[Setting] = &[
    setting!(
        "maxclients",
        clients.max_clients,
        Integer(1..=u32::MAX as i64),
        "How many clients may be connected at once."
    ),
    setting!(
        "client-query-buffer-limit",
        clients.query_buffer_limit,
        Bytes(A_MEGABYTE_UP),
        "A client with more input than this waiting is dropped."
    ),
    Setting::new(
        "client-output-buffer-limit",
        "A client is dropped once its unread output reaches the hard size, or has stayed at the \
         soft size for so many seconds. A size of 0 is no limit.",
        |_| "`normal`, `replica` or `pubsub`, a hard size, a soft size and seconds".into(),
        |config| limit_words(config).concat().join(" "),
        |config, text| add_limits(config, &text.split_whitespace().collect::<Vec<_>>()),
    )
    .of_lines(add_limits, changed_limit_words),
    setting!(
        "maxmemory-clients",
        clients.total_memory,
        SHARE,
        "The largest clients are dropped while the buffers of all take more than this. 0 is no limit."
    ),
    setting!(
        "timeout",
        clients.timeout_seconds,
        Integer(0..=INT_MAX),
        "Close a client that has been idle for this many seconds, or 0 for never."
    ),
    setting!(
        "tracking-table-max-keys",
        clients.tracking_max_keys,
        Integer(ANY_SIZE),
        "How many keys CLIENT TRACKING remembers, or 0 for no limit."
    ),
    setting!(
        "slowlog-log-slower-than",
        clients.slowlog_threshold_us,
        Integer(-1..=i64::MAX),
        "SLOWLOG keeps commands that take this many microseconds, or with -1 none."
    ),
    setting!(
        "slowlog-max-len",
        clients.slowlog_max_len,
        Integer(ANY_SIZE),
        "How many entries SLOWLOG keeps."
    ),
    setting!(
        "slowlog-entry-max-argc",
        clients.slowlog_max_words,
        Integer(2..=INT_MAX),
        "How many words of a command an entry keeps."
    ),
    setting!(
        "slowlog-entry-max-string-len",
        clients.slowlog_max_word_bytes,
        Integer(1..=i64::MAX),
        "How many bytes of each word it keeps."
    ),
    setting!(
        "latency-monitor-threshold",
        clients.spike_threshold_ms,
        Integer(ANY_SIZE),
        "LATENCY keeps events that take this many milliseconds, or with 0 none."
    ),
    setting!(
        "latency-tracking",
        clients.tracks_latency,
        YES_NO,
        "Keep a histogram of each command's times."
    ),
    setting!(
        "latency-tracking-info-percentiles",
        clients.latency_percentiles,
        PERCENTILES,
        "The percentiles in INFO latencystats."
    )
    .of_words(),
];

const SHARE: Custom<Share> = Custom {
    takes: "size, or a percentage of `maxmemory`",
    parse: parse_share,
    show: |share| match share {
        Share::Bytes(bytes) => bytes.to_string(),
        Share::Percent(percent) => format!("{percent}%"),
    },
};

fn parse_share(text: &str) -> Result<Share, String> {
    let share = match text.strip_suffix('%') {
        Some(percent) => Integer(ANY_SIZE).parse(percent).map(Share::Percent),
        None => Bytes(ANY_SIZE).parse(text).map(Share::Bytes),
    };
    match share {
        Ok(Share::Percent(101..)) => Err("percentage argument must be less or equal to 100".into()),
        other => other.map_err(|_| "argument must be a memory or percent value".into()),
    }
}

const PERCENTILES: Custom<Vec<f64>> = Custom {
    takes: "numbers from 0 to 100",
    parse: |text| text.split_whitespace().map(parse_percentile).collect(),
    show: |all| all.iter().map(f64::to_string).collect::<Vec<_>>().join(" "),
};

fn parse_percentile(word: &str) -> Result<f64, String> {
    const NAME: &str = "latency-tracking-info-percentiles";
    match parse_float(word.as_bytes()) {
        Some(percentile @ 0.0..=100.0) => Ok(percentile),
        Some(_) => Err(format!("{NAME} parameters should sit between [0.0,100.0]")),
        None => Err(format!("Invalid {NAME} parameters")),
    }
}

fn unlimited_if_zero(limit: usize) -> usize {
    if limit == 0 { usize::MAX } else { limit }
}

/// The classes that are not named keep their limits.
fn add_limits(config: &mut Config, words: &[&str]) -> Result<(), String> {
    let refusal = |what: &str| format!("{what} in buffer limit configuration.");
    let (classes @ [_, ..], []) = words.as_chunks() else {
        return Err(refusal("Wrong number of arguments"));
    };
    let OutputLimits { mut normal, mut replica, mut pubsub, .. } = config.clients.output_limits;
    for [class, hard, soft, seconds] in classes {
        let limit = match &*class.to_ascii_lowercase() {
            "normal" => &mut normal,
            "replica" | "slave" => &mut replica,
            "pubsub" => &mut pubsub,
            _ => return Err(refusal("Invalid client class specified")),
        };
        let size = |text| Bytes(ANY_SIZE).parse(text).map(unlimited_if_zero);
        let (Ok(hard), Ok(soft), Ok(soft_seconds)) =
            (size(hard), size(soft), Integer(0..=INT_MAX).parse(seconds))
        else {
            return Err(refusal("Error in hard, soft or soft_seconds setting"));
        };
        *limit = OutputLimit { hard, soft, soft_seconds };
    }
    config.clients.output_limits = OutputLimits::new(normal, replica, pubsub);
    Ok(())
}

fn limit_words(config: &Config) -> Vec<Vec<String>> {
    let OutputLimits { normal, replica, pubsub, .. } = config.clients.output_limits;
    let size = |bytes| if bytes == usize::MAX { 0 } else { bytes }.to_string();
    let words = |(class, limit): (&str, OutputLimit)| {
        vec![class.into(), size(limit.hard), size(limit.soft), limit.soft_seconds.to_string()]
    };
    [("normal", normal), ("slave", replica), ("pubsub", pubsub)].map(words).into()
}

fn changed_limit_words(config: &Config) -> Vec<Vec<String>> {
    let defaults = limit_words(&config.defaults());
    limit_words(config).into_iter().filter(|line| !defaults.contains(line)).collect()
}
