//! A process's place in one database: it has the engine, or knows the way to whoever does.
//!
//! Every handle that the process has on that database shares one site, and the last closes it.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::thread::{self, JoinHandle};

use ruddle_core::Config;
use ruddle_core::sharing::{Greeting, Guest, Holder, Legacy, Settings};

use super::link::Link;
use super::opening::Request;
use super::ports::Ports;
use super::shared::Shared;
use super::standby::Standby;
use super::{Error, enter};
use crate::door::{self, Stream};

pub struct Site {
    /// Once it is set, it stays.
    pub held: OnceLock<Arc<Shared>>,
    /// `None` for a database that no other process may take over.
    pub request: Option<Arc<Request>>,
    greeting: Greeting,
    status: Mutex<Status>,
    pub legacy: Mutex<Legacy>,
    links: Mutex<Vec<Weak<Link>>>,
    /// Those that were opened while another process had the engine.
    pub ports: OnceLock<Ports>,
    last_watch: AtomicU64,
    handles: Mutex<usize>,
    is_leaving: AtomicBool,
    standby: Mutex<StandbyThread>,
}

/// The thread that waits for the holder to go, and the socket that it waits on.
type StandbyThread = (Option<JoinHandle<()>>, Option<Arc<Stream>>);

#[derive(Clone)]
pub enum Status {
    Seeking,
    /// Behind the folder's door.
    Found(Holder),
    /// In this process.
    Here(Arc<Shared>),
    /// In the process that this one is a fork of, at its private socket.
    InParent(PathBuf),
    /// For now, calls fail with this cause.
    Failed(String),
}

pub enum Dialed {
    Socket(Stream),
    Later,
    Failed(String),
    /// There will never be a holder again.
    Gone,
}

impl Site {
    fn new(request: Option<Arc<Request>>, status: Status) -> Arc<Self> {
        let options = request.as_ref().map(|request| request.options.clone()).unwrap_or_default();
        let token = getrandom::u32().unwrap_or_else(|_| std::process::id());
        Arc::new(Self {
            held: OnceLock::new(),
            request,
            greeting: Greeting { token, is_read_only: options.read_only, login: options.login },
            status: status.into(),
            legacy: Mutex::default(),
            links: Mutex::default(),
            ports: OnceLock::new(),
            last_watch: AtomicU64::new(0),
            handles: Mutex::new(1),
            is_leaving: AtomicBool::new(false),
            standby: Mutex::default(),
        })
    }

    pub fn alone(shared: Arc<Shared>) -> Arc<Self> {
        let site = Self::new(None, Status::Seeking);
        site.hold(shared);
        site
    }

    pub fn in_fork_of(parent_socket: &Path) -> Arc<Self> {
        Self::new(None, Status::InParent(parent_socket.into()))
    }

    /// Holds the folder or attaches to it. With `is_lazy` that is left to a thread, and a failure is
    /// that of the calls.
    pub fn open(request: Arc<Request>, is_lazy: bool) -> Result<Arc<Self>, Error> {
        let site = Self::new(Some(Arc::clone(&request)), Status::Seeking);
        let mut standby = Standby::new(Arc::clone(&site), Arc::clone(&request));
        if !is_lazy {
            standby.open()?;
        }
        if site.held.get().is_none() {
            let builder = thread::Builder::new().name("ruddle-standby".into());
            enter(&site.standby).0 = Some(builder.spawn(|| standby.run()).map_err(Error::Io)?);
        }
        Ok(site)
    }

    pub fn hold(&self, shared: Arc<Shared>) {
        _ = self.held.set(Arc::clone(&shared));
        self.set_status(Status::Here(shared));
    }

    pub fn set_status(&self, status: Status) {
        *enter(&self.status) = status;
    }

    /// Whether it has, or may come to have, the folder's door.
    pub fn is_shared(&self) -> bool {
        self.held.get().map_or(self.request.is_some(), |shared| shared.has_door())
    }

    /// Counts another handle, unless the site is of no more use. Settings that conflict are refused.
    pub fn join(&self, asked: &Config) -> Result<bool, Error> {
        let mut handles = enter(&self.handles);
        let is_sound = match enter(&self.status).clone() {
            Status::Here(shared) => shared.still_holds(),
            status => !matches!(status, Status::Failed(_)),
        };
        if *handles == 0 || !is_sound {
            return Ok(false);
        }
        self.check(asked)?;
        *handles += 1;
        Ok(true)
    }

    /// Refuses a setting that the holder has another value of.
    pub fn check(&self, asked: &Config) -> Result<(), Error> {
        let settings = match self.held.get() {
            Some(shared) => Some(Settings::of(shared.lock()?.engine.config(), true)),
            None => enter(&self.legacy).settings.clone(),
        };
        let checked = settings.map_or_else(|| Settings::check_unknown(asked), |it| it.check(asked));
        checked.map_err(Error::Config)
    }

