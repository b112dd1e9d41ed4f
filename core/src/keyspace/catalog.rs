//! The keys of a database by their labels, for the types whose values have any.
//!
//! Such a value carries a [`Card`]. Whenever its record is counted, the card is filed if it is new,
//! has new labels or is under a new key. It is withdrawn when the record is removed or overwritten. So
//! the catalog is exact, but for keys that are past their deadline and not yet removed.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::values::{Large, Record};
use crate::types::allocation::footprint;

/// A name and a value.
pub type Label = [Box<[u8]>; 2];
pub type Labels = Arc<[Label]>;
/// The keys that have one label, each with all of its own.
pub type Listing = BTreeMap<Arc<[u8]>, Labels>;

/// A key's share of a node of a listing, which is two thirds full.
const ENTRY_BYTES: usize = 3 * size_of::<(Arc<[u8]>, Labels)>() / 2;

pub struct Card {
    key: Arc<[u8]>,
    labels: Labels,
    /// Kept, since it is asked for at each write.
    heap_bytes: usize,
    is_filed: bool,
}

#[derive(Default)]
pub struct Catalog {
    by_key: Listing,
    by_label: BTreeMap<Label, Listing>,
}

impl Card {
    pub fn new(labels: Labels) -> Self {
        let mut card = Self { key: Arc::default(), labels, heap_bytes: 0, is_filed: false };
        card.measure();
        card
    }

    /// That of its record.
    pub fn key(&self) -> &[u8] {
        &self.key
    }

    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    pub fn set_labels(&mut self, labels: Labels) {
        (self.labels, self.is_filed) = (labels, false);
        self.measure();
    }

    /// With its entries in the catalog.
    #[inline]
    pub fn heap_bytes(&self) -> usize {
        self.heap_bytes
    }

    fn measure(&mut self) {
        let words: usize = self.labels.iter().flatten().map(|word| footprint(word.len())).sum();
        let shared = [self.key.len(), size_of_val(&*self.labels)]
            .map(|len| footprint(len + 2 * size_of::<usize>()));
        self.heap_bytes = words + shared[0] + shared[1] + (self.labels.len() + 1) * ENTRY_BYTES;
    }
}

/// A copy is filed anew, wherever it is put.
impl Clone for Card {
    fn clone(&self) -> Self {
        Self { key: self.key.clone(), labels: self.labels.clone(), is_filed: false, ..*self }
    }
}

impl Catalog {
    pub fn with_label(&self, name: &[u8], value: &[u8]) -> Option<&Listing> {
        self.by_label.get(&[name.into(), value.into()])
    }

    /// For a record that is being counted.
    #[inline(always)]
    pub(super) fn note(&mut self, record: &mut Record) {
        if let Some(Large::Extension(_)) = record.as_boxed() {
            self.note_extension(record);
        }
    }

    #[inline(never)]
    fn note_extension(&mut self, record: &mut Record) {
        if card_of(record).is_some_and(|card| !card.is_filed) {
            let key = record.key().into();
            self.file(key, card_of(record).expect("it has just been seen"));
        }
    }

    /// For a record that is leaving, or whose value is about to be replaced.
    #[inline(always)]
    pub(super) fn forget(&mut self, record: &mut Record) {
        if !self.by_key.is_empty() {
            self.forget_any(record);
        }
    }

    #[inline(never)]
    fn forget_any(&mut self, record: &mut Record) {
        if let Some(card) = card_of(record) {
            card.is_filed = false;
            self.withdraw(record.key());
        }
    }

    fn file(&mut self, key: Arc<[u8]>, card: &mut Card) {
        self.withdraw(&key);
        for label in &*card.labels {
            self.by_label
                .entry(label.clone())
                .or_default()
                .insert(key.clone(), card.labels.clone());
        }
        self.by_key.insert(key.clone(), card.labels.clone());
        (card.key, card.is_filed) = (key, true);
        card.measure();
    }

    fn withdraw(&mut self, key: &[u8]) {
        for label in self.by_key.remove(key).iter().flat_map(|labels| labels.iter()) {
            let listing = self.by_label.get_mut(label);
            if listing.is_some_and(|listing| listing.remove(key).is_some() && listing.is_empty()) {
                self.by_label.remove(label);
            }
        }
    }
}

fn card_of(record: &mut Record) -> Option<&mut Card> {
    if let Some(Large::Extension(held)) = record.as_boxed_mut() { held.value.card() } else { None }
}
