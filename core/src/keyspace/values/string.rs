//! Strings: inline up to 8 KB, or up to 1 KB once edited, then a vector with room to grow.
//!
//! Integers are kept as their digits, so that GET is always a copy. The tag remembers only what
//! OBJECT ENCODING needs in order to answer as Redis would.

use std::ops::Range;
use std::sync::Arc;

use super::{Editor, Form, Large, LargeValue, Record, ValueType, View};
use crate::keyspace::{Entry, NoMemory, SMALL_ASK_BYTES, WrongType};
use crate::resp::{MIN_SHARED_BYTES, Piece, Writer};
use crate::text::parse_int;
use crate::types::allocation::footprint;
use crate::types::buffer::{Buffer, total_len};
use crate::types::versioned::Versioned;

/// An edit may copy an inline string, and so may a change to its deadline.
const MAX_EDITED_INLINE_BYTES: usize = 1024;
const MAX_INLINE_BYTES: usize = 8 << 10;
/// What a record has besides its key and value, at most.
const HEAD_BYTES: usize = 20;
const MAX_EMBSTR_BYTES: usize = 44;

impl LargeValue for Vec<u8> {
    fn heap_bytes(&self) -> usize {
        footprint(self.capacity())
    }

    fn is_spent(&self) -> bool {
        false
    }
}

/// A box costs some hundred bytes, but the key may push a value into a larger size of block.
#[inline]
fn is_best_inline(key: &[u8], value: &[u8]) -> bool {
    let (head, len) = (HEAD_BYTES + key.len(), value.len());
    len <= MAX_EDITED_INLINE_BYTES
        || len <= MAX_INLINE_BYTES
            && footprint(head + len) <= footprint(len) + head + size_of::<Large>()
}

#[inline]
pub fn record(key: &[u8], value: &[u8], deadline: Option<u64>) -> Record {
    if is_best_inline(key, value) {
        Record::inline(key, Form::String as u8, value, deadline)
    } else {
        Record::boxed(key, Large::String(value.to_vec().into()), deadline)
    }
}

/// As [`record`], but a large value is not copied.
pub fn record_owning(key: &[u8], value: Vec<u8>) -> Record {
    if is_best_inline(key, &value) {
        return record(key, &value, None);
    }
    Record::boxed(key, Large::String(value.into()), None)
}

/// Makes a record of any type hold `value`.
#[inline]
pub fn assign(record: &mut Record, value: &[u8]) {
    if is_best_inline(record.key(), value) {
        return record.set_inline(Form::String as u8, value);
    }
    if let Some(Large::String(old)) = record.as_boxed_mut()
        && let Some(old) = old.alone().filter(|old| old.len() == value.len())
    {
        return old.copy_from_slice(value);
    }
    record.set_boxed(Large::String(value.to_vec().into()));
}

pub(super) fn encoding(record: &Record) -> &'static str {
    match record.form() {
        Some(Form::String) if parse_int(record.bytes()).is_some() => "int",
        Some(Form::String | Form::Text) if record.bytes().len() <= MAX_EMBSTR_BYTES => "embstr",
        _ => "raw",
    }
}

#[derive(Clone, Copy)]
pub struct Str<'a>(pub &'a [u8]);

impl<'a> View<'a> for Str<'a> {
    const TYPE: ValueType = ValueType::String;

    #[inline]
    fn new(record: &'a Record) -> Self {
        match record.as_boxed() {
            Some(Large::String(bytes)) => Self(bytes),
            _ => Self(record.bytes()),
        }
    }
}

impl AsRef<[u8]> for Str<'_> {
    #[inline]
    fn as_ref(&self) -> &[u8] {
        self.0
    }
}

/// A string on its way to a reply.
pub enum Outgoing<'a> {
    Borrowed(&'a [u8]),
    Lent(Arc<Vec<u8>>),
}

impl<'a> Outgoing<'a> {
    /// Changes neither the value nor its size.
    #[inline(always)]
    pub(in crate::keyspace) fn of(
        record: &'a mut Record,
        can_share: bool,
    ) -> Result<Self, WrongType> {
        if let Some(Large::String(bytes)) = record.as_boxed_mut()
            && can_share
            && bytes.len() >= MIN_SHARED_BYTES
            && let Some(lent) = bytes.lend()
        {
            return Ok(Self::Lent(lent));
        }
        record.view().map(|Str(bytes)| Self::Borrowed(bytes))
    }

    #[inline]
    pub fn len(&self) -> usize {
        match self {
            Self::Borrowed(bytes) => bytes.len(),
            Self::Lent(bytes) => bytes.len(),
        }
    }

    /// Writes this part of it as a bulk string.
    #[inline(always)]
    pub fn send_part(self, range: Range<usize>, reply: &mut Writer) {
        match self {
            Self::Borrowed(bytes) => reply.bulk(&bytes[range]),
            Self::Lent(bytes) => reply.bulk_piece(Piece::new(bytes, range)),
        }
    }
}

pub struct StrMut<'a> {
    pub entry: Entry<'a>,
}

