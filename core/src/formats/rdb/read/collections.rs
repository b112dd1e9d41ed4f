//! Building lists, sets, hashes and sorted sets from elements that come one at a time.
//!
//! Elements are set aside while they are few enough for a small form, which is then made in one
//! go. With one more they move into the large form, and the rest follow straight there.

use std::mem;

use super::input::{Parsed, damaged, require};
use crate::keyspace::Db;
use crate::keyspace::values::hash::{self, Field, LargeHash, MAX_DEADLINE_MS};
use crate::keyspace::values::set::{self, LargeSet, Member};
use crate::keyspace::values::{Form, Large, MAX_ELEMENTS, Record, sorted_set};
use crate::types::dict::Dict;
use crate::types::hasher::Hasher;
use crate::types::list::{Chunked, End, Limit, Run, inline};
use crate::types::member_set::MemberSet;
use crate::types::sorted_set::{Indexed, MAX_MEMBERS};
use crate::types::sorting::Sorting;

const REPEATED: &str = "a member or a field appears twice";
const TOO_MANY: &str = "a collection has too many elements";
const FIRST_BYTES: usize = 4096;
const FIRST_ROWS: usize = 128;

pub trait Builder: Send + 'static {
    /// `None` if there are no elements, as then there is no key.
    fn finish(self, key: &[u8], db: &mut Db) -> Parsed<Option<Record>>;
}

/// Elements that are set aside: each a name, a value that may be empty, and a `T`.
#[derive(Default)]
struct Staged<T> {
    bytes: Vec<u8>,
    rows: Vec<([usize; 2], T)>,
}

impl<T: Copy> Staged<T> {
    fn push(&mut self, name: &[u8], value: &[u8], extra: T) {
        if self.rows.is_empty() {
            // Most collections then need no other allocation.
            self.bytes.reserve(FIRST_BYTES);
            self.rows.reserve(FIRST_ROWS);
        }
        self.bytes.extend_from_slice(name);
        self.bytes.extend_from_slice(value);
        self.rows.push(([name.len(), value.len()], extra));
    }

    fn iter(&self) -> impl Iterator<Item = (&[u8], &[u8], T)> {
        let mut rest = &self.bytes[..];
        self.rows.iter().map(move |&([name_len, value_len], extra)| {
            let (name, value) = rest[..name_len + value_len].split_at(name_len);
            rest = &rest[name_len + value_len..];
            (name, value, extra)
        })
    }

    /// Whether there are any elements. Fails unless their names are distinct.
    fn has_any(&self, hasher: &Hasher) -> Parsed<bool> {
        let mut seen = hasher.set();
        seen.reserve(self.rows.len());
        require(self.iter().all(|(name, ..)| seen.insert(Member::Stored(name))), REPEATED)?;
        Ok(!self.rows.is_empty())
    }
}

pub struct ListBuilder(Chunked);

impl ListBuilder {
    pub fn new(db: &Db) -> Self {
        let (limit, depth) = (Limit::new(db.config.list_max_size), db.config.list_compress_depth);
        Self(Chunked::new(inline::read(&[]), limit, depth))
    }

    #[inline]
    pub fn add(&mut self, element: &[u8]) -> Parsed {
        require(self.0.len() < MAX_ELEMENTS, TOO_MANY)?;
        self.0.push(End::Back, element);
        Ok(())
    }

    /// Adds all of the elements as one chunk, or else none.
    pub fn adopt(&mut self, run: Run) -> bool {
        run.len() <= MAX_ELEMENTS - self.0.len() && self.0.try_push_chunk(run)
    }
}

impl Builder for ListBuilder {
    fn finish(self, key: &[u8], db: &mut Db) -> Parsed<Option<Record>> {
        let Self(list) = self;
        if !list.is_one_chunk_within(Limit::new(db.config.list_max_size)) {
            return Ok((list.len() > 0).then(|| Record::boxed(key, Large::List(list), None)));
        }
        let mut bytes = Vec::new();
        list.with_chunk(0, |run| inline::assign(&mut bytes, run));
        Ok(Some(Record::inline(key, Form::List as u8, &bytes, None)))
    }
}

/// The fields of a hash.
#[derive(Default)]
struct Fields {
    staged: Staged<Option<u64>>,
    large: Option<Dict>,
}

impl Fields {
    #[inline]
    fn add(&mut self, field: Field, max_small: usize, db: &mut Db) -> Parsed {
        let insert = |dict: &mut Dict, (name, value, deadline): (&[u8], &[u8], _)| {
            require(dict.len() < MAX_ELEMENTS, TOO_MANY)?;
            require(dict.insert(name, value, deadline), REPEATED)
        };
        if let Some(dict) = &mut self.large {
            return insert(dict, (field.name, field.value, field.deadline));
        }
        self.staged.push(field.name, field.value, field.deadline);
        if self.staged.rows.len() > max_small {
            let dict = self.large.insert(Dict::new(db.new_hasher()));
            mem::take(&mut self.staged).iter().try_for_each(|row| insert(dict, row))?;
        }
        Ok(())
    }
}

