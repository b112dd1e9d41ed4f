//! Members in order of score, and of their bytes where scores are equal. No score is NaN.
//!
//! [`Small`] is one packed buffer. [`Indexed`] has three parts, joined by 32-bit ids:
//!
//! ```text
//! table    hash of a member → id
//! arena    id → score, member
//! tree     rank ⇄ (score, id)
//! ```
//!
//! The score is stored twice, so that finding a member's score never enters the tree, and a
//! descent of the tree leaves it only to break a tie.

mod small;
#[cfg(test)]
mod tests;
mod tree;

use std::ops::Range;

pub use small::{Small, SmallIter};
use tree::{Key, Tree};

use super::allocation::Pieces;
pub use super::arena::MAX_MEMBERS;
use super::arena::{self, Id, SCORE_BYTES};
use super::hasher::Hasher;
use super::table::{Slot, Table};
use super::versioned::Versioned;
use super::versioned::named::Named;

type Arena = arena::Arena<SCORE_BYTES>;

/// A member and its score.
pub type Scored<'a> = (&'a [u8], f64);

/// Whether `left` has the lower rank.
#[inline]
pub fn precedes(left: Scored, right: Scored) -> bool {
    if left.1 == right.1 { left.0 < right.0 } else { left.1 < right.1 }
}

#[derive(Clone)]
pub struct Indexed {
    table: Table<Id>,
    arena: Arena,
    tree: Tree,
    hasher: Hasher,
}

/// Where a member is or would go, until the set next changes.
#[derive(Clone, Copy)]
pub struct Lookup {
    hash: u64,
    found: Option<(Slot, Key)>,
}

impl Lookup {
    #[inline]
    pub fn score(self) -> Option<f64> {
        self.found.map(|(_, key)| key.score)
    }
}

impl Indexed {
    pub fn new(hasher: Hasher) -> Self {
        Self { table: Table::default(), arena: Arena::default(), tree: Tree::default(), hasher }
    }

    pub fn into_pieces(self) -> impl Pieces {
        let segments = self.table.into_segments().map(|segment| segment.heap_bytes());
        segments.chain(self.arena.into_pieces()).chain(self.tree.into_pieces())
    }

    /// `members` are all different.
    pub fn from_members<'a>(members: impl Iterator<Item = Scored<'a>>, hasher: Hasher) -> Self {
        let mut set = Self::new(hasher);
        for (member, score) in members {
            set.put(Lookup { hash: set.hasher.hash(member), found: None }, member, score);
        }
        set
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.table.len()
    }

    pub fn heap_bytes(&self) -> usize {
        self.table.heap_bytes() + self.arena.heap_bytes() + self.tree.heap_bytes()
    }

    #[inline]
    pub fn look_up(&self, member: &[u8]) -> Lookup {
        let hash = self.hasher.hash(member);
        let slot = self.table.find(hash, |&id| self.arena.member(id) == member);
        let key = |id| Key { score: self.arena.score(id), id };
        Lookup { hash, found: slot.map(|slot| (slot, key(self.table[slot]))) }
    }

    /// Starts loading the bucket of `member`, and returns its hash.
    #[inline]
    pub fn prefetch_bucket(&self, member: &[u8]) -> u64 {
        let hash = self.hasher.hash(member);
        self.table.prefetch_bucket(hash);
        hash
    }

    #[inline]
    pub fn prefetch_member(&self, hash: u64) {
        self.arena.prefetch(&self.table, hash);
    }

    /// A member's rank and score.
    #[inline]
    pub fn rank(&self, member: &[u8]) -> Option<(usize, f64)> {
        let (_, key) = self.look_up(member).found?;
        Some((self.tree.partition_point(up_to(&self.arena, key)) - 1, key.score))
    }

    /// How many members in a row, from the first, pass a test of their scores.
    #[inline]
    pub fn count_by_score(&self, is_before: impl Fn(f64) -> bool) -> usize {
        self.tree.partition_point(|key| is_before(key.score))
    }

    /// As [`Indexed::count_by_score`], with a test of their bytes.
    pub fn count_by_member(&self, is_before: impl Fn(&[u8]) -> bool) -> usize {
        self.tree.partition_point(|key| is_before(self.arena.member(key.id)))
    }

    /// The members with these ranks, which must exist.
    #[inline]
    pub fn range(&self, ranks: Range<usize>) -> IndexedIter<'_> {
        IndexedIter { arena: &self.arena, keys: self.tree.range(ranks) }
    }

    /// In order of hash.
    pub fn scattered(&self) -> impl Iterator<Item = Scored<'_>> {
        self.table.iter().map(|&id| (self.arena.member(id), self.arena.score(id)))
    }

    /// See [`Table::scan`].
    pub fn scan<'a>(&'a self, cursor: u64, count: usize, mut visit: impl FnMut(Scored<'a>)) -> u64 {
        let Self { table, arena, hasher, .. } = self;
        let visit = |&id| visit((arena.member(id), arena.score(id)));
        table.scan(cursor, count, arena.rehash(hasher), visit)
    }

    /// Sets the score of the member that was looked up. A new one needs room under [`MAX_MEMBERS`].
    #[inline]
    pub fn put(&mut self, lookup: Lookup, member: &[u8], score: f64) {
        let Self { table, arena, tree, hasher } = self;
        let id = if let Some((_, old)) = lookup.found {
            tree.remove(up_to(arena, old));
            arena.set_score(old.id, score);
            old.id
        } else {
            let id = arena.add(member);
            arena.set_score(id, score);
            arena.enter(id, lookup.hash, table, hasher);
            id
        };
        let key = Key { score, id };
        tree.insert(key, up_to(arena, key));
    }

    /// Removes the member that was looked up, if it was found.
    fn remove(&mut self, lookup: Lookup) {
        let Self { table, arena, tree, hasher } = self;
        let Some((slot, key)) = lookup.found else { return };
        tree.remove(up_to(arena, key));
        table.remove(slot, lookup.hash, arena.rehash(hasher));
        if let Some(heir) = arena.bequeath(key.id, table, hasher) {
            tree.rename(up_to(arena, Key { score: arena.score(heir), id: heir }), key.id);
        }
        arena.remove(key.id);
    }

    /// Removes the members with these ranks, which are not all. It makes no search of the tree,
    /// and instead passes once over the ids of those that stay.
    fn cut(&mut self, ranks: Range<usize>) {
        const LEAD: usize = 8;
        let Self { table, arena, tree, hasher } = self;
        let ids: Vec<_> = tree.range(ranks.clone()).map(|key| key.id).collect();
        tree.remove_range(ranks);
        for batch in ids.chunks(LEAD) {
            batch.iter().for_each(|id| arena.prefetch_slot(id));
            let mut hashes = [0; LEAD];
            for (hash, &id) in hashes.iter_mut().zip(batch) {
                *hash = hasher.hash(arena.member(id));
                table.prefetch_bucket(*hash);
            }
            for (&hash, id) in hashes.iter().zip(batch) {
                let slot = table.find(hash, |other| other == id);
                table.remove(
                    slot.expect("every member is in the table"),
                    hash,
                    arena.rehash(hasher),
                );
            }
        }
        let moves = arena.remove_all(&ids);
        table.iter_mut().for_each(|id| *id = moves.follow(*id));
        tree.rename_all(&|id| moves.follow(id));
    }
}

