//! The documents of an index, by id and by key.
//!
//! A document that is removed or rewritten leaves a gap, since postings still name its id. Gaps close
//! when the index renumbers. What scoring reads lies apart, in eight bytes for each id.

use ahash::RandomState;

use super::lookup::Lookup;
use super::make_room;
use super::ordered::Ordered;
use super::renumbering::Renumbering;
use crate::DocId;

#[derive(Clone, Copy)]
pub struct Norms {
    /// The weighted number of its words. A gap has `GAP`.
    pub length: u32,
    pub score: f32,
}

const GAP: u32 = u32::MAX;

#[derive(Default)]
pub struct Details {
    /// The key, and then the payload.
    bytes: Box<[u8]>,
    key_len: u32,
    /// The frequency of its commonest term.
    pub max_frequency: u32,
    /// A hash of all that was indexed, to tell when a write has changed none of it.
    fingerprint: [u8; 7],
    /// The logarithm of its *bulk*, which is about how many entries it has in the lists of ids.
    bulk_log: u8,
    /// When the key or one of its fields expires, or zero.
    deadline_ms: u64,
}

pub struct Documents {
    norms: Vec<Norms>,
    details: Vec<Details>,
    lookup: Lookup,
    deadlines: Ordered<(u64, DocId)>,
    len: usize,
    total_length: u64,
    /// Of the documents that are there.
    pub bulk: u64,
    /// Of those that have left the gaps.
    pub gap_bulk: u64,
    key_bytes: usize,
}

impl Details {
    pub fn new(key: &[u8], payload: &[u8], max_frequency: u32, hash: u64, bulk: usize) -> Self {
        let (bytes, key_len) = ([key, payload].concat().into(), key.len() as u32);
        let ([fingerprint @ .., _], bulk_log) = (hash.to_le_bytes(), bulk.max(1).ilog2() as u8);
        Self { bytes, key_len, max_frequency, fingerprint, bulk_log, deadline_ms: 0 }
    }

    pub fn has_fingerprint(&self, hash: u64) -> bool {
        hash.to_le_bytes().starts_with(&self.fingerprint)
    }

    fn bulk(&self) -> u64 {
        1 << self.bulk_log
    }

    pub fn key(&self) -> &[u8] {
        &self.bytes[..self.key_len as usize]
    }

    pub fn payload(&self) -> &[u8] {
        &self.bytes[self.key_len as usize..]
    }

    fn heap_bytes(&self) -> usize {
        self.bytes.len().next_multiple_of(8)
    }
}

impl Documents {
    pub fn new(hasher: &RandomState) -> Self {
        Self {
            norms: Vec::new(),
            details: Vec::new(),
            lookup: Lookup::new(hasher),
            deadlines: Ordered::default(),
            len: 0,
            total_length: 0,
            bulk: 0,
            gap_bulk: 0,
            key_bytes: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// The id that the next document gets.
    #[inline]
    pub fn end(&self) -> DocId {
        self.norms.len() as DocId
    }

    pub fn mean_length(&self) -> f64 {
        self.total_length as f64 / self.len.max(1) as f64
    }

    #[inline]
    pub fn has(&self, doc: DocId) -> bool {
        self.norms[doc as usize].length != GAP
    }

    #[inline]
    pub fn norms(&self, doc: DocId) -> Norms {
        self.norms[doc as usize]
    }

    #[inline]
    pub fn details(&self, doc: DocId) -> &Details {
        &self.details[doc as usize]
    }

    pub fn find(&self, key: &[u8]) -> Option<DocId> {
        self.lookup.get(key, |doc| self.details(doc).key())
    }

    /// Its key must be new.
    pub fn push(&mut self, mut norms: Norms, details: Details) {
        norms.length = norms.length.min(GAP - 1);
        self.lookup.insert(details.key(), self.end());
        self.len += 1;
        self.bulk += details.bulk();
        self.total_length += u64::from(norms.length);
        self.key_bytes += details.heap_bytes();
        make_room(&mut self.norms);
        make_room(&mut self.details);
        self.norms.push(norms);
        self.details.push(details);
    }

    pub fn remove(&mut self, doc: DocId) {
        self.set_deadline(doc, None);
        let details = std::mem::take(&mut self.details[doc as usize]);
        self.lookup.remove(details.key(), doc);
        self.len -= 1;
        self.bulk -= details.bulk();
        self.gap_bulk += details.bulk();
        self.total_length -= u64::from(self.norms(doc).length);
        self.key_bytes -= details.heap_bytes();
        self.norms[doc as usize].length = GAP;
    }

    pub fn set_deadline(&mut self, doc: DocId, deadline_ms: Option<u64>) {
        let new = deadline_ms.map_or(0, |ms| ms.max(1));
        let old = std::mem::replace(&mut self.details[doc as usize].deadline_ms, new);
        if old != new && old != 0 {
            self.deadlines.remove(|&other| other < (old, doc));
        }
        if old != new && new != 0 {
            self.deadlines.insert((new, doc), |&other| other < (new, doc));
        }
    }

    /// The earliest deadline, and whose it is.
    pub fn first_deadline(&self) -> Option<(u64, DocId)> {
        self.deadlines.first()
    }

    /// Closes the gaps.
    pub fn renumber(&mut self) -> Renumbering {
        let renumbering = Renumbering::new(self.norms.iter().map(|norms| norms.length != GAP));
        self.gap_bulk = 0;
        renumbering.apply(&mut self.norms);
        renumbering.apply(&mut self.details);
        self.lookup.move_all(|doc| renumbering.get(doc).expect("a gap has no key"));
        self.deadlines.rewrite(|(ms, doc)| Some((ms, renumbering.get(doc)?)));
        renumbering
    }

    pub fn lookup_bytes(&self) -> usize {
        self.lookup.heap_bytes()
    }

    pub fn table_bytes(&self) -> usize {
        let lists = self.norms.capacity() * size_of::<Norms>()
            + self.details.capacity() * size_of::<Details>();
        lists + self.key_bytes + self.deadlines.heap_bytes()
    }

    /// Frees a document at each step, and gives the bytes that it had.
    pub fn into_pieces(self) -> impl Iterator<Item = usize> {
        self.details.into_iter().map(|details| details.heap_bytes())
    }
}
