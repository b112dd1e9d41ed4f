//! Running totals over a database's records. Every write takes one record out and puts it back.

use super::census::Census;
use super::values::extension::Kind;
use super::values::hash::{self, LargeHash};
use super::values::{Form, Large, Record};

#[derive(Default)]
pub(super) struct Totals {
    pub record_bytes: usize,
    /// How many keys have a deadline.
    pub expiring: usize,
    /// The part of `record_bytes` that is theirs.
    pub expiring_bytes: usize,
    pub deadline_sum: u128,
    /// How many hashes have a field with a deadline.
    pub timed_hashes: usize,
    /// How many streams need Redis 8.
    pub newer_streams: usize,
    /// How many keys there are of each extension's type that has had any.
    pub extensions: Vec<(&'static Kind, usize)>,
    pub census: Option<Box<Census>>,
}

impl Totals {
    #[inline(always)]
    pub fn add(&mut self, record: &Record) {
        self.apply::<true>(record);
    }

    #[inline(always)]
    pub fn subtract(&mut self, record: &Record) {
        self.apply::<false>(record);
    }

    /// Follows a change in nothing but the size of a record.
    pub fn resize(&mut self, record: &Record, old_bytes: usize) {
        let bytes = record.heap_bytes();
        self.record_bytes = self.record_bytes - old_bytes + bytes;
        if record.deadline().is_some() {
            self.expiring_bytes = self.expiring_bytes - old_bytes + bytes;
        }
        if let Some(census) = &mut self.census {
            census.count(record, old_bytes, false);
            census.count(record, bytes, true);
        }
    }

    #[inline(never)]
    fn count_of(&mut self, kind: &'static Kind) -> &mut usize {
        let at = self.extensions.iter().position(|(counted, _)| *counted == kind);
        let at = at.unwrap_or_else(|| {
            self.extensions.push((kind, 0));
            self.extensions.len() - 1
        });
        &mut self.extensions[at].1
    }

    #[inline(always)]
    fn apply<const ADDS: bool>(&mut self, record: &Record) {
        let change = |total: &mut usize, by| if ADDS { *total += by } else { *total -= by };
        let bytes = record.heap_bytes();
        change(&mut self.record_bytes, bytes);
        if let Some(census) = &mut self.census {
            census.count(record, bytes, ADDS);
        }
        match record.as_boxed() {
            Some(Large::Extension(held)) => change(self.count_of(held.kind), 1),
            None if record.form() == Some(Form::Extension) => {
                change(self.count_of(record.packed_kind()), 1);
            }
            Some(Large::Hash(LargeHash(dict))) if dict.has_deadlines() => {
                change(&mut self.timed_hashes, 1);
            }
            Some(Large::Stream(stream)) if stream.needs_redis_8() => {
                change(&mut self.newer_streams, 1);
            }
            None if hash::field_deadline_hint(record).is_some() => {
                change(&mut self.timed_hashes, 1);
            }
            Some(Large::String(_) | Large::List(_) | Large::Hash(_) | Large::Set(_))
            | Some(Large::SortedSet(_) | Large::Stream(_))
            | None => {}
        }
        if let Some(deadline) = record.deadline().map(u128::from) {
            change(&mut self.expiring, 1);
            change(&mut self.expiring_bytes, bytes);
            if ADDS { self.deadline_sum += deadline } else { self.deadline_sum -= deadline }
        }
    }
}
