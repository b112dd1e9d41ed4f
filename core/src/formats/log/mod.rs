//! The append-only log, in Redis 7's layout: a manifest names a base and the increments after it.
//!
//! An increment is RESP commands, with a line such as `#XXH3:9f86d081884c7d65` after each batch.
//! Redis skips that as a comment. It is the hash of the commands since the previous such line and
//! of nothing else, so a person can cut a whole batch out, and a log needs no such lines at all.

mod manifest;
mod record;
mod replication_note;
mod scanner;

pub use manifest::{Companion, Identity, Manifest, Part};
pub use record::{CHECKSUM_PREFIX, seal, seal_around_flushes};
pub use replication_note::Note;
pub use scanner::{Commands, Damage, Ending, Scanner};
