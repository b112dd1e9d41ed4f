//! Finding the settings that an embedded host cannot honour, quickly enough for every open.

use super::{Config, process};

impl Config {
    /// The first setting that only the server program acts on, if any is not at its default.
    pub fn program_setting(&self) -> Option<&'static str> {
        let is_set = |name, value: String| match name {
            "logfile" | "pidfile" => !value.is_empty(),
            "daemonize" | "supervised" => value != "no",
            "loglevel" => value != "notice",
            "loadmodule" => self.modules().next().is_some(),
            _ => false,
        };
        let found = process::SETTINGS.iter().find(|row| is_set(row.name, (row.get)(self)));
        let mode = self.is_cluster_node().then_some("cluster-enabled");
        found.map(|row| row.name).or(mode).or(self.concerns_sentinel().then_some("sentinel"))
    }

    /// The first setting that has been given in order to keep the data, if any has.
    pub fn durability_setting(&self) -> Option<&'static str> {
        let storage = &self.storage;
        let saves = storage.has_set_save_rules && !storage.save_rules.is_empty();
        (storage.logs == Some(true)).then_some("appendonly").or(saves.then_some("save"))
    }
}
