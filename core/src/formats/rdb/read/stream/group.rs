//! Joining a group's pending entries to their consumers, which the file lists apart.
//!
//! Every pending entry here has a consumer. Those that XNACK has released get one with the empty
//! name, which is what XPENDING shows for them in Redis.

use std::collections::BTreeMap;

use crate::formats::rdb::read::input::{Parsed, damaged, require};
use crate::types::stream::{ConsumerId, Delivery, Group, Groups, StreamId};

#[derive(Default)]
pub struct PartialGroup {
    name: Vec<u8>,
    /// The time and the count of each entry's deliveries.
    pending: BTreeMap<StreamId, (u64, i64)>,
    consumers: Vec<Owner>,
    released: Vec<StreamId>,
}

struct Owner {
    name: Vec<u8>,
    seen_ms: u64,
    active_ms: Option<u64>,
    ids: Vec<StreamId>,
}

impl PartialGroup {
    pub fn new(name: &[u8]) -> Self {
        Self { name: name.to_vec(), ..Self::default() }
    }

    pub fn add_pending(&mut self, id: StreamId, time_ms: u64, count: i64) -> Parsed {
        let earlier = self.pending.insert(id, (time_ms, count));
        require(earlier.is_none(), "a pending entry appears twice")
    }

    pub fn add_consumer(&mut self, name: &[u8], seen_ms: u64, active_ms: Option<u64>) {
        self.consumers.push(Owner { name: name.to_vec(), seen_ms, active_ms, ids: Vec::new() });
    }

    /// Gives an entry to the latest consumer.
    pub fn add_owned(&mut self, id: StreamId) {
        self.consumers.last_mut().expect("a consumer comes before its IDs").ids.push(id);
    }

    pub fn add_released(&mut self, id: StreamId) {
        self.released.push(id);
    }

    /// Fills the group of its name, which is among `groups`.
    pub fn finish(self, groups: &mut Groups, now_ms: u64) -> Parsed {
        let Self { name, mut pending, consumers, released } = self;
        let mut assign = |group: &mut Group, consumer: ConsumerId, ids: &[StreamId]| {
            for id in ids {
                let (time_ms, count) = pending
                    .remove(id)
                    .ok_or(damaged("a consumer owns an entry that is not free"))?;
                group.deliver(*id, Delivery { consumer, time_ms, count });
            }
            Ok(())
        };
        let fill = |group: &mut Group| {
            for Owner { name, seen_ms, active_ms, ids } in consumers {
                require(group.consumer_id(&name).is_none(), "a consumer appears twice")?;
                let consumer = group.see_consumer(&name, seen_ms);
                active_ms.inspect(|&time_ms| group.note_activity(consumer, time_ms));
                assign(group, consumer, &ids)?;
            }
            if !released.is_empty() {
                let nobody = group.see_consumer(b"", now_ms);
                assign(group, nobody, &released)?;
            }
            Ok(())
        };
        groups.update(&name, fill).expect("the group was created first")?;
        require(pending.is_empty(), "a pending entry has no consumer")
    }
}
