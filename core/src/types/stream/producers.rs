//! What idempotent producers have added lately, so that a message which is sent again is known.
//!
//! Each producer maps its own IDs for its messages to their entries, and lists them oldest first. A
//! message is forgotten once its entry's ID is too old, or too many have followed it. Nothing runs on
//! a timer: old messages are passed over at once, and freed as the stream is added to.
//!
//! All of it lies in shared maps, as a group does, so a clone takes constant time.

use std::ops::Bound::{Excluded, Unbounded};
use std::ops::RangeInclusive;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_128;

use super::StreamId;
use crate::types::allocation::{Pieces, footprint};
use crate::types::shared_map::SharedMap;

/// How many producers one step of the sweep looks at, and how long it rests after the last.
const SWEEP_STEP: usize = 4;
const SWEEP_REST_MS: u64 = 1_000;

/// For how long messages are remembered, and how many of each producer.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Retention {
    pub seconds: u32,
    pub messages: u32,
}

impl Retention {
    pub const SECONDS: RangeInclusive<i64> = 1..=86_400;
    pub const MESSAGES: RangeInclusive<i64> = 1..=10_000;

    fn keeps(self, id: StreamId, now_ms: u64) -> bool {
        id.ms.saturating_add(u64::from(self.seconds) * 1_000) > now_ms
    }
}

#[derive(Clone, Default)]
pub struct Producers {
    retention: Retention,
    /// There once the stream has had a producer, or a retention of its own.
    ledger: Option<Box<Ledger>>,
}

#[derive(Clone, Default)]
struct Ledger {
    by_name: SharedMap<Arc<[u8]>, Producer>,
    /// The sum of the producers' memory.
    producer_bytes: usize,
    totals: Totals,
    /// The sweep goes on after this name, and not before this time.
    hand: Option<Arc<[u8]>>,
    next_sweep_ms: u64,
}

/// How many messages were ever remembered, and how many were known when they came again.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Totals {
    pub added: u64,
    pub duplicates: u64,
}

#[derive(Clone, Default)]
pub struct Producer {
    /// For each message its entry, and its key in `order`.
    entries: SharedMap<Arc<[u8]>, (StreamId, u64)>,
    order: SharedMap<u64, Arc<[u8]>>,
    name_bytes: usize,
}

/// What IDMPAUTO calls a message: the same as in Redis, and whatever the order of its fields.
pub fn content_name(fields: &[&[u8]]) -> [u8; 16] {
    let (mut sums, mut xors, mut pair) = ([0u64; 2], [0u64; 2], Vec::new());
    for [name, value] in fields.as_chunks().0 {
        pair.clear();
        for part in [name, &(name.len() as u64).to_le_bytes()[..], value] {
            pair.extend_from_slice(part);
        }
        let hash = xxh3_128(&pair);
        for (at, half) in [hash as u64, (hash >> 64) as u64].into_iter().enumerate() {
            (sums[at], xors[at]) = (sums[at].wrapping_add(half), xors[at] ^ half);
        }
    }
    let [low, high] = [0, 1].map(|at| u128::from(sums[at] ^ xors[1 - at].rotate_left(1)));
    (high << 64 | low).to_le_bytes()
}

impl Producers {
    /// For a stream that only has the server's retention.
    pub fn unused(retention: Retention) -> Self {
        Self { retention, ledger: None }
    }

    /// Whether there is anything to store.
    #[inline]
    pub fn is_used(&self) -> bool {
        self.ledger.is_some()
    }

    #[inline]
    pub fn heap_bytes(&self) -> usize {
        self.ledger.as_ref().map_or(0, |ledger| {
            footprint(size_of::<Ledger>()) + ledger.by_name.heap_bytes() + ledger.producer_bytes
        })
    }

    /// What a clone shares is let go whole.
    pub fn into_pieces(self) -> impl Pieces {
        let producers = self.ledger.into_iter().flat_map(|ledger| ledger.by_name.into_unshared());
        producers.map(|(_, producer)| producer.heap_bytes())
    }

    pub fn retention(&self) -> Retention {
        self.retention
    }

    /// Forgets every message.
    pub fn set_retention(&mut self, retention: Retention) {
        let ledger = Ledger { totals: self.totals(), ..Ledger::default() };
        *self = Self { retention, ledger: Some(ledger.into()) };
    }

    pub fn totals(&self) -> Totals {
        self.ledger.as_ref().map_or_else(Totals::default, |ledger| ledger.totals)
    }

    pub fn totals_mut(&mut self) -> &mut Totals {
        &mut self.ledger.get_or_insert_default().totals
    }

