//! Consumer groups.
//!
//! An entry that was delivered but not acknowledged is pending. Its group maps its ID to the
//! [`Delivery`], and the consumer that the delivery names, and no other, lists the ID too.
//!
//! All of it lies in shared maps, so a clone takes constant time, and a later change copies one
//! path in each map that it touches.

use std::sync::Arc;

use super::{Progress, StreamId};
use crate::types::allocation::Pieces;
use crate::types::shared_map::{SharedMap, SharedSet};

/// A stream's groups, in the order of their names.
#[derive(Clone, Default)]
pub struct Groups {
    by_name: SharedMap<Arc<[u8]>, Group>,
    /// The sum of the groups' memory, so they change only through [`Groups::update`].
    group_bytes: usize,
}

#[derive(Clone, Default)]
pub struct Group {
    pub progress: Progress,
    pending: SharedMap<StreamId, Delivery>,
    consumers: SharedMap<ConsumerId, Consumer>,
    consumer_ids: SharedMap<Arc<[u8]>, ConsumerId>,
    consumers_added: u64,
    name_bytes: usize,
}

/// Stands for a consumer within its group, until that consumer is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ConsumerId(u64);

#[derive(Clone)]
pub struct Consumer {
    pub name: Arc<[u8]>,
    /// When it last asked for entries, and when it was last given one, in Unix milliseconds.
    pub seen_ms: u64,
    pub active_ms: Option<u64>,
    pending: SharedSet<StreamId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Delivery {
    pub consumer: ConsumerId,
    /// When the entry was last delivered, in Unix milliseconds, and how often it has been.
    pub time_ms: u64,
    pub count: i64,
}

impl Groups {
    #[inline]
    pub fn heap_bytes(&self) -> usize {
        self.by_name.heap_bytes() + self.group_bytes
    }

    /// What a clone shares is let go whole.
    pub fn into_pieces(self) -> impl Pieces {
        self.by_name.into_unshared().flat_map(|(_, group)| {
            let consumers = group.consumers.into_unshared();
            let ids = consumers.flat_map(|(_, consumer)| consumer.pending.0.into_unshared());
            let deliveries = group.pending.into_unshared().map(|entry| size_of_val(&entry));
            let names = group.consumer_ids.into_unshared().map(|(name, _)| name.len());
            deliveries.chain(ids.map(|id| size_of_val(&id))).chain(names)
        })
    }

    pub fn get(&self, name: &[u8]) -> Option<&Group> {
        self.by_name.get(name)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&[u8], &Group)> {
        self.by_name.iter().map(|(name, group)| (&**name, group))
    }

    /// False if there is a group of that name already.
    pub fn create(&mut self, name: &[u8], progress: Progress) -> bool {
        if self.get(name).is_some() {
            return false;
        }
        let group = Group { progress, name_bytes: name.len(), ..Group::default() };
        self.group_bytes += group.heap_bytes();
        self.by_name.insert(name.into(), group);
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
        let places = self.iter().map(|(_, group)| group.progress.last_delivered);
        places.min().unwrap_or(StreamId::MAX)
    }

    /// Whether some group has yet to read or to acknowledge `id`.
    pub fn need(&self, id: StreamId) -> bool {
        let mut groups = self.iter().map(|(_, group)| group);
        groups.any(|group| group.progress.last_delivered < id || group.pending.contains_key(&id))
    }
}

impl Group {
    fn heap_bytes(&self) -> usize {
        self.name_bytes
            + self.consumers.heap_bytes()
            + self.consumer_ids.heap_bytes()
            + self.pending.heap_bytes()
            + SharedMap::<StreamId, ()>::bytes_for(self.pending.len())
    }

    pub fn pending(&self) -> &SharedMap<StreamId, Delivery> {
        &self.pending
    }

    pub fn consumer(&self, id: ConsumerId) -> &Consumer {
        &self.consumers[&id]
    }

    fn consumer_mut(&mut self, id: ConsumerId) -> &mut Consumer {
        self.consumers.get_mut(&id).expect("an ID stands for a consumer")
    }

    pub fn consumer_id(&self, name: &[u8]) -> Option<ConsumerId> {
        self.consumer_ids.get(name).copied()
    }

    /// In the order of their names.
    pub fn consumers(&self) -> impl ExactSizeIterator<Item = &Consumer> + Clone {
        self.consumer_ids.iter().map(|(_, &id)| self.consumer(id))
    }

    /// Notes that a consumer was seen, adding it if it is new.
    pub fn see_consumer(&mut self, name: &[u8], now_ms: u64) -> ConsumerId {
        if let Some(id) = self.consumer_id(name) {
            self.consumer_mut(id).seen_ms = now_ms;
            return id;
        }
        let (id, name) = (ConsumerId(self.consumers_added), Arc::<[u8]>::from(name));
        self.consumers_added += 1;
        self.name_bytes += name.len();
        self.consumer_ids.insert(Arc::clone(&name), id);
        let pending = SharedSet::default();
        self.consumers.insert(id, Consumer { name, seen_ms: now_ms, active_ms: None, pending });
        id
    }

    pub fn note_activity(&mut self, id: ConsumerId, now_ms: u64) {
        self.consumer_mut(id).active_ms = Some(now_ms);
    }

    /// Removes a consumer with its pending entries, and returns how many those were.
    pub fn remove_consumer(&mut self, name: &[u8]) -> Option<usize> {
        let consumer = self.consumers.remove(&self.consumer_ids.remove(name)?)?;
        consumer.pending.iter().for_each(|id| _ = self.pending.remove(id));
        self.name_bytes -= name.len();
        Some(consumer.pending.len())
    }

    /// Makes `id` pending, in place of any earlier delivery of it.
    pub fn deliver(&mut self, id: StreamId, delivery: Delivery) {
        match self.pending.insert(id, delivery) {
            Some(earlier) if earlier.consumer == delivery.consumer => return,
            Some(earlier) => _ = self.consumer_mut(earlier.consumer).pending.0.remove(&id),
            None => {}
        }
        self.consumer_mut(delivery.consumer).pending.0.insert(id, ());
    }

    /// False if `id` was not pending.
    pub fn acknowledge(&mut self, id: StreamId) -> bool {
        let Some(delivery) = self.pending.remove(&id) else { return false };
        self.consumer_mut(delivery.consumer).pending.0.remove(&id).is_some()
    }
}

impl Consumer {
    pub fn pending(&self) -> &SharedSet<StreamId> {
        &self.pending
    }
}

impl Delivery {
    pub fn idle_ms(&self, now_ms: u64) -> u64 {
        now_ms.saturating_sub(self.time_ms)
    }
}
