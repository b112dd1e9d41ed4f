//! Storing a result under a key. It is built while its sources are borrowed and stored after, so
//! the destination may be one of them.

use std::cmp::Ordering;

use crate::commands::{Context, Outcome};
use crate::config::{Config, EventClass};
use crate::keyspace::Db;
use crate::keyspace::values::sorted_set::{self, Scored, SortedSet};
use crate::keyspace::values::{Record, View};
use crate::text::FloatText;
use crate::types::hasher::Hasher;
use crate::types::sorting::Sorting;

/// How many members go into one logged ZADD.
const LOGGED_BATCH: usize = 1024;

pub fn sort(members: &mut [Scored]) {
    members.sort_often_by(|left, right| {
        left.1.partial_cmp(&right.1).unwrap_or(Ordering::Equal).then_with(|| left.0.cmp(right.0))
    });
}

pub struct Destination<'a> {
    key: &'a [u8],
    config: &'a Config,
    hasher: Hasher,
}

impl<'a> Destination<'a> {
    pub fn new<'b: 'a>(db: &mut Db<'b>, key: &'a [u8]) -> Self {
        Self { key, config: db.config, hasher: db.new_hasher() }
    }

    /// `members` are all different.
    pub fn fill(self, mut members: Vec<Scored>) -> Outcome<Filled> {
        sort(&mut members);
        Ok(Filled(sorted_set::record(self.key, &members, self.config, self.hasher)?))
    }
}

pub struct Filled(Record);

impl Filled {
    /// Replaces the key, or deletes it if there are no members, and replies with their number.
    pub fn store(self, cx: &mut Context, event: &'static str) {
        let len = SortedSet::new(&self.0).len();
        if len == 0 {
            cx.db.delete(self.0.key());
        } else {
            cx.db.put(self.0).announce((EventClass::SortedSet, event));
        }
        cx.reply.count(len);
    }

    /// Logs the result itself, for a command that another server lacks or may round otherwise.
    pub fn log(&self, db: &mut Db) {
        let (key, set) = (self.0.key(), SortedSet::new(&self.0));
        if !db.is_logging() {
            return;
        }
        if db.peek(key).is_some() {
            db.log(&[b"DEL", key]);
        }
        let mut members = set.iter().map(|(member, score)| (FloatText::new(score), member));
        for _ in 0..set.len().div_ceil(LOGGED_BATCH) {
            let batch: Vec<_> = members.by_ref().take(LOGGED_BATCH).collect();
            let pairs = batch.iter().flat_map(|(score, member)| [&**score, member]);
            db.log(&[&b"ZADD"[..], key].into_iter().chain(pairs).collect::<Vec<_>>());
        }
    }
}
