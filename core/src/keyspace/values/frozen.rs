//! A key's value at one moment, which later writes leave as it was.
//!
//! An inline value is copied. Of a boxed one there is only a [`Version`], so neither freezing it nor
//! writing to it afterwards takes longer for a larger value. Any number of them may exist at once.

use super::extension::{Extension, Kind, Still};
use super::hash::{self, LargeHash};
use super::{Large, Record};
use crate::types::dict::Dict;
use crate::types::list::FrozenList;
use crate::types::member_set::MemberSet;
use crate::types::sorted_set::Indexed;
use crate::types::stream::FrozenStream;
use crate::types::versioned::Version;

/// Copying or encoding a value of this size holds nobody up.
pub const MAX_COPIED_BYTES: usize = 64 << 10;

/// One that is no longer wanted goes to [`Keyspace::let_go`](crate::keyspace::Keyspace::let_go).
pub struct Frozen {
    /// The whole of an inline value's record, and all but the payload of another's.
    record: Record,
    value: Option<Box<FrozenValue>>,
}

pub enum FrozenValue {
    String(Version<Vec<u8>>),
    List(FrozenList),
    Hash { fields: Version<Dict>, len: usize, deadline_floor: Option<u64> },
    Set { members: Version<MemberSet>, len: usize },
    SortedSet { members: Version<Indexed>, len: usize },
    Stream(FrozenStream),
    Extension(Extension<dyn Still>),
}

impl Frozen {
    /// Changes neither the value nor its size.
    pub fn of(record: &mut Record) -> Self {
        let deadline_floor = hash::field_deadline_floor(record);
        let value = match record.as_boxed_mut() {
            None => return Self { record: record.clone(), value: None },
            Some(Large::String(text)) => FrozenValue::String(text.version()),
            Some(Large::List(list)) => FrozenValue::List(list.freeze()),
            Some(Large::Hash(LargeHash(dict))) => {
                FrozenValue::Hash { fields: dict.version(), len: dict.len(), deadline_floor }
            }
            Some(Large::Set(set)) => FrozenValue::Set { members: set.version(), len: set.len() },
            Some(Large::SortedSet(set)) => {
                FrozenValue::SortedSet { members: set.version(), len: set.len() }
            }
            Some(Large::Stream(stream)) => FrozenValue::Stream(stream.freeze()),
            Some(Large::Extension(Extension { kind, value })) => {
                FrozenValue::Extension(Extension { kind, value: value.freeze() })
            }
        };
        let mut head = Record::inline(record.key(), 0, &[], record.deadline());
        head.set_access(record.access());
        Self { record: head, value: Some(Box::new(value)) }
    }

    pub fn key(&self) -> &[u8] {
        self.record.key()
    }

    /// The record, and its value if that was boxed.
    pub fn parts(&self) -> (&Record, Option<&FrozenValue>) {
        (&self.record, self.value.as_deref())
    }

    /// For reading the value through, after which it cannot be thawed.
    pub fn value_mut(&mut self) -> Option<&mut FrozenValue> {
        self.value.as_deref_mut()
    }

    /// The record as it was. While the value is still held by a key, or frozen for somebody else,
    /// this takes a copy of it.
    pub fn thaw(self) -> Record {
        let Self { mut record, value } = self;
        if let Some(value) = value {
            record.set_boxed(value.thaw());
        }
        record
    }

    /// A record to free, if this was the last to hold a collection. What it holds is unspecified.
    pub(in crate::keyspace) fn into_remains(self) -> Option<Record> {
        let Self { mut record, value } = self;
        record.set_boxed(match *value? {
            FrozenValue::Hash { fields, .. } => {
                Large::Hash(LargeHash(fields.into_remains()?.into()))
            }
            FrozenValue::Set { members, .. } => Large::Set(members.into_remains()?.into()),
            FrozenValue::SortedSet { members, .. } => {
                Large::SortedSet(members.into_remains()?.into())
            }
            FrozenValue::List(list) if list.is_last() => Large::List(list.thaw()),
            FrozenValue::Stream(stream) if stream.log.is_last() => Large::Stream(stream.thaw()),
            FrozenValue::Extension(Extension { kind, value }) => {
                Large::Extension(Extension { kind, value: value.into_remains()? })
            }
            FrozenValue::String(_) | FrozenValue::List(_) | FrozenValue::Stream(_) => return None,
        });
        Some(record)
    }
}

impl FrozenValue {
    /// As [`hash::field_deadline_floor`].
    pub fn field_deadline_floor(&self) -> Option<u64> {
        if let Self::Hash { deadline_floor, .. } = *self { deadline_floor } else { None }
    }

    /// `None` for the classic six.
    pub fn extension(&self) -> Option<&'static Kind> {
        if let Self::Extension(held) = self { Some(held.kind) } else { None }
    }

    fn thaw(self) -> Large {
        match self {
            Self::String(text) => Large::String(text.restore().into()),
            Self::List(list) => Large::List(list.thaw()),
            Self::Hash { fields, .. } => Large::Hash(LargeHash(fields.restore().into())),
            Self::Set { members, .. } => Large::Set(members.restore().into()),
            Self::SortedSet { members, .. } => Large::SortedSet(members.restore().into()),
            Self::Stream(stream) => Large::Stream(stream.thaw()),
            Self::Extension(Extension { kind, value }) => {
                Large::Extension(Extension { kind, value: value.thaw() })
            }
        }
    }
}
