//! One caller's conversation with an embedded database, in whichever process that runs.

use std::ffi::c_int;
use std::mem;
use std::sync::Arc;
use std::task::Waker;
use std::time::Duration;

use ruddle_core::Reply;
use ruddle_core::session::Session;
use ruddle_core::sharing::{Bearing, Guest};

use super::local::Local;
use super::remote::Remote;
use super::shared::Shared;
use super::site::Site;
use super::{Database, Error};
use crate::process::Process;

pub struct Connection {
    pub(super) database: Database,
    /// The one that the route belongs to.
    process: Process,
    route: Route,
}

pub(super) enum Route {
    Local(Local),
    Remote(Remote),
}

/// When to look again for a reply or a push: see [`Connection::register`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wait {
    /// When this descriptor is readable. It stays open until the next `register`.
    pub socket: Option<c_int>,
    /// And in any case after this long.
    pub at_most: Duration,
}

impl Connection {
    pub(super) fn new(database: Database) -> Result<Self, Error> {
        let site = database.0.site()?;
        let route = match site.held.get() {
            Some(shared) => {
                let session = Session::open(&mut shared.lock()?.engine);
                Route::local(&database, shared, session, Bearing::default())
            }
            None => Route::remote(&database, &site, site.new_guest()),
        };
        Ok(Self::on(database, route))
    }

    pub(super) fn on(database: Database, route: Route) -> Self {
        Self { database, process: Process::current(), route }
    }

    pub(super) fn has_pushes_at_home(&self) -> bool {
        matches!(&self.route, Route::Local(local) if local.mailbox.has_pushes())
    }

    /// Runs a command, and waits for its reply if it blocks or needs the disk. A command that answers
    /// only with pushes, as SUBSCRIBE does, returns [`Reply::Null`]: see
    /// [`Connection::next_push`].
    pub fn call(&mut self, args: &[impl AsRef<[u8]>]) -> Result<Reply, Error> {
        match self.start(args)? {
            Some(reply) => Ok(reply),
            None => Ok(self.finish(Duration::MAX)?.unwrap_or(Reply::Null)),
        }
    }

    /// As [`Connection::call`], but returns `None` rather than wait, which it always does while another
    /// process holds the folder. Then [`Connection::finish`] or [`Connection::cancel`] must end the
    /// command before another is started.
    pub fn start(&mut self, args: &[impl AsRef<[u8]>]) -> Result<Option<Reply>, Error> {
        let args: Vec<&[u8]> = args.iter().map(AsRef::as_ref).collect();
        let reply = self.start_raw(&args)?.map(parse);
        self.release_frame();
        Ok(reply)
    }

    /// As [`Connection::start`], but allocates nothing: it lends the reply as one frame of RESP3,
    /// for [`read_token`](crate::read_token).
    #[inline]
    pub fn start_raw(&mut self, args: &[&[u8]]) -> Result<Option<&[u8]>, Error> {
        match self.route_for_call()? {
            Route::Local(local) => Ok(local.start(args)?.then_some(local.mailbox.frame())),
            Route::Remote(remote) => remote.tell(|guest| guest.start(args)).map(|()| None),
        }
    }

