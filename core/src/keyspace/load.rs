//! Filling a database from a snapshot, which is not a change: it passes no write gate.

use super::Db;
use super::values::Record;

impl Db<'_> {
    /// Adds a record as it is. False if its key is taken.
    #[inline]
    pub fn load(&mut self, record: Record) -> bool {
        let is_new = self.database().find(record.key()).is_none();
        if is_new {
            self.insert(record);
        }
        is_new
    }
}
