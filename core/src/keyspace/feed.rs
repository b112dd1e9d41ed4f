//! The feed of changed keys, for whatever keeps something that is derived from the data.
//!
//! The write gate names each key that is written, deleted, expired or evicted. What passes the gate
//! by, as a load, a flush, a swap or a full sync does, resets its whole database instead. The feed
//! has no values: a reader looks at the key as it is by then.
//!
//! Each reader has a queue of its own, which grows until it is taken, so take it after each command
//! and in each turn of background work. With no reader, a write pays one branch.

use std::mem;

/// What has changed since a reader last looked. The resets come before the keys.
#[derive(Debug, Default, PartialEq)]
pub struct Changes {
    /// The databases in which any key may have changed, each once.
    pub resets: Vec<usize>,
    /// With their databases, in order, and as often as they changed. None is in a database that was
    /// reset, since a reader has to go through all of that one anyway.
    pub keys: Vec<(usize, Box<[u8]>)>,
    /// A script was undone. What that changed back is listed as usual, but whatever the reader wrote
    /// to the script's client meanwhile has been taken back too.
    pub has_undo: bool,
}

impl Changes {
    fn is_empty(&self) -> bool {
        self.resets.is_empty() && self.keys.is_empty() && !self.has_undo
    }
}

/// A place in the feed, until it is given to [`ChangeFeed::unsubscribe`].
pub struct Subscription(u64);

#[derive(Default)]
pub struct ChangeFeed {
    queues: Vec<(u64, Changes)>,
    subscriptions_made: u64,
}

impl ChangeFeed {
    /// The reader hears of what changes from now on.
    pub fn subscribe(&mut self) -> Subscription {
        self.subscriptions_made += 1;
        self.queues.push((self.subscriptions_made, Changes::default()));
        Subscription(self.subscriptions_made)
    }

    pub fn unsubscribe(&mut self, reader: Subscription) {
        self.queues.remove(self.position(&reader));
    }

    #[inline(always)]
    pub fn has_readers(&self) -> bool {
        !self.queues.is_empty()
    }

    pub fn has_changes(&self, reader: &Subscription) -> bool {
        !self.queues[self.position(reader)].1.is_empty()
    }

    pub fn take(&mut self, reader: &Subscription) -> Changes {
        let at = self.position(reader);
        mem::take(&mut self.queues[at].1)
    }

    fn position(&self, reader: &Subscription) -> usize {
        let at = self.queues.iter().position(|(number, _)| *number == reader.0);
        at.expect("a subscription is of this feed")
    }

    #[inline]
    pub(super) fn note_key(&mut self, db: usize, key: &[u8]) {
        if self.has_readers() {
            self.queue_key(db, key);
        }
    }

    #[cold]
    fn queue_key(&mut self, db: usize, key: &[u8]) {
        for changes in self.without_reset_of(db) {
            changes.keys.push((db, key.into()));
        }
    }

    #[inline]
    pub(super) fn note_reset(&mut self, db: usize) {
        for changes in self.without_reset_of(db) {
            changes.keys.retain(|(of, _)| *of != db);
            changes.resets.push(db);
        }
    }

    pub(super) fn note_undo(&mut self) {
        self.queues.iter_mut().for_each(|(_, changes)| changes.has_undo = true);
    }

    #[inline]
    fn without_reset_of(&mut self, db: usize) -> impl Iterator<Item = &mut Changes> {
        let all = self.queues.iter_mut().map(|(_, changes)| changes);
        all.filter(move |changes| !changes.resets.contains(&db))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;
    use crate::keyspace::values::string;
    use crate::keyspace::{Keyspace, Ttl};
    use crate::types::hasher::Hasher;

    fn watched() -> (Keyspace, Config, Subscription) {
        let mut space = Keyspace::new(3, Hasher::new([1, 2, 3, 4]), Vec::new());
        let reader = space.feed.subscribe();
        (space, Config::default(), reader)
    }

    fn set(space: &mut Keyspace, db: usize, key: &str) {
        space.db(db, &Config::default()).put_string(key.as_bytes(), b"v", Ttl::At(100));
    }

    fn changes(resets: &[usize], keys: &[(usize, &str)]) -> Changes {
        let keys = keys.iter().map(|(db, key)| (*db, key.as_bytes().into())).collect();
        Changes { resets: resets.into(), keys, has_undo: false }
    }

    #[test]
    fn each_reader_hears_of_every_change_once() {
        let (mut space, config, first) = watched();
        set(&mut space, 0, "a");
        let second = space.feed.subscribe();
        set(&mut space, 2, "b");
        assert_eq!(space.feed.take(&first), changes(&[], &[(0, "a"), (2, "b")]));
        assert!(space.db(0, &config).read_record(b"a").is_some());
        assert!(!space.feed.has_changes(&first) && space.feed.has_changes(&second));

        space.feed.unsubscribe(first);
        space.db(0, &config).delete(b"a");
        space.now_ms = 200;
        assert!(space.db(2, &config).read_record(b"b").is_none());
        assert_eq!(space.feed.take(&second), changes(&[], &[(2, "b"), (0, "a"), (2, "b")]));
        space.feed.unsubscribe(second);
        assert!(space.feed.queues.is_empty());
    }

    #[test]
    fn what_passes_the_gate_by_resets_its_database() {
        let (mut space, config, reader) = watched();
        set(&mut space, 0, "kept");
        set(&mut space, 1, "before");
        space.db(1, &config).flush();
        set(&mut space, 1, "after");
        assert_eq!(space.feed.take(&reader), changes(&[1], &[(0, "kept")]));

        space.db(0, &config).swap_with(2);
        assert_eq!(space.feed.take(&reader), changes(&[0, 2], &[]));

        for key in [b"a", b"b"] {
            assert!(space.db(1, &config).load(string::record(key, b"v", None)));
        }
        assert_eq!(space.feed.take(&reader), changes(&[1], &[]));
    }

    #[cfg(feature = "links")]
    #[test]
    fn a_full_sync_resets_every_database_once_it_is_whole() {
        let (mut space, config, reader) = watched();
        let mut loaded = space.blank();
        assert!(loaded.db(1, &config).load(string::record(b"a", b"v", None)));
        assert!(!space.feed.has_changes(&reader));
        space.replace_databases(loaded, &config);
        assert_eq!(space.feed.take(&reader), changes(&[0, 1, 2], &[]));
    }

    #[test]
    fn undoing_a_script_names_its_keys_again() {
        let (mut space, config, reader) = watched();
        space.open_journal();
        set(&mut space, 1, "a");
        space.feed.take(&reader);
        space.undo_changes(&config);
        let expected = Changes { has_undo: true, ..changes(&[], &[(1, "a")]) };
        assert_eq!(space.feed.take(&reader), expected);
    }
}
