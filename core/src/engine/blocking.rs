//! Clients that wait in a blocking command.
//!
//! A parked client has a ticket, and stands under it in the queue of each of its keys. The write
//! gate reports changed keys; once the outermost command has ended, their queues are retried in
//! ticket order. So nobody is served inside a transaction, and the first to arrive is served first.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::gate::Origin;
use super::{ClientId, Command, Engine, Now};
use crate::commands::{Error, OwnedArgs, Wait};
use crate::types::hasher::{Hasher, SeededMap};

pub struct Parked {
    pub(super) command: &'static Command,
    pub(super) wait: Box<Wait>,
    ticket: u64,
    /// On the monotonic clock.
    deadline_us: Option<u64>,
    retry_us: Option<u64>,
    /// What its tries have taken, which counts only once it counts as a call.
    pub(super) spent_ns: u64,
    /// CLIENT REPLY has turned off the reply that ends this wait.
    pub is_silent: bool,
}

impl Parked {
    pub fn request(&self) -> (&'static Command, Vec<&[u8]>) {
        (self.command, self.wait.command.slices())
    }
}

#[derive(Default)]
struct Queue {
    by_ticket: BTreeMap<u64, ClientId>,
    /// How many of them care about a key that is missing.
    wake_on_any_change: usize,
}

type DbKey = (usize, Box<[u8]>);

pub struct Blocked {
    queues: SeededMap<DbKey, Queue>,
    deadlines: BTreeSet<(u64, ClientId)>,
    /// Of the waits that time alone may satisfy.
    retries: BTreeSet<(u64, ClientId)>,
    tickets_issued: u64,
    /// No longer blocked, but with requests behind the blocking one still to run.
    pub woken: VecDeque<ClientId>,
    /// A client is being served, so keys that become ready meanwhile wait their turn.
    is_serving: bool,
}

impl Blocked {
    pub fn new(hasher: &Hasher) -> Self {
        let (queues, deadlines, woken) = (hasher.map(), BTreeSet::new(), VecDeque::new());
        Self {
            queues,
            deadlines,
            retries: BTreeSet::new(),
            tickets_issued: 0,
            woken,
            is_serving: false,
        }
    }

    pub fn next_deadline_us(&self) -> Option<u64> {
        self.deadlines.first().map(|(deadline, _)| *deadline)
    }

    fn move_retry(&mut self, id: ClientId, parked: &mut Parked, retry_us: Option<u64>) {
        if let Some(old) = std::mem::replace(&mut parked.retry_us, retry_us) {
            self.retries.remove(&(old, id));
        }
        self.retries.extend(retry_us.map(|time| (time, id)));
    }

    pub fn deadline_count(&self) -> usize {
        self.deadlines.len()
    }

    pub fn key_count(&self) -> usize {
        self.queues.len()
    }

    pub fn keys_awaited_even_if_missing(&self) -> usize {
        self.queues.values().filter(|queue| queue.wake_on_any_change > 0).count()
    }
}

fn from_now(now: Now, ms: Option<u64>) -> Option<u64> {
    ms.map(|ms| now.monotonic_us().saturating_add(ms.saturating_mul(1000)))
}

impl Engine {
    pub(crate) fn park(&mut self, id: ClientId, command: &'static Command, wait: Box<Wait>) {
        let (client, blocked) = (&mut self.clients[id], &mut self.blocked);
        client.receipts.forget_sent();
        blocked.tickets_issued += 1;
        let ticket = blocked.tickets_issued;
        for key in wait.keys.slices() {
            let queue = blocked.queues.entry((client.db, key.into())).or_default();
            let is_added = queue.by_ticket.insert(ticket, id).is_none();
            queue.wake_on_any_change += usize::from(is_added && wait.wakes_on_any_change);
            self.keyspace.interests.set_awaited(client.db, key, true);
        }
        let deadline_us = from_now(self.now, wait.timeout_ms);
        blocked.deadlines.extend(deadline_us.map(|deadline| (deadline, id)));
        let retry_us = from_now(self.now, wait.retry_in_ms);
        blocked.retries.extend(retry_us.map(|time| (time, id)));
        let spent_ns = std::mem::take(&mut self.stats.timer.blocked_ns);
        client.parked = Some(Parked {
            command,
            wait,
            ticket,
            deadline_us,
            retry_us,
            spent_ns,
            is_silent: false,
        });
    }

    /// Takes a client out of its queues, and returns what it was waiting in.
    pub(crate) fn unpark(&mut self, id: ClientId) -> Option<Parked> {
        let (client, blocked) = (&mut self.clients[id], &mut self.blocked);
        let mut parked = client.parked.take()?;
        blocked.move_retry(id, &mut parked, None);
        let Parked { ref wait, ticket, deadline_us, .. } = parked;
        if let Some(deadline) = deadline_us {
            blocked.deadlines.remove(&(deadline, id));
        }
        for key in wait.keys.slices() {
            let name = (client.db, key.into());
            let Some(queue) = blocked.queues.get_mut(&name) else { continue };
            let is_removed = queue.by_ticket.remove(&ticket).is_some();
            queue.wake_on_any_change -= usize::from(is_removed && wait.wakes_on_any_change);
            if queue.by_ticket.is_empty() {
                blocked.queues.remove(&name);
                self.keyspace.interests.set_awaited(client.db, key, false);
            }
        }
        blocked.woken.push_back(id);
        Some(parked)
    }

    /// How long a client may yet wait in its blocking command, if that has a timeout.
    pub(crate) fn time_left_ms(&self, id: ClientId) -> Option<u64> {
        let deadline_us = self.clients[id].parked.as_ref()?.deadline_us?;
        Some(deadline_us.saturating_sub(self.now.monotonic_us()).div_ceil(1000))
    }

