//! String commands.

mod bounded;
mod counters;
mod lcs;
mod ranges;
mod reads;
mod write_options;
mod writes;

pub const ROWS: super::Rows =
    &[reads::ROWS, writes::ROWS, counters::ROWS, bounded::ROWS, ranges::ROWS, lcs::ROWS];