impl Named for Indexed {
    type Value = f64;
    type Saved = f64;

    fn element_bytes(&self) -> usize {
        self.heap_bytes() / self.len().max(1)
    }

    fn position(&self, member: &[u8]) -> Option<u64> {
        Some(self.look_up(member).found?.1.id.index() as u64)
    }

    fn scan_named(&self, cursor: u64, count: usize, mut visit: impl FnMut(&[u8], &f64)) -> u64 {
        self.arena.scan(cursor, count, |id| visit(self.arena.member(id), &self.arena.score(id)))
    }

    fn put_back(&mut self, member: &[u8], score: Option<&f64>) {
        match score {
            Some(&score) => self.put(self.look_up(member), member, score),
            None => self.remove(self.look_up(member)),
        }
    }
}

impl Versioned<Indexed> {
    /// See [`Indexed::put`].
    #[inline]
    pub fn put(&mut self, lookup: Lookup, member: &[u8], score: f64) {
        self.open_name(member, move |_| lookup.score()).put(lookup, member, score);
    }

    /// Removes the member that was looked up, if it was found.
    pub fn remove(&mut self, lookup: Lookup) {
        let Some((_, key)) = lookup.found else { return };
        self.open(move |set, undo| set.arena.save_removal(key.id, key.score, set, undo))
            .remove(lookup);
    }

    /// Removes the members with these ranks, which must exist.
    pub fn remove_range(&mut self, ranks: Range<usize>) {
        if ranks.len() > self.len() / 4 * 3 {
            // Copying the few that stay is less work than taking out the many that go.
            let kept = self.range(0..ranks.start).chain(self.range(ranks.end..self.len()));
            *self = Indexed::from_members(kept, self.hasher.clone()).into();
            return;
        }
        // A version must be told of each member that goes.
        if ranks.len() > self.len() / 32
            && let Some(set) = self.alone()
        {
            return set.cut(ranks);
        }
        for rank in ranks.rev() {
            let (member, _) = self.range(rank..rank + 1).next().expect("the rank exists");
            self.remove(self.look_up(member));
        }
    }
}

/// A test that passes `last` and every key before it.
#[inline]
fn up_to(arena: &Arena, last: Key) -> impl Fn(Key) -> bool {
    move |key| {
        if key.score == last.score {
            key.id == last.id || sorts_before(arena, key.id, last.id)
        } else {
            key.score < last.score
        }
    }
}

/// Apart, so that the comparison of scores is small enough to be inlined in a search.
#[inline(never)]
fn sorts_before(arena: &Arena, left: Id, right: Id) -> bool {
    arena.member(left) < arena.member(right)
}

pub struct IndexedIter<'a> {
    arena: &'a Arena,
    keys: tree::Iter<'a>,
}

impl<'a> Iterator for IndexedIter<'a> {
    type Item = Scored<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Scored<'a>> {
        self.keys.next().map(|key| (self.arena.member(key.id), key.score))
    }
}
