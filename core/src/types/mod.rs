//! Data structures, one to a module. None knows about keys, commands or clients.

pub mod allocation;
pub mod arena;
pub mod bits;
pub mod buffer;
pub mod dict;
pub mod digest;
pub mod geohash;
pub mod hasher;
pub mod hyperloglog;
pub mod intset;
pub mod list;
pub mod member_set;
pub mod packed;
pub mod paged;
pub mod prefetch;
pub mod record;
pub mod shared;
pub mod shared_map;
pub mod sorted_set;
pub mod sorting;
pub mod stream;
pub mod table;
pub mod varint;
pub mod versioned;
