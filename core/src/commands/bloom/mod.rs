//! Bloom filter commands, with the arguments and replies of the RedisBloom module. As there, some
//! errors have no `ERR` in front, and no keyspace event is raised.

mod options;
mod reads;
mod writes;

use super::Error;

pub const ROWS: super::Rows = &[writes::ROWS, reads::ROWS];

const NOT_FOUND: Error = Error::fixed("ERR not found");
