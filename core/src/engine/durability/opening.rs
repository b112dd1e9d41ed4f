//! Opening a folder: choosing what to load, and getting the log ready for more.
//!
//! Nothing that is there is changed until all of it has loaded, so a refusal leaves it untouched.

use super::job::{Plan, perform, read, survey, sync_folder, then};
use super::loading::{Loaded, Role, Source, load_in_order};
use super::{Fallible, LogState, Phase};
use crate::engine::Engine;
use crate::persistence::folder::{self, Survey};
use crate::persistence::log::Manifest;
use crate::persistence::step::StorageErrorKind::Damaged;
use crate::persistence::step::{FileInfo, Step, StorageError};

/// A snapshot's aux fields are within this much of its start.
const HEAD_BYTES: usize = 512;
/// Room for some ten thousand files.
pub const MAX_MANIFEST_BYTES: usize = 1 << 20;

impl Engine {
    pub(super) fn plan_opening(&mut self) -> Plan {
        self.durability.phase = Phase::Loading;
        let mut plan = self.plan_layer_files();
        plan.extend([survey(Self::choose_source), then(Self::end_opening)]);
        plan
    }

    fn choose_source(&mut self, found: Survey) -> Fallible<Plan> {
        let config = &self.config.storage;
        let logs = config.logs.unwrap_or(found.has_log());
        let writes = logs || !config.save_rules.is_empty();
        let mut locks = if writes { self.lock(config.snapshot_name.clone()) } else { Plan::new() };
        if logs || writes && found.has_log() {
            locks.extend(self.lock(config.manifest_path()));
        }
        if !locks.is_empty() {
            // What was seen without them may have changed by the time they are ours.
            locks.push(survey(Self::choose_source));
            return Ok(locks);
        }
        let is_explained = found.has_log() || found.has_traces_of_manifest;
        if !is_explained && found.parts.iter().any(|part| part.len > 0) {
            let cause = "it is missing, but files of the log are there";
            return Err(StorageError::new(Damaged, &config.manifest_path(), cause)
                .advising("Put it back, or move the log's folder away to start without the log"));
        }
        self.durability.log.is_stored = found.has_log();
        if logs {
            self.config.storage.logs = Some(true);
            self.durability.log.state = LogState::Wanted;
        }
        Ok(match &found.snapshot {
            _ if !found.has_log() => self.load_snapshot(&found, logs),
            Some(snapshot) if !logs => {
                let file = snapshot.name.clone();
                vec![read(&file, 0, HEAD_BYTES, move |engine: &mut Engine, head: Vec<u8>| {
                    Ok(engine.load_newest(found, &head, writes))
                })]
            }
            _ => self.load_log(found),
        })
    }

    fn load_newest(&mut self, found: Survey, head: &[u8], writes: bool) -> Plan {
        if found.snapshot_is_newer(head) != Some(true) {
            return self.load_log(found);
        }
        self.durability.warn("There is a log, but it is older than the snapshot and is not loaded");
        let mut plan = self.load_snapshot(&found, false);
        if writes {
            plan.extend(self.retire_log());
        }
        plan
    }

    fn load_snapshot(&mut self, found: &Survey, is_base: bool) -> Plan {
        let Some(FileInfo { name, len, .. }) = found.snapshot.clone() else { return Plan::new() };
        if is_base {
            self.durability.inform("There is a snapshot but no log: it will be the log's base");
        }
        self.durability.loaded.total_bytes = len;
        vec![Source { file: name, role: Role::Snapshot }.load(|_: &mut Engine, _| Ok(Plan::new()))]
    }

    fn load_log(&mut self, found: Survey) -> Plan {
        if self.durability.log.state == LogState::Off {
            self.durability.warn(
                "appendonly is no, but the log has the newest data and is loaded. It will not be \
                 written to, and the next snapshot will set it aside",
            );
        }
        if let Some(single) = found.single_log.as_ref().filter(|_| !found.has_manifest) {
            self.durability.loaded.total_bytes = single.len;
            let source = Source { file: single.name.clone(), role: Role::LastOfLog };
            return vec![source.load(|_: &mut Engine, _| Ok(Plan::new()))];
        }
        let path = self.config.storage.manifest_path();
        vec![read(
            &path.clone(),
            0,
            MAX_MANIFEST_BYTES,
            move |engine: &mut Engine, text: Vec<u8>| {
                let sources = engine.adopt_manifest(&path, &text, &found.log_folder)?;
                Ok(vec![load_in_order(sources, move |engine: &mut Engine, files| {
                    Ok(engine.resume_log(files, &found))
                })])
            },
        )]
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
        self.durability.loaded.total_bytes = later_bytes;
        self.durability.log.manifest = manifest;
        Ok(sources)
    }

    fn resume_log(&mut self, files: Vec<Loaded>, found: &Survey) -> Plan {
        let tally = &self.durability.loaded;
        if tally.keys + tally.commands == 0 && found.snapshot.is_some() {
            self.durability.warn(
                "The log is empty, and the snapshot beside it is not loaded. To start from that, \
                 stop without saving and move the log's folder away",
            );
        }
        if self.durability.log.state == LogState::Off {
            return Plan::new();
        }
        // A process that was killed may have left any of this unsynced.
        let mut plan = vec![sync_folder(""), sync_folder(&self.config.storage.log_folder)];
        for Loaded { file, len, ending } in &files {
            if ending.len < *len {
                plan.push(perform(Step::Truncate { file: file.clone(), len: ending.len }));
            }
            plan.push(perform(Step::Sync { file: file.clone() }));
        }
        let log = &mut self.durability.log;
        log.len = files.iter().map(|file| file.ending.len).sum();
        log.rewritten_len = log.len;
        let last = files.last().filter(|_| !log.manifest.increments.is_empty());
        let target = match last {
            Some(last) if last.ending.is_sealed => (last.file.clone(), last.ending.len),
            // A checksum must not come to cover commands that had none, as those of Redis.
            _ => {
                let named = log.manifest.parts().map(|part| part.sequence + 1);
                let part = self.config.storage.increment(named.fold(found.next_sequence, u64::max));
                let file = self.config.storage.log_path(&part.name);
                plan.extend(self.add_increment(part));
                (file, 0)
            }
        };
        plan.push(then(|engine| {
            engine.switch_log_to(Some(target));
            engine.durability.log.state = LogState::On;
            Ok(Plan::new())
        }));
        plan
    }

    fn end_opening(&mut self) -> Fallible<Plan> {
        self.report_loading();
        // What only the log holds is still to be saved.
        let unsaved = self.durability.loaded.commands.min(self.keyspace.changes);
        self.durability.last_save = Some((self.now, self.keyspace.changes - unsaved));
        let needs_base = self.durability.log.state == LogState::Wanted;
        Ok(if needs_base { self.plan_rewrite() } else { Plan::new() })
    }
}
