//! A leading `~` in a folder's path, which no shell has expanded.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::{env, fs};

use ruddle_core::Config;

/// Puts the user's home in place of a first component that is `~`.
///
/// If the path as it is written leads to files, it stays: data must not seem to have vanished.
pub fn expand(path: &Path) -> io::Result<PathBuf> {
    let Ok(rest) = path.strip_prefix("~") else { return Ok(path.into()) };
    if fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_some()) {
        return Ok(path.into());
    }
    let home = env::home_dir().filter(|home| home.is_absolute()).ok_or_else(|| {
        io::Error::new(ErrorKind::NotFound, format!("cannot find the home folder for {path:?}"))
    })?;
    Ok(home.join(rest))
}

/// As [`expand`], for the setting `dir`.
pub fn expand_dir(config: &mut Config) -> io::Result<()> {
    let folder = expand(Path::new(config.dir()))?;
    config.set("dir", &folder.to_string_lossy()).map_err(io::Error::other)
}

/// To be told of the folder in use, as an absolute path, once there is a log.
pub fn warn_if_unexpanded(folder: &Path) {
    if folder.iter().any(|name| name == "~") {
        log::warn!(
            "The data is in {folder:?}, under a folder that is named \"~\". Move it to the home \
             folder to find it from anywhere"
        );
    }
}
