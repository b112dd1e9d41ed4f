//! Changing hashes, and choosing their form.

use super::{Hash, LargeHash, dict_mut, timed};
use crate::keyspace::values::{Editor, Form, Large, Record, ValueType, View, wide};
use crate::keyspace::{Entry, Ttl};
use crate::types::buffer::{Buffer, total_len};
use crate::types::dict::Dict;
use crate::types::packed::{MAX_ROWS, Packed};

/// Keeps an inline hash within what a record holds, whatever the settings say.
pub const MAX_INLINE_BYTES: usize = 1 << 30;

pub struct HashMut<'a> {
    pub entry: Entry<'a>,
}

impl<'a> Editor<'a> for HashMut<'a> {
    const TYPE: ValueType = ValueType::Hash;

    #[inline]
    fn new(entry: Entry<'a>) -> Self {
        Self { entry }
    }

    fn empty(key: &[u8]) -> Record {
        Record::inline(key, Form::Hash as u8, b"", None)
    }
}

impl HashMut<'_> {
    #[inline(always)]
    pub fn view(&self) -> Hash<'_> {
        Hash::new(self.entry.record())
    }

    /// Sets fields from names and values, and returns how many were new.
    #[inline]
    pub fn put(&mut self, pairs: &[[&[u8]; 2]], ttl: Ttl) -> usize {
        if !self.entry.record().is_boxed() {
            self.prepare_for(pairs, ttl);
        }
        let mut added = 0;
        for [name, value] in pairs {
            added += usize::from(self.put_one(name, value, ttl));
            if !self.entry.record().is_boxed() && self.view().len() > self.max_packed() {
                self.enlarge();
            }
        }
        added
    }

    /// One below the format's limit, as the field that is too many is packed before the change.
    fn max_packed(&self) -> usize {
        self.entry.config().hash_max_entries.min(MAX_ROWS - 1)
    }

    fn prepare_for(&mut self, pairs: &[[&[u8]; 2]], ttl: Ttl) {
        let (strings, record) = (pairs.as_flattened(), self.entry.record());
        let bytes = total_len(strings) + record.bytes().len();
        let is_wide = record.counts_as_table()
            || strings.iter().any(|string| string.len() > self.entry.config().hash_max_value);
        match (self.view(), ttl) {
            (Hash::Pairs(packed), Ttl::Clear | Ttl::Keep)
                if is_wide && wide::holds(packed.len() + pairs.len(), bytes, self.max_packed()) =>
            {
                self.entry.record_mut().set_tag(Form::WideHash as u8);
            }
            _ if is_wide || pairs.len() > self.max_packed() || bytes > MAX_INLINE_BYTES => {
                self.enlarge();
            }
            (_, Ttl::At(_)) => self.allow_deadlines(),
            _ => {}
        }
    }

    #[inline]
    fn put_one(&mut self, name: &[u8], value: &[u8], ttl: Ttl) -> bool {
        let record = self.entry.record_mut();
        match (Hash::new(record), ttl) {
            (Hash::Large(_), Ttl::Clear) => dict_mut(record).insert(name, value, None),
            (Hash::Large(_), Ttl::At(at)) => dict_mut(record).insert(name, value, Some(at)),
            (Hash::Large(_), Ttl::Keep) => dict_mut(record).set_value(name, value),
            (Hash::Timed(_), _) => timed::put(record, name, value, ttl),
            (Hash::Pairs(packed), _) => match packed.find(name).map(|row| row.span) {
                Some(span) => {
                    Packed::replace(record, span, [name, value]);
                    false
                }
                None => {
                    Packed::push(record, [name, value]);
                    true
                }
            },
        }
    }

    /// Changes the deadline of a field that is there.
    pub fn set_deadline(&mut self, name: &[u8], deadline: Option<u64>) {
        self.allow_deadlines();
        let record = self.entry.record_mut();
        if record.is_boxed() {
            dict_mut(record).set_deadline(name, deadline);
        } else if let Some(value) = Hash::new(record).get(name).map(<[u8]>::to_vec) {
            timed::put(record, name, &value, deadline.map_or(Ttl::Clear, Ttl::At));
        }
    }

    /// Says whether the field was there.
    pub fn remove(&mut self, name: &[u8]) -> bool {
        let removed = match self.view() {
            Hash::Pairs(packed) => (packed.find(name).map(|row| row.span))
                .map(|span| Packed::<2>::remove(self.entry.record_mut(), span, 1)),
            Hash::Timed(packed) => (packed.find(name).map(|row| row.span))
                .map(|span| Packed::<3>::remove(self.entry.record_mut(), span, 1)),
            Hash::Large(dict) if dict.get(name).is_none() => None,
            Hash::Large(_) => dict_mut(self.entry.record_mut()).remove(name).then_some(()),
        };
        removed.is_some()
    }

    /// Moves to a form that can hold deadlines. A new form is not a new value.
    pub fn allow_deadlines(&mut self) {
        let Hash::Pairs(packed) = self.view() else { return };
        if self.entry.record().counts_as_table() {
            return self.enlarge();
        }
        let mut bytes = Vec::with_capacity(packed.0.len() + packed.len());
        for [name, value] in packed.rows().map(|row| row.cells) {
            Packed::push(&mut bytes, [name, value, b""]);
        }
        self.entry.housekeep(|record| record.set_inline(Form::HashWithDeadlines as u8, &bytes));
    }

    #[cold]
    fn enlarge(&mut self) {
        let mut dict = Dict::new(self.entry.new_hasher());
        for field in self.view().iter() {
            dict.insert(field.name, field.value, field.deadline);
        }
        self.entry.housekeep(|record| record.set_boxed(Large::Hash(LargeHash(dict.into()))));
    }
}
