//! What a cluster's node needs of the engine: ending what belongs elsewhere, and taking in what
//! other nodes publish.

use std::cell::Cell;

use super::pubsub::Topic;
use super::{ClientId, Command, Engine};
use crate::commands::Args;
use crate::keyspace::slots::Slot;

impl Engine {
    /// There if the running script must keep to one slot: the one that it has used so far.
    pub(crate) fn slot_of_script(&self) -> Option<&Cell<Option<Slot>>> {
        self.script.sole_slot.as_ref()
    }

    pub(crate) fn blocked_requests(
        &self,
    ) -> impl Iterator<Item = (ClientId, &Command, Vec<&[u8]>)> {
        let clients = self.clients.iter().take_while(|_| self.blocked.key_count() > 0);
        clients.filter_map(|client| {
            let (command, args) = client.parked.as_ref()?.request();
            Some((client.id, command, args))
        })
    }

    /// Gives this node's subscribers what has been published on another.
    pub(crate) fn deliver(&mut self, is_for_shard: bool, channel: &[u8], payload: &[u8]) {
        let topic = if is_for_shard { Topic::Shard } else { Topic::Channel };
        self.publish(None, topic, channel, payload);
    }

    /// Unsubscribes everybody from some shard channels, and tells them as if they had asked.
    pub(crate) fn end_shard_subscriptions(&mut self, is_ended: impl Fn(&[u8]) -> bool) {
        let channels = self.pubsub.listeners(Topic::Shard).iter();
        let ended = channels.filter(|(channel, _)| is_ended(channel));
        let ended: Vec<_> = ended.map(|(channel, ids)| (channel.clone(), ids.clone())).collect();
        for (channel, id) in
            ended.iter().flat_map(|(name, ids)| ids.iter().map(move |&id| (name, id)))
        {
            self.unsubscribe(id, Topic::Shard, channel);
            super::pubsub_commands::confirm(
                &mut self.clients[id],
                Topic::Shard,
                "sunsubscribe",
                Some(channel),
            );
            self.announce_output(id);
        }
    }

    /// Deletes keys that another server has now, as part of the open unit.
    pub(crate) fn delete_moved_keys(&mut self, db: usize, keys: &[Box<[u8]>]) {
        let mut db = self.keyspace.db(db, &self.config);
        let deleted = keys.iter().map(|key| &**key).filter(|key| db.delete(key));
        let effect: Vec<_> = [&b"DEL"[..]].into_iter().chain(deleted).collect();
        if effect.len() > 1 {
            db.log(&effect);
        }
    }

    /// As [`Engine::delete_moved_keys`], but with no notification, and whether or not they are due.
    pub(crate) fn discard_keys(&mut self, keys: &[Box<[u8]>]) {
        self.keyspace.is_replaying = true;
        let mut db = self.keyspace.db(0, &self.config);
        let discarded = keys.iter().map(|key| &**key).filter(|key| db.discard(key).is_some());
        let effect: Vec<_> = [&b"DEL"[..]].into_iter().chain(discarded).collect();
        if effect.len() > 1 {
            db.log(&effect);
        }
        self.keyspace.is_replaying = false;
    }

    /// Does what FLUSHDB would, as part of the open unit.
    pub(crate) fn empty_first_database(&mut self) {
        let command: Args = &[b"FLUSHDB"];
        let mut db = self.keyspace.db(0, &self.config);
        db.flush();
        db.log(command);
        self.note_if_flush(0, command[0]);
    }
}
