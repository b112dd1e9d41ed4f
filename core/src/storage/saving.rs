//! Writing snapshots: saves, the rules that ask for them, exports and DEBUG RELOAD.

use std::mem;

use super::displacing::set_file_aside;
use super::folder::{self, Survey, VERSION_FIELD};
use super::job::{Action, Goal, Plan, perform, perform_and, sync_folder, then, until, work};
use super::loading::{Role, Source};
use super::step::{ExportFor, FileInfo, LeftOut, Notice, Step, StorageError, StorageErrorKind};
use super::surveying::{identify, survey};
use super::{Fallible, LogState, Phase, STORAGE, Storage};
use crate::commands::Error;
use crate::engine::holds::Wait;
use crate::engine::{ClientId, Engine, Field, Now};
use crate::formats::log::Identity;
use crate::formats::rdb::write::{Omission, Omitted, Options, Snapshot};
use crate::keyspace::Database;

/// A slice of the walk reads about this much memory, in about half a millisecond.
const SLICE_BYTES: usize = 256 << 10;
/// A snapshot goes to the host in pieces of at least this size.
const PIECE_BYTES: usize = 512 << 10;
/// A snapshot fails once one step has taken this long, and the old values that writers have left
/// for it meanwhile exceed both this size and a quarter of the data.
const MAX_STALL_SECONDS: u64 = 10;
const MAX_BACKLOG_BYTES: usize = 256 << 20;
const RETRY_PAUSE_MS: u64 = 1000;
const MAX_RETRY_PAUSES: u64 = 5;

impl Engine {
    /// Fixes the moment that the snapshot will show. [`write_snapshot`] must follow.
    pub(super) fn start_snapshot(&mut self, is_base: bool, reader: Option<ExportFor>) {
        let mut fields = vec![("aof-base", u8::from(is_base).to_string())];
        if !is_base && reader.is_none() {
            fields.extend(self.fields_of_parts());
        }
        self.parts[STORAGE].snapshot = Some(self.new_snapshot(&fields, reader));
    }

    /// Starts a snapshot with these aux fields, which the caller must step to its end.
    pub(crate) fn new_snapshot(&mut self, fields: &[Field], reader: Option<ExportFor>) -> Snapshot {
        let second = (self.now.unix_ms() / 1000).to_string();
        let mut aux = vec![
            (VERSION_FIELD, env!("CARGO_PKG_VERSION").as_bytes()),
            ("ctime", second.as_bytes()),
        ];
        aux.extend(fields.iter().map(|(name, value)| (*name, value.as_bytes())));
        let options = Options {
            compress: self.config.storage.compresses,
            omits_unportable: reader.is_some(),
            omits_redis_8: matches!(reader, Some(ExportFor::Redis7 | ExportFor::Valkey)),
            omits_field_ttls: reader == Some(ExportFor::Valkey),
        };
        self.snapshot_with(&aux, options)
    }

    /// The walk has to reach its end before another can begin.
    pub(super) fn abandon_snapshot(&mut self) -> Plan {
        fn walk_on(engine: &mut Engine) -> Fallible<Plan> {
            let is_over = engine.step_snapshot(&mut Vec::new()).is_some();
            Ok(if is_over { Plan::new() } else { vec![work(walk_on)] })
        }
        let Some(snapshot) = &mut self.parts[STORAGE].snapshot else { return Plan::new() };
        snapshot.abandon(&mut self.keyspace);
        vec![work(walk_on)]
    }

    /// Keeps a disk that has stopped from costing all the memory too.
    pub(super) fn bound_snapshot_backlog(&mut self) {
        let Storage { job: Some(job), snapshot: Some(snapshot), .. } = &mut self.parts[STORAGE]
        else {
            return;
        };
        let backlog = self.keyspace.surrendered_bytes();
        let data_bytes =
            || self.keyspace.databases().iter().map(Database::heap_bytes).sum::<usize>();
        if backlog > MAX_BACKLOG_BYTES
            && job.seconds_stalled(self.now) >= MAX_STALL_SECONDS
            && backlog > data_bytes() / 4
        {
            let cause = "the disk is too slow to keep up with the writes to a snapshot's keys";
            job.cancel(Some(StorageError::new(StorageErrorKind::Io, "", cause)));
            snapshot.abandon(&mut self.keyspace);
        }
    }

    /// Returns the snapshot once it has ended.
    fn step_snapshot(&mut self, out: &mut Vec<u8>) -> Option<Snapshot> {
        self.parts[STORAGE]
            .snapshot
            .take_if(|snapshot| snapshot.step(&mut self.keyspace, SLICE_BYTES, out))
    }

