//! From a client's bytes or words to its commands.

use std::mem;

use super::batch::Batch;
use super::link::LinkEvent;
use super::{ClientId, Command, Engine};
use crate::commands::Args;
use crate::resp::Frame;

impl Engine {
    /// Takes bytes from a client, in pieces of any size, and runs each request that they complete.
    pub fn handle_input(&mut self, id: ClientId, bytes: &[u8]) {
        let Some(client) = self.clients.get_mut(id).filter(|client| !client.is_closing) else {
            return;
        };
        self.limits.note_activity(client, self.now);
        self.stats.input_bytes += bytes.len() as u64;
        self.stats.reads += 1;
        client.traffic.input_bytes += bytes.len() as u64;
        client.traffic.reads += 1;
        if client.link.is_some() {
            self.tell_owner(id, LinkEvent::Input(bytes));
        } else if client.input.pending().is_empty() {
            let used = self.run_requests(id, bytes);
            self.keep_input(id, &bytes[used..]);
        } else {
            self.keep_input(id, bytes);
            self.run_kept_input(id);
        }
        if let Some(client) = self.clients.get(id) {
            // Replies that are turned off take room too, and are never consumed.
            self.limits.spare.note_use(client, 0, self.now);
            if let Some(guests) =
                self.parts.guests.filter(|_| client.is_guest && self.is_blocked(id))
            {
                (guests.attend)(self, id);
            }
        }
        self.finish_turn(id);
    }

    /// Says that a client will send nothing more. It stops waiting and listening at once, and is
    /// closing, but keeps the replies that it is owed.
    pub fn handle_end_of_input(&mut self, id: ClientId) {
        if self.clients.get_mut(id).is_some_and(|client| !client.pending.postpones_close())
            && !self.closes_after_congestion(id)
        {
            self.close(id);
        }
    }

    /// Runs one request, given as its words. It must not come in the middle of one that
    /// [`Engine::handle_input`] has begun.
    #[inline]
    pub fn handle_command(&mut self, id: ClientId, args: &[&[u8]]) {
        self.handle_resolved(id, self.table.resolve(args), args);
    }

    /// As [`Engine::handle_command`], but only for a read whose reply would be the same up to
    /// `lag_ms` later. Otherwise it does nothing, and returns false.
    ///
    /// It spares a host the reading of a clock, which costs as much as a GET, if the host knows
    /// that less than that has passed since [`Engine::set_time`].
    #[inline]
    pub fn handle_plain_read(&mut self, id: ClientId, args: &[&[u8]], lag_ms: u64) -> bool {
        let command = self.table.resolve(args).filter(|command| command.is_plain_read);
        let latest_ms = self.now.unix_ms().saturating_add(lag_ms);
        let is_plain = command.is_some()
            && self.clients.get(id).is_some_and(|client| {
                self.is_unguarded(client)
                    && !self.keyspace.databases()[client.db].may_expire_by(latest_ms)
            });
        if is_plain {
            self.handle_resolved(id, command, args);
        }
        is_plain
    }

    #[inline(always)]
    fn handle_resolved(&mut self, id: ClientId, command: Option<&'static Command>, args: Args) {
        let Some(client) = self.clients.get_mut(id) else { return };
        if !client.takes_requests() {
            let mut request = crate::resp::Writer::default();
            request.bulk_array(args.iter());
            return self.handle_input(id, request.pending());
        }
        client.last_active = self.now;
        if args.iter().any(|argument| argument.len() > self.config.max_bulk_bytes()) {
            self.reject(id, None, &crate::commands::Error::STRING_TOO_LONG);
        } else {
            self.execute(id, command, args);
        }
        self.finish_turn(id);
    }

    /// Lets clients that were woken meanwhile go on with their pipelines.
    #[inline]
    fn finish_turn(&mut self, id: ClientId) {
        self.announce_output(id);
        self.resume_woken_clients();
        self.stats.stop_timing(&self.host);
    }

    #[inline]
    pub(crate) fn resume_woken_clients(&mut self) {
        while let Some(id) = self.blocked.woken.pop_front() {
            self.make_due_returns();
            if self.clients.get(id).is_some() {
                self.run_postponed(id);
                self.run_kept_input(id);
                self.announce_output(id);
            }
        }
    }

    #[inline]
    fn keep_input(&mut self, id: ClientId, bytes: &[u8]) {
        let client = &mut self.clients[id];
        if bytes.is_empty() || client.is_closing {
            return;
        }
        if client.input.pending().len() + bytes.len() > self.config.clients.query_buffer_limit {
            return self.overflow_input(id);
        }
        client.input.extend(bytes);
    }

    #[cold]
    pub(crate) fn overflow_input(&mut self, id: ClientId) {
        self.stats.input_overflows += 1;
        self.reply_error(id, b"ERR Protocol error: client-query-buffer-limit exceeded");
        self.close(id);
    }

    fn run_kept_input(&mut self, id: ClientId) {
        let client = &mut self.clients[id];
        // Before a login each piece is parsed, so that a length past the small limit is seen at once.
        if !client.takes_requests()
            || !client.login.is_locked() && client.input.needs_more(self.config.max_bulk_bytes())
        {
            return;
        }
        let mut input = mem::take(&mut client.input);
        let used = self.run_requests(id, input.pending());
        input.consume(used);
        // The run has left its progress on the backlog that stood in for this one.
        let client = &mut self.clients[id];
        input.progress = client.input.progress;
        client.input = input;
        self.limits.spare.note_use(client, used, self.now);
    }

    /// Runs requests until the input ends or the client stops taking them. Returns the bytes used.
    fn run_requests(&mut self, id: ClientId, input: &[u8]) -> usize {
        let (mut batch, mut used) = (Batch::new(), 0);
        while self.clients[id].takes_requests() && used < input.len() {
            if self.clients[id].login.is_locked() {
                let Some(len) = self.run_before_login(id, &input[used..]) else { break };
                used += len;
                continue;
            }
            let ending = batch.parse(self, id, input, used);
            for at in 0..batch.len() {
                let next = batch.command(at + 1);
                let request = batch.take(at, self, id);
                self.foresee(request.command, request.end_byte - used, next);
                self.execute(id, request.command, request.args);
                used = request.end_byte;
                if !self.clients[id].takes_requests() {
                    return used;
                }
            }
            match ending {
                Ok(Frame::Array { .. }) => {}
                Ok(Frame::Inline { len, words }) => {
                    let args: Vec<_> = words.iter().map(Vec::as_slice).collect();
                    self.foresee_inline(Some(len));
                    self.execute(id, self.table.resolve(&args), &args);
                    self.foresee_inline(None);
                    used += len;
                }
                Ok(Frame::Incomplete(progress)) => {
                    self.clients[id].input.progress = progress;
                    break;
                }
                Err(error) => {
                    self.reply_error(id, &error.message());
                    self.close(id);
                }
            }
        }
        used
    }
}
