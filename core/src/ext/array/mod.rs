//! Arrays: strings under 64-bit indices, with the commands and the stored form of Redis 8.8.

#[expect(clippy::module_inception, reason = "it holds the type of that name")]
mod array;
mod commands;
mod element;
mod numbers;
mod pattern;
mod ring;
mod settings;
mod slice;
mod stored;
mod value;

use crate::commands::spec::{ExtensionFamily, Family};
use crate::engine::Part;
use crate::formats::rdb::format::kind;
use crate::keyspace::values::extension::{Kind, StoredAs};

pub static PART: Part = Part {
    data_commands: &[(Family::Extension(&FAMILY), commands::ROWS)],
    kinds: &[&KIND],
    settings: Some(&settings::GROUP),
    ..Part::NONE
};

static FAMILY: ExtensionFamily =
    ExtensionFamily { name: "array", title: "Arrays", acl_category: "@array" };

static KIND: Kind = Kind {
    name: "array",
    noun: "array",
    stored_as: StoredAs::Native { rdb_kind: kind::ARRAY, encoding: "sliced-array", type_number: 7 },
    load: stored::begin,
    other_forms: &[],
    malformed: "an array is malformed",
    unportable: None,
    digest: value::digest,
};
