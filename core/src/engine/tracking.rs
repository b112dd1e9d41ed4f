//! Telling clients when keys that they may have cached change.
//!
//! By default a table has the readers of each key, who are told once and then forgotten. Under BCAST
//! a client hears of every key with one of its prefixes instead, in one message for each prefix and
//! outermost command. As in Redis, a key is its name alone, whatever its database.
//!
//! While anybody tracks, the keys in the feed of changes are looked up here
//! after each command. A reader that has left stays in the table until its key goes.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::ops::Bound::{Excluded, Included, Unbounded};

use super::{ClientId, Command, Engine};
use crate::commands::Args;
use crate::commands::spec::{Family, READONLY, WRITE};
use crate::keyspace::Subscription;
use crate::resp::Writer;

const CHANNEL: &str = "__redis__:invalidate";
/// How many keys a table that is over its limit gives up in one step.
const EVICTIONS_PER_STEP: usize = 1000;

type Key = Box<[u8]>;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Mode {
    #[default]
    EveryRead,
    /// Only the reads that follow CLIENT CACHING YES.
    OptIn,
    /// Not the reads that follow CLIENT CACHING NO.
    OptOut,
    Broadcast,
}

/// What one client has asked for.
#[derive(Default)]
pub struct Tracker {
    pub mode: Mode,
    pub redirect: Option<ClientId>,
    pub is_redirect_broken: bool,
    /// NOLOOP: it is not told of its own writes.
    pub skips_own: bool,
    /// CLIENT CACHING has made an exception of the next command.
    pub has_exception: bool,
    pub prefixes: BTreeSet<Key>,
}

#[derive(Default)]
pub struct Tracking {
    pub trackers: BTreeMap<ClientId, Tracker>,
    /// There while any client tracks keys.
    changes: Option<Subscription>,
    /// The readers of a key are sorted.
    readers: BTreeMap<Key, Vec<ClientId>>,
    reading_count: usize,
    /// Eviction goes round the table in order.
    last_evicted: Key,
    listeners: BTreeMap<Key, BTreeSet<ClientId>>,
    /// Changed keys by prefix, each with its writer if it had only one.
    broadcasts: BTreeMap<Key, BTreeMap<Key, Option<ClientId>>>,
}

impl Tracking {
    pub fn is_on(&self) -> bool {
        !self.trackers.is_empty()
    }

    pub fn key_count(&self) -> usize {
        self.readers.len()
    }

    pub fn reading_count(&self) -> usize {
        self.reading_count
    }

    pub fn prefix_count(&self) -> usize {
        self.listeners.len()
    }

    fn remember(&mut self, id: ClientId, key: &[u8]) {
        let Some(readers) = self.readers.get_mut(key) else {
            self.readers.insert(key.into(), vec![id]);
            self.reading_count += 1;
            return;
        };
        if readers.binary_search(&id).is_ok() {
            return;
        }
        self.reading_count -= readers.len();
        if readers.len() == readers.capacity() {
            // A key that never changes would otherwise keep every reader that it ever had.
            readers.retain(|reader| self.trackers.contains_key(reader));
        }
        readers.insert(readers.partition_point(|&reader| reader < id), id);
        self.reading_count += readers.len();
    }

    fn take_readers(&mut self, key: &[u8]) -> Vec<ClientId> {
        let readers = self.readers.remove(key).unwrap_or_default();
        self.reading_count -= readers.len();
        readers
    }

    /// Finds the key's prefixes from the longest down, skipping those that sort between them.
    fn queue_broadcast(&mut self, key: &[u8], writer: Option<ClientId>) {
        let mut rest = Some(key);
        while let Some(head) = rest
            && let Some((prefix, _)) =
                self.listeners.range::<[u8], _>((Unbounded, Included(head))).next_back()
        {
            let common = prefix.iter().zip(head).take_while(|(left, right)| left == right).count();
            if common < prefix.len() {
                rest = Some(&head[..common]);
                continue;
            }
            let keys = self.broadcasts.entry(prefix.clone()).or_default();
            keys.entry(key.into()).or_insert(writer).take_if(|first| Some(*first) != writer);
            rest = common.checked_sub(1).map(|shorter| &head[..shorter]);
        }
    }
}

impl Engine {
    /// The client keeps the prefixes that it had.
    pub(crate) fn start_tracking(&mut self, id: ClientId, mut tracker: Tracker) {
        for prefix in &tracker.prefixes {
            self.tracking.listeners.entry(prefix.clone()).or_default().insert(id);
        }
        let earlier = self.tracking.trackers.remove(&id).map(|earlier| earlier.prefixes);
        tracker.prefixes.append(&mut earlier.unwrap_or_default());
        self.tracking.trackers.insert(id, tracker);
        self.tracking.changes.get_or_insert_with(|| self.keyspace.feed.subscribe());
        self.recount_observers();
    }

    pub(crate) fn stop_tracking(&mut self, id: ClientId) {
        let Tracking { trackers, listeners, .. } = &mut self.tracking;
        for prefix in trackers.remove(&id).into_iter().flat_map(|tracker| tracker.prefixes) {
            let is_last = |ids: &mut BTreeSet<_>| ids.remove(&id) && ids.is_empty();
            if listeners.get_mut(&prefix).is_some_and(is_last) {
                listeners.remove(&prefix);
            }
        }
        if !self.tracking.is_on()
            && let Some(changes) = mem::take(&mut self.tracking).changes
        {
            self.keyspace.feed.unsubscribe(changes);
        }
        self.recount_observers();
    }

