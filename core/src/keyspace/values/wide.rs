//! A hash, a set or a sorted set that has few elements, of which some are long.
//!
//! One long element makes Redis change to a table, whose fixed parts would outweigh so little data.
//! Here such a collection stays packed, under a *wide* form. That tells OBJECT ENCODING, ZSCAN and
//! the stored form to behave as for a table. Past these limits it becomes one.

use super::{Form, Record};

/// A search reads every row at worst.
const MAX_ROWS: usize = 64;
/// A write moves every byte at worst.
const MAX_BYTES: usize = 8 << 10;

/// `max_rows` is the setting's limit for the packed form.
#[inline]
pub fn holds(rows: usize, bytes: usize, max_rows: usize) -> bool {
    rows <= max_rows.min(MAX_ROWS) && bytes <= MAX_BYTES
}

impl Record {
    /// Whether Redis would keep this hash, set or sorted set in a table.
    #[inline]
    pub fn counts_as_table(&self) -> bool {
        matches!(self.form(), None | Some(Form::WideHash | Form::WideSet | Form::WideSortedSet))
    }
}
