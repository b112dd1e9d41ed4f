//! What follows each kind of key: how many parts, and how one of them is read.

use super::cells::{Cells, Layout};
use super::collections::{Builder, HashBuilder, ListBuilder, SetBuilder, SortedSetBuilder};
use super::input::{Input, Parsed, Stop, damaged, require, unsupported};
use super::template::{self, Templates};
use super::{extension, stream};
use crate::formats::rdb::format::{kind, node, opcode};
use crate::formats::rdb::rdb_kind;
use crate::formats::rdb::record::describe_module_data;
use crate::keyspace::Db;
use crate::keyspace::values::Record;
use crate::text::parse_float_lenient;

/// Whose numbers a file uses, where Redis and Valkey have parted ways.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Redis,
    Valkey,
}

/// A value that is being read.
pub trait ValueReader: Send {
    fn is_whole(&self) -> bool;

    /// The value is not yet whole.
    fn step(&mut self, input: &mut Input, db: &mut Db) -> Parsed;

    /// The value is whole. `None` is a collection with no elements.
    fn finish(self: Box<Self>, key: &[u8], db: &mut Db) -> Parsed<Option<Record>>;
}

pub type Begun = Parsed<Box<dyn ValueReader>>;

/// Reads the head of any value but a string. Hash fields that expire before `cutoff_ms` are dropped.
pub fn begin(
    kind: u8,
    dialect: Dialect,
    templates: &Templates,
    cutoff_ms: u64,
    input: &mut Input,
    db: &Db,
) -> Begun {
    use Layout::{Listpack, Ziplist, Zipmap};

    let (list, hash) = (|| ListBuilder::new(db), || HashBuilder::new(cutoff_ms));
    let (set, sorted_set) = (SetBuilder::default, SortedSetBuilder::default);
    if dialect == Dialect::Valkey && kind > kind::VALKEY_TIMED_HASH {
        return Err(unknown_kind());
    }
    match kind {
        kind::LIST => parts(input.length()?, list(), |list, input, _| list.add(&input.string()?)),
        kind::LIST_ZIPLIST => packed(1, Ziplist, list(), element),
        kind::LIST_OF_ZIPLISTS => packed(input.length()?, Ziplist, list(), element),
        kind::LIST_OF_NODES => parts(input.length()?, list(), list_node),

        kind::SET => parts(input.length()?, set(), |set, input, db| set.add(&input.string()?, db)),
        kind::SET_INTSET => parts(1, set(), intset),
        kind::SET_LISTPACK => packed(1, Listpack, set(), member),

        kind::SORTED_SET => parts(input.length()?, sorted_set(), |set, input, db| {
            set.add(&input.string()?, f64::from_le_bytes(input.array()?), db)
        }),
        kind::SORTED_SET_TEXT_SCORES => parts(input.length()?, sorted_set(), |set, input, db| {
            set.add(&input.string()?, text_score(input)?, db)
        }),
        kind::SORTED_SET_ZIPLIST => packed(1, Ziplist, sorted_set(), scored_member),
        kind::SORTED_SET_LISTPACK => packed(1, Listpack, sorted_set(), scored_member),

        kind::HASH => parts(input.length()?, hash(), |hash, input, db| {
            hash.add(&input.string()?, &input.string()?, None, db)
        }),
        kind::HASH_ZIPMAP => packed(1, Zipmap, hash(), field),
        kind::HASH_ZIPLIST => packed(1, Ziplist, hash(), field),
        kind::HASH_LISTPACK => packed(1, Listpack, hash(), field),
        kind::VALKEY_TIMED_HASH if dialect == Dialect::Valkey => {
            parts(input.length()?, hash(), |hash, input, db| {
                hash.add(&input.string()?, &input.string()?, input.time_ms()?, db)
            })
        }
        kind::DRAFT_TIMED_HASH => timed_hash(1, input.length()?, hash()),
        kind::TIMED_HASH => timed_hash(input.time_ms()?.unwrap_or(0), input.length()?, hash()),
        kind::DRAFT_TIMED_HASH_LISTPACK => packed(1, Listpack, hash(), timed_field),
        kind::TIMED_HASH_LISTPACK => input.time_ms().and(packed(1, Listpack, hash(), timed_field)),
        kind::HASH_WITH_TEMPLATE
        | kind::HASH_LISTPACK_WITH_TEMPLATE
        | kind::TEMPLATED_HASH
        | kind::TEMPLATED_HASH_LISTPACK => template::begin(kind, templates, input),

        kind::STREAM_1 | kind::STREAM_2 | kind::STREAM_3 | kind::STREAM_4 | kind::STREAM_5 => {
            stream::begin(kind, input, db)
        }
        kind::MODULE => {
            let id = input.length()?;
            let known = db.kinds().iter().find_map(|&known| Some((known, known.load_for(id)?)));
            extension::begin(known.ok_or_else(|| module_data(id))?, input, db)
        }
        kind::DRAFT_MODULE => Err(module_data(input.length()?)),
        opcode::KEY_METADATA => Err(key_metadata(dialect)),
        kind::ARRAY => {
            let known = db.kinds().iter().find(|known| rdb_kind(known.stored_as) == kind);
            let known = known.ok_or_else(|| unsupported("Redis's arrays"))?;
            extension::begin((known, known.load), input, db)
        }
        kind::RATE_LIMITER => Err(unsupported("Redis's GCRA rate limiters")),
        _ => Err(unknown_kind()),
    }
}

