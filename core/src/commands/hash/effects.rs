//! What happens to a list of fields, and how that is announced and logged.
//!
//! The log gets only HSET, HDEL, HPEXPIREAT and HPERSIST, which name the fields that did change.

use crate::commands::Args;
use crate::keyspace::values::hash::{Field, HashMut};
use crate::keyspace::{Db, Entry};
use crate::resp::Writer;
use crate::text::IntText;

#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    Delete,
    Persist,
    /// Unix time in milliseconds.
    ExpireAt(u64),
}

impl Change {
    /// A deadline that has come already means deletion.
    pub fn expiry(db: &Db, deadline: u64) -> Self {
        if db.has_come(deadline as i64) { Self::Delete } else { Self::ExpireAt(deadline) }
    }

    /// Replies with an array. For each name in turn, `answer` writes its element and says whether
    /// the field is to change. Persisting a field that has no deadline does nothing.
    pub fn apply(
        self,
        hash: Option<&mut HashMut>,
        key: &[u8],
        names: Args,
        reply: &mut Writer,
        mut answer: impl FnMut(&mut Writer, Option<Field>) -> bool,
    ) {
        reply.array(names.len());
        let Some(hash) = hash else {
            return names.iter().for_each(|_| _ = answer(reply, None));
        };
        let (mut has_changed, mut named) = (false, Vec::new());
        for &name in names {
            let field = hash.view().field(name);
            let can_change =
                field.is_some_and(|field| self != Self::Persist || field.deadline.is_some());
            if !(answer(reply, field) && can_change) {
                continue;
            }
            match self {
                Self::Delete => _ = hash.remove(name),
                Self::Persist => hash.set_deadline(name, None),
                Self::ExpireAt(deadline) => hash.set_deadline(name, Some(deadline)),
            }
            has_changed = true;
            named.extend(hash.entry.wants_field_names().then_some(name));
        }
        if has_changed {
            self.announce(&mut hash.entry, named.iter().copied());
            self.log(&mut hash.entry, key, named.into_iter());
        }
    }

    pub fn announce<'a>(self, entry: &mut Entry, names: impl Iterator<Item = &'a [u8]>) {
        let event = match self {
            Self::Delete => "hdel",
            Self::Persist => "hpersist",
            Self::ExpireAt(_) => "hexpire",
        };
        entry.announce_fields(event, names);
    }

    pub fn log<'a>(
        self,
        entry: &mut Entry,
        key: &[u8],
        names: impl ExactSizeIterator<Item = &'a [u8]>,
    ) {
        if !entry.is_logging() {
            return;
        }
        let (count, deadline_text) = (IntText::new(names.len()), &mut None);
        let mut command: Vec<&[u8]> = match self {
            Self::Delete => vec![b"HDEL", key],
            Self::Persist => vec![b"HPERSIST", key, b"FIELDS", &count],
            Self::ExpireAt(deadline) => {
                let deadline = deadline_text.insert(IntText::new(deadline));
                vec![b"HPEXPIREAT", key, deadline, b"FIELDS", &count]
            }
        };
        names.for_each(|name| command.push(name));
        entry.log(&command);
    }
}

/// An `answer` for [`Change::apply`] that returns each value and refuses no change.
pub fn reply_value(reply: &mut Writer, field: Option<Field>) -> bool {
    reply.bulk_or_null(field.map(|field| field.value));
    true
}

/// Logs fields that have been set. HSET takes deadlines away, so those that they have follow it.
pub fn log_stored(hash: &mut HashMut, key: &[u8], pairs: &[[&[u8]; 2]]) {
    if !hash.entry.is_logging() {
        return;
    }
    hash.entry.log(&[&[b"HSET", key], pairs.as_flattened()].concat());
    let view = hash.view();
    let timed: Vec<_> =
        pairs.iter().filter_map(|&[name, _]| Some((name, view.field(name)?.deadline?))).collect();
    for run in timed.chunk_by(|left, right| left.1 == right.1) {
        Change::ExpireAt(run[0].1).log(&mut hash.entry, key, run.iter().map(|&(name, _)| name));
    }
}