#[derive(Default)]
pub struct SetBuilder {
    staged: Staged<()>,
    large: Option<LargeSet>,
    /// All of the members, ascending, if they have come so.
    pub ints: Vec<i64>,
}

impl SetBuilder {
    #[inline]
    pub fn add(&mut self, member: &[u8], db: &mut Db) -> Parsed {
        let insert = |set: &mut LargeSet, member: &[u8]| {
            require(set.len() < MAX_MEMBERS, TOO_MANY)?;
            require(set.insert(member), REPEATED)
        };
        if let Some(set) = &mut self.large {
            return insert(set, member);
        }
        self.staged.push(member, b"", ());
        if self.staged.rows.len() > db.config.set_max_entries.max(db.config.set_max_intset_entries)
        {
            let set = self.large.insert(MemberSet::new(db.new_hasher()).into());
            mem::take(&mut self.staged).iter().try_for_each(|(member, ..)| insert(set, member))?;
        }
        Ok(())
    }
}

impl Builder for SetBuilder {
    fn finish(self, key: &[u8], db: &mut Db) -> Parsed<Option<Record>> {
        let (Self { staged, large, ints }, hasher) = (self, db.new_hasher());
        if !ints.is_empty() {
            return Ok(Some(set::record_of_ints(key, &ints, db.config, hasher)));
        }
        if let Some(set) = large {
            return Ok(Some(Record::boxed(key, Large::Set(set), None)));
        }
        let members: Vec<_> = staged.iter().map(|(name, ..)| Member::Stored(name)).collect();
        Ok(staged.has_any(&hasher)?.then(|| set::record(key, &members, db.config, hasher)))
    }
}

pub struct HashBuilder {
    fields: Fields,
    cutoff_ms: u64,
}

impl HashBuilder {
    /// Leaves out the fields whose deadline is before `cutoff_ms`.
    pub fn new(cutoff_ms: u64) -> Self {
        Self { fields: Fields::default(), cutoff_ms }
    }

    /// Valkey allows later deadlines than Redis and we do. Those are brought forward to ours.
    #[inline]
    pub fn add(&mut self, name: &[u8], value: &[u8], deadline: Option<u64>, db: &mut Db) -> Parsed {
        let deadline = deadline.map(|deadline| deadline.min(MAX_DEADLINE_MS));
        if deadline.is_some_and(|deadline| deadline < self.cutoff_ms) {
            return Ok(());
        }
        self.fields.add(Field { name, value, deadline }, db.config.hash_max_entries, db)
    }
}

impl Builder for HashBuilder {
    fn finish(self, key: &[u8], db: &mut Db) -> Parsed<Option<Record>> {
        let Fields { staged, large } = self.fields;
        if let Some(dict) = large {
            return Ok(Some(Record::boxed(key, Large::Hash(LargeHash(dict.into())), None)));
        }
        let mut fields: Vec<_> =
            staged.iter().map(|(name, value, deadline)| Field { name, value, deadline }).collect();
        let hasher = db.new_hasher();
        Ok(staged.has_any(&hasher)?.then(|| hash::record(key, &mut fields, db.config, hasher)))
    }
}

#[derive(Default)]
pub struct SortedSetBuilder {
    staged: Staged<f64>,
    large: Option<Indexed>,
}

impl SortedSetBuilder {
    #[inline]
    pub fn add(&mut self, member: &[u8], score: f64, db: &mut Db) -> Parsed {
        require(!score.is_nan(), "a score is not a number")?;
        let insert = |set: &mut Indexed, member: &[u8], score| {
            let lookup = set.look_up(member);
            require(lookup.score().is_none(), REPEATED)?;
            require(set.len() < MAX_MEMBERS, TOO_MANY)?;
            set.put(lookup, member, score);
            Ok(())
        };
        if let Some(set) = &mut self.large {
            return insert(set, member, score);
        }
        self.staged.push(member, b"", score);
        if self.staged.rows.len() > db.config.zset_max_entries {
            let set = self.large.insert(Indexed::new(db.new_hasher()));
            let staged = mem::take(&mut self.staged);
            staged.iter().try_for_each(|(member, _, score)| insert(set, member, score))?;
        }
        Ok(())
    }
}

impl Builder for SortedSetBuilder {
    fn finish(self, key: &[u8], db: &mut Db) -> Parsed<Option<Record>> {
        if let Some(set) = self.large {
            return Ok(Some(Record::boxed(key, Large::SortedSet(set.into()), None)));
        }
        let hasher = db.new_hasher();
        if !self.staged.has_any(&hasher)? {
            return Ok(None);
        }
        let mut members: Vec<_> =
            self.staged.iter().map(|(name, _, score)| (name, score)).collect();
        members.sort_often_by(|(left, left_score), (right, right_score)| {
            (left_score, left).partial_cmp(&(right_score, right)).expect("no score is NaN")
        });
        let record = sorted_set::record(key, &members, db.config, hasher);
        record.map(Some).map_err(|_| damaged(TOO_MANY))
    }
}
