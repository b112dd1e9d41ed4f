//! Which has the data to load, when a folder has both a snapshot and a log.
//!
//! A manifest names the snapshot that goes with its log, so Ruddle's own folders need no clock,
//! however they are copied. For any other pair, whichever was last written or put there wins. Two
//! things would mislead that rule, and are looked for:
//!
//! - A snapshot shows the moment at which it was begun, and the log may have grown before it ended.
//! - Copying, moving or chown-ing a whole folder touches its files in no particular order.

use std::ops::RangeInclusive;

use super::folder::{SnapshotFile, Survey};
use super::step::FileInfo;

/// How far a file's time may be from the second that was written into the file.
const CLOCK_SLACK_MS: u64 = 50;
/// Files that were all made and written within this time are a copy: no server lives so briefly.
const INSTANT_MS: u64 = 20;
/// What the files of one copy may be apart, besides the time that their bytes take.
const MIN_PAUSE_MS: u64 = 250;
const MAX_PAUSE_MS: u64 = 60_000;
/// The slowest that a save or a copy is taken to go.
const BYTES_PER_MS: u64 = 1000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Precedence {
    /// The log is loaded, and holds all that the snapshot does.
    Together,
    Log,
    Snapshot,
}

/// `base_second` is when the log's base was begun, if that is a snapshot.
pub fn judge(found: &Survey, snapshot: &SnapshotFile, base_second: Option<u64>) -> Precedence {
    let log = LogTimes::of(found, snapshot, base_second);
    let is_later = |log: &LogTimes| snapshot.info.placed_ms() > Some(*log.placed_ms.end());
    let mut companions = found.manifest.iter().flat_map(|manifest| &manifest.companions);
    let identity = snapshot.identity();
    let recorded = companions.find_map(|companion| {
        let is_same =
            |known: &_| companion.name == snapshot.info.name && identity.has_bytes_of(known);
        companion.identity.filter(is_same)
    });
    match (recorded, log) {
        // A copy of that very snapshot, which somebody has put back in order to return to it.
        (Some(known), Some(log))
            if log.arrival == Arrival::WrittenHere
                && !identity.is_file_of(&known)
                && is_later(&log) =>
        {
            Precedence::Snapshot
        }
        (Some(_), _) => Precedence::Together,
        (None, Some(log)) if snapshot.is_rdb && is_newer(found, snapshot, &log) == Some(true) => {
            Precedence::Snapshot
        }
        (None, _) => Precedence::Log,
    }
}

fn is_newer(found: &Survey, snapshot: &SnapshotFile, log: &LogTimes) -> Option<bool> {
    let (modified_ms, placed_ms) = (snapshot.info.modified_unix_ms?, snapshot.info.placed_ms()?);
    let begun_ms = begun_here_ms(found, snapshot);
    // A save renames its file too, and that is no sign of its having been moved with the log.
    let is_as_saved = begun_ms.is_some()
        && snapshot.info.created_unix_ms <= Some(modified_ms)
        && log.apart_ms(placed_ms) > placed_ms.saturating_sub(modified_ms) / 2;
    let is_copy_of_both = match log.arrival {
        Arrival::WrittenHere => false,
        Arrival::WithTimes if is_as_saved => false,
        _ => log.came_with(placed_ms, found.total_bytes),
    };
    if is_copy_of_both {
        let taken_ms = snapshot.start_second.map(|second| second.saturating_mul(1000));
        let written_ms = match log.arrival {
            Arrival::WithTimes => begun_ms.or(Some(modified_ms)),
            _ => taken_ms,
        };
        return Some(written_ms? > log.written_ms);
    }
    let log_ms = *log.placed_ms.end();
    let synced_ms = modified_ms.saturating_add(snapshot.info.len / BYTES_PER_MS / 10);
    // The clock of files ticks slowly, so a tie counts only for one that was renamed at once.
    let is_prompt = placed_ms.saturating_sub(modified_ms) <= INSTANT_MS;
    let grew_meanwhile = log_ms <= synced_ms
        && begun_ms.is_some_and(|begun_ms| begun_ms < log_ms || begun_ms == log_ms && is_prompt);
    Some(placed_ms > log_ms && !grew_meanwhile)
}

