//! RDB and AOF bytes, and the order of the storage steps that keep them safe.

pub mod log;
pub mod rdb;
