//! Consumer groups.
//!
//! An entry that was delivered but not acknowledged is pending. Its group maps its ID to the
//! [`Delivery`], and the consumer that the delivery names, and no other, lists the ID too.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use slab::Slab;

use super::{Progress, StreamId};
use crate::types::allocation::Pieces;
use crate::types::shared::Shared;

/// A stream's groups, in the order of their names.
#[derive(Clone, Default)]
pub struct Groups {
    by_name: BTreeMap<Box<[u8]>, Shared<Box<Group>>>,
    /// The sum of the groups' memory, so they change only through [`Groups::update`].
    group_bytes: usize,
}

#[derive(Clone, Default)]
pub struct Group {
    pub progress: Progress,
    pending: BTreeMap<StreamId, Delivery>,
    consumers: Slab<Consumer>,
    consumer_ids: BTreeMap<Box<[u8]>, ConsumerId>,
    name_bytes: usize,
}

/// Stands for a consumer within its group, until that consumer is removed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ConsumerId(usize);

#[derive(Clone)]
pub struct Consumer {
    pub name: Box<[u8]>,
    /// When it last asked for entries, and when it was last given one, in Unix milliseconds.
    pub seen_ms: u64,
    pub active_ms: Option<u64>,
    pending: BTreeSet<StreamId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Delivery {
    pub consumer: ConsumerId,
    /// When the entry was last delivered, in Unix milliseconds, and how often it has been.
    pub time_ms: u64,
    pub count: i64,
}

/// `BTreeMap` does not tell its size. Its nodes have 11 places, and ascending keys fill 6 of them.
fn tree_bytes<Item>(len: usize) -> usize {
    len.div_ceil(6) * (11 * size_of::<Item>() + 2 * size_of::<usize>())
}

impl Groups {
    #[inline]
    pub fn heap_bytes(&self) -> usize {
        tree_bytes::<(Box<[u8]>, Shared<Box<Group>>)>(self.by_name.len()) + self.group_bytes
    }

    /// A group that a snapshot shares is let go whole.
    pub fn into_pieces(self) -> impl Pieces {
        let groups = self.by_name.into_values();
        let owned = groups.filter_map(|mut group| group.as_own().map(|own| mem::take(&mut **own)));
        owned.flat_map(|Group { pending, consumers, consumer_ids, .. }| {
            let ids = consumers.into_iter().flat_map(|(_, consumer)| consumer.pending);
            let deliveries = pending.into_iter().map(|entry| 2 * size_of_val(&entry));
            let names = consumer_ids.into_keys().map(|name| name.len());
            deliveries.chain(ids.map(|id| 2 * size_of_val(&id))).chain(names)
        })
    }

    pub fn get(&self, name: &[u8]) -> Option<&Group> {
        self.by_name.get(name).map(|group| &***group)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&[u8], &Group)> {
        self.by_name.iter().map(|(name, group)| (&**name, &***group))
    }

    /// Lets clones share the groups.
    pub fn share(&mut self) {
        self.by_name.values_mut().for_each(Shared::share);
    }

    /// False if there is a group of that name already.
    pub fn create(&mut self, name: &[u8], progress: Progress) -> bool {
        if self.by_name.contains_key(name) {
            return false;
        }
        let group = Group { progress, name_bytes: name.len(), ..Group::default() };
        self.group_bytes += group.heap_bytes();
        self.by_name.insert(name.into(), Box::new(group).into());
        true
    }

    pub fn remove(&mut self, name: &[u8]) -> bool {
        self.by_name.remove(name).map(|group| self.group_bytes -= group.heap_bytes()).is_some()
    }

    pub fn update<R>(&mut self, name: &[u8], change: impl FnOnce(&mut Group) -> R) -> Option<R> {
        let group = self.by_name.get_mut(name)?;
        self.group_bytes -= group.heap_bytes();
        let result = change(group);
        self.group_bytes += group.heap_bytes();
        Some(result)
    }

    /// No group is behind this ID.
    pub fn delivered_to_all(&self) -> StreamId {
        let places = self.by_name.values().map(|group| group.progress.last_delivered);
        places.min().unwrap_or(StreamId::MAX)
    }

    /// Whether some group has yet to read or to acknowledge `id`.
    pub fn need(&self, id: StreamId) -> bool {
        let mut groups = self.by_name.values();
        groups.any(|group| group.progress.last_delivered < id || group.pending.contains_key(&id))
    }
}

impl Group {
    fn heap_bytes(&self) -> usize {
        size_of::<Self>()
            + self.name_bytes
            + self.consumers.len() * size_of::<Consumer>()
            + tree_bytes::<(Box<[u8]>, ConsumerId)>(self.consumers.len())
            + tree_bytes::<(StreamId, Delivery)>(self.pending.len())
            + tree_bytes::<StreamId>(self.pending.len())
    }

    pub fn pending(&self) -> &BTreeMap<StreamId, Delivery> {
        &self.pending
    }

    pub fn consumer(&self, id: ConsumerId) -> &Consumer {
        &self.consumers[id.0]
    }

    pub fn consumer_id(&self, name: &[u8]) -> Option<ConsumerId> {
        self.consumer_ids.get(name).copied()
    }

    /// In the order of their names.
    pub fn consumers(&self) -> impl ExactSizeIterator<Item = &Consumer> + Clone {
        self.consumer_ids.values().map(|&id| self.consumer(id))
    }

    /// Notes that a consumer was seen, adding it if it is new.
    pub fn see_consumer(&mut self, name: &[u8], now_ms: u64) -> ConsumerId {
        if let Some(id) = self.consumer_id(name) {
            self.consumers[id.0].seen_ms = now_ms;
            return id;
        }
        let pending = BTreeSet::new();
        let consumer = Consumer { name: name.into(), seen_ms: now_ms, active_ms: None, pending };
        let id = ConsumerId(self.consumers.insert(consumer));
        self.consumer_ids.insert(name.into(), id);
        self.name_bytes += 2 * name.len();
        id
    }

    pub fn note_activity(&mut self, id: ConsumerId, now_ms: u64) {
        self.consumers[id.0].active_ms = Some(now_ms);
    }

    /// Removes a consumer with its pending entries, and returns how many those were.
    pub fn remove_consumer(&mut self, name: &[u8]) -> Option<usize> {
        let consumer = self.consumers.remove(self.consumer_ids.remove(name)?.0);
        consumer.pending.iter().for_each(|id| _ = self.pending.remove(id));
        self.name_bytes -= 2 * name.len();
        Some(consumer.pending.len())
    }

    /// Makes `id` pending, in place of any earlier delivery of it.
    pub fn deliver(&mut self, id: StreamId, delivery: Delivery) {
        match self.pending.insert(id, delivery) {
            Some(earlier) if earlier.consumer == delivery.consumer => return,
            Some(earlier) => _ = self.consumers[earlier.consumer.0].pending.remove(&id),
            None => {}
        }
        self.consumers[delivery.consumer.0].pending.insert(id);
    }

    /// False if `id` was not pending.
    pub fn acknowledge(&mut self, id: StreamId) -> bool {
        let delivery = self.pending.remove(&id);
        delivery.is_some_and(|delivery| self.consumers[delivery.consumer.0].pending.remove(&id))
    }
}

impl Consumer {
    pub fn pending(&self) -> &BTreeSet<StreamId> {
        &self.pending
    }
}

impl Delivery {
    pub fn idle_ms(&self, now_ms: u64) -> u64 {
        now_ms.saturating_sub(self.time_ms)
    }
}
