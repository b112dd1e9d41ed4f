//! Hash commands.

mod deadlines;
mod effects;
mod field_args;
mod reads;
mod writes;

pub const ROWS: super::Rows = &[reads::ROWS, writes::ROWS, deadlines::ROWS];
