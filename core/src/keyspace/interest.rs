//! The keys that clients watch or are blocked on.
//!
//! A watched key has a version, which each change raises: EXEC compares it with what WATCH saw. A
//! changed key that has waiters joins the `ready` queue, once. A key is listed here only while
//! somebody watches it or waits for it, so with neither a write pays one comparison.

use std::collections::VecDeque;

use crate::types::hasher::{Hasher, SeededMap};

#[derive(Default)]
struct Interest {
    watchers: usize,
    version: u64,
    is_awaited: bool,
    is_ready: bool,
}

pub struct Interests {
    by_db: Vec<SeededMap<Box<[u8]>, Interest>>,
    ready: VecDeque<(usize, Box<[u8]>)>,
}

impl Interest {
    fn touch(&mut self, db: usize, key: &[u8], ready: &mut VecDeque<(usize, Box<[u8]>)>) {
        self.version += 1;
        self.wake(db, key, ready);
    }

    fn wake(&mut self, db: usize, key: &[u8], ready: &mut VecDeque<(usize, Box<[u8]>)>) {
        if self.is_awaited && !self.is_ready {
            self.is_ready = true;
            ready.push_back((db, key.into()));
        }
    }
}

impl Interests {
    pub(super) fn new(databases: usize, hasher: &Hasher) -> Self {
        let by_db = (0..databases).map(|_| hasher.map()).collect();
        Self { by_db, ready: VecDeque::new() }
    }

    #[inline]
    pub(super) fn touch(&mut self, db: usize, key: &[u8]) {
        if !self.by_db[db].is_empty()
            && let Some(interest) = self.by_db[db].get_mut(key)
        {
            interest.touch(db, key, &mut self.ready);
        }
    }

    pub fn wake(&mut self, db: usize, key: &[u8]) {
        if let Some(interest) = self.by_db[db].get_mut(key) {
            interest.wake(db, key, &mut self.ready);
        }
    }

    pub(super) fn touch_where(&mut self, db: usize, is_changed: impl Fn(&[u8]) -> bool) {
        for (key, interest) in self.by_db[db].iter_mut().filter(|(key, _)| is_changed(key)) {
            interest.touch(db, key, &mut self.ready);
        }
    }

    pub(super) fn keys(&self, db: usize) -> Vec<Box<[u8]>> {
        self.by_db[db].keys().cloned().collect()
    }

    fn update<R>(&mut self, db: usize, key: &[u8], change: impl FnOnce(&mut Interest) -> R) -> R {
        let interest = self.by_db[db].entry(key.into()).or_default();
        let result = change(interest);
        if interest.watchers == 0 && !interest.is_awaited {
            self.by_db[db].remove(key);
        }
        result
    }

    /// Adds a watcher and returns the key's version.
    pub fn watch(&mut self, db: usize, key: &[u8]) -> u64 {
        self.update(db, key, |interest| {
            interest.watchers += 1;
            interest.version
        })
    }

    pub fn unwatch(&mut self, db: usize, key: &[u8]) {
        self.update(db, key, |interest| interest.watchers -= 1);
    }

    /// The version of a watched key.
    pub fn version(&self, db: usize, key: &[u8]) -> u64 {
        self.by_db[db][key].version
    }

    pub fn watched_keys(&self) -> usize {
        self.by_db.iter().flat_map(|keys| keys.values()).filter(|key| key.watchers > 0).count()
    }

    pub fn set_awaited(&mut self, db: usize, key: &[u8], is_awaited: bool) {
        self.update(db, key, |interest| interest.is_awaited = is_awaited);
    }

    #[inline]
    pub fn has_ready(&self) -> bool {
        !self.ready.is_empty()
    }

    pub fn next_ready(&mut self) -> Option<(usize, Box<[u8]>)> {
        let (db, key) = self.ready.pop_front()?;
        if let Some(interest) = self.by_db[db].get_mut(&key) {
            interest.is_ready = false;
        }
        Some((db, key))
    }
}
