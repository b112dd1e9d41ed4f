//! Making a whole hash at once.

use super::edit::MAX_INLINE_BYTES;
use super::{Field, LargeHash, timed};
use crate::config::Config;
use crate::keyspace::values::{Form, Large, Record, wide};
use crate::types::dict::Dict;
use crate::types::hasher::Hasher;
use crate::types::packed::{MAX_ROWS, Packed};
use crate::types::sorting::Sorting;

/// A hash of `fields`, whose names are distinct, in the smallest form that holds them.
pub fn record(key: &[u8], fields: &mut [Field], config: &Config, hasher: Hasher) -> Record {
    let lengths = || fields.iter().flat_map(|field| [field.name.len(), field.value.len()]);
    let (size, max_rows) = (lengths().sum(), config.hash_max_entries.min(MAX_ROWS - 1));
    let is_timeless = fields.iter().all(|field| field.deadline.is_none());
    let (form, is_small) = match lengths().any(|len| len > config.hash_max_value) {
        true => (Form::WideHash, is_timeless && wide::holds(fields.len(), size, max_rows)),
        false => (Form::Hash, fields.len() <= max_rows && size <= MAX_INLINE_BYTES),
    };
    if !is_small {
        let mut dict = Dict::new(hasher);
        fields.iter().for_each(|field| _ = dict.insert(field.name, field.value, field.deadline));
        return Record::boxed(key, Large::Hash(LargeHash(dict.into())), None);
    }
    let mut bytes = Vec::with_capacity(size + 4 * fields.len());
    if is_timeless {
        fields.iter().for_each(|field| Packed::push(&mut bytes, [field.name, field.value]));
        return Record::inline(key, form as u8, &bytes, None);
    }
    fields.sort_seldom_by_key(|field| field.deadline.unwrap_or(u64::MAX));
    for &mut Field { name, value, deadline } in fields {
        timed::with_cell(deadline, |cell| Packed::push(&mut bytes, [name, value, cell]));
    }
    Record::inline(key, Form::HashWithDeadlines as u8, &bytes, None)
}
