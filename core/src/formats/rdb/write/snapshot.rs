//! An RDB file of the keyspace as it was at one moment, written in steps while commands run.
//!
//! The keyspace hands over each key once, in no order, so the file selects a database whenever the
//! next key needs another. A large value takes many steps, during which surrendered keys wait.

use std::mem;

use crc::{Digest, Table};

use super::encoder::Encoder;
use super::lzf::Compressor;
use super::value::{self, Cursor};
use crate::formats::rdb::format::{CHECKSUM, REDIS_MAGIC, module, opcode, version};
use crate::formats::rdb::rdb_kind;
use crate::formats::rdb::record::{Cell, ModuleRecord};
use crate::keyspace::values::extension::Kind;
use crate::keyspace::values::frozen::{Frozen, FrozenValue};
use crate::keyspace::values::{Large, Record, hash};
use crate::keyspace::{Database, Keyspace, Needs, Owed};
use crate::types::stream::Stream;

/// For each byte that writers surrender, a step does this much work beyond its budget. So the queue
/// empties, and behind a large value it grows to no more than a fraction of that value.
const PACE: usize = 8;
/// What piles up while a slow disk holds the steps back is not all made up for at once.
const MAX_CATCH_UP_BYTES: usize = 4 << 20;
/// Writers are not kept up with meanwhile, so even a step with no budget gets on with it.
const MIN_DERIVED_BYTES: usize = 64 << 10;

#[derive(Clone, Copy)]
pub struct Options {
    pub compress: bool,
    /// The values that neither Redis nor Valkey reads.
    pub omits_unportable: bool,
    /// The types that came with Redis 8, and what it added to streams.
    pub omits_redis_8: bool,
    /// Valkey does not read them.
    pub omits_field_ttls: bool,
}

impl Options {
    pub const WHOLE: Self = Self {
        compress: false,
        omits_unportable: false,
        omits_redis_8: false,
        omits_field_ttls: false,
    };

    fn omits(&self, kind: &Kind) -> bool {
        if kind.needs() == Needs::Redis8 { self.omits_redis_8 } else { self.omits_unportable }
    }

    /// The lowest that holds what is not left out.
    fn version(&self, database: &Database) -> u16 {
        let kinds = database.kinds_held().filter(|kind| !self.omits(kind));
        let others = [
            (database.has_field_deadlines() && !self.omits_field_ttls, version::FIELD_DEADLINES),
            (database.has_newer_streams() && !self.omits_redis_8, version::ARRAYS),
        ];
        let others = others.into_iter().filter_map(|(has, version)| has.then_some(version));
        let versions = kinds.map(|kind| super::version_for(rdb_kind(kind.stored_as))).chain(others);
        versions.fold(version::PORTABLE, u16::max)
    }
}

