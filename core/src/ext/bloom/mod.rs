//! Bloom filters, with RedisBloom's commands and settings, and a stored form of Ruddle's own.

mod commands;
mod filter;
mod settings;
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
    module: Some(Module { name: "bf", version: 80800 }),
    settings: Some(&settings::GROUP),
    ..Part::NONE
};

static FAMILY: ExtensionFamily =
    ExtensionFamily { name: "bf", title: "Bloom filters", acl_category: "@bloom" };

static KIND: Kind = Kind {
    name: "MBbloom--",
    noun: "Bloom filter",
    stored_as: StoredAs::Module(module::id(b"ruddle-bf", 1)),
    load: stored::begin,
    other_forms: &[],
    malformed: "a Bloom filter is malformed",
    unportable: Some("the data has Bloom filters, which only a Ruddle replica can load"),
    // Redis has no digest of a filter to agree with.
    digest: |record, chain| chain(&payload(record, false)),
};
