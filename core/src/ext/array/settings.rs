//! The one setting of arrays. Redis's other two tune a layout that these do not have.

use super::slice::SliceSize;
use crate::config::kinds::{Custom, Integer, Kind};
use crate::config::{Config, Setting, SettingGroup, setting};

#[derive(Clone, Debug)]
struct ArrayConfig {
    slice_size: SliceSize,
}

#[inline]
pub fn slice_size(config: &Config) -> SliceSize {
    config.extension::<ArrayConfig>().slice_size
}

const SIZE: Custom<SliceSize> = Custom {
    takes: "power of two from 256 to 65536",
    parse: |text| {
        let size: u32 = Integer(256..=65_536).parse(text)?;
        let refusal = "array-slice-size must be a power of two";
        size.is_power_of_two().then_some(SliceSize(size)).ok_or(refusal.into())
    },
    show: |size| size.0.to_string(),
};

pub static GROUP: SettingGroup = SettingGroup {
    title: super::FAMILY.title,
    settings: SETTINGS,
    defaults: || Box::new(ArrayConfig { slice_size: SliceSize::DEFAULT }),
};

static SETTINGS: &[Setting] = &[setting!(
    "array-slice-size",
    ArrayConfig => slice_size,
    SIZE,
    "A write splits a slice of an array past 1/32 of this in elements, or half of it in bytes."
)];