impl<'a> Editor<'a> for StrMut<'a> {
    const TYPE: ValueType = ValueType::String;

    #[inline]
    fn new(entry: Entry<'a>) -> Self {
        Self { entry }
    }

    fn empty(key: &[u8]) -> Record {
        record(key, b"", None)
    }
}

impl StrMut<'_> {
    #[inline]
    pub fn get(&self) -> &[u8] {
        Str::new(self.entry.record()).0
    }

    /// Replaces the value. The deadline stays.
    #[inline]
    pub fn set(&mut self, value: &[u8]) {
        assign(self.entry.record_mut(), value);
    }

    /// As [`StrMut::set`], for a value that is not to count as an integer.
    pub fn set_text(&mut self, value: &[u8]) {
        self.set(value);
        self.entry.record_mut().set_tag(Form::Text as u8);
    }

    /// As [`StrMut::set`], for bytes that count as edited. Large ones are not copied.
    pub fn set_raw(&mut self, value: Vec<u8>) {
        let record = self.entry.record_mut();
        if value.len() <= MAX_EDITED_INLINE_BYTES {
            record.set_inline(Form::EditedString as u8, &value);
        } else {
            record.set_boxed(Large::String(value.into()));
        }
    }

    /// Pads the string with zeros to the end of `range`, and gives all of it to `change`, which must
    /// write nothing outside that range.
    #[inline]
    pub fn change(
        &mut self,
        range: Range<usize>,
        change: impl FnOnce(&mut [u8]),
    ) -> Result<(), NoMemory> {
        let old_len = self.get().len();
        let len = old_len.max(range.end);
        if len <= MAX_EDITED_INLINE_BYTES {
            let record = self.entry.record_mut();
            record.set_tag(Form::EditedString as u8);
            record.replace(old_len..old_len, &[&[0; MAX_EDITED_INLINE_BYTES][..len - old_len]]);
            change(record.bytes_mut());
            return Ok(());
        }
        let capacity = match self.entry.record().as_boxed() {
            Some(Large::String(bytes)) => bytes.capacity(),
            _ => 0,
        };
        if len > capacity {
            self.reserve(capacity, len, range.start.saturating_sub(old_len))?;
        }
        let mut bytes = large(self.entry.record_mut()).open_ranges(std::iter::once(range));
        bytes.resize(len, 0);
        change(&mut bytes);
        Ok(())
    }

    /// Makes a large string with room for `len` bytes, of which the request does not bring `padding`.
    #[inline(never)]
    fn reserve(&mut self, capacity: usize, len: usize, padding: usize) -> Result<(), NoMemory> {
        let old_len = self.get().len();
        // Growing by an eighth keeps appends linear without doubling a large bitmap.
        let mut ample = old_len + old_len / 8;
        if padding.max(old_len / 8) > SMALL_ASK_BYTES {
            let most = capacity.saturating_add(self.entry.room());
            if padding > SMALL_ASK_BYTES && len > most {
                return Err(NoMemory::OverLimit);
            }
            ample = ample.min(most);
        }
        let refused = |_| NoMemory::Refused;
        if self.entry.record().is_boxed() {
            // If this fails, the key has not changed.
            return self.entry.housekeep(|record| {
                let mut bytes = large(record).open_ranges(std::iter::empty());
                bytes.try_reserve_exact(len.max(ample) - old_len).map_err(refused)
            });
        }
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(len).map_err(refused)?;
        bytes.extend_from_slice(self.get());
        self.entry.record_mut().set_boxed(Large::String(bytes.into()));
        Ok(())
    }
}

#[inline]
fn large(record: &mut Record) -> &mut Versioned<Vec<u8>> {
    let Some(Large::String(bytes)) = record.as_boxed_mut() else {
        unreachable!("the record holds a large string");
    };
    bytes
}

/// For a small structure that is packed in a string. Only [`Buffer::bytes`] is not a change, and a
/// change copies a string that is frozen.
impl Buffer for StrMut<'_> {
    #[inline]
    fn bytes(&self) -> &[u8] {
        self.get()
    }

    #[inline]
    fn bytes_mut(&mut self) -> &mut [u8] {
        let record = self.entry.record_mut();
        if !record.is_boxed() {
            record.set_tag(Form::EditedString as u8);
            return record.bytes_mut();
        }
        large(record).detach()
    }

    fn replace(&mut self, range: Range<usize>, parts: &[&[u8]]) {
        let old_len = self.get().len();
        let len = old_len - range.len() + total_len(parts);
        if (len <= MAX_EDITED_INLINE_BYTES) == self.entry.record().is_boxed() {
            let (head, tail) = (&self.get()[..range.start], &self.get()[range.end..]);
            return self.set_raw([&[head], parts, &[tail]].concat().concat());
        }
        let record = self.entry.record_mut();
        if let Some(Large::String(bytes)) = record.as_boxed_mut() {
            let bytes = bytes.detach();
            if len > bytes.capacity() {
                bytes.reserve_exact(len.max(old_len + old_len / 8) - old_len);
            }
            bytes.replace(range, parts);
        } else {
            record.set_tag(Form::EditedString as u8);
            record.replace(range, parts);
        }
    }
}
