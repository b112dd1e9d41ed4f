//! Giving the log a new base, which is also how it is turned on.
//!
//! 1. A new increment is made and, if the log is on, added to the manifest.
//! 2. At one moment a snapshot starts, and effects begin to go to that increment.
//! 3. Once the snapshot is synced, the manifest is replaced by one that names only those two.
//!
//! So the manifest in place names a whole log at every moment, and a failure costs only the drafts.

use super::displacing::retire_single_log;
use super::folder::{self, STALE_SUFFIX, Survey};
use super::job::{Action, Goal, Plan, list, perform, perform_and, sync_folder, then, until};
use super::saving::write_snapshot;
use super::step::{FileInfo, Step};
use super::surveying::survey;
use super::{Fallible, LogState, STORAGE};
use crate::engine::{Engine, Now};
use crate::formats::log::{Manifest, Part};

/// Writes are refused while the log cannot start, so that is tried again soon.
const START_PAUSE_MS: u64 = 1000;
const MAX_START_PAUSES: u64 = 5;
/// Each failed rewrite of a log that is on leaves it one more increment.
const REWRITE_PAUSE_MS: u64 = 60_000;
const MAX_REWRITE_PAUSES: u64 = 60;
/// So the rewrites that keep derived work add a sixteenth to that work.
const REPLAY_TO_REWRITE_RATIO: u64 = 16;

/// How far the log had come when its new base began.
#[derive(Clone, Copy)]
struct Cut {
    len: u64,
    rework_bytes: u64,
}

impl Engine {
    pub(super) fn rewrite_due_ms(&self) -> Option<u64> {
        let (log, rewrites) = (&self.parts[STORAGE].log, &self.parts[STORAGE].rewrites);
        let closing = self.parts[STORAGE].closing.as_ref();
        let is_closing = closing.is_some();
        let has_tried = closing.is_some_and(|closing| rewrites.begun > closing.earlier_rewrites);
        match log.state {
            LogState::Wanted if is_closing => (rewrites.failures == 0 || !has_tried).then_some(0),
            LogState::Wanted => Some(rewrites.retry_ms(START_PAUSE_MS, MAX_START_PAUSES)),
            LogState::On if !is_closing && log.error().is_none() => {
                let is_due = log.is_overgrown || self.is_slow_to_replay(REPLAY_TO_REWRITE_RATIO);
                is_due.then(|| rewrites.retry_ms(REWRITE_PAUSE_MS, MAX_REWRITE_PAUSES))
            }
            _ => None,
        }
    }

    /// Whether the work that an opening would have to do again takes so many times as long as a
    /// rewrite, which would keep it.
    pub(super) fn is_slow_to_replay(&self, ratio: u64) -> bool {
        let (log, config) = (&self.parts[STORAGE].log, &self.config.storage);
        let work = self.keyspace.effects.rework_bytes - log.rework_bytes;
        work > ratio * log.len && work > config.rewrite_min_bytes && config.rewrite_percentage > 0
    }

    pub(super) fn plan_rewrite(&mut self) -> Plan {
        self.parts[STORAGE].rewrites.begun += 1;
        let config = &self.config.storage;
        let mut plan = self.reclaim_locks();
        plan.extend(self.lock(config.snapshot_name.clone()));
        plan.extend(self.lock(config.manifest_path()));
        plan.push(survey(|engine: &mut Engine, found: Survey| {
            engine.check_files(&found);
            let mut plan = engine.set_foreign_log_aside(&found, "is not the one that is in use");
            if plan.is_empty() {
                return Ok(engine.plan_new_log(found));
            }
            plan.push(survey(|engine: &mut Engine, found| Ok(engine.plan_new_log(found))));
            Ok(plan)
        }));
        plan
    }

    fn plan_new_log(&mut self, found: Survey) -> Plan {
        let config = &self.config.storage;
        let (base, increment) =
            (config.base(found.next_sequence), config.increment(found.next_sequence));
        let mut plan = if self.parts[STORAGE].log.state == LogState::On {
            self.add_increment(self.parts[STORAGE].log.manifest.clone(), increment.clone())
        } else {
            // The draft of the manifest shows that a crash, and not a loss, left parts without one.
            let draft = folder::draft_of(&config.manifest_path());
            let folder = config.log_folder.clone();
            let mut plan = vec![sync_folder(""), perform(Step::Create { file: draft })];
            plan.push(sync_folder(&folder));
            plan.extend(self.create_part(&increment));
            plan
        };
        plan.push(then(|engine| Ok(engine.cut_log(base, increment, found))));
        plan
    }

    fn create_part(&mut self, part: &Part) -> Plan {
        let file = self.config.storage.log_path(&part.name);
        self.job().drafts.push(file.clone());
        let mode = self.inherit_mode(self.parts[STORAGE].log.manifest.increments.last(), &file);
        [perform(Step::Create { file })].into_iter().chain(mode).collect()
    }

    /// A part has a new name, and yet takes the place of another.
    fn inherit_mode(&self, old: Option<&Part>, file: &str) -> Option<Action> {
        let from = self.config.storage.log_path(&old?.name);
        Some(Action::Try(Step::CopyMode { from, to: file.into() }))
    }

    /// Makes an empty increment, and puts `manifest` in place with that added.
    pub(super) fn add_increment(&mut self, mut manifest: Manifest, part: Part) -> Plan {
        let mut plan = self.create_part(&part);
        manifest.increments.push(part);
        plan.extend(self.replace_manifest(manifest, |engine| engine.job().drafts.clear()));
        plan
    }

