//! Messages that a command causes for other clients: publications, keyspace events, invalidations.
//!
//! Like a reply, a push must not leave before the log has the writes that it may tell of. Within a
//! transaction or a script those may be yet to come, and a script may be undone. So the place of
//! each client's first push is noted, until the unit ends.

use super::client::Client;
use super::{ClientId, Engine};
use crate::resp::Mark;

#[derive(Default)]
pub struct Pushes {
    noted: Vec<Place>,
    /// A client is noted once in each round. A unit begins one, and so does each of its scripts.
    round: u64,
    /// A transaction or a script is running.
    pub are_collected: bool,
}

struct Place {
    id: ClientId,
    /// Among all the bytes that the client has ever been given.
    start: u64,
    round: u64,
}

/// A moment within a unit, to go back to.
pub struct Savepoint {
    round: u64,
    /// Of the running client's own pushes, which wait for the end of its reply.
    deferred_end: Mark,
}

impl Pushes {
    /// To be called before the client is given a push, while [`Engine::notes_pushes`].
    #[inline]
    pub fn note(&mut self, client: &mut Client) {
        let round = self.round + 1;
        if std::mem::replace(&mut client.pending.push_round, round) != round {
            self.noted.push(Place { id: client.id, start: client.output_end(), round });
        }
    }

    /// Lets go of the pushes so far, which the host is about to send.
    pub fn forget(&mut self) {
        self.noted.clear();
        self.round += 1;
    }
}

impl Engine {
    /// To be called when a transaction or a script begins.
    #[inline]
    pub(crate) fn collect_pushes(&mut self) -> Savepoint {
        self.pushes.are_collected = true;
        self.pushes.round += 1;
        Savepoint { round: self.pushes.round, deferred_end: self.pubsub.deferred_end() }
    }

    #[inline]
    pub(crate) fn notes_pushes(&self) -> bool {
        self.pushes.are_collected || self.has_unsecured_effects()
    }

    /// Holds the pushes that have been noted, unless their unit goes on.
    #[inline]
    pub(crate) fn settle_pushes(&mut self) {
        if !self.pushes.noted.is_empty() && !self.pushes.are_collected {
            self.hold_pushes();
        }
    }

    #[inline(never)]
    fn hold_pushes(&mut self) {
        for at in 0..self.pushes.noted.len() {
            let Place { id, start, .. } = self.pushes.noted[at];
            if self.clients.get(id).is_some_and(|client| !client.is_closing) {
                self.hold_push(id, start);
            }
        }
        self.pushes.forget();
    }

    /// Gives a client RESP that is no reply.
    pub(crate) fn push(&mut self, id: ClientId, message: &[u8]) {
        if self.notes_pushes() {
            self.pushes.note(&mut self.clients[id]);
        }
        self.clients[id].reply.raw(message);
        self.settle_pushes();
    }

    /// Takes back the pushes since then, as far as they have not left.
    pub(crate) fn withdraw_pushes(&mut self, since: Savepoint) {
        self.pubsub.withdraw_deferred(since.deferred_end);
        while let Some(place) = self.pushes.noted.pop_if(|place| place.round > since.round) {
            if let Some(client) = self.clients.get_mut(place.id).filter(|it| !it.is_closing) {
                client.withdraw_output(place.start);
            }
        }
        self.pushes.round += 1;
    }
}
