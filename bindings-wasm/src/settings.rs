//! From the options of `open` to settings, without those that this host cannot honour.

use js_sys::RangeError;
use ruddle_core::{Config, ConfigError};
use wasm_bindgen::JsValue;

/// The module can have 4 GB. Snapshots, requests, replies and fragmentation need room too.
pub const DEFAULT_MAX_MEMORY: usize = 1 << 30;
pub const LARGEST_MAX_MEMORY: u64 = 3 << 30;

/// `settings` has each name, and then its value.
pub fn configure(settings: &[String], has_storage: bool) -> Result<Config, ConfigError> {
    let mut config = crate::edition::default_config();
    config.set("maxmemory", &DEFAULT_MAX_MEMORY.to_string())?;
    settings.as_chunks().0.iter().try_for_each(|[name, value]| config.set(name, value))?;
    admit(&mut config)?;
    if has_storage {
        config.default_to_log();
    } else if let Some(name) = config.durability_setting() {
        return Err(ConfigError::new(name, "it needs a path, and this database is in memory"));
    }
    Ok(config)
}

pub fn refusal(error: ConfigError) -> JsValue {
    RangeError::new(&crate::edition::explain(format!("setting {error}"))).into()
}

pub fn max_memory(config: &Config) -> u64 {
    config.get("maxmemory").and_then(|bytes| bytes.parse().ok()).unwrap_or(0)
}

/// CONFIG SET must pass this too.
pub fn admit(config: &mut Config) -> Result<(), ConfigError> {
    let max_memory = max_memory(config);
    if max_memory == 0 {
        config.set("maxmemory", &LARGEST_MAX_MEMORY.to_string())?;
    }
    let (name, cause) = if max_memory > LARGEST_MAX_MEMORY {
        ("maxmemory", "it can be at most 3gb, since WebAssembly has 4 GB in all")
    } else if let Some(name) = config.listener_setting() {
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
