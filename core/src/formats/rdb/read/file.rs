//! The records of a file, from its header to its checksum.

use std::mem;

use crc::{Digest, Table};

use super::input::{Input, Parsed, Stop, require, unsupported};
use super::template::{Definition, Templates};
use super::value::{self, Dialect, ValueReader};
use super::{Cause, Expired, Summary, record};
use crate::formats::rdb::format::{CHECKSUM, REDIS_MAGIC, VALKEY_MAGIC, kind, opcode, version};
use crate::keyspace::Db;
use crate::keyspace::values::{Record, string};

const HEADER_BYTES: usize = 9;

enum Stage {
    Header,
    Records,
    /// Within the value of `key`.
    Value(Box<dyn ValueReader>),
    Template(Definition),
    /// Within the last of the summary's records.
    ModuleRecord,
    Checksum,
    Ended,
}

pub struct FileReader {
    pub summary: Summary,
    stage: Stage,
    expired: Expired,
    dialect: Dialect,
    templates: Templates,
    has_checksum: bool,
    /// Of all that came before the current input.
    digest: Digest<'static, u64, Table<16>>,
    db_index: usize,
    key: Vec<u8>,
    /// What the records before the next key have said about it.
    deadline: Option<u64>,
    idle_seconds: Option<u64>,
    frequency: Option<u8>,
}

impl FileReader {
    pub fn new(expired: Expired) -> Self {
        Self {
            summary: Summary::default(),
            stage: Stage::Header,
            expired,
            dialect: Dialect::Redis,
            templates: Templates::default(),
            has_checksum: false,
            digest: CHECKSUM.digest(),
            db_index: 0,
            key: Vec::new(),
            deadline: None,
            idle_seconds: None,
            frequency: None,
        }
    }

    #[inline]
    pub fn has_ended(&self) -> bool {
        matches!(self.stage, Stage::Ended)
    }

    /// The database that the next step works in.
    #[inline]
    pub fn db_index(&self) -> usize {
        self.db_index
    }

    /// Notes that the steps over an input took these bytes, and that the next input follows them.
    pub fn pass(&mut self, bytes: &[u8]) {
        self.digest.update(bytes);
    }

    /// Returns the key that the step has completed, if there is one and it is to be kept.
    #[inline]
    pub fn step(&mut self, input: &mut Input, db: &mut Db) -> Parsed<Option<Record>> {
        match &mut self.stage {
            Stage::Header => self.read_header(input)?,
            Stage::Records => match input.byte()? {
                kind::STRING => {
                    let record = string::record(&input.string()?, &input.string()?, self.deadline);
                    return Ok(self.complete(Some(record), db));
                }
                opcode::HASH_TEMPLATE if self.dialect == Dialect::Redis => {
                    self.stage = Stage::Template(Definition::begin(input)?);
                }
                code @ opcode::KEY_METADATA.. => self.read_operands(code, input, db)?,
                kind => self.begin_key(kind, input, db)?,
            },
            Stage::Value(value) if !value.is_whole() => value.step(input, db)?,
            Stage::Value(_) => return self.finish_key(db),
            Stage::Template(definition) => {
                if definition.step(input, &mut self.templates)? {
                    self.stage = Stage::Records;
                }
            }
            Stage::ModuleRecord => self.read_module_field(input)?,
            Stage::Checksum => self.read_checksum(input)?,
            Stage::Ended => {}
        }
        Ok(None)
    }

    fn read_header(&mut self, input: &mut Input) -> Parsed {
        let header = input.take(HEADER_BYTES)?;
        let number = |magic| {
            let digits = header.strip_prefix(magic)?;
            let value =
                |high: u16, &digit| Some(high * 10 + char::from(digit).to_digit(10)? as u16);
            digits.iter().try_fold(0, value)
        };
        (self.dialect, self.has_checksum) = match (number(REDIS_MAGIC), number(VALKEY_MAGIC)) {
            (Some(known @ 1..=version::NEWEST_REDIS), _) => {
                (Dialect::Redis, known >= version::CHECKSUMS)
            }
            (_, Some(version::VALKEY)) => (Dialect::Valkey, true),
            (Some(other), _) => return Err(unsupported(format!("RDB version {other}"))),
            (_, Some(other)) => return Err(unsupported(format!("Valkey's RDB version {other}"))),
            (None, None) => return Err(Stop::Refused(Cause::NotRdb)),
        };
        self.stage = Stage::Records;
        Ok(())
    }

