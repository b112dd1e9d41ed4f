//! Getting files out of the way without losing them.
//!
//! What this engine has neither loaded nor written is *set aside*, under a name that nothing has, and
//! stays there. Its own log is *retired* once a snapshot holds more, and goes when a new log begins.

use std::mem;

use super::STORAGE;
use super::folder::{self, STALE_SUFFIX, Survey, aside};
use super::job::{Action, Plan, list, perform, sync_folder, then};
use super::step::{FileInfo, Step};
use super::surveying::survey;
use crate::engine::Engine;

fn rename(from: String, to: String) -> Action {
    perform(Step::Rename { from, to })
}

fn warn(news: String) -> Action {
    then(|engine| {
        engine.parts[STORAGE].warn(news);
        Ok(Plan::new())
    })
}

/// The lowest number from `least` on with which `name` can be set aside in `dir`.
fn free_number(dir: &[FileInfo], name: &str, least: u64) -> u64 {
    (least..).find(|&number| !folder::has(dir, &aside(name, number))).expect("a folder is finite")
}

/// For a file directly in `dir`.
pub fn set_file_aside(name: &str, dir: &[FileInfo], reason: &str) -> Plan {
    let place = aside(name, free_number(dir, name, 1));
    let news = format!(
        "'{}' {reason}, and is set aside as '{}'",
        name.escape_debug(),
        place.escape_debug()
    );
    vec![rename(name.into(), place), sync_folder(""), warn(news)]
}

/// For this engine's own log in one file, which a newer one has replaced.
pub fn retire_single_log(name: &str, dir: &[FileInfo]) -> Plan {
    let place = format!("{name}{STALE_SUFFIX}");
    match folder::has(dir, &place) {
        true => set_file_aside(name, dir, "has been replaced"),
        false => vec![rename(name.into(), place), sync_folder("")],
    }
}

impl Engine {
    /// Sets aside all of a log that is not this engine's own, if there is one.
    pub(super) fn set_foreign_log_aside(&self, found: &Survey, reason: &'static str) -> Plan {
        let (is_own, config) = (self.owns_log(found), &self.config.storage);
        let mut plan = Plan::new();
        // The single file goes first, since only the manifest keeps it from being loaded.
        if found.single_log.is_some() && (!is_own || found.manifest_file.is_some()) {
            plan.extend(set_file_aside(&config.log_name, &found.dir, reason));
        }
        let (manifest, parts) = (config.manifest_path(), found.parts.clone());
        let index = match found.log_going_aside {
            _ if found.manifest_file.is_some() && is_own => return plan,
            _ if found.manifest_file.is_some() => Some(manifest),
            Some(number) => {
                plan.extend(self.move_log(parts, true, number, reason));
                return plan;
            }
            None if found.has_retired_log && self.parts[STORAGE].log.is_retired => return plan,
            None if found.has_retired_log => Some(manifest + STALE_SUFFIX),
            None if found.has_unexplained_parts() => None,
            None => return plan,
        };
        plan.push(self.find_place_for_log(found.dir.clone(), 1, move |engine, number| {
            let config = &engine.config.storage;
            let mut plan = vec![sync_folder("")];
            // From here on the log is not loaded, and whoever finds this name finishes the move.
            if let Some(index) = &index {
                plan.push(rename(index.clone(), aside(&config.manifest_path(), number)));
                plan.push(sync_folder(&config.log_folder));
            }
            plan.extend(engine.move_log(parts, index.is_some(), number, reason));
            plan
        }));
        plan
    }

    /// Not every host lists folders, so each that seems free is looked into.
    fn find_place_for_log(
        &self,
        dir: Vec<FileInfo>,
        least: u64,
        next: impl FnOnce(&Engine, u64) -> Plan + Send + 'static,
    ) -> Action {
        let log_folder = &self.config.storage.log_folder;
        let number = free_number(&dir, log_folder, least);
        list(&aside(log_folder, number), move |engine: &mut Engine, files: Vec<FileInfo>| {
            Ok(match files.is_empty() {
                true => next(engine, number),
                false => vec![engine.find_place_for_log(dir, number + 1, next)],
            })
        })
    }

    fn move_log(
        &self,
        parts: Vec<FileInfo>,
        has_manifest: bool,
        number: u64,
        reason: &str,
    ) -> Plan {
        let config = &self.config.storage;
        let (place, manifest) = (aside(&config.log_folder, number), config.manifest_path());
        let sync_both = || [sync_folder(&place), sync_folder(&config.log_folder)];
        let mut plan = vec![perform(Step::MakeFolder { folder: place.clone() }), sync_folder("")];
        for FileInfo { name, .. } in parts {
            plan.push(rename(config.log_path(&name), folder::join(&place, &name)));
        }
        plan.extend(sync_both());
        if has_manifest {
            let name = folder::split(&manifest).1;
            plan.push(rename(aside(&manifest, number), folder::join(&place, name)));
            plan.extend(sync_both());
        }
        plan.push(warn(format!(
            "The log in '{}' {reason}, and is set aside in '{}'",
            config.log_folder.escape_debug(),
            place.escape_debug()
        )));
        plan
    }

    /// Keeps this engine's log, which is older than its snapshot, from ever being loaded again.
    pub(super) fn retire_log(&self) -> Plan {
        let is_stored = self.parts[STORAGE].log.is_stored;
        let mut plan =
            if is_stored { self.lock(self.config.storage.manifest_path()) } else { Plan::new() };
        plan.push(survey(|engine: &mut Engine, found: Survey| {
            let is_own = engine.owns_log(&found);
            engine.parts[STORAGE].log.appender.expect(Vec::new());
            let (config, mut plan) = (&engine.config.storage, Plan::new());
            if is_own && found.single_log.is_some() {
                plan.extend(retire_single_log(&config.log_name, &found.dir));
            }
            if is_own && found.manifest_file.is_some() {
                let manifest = config.manifest_path();
                plan.push(rename(manifest.clone(), manifest + STALE_SUFFIX));
            }
            // An earlier try may have got no further than the rename.
            if is_own && found.manifest_file.is_some() || found.has_retired_log {
                plan.push(sync_folder(&config.log_folder));
            }
            plan.push(then(move |engine| {
                let storage = &mut engine.parts[STORAGE];
                if mem::take(&mut storage.log.is_stored) && is_own {
                    storage.log.is_retired = true;
                    storage.inform("The snapshot is newer than the log, which is retired");
                }
                Ok(Plan::new())
            }));
            Ok(plan)
        }));
        plan
    }
}
