//! Bloom filters.

mod layers;
mod options;
mod reads;
mod sliced;
mod stored;
mod writes;

use super::stored::{id, kind};
use crate::commands::Rows;
use crate::commands::spec::ExtensionFamily;
use crate::keyspace::values::extension::{Kind, StoredAs};

const NAME: &str = "MBbloom--";

pub const ROWS: Rows = &[writes::ROWS, reads::ROWS];

pub static FAMILY: ExtensionFamily =
    ExtensionFamily { name: "bf", title: "Bloom filters", acl_category: "@bloom" };

pub static KIND: Kind = Kind {
    noun: "Bloom filter",
    other_forms: &[
        (id(NAME, 0), |input| stored::begin(0, input)),
        (id(NAME, 1), |input| stored::begin(1, input)),
        (id(NAME, 2), |input| stored::begin(2, input)),
        (id(NAME, 3), |input| stored::begin(3, input)),
    ],
    malformed: "a Bloom filter is malformed",
    ..kind(NAME, 4, |input| stored::begin(4, input))
};

/// The filters that Ruddle 0.1.0 made: see [`sliced`].
pub static SLICED_KIND: Kind = Kind {
    noun: "old Bloom filter",
    stored_as: StoredAs::Module(id("ruddle-bf", 1)),
    malformed: KIND.malformed,
    unportable: Some("the data has Bloom filters of Ruddle 0.1.0, which only Ruddle can load"),
    ..kind(NAME, 0, sliced::begin)
};