    pub(super) fn plan_save(&mut self) -> Plan {
        self.parts[STORAGE].saves.begun += 1;
        self.start_snapshot(false, None);
        let (file, changes) = (self.config.storage.snapshot_name.clone(), self.keyspace.changes);
        let (draft, is_logged) =
            (folder::draft_of(&file), self.parts[STORAGE].log.state == LogState::On);
        let mut plan = self.reclaim_locks();
        plan.extend(self.lock(file));
        let catch_up = is_logged.then(|| self.catch_log_up());
        plan.push(write_snapshot(draft.clone(), move |_, len| {
            vec![survey(move |_: &mut Engine, found: Survey| {
                let info = folder::find(&found.dir, &draft).cloned();
                let info = info.unwrap_or(FileInfo::new(draft, len, None));
                Ok(vec![identify(info, move |engine: &mut Engine, new: folder::SnapshotFile| {
                    Ok(engine.install_snapshot(new.identity(), &found, catch_up))
                })])
            })]
        }));
        plan.push(then(move |engine| {
            engine.parts[STORAGE].last_save = Some((engine.now, changes));
            Ok(Plan::new())
        }));
        plan
    }

    /// Puts the draft in the snapshot's place. `catch_up` is there if the log was on at its start.
    fn install_snapshot(&mut self, new: Identity, found: &Survey, catch_up: Option<Plan>) -> Plan {
        self.check_files(found);
        let catch_up = catch_up.filter(|_| self.owns_log(found));
        let file = self.config.storage.snapshot_name.clone();
        let mut plan = match self.foreign_snapshot(found) {
            Some(_) => set_file_aside(&file, &found.dir, "was neither loaded nor written here"),
            None => Plan::new(),
        };
        // The manifest names both around the rename, so that a crash leaves no stranger beside it.
        let both: Vec<_> = self.own_snapshot(found).into_iter().chain([new]).collect();
        let [before, after] = [&both[..], &[new]].map(|snapshots| {
            self.with_companions(
                self.parts[STORAGE].log.manifest.clone(),
                snapshots,
                &found.log_folder,
            )
        });
        let is_first = before == after;
        if catch_up.is_some() {
            plan.extend(self.update_manifest(before));
        }
        let rename = Step::Rename { from: folder::draft_of(&file), to: file.clone() };
        let note = move |engine: &mut Engine| {
            engine.job().commit();
            engine.parts[STORAGE].snapshots.add(&file, new);
        };
        plan.extend([perform_and(rename, note), sync_folder("")]);
        if catch_up.is_some() && !is_first {
            plan.push(then(|engine| Ok(engine.update_manifest(after))));
        }
        plan.extend(catch_up.unwrap_or_else(|| self.retire_log()));
        plan
    }

    /// A log that is on would be loaded in place of the snapshot, so it must hold as much.
    fn catch_log_up(&mut self) -> Plan {
        let (offset, log) = (self.effects_offset(), &mut self.parts[STORAGE].log);
        log.appender.sync_soon(offset);
        let drops = log.drops;
        let has_ended = until(move |log| log.appender.synced() >= offset || log.error().is_some());
        let verify = then(move |engine| {
            let log = &engine.parts[STORAGE].log;
            if log.drops == drops && log.appender.synced() >= offset {
                return Ok(Plan::new());
            }
            let (folder, cause) = (&engine.config.storage.log_folder, "the log has failed");
            let unknown = || StorageError::new(StorageErrorKind::Io, folder, cause);
            Err(log.error().cloned().unwrap_or_else(unknown))
        });
        vec![has_ended, verify]
    }

    pub(super) fn end_save(&mut self, outcome: &Fallible, began: Now) {
        self.parts[STORAGE].saves.record(outcome, began, self.now);
        match outcome {
            Ok(()) => self.parts[STORAGE].inform("DB saved on disk"),
            Err(error) => self.parts[STORAGE].warn(format!("Saving failed: {error}")),
        }
        let ended = self.parts[STORAGE].saves.begun;
        self.end_waits(|_, _, wait| match *wait {
            Wait::Save { number } if number <= ended => Some(reply_to(outcome)),
            Wait::Flush { number } if number <= ended => Some(Ok(())),
            _ => None,
        });
    }

    /// Asks for a save that has yet to begin, and returns the number that it will have at least.
    pub(super) fn request_save(&mut self) -> u64 {
        self.schedule(Goal::Save);
        self.parts[STORAGE].saves.begun + 1
    }

    /// When the last save ended, or the engine started, and how many changes it does not hold.
    pub(super) fn since_last_save(&self) -> (Now, u64) {
        let (time, changes) = self.parts[STORAGE].last_save.unwrap_or((self.started, 0));
        (time, self.keyspace.changes - changes)
    }

    pub(super) fn save_due_ms(&self) -> Option<u64> {
        let (rules, saves) = (&self.config.storage.save_rules, &self.parts[STORAGE].saves);
        if rules.is_empty() || self.parts[STORAGE].closing.is_some() {
            return None;
        } else if saves.error.is_some() {
            // Whatever the rules say: while writes are refused, no more changes will come.
            return Some(saves.retry_ms(RETRY_PAUSE_MS, MAX_RETRY_PAUSES));
        }
        let (time, changes) = self.since_last_save();
        let seconds = rules.iter().filter(|rule| changes >= rule.changes).map(|rule| rule.seconds);
        Some(time.monotonic_ms().saturating_add(seconds.min()?.saturating_mul(1000)))
    }

