//! Requests that are parsed together, so that memory is loaded for some while others run.
//!
//! A lookup misses the cache twice: on the bucket, and then on the record. That of a member in a
//! large collection misses it twice more. Each of those loads is started for a group of requests at
//! once, so that their misses overlap, and one group before the next load needs it, so that the
//! processor has work while it waits.

use std::ops::Range;

use super::{ClientId, Command, Engine};
use crate::commands::Args;
use crate::keyspace::Database;
use crate::resp::{Frame, ProtocolError, parse_request};

const MAX_REQUESTS: usize = 64;
/// Of one request.
const MAX_PREFETCHED_KEYS: usize = 32;
/// A load that misses the TLB holds up what follows, unless that is another such load.
const GROUP: usize = 8;

pub struct Request<'a> {
    pub command: Option<&'static Command>,
    pub args: Args<'a>,
    /// In the input.
    pub end_byte: usize,
}

struct Parsed {
    command: Option<&'static Command>,
    words: Range<usize>,
    end_byte: usize,
    /// How many hashes the batch had before this request.
    first_hash: usize,
    /// The hash of its key, if it names a member of that.
    owner: Option<u64>,
    member_hash: u64,
}

pub struct Batch<'a> {
    requests: Vec<Parsed>,
    words: Vec<&'a [u8]>,
    /// Of the keys that are worth loading.
    hashes: Vec<u64>,
    names_members: bool,
}

impl<'a> Batch<'a> {
    pub fn new() -> Self {
        Self {
            requests: Vec::with_capacity(MAX_REQUESTS),
            words: Vec::with_capacity(4 * MAX_REQUESTS),
            hashes: Vec::with_capacity(MAX_REQUESTS),
            names_members: false,
        }
    }

    /// Holds the arrays from byte `at` on, and no others. Returns the last thing that it met.
    pub fn parse(
        &mut self,
        engine: &Engine,
        id: ClientId,
        input: &'a [u8],
        mut at: usize,
    ) -> Result<Frame, ProtocolError> {
        self.requests.clear();
        self.words.clear();
        self.hashes.clear();
        self.names_members = false;
        let (max_bulk_bytes, database) = (engine.config.max_bulk_bytes(), database_of(engine, id));
        let ending = loop {
            let first_word = self.words.len();
            let frame = parse_request(&input[at..], max_bulk_bytes, &mut self.words);
            let Ok(Frame::Array { len }) = frame else { break frame };
            at += len;
            self.add(engine.table.resolve(&self.words[first_word..]), first_word, at, database);
            if self.requests.len() == MAX_REQUESTS {
                break frame;
            }
        };
        if self.len() > 1 || self.hashes.len() > 1 {
            self.start_loads(database, |ahead| 0..(ahead + 1) * GROUP);
        }
        ending
    }

    #[inline(always)]
    fn add(
        &mut self,
        command: Option<&'static Command>,
        first_word: usize,
        end_byte: usize,
        database: &Database,
    ) {
        let (args, first_hash, mut owner) = (&self.words[first_word..], self.hashes.len(), None);
        if let Some(&Command { key_range: keys, names_member, .. }) = command
            && keys.first != 0
        {
            self.names_members |= names_member;
            let last = if keys.last < 0 { args.len() as isize + keys.last } else { keys.last };
            let mut at = keys.first;
            while let Some(key) = args.get(at) {
                let hash = database.hash(key);
                owner = names_member.then_some(hash);
                // A run of commands on one key is common, and only the first has to wait for it.
                if self.hashes.last() != Some(&hash) {
                    self.hashes.push(hash);
                }
                at += keys.step;
                if at as isize > last || self.hashes.len() - first_hash == MAX_PREFETCHED_KEYS {
                    break;
                }
            }
        } else if let Some(&Command { key_count_at: at @ 1.., .. }) = command
            && let Some([count, key, ..]) = args.get(at..)
            && *count != b"0"
        {
            // Only the first, since a script that names many keys seldom uses them all.
            self.hashes.push(database.hash(key));
        }
        let words = first_word..self.words.len();
        self.requests.push(Parsed { command, words, end_byte, first_hash, owner, member_hash: 0 });
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.requests.len()
    }

    #[inline]
    pub fn command(&self, at: usize) -> Option<&'static Command> {
        self.requests.get(at)?.command
    }

    /// Gives the request that is to run next. The first of a group starts loads for later groups.
    #[inline(always)]
    pub fn take(&mut self, at: usize, engine: &Engine, id: ClientId) -> Request<'_> {
        if at > 0 && at.is_multiple_of(GROUP) {
            let group = |ahead| at + ahead * GROUP..at + (ahead + 1) * GROUP;
            self.start_loads(database_of(engine, id), group);
        }
        let Parsed { command, ref words, end_byte, .. } = self.requests[at];
        Request { command, args: &self.words[words.clone()], end_byte }
    }

    /// `due` gives the requests for a load that is started so many groups ahead.
    #[inline(never)]
    fn start_loads(&mut self, database: &Database, due: impl Fn(usize) -> Range<usize>) {
        let record_lead = if self.names_members { 2 } else { 1 };
        for &hash in self.hashes_of(due(record_lead + 1)) {
            database.prefetch_bucket(hash);
        }
        for &hash in self.hashes_of(due(record_lead)) {
            database.prefetch_record(hash);
        }
        if !self.names_members {
            return;
        }
        for at in due(1) {
            if let Some(request) = self.requests.get_mut(at)
                && let Some(owner) = request.owner
            {
                let rest = self.words[request.words.clone()].get(2..).unwrap_or_default();
                match database.prefetch_member_bucket(owner, rest) {
                    Some(hash) => request.member_hash = hash,
                    None => request.owner = None,
                }
            }
        }
        for request in due(0).map_while(|at| self.requests.get(at)) {
            if let Some(owner) = request.owner {
                database.prefetch_member(owner, request.member_hash);
            }
        }
    }

    #[inline]
    fn hashes_of(&self, requests: Range<usize>) -> &[u64] {
        let [start, end] = [requests.start, requests.end]
            .map(|at| self.requests.get(at).map_or(self.hashes.len(), |next| next.first_hash));
        &self.hashes[start..end]
    }
}

#[inline(always)]
fn database_of(engine: &Engine, id: ClientId) -> &Database {
    &engine.keyspace.databases()[engine.clients[id].db]
}