    pub(crate) fn shorten_wait(&mut self, id: ClientId, limit_ms: u64) {
        let limit_us = self.now.monotonic_us().saturating_add(limit_ms.saturating_mul(1000));
        if let Some(Parked { deadline_us: Some(deadline_us), .. }) = &mut self.clients[id].parked {
            self.blocked.deadlines.remove(&(*deadline_us, id));
            *deadline_us = limit_us.min(*deadline_us);
            self.blocked.deadlines.insert((*deadline_us, id));
        }
    }

    /// The wait begins again, with a new ticket and its whole timeout.
    pub(super) fn move_parked(&mut self, from: ClientId, to: ClientId) {
        let retry_us = self.clients[from].parked.as_ref().and_then(|parked| parked.retry_us);
        if let Some(Parked { command, mut wait, spent_ns, .. }) = self.unpark(from) {
            wait.retry_in_ms = retry_us.map(|us| us.saturating_sub(self.now.monotonic_us()) / 1000);
            self.stats.timer.blocked_ns = spent_ns;
            self.park(to, command, wait);
        }
    }

    /// Ends a wait as a timeout does, or with an error. False if the client was not waiting.
    pub(crate) fn abandon_wait(&mut self, id: ClientId, error: Option<Error>) -> bool {
        let Some(parked) = self.unpark(id) else { return self.abandon_sync_wait(id, error) };
        let stats = &mut self.stats.commands[parked.command.id];
        stats.calls += 1;
        stats.nanoseconds += parked.spent_ns;
        stats.failed += u64::from(error.is_some());
        let start = self.clients[id].reply.mark();
        match error {
            _ if parked.is_silent => {}
            Some(error) => self.reply_error(id, error.text()),
            None => self.clients[id].reply.null_array(),
        }
        self.meter_abandoned(&parked, self.clients[id].reply.len_since(start));
        true
    }

    /// Nobody is served in the middle of a script.
    pub(super) fn next_retry_us(&self) -> Option<u64> {
        self.blocked.retries.first().filter(|_| !self.script.is_paused()).map(|(time, _)| *time)
    }

    /// Their keys count as ready, so that whoever has waited longer goes first.
    fn retry_due_waits(&mut self) {
        while self.next_retry_us().is_some_and(|time| time <= self.now.monotonic_us())
            && let Some((_, id)) = self.blocked.retries.pop_first()
        {
            let client = &self.clients[id];
            for key in client.parked.iter().flat_map(|parked| parked.wait.keys.slices()) {
                self.keyspace.interests.wake(client.db, key);
            }
            self.serve_ready_keys();
        }
    }

    pub(crate) fn time_out_waits(&mut self) {
        self.retry_due_waits();
        while let Some(&(deadline, id)) = self.blocked.deadlines.first()
            && deadline <= self.now.monotonic_us()
        {
            self.abandon_wait(id, None);
        }
    }

    /// Serving one client may change more keys, which join the end of the line.
    pub(crate) fn serve_ready_keys(&mut self) {
        if std::mem::replace(&mut self.blocked.is_serving, true) {
            return;
        }
        while let Some(name) = self.keyspace.interests.next_ready() {
            let mut next_ticket = 0;
            while let Some(queue) = self.blocked.queues.get(&name)
                && let Some((&ticket, &id)) = queue.by_ticket.range(next_ticket..).next()
            {
                next_ticket = ticket + 1;
                let mut db = self.keyspace.db(name.0, &self.config);
                let found = db.peek(&name.1).map(|record| record.value_type());
                if found.is_none() && queue.wake_on_any_change == 0 {
                    break;
                }
                let wait = self.clients[id].parked.as_ref().map(|parked| &parked.wait);
                if wait
                    .is_some_and(|wait| wait.wakes_on_any_change || found == Some(wait.value_type))
                {
                    self.retry(id);
                }
            }
        }
        self.blocked.is_serving = false;
        // Looking at a key may have expired it.
        self.keyspace.effects.end_unit();
        self.publish_notifications(None);
    }

    fn retry(&mut self, id: ClientId) {
        if self.clients[id]
            .parked
            .as_ref()
            .is_some_and(|it| self.has_left_unnoticed(id, it.command))
        {
            return self.close(id);
        }
        let Some(mut parked) = self.clients[id].parked.take() else { return };
        let (start, args) = (self.clients[id].reply.mark(), parked.wait.command.slices());
        let admitted = self.admit(Origin::Retry, id, Some(parked.command), &args);
        let is_allowed = admitted.is_ok();
        match admitted {
            Ok(_) => {}
            Err(error) if error == Error::LATER => {
                let request = OwnedArgs::new(&args);
                self.clients[id].parked = Some(parked);
                self.unpark(id);
                return self.postpone(id, &request.slices());
            }
            Err(error) => self.reject(id, Some(parked.command), &error),
        }
        self.observers.retried_ns = Some(parked.spent_ns);
        let again = is_allowed.then(|| self.run(id, parked.command, &args, true)).flatten();
        let still_waits = again.is_some();
        let retry_us = from_now(self.now, again.and_then(|wait| wait.retry_in_ms));
        self.blocked.move_retry(id, &mut parked, retry_us);
        parked.spent_ns += std::mem::take(&mut self.stats.timer.blocked_ns);
        if is_allowed && !still_waits {
            self.stats.commands[parked.command.id].nanoseconds += parked.spent_ns;
        }
        self.observers.retried_ns = None;
        if parked.is_silent {
            let client = &mut self.clients[id];
            client.reply.rewind(start);
            client.receipts.forget_beyond(client.reply.pending_len());
        }
        self.clients[id].parked = Some(parked);
        if !still_waits {
            self.unpark(id);
        }
        self.end_unit(id, start);
    }
}