    /// Counts one handle less. If it is the last and the data cannot be saved, nothing changes,
    /// unless `is_forced`.
    pub fn leave(&self, is_forced: bool) -> Result<(), Error> {
        let mut handles = enter(&self.handles);
        if *handles == 1 {
            self.stop_standby();
            let closed = self.held.get().map_or(Ok(()), |shared| shared.close());
            match (closed, self.held.get()) {
                (Err(error), Some(shared)) if is_forced => {
                    log::error!(
                        "A database was dropped, and its last changes may be lost: {error}"
                    );
                    shared.abandon();
                }
                (closed, _) => closed?,
            }
            self.ports.get().inspect(|ports| ports.close());
            self.links().iter().for_each(|link| link.close());
        }
        *handles -= 1;
        Ok(())
    }

    fn stop_standby(&self) {
        self.is_leaving.store(true, Ordering::SeqCst);
        let (thread, socket) = std::mem::take(&mut *enter(&self.standby));
        socket.inspect(|socket| socket.hang_up());
        if let Some(thread) = thread {
            thread.thread().unpark();
            _ = thread.join();
        }
    }

    /// The program is ending without having closed its databases.
    pub fn see_guests_off(&self) {
        self.is_leaving.store(true, Ordering::SeqCst);
        self.held.get().inspect(|shared| shared.see_guests_off());
    }

    pub fn is_leaving(&self) -> bool {
        self.is_leaving.load(Ordering::SeqCst)
    }

    /// Has [`Site::leave`] end the standby's wait for this socket.
    pub fn note_standby_socket(&self, socket: Option<Arc<Stream>>) {
        enter(&self.standby).1 = socket;
    }

    pub fn new_guest(&self) -> Guest {
        Guest::new(self.greeting.clone())
    }

    pub fn new_watch_number(&self) -> u64 {
        self.last_watch.fetch_add(1, Ordering::Relaxed) + 1
    }

    pub fn add_link(&self, link: &Arc<Link>) {
        let mut links = enter(&self.links);
        if links.len() == links.capacity() {
            links.retain(|link| link.strong_count() > 0);
        }
        links.push(Arc::downgrade(link));
    }

    pub fn links(&self) -> Vec<Arc<Link>> {
        enter(&self.links).iter().filter_map(Weak::upgrade).collect()
    }

    /// A socket to the holder, which is not the one that has `departed`.
    pub fn dial(&self, departed: Option<&Holder>) -> Dialed {
        let status = enter(&self.status).clone();
        let (socket, is_final) = match (status, &self.request) {
            (Status::Found(holder), Some(request)) if departed != Some(&holder) => {
                (Stream::connect(&door::door_of(&request.snapshot())), false)
            }
            (Status::Here(shared), _) => (shared.dial(), self.held.get().is_some()),
            (Status::InParent(path), _) => (Stream::connect(&path), true),
            (Status::Failed(cause), _) => return Dialed::Failed(cause),
            _ => return Dialed::Later,
        };
        match socket.map_err(|error| (error.kind(), error)) {
            Ok(socket) => Dialed::Socket(socket),
            Err((ErrorKind::WouldBlock, _)) => Dialed::Later,
            Err((kind, _)) if is_absence(kind) && is_final => Dialed::Gone,
            // The standby is about to find that too.
            Err((kind, _)) if is_absence(kind) => Dialed::Later,
            Err((_, error)) => Dialed::Failed(format!("its holder cannot be reached ({error})")),
        }
    }

    /// Whether the standby has gone on to another holder than this.
    pub fn has_left_behind(&self, holder: &Holder) -> bool {
        matches!(&*enter(&self.status), Status::Found(found) if found != holder)
    }

    pub fn holder_pid(&self) -> Option<u32> {
        if let Status::Found(holder) = &*enter(&self.status) { holder.pid } else { None }
    }

    /// Puts the folder's name in front of why a call has failed.
    pub fn interruption(&self, text: &str) -> Error {
        Error::Interrupted(match &self.request {
            Some(request) => format!("the database in {:?}: {text}", request.root),
            None => format!("the parent's database: {text}"),
        })
    }

    pub fn refusal(&self, text: &str) -> Error {
        let cause = self.interruption(&format!("its holder says: {text}")).to_string();
        Error::Io(io::Error::new(ErrorKind::PermissionDenied, cause))
    }
}

/// Whether a failure to connect means that nobody listens.
pub fn is_absence(kind: ErrorKind) -> bool {
    matches!(kind, ErrorKind::NotFound | ErrorKind::ConnectionRefused)
}

pub fn silence_of(pid: Option<u32>) -> String {
    let name = pid.map_or(String::new(), |pid| format!(", process {pid},"));
    format!("its holder{name} does not answer, and may be suspended")
}
