//! Reading config files, changing the settings of a running engine, and writing them back.

mod reader;
mod rewrite;

pub use reader::ConfigReader;

use crate::config::{Config, ConfigError};
use crate::engine::{Engine, Files, Slot};

const HOOKS: Slot<Hooks> = Slot::NEW;

type Hook = Box<dyn FnMut(&Config, &mut Config) -> Result<(), ConfigError> + Send>;

/// What the host has supplied.
#[derive(Default)]
pub struct Hooks {
    hooks: Vec<Hook>,
    relocate: Option<Hook>,
}

impl Engine {
    /// Has CONFIG SET call `apply` with the old and the new settings, before the new take effect.
    /// It may make them more exact. If it fails the command does too, and the hooks that were added
    /// before it are called again with old and new swapped.
    pub fn on_reconfigure(
        &mut self,
        apply: impl FnMut(&Config, &mut Config) -> Result<(), ConfigError> + Send + 'static,
    ) {
        self.parts[HOOKS].hooks.push(Box::new(apply));
    }

    /// Lets CONFIG SET change `dir` and `dbfilename`. When it does, `relocate` is the last hook to
    /// be called. It takes the lock on the new snapshot, and gives up those on the files that are
    /// left behind. No step on the snapshot is out, and if `dir` changes, at most a sync.
    pub fn on_relocate(
        &mut self,
        relocate: impl FnMut(&Config, &mut Config) -> Result<(), ConfigError> + Send + 'static,
    ) {
        self.parts[HOOKS].relocate = Some(Box::new(relocate));
    }

    /// Has the host put `new` into effect: all of it, or on an error none.
    pub(crate) fn apply_settings(&mut self, new: &mut Config) -> Result<(), ConfigError> {
        self.admit_settings(new).map_err(|(name, cause)| ConfigError::new(name, cause))?;
        new.check_bus_protection(Some(&self.config))?;
        let changes_dir = new.storage.dir != self.config.storage.dir;
        let moves = changes_dir || new.storage.snapshot_name != self.config.storage.snapshot_name;
        if moves {
            let refusal = match self.parts[HOOKS].relocate {
                Some(_) => self.obstacle_to_moving(changes_dir),
                None => Some("an embedded database stays where it was opened"),
            };
            let name = if changes_dir { "dir" } else { "dbfilename" };
            refusal.map_or(Ok(()), |cause| Err(ConfigError::new(name, cause)))?;
        }
        let Hooks { hooks, relocate, .. } = &mut self.parts[HOOKS];
        let mut hooks: Vec<_> =
            hooks.iter_mut().chain(relocate.as_mut().filter(|_| moves)).collect();
        for at in 0..hooks.len() {
            if let Err(error) = hooks[at](&self.config, new) {
                for undo in hooks[..at].iter_mut().rev() {
                    _ = undo(new, &mut self.config.clone());
                }
                return Err(error);
            }
        }
        if moves {
            self.note_move(new);
        }
        Ok(())
    }
}
