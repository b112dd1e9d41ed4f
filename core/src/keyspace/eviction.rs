//! Choosing keys to evict, and counting the bytes that decide when to.
//!
//! There is no list in order of use, which would cost every key two pointers and every read a
//! write to its neighbours. Instead a hand goes round each table, `maxmemory-samples` keys for each
//! eviction, and offers what it passes to a small pool of the best victims so far. Unlike random
//! samples, the hand overlooks no key, and reads neighbouring records together.
//!
//! The pool names keys by hash, so nothing has to tell it of changes. A candidate is judged again
//! when its turn comes, and is spared if it has been used since.

use super::database::Place;
use super::values::Record;
use super::{Database, Db, Keyspace};
use crate::config::memory::{Order, Policy};
use crate::config::{Config, EventClass};

const POOL_LEN: usize = 32;
/// After a round of the hand that met only hidden keys, there is no other for this long.
const BARREN_MS: u64 = 1000;

/// What a key is worth under the policy. The lowest goes first.
type Worth = u64;

#[derive(Clone, Copy)]
struct Candidate {
    worth: Worth,
    db: usize,
    hash: u64,
}

#[derive(Default)]
pub(super) struct Pool {
    /// In falling order of worth.
    candidates: Vec<Candidate>,
    /// The policy that they were judged by.
    policy: Policy,
    /// How many keys have been looked at for evictions still to come.
    spare_samples: usize,
    /// How many hidden keys the hand has passed since it last met any other.
    hidden_run: usize,
    /// The Unix millisecond until which it is taken that all keys which could go are hidden.
    barren_until_ms: u64,
}

impl Pool {
    fn wants(&self, worth: Worth) -> bool {
        self.candidates.len() < POOL_LEN || worth < self.candidates[0].worth
    }

    fn add(&mut self, new: Candidate) {
        self.candidates.retain(|old| (old.hash, old.db) != (new.hash, new.db));
        if self.candidates.len() == POOL_LEN {
            self.candidates.remove(0);
        }
        let at = self.candidates.partition_point(|old| old.worth > new.worth);
        self.candidates.insert(at, new);
    }
}

impl Keyspace {
    /// The memory of all keys, values and tables.
    #[inline]
    pub fn data_bytes(&self) -> usize {
        let of_keys = self.occupied.iter().map(|&index| self.databases[index].heap_bytes());
        of_keys.sum::<usize>() + self.derived_bytes
    }

    /// Must precede a database's first key. Most are never used, and sums can pass them over.
    #[cold]
    pub(super) fn occupy(&mut self, index: usize) {
        self.occupied.retain(|&other| other != index && !self.databases[other].is_empty());
        self.occupied.push(index);
    }

    /// Removes one key, as a unit of its own. False if the policy allows none to go.
    pub fn evict(&mut self, config: &Config) -> bool {
        let policy = config.memory.policy;
        let has_victims = |&index: &usize| self.databases[index].has_victims(policy);
        let is_barren = self.hidden_slots.is_some() && self.now_ms < self.pool.barren_until_ms;
        if is_barren || !self.occupied.iter().any(has_victims) {
            return false;
        }
        let mut pool = std::mem::take(&mut self.pool);
        if pool.policy != policy {
            pool = Pool { policy, ..Pool::default() };
        }
        let (index, place) = loop {
            while pool.spare_samples < config.memory.samples || pool.candidates.is_empty() {
                for at in 0..self.occupied.len() {
                    self.db(self.occupied[at], config).sample(&mut pool);
                }
                // Only a cluster's node hides keys, and it has one database.
                if pool.hidden_run > self.databases[0].len() {
                    self.pool =
                        Pool { barren_until_ms: self.now_ms + BARREN_MS, ..Pool::default() };
                    return false;
                }
            }
            let candidate = pool.candidates.pop().expect("the pool has been filled");
            if let Some(place) = self.db(candidate.db, config).confirm(candidate) {
                break (candidate.db, place);
            }
        };
        pool.spare_samples = (pool.spare_samples - config.memory.samples).min(POOL_LEN);
        self.pool = pool;
        self.db(index, config).evict_at(place);
        self.effects.end_unit();
        true
    }
}

impl Database {
    fn has_victims(&self, policy: Policy) -> bool {
        let eligible = if policy.is_volatile { self.expiring() } else { self.len() };
        policy.order.is_some() && eligible > 0
    }
}

impl Db<'_> {
    /// `None` if the policy spares the key. `luck` is its worth if chance decides.
    #[inline]
    fn worth(&self, record: &Record, luck: impl FnOnce() -> Worth) -> Option<Worth> {
        let (policy, stamp) = (self.config.memory.policy, record.access());
        if policy.is_volatile && record.deadline().is_none() {
            return None;
        }
        // Times count from a fixed moment, so that a worth stays comparable as it waits.
        let last_use = |unit_ms: u64, idle: u32| self.now_ms() / unit_ms + u64::from(!idle);
        Some(match policy.order? {
            _ if self.is_expired(record) => 0,
            Order::LeastRecent | Order::LeastModified => last_use(1000, self.idle_seconds(stamp)),
            Order::LeastFrequent => {
                let minute = last_use(60_000, self.idle_minutes(stamp).into());
                u64::from(self.frequency(stamp)) << 48 | minute
            }
            Order::NearestDeadline => record.deadline()?,
            Order::Random => luck(),
        })
    }

    /// Moves the hand on by a few keys.
    fn sample(&mut self, pool: &mut Pool) {
        let policy = self.config.memory.policy;
        if !self.database().has_victims(policy) {
            return;
        }
        let Database { table, hand, .. } = self.database_mut();
        let Some(stripe) = table.next_stripe(hand, policy.is_volatile) else { return };
        let table = &self.database().table;
        // The keys of a stripe are all in one slot.
        if table.stripe(stripe).next().is_some_and(|record| self.space.hides(record)) {
            pool.hidden_run += table.stripe(stripe).count();
            return;
        }
        let mut rng = self.space.rng.fork();
        for record in self.database().table.stripe(stripe) {
            let Some(worth) = self.worth(record, || rng.u64(..)) else { continue };
            (pool.spare_samples, pool.hidden_run) = (pool.spare_samples + 1, 0);
            if pool.wants(worth) {
                let hash = self.database().hash(record.key());
                pool.add(Candidate { worth, db: self.index, hash });
            }
        }
    }

    /// Where a candidate is, unless it has gone or has gained in worth.
    fn confirm(&self, Candidate { worth, hash, .. }: Candidate) -> Option<Place> {
        let database = self.database();
        let slot = database.table.find(hash, |record| database.hash(record.key()) == hash)?;
        let record = Some(&database.table[slot]).filter(|record| !self.space.hides(record))?;
        (self.worth(record, || 0)? <= worth).then_some(Place { slot, hash })
    }

    fn evict_at(&mut self, place: Place) {
        if self.is_expired(self.at(place)) {
            self.unless_expired(place);
        } else {
            self.remove_unasked(place, (EventClass::Evicted, "evicted"));
            self.space.stats.evicted_keys += 1;
        }
    }
}
