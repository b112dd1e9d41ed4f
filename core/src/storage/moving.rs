//! Changing `dir` or `dbfilename` while serving. The files that are left behind stay as they are.

use super::folder::Survey;
use super::job::{Goal, Job, Plan};
use super::surveying::survey;
use super::{LogState, Phase, STORAGE};
use crate::config::Config;
use crate::engine::Engine;

impl Engine {
    pub(crate) fn obstacle_to_moving(&self, changes_dir: bool) -> Option<&'static str> {
        let (storage, log) = (&self.parts[STORAGE], &self.parts[STORAGE].log);
        let is_writing = match log.state {
            LogState::On => self.has_unsecured_effects(),
            _ => !log.appender.is_at_rest(),
        };
        let is_busy = |job: &Job| changes_dir || !matches!(job.goal, Goal::Rewrite | Goal::Rename);
        let is_in_use = storage.phase != Phase::Serving
            || storage.job.as_ref().is_some_and(is_busy)
            || changes_dir && is_writing;
        is_in_use
            .then_some("the data files are in use by a save, a load or a sync: try again after it")
    }

    /// The host now has the lock on the snapshot that `new` names, in place of the old one.
    pub(crate) fn note_move(&mut self, new: &Config) {
        if self.config.storage.dir != new.storage.dir
            && self.parts[STORAGE].log.state != LogState::Off
        {
            // A new log is begun there.
            self.drop_log(LogState::Wanted, self.parts[STORAGE].log.failure.clone());
        }
        let (storage, old) = (&mut self.parts[STORAGE], &self.config.storage);
        if old.dir != new.storage.dir {
            storage.locked_files.clear();
            (storage.log.is_stored, storage.log.is_retired) = (false, false);
        } else if old.snapshot_name == new.storage.snapshot_name {
            // It was another spelling of the same folder.
            return;
        }
        storage.locked_files.retain(|file| *file != old.snapshot_name);
        storage.locked_files.push(new.storage.snapshot_name.clone());
        if storage.log.state != LogState::Off && old.dir == new.storage.dir {
            self.schedule(Goal::Rename);
        }
    }

    pub(super) fn plan_rename(&self) -> Plan {
        vec![survey(|engine: &mut Engine, found: Survey| {
            if engine.parts[STORAGE].log.state != LogState::On || !engine.owns_log(&found) {
                return Ok(Plan::new());
            }
            let (old, snapshot) =
                (engine.parts[STORAGE].log.manifest.clone(), engine.own_snapshot(&found));
            Ok(engine.update_manifest(engine.with_companions(
                old,
                snapshot.as_slice(),
                &found.log_folder,
            )))
        })]
    }
}
