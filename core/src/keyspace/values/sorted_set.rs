//! Sorted sets: packed inside the record while they are small, then indexed.
//!
//! Ranges of scores or of bytes become ranges of ranks, and everything else works on those.

use std::ops::Range;

use super::{Editor, Form, Large, LargeValue, Record, ValueType, View, wide};
use crate::config::Config;
use crate::keyspace::Entry;
use crate::types::buffer::Buffer;
use crate::types::hasher::Hasher;
use crate::types::packed::MAX_ROWS;
use crate::types::prefetch::prefetch;
pub use crate::types::sorted_set::Scored;
use crate::types::sorted_set::{Indexed, IndexedIter, MAX_MEMBERS, Small, SmallIter};
use crate::types::versioned::Versioned;

pub type LargeSortedSet = Versioned<Indexed>;

/// A sorted set changes form here at the latest, whatever the settings say.
const MAX_SMALL_BYTES: usize = 1 << 30;

impl LargeValue for Indexed {
    fn heap_bytes(&self) -> usize {
        Indexed::heap_bytes(self)
    }

    fn is_spent(&self) -> bool {
        self.len() == 0
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Ascending,
    Descending,
}

#[derive(Clone, Copy)]
pub enum SortedSet<'a> {
    Small(Small<'a>),
    Large(&'a Indexed),
}

impl<'a> View<'a> for SortedSet<'a> {
    const TYPE: ValueType = ValueType::SortedSet;

    #[inline]
    fn new(record: &'a Record) -> Self {
        match record.as_boxed() {
            Some(Large::SortedSet(set)) => Self::Large(set),
            _ => Self::Small(Small(record.bytes())),
        }
    }
}

/// What a missing key reads as.
impl Default for SortedSet<'_> {
    fn default() -> Self {
        Self::Small(Small(&[]))
    }
}

impl<'a> SortedSet<'a> {
    #[inline]
    pub fn len(self) -> usize {
        match self {
            Self::Small(set) => set.len(),
            Self::Large(set) => set.len(),
        }
    }

    #[inline]
    pub fn score(self, member: &[u8]) -> Option<f64> {
        match self {
            Self::Small(set) => set.find(member).map(|(_, score)| score),
            Self::Large(set) => set.look_up(member).score(),
        }
    }

    /// A member's rank and score.
    #[inline]
    pub fn rank(self, member: &[u8]) -> Option<(usize, f64)> {
        match self {
            Self::Small(set) => set.rank(member),
            Self::Large(set) => set.rank(member),
        }
    }

    /// How many members in a row, from the first, pass a test of their scores.
    #[inline]
    pub fn count_by_score(self, is_before: impl Fn(f64) -> bool) -> usize {
        match self {
            Self::Small(_) => self.iter().take_while(|&(_, score)| is_before(score)).count(),
            Self::Large(set) => set.count_by_score(is_before),
        }
    }

    /// As [`SortedSet::count_by_score`], with a test of their bytes.
    pub fn count_by_member(self, is_before: impl Fn(&[u8]) -> bool) -> usize {
        match self {
            Self::Small(_) => self.iter().take_while(|(member, _)| is_before(member)).count(),
            Self::Large(set) => set.count_by_member(is_before),
        }
    }

    #[inline]
    pub fn iter(self) -> Iter<'a> {
        self.range(0..self.len())
    }

    /// See [`Set::scattered`](super::set::Set::scattered). A packed set comes from both ends in
    /// turn, as two sets most often share their highest or their lowest scores.
    pub fn scattered(self) -> Box<dyn Iterator<Item = Scored<'a>> + 'a> {
        if let Self::Large(set) = self {
            return Box::new(set.scattered());
        }
        let mut members = self.iter().collect::<Vec<_>>().into_iter();
        Box::new(
            (0..).map_while(move |n| if n % 2 == 0 { members.next_back() } else { members.next() }),
        )
    }

    /// The members with these ranks, which must exist.
    #[inline]
    pub fn range(self, ranks: Range<usize>) -> Iter<'a> {
        match self {
            Self::Small(set) => Iter::Small(set.range(ranks)),
            Self::Large(set) => Iter::Large(set.range(ranks)),
        }
    }

    /// As [`SortedSet::range`], in either order, for a caller that reads every member. It works in
    /// batches, which can be reversed, and whose cache misses overlap.
    #[inline]
    pub fn visit(self, ranks: Range<usize>, order: Order, mut visit: impl FnMut(Scored<'a>)) {
        const BATCH: usize = 32;
        let mut batch: [Scored; BATCH] = [(&[], 0.0); BATCH];
        for done in (0..ranks.len()).step_by(BATCH) {
            let batch = &mut batch[..BATCH.min(ranks.len() - done)];
            let start = match order {
                Order::Ascending => ranks.start + done,
                Order::Descending => ranks.end - done - batch.len(),
            };
            let members = self.range(start..start + batch.len());
            for (place, scored) in batch.iter_mut().zip(members) {
                prefetch(scored.0.as_ptr());
                *place = scored;
            }
            if order == Order::Descending {
                batch.reverse();
            }
            batch.iter().copied().for_each(&mut visit);
        }
    }

    /// Visits about `count` members, or all of a small set, and returns the next cursor.
    pub fn scan(self, cursor: u64, count: usize, visit: impl FnMut(Scored<'a>)) -> u64 {
        match self {
            Self::Small(_) => {
                self.iter().for_each(visit);
                0
            }
            Self::Large(set) => set.scan(cursor, count, visit),
        }
    }
}

pub enum Iter<'a> {
    Small(SmallIter<'a>),
    Large(IndexedIter<'a>),
}

impl<'a> Iterator for Iter<'a> {
    type Item = Scored<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Scored<'a>> {
        match self {
            Self::Small(members) => members.next(),
            Self::Large(members) => members.next(),
        }
    }
}

/// The sorted set has as many members as it can hold.
#[derive(Debug)]
pub struct Full;

fn max_small_len(config: &Config) -> usize {
    config.zset_max_entries.min(MAX_ROWS)
}

/// The packed form for so many members and bytes, if there is one.
#[inline]
fn small_form(len: usize, bytes: usize, is_wide: bool, config: &Config) -> Option<Form> {
    let max_len = max_small_len(config);
    match is_wide {
        true => wide::holds(len, bytes, max_len).then_some(Form::WideSortedSet),
        false => (len <= max_len && bytes <= MAX_SMALL_BYTES).then_some(Form::SortedSet),
    }
}

/// Redis's listpack turns minus zero into zero, and its skip list does not.
#[inline]
fn as_kept_in(form: Form, score: f64) -> f64 {
    if form == Form::SortedSet && score == 0.0 { 0.0 } else { score }
}

/// A sorted set of `members`, which are different and in order.
pub fn record(
    key: &[u8],
    members: &[Scored],
    config: &Config,
    hasher: Hasher,
) -> Result<Record, Full> {
    let lengths = || members.iter().map(|(member, _)| member.len());
    let is_wide = lengths().any(|len| len > config.zset_max_value);
    if let Some(form) = small_form(members.len(), lengths().sum(), is_wide, config) {
        let bytes =
            Small::pack(members.iter().map(|&(name, score)| (name, as_kept_in(form, score))));
        Ok(Record::inline(key, form as u8, &bytes, None))
    } else if members.len() <= MAX_MEMBERS {
        let set = Indexed::from_members(members.iter().copied(), hasher);
        Ok(Record::boxed(key, Large::SortedSet(set.into()), None))
    } else {
        Err(Full)
    }
}

pub struct SortedSetMut<'a> {
    pub entry: Entry<'a>,
}

