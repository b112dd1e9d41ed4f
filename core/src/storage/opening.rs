//! Opening a folder: choosing what to load, and getting the log ready for more.
//!
//! Nothing that is there is changed until all of it has loaded, so a refusal leaves it untouched.

use super::displacing::set_file_aside;
use super::folder::{self, END_BYTES, Survey};
use super::job::{Plan, perform, read, sync_folder, then};
use super::loading::{Loaded, Role, Source, load_in_order};
use super::precedence::{Precedence, judge};
use super::step::StorageErrorKind::Damaged;
use super::step::{FileInfo, Step, StorageError};
use super::surveying::{MAX_MANIFEST_BYTES, survey};
use super::{Fallible, LogState, Phase, STORAGE};
use crate::engine::Engine;
use crate::formats::log::Manifest;

impl Engine {
    pub(super) fn plan_opening(&mut self) -> Plan {
        self.parts[STORAGE].phase = Phase::Loading;
        let mut plan = self.plan_part_files();
        plan.push(survey(|engine: &mut Engine, found| Ok(engine.name_log(found))));
        plan
    }

    /// Servers whose snapshots have different names may share a folder, so their logs must too.
    fn name_log(&mut self, found: Survey) -> Plan {
        let config = &mut self.config.storage;
        let companions = found.manifest.as_ref().map_or(&[][..], |it| &it.companions);
        let is_anothers =
            !companions.is_empty() && companions.iter().all(|it| it.name != config.snapshot_name);
        let is_new = config.logs.is_none() && !config.save_rules.is_empty() && !found.has_log();
        let own_name = config.log_name_of_snapshot().filter(|name| {
            folder::has(&found.log_folder, &format!("{name}{}", folder::MANIFEST_SUFFIX))
                || is_anothers && config.logs != Some(true)
                || is_new
        });
        let Some(name) = own_name else { return self.lock_files(found) };
        config.log_name = name;
        vec![survey(|engine: &mut Engine, found| Ok(engine.lock_files(found)))]
    }

    fn lock_files(&mut self, found: Survey) -> Plan {
        let config = &self.config.storage;
        let writes = config.writes_to(found.has_log());
        let mut locks = if writes { self.lock(config.snapshot_name.clone()) } else { Plan::new() };
        if !config.looks_first && (config.logs_to(found.has_log()) || writes && found.has_log()) {
            locks.extend(self.lock(config.manifest_path()));
        }
        if locks.is_empty() {
            return vec![then(|engine| engine.choose_source(found))];
        }
        // What was seen without them may have changed by the time they are ours.
        locks.push(survey(move |engine: &mut Engine, again: Survey| {
            // A lock in the log's folder wipes this out.
            let log_folder_moved_ms = found.log_folder_moved_ms;
            Ok(engine.lock_files(Survey { log_folder_moved_ms, ..again }))
        }));
        locks
    }

    fn choose_source(&mut self, found: Survey) -> Fallible<Plan> {
        let config = &mut self.config.storage;
        if !found.has_log() && found.has_unexplained_parts() {
            let cause = "it is missing, but files of the log are there";
            return Err(StorageError::new(Damaged, &config.manifest_path(), cause)
                .advising("Put it back, or move the log's folder away to start without the log"));
        }
        if config.logs.is_none() && config.logs_to(found.has_log()) {
            (config.logs, config.is_log_implied) = (Some(true), true);
        }
        let first = found.log_files().first().map(|file| match found.manifest_file {
            Some(_) => config.log_path(&file.name),
            None => file.name.clone(),
        });
        Ok(match (first, &found.snapshot) {
            _ if !found.has_log() => self.load_snapshot(found),
            (Some(first), Some(_)) => {
                vec![read(&first, 0, END_BYTES, |engine: &mut Engine, head: Vec<u8>| {
                    let base_second = folder::start_second(&head);
                    let snapshot = found.snapshot.as_ref().expect("it was found");
                    Ok(match judge(&found, snapshot, base_second) {
                        Precedence::Snapshot => engine.load_snapshot(found),
                        Precedence::Log => engine.load_log(found),
                        Precedence::Together => {
                            engine.adopt_snapshot(&found);
                            engine.load_log(found)
                        }
                    })
                })]
            }
            _ => self.load_log(found),
        })
    }

