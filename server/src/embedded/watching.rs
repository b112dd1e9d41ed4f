//! Watches for callers that take turns at one connection, as the tasks of an event loop do.

use std::sync::{Arc, Weak};

use ruddle_core::session;

use super::connection::Route;
use super::handle::Handle;
use super::link::Link;
use super::shared::Shared;
use super::{Connection, Error};
use crate::process::Process;

/// Keys that are watched apart from any connection, until this is dropped. It does not keep its
/// database open.
pub struct Watch {
    handle: Weak<Handle>,
    process: Process,
    /// `None` only while it is dropped.
    kept: Option<Kept>,
}

enum Kept {
    Here(Weak<Shared>, session::Watch),
    /// By the holder, under this number, for as long as that link has its socket.
    There(Weak<Link>, u64),
}

impl Connection {
    /// Takes away what has been watched so far, so that another caller's EXEC does not end it.
    pub fn keep_watch(&mut self) -> Result<Watch, Error> {
        let kept = match self.route()? {
            Route::Local(local) => {
                let (shared, session) = (&local.shared, &mut local.session);
                let kept = shared.guard(|| Ok(session.keep_watch(&mut shared.lock()?.engine)))?;
                Kept::Here(Arc::downgrade(shared), kept)
            }
            Route::Remote(remote) => {
                let number = remote.link.site.new_watch_number();
                remote.tell(|guest| guest.keep_watch(number))?;
                Kept::There(Arc::downgrade(&remote.link), number)
            }
        };
        let handle = Arc::downgrade(&self.database.0);
        Ok(Watch { handle, process: Process::current(), kept: Some(kept) })
    }

    /// Makes the next EXEC depend on `watch` too. False if that is of another database. One from
    /// before a handover or a fork counts as changed.
    pub fn impose_watch(&mut self, watch: &Watch) -> Result<bool, Error> {
        if watch.handle.as_ptr() != Arc::as_ptr(&self.database.0) {
            return Ok(false);
        }
        match (self.route_for_call()?, watch.kept.as_ref().filter(|_| watch.process.is_current())) {
            (Route::Local(local), kept) => {
                let kept = if let Some(Kept::Here(_, kept)) = kept { Some(kept) } else { None };
                let (shared, session) = (&local.shared, &local.session);
                shared.guard(|| {
                    shared.lock().map(|mut it| session.impose_watch(&mut it.engine, kept))
                })?;
            }
            (Route::Remote(remote), kept) => {
                let number = if let Some(Kept::There(_, number)) = kept { *number } else { 0 };
                remote.tell(|guest| guest.impose_watch(number))?;
            }
        }
        Ok(true)
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        match self.kept.take().filter(|_| self.process.is_current()) {
            Some(Kept::Here(shared, kept)) => {
                if let Some(Ok(mut state)) = shared.upgrade().as_deref().map(Shared::lock) {
                    kept.end(&mut state.engine);
                }
            }
            // That goes out with the link's next call.
            Some(Kept::There(link, number)) => {
                link.upgrade().inspect(|link| link.end_watch(number));
            }
            None => {}
        }
    }
}
