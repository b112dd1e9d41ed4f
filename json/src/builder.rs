//! Making a document from the front, for a reader of any notation.
//!
//! Values are packed into one buffer as they come. A container that outgrows packing moves its
//! entries to a tree, so the buffer stays small whatever the size of the document.

use crate::MAX_DEPTH;
use crate::document::{Document, Owned};
use crate::index::Seed;
use crate::number::Number;
use crate::packed::{self, ARRAY, FALSE, HEAD_BYTES, NULL, OBJECT, TEXT_HEAD_BYTES, TRUE, Text};
use crate::rope::{RUN_BYTES, RUN_ENTRIES};
use crate::tree::Tree;
use crate::value::{Entry, Form, Value, find_member};

/// Give it one value: a scalar, or a container. Each entry of a container is a name if that is an
/// object, then a value, and then [`Builder::end_entry`]. A name that comes twice keeps its first
/// place and its last value.
pub struct Builder {
    bytes: Vec<u8>,
    /// The value that has just ended, if it is not in `bytes`.
    large: Option<Tree>,
    depth: usize,
    seed: Seed,
}

/// An array or an object that is being built.
pub struct Container {
    has_names: bool,
    /// Where its head is in the buffer.
    start: usize,
    /// Where the entry after the last finished one starts.
    end: usize,
    /// The finished entries that are in the buffer.
    count: usize,
    /// The most bytes and entries that may gather there.
    limits: (usize, usize),
    /// A bit for each name so far, so that few names have to be looked for.
    names: u64,
    is_name_repeated: bool,
    tree: Option<Box<Tree>>,
}

impl Builder {
    /// `size_hint` is about as long as the notation.
    #[inline]
    pub fn new(size_hint: usize, seed: Seed) -> Self {
        let bytes = Vec::with_capacity(size_hint.min(packed::MAX_BYTES) + 16);
        Self { bytes, large: None, depth: 0, seed }
    }

    #[inline]
    pub fn null(&mut self) {
        self.bytes.push(NULL);
    }

    #[inline]
    pub fn bool(&mut self, value: bool) {
        self.bytes.push(if value { TRUE } else { FALSE });
    }

    /// Floats that are narrower than a double must make up a whole array, and be alike.
    #[inline]
    pub fn number(&mut self, number: Number) {
        packed::push_number(&mut self.bytes, number);
    }

    pub fn string(&mut self, text: &str) {
        self.text(Text::new(text.as_bytes()));
    }

    #[inline(always)]
    pub(crate) fn text(&mut self, text: Text) {
        if TEXT_HEAD_BYTES + text.len <= packed::MAX_BYTES {
            packed::push_text(&mut self.bytes, text);
        } else {
            self.large = Some(Tree::string(text.bytes()));
        }
    }

    pub fn value(&mut self, value: Value) {
        match value.0 {
            Form::Packed(bytes) => self.bytes.extend_from_slice(bytes),
            Form::Tree(tree) => self.large = Some(tree.clone()),
        }
    }

    /// Begins an object, or without names an array. `None` beyond [`MAX_DEPTH`].
    #[inline]
    pub fn open(&mut self, has_names: bool) -> Option<Container> {
        self.depth += 1;
        let start = self.bytes.len();
        self.bytes.extend_from_slice(&[0; HEAD_BYTES]);
        (self.depth <= MAX_DEPTH).then(|| Container {
            has_names,
            start,
            end: self.bytes.len(),
            count: 0,
            limits: (packed::MAX_BYTES, packed::max_count(has_names)),
            names: 0,
            is_name_repeated: false,
            tree: None,
        })
    }

    pub fn name(&mut self, object: &mut Container, name: &str) {
        self.key(object, Text::new(name.as_bytes()));
    }

    #[inline(always)]
    pub(crate) fn key(&mut self, object: &mut Container, text: Text) {
        let name = text.bytes();
        let byte = |byte: Option<&u8>| byte.map_or(0, |&byte| usize::from(byte));
        let bit = 1 << ((name.len() * 11 + byte(name.first()) * 5 + byte(name.last())) % 64);
        object.is_name_repeated = object.names & bit != 0
            && find_member(&self.bytes[object.start + HEAD_BYTES..], name).is_some();
        object.names |= bit;
        packed::push_text(&mut self.bytes, text);
    }

    #[inline(always)]
    pub fn end_entry(&mut self, container: &mut Container) {
        let (max_bytes, max_count) = container.limits;
        if self.bytes.len() - container.start > max_bytes
            || container.count >= max_count
            || container.is_name_repeated
            || self.large.is_some()
        {
            return self.spill(container);
        }
        (container.count, container.end) = (container.count + 1, self.bytes.len());
    }

    #[inline(never)]
    fn spill(&mut self, container: &mut Container) {
        let Container { has_names, start, end, count, .. } = *container;
        let first = start + HEAD_BYTES;
        let tree =
            container.tree.get_or_insert_with(|| Tree::container(has_names, self.seed).into());
        tree.extend(&self.bytes[first..end], count);
        let (newest, large) = (&self.bytes[end..], self.large.take());
        match &large {
            Some(large) => tree.put(Entry { key: newest, value: Value(Form::Tree(large)) }),
            None if has_names => tree.extend(newest, 1),
            None => {}
        }
        // Elements gather in the buffer until they fill a run. Members go one by one, to be indexed.
        let is_kept = large.is_none() && !has_names;
        self.bytes.drain(first..if is_kept { end } else { self.bytes.len() });
        (container.count, container.end) = (is_kept.into(), self.bytes.len());
        container.limits = (HEAD_BYTES + RUN_BYTES, if has_names { 0 } else { RUN_ENTRIES });
    }

    #[inline]
    pub fn close(&mut self, container: Container) {
        self.depth -= 1;
        let Container { has_names, start, count, .. } = container;
        if let Some(tree) = container.tree {
            return self.close_tree(*tree, start, count);
        }
        let (head, entries) = self.bytes[start..].split_at_mut(HEAD_BYTES);
        let tag = if has_names { OBJECT } else { ARRAY };
        head.copy_from_slice(&packed::head(tag, count, entries.len()));
    }

    #[inline(never)]
    fn close_tree(&mut self, mut tree: Tree, start: usize, count: usize) {
        tree.extend(&self.bytes[start + HEAD_BYTES..], count);
        self.bytes.truncate(start);
        match tree.repack() {
            Some(bytes) => self.bytes.extend_from_slice(&bytes),
            None => self.large = Some(tree),
        }
    }

    #[inline]
    pub fn finish(self) -> Document {
        Document(self.large.map_or(Owned::Packed(self.bytes), Owned::Tree))
    }
}
