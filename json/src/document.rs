//! A value that owns its data.

use std::sync::Arc;

use crate::index::Trie;
use crate::number::Number;
use crate::packed::{self, ARRAY, FALSE, OBJECT, TRUE};
use crate::rope::{Rope, block_bytes};
use crate::tree::Tree;
use crate::value::{Form, Value};

/// A clone takes constant time, however large it is.
#[derive(Clone)]
pub struct Document(pub(crate) Owned);

#[derive(Clone)]
pub(crate) enum Owned {
    Packed(Vec<u8>),
    Tree(Tree),
}

impl Document {
    pub fn empty_array() -> Self {
        Value::from_packed(&packed::head(ARRAY, 0, 0)).into()
    }

    pub fn empty_object() -> Self {
        Value::from_packed(&packed::head(OBJECT, 0, 0)).into()
    }

    #[inline]
    pub fn value(&self) -> Value<'_> {
        match &self.0 {
            Owned::Packed(bytes) => Value::from_packed(bytes),
            Owned::Tree(tree) => Value(Form::Tree(tree)),
        }
    }

    /// In constant time. What it shares with its clones is counted in each.
    #[inline]
    pub fn heap_bytes(&self) -> usize {
        match &self.0 {
            Owned::Packed(bytes) => block_bytes(bytes.capacity()),
            Owned::Tree(tree) => tree.heap_bytes(),
        }
    }

    /// Whether more than a few dozen of its parts are in no clone, so that dropping it frees them.
    pub fn is_slow_to_drop(&self) -> bool {
        self.count_off_own_parts(&mut 64).is_none()
    }

    /// Gives up when `left` runs out.
    pub(crate) fn count_off_own_parts(&self, left: &mut usize) -> Option<()> {
        if let Owned::Tree(tree) = &self.0 {
            tree.rope().count_off_own_nodes(left)
        } else {
            Some(())
        }
    }

    /// For freeing a large one in steps.
    pub fn into_remains(self) -> Remains {
        let mut parts = Vec::new();
        self.into_parts(&mut parts);
        Remains(parts)
    }

    pub(crate) fn into_parts(self, parts: &mut Vec<Part>) {
        if let Owned::Tree(tree) = self.0 {
            tree.into_parts(parts);
        }
    }
}

impl From<Value<'_>> for Document {
    #[inline]
    fn from(value: Value) -> Self {
        Self(match value.0 {
            Form::Packed(bytes) => {
                // A copy is mostly made to be edited, which should not have to move it.
                let mut copy = Vec::with_capacity(bytes.len() + 16);
                copy.extend_from_slice(bytes);
                Owned::Packed(copy)
            }
            Form::Tree(tree) => Owned::Tree(tree.clone()),
        })
    }
}

impl From<bool> for Document {
    fn from(value: bool) -> Self {
        Self(Owned::Packed(vec![if value { TRUE } else { FALSE }]))
    }
}

impl From<Number> for Document {
    #[inline]
    fn from(number: Number) -> Self {
        let mut bytes = Vec::with_capacity(16);
        packed::push_number(&mut bytes, number);
        Self(Owned::Packed(bytes))
    }
}

/// Each step frees a small part of a document, and gives about how many bytes that was.
pub struct Remains(Vec<Part>);

pub enum Part {
    Rope(Rope),
    Trie(Arc<Trie>),
}

impl Iterator for Remains {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        Some(match self.0.pop()? {
            Part::Rope(rope) => rope.dismantle(&mut self.0),
            Part::Trie(trie) => trie.dismantle(&mut self.0),
        })
    }
}
