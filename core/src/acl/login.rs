//! Which user a client is, and what becomes of it when that user changes.

use std::any::Any;
use std::ptr;
use std::sync::Arc;

use super::log::{Place, Reason};
use super::password::PasswordHash;
use super::selector::Selector;
use super::user::User;
use super::{ACL, Access, DEFAULT_USER};
use crate::commands::{Error, Outcome};
use crate::engine::client::{Client, PeerKind};
use crate::engine::login::{Clearance, INTERNAL_USER, Identity, Login};
use crate::engine::pubsub::Topic;
use crate::engine::{ClientId, Engine, Peer};

impl Identity for User {
    fn name(&self) -> &[u8] {
        &self.name
    }
}

pub fn user_of(login: &Login) -> Option<&User> {
    (login.user.as_deref()? as &dyn Any).downcast_ref()
}

impl Access {
    /// The made-up password, if it is the one that `peer` must give for the user `default`.
    fn port_password_for<'a>(&'a self, peer: &'a Peer) -> Option<&'a str> {
        let applies = peer.is_on_port() && !self.default_user_has_password();
        peer.port_password.as_deref().or(self.port_password.as_deref()).filter(|_| applies)
    }

    /// Whether the user `default` takes only some passwords from `peer`.
    pub fn asks_password_of(&self, peer: &Peer) -> bool {
        self.default_user_has_password() || self.port_password_for(peer).is_some()
    }

    fn needs_no_login(&self, peer: &Peer) -> bool {
        self.default_user().is_on && !self.asks_password_of(peer)
    }

    fn accepts(&self, user: &User, peer: &Peer, password: PasswordHash) -> bool {
        let made_up = self.port_password_for(peer).filter(|_| *user.name == *DEFAULT_USER);
        user.accepts(password)
            && made_up.is_none_or(|made_up| PasswordHash::of(made_up.as_bytes()) == password)
    }

    fn login(&self, user: &Arc<User>, peer: &Peer, is_authenticated: bool) -> Login {
        let clearance = if !is_authenticated && !self.needs_no_login(peer) {
            Clearance::Locked
        } else if user.all_selectors().any(Selector::is_unlimited) {
            Clearance::Full
        } else {
            Clearance::Checked
        };
        Login { user: Some(user.clone()), is_authenticated, clearance }
    }
}

impl Engine {
    pub(super) fn log_in_as_default(&mut self, id: ClientId) {
        let (access, client) = (&self.parts[ACL], &mut self.clients[id]);
        let (user, peer) = (access.default_user(), &client.peer);
        client.login = match peer.kind {
            PeerKind::Replay => Login::default(),
            PeerKind::Embedded => access.login(user, peer, true),
            PeerKind::Remote => access.login(user, peer, access.needs_no_login(peer)),
        };
        client.refresh_gates();
    }

    /// `command` is the name of the request, as it was sent. A failure leaves the client as it was.
    pub(crate) fn log_in(
        &mut self,
        id: ClientId,
        command: &[u8],
        [name, password]: [&[u8]; 2],
    ) -> Outcome {
        // Hashed first, so that the time taken does not tell whether the user exists.
        let password = PasswordHash::of(password);
        if name == INTERNAL_USER {
            return self.log_in_as_node(id, password);
        }
        let (access, peer) = (&self.parts[ACL], &self.clients[id].peer);
        let user = access.users.get(name).filter(|user| access.accepts(user, peer, password));
        let Some(login) = user.map(|user| access.login(user, peer, true)) else {
            self.log_denial(id, Reason::Auth, Place::TopLevel, command, name);
            return Err(Error::fixed(
                "WRONGPASS invalid username-password pair or user is disabled.",
            ));
        };
        self.clients[id].login = login;
        self.clients[id].refresh_gates();
        Ok(())
    }

    /// Under `tls-auth-clients-user`, makes a client the user that its verified certificate names. If
    /// there is none, or it is off, the client stays as it is.
    pub fn log_in_by_certificate(&mut self, id: ClientId, name: &str) {
        let (access, name) = (&self.parts[ACL], name.as_bytes());
        let Some(client) = self.clients.get_mut(id).filter(|it| it.link.is_none()) else { return };
        match access.users.get(name).filter(|user| user.is_on) {
            Some(user) => {
                client.login = access.login(user, &client.peer, true);
                client.refresh_gates();
            }
            None => self.log_denial(id, Reason::Certificate, Place::TopLevel, b"", name),
        }
    }

    /// Gives each client its user's present rules. Drops one whose user is gone, or which listens to
    /// a channel that is no longer allowed.
    pub(super) fn refresh_logins(&mut self, caller: Option<ClientId>) {
        let ids: Vec<_> = self.clients.iter().map(|client| client.id).collect();
        for id in ids {
            let client = &mut self.clients[id];
            let Some(old) = user_of(&client.login) else { continue };
            match self.parts[ACL].users.get(&old.name) {
                None if *old.name == *INTERNAL_USER => {}
                Some(new) if ptr::eq(old, &**new) && client.login.is_authenticated => {}
                Some(new) if may_keep_listening(new, client) => {
                    client.login =
                        self.parts[ACL].login(new, &client.peer, client.login.is_authenticated);
                }
                _ => {
                    // The rest of its transaction, if this is one, must not run.
                    client.login =
                        Login { user: None, is_authenticated: false, clearance: Clearance::Locked };
                    self.kill_client(id, caller);
                }
            }
            self.clients[id].refresh_gates();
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
