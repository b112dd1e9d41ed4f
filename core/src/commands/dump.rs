//! Not built yet.

pub const ROWS: super::Rows = &[];
