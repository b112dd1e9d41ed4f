//! Servers on a network that exists only in memory, on virtual time.
//!
//! A [`World`](world::World) runs real engines through delays, partitions, crashes and restarts. A
//! run depends on nothing but its seed: `SEED=n` repeats one, and `SEEDS=n` tries more than usual.

#![cfg(feature = "links")]
#![allow(clippy::disallowed_methods, clippy::disallowed_macros, reason = "seeds come and go")]

#[allow(dead_code, reason = "it has more than a network needs")]
#[path = "../durability/disk.rs"]
mod disk;
mod faults;
#[path = "../durability/liveness.rs"]
mod liveness;
mod machine;
mod network;
mod trace;
mod transcript;
mod workload;
mod world;

mod cluster;
mod replication;
mod sentinel;
