//! Sorted set commands.

mod add;
mod algebra;
mod inputs;
mod interval;
mod pops;
mod ranges;
mod reads;
mod removals;
mod scan;
mod store;
mod taken;

pub(super) use add::{AddOptions, add_all};
pub(super) use store::Destination;
pub use taken::TakenMembers;

use super::{Error, Outcome};
use crate::keyspace::Db;
use crate::keyspace::values::sorted_set::{Full, Scored, SortedSet};
use crate::resp::Writer;

pub const ROWS: super::Rows =
    &[add::ROWS, reads::ROWS, scan::ROWS, ranges::ROWS, removals::ROWS, pops::ROWS, algebra::ROWS];

impl From<Full> for Error {
    fn from(_: Full) -> Self {
        Self::TOO_MANY_ELEMENTS
    }
}

/// Reads a sorted set, which is empty if the key is missing.
#[inline]
pub(super) fn read<'a>(db: &'a mut Db, key: &[u8]) -> Outcome<SortedSet<'a>> {
    Ok(db.read(key)?.unwrap_or_default())
}

/// Whether a list of members has their scores too.
#[derive(Clone, Copy)]
struct Listing {
    with_scores: bool,
}

impl Listing {
    #[inline]
    fn header(self, reply: &mut Writer, len: usize) {
        if self.with_scores { reply.pairs(len) } else { reply.array(len) }
    }

    #[inline]
    fn item(self, reply: &mut Writer, (member, score): Scored) {
        if self.with_scores {
            reply.pair();
            reply.bulk(member);
            reply.double(score);
        } else {
            reply.bulk(member);
        }
    }
}

#[inline]
fn reply_score(reply: &mut Writer, score: Option<f64>) {
    match score {
        Some(score) => reply.double(score),
        None => reply.null(),
    }
}
