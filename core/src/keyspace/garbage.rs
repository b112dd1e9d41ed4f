//! Values and databases that are gone, and whose memory is freed in steps.
//!
//! Freeing a million members at once would hold every client up. `bytes` is the sum over the
//! queue, and is zero exactly when the queue is empty.

use std::collections::VecDeque;

use super::values::Record;
use super::values::frozen::Frozen;
use super::{Database, Keyspace};
use crate::types::allocation::Pieces;

#[derive(Default)]
pub struct Garbage {
    queue: VecDeque<Remains>,
    bytes: usize,
    objects: usize,
    /// Data and garbage together after the last step, if that left any.
    level: Option<usize>,
}

struct Remains {
    parts: Parts,
    /// What it still holds. Pieces may be weighed roughly, so the last one settles the account.
    bytes: usize,
    /// One for a value, and a database's number of keys.
    objects: usize,
}

enum Parts {
    Value(Box<dyn Pieces>),
    Database(Box<dyn Iterator<Item = Record> + Send>),
}

impl Keyspace {
    /// Drops a frozen value. If that was all that was left of a large one, it is freed in steps.
    pub fn let_go(&mut self, frozen: Frozen) {
        if let Some(mut record) = frozen.into_remains() {
            self.garbage.salvage(&mut record);
        }
    }

    /// Frees about `budget` bytes, and twice what has been allocated since the last step, so that
    /// garbage cannot pile up however fast it is made.
    pub fn free_garbage(&mut self, budget: usize) {
        let data = self.data_bytes();
        let garbage = &mut self.garbage;
        let growth = garbage.level.map_or(0, |level| (data + garbage.bytes).saturating_sub(level));
        self.stats.lazily_freed += garbage.free(budget.saturating_add(2 * growth)) as u64;
        garbage.level = (garbage.bytes != 0).then_some(data + garbage.bytes);
    }
}

impl Garbage {
    #[inline]
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn objects(&self) -> usize {
        self.objects
    }

    /// Takes the value of a record that is about to be dropped or overwritten, if freeing it would
    /// be slow.
    #[inline]
    pub(super) fn salvage(&mut self, record: &mut Record) {
        if record.is_boxed() {
            self.salvage_boxed(record, 1);
        }
    }

    #[inline(never)]
    fn salvage_boxed(&mut self, record: &mut Record, objects: usize) {
        if record.as_boxed().is_some_and(|value| value.is_slow_to_free()) {
            let bytes = record.heap_bytes() - record.allocated_bytes();
            let value = record.take_box().expect("the record is boxed");
            self.push(Remains { parts: Parts::Value(value.into_pieces()), bytes, objects });
        }
    }

    pub(super) fn add_database(&mut self, database: Database) {
        if !database.is_empty() {
            let (bytes, objects) = (database.heap_bytes(), database.len());
            let parts = Parts::Database(Box::new(database.table.into_items()));
            self.push(Remains { parts, bytes, objects });
        }
    }

    /// For what was derived from keys, and so counts as no object.
    pub fn add_derived(&mut self, pieces: Box<dyn Pieces>, bytes: usize) {
        self.push(Remains { parts: Parts::Value(pieces), bytes: bytes.max(1), objects: 0 });
    }

    fn push(&mut self, remains: Remains) {
        self.bytes += remains.bytes;
        self.objects += remains.objects;
        self.queue.push_back(remains);
    }

    /// Frees about `budget` bytes, and returns how many objects that finished.
    pub(super) fn free(&mut self, mut budget: usize) -> usize {
        let objects_before = self.objects;
        while budget > 0
            && let Some(oldest) = self.queue.front_mut()
        {
            let (piece, record) = match &mut oldest.parts {
                Parts::Value(pieces) => (pieces.next(), None),
                Parts::Database(records) => {
                    let record = records.next();
                    (record.as_ref().map(Record::heap_bytes), record)
                }
            };
            let freed = piece.map_or(oldest.bytes, |bytes| bytes.min(oldest.bytes - 1));
            oldest.bytes -= freed;
            self.bytes -= freed;
            if piece.is_none() {
                self.objects -= oldest.objects;
                self.queue.pop_front();
            }
            if let Some(mut record) = record {
                self.salvage_boxed(&mut record, 0);
            }
            budget = budget.saturating_sub(piece.unwrap_or(0).max(1));
        }
        if self.queue.is_empty() {
            *self = Self::default();
        }
        objects_before - self.objects
    }
}
