//! Finding a folder's holder, and taking its place when it goes.
//!
//! The first search runs on the thread that opens the folder. If that does not end with holding it,
//! a thread of the site's own goes on, and sleeps on an idle connection between holders.

use std::io::{self, ErrorKind};
use std::mem;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use ruddle_core::sharing::{Guest, Outcome};
use ruddle_core::storage::StorageErrorKind;

use super::link::{self, Moved};
use super::opening::{Fingerprint, Request};
use super::shared::Shared;
use super::site::{Site, Status, silence_of};
use super::{Error, enter};
use crate::door::{self, Stream, Vigil};
use crate::storage::Rival;

/// While somebody else is loading or closing.
const SHORT_REST: Duration = Duration::from_millis(3);
/// After a failure, and between looks at the files of a folder that nobody shares.
const LONG_REST: Duration = Duration::from_millis(200);
/// Loading that has to be repeated takes no more than about a tenth of the time.
const RESTS_PER_LOAD: u32 = 10;
/// A new holder keeps messages for longer than this.
const LISTENERS_PATIENCE: Duration = Duration::from_secs(3);

pub struct Standby {
    site: Arc<Site>,
    request: Arc<Request>,
    guest: Guest,
    vigil: Vigil,
    post: Post,
}

enum Post {
    None,
    Attached(Arc<Stream>),
    /// Of the files, for a site that only reads while nobody shares the folder.
    Copied {
        copy: Arc<Shared>,
        of: Fingerprint,
        rest: Duration,
    },
    Holding,
}

impl Standby {
    pub fn new(site: Arc<Site>, request: Arc<Request>) -> Self {
        let (guest, vigil) = (site.new_guest().into_standby(), Vigil::new(&request.snapshot()));
        Self { site, request, guest, vigil, post: Post::None }
    }

    pub fn open(&mut self) -> Result<(), Error> {
        if self.request.options.exclusive {
            return self.hold();
        } else if self.request.is_lone_file {
            return self.request.copy().map(|(copy, _)| self.site.hold(copy));
        }
        self.seek().map_err(|error| match error {
            Error::Interrupted(text) => self.site.interruption(&text),
            other => other,
        })?;
        match self.post {
            Post::Attached(_) => self.site.check(&self.request.config),
            _ => Ok(()),
        }
    }

    pub fn run(mut self) {
        while !self.site.is_leaving() {
            match mem::replace(&mut self.post, Post::None) {
                Post::None => self.seek_again(),
                Post::Attached(socket) => self.stand_by(&socket),
                Post::Copied { copy, of, rest } => self.watch_files(&copy, &of, rest),
                Post::Holding => return,
            }
        }
        if let Post::Copied { copy, .. } = self.post {
            copy.abandon();
        }
    }

    fn seek_again(&mut self) {
        let started = Instant::now();
        match self.seek() {
            Ok(()) => self.reconnect_listeners(),
            Err(error) => {
                let is_costly =
                    matches!(&error, Error::Storage(it) if it.kind() != StorageErrorKind::Locked);
                self.site.set_status(Status::Failed(error.to_string()));
                let work = if is_costly { started.elapsed() } else { Duration::ZERO };
                thread::park_timeout(LONG_REST.max(work * RESTS_PER_LOAD));
            }
        }
    }

    fn seek(&mut self) -> Result<(), Error> {
        let snapshot = self.request.snapshot();
        while matches!(self.post, Post::None) && !self.site.is_leaving() {
            let refusal = match Stream::connect(&door::door_of(&snapshot)) {
                Ok(socket) => {
                    self.attach(socket)?;
                    continue;
                }
                Err(error) => error,
            };
            let is_forbidden = refusal.kind() == ErrorKind::PermissionDenied;
            match Rival::of(&snapshot).filter(|rival| rival.shares) {
                Some(rival) if !is_forbidden && self.vigil.is_silent() => {
                    return Err(Error::Interrupted(silence_of(Some(rival.pid))));
                }
                Some(_) if !is_forbidden => thread::park_timeout(SHORT_REST),
                _ if self.request.options.read_only => self.copy()?,
                Some(rival) => {
                    let cause = format!(
                        "process {} holds {:?}, and only users who may write its files can attach",
                        rival.pid, self.request.root
                    );
                    return Err(Error::Io(io::Error::new(refusal.kind(), cause)));
                }
                None => self.contend()?,
            }
        }
        self.vigil.reset();
        Ok(())
    }

