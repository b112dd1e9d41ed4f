//! The parts that talk to other servers. A host without sockets leaves them out.

pub mod cluster;
pub mod replication;
pub mod sentinel;
