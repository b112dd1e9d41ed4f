//! From the options of `open` to settings, without those that this host cannot honour.

use std::collections::BTreeMap;

use ruddle_core::{Config, ConfigError};

/// The module can have 4 GB. Snapshots, requests, replies and fragmentation need room too.
pub const DEFAULT_MAX_MEMORY: usize = 1 << 30;

pub fn configure(
    settings: &BTreeMap<String, String>,
    has_storage: bool,
) -> Result<Config, ConfigError> {
    let mut config = Config::default();
    config.set("maxmemory", &DEFAULT_MAX_MEMORY.to_string())?;
    settings.iter().try_for_each(|(name, value)| config.set(name, value))?;
    check(&config)?;
    if has_storage {
        config.default_to_log();
    } else if let Some(name) = config.durability_setting() {
        return Err(ConfigError::new(name, "it needs a path, and this database is in memory"));
    }
    Ok(config)
}

/// CONFIG SET must pass this too.
pub fn check(config: &Config) -> Result<(), ConfigError> {
    let (name, cause) = if let Some(name) = config.listener_setting() {
        (name, "use listen() instead")
    } else if let Some(name) = config.program_setting() {
        (name, "only the server program has it, and this database is embedded")
    } else if config.get("aclfile").is_some_and(|path| !path.is_empty()) {
        ("aclfile", "this host reads no file of users: use ACL SETUSER")
    } else {
        return Ok(());
    };
    Err(ConfigError::new(name, cause))
}