    /// For a manifest that names the same parts as the one in place.
    pub(super) fn update_manifest(&self, manifest: Manifest) -> Plan {
        match manifest == self.parts[STORAGE].log.manifest {
            true => vec![self.expect_files()],
            false => self.replace_manifest(manifest, |_| {}),
        }
    }

    /// Tells the appender which files its syncs depend on.
    fn expect_files(&self) -> Action {
        list(&self.config.storage.log_folder, |engine: &mut Engine, files: Vec<FileInfo>| {
            let (log, path) =
                (&mut engine.parts[STORAGE].log, engine.config.storage.manifest_path());
            let names = log.manifest.parts().map(|part| part.name.as_str());
            let info =
                |name| folder::find(&files, name).cloned().unwrap_or(FileInfo::new(name, 0, None));
            let expected = names.chain([folder::split(&path).1]).map(info).collect();
            log.appender.expect(expected);
            Ok(Plan::new())
        })
    }

    fn replace_manifest(&self, manifest: Manifest, note: fn(&mut Engine)) -> Plan {
        let (file, folder) = (self.config.storage.manifest_path(), &self.config.storage.log_folder);
        let draft = folder::draft_of(&file);
        vec![
            perform(Step::Create { file: draft.clone() }),
            perform(Step::Append { file: draft.clone(), bytes: manifest.to_bytes() }),
            perform(Step::Sync { file: draft.clone() }),
            // The names of the parts must not be less durable than the manifest that needs them.
            sync_folder(folder),
            then(|engine| {
                engine.parts[STORAGE].log.appender.expect(Vec::new());
                Ok(Plan::new())
            }),
            perform_and(Step::Rename { from: draft, to: file }, move |engine| {
                (engine.parts[STORAGE].log.manifest, engine.parts[STORAGE].log.is_stored) =
                    (manifest, true);
                note(engine);
            }),
            sync_folder(folder),
            self.expect_files(),
        ]
    }

    fn cut_log(&mut self, base: Part, increment: Part, old: Survey) -> Plan {
        if self.parts[STORAGE].log.state != LogState::Off {
            self.switch_log_to(Some((self.config.storage.log_path(&increment.name), 0)));
        }
        let log = &mut self.parts[STORAGE].log;
        if log.state == LogState::Wanted {
            log.state = LogState::Starting;
        }
        let cut = Cut { len: log.len, rework_bytes: self.keyspace.effects.rework_bytes };
        self.start_snapshot(true, None);
        let file = self.config.storage.log_path(&base.name);
        let mode = self.inherit_mode(self.parts[STORAGE].log.manifest.base.as_ref(), &file);
        let manifest =
            Manifest { base: Some(base), increments: vec![increment], ..Manifest::default() };
        vec![write_snapshot(file, move |_, base_len| {
            let has_left_old_files =
                until(|log| !log.appender.is_switching() || log.appender.stall().is_some());
            let commit = survey(move |engine: &mut Engine, found: Survey| {
                let snapshot = engine.own_snapshot(&found);
                let manifest =
                    engine.with_companions(manifest, snapshot.as_slice(), &found.log_folder);
                engine.commit_log(manifest, old, base_len, cut)
            });
            mode.into_iter().chain([has_left_old_files, commit]).collect()
        })]
    }

    fn commit_log(
        &mut self,
        manifest: Manifest,
        old: Survey,
        base_len: u64,
        cut: Cut,
    ) -> Fallible<Plan> {
        if let Some(error) = self.parts[STORAGE].log.appender.stall() {
            return Err(error.clone());
        }
        let mut plan = self.replace_manifest(manifest, |engine| engine.job().commit());
        plan.push(then(move |engine| {
            let log = &mut engine.parts[STORAGE].log;
            log.len = base_len + (log.len - cut.len);
            log.rework_bytes = log.rework_bytes.max(cut.rework_bytes);
            (log.rewritten_len, log.is_overgrown, log.is_retired) = (log.len, false, false);
            if log.state == LogState::Starting {
                (log.state, log.failure) = (LogState::On, None);
            }
            engine.refresh_gates();
            engine.release_replies();
            engine.end_sync_waits();
            Ok(Plan::new())
        }));
        plan.extend(old.single_log.iter().flat_map(|file| retire_single_log(&file.name, &old.dir)));
        let config = &self.config.storage;
        let old_parts = old.parts.iter().map(|file| config.log_path(&file.name));
        let leftovers = old_parts.chain([config.manifest_path() + STALE_SUFFIX]);
        plan.extend(leftovers.map(|file| Action::Try(Step::Remove { file })));
        Ok(plan)
    }

    pub(super) fn end_rewrite(&mut self, outcome: &Fallible, began: Now) {
        self.parts[STORAGE].rewrites.record(outcome, began, self.now);
        self.parts[STORAGE].log.is_being_restored = false;
        self.release_replies();
        match outcome {
            Ok(()) => self.parts[STORAGE].inform("The log has been rewritten"),
            Err(error) => self.parts[STORAGE].warn(format!("Rewriting the log failed: {error}")),
        }
    }

    pub(super) fn is_rewrite_scheduled(&self) -> bool {
        let is_wanted = self.config.storage.logs == Some(true)
            && matches!(self.parts[STORAGE].log.state, LogState::Off | LogState::Wanted);
        let is_starting =
            is_wanted && self.parts[STORAGE].phase == super::Phase::Serving && !self.is_looking();
        is_starting && !self.is_pursuing(&Goal::Rewrite)
            || self.parts[STORAGE].goals.contains(&Goal::Rewrite)
    }
}
