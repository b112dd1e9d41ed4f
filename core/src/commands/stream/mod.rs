//! Stream commands.

mod add;
mod claim;
mod consumer;
mod delete;
mod effects;
mod groups;
mod idempotence;
mod ids;
mod info;
mod pending;
mod range;
mod read;
mod release;
mod reply;
mod taken;
mod trim;

pub use taken::TakenEntries;

use super::Error;
use crate::keyspace::Db;
use crate::keyspace::WrongType;
use crate::types::stream::{Group, Stream};

pub const ROWS: super::Rows = &[
    add::ROWS,
    range::ROWS,
    read::ROWS,
    trim::ROWS,
    delete::ROWS,
    groups::ROWS,
    pending::ROWS,
    claim::ROWS,
    release::ROWS,
    idempotence::ROWS,
    info::ROWS,
];

/// `None` if either the key or the group is missing.
fn read_group<'a>(db: &'a mut Db, key: &[u8], name: &[u8]) -> Result<Option<&'a Group>, WrongType> {
    Ok(db.read::<&Stream>(key)?.and_then(|stream| stream.groups.get(name)))
}

fn no_key_or_group(key: &[u8], group: &[u8], context: &str) -> Error {
    let start = Error::quoting("NOGROUP No such key '", key, "' or consumer group '");
    Error::new([start.text(), Error::quoting("", group, "'").text(), context.as_bytes()].concat())
}

fn no_group(key: &[u8], group: &[u8]) -> Error {
    let start = Error::quoting("NOGROUP No such consumer group '", group, "' for key name '");
    Error::new([start.text(), Error::quoting("", key, "'").text()].concat())
}
