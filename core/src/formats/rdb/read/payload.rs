//! Reading what DUMP gives: one value, a version and a checksum.

use super::Cause;
use super::input::{Input, Parsed, Stop, Text, damaged};
use super::template::Templates;
use super::value::{self, Dialect};
use crate::formats::rdb::format::{CHECKSUM, kind, opcode, version};
use crate::keyspace::Db;
use crate::keyspace::values::{Record, string};

/// A payload of a known version, whose checksum is right or zero.
pub struct Payload<'a> {
    pub version: u16,
    body: &'a [u8],
}

impl<'a> Payload<'a> {
    pub fn verify(bytes: &'a [u8]) -> Option<Self> {
        let (covered, &checksum) = bytes.split_last_chunk()?;
        let (body, &version) = covered.split_last_chunk()?;
        let (version, checksum) = (u16::from_le_bytes(version), u64::from_le_bytes(checksum));
        let is_known = version <= version::NEWEST_REDIS || version == version::VALKEY;
        (is_known && (checksum == 0 || checksum == CHECKSUM.checksum(covered)))
            .then_some(Self { version, body })
    }

    /// The value, under `key`. Fields that are past their deadline are kept, to expire as usual.
    pub fn record(&self, key: &[u8], db: &mut Db) -> Result<Record, Cause> {
        self.read(key, db).map_err(|stop| match stop {
            Stop::Needs(_) => Cause::CutShort,
            Stop::Refused(cause) => cause,
        })
    }

    /// The sources in a FUNCTION DUMP. The error is in Redis's words.
    pub fn libraries(&self) -> Result<Vec<Vec<u8>>, &'static str> {
        let (mut input, mut sources) = (Input::new(self.body), Vec::new());
        while let Ok(byte) = input.byte() {
            let source = match byte {
                opcode::LIBRARY => input.string().map_err(|_| "Failed loading library payload")?,
                opcode::DRAFT_FUNCTION => return Err("Pre-GA function format not supported"),
                _ => return Err("given type is not a function"),
            };
            sources.push(source.to_vec());
        }
        Ok(sources)
    }

    fn read(&self, key: &[u8], db: &mut Db) -> Parsed<Record> {
        let dialect =
            if self.version == version::VALKEY { Dialect::Valkey } else { Dialect::Redis };
        let input = &mut Input::within(self.body, db.room());
        let mut value = match input.byte()? {
            kind::STRING => {
                return Ok(match input.string()? {
                    Text::Expanded(bytes) => string::record_owning(key, bytes),
                    text => string::record(key, &text, None),
                });
            }
            kind => value::begin(kind, dialect, &Templates::default(), 0, input, db)?,
        };
        while !value.is_whole() {
            value.step(input, db)?;
        }
        value.finish(key, db)?.ok_or(damaged("a collection is empty"))
    }
}