    fn read_operands(&mut self, code: u8, input: &mut Input, db: &Db) -> Parsed {
        match code {
            opcode::DEADLINE_MS => self.deadline = input.time_ms()?,
            opcode::DEADLINE_SECONDS => {
                self.deadline = Some(i32::from_le_bytes(input.array()?).max(0) as u64 * 1000);
            }
            opcode::IDLE => self.idle_seconds = Some(input.length()?),
            opcode::FREQUENCY => self.frequency = Some(input.byte()?),
            opcode::SELECT => match input.length()? {
                index if index < db.config.databases as u64 => self.db_index = index as usize,
                index => return Err(Stop::Refused(Cause::NoSuchDatabase(index))),
            },
            // Nothing is set aside on the word of a count.
            opcode::DATABASE_SIZES => _ = (input.length()?, input.length()?),
            opcode::SLOT_SIZES => _ = (input.length()?, input.length()?, input.length()?),
            opcode::AUX => {
                // Or else one changed digit of the version would turn the checksum off.
                require(self.has_checksum, "it has records that are newer than its version")?;
                let (name, value) = (input.string()?.to_vec(), input.string()?.to_vec());
                if name == b"repl-id" {
                    // It has a place in a stream, which will say when its keys go.
                    self.expired = Expired::Keep;
                }
                self.summary.aux.push((name, value));
            }
            opcode::LIBRARY => self.summary.libraries.push(input.string()?.to_vec()),
            opcode::END => {
                self.stage = if self.has_checksum { Stage::Checksum } else { Stage::Ended };
            }
            opcode::MODULE_AUX => {
                self.summary.records.push(record::begin(input)?);
                self.stage = Stage::ModuleRecord;
            }
            opcode::DRAFT_FUNCTION => {
                return Err(unsupported("functions of a release candidate of Redis 7.0"));
            }
            _ => return Err(value::key_metadata(self.dialect)),
        }
        Ok(())
    }

    fn read_module_field(&mut self, input: &mut Input) -> Parsed {
        let records = &mut self.summary.records;
        if record::step(records.last_mut().expect("a record has begun"), input)? {
            records.pop_if(|record| record.is_empty());
            self.stage = Stage::Records;
        }
        Ok(())
    }

    fn begin_key(&mut self, kind: u8, input: &mut Input, db: &Db) -> Parsed {
        let (key, cutoff_ms) = (input.string()?, self.cutoff_ms(db));
        let value = value::begin(kind, self.dialect, &self.templates, cutoff_ms, input, db)?;
        self.stage = Stage::Value(value);
        key[..].clone_into(&mut self.key);
        Ok(())
    }

    fn finish_key(&mut self, db: &mut Db) -> Parsed<Option<Record>> {
        let Stage::Value(value) = mem::replace(&mut self.stage, Stage::Records) else {
            unreachable!("a value is being read");
        };
        let mut record = value.finish(&self.key, db)?;
        record.iter_mut().for_each(|record| record.set_deadline(self.deadline));
        Ok(self.complete(record, db))
    }

    #[inline]
    fn complete(&mut self, record: Option<Record>, db: &Db) -> Option<Record> {
        let is_due = self.deadline.take().is_some_and(|deadline| deadline < self.cutoff_ms(db));
        let stamp = db.stamp_for(self.idle_seconds.take(), self.frequency.take());
        let Some(mut record) = record.filter(|_| !is_due) else {
            self.summary.keys_expired += 1;
            return None;
        };
        record.set_access(stamp);
        self.summary.keys_loaded += 1;
        Some(record)
    }

    /// What has a deadline before this is dropped.
    #[inline]
    fn cutoff_ms(&self, db: &Db) -> u64 {
        if self.expired == Expired::Drop { db.now_ms() } else { 0 }
    }

    fn read_checksum(&mut self, input: &mut Input) -> Parsed {
        let (before, stored) = (input.consumed(), u64::from_le_bytes(input.array()?));
        let mut digest = self.digest.clone();
        digest.update(before);
        if stored != 0 && stored != digest.finalize() {
            return Err(Stop::Refused(Cause::WrongChecksum));
        }
        self.stage = Stage::Ended;
        Ok(())
    }
}
