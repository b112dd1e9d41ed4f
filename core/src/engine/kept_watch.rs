//! Watches that a host keeps apart from any client, for callers that share one connection.

use super::transaction::Watches;
use super::{ClientId, Engine};

/// Keys that stay watched until this is given to [`Engine::end_watch`].
#[must_use]
pub struct KeptWatch(Watches);

impl Engine {
    /// Takes away from a client what it has watched so far.
    pub fn keep_watch(&mut self, id: ClientId) -> KeptWatch {
        let watches = self.clients.get_mut(id).map(|client| std::mem::take(&mut client.watches));
        KeptWatch(watches.unwrap_or_default())
    }

    pub fn has_changed(&self, watch: &KeptWatch) -> bool {
        watch.0.iter().any(|((db, key), seen)| self.keyspace.interests.version(*db, key) != *seen)
    }

    /// Makes a client's next EXEC depend on a watch too. With `None`, for a watch that has been
    /// ended or lost, that EXEC gives null.
    pub fn impose_watch(&mut self, id: ClientId, watch: Option<&KeptWatch>) {
        let watch = watch.filter(|watch| !self.has_changed(watch));
        let Some(client) = self.clients.get_mut(id) else { return };
        let interests = &mut self.keyspace.interests;
        let Some(KeptWatch(watches)) = watch else {
            // A version that no key reaches.
            if client.watches.insert((0, Box::default()), u64::MAX).is_none() {
                interests.watch(0, b"");
            }
            return;
        };
        for name in watches.keys() {
            client.watches.entry(name.clone()).or_insert_with(|| interests.watch(name.0, &name.1));
        }
    }

    pub fn end_watch(&mut self, watch: KeptWatch) {
        for (db, key) in watch.0.into_keys() {
            self.keyspace.interests.unwatch(db, &key);
        }
    }
}
