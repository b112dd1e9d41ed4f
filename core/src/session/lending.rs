//! GET for a host in the same process, which can use a value where it lies.
//!
//! Dispatch, and writing a reply only to parse it again, take longer than the lookup. So they are
//! left out whenever nobody could tell. Any doubt sends the host to the command itself.

use crate::engine::{ClientId, Engine};
use crate::keyspace::values::string::Str;

impl Engine {
    /// Does what GET would at any time up to `lag_ms` from now, but lends the value, if the key has
    /// one, and gives no output or event.
    ///
    /// `None` means that nothing was done, and that the host must run the command: it would fail or
    /// be queued, say, or somebody is watching.
    #[inline]
    pub fn lend_string(&mut self, id: ClientId, key: &[u8], lag_ms: u64) -> Option<Option<&[u8]>> {
        let get = self.table.find(b"get").filter(|_| self.would_only_reply(id, key))?;
        let (client, latest_ms) =
            (&mut self.clients[id], self.now.unix_ms().saturating_add(lag_ms));
        let value =
            self.keyspace.db(client.db, &self.config).read_quietly::<Str>(key, latest_ms)?;
        (client.last_command, client.last_active) = (Some(get), self.now);
        self.stats.commands[get.id].calls += 1;
        Some(value.map(|value| value.0))
    }

    /// Whether dispatch would run a read of `key` at once, and neither time it nor limit its reply.
    #[inline]
    fn would_only_reply(&self, id: ClientId, key: &[u8]) -> bool {
        let Some(client) = self.clients.get(id) else { return false };
        self.is_unguarded(client)
            && client.takes_requests()
            && !client.has_limits()
            && self.host.stopwatch.is_none()
            && key.len() <= self.config.max_bulk_bytes()
    }
}
