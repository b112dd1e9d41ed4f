//! The settings of the server as a program. Most are only kept here, for the host to act on.

use super::kinds::*;
use super::storage::{ACCESS, DebugAccess};
use super::{Config, Setting, setting};

#[derive(Clone, Debug)]
pub struct ProcessConfig {
    /// The path of the config file, which CONFIG REWRITE replaces.
    pub file: Option<String>,
    pub protected_access: DebugAccess,
    /// Each `rename-command` in turn, in lower case. An empty new name removes the command.
    pub renames: Vec<[String; 2]>,
    log_file: String,
    log_level: &'static str,
    pid_file: String,
    is_daemon: bool,
    supervisor: &'static str,
    modules: Vec<Vec<String>>,
}

impl Default for ProcessConfig {
    fn default() -> Self {
        Self {
            file: None,
            protected_access: DebugAccess::Nobody,
            renames: Vec::new(),
            log_file: String::new(),
            log_level: "notice",
            pid_file: String::new(),
            is_daemon: false,
            supervisor: "no",
            modules: Vec::new(),
        }
    }
}

impl Config {
    /// The paths that `loadmodule` named. None is loaded.
    pub fn modules(&self) -> impl Iterator<Item = &str> {
        self.process.modules.iter().map(|words| words[0].as_str())
    }
}

macro_rules! words {
    ($($word:literal)*) => { OneOf(&[$(($word, $word)),*]) };
}

pub static SETTINGS: &[Setting] = &[
    setting!(
        "logfile",
        process.log_file,
        Text,
        "The file to log to, or `\"\"` for standard output. It may be rotated at any time."
    )
    .at_start_only(),
    setting!(
        "loglevel",
        process.log_level,
        words!("debug" "verbose" "notice" "warning" "nothing"),
        "How much is logged."
    ),
    setting!(
        "pidfile",
        process.pid_file,
        Text,
        "A file that holds the process id while the server runs."
    )
    .at_start_only(),
    setting!(
        "daemonize",
        process.is_daemon,
        YES_NO,
        "Run in the background, unless supervised. Unix only."
    )
    .at_start_only(),
    setting!(
        "supervised",
        process.supervisor,
        words!("upstart" "systemd" "auto" "no"),
        "Whom to tell that the server is ready. `auto` goes by the environment."
    )
    .at_start_only(),
    setting!(
        "enable-protected-configs",
        process.protected_access,
        ACCESS,
        "Who may change protected settings."
    )
    .at_start_only(),
    Setting::directive(
        "rename-command",
        "Gives a command another name, or with `\"\"` removes it.",
        |_| "name and new name".into(),
        add_rename,
        |config| config.process.renames.iter().map(Vec::from).collect(),
    )
    .sensitive(),
    Setting::directive(
        "loadmodule",
        "Logs a warning: Ruddle loads no modules.",
        |_| "path and arguments".into(),
        add_module,
        |config| config.process.modules.clone(),
    ),
];

fn add_rename(config: &mut Config, words: &[&str]) -> Result<(), String> {
    let names: [&str; 2] = words.try_into().map_err(|_| "it takes a name and a new name")?;
    config.process.renames.push(names.map(str::to_ascii_lowercase));
    Ok(())
}

fn add_module(config: &mut Config, words: &[&str]) -> Result<(), String> {
    config.process.modules.push(words.iter().map(ToString::to_string).collect());
    Ok(())
}
