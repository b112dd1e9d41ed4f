//! The deadlines of keys that a writable replica's own clients have changed.
//!
//! Its primary may know nothing of such a key, so the replica expires it itself. Each is listed once
//! by name and once by time. A deadline counts only if the key still has it when it comes.

use std::collections::{BTreeMap, BTreeSet};

type Name = (usize, Box<[u8]>);

#[derive(Default)]
pub struct OwnDeadlines {
    by_name: BTreeMap<Name, u64>,
    by_time: BTreeSet<(u64, Name)>,
}

impl OwnDeadlines {
    #[cold]
    pub fn note(&mut self, db: usize, key: &[u8], deadline: Option<u64>) {
        let name = (db, Box::from(key));
        if let Some(old) = self.by_name.remove(&name) {
            self.by_time.remove(&(old, name.clone()));
        }
        if let Some(deadline) = deadline {
            self.by_name.insert(name.clone(), deadline);
            self.by_time.insert((deadline, name));
        }
    }

    pub fn earliest(&self) -> Option<u64> {
        self.by_time.first().map(|(deadline, _)| *deadline)
    }

    /// Takes one that is before `now_ms`.
    pub fn pop_due(&mut self, now_ms: u64) -> Option<(u64, Name)> {
        self.earliest().filter(|&deadline| deadline < now_ms)?;
        self.by_time.pop_first().inspect(|(_, name)| _ = self.by_name.remove(name))
    }
}
