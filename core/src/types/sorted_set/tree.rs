//! A counted B+tree of scores and ids.
//!
//! A leaf holds keys. A branch holds the first key under each child and how many keys that child
//! has, so one descent finds a rank from a key or a key from a rank. The tree compares nothing
//! itself: callers pass a test that is true of the keys up to some point and false after it.
//!
//! Between calls no node is full, and none but the root is less than a third full. A node that
//! fills shares with a neighbour if it can, and only otherwise splits. That keeps leaves about four
//! fifths full under random scores, and fuller under rising ones, where splitting gives a half.

use std::hint::select_unpredictable;
use std::ops::Range;

use crate::types::allocation::Pieces;
use crate::types::arena::Id;
use crate::types::prefetch::prefetch;

/// With this many, a node and a list of children take at most 768 bytes each: twelve cache lines.
const WIDTH: usize = 63;
const MIN_LEN: usize = WIDTH / 3;
/// A node with no more than this has room worth using, by sharing or by merging.
const ROOMY_LEN: usize = WIDTH - 8;
const CACHE_LINE_BYTES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Key {
    pub score: f64,
    pub id: Id,
}

#[derive(Clone)]
#[repr(C)]
struct Node {
    /// `None` in a leaf.
    children: Option<Box<Children>>,
    len: u32,
    ids: [Id; WIDTH],
    scores: [f64; WIDTH],
}

#[derive(Clone)]
struct Children {
    counts: [u32; WIDTH],
    nodes: [Option<Box<Node>>; WIDTH],
}

#[derive(Clone)]
pub struct Tree {
    root: Box<Node>,
    heap_bytes: usize,
}

impl Default for Tree {
    fn default() -> Self {
        let mut heap_bytes = 0;
        Self { root: Node::new(false, &mut heap_bytes), heap_bytes }
    }
}

impl Tree {
    pub fn heap_bytes(&self) -> usize {
        self.heap_bytes
    }

    pub fn into_pieces(self) -> impl Pieces {
        let mut nodes = vec![self.root];
        std::iter::from_fn(move || {
            if let Some(children) = nodes.pop()?.children {
                nodes.extend(children.nodes.into_iter().flatten());
            }
            Some(size_of::<Node>())
        })
    }

    /// How many keys pass the test.
    #[inline]
    pub fn partition_point(&self, passes: impl Fn(Key) -> bool) -> usize {
        let (mut node, mut rank) = (&*self.root, 0);
        while let Some(children) = &node.children {
            let at = node.partition_point(&passes).saturating_sub(1);
            node = children.node(at);
            node.prefetch();
            rank += children.counts[..at].iter().sum::<u32>() as usize;
        }
        rank + node.partition_point(&passes)
    }

    /// The keys with these ranks, which must exist.
    #[inline]
    pub fn range(&self, ranks: Range<usize>) -> Iter<'_> {
        Iter { root: &self.root, ranks, leaf: &self.root, at: self.root.len() }
    }

    /// Adds a key after those that pass the test.
    #[inline]
    pub fn insert(&mut self, key: Key, passes: impl Fn(Key) -> bool) {
        self.root.insert(key, &passes, &mut self.heap_bytes);
        if self.root.len() == WIDTH {
            let old = std::mem::replace(&mut self.root, Node::new(true, &mut self.heap_bytes));
            self.root.adopt(0, old);
            self.root.relieve(0, &mut self.heap_bytes);
        }
    }

    /// Removes the last key that passes the test. There must be one.
    #[inline]
    pub fn remove(&mut self, passes: impl Fn(Key) -> bool) {
        self.root.remove(&passes, &mut self.heap_bytes);
        self.lower_root();
    }

    /// Removes the keys with these ranks, which must exist, up to a leaf at a time.
    pub fn remove_range(&mut self, mut ranks: Range<usize>) {
        while !ranks.is_empty() {
            ranks.end -= self.root.remove_run(ranks.start, ranks.len(), &mut self.heap_bytes);
            self.lower_root();
        }
    }

    #[inline]
    fn lower_root(&mut self) {
        if self.root.len() == 1 && self.root.children.is_some() {
            self.heap_bytes -= self.root.heap_bytes();
            self.root = self.root.disown(0);
        }
    }

    /// Changes the id of the last key that passes the test. There must be one.
    pub fn rename(&mut self, passes: impl Fn(Key) -> bool, id: Id) {
        self.root.rename(&passes, id);
    }

    pub fn rename_all(&mut self, new_id: &impl Fn(Id) -> Id) {
        self.root.rename_all(new_id);
    }
}

impl Children {
    #[inline]
    fn node(&self, at: usize) -> &Node {
        self.nodes[at].as_ref().expect("a branch has a child for each key")
    }

    #[inline]
    fn node_mut(&mut self, at: usize) -> &mut Node {
        self.nodes[at].as_mut().expect("a branch has a child for each key")
    }
}

impl Node {
    fn new(is_branch: bool, heap_bytes: &mut usize) -> Box<Self> {
        let children = || Children { counts: [0; WIDTH], nodes: [const { None }; WIDTH] };
        let children = is_branch.then(|| Box::new(children()));
        let node = Self { children, len: 0, ids: [Id::FILLER; WIDTH], scores: [0.0; WIDTH] };
        *heap_bytes += node.heap_bytes();
        Box::new(node)
    }

