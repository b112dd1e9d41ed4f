//! The settings of the memory limit and of eviction.

use super::kinds::*;
use super::{Setting, setting};

#[derive(Clone, Debug, Default)]
pub struct MemoryConfig {
    pub limit: usize,
    pub policy: (),
}

pub static SETTINGS: &[Setting] = &[
    setting!("maxmemory", memory.limit, Bytes(0..=0), "A memory limit is not built."),
    setting!(
        "maxmemory-policy",
        memory.policy,
        OneOf(&[("noeviction", ())]),
        "Eviction is not built."
    ),
];