/// When the snapshot was begun, if its times are those of a save rather than those of a copy.
fn begun_here_ms(found: &Survey, snapshot: &SnapshotFile) -> Option<u64> {
    let FileInfo { len, modified_unix_ms, changed_unix_ms, created_unix_ms, .. } = snapshot.info;
    let (start_ms, modified_ms) = (snapshot.start_second?.checked_mul(1000)?, modified_unix_ms?);
    let created_ms = created_unix_ms.filter(|&created_ms| created_ms <= modified_ms);
    let begun_ms = created_ms.unwrap_or(modified_ms.min(start_ms.saturating_add(999)));
    let is_own_second = begun_ms.abs_diff(start_ms.saturating_add(500)) <= 500 + CLOCK_SLACK_MS;

    // `cp` writes into the file that is there, which keeps the time at which it was made.
    let companions = found.manifest.iter().flat_map(|manifest| &manifest.companions);
    let mut known = companions.filter_map(|companion| companion.identity?.created_ms);
    let is_overwritten = known.any(|known_ms| Some(known_ms) == created_ms);
    let was_renamed = created_ms.is_some() && changed_unix_ms > modified_unix_ms;
    let took_due_time = modified_ms - begun_ms <= INSTANT_MS + len / BYTES_PER_MS;
    (is_own_second && !is_overwritten && (was_renamed || took_due_time)).then_some(begun_ms)
}

#[derive(Clone, Copy, PartialEq)]
enum Arrival {
    WrittenHere,
    /// By `mv`, `cp -a` or `tar`. Or it was here, and has been given another owner or mode.
    WithTimes,
    /// By `cp -r`, so nothing tells when it was last written to.
    WithoutTimes,
}

struct LogTimes {
    arrival: Arrival,
    written_ms: u64,
    /// From when the first of its files was last written or put there, to when the last was.
    placed_ms: RangeInclusive<u64>,
}

impl LogTimes {
    fn of(found: &Survey, snapshot: &SnapshotFile, base_second: Option<u64>) -> Option<Self> {
        let parts = found.log_files();
        let (first, last) = (*parts.first()?, *parts.last()?);
        let written_ms = parts.iter().filter_map(|part| part.modified_unix_ms).max()?;
        let files = || parts.iter().copied().chain(&found.manifest_file);
        let placed = || files().filter_map(FileInfo::placed_ms);
        let (first_ms, last_ms) = (placed().min()?, placed().max()?);
        if let Some(moved_ms) = found.log_folder_moved_ms.filter(|&moved_ms| moved_ms > last_ms) {
            let placed_ms = moved_ms..=moved_ms;
            return Some(Self { arrival: Arrival::WithTimes, written_ms, placed_ms });
        }

        let is_copy = match found.manifest.as_ref().and_then(|manifest| manifest.base_placed_ms) {
            Some(recorded_ms) => first.placed_ms() != Some(recorded_ms),
            None => {
                let made_ms = first.created_unix_ms.or(first.modified_unix_ms)?;
                let is_late = |second: u64| made_ms.saturating_sub(CLOCK_SLACK_MS) / 1000 > second;
                let earliest_ms = files().filter_map(|file| file.created_unix_ms).min();
                let latest_ms = last_ms.max(snapshot.info.placed_ms()?);
                let is_instant = |earliest_ms: u64| latest_ms.abs_diff(earliest_ms) <= INSTANT_MS;
                base_second.is_some_and(is_late)
                    || last.len > 0 && earliest_ms.is_some_and(is_instant)
            }
        };
        // Only appends touch the last file, and they set both of these times at once.
        let arrival = match last.changed_unix_ms > last.modified_unix_ms {
            true => Arrival::WithTimes,
            false if is_copy => Arrival::WithoutTimes,
            false => Arrival::WrittenHere,
        };
        Some(Self { arrival, written_ms, placed_ms: first_ms..=last_ms })
    }

    /// Whether one copy of so many bytes may have brought both the log and a file of this time.
    fn came_with(&self, placed_ms: u64, total_bytes: u64) -> bool {
        let span_ms = self.placed_ms.end() - self.placed_ms.start();
        let copying_ms = total_bytes / BYTES_PER_MS;
        // A slow link shows in the pauses between the log's own files.
        let pause_ms = span_ms.saturating_mul(3).clamp(MIN_PAUSE_MS, MAX_PAUSE_MS);
        span_ms <= MAX_PAUSE_MS + copying_ms && self.apart_ms(placed_ms) <= pause_ms + copying_ms
    }

    fn apart_ms(&self, placed_ms: u64) -> u64 {
        let (&first_ms, &last_ms) = (self.placed_ms.start(), self.placed_ms.end());
        first_ms.saturating_sub(placed_ms).max(placed_ms.saturating_sub(last_ms))
    }
}
