//! The hash slots of a cluster: which one a key is in, and which keys one has.
//!
//! A cluster node's database puts a key's slot in the top bits of its hash, and its table has a part
//! for each value of those. So a slot's keys are found without looking at any others.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use crc::{CRC_16_XMODEM, Crc, Table};
use memchr::memchr;

pub use super::slot_set::SlotSet;
use super::values::Record;
use super::{Database, Db, Keyspace};
use crate::text::parse_int;
use crate::types::table::PART_BITS;

pub type Slot = u16;
pub const SLOT_COUNT: usize = 1 << PART_BITS;

/// Made at first use, since its 8 KB would add to the download of a page, which has no slots.
static CHECKSUM: LazyLock<Crc<u16, Table<16>>> =
    LazyLock::new(|| Crc::<u16, Table<16>>::new(&CRC_16_XMODEM));

pub fn as_slot(number: i64) -> Option<Slot> {
    Slot::try_from(number).ok().filter(|&slot| usize::from(slot) < SLOT_COUNT)
}

pub fn parse_slot(text: &[u8]) -> Option<Slot> {
    parse_int(text).and_then(as_slot)
}

/// What stands between the first `{` and the next `}`, unless that is nothing.
#[inline]
fn hash_tag(key: &[u8]) -> Option<&[u8]> {
    let rest = &key[memchr(b'{', key)? + 1..];
    Some(&rest[..memchr(b'}', rest)?]).filter(|tag| !tag.is_empty())
}

#[inline]
pub fn key_slot(key: &[u8]) -> Slot {
    CHECKSUM.checksum(hash_tag(key).unwrap_or(key)) % SLOT_COUNT as Slot
}

/// The slot of every key that begins with `prefix`, if they all have the same.
pub fn prefix_slot(prefix: &[u8]) -> Option<Slot> {
    hash_tag(prefix).map(|_| key_slot(prefix))
}

/// Puts the slot of `key` in front of its `hash`.
#[inline(never)]
pub(super) fn slotted(key: &[u8], hash: u64) -> u64 {
    u64::from(key_slot(key)) << (u64::BITS - PART_BITS) | hash >> PART_BITS
}

/// Those that [`slotted`] gives for a slot's keys.
pub(super) fn hashes_of(slot: Slot) -> RangeInclusive<u64> {
    let first = u64::from(slot) << (u64::BITS - PART_BITS);
    first..=first | u64::MAX >> PART_BITS
}

impl Keyspace {
    pub fn hide_slots(&mut self, slots: SlotSet) {
        self.hidden_slots = (!slots.is_empty()).then_some(slots);
    }

    pub fn hides_slot(&self, slot: Slot) -> bool {
        self.hidden_slots.as_ref().is_some_and(|slots| slots.contains(slot))
    }

    pub fn hides_any(&self) -> bool {
        self.hidden_slots.is_some()
    }

    /// For what finds keys by other means than their names, as an index does.
    #[inline]
    pub fn hides_key(&self, key: &[u8]) -> bool {
        self.hidden_slots.as_ref().is_some_and(|slots| slots.contains(key_slot(key)))
    }

    #[inline]
    pub(super) fn hides(&self, record: &Record) -> bool {
        self.hides_any() && self.hides_key(record.key())
    }
}

impl Db<'_> {
    /// See [`Keyspace::hides_key`].
    pub fn hides_key(&self, key: &[u8]) -> bool {
        self.space.hides_key(key)
    }

    /// How many keys there are outside the hidden slots.
    pub fn visible_len(&self) -> usize {
        let (database, hidden) = (self.database(), self.space.hidden_slots.iter());
        database.len()
            - hidden.flat_map(SlotSet::iter).map(|it| database.slot_len(it)).sum::<usize>()
    }
}

/// These count keys that are past their deadline but not yet removed, as Redis does.
impl Database {
    pub fn slot_len(&self, slot: Slot) -> usize {
        self.table.part(slot.into()).map(|segment| usize::from(segment.len)).sum()
    }

    pub fn slot_keys(&self, slot: Slot) -> impl Iterator<Item = &[u8]> {
        self.table.part(slot.into()).flat_map(|segment| segment.items()).map(Record::key)
    }

    pub fn keys(&self) -> impl Iterator<Item = &[u8]> {
        self.table.iter().map(Record::key)
    }

    /// Whether `key` is there and within its deadline. It changes nothing, not even a count.
    pub fn has_live(&self, key: &[u8], now_ms: u64) -> bool {
        let record = self.find(key).map(|place| &self.table[place.slot]);
        record.is_some_and(|record| record.deadline().is_none_or(|deadline| deadline >= now_ms))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slots_are_those_of_redis() {
        assert_eq!(key_slot(b"123456789"), 0x31c3);
        assert_eq!([&b""[..], b"foo", b"bar"].map(key_slot), [0, 12_182, 5061]);
        for (key, hashed) in
            [("{user}.name", "user"), ("a{b}{c}", "b"), ("a{{b}}", "{b"), ("}a{b}", "b")]
        {
            assert_eq!(key_slot(key.as_bytes()), key_slot(hashed.as_bytes()), "{key}");
        }
        assert_eq!([&b"a{}{b}"[..], b"a{b", b"a}"].map(hash_tag), [None; 3]);
    }
}
