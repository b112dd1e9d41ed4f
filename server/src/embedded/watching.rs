//! Watches for callers that take turns at one connection, as the tasks of an event loop do.

use std::sync::Weak;

use ruddle_core::session;

use super::shared::Shared;
use super::{Connection, Error};

/// Keys that are watched apart from any connection, until this is dropped.
pub struct Watch {
    /// It does not keep its database open.
    shared: Weak<Shared>,
    /// `None` only while it is dropped.
    kept: Option<session::Watch>,
}

impl Connection {
    /// Takes away what has been watched so far, so that another caller's EXEC does not end it.
    pub fn keep_watch(&mut self) -> Result<Watch, Error> {
        let shared = self.database.shared();
        let kept = shared.guard(|| Ok(self.session.keep_watch(&mut shared.lock()?.engine)))?;
        Ok(Watch { shared: shared.this.clone(), kept: Some(kept) })
    }

    /// Makes the next EXEC depend on `watch` too. False if that is of another database.
    pub fn impose_watch(&mut self, watch: &Watch) -> Result<bool, Error> {
        let shared = self.database.shared();
        let is_ours = watch.shared.ptr_eq(&shared.this);
        if is_ours {
            let kept = watch.kept.as_ref();
            let impose =
                || shared.lock().map(|mut it| self.session.impose_watch(&mut it.engine, kept));
            shared.guard(impose)?;
        }
        Ok(is_ours)
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        if let Some((shared, kept)) = self.shared.upgrade().zip(self.kept.take())
            && let Ok(mut state) = shared.lock()
        {
            kept.end(&mut state.engine);
        }
    }
}
