//! Finding out what a folder holds, and how much of that is this engine's own.

use super::STORAGE;
use super::folder::{self, END_BYTES, SnapshotFile, Survey};
use super::job::{Action, Continue, Plan, list, read};
use super::step::FileInfo;
use crate::engine::Engine;
use crate::formats::log::{Companion, Identity, Manifest};

/// Room for some ten thousand files.
pub const MAX_MANIFEST_BYTES: usize = 1 << 20;
/// How many values of `dbfilename` are remembered, for a server that is given one after another.
const MAX_KNOWN_SNAPSHOTS: usize = 8;

/// The snapshot that was last loaded or written under each name. No other is ever replaced.
#[derive(Default)]
pub struct OwnSnapshots(Vec<(String, Identity)>);

impl OwnSnapshots {
    pub fn add(&mut self, name: &str, identity: Identity) {
        self.0.retain(|(known, _)| known != name);
        self.0.truncate(MAX_KNOWN_SNAPSHOTS - 1);
        self.0.insert(0, (name.into(), identity));
    }

    pub fn has(&self, snapshot: &SnapshotFile) -> bool {
        self.0.iter().any(|(_, known)| snapshot.identity().has_bytes_of(known))
    }
}

pub fn survey(next: impl Continue<Survey>) -> Action {
    list("", |engine: &mut Engine, dir: Vec<FileInfo>| {
        let with_both = move |engine: &mut Engine, log_folder| {
            let found = Survey::new(&engine.config.storage, dir, log_folder);
            let with_manifest = |engine: &mut Engine, found| read_snapshot(engine, found, next);
            read_manifest(engine, found, with_manifest)
        };
        Ok(vec![list(&engine.config.storage.log_folder, with_both)])
    })
}

fn read_manifest(
    engine: &mut Engine,
    mut found: Survey,
    next: impl Continue<Survey>,
) -> super::Fallible<Plan> {
    if found.manifest_file.is_none() {
        return next(engine, found);
    }
    let with_text = |engine: &mut Engine, text: Vec<u8>| {
        found.manifest = Manifest::parse(&text).ok();
        next(engine, found)
    };
    Ok(vec![read(&engine.config.storage.manifest_path(), 0, MAX_MANIFEST_BYTES, with_text)])
}

fn read_snapshot(
    engine: &mut Engine,
    mut found: Survey,
    next: impl Continue<Survey>,
) -> super::Fallible<Plan> {
    match folder::find(&found.dir, &engine.config.storage.snapshot_name).cloned() {
        None => next(engine, found),
        Some(info) => Ok(vec![identify(info, |engine: &mut Engine, snapshot| {
            found.snapshot = Some(snapshot);
            next(engine, found)
        })]),
    }
}

/// Reads both ends of a snapshot in `dir`.
pub fn identify(info: FileInfo, next: impl Continue<SnapshotFile>) -> Action {
    let (file, tail_offset) = (info.name.clone(), info.len.saturating_sub(END_BYTES as u64));
    read(&file.clone(), 0, END_BYTES, move |_: &mut Engine, head: Vec<u8>| {
        let with_tail = move |engine: &mut Engine, tail: Vec<u8>| {
            next(engine, SnapshotFile::new(info, &head, &tail))
        };
        Ok(vec![read(&file, tail_offset, END_BYTES, with_tail)])
    })
}

impl Engine {
    /// Whether there is a log, and it holds nothing but what this engine has loaded or written.
    pub(super) fn owns_log(&self, found: &Survey) -> bool {
        let (log, files) = (&self.parts[STORAGE].log, found.log_files());
        let is_as_left = match &found.manifest {
            Some(manifest) => *manifest == log.manifest && manifest.parts().count() == files.len(),
            None => found.manifest_file.is_none() && log.manifest == Manifest::default(),
        };
        let len: u64 = files.iter().map(|file| file.len).sum();
        log.is_stored && found.has_log() && is_as_left && len <= log.len
    }

    /// The snapshot that is there, if this engine has neither loaded nor written it.
    pub(super) fn foreign_snapshot<'a>(&self, found: &'a Survey) -> Option<&'a SnapshotFile> {
        found.snapshot.as_ref().filter(|snapshot| !self.parts[STORAGE].snapshots.has(snapshot))
    }

    /// The snapshot that is there, if it is this engine's own.
    pub(super) fn own_snapshot(&self, found: &Survey) -> Option<Identity> {
        let own =
            found.snapshot.as_ref().filter(|snapshot| self.parts[STORAGE].snapshots.has(snapshot));
        own.map(SnapshotFile::identity)
    }

    /// `manifest`, made to say that its log goes with these snapshots, or else with the want of one.
    pub(super) fn with_companions(
        &self,
        mut manifest: Manifest,
        snapshots: &[Identity],
        log_folder: &[FileInfo],
    ) -> Manifest {
        let name = &self.config.storage.snapshot_name;
        let companion = |identity| Companion { name: name.clone(), identity };
        let mut companions: Vec<_> = snapshots.iter().copied().map(Some).map(companion).collect();
        if companions.is_empty() {
            companions.push(companion(None));
        }
        let others =
            self.parts[STORAGE].log.manifest.companions.iter().filter(|it| it.name != *name);
        companions.extend(others.take(MAX_KNOWN_SNAPSHOTS - 1).cloned());
        let base = manifest.base.as_ref().and_then(|base| folder::find(log_folder, &base.name));
        (manifest.companions, manifest.base_placed_ms) =
            (companions, base.and_then(FileInfo::placed_ms));
        manifest
    }
}
