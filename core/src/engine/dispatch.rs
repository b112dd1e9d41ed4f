//! Running a request, and what must follow it.

use super::client::{PeerKind, Replies};
use super::gate::{Demands, Gates, Origin};
use super::table::Handler;
use super::{ClientId, Command, Engine};
use crate::commands::spec::{NOT_QUEUED, READONLY};
use crate::commands::{self, Args, Context, Error, Outcome, Wait};
use crate::resp::Mark;

impl Engine {
    /// Handles one request of a client's. `command` is what the table has under its name.
    #[inline]
    pub(crate) fn execute(&mut self, id: ClientId, command: Option<&'static Command>, args: Args) {
        if self.gates.contains(Gates::RENAMES) {
            return self.execute_renamed(id, command, args);
        }
        self.execute_resolved(id, command, args);
    }

    #[inline]
    pub(crate) fn execute_resolved(
        &mut self,
        id: ClientId,
        command: Option<&'static Command>,
        args: Args,
    ) {
        if args.is_empty() {
            return;
        }
        let admitted = self.admit(Origin::Client, id, command, args);
        if let Err(error) = &admitted {
            if *error == Error::LATER {
                return self.postpone(id, args);
            } else if command.is_none() && self.is_taken_from_guest(id, args) {
                return;
            }
        }
        self.free_share_of_garbage();
        let client = &mut self.clients[id];
        (client.last_command, client.reply_is_push) = (command, false);
        let (replies, start) = (client.replies, client.reply.mark());
        match admitted {
            Err(_) if self.speaks_http(id, args) => return self.drop_http_client(id),
            Err(error) => self.reject(id, command, &error),
            Ok(command) if self.queues(id, command) => self.enqueue(id, command, args),
            Ok(command) => {
                if let Some(wait) = self.run(id, command, args, true) {
                    self.park(id, command, wait);
                }
            }
        }
        if replies != Replies::On {
            self.suppress_reply(id, replies, start);
        }
        // In the middle of a script, the unit that is open is the script's.
        if !self.gates.contains(Gates::BUSY) {
            self.end_unit(id, start);
        }
    }

    #[cold]
    fn is_taken_from_guest(&mut self, id: ClientId, args: Args) -> bool {
        self.parts.guests.is_some_and(|guests| (guests.direct)(self, id, args))
    }

    /// What must follow an outermost command, whose reply is the client's output from `start` on.
    #[inline(always)]
    pub(crate) fn end_unit(&mut self, id: ClientId, start: Mark) {
        self.keyspace.effects.end_unit();
        self.follow_changes();
        self.pushes.are_collected = false;
        self.settle_pushes();
        if self.gates.contains(Gates::HOLDS) {
            self.hold_reply(id, start);
        }
        if self.gates.contains(Gates::OBSERVERS) {
            self.finish_tracking(id);
        }
        self.deliver_deferred(id);
        self.limit_output(id);
        if self.keyspace.interests.has_ready() {
            self.serve_ready_keys();
        }
    }

    #[inline]
    fn queues(&self, id: ClientId, command: &Command) -> bool {
        self.clients[id].transaction.is_some() && command.spec.flags & NOT_QUEUED == 0
    }

    /// `before` is the mode that the command began under.
    #[cold]
    fn suppress_reply(&mut self, id: ClientId, before: Replies, start: Mark) {
        let client = &mut self.clients[id];
        // OFF and SKIP answer nothing, unless they were refused or queued.
        let asked_again = client.last_command.is_some_and(|last| last.name() == "client|reply")
            && client.reply.len_since(start) == 0;
        if client.replies != Replies::On && !client.reply_is_push {
            client.reply.rewind(start);
            client.receipts.forget_beyond(client.reply.pending_len());
        }
        if let Some(parked) = &mut client.parked {
            parked.is_silent = true;
        }
        if before == Replies::SkipNext && !asked_again {
            client.replies = Replies::On;
            client.refresh_gates();
        }
    }

