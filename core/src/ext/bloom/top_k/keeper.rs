//! Gong and others' HeavyKeeper (2018), which finds the most frequent items.
//!
//! The one table is `depth` rows of `width` buckets. A bucket is a fingerprint and a count, of four
//! little-endian bytes each, and an item has one in each row. Where another item holds it, each
//! arrival takes one from the count with a chance of `decay ^ count`, and at zero takes it over.
//! The `k` leaders lie in a heap, with the least at its root.
//!
//! The chances come from a hash of how many have been drawn, which is part of the value. So a log
//! or a replica that is given the same items decays the same buckets.

use std::sync::Arc;

use super::{KIND, stored};
use crate::ext::bloom::murmur::{cells, hash32, hash64a};
use crate::ext::bloom::sketch::{Head, NoRoom, Sketch, Tables, ensure_room};
use crate::ext::bloom::stored::Field;
use crate::keyspace::values::extension::Kind;
use crate::types::allocation::footprint;

const FINGERPRINT_SEED: u32 = 1919;
const BUCKET_BYTES: usize = 8;
/// Within a bucket.
const COUNT_AT: usize = 4;
/// The two counts of an `Arc`.
const SHARING_BYTES: usize = 2 * size_of::<usize>();

pub type TopK = Sketch<Keeper>;

#[derive(Clone, Default)]
pub struct Leader {
    pub fingerprint: u32,
    pub count: u32,
    /// `None` while the place is free.
    pub item: Option<Arc<[u8]>>,
}

impl Leader {
    pub fn item_bytes(&self) -> usize {
        self.item.as_ref().map_or(0, |item| footprint(SHARING_BYTES + item.len()))
    }
}

#[derive(Clone)]
pub struct Keeper {
    /// The width and the depth.
    pub shape: (u32, u32),
    pub decay: f64,
    pub draws: u32,
    /// A frozen sketch shares it until it changes.
    pub heap: Arc<Vec<Leader>>,
    pub item_bytes: usize,
}

impl Head for Keeper {
    fn kind(&self) -> &'static Kind {
        &KIND
    }

    fn heap_bytes(&self) -> usize {
        let heap = footprint(self.heap.len() * size_of::<Leader>());
        footprint(SHARING_BYTES + size_of::<Vec<Leader>>()) + heap + self.item_bytes
    }

    fn fields(&self) -> Vec<Field> {
        stored::fields(self)
    }
}

pub fn table_bytes((width, depth): (u32, u32)) -> u64 {
    (u64::from(width) * u64::from(depth)).saturating_mul(BUCKET_BYTES as u64)
}

pub fn is_decay(decay: f64) -> bool {
    0.0 < decay && decay <= 1.0
}

impl Keeper {
    fn place_of(&self, item: &[u8], fingerprint: u32) -> Option<usize> {
        self.heap
            .iter()
            .rposition(|it| it.fingerprint == fingerprint && it.item.as_deref() == Some(item))
    }

    /// Wears down another item's `count` with some `arrivals`. Returns what is left of both, where
    /// the arrival that empties the bucket is left, to be its first.
    fn wear(&mut self, mut count: u32, mut arrivals: u32, fingerprint: u32) -> (u32, u32) {
        while arrivals > 0 {
            self.draws = self.draws.wrapping_add(1);
            let bits = hash64a(&self.draws.to_le_bytes(), fingerprint.into());
            let (draw, chance) =
                ((bits >> 11) as f64 / (1_u64 << 53) as f64, power(self.decay, count));
            // One draw gives the number of arrivals that fail before the next that does not.
            let misses = match arrivals {
                _ if draw < chance => 0,
                1 => 1,
                _ => ((libm::log1p(-draw) / libm::log1p(-chance)) as u32).max(1),
            };
            if misses >= arrivals {
                break;
            } else if count == 1 {
                return (0, arrivals - misses);
            }
            (count, arrivals) = (count - 1, arrivals - misses - 1);
        }
        (count, 0)
    }

    /// Puts a leader in a place, and lets it sink. Ties fall as in RedisBloom, so that the same
    /// leader is the next to go: it passes an equal only on its first step.
    fn seat(&mut self, mut at: usize, leader: Leader) -> Leader {
        let (heap, start, count) = (Arc::make_mut(&mut self.heap), at, leader.count);
        self.item_bytes = self.item_bytes + leader.item_bytes() - heap[at].item_bytes();
        let old = std::mem::replace(&mut heap[at], leader);
        while let Some(child) = (2 * at + 1..heap.len()).take(2).min_by_key(|&it| heap[it].count)
            && (heap[child].count < count || heap[child].count == count && at == start)
        {
            heap.swap(at, child);
            at = child;
        }
        old
    }
}

