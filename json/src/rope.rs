//! The entries of a large value, in order: a counted B-tree whose clones share their nodes.
//!
//! A leaf is a run of packed entries, or one entry whose value is large itself. Each node knows its
//! entries and its bytes, so a position is found in logarithmic time. A write copies the nodes on its
//! way that a clone still holds, and nothing else.
//!
//! Invariants: only the root may be empty. A run of several entries is within [`RUN_BYTES`] and
//! [`RUN_ENTRIES`]. All leaves are equally deep.

use std::ops::Range;
use std::sync::Arc;

use crate::document::{Document, Part};
use crate::packed;
use crate::value::{Entry, Form, Value};

pub const RUN_BYTES: usize = 1024;
pub const RUN_ENTRIES: usize = 128;
const MAX_CHILDREN: usize = 32;
/// With its two reference counts.
const NODE_BYTES: usize = block_bytes(size_of::<Node>() + 2 * size_of::<usize>());

#[derive(Clone)]
pub struct Rope {
    node: Arc<Node>,
    len: usize,
    heap_bytes: usize,
    has_names: bool,
}

#[derive(Clone)]
enum Node {
    Run(Vec<u8>),
    Large(Box<(Box<[u8]>, Document)>),
    Fork(Vec<Rope>),
}

pub enum Stretch<'a> {
    Run(&'a [u8]),
    Large(Entry<'a>),
}

/// What a splice puts in.
#[derive(Clone, Copy)]
enum Addition<'a> {
    /// This many entries, whose bytes are in two parts.
    Packed([&'a [u8]; 2], usize),
    Large(Entry<'a>),
}

const NOTHING: Addition = Addition::Packed([&[], &[]], 0);

impl<'a> From<Entry<'a>> for Addition<'a> {
    fn from(entry: Entry<'a>) -> Self {
        match entry.value.0 {
            Form::Packed(value) => Self::Packed([entry.key, value], 1),
            Form::Tree(_) => Self::Large(entry),
        }
    }
}

/// What an allocator sets aside for `len` bytes: it has about four sizes in each doubling.
pub const fn block_bytes(len: usize) -> usize {
    len.next_multiple_of(if len <= 64 { 8 } else { (1 << len.ilog2()) / 4 })
}

/// Changes a leaf at a position within it, and returns any new leaves that are to follow it.
type Revision<'a> = &'a mut dyn FnMut(&mut Rope, usize) -> Vec<Rope>;

impl Rope {
    pub fn new(has_names: bool) -> Self {
        Self::of(Node::Run(Vec::new()), 0, has_names)
    }

    /// `len` counts only for a run.
    fn of(node: Node, len: usize, has_names: bool) -> Self {
        let mut rope = Self { node: Arc::new(node), len, heap_bytes: 0, has_names };
        rope.recount();
        rope
    }

    fn recount(&mut self) {
        let own = match &*self.node {
            Node::Run(bytes) => block_bytes(bytes.capacity()),
            Node::Large(entry) => {
                block_bytes(size_of_val(&**entry))
                    + block_bytes(entry.0.len())
                    + entry.1.heap_bytes()
            }
            Node::Fork(children) => {
                self.len = children.iter().map(|child| child.len).sum();
                let below: usize = children.iter().map(|child| child.heap_bytes).sum();
                block_bytes(children.capacity() * size_of::<Self>()) + below
            }
        };
        self.heap_bytes = NODE_BYTES + own;
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn heap_bytes(&self) -> usize {
        self.heap_bytes
    }

    pub fn has_names(&self) -> bool {
        self.has_names
    }

    /// The entries from a position to the end of its leaf, and how many they are.
    pub fn stretch_from(&self, mut position: usize) -> (Stretch<'_>, usize) {
        let mut rope = self;
        loop {
            match &*rope.node {
                Node::Fork(children) => rope = &children[find_child(children, &mut position, 0)],
                Node::Large(entry) => {
                    return (Stretch::Large(Entry { key: &entry.0, value: entry.1.value() }), 1);
                }
                Node::Run(bytes) => {
                    let start = packed::span(bytes, position, self.has_names);
                    return (Stretch::Run(&bytes[start..]), rope.len - position);
                }
            }
        }
    }

    pub fn insert(&mut self, position: usize, entry: Entry) {
        self.revise(position, 1, &mut |leaf, at| leaf.splice(at..at, entry.into()));
    }

    /// Appends `count` packed entries.
    pub fn extend(&mut self, entries: &[u8], count: usize) {
        let addition = Addition::Packed([entries, &[]], count);
        self.revise(self.len, 1, &mut |leaf, at| leaf.splice(at..at, addition));
    }

    pub fn replace(&mut self, position: usize, entry: Entry) {
        self.revise(position, 0, &mut |leaf, at| leaf.splice(at..at + 1, entry.into()));
    }

    pub fn remove(&mut self, range: Range<usize>) {
        let mut left = range.len();
        while left > 0 {
            self.revise(range.start, 0, &mut |leaf, at| {
                let count = left.min(leaf.len - at);
                left -= count;
                leaf.splice(at..at + count, NOTHING)
            });
        }
    }

    /// Lets `edit` change the value of one entry.
    pub fn update(&mut self, position: usize, edit: &mut dyn FnMut(&mut Document)) {
        self.revise(position, 0, &mut |leaf, at| {
            let (key, value) = if let Node::Large(entry) = Arc::make_mut(&mut leaf.node) {
                edit(&mut entry.1);
                if entry.1.value().as_packed().is_none() {
                    leaf.recount();
                    return Vec::new();
                }
                (**entry).clone()
            } else {
                let Stretch::Run(mut run) = leaf.stretch_from(at).0 else { unreachable!() };
                let old = Entry::take(&mut run, leaf.has_names);
                let mut value = Document::from(old.value);
                edit(&mut value);
                (old.key.into(), value)
            };
            leaf.splice(at..at + 1, Entry { key: &key, value: value.value() }.into())
        });
    }

    /// With a `reach` of one, a position between two leaves is the end of the first.
    fn revise(&mut self, position: usize, reach: usize, revision: Revision) {
        let mut more = self.descend(position, reach, revision);
        if !more.is_empty() {
            more.insert(0, self.clone());
            *self = Self::of(Node::Fork(more), 0, self.has_names);
        }
        while let Node::Fork(children) = &*self.node
            && children.len() < 2
        {
            *self = children.first().cloned().unwrap_or_else(|| Self::new(self.has_names));
        }
    }

    fn descend(&mut self, mut position: usize, reach: usize, revision: Revision) -> Vec<Self> {
        let Node::Fork(children) = Arc::make_mut(&mut self.node) else {
            return revision(self, position);
        };
        let at = find_child(children, &mut position, reach);
        let more = children[at].descend(position, reach, revision);
        let after = at + 1 + more.len();
        for (offset, child) in more.into_iter().enumerate() {
            children.insert(at + 1 + offset, child);
        }
        let is_at_end = after == children.len();
        join_if_small(children, after);
        if children[at].len == 0 {
            children.remove(at);
        }
        join_if_small(children, at);

        let mut more = Vec::new();
        if children.len() > MAX_CHILDREN {
            // What grows at its end is left full.
            let tail = children.split_off(if is_at_end { MAX_CHILDREN } else { MAX_CHILDREN / 2 });
            children.shrink_to_fit();
            more.push(Self::of(Node::Fork(tail), 0, self.has_names));
        }
        self.recount();
        more
    }

    /// A [`Revision`] that puts `addition` in the place of some entries.
    fn splice(&mut self, range: Range<usize>, addition: Addition) -> Vec<Self> {
        let has_names = self.has_names;
        if let (Node::Run(bytes), Addition::Packed(parts, count)) =
            (Arc::make_mut(&mut self.node), addition)
        {
            let start = packed::span(bytes, range.start, has_names);
            let replaced = start..start + packed::span(&bytes[start..], range.len(), has_names);
            let size = bytes.len() - replaced.len() + parts[0].len() + parts[1].len();
            let len = self.len - range.len() + count;
            if len > 1 && (size > RUN_BYTES || len > RUN_ENTRIES) {
                let all = [&bytes[..start], parts[0], parts[1], &bytes[replaced.end..]].concat();
                let share = if range.start == self.len { 1 } else { 2 };
                return self.become_first_of(runs(&all, has_names, share));
            }
            bytes.reserve_exact(block_bytes(size).saturating_sub(bytes.len()));
            packed::replace(bytes, replaced, &parts);
            bytes.shrink_to(block_bytes(size));
            self.len = len;
            self.recount();
            return Vec::new();
        }
        let added = match addition {
            Addition::Packed(parts, _) => runs(&parts.concat(), has_names, 1),
            Addition::Large(Entry { key, value }) => {
                vec![Self::of(Node::Large(Box::new((key.into(), value.into()))), 1, has_names)]
            }
        };
        let leaves = [self.part(0..range.start), added, self.part(range.end..self.len)];
        self.become_first_of(leaves.into_iter().flatten().collect())
    }

    /// The leaves that hold some of this leaf's entries.
    fn part(&self, range: Range<usize>) -> Vec<Self> {
        match &*self.node {
            _ if range.is_empty() => Vec::new(),
            Node::Run(bytes) if range.len() < self.len => {
                let [start, end] =
                    [range.start, range.end].map(|at| packed::span(bytes, at, self.has_names));
                runs(&bytes[start..end], self.has_names, 1)
            }
            _ => vec![self.clone()],
        }
    }

    fn become_first_of(&mut self, mut leaves: Vec<Self>) -> Vec<Self> {
        *self = if leaves.is_empty() { Self::new(self.has_names) } else { leaves.remove(0) };
        leaves
    }

    /// As [`Document::count_off_own_parts`].
    pub fn count_off_own_nodes(&self, left: &mut usize) -> Option<()> {
        if Arc::strong_count(&self.node) > 1 {
            return Some(());
        }
        *left = left.checked_sub(1)?;
        match &*self.node {
            Node::Run(_) => Some(()),
            Node::Large(entry) => entry.1.count_off_own_parts(left),
            Node::Fork(children) => children.iter().try_for_each(|it| it.count_off_own_nodes(left)),
        }
    }

    /// Frees its top node unless a clone has that, and returns the bytes that it held.
    pub fn dismantle(self, parts: &mut Vec<Part>) -> usize {
        match Arc::into_inner(self.node) {
            None | Some(Node::Run(_)) => return self.heap_bytes,
            Some(Node::Large(entry)) => entry.1.into_parts(parts),
            Some(Node::Fork(children)) => parts.extend(children.into_iter().map(Part::Rope)),
        }
        NODE_BYTES
    }
}

/// Which child has a position, which becomes one within that child.
#[inline]
fn find_child(children: &[Rope], position: &mut usize, reach: usize) -> usize {
    let mut at = 0;
    while *position >= children[at].len + reach {
        *position -= children[at].len;
        at += 1;
    }
    at
}

/// Cuts packed entries into runs that each take up to one `share` of the limits.
fn runs(mut entries: &[u8], has_names: bool, share: usize) -> Vec<Rope> {
    let mut runs = Vec::new();
    while !entries.is_empty() {
        let (mut size, mut len) = (0, 0);
        while size < entries.len() && len < RUN_ENTRIES / share {
            let next = size + packed::span(&entries[size..], 1, has_names);
            if len > 0 && next > RUN_BYTES / share {
                break;
            }
            (size, len) = (next, len + 1);
        }
        runs.push(Rope::of(Node::Run(entries[..size].to_vec()), len, has_names));
        entries = &entries[size..];
    }
    runs
}

/// Joins the child at `at` to the one before it, if together they would still have room to spare.
fn join_if_small(children: &mut Vec<Rope>, at: usize) {
    let Some([left, right]) = children.get_mut(at.saturating_sub(1)..=at) else { return };
    let len = left.len + right.len;
    let joined = match (&*left.node, &*right.node) {
        (Node::Run(first), Node::Run(second))
            if len <= RUN_ENTRIES * 3 / 4 && first.len() + second.len() <= RUN_BYTES * 3 / 4 =>
        {
            Node::Run([&first[..], second].concat())
        }
        (Node::Fork(first), Node::Fork(second))
            if first.len() + second.len() <= MAX_CHILDREN * 3 / 4 =>
        {
            Node::Fork([&first[..], second].concat())
        }
        _ => return,
    };
    *left = Rope::of(joined, len, left.has_names);
    children.remove(at);
}

impl<'a> From<Value<'a>> for Entry<'a> {
    /// As an element.
    fn from(value: Value<'a>) -> Self {
        Self { key: &[], value }
    }
}