    fn adopt_snapshot(&mut self, found: &Survey) {
        if let Some(snapshot) = &found.snapshot {
            self.parts[STORAGE].snapshots.add(&snapshot.info.name, snapshot.identity());
        }
    }

    /// Whether opening sets the loser aside now. If not, it is only passed over.
    fn displaces(&self) -> bool {
        self.config.storage.writes_to(false) && !self.config.storage.looks_first
    }

    fn load_snapshot(&mut self, found: Survey) -> Plan {
        const REASON: &str = "is older than the snapshot, which is loaded in its place";
        let (config, mut preparation) = (&self.config.storage, Plan::new());
        let file = found.snapshot.as_ref().map(|snapshot| snapshot.info.clone());
        if found.has_log() && config.writes_to(false) {
            preparation = self.lock(config.manifest_path());
            preparation.extend(self.set_foreign_log_aside(&found, REASON));
        }
        if found.has_log() && !self.displaces() {
            self.parts[STORAGE].warn(format!("The log {REASON}"));
        } else if file.is_some() && !found.has_log() && config.logs == Some(true) {
            self.parts[STORAGE].inform("There is a snapshot but no log: it will be the log's base");
        }
        self.adopt_snapshot(&found);
        let end = move |engine: &mut Engine| Ok(engine.end_loading(preparation));
        let Some(FileInfo { name, len, .. }) = file else { return vec![then(end)] };
        self.parts[STORAGE].loaded.total_bytes = len;
        vec![Source { file: name, role: Role::Snapshot }.load(|engine: &mut Engine, _| end(engine))]
    }

    fn load_log(&mut self, found: Survey) -> Plan {
        // An opening that writes nothing, such as an export's, retires nothing.
        if self.config.storage.logs != Some(true) && self.config.storage.writes_to(false) {
            self.parts[STORAGE].warn(
                "appendonly is no, but the log has the newest data and is loaded. It will not be \
                 written to, and the next snapshot will retire it",
            );
        }
        if let Some(single) = found.single_log.as_ref().filter(|_| found.manifest_file.is_none()) {
            self.parts[STORAGE].loaded.total_bytes = single.len;
            let source = Source { file: single.name.clone(), role: Role::LastOfLog };
            return vec![source.load(move |engine: &mut Engine, file| {
                let preparation = engine.adopt_log(&[file], &found);
                Ok(engine.end_loading(preparation))
            })];
        }
        let path = self.config.storage.manifest_path();
        vec![read(
            &path.clone(),
            0,
            MAX_MANIFEST_BYTES,
            move |engine: &mut Engine, text: Vec<u8>| {
                let sources = engine.adopt_manifest(&path, &text, &found.log_folder)?;
                Ok(vec![load_in_order(sources, move |engine: &mut Engine, files: Vec<Loaded>| {
                    let mut preparation = engine.adopt_log(&files, &found);
                    if engine.config.storage.logs == Some(true) {
                        // After a look, another writer may have had the log meanwhile.
                        preparation.push(survey(|engine: &mut Engine, found: Survey| {
                            let is_own = engine.owns_log(&found);
                            Ok(if is_own { engine.resume_log(files, &found) } else { Plan::new() })
                        }));
                    }
                    Ok(engine.end_loading(preparation))
                })])
            },
        )]
    }

    /// Returns what has to be done about a snapshot that has lost to the log.
    fn adopt_log(&mut self, files: &[Loaded], found: &Survey) -> Plan {
        const REASON: &str = "is not known to belong with the log, which is newer and is loaded";
        let log = &mut self.parts[STORAGE].log;
        (log.is_stored, log.len) = (true, files.iter().map(|file| file.len).sum());
        let loser = self.foreign_snapshot(found).map(|snapshot| snapshot.info.name.clone());
        if let Some(name) = loser.filter(|_| !self.displaces()) {
            self.parts[STORAGE].warn(format!("'{}' {REASON}", name.escape_debug()));
        }
        if !self.config.storage.writes_to(false) {
            return Plan::new();
        }
        let mut plan = self.lock(self.config.storage.manifest_path());
        plan.push(survey(|engine: &mut Engine, found: Survey| {
            let Some(loser) = engine.foreign_snapshot(&found) else { return Ok(Plan::new()) };
            Ok(set_file_aside(&loser.info.name, &found.dir, REASON))
        }));
        plan
    }

