//! The settings of snapshots and of the log.

use super::kinds::*;
use super::{Config, Setting, setting};

const SNAPSHOT_NAME: &str = "dump.rdb";
const LOG_NAME: &str = "appendonly.aof";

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

/// Who may use DEBUG, or change protected settings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DebugAccess {
    Nobody,
    Local,
    Everybody,
}

impl DebugAccess {
    pub fn admits(self, is_local: bool) -> bool {
        self == Self::Everybody || self == Self::Local && is_local
    }
}

#[derive(Clone, Debug)]
pub struct StorageConfig {
    pub dir: String,
    pub snapshot_name: String,
    pub save_rules: Vec<SaveRule>,
    pub has_set_save_rules: bool,
    pub compresses: bool,
    pub stops_writes_on_save_error: bool,
    /// `None` until it is set, or an opening finds that the log is to be on.
    pub logs: Option<bool>,
    /// It was the opening, so a config file need not say it.
    pub is_log_implied: bool,
    /// See [`Config::look_before_writing`].
    pub looks_first: bool,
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
            snapshot_name: SNAPSHOT_NAME.into(),
            save_rules: [(3600, 1), (300, 100), (60, 10_000)].map(rule).into(),
            has_set_save_rules: false,
            compresses: true,
            stops_writes_on_save_error: true,
            logs: None,
            is_log_implied: false,
            looks_first: false,
            sync_policy: SyncPolicy::EverySecond,
            log_name: LOG_NAME.into(),
            log_folder: "appendonlydir".into(),
            rewrite_percentage: 100,
            rewrite_min_bytes: 64 << 20,
            debug_access: DebugAccess::Nobody,
        }
    }
}

impl StorageConfig {
    /// Whether the log is on in a folder that has one, or has none.
    pub fn logs_to(&self, has_log: bool) -> bool {
        self.logs.unwrap_or(has_log || !self.save_rules.is_empty())
    }

    /// Whether anything is written there without being asked for.
    pub fn writes_to(&self, has_log: bool) -> bool {
        self.logs_to(has_log) || !self.save_rules.is_empty()
    }

