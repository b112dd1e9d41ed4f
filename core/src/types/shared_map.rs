//! An ordered map whose clones share their nodes: a B+tree that copies a path when it is written to.
//!
//! A branch has a key for each child. No key under the child is lower, and every key under the
//! child before is. The first child's key says nothing. Between calls every node has fewer than
//! `WIDTH` entries, and only the root may have none. Rising keys leave their nodes full.

use std::borrow::Borrow;
use std::ops::{Bound, Index, RangeBounds};
use std::sync::Arc;

const WIDTH: usize = 32;
/// A node with fewer entries than this joins a neighbour, if the two have at most `JOINED_LEN`.
const SPARSE_LEN: usize = WIDTH / 4;
const JOINED_LEN: usize = WIDTH * 3 / 4;

type Children<K, V> = Vec<(K, Arc<Node<K, V>>)>;

#[derive(Clone)]
enum Node<K, V> {
    Leaf(Vec<(K, V)>),
    Branch(Children<K, V>),
}

#[derive(Clone)]
pub struct SharedMap<K, V> {
    root: Option<Arc<Node<K, V>>>,
    len: usize,
}

impl<K, V> Default for SharedMap<K, V> {
    fn default() -> Self {
        Self { root: None, len: 0 }
    }
}

/// How many entries have a key up to `key`. The ends go first, as most keys come and go there.
#[inline]
fn count_through<K: Borrow<Q>, T, Q: Ord + ?Sized>(entries: &[(K, T)], key: &Q) -> usize {
    let is_through = |(other, _): &(K, T)| other.borrow() <= key;
    match entries {
        [.., last] if is_through(last) => entries.len(),
        [first, second, ..] if !is_through(second) => is_through(first).into(),
        _ => entries.partition_point(is_through),
    }
}

#[inline]
fn child_for<K: Borrow<Q>, V, Q: Ord + ?Sized>(children: &Children<K, V>, key: &Q) -> usize {
    count_through(&children[1..], key)
}

#[inline]
fn search<K: Borrow<Q>, V, Q: Ord + ?Sized>(entries: &[(K, V)], key: &Q) -> Result<usize, usize> {
    let count = count_through(entries, key);
    count.checked_sub(1).filter(|&at| entries[at].0.borrow() == key).ok_or(count)
}

impl<K: Ord + Clone, V: Clone> SharedMap<K, V> {
    /// About how much memory a map of `len` entries takes.
    pub fn bytes_for(len: usize) -> usize {
        let node_bytes = size_of::<Node<K, V>>() + size_of::<(K, [usize; 3])>();
        len.next_multiple_of(4) * size_of::<(K, V)>() * 5 / 4
            + len.div_ceil(JOINED_LEN) * node_bytes
    }

    pub fn heap_bytes(&self) -> usize {
        Self::bytes_for(self.len)
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn get<Q: Ord + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        let mut node = self.root.as_deref()?;
        loop {
            match node {
                Node::Branch(children) => node = &children[child_for(children, key)].1,
                Node::Leaf(entries) => return Some(&entries[search(entries, key).ok()?].1),
            }
        }
    }

    pub fn contains_key(&self, key: &K) -> bool {
        self.get(key).is_some()
    }

    pub fn get_mut<Q: Ord + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        let mut node = self.root.as_mut()?;
        loop {
            match Arc::make_mut(node) {
                Node::Branch(children) => {
                    let at = child_for(children, key);
                    node = &mut children[at].1;
                }
                Node::Leaf(entries) => {
                    return search(entries, key).ok().map(|at| &mut entries[at].1);
                }
            }
        }
    }

    /// Returns the value that it has replaced.
    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        let root = self.root.get_or_insert_with(|| Arc::new(Node::Leaf(Vec::new())));
        let mut replaced = None;
        if let Some(right) = Arc::make_mut(root).insert((key, value), true, &mut replaced) {
            *root = Arc::new(Node::Branch(vec![(right.0.clone(), Arc::clone(root)), right]));
        }
        self.len += usize::from(replaced.is_none());
        replaced
    }

    pub fn remove<Q: Ord + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        let root = self.root.as_mut()?;
        let value = Arc::make_mut(root).remove(key)?;
        self.len -= 1;
        while let Node::Branch(children) = &**root
            && let [(_, only)] = &children[..]
        {
            *root = Arc::clone(only);
        }
        Some(value)
    }

    /// Whether a clone has all of it.
    pub fn is_shared(&self) -> bool {
        self.root.as_ref().is_some_and(|root| Arc::strong_count(root) > 1)
    }

    pub fn first_key_value(&self) -> Option<(&K, &V)> {
        self.iter().next()
    }

    pub fn last_key_value(&self) -> Option<(&K, &V)> {
        let mut node = self.root.as_deref()?;
        loop {
            match node {
                Node::Branch(children) => node = &children.last()?.1,
                Node::Leaf(entries) => return entries.last().map(|(key, value)| (key, value)),
            }
        }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&K, &V)> + Clone {
        let mut entries = self.range(..);
        (0..self.len).map(move |_| entries.next().expect("the entries are counted"))
    }

    /// Leaves have no links, so each is found from the root.
    pub fn range(
        &self,
        keys: impl RangeBounds<K> + Clone,
    ) -> impl Iterator<Item = (&K, &V)> + Clone {
        let root = self.root.as_deref();
        let first = root.and_then(|root| root.leaf_from(keys.start_bound()));
        let leaves = std::iter::successors(first, move |leaf| {
            root?.leaf_from(Bound::Excluded(&leaf.last()?.0))
        });
        let entries = leaves.flatten().map(|(key, value)| (key, value));
        entries.take_while(move |(key, _)| keys.contains(key))
    }

    /// Frees the map a node at a time, and gives the entries that no clone has.
    pub fn into_unshared(self) -> impl Iterator<Item = (K, V)> {
        let mut nodes = Vec::from_iter(self.root);
        let leaves = std::iter::from_fn(move || match Arc::into_inner(nodes.pop()?) {
            Some(Node::Leaf(entries)) => Some(entries),
            Some(Node::Branch(children)) => {
                nodes.extend(children.into_iter().map(|(_, child)| child));
                Some(Vec::new())
            }
            None => Some(Vec::new()),
        });
        leaves.flatten()
    }
}

