//! The indexes and their aliases, by name and by the prefixes of their keys.
//!
//! An index changes only through [`Catalog::change`], which keeps the total of their memory and the
//! list of those that are sweeping.

use std::collections::{BTreeMap, BTreeSet};

use ruddle_search::index::{Analysis, Definition, Index};
use ruddle_search::schema::Name;
use ruddle_search::spelling::Dictionaries;
use slab::Slab;

use super::records::Stored;
use crate::keyspace::values::Record;
use crate::types::hasher::Hasher;

/// It holds until its index is dropped, and may then go to another.
pub type IndexId = usize;

pub struct Listed {
    pub name: Name,
    pub index: Index,
    pub uses: u64,
    /// Whether a query has used each.
    pub dialects: [bool; 4],
    /// On the monotonic clock.
    pub last_use_ms: u64,
}

/// All that a catalog can be made again from.
#[derive(Clone, Default)]
pub struct Definitions {
    pub indexes: Vec<(Name, Definition)>,
    /// Each with the name of its index.
    pub aliases: Vec<(Name, Name)>,
    pub dictionaries: Dictionaries,
}

/// One pass over the keys that exist, which serves every index that was waiting when it began.
#[derive(Default)]
pub struct Scan {
    pub cursor: u64,
    pub keys_seen: usize,
    pub running: BTreeSet<IndexId>,
    pub waiting: BTreeSet<IndexId>,
}

pub struct Catalog {
    indexes: Slab<Listed>,
    names: BTreeMap<Name, IndexId>,
    pub aliases: BTreeMap<Name, IndexId>,
    pub dictionaries: Dictionaries,
    /// By the prefix's length first, so that a key is looked up once for each length that is in use.
    prefixes: BTreeMap<usize, BTreeMap<Name, Vec<IndexId>>>,
    pub scan: Scan,
    pub sweeping: BTreeSet<IndexId>,
    /// No temporary index has been idle for long enough before this.
    pub first_idle_ms: Option<u64>,
    /// How many vectors have ever been linked into a graph by a search.
    pub insertions: u64,
    analysis: Analysis,
    hasher: Hasher,
    made: u64,
    bytes: usize,
}

impl Scan {
    pub fn is_due(&self) -> bool {
        !self.running.is_empty() || !self.waiting.is_empty()
    }

    pub fn is_due_for(&self, id: IndexId) -> bool {
        self.running.contains(&id) || self.waiting.contains(&id)
    }
}

impl Listed {
    /// When a temporary index is to go, unless it is used before.
    pub fn idle_deadline_ms(&self) -> Option<u64> {
        Some(
            self.last_use_ms.saturating_add(self.index.schema().idle_seconds?.saturating_mul(1000)),
        )
    }
}

impl std::ops::Index<IndexId> for Catalog {
    type Output = Listed;

    fn index(&self, id: IndexId) -> &Listed {
        &self.indexes[id]
    }
}

impl Catalog {
    pub fn new(seed: u128) -> Self {
        Self {
            indexes: Slab::new(),
            names: BTreeMap::new(),
            aliases: BTreeMap::new(),
            dictionaries: Dictionaries::default(),
            prefixes: BTreeMap::new(),
            scan: Scan::default(),
            sweeping: BTreeSet::new(),
            first_idle_ms: None,
            insertions: 0,
            analysis: Analysis::default(),
            hasher: Hasher::new([seed as u64, (seed >> 64) as u64, 0, 0]),
            made: 0,
            bytes: 0,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.indexes.is_empty()
    }

    pub fn heap_bytes(&self) -> usize {
        self.bytes + self.dictionaries.heap_bytes()
    }

    /// In the order of their names.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = IndexId> {
        self.names.values().copied()
    }

    /// Not by an alias.
    pub fn named(&self, name: &[u8]) -> Option<IndexId> {
        self.names.get(name).copied()
    }

    pub fn find(&self, name_or_alias: &[u8]) -> Option<IndexId> {
        self.named(name_or_alias).or_else(|| self.aliases.get(name_or_alias).copied())
    }

    pub fn definitions(&self) -> Definitions {
        let of = |id: IndexId| (self[id].name.clone(), self[id].index.definition().clone());
        let alias = |(alias, &id): (&Name, &IndexId)| (alias.clone(), self[id].name.clone());
        Definitions {
            indexes: self.ids().map(of).collect(),
            aliases: self.aliases.iter().map(alias).collect(),
            dictionaries: self.dictionaries.clone(),
        }
    }