/// By squaring, which gives the same result on every host.
fn power(mut base: f64, mut exponent: u32) -> f64 {
    let mut product = 1.0;
    // What is smaller than any draw is not worth the slow arithmetic near zero.
    while exponent > 0 && base > 1e-30 {
        product *= if exponent & 1 == 1 { base } else { 1.0 };
        (base, exponent) = (base * base, exponent >> 1);
    }
    if exponent == 0 { product } else { 0.0 }
}

impl TopK {
    pub fn new(k: u32, shape: (u32, u32), decay: f64, room: usize) -> Result<Self, NoRoom> {
        let heap_bytes = u64::from(k) * size_of::<Leader>() as u64;
        ensure_room(0, table_bytes(shape).saturating_add(heap_bytes), room)?;
        let mut heap = Vec::new();
        heap.try_reserve_exact(k as usize).map_err(|_| NoRoom::TooLarge)?;
        heap.resize(k as usize, Leader::default());
        let head = Keeper { shape, decay, draws: 0, heap: heap.into(), item_bytes: 0 };
        Ok(Self { head, tables: Tables::new(table_bytes(shape), room)? })
    }

    pub fn is_leader(&self, item: &[u8]) -> bool {
        self.head.place_of(item, hash32(item, FINGERPRINT_SEED)).is_some()
    }

    /// For a leader, buckets that have fallen below the least leader do not count.
    pub fn count(&self, item: &[u8]) -> u32 {
        let fingerprint = hash32(item, FINGERPRINT_SEED);
        let own = cells(item, self.head.shape, BUCKET_BYTES)
            .filter(|&at| self.tables.word(at) == fingerprint);
        let most = own.map(|at| self.tables.word(at + COUNT_AT)).fold(0, u32::max);
        if most < self.head.heap[0].count && self.is_leader(item) { 0 } else { most }
    }

    /// Returns the leader that the item has displaced.
    pub fn add(&mut self, item: &[u8], arrivals: u32) -> Option<Arc<[u8]>> {
        let (fingerprint, mut most) = (hash32(item, FINGERPRINT_SEED), 0);
        for at in cells(item, self.head.shape, BUCKET_BYTES) {
            let count = self.tables.word(at + COUNT_AT);
            let (theirs, ours) = match count == 0 || self.tables.word(at) == fingerprint {
                true => (0, count.saturating_add(arrivals)),
                false => self.head.wear(count, arrivals, fingerprint),
            };
            if theirs == 0 {
                self.tables.set_word(at, fingerprint);
            }
            self.tables.set_word(at + COUNT_AT, theirs + ours);
            most = most.max(ours);
        }
        if most < self.head.heap[0].count {
            return None;
        }
        let place = self.head.place_of(item, fingerprint);
        let item = place.map_or_else(|| Some(item.into()), |at| self.head.heap[at].item.clone());
        let old = self.head.seat(place.unwrap_or(0), Leader { fingerprint, count: most, item });
        old.item.filter(|_| place.is_none())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_most_frequent_items() {
        let (mut rng, mut sketch) =
            (fastrand::Rng::with_seed(1), TopK::new(5, (50, 4), 0.9, usize::MAX).unwrap());
        for _ in 0..20_000 {
            let item = if rng.u8(..4) == 0 { rng.u32(..5) } else { rng.u32(5..5_000) };
            sketch.add(&item.to_le_bytes(), 1);
        }
        for item in (0..5_u32).map(u32::to_le_bytes) {
            assert!(sketch.is_leader(&item) && (850..1_100).contains(&sketch.count(&item)));
        }
        assert_eq!(
            sketch.head.item_bytes,
            sketch.head.heap.iter().map(Leader::item_bytes).sum::<usize>()
        );
    }

    #[test]
    fn many_arrivals_at_once_wear_as_much_as_one_at_a_time() {
        let mut keeper = TopK::new(1, (1, 1), 0.9, usize::MAX).unwrap().head;
        let together: u32 = (0..1_000).map(|_| keeper.wear(30, 100, 7).0).sum();
        let mut one_by_one = |_| (0..100).fold(30, |count, _| keeper.wear(count, 1, 7).0);
        let apart: u32 = (0..1_000).map(&mut one_by_one).sum();
        assert!(together.abs_diff(apart) < 400 && apart < 26_000, "{together} and {apart}");
    }
}
