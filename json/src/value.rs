//! A view of a document, or of any part of one.

use std::borrow::Cow;

use crate::number::Number;
use crate::packed::{self, ARRAY, FALSE, HEAD_BYTES, NULL, OBJECT, TRUE};
use crate::rope::{Rope, Stretch};
use crate::tree::Tree;

#[derive(Clone, Copy)]
pub struct Value<'a>(pub(crate) Form<'a>);

#[derive(Clone, Copy)]
pub(crate) enum Form<'a> {
    /// Exactly one value.
    Packed(&'a [u8]),
    Tree(&'a Tree),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Null,
    Bool,
    Number,
    String,
    Array,
    Object,
}

/// An element of an array, or a member of an object.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    /// As a packed string, or empty for an element.
    pub(crate) key: &'a [u8],
    pub value: Value<'a>,
}

impl<'a> Entry<'a> {
    /// `None` for an element.
    #[inline]
    pub fn name(&self) -> Option<&'a [u8]> {
        (!self.key.is_empty()).then(|| packed::text(self.key))
    }

    /// Takes the first off some packed entries.
    #[inline(always)]
    pub(crate) fn take(entries: &mut &'a [u8], has_names: bool) -> Self {
        let (key, rest) = if has_names { packed::split(entries) } else { entries.split_at(0) };
        let (value, rest) = packed::split(rest);
        *entries = rest;
        Self { key, value: Value::from_packed(value) }
    }
}

impl<'a> Value<'a> {
    pub const NULL: Self = Self::from_packed(&[NULL]);

    /// `bytes` must have come from [`Value::as_packed`]. Any others may cause a panic later.
    #[inline(always)]
    pub const fn from_packed(bytes: &'a [u8]) -> Self {
        Self(Form::Packed(bytes))
    }

    /// All of a small value, in at most 2 KB. The layout may change in any version.
    #[inline(always)]
    pub fn as_packed(self) -> Option<&'a [u8]> {
        if let Form::Packed(bytes) = self.0 { Some(bytes) } else { None }
    }

    #[inline]
    pub fn kind(self) -> Kind {
        match self.0 {
            Form::Tree(tree) => tree.kind(),
            Form::Packed(bytes) => match bytes[0] {
                OBJECT => Kind::Object,
                ARRAY => Kind::Array,
                NULL => Kind::Null,
                FALSE | TRUE => Kind::Bool,
                tag if packed::is_text(tag) => Kind::String,
                _ => Kind::Number,
            },
        }
    }

    #[inline]
    pub fn is_container(self) -> bool {
        matches!(self.kind(), Kind::Array | Kind::Object)
    }

    /// The memory that it takes, in constant time.
    #[inline]
    pub fn bytes(self) -> usize {
        match self.0 {
            Form::Packed(bytes) => bytes.len(),
            Form::Tree(tree) => tree.heap_bytes(),
        }
    }

    pub fn as_bool(self) -> Option<bool> {
        self.as_packed().filter(|_| self.kind() == Kind::Bool).map(|bytes| bytes[0] == TRUE)
    }

    #[inline]
    pub fn as_number(self) -> Option<Number> {
        packed::number(self.as_packed()?)
    }

    /// A long string is copied.
    pub fn as_text(self) -> Option<Cow<'a, [u8]>> {
        match self.0 {
            _ if self.kind() != Kind::String => None,
            Form::Packed(string) => Some(packed::text(string).into()),
            Form::Tree(tree) => {
                let mut text = Vec::with_capacity(tree.len());
                tree.pieces(0).for_each(|piece| text.extend_from_slice(packed::text(piece)));
                Some(text.into())
            }
        }
    }

    /// The bytes of a string or the entries of a container, and otherwise zero.
    #[inline]
    pub fn len(self) -> usize {
        match self.0 {
            Form::Tree(tree) => tree.len(),
            Form::Packed(bytes) if bytes[0] >= ARRAY => packed::count(bytes),
            Form::Packed(bytes) if packed::is_text(bytes[0]) => packed::text(bytes).len(),
            Form::Packed(_) => 0,
        }
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// There are none unless it is an array or an object.
    #[inline]
    pub fn entries(self) -> Entries<'a> {
        self.entries_from(0)
    }

    #[inline]
    pub fn entries_from(self, start: usize) -> Entries<'a> {
        match self.0 {
            Form::Packed(bytes) if bytes[0] >= ARRAY && start < packed::count(bytes) => {
                let (all, has_names) = (&bytes[HEAD_BYTES..], bytes[0] == OBJECT);
                let run = &all[packed::span(all, start, has_names)..];
                Entries { run, has_names, rest: None }
            }
            Form::Tree(tree) if tree.kind() != Kind::String => Entries::of(tree.rope(), start),
            _ => Entries { run: &[], has_names: false, rest: None },
        }
    }

    #[inline]
    pub fn entry(self, position: usize) -> Option<Entry<'a>> {
        self.entries_from(position).next()
    }

    /// The position and the value of an object's member.
    #[inline]
    pub fn member(self, name: &[u8]) -> Option<(usize, Self)> {
        match self.0 {
            Form::Packed(bytes) if bytes[0] == OBJECT => find_member(&bytes[HEAD_BYTES..], name),
            Form::Packed(_) => None,
            Form::Tree(tree) => tree.member(name),
        }
    }

    /// Follows a location: the position of an entry in this value, then one in that, and so on.
    #[inline]
    pub fn at(self, location: &[usize]) -> Option<Self> {
        location.iter().try_fold(self, |outer, &position| Some(outer.entry(position)?.value))
    }

    /// How many arrays and objects lie within each other in it, counting itself.
    pub fn depth(self) -> usize {
        let inner = self.entries().map(|entry| entry.value.depth()).max();
        usize::from(self.is_container()) + inner.unwrap_or(0)
    }

    /// Whether they hold the same, in any order of members. `1` is not `1.0`.
    pub fn is_identical(self, other: Value) -> bool {
        self.equals(other, |left, right| left.widened() == right.widened())
    }

    pub(crate) fn equals(self, other: Value, numbers: fn(Number, Number) -> bool) -> bool {
        if self.kind() != other.kind() || self.len() != other.len() {
            return false;
        }
        match self.kind() {
            Kind::Null | Kind::Bool => self.as_packed() == other.as_packed(),
            Kind::Number => {
                self.as_number().zip(other.as_number()).is_some_and(|(a, b)| numbers(a, b))
            }
            Kind::String => self.as_text() == other.as_text(),
            Kind::Array => (self.entries().zip(other.entries()))
                .all(|(left, right)| left.value.equals(right.value, numbers)),
            Kind::Object => self.entries().all(|left| {
                let right = other.member(packed::text(left.key));
                right.is_some_and(|(_, right)| left.value.equals(right, numbers))
            }),
        }
    }
}

