//! Changing `dir` or `dbfilename` while serving. The files that are left behind stay as they are.

use super::{LogState, Phase};
use crate::config::Config;
use crate::engine::Engine;

impl Engine {
    pub(in crate::engine) fn obstacle_to_moving(&self, changes_dir: bool) -> Option<&'static str> {
        let (durability, log) = (&self.durability, &self.durability.log);
        let has_log = self.config.storage.logs == Some(true) || log.state != LogState::Off;
        if changes_dir && has_log {
            Some("the log can't move while it is on: set appendonly to no first")
        } else if durability.phase != Phase::Serving
            || durability.job.is_some()
            || changes_dir && !log.appender.is_at_rest()
        {
            Some("the data files are in use by a save, a load or a sync: try again after it")
        } else {
            None
        }
    }

    /// The host now has the lock on the snapshot that `new` names, in place of the old one.
    pub(in crate::engine) fn note_move(&mut self, new: &Config) {
        let (durability, old) = (&mut self.durability, &self.config.storage);
        if old.dir != new.storage.dir {
            durability.locked_files.clear();
            durability.log.is_stored = false;
        } else if old.snapshot_name == new.storage.snapshot_name {
            // It was another spelling of the same folder.
            return;
        }
        durability.locked_files.retain(|file| *file != old.snapshot_name);
        durability.locked_files.push(new.storage.snapshot_name.clone());
    }
}
