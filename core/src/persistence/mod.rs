//! RDB and AOF bytes, and the order of the storage steps that keep them safe.

pub mod folder;
pub mod log;
pub mod precedence;
pub mod rdb;
pub mod step;
