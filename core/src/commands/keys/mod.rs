//! Commands on keys of any type, and on whole databases.

mod basic;
mod databases;
mod listing;
mod moving;
mod object;

pub use databases::database_index;
pub use moving::put_as;
pub use object::MEMORY_ROWS;

pub const ROWS: super::Rows =
    &[basic::ROWS, listing::ROWS, moving::ROWS, object::ROWS, databases::ROWS];
