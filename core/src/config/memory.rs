//! The settings of the memory limit and of eviction.

use super::kinds::*;
use super::{Setting, setting};

#[derive(Clone, Debug)]
pub struct MemoryConfig {
    /// Zero is no limit.
    pub limit: usize,
    pub policy: Policy,
    pub samples: usize,
    pub lfu_log_factor: u32,
    pub lfu_decay_minutes: u32,
    pub flushes_lazily: bool,
    pub counts_sizes: bool,
}

impl Default for MemoryConfig {
    fn default() -> Self {
        Self {
            limit: 0,
            policy: Policy::default(),
            samples: 5,
            lfu_log_factor: 10,
            lfu_decay_minutes: 1,
            flushes_lazily: false,
            counts_sizes: false,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Policy {
    /// `None` evicts nothing.
    pub order: Option<Order>,
    /// Only keys with a deadline may go.
    pub is_volatile: bool,
}

/// Which keys go first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    LeastFrequent,
    LeastModified,
    LeastRecent,
    NearestDeadline,
    Random,
}

impl Policy {
    const fn volatile(order: Order) -> Self {
        Self { order: Some(order), is_volatile: true }
    }

    const fn all_keys(order: Order) -> Self {
        Self { order: Some(order), is_volatile: false }
    }

    pub fn name(self) -> String {
        POLICIES.show(&self)
    }
}

const POLICIES: OneOf<Policy> = OneOf(&[
    ("volatile-lru", Policy::volatile(Order::LeastRecent)),
    ("volatile-lfu", Policy::volatile(Order::LeastFrequent)),
    ("volatile-random", Policy::volatile(Order::Random)),
    ("volatile-ttl", Policy::volatile(Order::NearestDeadline)),
    ("volatile-lrm", Policy::volatile(Order::LeastModified)),
    ("allkeys-lru", Policy::all_keys(Order::LeastRecent)),
    ("allkeys-lfu", Policy::all_keys(Order::LeastFrequent)),
    ("allkeys-random", Policy::all_keys(Order::Random)),
    ("allkeys-lrm", Policy::all_keys(Order::LeastModified)),
    ("noeviction", Policy { order: None, is_volatile: false }),
]);

pub static SETTINGS: &[Setting] = &[
    setting!(
        "maxmemory",
        memory.limit,
        Bytes(ANY_SIZE),
        "The most memory that data may take. 0 is no limit."
    ),
    setting!("maxmemory-policy", memory.policy, POLICIES, "Which keys are evicted at the limit."),
    setting!(
        "maxmemory-samples",
        memory.samples,
        Integer(1..=64),
        "How many keys are looked at for each eviction."
    ),
    setting!(
        "key-memory-histograms",
        memory.counts_sizes,
        YES_NO,
        "Whether `INFO keysizes` counts the keys of each type by their length and their memory."
    ),
    setting!(
        "lfu-log-factor",
        memory.lfu_log_factor,
        Integer(0..=INT_MAX),
        "The higher it is, the more uses it takes to raise a key's frequency."
    ),
    setting!(
        "lfu-decay-time",
        memory.lfu_decay_minutes,
        Integer(0..=INT_MAX),
        "The minutes without a use that lower a key's frequency by one. 0 is never."
    ),
    setting!(
        "lazyfree-lazy-user-flush",
        memory.flushes_lazily,
        YES_NO,
        "Whether FLUSHDB and FLUSHALL are ASYNC unless they say SYNC."
    ),
];
