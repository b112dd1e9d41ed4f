//! ACL LOG: the latest refusals, with repeats folded into one entry.

use std::collections::VecDeque;

use super::ACL;
use crate::engine::description::describe;
use crate::engine::{ClientId, Engine};
use crate::resp::Writer;

/// A refusal is a repeat of one of the latest so many entries, if that is no older than this.
const FOLDED_ENTRIES: usize = 10;
const FOLDED_MS: u64 = 60_000;
/// An entry keeps no more of a key, a channel or a name.
const MAX_QUOTED_BYTES: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
pub enum Reason {
    Auth,
    Command,
    Key,
    Channel,
    Certificate,
}

/// By [`Reason`]: its name in an entry, and its field in INFO.
const REASON_NAMES: [(&str, &str); 5] = [
    ("auth", "acl_access_denied_auth"),
    ("command", "acl_access_denied_cmd"),
    ("key", "acl_access_denied_key"),
    ("channel", "acl_access_denied_channel"),
    ("tls-cert", "acl_access_denied_tls_cert"),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    TopLevel,
    Transaction,
    Script,
}

#[derive(PartialEq)]
struct Refusal {
    reason: Reason,
    place: Place,
    object: Box<[u8]>,
    user_name: Box<[u8]>,
}

struct Entry {
    refusal: Refusal,
    number: u64,
    count: u64,
    created_ms: u64,
    updated_ms: u64,
    /// The latest client to be refused, as CLIENT LIST showed it.
    client: String,
}

#[derive(Default)]
pub struct Log {
    /// The latest first.
    entries: VecDeque<Entry>,
    entries_made: u64,
    /// By [`Reason`].
    totals: [u64; REASON_NAMES.len()],
}

impl Log {
    fn add(&mut self, refusal: Refusal, client: String, now_ms: u64) {
        let is_repeated = |entry: &Entry| {
            entry.refusal == refusal && entry.updated_ms.abs_diff(now_ms) <= FOLDED_MS
        };
        let at = self.entries.iter().take(FOLDED_ENTRIES).position(is_repeated);
        let (number, count, created_ms) = match at.and_then(|at| self.entries.remove(at)) {
            Some(earlier) => (earlier.number, earlier.count + 1, earlier.created_ms),
            None => {
                self.entries_made += 1;
                (self.entries_made - 1, 1, now_ms)
            }
        };
        let entry = Entry { refusal, number, count, created_ms, updated_ms: now_ms, client };
        self.entries.push_front(entry);
    }

    pub fn trim(&mut self, max_entries: usize) {
        self.entries.truncate(max_entries);
    }

    pub fn totals(&self) -> impl Iterator<Item = (&'static str, u64)> {
        REASON_NAMES.iter().map(|(_, field)| *field).zip(self.totals)
    }

    pub fn write(&self, reply: &mut Writer, count: usize, now_ms: u64) {
        reply.array(count.min(self.entries.len()));
        for entry in self.entries.iter().take(count) {
            let Refusal { reason, place, object, user_name } = &entry.refusal;
            let context = match place {
                Place::TopLevel => "toplevel",
                Place::Transaction => "multi",
                Place::Script => "lua",
            };
            reply.map(10);
            reply.bulk("count");
            reply.int(entry.count as i64);
            for (name, text) in [
                ("reason", REASON_NAMES[*reason as usize].0.as_bytes()),
                ("context", context.as_bytes()),
                ("object", object),
                ("username", user_name),
            ] {
                reply.bulk(name);
                reply.bulk(text);
            }
            reply.bulk("age-seconds");
            reply.double(now_ms.saturating_sub(entry.updated_ms) as f64 / 1000.0);
            reply.bulk("client-info");
            reply.bulk(entry.client.trim_end());
            for (name, number) in [
                ("entry-id", entry.number),
                ("timestamp-created", entry.created_ms),
                ("timestamp-last-updated", entry.updated_ms),
            ] {
                reply.bulk(name);
                reply.int(number as i64);
            }
        }
    }
}

impl Engine {
    pub(super) fn log_denial(
        &mut self,
        id: ClientId,
        reason: Reason,
        place: Place,
        object: &[u8],
        user_name: &[u8],
    ) {
        let quote = |text: &[u8]| text[..text.len().min(MAX_QUOTED_BYTES)].into();
        let refusal = Refusal { reason, place, object: quote(object), user_name: quote(user_name) };
        let client = describe(self, &self.clients[id], id);
        let log = &mut self.parts[ACL].log;
        log.totals[reason as usize] += 1;
        log.add(refusal, client, self.now.unix_ms());
        log.trim(self.config.access.max_log_entries);
    }
}
