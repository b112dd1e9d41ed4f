//! Redis 8.10's hashes whose field names are kept apart from their values. They become plain hashes.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::cells::{Cells, Layout};
use super::collections::{Builder, HashBuilder};
use super::input::{Input, Parsed, damaged, require};
use super::value::{Begun, ValueReader};
use crate::formats::rdb::format::{kind, template};
use crate::keyspace::Db;
use crate::keyspace::values::Record;

const MISMATCH: &str = "a hash does not have a value for each name in its template";

type Names = Arc<Vec<Box<[u8]>>>;

/// Those that a file has defined so far, by their ids.
#[derive(Default)]
pub struct Templates(BTreeMap<u64, Names>);

/// A template that is being read, a name at each step.
pub struct Definition {
    id: u64,
    names: Names,
    left: u64,
}

impl Definition {
    pub fn begin(input: &mut Input) -> Parsed<Self> {
        Ok(Self { id: input.length()?, left: input.length()?, names: Names::default() })
    }

    /// Returns whether it is whole, and has been added to `templates`.
    pub fn step(&mut self, input: &mut Input, templates: &mut Templates) -> Parsed<bool> {
        if self.left > 0 {
            read_name(&mut self.names, input)?;
            self.left -= 1;
            return Ok(false);
        }
        let is_new = templates.0.insert(self.id, self.names.clone()).is_none();
        require(is_new, "a hash template is defined twice").map(|()| true)
    }
}

fn read_name(names: &mut Names, input: &mut Input) -> Parsed {
    let name = input.string()?;
    Arc::make_mut(names).push(name[..].into());
    Ok(())
}

impl Templates {
    fn get(&self, id: Option<u64>) -> Parsed<Names> {
        let names = id.and_then(|id| self.0.get(&id));
        names.cloned().ok_or(damaged("a hash has a template that is not defined"))
    }
}

struct HashReader {
    names: Names,
    names_left: u64,
    values: Values,
    hash: HashBuilder,
}

enum Values {
    /// This many have been read, each a string.
    Loose(usize),
    /// A listpack, which is there already if it was needed to find the template.
    Packed(Option<Vec<u8>>),
    Read,
}

pub fn begin(kind: u8, templates: &Templates, input: &mut Input) -> Begun {
    let (names, names_left, values) = match kind {
        kind::TEMPLATED_HASH => (templates.get(Some(input.length()?))?, 0, Values::Loose(0)),
        kind::TEMPLATED_HASH_LISTPACK => {
            let packed = input.string()?;
            let id = Cells::new(Layout::Listpack, &packed)?.int()?;
            (templates.get(id.try_into().ok())?, 0, Values::Packed(Some(packed.to_vec())))
        }
        _ => {
            let is_packed = kind == kind::HASH_LISTPACK_WITH_TEMPLATE;
            let values = if is_packed { Values::Packed(None) } else { Values::Loose(0) };
            match input.length()? {
                template::PACKED_NAMES => (unpack_names(&input.string()?)?, 0, values),
                template::LOOSE_NAMES => (Names::default(), input.length()?, values),
                _ => return Err(damaged("a hash template has no known form")),
            }
        }
    };
    Ok(Box::new(HashReader { names, names_left, values, hash: HashBuilder::new(0) }))
}

fn unpack_names(packed: &[u8]) -> Parsed<Names> {
    let (mut cells, mut names) = (Cells::new(Layout::Listpack, packed)?, Vec::new());
    while cells.has_more()? {
        names.push(cells.text()?[..].into());
    }
    Ok(names.into())
}

impl HashReader {
    fn unpack_values(&mut self, packed: &[u8], db: &mut Db) -> Parsed {
        let mut cells = Cells::new(Layout::Listpack, packed)?;
        let _template_id = cells.int()?;
        for name in self.names.iter() {
            require(cells.has_more()?, MISMATCH)?;
            self.hash.add(name, &cells.text()?, None, db)?;
        }
        self.values = Values::Read;
        require(!cells.has_more()?, MISMATCH)
    }
}

impl ValueReader for HashReader {
    fn is_whole(&self) -> bool {
        matches!(self.values, Values::Read)
    }

    fn step(&mut self, input: &mut Input, db: &mut Db) -> Parsed {
        match &mut self.values {
            _ if self.names_left > 0 => {
                read_name(&mut self.names, input)?;
                self.names_left -= 1;
            }
            Values::Packed(packed) => match packed.take() {
                Some(packed) => self.unpack_values(&packed, db)?,
                None => self.unpack_values(&input.string()?, db)?,
            },
            Values::Loose(count) if *count < self.names.len() => {
                self.hash.add(&self.names[*count], &input.string()?, None, db)?;
                *count += 1;
            }
            _ => self.values = Values::Read,
        }
        Ok(())
    }

    fn finish(self: Box<Self>, key: &[u8], db: &mut Db) -> Parsed<Option<Record>> {
        self.hash.finish(key, db)
    }
}
