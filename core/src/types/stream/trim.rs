//! Trimming, in two steps: working out a [`Cut`] changes nothing, so a caller can tell a no-op, and
//! can describe the cut to a replica whose chunks end elsewhere.

use super::{Groups, Log, StreamId};

#[derive(Clone, Copy)]
pub enum Threshold {
    MaxLen(usize),
    MinId(StreamId),
}

#[derive(Clone, Copy)]
pub struct Trim {
    pub threshold: Threshold,
    /// Stop short of the threshold rather than take a part of a chunk.
    pub whole_chunks_only: bool,
    /// Stop before a chunk that could take the number removed past this.
    pub limit: usize,
}

/// The entries that a trim removes.
#[derive(Default)]
pub struct Cut {
    /// How many go from the front.
    pub head: usize,
    /// Those that go from behind an entry that is spared.
    pub holes: Vec<StreamId>,
    /// How many chunks at the front were due as a whole. They go too, if they end up empty.
    due_chunks: usize,
}

impl Cut {
    pub fn len(&self) -> usize {
        self.head + self.holes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Even a cut of no entries may take a chunk that an earlier one left empty.
    pub fn passes_chunks(&self) -> bool {
        self.due_chunks > 0
    }
}

impl Threshold {
    /// Whether it asks a stream of `len` entries to lose `count` of them, the last being `id`.
    fn takes(self, len: usize, count: usize, id: StreamId) -> bool {
        match self {
            Self::MaxLen(max) => len > max && len - count >= max,
            Self::MinId(min) => id < min,
        }
    }
}

impl Log {
    /// Spares the entries that one of `readers` has yet to read or to acknowledge. As in Redis, the
    /// cut ends within the first chunk that is not due as a whole, even if it spared some of it.
    pub fn plan_cut(&self, trim: Trim, readers: Option<&Groups>) -> Cut {
        let read_by_all = readers.map_or(StreamId::MAX, Groups::delivered_to_all);
        let (mut cut, mut has_spared) = (Cut::default(), false);
        for chunk in self.chunks.iter() {
            let is_due = trim.threshold.takes(self.len() - cut.len(), chunk.len(), chunk.latest);
            if cut.len() + chunk.len() > trim.limit || !is_due && trim.whole_chunks_only {
                break;
            }
            cut.due_chunks += usize::from(is_due);
            if is_due && readers.is_none() {
                cut.head += chunk.len();
                continue;
            }
            for id in chunk.entries().map(|entry| entry.id) {
                if id > read_by_all || !trim.threshold.takes(self.len() - cut.len(), 1, id) {
                    return cut;
                } else if readers.is_some_and(|readers| readers.need(id)) {
                    has_spared = true;
                } else if has_spared {
                    cut.holes.push(id);
                } else {
                    cut.head += 1;
                }
            }
            if !is_due {
                break;
            }
        }
        cut
    }

    /// `cut` was planned for the log as it is now.
    pub fn apply_cut(&mut self, cut: &Cut) {
        self.remove_first(cut.head);
        cut.holes.iter().for_each(|&id| _ = self.remove(id));
        self.drop_empty_chunks(0..cut.due_chunks);
    }
}
