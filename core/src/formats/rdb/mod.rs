//! Redis's snapshot format, which DUMP and RESTORE use too.

pub mod format;
pub mod read;
pub mod record;
pub mod write;

use crate::keyspace::values::extension::StoredAs;

/// The byte before the key of an extension's value.
fn rdb_kind(stored_as: StoredAs) -> u8 {
    match stored_as {
        StoredAs::Module(_) => format::kind::MODULE,
        StoredAs::Native { rdb_kind, .. } => rdb_kind,
    }
}