    /// What the log may be called when only the snapshot has been given a name.
    pub fn log_name_of_snapshot(&self) -> Option<String> {
        let is_due = self.log_name == LOG_NAME && self.snapshot_name != SNAPSHOT_NAME;
        is_due.then(|| format!("{}.aof", self.snapshot_name))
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

    /// Has opening a folder change nothing in it, but for a lock, until the first write comes. That
    /// write waits while the folder is made ready, so the host must be able to wait for a reply.
    pub fn look_before_writing(&mut self) {
        self.storage.looks_first = true;
    }

    /// The names, relative to `dir`, under which a start looks for a snapshot or a log.
    pub fn data_files(&self) -> Vec<String> {
        let storage = &self.storage;
        let logs = [storage.log_name.clone()].into_iter().chain(storage.log_name_of_snapshot());
        let manifests = logs.map(|name| format!("{}/{name}.manifest", storage.log_folder));
        manifests.chain([storage.log_name.clone(), storage.snapshot_name.clone()]).collect()
    }
}

const POLICIES: OneOf<SyncPolicy> = OneOf(&[
    ("everysec", SyncPolicy::EverySecond),
    ("always", SyncPolicy::Always),
    ("no", SyncPolicy::Never),
]);
pub(super) const ACCESS: OneOf<DebugAccess> = OneOf(&[
    ("no", DebugAccess::Nobody),
    ("yes", DebugAccess::Everybody),
    ("local", DebugAccess::Local),
]);
const FOLDER: Custom<String> = Custom { takes: "path", parse: folder, show: String::clone };
const NAME: Custom<String> = Custom { takes: "name", parse: plain_name, show: String::clone };

pub static SETTINGS: &[Setting] = &[
    setting!("dir", storage.dir, FOLDER, "The data folder.").protected(),
    setting!("dbfilename", storage.snapshot_name, NAME, "The snapshot's file.").protected(),
    setting!("appendfilename", storage.log_name, NAME, "How the names of the log's files begin.")
        .at_start_only(),
    setting!("appenddirname", storage.log_folder, NAME, "The log's folder, inside `dir`.")
        .at_start_only(),
    Setting::new(
        "save",
        "Take a snapshot after so many seconds, given so many changes. `\"\"` for never.",
        |_| "pairs of seconds and changes".into(),
        |config| rule_words(config).concat().join(" "),
        set_rules,
    )
    .of_lines(add_rules, list_rules),
    setting!("rdbcompression", storage.compresses, YES_NO, "Compress strings in snapshots."),
    setting!(
        "stop-writes-on-bgsave-error",
        storage.stops_writes_on_save_error,
        YES_NO,
        "Refuse writes while snapshots fail."
    ),
    Setting::new(
        "appendonly",
        "Log every change. Unset, a folder has the log on, unless `save` is `\"\"` and it has no log yet.",
        |_| YES_NO.describe(&true),
        |config| YES_NO.show(&(config.storage.logs == Some(true))),
        |config, text| {
            let storage = &mut config.storage;
            YES_NO.parse(text).map(|logs| (storage.logs, storage.is_log_implied) = (Some(logs), false))
        },
    )
    .set_if(|config| config.storage.logs.is_some() && !config.storage.is_log_implied),
    setting!("appendfsync", storage.sync_policy, POLICIES, "When the log is synced to disk."),
    setting!(
        "auto-aof-rewrite-percentage",
        storage.rewrite_percentage,
        Integer(0..=INT_MAX),
        "Rewrite the log once it has grown by this much, or 0 for never."
    ),
    setting!(
        "auto-aof-rewrite-min-size",
        storage.rewrite_min_bytes,
        Bytes(ANY_SIZE),
        "Leave a log smaller than this as it is."
    ),
    setting!("enable-debug-command", storage.debug_access, ACCESS, "Who may use DEBUG.")
        .at_start_only(),
];

fn folder(text: &str) -> Result<String, String> {
    if text.is_empty() { Err("the name can't be empty".into()) } else { Ok(text.into()) }
}

fn plain_name(text: &str) -> Result<String, String> {
    let is_path = matches!(text, "." | "..") || text.contains(['/', '\\', '\0']);
    if is_path { Err("it can't be a path, just a name".into()) } else { folder(text) }
}

fn rule_words(config: &Config) -> Vec<Vec<String>> {
    let words = |rule: &SaveRule| vec![rule.seconds.to_string(), rule.changes.to_string()];
    config.storage.save_rules.iter().map(words).collect()
}

fn list_rules(config: &Config) -> Vec<Vec<String>> {
    match rule_words(config) {
        _ if !config.storage.has_set_save_rules => Vec::new(),
        lines if lines.is_empty() => vec![vec![String::new()]],
        lines => lines,
    }
}

fn set_rules(config: &mut Config, text: &str) -> Result<(), String> {
    config.storage.save_rules = parse_rules(text)?;
    config.storage.has_set_save_rules = true;
    Ok(())
}

/// The first line replaces the default rules, and an empty one all that came before it.
fn add_rules(config: &mut Config, words: &[&str]) -> Result<(), String> {
    let (rules, storage) = (parse_rules(&words.join(" "))?, &mut config.storage);
    if !std::mem::replace(&mut storage.has_set_save_rules, true) || rules.is_empty() {
        storage.save_rules.clear();
    }
    storage.save_rules.extend(rules);
    Ok(())
}

fn parse_rules(text: &str) -> Result<Vec<SaveRule>, String> {
    let words: Vec<_> = text.split_whitespace().collect();
    let rule = |pair: &[&str]| {
        let number = |at: usize, min| Integer(min..=i64::MAX).parse(pair.get(at)?).ok();
        Some(SaveRule { seconds: number(0, 1)?, changes: number(1, 0)? })
    };
    words.chunks(2).map(rule).collect::<Option<_>>().ok_or("Invalid save parameters".into())
}
