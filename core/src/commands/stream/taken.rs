//! Making entries new to their group again, after a blocking read.

use super::effects::{log_ids, log_progress};
use crate::commands::Outcome;
use crate::keyspace::Db;
use crate::keyspace::values::stream::StreamMut;
use crate::types::stream::{Group, Progress, StreamId};

pub struct TakenEntries {
    pub key: Box<[u8]>,
    pub(super) group: Box<[u8]>,
    pub(super) consumer: Box<[u8]>,
    pub(super) before: Progress,
    pub(super) after: Progress,
    /// How many of them became pending.
    pub(super) pending: usize,
}

impl TakenEntries {
    /// A group has one place, so once it has gone further, or anybody has claimed or acknowledged
    /// one of them, they stay pending instead. Fails if the key has another type by now.
    pub fn put_back(&self, db: &mut Db) -> Outcome {
        let Some(mut stream) = db.edit::<StreamMut>(&self.key)? else { return Ok(()) };
        let group = stream.get().groups.get(&self.group);
        let Some(ids) = group.and_then(|group| self.untouched(group)) else { return Ok(()) };
        stream.update_group(&self.group, |group, _| {
            ids.iter().for_each(|&id| _ = group.acknowledge(id));
            group.progress = self.before;
        });
        log_ids(&mut stream, &[b"XACK", &self.key, &self.group], ids, &[]);
        log_progress(&mut stream, &[b"XGROUP", b"SETID", &self.key, &self.group], self.before, &[]);
        stream.announce("xgroup-setid");
        stream.entry.wake_waiters();
        Ok(())
    }

    /// Their pending IDs, if the group is as the read left it.
    fn untouched(&self, group: &Group) -> Option<Vec<StreamId>> {
        let consumer = group.consumer_id(&self.consumer)?;
        let read = self.before.last_delivered.next()?..=self.after.last_delivered;
        let own = group
            .pending()
            .range(read)
            .filter(|(_, it)| it.consumer == Some(consumer) && it.count == 1);
        let ids: Vec<_> = own.map(|(id, _)| *id).collect();
        (group.progress == self.after && ids.len() == self.pending).then_some(ids)
    }
}
