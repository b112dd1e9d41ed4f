//! Loading a folder in this process: to hold it, or only to look at it.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;
use std::{fs, iter};

use ruddle_core::Config;

use super::keeper::Alarm;
use super::shared::Shared;
use super::{Error, settings};
use crate::home;
use crate::storage::{self, Storage};

/// How [`Database::open_with`](super::Database::open_with) opens a folder.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OpenOptions {
    /// Keep the folder from every other opener, and fail if one has it already.
    pub exclusive: bool,
    /// Refuse every write, and create or change no file. The path may then be that of a snapshot.
    pub read_only: bool,
    /// A user and a password, for whenever the folder's holder is a server.
    pub login: Option<(String, String)>,
}

/// What a program has asked to open.
pub struct Request {
    pub root: PathBuf,
    pub config: Config,
    pub options: OpenOptions,
    /// It names a snapshot, and nothing else in `root` counts.
    pub is_lone_file: bool,
}

/// Changes whenever the data files do.
#[derive(PartialEq)]
pub struct Fingerprint(Vec<(PathBuf, u64, Option<SystemTime>)>);

impl Request {
    pub fn new(path: &Path, mut config: Config, options: OpenOptions) -> Result<Self, Error> {
        settings::check(&config)?;
        if options.exclusive && options.read_only {
            let cause = "a database cannot be both exclusive and read-only";
            return Err(Error::Io(io::Error::new(ErrorKind::InvalidInput, cause)));
        }
        let path = home::expand(path).map_err(Error::Io)?;
        let mut folder = std::path::absolute(path).map_err(Error::Io)?;
        let is_lone_file = options.read_only && folder.is_file();
        if is_lone_file {
            let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
            // No log has this name, so none is taken for newer than the snapshot.
            let nothing = format!("{name}.alone");
            let names = [("dbfilename", name), ("appenddirname", nothing.clone())];
            for (setting, name) in names.into_iter().chain([("appendfilename", nothing)]) {
                config.set(setting, &name).map_err(Error::Config)?;
            }
            folder.pop();
        } else if !options.read_only {
            storage::make_folder(&folder).map_err(Error::Io)?;
        }
        let root = storage::settle_in(&folder, &mut config).map_err(Error::Io)?;
        home::warn_if_unexpanded(&root);
        Ok(Self { root, config, options, is_lone_file })
    }

    /// The file whose lock is the folder's.
    pub fn snapshot(&self) -> PathBuf {
        self.root.join(self.config.get("dbfilename").unwrap_or_default())
    }

    /// Takes the lock and loads the data, with these settings in place of the request's.
    pub fn hold(&self, mut config: Config) -> Result<Arc<Shared>, Error> {
        config.default_to_log();
        self.load(config)
    }

    /// Loads the data as it is now, whoever has the lock.
    pub fn copy(&self) -> Result<(Arc<Shared>, Fingerprint), Error> {
        const ATTEMPTS: usize = 5;
        let mut config = self.config.clone();
        for (name, off) in [("save", ""), ("appendonly", "no")] {
            config.set(name, off).map_err(Error::Config)?;
        }
        for _ in 1..ATTEMPTS {
            let before = self.fingerprint();
            match self.load(config.clone()) {
                // A writer has replaced a file in the middle of it.
                Err(Error::Storage(_)) if self.fingerprint() != before => {}
                loaded => return Ok((loaded?, before)),
            }
        }
        let before = self.fingerprint();
        Ok((self.load(config)?, before))
    }

    pub fn fingerprint(&self) -> Fingerprint {
        let log_folder = self.root.join(self.config.get("appenddirname").unwrap_or_default());
        let in_log = fs::read_dir(log_folder).into_iter().flatten().flatten().map(|it| it.path());
        let describe = |path: PathBuf| {
            let facts = path.metadata().ok()?;
            Some((path, facts.len(), facts.modified().ok()))
        };
        Fingerprint(iter::once(self.snapshot()).chain(in_log).filter_map(describe).collect())
    }

    fn load(&self, config: Config) -> Result<Arc<Shared>, Error> {
        let mut engine = crate::new_engine(config).map_err(Error::Io)?;
        let alarm = Arc::<Alarm>::default();
        let ringing = Arc::clone(&alarm);
        let mut storage = Storage::new(self.root.clone(), move || ringing.ring());
        if !self.options.exclusive {
            storage.share();
        }
        engine.open_storage();
        let opened = storage.run_until(&mut engine, storage::opened);
        opened.map_err(|error| Error::Storage(error.within(engine.config().dir())))?;
        match self.options.read_only {
            true => engine.make_read_only(),
            false => engine.expect_guests(),
        }
        Shared::start(engine, Some(storage), alarm)
    }
}