fn unknown_kind() -> Stop {
    damaged("a record is of no known type")
}

/// The refusal of [`opcode::KEY_METADATA`].
pub fn key_metadata(dialect: Dialect) -> Stop {
    unsupported(match dialect {
        Dialect::Redis => "data that modules attach to keys",
        Dialect::Valkey => "a slot migration that was under way",
    })
}

/// The refusal of what the module type with this ID has stored.
pub fn module_data(id: u64) -> Stop {
    unsupported(describe_module_data(id))
}

/// A collection of `left` more parts, each of which `read` takes in one step.
struct Parts<B, F> {
    left: u64,
    builder: B,
    read: F,
}

impl<B, F> ValueReader for Parts<B, F>
where
    B: Builder,
    F: Fn(&mut B, &mut Input, &mut Db) -> Parsed + Send,
{
    fn is_whole(&self) -> bool {
        self.left == 0
    }

    fn step(&mut self, input: &mut Input, db: &mut Db) -> Parsed {
        (self.read)(&mut self.builder, input, db)?;
        self.left -= 1;
        Ok(())
    }

    fn finish(self: Box<Self>, key: &[u8], db: &mut Db) -> Parsed<Option<Record>> {
        self.builder.finish(key, db)
    }
}

fn parts<B: Builder>(
    count: u64,
    builder: B,
    read: impl Fn(&mut B, &mut Input, &mut Db) -> Parsed + Send + 'static,
) -> Begun {
    Ok(Box::new(Parts { left: count, builder, read }))
}

/// A collection of `count` strings, in each of which `read` finds elements until it ends.
fn packed<B: Builder>(
    count: u64,
    layout: Layout,
    builder: B,
    read: impl Fn(&mut B, &mut Cells, &mut Db) -> Parsed + Send + 'static,
) -> Begun {
    parts(count, builder, move |builder, input, db| {
        unpack(layout, &input.string()?, |cells| read(builder, cells, db))
    })
}

fn unpack(layout: Layout, bytes: &[u8], mut read: impl FnMut(&mut Cells) -> Parsed) -> Parsed {
    let mut cells = Cells::new(layout, bytes)?;
    while cells.has_more()? {
        read(&mut cells)?;
    }
    Ok(())
}

fn element(list: &mut ListBuilder, cells: &mut Cells, _: &mut Db) -> Parsed {
    list.add(&cells.text()?)
}

fn list_node(list: &mut ListBuilder, input: &mut Input, db: &mut Db) -> Parsed {
    match input.length()? {
        node::ELEMENT => list.add(&input.string()?),
        node::LISTPACK => {
            let bytes = input.string()?;
            if Cells::new(Layout::Listpack, &bytes)?.as_run().is_some_and(|run| list.adopt(run)) {
                return Ok(());
            }
            unpack(Layout::Listpack, &bytes, |cells| element(list, cells, db))
        }
        _ => Err(damaged("a list's node is of no known type")),
    }
}

fn intset(set: &mut SetBuilder, input: &mut Input, db: &mut Db) -> Parsed {
    let bytes = input.string()?;
    match Cells::new(Layout::Intset, &bytes)?.as_ints() {
        Some(values) => set.ints = values,
        None => unpack(Layout::Intset, &bytes, |cells| member(set, cells, db))?,
    }
    Ok(())
}

fn member(set: &mut SetBuilder, cells: &mut Cells, db: &mut Db) -> Parsed {
    set.add(&cells.text()?, db)
}

fn scored_member(set: &mut SortedSetBuilder, cells: &mut Cells, db: &mut Db) -> Parsed {
    set.add(&cells.text()?, cells.float()?, db)
}

/// A length in one byte and then digits. The three highest lengths are scores by themselves.
fn text_score(input: &mut Input) -> Parsed<f64> {
    Ok(match input.byte()? {
        253 => f64::NAN,
        254 => f64::INFINITY,
        255 => f64::NEG_INFINITY,
        len => parse_float_lenient(input.take(len.into())?).unwrap_or(f64::NAN),
    })
}

fn field(hash: &mut HashBuilder, cells: &mut Cells, db: &mut Db) -> Parsed {
    hash.add(&cells.text()?, &cells.text()?, None, db)
}

fn timed_field(hash: &mut HashBuilder, cells: &mut Cells, db: &mut Db) -> Parsed {
    let (name, value, deadline) = (cells.text()?, cells.text()?, cells.int()?);
    require(deadline >= 0, "a field's deadline is negative")?;
    hash.add(&name, &value, (deadline > 0).then_some(deadline as u64), db)
}

fn timed_hash(earliest_ms: u64, count: u64, hash: HashBuilder) -> Begun {
    parts(count, hash, move |hash, input, db| {
        let deadline =
            input.length()?.checked_sub(1).map(|after| earliest_ms.saturating_add(after));
        hash.add(&input.string()?, &input.string()?, deadline, db)
    })
}
