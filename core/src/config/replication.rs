//! The settings of primaries and replicas.

use super::Setting;

#[derive(Clone, Debug, Default)]
pub struct ReplicationConfig {}

pub static SETTINGS: &[Setting] = &[];
