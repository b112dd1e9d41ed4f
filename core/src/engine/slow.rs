//! Records of what took too long, which SLOWLOG and LATENCY show.

use std::collections::{BTreeMap, VecDeque};

use super::redaction::redacted;
use super::stats::SlowTotals;
use super::{ClientId, Command, Engine};
use crate::commands::Args;

const MAX_SPIKES: usize = 160;

pub struct Entry {
    pub number: u64,
    pub unix_seconds: u64,
    pub elapsed_us: u64,
    pub words: Vec<Vec<u8>>,
    pub address: String,
    pub client_name: String,
}

#[derive(Default)]
pub struct SlowLog {
    /// The newest is first.
    pub entries: VecDeque<Entry>,
    next_number: u64,
}

#[derive(Clone, Copy)]
pub struct Spike {
    pub unix_seconds: u64,
    pub ms: u64,
}

/// Never empty. It keeps the worst spike of each second.
#[derive(Default)]
pub struct Series {
    pub recent: VecDeque<Spike>,
    pub worst_ms: u64,
}

#[derive(Default)]
pub struct Spikes(pub BTreeMap<&'static str, Series>);

impl Spikes {
    #[cold]
    pub fn add(&mut self, event: &'static str, unix_seconds: u64, ms: u64) {
        let series = self.0.entry(event).or_default();
        series.worst_ms = series.worst_ms.max(ms);
        match series.recent.back_mut() {
            Some(last) if last.unix_seconds == unix_seconds => last.ms = last.ms.max(ms),
            _ => series.recent.push_back(Spike { unix_seconds, ms }),
        }
        if series.recent.len() > MAX_SPIKES {
            series.recent.pop_front();
        }
    }

    pub fn of(&self, event: &[u8]) -> Option<&Series> {
        self.0.get(str::from_utf8(event).ok()?)
    }
}

impl Engine {
    /// `others` is how many commands just before this one were timed together with it.
    #[cold]
    pub(crate) fn log_slow(
        &mut self,
        id: ClientId,
        command: &Command,
        args: Args,
        elapsed_us: u64,
        others: usize,
    ) {
        let totals = self.stats.slow.entry(command.id).or_default();
        *totals = totals.plus(&SlowTotals { count: 1, sum_us: elapsed_us, max_us: elapsed_us });
        let (shown, config) = (redacted(command, args), &self.config.clients);
        let (max_words, max_bytes) = (config.slowlog_max_words, config.slowlog_max_word_bytes);
        let kept = if shown.len() > max_words { max_words - 1 } else { shown.len() };
        let mut words: Vec<_> = shown[..kept].iter().map(|word| shorten(word, max_bytes)).collect();
        if kept < shown.len() {
            words.push(format!("... ({} more arguments)", shown.len() - kept).into_bytes());
        }
        if others > 0 {
            words.push(format!("... (timed with the {others} before it)").into_bytes());
        }
        let (client, log) = (&self.clients[id], &mut self.slow_log);
        log.entries.push_front(Entry {
            number: log.next_number,
            unix_seconds: self.now.unix_ms() / 1000,
            elapsed_us,
            words,
            address: client.peer.address.clone(),
            client_name: client.name.clone(),
        });
        log.next_number += 1;
        log.entries.truncate(self.config.clients.slowlog_max_len);
    }
}

fn shorten(word: &[u8], max_bytes: usize) -> Vec<u8> {
    match word.split_at_checked(max_bytes) {
        Some((kept, rest @ [_, ..])) => {
            [kept, format!("... ({} more bytes)", rest.len()).as_bytes()].concat()
        }
        _ => word.to_vec(),
    }
}
