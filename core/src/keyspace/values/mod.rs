//! What a record's payload means.
//!
//! A small value is packed inline, under a [`Form`] tag; a large one is a boxed [`Large`]. Each
//! type's module hides that difference behind a [`View`] to read and an [`Editor`] to write, and
//! changes form at Redis's thresholds, or later: see [`wide`].

pub mod extension;
pub mod frozen;
pub mod hash;
pub mod list;
pub mod packing;
pub mod set;
pub mod sorted_set;
pub mod stream;
pub mod string;
mod wide;

use super::{Entry, WrongType};
use crate::types::allocation::{Pieces, footprint};
use crate::types::buffer::Buffer;
use crate::types::dict::Dict;
use crate::types::member_set::MemberSet;
use crate::types::sorted_set::Indexed;
use crate::types::table::{CacheLine, Item};
use crate::types::versioned::Versioned;

pub type Record = crate::types::record::Record<Large>;

/// The most elements that a collection holds.
pub const MAX_ELEMENTS: usize = u32::MAX as usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueType {
    String,
    List,
    Hash,
    Set,
    SortedSet,
    Stream,
    Extension(&'static extension::Kind),
}

impl ValueType {
    /// As TYPE reports it.
    pub fn name(self) -> &'static str {
        match self {
            Self::String => "string",
            Self::List => "list",
            Self::Hash => "hash",
            Self::Set => "set",
            Self::SortedSet => "zset",
            Self::Stream => "stream",
            Self::Extension(kind) => kind.name,
        }
    }

    /// `None` for the classic six.
    #[inline]
    pub fn extension(self) -> Option<&'static extension::Kind> {
        if let Self::Extension(kind) = self { Some(kind) } else { None }
    }
}

/// The layout of an inline value. An inline collection with no elements has no bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    String,
    /// A string that Redis would not store as an integer, even if it spells one.
    Text,
    /// A string that was changed in place.
    EditedString,
    List,
    Hash,
    HashWithDeadlines,
    IntSet,
    Set,
    SortedSet,
    WideHash,
    WideSet,
    WideSortedSet,
    /// It has several tags: see [`packing`].
    Extension,
}

#[derive(Clone)]
pub enum Large {
    String(Versioned<Vec<u8>>),
    List(list::LargeList),
    Hash(hash::LargeHash),
    Set(set::LargeSet),
    SortedSet(sorted_set::LargeSortedSet),
    Stream(stream::LargeStream),
    Extension(extension::Extension),
}

/// What the keyspace needs to know of any boxed value. Both answers take constant time.
pub trait LargeValue {
    /// The memory that it owns, apart from its own size.
    fn heap_bytes(&self) -> usize;

    /// Whether the key should be deleted. Never true of a type that may be empty.
    fn is_spent(&self) -> bool;
}

impl Large {
    /// Whether it is made of more than a few dozen allocations.
    pub(super) fn is_slow_to_free(&self) -> bool {
        let allocations = match self {
            Self::String(_) => 1,
            Self::List(list) => list.chunk_count(),
            Self::Hash(hash::LargeHash(dict)) => dict.len(),
            Self::Set(set) => set.heap_bytes() / 512,
            Self::SortedSet(set) => set.heap_bytes() / 512,
            Self::Stream(stream) => {
                let other_bytes = stream.groups.heap_bytes() + stream.producers.heap_bytes();
                stream.log.chunk_count() + other_bytes / 256
            }
            Self::Extension(held) => return held.value.is_slow_to_free(),
        };
        allocations > 64
    }

    /// A value that is frozen has none: it is freed once the last frozen copy is let go.
    pub(super) fn into_pieces(self) -> Box<dyn Pieces> {
        fn of<P: Pieces>(pieces: Option<P>) -> Box<dyn Pieces> {
            Box::new(pieces.into_iter().flatten())
        }
        match self {
            Self::String(_) => Box::new(std::iter::empty()),
            Self::List(list) => Box::new(list.into_pieces()),
            Self::Hash(hash::LargeHash(dict)) => of(dict.into_alone().map(Dict::into_pieces)),
            Self::Set(set) => of(set.into_alone().map(MemberSet::into_pieces)),
            Self::SortedSet(set) => of(set.into_alone().map(Indexed::into_pieces)),
            Self::Stream(stream) => {
                let others = stream.groups.into_pieces().chain(stream.producers.into_pieces());
                Box::new(stream.log.into_pieces().chain(others))
            }
            Self::Extension(held) => held.value.into_pieces(),
        }
    }
}

/// A call through `dyn` could not be inlined, and every write makes three of these.
macro_rules! for_any_type {
    ($large:expr, $method:path) => {
        match $large {
            Large::String(value) => $method(&**value),
            Large::List(value) => $method(value),
            Large::Hash(value) => $method(value),
            Large::Set(value) => $method(&**value),
            Large::SortedSet(value) => $method(&**value),
            Large::Stream(value) => $method(value),
            Large::Extension(value) => $method(value),
        }
    };
}

