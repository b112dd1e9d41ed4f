//! The host's part of CONFIG SET `dir` and `dbfilename`.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::Arc;

use ruddle_core::{Config, ConfigError};

use super::folder::Folder;
use super::settle_in;
use crate::home;

pub fn relocate(
    folder: Option<Arc<Folder>>,
    old: &Config,
    new: &mut Config,
) -> Result<(), ConfigError> {
    let name = if old.dir() == new.dir() { "dbfilename" } else { "dir" };
    let folder = folder.ok_or_else(|| ConfigError::new(name, "the server has stopped"))?;
    try_to_relocate(&folder, old, new).map_err(|error| match error.kind() {
        ErrorKind::WouldBlock => {
            ConfigError::new(name, format!("another writer is using it ({error})"))
        }
        _ => ConfigError::new(name, error.to_string()),
    })
}

fn try_to_relocate(folder: &Folder, old: &Config, new: &mut Config) -> io::Result<()> {
    let get = |config: &Config, name| config.get(name).unwrap_or_default();
    let old_root = Path::new(old.dir());
    let root = settle_in(&old_root.join(home::expand(Path::new(new.dir()))?), new)?;
    let (old_name, name) = (get(old, "dbfilename"), get(new, "dbfilename"));
    if name == get(new, "appendfilename") {
        return Err(io::Error::other("it is the name of the log"));
    } else if root != old_root || name != old_name {
        folder.relocate(&root, &old_name, folder.take_lock(&root, &name)?, name);
    }
    Ok(())
}
