//! The settings of passwords and users.

use super::Setting;

#[derive(Clone, Debug, Default)]
pub struct AccessConfig {}

pub static SETTINGS: &[Setting] = &[];
