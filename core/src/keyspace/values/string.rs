//! Strings: inline up to a kilobyte, then a vector with room to grow.
//!
//! Integers are kept as their digits, so that GET is always a copy. The tag remembers only what
//! OBJECT ENCODING needs in order to answer as Redis would.

use std::ops::Range;

use super::{Editor, Form, Large, LargeValue, Record, ValueType, View};
use crate::keyspace::Entry;
use crate::text::parse_int;
use crate::types::allocation::footprint;
use crate::types::buffer::{Buffer, total_len};

const MAX_INLINE_BYTES: usize = 1024;
const MAX_EMBSTR_BYTES: usize = 44;

impl LargeValue for Vec<u8> {
    fn heap_bytes(&self) -> usize {
        footprint(self.capacity())
    }

    fn is_spent(&self) -> bool {
        false
    }
}

#[inline]
pub fn record(key: &[u8], value: &[u8], deadline: Option<u64>) -> Record {
    if value.len() <= MAX_INLINE_BYTES {
        Record::inline(key, Form::String as u8, value, deadline)
    } else {
        Record::boxed(key, Large::String(value.to_vec().into()), deadline)
    }
}

/// Makes a record of any type hold `value`.
#[inline]
pub fn assign(record: &mut Record, value: &[u8]) {
    if value.len() <= MAX_INLINE_BYTES {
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

/// The allocator refused the memory for a string.
#[derive(Debug)]
pub struct OutOfMemory;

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
        if value.len() <= MAX_INLINE_BYTES {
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
    ) -> Result<(), OutOfMemory> {
        let old_len = self.get().len();
        let len = old_len.max(range.end);
        if len <= MAX_INLINE_BYTES {
            let record = self.entry.record_mut();
            record.set_tag(Form::EditedString as u8);
            record.replace(old_len..old_len, &[&[0; MAX_INLINE_BYTES][..len - old_len]]);
            change(record.bytes_mut());
            return Ok(());
        }
        if !self.entry.record().is_boxed() {
            let mut bytes = Vec::new();
            bytes.try_reserve_exact(len).map_err(|_| OutOfMemory)?;
            bytes.extend_from_slice(self.get());
            self.entry.record_mut().set_boxed(Large::String(bytes.into()));
        }
        let Some(Large::String(bytes)) = self.entry.record_mut().as_boxed_mut() else {
            unreachable!("a string this long is boxed");
        };
        let mut bytes = bytes.open_ranges(std::iter::once(range));
        if len > bytes.capacity() {
            // Growing by an eighth keeps appends linear without doubling a large bitmap.
            let capacity = len.max(old_len + old_len / 8);
            bytes.try_reserve_exact(capacity - old_len).map_err(|_| OutOfMemory)?;
        }
        bytes.resize(len, 0);
        change(&mut bytes);
        Ok(())
    }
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
        let Some(Large::String(bytes)) = record.as_boxed_mut() else {
            unreachable!("the editor holds a string");
        };
        bytes.detach()
    }

    fn replace(&mut self, range: Range<usize>, parts: &[&[u8]]) {
        let old_len = self.get().len();
        let len = old_len - range.len() + total_len(parts);
        if (len <= MAX_INLINE_BYTES) != (old_len <= MAX_INLINE_BYTES) {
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
