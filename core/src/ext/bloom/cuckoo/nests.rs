//! A cuckoo filter: Fan, Andersen, Kaminsky and Mitzenmacher's "Practically Better Than Bloom" (2014).
//!
//! A table is a power of two of buckets, each with `bucket_size` slots of one byte. A slot holds 0
//! or an item's fingerprint, which may lie in either of two buckets of any table:
//!
//! ```text
//! hash        = MurmurHash64A(item, 0)
//! fingerprint = hash mod 255 + 1
//! buckets     = hash and hash ^ fingerprint * 0x5bd1e995, both mod the table's buckets
//! ```
//!
//! No table is smaller than the one before, so a fingerprint can move to an earlier table without
//! its item. Nothing is left to chance, and each choice of a slot is the one that RedisBloom makes:
//! a replica must be full just when its primary is.

use std::ops::Range;

use super::{KIND, stored};
use crate::ext::bloom::murmur::{MULTIPLIER, hash64a};
use crate::ext::bloom::sketch::{Head, NoRoom, Sketch, Tables};
use crate::ext::bloom::stored::Field;
use crate::keyspace::values::extension::Kind;

const VACANT: u8 = 0;
/// RedisBloom counts them in 16 bits.
pub const MAX_TABLES: u64 = u16::MAX as u64;

pub type Cuckoo = Sketch<Nests>;

#[derive(Clone, Copy)]
pub struct Plan {
    /// At least twice `bucket_size`.
    pub capacity: u64,
    pub bucket_size: u64,
    pub iterations: u64,
    pub expansion: u64,
}

#[derive(Clone, Copy)]
pub struct Nests {
    /// Of the first table.
    pub buckets: u64,
    pub bucket_size: u64,
    /// How many fingerprints an insertion may move.
    pub iterations: u64,
    /// Each table is this many times the last: a power of two, or 0 if there is only ever one.
    pub expansion: u64,
    pub tables: u64,
    pub items: u64,
    /// Since the filter was last compacted.
    pub deletions: u64,
}

impl Nests {
    /// Those of the table that has `depth` others before it.
    pub fn buckets_at(&self, depth: usize) -> u64 {
        self.buckets.saturating_mul(self.expansion.saturating_pow(depth as u32))
    }

    pub fn bytes_at(&self, depth: usize) -> u64 {
        self.buckets_at(depth).saturating_mul(self.bucket_size)
    }
}

impl Head for Nests {
    fn kind(&self) -> &'static Kind {
        &KIND
    }

    fn fields(&self) -> Vec<Field> {
        stored::fields(self)
    }
}

/// An item, as far as a filter can tell it from others.
#[derive(Clone, Copy)]
pub struct Egg {
    fingerprint: u8,
    /// Its low bits are one of the two buckets.
    hash: u64,
}

impl Egg {
    pub fn of(item: &[u8]) -> Self {
        let hash = hash64a(item, 0);
        Self { fingerprint: (hash % 255) as u8 + 1, hash }
    }

    fn in_other_bucket(self) -> Self {
        Self { hash: self.hash ^ (u64::from(self.fingerprint) * u64::from(MULTIPLIER)), ..self }
    }
}

/// A table's number, and an offset in it.
pub type Slot = (usize, usize);

impl Cuckoo {
    pub fn new(plan: Plan, room: usize) -> Result<Self, NoRoom> {
        let Plan { capacity, bucket_size, iterations, expansion } = plan;
        let head = Nests {
            buckets: (capacity / bucket_size).next_power_of_two(),
            bucket_size,
            iterations,
            expansion: if expansion == 0 { 0 } else { expansion.next_power_of_two() },
            tables: 1,
            items: 0,
            deletions: 0,
        };
        Ok(Self { head, tables: Tables::new(head.bytes_at(0), room)? })
    }

    fn bucket(&self, table: usize, egg: Egg) -> Range<usize> {
        let start = (egg.hash & (self.head.buckets_at(table) - 1)) * self.head.bucket_size;
        start as usize..(start + self.head.bucket_size) as usize
    }

    /// The slots of an item's two buckets that hold `byte`.
    fn slots(&self, table: usize, egg: Egg, byte: u8) -> impl Iterator<Item = Slot> {
        let both = self.bucket(table, egg).chain(self.bucket(table, egg.in_other_bucket()));
        let bytes = &self.tables.all[table][..];
        both.filter(move |&at| bytes[at] == byte).map(move |at| (table, at))
    }

    /// The first such slot of the newest table that has one.
    fn newest(&self, egg: Egg, byte: u8) -> Option<Slot> {
        (0..self.tables.all.len()).rev().find_map(|table| self.slots(table, egg, byte).next())
    }

    /// Where the item is, if it may have been inserted.
    pub fn find(&self, egg: Egg) -> Option<Slot> {
        self.newest(egg, egg.fingerprint)
    }