impl<'a> Editor<'a> for SortedSetMut<'a> {
    const TYPE: ValueType = ValueType::SortedSet;

    #[inline]
    fn new(entry: Entry<'a>) -> Self {
        Self { entry }
    }

    fn empty(key: &[u8]) -> Record {
        Record::inline(key, Form::SortedSet as u8, &[], None)
    }
}

impl SortedSetMut<'_> {
    #[inline]
    pub fn view(&self) -> SortedSet<'_> {
        SortedSet::new(self.entry.record())
    }

    #[inline]
    fn large_mut(&mut self) -> &mut LargeSortedSet {
        match self.entry.record_mut().as_boxed_mut() {
            Some(Large::SortedSet(set)) => set,
            _ => unreachable!("the caller has seen the large form"),
        }
    }

    /// Changes form ahead of a write of `count` members, if they alone would call for it.
    #[inline]
    pub fn expect(&mut self, count: usize) {
        if count > max_small_len(self.entry.config()) && !self.entry.record().is_boxed() {
            self.make_large();
        }
    }

    #[cold]
    fn make_large(&mut self) {
        let hasher = self.entry.new_hasher();
        let set = Indexed::from_members(self.view().iter(), hasher);
        self.entry.housekeep(|record| record.set_boxed(Large::SortedSet(set.into())));
    }

    /// Shows `decide` a member's score, and sets the one that it returns, if it returns one.
    #[inline]
    pub fn update(
        &mut self,
        member: &[u8],
        decide: impl FnOnce(Option<f64>) -> Option<f64>,
    ) -> Result<(), Full> {
        let config = self.entry.config();
        match self.view() {
            SortedSet::Large(set) => {
                let lookup = set.look_up(member);
                if let Some(score) = decide(lookup.score()) {
                    if lookup.score().is_none() && set.len() == MAX_MEMBERS {
                        return Err(Full);
                    }
                    self.large_mut().put(lookup, member, score);
                }
            }
            SortedSet::Small(set) => {
                let (row, old) = set.find(member).unzip();
                let Some(score) = decide(old) else { return Ok(()) };
                let is_wide = self.entry.record().counts_as_table();
                let form = match row {
                    Some(_) => self.entry.record().form(),
                    None => {
                        let is_wide = is_wide || member.len() > config.zset_max_value;
                        small_form(set.len() + 1, set.0.len() + member.len(), is_wide, config)
                    }
                };
                if let Some(form) = form {
                    let record = self.entry.record_mut();
                    record.set_tag(form as u8);
                    Small::put(record, row, member, as_kept_in(form, score));
                } else {
                    self.make_large();
                    let set = self.large_mut();
                    set.put(set.look_up(member), member, score);
                }
            }
        }
        Ok(())
    }

    /// Says whether the member was there.
    pub fn remove(&mut self, member: &[u8]) -> bool {
        match self.view() {
            SortedSet::Small(set) => {
                let Some((row, _)) = set.find(member) else { return false };
                Small::remove(self.entry.record_mut(), row);
            }
            SortedSet::Large(set) => {
                let lookup = set.look_up(member);
                if lookup.score().is_none() {
                    return false;
                }
                self.large_mut().remove(lookup);
            }
        }
        true
    }

    /// Removes the members with these ranks, which must exist.
    pub fn remove_range(&mut self, ranks: Range<usize>) {
        match self.view() {
            _ if ranks.is_empty() => {}
            SortedSet::Small(_) => Small::remove_range(self.entry.record_mut(), ranks),
            SortedSet::Large(_) => self.large_mut().remove_range(ranks),
        }
    }
}
