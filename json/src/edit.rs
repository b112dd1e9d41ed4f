//! Changing a document. The cost is that of the change, plus a few KB for each level above it.

use std::borrow::Cow;
use std::ops::Range;

use smallvec::SmallVec;

use crate::builder::Builder;
use crate::document::{Document, Owned};
use crate::index::Seed;
use crate::number::{Number, Precision};
use crate::packed::{self, HEAD_BYTES, OBJECT};
use crate::tree::Tree;
use crate::value::{Entry, Kind, Value};

/// What to do to one value, which must be of the right kind and have the positions named. The caller
/// keeps the document within [`MAX_DEPTH`](crate::MAX_DEPTH).
#[derive(Clone)]
pub enum Change<'a> {
    Replace(Cow<'a, Document>),
    /// Puts elements into an array, before a position.
    Insert(usize, &'a [Document]),
    RemoveElements(Range<usize>),
    KeepElements(Range<usize>),
    /// Appends a member to an object that has none of that name.
    AddMember(&'a [u8], Value<'a>),
    /// The object's last member takes its position.
    RemoveMember(usize),
    AppendText(&'a [u8]),
}

impl Change<'_> {
    #[inline]
    pub fn replace(value: impl Into<Document>) -> Self {
        Self::Replace(Cow::Owned(value.into()))
    }

    /// About how much memory it adds.
    pub fn added_bytes(&self) -> usize {
        match self {
            Self::Replace(new) => new.value().bytes(),
            Self::Insert(_, elements) => elements.iter().map(|new| new.value().bytes()).sum(),
            Self::AddMember(name, value) => name.len() + value.bytes(),
            Self::AppendText(text) => text.len(),
            Self::RemoveElements(_) | Self::KeepElements(_) | Self::RemoveMember(_) => 0,
        }
    }
}

const EXISTS: &str = "a change is to a value that exists";

impl Document {
    /// `location` is as in [`Value::at`].
    pub fn apply(&mut self, location: &[usize], change: &Change, seed: Seed) {
        let (outer, new) = match (change, location) {
            (Change::Replace(new), [outer @ .., _]) => (outer, std::slice::from_ref(&**new)),
            (Change::Insert(_, new), _) => (location, *new),
            _ => return self.edit(location, change, seed),
        };
        let first = self.value().at(outer).expect(EXISTS).entry(0);
        match first.and_then(|first| first.value.as_number()) {
            Some(Number::Float(_, narrow)) if narrow != Precision::Double => {
                let new = self.conform(outer, narrow, new, seed);
                let change = match change {
                    Change::Insert(position, _) => Change::Insert(*position, &new),
                    _ => Change::Replace(Cow::Borrowed(&new[0])),
                };
                self.edit(location, &change, seed);
            }
            _ => self.edit(location, change, seed),
        }
    }

    /// Widens an array of narrow floats as far as `new` elements need, and gives those to match.
    #[cold]
    fn conform(&mut self, array: &[usize], old: Precision, new: &[Self], seed: Seed) -> Vec<Self> {
        let float = |value: Value| match value.as_number() {
            Some(Number::Float(value, _)) => Some(value),
            _ => None,
        };
        let holds_all = |precision: &Precision| {
            new.iter().all(|new| float(new.value()).is_some_and(|value| precision.holds(value)))
        };
        let precision = [old, Precision::Single].into_iter().find(holds_all);
        let precision = precision.unwrap_or(Precision::Double);
        let convert = |value: Value| match float(value) {
            Some(float) => Self::from(Number::Float(float, precision)),
            None => value.into(),
        };
        if precision != old {
            let mut builder = Builder::new(0, seed);
            let mut widened = builder.open(false).expect("one level is allowed");
            for element in self.value().at(array).expect(EXISTS).entries() {
                builder.value(convert(element.value).value());
                builder.end_entry(&mut widened);
            }
            builder.close(widened);
            self.edit(array, &Change::replace(builder.finish()), seed);
        }
        new.iter().map(|new| convert(new.value())).collect()
    }

    fn edit(&mut self, location: &[usize], change: &Change, seed: Seed) {
        if let (Change::Replace(new), []) = (change, location) {
            return self.clone_from(new);
        }
        if let Owned::Packed(bytes) = &mut self.0 {
            if edit_packed(bytes, location, change).is_some() {
                return;
            }
            self.0 = Owned::Tree(Tree::unpack(bytes, seed));
        }
        let Owned::Tree(tree) = &mut self.0 else { unreachable!() };
        match (location, change) {
            ([position, rest @ ..], _) => {
                tree.rope_mut().update(*position, &mut |inner| inner.edit(rest, change, seed));
            }
            (_, Change::Replace(_)) => unreachable!(),
            (_, Change::Insert(start, elements)) => {
                for (position, element) in (*start..).zip(*elements) {
                    tree.rope_mut().insert(position, element.value().into());
                }
            }
            (_, Change::RemoveElements(range)) => tree.rope_mut().remove(range.clone()),
            (_, Change::KeepElements(kept)) => {
                for gone in [kept.end..tree.len(), 0..kept.start] {
                    tree.rope_mut().remove(gone);
                }
            }
            (_, &Change::AddMember(name, value)) => {
                tree.put(Entry { key: &packed::string(name), value });
            }
            (_, Change::RemoveMember(position)) => tree.remove_member(*position),
            (_, Change::AppendText(text)) => tree.append_text(text),
        }
        if let Some(bytes) = tree.repack() {
            self.0 = Owned::Packed(bytes);
        }
    }

    /// Applies a merge patch, as RFC 7396 defines it, to the value at a location.
    pub fn merge(&mut self, location: &[usize], patch: Value, seed: Seed) {
        if patch.kind() != Kind::Object {
            return self.apply(location, &Change::replace(patch), seed);
        }
        if self.value().at(location).expect(EXISTS).kind() != Kind::Object {
            self.apply(location, &Change::replace(Self::empty_object()), seed);
        }
        for member in patch.entries() {
            let (object, name) =
                (self.value().at(location).expect(EXISTS), packed::text(member.key));
            let position = match (object.member(name), member.value.kind()) {
                (None, Kind::Null) => continue,
                (Some((position, _)), Kind::Null) => {
                    self.edit(location, &Change::RemoveMember(position), seed);
                    continue;
                }
                (Some((position, _)), _) => position,
                (None, _) => {
                    let position = object.len();
                    self.edit(location, &Change::AddMember(name, Value::NULL), seed);
                    position
                }
            };
            self.merge(&[location, &[position]].concat(), member.value, seed);
        }
    }
}

/// `None` if the result could not be packed, and then nothing is changed.
fn edit_packed(bytes: &mut Vec<u8>, location: &[usize], change: &Change) -> Option<()> {
    let entry_at = |head: usize, position: usize| {
        head + HEAD_BYTES
            + packed::span(&bytes[head + HEAD_BYTES..], position, bytes[head] == OBJECT)
    };
    let (mut heads, mut at) = (SmallVec::<[usize; 8]>::new(), 0);
    for &position in location {
        heads.push(at);
        let entry = entry_at(at, position);
        at = entry + if bytes[at] == OBJECT { packed::size(&bytes[entry..]) } else { 0 };
    }
    let end = at + packed::size(&bytes[at..]);
    if change.added_bytes() > packed::MAX_BYTES {
        return None;
    }

    // What gives way to what, and how many entries the value has then.
    let len = || packed::count(&bytes[at..]);
    let (range, new, count): (_, Cow<[u8]>, _) = match change {
        Change::Replace(new) => (at..end, new.value().as_packed()?.into(), None),
        Change::AppendText(text) => {
            (at..end, packed::string(&[packed::text(&bytes[at..end]), text].concat()).into(), None)
        }
        Change::Insert(position, elements) => {
            let (mut new, start) = (Vec::new(), entry_at(at, *position));
            for element in *elements {
                new.extend_from_slice(element.value().as_packed()?);
            }
            (start..start, new.into(), Some(len() + elements.len()))
        }
        Change::RemoveElements(gone) => {
            let range = entry_at(at, gone.start)..entry_at(at, gone.end);
            (range, Cow::default(), Some(len() - gone.len()))
        }
        Change::KeepElements(kept) => {
            let new = bytes[entry_at(at, kept.start)..entry_at(at, kept.end)].to_vec();
            (at + HEAD_BYTES..end, new.into(), Some(kept.len()))
        }
        Change::AddMember(name, value) => {
            (end..end, [&packed::string(name), value.as_packed()?].concat().into(), Some(len() + 1))
        }
        Change::RemoveMember(position) => {
            let [start, next, last] = [*position, position + 1, len() - 1].map(|n| entry_at(at, n));
            let kept = bytes.get(next..last).map(|between| [&bytes[last..end], between].concat());
            (start..end, kept.unwrap_or_default().into(), Some(len() - 1))
        }
    };
    let max_count = packed::max_count(bytes[at] == OBJECT);
    if bytes.len() - range.len() + new.len() > packed::MAX_BYTES || count > Some(max_count) {
        return None;
    }

    if let Some(count) = count {
        bytes[at + 1] = count as u8;
        heads.push(at);
    }
    for &head in &heads {
        let entry_bytes = packed::size(&bytes[head..]) - HEAD_BYTES - range.len() + new.len();
        let resized = packed::head(bytes[head], packed::count(&bytes[head..]), entry_bytes);
        bytes[head..head + HEAD_BYTES].copy_from_slice(&resized);
    }
    packed::replace(bytes, range, &[&new]);
    Some(())
}
