//! Putting back what a blocking command took from a sorted set.

use std::ops::Range;

use crate::commands::Outcome;
use crate::commands::expire::set_deadline;
use crate::config::EventClass;
use crate::keyspace::Db;
use crate::keyspace::values::sorted_set::SortedSetMut;

pub struct TakenMembers {
    pub key: Box<[u8]>,
    members: Vec<(Box<[u8]>, f64)>,
    /// The set's, which is gone if it became empty.
    deadline: Option<u64>,
}

impl TakenMembers {
    /// To be made just before they are taken.
    pub(super) fn new(set: &SortedSetMut, ranks: Range<usize>) -> Self {
        let members = set.view().range(ranks).map(|(member, score)| (member.into(), score));
        let record = set.entry.record();
        Self { key: record.key().into(), members: members.collect(), deadline: record.deadline() }
    }

    /// A member that has been added again keeps its new score. Fails if the key has another type by now.
    pub fn put_back(&self, db: &mut Db) -> Outcome {
        let mut set = db.edit_or_create::<SortedSetMut>(&self.key)?;
        let deadline = self.deadline.filter(|_| set.entry.is_new());
        for (member, score) in &self.members {
            set.update(member, |newer| newer.is_none().then_some(*score))?;
            set.entry.log(&[b"ZADD", &self.key, b"NX", format!("{score:e}").as_bytes(), member]);
        }
        set.entry.announce((EventClass::SortedSet, "zadd"));
        drop(set);
        deadline.into_iter().for_each(|deadline| set_deadline(db, &self.key, deadline as i64));
        Ok(())
    }
}
