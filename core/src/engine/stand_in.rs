//! When a request may run on a client from [`Engine::connect_like`], in place of its own.

use super::client::Replies;
use super::{ClientId, Command, Engine};

impl Engine {
    /// Whether `args` would do the same on a new client like `id` as on `id` itself, so that a host
    /// need not hold it up while `id` is blocked.
    pub fn may_stand_in(&self, id: ClientId, args: &[&[u8]]) -> bool {
        let is_plain = self.clients.get(id).is_some_and(|client| {
            client.transaction.is_none() && client.replies == Replies::On && !client.is_closing
        });
        is_plain
            && !self.tracking.trackers.contains_key(&id)
            && !self.observers.untouching.contains(&id)
            && !self.table.resolve(args).is_some_and(concerns_its_client)
    }

    /// Whether the client is between MULTI and EXEC.
    pub fn is_in_transaction(&self, id: ClientId) -> bool {
        self.clients.get(id).is_some_and(|client| client.transaction.is_some())
    }
}

fn concerns_its_client(command: &Command) -> bool {
    match command.name() {
        "auth" | "hello" | "reset" | "quit" | "select" | "monitor" => true,
        "multi" | "exec" | "discard" | "watch" | "unwatch" => true,
        "readonly" | "readwrite" | "asking" | "wait" | "waitaof" => true,
        // These are how another thread finds and ends a wait.
        "client|list" | "client|unblock" | "client|unpause" => false,
        name => name.starts_with("client|") || name.ends_with("subscribe"),
    }
}
