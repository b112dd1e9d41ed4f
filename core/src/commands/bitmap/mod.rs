//! Bitmap commands, which work on strings.

mod bitop;
mod fields;
mod ranges;
mod single;

use super::{Error, Outcome};
use crate::config::{Config, EventClass};
use crate::keyspace::values::Form;
use crate::keyspace::values::string::StrMut;
use crate::keyspace::{Db, Event};
use crate::text::parse_int;
use crate::types::bits;

pub const ROWS: super::Rows = &[single::ROWS, ranges::ROWS, bitop::ROWS, fields::ROWS];

const BITS_SET: Event = (EventClass::String, "setbit");

/// Opens a string for writing bits. To OBJECT ENCODING it is `raw` from then on, as in Redis, even
/// if no bit changes.
#[inline]
fn open<'a>(db: &'a mut Db, key: &[u8]) -> Outcome<StrMut<'a>> {
    let mut string = db.edit_or_create::<StrMut>(key)?;
    if matches!(string.entry.record().form(), Some(Form::String | Form::Text)) {
        string.entry.housekeep(|record| record.set_tag(Form::EditedString as u8));
    }
    Ok(string)
}

/// Reads an offset in units of `unit_bits`, which must lie within the longest string allowed.
#[inline]
fn bit_offset(argument: &[u8], unit_bits: u32, config: &Config) -> Outcome<u64> {
    parse_int(argument)
        .and_then(|units| u64::try_from(units).ok()?.checked_mul(unit_bits.into()))
        .filter(|&offset| bits::len_to_hold(offset) <= config.max_bulk_bytes())
        .ok_or(Error::fixed("ERR bit offset is not an integer or out of range"))
}
