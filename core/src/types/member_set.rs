//! The large form of a set: members packed in an [`Arena`], and a table of their ids.
//!
//! A member costs its own bytes and about seven more, with no allocation of its own. The table
//! holds the id of each member of the arena, and no other.

use fastrand::Rng;

use super::allocation::Pieces;
use super::arena::{Arena, Id, Page};
use super::hasher::Hasher;
use super::table::{Slot, Table};
use super::versioned::Versioned;
use super::versioned::named::Named;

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

    /// Says whether the member is new. It needs room under [`MAX_MEMBERS`](super::arena::MAX_MEMBERS).
    #[inline]
    fn insert(&mut self, member: &[u8]) -> bool {
        let (hash, None) = self.find(member) else { return false };
        let id = self.arena.add(member);
        self.arena.enter(id, hash, &mut self.table, &self.hasher);
        true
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

    /// In order of hash.
    pub fn scattered(&self) -> impl Iterator<Item = &[u8]> {
        self.table.iter().map(|&id| self.arena.member(id))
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
}

impl Named for MemberSet {
    type Value = ();
    type Saved = ();

    fn element_bytes(&self) -> usize {
        self.heap_bytes() / self.len().max(1)
    }

    fn position(&self, member: &[u8]) -> Option<u64> {
        Some(self.table[self.find(member).1?].index() as u64)
    }

    fn scan_named(&self, cursor: u64, count: usize, mut visit: impl FnMut(&[u8], &())) -> u64 {
        self.arena.scan(cursor, count, |id| visit(self.arena.member(id), &()))
    }

    fn put_back(&mut self, member: &[u8], was_there: Option<&()>) {
        match (was_there, self.find(member)) {
            (Some(()), _) => _ = self.insert(member),
            (None, (hash, Some(slot))) => self.remove_at(slot, hash),
            (None, _) => {}
        }
    }
}

impl Versioned<MemberSet> {
    /// See [`MemberSet::insert`].
    #[inline]
    pub fn insert(&mut self, member: &[u8]) -> bool {
        self.open_name(member, move |set| set.contains(member).then_some(())).insert(member)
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
        self.open(move |set, undo| set.arena.save_removal(set.table[slot], (), set, undo))
            .remove_at(slot, hash);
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
        let mut set = Versioned::from(MemberSet::new(Hasher::new([1, 2, 3, 4])));
        let mut model = BTreeSet::new();
        for inserts_in_ten in [8, 2, 6] {
            let (kept, mut walked, before) = (set.version(), set.version(), model.clone());
            let mut seen = Vec::new();
            for step in 0..10_000 {
                if step % 40 == 39 {
                    walked.walk(|member, ()| seen.push(member.to_vec()));
                }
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
            while walked.walk(|member, ()| seen.push(member.to_vec())).is_some() {}
            seen.sort();
            assert!(seen.iter().eq(&before));
            assert_eq!(kept.restore().iter().map(Vec::from).collect::<BTreeSet<_>>(), before);
        }
        model.iter().for_each(|member| assert!(set.remove(member)));
        assert!(set.heap_bytes() < 2_000);
    }

    /// Removals fill their holes from the other end, on either side of the walk.
    #[test]
    fn a_walk_sees_each_member_once_however_they_move() {
        let mut rng = Rng::with_seed(2);
        for changes_in_a_step in [1, 3, 10, 30, 100].repeat(4) {
            let mut set = Versioned::from(MemberSet::new(Hasher::new([1, 2, 3, 4])));
            (0..3_000).for_each(|_| _ = set.insert(&random_member(&mut rng)));
            // This leaves vacant pages, so that a length's last page may precede its others.
            (0..1_000).for_each(|_| set.pop(&mut rng, |_| {}));
            (0..1_000).for_each(|_| _ = set.insert(&random_member(&mut rng)));
            let mut expected: Vec<_> = set.iter().map(Vec::from).collect();
            let (mut version, mut seen) = (set.version(), Vec::new());
            for step in 0.. {
                if version.walk(|member, ()| seen.push(member.to_vec())).is_none() {
                    break;
                }
                for _ in 0..if step < 200 { changes_in_a_step } else { 1 } {
                    match rng.bool() {
                        true => _ = set.insert(&random_member(&mut rng)),
                        false => set.pop(&mut rng, |_| {}),
                    }
                }
            }
            seen.sort();
            expected.sort();
            assert!(seen == expected);
        }
    }
}
