//! A vector set as the value of a key.

use std::sync::Arc;

use ruddle_vector::{Encoding, Metric, Space};

use super::set::{DEFAULT_DEGREE, VectorSet};
use super::{KIND, stored};
use crate::keyspace::Entry;
use crate::keyspace::values::extension::{ModuleOut, Still, Value};
use crate::keyspace::values::{Editor, LargeValue, Record, ValueType, View};
use crate::text::IntText;
use crate::types::allocation::Pieces;
use crate::types::digest::Digest;

#[derive(Clone)]
pub struct Held {
    set: VectorSet,
    /// Counts the value and its frozen forms, of which only the last has much to free.
    holders: Arc<()>,
}

impl From<VectorSet> for Held {
    fn from(set: VectorSet) -> Self {
        Self { set, holders: Arc::default() }
    }
}

impl LargeValue for Held {
    fn heap_bytes(&self) -> usize {
        self.set.heap_bytes()
    }

    fn is_spent(&self) -> bool {
        self.set.len() == 0
    }
}

impl Value for Held {
    fn allows_copy(&self) -> bool {
        false
    }

    fn duplicate(&self) -> Box<dyn Value> {
        Box::new(Self::from(self.set.clone()))
    }

    fn freeze(&mut self) -> Box<dyn Still> {
        Box::new(StillSet { held: self.clone(), progress: stored::Progress::default() })
    }

    fn save(&self, out: &mut dyn ModuleOut) {
        let mut progress = stored::Progress::default();
        while !progress.save_more(&self.set, out) {}
    }

    fn is_slow_to_free(&self) -> bool {
        self.set.len() > 64 && Arc::strong_count(&self.holders) == 1
    }

    fn into_pieces(self: Box<Self>) -> Box<dyn Pieces> {
        Box::new(self.set.into_pieces())
    }
}

struct StillSet {
    held: Held,
    progress: stored::Progress,
}

impl Still for StillSet {
    fn save_more(&mut self, out: &mut dyn ModuleOut) -> bool {
        self.progress.save_more(&self.held.set, out)
    }

    fn thaw(self: Box<Self>) -> Box<dyn Value> {
        Box::new(self.held)
    }

    fn into_remains(self: Box<Self>) -> Option<Box<dyn Value>> {
        self.held.is_slow_to_free().then(|| self.thaw())
    }
}

/// As Redis's, which leaves the graph out.
pub fn digest(Held { set, .. }: &Held) -> Digest {
    let mut digest = Digest::default();
    let mut include = |parts: &[&[u8]]| digest.include(Digest::of_chain(parts).bytes());
    include(&[&IntText::new(set.len()), &IntText::new(set.space().dimensions())]);
    for slot in 0..set.len() as u32 {
        let (bytes, name) =
            (set.space().pack(&set.graph.vectors().get(slot)), set.names.name(slot));
        match set.names.attributes(slot) {
            Some(attributes) => include(&[&bytes, name, attributes]),
            None => include(&[&bytes, name]),
        }
    }
    digest
}

impl<'a> View<'a> for &'a VectorSet {
    const TYPE: ValueType = ValueType::Extension(&KIND);

    fn new(record: &'a Record) -> Self {
        &record.extension::<Held>().set
    }
}

pub struct VectorSetMut<'a> {
    pub entry: Entry<'a>,
}

impl<'a> Editor<'a> for VectorSetMut<'a> {
    const TYPE: ValueType = ValueType::Extension(&KIND);

    fn new(entry: Entry<'a>) -> Self {
        Self { entry }
    }

    /// The first element replaces it with a set of its own shape.
    fn empty(key: &[u8]) -> Record {
        let space = Space::new(1, Encoding::Byte, Metric::Cosine).expect("one is allowed");
        let held = Held::from(VectorSet::new(space, DEFAULT_DEGREE, None));
        Record::of_extension(key, &KIND, Box::new(held))
    }
}

impl VectorSetMut<'_> {
    pub fn get(&self) -> &VectorSet {
        View::new(self.entry.record())
    }

    /// This counts as a change.
    pub fn get_mut(&mut self) -> &mut VectorSet {
        &mut self.entry.record_mut().extension_mut::<Held>().set
    }
}