/// As [`count_through`]. Numbers are often evenly spread, and then a guess saves most cache misses.
#[inline]
fn count_numbers_through<T>(entries: &[(u64, T)], key: u64) -> usize {
    let [(first, _), .., (last, _)] = *entries else { return count_through(entries, &key) };
    if key < first || key >= last {
        return if key < first { 0 } else { entries.len() };
    }
    let share = (key - first) as f32 / (last - first) as f32;
    let guess = ((share * (entries.len() - 1) as f32) as usize).min(entries.len() - 2);
    match (entries[guess].0 <= key, entries[guess + 1].0 <= key) {
        (true, false) => guess + 1,
        (true, true) => guess + 1 + count_through(&entries[guess + 1..], &key),
        (false, _) => count_through(&entries[..guess], &key),
    }
}

impl<V: Clone> SharedMap<u64, V> {
    /// The entry with the highest key up to `key`.
    #[inline]
    pub fn floor(&self, key: u64) -> Option<(u64, &V)> {
        let (mut node, mut before) = (self.root.as_deref()?, None);
        loop {
            match node {
                Node::Branch(children) => {
                    let at = count_numbers_through(&children[1..], key);
                    before = children[..at].last().or(before);
                    node = &children[at].1;
                }
                Node::Leaf(entries) => match &entries[..count_numbers_through(entries, key)] {
                    [.., (key, value)] => return Some((*key, value)),
                    [] => node = &before.take()?.1,
                },
            }
        }
    }

    /// As [`SharedMap::floor`], but `None` as well if that entry is in another leaf than `key`
    /// would be. So it finds any key that is there.
    #[inline]
    pub fn near_floor_mut(&mut self, key: u64) -> Option<&mut V> {
        let mut node = self.root.as_mut()?;
        loop {
            match Arc::make_mut(node) {
                Node::Branch(children) => {
                    let at = count_numbers_through(&children[1..], key);
                    node = &mut children[at].1;
                }
                Node::Leaf(entries) => {
                    let at = count_numbers_through(entries, key).checked_sub(1)?;
                    return Some(&mut entries[at].1);
                }
            }
        }
    }
}

impl<K: Ord + Clone, V: Clone> Index<&K> for SharedMap<K, V> {
    type Output = V;

    fn index(&self, key: &K) -> &V {
        self.get(key).expect("the key is in the map")
    }
}

/// Inserts an entry, and gives the upper part of a node that this has filled. `is_last` says that
/// the node is the last of its level.
fn insert_and_split<T>(entries: &mut Vec<T>, at: usize, new: T, is_last: bool) -> Option<Vec<T>> {
    entries.insert(at, new);
    let kept = if is_last && at == WIDTH - 1 { at } else { WIDTH / 2 };
    (entries.len() == WIDTH).then(|| entries.split_off(kept))
}

impl<K: Ord + Clone, V: Clone> Node<K, V> {
    fn len(&self) -> usize {
        match self {
            Self::Leaf(entries) => entries.len(),
            Self::Branch(children) => children.len(),
        }
    }

