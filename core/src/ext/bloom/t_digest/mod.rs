//! T-digests.

mod centroids;
mod commands;
mod estimates;
mod stored;

pub use commands::ROWS;

use super::stored::kind;
use crate::commands::spec::ExtensionFamily;
use crate::keyspace::values::extension::Kind;

pub static FAMILY: ExtensionFamily =
    ExtensionFamily { name: "tdigest", title: "T-digests", acl_category: "@tdigest" };

pub static KIND: Kind = Kind {
    noun: "t-digest",
    malformed: "a t-digest is malformed",
    ..kind("TDIS-TYPE", 0, stored::begin)
};
