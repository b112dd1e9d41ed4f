//! The data commands, one module to a family. Each lists its rows of the command table.
//!
//! A handler parses all of its arguments, then changes data, then replies. If it returns an error,
//! whatever it wrote to the reply is discarded.

pub mod ageing;
pub mod args;
mod bitmap;
mod context;
mod copying;
mod dump;
mod error;
mod expire;
mod geo;
mod hash;
mod hyperloglog;
mod keys;
mod list;
mod probing;
mod receipts;
mod restore;
pub mod sampling;
mod scan;
mod set;
mod sort;
mod sorted_set;
pub mod spec;
mod stream;
mod string;
pub mod syntax;
mod throttle;

pub use context::{Context, OwnedArgs, Wait};
pub use error::{Error, Outcome};
pub use keys::database_index;
pub use receipts::{Receipt, Receipts, Taken};
use spec::{Family, Row};

/// A request: the command's name, then its arguments. The arity has been checked.
pub type Args<'a> = &'a [&'a [u8]];
pub type Handler = fn(&mut Context, Args) -> Outcome;
/// A family's rows, in as many parts as it has files.
pub type Rows = &'static [&'static [Row<Handler>]];

pub static FAMILIES: &[(Family, Rows)] = &[
    (Family::String, string::ROWS),
    (Family::List, list::ROWS),
    (Family::Hash, hash::ROWS),
    (Family::Set, set::ROWS),
    (Family::SortedSet, sorted_set::ROWS),
    (Family::Stream, stream::ROWS),
    (Family::Bitmap, bitmap::ROWS),
    (Family::HyperLogLog, hyperloglog::ROWS),
    (Family::Geo, geo::ROWS),
    (Family::Throttle, throttle::ROWS),
    (Family::Generic, keys::ROWS),
    (Family::Generic, expire::ROWS),
    (Family::Generic, sort::ROWS),
    (Family::Server, &[keys::MEMORY_ROWS]),
    (Family::Generic, dump::ROWS),
    (Family::Generic, restore::ROWS),
    (Family::Server, restore::CLUSTER_ROWS),
];
