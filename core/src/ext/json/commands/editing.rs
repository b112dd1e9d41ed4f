//! What the commands have in common that change each value of one kind at a path.

use ruddle_json::{Change, Document, Kind, Number, Value};

use super::arguments::PathText;
use super::finding::{Finder, check_copies};
use super::{NO_KEY, announce, edit, routes};
use crate::commands::{Context, Error, Outcome};
use crate::ext::json::value::DocumentMut;
use crate::resp::Writer;

pub struct Edit<'a, 'c> {
    /// The command's name, which is that of its event too.
    pub name: &'static str,
    pub kind: Kind,
    /// Whether it moves elements, so that it must go in the order of [`routes::Route`].
    pub moves_elements: bool,
    pub plan: &'a dyn Fn(Value, Place) -> Outcome<Plan<'c>>,
}

/// What to do to a value, and what to answer.
type Plan<'c> = (Option<Change<'c>>, Answer);

#[derive(Clone, Copy)]
pub struct Place<'a> {
    root: Value<'a>,
    location: &'a [usize],
}

impl<'a> Place<'a> {
    /// How many containers it lies within.
    pub fn depth(self) -> usize {
        self.location.len()
    }

    /// The array that it is an element of, if it is one.
    pub fn array(self) -> Option<Value<'a>> {
        self.root.at(self.location.split_last()?.1).filter(|outer| outer.kind() == Kind::Array)
    }
}

#[derive(Clone, Default)]
pub enum Answer {
    /// For a value of another kind, too.
    #[default]
    Nothing,
    Length(usize),
    Bool(bool),
    Number(Number),
    Value(Box<Document>),
}

pub struct Answers {
    /// One for each match.
    pub all: Vec<Answer>,
    /// The index of the last that was worked on.
    last: Option<usize>,
    has_changed: bool,
}

impl Answers {
    /// What a legacy path gets, unless it found nothing of the right kind.
    pub fn last(&self) -> Option<&Answer> {
        Some(&self.all[self.last?])
    }

    /// Gives those that the reply is to have, once it has begun any array that they go in.
    pub fn begin_reply(
        &self,
        reply: &mut Writer,
        path: PathText,
        missing: Error,
    ) -> Outcome<&[Answer]> {
        if path.is_legacy() {
            return self.last().map(std::slice::from_ref).ok_or(missing);
        }
        reply.array(self.all.len());
        Ok(&self.all)
    }

    /// For a command that answers with lengths.
    pub fn write_lengths(&self, reply: &mut Writer, path: PathText, missing: Error) -> Outcome {
        for answer in self.begin_reply(reply, path, missing)? {
            if let Answer::Length(len) = answer { reply.count(*len) } else { reply.null() }
        }
        Ok(())
    }
}

impl Edit<'_, '_> {
    /// Makes all of its changes, or none.
    pub fn run(&self, cx: &mut Context, key: &[u8], path: PathText) -> Outcome<Answers> {
        let answers = self.change(&mut edit(&mut cx.db, key)?.ok_or(NO_KEY)?, path)?;
        if answers.has_changed {
            announce(&mut cx.db, self.name, key);
        }
        Ok(answers)
    }

    #[inline]
    fn change(&self, document: &mut DocumentMut, path: PathText) -> Outcome<Answers> {
        let found = Finder::for_write(document).locate(&path.parse()?)?;
        let is_wanted = |value: Value| value.kind() == self.kind;
        if let [value] = *found.values()
            && is_wanted(value)
        {
            let location = found.location(0).to_vec();
            let (change, answer) =
                (self.plan)(value, Place { root: document.root(), location: &location })?;
            drop(found);
            if let Some(change) = &change {
                document.edit(|root, seed| root.apply(&location, change, seed));
            }
            return Ok(Answers { all: vec![answer], last: Some(0), has_changed: change.is_some() });
        }

        let count = found.values().len();
        let order: Vec<_> = if self.moves_elements {
            routes::in_order(document.root(), &found, &is_wanted).iter().map(|it| it.1).collect()
        } else {
            (0..count).filter(|&index| is_wanted(found.values()[index])).collect()
        };
        // A later change may yet be refused, so they are made to a clone.
        let mut draft = Document::from(document.root());
        let (mut all, mut has_changed) = (vec![Answer::Nothing; count], false);
        for &index in &order {
            let location = found.location(index);
            let value = draft.value().at(location).expect("nothing that is to come has moved");
            let change;
            (change, all[index]) = (self.plan)(value, Place { root: draft.value(), location })?;
            let Some(change) = change else { continue };
            if !has_changed && !matches!(change, Change::Replace(_)) {
                check_copies(document, order.len(), change.added_bytes())?;
            }
            draft.apply(location, &change, document.seed());
            has_changed = true;
        }
        drop(found);
        if has_changed {
            document.edit(|root, _| *root = draft);
        }
        Ok(Answers { all, last: order.last().copied(), has_changed })
    }
}
