//! Handing over the keys of one slot as they were at one moment, while writes go on.
//!
//! A walk goes through the slot in order of hash. A key that is about to change before the walk
//! reaches it is frozen there and then, and the walk spares it, as it does one that is new. This
//! needs no mark on the records, so a snapshot can run at the same time.

use std::collections::{BTreeSet, VecDeque};
use std::ops::ControlFlow;

use super::slots::{Slot, hashes_of, slotted};
use super::values::Record;
use super::values::frozen::Frozen;
use super::{Db, Keyspace};

pub(super) struct Departure {
    /// The hashes that the walk has yet to pass.
    ahead: std::ops::RangeInclusive<u64>,
    spared: BTreeSet<Box<[u8]>>,
}

#[derive(Default)]
pub(super) struct Departures {
    /// There until the walk has ended.
    pub walk: Option<Box<Departure>>,
    frozen: VecDeque<Frozen>,
}

impl Keyspace {
    /// For a cluster's node, once [`Keyspace::next_departing`] has given all of the last slot.
    pub fn begin_departure(&mut self, slot: Slot) {
        if self.databases[0].slot_len(slot) > 0 {
            let walk = Departure { ahead: hashes_of(slot), spared: BTreeSet::new() };
            self.departures.walk = Some(Box::new(walk));
        }
    }

    pub fn next_departing(&mut self) -> Option<Frozen> {
        let Departures { walk, frozen } = &mut self.departures;
        while let Some(Departure { ahead, spared }) = walk.as_deref_mut()
            && frozen.is_empty()
        {
            let next = self.databases[0].table.visit_segment(*ahead.start(), |record| {
                // Segments may have merged since the last step.
                let hash = slotted(record.key(), self.hasher.hash(record.key()));
                if ahead.contains(&hash) && !spared.remove(record.key()) {
                    frozen.push_back(Frozen::of(record));
                }
                ControlFlow::Continue(())
            });
            match next.filter(|next| next <= ahead.end()) {
                Some(next) => *ahead = next..=*ahead.end(),
                None => *walk = None,
            }
        }
        frozen.pop_front()
    }

    pub fn end_departure(&mut self) {
        let frozen = std::mem::take(&mut self.departures).frozen;
        frozen.into_iter().for_each(|frozen| self.let_go(frozen));
    }
}

impl Db<'_> {
    /// Must precede any change to a record, while there is a walk.
    #[cold]
    pub(super) fn spare_from_departure(&mut self, record: &mut Record, is_new: bool) {
        let hash = self.database().hash(record.key());
        let Departures { walk, frozen } = &mut self.space.departures;
        if let Some(walk) = walk
            && walk.ahead.contains(&hash)
            && walk.spared.insert(record.key().into())
            && !is_new
        {
            frozen.push_back(Frozen::of(record));
        }
    }
}