    fn heap_bytes(&self) -> usize {
        size_of::<Self>() + self.children.as_deref().map_or(0, size_of_val)
    }

    #[inline]
    fn len(&self) -> usize {
        self.len as usize
    }

    /// How many keys the leaves under this node have.
    fn count(&self) -> u32 {
        self.children
            .as_ref()
            .map_or(self.len, |children| children.counts[..self.len()].iter().sum())
    }

    #[inline]
    fn key(&self, at: usize) -> Key {
        Key { score: self.scores[at], id: self.ids[at] }
    }

    #[inline]
    fn set_key(&mut self, at: usize, key: Key) {
        (self.scores[at], self.ids[at]) = (key.score, key.id);
    }

    #[inline]
    fn children(&mut self) -> &mut Children {
        self.children.as_mut().expect("the node is a branch")
    }

    /// Asks for the whole node at once, or a binary search would wait for one line after another.
    #[inline]
    fn prefetch(&self) {
        let start = std::ptr::from_ref(self).cast::<u8>();
        for offset in (0..size_of::<Self>()).step_by(CACHE_LINE_BYTES) {
            prefetch(start.wrapping_add(offset));
        }
    }

    #[inline]
    fn partition_point(&self, passes: &impl Fn(Key) -> bool) -> usize {
        let (mut base, mut size) = (0, self.len());
        while size > 1 {
            let middle = base + size / 2;
            base = select_unpredictable(passes(self.key(middle)), middle, base);
            size -= size / 2;
        }
        base + usize::from(size == 1 && passes(self.key(base)))
    }

    fn insert(&mut self, key: Key, passes: &impl Fn(Key) -> bool, heap_bytes: &mut usize) {
        self.prefetch();
        let after = self.partition_point(passes);
        let Some(children) = &mut self.children else { return self.insert_key(after, key) };
        let at = after.saturating_sub(1);
        children.counts[at] += 1;
        let child = children.node_mut(at);
        child.insert(key, passes, heap_bytes);
        let is_full = child.len() == WIDTH;
        if after == 0 {
            self.set_key(0, key);
        }
        if is_full {
            self.relieve(at, heap_bytes);
        }
    }

    fn remove(&mut self, passes: &impl Fn(Key) -> bool, heap_bytes: &mut usize) {
        self.prefetch();
        let at = self.partition_point(passes) - 1;
        let Some(children) = &mut self.children else { return self.remove_key(at) };
        children.counts[at] -= 1;
        let child = children.node_mut(at);
        child.remove(passes, heap_bytes);
        let (first, is_sparse) = (child.key(0), child.len() < MIN_LEN);
        self.set_key(at, first);
        if is_sparse {
            self.replenish(at, heap_bytes);
        }
    }

    /// Removes up to `most` keys from `rank` on, all from one leaf, and returns how many.
    fn remove_run(&mut self, mut rank: usize, most: usize, heap_bytes: &mut usize) -> usize {
        let len = self.len();
        let Some(children) = &mut self.children else {
            let count = most.min(len - rank);
            self.scores.copy_within(rank + count..len, rank);
            self.ids.copy_within(rank + count..len, rank);
            self.len -= count as u32;
            return count;
        };
        let mut at = 0;
        while let Some(rest) = rank.checked_sub(children.counts[at] as usize) {
            (rank, at) = (rest, at + 1);
        }
        let count = children.node_mut(at).remove_run(rank, most, heap_bytes);
        children.counts[at] -= count as u32;
        if children.node(at).len() < MIN_LEN {
            self.replenish(at, heap_bytes);
            at = at.saturating_sub(1);
        }
        let first = self.children().node(at).key(0);
        self.set_key(at, first);
        count
    }

    fn rename_all(&mut self, new_id: &impl Fn(Id) -> Id) {
        let len = self.len();
        self.ids[..len].iter_mut().for_each(|id| *id = new_id(*id));
        if let Some(children) = &mut self.children {
            children.nodes.iter_mut().flatten().for_each(|child| child.rename_all(new_id));
        }
    }

    fn rename(&mut self, passes: &impl Fn(Key) -> bool, id: Id) {
        self.prefetch();
        let at = self.partition_point(passes) - 1;
        self.ids[at] = self.children.as_mut().map_or(id, |children| {
            children.node_mut(at).rename(passes, id);
            children.node(at).ids[0]
        });
    }

    #[inline]
    fn insert_key(&mut self, at: usize, key: Key) {
        let len = self.len();
        self.scores.copy_within(at..len, at + 1);
        self.ids.copy_within(at..len, at + 1);
        self.set_key(at, key);
        self.len += 1;
    }

    #[inline]
    fn remove_key(&mut self, at: usize) {
        let len = self.len();
        self.scores.copy_within(at + 1..len, at);
        self.ids.copy_within(at + 1..len, at);
        self.len -= 1;
    }

