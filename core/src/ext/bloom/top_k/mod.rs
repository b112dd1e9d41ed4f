//! Top-k sketches.

mod commands;
mod keeper;
mod stored;

pub use commands::ROWS;

use super::stored::kind;
use crate::commands::spec::ExtensionFamily;
use crate::keyspace::values::extension::Kind;

pub static FAMILY: ExtensionFamily =
    ExtensionFamily { name: "topk", title: "Top-k sketches", acl_category: "@topk" };

pub static KIND: Kind = Kind {
    noun: "top-k sketch",
    malformed: "a top-k sketch is malformed",
    ..kind("TopK-TYPE", 0, stored::begin)
};
