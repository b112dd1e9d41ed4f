//! Command-line flags, in the form that redis-server takes: `--name value…`.

use std::fmt;

use ruddle_core::{Config, ConfigError};

#[derive(Debug, PartialEq)]
#[non_exhaustive]
pub enum FlagError {
    /// A word before the first flag, where redis-server takes the path of a file.
    NotAFlag(String),
    Setting(ConfigError),
}

/// Applies flags to the default settings. The words up to the next flag are one value.
///
/// ```
/// let config = ruddle_server::config_from_flags(&["--port", "6380", "--save", ""]).unwrap();
/// assert_eq!(config.port(), 6380);
/// ```
pub fn config_from_flags(words: &[impl AsRef<str>]) -> Result<Config, FlagError> {
    let words: Vec<&str> = words.iter().map(AsRef::as_ref).collect();
    let mut config = Config::default();
    for group in words.chunk_by(|_, next| !next.starts_with("--")) {
        let line = group.join(" ");
        let flag = line.strip_prefix("--").ok_or_else(|| FlagError::NotAFlag(group[0].into()))?;
        let (name, value) = flag.split_once([' ', '=']).unwrap_or((flag, ""));
        config.set(name, value).map_err(FlagError::Setting)?;
    }
    Ok(config)
}

impl fmt::Display for FlagError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotAFlag(word) => {
                write!(out, "{word:?} is not a flag, and configuration files are not supported")
            }
            Self::Setting(error) => write!(out, "flag {error}"),
        }
    }
}

impl std::error::Error for FlagError {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_any_number_of_words() {
        let words = ["--bind", "127.0.0.1", "-::1", "--save", "--PORT 7000", "--databases=2"];
        let config = config_from_flags(&words).unwrap();
        assert_eq!(config.bind(), ["127.0.0.1", "-::1"]);
        assert_eq!((config.port(), config.get("databases").unwrap().as_str()), (7000, "2"));
    }

    #[test]
    fn an_error_names_its_cause() {
        let error = |words: &[&str]| config_from_flags(words).unwrap_err().to_string();
        assert_eq!(error(&["--prot", "1"]), "flag 'prot': unknown or unsupported setting");
        assert_eq!(
            error(&["--port", "70000"]),
            "flag 'port': argument must be between 0 and 65535 inclusive"
        );
        assert_eq!(
            error(&["--appendonly", "on"]),
            "flag 'appendonly': argument must be 'yes' or 'no'"
        );
        assert_eq!(
            error(&["redis.conf"]),
            "\"redis.conf\" is not a flag, and configuration files are not supported"
        );
    }
}
