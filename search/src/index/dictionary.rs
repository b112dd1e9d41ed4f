//! Terms with their postings: the words of an index, or the tags of a field.
//!
//! The entries lie in one list. A hash table finds a term, and a list of positions in the order of
//! the terms finds those with a prefix.
//!
//! When documents are renumbered, every entry becomes *stale*: it still has the old ids. A sweep then
//! rewrites them a few at a time, from the last to the first, and removes those that are left empty.
//! Meanwhile a write rewrites its own entry first, and a read works on a rewritten copy.

use std::borrow::Cow;
use std::sync::Arc;

use ahash::RandomState;

use super::lookup::Lookup;
use super::ordered::Ordered;
use super::postings::{Occurrence, Postings, Tally};
use super::renumbering::Renumbering;
use crate::text::{Pattern, Verdict};
use crate::{DocId, Effort, Result};

/// An entry's position. It lasts until the next step of a sweep.
pub type TermId = u32;

const UNKNOWN: TermId = TermId::MAX;
/// A sweep takes as long over an entry as over so many postings.
const POSTINGS_PER_VISIT: usize = 16;

struct Entry {
    postings: Postings,
    /// The entry of its stem, or itself if it has none. It is not used during a sweep.
    stem: TermId,
    /// It is stale if this differs from the dictionary's.
    parity: bool,
}

struct Sweep {
    renumbering: Arc<Renumbering>,
    /// So many entries have yet to be visited.
    left: usize,
}

pub struct Dictionary {
    entries: Vec<Entry>,
    lookup: Lookup,
    order: Ordered<TermId>,
    parity: bool,
    sweep: Option<Sweep>,
    posting_count: usize,
    posting_bytes: usize,
    pub positions: Tally,
}

fn text_of(entries: &[Entry], id: TermId) -> &[u8] {
    entries[id as usize].postings.text()
}

impl Dictionary {
    pub fn new(hasher: &RandomState) -> Self {
        Self {
            entries: Vec::new(),
            lookup: Lookup::new(hasher),
            order: Ordered::default(),
            parity: false,
            sweep: None,
            posting_count: 0,
            posting_bytes: 0,
            positions: Tally::default(),
        }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn posting_count(&self) -> usize {
        self.posting_count
    }

    pub fn posting_bytes(&self) -> usize {
        self.posting_bytes
    }

    pub fn heap_bytes(&self) -> usize {
        let entries = self.entries.capacity() * size_of::<Entry>();
        entries + self.lookup.heap_bytes() + self.order.heap_bytes() + self.posting_bytes
    }

    #[inline]
    pub fn find(&self, text: &[u8]) -> Option<TermId> {
        self.lookup.get(text, |id| text_of(&self.entries, id))
    }

    /// The terms from `start` on, in the order of their bytes.
    pub fn from<'a>(&'a self, start: &[u8]) -> impl Iterator<Item = (TermId, &'a [u8])> + use<'a> {
        let ids = self.order.from(&|&id| text_of(&self.entries, id) < start);
        ids.map(|id| (id, text_of(&self.entries, id)))
    }

    /// Visits the terms that match, in order.
    pub fn each_match(
        &self,
        pattern: &Pattern,
        effort: &Effort,
        mut visit: impl FnMut(TermId, &[u8]) -> Result,
    ) -> Result {
        const STEPS_PER_TEST: usize = 4;
        let (mut matcher, mut terms) = (pattern.matcher(), self.from(pattern.start()));
        while let Some((id, text)) = terms.next().filter(|it| it.1.starts_with(pattern.start())) {
            effort.spend(STEPS_PER_TEST + text.len() / 4)?;
            match matcher.test(text) {
                Verdict::Match => visit(id, text)?,
                Verdict::Miss => {}
                Verdict::DeadEnd(len) => {
                    // On to the first text that does not start in the same way.
                    let Some(at) = text[..len].iter().rposition(|&byte| byte < u8::MAX) else {
                        break;
                    };
                    terms = self.from(&[&text[..at], &[text[at] + 1]].concat());
                }
            }
        }
        Ok(())
    }

    /// How many postings [`Dictionary::postings`] would have to rewrite.
    pub fn stale_len(&self, id: TermId) -> usize {
        let entry = &self.entries[id as usize];
        if entry.parity == self.parity { 0 } else { entry.postings.len() }
    }

    pub fn postings(&self, id: TermId) -> Cow<'_, Postings> {
        let Entry { postings, parity, .. } = &self.entries[id as usize];
        match &self.sweep {
            Some(sweep) if *parity != self.parity => {
                Cow::Owned(postings.renumbered(&sweep.renumbering).0)
            }
            _ => Cow::Borrowed(postings),
        }
    }