    /// Returns the files that the manifest at `path` names, which must all be among `files`.
    pub(super) fn adopt_manifest(
        &mut self,
        path: &str,
        text: &[u8],
        files: &[FileInfo],
    ) -> Fallible<Vec<Source>> {
        let parsed = match text.len() {
            MAX_MANIFEST_BYTES.. => Err((0, "it is too long for a manifest")),
            _ => Manifest::parse(text),
        };
        let manifest = parsed.map_err(|(offset, cause)| {
            StorageError::new(Damaged, path, cause).at(offset).advising(
                "Make it name the base and then each increment, and delete its checksum line",
            )
        })?;
        let (mut sources, mut later_bytes) = (Vec::new(), 0);
        for part in manifest.parts().collect::<Vec<_>>().into_iter().rev() {
            let file = folder::join(folder::split(path).0, &part.name);
            let Some(info) = folder::find(files, &part.name) else {
                return Err(StorageError::new(Damaged, &file, "it is missing")
                    .advising("Put it back, or correct the manifest, which names it"));
            };
            let is_last = later_bytes == 0 && manifest.base.as_ref() != Some(part);
            sources
                .push(Source { file, role: if is_last { Role::LastOfLog } else { Role::InLog } });
            later_bytes += info.len;
        }
        sources.reverse();
        self.parts[STORAGE].loaded.total_bytes = later_bytes;
        self.parts[STORAGE].log.manifest = manifest;
        Ok(sources)
    }

    fn resume_log(&mut self, files: Vec<Loaded>, found: &Survey) -> Plan {
        // A process that was killed may have left any of this unsynced.
        let mut plan = vec![sync_folder(""), sync_folder(&self.config.storage.log_folder)];
        for Loaded { file, len, ending } in &files {
            if ending.len < *len {
                plan.push(perform(Step::Truncate { file: file.clone(), len: ending.len }));
            }
            plan.push(perform(Step::Sync { file: file.clone() }));
        }
        let log = &mut self.parts[STORAGE].log;
        log.len = files.iter().map(|file| file.ending.len).sum();
        log.rewritten_len = log.len;
        let last = files.last().filter(|_| !log.manifest.increments.is_empty());
        let (old, snapshot) = (log.manifest.clone(), self.own_snapshot(found));
        let manifest = self.with_companions(old, snapshot.as_slice(), &found.log_folder);
        let target = match last {
            Some(last) if last.ending.is_sealed => {
                plan.extend(self.update_manifest(manifest));
                (last.file.clone(), last.ending.len)
            }
            // A checksum must not come to cover commands that had none, as those of Redis.
            _ => {
                let named = manifest.parts().map(|part| part.sequence + 1);
                let part = self.config.storage.increment(named.fold(found.next_sequence, u64::max));
                let file = self.config.storage.log_path(&part.name);
                plan.extend(self.add_increment(manifest, part));
                (file, 0)
            }
        };
        plan.push(then(|engine| {
            engine.switch_log_to(Some(target));
            engine.parts[STORAGE].log.state = LogState::On;
            engine.refresh_gates();
            Ok(Plan::new())
        }));
        plan
    }

    /// `preparation` is the first that changes the folder. A log that it does not resume is begun.
    fn end_loading(&mut self, mut preparation: Plan) -> Plan {
        self.report_loading();
        // What only the log holds is still to be saved.
        let unsaved = self.parts[STORAGE].loaded.commands.min(self.keyspace.changes);
        self.parts[STORAGE].last_save = Some((self.now, self.keyspace.changes - unsaved));
        preparation.push(then(|engine| {
            let log = &mut engine.parts[STORAGE].log;
            if engine.config.storage.logs != Some(true) || log.state == LogState::On {
                return Ok(Plan::new());
            }
            log.state = LogState::Wanted;
            Ok(engine.plan_rewrite())
        }));
        if self.config.storage.looks_first {
            self.put_off(std::mem::take(&mut preparation));
        }
        preparation
    }
}
