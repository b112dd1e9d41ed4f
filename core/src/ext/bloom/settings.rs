//! What a filter is like when the command that makes it does not say, under RedisBloom's names.

use std::ops::RangeInclusive;

use crate::config::kinds::{Custom, Integer};
use crate::config::{Setting, SettingGroup, setting};
use crate::text::parse_float;

pub const CAPACITIES: RangeInclusive<i64> = 1..=1 << 30;
pub const EXPANSIONS: RangeInclusive<i64> = 0..=1 << 15;
pub const CUCKOO_CAPACITIES: RangeInclusive<i64> = 2..=1 << 30;
pub const BUCKET_SIZES: RangeInclusive<i64> = 1..=255;
pub const ITERATIONS: RangeInclusive<i64> = 1..=65_535;
pub const TABLE_COUNTS: RangeInclusive<i64> = 1..=65_536;

pub fn is_error_rate(rate: f64) -> bool {
    0.0 < rate && rate < 1.0
}

#[derive(Clone, Debug)]
pub struct BloomConfig {
    pub error_rate: f64,
    pub capacity: u64,
    pub expansion: u16,
    pub cuckoo_capacity: u64,
    pub cuckoo_bucket_size: u64,
    pub cuckoo_iterations: u64,
    pub cuckoo_expansion: u64,
    pub cuckoo_tables: u64,
}

impl Default for BloomConfig {
    fn default() -> Self {
        Self {
            error_rate: 0.01,
            capacity: 100,
            expansion: 2,
            cuckoo_capacity: 1024,
            cuckoo_bucket_size: 2,
            cuckoo_iterations: 20,
            cuckoo_expansion: 1,
            cuckoo_tables: 32,
        }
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
    title: "Bloom and cuckoo filters",
    settings: SETTINGS,
    defaults: || Box::new(BloomConfig::default()),
};

static SETTINGS: &[Setting] = &[
    setting!(
        "bf-error-rate",
        BloomConfig => error_rate,
        RATE,
        "A new Bloom filter's rate of false positives, unless its command gives one. Above 0.25 it is 0.25."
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
    setting!(
        "cf-initial-size",
        BloomConfig => cuckoo_capacity,
        Integer(CUCKOO_CAPACITIES),
        "How many items a new cuckoo filter has room for, unless its command says. It must be at least twice the next."
    ),
    setting!(
        "cf-bucket-size",
        BloomConfig => cuckoo_bucket_size,
        Integer(BUCKET_SIZES),
        "How many items each of its buckets holds. Larger ones fill further, and give more false positives."
    ),
    setting!(
        "cf-max-iterations",
        BloomConfig => cuckoo_iterations,
        Integer(ITERATIONS),
        "How many items it moves to make room for one, before it grows."
    ),
    setting!(
        "cf-expansion-factor",
        BloomConfig => cuckoo_expansion,
        Integer(EXPANSIONS),
        "How many times larger each of its tables is than the last. With 0 it never grows."
    ),
    setting!(
        "cf-max-expansions",
        BloomConfig => cuckoo_tables,
        Integer(TABLE_COUNTS),
        "A cuckoo filter that has this many tables takes no more items."
    ),
];
