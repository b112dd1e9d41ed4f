//! Cuckoo filters.

mod commands;
mod nests;
mod stored;

pub use commands::ROWS;

use super::stored::{id, kind};
use crate::commands::spec::ExtensionFamily;
use crate::keyspace::values::extension::Kind;

const NAME: &str = "MBbloomCF";

pub static FAMILY: ExtensionFamily =
    ExtensionFamily { name: "cf", title: "Cuckoo filters", acl_category: "@cuckoo" };

pub static KIND: Kind = Kind {
    noun: "cuckoo filter",
    other_forms: &[(id(NAME, 2), stored::begin_early), (id(NAME, 3), stored::begin_early)],
    malformed: "a cuckoo filter is malformed",
    ..kind(NAME, 4, stored::begin)
};
