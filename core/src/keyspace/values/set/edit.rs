//! Making and changing sets, and choosing their form.

use fastrand::Rng;

use super::{LargeSet, Member, Set};
use crate::config::Config;
use crate::keyspace::Entry;
use crate::keyspace::values::{Editor, Form, Large, Record, ValueType, View, wide};
use crate::text::parse_int;
use crate::types::hasher::Hasher;
use crate::types::intset::IntSet;
use crate::types::member_set::MemberSet;
use crate::types::packed::{MAX_ROWS, Packed};
use crate::types::sorting::Sorting;

/// Keeps an inline set within what a record holds, whatever the settings say.
const MAX_INLINE_BYTES: usize = 1 << 30;

fn max_ints(config: &Config) -> usize {
    config.set_max_intset_entries.min(MAX_INLINE_BYTES / size_of::<i64>())
}

fn max_packed(config: &Config) -> usize {
    config.set_max_entries.min(MAX_ROWS)
}

/// The packed form for so many members and bytes, if there is one.
#[inline]
fn packed_form(len: usize, bytes: usize, is_wide: bool, config: &Config) -> Option<Form> {
    match is_wide {
        true => wide::holds(len, bytes, max_packed(config)).then_some(Form::WideSet),
        false => (len <= max_packed(config) && bytes <= MAX_INLINE_BYTES).then_some(Form::Set),
    }
}

/// Packs distinct `members`, if the settings allow it.
fn pack(members: &[Member], config: &Config) -> Option<(Form, Vec<u8>)> {
    let lengths = || members.iter().map(|member| member.len());
    let (size, is_wide) = (lengths().sum(), lengths().any(|len| len > config.set_max_value));
    let form = packed_form(members.len(), size, is_wide, config)?;
    let mut bytes = Vec::with_capacity(size + 2 * members.len() + 2);
    members.iter().for_each(|member| Packed::push(&mut bytes, [member]));
    Some((form, bytes))
}

fn large<'a>(members: impl Iterator<Item = Member<'a>>, hasher: Hasher) -> Large {
    let mut set = LargeSet::from(MemberSet::new(hasher));
    members.for_each(|member| _ = set.insert(&member));
    Large::Set(set)
}

/// A set of distinct `members`, in the smallest form that holds them.
pub fn record(key: &[u8], members: &[Member], config: &Config, hasher: Hasher) -> Record {
    if members.len() <= max_ints(config)
        && let Some(mut values) =
            members.iter().map(|member| parse_int(member)).collect::<Option<Vec<_>>>()
    {
        values.sort_often_by(Ord::cmp);
        return record_of_ints(key, &values, config, hasher);
    }
    match pack(members, config) {
        Some((form, bytes)) => Record::inline(key, form as u8, &bytes, None),
        None => Record::boxed(key, large(members.iter().copied(), hasher), None),
    }
}

/// As [`record`], for integers that are distinct and ascending.
pub fn record_of_ints(key: &[u8], values: &[i64], config: &Config, hasher: Hasher) -> Record {
    if values.len() <= max_ints(config) {
        return Record::inline(key, Form::IntSet as u8, &IntSet::encode(values), None);
    }
    record(key, &values.iter().copied().map(Member::from).collect::<Vec<_>>(), config, hasher)
}

pub struct SetMut<'a> {
    pub entry: Entry<'a>,
}

impl<'a> Editor<'a> for SetMut<'a> {
    const TYPE: ValueType = ValueType::Set;

    #[inline]
    fn new(entry: Entry<'a>) -> Self {
        Self { entry }
    }

    fn empty(key: &[u8]) -> Record {
        Record::inline(key, Form::IntSet as u8, b"", None)
    }
}

