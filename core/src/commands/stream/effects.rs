//! Changes to a stream, spelled as commands that Redis 7.4 and Valkey replay to the same state.

use crate::commands::Args;
use crate::keyspace::values::stream::StreamMut;
use crate::text::IntText;
use crate::types::stream::{IdText, Progress, StreamId};

/// Logs a command that has a list of IDs between two runs of words, unless the list is empty.
pub fn log_ids(
    stream: &mut StreamMut,
    before: Args,
    ids: impl IntoIterator<Item = StreamId>,
    after: Args,
) {
    if !stream.entry.is_logging() {
        return;
    }
    let ids: Vec<IdText> = ids.into_iter().map(StreamId::text).collect();
    if !ids.is_empty() {
        let ids: Vec<&[u8]> = ids.iter().map(|id| &**id).collect();
        stream.entry.log(&[before, &ids, after].concat());
    }
}

/// Logs the XGROUP command that puts a group at `progress`, between two runs of words.
pub fn log_progress(stream: &mut StreamMut, before: Args, progress: Progress, after: Args) {
    if stream.entry.is_logging() {
        let id = progress.last_delivered.text();
        let read = IntText::new(progress.entries_read.unwrap_or(-1));
        stream.entry.log(&[before, &[&id, b"ENTRIESREAD", &read], after].concat());
    }
}

/// Logs all that XSETID can set, as it is now.
pub fn log_counters(stream: &mut StreamMut, key: &[u8]) {
    let log = &stream.get().log;
    let (last, deleted) = (log.last_id.text(), log.max_deleted_id.text());
    let added = IntText::new(log.entries_added);
    stream.entry.log(&[b"XSETID", key, &last, b"ENTRIESADDED", &added, b"MAXDELETEDID", &deleted]);
}
