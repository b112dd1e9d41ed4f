//! A small file that a part keeps beside the data, such as nodes.conf.
//!
//! It is locked and read before the data is. It is replaced whole, on a lane of its own, so that it
//! never waits for a snapshot.

use std::collections::VecDeque;
use std::{io, mem};

use super::job::{Plan, list, read};
use super::step::StorageErrorKind::Damaged;
use super::step::{FileInfo, Lane, Step, StorageError, Task};
use super::{Fallible, Phase, STORAGE, folder};
use crate::engine::Engine;

const MAX_BYTES: usize = 16 << 20;

#[derive(Default)]
pub struct Replacement {
    steps: VecDeque<Step>,
    is_out: bool,
    /// The file and what it should hold, in case it is removed.
    latest: Option<(String, Vec<u8>)>,
    /// The layer has asked for the steps, or for some of them.
    is_awaited: bool,
    /// There from its end until the layer takes it.
    outcome: Option<Fallible>,
}

impl Replacement {
    pub fn is_at_rest(&self) -> bool {
        !self.is_out && self.steps.is_empty()
    }

    /// Writes the file again if it belongs in `dir`, and is not there.
    pub fn restore(&mut self, dir: &[FileInfo]) {
        let is_missing = |(file, _): &(String, _)| !file.contains('/') && !folder::has(dir, file);
        if self.is_at_rest() && self.latest.as_ref().is_some_and(is_missing) {
            self.write_latest();
        }
    }

    fn write_latest(&mut self) {
        let Some((file, bytes)) = self.latest.clone() else { return };
        let (draft, folder) = (folder::draft_of(&file), folder_of(&file).into());
        self.steps.extend([
            Step::Create { file: draft.clone() },
            Step::Append { file: draft.clone(), bytes },
            Step::Sync { file: draft.clone() },
            Step::Rename { from: draft, to: file },
            Step::SyncFolder { folder },
        ]);
    }

    pub fn poll(&mut self) -> Option<Task> {
        let step = if self.is_out { None } else { self.steps.pop_front() }?;
        self.is_out = true;
        Some(Task { lane: Lane::Membership, step })
    }

    pub fn handle(&mut self, step: &Step, result: io::Result<()>) {
        self.is_out = false;
        if result.is_err() {
            self.steps.clear();
        }
        if self.steps.is_empty() && mem::take(&mut self.is_awaited) {
            self.outcome = Some(result.map_err(|error| StorageError::of_step(step, &error)));
        }
    }
}

/// Unlike the data's files, this one may have an absolute path.
fn folder_of(file: &str) -> &str {
    match folder::split(file).0 {
        "" if file.starts_with('/') => "/",
        folder => folder,
    }
}

impl Engine {
    pub(super) fn plan_part_files(&self) -> Plan {
        let mut plan = Plan::new();
        for (file, load) in
            self.parts.all.iter().filter_map(|it| Some(((it.file)(self)?, it.load_file)))
        {
            plan.extend(self.lock(file.clone()));
            let folder = folder_of(&file).to_owned();
            plan.push(list(&folder, move |engine: &mut Engine, files: Vec<FileInfo>| {
                let name = file.clone();
                let take = move |engine: &mut Engine, text: Vec<u8>| {
                    let loaded = match text.len() {
                        ..=MAX_BYTES => load(engine, &text),
                        _ => Err(format!("it is longer than {MAX_BYTES} bytes")),
                    };
                    if !text.is_empty() {
                        engine.parts[STORAGE].replacement.latest = Some((name.clone(), text));
                    }
                    loaded
                        .map(|()| Plan::new())
                        .map_err(|cause| StorageError::new(Damaged, &name, cause))
                };
                match folder::find(&files, folder::split(&file).1) {
                    Some(_) => Ok(vec![read(&file, 0, MAX_BYTES + 1, take)]),
                    None => take(engine, Vec::new()),
                }
            }));
        }
        plan
    }

    pub(crate) fn has_storage(&self) -> bool {
        self.parts[STORAGE].phase != Phase::InMemory
    }

    /// Begins to replace a file, so that a power cut leaves the old one or the new. The outcome of
    /// the last replacement must have been taken. Without storage it succeeds at once.
    pub(crate) fn replace_file(&mut self, file: &str, bytes: Vec<u8>) {
        if !self.has_storage() {
            self.parts[STORAGE].replacement.outcome = Some(Ok(()));
            return;
        }
        let replacement = &mut self.parts[STORAGE].replacement;
        (replacement.latest, replacement.is_awaited) = (Some((file.into(), bytes)), true);
        replacement.write_latest();
    }

    pub(crate) fn has_replaced_file(&self) -> bool {
        self.parts[STORAGE].replacement.outcome.is_some()
    }

    pub(crate) fn take_replacement(&mut self) -> Fallible {
        self.parts[STORAGE].replacement.outcome.take().expect("a replacement has ended")
    }
}
