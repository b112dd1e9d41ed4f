//! A set of hash slots.
//!
//! Slot `n` is bit `n % 128` of word `n / 128`, so the words in little-endian order are the bitmap
//! that the bus carries. `len` is always the number of bits that are set.

use std::fmt;
use std::ops::RangeInclusive;

use super::slots::{SLOT_COUNT, Slot, parse_slot};

const WORD_BITS: usize = u128::BITS as usize;
const WORDS: usize = SLOT_COUNT / WORD_BITS;
pub const BITMAP_BYTES: usize = SLOT_COUNT / 8;

#[derive(Clone, Debug, PartialEq)]
pub struct SlotSet {
    len: usize,
    words: Box<[u128; WORDS]>,
}

impl Default for SlotSet {
    fn default() -> Self {
        Self { len: 0, words: Box::new([0; WORDS]) }
    }
}

impl SlotSet {
    fn from_words(mut word: impl FnMut(usize) -> u128) -> Self {
        let mut set = Self::default();
        for at in 0..WORDS {
            set.words[at] = word(at);
            set.len += set.words[at].count_ones() as usize;
        }
        set
    }

    pub fn from_bitmap(bitmap: &[u8; BITMAP_BYTES]) -> Self {
        let (words, _) = bitmap.as_chunks();
        Self::from_words(|at| u128::from_le_bytes(words[at]))
    }

    /// Reads what [`Display`](fmt::Display) gives. No slot may come twice.
    pub fn parse(text: &str) -> Option<Self> {
        let mut set = Self::default();
        for range in text.split(' ') {
            let (first, last) = range.split_once('-')?;
            let mut range = parse_slot(first.as_bytes())?..=parse_slot(last.as_bytes())?;
            (!range.is_empty() && range.all(|slot| set.insert(slot))).then_some(())?;
        }
        Some(set)
    }

    pub fn write_bitmap(&self, out: &mut Vec<u8>) {
        let start = out.len();
        out.extend_from_slice(&[0; BITMAP_BYTES]);
        let (chunks, _) = out[start..].as_chunks_mut();
        for (chunk, word) in chunks.iter_mut().zip(&*self.words) {
            *chunk = word.to_le_bytes();
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    pub fn contains(&self, slot: Slot) -> bool {
        self.words[usize::from(slot) / WORD_BITS] >> (usize::from(slot) % WORD_BITS) & 1 != 0
    }

    /// False if it was there already.
    pub fn insert(&mut self, slot: Slot) -> bool {
        let is_new = !self.contains(slot);
        self.words[usize::from(slot) / WORD_BITS] |= 1 << (usize::from(slot) % WORD_BITS);
        self.len += usize::from(is_new);
        is_new
    }

    pub fn union(&self, other: &Self) -> Self {
        Self::from_words(|at| self.words[at] | other.words[at])
    }

    pub fn intersection(&self, other: &Self) -> Self {
        Self::from_words(|at| self.words[at] & other.words[at])
    }

    pub fn without(&self, other: &Self) -> Self {
        Self::from_words(|at| self.words[at] & !other.words[at])
    }

    pub fn covers(&self, other: &Self) -> bool {
        (0..WORDS).all(|at| other.words[at] & !self.words[at] == 0)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        !self.is_empty() && (0..WORDS).any(|at| self.words[at] & other.words[at] != 0)
    }

    /// The first slot from `from` on whose membership is as wanted.
    fn seek(&self, from: usize, is_member: bool) -> Option<usize> {
        let (mut at, mut mask) = (from / WORD_BITS, u128::MAX << (from % WORD_BITS));
        loop {
            let word = *self.words.get(at)?;
            let found = if is_member { word } else { !word } & mask;
            if found != 0 {
                return Some(at * WORD_BITS + found.trailing_zeros() as usize);
            }
            (at, mask) = (at + 1, u128::MAX);
        }
    }

    /// Its runs of neighbouring slots, in order.
    pub fn ranges(&self) -> impl Iterator<Item = RangeInclusive<Slot>> {
        let mut from = if self.is_empty() { SLOT_COUNT } else { 0 };
        std::iter::from_fn(move || {
            let first = self.seek(from, true)?;
            from = self.seek(first, false).unwrap_or(SLOT_COUNT);
            Some(first as Slot..=(from - 1) as Slot)
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = Slot> {
        self.ranges().flatten()
    }
}

/// As `0-5 9-9`.
impl fmt::Display for SlotSet {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let ranges = self.ranges().map(|range| format!("{}-{}", range.start(), range.end()));
        out.write_str(&ranges.collect::<Vec<_>>().join(" "))
    }
}

impl FromIterator<Slot> for SlotSet {
    fn from_iter<I: IntoIterator<Item = Slot>>(slots: I) -> Self {
        let mut set = Self::default();
        slots.into_iter().for_each(|slot| _ = set.insert(slot));
        set
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn it_agrees_with_a_plain_set() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut draw = || -> BTreeSet<Slot> {
            let starts = [0, 120, 16_300, rng.u16(..16_000), rng.u16(..16_000)];
            let runs = starts.map(|start| start..(start + rng.u16(..300)).min(16_384));
            runs.into_iter().flatten().collect()
        };
        for _ in 0..20 {
            let (left, right) = (draw(), draw());
            let (ours, other): (SlotSet, SlotSet) =
                (left.iter().copied().collect(), right.iter().copied().collect());
            assert!(ours.iter().eq(left.iter().copied()) && ours.len() == left.len());
            assert_eq!(ours.union(&other), (&left | &right).into_iter().collect());
            assert_eq!(ours.intersection(&other), (&left & &right).into_iter().collect());
            assert_eq!(ours.without(&other), (&left - &right).into_iter().collect());
            assert_eq!(ours.overlaps(&other), !left.is_disjoint(&right));
            assert_eq!(ours.covers(&other), left.is_superset(&right));
            assert_eq!(SlotSet::parse(&ours.to_string()).as_ref(), Some(&ours));
            assert!(ours.union(&other).covers(&other));
            assert!(!ours.without(&other).overlaps(&other));
        }
    }

    #[test]
    fn the_bitmap_has_the_lowest_slot_in_the_lowest_bit() {
        let (set, mut bitmap): (SlotSet, _) = ([0, 9, 16_383].into_iter().collect(), Vec::new());
        set.write_bitmap(&mut bitmap);
        assert_eq!((bitmap[0], bitmap[1], bitmap[2047]), (1, 2, 128));
        assert_eq!(SlotSet::from_bitmap(&bitmap.try_into().unwrap()), set);
    }
}
