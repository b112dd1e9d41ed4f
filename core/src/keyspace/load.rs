//! Filling a database from a snapshot, which is not a change: it passes no write gate.

use super::Db;
use super::values::Record;
use crate::types::record::ACCESS_MASK;

impl Db<'_> {
    /// Adds a record as it is. False if its key is taken.
    #[inline]
    pub fn load(&mut self, record: Record) -> bool {
        let is_new = self.database().find(record.key()).is_none();
        if is_new {
            self.database_mut().insert(record);
        }
        is_new
    }

    /// The access stamp of a key that was last used so long ago, or as long ago as a stamp tells.
    #[inline]
    pub fn stamp_for_idle(&self, seconds: u64) -> u32 {
        self.access_stamp().wrapping_sub(seconds.min(ACCESS_MASK.into()) as u32) & ACCESS_MASK
    }
}
