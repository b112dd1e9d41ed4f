//! Links: connections between servers.
//!
//! A link is a client whose input goes, as raw bytes, to the layer that owns it. The layer either
//! has the host dial it, or adopts a client that has asked to become one.

use super::{ClientId, Engine, Event, Peer};
use crate::resp::Writer;

/// Where a link leads: see [`Event::Dial`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DialTarget {
    /// A name, or an IP address without brackets.
    pub host: String,
    pub port: u16,
    pub uses_tls: bool,
}

/// What the other end is to this server, as CLIENT LIST and CLIENT KILL tell clients apart.
#[derive(Clone, Copy, PartialEq)]
pub enum LinkRole {
    Primary,
    Replica,
    /// It is no client at all, to those commands or to `maxclients`.
    Internal,
}

pub enum LinkEvent<'a> {
    Connected,
    Input(&'a [u8]),
    /// Why the connection could not be made, or was lost. `Closed` follows.
    Error(&'a str),
    /// The client is gone already.
    Closed,
}

pub type LinkOwner = fn(&mut Engine, ClientId, LinkEvent);

pub struct Link {
    pub role: LinkRole,
    owner: LinkOwner,
    /// Until the host has connected it.
    target: Option<DialTarget>,
}

impl Engine {
    /// Where to connect after an [`Event::Dial`]. `None` once the link is connected or gone.
    pub fn dial_target(&self, id: ClientId) -> Option<&DialTarget> {
        self.clients.get(id)?.link.as_ref()?.target.as_ref()
    }

    /// Says that a link is connected, with the addresses that CLIENT LIST should show. From now on
    /// the host treats it as any other connection.
    pub fn handle_connected(
        &mut self,
        id: ClientId,
        local_address: impl Into<String>,
        remote_address: impl Into<String>,
    ) {
        let Some(client) = self.clients.get_mut(id) else { return };
        if client.link.as_mut().and_then(|link| link.target.take()).is_some() {
            client.peer = Peer::remote(remote_address, local_address);
            self.tell_owner(id, LinkEvent::Connected);
        }
    }

    /// Says why a link could not be connected, or has failed, for the log. [`Engine::disconnect`]
    /// must follow. For a client that is not a link it does nothing.
    pub fn handle_link_error(&mut self, id: ClientId, cause: &str) {
        self.tell_owner(id, LinkEvent::Error(cause));
    }

    /// Nothing but `Closed` is told of a link that is closing.
    pub(crate) fn tell_owner(&mut self, id: ClientId, event: LinkEvent) {
        let client = self.clients.get(id).filter(|client| !client.is_closing);
        if let Some(link) = client.and_then(|client| client.link.as_ref()) {
            (link.owner)(self, id, event);
        }
    }

    /// For a link whose client has just been removed.
    pub(crate) fn end_link(&mut self, id: ClientId, link: &Link) {
        (link.owner)(self, id, LinkEvent::Closed);
    }

    /// Has the host connect a new link, which `maxclients` does not refuse.
    pub(crate) fn dial(
        &mut self,
        target: DialTarget,
        role: LinkRole,
        owner: LinkOwner,
    ) -> ClientId {
        let peer = Peer::remote(format!("{}:{}", target.host, target.port), "");
        let id = self.clients.add_link(peer, self.now, Link { role, owner, target: Some(target) });
        self.events.push_back(Event::Dial(id));
        id
    }

    /// Makes a link of a connection that the host has accepted for no other purpose.
    pub(crate) fn accept_link(&mut self, peer: Peer, role: LinkRole, owner: LinkOwner) -> ClientId {
        self.clients.add_link(peer, self.now, Link { role, owner, target: None })
    }

    /// Makes a link of a client. Requests that it has sent ahead are never run.
    pub(crate) fn adopt_link(&mut self, id: ClientId, role: LinkRole, owner: LinkOwner) {
        self.release(id);
        self.clients[id].link = Some(Box::new(Link { role, owner, target: None }));
    }

    #[inline]
    pub(crate) fn send(&mut self, id: ClientId, bytes: &[u8]) {
        self.send_with(id, |output| output.raw(bytes));
    }

    #[inline]
    pub(crate) fn send_with(&mut self, id: ClientId, write: impl FnOnce(&mut Writer)) {
        if let Some(client) = self.clients.get_mut(id).filter(|client| !client.is_closing) {
            write(&mut client.reply);
            client.announce_output(&mut self.events);
        }
    }

    pub(crate) fn send_command(&mut self, id: ClientId, words: &[&[u8]]) {
        let mut request = Writer::default();
        request.bulk_array(words.iter());
        self.send(id, request.pending());
    }

    /// Has the host close a link at once, whatever it has not sent.
    pub(crate) fn drop_link(&mut self, id: ClientId) {
        if let Some(client) = self.clients.get_mut(id) {
            client.discard_output();
            self.close(id);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Config, Now};

    fn echo(engine: &mut Engine, id: ClientId, event: LinkEvent) {
        match event {
            LinkEvent::Connected => engine.send_command(id, &[b"HI"]),
            LinkEvent::Input(bytes) => engine.send(id, bytes),
            LinkEvent::Error(cause) => engine.run_id = cause.into(),
            LinkEvent::Closed => engine.run_id.push_str(", closed"),
        }
    }

    #[test]
    fn a_link_is_dialled_and_its_owner_hears_all_that_happens_to_it() {
        let mut engine = Engine::new(Config::default(), 1, Now::new(0, 0));
        let target = DialTarget { host: "primary".into(), port: 7000, uses_tls: false };
        let id = engine.dial(target.clone(), LinkRole::Primary, echo);
        assert_eq!(engine.poll_event(), Some(Event::Dial(id)));
        assert_eq!(engine.dial_target(id), Some(&target));

        engine.handle_connected(id, "10.0.0.2:50000", "10.0.0.1:7000");
        engine.handle_input(id, b"PING\r\n");
        assert_eq!(engine.poll_event(), Some(Event::Output(id)));
        assert_eq!(engine.output(id), b"*1\r\n$2\r\nHI\r\nPING\r\n");

        engine.handle_link_error(id, "reset");
        engine.drop_link(id);
        assert!(engine.is_closing(id) && engine.output(id).is_empty());
        engine.disconnect(id);
        assert_eq!(engine.run_id, "reset, closed");
    }
}
