//! The five types of RedisBloom, with its commands, settings, hashing and stored forms.
//!
//! As in that module, some errors have no `ERR` in front, and no keyspace event is raised. What is
//! placed by a hash is placed as it is there, so either server can go on with the other's values.

mod chunks;
mod count_min;
mod cuckoo;
mod filter;
mod murmur;
mod requests;
mod settings;
mod sketch;
mod stored;
mod t_digest;
mod top_k;

use crate::commands::spec::Family;
use crate::engine::{Module, Part};

pub static PART: Part = Part {
    data_commands: &[
        (Family::Extension(&filter::FAMILY), filter::ROWS),
        (Family::Extension(&cuckoo::FAMILY), &[cuckoo::ROWS]),
        (Family::Extension(&count_min::FAMILY), &[count_min::ROWS]),
        (Family::Extension(&top_k::FAMILY), &[top_k::ROWS]),
        (Family::Extension(&t_digest::FAMILY), &[t_digest::ROWS]),
    ],
    kinds: &[
        &filter::KIND,
        &filter::SLICED_KIND,
        &cuckoo::KIND,
        &count_min::KIND,
        &top_k::KIND,
        &t_digest::KIND,
    ],
    module: Some(Module { name: "bf", version: 80800 }),
    settings: Some(&settings::GROUP),
    ..Part::NONE
};
