//! Seeds, and what a run that fails leaves behind: its seed, and the last lines of every log.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::fmt::Display;

const KEPT_LINES: usize = 150;

thread_local! {
    static LINES: RefCell<VecDeque<String>> = RefCell::default();
    /// The time, and who is running.
    static PLACE: RefCell<(u64, &'static str)> = RefCell::default();
}

/// Runs `scenario` with each of the first `count` seeds, unless the environment asks for others.
pub fn for_seeds(count: u64, scenario: impl FnMut(u64)) {
    let number = |name| std::env::var(name).ok().map(|text| text.parse().expect(name));
    let all = 0..number("SEEDS").unwrap_or(count);
    number("SEED").map_or(all, |seed| seed..seed + 1).for_each(scenario);
}

struct Logger;

impl log::Log for Logger {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        note(record.args());
    }

    fn flush(&self) {}
}

/// Prints the trace if it is dropped by a panic.
pub struct Trace {
    seed: u64,
}

impl Trace {
    pub fn begin(seed: u64) -> Self {
        // Only the first test to come here sets it.
        _ = log::set_logger(&Logger);
        log::set_max_level(log::LevelFilter::Info);
        LINES.take();
        Self { seed }
    }
}

impl Drop for Trace {
    fn drop(&mut self) {
        if std::thread::panicking() {
            LINES.take().iter().for_each(|line| eprintln!("{line}"));
            eprintln!("To repeat this run, set SEED={}", self.seed);
        }
    }
}

pub fn enter(now_ms: u64, name: &'static str) {
    PLACE.set((now_ms, name));
}

pub fn note(text: impl Display) {
    let line = PLACE.with_borrow(|(ms, name)| format!("{ms:>7} ms {name}: {text}"));
    LINES.with_borrow_mut(|lines| {
        lines.drain(..lines.len().saturating_sub(KEPT_LINES - 1));
        lines.push_back(line);
    });
}
