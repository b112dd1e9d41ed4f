//! The names of an engine's files, and what a listing of them means.

use memchr::memmem;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::step::FileInfo;
use crate::config::storage::StorageConfig;
use crate::formats::log::{Identity, Manifest, Part};
use crate::formats::rdb::format::{REDIS_MAGIC, VALKEY_MAGIC};
use crate::text::parse_int;

pub const MANIFEST_SUFFIX: &str = ".manifest";
/// Added to a manifest, or to a log in one file, that newer data has replaced.
pub const STALE_SUFFIX: &str = ".stale";
/// Added, with a number, to what holds data that the engine has neither loaded nor written.
const ASIDE_SUFFIX: &str = ".aside-";
/// A snapshot's aux fields are within this much of its start.
pub const END_BYTES: usize = 512;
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

/// Whether a file or a folder has the name.
pub fn has(files: &[FileInfo], name: &str) -> bool {
    files.iter().any(|file| file.name.strip_suffix('/').unwrap_or(&file.name) == name)
}

pub fn aside(path: &str, number: u64) -> String {
    format!("{path}{ASIDE_SUFFIX}{number}")
}

pub fn is_increment(name: &str) -> bool {
    !name.ends_with(MANIFEST_SUFFIX) && !name.ends_with(BASE_SUFFIX)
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

/// A snapshot, as far as its two ends tell of it.
pub struct SnapshotFile {
    pub info: FileInfo,
    pub is_rdb: bool,
    pub start_second: Option<u64>,
    fingerprint: u64,
}

impl SnapshotFile {
    /// `head` and `tail` have [`END_BYTES`] each, or all that there is.
    pub fn new(info: FileInfo, head: &[u8], tail: &[u8]) -> Self {
        let is_rdb = head.starts_with(REDIS_MAGIC) || head.starts_with(VALKEY_MAGIC);
        let fingerprint = xxh3_64_with_seed(&[head, tail].concat(), info.len);
        Self { info, is_rdb, start_second: start_second(head), fingerprint }
    }

    pub fn identity(&self) -> Identity {
        let (modified_ms, created_ms) = (self.info.modified_unix_ms, self.info.created_unix_ms);
        Identity { fingerprint: self.fingerprint, modified_ms, created_ms }
    }
}

/// What `dir` holds under one engine's names.
pub struct Survey {
    /// This and `manifest` are there once their files have been read.
    pub snapshot: Option<SnapshotFile>,
    /// A log in one file, as Redis kept it before version 7.
    pub single_log: Option<FileInfo>,
    pub manifest_file: Option<FileInfo>,
    /// `None` if it is damaged, too.
    pub manifest: Option<Manifest>,
    /// Bases and increments, whether or not a manifest names them.
    pub parts: Vec<FileInfo>,
    /// Each of these three explains parts without a manifest.
    pub has_draft_of_manifest: bool,
    pub has_retired_log: bool,
    /// The number of the folder that a log was on its way to.
    pub log_going_aside: Option<u64>,
    /// Above that of every part.
    pub next_sequence: u64,
    /// When the log's folder was renamed, if nothing has been made in it since.
    pub log_folder_moved_ms: Option<u64>,
    /// Of all that is in the two folders.
    pub total_bytes: u64,
    pub dir: Vec<FileInfo>,
    pub log_folder: Vec<FileInfo>,
}

impl Survey {
    pub fn new(config: &StorageConfig, dir: Vec<FileInfo>, log_folder: Vec<FileInfo>) -> Self {
        let sequence = |file: &FileInfo| {
            parse_part_name(&file.name).filter(|(log, _)| *log == config.log_name).map(|(_, n)| n)
        };
        let manifest = format!("{}{MANIFEST_SUFFIX}", config.log_name);
        let aside_number = |file: &FileInfo| {
            file.name.strip_prefix(&manifest)?.strip_prefix(ASIDE_SUFFIX)?.parse().ok()
        };
        let moved = find(&dir, &format!("{}/", config.log_folder))
            .filter(|folder| folder.changed_unix_ms > folder.modified_unix_ms);
        let lengths = dir.iter().chain(&log_folder).map(|file| file.len);
        Self {
            snapshot: None,
            single_log: find(&dir, &config.log_name).cloned(),
            manifest_file: find(&log_folder, &manifest).cloned(),
            manifest: None,
            parts: log_folder.iter().filter(|file| sequence(file).is_some()).cloned().collect(),
            has_draft_of_manifest: has(&log_folder, &draft_of(&manifest)),
            has_retired_log: has(&log_folder, &format!("{manifest}{STALE_SUFFIX}")),
            log_going_aside: log_folder.iter().find_map(aside_number),
            next_sequence: log_folder.iter().filter_map(sequence).max().unwrap_or(0) + 1,
            log_folder_moved_ms: moved.and_then(|folder| folder.changed_unix_ms),
            total_bytes: lengths.fold(0, u64::saturating_add),
            dir,
            log_folder,
        }
    }

    pub fn has_log(&self) -> bool {
        self.manifest_file.is_some() || self.single_log.is_some()
    }

    /// Whether a manifest has been lost.
    pub fn has_unexplained_parts(&self) -> bool {
        let has_traces =
            self.has_draft_of_manifest || self.has_retired_log || self.log_going_aside.is_some();
        self.manifest_file.is_none() && !has_traces && self.parts.iter().any(|part| part.len > 0)
    }

    /// Those of the files to load that are there, in order.
    pub fn log_files(&self) -> Vec<&FileInfo> {
        match (&self.manifest, &self.manifest_file) {
            (Some(manifest), _) => {
                manifest.parts().filter_map(|part| find(&self.log_folder, &part.name)).collect()
            }
            (None, Some(_)) => self.parts.iter().collect(),
            (None, None) => self.single_log.iter().collect(),
        }
    }
}

/// The aux field `ctime`, which is among a snapshot's first bytes, as a 32-bit number or as text.
pub fn start_second(head: &[u8]) -> Option<u64> {
    const FIELD: &[u8] = b"\xfa\x05ctime";
    match &head[memmem::find(head, FIELD)? + FIELD.len()..] {
        [0xc2, number @ ..] => Some(u32::from_le_bytes(*number.first_chunk()?).into()),
        [10, digits @ ..] => parse_int(digits.get(..10)?)?.try_into().ok(),
        _ => None,
    }
}
