//! The program's log.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use env_logger::Target;
use log::LevelFilter;
use ruddle_core::Config;

use super::{Outcome, setting};

/// For the tools, whose lines are their output.
pub fn start_plainly() {
    let mut logger = env_logger::Builder::new();
    logger.filter_level(LevelFilter::Info).target(Target::Stdout);
    _ = logger.format(|out, record| writeln!(out, "{}", record.args())).try_init();
}

pub fn start(config: &Config) -> Outcome {
    let target = match &*setting(config, "logfile") {
        "" => Target::Stdout,
        path => {
            let log = LogFile::open(path.as_ref());
            Target::Pipe(Box::new(log.map_err(|error| format!("cannot log to {path:?}: {error}"))?))
        }
    };
    let mut logger = env_logger::Builder::new();
    logger.filter_level(LevelFilter::Warn).filter_module("ruddle", LevelFilter::Trace);
    logger.target(target).format(|out, record| {
        let message = on_one_line(&record.args().to_string());
        writeln!(out, "[{} {:<5}] {message}", out.timestamp_millis(), record.level())
    });
    logger.try_init()?;
    follow_level(config);
    Ok(())
}

pub fn follow_level(config: &Config) {
    log::set_max_level(match &*setting(config, "loglevel") {
        "debug" => LevelFilter::Trace,
        "verbose" => LevelFilter::Debug,
        "warning" => LevelFilter::Warn,
        "nothing" => LevelFilter::Off,
        _ => LevelFilter::Info,
    });
}

/// Names, in one line, the directives that `new` was given since `old` and that have no effect.
pub fn report_ignored(old: &Config, new: &Config) {
    let fresh = new.ignored().filter(|given| !old.ignored().any(|earlier| earlier == *given));
    let names: Vec<_> = fresh.map(|(name, _)| name).collect();
    if !names.is_empty() {
        log::info!("Ignoring what has no meaning in Ruddle: {}", names.join(", "));
    }
}

/// Whatever a client has put in a message, it can't start a line or steer a terminal.
fn on_one_line(message: &str) -> String {
    let mut line = String::with_capacity(message.len());
    for letter in message.chars() {
        if letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}') {
            line.extend(letter.escape_default());
        } else {
            line.push(letter);
        }
    }
    line
}

/// Opened anew for each line, so that it can be rotated without a signal.
struct LogFile {
    path: PathBuf,
    /// Serves when there is no descriptor to spare, which is worth a line in the log.
    last: File,
}

impl LogFile {
    fn open(path: &Path) -> io::Result<Self> {
        let last = crate::storage::private_file().append(true).open(path)?;
        Ok(Self { path: std::path::absolute(path)?, last })
    }
}

impl Write for LogFile {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if let Ok(fresh) = Self::open(&self.path) {
            *self = fresh;
        }
        self.last.write(line)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
