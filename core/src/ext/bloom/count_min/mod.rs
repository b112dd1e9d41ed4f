//! Count-min sketches.

mod commands;
mod grid;

pub use commands::ROWS;

use super::stored::kind;
use crate::commands::spec::ExtensionFamily;
use crate::keyspace::values::extension::Kind;

pub static FAMILY: ExtensionFamily =
    ExtensionFamily { name: "cms", title: "Count-min sketches", acl_category: "@cms" };

pub static KIND: Kind = Kind {
    noun: "count-min sketch",
    malformed: "a count-min sketch is malformed",
    ..kind("CMSk-TYPE", 0, grid::begin)
};
