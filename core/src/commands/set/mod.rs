//! Set commands.

mod algebra;
mod integers;
mod members;
mod random;

use crate::keyspace::values::set::Set;
use crate::resp::Writer;

pub const ROWS: super::Rows = &[members::ROWS, random::ROWS, algebra::ROWS];

fn reply_whole(reply: &mut Writer, set: Set) {
    reply.set(set.len());
    set.iter().for_each(|member| reply.bulk(&*member));
}
