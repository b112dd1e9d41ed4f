//! Consumer groups.
//!
//! An entry that was delivered but not acknowledged is pending. Its group maps its ID to the
//! [`Delivery`], and the consumer that the delivery names, and no other, lists the ID too. One that
//! XNACK has released has no consumer.
//!
//! Claiming goes by a queue: released entries in the order of their release, and then the others by
//! the time of their delivery. A group keeps that only once it has needed it.
//!
//! All of it lies in shared maps, so a clone takes constant time, and a later change copies one
//! path in each map that it touches.

use std::num::NonZeroU32;
use std::ops::Bound;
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
    /// The sum of their released entries.
    released: usize,
}

#[derive(Clone, Default)]
pub struct Group {
    pub progress: Progress,
    pending: SharedMap<StreamId, Delivery>,
    consumers: SharedMap<ConsumerId, Consumer>,
    consumer_ids: SharedMap<Arc<[u8]>, ConsumerId>,
    queue: Option<SharedSet<Place>>,
    released: usize,
    /// Both of these wrap.
    consumers_added: u32,
    deliveries: u32,
    name_bytes: usize,
}

/// Zero for a released entry, or else one more than its time; then its turn, and its ID.
type Place = (u64, u32, StreamId);

/// Stands for a consumer within its group, until that consumer is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ConsumerId(NonZeroU32);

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
    /// `None` once the entry has been released, which makes its time zero.
    pub consumer: Option<ConsumerId>,
    /// When the entry was last delivered, in Unix milliseconds, and how often it has been.
    pub time_ms: u64,
    pub count: i64,
    /// Orders the deliveries of one millisecond.
    turn: u32,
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
            let queue = group.queue.into_iter().flat_map(|queue| queue.0.into_unshared());
            let places = queue.map(|place| size_of_val(&place));
            deliveries.chain(ids.map(|id| size_of_val(&id))).chain(names).chain(places)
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
        let Some(group) = self.by_name.remove(name) else { return false };
        self.group_bytes -= group.heap_bytes();
        self.released -= group.released;
        true
    }

    pub fn update<R>(&mut self, name: &[u8], change: impl FnOnce(&mut Group) -> R) -> Option<R> {
        let group = self.by_name.get_mut(name)?;
        self.group_bytes -= group.heap_bytes();
        self.released -= group.released;
        let result = change(group);
        self.group_bytes += group.heap_bytes();
        self.released += group.released;
        Some(result)
    }

    #[inline]
    pub fn has_released(&self) -> bool {
        self.released > 0
    }

    /// Gives each group's released entries to the consumer of this name.
    pub(super) fn adopt_released(&mut self, consumer: &[u8], now_ms: u64) {
        for (name, before) in self.clone().iter().filter(|(_, group)| group.released > 0) {
            self.update(name, |group| {
                let consumer = group.see_consumer(consumer, now_ms);
                for id in before.released() {
                    group.deliver(id, consumer, 0, before.pending[&id].count);
                }
            });
        }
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
            + SharedMap::<StreamId, ()>::bytes_for(self.pending.len() - self.released)
            + self.queue.as_ref().map_or(0, |queue| queue.0.heap_bytes())
    }

    pub fn pending(&self) -> &SharedMap<StreamId, Delivery> {
        &self.pending
    }

    pub fn consumer(&self, id: ConsumerId) -> &Consumer {
        &self.consumers[&id]
    }

    /// The name of a delivery's consumer, which is empty for a released entry.
    pub fn owner_name(&self, delivery: &Delivery) -> &[u8] {
        delivery.consumer.map_or(b"", |id| &self.consumer(id).name)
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
        let (id, name) = (self.unused_consumer_id(), Arc::<[u8]>::from(name));
        self.name_bytes += name.len();
        self.consumer_ids.insert(Arc::clone(&name), id);
        let pending = SharedSet::default();
        self.consumers.insert(id, Consumer { name, seen_ms: now_ms, active_ms: None, pending });
        id
    }

    fn unused_consumer_id(&mut self) -> ConsumerId {
        loop {
            self.consumers_added = self.consumers_added.wrapping_add(1);
            let id = NonZeroU32::new(self.consumers_added).map(ConsumerId);
            if let Some(id) = id.filter(|id| !self.consumers.contains_key(id)) {
                return id;
            }
        }
    }

    pub fn note_activity(&mut self, id: ConsumerId, now_ms: u64) {
        self.consumer_mut(id).active_ms = Some(now_ms);
    }

    /// Removes a consumer with its pending entries, and returns how many those were.
    pub fn remove_consumer(&mut self, name: &[u8]) -> Option<usize> {
        let consumer = self.consumers.remove(&self.consumer_ids.remove(name)?)?;
        consumer.pending.iter().for_each(|&id| _ = self.take_pending(id));
        self.name_bytes -= name.len();
        Some(consumer.pending.len())
    }

    /// Makes `id` pending, in place of any earlier delivery of it.
    pub fn deliver(&mut self, id: StreamId, consumer: ConsumerId, time_ms: u64, count: i64) {
        self.put_pending(id, Some(consumer), time_ms, count);
    }

    /// Makes `id` pending with no consumer, behind those that were released before.
    pub fn release(&mut self, id: StreamId, count: i64) {
        self.keep_queue();
        self.put_pending(id, None, 0, count);
    }

    fn put_pending(
        &mut self,
        id: StreamId,
        consumer: Option<ConsumerId>,
        time_ms: u64,
        count: i64,
    ) {
        self.deliveries = self.deliveries.wrapping_add(1);
        let delivery = Delivery { consumer, time_ms, count, turn: self.deliveries };
        let earlier = self.pending.insert(id, delivery);
        if let Some(queue) = &mut self.queue {
            earlier.inspect(|earlier| _ = queue.0.remove(&earlier.place(id)));
            queue.0.insert(delivery.place(id), ());
        }
        match earlier {
            Some(earlier) if earlier.consumer == consumer => return,
            Some(earlier) => self.disown(id, earlier),
            None => {}
        }
        match consumer {
            Some(consumer) => _ = self.consumer_mut(consumer).pending.0.insert(id, ()),
            None => self.released += 1,
        }
    }

    /// Leaves it with its consumer.
    fn take_pending(&mut self, id: StreamId) -> Option<Delivery> {
        let delivery = self.pending.remove(&id)?;
        if let Some(queue) = &mut self.queue {
            queue.0.remove(&delivery.place(id));
        }
        Some(delivery)
    }

    fn disown(&mut self, id: StreamId, delivery: Delivery) {
        match delivery.consumer {
            Some(consumer) => _ = self.consumer_mut(consumer).pending.0.remove(&id),
            None => self.released -= 1,
        }
    }

    /// False if `id` was not pending.
    pub fn acknowledge(&mut self, id: StreamId) -> bool {
        self.take_pending(id).map(|delivery| self.disown(id, delivery)).is_some()
    }

    pub fn has_queue(&self) -> bool {
        self.queue.is_some()
    }

    pub fn keep_queue(&mut self) {
        self.queue.get_or_insert_with(|| {
            let mut queue = SharedSet::default();
            self.pending.iter().for_each(|(&id, it)| _ = queue.0.insert(it.place(id), ()));
            queue
        });
    }

    /// The pending IDs in the order in which they are claimed, after [`Group::keep_queue`].
    pub fn queue(&self) -> impl Iterator<Item = StreamId> {
        self.queue.iter().flat_map(SharedSet::iter).map(|&(.., id)| id)
    }

    pub fn released_count(&self) -> usize {
        self.released
    }

    /// In the order of their release.
    pub fn released(&self) -> impl Iterator<Item = StreamId> {
        self.released_after(None)
    }

    /// Those that follow one of them.
    pub fn released_after(&self, id: Option<StreamId>) -> impl Iterator<Item = StreamId> {
        let start = id.map_or(Bound::Unbounded, |id| Bound::Excluded(self.pending[&id].place(id)));
        let places =
            self.queue.iter().flat_map(move |queue| queue.range((start, Bound::Unbounded)));
        places.map_while(|&(rank, _, id)| (rank == 0).then_some(id))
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

    /// A released entry has, however long that is.
    pub fn has_been_idle(&self, min_ms: u64, now_ms: u64) -> bool {
        self.consumer.is_none() || self.idle_ms(now_ms) >= min_ms
    }

    fn place(&self, id: StreamId) -> Place {
        (self.consumer.map_or(0, |_| self.time_ms.saturating_add(1)), self.turn, id)
    }
}
