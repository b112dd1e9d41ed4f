//! Filling a database from a snapshot, which is not a change: it passes no write gate.

use super::Db;
use super::values::Record;

#[cfg(feature = "links")]
impl super::Keyspace {
    /// An empty keyspace to load into, for [`replace_databases`](Self::replace_databases).
    pub fn blank(&mut self) -> Self {
        let mut blank = Self::new(self.databases.len(), self.hasher.clone(), self.kinds.clone());
        (blank.now_ms, blank.hashers_derived) = (self.now_ms, self.hashers_derived);
        blank.keep_census(self.census_scope);
        blank
    }

    /// To those who watch, wait or take a snapshot, it is a flush and then a write of each new key.
    pub fn replace_databases(&mut self, loaded: Self, config: &crate::config::Config) {
        for (index, database) in loaded.databases.into_iter().enumerate() {
            self.db(index, config).replace_with(database);
        }
        self.hashers_derived = self.hashers_derived.max(loaded.hashers_derived);
    }
}

impl Db<'_> {
    /// Adds a record as it is. False if its key is taken.
    #[inline]
    pub fn load(&mut self, record: Record) -> bool {
        let is_new = self.database().find(record.key()).is_none();
        if is_new {
            self.insert(record);
            self.space.feed.note_reset(self.index);
        }
        is_new
    }
}
