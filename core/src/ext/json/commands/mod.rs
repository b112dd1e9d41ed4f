//! JSON commands, with the arguments and replies of the RedisJSON module. As there, some errors have
//! no `ERR` in front.
//!
//! With a JSONPath, a command answers for each value that the path finds, and with a null for one of
//! the wrong kind. With a legacy path it gives one answer, or an error.

mod arguments;
mod arrays;
mod deleting;
mod editing;
mod finding;
mod getting;
mod inspecting;
mod replies;
mod routes;
mod scalars;
mod setting;

use super::KIND;
use super::value::DocumentMut;
use crate::commands::spec::*;
use crate::commands::{Error, Outcome, Rows};
use crate::config::EventClass;
use crate::keyspace::{Db, WrongType};

pub const ROWS: Rows =
    &[setting::ROWS, getting::ROWS, inspecting::ROWS, deleting::ROWS, scalars::ROWS, arrays::ROWS];

const NO_KEY: Error =
    Error::fixed("ERR could not perform this operation on a key that doesn't exist");
const NO_PATH: Error = Error::fixed("ERR Path does not exist");
const NO_ARRAY: Error = Error::fixed("ERR Path does not exist or not an array");
const NO_STRING: Error = Error::fixed("WRONGTYPE wrong type of path value - expected string");
const TOO_DEEP: Error = Error::fixed("ERR recursion limit exceeded");

const fn reader(name: &'static str, arity: i32) -> Spec {
    command(name, arity, READONLY).key(1, RO | ACCESS)
}

const fn writer(name: &'static str, arity: i32, flags: u32) -> Spec {
    command(name, arity, WRITE | flags).key(1, RW | ACCESS | UPDATE)
}

fn other_type(_: WrongType) -> Error {
    Error::fixed("Existing key has wrong Redis type")
}

#[inline]
fn read<'a>(db: &'a mut Db, key: &[u8]) -> Outcome<Option<ruddle_json::Value<'a>>> {
    db.read(key).map_err(other_type)
}

#[inline]
fn edit<'a>(db: &'a mut Db, key: &[u8]) -> Outcome<Option<DocumentMut<'a>>> {
    db.edit(key).map_err(other_type)
}

/// Follows each change. `event` is the command's name.
#[inline]
fn announce(db: &mut Db, event: &'static str, key: &[u8]) {
    db.announce((EventClass::Module, event), key);
    db.note_effect_on(&KIND);
}
