//! The packed form of a hash with deadlines: rows of a name, a value and a deadline.
//!
//! The deadline is six little-endian bytes, or none. Rows are in order of deadline, and those
//! without one come last, so the first row says when the next field expires and the due ones are
//! a prefix. Ties fall as in Redis: the latest to get a deadline first, the latest without last.

use crate::keyspace::Ttl;
use crate::types::buffer::Buffer;
use crate::types::packed::{Packed, Row};

/// The latest deadline that Redis lets a field have, in Unix milliseconds: the year 4199.
pub const MAX_DEADLINE_MS: u64 = (1 << 46) - 1;
const DEADLINE_BYTES: usize = 6;

#[inline]
pub fn deadline(row: &Row<3>) -> Option<u64> {
    let cell = row.cells[2].first_chunk::<DEADLINE_BYTES>()?;
    let mut bytes = [0; 8];
    bytes[..DEADLINE_BYTES].copy_from_slice(cell);
    Some(u64::from_le_bytes(bytes))
}

/// Adds or replaces a field, and says whether it is new. It moves only if it gains, loses or
/// renews a deadline.
pub fn put(buffer: &mut impl Buffer, name: &[u8], value: &[u8], ttl: Ttl) -> bool {
    let old = Packed::<3>(buffer.bytes()).find(name).map(|row| (deadline(&row), row.span));
    let is_new = old.is_none();
    match (old, ttl) {
        (Some((kept, span)), Ttl::Keep) | (Some((kept @ None, span)), Ttl::Clear) => {
            with_cell(kept, |cell| Packed::replace(buffer, span, [name, value, cell]));
        }
        (old, _) => {
            if let Some((_, span)) = old {
                Packed::<3>::remove(buffer, span, 1);
            }
            insert(buffer, name, value, if let Ttl::At(at) = ttl { Some(at) } else { None });
        }
    }
    is_new
}

fn insert(buffer: &mut impl Buffer, name: &[u8], value: &[u8], new: Option<u64>) {
    let mut rows = Packed::<3>(buffer.bytes()).rows();
    let next = new.and_then(|new| rows.find(|row| deadline(row).is_none_or(|other| other >= new)));
    let at = next.map_or(buffer.bytes().len(), |row| row.span.start);
    with_cell(new, |cell| Packed::insert(buffer, at, [name, value, cell]));
}

pub fn with_cell(deadline: Option<u64>, write: impl FnOnce(&[u8])) {
    match deadline {
        Some(deadline) => write(&deadline.to_le_bytes()[..DEADLINE_BYTES]),
        None => write(&[]),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use fastrand::Rng;

    use super::*;

    #[test]
    fn matches_a_map_and_stays_in_order_of_deadline() {
        let mut rng = Rng::with_seed(1);
        let (mut buffer, mut model) = (Vec::new(), BTreeMap::new());
        for _ in 0..3_000 {
            let (name, value) = (vec![rng.u8(..20)], vec![rng.u8(..); rng.usize(..9)]);
            let at = MAX_DEADLINE_MS >> rng.u32(..48);
            let kept = model.get(&name).and_then(|(_, deadline)| *deadline);
            let (ttl, expected) =
                [(Ttl::Clear, None), (Ttl::Keep, kept), (Ttl::At(at), Some(at))][rng.usize(..3)];
            let is_new = put(&mut buffer, &name, &value, ttl);
            assert_eq!(is_new, model.insert(name, (value, expected)).is_none());
            let rows = Packed::<3>(&buffer).rows();
            assert!(rows.clone().is_sorted_by_key(|row| deadline(&row).unwrap_or(u64::MAX)));
            let plain = |row: Row<3>| (row.cells[0].into(), (row.cells[1].into(), deadline(&row)));
            assert_eq!(rows.map(plain).collect::<BTreeMap<Vec<u8>, (Vec<u8>, _)>>(), model);
        }
    }
}