impl LargeValue for Large {
    #[inline(always)]
    fn heap_bytes(&self) -> usize {
        for_any_type!(self, LargeValue::heap_bytes)
    }

    #[inline(always)]
    fn is_spent(&self) -> bool {
        for_any_type!(self, LargeValue::is_spent)
    }
}

/// Read access to a value of one type.
pub trait View<'a>: Sized {
    const TYPE: ValueType;

    /// `record` has that type.
    fn new(record: &'a Record) -> Self;
}

/// Write access to a value of one type.
pub trait Editor<'a>: Sized {
    const TYPE: ValueType;

    /// `entry` has that type.
    fn new(entry: Entry<'a>) -> Self;

    fn empty(key: &[u8]) -> Record;
}

impl Record {
    /// The layout of the inline value, or `None` for a large one.
    #[inline]
    pub fn form(&self) -> Option<Form> {
        use Form::*;
        const BY_TAG: [Form; 12] = [
            String,
            Text,
            EditedString,
            List,
            Hash,
            HashWithDeadlines,
            IntSet,
            Set,
            SortedSet,
            WideHash,
            WideSet,
            WideSortedSet,
        ];
        (!self.is_boxed()).then(|| *BY_TAG.get(usize::from(self.tag())).unwrap_or(&Extension))
    }

    #[inline(always)]
    pub fn value_type(&self) -> ValueType {
        match self.as_boxed() {
            Some(Large::String(_)) => ValueType::String,
            Some(Large::List(_)) => ValueType::List,
            Some(Large::Hash(_)) => ValueType::Hash,
            Some(Large::Set(_)) => ValueType::Set,
            Some(Large::SortedSet(_)) => ValueType::SortedSet,
            Some(Large::Stream(_)) => ValueType::Stream,
            Some(Large::Extension(held)) => ValueType::Extension(held.kind),
            None => match self.form() {
                None | Some(Form::String | Form::Text | Form::EditedString) => ValueType::String,
                Some(Form::List) => ValueType::List,
                Some(Form::Hash | Form::HashWithDeadlines | Form::WideHash) => ValueType::Hash,
                Some(Form::IntSet | Form::Set | Form::WideSet) => ValueType::Set,
                Some(Form::SortedSet | Form::WideSortedSet) => ValueType::SortedSet,
                Some(Form::Extension) => ValueType::Extension(self.packed_kind()),
            },
        }
    }

    #[inline(always)]
    pub fn view<'a, T: View<'a>>(&'a self) -> Result<T, WrongType> {
        if self.value_type() == T::TYPE { Ok(T::new(self)) } else { Err(WrongType) }
    }

    /// Redis's name for the form that it would keep this value in.
    pub fn encoding(&self) -> &'static str {
        match (self.value_type(), self.form()) {
            (ValueType::String, _) => string::encoding(self),
            (_, Some(Form::Extension)) => "raw",
            (_, Some(Form::IntSet)) => "intset",
            (_, Some(Form::HashWithDeadlines)) => "listpackex",
            (_, Some(Form::WideHash | Form::WideSet))
            | (ValueType::Hash | ValueType::Set, None) => "hashtable",
            (_, Some(Form::WideSortedSet)) | (ValueType::SortedSet, None) => "skiplist",
            (_, Some(_)) => "listpack",
            (ValueType::List, None) => "quicklist",
            (ValueType::Stream, None) => "stream",
            (ValueType::Extension(kind), None) => match kind.stored_as {
                extension::StoredAs::Module(_) => "raw",
                extension::StoredAs::Native { encoding, .. } => encoding,
            },
        }
    }

    #[inline(always)]
    pub fn heap_bytes(&self) -> usize {
        let large = |large: &Large| footprint(size_of::<Large>()) + large.heap_bytes();
        self.allocated_bytes() + self.as_boxed().map_or(0, large)
    }

    /// Whether the value is of a form that can hold deadlines of its own. It reads only the header.
    #[inline]
    pub fn may_have_field_deadlines(&self) -> bool {
        self.is_boxed() || self.tag() == Form::HashWithDeadlines as u8
    }

    #[inline(always)]
    pub fn is_empty_collection(&self) -> bool {
        match self.as_boxed() {
            Some(large) => large.is_spent(),
            None => self.bytes().is_empty() && self.value_type() != ValueType::String,
        }
    }
}

impl Item for Record {
    type Align = CacheLine;

    #[inline]
    fn prefetch(&self) {
        Record::prefetch(self);
    }

    /// The key's own deadline, or that of a field if it is earlier.
    #[inline(always)]
    fn deadline(&self) -> Option<u64> {
        let own = Record::deadline(self);
        if !self.may_have_field_deadlines() {
            return own;
        }
        match hash::field_deadline_hint(self) {
            Some(field) => Some(own.map_or(field, |own| own.min(field))),
            None => own,
        }
    }
}