    pub(super) fn store_flush(&mut self, db: Option<usize>) {
        if self.parts[STORAGE].phase != Phase::Serving {
            return;
        }
        self.parts[STORAGE].log.note_flush(self.keyspace.effects.rework_bytes);
        if db.is_none() {
            self.cancel(&Goal::BackgroundSave);
            if !self.config.storage.save_rules.is_empty() {
                self.holds.next_wait = Some(Wait::Flush { number: self.request_save() });
                self.refresh_gates();
            }
        }
    }

    pub(super) fn plan_export(&mut self, file: &str, reader: ExportFor) -> Plan {
        let config = &self.config.storage;
        let name = file.trim_start_matches("./");
        let is_ours = [&config.snapshot_name, &config.log_name].contains(&&name.to_owned());
        if is_ours || folder::split(name).0 == config.log_folder {
            let cause = "an export can't take the place of the data itself";
            let refusal = StorageError::new(StorageErrorKind::Unsupported, file, cause);
            return vec![then(|_| Err(refusal))];
        }
        self.start_snapshot(false, Some(reader));
        let kept = self.kept_holdings().into_iter().filter(move |_| reader != ExportFor::Redis);
        let kept = kept.map(|(what, name)| LeftOut::Definition { name, what });
        let (draft, file) = (folder::draft_of(file), file.to_owned());
        vec![write_snapshot(draft.clone(), |snapshot, _| {
            let left_out = kept.chain(snapshot.omissions().iter().map(left_out)).collect();
            let sync = sync_folder(folder::split(&file).0);
            let rename = Step::Rename { from: draft, to: file };
            let report = then(|engine| {
                engine.parts[STORAGE].notices.push_back(Notice::Exported(Ok(left_out)));
                Ok(Plan::new())
            });
            vec![perform_and(rename, |engine| engine.job().commit()), sync, report]
        })]
    }

    /// No command runs from the start of the save to the end of the load, so nothing falls between.
    pub(super) fn plan_reload(&mut self) -> Plan {
        self.parts[STORAGE].phase = Phase::Loading;
        let mut plan = self.plan_save();
        plan.push(then(|engine| {
            for index in 0..engine.config.databases {
                engine.keyspace.db(index, &engine.config).flush();
            }
            let file = engine.config.storage.snapshot_name.clone();
            Ok(vec![Source { file, role: Role::Reloaded }.load(|engine: &mut Engine, _| {
                engine.parts[STORAGE].last_save = Some((engine.now, engine.keyspace.changes));
                Ok(Plan::new())
            })])
        }));
        self.parts[STORAGE].loaded = Default::default();
        plan
    }

    pub(super) fn end_reload(&mut self, id: ClientId, outcome: &Fallible) {
        match outcome {
            Err(error) if self.parts[STORAGE].loaded.has_begun => {
                self.parts[STORAGE]
                    .warn(format!("Reloading failed, so nothing is served: {error}"));
            }
            _ => self.parts[STORAGE].phase = Phase::Serving,
        }
        self.end_waits(|_, waiter, _| (waiter == id).then(|| reply_to(outcome)));
    }
}

fn reply_to(outcome: &Fallible) -> Result<(), Error> {
    outcome.clone().map_err(|error| Error::new(format!("ERR {error}")))
}

fn left_out(omission: &Omission) -> LeftOut {
    let (db, key) = (omission.db, omission.key.to_vec());
    match omission.what {
        Omitted::Key(what) => LeftOut::Key { db, key, what },
        Omitted::FieldTtls => LeftOut::FieldDeadlines { db, key },
        Omitted::StreamAdditions => LeftOut::StreamAdditions { db, key },
    }
}

/// What to do once a snapshot is written, given the snapshot and its length.
pub trait Finish: FnOnce(Snapshot, u64) -> Plan + Send + 'static {}
impl<F: FnOnce(Snapshot, u64) -> Plan + Send + 'static> Finish for F {}

/// Writes the snapshot that has been started to a new file, and syncs it.
pub fn write_snapshot(file: String, finish: impl Finish) -> Action {
    then(|engine| {
        engine.job().drafts.push(file.clone());
        Ok(vec![perform(Step::Create { file: file.clone() }), walk(file, Vec::new(), 0, finish)])
    })
}

fn walk(file: String, mut piece: Vec<u8>, mut len: u64, finish: impl Finish) -> Action {
    work(move |engine| {
        if len > 0 && piece.is_empty() {
            // Growing by steps would take a block of each size, and fault in memory for each.
            piece.reserve_exact(PIECE_BYTES + 2 * SLICE_BYTES);
        }
        let ended = engine.step_snapshot(&mut piece);
        let mut plan = Plan::new();
        if ended.is_some() || piece.len() >= PIECE_BYTES {
            len += piece.len() as u64;
            plan.push(perform(Step::Append { file: file.clone(), bytes: mem::take(&mut piece) }));
        }
        match ended {
            Some(snapshot) => {
                plan.push(perform(Step::Sync { file }));
                plan.extend(finish(snapshot, len));
            }
            None => plan.push(walk(file, piece, len, finish)),
        }
        Ok(plan)
    })
}
