//! The databases, and the one way into them.
//!
//! Commands reach keys through a [`Db`]. Reading gives a view of a record. Changing one needs an
//! [`Entry`], the write gate, which does the bookkeeping that no command may forget: memory
//! accounting, deadlines, WATCH, the feed of changes, snapshots, undoing a script, waking blocked
//! clients, and deleting an emptied collection.

pub mod catalog;
mod census;
mod compaction;
mod database;
mod db;
mod departure;
mod effects;
mod entry;
mod eviction;
mod expiry;
mod feed;
mod garbage;
mod interest;
mod journal;
mod load;
mod needs;
mod prefetch;
mod replica_deadlines;
mod room;
mod slot_set;
pub mod slots;
mod snapshot;
mod totals;
mod usage;
pub mod values;

use std::collections::VecDeque;

pub use census::{COUNTED_TYPES, CensusScope, Histogram};
pub use compaction::Compaction;
pub use database::Database;
pub use db::{Db, Ttl, WrongType};
pub use effects::{Effects, Reader, Readers};
pub use entry::Entry;
pub use feed::{ChangeFeed, Subscription};
pub use interest::Interests;
pub use needs::Needs;
pub use room::{NoMemory, SMALL_ASK_BYTES};
pub use snapshot::Owed;
use values::extension::Kind;

use crate::config::{Config, EventClass};
use crate::types::hasher::Hasher;

/// A keyspace notification that has yet to be published.
pub struct Notification {
    pub db: usize,
    pub key: Box<[u8]>,
    pub event: &'static str,
    /// Those of a hash that the event is about, if anybody wants to know.
    pub fields: Vec<Box<[u8]>>,
}

#[derive(Clone, Copy, Default)]
pub struct Stats {
    pub hits: u64,
    pub misses: u64,
    pub expired_keys: u64,
    pub expired_fields: u64,
    /// Those of the last two that the sweep found.
    pub swept_keys: u64,
    pub swept_fields: u64,
    pub evicted_keys: u64,
    pub lazily_freed: u64,
}

pub struct Keyspace {
    databases: Vec<Database>,
    kinds: Vec<&'static Kind>,
    hasher: Hasher,
    hashers_derived: u64,
    /// Unix time in milliseconds. It stands still during a command or a transaction.
    pub now_ms: u64,
    /// The same in microseconds.
    pub now_us: u64,
    /// While a log is replayed nothing expires by itself: the log says when it did.
    pub is_replaying: bool,
    /// See [`Db::is_replaying_ruddle`].
    pub is_replaying_ruddle: bool,
    /// Nothing may change: a key past its deadline reads as missing, but stays.
    pub is_paused: bool,
    /// The running command's lookups do not count as use of a key.
    pub leaves_access: bool,
    /// Lookups leave what is due in place, and hide it. On a replica, the primary says when it goes.
    pub hides_expired: bool,
    own_deadlines: replica_deadlines::OwnDeadlines,
    /// Goes up with each change that a command makes, but not with expiry.
    pub changes: u64,
    /// The running command has changed what WATCH overlooks but a snapshot holds.
    pub has_quiet_change: bool,
    pub interests: Interests,
    pub feed: ChangeFeed,
    /// What the indexes take, which counts as data.
    pub derived_bytes: usize,
    pub effects: Effects,
    pub notifications: VecDeque<Notification>,
    pub stats: Stats,
    pub garbage: garbage::Garbage,
    /// The numbers of all databases that have keys, and of some that had.
    occupied: Vec<usize>,
    pool: eviction::Pool,
    /// For eviction and its counters, apart from the generator that replies reveal.
    rng: fastrand::Rng,
    /// The database that the expiry sweep is in.
    sweep_at: usize,
    /// There while a snapshot runs.
    ledger: Option<snapshot::Ledger>,
    journal: journal::Journal,
    departures: departure::Departures,
    /// The slots whose keys are on their way to or from another node. Nothing lists, expires or
    /// evicts them.
    hidden_slots: Option<slots::SlotSet>,
    census_scope: CensusScope,
}

impl Keyspace {
    pub fn new(databases: usize, hasher: Hasher, kinds: Vec<&'static Kind>) -> Self {
        Self {
            kinds,
            databases: (0..databases).map(|_| Database::new(hasher.clone())).collect(),
            interests: Interests::new(databases, &hasher),
            rng: fastrand::Rng::with_seed(hasher.derive(0).hash(b"")),
            hasher,
            hashers_derived: 0,
            now_ms: 0,
            now_us: 0,
            is_replaying: false,
            is_replaying_ruddle: false,
            is_paused: false,
            leaves_access: false,
            hides_expired: false,
            own_deadlines: Default::default(),
            changes: 0,
            has_quiet_change: false,
            feed: ChangeFeed::default(),
            derived_bytes: 0,
            effects: Effects::default(),
            notifications: VecDeque::new(),
            stats: Stats::default(),
            garbage: Default::default(),
            occupied: Vec::new(),
            pool: Default::default(),
            sweep_at: 0,
            ledger: None,
            journal: Default::default(),
            departures: Default::default(),
            hidden_slots: None,
            census_scope: CensusScope::default(),
        }
    }

    #[inline]
    pub fn db<'a>(&'a mut self, index: usize, config: &'a Config) -> Db<'a> {
        Db { space: self, index, config }
    }

    #[inline]
    pub fn databases(&self) -> &[Database] {
        &self.databases
    }

    #[inline]
    fn notify(
        notifications: &mut VecDeque<Notification>,
        config: &Config,
        (class, event): Event,
        db: usize,
        key: &[u8],
    ) {
        if config.events.has(class) {
            notifications.push_back(Notification {
                db,
                key: key.into(),
                event,
                fields: Vec::new(),
            });
        }
    }
}

/// The class and name of a keyspace notification.
pub type Event = (EventClass, &'static str);

pub const DELETED: Event = (EventClass::Generic, "del");
pub const OVERWRITTEN: Event = (EventClass::Overwritten, "overwritten");
pub const TYPE_CHANGED: Event = (EventClass::TypeChanged, "type_changed");
