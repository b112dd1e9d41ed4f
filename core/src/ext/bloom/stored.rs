//! Writing a sketch's fields, and reading them again, a few at a time.

use super::sketch::{Head, Sketch};
use crate::formats::rdb::format::module;
use crate::formats::rdb::write::payload;
use crate::keyspace::values::extension::{
    Kind, Load, Loading, ModuleIn, ModuleOut, StoredAs, Value,
};
use crate::types::paged::Paged;

const FIELDS_PER_STEP: usize = 256;

/// `name` is also that of its stored form, which has this version.
pub const fn kind(name: &'static str, version: u64, load: Load) -> Kind {
    Kind {
        name,
        noun: "sketch",
        stored_as: StoredAs::Module(id(name, version)),
        load,
        other_forms: &[],
        malformed: "a sketch is malformed",
        unportable: None,
        // Redis has no digest of a sketch to agree with.
        digest: |record, chain| chain(&payload(record, false)),
    }
}

pub const fn id(name: &str, version: u64) -> u64 {
    module::id(name.as_bytes().first_chunk().expect("a name has nine letters"), version)
}

pub enum Field {
    Unsigned(u64),
    Double(f64),
    Text(Vec<u8>),
    /// The string that is the table with this number.
    Table(usize),
}

/// The fields that have yet to be written, the next one last.
pub struct Saving(Vec<Field>);

impl Saving {
    pub fn new(mut fields: Vec<Field>) -> Self {
        fields.reverse();
        Self(fields)
    }

    /// Says whether that was the last of them.
    pub fn save_more<'a>(
        &mut self,
        table: &dyn Fn(usize) -> &'a dyn Paged,
        out: &mut dyn ModuleOut,
    ) -> bool {
        for _ in 0..FIELDS_PER_STEP {
            let Some(field) = self.0.last() else { break };
            match *field {
                Field::Unsigned(number) => out.unsigned(number),
                Field::Double(number) => out.double(number),
                Field::Text(ref text) => _ = out.string(&&text[..]),
                Field::Table(at) => _ = out.string(table(at)),
            }
            let is_string = matches!(field, Field::Text(_) | Field::Table(_));
            if !out.is_within_string() {
                self.0.pop();
            }
            if is_string {
                break;
            }
        }
        self.0.is_empty()
    }
}

/// Reads the part with this number, under the rules of [`Loading::step`].
pub type ReadPart<H> = fn(&mut Sketch<H>, usize, &mut dyn ModuleIn) -> Option<()>;

/// A sketch that has `parts` more to read, which are all alike.
pub fn in_parts<H: Head>(
    sketch: Sketch<H>,
    parts: u64,
    read: ReadPart<H>,
) -> Option<Box<dyn Loading>> {
    Some(Box::new(Partial { sketch, parts, done: 0, read }))
}

struct Partial<H> {
    sketch: Sketch<H>,
    parts: u64,
    done: usize,
    read: ReadPart<H>,
}

impl<H: Head> Loading for Partial<H> {
    fn is_whole(&self) -> bool {
        self.done as u64 == self.parts
    }

    fn step(&mut self, input: &mut dyn ModuleIn) -> Option<()> {
        (self.read)(&mut self.sketch, self.done, input).map(|()| self.done += 1)
    }

    fn finish(self: Box<Self>) -> Option<Box<dyn Value>> {
        Some(Box::new(self.sketch))
    }
}

/// A number from 1 up that fits 32 bits.
pub fn dimension(input: &mut dyn ModuleIn) -> Option<u32> {
    u32::try_from(input.unsigned()?).ok().filter(|&number| number > 0)
}

/// Reads the next table, which must have this length.
pub fn read_table<H>(sketch: &mut Sketch<H>, len: u64, input: &mut dyn ModuleIn) -> Option<()> {
    let table = input.string().filter(|table| table.len() as u64 == len)?;
    sketch.tables.push(table.into_owned());
    Some(())
}

/// Takes a little-endian number of `len` bytes off the front of a C struct.
pub fn take_number(bytes: &mut &[u8], len: usize) -> Option<u64> {
    Some(bytes.split_off(..len)?.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte)))
}

/// Adds numbers to a C struct. Each is given with its length in bytes.
pub fn put_numbers(bytes: &mut Vec<u8>, numbers: &[(u64, usize)]) {
    for (number, len) in numbers {
        bytes.extend_from_slice(&number.to_le_bytes()[..*len]);
    }
}