    /// Refuses a request without running it, which dooms an open transaction.
    #[cold]
    pub(crate) fn reject(&mut self, id: ClientId, command: Option<&Command>, error: &Error) {
        self.stats.stop_timing(&self.host);
        if let Some(command) = command {
            self.stats.commands[command.id].rejected += 1;
            // A write may follow its key only if whoever replaces this node knows that it has left.
            self.holds.has_run_write |=
                command.spec.flags & READONLY == 0 && error.text().starts_with(b"ASK ");
        }
        if command.is_some_and(|command| command.name() == "exec") {
            self.end_transaction(id);
            if error.is_about_routing() {
                return self.reply_error(id, error.text());
            }
            let cause = error.text().strip_prefix(b"ERR ").unwrap_or(error.text());
            let abort = Error::quoting("EXECABORT Transaction discarded because of: ", cause, "");
            return self.reply_error(id, abort.text());
        }
        if let Some(transaction) = &mut self.clients[id].transaction {
            transaction.is_doomed = true;
        }
        self.reply_error(id, error.text());
    }

    pub(crate) fn reply_error(&mut self, id: ClientId, text: &[u8]) {
        self.stats.count_error(text);
        self.clients[id].reply.error(text);
    }

    /// Runs a command that has been admitted. Returns what it waits for, if it did not reply.
    #[inline]
    pub(crate) fn run(
        &mut self,
        id: ClientId,
        command: &'static Command,
        args: Args,
        may_block: bool,
    ) -> Option<Box<Wait>> {
        if self.gates.contains(Gates::OBSERVERS) {
            self.before_observed(id, command, args, may_block);
        }
        self.holds.has_run_write |= command.demands.contains(Demands::WRITES);
        let timing = self.start_timing();
        let client = &mut self.clients[id];
        client.reply.limit = client.reply_limit(&self.config);
        let start = client.reply.mark();
        let outcome = match command.handler {
            Handler::Data(handler) => self.run_data(id, handler, args, may_block),
            Handler::Builtin(handler) => handler(self, id, args).map(|()| None),
        };
        if !self.keyspace.notifications.is_empty() {
            self.publish_notifications(Some(id));
        }
        if let Some(timing) = timing {
            let reply_bytes = self.clients[id].reply.len_since(start);
            let has_blocked = matches!(outcome, Ok(Some(_)));
            self.end_timing(timing, id, command, args, (!has_blocked).then_some(reply_bytes));
        }
        if self.gates.contains(Gates::OBSERVERS) {
            self.after_observed(id, command, args, &outcome);
        }
        match outcome {
            Ok(None) => {}
            Ok(wait) => return wait,
            Err(error) => {
                self.stats.commands[command.id].failed += 1;
                self.clients[id].reply.rewind(start);
                self.reply_error(id, error.text());
            }
        }
        self.stats.commands[command.id].calls += 1;
        self.clients[id].traffic.commands += 1;
        None
    }

    #[inline]
    fn run_data(
        &mut self,
        id: ClientId,
        handler: commands::Handler,
        args: Args,
        may_block: bool,
    ) -> Outcome<Option<Box<Wait>>> {
        let (client, keyspace) = (&mut self.clients[id], &mut self.keyspace);
        let (changes, is_replay) = (keyspace.changes, client.peer.kind == PeerKind::Replay);
        keyspace.is_replaying = is_replay;
        keyspace.effects.command_is_logged = false;
        let mut context = Context {
            db: keyspace.db(client.db, &self.config),
            is_in_script: client.runs_scripts(),
            reply: &mut client.reply,
            rng: &mut self.rng,
            may_block: may_block && !is_replay,
            wait: None,
            receipts: &mut client.receipts,
            serial: changes,
        };
        let outcome = handler(&mut context, args).map(|()| context.wait);
        keyspace.is_replaying = false;
        if keyspace.changes != changes {
            // A command counts once, however many keys it changed.
            keyspace.changes = changes + 1;
            if !keyspace.effects.command_is_logged {
                keyspace.effects.log(client.db, args);
            }
            if args.len() <= 2 && args[0].len() >= "flushdb".len() {
                self.note_if_flush(self.clients[id].db, args[0]);
            }
        }
        if std::mem::take(&mut self.keyspace.has_quiet_change) {
            self.keyspace.changes = changes + 1;
        }
        outcome
    }
}