/// Something that a snapshot was told to leave out, and did.
pub struct Omission {
    pub db: usize,
    pub key: Box<[u8]>,
    pub what: Omitted,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Omitted {
    /// The whole key, whose value is called this.
    Key(&'static str),
    /// Only the deadlines: the hash has all its fields.
    FieldTtls,
    /// What a stream knows of its producers, and that some of its entries were released.
    StreamAdditions,
}

/// Gives the name and value of one more aux field, for about so many bytes of work. Other programs
/// pass over such fields, so they hold what could be made again from the keys.
pub type Derived = Box<dyn FnMut(usize) -> Option<(&'static str, Vec<u8>)> + Send>;

pub struct Snapshot {
    /// What precedes the keys, until the first step.
    preamble: Vec<u8>,
    /// Until it has all been written, the keys wait.
    derived: Option<Derived>,
    compressor: Option<Compressor>,
    /// Gone once the file is complete or abandoned.
    checksum: Option<Digest<'static, u64, Table<16>>>,
    keys: Keys,
    /// The surrendered bytes that the last step left waiting.
    backlog: usize,
}

/// Writes keys, each after all that has to precede it.
struct Keys {
    options: Options,
    started_ms: u64,
    selected: Option<usize>,
    /// For each database its keys and those with a deadline, until it is first selected.
    sizes: Vec<Option<[usize; 2]>>,
    unfinished: Option<Unfinished>,
    omissions: Vec<Omission>,
}

/// A value whose key has been written.
struct Unfinished {
    frozen: Frozen,
    deadline_floor: Option<u64>,
    cursor: Cursor,
}

impl Snapshot {
    /// Any earlier snapshot of the keyspace must have been stepped to its end.
    pub fn start(
        keyspace: &mut Keyspace,
        aux: &[(&str, &[u8])],
        libraries: &[&[u8]],
        options: Options,
    ) -> Self {
        keyspace.start_snapshot();
        let databases = keyspace.databases();
        let version = databases.iter().map(|db| options.version(db)).fold(0, u16::max);

        let mut preamble = [REDIS_MAGIC, format!("{version:04}").as_bytes()].concat();
        let mut compressor = options.compress.then(Compressor::default);
        let mut encoder = Encoder::new(&mut preamble, compressor.as_mut());
        for (name, value) in aux {
            encoder.byte(opcode::AUX);
            encoder.string(name.as_bytes());
            encoder.string(value);
        }
        for source in libraries {
            encoder.byte(opcode::LIBRARY);
            encoder.string(source);
        }

        let keys = Keys {
            options,
            started_ms: keyspace.now_ms,
            selected: None,
            sizes: databases.iter().map(|db| Some([db.len(), db.expiring()])).collect(),
            unfinished: None,
            omissions: Vec::new(),
        };
        let checksum = Some(CHECKSUM.digest());
        Self { preamble, derived: None, compressor, checksum, keys, backlog: 0 }
    }

    /// Adds to a snapshot that has taken no step.
    pub fn with(mut self, records: &[ModuleRecord], derived: Option<Derived>) -> Self {
        let mut encoder = Encoder::new(&mut self.preamble, self.compressor.as_mut());
        records.iter().for_each(|record| write_module_record(&mut encoder, record));
        Self { derived, ..self }
    }

    /// Appends more of the file to `out`, and says whether the snapshot has ended. It reads about
    /// `budget` bytes of the keyspace, and more of what writers have surrendered since the last
    /// step. With no budget it only keeps up with them.
    pub fn step(&mut self, keyspace: &mut Keyspace, budget: usize, out: &mut Vec<u8>) -> bool {
        let start = out.len();
        out.extend(mem::take(&mut self.preamble));
        let has_ended = !self.write_derived(budget, out) && self.write_keys(keyspace, budget, out);
        if let Some(checksum) = &mut self.checksum {
            out.extend(has_ended.then_some(opcode::END));
            checksum.update(&out[start..]);
        }
        if let Some(checksum) = self.checksum.take_if(|_| has_ended) {
            out.extend(checksum.finalize().to_le_bytes());
        }
        has_ended
    }

    /// Says whether there was any left.
    fn write_derived(&mut self, budget: usize, out: &mut Vec<u8>) -> bool {
        let work = budget.clamp(MIN_DERIVED_BYTES, MAX_CATCH_UP_BYTES);
        let Some((name, value)) = self.derived.as_mut().and_then(|next| next(work)) else {
            self.derived = None;
            return false;
        };
        let mut encoder = Encoder::new(out, None);
        encoder.byte(opcode::AUX);
        encoder.string(name.as_bytes());
        encoder.string(&value);
        true
    }

    fn write_keys(&mut self, keyspace: &mut Keyspace, budget: usize, out: &mut Vec<u8>) -> bool {
        let newly_surrendered = keyspace.surrendered_bytes().saturating_sub(self.backlog);
        let catch_up = newly_surrendered.saturating_mul(PACE).min(MAX_CATCH_UP_BYTES);
        let allowance = budget.saturating_add(catch_up);
        let mut encoder = Encoder::new(out, self.compressor.as_mut());
        let has_ended = self.keys.write_owed(&mut encoder, keyspace, budget, allowance);
        self.backlog = keyspace.surrendered_bytes();
        has_ended
    }

    /// Frees all that waits. Later steps yield nothing, but must go on until the snapshot ends.
    pub fn abandon(&mut self, keyspace: &mut Keyspace) {
        keyspace.abandon_snapshot();
        (self.preamble, self.derived, self.checksum) = (Vec::new(), None, None);
        self.keys.finish_value(keyspace);
    }

    pub fn omissions(&self) -> &[Omission] {
        &self.keys.omissions
    }
}

fn write_module_record(encoder: &mut Encoder, record: &ModuleRecord) {
    encoder.byte(opcode::MODULE_AUX);
    encoder.number(record.id);
    let place = if record.follows_keys { module::AFTER_KEYS } else { module::BEFORE_KEYS };
    write_cells(encoder, &[Cell::Unsigned(place)]);
    write_cells(encoder, &record.cells);
    encoder.number(module::END);
}

/// Fields with nothing around them, as a module puts them in a command.
pub fn bare_cells(cells: &[Cell]) -> Vec<u8> {
    let mut out = Vec::new();
    write_cells(&mut Encoder::new(&mut out, None), cells);
    out
}

fn write_cells(encoder: &mut Encoder, cells: &[Cell]) {
    for cell in cells {
        match cell {
            Cell::Unsigned(number) => {
                encoder.number(module::UNSIGNED);
                encoder.number(*number);
            }
            Cell::Double(number) => {
                encoder.number(module::DOUBLE);
                encoder.bytes(&number.to_le_bytes());
            }
            Cell::Text(text) => {
                encoder.number(module::STRING);
                encoder.string(text);
            }
        }
    }
}

impl Keys {
    /// Writes what waits while `allowance` lasts, and walks on while `budget` does. Says whether
    /// nothing is owed any more.
    fn write_owed(
        &mut self,
        encoder: &mut Encoder,
        keyspace: &mut Keyspace,
        budget: usize,
        mut allowance: usize,
    ) -> bool {
        while allowance > 0 {
            encoder.cost = 1;
            if let Some(unfinished) = &mut self.unfinished {
                if unfinished.advance(encoder) {
                    self.finish_value(keyspace);
                }
            } else if let Some(owed) = keyspace.take_surrendered() {
                self.begin(encoder, keyspace, owed);
            } else {
                // What was allowed for catching up is not for walking.
                allowance = allowance.min(budget);
                if allowance == 0 {
                    break;
                }
                let write = |db, record: &Record| self.write(encoder, db, record);
                let Some(stretch) = keyspace.walk_owed(allowance, write) else { return true };
                if let Some(owed) = stretch.large {
                    self.begin(encoder, keyspace, owed);
                }
                encoder.cost = stretch.cost;
            }
            allowance = allowance.saturating_sub(encoder.cost);
        }
        false
    }

    #[inline]
    fn write(&mut self, encoder: &mut Encoder, db: usize, record: &Record) {
        if self.options.omits_redis_8
            && let Some(Large::Stream(stream)) = record.as_boxed()
            && stream.needs_redis_8()
        {
            let mut stream = stream.clone();
            self.fit_redis_7(db, record.key(), &mut stream);
            let older = Record::boxed(record.key(), Large::Stream(stream), record.deadline());
            self.write(encoder, db, &older);
        } else if !self.omits_key(db, record.key(), record.value_type().extension()) {
            let floor = self.unless_omitted(hash::field_deadline_floor(record), db, record.key());
            self.head(encoder, db, record.deadline(), value::kind(record, floor), record.key());
            value::write(encoder, record, floor);
        }
    }

    fn begin(&mut self, encoder: &mut Encoder, keyspace: &mut Keyspace, owed: Owed) {
        let Owed { db, mut frozen } = owed;
        if self.options.omits_redis_8 {
            let key = frozen.key().to_vec();
            if let Some(FrozenValue::Stream(stream)) = frozen.value_mut()
                && stream.needs_redis_8()
            {
                self.fit_redis_7(db, &key, stream);
            }
        }
        let (record, Some(value)) = frozen.parts() else {
            return self.write(encoder, db, frozen.parts().0);
        };
        if self.omits_key(db, record.key(), value.extension()) {
            return keyspace.let_go(frozen);
        }
        let deadline_floor = self.unless_omitted(value.field_deadline_floor(), db, record.key());
        let kind = value::frozen_kind(value, deadline_floor);
        self.head(encoder, db, record.deadline(), kind, record.key());
        self.unfinished = Some(Unfinished { frozen, deadline_floor, cursor: Cursor::default() });
    }

    #[cold]
    fn fit_redis_7<L>(&mut self, db: usize, key: &[u8], stream: &mut Stream<L>) {
        stream.fit_redis_7(self.started_ms);
        self.omissions.push(Omission { db, key: key.into(), what: Omitted::StreamAdditions });
    }

    fn finish_value(&mut self, keyspace: &mut Keyspace) {
        if let Some(unfinished) = self.unfinished.take() {
            keyspace.let_go(unfinished.frozen);
        }
    }

    #[inline]
    fn omits_key(&mut self, db: usize, key: &[u8], kind: Option<&Kind>) -> bool {
        let omitted = kind.filter(|kind| self.options.omits(kind));
        if let Some(kind) = omitted {
            self.omissions.push(Omission { db, key: key.into(), what: Omitted::Key(kind.noun) });
        }
        omitted.is_some()
    }

    #[inline]
    fn unless_omitted(
        &mut self,
        deadline_floor: Option<u64>,
        db: usize,
        key: &[u8],
    ) -> Option<u64> {
        if self.options.omits_field_ttls && deadline_floor.is_some() {
            self.omissions.push(Omission { db, key: key.into(), what: Omitted::FieldTtls });
            return None;
        }
        deadline_floor
    }

    #[inline]
    fn head(
        &mut self,
        encoder: &mut Encoder,
        db: usize,
        deadline: Option<u64>,
        kind: u8,
        key: &[u8],
    ) {
        if self.selected.replace(db) != Some(db) {
            encoder.byte(opcode::SELECT);
            encoder.count(db);
            if let Some(sizes) = self.sizes[db].take() {
                encoder.byte(opcode::DATABASE_SIZES);
                sizes.into_iter().for_each(|size| encoder.count(size));
            }
        }
        if let Some(deadline) = deadline {
            encoder.byte(opcode::DEADLINE_MS);
            encoder.time_ms(deadline);
        }
        encoder.byte(kind);
        encoder.string(key);
    }
}

impl Unfinished {
    /// Writes some more, and says whether that was the last.
    fn advance(&mut self, encoder: &mut Encoder) -> bool {
        let value = self.frozen.value_mut();
        value.is_none_or(|value| self.cursor.advance(encoder, value, self.deadline_floor))
    }
}
