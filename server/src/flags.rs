//! The command line, in the form that redis-server takes: `[file] [-] [--name value…]…`.

use std::{fmt, io, path};

use ruddle_core::{Config, ConfigError, ConfigReader, split_words};

use crate::files::{DiskFiles, read_bounded};
use crate::home;

#[derive(Debug, PartialEq)]
#[non_exhaustive]
pub enum FlagError {
    /// A word that is neither the file, a flag nor a value.
    NotAFlag(String),
    Setting(ConfigError),
    /// In the config file, in one that it includes, or on standard input.
    File(ConfigError),
}

/// Applies a config file to the default settings, then standard input if the first or last word is
/// `-`, and then flags. The words up to the next flag are one value.
///
/// ```
/// let config = ruddle_server::config_from_flags(&["--port", "6380", "--save", ""]).unwrap();
/// assert_eq!(config.port(), 6380);
/// ```
pub fn config_from_flags(words: &[impl AsRef<str>]) -> Result<Config, FlagError> {
    let words: Vec<&str> = words.iter().map(AsRef::as_ref).collect();
    let (files, mut words) = (DiskFiles::here(), &words[..]);
    let mut reader = ConfigReader::new(&files);
    let unreadable =
        |name, error: io::Error| FlagError::File(ConfigError::new(name, error.to_string()));
    if let [file, rest @ ..] = words
        && !file.starts_with('-')
    {
        let path = path::absolute(file).map_err(|error| unreadable(*file, error))?;
        reader.read_file(&path.to_string_lossy()).map_err(FlagError::File)?;
        words = rest;
    }
    if let ["-", rest @ ..] | [rest @ .., "-"] = words {
        let text = read_bounded(io::stdin()).map_err(|error| unreadable("-", error))?;
        reader.read_text("standard input", &text).map_err(FlagError::File)?;
        words = rest;
    }
    let is_sentinel = words.contains(&"--sentinel");
    while let [first, rest @ ..] = words {
        if *first == "--sentinel" && rest.first().is_none_or(|next| next.starts_with("--")) {
            words = rest;
        } else {
            reader.read_directive(&take_flag(&mut words)?).map_err(FlagError::Setting)?;
        }
    }
    let mut config = reader.finish();
    home::expand_dir(&mut config)
        .map_err(|error| FlagError::Setting(ConfigError::new("dir", error.to_string())))?;
    if is_sentinel {
        config.make_sentinel();
    }
    Ok(config)
}

/// The first flag, as the words of a line in a file.
fn take_flag(words: &mut &[&str]) -> Result<Vec<String>, FlagError> {
    let (first, rest) = (words[0], &words[1..]);
    let stray = || FlagError::NotAFlag(first.into());
    let flag = first.strip_prefix("--").filter(|flag| !flag.trim().is_empty()).ok_or_else(stray)?;
    let mut line: Vec<String> = match flag.split_once('=') {
        Some((name, value)) if !name.contains(' ') => vec![name.into(), value.into()],
        _ => {
            let parts = split_words(flag.as_bytes()).ok_or_else(stray)?;
            parts
                .into_iter()
                .map(String::from_utf8)
                .collect::<Result<_, _>>()
                .map_err(|_| stray())?
        }
    };
    let is_value = |word: &&str| !word.starts_with("--");
    if line.len() == 1 && flag.eq_ignore_ascii_case("save") && !rest.first().is_some_and(is_value) {
        line.push(String::new());
    }
    // The word after a bare name is its value, even if it looks like a flag.
    let certain = rest.len().min(usize::from(line.len() == 1));
    let count = certain + rest[certain..].iter().copied().take_while(is_value).count();
    line.extend(rest[..count].iter().map(ToString::to_string));
    *words = &rest[count..];
    Ok(line)
}

impl fmt::Display for FlagError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotAFlag(word) => {
                write!(out, "{word:?} is not a flag. A config file comes first, and only one")
            }
            Self::Setting(error) => write!(out, "flag {error}"),
            Self::File(error) => error.fmt(out),
        }
    }
}

impl std::error::Error for FlagError {}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(words: &[&str], name: &str) -> String {
        config_from_flags(words).unwrap().get(name).unwrap()
    }

    #[test]
    fn a_value_is_any_number_of_words() {
        let words = ["--bind", "127.0.0.1", "-::1", "--save", "--PORT 7000", "--databases=2"];
        let values = ["bind", "save", "port", "databases"].map(|name| value(&words, name));
        assert_eq!(values, ["127.0.0.1 -::1", "", "7000", "2"]);
        assert_eq!(value(&["--save", "9 1", "--save", "8", "2"], "save"), "9 1 8 2");
        assert_eq!(value(&["--save", "9 1", "--save"], "save"), "");
        assert_eq!(value(&["--logfile", "--odd", "--port", "1"], "logfile"), "--odd");
        assert_eq!(value(&["--logfile", "a 'b\nport 1"], "logfile"), "a 'b\nport 1");
        assert_eq!(value(&["--logfile 'a=b c'"], "logfile"), "a=b c");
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
        assert_eq!(error(&["--port"]), "flag 'port': wrong number of arguments");
        assert_eq!(error(&["--port", "1", "2"]), "flag 'port': wrong number of arguments");
        assert!(error(&["-p", "1"]).starts_with("\"-p\" is not a flag"));
        assert!(error(&["absent.conf"]).contains("absent.conf: cannot read it: "));
    }
}
