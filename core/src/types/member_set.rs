//! The large form of a set: members packed in an [`Arena`], and a table of their ids.
//!
//! A member costs its own bytes and about seven more, with no allocation of its own. The table
//! holds the id of each member of the arena, and no other.

use fastrand::Rng;

use super::allocation::Pieces;
use super::arena::{self, Arena, Id};
use super::hasher::Hasher;
use super::table::{Slot, Table};

pub type Page = arena::Page<0>;

#[derive(Clone)]
pub struct MemberSet {
    table: Table<Id>,
    arena: Arena<0>,
    hasher: Hasher,
}

impl MemberSet {
    pub fn new(hasher: Hasher) -> Self {
        Self { table: Table::default(), arena: Arena::default(), hasher }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.table.len()
    }

    #[inline]
    pub fn heap_bytes(&self) -> usize {
        self.table.heap_bytes() + self.arena.heap_bytes()
    }

    pub fn into_pieces(self) -> impl Pieces {
        let segments = self.table.into_segments().map(|segment| segment.heap_bytes());
        segments.chain(self.arena.into_pieces())
    }

    #[inline]
    fn find(&self, member: &[u8]) -> (u64, Option<Slot>) {
        let hash = self.hasher.hash(member);
        (hash, self.table.find(hash, |&id| self.arena.member(id) == member))
    }

    #[inline]
    pub fn contains(&self, member: &[u8]) -> bool {
        self.find(member).1.is_some()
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

    /// Says whether the member is new. It needs room under [`arena::MAX_MEMBERS`].
    #[inline]
    pub fn insert(&mut self, member: &[u8]) -> bool {
        let (hash, None) = self.find(member) else { return false };
        let id = self.arena.add(member);
        self.arena.enter(id, hash, &mut self.table, &self.hasher);
        true
    }

    /// Says whether the member was there.
    pub fn remove(&mut self, member: &[u8]) -> bool {
        let (hash, Some(slot)) = self.find(member) else { return false };
        self.remove_at(slot, hash);
        true
    }

    /// Removes a random member, if there is any, after showing it to `visit`.
    pub fn pop(&mut self, rng: &mut Rng, visit: impl FnOnce(&[u8])) {
        if let Some(slot) = self.table.random(rng) {
            let member = self.arena.member(self.table[slot]);
            visit(member);
            self.remove_at(slot, self.hasher.hash(member));
        }
    }

    fn remove_at(&mut self, slot: Slot, hash: u64) {
        let id = self.table.remove(slot, hash, self.arena.rehash(&self.hasher));
        self.arena.bequeath(id, &mut self.table, &self.hasher);
        self.arena.remove(id);
    }

    /// In the order that they lie in memory.
    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        self.arena.pages().iter().flat_map(Page::members)
    }

    /// A member, with a number that no other has.
    pub fn random(&self, rng: &mut Rng) -> Option<(usize, &[u8])> {
        let id = self.table[self.table.random(rng)?];
        Some((id.index(), self.arena.member(id)))
    }

    /// See [`Table::scan`].
    pub fn scan(&self, cursor: u64, count: usize, mut visit: impl FnMut(&[u8])) -> u64 {
        let visit = |&id| visit(self.arena.member(id));
        self.table.scan(cursor, count, self.arena.rehash(&self.hasher), visit)
    }

    /// The members as they are now, on pages that they share with the set.
    pub fn lend(&mut self) -> Vec<Page> {
        self.arena.lend()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    /// Of no bytes, of a few, and on both sides of the length at which the arena boxes a member.
    fn random_member(rng: &mut Rng) -> Vec<u8> {
        let mut member = rng.u16(..1_500).to_string().into_bytes();
        member.resize([0, 4, 4, 9, 127, 128, 200][rng.usize(..7)], b'-');
        member
    }

    #[test]
    fn matches_a_plain_set_as_it_grows_and_empties() {
        let mut rng = Rng::with_seed(1);
        let (mut set, mut model) = (MemberSet::new(Hasher::new([1, 2, 3, 4])), BTreeSet::new());
        for inserts_in_ten in [8, 2, 6] {
            let (lent, lent_model) = (set.lend(), model.clone());
            for _ in 0..10_000 {
                let member = random_member(&mut rng);
                assert_eq!(set.contains(&member), model.contains(&member));
                match rng.u8(..10) {
                    draw if draw < inserts_in_ten => {
                        assert_eq!(set.insert(&member), model.insert(member));
                    }
                    9 => assert_eq!(set.remove(&member), model.remove(&member)),
                    _ => set.pop(&mut rng, |member| assert!(model.remove(member))),
                }
            }
            assert_eq!((set.len(), set.iter().count()), (model.len(), model.len()));
            assert_eq!(set.iter().map(Vec::from).collect::<BTreeSet<_>>(), model);
            let lent = lent.iter().flat_map(Page::members).map(Vec::from);
            assert_eq!(lent.collect::<BTreeSet<_>>(), lent_model);
        }
        model.iter().for_each(|member| assert!(set.remove(member)));
        assert!(set.heap_bytes() < 2_000);
    }
}
