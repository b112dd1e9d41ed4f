//! Who may read what Ruddle makes: its owner alone, unless it takes the place of a file that says more.

use std::fs::{self, DirBuilder, File, Metadata, OpenOptions};
use std::io;
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, fchown};
use std::path::Path;

use super::sync_folder;

pub fn private_file() -> OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    options.mode(0o600);
    options.create(true);
    options
}

pub fn private_folder() -> DirBuilder {
    #[cfg_attr(not(unix), allow(unused_mut))]
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    builder.mode(0o700);
    builder
}

/// Makes a folder and those above it, so that they survive a power cut.
pub fn make_folder(folder: &Path) -> io::Result<()> {
    let folder = std::path::absolute(folder)?;
    let missing: Vec<_> = folder.ancestors().take_while(|path| !path.exists()).collect();
    let mut parents = missing.iter().filter_map(|path| path.parent());
    let made = private_folder().recursive(true).create(&folder);
    made.and_then(|()| parents.try_for_each(sync_folder)).map_err(|error| {
        io::Error::new(error.kind(), format!("cannot make the folder {folder:?}: {error}"))
    })
}

/// Gives `file` the mode of `old`, and its owner and group if the system allows.
pub fn inherit_access(file: &File, old: &Metadata) -> io::Result<()> {
    #[cfg_attr(not(unix), allow(unused_mut))]
    let mut permissions = old.permissions();
    #[cfg(unix)]
    if fchown(file, Some(old.uid()), Some(old.gid()))
        .or_else(|_| fchown(file, None, Some(old.gid())))
        .is_err()
    {
        use std::os::unix::fs::PermissionsExt;
        // What was granted to one group must not pass to another.
        let for_others = old.mode() & 0o007;
        permissions.set_mode(old.mode() & !0o070 | old.mode() & for_others << 3);
    }
    file.set_permissions(permissions)
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    #[cfg(unix)]
    return fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode));
    #[cfg(not(unix))]
    return Ok(());
}

/// Opens a socket to those who may write the file `model`, or to the owner of a folder.
pub fn grant_to_writers(socket: &Path, model: &Path) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::lchown;
        let model = model.metadata()?;
        let has_group = lchown(socket, Some(model.uid()), Some(model.gid()))
            .or_else(|_| lchown(socket, None, Some(model.gid())))
            .is_ok();
        let mut writers = if model.is_file() { model.mode() & 0o022 } else { 0 };
        if !has_group {
            // What was granted to one group must not pass to another.
            writers = writers & 0o002 | (writers & 0o002) << 3;
        }
        set_mode(socket, 0o600 | writers | writers << 1)?;
    }
    Ok(())
}

/// Some file systems have no modes, so a failure stops nothing. It leaves `to` as private as it was.
pub fn copy_mode(from: &Path, to: &Path) {
    if let Some(old) = fs::metadata(from).ok().filter(Metadata::is_file) {
        _ = File::open(to).and_then(|file| inherit_access(&file, &old));
    }
}
