//! What a Bloom filter is like when the command that makes it does not say, under RedisBloom's names.

use std::ops::RangeInclusive;

use crate::config::kinds::{Custom, Integer};
use crate::config::{Setting, SettingGroup, setting};
use crate::text::parse_float;

pub const CAPACITIES: RangeInclusive<i64> = 1..=1 << 30;
pub const EXPANSIONS: RangeInclusive<i64> = 0..=1 << 15;

pub fn is_error_rate(rate: f64) -> bool {
    0.0 < rate && rate < 1.0
}

#[derive(Clone, Debug)]
pub struct BloomConfig {
    pub error_rate: f64,
    pub capacity: u64,
    pub expansion: u16,
}

impl Default for BloomConfig {
    fn default() -> Self {
        Self { error_rate: 0.01, capacity: 100, expansion: 2 }
    }
}

const RATE: Custom<f64> = Custom {
    takes: "number between 0 and 1",
    parse: |text| {
        let rate = parse_float(text.as_bytes()).filter(|&rate| is_error_rate(rate));
        rate.ok_or("argument must be a number above 0 and below 1".into())
    },
    show: f64::to_string,
};

pub static GROUP: SettingGroup = SettingGroup {
    title: super::FAMILY.title,
    settings: SETTINGS,
    defaults: || Box::new(BloomConfig::default()),
};

static SETTINGS: &[Setting] = &[
    setting!(
        "bf-error-rate",
        BloomConfig => error_rate,
        RATE,
        "A new filter's rate of false positives, unless its command gives one. Above 0.25 it is 0.25."
    ),
    setting!(
        "bf-initial-size",
        BloomConfig => capacity,
        Integer(CAPACITIES),
        "How many items it holds before it grows."
    ),
    setting!(
        "bf-expansion-factor",
        BloomConfig => expansion,
        Integer(EXPANSIONS),
        "How many times larger each of its layers is than the last. With 0 it never grows."
    ),
];
