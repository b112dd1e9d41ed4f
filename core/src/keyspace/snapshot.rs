//! What the keyspace owes to a snapshot, which is taken without fork and without stopping writes.
//!
//! Each record has an epoch bit. Between snapshots all of them equal their database's, and starting
//! one flips the databases': every record is now *owed*, and any that is inserted later is not. A
//! record stops being owed in one of two ways, so that it is handed over exactly once:
//!
//! - The *walk* reaches it. That goes through each table in order of hash, which no split or merge
//!   of segments disturbs.
//! - It is about to change, and the write gate *surrenders* a frozen copy to a queue.
//!
//! Nothing else is needed for RENAME, MOVE or expiry, which remove a key through the gate. A table
//! keeps the number that it had at the start through SWAPDB, and a flush hands it over whole.
//!
//! The bit can flip again only once nothing is owed, so even an abandoned snapshot walks to the end.

use std::collections::VecDeque;
use std::ops::ControlFlow;

use super::values::Record;
use super::values::frozen::{Frozen, MAX_COPIED_BYTES};
use super::{Database, Db, Keyspace};

/// Looking at a record takes about as long as encoding this many bytes.
const VISIT_COST: usize = 16;

/// How far the walk has come in one database.
#[derive(Clone, Copy)]
pub(super) struct Walk {
    /// The database's number when the snapshot started.
    number: usize,
    /// No record with a lower hash is owed.
    next_hash: u64,
}

/// The keyspace's side of a running snapshot.
#[derive(Default)]
pub(super) struct Ledger {
    is_abandoned: bool,
    /// Each with the weight that it adds to `surrendered_bytes`.
    surrendered: VecDeque<(Owed, usize)>,
    surrendered_bytes: usize,
    /// Databases that were flushed before the walk was through with them.
    flushed: Vec<Database>,
    /// Where the search for a database to walk begins.
    walking: usize,
}

/// A key as it was when the snapshot started.
pub struct Owed {
    pub db: usize,
    pub frozen: Frozen,
}

/// What one stretch of the walk did.
pub struct Stretch {
    /// In bytes, as a budget is.
    pub cost: usize,
    /// It ends at a value that is too large to be written in one go.
    pub large: Option<Owed>,
}

impl Keyspace {
    pub fn is_snapshotting(&self) -> bool {
        self.ledger.is_some()
    }

    /// Makes every record owed, in a time that does not depend on how many there are.
    pub fn start_snapshot(&mut self) {
        assert!(!self.is_snapshotting(), "one snapshot must end before the next starts");
        self.ledger = Some(Ledger::default());
        for (number, database) in self.databases.iter_mut().enumerate() {
            database.epoch = !database.epoch;
            database.walk = (!database.is_empty()).then_some(Walk { number, next_hash: 0 });
        }
    }

    /// From now on, what is owed is struck off instead of handed over.
    pub fn abandon_snapshot(&mut self) {
        let Some(ledger) = &mut self.ledger else { return };
        let old = std::mem::replace(ledger, Ledger { is_abandoned: true, ..Ledger::default() });
        old.flushed.into_iter().for_each(|database| self.garbage.add_database(database));
        old.surrendered.into_iter().for_each(|(owed, _)| self.let_go(owed.frozen));
    }

    /// The memory of the copies that wait for the snapshot. None counts for more than
    /// [`MAX_COPIED_BYTES`], since a large value is not copied.
    pub fn surrendered_bytes(&self) -> usize {
        self.ledger.as_ref().map_or(0, |ledger| ledger.surrendered_bytes)
    }

    pub fn take_surrendered(&mut self) -> Option<Owed> {
        let ledger = self.ledger.as_mut()?;
        let (owed, weight) = ledger.surrendered.pop_front()?;
        ledger.surrendered_bytes -= weight;
        Some(owed)
    }

    /// Passes owed records to `write`, with their databases' numbers, up to the end of a segment or
    /// of `budget`. `None` ends the snapshot, so all that was surrendered must have been taken.
    pub fn walk_owed(
        &mut self,
        budget: usize,
        write: impl FnMut(usize, &Record),
    ) -> Option<Stretch> {
        let Ledger { is_abandoned, flushed, walking, .. } = self.ledger.as_mut()?;
        let write = (!*is_abandoned).then_some(write);
        // Flushed databases go first, because finishing one frees it.
        if let Some(database) = flushed.last_mut() {
            let stretch = database.walk_segment(budget, write);
            if let Some(finished) = flushed.pop_if(|database| database.walk.is_none()) {
                self.garbage.add_database(finished);
            }
            return stretch;
        }
        // SWAPDB can move an unfinished database to anywhere.
        let mut order = (*walking..self.databases.len()).chain(0..*walking);
        let Some(index) = order.find(|&index| self.databases[index].walk.is_some()) else {
            self.ledger = None;
            return None;
        };
        *walking = index;
        self.databases[index].walk_segment(budget, write)
    }

    /// Makes garbage of a flushed database, unless the snapshot still needs it.
    pub(super) fn retire(&mut self, database: Database) {
        if let Some(ledger) = &mut self.ledger
            && database.walk.is_some()
            && !ledger.is_abandoned
        {
            ledger.flushed.push(database);
        } else {
            self.garbage.add_database(database);
        }
    }
}

impl Database {
    fn walk_segment(
        &mut self,
        budget: usize,
        mut write: Option<impl FnMut(usize, &Record)>,
    ) -> Option<Stretch> {
        let (Walk { number, next_hash }, epoch) = (self.walk?, self.epoch);
        let (mut cost, mut passed, mut large) = (0, 0, None);
        let next_hash = self.table.visit_segment(next_hash, |record| {
            if record.epoch() == epoch {
                passed += 1;
                return ControlFlow::Continue(());
            }
            record.set_epoch(epoch);
            cost += VISIT_COST;
            if let Some(write) = &mut write {
                let bytes = record.heap_bytes();
                if bytes > MAX_COPIED_BYTES {
                    large = Some(Owed { db: number, frozen: Frozen::of(record) });
                    return ControlFlow::Break(());
                }
                write(number, record);
                cost += bytes;
            }
            if cost < budget { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        self.walk = next_hash.map(|next_hash| Walk { number, next_hash });
        Some(Stretch { cost: cost + (passed + 1) * VISIT_COST, large })
    }
}

impl Db<'_> {
    /// Must precede any change to a record.
    #[inline]
    pub(super) fn surrender_if_owed(&mut self, record: &mut Record) {
        let database = self.database();
        if database.walk.is_some() && record.epoch() != database.epoch {
            self.surrender(record);
        }
    }

    #[cold]
    fn surrender(&mut self, record: &mut Record) {
        let Keyspace { databases, ledger, .. } = self.space;
        let Database { epoch, walk, .. } = &mut databases[self.index];
        let (Some(ledger), Some(walk)) = (ledger, walk) else {
            unreachable!("a record is owed only until the walk has passed it");
        };
        record.set_epoch(*epoch);
        if !ledger.is_abandoned {
            let weight = size_of::<Owed>() + record.heap_bytes().min(MAX_COPIED_BYTES);
            let owed = Owed { db: walk.number, frozen: Frozen::of(record) };
            ledger.surrendered.push_back((owed, weight));
            ledger.surrendered_bytes += weight;
        }
    }
}
