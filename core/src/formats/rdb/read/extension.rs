//! Reading an extension's value: its type takes the fields, and their tags are checked here.

use std::borrow::Cow;

use super::input::{Input, Parsed, Stop, Text, damaged, require};
use super::value::{Begun, ValueReader};
use crate::formats::rdb::format::module;
use crate::keyspace::Db;
use crate::keyspace::values::Record;
use crate::keyspace::values::extension::{Kind, Load, Loading, ModuleIn, StoredAs};

struct ExtensionReader {
    kind: &'static Kind,
    value: Box<dyn Loading>,
    has_ended: bool,
}

pub fn begin((kind, load): (&'static Kind, Load), input: &mut Input, db: &Db) -> Begun {
    let value = with_fields(kind, input, db, |fields| load(fields))?;
    Ok(Box::new(ExtensionReader { kind, value, has_ended: false }))
}

impl ValueReader for ExtensionReader {
    fn is_whole(&self) -> bool {
        self.has_ended
    }

    fn step(&mut self, input: &mut Input, db: &mut Db) -> Parsed {
        if !self.value.is_whole() {
            return with_fields(self.kind, input, db, |fields| self.value.step(fields));
        }
        require(!has_tags(self.kind) || input.length()? == module::END, self.kind.malformed)?;
        self.has_ended = true;
        Ok(())
    }

    fn finish(self: Box<Self>, key: &[u8], _: &mut Db) -> Parsed<Option<Record>> {
        let value = self.value.finish().ok_or(damaged(self.kind.malformed))?;
        Ok(Some(Record::of_extension(key, self.kind, value)))
    }
}

fn has_tags(kind: &Kind) -> bool {
    matches!(kind.stored_as, StoredAs::Module(_))
}

struct Fields<'a, 'b> {
    input: &'b mut Input<'a>,
    has_tags: bool,
    seed: u64,
    /// Why a field could not be read, unless it only had another tag.
    stop: Option<Stop>,
}

fn with_fields<T>(
    kind: &Kind,
    input: &mut Input,
    db: &Db,
    read: impl FnOnce(&mut Fields) -> Option<T>,
) -> Parsed<T> {
    let mut fields = Fields { input, has_tags: has_tags(kind), seed: db.seed(), stop: None };
    let found = read(&mut fields);
    fields.stop.map_or(found.ok_or(damaged(kind.malformed)), Err)
}

impl<'a> Fields<'a, '_> {
    fn next<T>(&mut self, tag: u64, read: fn(&mut Input<'a>) -> Parsed<T>) -> Option<T> {
        let field = if self.has_tags { self.input.length() } else { Ok(tag) };
        let field = field.and_then(|found| (found == tag).then(|| read(self.input)).transpose());
        field.unwrap_or_else(|stop| {
            self.stop.get_or_insert(stop);
            None
        })
    }
}

impl<'a> ModuleIn<'a> for Fields<'a, '_> {
    fn seed(&self) -> u64 {
        self.seed
    }

    fn unsigned(&mut self) -> Option<u64> {
        self.next(module::UNSIGNED, Input::length)
    }

    fn double(&mut self) -> Option<f64> {
        self.next(module::DOUBLE, Input::array).map(f64::from_le_bytes)
    }

    fn string(&mut self) -> Option<Cow<'a, [u8]>> {
        Some(match self.next(module::STRING, Input::string)? {
            Text::Plain(bytes) => bytes.into(),
            Text::Spelled(digits) => digits.to_vec().into(),
            Text::Expanded(bytes) => bytes.into(),
        })
    }
}
