//! A string, array or object that is too large to pack, or that holds one that is.
//!
//! Each is a [`Rope`]. A string's entries are pieces of it, cut at any byte, and all but the last are
//! full. An object has an [`Index`] too, with exactly one entry for each member.

use crate::document::{Document, Part};
use crate::index::{Index, Seed};
use crate::packed::{self, ARRAY, HEAD_BYTES, OBJECT, TEXT_HEAD_BYTES};
use crate::rope::Rope;
use crate::value::{Entries, Entry, Kind, Value};

const PIECE_BYTES: usize = 4096 - TEXT_HEAD_BYTES;

#[derive(Clone)]
pub struct Tree {
    rope: Rope,
    shape: Shape,
}

#[derive(Clone)]
enum Shape {
    String { len: usize },
    Array,
    Object(Index),
}

impl Tree {
    pub fn container(has_names: bool, seed: Seed) -> Self {
        let shape = if has_names { Shape::Object(Index::new(seed)) } else { Shape::Array };
        Self { rope: Rope::new(has_names), shape }
    }

    pub fn string(text: &[u8]) -> Self {
        let mut tree = Self { rope: Rope::new(false), shape: Shape::String { len: 0 } };
        tree.append_text(text);
        tree
    }

    /// From a packed string, array or object.
    pub fn unpack(bytes: &[u8], seed: Seed) -> Self {
        if packed::is_text(bytes[0]) {
            return Self::string(packed::text(bytes));
        }
        let mut tree = Self::container(bytes[0] == OBJECT, seed);
        tree.extend(&bytes[HEAD_BYTES..], packed::count(bytes));
        tree
    }

    /// Its packed form, if it has shrunk so far that it will not soon outgrow that again.
    pub fn repack(&self) -> Option<Vec<u8>> {
        let (len, has_names) = (self.len(), self.rope.has_names());
        if self.rope.heap_bytes() > packed::MAX_BYTES / 2
            || len > packed::max_count(has_names) / 2
            || self.kind() == Kind::String
        {
            return None;
        }
        let mut entries = Vec::new();
        for entry in Entries::of(&self.rope, 0) {
            entries.extend_from_slice(entry.key);
            entries.extend_from_slice(entry.value.as_packed()?);
        }
        let head = packed::head(if has_names { OBJECT } else { ARRAY }, len, entries.len());
        Some([&head[..], &entries].concat())
    }

    #[inline]
    pub fn kind(&self) -> Kind {
        match self.shape {
            Shape::String { .. } => Kind::String,
            Shape::Array => Kind::Array,
            Shape::Object(_) => Kind::Object,
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        if let Shape::String { len } = self.shape { len } else { self.rope.len() }
    }

    #[inline]
    pub fn heap_bytes(&self) -> usize {
        let index = if let Shape::Object(index) = &self.shape { index.heap_bytes() } else { 0 };
        self.rope.heap_bytes() + index
    }

    pub fn rope(&self) -> &Rope {
        &self.rope
    }

    /// For changes that leave an object's names, and a string, as they are.
    pub fn rope_mut(&mut self) -> &mut Rope {
        &mut self.rope
    }

    /// A string's pieces, each packed.
    pub fn pieces(&self, start: usize) -> impl Iterator<Item = &[u8]> {
        Entries::of(&self.rope, start).filter_map(|piece| piece.value.as_packed())
    }

    pub fn append_text(&mut self, mut text: &[u8]) {
        let Shape::String { len } = &mut self.shape else { unreachable!("it is a string") };
        let in_last = *len % PIECE_BYTES;
        *len += text.len();
        if in_last > 0 {
            let (filling, rest) = text.split_at(text.len().min(PIECE_BYTES - in_last));
            let last = self.rope.len() - 1;
            let old = self.pieces(last).next().map(packed::text).unwrap_or_default();
            let filled = packed::string(&[old, filling].concat());
            self.rope.replace(last, Value::from_packed(&filled).into());
            text = rest;
        }
        text.chunks(PIECE_BYTES).for_each(|piece| self.rope.extend(&packed::string(piece), 1));
    }

    pub fn member(&self, name: &[u8]) -> Option<(usize, Value<'_>)> {
        let Shape::Object(index) = &self.shape else { return None };
        index.candidates(name).find_map(|position| {
            let member = Entries::of(&self.rope, position).next()?;
            (packed::text(member.key) == name).then_some((position, member.value))
        })
    }

    /// Appends an entry. A member whose name is taken replaces that one's value instead.
    pub fn put(&mut self, entry: Entry) {
        if let Some((position, _)) = entry.name().and_then(|name| self.member(name)) {
            return self.rope.replace(position, entry);
        }
        if let Shape::Object(index) = &mut self.shape {
            index.toggle(packed::text(entry.key), self.rope.len());
        }
        self.rope.insert(self.rope.len(), entry);
    }

    /// As [`Tree::put`] for each of `count` packed entries.
    pub fn extend(&mut self, mut entries: &[u8], count: usize) {
        if self.rope.has_names() {
            (0..count).for_each(|_| self.put(Entry::take(&mut entries, true)));
        } else if count > 0 {
            self.rope.extend(entries, count);
        }
    }

    /// The last member takes its place, so that no other position changes.
    pub fn remove_member(&mut self, position: usize) {
        let Shape::Object(index) = &mut self.shape else { unreachable!("it is an object") };
        let last = self.rope.len() - 1;
        let [gone, moved] =
            [position, last].map(|at| Entries::of(&self.rope, at).next().expect("it is a member"));
        index.toggle(packed::text(gone.key), position);
        if position != last {
            [last, position].iter().for_each(|&at| index.toggle(packed::text(moved.key), at));
            let (key, value) = (moved.key.to_vec(), Document::from(moved.value));
            self.rope.replace(position, Entry { key: &key, value: value.value() });
        }
        self.rope.remove(last..last + 1);
    }

    pub fn into_parts(self, parts: &mut Vec<Part>) {
        parts.push(Part::Rope(self.rope));
        if let Shape::Object(index) = self.shape {
            parts.push(index.into_part());
        }
    }
}
