//! Snapshots, the log and recovery, on a disk in memory that can fail and lose power.

mod advancing;
#[path = "../commands/allocator.rs"]
mod allocator;
mod damage;
mod disk;
mod faults;
mod host;
mod indexes;
mod liveness;
mod log;
mod opening;
mod power_cuts;
mod precedence;
mod snapshots;
mod vanishing;
