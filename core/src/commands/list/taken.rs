//! Putting back what a blocking command took from a list.

use super::pushes::push_onto;
use crate::commands::Outcome;
use crate::commands::expire::set_deadline;
use crate::config::EventClass;
use crate::keyspace::Db;
use crate::keyspace::values::list::ListMut;
use crate::text::IntText;
use crate::types::list::End;

pub struct TakenElements {
    pub key: Box<[u8]>,
    pub end: End,
    /// In the order in which they were taken.
    pub elements: Vec<Box<[u8]>>,
    /// The list's, which is gone if it became empty.
    deadline: Option<u64>,
    pub(super) moved_to: Option<(Box<[u8]>, End)>,
}

fn first_elements(list: &ListMut, end: End, count: usize) -> Vec<Box<[u8]>> {
    let (range, mut elements) = (end.range(count, list.len()), Vec::new());
    elements.reserve_exact(range.len());
    list.view().for_each(range, end, |element| elements.push(element.into()));
    elements
}

impl TakenElements {
    /// To be made just before they are taken.
    pub(super) fn new(list: &ListMut, end: End, count: usize) -> Self {
        let (record, elements) = (list.entry.record(), first_elements(list, end, count));
        Self {
            key: record.key().into(),
            end,
            elements,
            deadline: record.deadline(),
            moved_to: None,
        }
    }

    /// They go behind the first `ahead` elements at their end. Fails if a key has another type by now.
    pub fn put_back(&self, db: &mut Db, ahead: usize) -> Outcome {
        let Self { key, end, .. } = self;
        let mut deadline = db.edit::<ListMut>(key)?.map(|list| list.entry.record().deadline());
        if !self.recall_if_moved(db)? {
            return Ok(());
        }
        let [pop, push]: [&[u8]; 2] =
            if *end == End::Front { [b"LPOP", b"LPUSH"] } else { [b"RPOP", b"RPUSH"] };
        let mut list = db.edit_or_create::<ListMut>(key)?;
        let lifted = first_elements(&list, *end, ahead);
        if !lifted.is_empty() {
            list.discard(*end, lifted.len());
            list.entry.log(&[pop, key, &IntText::new(lifted.len())]);
        }
        let elements: Vec<_> = lifted.iter().chain(&self.elements).rev().map(|it| &**it).collect();
        push_onto(list, *end, &elements)?;
        db.log(&[&[push, key], &elements[..]].concat());
        if let Some(deadline) = deadline.get_or_insert(self.deadline) {
            set_deadline(db, key, *deadline as i64);
        }
        Ok(())
    }

    /// False if somebody has taken the element on from where it was moved to.
    fn recall_if_moved(&self, db: &mut Db) -> Outcome<bool> {
        let (Some((key, end)), [element]) = (&self.moved_to, &self.elements[..]) else {
            return Ok(true);
        };
        let Some(mut list) = db.edit::<ListMut>(key)? else { return Ok(false) };
        if list.remove_equal(element, *end, 1) == 0 {
            return Ok(false);
        }
        list.entry.announce((EventClass::List, "lrem"));
        list.entry.log(&[b"LREM", key, if *end == End::Front { b"1" } else { b"-1" }, element]);
        Ok(true)
    }
}
