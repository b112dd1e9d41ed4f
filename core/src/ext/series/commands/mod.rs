//! The commands of time series, with the arguments and replies of RedisTimeSeries.

mod filters;
mod many;
mod options;
mod ranges;
mod reads;
mod replies;
mod rules;
mod shards;
mod writes;

pub use many::ROWS as ROWS_OVER_LABELS;

use super::value::{Series, SeriesMut};
use crate::commands::args::is_keyword;
use crate::commands::{Args, Error, Outcome, Rows};
use crate::keyspace::Db;

pub const ROWS: Rows = &[writes::ROWS, rules::ROWS, reads::ROWS];

const MISSING: Error = Error::fixed("ERR TSDB: the key does not exist");
const WRONG_TYPE: Error =
    Error::fixed("ERR WRONGTYPE Operation against a key holding the wrong kind of value");

fn read<'a>(db: &'a mut Db, key: &[u8]) -> Outcome<&'a Series> {
    db.read(key).map_err(|_| WRONG_TYPE)?.ok_or(MISSING)
}

fn edit<'a>(db: &'a mut Db, key: &[u8]) -> Outcome<SeriesMut<'a>> {
    db.edit(key).map_err(|_| WRONG_TYPE)?.ok_or(MISSING)
}

fn refusal(cause: &str) -> Error {
    Error::new(format!("ERR TSDB: {cause}"))
}

/// The words of a request after its fixed ones. As in Redis, an option may stand anywhere among
/// them, and words that are none are passed over.
#[derive(Clone, Copy)]
struct Words<'a> {
    command: &'a [u8],
    rest: Args<'a>,
}

impl<'a> Words<'a> {
    fn new(args: Args<'a>, fixed: usize) -> Self {
        Self { command: args[0], rest: &args[fixed..] }
    }

    fn position(self, keyword: &str) -> Option<usize> {
        self.rest.iter().position(|word| is_keyword(word, keyword))
    }

    fn has(self, keyword: &str) -> bool {
        self.position(keyword).is_some()
    }

    fn after(self, keyword: &str) -> Option<Args<'a>> {
        self.position(keyword).map(|at| &self.rest[at + 1..])
    }

    /// The word after `keyword`, as `parse` takes it.
    fn value<T>(
        self,
        keyword: &str,
        parse: fn(&[u8]) -> Option<T>,
        cause: &str,
    ) -> Outcome<Option<T>> {
        let value =
            |after: Args| after.first().and_then(|word| parse(word)).ok_or_else(|| refusal(cause));
        self.after(keyword).map(value).transpose()
    }

    fn arity(self) -> Error {
        Error::arity(&String::from_utf8_lossy(self.command).to_lowercase())
    }
}