    /// Follows every command, nested ones too.
    pub(crate) fn track_command(&mut self, id: ClientId, command: &Command, args: Args) {
        let (principal, flags) = (self.principal(id), command.spec.flags);
        // What changes under a command that only reads has expired, which is nobody's doing.
        self.invalidate_changes(Some(id), (flags & WRITE != 0).then_some(principal));
        let wants_keys = |tracker: &Tracker| match tracker.mode {
            Mode::EveryRead => true,
            Mode::OptIn => tracker.has_exception,
            Mode::OptOut => !tracker.has_exception,
            Mode::Broadcast => false,
        };
        if flags & READONLY != 0
            && command.family() != Family::Scripting
            && self.tracking.trackers.get(&principal).is_some_and(wants_keys)
        {
            let keys = command.spec.find_keys(args).unwrap_or_default();
            keys.iter().for_each(|&(at, _)| self.tracking.remember(principal, args[at]));
            self.trim_tracking(Some(id), keys.len());
        }
    }

    /// Follows an outermost command.
    #[cold]
    pub(crate) fn finish_tracking(&mut self, id: ClientId) {
        let client = &self.clients[id];
        if let Some(tracker) = self.tracking.trackers.get_mut(&id) {
            tracker.has_exception &= client.transaction.is_some()
                || client.last_command.is_some_and(|last| last.name().starts_with("client|"));
        }
        self.settle_tracking(Some(id));
    }

    /// Whether [`Engine::settle_tracking`] has work that no command has seen to.
    pub(crate) fn is_tracking_behind(&self) -> bool {
        self.tracking
            .changes
            .as_ref()
            .is_some_and(|changes| self.keyspace.feed.has_changes(changes))
            || self.tracking.key_count() > self.config.clients.tracking_max_keys()
    }

    /// Sends all that is owed. `running` is the client that is in the middle of a reply.
    pub(crate) fn settle_tracking(&mut self, running: Option<ClientId>) {
        self.invalidate_changes(running, None);
        self.trim_tracking(running, EVICTIONS_PER_STEP);
        for (prefix, changed) in mem::take(&mut self.tracking.broadcasts) {
            for id in self.tracking.listeners.get(&prefix).cloned().unwrap_or_default() {
                let told = changed.iter().filter(|(_, writer)| self.hears_of(id, **writer));
                let keys: Vec<_> = told.map(|(key, _)| &**key).collect();
                if !keys.is_empty() {
                    self.send_invalidation(running, id, Some(&keys));
                }
            }
        }
    }

    pub(crate) fn invalidate_changes(
        &mut self,
        running: Option<ClientId>,
        writer: Option<ClientId>,
    ) {
        let Some(subscription) = &self.tracking.changes else { return };
        let changes = self.keyspace.feed.take(subscription);
        // An undo takes back pushes, whose keys have been forgotten here.
        if changes.has_undo || !changes.resets.is_empty() {
            (self.tracking.readers, self.tracking.reading_count) = (BTreeMap::new(), 0);
            for id in self.tracking.trackers.keys().copied().collect::<Vec<_>>() {
                self.send_invalidation(running, id, None);
            }
            return;
        }
        for (_, key) in changes.keys {
            self.tracking.queue_broadcast(&key, writer);
            self.invalidate(running, &key, writer);
        }
    }

    fn invalidate(&mut self, running: Option<ClientId>, key: &[u8], writer: Option<ClientId>) {
        for id in self.tracking.take_readers(key) {
            let mode = self.tracking.trackers.get(&id).map(|tracker| tracker.mode);
            if mode != Some(Mode::Broadcast) && self.hears_of(id, writer) {
                self.send_invalidation(running, id, Some(&[key]));
            }
        }
    }

    fn hears_of(&self, id: ClientId, writer: Option<ClientId>) -> bool {
        self.tracking
            .trackers
            .get(&id)
            .is_some_and(|tracker| !tracker.skips_own || writer != Some(id))
    }

    /// Invalidates up to `budget` keys, while the table is over its limit.
    fn trim_tracking(&mut self, running: Option<ClientId>, budget: usize) {
        let max_keys = self.config.clients.tracking_max_keys();
        for _ in 0..self.tracking.key_count().saturating_sub(max_keys).min(budget) {
            let Tracking { readers, last_evicted, .. } = &mut self.tracking;
            let mut later = readers.range::<[u8], _>((Excluded(&**last_evicted), Unbounded));
            let Some((key, _)) = later.next().or(readers.first_key_value()) else { return };
            let key = key.clone();
            self.invalidate(running, &key, None);
            self.tracking.last_evicted = key;
        }
    }

    /// `None` stands for every key.
    fn send_invalidation(
        &mut self,
        running: Option<ClientId>,
        id: ClientId,
        keys: Option<&[&[u8]]>,
    ) {
        let Some(tracker) = self.tracking.trackers.get_mut(&id) else { return };
        let to = tracker.redirect.unwrap_or(id);
        let Some(recipient) = self.clients.get(to).filter(|client| !client.is_closing) else {
            tracker.is_redirect_broken = true;
            let mut message = Writer::new(self.clients[id].reply.protocol);
            if message.is_resp3() {
                message.push(2);
                message.bulk("tracking-redir-broken");
                message.int(to.number() as i64);
                self.send_unasked(running, id, &message);
            }
            return;
        };
        let mut message = Writer::new(recipient.reply.protocol);
        let heading: &[&str] = if message.is_resp3() {
            &["invalidate"]
        } else if tracker.redirect.is_some() && recipient.subscriptions.is_active() {
            &["message", CHANNEL]
        } else {
            // In RESP2 only a subscriber can tell a message from a reply.
            return;
        };
        message.push(heading.len() + 1);
        heading.iter().for_each(|word| message.bulk(word));
        match keys {
            Some(keys) => message.bulk_array(keys.iter()),
            None => message.null(),
        }
        self.send_unasked(running, to, &message);
    }
}
