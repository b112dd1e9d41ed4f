//! Bloom filter commands, with the arguments and replies of the RedisBloom module. As there, some
//! errors have no `ERR` in front, and no keyspace event is raised.

mod options;
mod reads;
mod writes;

use crate::commands::{Error, Rows};

pub const ROWS: Rows = &[writes::ROWS, reads::ROWS];

const NOT_FOUND: Error = Error::fixed("ERR not found");
