//! From a text to the position of whatever has it, in some list of the caller's.
//!
//! A slot holds a position and 32 bits of the hash, so the table grows without reading any text.

use ahash::RandomState;
use hashbrown::HashTable;

pub struct Lookup {
    table: HashTable<Slot>,
    hasher: RandomState,
}

struct Slot {
    hash: u32,
    position: u32,
}

/// The table reads both ends of a hash.
#[inline]
fn widened(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Lookup {
    pub fn new(hasher: &RandomState) -> Self {
        Self { table: HashTable::new(), hasher: hasher.clone() }
    }

    #[inline]
    fn hash(&self, text: &[u8]) -> u32 {
        self.hasher.hash_one(text) as u32
    }

    #[inline]
    pub fn get<'a>(&self, text: &[u8], text_at: impl Fn(u32) -> &'a [u8]) -> Option<u32> {
        let hash = self.hash(text);
        let is_it = |slot: &Slot| slot.hash == hash && text_at(slot.position) == text;
        self.table.find(widened(hash), is_it).map(|slot| slot.position)
    }

    /// The text must be new.
    pub fn insert(&mut self, text: &[u8], position: u32) {
        let hash = self.hash(text);
        self.table.insert_unique(widened(hash), Slot { hash, position }, |it| widened(it.hash));
    }

    pub fn remove(&mut self, text: &[u8], position: u32) {
        let found = self.table.find_entry(widened(self.hash(text)), |it| it.position == position);
        if let Ok(entry) = found {
            entry.remove();
        }
        if self.table.len() < self.table.num_buckets() / 8 {
            self.table.shrink_to_fit(|slot| widened(slot.hash));
        }
    }

    pub fn move_all(&mut self, change: impl Fn(u32) -> u32) {
        self.table.iter_mut().for_each(|slot| slot.position = change(slot.position));
    }

    pub fn heap_bytes(&self) -> usize {
        self.table.allocation_size()
    }
}
