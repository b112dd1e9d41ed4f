//! Joining a group's pending entries to their consumers, which the file lists apart.

use std::collections::BTreeMap;

use crate::formats::rdb::read::input::{Parsed, damaged, require};
use crate::types::stream::{Group, Groups, StreamId};

#[derive(Default)]
pub struct PartialGroup {
    name: Vec<u8>,
    pending: BTreeMap<StreamId, Pending>,
    consumers: Vec<Owner>,
    /// In the order in which they are claimed.
    released: Vec<(StreamId, i64)>,
}

struct Pending {
    time_ms: u64,
    count: i64,
    /// Its consumer's place among them.
    owner: Option<usize>,
}

struct Owner {
    name: Vec<u8>,
    seen_ms: u64,
    active_ms: Option<u64>,
}

impl PartialGroup {
    pub fn new(name: &[u8]) -> Self {
        Self { name: name.to_vec(), ..Self::default() }
    }

    pub fn add_pending(&mut self, id: StreamId, time_ms: u64, count: i64) -> Parsed {
        let earlier = self.pending.insert(id, Pending { time_ms, count, owner: None });
        require(earlier.is_none(), "a pending entry appears twice")
    }

    pub fn add_consumer(&mut self, name: &[u8], seen_ms: u64, active_ms: Option<u64>) {
        self.consumers.push(Owner { name: name.to_vec(), seen_ms, active_ms });
    }

    /// Gives an entry to the latest consumer.
    pub fn add_owned(&mut self, id: StreamId) -> Parsed {
        let entry = self.pending.get_mut(&id).filter(|entry| entry.owner.is_none());
        let entry = entry.ok_or(damaged("a consumer owns an entry that is not free"))?;
        entry.owner = self.consumers.len().checked_sub(1);
        Ok(())
    }

    pub fn add_released(&mut self, id: StreamId) -> Parsed {
        let entry = self.pending.remove(&id).filter(|entry| entry.owner.is_none());
        self.released.push((id, entry.ok_or(damaged("a released entry is not free"))?.count));
        Ok(())
    }

    /// Fills the group of its name, which is among `groups`.
    pub fn finish(self, groups: &mut Groups) -> Parsed {
        let Self { name, pending, consumers, released } = self;
        let fill = |group: &mut Group| {
            let mut owners = Vec::new();
            for Owner { name, seen_ms, active_ms } in consumers {
                require(group.consumer_id(&name).is_none(), "a consumer appears twice")?;
                let consumer = group.see_consumer(&name, seen_ms);
                active_ms.inspect(|&time_ms| group.note_activity(consumer, time_ms));
                owners.push(consumer);
            }
            for (id, Pending { time_ms, count, owner }) in pending {
                let owner = owner.ok_or(damaged("a pending entry has no consumer"))?;
                group.deliver(id, owners[owner], time_ms, count);
            }
            released.into_iter().for_each(|(id, count)| group.release(id, count));
            Ok(())
        };
        groups.update(&name, fill).expect("the group was created first")
    }
}