    #[inline]
    pub fn find_or_add(&mut self, text: &[u8]) -> TermId {
        self.find(text).unwrap_or_else(|| self.add(text))
    }

    fn add(&mut self, text: &[u8]) -> TermId {
        let id = self.entries.len() as TermId;
        self.lookup.insert(text, id);
        self.order.insert(id, |&other| text_of(&self.entries, other) < text);
        let postings = Postings::new(text);
        self.posting_bytes += postings.heap_bytes();
        super::make_room(&mut self.entries);
        self.entries.push(Entry { postings, stem: UNKNOWN, parity: self.parity });
        id
    }

    /// What [`Dictionary::note_stem`] was told, which spares stemming a word each time it is met.
    #[inline]
    pub fn known_stem(&self, id: TermId) -> Option<TermId> {
        Some(self.entries[id as usize].stem).filter(|&it| it != UNKNOWN && self.sweep.is_none())
    }

    pub fn note_stem(&mut self, id: TermId, stem: TermId) {
        if self.sweep.is_none() {
            self.entries[id as usize].stem = stem;
        }
    }

    #[inline]
    pub fn push(&mut self, id: TermId, doc: DocId, occurrence: Occurrence) {
        if self.sweep.is_some() {
            self.refresh(id);
        }
        self.edit(id, |postings| postings.push(doc, occurrence));
        self.positions.add(occurrence.positions);
    }

    #[inline]
    fn edit(&mut self, id: TermId, change: impl FnOnce(&mut Postings)) {
        let postings = &mut self.entries[id as usize].postings;
        self.posting_count -= postings.len();
        self.posting_bytes -= postings.heap_bytes();
        change(postings);
        self.posting_count += postings.len();
        self.posting_bytes += postings.heap_bytes();
    }

    fn refresh(&mut self, id: TermId) {
        let entry = &mut self.entries[id as usize];
        let Some(sweep) = self.sweep.as_ref().filter(|_| entry.parity != self.parity) else {
            return;
        };
        (entry.parity, entry.stem) = (self.parity, UNKNOWN);
        let (fresh, dropped) = entry.postings.renumbered(&sweep.renumbering);
        self.edit(id, |postings| *postings = fresh);
        self.positions.count -= dropped.count;
        self.positions.bytes -= dropped.bytes;
    }

    /// The last sweep must be over. Returns the budget that this one will take in all.
    pub fn begin_sweep(&mut self, renumbering: &Arc<Renumbering>) -> usize {
        debug_assert!(self.sweep.is_none());
        self.parity = !self.parity;
        self.sweep = Some(Sweep { renumbering: renumbering.clone(), left: self.entries.len() });
        self.posting_count + POSTINGS_PER_VISIT * self.entries.len()
    }

    /// Goes on until it has read `budget` postings, which it counts down. Says whether it is over.
    pub fn sweep(&mut self, budget: &mut usize) -> bool {
        while let Some(sweep) = &mut self.sweep {
            if sweep.left == 0 {
                self.sweep = None;
                self.entries.shrink_to_fit();
            } else if *budget == 0 {
                return false;
            } else {
                sweep.left -= 1;
                let at = sweep.left;
                *budget =
                    budget.saturating_sub(POSTINGS_PER_VISIT + self.entries[at].postings.len());
                self.refresh(at as TermId);
                if self.entries[at].postings.len() == 0 {
                    self.remove(at as TermId);
                }
            }
        }
        true
    }

    /// The last entry takes its place.
    fn remove(&mut self, id: TermId) {
        let (entries, last) = (&self.entries, self.entries.len() as TermId - 1);
        let (text, last_text) = (text_of(entries, id), text_of(entries, last));
        self.lookup.remove(text, id);
        self.order.remove(|&other| text_of(entries, other) < text);
        if last != id {
            self.lookup.remove(last_text, last);
            self.lookup.insert(last_text, id);
            self.order.replace(id, |&other| text_of(entries, other) < last_text);
        }
        self.posting_bytes -= self.entries.swap_remove(id as usize).postings.heap_bytes();
    }

    /// Frees an entry at each step, and gives the bytes that it had.
    pub fn into_pieces(self) -> impl Iterator<Item = usize> {
        self.entries.into_iter().map(|entry| entry.postings.heap_bytes())
    }
}