    /// What one leaf has from `start` on, which is not empty.
    fn leaf_from(&self, start: Bound<&K>) -> Option<&[(K, V)]> {
        match (self, start) {
            (Self::Leaf(entries), _) => {
                let keys = (start, Bound::Unbounded);
                let at = entries.partition_point(|(key, _)| !keys.contains(key));
                Some(&entries[at..]).filter(|rest| !rest.is_empty())
            }
            (Self::Branch(children), Bound::Unbounded) => children[0].1.leaf_from(start),
            (Self::Branch(children), Bound::Included(key) | Bound::Excluded(key)) => {
                let onward = &children[child_for(children, key)..];
                onward.iter().find_map(|(_, child)| child.leaf_from(start))
            }
        }
    }

    /// Returns a new neighbour to the right, if the node has split.
    fn insert(
        &mut self,
        (key, value): (K, V),
        is_last: bool,
        replaced: &mut Option<V>,
    ) -> Option<(K, Arc<Self>)> {
        match self {
            Self::Leaf(entries) => match search(entries, &key) {
                Ok(at) => {
                    *replaced = Some(std::mem::replace(&mut entries[at].1, value));
                    None
                }
                Err(at) => insert_and_split(entries, at, (key, value), is_last)
                    .map(|right| (right[0].0.clone(), Arc::new(Self::Leaf(right)))),
            },
            Self::Branch(children) => {
                let at = child_for(children, &key);
                let is_last_child = is_last && at + 1 == children.len();
                let child = Arc::make_mut(&mut children[at].1);
                let new = child.insert((key, value), is_last_child, replaced)?;
                insert_and_split(children, at + 1, new, is_last)
                    .map(|right| (right[0].0.clone(), Arc::new(Self::Branch(right))))
            }
        }
    }

    fn remove<Q: Ord + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        let children = match self {
            Self::Leaf(entries) => return search(entries, key).ok().map(|at| entries.remove(at).1),
            Self::Branch(children) => children,
        };
        let at = child_for(children, key);
        let value = Arc::make_mut(&mut children[at].1).remove(key)?;
        match children[at].1.len() {
            0 => _ = children.remove(at),
            1..SPARSE_LEN => Self::join(children, at),
            _ => {}
        }
        Some(value)
    }

    /// Joins the child at `at` with a neighbour, if one has room.
    fn join(children: &mut Children<K, V>, at: usize) {
        let fit =
            |&right: &usize| children[right - 1].1.len() + children[right].1.len() <= JOINED_LEN;
        let Some(right) = (at.max(1)..children.len().min(at + 2)).find(fit) else { return };
        let (lowest, node) = children.remove(right);
        match (Arc::make_mut(&mut children[right - 1].1), Arc::unwrap_or_clone(node)) {
            (Self::Leaf(entries), Self::Leaf(more)) => entries.extend(more),
            (Self::Branch(children), Self::Branch(mut more)) => {
                more[0].0 = lowest;
                children.extend(more);
            }
            _ => unreachable!("all leaves are equally deep"),
        }
    }
}

/// The keys of a [`SharedMap`] that has no values.
#[derive(Clone, Default)]
pub struct SharedSet<K>(pub(super) SharedMap<K, ()>);

impl<K: Ord + Clone> SharedSet<K> {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &K> {
        self.0.iter().map(|(key, ())| key)
    }

    pub fn range(&self, keys: impl RangeBounds<K> + Clone) -> impl Iterator<Item = &K> {
        self.0.range(keys).map(|(key, ())| key)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use fastrand::Rng;

    use super::*;

    #[test]
    fn matches_a_plain_map_and_so_does_each_clone() {
        let mut rng = Rng::with_seed(1);
        let (mut map, mut model) = (SharedMap::default(), BTreeMap::new());
        let mut clones = Vec::new();
        for (round, inserts_in_ten) in [10, 8, 1, 6, 0, 0, 5].into_iter().enumerate() {
            for step in 0..8_000u32 {
                let key = if round == 0 { u64::from(step) / 2 } else { rng.u64(..4_000) };
                if step % 1_500 == 0 {
                    clones.push((map.clone(), model.clone()));
                }
                if rng.u8(..10) < inserts_in_ten {
                    assert_eq!(map.insert(key, step), model.insert(key, step));
                } else {
                    assert_eq!(map.remove(&key), model.remove(&key));
                }
                let near = rng.u64(..4_000);
                let bump = |value: &mut u32| *value += 1;
                assert_eq!(map.get_mut(&near).map(bump), model.get_mut(&near).map(bump));
                assert_eq!(map.get(&near), model.get(&near));
                assert!(map.range(near..near + 9).eq(model.range(near..near + 9)));
                let floor = model.range(..=near).next_back().map(|(&key, value)| (key, value));
                assert_eq!(map.floor(near), floor);
                assert_eq!(map.last_key_value(), model.last_key_value());
            }
        }
        clones.iter().for_each(|(map, model)| assert!(map.iter().eq(model)));
        drop(clones);
        assert_eq!(map.into_unshared().collect::<BTreeMap<_, _>>(), model);
    }
}
