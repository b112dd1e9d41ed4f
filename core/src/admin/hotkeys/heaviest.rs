//! The heaviest keys of a stream of weighed keys, in bounded memory.
//!
//! Each tracked key has the weight that it was seen with since it came in, and a *head start*: the
//! most that any key which had been dropped by then could have had. Their sum bounds its true weight
//! from above. When the table is full, the half with the lowest sums is dropped. So a key that has more
//! than its share of the table is never lost, and a reported weight is never more than the truth. It
//! is the truth for a key that was never dropped.

use std::cmp::Reverse;

use crate::types::hasher::{Hasher, SeededMap};
use crate::types::sorting::Sorting;

const MAX_KEYS: usize = 8192;
const MAX_KEY_BYTES: usize = 4 << 20;

pub struct Heaviest {
    tallies: SeededMap<Box<[u8]>, Tally>,
    key_bytes: usize,
    head_start: u64,
}

struct Tally {
    weight: u64,
    head_start: u64,
}

impl Heaviest {
    pub fn new(hasher: &Hasher) -> Self {
        Self { tallies: hasher.map(), key_bytes: 0, head_start: 0 }
    }

    pub fn add(&mut self, key: &[u8], weight: u64) {
        if let Some(tally) = self.tallies.get_mut(key) {
            tally.weight += weight;
            return;
        }
        if self.tallies.len() == MAX_KEYS || self.key_bytes > MAX_KEY_BYTES {
            self.drop_lighter_half();
        }
        self.key_bytes += key.len();
        self.tallies.insert(key.into(), Tally { weight, head_start: self.head_start });
    }

    #[cold]
    fn drop_lighter_half(&mut self) {
        let bound = |tally: &Tally| tally.weight + tally.head_start;
        let mut bounds: Vec<_> = self.tallies.values().map(bound).collect();
        let middle = (bounds.len() - 1) / 2;
        let median = *bounds.select_nth_unstable(middle).1;
        self.tallies.retain(|_, tally| bound(tally) > median);
        self.key_bytes = self.tallies.keys().map(|key| key.len()).sum();
        self.head_start = self.head_start.max(median);
    }

    /// The heaviest first.
    pub fn top(&self, count: usize) -> Vec<(&[u8], u64)> {
        let mut all: Vec<_> = self.tallies.iter().map(|(key, it)| (&**key, it.weight)).collect();
        all.sort_seldom_by_key(|&(key, weight)| (Reverse(weight), key));
        all.truncate(count);
        all
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn it_finds_the_heavy_keys_among_many_light_ones_and_overstates_none() {
        let (mut rng, mut truth) = (fastrand::Rng::with_seed(1), BTreeMap::<_, u64>::new());
        let mut heaviest = Heaviest::new(&Hasher::new([1, 2, 3, 4]));
        for round in 0..100_000 {
            // Keys 0 to 4 are hot from the start, and 5 to 9 only once the table has overflowed.
            let hot = if round < 50_000 { 5 } else { 10 };
            let key = if rng.u8(..50) == 0 { rng.u32(..hot) } else { rng.u32(10..) }.to_be_bytes();
            let weight = rng.u64(1..100);
            heaviest.add(&key, weight);
            *truth.entry(key).or_default() += weight;
            assert!(heaviest.tallies.len() <= MAX_KEYS);
        }
        assert!(heaviest.head_start > 0);
        for (key, weight) in heaviest.top(10) {
            assert!(key < &10u32.to_be_bytes()[..]);
            assert!((truth[key] * 95 / 100..=truth[key]).contains(&weight));
        }
        assert!(heaviest.top(MAX_KEYS).iter().all(|&(key, weight)| weight <= truth[key]));
    }

    #[test]
    fn long_keys_take_bounded_memory() {
        let mut heaviest = Heaviest::new(&Hasher::new([1, 2, 3, 4]));
        for byte in 0..40 {
            heaviest.add(&vec![byte; 1 << 20], byte.into());
            assert!(heaviest.key_bytes <= MAX_KEY_BYTES + (1 << 20));
        }
    }
}
