//! The names of an engine's files, and what a listing of them means.

use memchr::memmem;

use super::log::Part;
use super::step::FileInfo;
use crate::config::storage::StorageConfig;
use crate::text::parse_int;

pub const MANIFEST_SUFFIX: &str = ".manifest";
/// Added to a manifest, or to a log in one file, that newer data has replaced.
pub const STALE_SUFFIX: &str = ".stale";
const BASE_SUFFIX: &str = ".base.rdb";
const INCREMENT_SUFFIX: &str = ".incr.aof";
/// The aux field that marks a snapshot as Ruddle's.
pub const VERSION_FIELD: &str = "ruddle-ver";

pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.into() } else { format!("{folder}/{name}") }
}

/// The folder and the name.
pub fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// Where a file is written before it takes the place of `path`.
pub fn draft_of(path: &str) -> String {
    let name = split(path).1;
    format!("{}temp-{name}", &path[..path.len() - name.len()])
}

/// If `name` is that of a base or an increment, the name of its log and its sequence number.
pub fn parse_part_name(name: &str) -> Option<(&str, u64)> {
    let suffixes = [BASE_SUFFIX, ".base.aof", INCREMENT_SUFFIX];
    let (log, number) = suffixes.iter().find_map(|end| name.strip_suffix(end))?.rsplit_once('.')?;
    Some((log, parse_int(number.as_bytes())?.try_into().ok()?))
}

pub fn find<'a>(files: &'a [FileInfo], name: &str) -> Option<&'a FileInfo> {
    files.iter().find(|file| file.name == name)
}

impl StorageConfig {
    pub fn manifest_path(&self) -> String {
        self.log_path(&format!("{}{MANIFEST_SUFFIX}", self.log_name))
    }

    pub fn log_path(&self, name: &str) -> String {
        join(&self.log_folder, name)
    }

    pub fn base(&self, sequence: u64) -> Part {
        Part { name: format!("{}.{sequence}{BASE_SUFFIX}", self.log_name), sequence }
    }

    pub fn increment(&self, sequence: u64) -> Part {
        Part { name: format!("{}.{sequence}{INCREMENT_SUFFIX}", self.log_name), sequence }
    }
}

/// What `dir` holds under one engine's names.
pub struct Survey {
    pub snapshot: Option<FileInfo>,
    /// A log in one file, as Redis kept it before version 7.
    pub single_log: Option<FileInfo>,
    pub has_manifest: bool,
    /// Bases and increments, whether or not a manifest names them.
    pub parts: Vec<FileInfo>,
    /// A log was begun or retired, which explains parts without a manifest.
    pub has_traces_of_manifest: bool,
    /// Above that of every part.
    pub next_sequence: u64,
    /// Everything in the log's folder.
    pub log_folder: Vec<FileInfo>,
}

impl Survey {
    pub fn new(config: &StorageConfig, dir: &[FileInfo], log_folder: Vec<FileInfo>) -> Self {
        let sequence = |file: &FileInfo| {
            parse_part_name(&file.name).filter(|(log, _)| *log == config.log_name).map(|(_, n)| n)
        };
        let manifest = config.manifest_path();
        let has = |path: &str| find(&log_folder, split(path).1).is_some();
        Self {
            snapshot: find(dir, &config.snapshot_name).cloned(),
            single_log: find(dir, &config.log_name).cloned(),
            has_manifest: has(&manifest),
            parts: log_folder.iter().filter(|file| sequence(file).is_some()).cloned().collect(),
            has_traces_of_manifest: has(&draft_of(&manifest)) || has(&(manifest + STALE_SUFFIX)),
            next_sequence: log_folder.iter().filter_map(sequence).max().unwrap_or(0) + 1,
            log_folder,
        }
    }

    pub fn has_log(&self) -> bool {
        self.has_manifest || self.single_log.is_some()
    }

    /// Whether the snapshot, which begins with `head`, was taken after the log's last change.
    ///
    /// When it was finished says nothing, for the log may have grown while it was written. In
    /// doubt the log wins: Ruddle retires a log before it counts a newer snapshot as saved.
    pub fn snapshot_is_newer(&self, head: &[u8]) -> Option<bool> {
        let logs = if self.has_manifest { &self.parts } else { self.single_log.as_slice() };
        let logged_ms = logs.iter().map(|file| file.modified_unix_ms).max()??;
        let finished_ms = self.snapshot.as_ref()?.modified_unix_ms?;
        let begun_ms = match start_second(head) {
            Some(second) if memmem::find(head, VERSION_FIELD.as_bytes()).is_some() => second * 1000,
            Some(second) => finished_ms.min(second * 1000 + 999),
            None => finished_ms,
        };
        Some(begun_ms > logged_ms)
    }
}

/// The aux field `ctime`, which is among a snapshot's first bytes, as a 32-bit number or as text.
fn start_second(head: &[u8]) -> Option<u64> {
    const FIELD: &[u8] = b"\xfa\x05ctime";
    match &head[memmem::find(head, FIELD)? + FIELD.len()..] {
        [0xc2, number @ ..] => Some(u32::from_le_bytes(*number.first_chunk()?).into()),
        [10, digits @ ..] => parse_int(digits.get(..10)?)?.try_into().ok(),
        _ => None,
    }
}