    /// How many producers there are, counting those with none but old messages.
    pub fn len(&self) -> usize {
        self.ledger.as_ref().map_or(0, |ledger| ledger.by_name.len())
    }

    /// In the order of their names.
    pub fn after(&self, name: Option<Arc<[u8]>>) -> impl Iterator<Item = (&Arc<[u8]>, &Producer)> {
        let names = (name.map_or(Unbounded, Excluded), Unbounded);
        self.ledger.iter().flat_map(move |ledger| ledger.by_name.range(names.clone()))
    }

    /// How many messages each producer has that are not too old, unless that is none.
    pub fn counts(&self, now_ms: u64) -> impl Iterator<Item = usize> {
        let fresh = move |it: &Producer| it.order.len() - it.count_old(self.retention, now_ms);
        self.after(None).map(move |(_, producer)| fresh(producer)).filter(|&count| count > 0)
    }

    pub fn find(&self, producer: &[u8], message: &[u8], now_ms: u64) -> Option<StreamId> {
        let &(id, _) = self.ledger.as_ref()?.by_name.get(producer)?.entries.get(message)?;
        self.retention.keeps(id, now_ms).then_some(id)
    }

    /// Takes the place of any message of that name.
    pub fn remember(&mut self, producer: &[u8], message: &[u8], id: StreamId) {
        let ledger = self.ledger.get_or_insert_default();
        ledger.totals.added = ledger.totals.added.saturating_add(1);
        if ledger.by_name.get(producer).is_none() {
            let new = Producer { name_bytes: name_bytes(producer), ..Producer::default() };
            ledger.producer_bytes += new.heap_bytes();
            ledger.by_name.insert(producer.into(), new);
        }
        ledger.update(producer, |producer| {
            producer.push(message.into(), id);
            if producer.order.len() > self.retention.messages as usize {
                producer.forget_oldest();
            }
        });
    }

    /// Frees the old messages of a few producers.
    pub fn sweep(&mut self, now_ms: u64) {
        let Some(ledger) = self.ledger.as_ref().filter(|it| it.next_sweep_ms <= now_ms) else {
            return;
        };
        let due = self.after(ledger.hand.clone()).take(SWEEP_STEP);
        let due = due.map(|(name, it)| (Arc::clone(name), it.count_old(self.retention, now_ms)));
        let (due, ledger) = (due.collect::<Vec<_>>(), self.ledger.get_or_insert_default());
        for (name, old) in due.iter().filter(|(_, old)| *old > 0) {
            ledger.update(name, |producer| (0..*old).for_each(|_| producer.forget_oldest()));
        }
        ledger.hand = due.into_iter().nth(SWEEP_STEP - 1).map(|(name, _)| name);
        if ledger.hand.is_none() {
            ledger.next_sweep_ms = now_ms + SWEEP_REST_MS;
        }
    }
}

impl Ledger {
    /// A producer that this leaves with no messages is removed.
    fn update(&mut self, name: &[u8], change: impl FnOnce(&mut Producer)) {
        let Some(producer) = self.by_name.get_mut(name) else { return };
        self.producer_bytes -= producer.heap_bytes();
        change(producer);
        match producer.order.is_empty() {
            true => _ = self.by_name.remove(name),
            false => self.producer_bytes += producer.heap_bytes(),
        }
    }
}

/// A name lies behind the two counts of an `Arc`.
fn name_bytes(name: &[u8]) -> usize {
    footprint(2 * size_of::<usize>() + name.len())
}

impl Producer {
    fn heap_bytes(&self) -> usize {
        self.name_bytes + self.entries.heap_bytes() + self.order.heap_bytes()
    }

    /// Oldest first.
    pub fn messages(&self) -> impl ExactSizeIterator<Item = (&[u8], StreamId)> {
        self.order.iter().map(|(_, message)| (&**message, self.entries[message].0))
    }

    fn count_old(&self, retention: Retention, now_ms: u64) -> usize {
        self.messages().take_while(|&(_, id)| !retention.keeps(id, now_ms)).count()
    }

    fn push(&mut self, message: Arc<[u8]>, id: StreamId) {
        self.forget(&message);
        let turn = self.order.last_key_value().map_or(0, |(last, _)| last + 1);
        self.name_bytes += name_bytes(&message);
        self.entries.insert(Arc::clone(&message), (id, turn));
        self.order.insert(turn, message);
    }

    fn forget(&mut self, message: &[u8]) {
        if let Some((_, turn)) = self.entries.remove(message) {
            self.order.remove(&turn);
            self.name_bytes -= name_bytes(message);
        }
    }

    fn forget_oldest(&mut self) {
        if let Some((_, oldest)) = self.order.first_key_value() {
            self.forget(&Arc::clone(oldest));
        }
    }
}
