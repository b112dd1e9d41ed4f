//! Refusing the settings that an embedded database cannot honour.

use ruddle_core::{Config, ConfigError};

use super::Error;
use crate::network::{Tls, reload_tls};

pub fn check(config: &Config) -> Result<(), Error> {
    refuse_server_settings(config).map_err(Error::Config)?;
    for (name, _) in config.ignored() {
        log::warn!("'{name}' means nothing to Ruddle, and is ignored");
    }
    let unusable = |error: std::io::Error| ConfigError::new("tls-replication", error.to_string());
    Tls::load(config).map(drop).map_err(unusable).map_err(Error::Config)
}

pub fn check_in_memory(config: &Config) -> Result<(), Error> {
    check(config)?;
    let refusal =
        |name| ConfigError::new(name, "it needs a folder, and this database is in memory");
    config.durability_setting().map_or(Ok(()), |name| Err(Error::Config(refusal(name))))
}

/// For CONFIG SET. The next link reads the certificates for itself.
pub fn check_change(old: &Config, new: &mut Config) -> Result<(), ConfigError> {
    refuse_server_settings(new).and_then(|()| reload_tls(old, new)).map(drop)
}

fn refuse_server_settings(config: &Config) -> Result<(), ConfigError> {
    let (name, cause) = match (config.listener_setting(), config.program_setting()) {
        (Some(name), _) => {
            (name, "an embedded database listens only when its program calls listen")
        }
        (_, Some(name)) => (name, "only the server program has it, and this database is embedded"),
        _ => return Ok(()),
    };
    Err(ConfigError::new(name, cause))
}
