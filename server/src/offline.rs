//! Work on data files that needs no running server. What it finds goes to the log.

use std::io::{self, ErrorKind};
use std::path::{self, Path, PathBuf};

use ruddle_core::Config;
use ruddle_core::storage::{ExportFor, LeftOut, Notice};

use crate::storage::{self, Storage};

/// Verifies a snapshot, a log file, or a manifest with all its files; or, given a folder, those in
/// it that `config` names. With `fix`, it cuts a log off before its first damage, and keeps a copy
/// of each file that this changes.
pub fn check(path: &Path, fix: bool, config: Config) -> io::Result<()> {
    let is_folder = path.metadata().map_err(|error| about(path, error.kind(), error))?.is_dir();
    let files = if is_folder { data_files(path, &config) } else { vec![path.into()] };
    if files.is_empty() {
        return Err(about(
            path,
            ErrorKind::NotFound,
            "no snapshot or log is there by its usual name",
        ));
    }
    files.iter().try_for_each(|file| check_file(file, fix, config.clone()))
}

/// `folder` is either a `dir` or the log's own.
fn data_files(folder: &Path, config: &Config) -> Vec<PathBuf> {
    let log_folder = config.get("appenddirname").unwrap_or_default() + "/";
    let names = config.data_files();
    let inside = names.iter().filter_map(|name| name.strip_prefix(&log_folder));
    let paths = inside.chain(names.iter().map(String::as_str)).map(|name| folder.join(name));
    paths.filter(|path| path.exists()).collect()
}

fn check_file(path: &Path, fix: bool, mut config: Config) -> io::Result<()> {
    log::info!("Checking {path:?}");
    let (folder, name) = path.parent().zip(path.file_name()).ok_or(ErrorKind::InvalidInput)?;
    let root = storage::settle_in(&Path::new(".").join(folder), &mut config)?;
    let mut engine = crate::new_engine(config)?;
    engine.check_storage(&name.to_string_lossy(), fix);
    Storage::new(root, || {}).run_until(&mut engine, storage::opened).map_err(io::Error::other)
}

/// Writes the data that a server with `config` would load to a new snapshot that `reader` can
/// load, and returns what had to be left out.
pub fn export(path: &Path, reader: ExportFor, mut config: Config) -> io::Result<Vec<LeftOut>> {
    if path.symlink_metadata().is_ok() {
        return Err(about(path, ErrorKind::AlreadyExists, "an export replaces no file"));
    }
    let root = storage::settle_in(config.dir().to_owned().as_ref(), &mut config)?;
    for (name, off) in [("save", ""), ("appendonly", "no")] {
        config.set(name, off).map_err(io::Error::other)?;
    }
    let (mut engine, mut storage) = (crate::new_engine(config)?, Storage::new(root, || {}));
    engine.open_storage();
    storage.run_until(&mut engine, storage::opened).map_err(io::Error::other)?;
    engine.export(&path::absolute(path)?.to_string_lossy(), reader);
    let exported = |notice| if let Notice::Exported(result) = notice { Some(result) } else { None };
    storage.run_until(&mut engine, exported).map_err(io::Error::other)
}

fn about(path: &Path, kind: ErrorKind, cause: impl std::fmt::Display) -> io::Error {
    io::Error::new(kind, format!("{path:?}: {cause}"))
}