    pub fn count(&self, egg: Egg) -> usize {
        (0..self.tables.all.len()).map(|at| self.slots(at, egg, egg.fingerprint).count()).sum()
    }

    fn replace(&mut self, (table, at): Slot, byte: u8) -> u8 {
        let old = self.tables.all[table][at];
        self.tables.write(table, at, &[byte]);
        old
    }

    /// A new table may take up to `room` bytes. A failure leaves the filter as it was.
    pub fn insert(&mut self, egg: Egg, room: usize) -> Result<(), NoRoom> {
        if let Some(slot) = self.newest(egg, VACANT) {
            self.replace(slot, egg.fingerprint);
        } else if !self.push_in(egg) {
            if self.head.expansion == 0 || self.head.tables == MAX_TABLES {
                return Err(NoRoom::Full);
            }
            let table = self.tables.allocate(self.head.bytes_at(self.tables.all.len()), room)?;
            self.tables.push(table);
            self.head.tables += 1;
            return self.insert(egg, 0);
        }
        self.head.items = self.head.items.wrapping_add(1);
        Ok(())
    }

    /// Makes room in the last table, by sending one fingerprint after another to its other bucket.
    fn push_in(&mut self, mut egg: Egg) -> bool {
        let (table, mut path) = (self.tables.all.len() - 1, Vec::new());
        for turn in 0..self.head.iterations {
            let slot =
                (table, self.bucket(table, egg).start + (turn % self.head.bucket_size) as usize);
            egg = Egg { fingerprint: self.replace(slot, egg.fingerprint), ..egg }.in_other_bucket();
            path.push((slot, egg.fingerprint));
            if let Some(at) =
                self.bucket(table, egg).find(|&at| self.tables.all[table][at] == VACANT)
            {
                self.replace((table, at), egg.fingerprint);
                return true;
            }
        }
        path.into_iter().rev().for_each(|(slot, fingerprint)| _ = self.replace(slot, fingerprint));
        false
    }

    /// Takes what [`Cuckoo::find`] has found.
    pub fn remove(&mut self, slot: Slot) {
        self.replace(slot, VACANT);
        self.head.items = self.head.items.saturating_sub(1);
        self.head.deletions = self.head.deletions.saturating_add(1);
        if self.head.tables > 1 && self.head.deletions as f64 > self.head.items as f64 * 0.1 {
            self.compact(false);
        }
    }

    /// Moves fingerprints to earlier tables, and drops the tables at the end that this empties.
    /// Unless it `goes_on`, it stops after the first table that stays.
    pub fn compact(&mut self, goes_on: bool) {
        for table in (1..self.tables.all.len()).rev() {
            if self.drain(table) && table + 1 == self.tables.all.len() {
                self.tables.pop();
                self.head.tables -= 1;
            } else if !goes_on {
                break;
            }
        }
        self.head.deletions = 0;
    }

    /// Says whether the table is now empty.
    fn drain(&mut self, table: usize) -> bool {
        let mut is_empty = true;
        for at in 0..self.tables.all[table].len() {
            let fingerprint = self.tables.all[table][at];
            if fingerprint == VACANT {
                continue;
            }
            let egg = Egg { fingerprint, hash: at as u64 / self.head.bucket_size };
            match (0..table).find_map(|earlier| self.slots(earlier, egg, VACANT).next()) {
                Some(slot) => {
                    self.replace(slot, fingerprint);
                    self.replace((table, at), VACANT);
                }
                None => is_empty = false,
            }
        }
        is_empty
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    #[test]
    fn keeps_each_item_until_it_is_removed() {
        let mut rng = Rng::with_seed(1);
        for (bucket_size, expansion) in [(1, 0), (4, 0), (1, 1), (2, 1), (3, 1)] {
            let plan = Plan { capacity: 64, bucket_size, iterations: 20, expansion };
            let (mut filter, mut model) = (Cuckoo::new(plan, usize::MAX).unwrap(), Vec::new());
            for step in 0..2_000 {
                if rng.u32(..2_000) >= step || model.is_empty() {
                    let egg = Egg::of(&rng.u16(..500).to_le_bytes());
                    model.extend(filter.insert(egg, usize::MAX).ok().map(|()| egg));
                } else {
                    let egg = model.swap_remove(rng.usize(..model.len()));
                    filter.remove(filter.find(egg).unwrap());
                }
                let held = filter.tables.all.iter().flat_map(|table| table.iter());
                assert_eq!(held.filter(|&&byte| byte != VACANT).count(), model.len());
                assert_eq!(filter.head.items, model.len() as u64);
            }
            model.into_iter().for_each(|egg| filter.remove(filter.find(egg).unwrap()));
            assert_eq!(filter.tables.all.len(), 1);
        }
    }
}
