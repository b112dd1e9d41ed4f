//! What the commands of the five types share.

use crate::commands::spec::*;
use crate::commands::{Args, Error};
use crate::keyspace::Entry;
use crate::resp::Writer;

pub const NOT_FOUND: Error = Error::fixed("ERR not found");
pub const EXISTS: Error = Error::fixed("ERR item exists");

pub const fn reader(name: &'static str, arity: i32) -> Spec {
    command(name, arity, READONLY | FAST).key(1, RO | ACCESS)
}

pub const fn maker(name: &'static str, arity: i32) -> Spec {
    command(name, arity, WRITE | DENY_OOM).key(1, RW | INSERT)
}

pub const fn adder(name: &'static str, arity: i32) -> Spec {
    command(name, arity, WRITE | DENY_OOM).key(1, RW | ACCESS | INSERT)
}

/// Which of these keywords a word is. RedisBloom looks at only so many letters of each, and what it
/// has accepted is accepted in a replay. A client must spell them out.
pub fn keyword(word: &[u8], keywords: &[(&'static str, usize)], is_replay: bool) -> &'static str {
    let is_meant = |&&(keyword, letters): &&(&str, usize)| match is_replay {
        true => word
            .get(..letters)
            .is_some_and(|it| it.eq_ignore_ascii_case(&keyword.as_bytes()[..letters])),
        false => word.eq_ignore_ascii_case(keyword.as_bytes()),
    };
    keywords.iter().find(is_meant).map_or("", |found| found.0)
}

/// The start of a map with these entries, and `more` after them.
pub fn describe(reply: &mut Writer, facts: &[(&str, u64)], more: usize) {
    reply.map(facts.len() + more);
    for &(label, value) in facts {
        reply.status(label);
        reply.int(value as i64);
    }
}

/// The effect of a request that ends in items. It has only those that went in, since a replica
/// might find the memory for the others.
pub struct Accepted<'a> {
    words: Option<Vec<&'a [u8]>>,
    has_item: bool,
}

impl<'a> Accepted<'a> {
    pub fn new(entry: &Entry, args: Args<'a>, items: Args) -> Self {
        let words = entry.is_logging().then(|| args[..args.len() - items.len()].to_vec());
        Self { words, has_item: false }
    }

    pub fn push(&mut self, item: &'a [u8]) {
        self.words.iter_mut().for_each(|words| words.push(item));
        self.has_item = true;
    }

    pub fn log(self, entry: &mut Entry) {
        self.words.iter().filter(|_| self.has_item).for_each(|words| entry.log(words));
    }
}