    /// As [`Connection::start_raw`], for commands that run between MULTI and EXEC. The reply is
    /// EXEC's, or else the error of the first command that is refused, and then none has run.
    pub fn start_transaction_raw<'a>(
        &mut self,
        commands: impl IntoIterator<Item = &'a [&'a [u8]]>,
    ) -> Result<Option<&[u8]>, Error> {
        match self.route_for_call()? {
            Route::Local(local) => {
                local.drive(|session, engine| session.start_transaction(engine, commands, &[]))?;
                self.finish_raw(Duration::ZERO)
            }
            Route::Remote(remote) => {
                remote.tell(|guest| guest.start_transaction(commands)).map(|()| None)
            }
        }
    }

    /// Frees the frame that was lent last, if it is large. Otherwise the next call does.
    #[inline]
    pub fn release_frame(&mut self) {
        match &mut self.route {
            Route::Local(local) => local.mailbox.release_frame(),
            Route::Remote(remote) => remote.release_frame(),
        }
    }

    /// A shortcut for GET, which lends `read` the value where it lies, if the key has one. `read`
    /// runs under the database's lock, so it must be brief, and must not use the database.
    ///
    /// `None` means that nothing was done, and that the caller must run GET itself. That is so at
    /// least every few milliseconds, and whenever the command would do more than reply.
    #[inline]
    pub fn lend_string<T>(&self, key: &[u8], read: impl FnOnce(Option<&[u8]>) -> T) -> Option<T> {
        let Route::Local(local) = &self.route else { return None };
        local.shared.lend_string(local.session.id(), key, read)
    }

    /// Waits up to `timeout` for the reply to a command that was started.
    pub fn finish(&mut self, timeout: Duration) -> Result<Option<Reply>, Error> {
        let reply = self.finish_raw(timeout)?.map(parse);
        self.release_frame();
        Ok(reply)
    }

    /// As [`Connection::finish`], with the reply as [`Connection::start_raw`] gives it.
    pub fn finish_raw(&mut self, timeout: Duration) -> Result<Option<&[u8]>, Error> {
        Ok(match self.route()? {
            Route::Local(local) => local.finish(timeout)?.then_some(local.mailbox.frame()),
            Route::Remote(remote) => remote.finish(timeout)?.then_some(&remote.frame[..]),
        })
    }

    /// Ends a blocked command as its timeout would, and returns its reply: a real one, if that
    /// came first. A command that waits for the disk cannot be taken back, and is waited for.
    pub fn cancel(&mut self) -> Result<Reply, Error> {
        match self.route()? {
            Route::Local(local) => local.drive(|session, engine| _ = session.cancel(engine))?,
            Route::Remote(remote) => remote.tell(Guest::cancel)?,
        }
        Ok(self.finish(Duration::MAX)?.unwrap_or(Reply::Null))
    }

    /// As [`Connection::cancel`], for a caller that will not use the reply: whatever the blocking
    /// command has taken is put back. It may also follow [`Connection::finish`] straight away.
    pub fn give_back(&mut self) -> Result<(), Error> {
        match self.route()? {
            Route::Local(local) => {
                local.drive(|session, engine| _ = session.cancel(engine))?;
                local.finish(Duration::MAX)?;
                local.drive(Session::give_back)
            }
            Route::Remote(remote) => remote.give_back(),
        }
    }

    /// Waits up to `timeout` for a published message, or the confirmation of a subscription.
    pub fn next_push(&mut self, timeout: Duration) -> Result<Option<Reply>, Error> {
        let push = self.next_push_raw(timeout)?.map(parse);
        self.release_frame();
        Ok(push)
    }

    /// As [`Connection::next_push`], with the push as [`Connection::start_raw`] gives a reply.
    pub fn next_push_raw(&mut self, timeout: Duration) -> Result<Option<&[u8]>, Error> {
        Ok(match self.route()? {
            Route::Local(local) => local.next_push(timeout)?.then_some(local.mailbox.frame()),
            Route::Remote(remote) => remote.next_push(timeout)?.then_some(&remote.frame[..]),
        })
    }

    /// For an event loop, whose wait of zero has found no reply or push. It should look again as the
    /// result says, or when `waker` is woken. That happens once, on any thread and under the
    /// database's lock, so it must be brief, and must not use the database.
    pub fn register(&mut self, waker: &Waker) -> Wait {
        match self.route() {
            Ok(Route::Local(local)) => local.register(waker),
            Ok(Route::Remote(remote)) => remote.register(),
            Err(_) => Wait { socket: None, at_most: Duration::ZERO },
        }
    }

    #[inline]
    pub(super) fn route(&mut self) -> Result<&mut Route, Error> {
        if !self.process.is_current() {
            self.follow_fork()?;
        }
        Ok(&mut self.route)
    }

    #[inline]
    pub(super) fn route_for_call(&mut self) -> Result<&mut Route, Error> {
        if let Route::Remote(_) = self.route()? {
            self.come_home();
        }
        Ok(&mut self.route)
    }

    /// The child keeps the database number and the protocol, and no more.
    #[cold]
    fn follow_fork(&mut self) -> Result<(), Error> {
        let bearing = match &self.route {
            Route::Local(local) => local.bearing,
            Route::Remote(remote) => remote.bearing,
        };
        let site = self.database.0.site()?;
        let route = Route::remote(&self.database, &site, site.new_guest().with_bearing(bearing));
        // The socket or the engine is the parent's.
        mem::forget(mem::replace(&mut self.route, route));
        self.process = Process::current();
        Ok(())
    }

    /// Once this process has taken the folder over, a connection does without its socket if it can.
    fn come_home(&mut self) {
        let Route::Remote(remote) = &self.route else { return };
        let Some(shared) = remote.link.site.held.get().cloned() else { return };
        let (line, mut session) = (remote.link.line(), None);
        // Those that it has kept would end with the socket.
        if !line.is_closed && !line.guest.has_kept_watches() {
            _ = shared.guard(|| {
                let state = &mut *shared.lock()?;
                shared.drive(state, None, |engine| session = line.guest.move_into(engine));
                Ok(())
            });
        }
        drop(line);
        if let Some(session) = session {
            self.route = Route::local(&self.database, &shared, session, remote.bearing);
        }
    }
}

impl Route {
    pub fn local(database: &Database, shared: &Arc<Shared>, session: Session, at: Bearing) -> Self {
        database.0.add_client(session.id());
        Self::Local(Local::new(Arc::clone(shared), session, at))
    }

    pub fn remote(database: &Database, site: &Arc<Site>, guest: Guest) -> Self {
        let remote = Remote::new(Arc::clone(site), guest);
        database.0.add_link(&remote.link);
        Self::Remote(remote)
    }
}

/// The engine's frames are well formed, so only their depth can be refused.
pub(super) fn parse(mut frame: &[u8]) -> Reply {
    Reply::read(&mut frame)
        .unwrap_or_else(|_| Reply::Error(b"ERR the reply is nested too deeply".to_vec()))
}

/// What a blocking command has taken is put back, unless its reply has been collected.
impl Drop for Connection {
    fn drop(&mut self) {
        match &mut self.route {
            // Nothing of the parent's may be dropped here, whose threads the fork has left behind.
            Route::Local(local) if !self.process.is_current() => mem::forget(local.shared.clone()),
            Route::Remote(remote) if !self.process.is_current() => mem::forget(remote.link.clone()),
            Route::Local(local) => {
                self.database.0.remove_client(local.session.id());
                local.shared.forget_waker(local.session.id());
                _ = local.drive(Session::close);
            }
            Route::Remote(remote) => remote.end(),
        }
    }
}
