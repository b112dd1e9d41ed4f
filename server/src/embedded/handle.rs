//! One `open` of a database: its clones and connections, in this process and in its forks.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use ruddle_core::ClientId;

use super::link::Link;
use super::opening::Request;
use super::site::Site;
use super::{Error, enter, registry};
use crate::process::PerProcess;

/// No thread of the database's own has it, so it is dropped with the last clone or connection.
pub struct Handle {
    /// A fork opens this again. It is `None` for a database without a door.
    pub shared_folder: Option<Arc<Request>>,
    /// Where a fork finds one of those, if it has begun to listen.
    pub private_socket: OnceLock<PathBuf>,
    is_closed: AtomicBool,
    presence: PerProcess<Mutex<Presence>>,
}

/// What closing the handle must end, while other handles go on.
#[derive(Default)]
struct Presence {
    /// `None` in a fork, until it is needed.
    site: Option<Arc<Site>>,
    clients: BTreeSet<ClientId>,
    links: Vec<Weak<Link>>,
}

impl Handle {
    /// The site has counted it already.
    pub fn new(site: Arc<Site>) -> Self {
        Self {
            shared_folder: site.request.clone().filter(|_| site.is_shared()),
            private_socket: OnceLock::new(),
            is_closed: AtomicBool::new(false),
            presence: PerProcess::new(Presence { site: Some(site), ..Presence::default() }.into()),
        }
    }

    fn presence(&self) -> &Mutex<Presence> {
        self.presence.get(|_| Mutex::default())
    }

    pub fn check_open(&self) -> Result<(), Error> {
        if self.is_closed.load(Ordering::SeqCst) { Err(Error::Closed) } else { Ok(()) }
    }

    pub fn site(&self) -> Result<Arc<Site>, Error> {
        let mut presence = enter(self.presence());
        self.check_open()?;
        let site = match (&presence.site, &self.shared_folder, self.private_socket.get()) {
            (Some(site), ..) => Arc::clone(site),
            (_, Some(request), _) => registry::find(request, true)?,
            (.., Some(socket)) => Site::in_fork_of(socket),
            _ => return Err(Error::Forked),
        };
        Ok(Arc::clone(presence.site.insert(site)))
    }

    pub fn add_client(&self, id: ClientId) {
        enter(self.presence()).clients.insert(id);
    }

    pub fn remove_client(&self, id: ClientId) {
        enter(self.presence()).clients.remove(&id);
    }

    pub fn add_link(&self, link: &Arc<Link>) {
        let links = &mut enter(self.presence()).links;
        if links.len() == links.capacity() {
            links.retain(|link| link.strong_count() > 0);
        }
        links.push(Arc::downgrade(link));
    }

    /// See [`Site::leave`].
    pub fn close(&self, is_forced: bool) -> Result<(), Error> {
        let mut presence = enter(self.presence());
        if let Some(site) = &presence.site {
            site.leave(is_forced)?;
            site.held.get().inspect(|shared| shared.disconnect(&presence.clients));
            presence.links.iter().filter_map(Weak::upgrade).for_each(|link| link.close());
        }
        self.is_closed.store(true, Ordering::SeqCst);
        *presence = Presence::default();
        Ok(())
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        _ = self.close(true);
    }
}
