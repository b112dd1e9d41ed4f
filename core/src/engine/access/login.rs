//! Which user a client is, and what becomes of it when that user changes.

use std::sync::Arc;

use super::Access;
use super::log::{Place, Reason};
use super::password::PasswordHash;
use super::selector::Selector;
use super::user::User;
use crate::commands::{Error, Outcome};
use crate::engine::client::{Client, PeerKind};
use crate::engine::pubsub::Topic;
use crate::engine::{ClientId, Engine};

#[derive(Clone, Copy, Default, PartialEq)]
enum Gate {
    #[default]
    Open,
    /// Each request is checked against the user's rules.
    Checked,
    /// The client has yet to log in.
    Locked,
}

/// The default is for the engine's own clients, such as a replayed log: no user, and no limits.
#[derive(Clone, Default)]
pub struct Login {
    pub(super) user: Option<Arc<User>>,
    is_authenticated: bool,
    /// Follows from the other two, and from the user `default`.
    gate: Gate,
}

impl Login {
    #[inline]
    pub fn is_limited(&self) -> bool {
        self.gate != Gate::Open
    }

    #[inline]
    pub fn is_locked(&self) -> bool {
        self.gate == Gate::Locked
    }

    pub fn user_name(&self) -> &[u8] {
        self.user.as_ref().map_or(b"(superuser)", |user| &user.name)
    }
}

impl Access {
    fn needs_no_login(&self) -> bool {
        let user = self.default_user();
        user.is_on && user.takes_any_password
    }

    fn login(&self, user: &Arc<User>, is_authenticated: bool) -> Login {
        let gate = if !is_authenticated && !self.needs_no_login() {
            Gate::Locked
        } else if user.all_selectors().any(Selector::is_unlimited) {
            Gate::Open
        } else {
            Gate::Checked
        };
        Login { user: Some(user.clone()), is_authenticated, gate }
    }
}

impl Engine {
    /// Makes a client what it is on connecting.
    pub(in crate::engine) fn reset_login(&mut self, id: ClientId) {
        let (access, client) = (&self.access, &mut self.clients[id]);
        client.login = match client.peer.kind {
            PeerKind::Replay => Login::default(),
            PeerKind::Embedded => access.login(access.default_user(), true),
            PeerKind::Remote => access.login(access.default_user(), access.needs_no_login()),
        };
    }

    /// `command` is the name of the request, as it was sent. A failure leaves the client as it was.
    pub(in crate::engine) fn log_in(
        &mut self,
        id: ClientId,
        command: &[u8],
        [name, password]: [&[u8]; 2],
    ) -> Outcome {
        // Hashed first, so that the time taken does not tell whether the user exists.
        let password = PasswordHash::of(password);
        let Some(user) = self.access.users.get(name).filter(|user| user.accepts(password)) else {
            self.log_denial(id, Reason::Auth, Place::TopLevel, command, name);
            return Err(Error::fixed(
                "WRONGPASS invalid username-password pair or user is disabled.",
            ));
        };
        self.clients[id].login = self.access.login(user, true);
        Ok(())
    }

    /// Gives each client its user's present rules. Drops one whose user is gone, or which listens to
    /// a channel that is no longer allowed.
    pub(super) fn refresh_logins(&mut self, caller: Option<ClientId>) {
        let ids: Vec<_> = self.clients.iter().map(|client| client.id).collect();
        for id in ids {
            let client = &mut self.clients[id];
            let Some(old) = &client.login.user else { continue };
            match self.access.users.get(&old.name) {
                Some(new) if Arc::ptr_eq(old, new) && client.login.is_authenticated => {}
                Some(new) if may_keep_listening(new, client) => {
                    client.login = self.access.login(new, client.login.is_authenticated);
                }
                _ => {
                    // The rest of its transaction, if this is one, must not run.
                    client.login =
                        Login { user: None, is_authenticated: false, gate: Gate::Locked };
                    self.kill_client(id, caller);
                }
            }
        }
    }
}

fn may_keep_listening(user: &User, client: &Client) -> bool {
    [Topic::Channel, Topic::Pattern, Topic::Shard].into_iter().all(|topic| {
        client.subscriptions.of(topic).iter().all(|name| {
            user.all_selectors()
                .any(|selector| selector.allows_channel(name, topic == Topic::Pattern))
        })
    })
}
