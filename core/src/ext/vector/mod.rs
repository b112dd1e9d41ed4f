//! Vector sets, with the commands and the stored form of Redis 8. The index is `ruddle-vector`'s.

mod commands;
mod filter;
mod set;
mod stored;
mod value;

use crate::commands::spec::{ExtensionFamily, Family};
use crate::engine::{Module, Part};
use crate::formats::rdb::format::module;
use crate::keyspace::values::extension::{Kind, StoredAs};

pub static PART: Part = Part {
    data_commands: &[(Family::Extension(&FAMILY), commands::ROWS)],
    kinds: &[&KIND],
    module: Some(Module { name: "vectorset", version: 1 }),
    ..Part::NONE
};

static FAMILY: ExtensionFamily =
    ExtensionFamily { name: "vectorset", title: "Vector sets", acl_category: "@vectorset" };

static KIND: Kind = Kind {
    name: "vectorset",
    noun: "vector set",
    stored_as: StoredAs::Module(module::id(b"vectorset", 0)),
    load: stored::begin,
    other_forms: &[],
    malformed: "a vector set is malformed",
    unportable: None,
    digest: |record, take| take(value::digest(record.extension()).bytes()),
};
