//! Watches that are kept apart from any client, for callers that take turns at one session.

use std::collections::BTreeMap;
use std::mem;

use super::{Sequel, Session};
use crate::engine::Engine;

/// Past this many under numbers, a session's oldest is ended, and so counts as changed.
pub const MAX_NUMBERED_WATCHES: usize = 100_000;

/// The version that each key had, by database and key. They stay watched until [`Watch::end`].
#[must_use]
pub struct Watch(BTreeMap<(usize, Box<[u8]>), u64>);

impl Watch {
    fn has_changed(&self, engine: &Engine) -> bool {
        self.0.iter().any(|((db, key), seen)| engine.keyspace.interests.version(*db, key) != *seen)
    }

    pub fn end(self, engine: &mut Engine) {
        for (db, key) in self.0.into_keys() {
            engine.keyspace.interests.unwatch(db, &key);
        }
    }
}

impl Session {
    /// Takes away what has been watched so far, so that another caller's EXEC does not end it.
    pub fn keep_watch(&mut self, engine: &mut Engine) -> Watch {
        let client = engine.clients.get_mut(self.id);
        Watch(client.map(|client| mem::take(&mut client.watches)).unwrap_or_default())
    }

    /// Makes the next EXEC depend on a watch too. With `None`, for a watch that has been ended or
    /// lost, that EXEC gives null.
    pub fn impose_watch(&self, engine: &mut Engine, watch: Option<&Watch>) {
        let watch = watch.filter(|watch| !watch.has_changed(engine));
        let Some(client) = engine.clients.get_mut(self.id) else { return };
        let interests = &mut engine.keyspace.interests;
        let Some(Watch(versions)) = watch else {
            // A version that no key reaches.
            if client.watches.insert((0, Box::default()), u64::MAX).is_none() {
                interests.watch(0, b"");
            }
            return;
        };
        for name in versions.keys() {
            client.watches.entry(name.clone()).or_insert_with(|| interests.watch(name.0, &name.1));
        }
    }

    /// As [`Session::start`], for a WATCH that the session then keeps under `number`. It is for a
    /// host that cannot hold a [`Watch`]. Numbers must rise.
    pub fn start_watch(&mut self, engine: &mut Engine, args: &[&[u8]], number: u64) {
        self.sequel = Some(Sequel::KeepWatch(number));
        self.start(engine, args);
    }

    /// From now on that number counts as changed, as any unknown one does.
    pub fn end_watch(&mut self, engine: &mut Engine, number: u64) {
        if let Some(watch) = self.watches.remove(&number) {
            watch.end(engine);
        }
    }

    pub(super) fn keep_watch_as(&mut self, engine: &mut Engine, number: u64) {
        let watch = self.keep_watch(engine);
        self.end_watch(engine, number);
        self.watches.insert(number, watch);
        if self.watches.len() > MAX_NUMBERED_WATCHES
            && let Some((_, oldest)) = self.watches.pop_first()
        {
            oldest.end(engine);
        }
    }

    pub(super) fn impose_watches(&self, engine: &mut Engine, numbers: &[u64]) {
        numbers.iter().for_each(|number| self.impose_watch(engine, self.watches.get(number)));
    }

    /// Those have nothing more to tell.
    pub(super) fn end_changed_watches(&mut self, engine: &mut Engine, numbers: &[u64]) {
        for number in numbers {
            if self.watches.get(number).is_some_and(|watch| watch.has_changed(engine)) {
                self.end_watch(engine, *number);
            }
        }
    }
}
