//! JSON documents, with RedisJSON's commands and stored forms. `ruddle-json` has the documents
//! themselves, and their paths.

mod bson;
mod commands;
mod stored;
mod value;

use crate::commands::spec::{ExtensionFamily, Family};
use crate::engine::{Module, Part};
use crate::formats::rdb::format::module;
use crate::formats::rdb::write::payload;
use crate::keyspace::values::extension::{Kind, StoredAs};

pub static PART: Part = Part {
    data_commands: &[(Family::Extension(&FAMILY), commands::ROWS)],
    kinds: &[&KIND],
    module: Some(Module { name: "ReJSON", version: 80800 }),
    ..Part::NONE
};

static FAMILY: ExtensionFamily =
    ExtensionFamily { name: "json", title: "JSON", acl_category: "@json" };

static KIND: Kind = Kind {
    name: "ReJSON-RL",
    noun: "JSON document",
    stored_as: StoredAs::Module(stored_id(3)),
    load: stored::load_text,
    other_forms: &[
        (stored_id(0), stored::nodes::begin),
        (stored_id(2), stored::load_indexed_text),
        (stored_id(4), stored::load_cbor),
    ],
    malformed: "a JSON document is malformed",
    unportable: None,
    // Redis has no digest of a document to agree with.
    digest: |record, chain| chain(&payload(record, false)),
};

const fn stored_id(version: u64) -> u64 {
    module::id(b"ReJSON-RL", version)
}