    /// Losing to one that shares is no failure.
    fn contend(&mut self) -> Result<(), Error> {
        let snapshot = self.request.snapshot();
        match self.hold() {
            Err(Error::Storage(error))
                if error.kind() == StorageErrorKind::Locked
                    && snapshot.ends_with(error.file())
                    && Rival::of(&snapshot).is_none_or(|rival| rival.shares) =>
            {
                Ok(())
            }
            held => held,
        }
    }

    fn hold(&mut self) -> Result<(), Error> {
        let own = &self.request.config;
        let settings = self.guest.legacy().and_then(|legacy| legacy.settings.as_ref());
        let shared =
            self.request.hold(settings.map_or_else(|| own.clone(), |it| it.inherit(own)))?;
        if self.guest.holder().is_some() {
            // This gives it the last holder's scripts.
            _ = shared.dial().map(|socket| self.greet(&Arc::new(socket)));
            self.site.note_standby_socket(None);
        }
        self.site.hold(shared);
        self.post = Post::Holding;
        Ok(())
    }

    fn copy(&mut self) -> Result<(), Error> {
        let started = Instant::now();
        let (copy, of) = self.request.copy()?;
        self.site.set_status(Status::Here(Arc::clone(&copy)));
        self.post = Post::Copied { copy, of, rest: started.elapsed() * RESTS_PER_LOAD };
        Ok(())
    }

    fn attach(&mut self, socket: Stream) -> Result<(), Error> {
        let socket = Arc::new(socket);
        let greeted = self.greet(&socket);
        if let Some(holder) = self.guest.holder().filter(|_| self.guest.is_ready()) {
            *enter(&self.site.legacy) = self.guest.legacy().cloned().unwrap_or_default();
            self.site.set_status(Status::Found(holder.clone()));
            self.post = Post::Attached(socket);
        } else if greeted.is_ok() {
            thread::park_timeout(SHORT_REST);
        }
        greeted
    }

    /// Until the holder has taken the standby in, or has gone.
    fn greet(&mut self, socket: &Arc<Stream>) -> Result<(), Error> {
        self.site.note_standby_socket(Some(Arc::clone(socket)));
        self.guest.handle_connected();
        while !self.site.is_leaving() && self.exchange(socket) && !self.guest.is_ready() {
            if let Some(Outcome::Refused(text)) = self.guest.ending() {
                let refusal = self.site.refusal(text);
                self.guest = self.site.new_guest().into_standby();
                return Err(refusal);
            } else if self.vigil.is_silent() {
                self.guest.handle_loss();
                let rival = Rival::of(&self.request.snapshot());
                return Err(Error::Interrupted(silence_of(rival.map(|rival| rival.pid))));
            }
            socket.wait(!self.guest.output().is_empty(), self.vigil.due_in());
        }
        Ok(())
    }

    /// False once the socket is of no more use.
    fn exchange(&mut self, socket: &Stream) -> bool {
        if link::exchange(&mut self.guest, socket, &mut [0; 4096]) == Moved::Something {
            self.vigil.reset();
        }
        !self.guest.needs_socket()
    }

    fn stand_by(&mut self, socket: &Stream) {
        while !self.site.is_leaving() && self.exchange(socket) && self.guest.ending().is_none() {
            socket.wait(false, Duration::MAX);
        }
        self.site.note_standby_socket(None);
        self.site.set_status(Status::Seeking);
        self.vigil.reset();
        // A closing holder waits for them to take what they are owed.
        self.site.links().iter().for_each(|link| _ = link.tend());
    }

    fn watch_files(&mut self, copy: &Shared, of: &Fingerprint, rest: Duration) {
        let (loaded, door) = (Instant::now(), door::door_of(&self.request.snapshot()));
        let is_outdated = || loaded.elapsed() >= rest && self.request.fingerprint() != *of;
        while !self.site.is_leaving() && !is_outdated() && Stream::connect(&door).is_err() {
            thread::park_timeout(LONG_REST);
        }
        self.site.set_status(Status::Seeking);
        if copy.close().is_err() {
            copy.abandon();
        }
    }

    /// Their callers may not look for messages until much later.
    fn reconnect_listeners(&self) {
        let (started, mut links) = (Instant::now(), self.site.links());
        loop {
            links.retain(|link| !link.tend());
            if links.is_empty() || started.elapsed() > LISTENERS_PATIENCE || self.site.is_leaving()
            {
                return;
            }
            thread::park_timeout(SHORT_REST / 3);
        }
    }
}