    /// The name must be new. The index is empty, and no scan is asked for.
    pub fn add(&mut self, name: &[u8], definition: Definition, now_ms: u64) -> IndexId {
        self.made += 1;
        let (hasher, id) = (self.hasher.derive(self.made), self.indexes.vacant_key());
        for prefix in &definition.schema.prefixes {
            let same_length = self.prefixes.entry(prefix.len()).or_default();
            same_length.entry(prefix.clone()).or_default().push(id);
        }
        let mut index = Index::new(definition, [0, 1, 2, 3].map(|lane| hasher.hash(&[lane])));
        index.analysis = self.analysis;
        self.bytes += index.heap_bytes();
        self.names.insert(name.into(), id);
        let name = name.into();
        let listed = Listed { name, index, uses: 0, dialects: [false; 4], last_use_ms: now_ms };
        self.first_idle_ms = self.first_idle_ms.into_iter().chain(listed.idle_deadline_ms()).min();
        self.indexes.insert(listed)
    }

    pub fn remove(&mut self, id: IndexId) -> Index {
        let Listed { name, index, .. } = self.indexes.remove(id);
        self.names.remove(&name);
        self.aliases.retain(|_, target| *target != id);
        for prefix in &index.schema().prefixes {
            let Some(same_length) = self.prefixes.get_mut(&prefix.len()) else { continue };
            same_length.entry(prefix.clone()).or_default().retain(|&other| other != id);
            if same_length[prefix].is_empty() {
                same_length.remove(prefix);
            }
        }
        self.prefixes.retain(|_, same_length| !same_length.is_empty());
        for ids in [&mut self.scan.running, &mut self.scan.waiting, &mut self.sweeping] {
            ids.remove(&id);
        }
        self.bytes -= index.heap_bytes();
        index
    }

    pub fn change<R>(&mut self, id: IndexId, change: impl FnOnce(&mut Index) -> R) -> R {
        let index = &mut self.indexes[id].index;
        let (bytes, was_sweeping) = (index.heap_bytes(), index.is_sweeping());
        let result = change(index);
        self.insertions += index.take_insertions();
        self.bytes = self.bytes - bytes + index.heap_bytes();
        match (was_sweeping, index.is_sweeping()) {
            (false, true) => _ = self.sweeping.insert(id),
            (true, false) => _ = self.sweeping.remove(&id),
            _ => {}
        }
        result
    }

    pub fn note_use(&mut self, id: IndexId, now_ms: u64) {
        let listed = &mut self.indexes[id];
        (listed.uses, listed.last_use_ms) = (listed.uses + 1, now_ms);
    }

    pub fn restart_idle_times(&mut self, now_ms: u64) {
        self.indexes.iter_mut().for_each(|(_, listed)| listed.last_use_ms = now_ms);
    }

    pub fn note_dialect(&mut self, id: IndexId, dialect: u8) {
        self.indexes[id].dialects[usize::from(dialect) - 1] = true;
    }

    /// It holds for what is indexed from now on.
    pub fn set_analysis(&mut self, analysis: Analysis) {
        self.analysis = analysis;
        self.indexes.iter_mut().for_each(|(_, listed)| listed.index.analysis = analysis);
    }

    /// The indexes that have a prefix of a key, each once.
    pub fn covering(&self, key: &[u8], ids: &mut Vec<IndexId>) {
        ids.clear();
        for (&len, same_length) in self.prefixes.range(..=key.len()) {
            ids.extend(same_length.get(&key[..len]).into_iter().flatten());
        }
        ids.sort_unstable();
        ids.dedup();
    }

    /// Brings one key of an index up to date. What expired before `cutoff_ms` is left out.
    pub fn update(&mut self, id: IndexId, key: &[u8], record: Option<&Record>, cutoff_ms: u64) {
        self.change(id, |index| {
            match record.and_then(|it| Some((it, Stored::of(it, cutoff_ms)?))) {
                Some((record, stored)) => {
                    index.put(key, stored.document(), stored.deadline_ms(record))
                }
                None => index.remove(key),
            }
        });
    }

    /// As [`Catalog::update`], for a write, which keeps a temporary index alive.
    pub fn follow(&mut self, id: IndexId, key: &[u8], record: Option<&Record>, now_ms: u64) {
        self.indexes[id].last_use_ms = now_ms;
        self.update(id, key, record, 0);
    }
}