impl SetMut<'_> {
    #[inline]
    pub fn view(&self) -> Set<'_> {
        Set::new(self.entry.record())
    }

    /// Returns how many of `members` were new.
    #[inline]
    pub fn add(&mut self, members: &[&[u8]]) -> usize {
        self.prepare_for(members);
        // Once one member is new the key has changed, so the rest need no lookup beforehand.
        let set = self.view();
        let present = members.iter().take_while(|member| set.contains(member)).count();
        members[present..].iter().filter(|member| self.insert(member)).count()
    }

    /// As in Redis, a request with more members than the form holds makes a table at once.
    #[inline]
    fn prepare_for(&mut self, members: &[&[u8]]) {
        let config = self.entry.config();
        let starts_with_int = || members.first().is_some_and(|first| parse_int(first).is_some());
        if self.entry.is_new()
            && self.view().len() == 0
            && (members.len() > max_ints(config) || !starts_with_int())
        {
            self.entry.record_mut().set_tag(Form::Set as u8);
        }
        match self.view() {
            Set::Ints(_) if members.len() > max_ints(config) => self.enlarge(),
            Set::Packed(_) if members.len() > max_packed(config) => self.enlarge(),
            _ => {}
        }
    }

    #[inline]
    fn insert(&mut self, member: &[u8]) -> bool {
        let config = self.entry.config();
        match self.view() {
            Set::Large(_) => return self.large_mut().insert(member),
            Set::Packed(packed) if packed.find(member).is_some() => return false,
            Set::Packed(packed) => {
                let is_wide =
                    self.entry.record().counts_as_table() || member.len() > config.set_max_value;
                let bytes = packed.0.len() + member.len();
                if let Some(form) = packed_form(packed.len() + 1, bytes, is_wide, config) {
                    let record = self.entry.record_mut();
                    record.set_tag(form as u8);
                    Packed::push(record, [member]);
                    return true;
                }
            }
            set @ Set::Ints(_) => {
                if let Some(value) = parse_int(member) {
                    let is_new = IntSet::insert(self.entry.record_mut(), value);
                    if is_new && self.view().len() > max_ints(config) {
                        self.enlarge();
                    }
                    return is_new;
                }
                let members: Vec<_> = set.iter().chain([Member::Stored(member)]).collect();
                if let Some((form, bytes)) = pack(&members, config) {
                    self.entry.record_mut().set_inline(form as u8, &bytes);
                    return true;
                }
            }
        }
        self.enlarge();
        self.large_mut().insert(member)
    }

    /// Says whether `member` was there.
    pub fn remove(&mut self, member: &[u8]) -> bool {
        let removed = match self.view() {
            Set::Ints(ints) => parse_int(member)
                .and_then(|value| ints.search(value).ok())
                .map(|index| IntSet::remove_at(self.entry.record_mut(), index)),
            Set::Packed(packed) => (packed.find(member).map(|row| row.span))
                .map(|span| Packed::<1>::remove(self.entry.record_mut(), span, 1)),
            Set::Large(set) if !set.contains(member) => None,
            Set::Large(_) => self.large_mut().remove(member).then_some(()),
        };
        removed.is_some()
    }

    /// Removes a random member, after showing it to `visit`. The set must have one.
    pub fn pop(&mut self, rng: &mut Rng, visit: impl FnOnce(&[u8])) {
        match self.view() {
            Set::Ints(ints) => {
                let index = rng.usize(..ints.len());
                visit(&Member::from(ints.get(index)));
                IntSet::remove_at(self.entry.record_mut(), index);
            }
            Set::Packed(packed) => {
                let row = packed.rows().nth(rng.usize(..packed.len())).expect("rows are counted");
                visit(row.cells[0]);
                let span = row.span;
                Packed::<1>::remove(self.entry.record_mut(), span, 1);
            }
            Set::Large(_) => self.large_mut().pop(rng, visit),
        }
    }

    pub fn clear(&mut self) {
        self.entry.record_to_overwrite().set_inline(Form::IntSet as u8, b"");
    }

    /// A new form is not a new value.
    #[cold]
    fn enlarge(&mut self) {
        let hasher = self.entry.new_hasher();
        self.entry.housekeep(|record| record.set_boxed(large(Set::new(record).iter(), hasher)));
    }

    #[inline]
    fn large_mut(&mut self) -> &mut LargeSet {
        match self.entry.record_mut().as_boxed_mut() {
            Some(Large::Set(set)) => set,
            _ => unreachable!("the set is large"),
        }
    }
}
