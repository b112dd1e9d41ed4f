//! The counters behind INFO.

use std::collections::BTreeMap;

use super::HostInfo;
use super::table::CommandTable;

/// Scripts can make up error codes without end. Those past this many count as `ERR`.
const MAX_ERROR_CODES: usize = 128;

#[derive(Clone, Copy, Default)]
pub struct CommandStats {
    pub calls: u64,
    /// Refused before it ran.
    pub rejected: u64,
    pub failed: u64,
    pub nanoseconds: u64,
}

#[derive(Default)]
pub struct Stats {
    /// By command id.
    pub commands: Vec<CommandStats>,
    /// By code, such as `ERR`.
    pub errors: BTreeMap<String, u64>,
    pub connections: u64,
    pub rejected_connections: u64,
    pub input_overflows: u64,
    pub evicted_scripts: u64,
    pub input_bytes: u64,
    pub output_bytes: u64,
    /// The command being timed, and since when.
    timed: Option<(usize, u64)>,
}

impl Stats {
    pub fn new(table: &CommandTable) -> Self {
        Self { commands: vec![CommandStats::default(); table.id_count], ..Self::default() }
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

    /// Reading a clock costs as much as a GET, so a run of one command is timed as a whole.
    #[inline]
    pub fn start_timing(&mut self, command: usize, host: &HostInfo) {
        if let Some(stopwatch) = host.stopwatch
            && self.timed.is_none_or(|(timed, _)| timed != command)
        {
            let now = stopwatch();
            self.charge(now);
            self.timed = Some((command, now));
        }
    }

    #[inline]
    pub fn stop_timing(&mut self, host: &HostInfo) {
        if let (Some(stopwatch), Some(_)) = (host.stopwatch, self.timed) {
            self.charge(stopwatch());
        }
    }

    fn charge(&mut self, now: u64) {
        if let Some((command, since)) = self.timed.take() {
            self.commands[command].nanoseconds += now.saturating_sub(since);
        }
    }
}