#[inline]
pub(crate) fn find_member<'a>(mut members: &'a [u8], name: &[u8]) -> Option<(usize, Value<'a>)> {
    let mut position = 0;
    while !members.is_empty() {
        let (key, rest) = packed::split(members);
        let size = packed::size(rest);
        // Most names differ at their end, which spares the call to compare them.
        if name.last().is_none_or(|last| key.last() == Some(last)) && packed::text(key) == name {
            return Some((position, Value::from_packed(&rest[..size])));
        }
        (members, position) = (&rest[size..], position + 1);
    }
    None
}

pub struct Entries<'a> {
    run: &'a [u8],
    has_names: bool,
    /// Where more come from after the run, and the position of the first of them.
    rest: Option<(&'a Rope, usize)>,
}

impl<'a> Entries<'a> {
    pub(crate) fn of(rope: &'a Rope, start: usize) -> Self {
        Self { run: &[], has_names: rope.has_names(), rest: Some((rope, start)) }
    }

    fn next_of_rope(&mut self) -> Option<Entry<'a>> {
        let (rope, position) = self.rest.as_mut().filter(|(rope, at)| *at < rope.len())?;
        let (stretch, count) = rope.stretch_from(*position);
        *position += count;
        Some(match stretch {
            Stretch::Large(entry) => entry,
            Stretch::Run(run) => {
                self.run = run;
                Entry::take(&mut self.run, self.has_names)
            }
        })
    }
}

impl<'a> Iterator for Entries<'a> {
    type Item = Entry<'a>;

    #[inline]
    fn next(&mut self) -> Option<Entry<'a>> {
        if !self.run.is_empty() {
            Some(Entry::take(&mut self.run, self.has_names))
        } else if self.rest.is_some() {
            self.next_of_rope()
        } else {
            None
        }
    }
}
