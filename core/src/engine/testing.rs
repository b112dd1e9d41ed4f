//! The effects log with no storage to read it, for tests. No host is built with this.

use super::Engine;
use crate::keyspace::Reader;

impl Engine {
    /// Turns the effects log on or off. It is off at first, and then costs nothing.
    pub fn record_effects(&mut self, is_on: bool) {
        self.keyspace.effects.set_on(Reader::Storage, is_on);
    }

    /// Every change so far, as RESP commands that give the same data whenever they are fed to a
    /// [`Peer::replay`](super::Peer::replay) client, or to Redis.
    pub fn effects(&self) -> &[u8] {
        self.keyspace.effects.stored.pending()
    }

    /// Drops the first `count` bytes of [`Engine::effects`].
    pub fn consume_effects(&mut self, count: usize) {
        self.keyspace.effects.stored.consume(count);
    }
}
