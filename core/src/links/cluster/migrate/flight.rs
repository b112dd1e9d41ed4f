//! One MIGRATE's talk with its target.
//!
//! AUTH and SELECT are answered before any key is sent, so that none lands in the wrong database.

use std::collections::VecDeque;

use super::handle_link;
use super::request::Request;
use crate::commands::{Error, Outcome};
use crate::engine::{ClientId, DialTarget, Engine, LinkEvent, LinkRole};
use crate::formats::rdb::write::payload;
use crate::text::IntText;

const NO_CONNECTION: Error = Error::fixed("IOERR error or timeout connecting to the client");
const NOT_WRITTEN: Error = Error::fixed("IOERR error or timeout writing to target instance");
const NOT_READ: Error = Error::fixed("IOERR error or timeout reading to target instance");
const DEPOSED: Error = Error::fixed("ERR This server became a replica, and keeps the keys");
/// Each reply is one short line.
const MAX_REPLY_BYTES: usize = 4096;

pub struct Flight {
    pub client: ClientId,
    pub db: usize,
    pub request: Request,
    /// `None` once it has failed.
    pub link: Option<ClientId>,
    /// The link has served before, so the target may just have closed it for being idle.
    may_redial: bool,
    is_connected: bool,
    was_primary: bool,
    /// What each reply that is still to come is for.
    awaited: VecDeque<Sent>,
    input: Vec<u8>,
    /// For each key, its version as WATCH counts them when it was last sent.
    versions: Vec<u64>,
    /// For each key, whether the target has it.
    has_arrived: Vec<bool>,
    error: Option<Error>,
    /// The timeout is for silence: when there was last progress, and how much was unsent then.
    active_ms: u64,
    unsent: usize,
}

enum Sent {
    Preamble,
    Key(usize),
}

pub enum Progress {
    Flying,
    Landed,
}

impl Flight {
    pub fn begin(
        engine: &mut Engine,
        client: ClientId,
        request: Request,
        spare: Option<ClientId>,
    ) -> Outcome<Self> {
        request.target.as_ref().ok_or(NO_CONNECTION)?;
        let db = engine.clients[client].db;
        let versions = request.keys.iter().map(|key| engine.keyspace.interests.watch(db, key));
        let versions = versions.collect();
        let mut flight = Self {
            client,
            db,
            link: spare,
            may_redial: spare.is_some(),
            is_connected: spare.is_some(),
            was_primary: !engine.is_replica(),
            awaited: VecDeque::new(),
            input: Vec::new(),
            versions,
            has_arrived: vec![false; request.keys.len()],
            error: None,
            active_ms: engine.now.monotonic_ms(),
            unsent: 0,
            request,
        };
        match spare {
            Some(link) => flight.send_keys(engine, link),
            None => flight.dial(engine),
        }
        Ok(flight)
    }

    pub fn carries(&self, key: &[u8]) -> bool {
        self.request.keys.binary_search_by(|carried| (**carried).cmp(key)).is_ok()
    }

    fn dial(&mut self, engine: &mut Engine) {
        let uses_tls = engine.config.cluster.uses_tls;
        self.link = self.request.target.clone().map(|it| {
            let target = DialTarget { host: it.host, port: it.port, uses_tls };
            engine.dial(target, LinkRole::Internal, handle_link)
        });
        (self.may_redial, self.is_connected) = (false, false);
        self.awaited.clear();
        self.input.clear();
    }

    fn greet(&mut self, engine: &mut Engine, link: ClientId) {
        let Request { credentials, target_db, .. } = &self.request;
        if !credentials.is_empty() {
            let words = [&b"AUTH"[..]].into_iter().chain(credentials.iter().map(|word| &**word));
            engine.send_command(link, &words.collect::<Vec<_>>());
            self.awaited.push_back(Sent::Preamble);
        }
        engine.send_command(link, &[b"SELECT", &IntText::new(*target_db)]);
        self.awaited.push_back(Sent::Preamble);
    }

    fn send_keys(&mut self, engine: &mut Engine, link: ClientId) {
        (0..self.request.keys.len()).for_each(|at| self.send_key(engine, link, at));
    }

    fn send_key(&mut self, engine: &mut Engine, link: ClientId, at: usize) {
        let (key, now_ms) = (&*self.request.keys[at], engine.now.unix_ms());
        let replaces = std::mem::take(&mut self.has_arrived[at]) || self.request.replaces;
        let mut db = engine.keyspace.db(self.db, &engine.config);
        let Some(record) = db.peek(key) else { return };
        let ttl = record.deadline().map_or(0, |deadline| deadline.saturating_sub(now_ms).max(1));
        let (ttl, payload) = (IntText::new(ttl), payload(record, engine.config.storage.compresses));
        let name: &[u8] =
            if engine.config.is_cluster_node() { b"RESTORE-ASKING" } else { b"RESTORE" };
        engine.send_command(
            link,
            &[name, key, &ttl, &payload, b"REPLACE"][..4 + usize::from(replaces)],
        );
        self.versions[at] = engine.keyspace.interests.version(self.db, key);
        self.awaited.push_back(Sent::Key(at));
        self.unsent = self.unsent_now(engine);
    }

