//! Redis's snapshot format, which DUMP and RESTORE use too.

pub mod format;
pub mod read;
pub mod write;