    fn adopt(&mut self, at: usize, child: Box<Self>) {
        self.insert_key(at, child.key(0));
        let len = self.len();
        let Children { counts, nodes } = self.children();
        counts[at..len].rotate_right(1);
        nodes[at..len].rotate_right(1);
        (counts[at], nodes[at]) = (child.count(), Some(child));
    }

    fn disown(&mut self, at: usize) -> Box<Self> {
        let len = self.len();
        self.remove_key(at);
        let Children { counts, nodes } = self.children();
        counts[at..len].rotate_left(1);
        nodes[at..len].rotate_left(1);
        nodes[len - 1].take().expect("a branch has a child for each key")
    }

    /// Makes room in a full child.
    #[cold]
    fn relieve(&mut self, at: usize, heap_bytes: &mut usize) {
        let len = self.len();
        let children = self.children();
        let is_roomy = |at: usize| children.node(at).len() <= ROOMY_LEN;
        if at > 0 && is_roomy(at - 1) {
            return self.share(at - 1, |total| total / 2);
        }
        if at + 1 == len || !is_roomy(at + 1) {
            let empty = Self::new(children.node(at).children.is_some(), heap_bytes);
            self.adopt(at + 1, empty);
        }
        self.share(at, |total| total / 2);
    }

    /// Fills a sparse child from a neighbour, or merges the two.
    #[cold]
    fn replenish(&mut self, at: usize, heap_bytes: &mut usize) {
        let left = at.saturating_sub(1);
        self.share(left, |total| if total <= ROOMY_LEN { total } else { total / 2 });
        if self.children().counts[left + 1] == 0 {
            *heap_bytes -= self.disown(left + 1).heap_bytes();
        }
    }

    /// Moves keys between the child at `at` and the next. From how many they have together,
    /// `left_share` says how many the first gets.
    fn share(&mut self, at: usize, left_share: impl FnOnce(usize) -> usize) {
        let Children { counts, nodes } = self.children();
        let [Some(left), Some(right)] = &mut nodes[at..at + 2] else {
            unreachable!("a branch has a child for each key");
        };
        let total = left.len() + right.len();
        let border = Border { total, from: left.len(), to: left_share(total) };
        border.shift(&mut left.scores, &mut right.scores);
        border.shift(&mut left.ids, &mut right.ids);
        if let (Some(left), Some(right)) = (&mut left.children, &mut right.children) {
            border.shift(&mut left.counts, &mut right.counts);
            border.shift(&mut left.nodes, &mut right.nodes);
        }
        (left.len, right.len) = (border.to as u32, (total - border.to) as u32);
        (counts[at], counts[at + 1]) = (left.count(), right.count());
        let first = right.key(0);
        self.set_key(at + 1, first);
    }
}

/// A move of the border in a sequence of `total` items that two arrays hold between them.
struct Border {
    total: usize,
    from: usize,
    to: usize,
}

impl Border {
    fn shift<T>(&self, left: &mut [T], right: &mut [T]) {
        let Self { total, from, to } = *self;
        if from < to {
            left[from..to].swap_with_slice(&mut right[..to - from]);
            right[..total - from].rotate_left(to - from);
        } else {
            right[..total - to].rotate_right(from - to);
            left[to..from].swap_with_slice(&mut right[..from - to]);
        }
    }
}

/// Leaves have no links: each is found from the root, through branches that are in cache by then.
pub struct Iter<'a> {
    root: &'a Node,
    ranks: Range<usize>,
    leaf: &'a Node,
    at: usize,
}

impl Iter<'_> {
    #[inline(never)]
    fn seek(&mut self, rank: usize) {
        (self.leaf, self.at) = (self.root, rank);
        while let Some(children) = &self.leaf.children {
            let mut child = 0;
            while let Some(rest) = self.at.checked_sub(children.counts[child] as usize) {
                (self.at, child) = (rest, child + 1);
            }
            self.leaf = children.node(child);
        }
    }
}

impl Iterator for Iter<'_> {
    type Item = Key;

    #[inline(always)]
    fn next(&mut self) -> Option<Key> {
        let rank = self.ranks.next()?;
        if self.at == self.leaf.len() {
            self.seek(rank);
        }
        self.at += 1;
        Some(self.leaf.key(self.at - 1))
    }
}

#[cfg(test)]
impl Tree {
    /// Checks every invariant but the order, and returns the height.
    pub fn verify(&self) -> usize {
        fn visit(node: &Node, heap_bytes: &mut usize) -> usize {
            *heap_bytes += node.heap_bytes();
            let Some(children) = &node.children else { return 1 };
            assert!(children.nodes[node.len()..].iter().all(Option::is_none));
            let heights = (0..node.len()).map(|at| {
                let child = children.node(at);
                assert!((MIN_LEN..WIDTH).contains(&child.len()));
                assert_eq!((node.key(at), children.counts[at]), (child.key(0), child.count()));
                visit(child, heap_bytes)
            });
            1 + heights.reduce(|one, other| (one == other).then_some(one).unwrap()).unwrap()
        }
        let mut heap_bytes = 0;
        let height = visit(&self.root, &mut heap_bytes);
        assert_eq!(heap_bytes, self.heap_bytes);
        height
    }
}
