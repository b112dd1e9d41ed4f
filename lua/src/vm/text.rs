//! Strings in the making.
//!
//! They share one buffer, which counts against the memory limit. A function that is called while
//! another's string is unfinished builds its own after that one, and takes it off again.

use std::ops::Range;

use super::Lua;
use crate::number::NumberText;
use crate::{Error, Result, Returned, StrRef, Strings, Value};

const MIN_CAPACITY: usize = 1024;
/// A string of this length takes the buffer with it, rather than a copy.
const MIN_ADOPTED_LEN: usize = 16 << 10;

#[derive(Clone, Copy)]
pub struct TextStart(usize);

impl Lua {
    #[inline]
    pub fn start_text(&self) -> TextStart {
        TextStart(self.text.len())
    }

    #[inline]
    pub fn text_since(&self, start: TextStart) -> &[u8] {
        &self.text[start.0..]
    }

    pub(crate) fn drop_text(&mut self, start: TextStart) {
        self.text.truncate(start.0);
    }

    /// The buffer, for the caller to add at most `len` bytes to, and the strings to take them from.
    #[inline]
    pub fn room_for_text(&mut self, len: usize) -> Result<(&mut Vec<u8>, &Strings)> {
        if len > self.text.capacity() - self.text.len() {
            self.grow_text(len)?;
        }
        Ok((&mut self.text, &self.heap.strings))
    }

    #[cold]
    fn grow_text(&mut self, more: usize) -> Result {
        let needed = self.text.len().saturating_add(more);
        self.reserve(needed - self.text.capacity())?;
        let capacity = self.text.capacity();
        let left = self.memory_limit().saturating_sub(self.memory_used());
        let wanted = needed.max(capacity + capacity.max(MIN_CAPACITY).min(left / 2));
        self.text.try_reserve_exact(wanted - self.text.len()).map_err(|_| Error::memory())?;
        self.heap.meter.charge(self.text.capacity() - capacity);
        Ok(())
    }

    #[inline]
    pub fn write(&mut self, bytes: &[u8]) -> Result {
        self.room_for_text(bytes.len())?.0.extend_from_slice(bytes);
        Ok(())
    }

    #[inline]
    pub fn write_part(&mut self, string: StrRef, range: Range<usize>) -> Result {
        let (text, strings) = self.room_for_text(range.len())?;
        text.extend_from_slice(strings.bytes(string).get(range).unwrap_or_default());
        Ok(())
    }

    /// Writes a string or a number, and nothing for any other value.
    #[inline]
    pub fn write_value(&mut self, value: Value) -> Result {
        match (value.as_string(), value.as_number()) {
            (Some(string), _) => self.write_part(string, 0..self.bytes(string).len()),
            (_, Some(number)) => self.write(&NumberText::new(number)),
            _ => Ok(()),
        }
    }

    #[inline]
    pub fn finish_text(&mut self, start: TextStart) -> Result<Value> {
        let len = self.text.len() - start.0;
        if start.0 == 0 && len >= MIN_ADOPTED_LEN {
            self.heap.meter.refund(self.text.capacity());
            return Ok(self.heap.adopt_string(std::mem::take(&mut self.text)).into());
        }
        self.reserve(len)?;
        let string = self.heap.new_string(&self.text[start.0..]);
        self.drop_text(start);
        Ok(string.into())
    }

    pub fn give_text(&mut self, start: TextStart) -> Returned {
        let string = self.finish_text(start)?;
        self.give(string)
    }
}