    pub fn handle(&mut self, engine: &mut Engine, event: LinkEvent) {
        self.active_ms = engine.now.monotonic_ms();
        match (event, self.link) {
            (LinkEvent::Connected, Some(link)) => {
                self.is_connected = true;
                self.greet(engine, link);
            }
            (LinkEvent::Input(bytes), _) => {
                // It is read in the next step of work, when no script can be halfway through.
                self.may_redial = false;
                self.input.extend_from_slice(bytes);
            }
            (_, Some(link)) if self.may_redial => {
                engine.drop_link(link);
                self.dial(engine);
            }
            _ => self.fail(engine),
        }
    }

    fn fail(&mut self, engine: &mut Engine) {
        let has_unsent = self.unsent_now(engine) > 0;
        let Some(link) = self.link.take() else { return };
        engine.drop_link(link);
        self.error.get_or_insert(match has_unsent {
            _ if !self.is_connected => NO_CONNECTION,
            true => NOT_WRITTEN,
            false => NOT_READ,
        });
    }

    fn unsent_now(&self, engine: &Engine) -> usize {
        self.link.and_then(|link| engine.clients.get(link)).map_or(0, |it| it.reply.pending_len())
    }

    fn has_reply(&self) -> bool {
        self.input.contains(&b'\n') || self.input.len() > MAX_REPLY_BYTES
    }

    fn is_over(&self) -> bool {
        self.link.is_none() || self.is_connected && self.awaited.is_empty()
    }

    pub fn deadline_ms(&self, engine: &Engine) -> Option<u64> {
        match self.is_over() {
            _ if !engine.is_in_service() => None,
            // Deleting the keys is a write like any other.
            true => (!engine.is_paused()).then_some(0),
            false if self.has_reply() || self.unsent_now(engine) < self.unsent => Some(0),
            false => Some(self.active_ms.saturating_add(self.request.timeout_ms)),
        }
    }

    pub fn advance(&mut self, engine: &mut Engine) -> Progress {
        let now_ms = engine.now.monotonic_ms();
        if self.deadline_ms(engine).is_none_or(|ms| ms > now_ms) {
            return Progress::Flying;
        }
        self.read_replies(engine);
        if let Some(link) = self.link.filter(|_| self.is_over()) {
            // No request can change a key in flight, but a blocked BLMOVE can be served into one.
            let changed = (0..self.versions.len()).filter(|&at| self.has_changed(engine, at));
            changed.collect::<Vec<_>>().into_iter().for_each(|at| self.send_key(engine, link, at));
        }
        if !self.is_over() {
            let unsent = self.unsent_now(engine);
            if std::mem::replace(&mut self.unsent, unsent) > unsent {
                self.active_ms = now_ms;
            } else if self.active_ms.saturating_add(self.request.timeout_ms) <= now_ms {
                self.fail(engine);
            }
        }
        if self.is_over() && !engine.is_paused() { Progress::Landed } else { Progress::Flying }
    }

    fn has_changed(&self, engine: &Engine, at: usize) -> bool {
        let version = engine.keyspace.interests.version(self.db, &self.request.keys[at]);
        self.has_arrived[at] && !self.request.keeps_keys && version != self.versions[at]
    }

    fn read_replies(&mut self, engine: &mut Engine) {
        let input = std::mem::take(&mut self.input);
        for line in input.split_inclusive(|&byte| byte == b'\n') {
            if !line.ends_with(b"\n") && line.len() <= MAX_REPLY_BYTES {
                return self.input.extend_from_slice(line);
            }
            match (line.trim_ascii_end(), self.awaited.pop_front()) {
                (b"+OK", Some(Sent::Key(at))) => self.has_arrived[at] = true,
                (b"+OK", Some(Sent::Preamble)) => {
                    let link = self.link.filter(|_| self.awaited.is_empty());
                    link.into_iter().for_each(|link| self.send_keys(engine, link));
                }
                ([b'-', text @ ..], Some(sent)) => {
                    let refusal =
                        Error::quoting("ERR Target instance replied with error: ", text, "");
                    self.error.get_or_insert(refusal);
                    if let Sent::Preamble = sent {
                        return self.fail(engine);
                    }
                }
                _ => return self.fail(engine),
            }
        }
    }

    /// Returns the keys to delete here, and the reply. `link` is left only if it can serve again.
    pub fn end(&mut self, engine: &mut Engine) -> (Vec<Box<[u8]>>, Outcome) {
        let is_deposed = self.was_primary && engine.is_replica();
        let has_moved = |&at: &usize| self.has_arrived[at] && !self.has_changed(engine, at);
        let moved = (0..self.versions.len()).filter(has_moved);
        let moved = moved.filter(|_| !self.request.keeps_keys && !is_deposed);
        let moved = moved.map(|at| self.request.keys[at].clone()).collect();
        self.request.keys.iter().for_each(|key| engine.keyspace.interests.unwatch(self.db, key));
        if let Some(link) = self.link.take_if(|_| !self.input.is_empty()) {
            engine.drop_link(link);
        }
        (moved, self.error.take().or(is_deposed.then_some(DEPOSED)).map_or(Ok(()), Err))
    }
}
