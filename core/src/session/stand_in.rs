//! Which client a call runs on, so that one which waits holds up no other.
//!
//! A stand-in is a new client with the same protocol, database and user. Where callers have threads,
//! the one that waits keeps the session, and later calls take [`Session::stand_in`]. Where there is
//! one thread, the call that waits is moved by [`Session::step_aside`], and later calls keep it.

use std::mem;

use super::{Sequel, Session};
use crate::commands::spec::{BLOCKING, WRITE};
use crate::engine::client::Client;
use crate::engine::pause::Scope;
use crate::engine::{ClientId, Command, Engine};

impl Session {
    /// A new session like that of `model`, for a call that must not tie that one up. `None` if the
    /// model has been closed.
    pub fn open_like(engine: &mut Engine, model: ClientId) -> Option<Self> {
        engine.connect_like(model).map(Self::of_client)
    }

    /// As [`Session::open_like`], but only if `args` would do the same there as on `busy` itself.
    /// Otherwise the call must wait for its turn.
    pub fn stand_in(engine: &mut Engine, busy: ClientId, args: &[&[u8]]) -> Option<Self> {
        let client = engine.clients.get(busy).filter(|client| !client.is_closing)?;
        let differs = needs_client(client, engine.table.resolve(args)) || engine.has_modes(busy);
        if differs { None } else { Self::open_like(engine, busy) }
    }

    /// Frees the session of a call that [`Session::poll`] has found to wait, and returns a new
    /// session that is in that call. With `None` the call needs this one, and later calls must wait.
    pub fn step_aside(&mut self, engine: &mut Engine) -> Option<Self> {
        match engine.is_blocked(self.id) {
            true => self.move_blocked_call(engine),
            false => self.leave_client_to_its_reply(engine),
        }
    }

    fn move_blocked_call(&mut self, engine: &mut Engine) -> Option<Self> {
        let client = engine.clients.get(self.id)?;
        let held_back = client.postponed.as_ref().and_then(|it| engine.table.resolve(&it.slices()));
        let is_transaction = matches!(self.sequel, Some(Sequel::Transaction(_)))
            || held_back.is_some_and(|command| command.name() == "exec");
        // A mode is given up only where the wait could otherwise keep back the call that ends it.
        let keeps_modes = engine.pauses.scope == Some(Scope::All) && engine.has_modes(self.id);
        if !is_transaction && (keeps_modes || needs_client(client, held_back)) {
            return None;
        }
        let mut other = Self::open_like(engine, self.id)?;
        if is_transaction {
            engine.move_transaction(self.id, other.id);
        }
        engine.move_wait(self.id, other.id);
        other.sequel = self.sequel.take();
        Some(other)
    }

    /// A command that has run cannot move, so the session goes on with a new client.
    fn leave_client_to_its_reply(&mut self, engine: &mut Engine) -> Option<Self> {
        let client = engine.clients.get(self.id)?;
        if self.sequel.is_some() || client.transaction.is_some() || !client.watches.is_empty() {
            return None;
        }
        let successor = engine.connect_like(self.id)?;
        Some(Self::of_client(mem::replace(&mut self.id, successor)))
    }
}

/// Whether a command waits for something to take away, which [`Session::give_back`] can put back.
pub fn takes_when_served(command: &Command) -> bool {
    command.spec.flags & (BLOCKING | WRITE) == BLOCKING | WRITE
}

fn needs_client(client: &Client, command: Option<&Command>) -> bool {
    client.transaction.is_some() || command.is_some_and(concerns_its_client)
}

pub fn concerns_its_client(command: &Command) -> bool {
    match command.name() {
        "auth" | "hello" | "reset" | "quit" | "select" | "monitor" => true,
        "multi" | "exec" | "discard" | "watch" | "unwatch" => true,
        "readonly" | "readwrite" | "asking" => true,
        // These are how another caller finds and ends a wait.
        "client|list" | "client|unblock" | "client|unpause" => false,
        name => name.starts_with("client|") || name.ends_with("subscribe"),
    }
}
