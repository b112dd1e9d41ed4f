//! The settings of snapshots and of the log.

use super::settings::{bytes, integer};
use super::{Config, Setting};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SyncPolicy {
    Always,
    EverySecond,
    /// When the operating system sees fit.
    Never,
}

/// Take a snapshot once the last is this old, if there have been this many changes since.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SaveRule {
    pub seconds: u64,
    pub changes: u64,
}

/// Who may use DEBUG.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DebugAccess {
    Nobody,
    Local,
    Everybody,
}

#[derive(Clone, Debug)]
pub struct StorageConfig {
    pub dir: String,
    pub snapshot_name: String,
    pub save_rules: Vec<SaveRule>,
    pub has_set_save_rules: bool,
    pub compresses: bool,
    pub stops_writes_on_save_error: bool,
    /// `None` leaves it to the folder: the log is on if there is one.
    pub logs: Option<bool>,
    pub sync_policy: SyncPolicy,
    pub log_name: String,
    pub log_folder: String,
    pub rewrite_percentage: u64,
    pub rewrite_min_bytes: u64,
    pub debug_access: DebugAccess,
}

impl Default for StorageConfig {
    fn default() -> Self {
        let rule = |(seconds, changes)| SaveRule { seconds, changes };
        Self {
            dir: ".".into(),
            snapshot_name: "dump.rdb".into(),
            save_rules: [(3600, 1), (300, 100), (60, 10_000)].map(rule).into(),
            has_set_save_rules: false,
            compresses: true,
            stops_writes_on_save_error: true,
            logs: None,
            sync_policy: SyncPolicy::EverySecond,
            log_name: "appendonly.aof".into(),
            log_folder: "appendonlydir".into(),
            rewrite_percentage: 100,
            rewrite_min_bytes: 64 << 20,
            debug_access: DebugAccess::Nobody,
        }
    }
}

impl Config {
    /// The folder that the names in a [`Step`](crate::storage::Step) are relative to.
    pub fn dir(&self) -> &str {
        &self.storage.dir
    }

    /// Takes the defaults of an embedded host in place of the server's: unless `appendonly` has
    /// been set to `no`, the log is on, and there are only such `save` rules as have been set.
    pub fn default_to_log(&mut self) {
        if *self.storage.logs.get_or_insert(true) && !self.storage.has_set_save_rules {
            self.storage.save_rules.clear();
        }
    }
}

const YES_NO: &[(&str, bool)] = &[("yes", true), ("no", false)];
const POLICIES: &[(&str, SyncPolicy)] = &[
    ("everysec", SyncPolicy::EverySecond),
    ("always", SyncPolicy::Always),
    ("no", SyncPolicy::Never),
];
const ACCESS: &[(&str, DebugAccess)] =
    &[("no", DebugAccess::Nobody), ("yes", DebugAccess::Everybody), ("local", DebugAccess::Local)];

macro_rules! setting {
    ($name:literal, $field:ident, one of $choices:expr) => {
        setting!($name, $field, |value| name_of(value, $choices), |text| choose(text, $choices))
    };
    ($name:literal, $field:ident, $show:expr, $parse:expr) => {
        Setting {
            name: $name,
            alias: None,
            is_live: true,
            get: |config| $show(&config.storage.$field),
            set: |config, text| $parse(text).map(|value| config.storage.$field = value),
        }
    };
}

/// Names are fixed at the start: the lock is on them, and no client may choose where files go.
pub static SETTINGS: &[Setting] = &[
    setting!("dir", dir, String::clone, folder).at_start_only(),
    setting!("dbfilename", snapshot_name, String::clone, plain_name).at_start_only(),
    setting!("appendfilename", log_name, String::clone, plain_name).at_start_only(),
    setting!("appenddirname", log_folder, String::clone, plain_name).at_start_only(),
    Setting {
        set: |config, text| {
            config.storage.save_rules = parse_rules(text)?;
            config.storage.has_set_save_rules = true;
            Ok(())
        },
        ..setting!("save", save_rules, show_rules, parse_rules)
    },
    setting!("rdbcompression", compresses, one of YES_NO),
    setting!("stop-writes-on-bgsave-error", stops_writes_on_save_error, one of YES_NO),
    setting!("appendonly", logs, |logs| name_of(&(logs == &Some(true)), YES_NO), |text| {
        choose(text, YES_NO).map(Some)
    }),
    setting!("appendfsync", sync_policy, one of POLICIES),
    setting!("auto-aof-rewrite-percentage", rewrite_percentage, u64::to_string, |text| {
        integer(text, 0..=i32::MAX.into()).map(i64::unsigned_abs)
    }),
    setting!("auto-aof-rewrite-min-size", rewrite_min_bytes, u64::to_string, |text| {
        bytes(text, 0..=i64::MAX).map(|size| size as u64)
    }),
    setting!("enable-debug-command", debug_access, one of ACCESS).at_start_only(),
];

fn choose<T: Copy>(text: &str, choices: &[(&str, T)]) -> Result<T, String> {
    let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
    let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
    found.map(|(_, value)| *value).ok_or_else(|| match names[..] {
        [first, second] => format!("argument must be '{first}' or '{second}'"),
        _ => format!("argument(s) must be one of the following: {}", names.join(", ")),
    })
}

fn name_of<T: PartialEq>(value: &T, choices: &[(&str, T)]) -> String {
    choices.iter().filter(|(_, choice)| choice == value).map(|(name, _)| *name).collect()
}

fn folder(text: &str) -> Result<String, String> {
    if text.is_empty() { Err("the name can't be empty".into()) } else { Ok(text.into()) }
}

fn plain_name(text: &str) -> Result<String, String> {
    let is_path = matches!(text, "." | "..") || text.contains(['/', '\\', '\0']);
    if is_path { Err("it can't be a path, just a name".into()) } else { folder(text) }
}

fn show_rules(rules: &impl AsRef<[SaveRule]>) -> String {
    let pairs = rules.as_ref().iter().map(|rule| format!("{} {}", rule.seconds, rule.changes));
    pairs.collect::<Vec<_>>().join(" ")
}

fn parse_rules(text: &str) -> Result<Vec<SaveRule>, String> {
    let words: Vec<_> = text.split_whitespace().collect();
    let rule = |pair: &[&str]| {
        let number = |at: usize, min| Some(integer(pair.get(at)?, min..=i64::MAX).ok()? as u64);
        Some(SaveRule { seconds: number(0, 1)?, changes: number(1, 0)? })
    };
    words.chunks(2).map(rule).collect::<Option<_>>().ok_or("Invalid save parameters".into())
}
