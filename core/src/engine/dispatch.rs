//! Checking a request, and running it.

use super::client::{PeerKind, Replies};
use super::table::Handler;
use super::{ClientId, Command, Engine};
use crate::commands::spec::{NO_MULTI, NOT_QUEUED, READONLY, WHILE_SUBSCRIBED, WRITE};
use crate::commands::{self, Args, Context, Error, Outcome, Wait};

/// An error quotes no more of a request than this.
const MAX_QUOTED_BYTES: usize = 128;

impl Engine {
    /// Handles one request of a client's. `command` is what the table has under its name.
    #[inline]
    pub(super) fn execute(&mut self, id: ClientId, command: Option<&'static Command>, args: Args) {
        if self.has_renames() {
            return self.execute_renamed(id, command, args);
        }
        self.execute_resolved(id, command, args);
    }

    #[inline]
    pub(super) fn execute_resolved(
        &mut self,
        id: ClientId,
        command: Option<&'static Command>,
        args: Args,
    ) {
        if args.is_empty() {
            return;
        }
        let mut admitted = match self.clients[id].login.is_limited() {
            false => self.admit(id, command, args),
            true => self.admit_limited(id, command, args),
        };
        if self.watches_memory() {
            admitted = admitted.and_then(|command| self.admit_to_memory(id, command, args));
        }
        if admitted.as_ref().is_err_and(|error| *error == Error::LATER) {
            return self.postpone(id, args);
        }
        if self.pauses.scope.is_some()
            && admitted.as_ref().is_ok_and(|command| self.postpones(id, command, args))
        {
            return;
        }
        let client = &mut self.clients[id];
        (client.last_command, client.reply_is_push) = (command, false);
        let (replies, start) = (client.replies, client.reply.mark());
        let earlier_effects = self.keyspace.effects.pending_len();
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
        if self.scripts.is_busy() {
            // The unit that is open is the script's.
            return;
        }
        if self.durability.is_holding {
            self.hold_reply(id, start, earlier_effects);
        }
        self.finish_unit(id);
        if self.keyspace.interests.has_ready() {
            self.serve_ready_keys();
        }
    }

    /// What must follow an outermost command.
    #[inline(always)]
    pub(super) fn finish_unit(&mut self, id: ClientId) {
        self.keyspace.effects.end_unit();
        if self.is_observed {
            self.finish_tracking(id);
        }
        self.pubsub.deliver_deferred(&mut self.clients[id].reply);
        self.limit_output(id);
    }

    #[inline]
    fn queues(&self, id: ClientId, command: &Command) -> bool {
        self.clients[id].transaction.is_some() && command.spec.flags & NOT_QUEUED == 0
    }

    /// `before` is the mode that the command began under.
    #[cold]
    fn suppress_reply(&mut self, id: ClientId, before: Replies, start: crate::resp::Mark) {
        let client = &mut self.clients[id];
        // OFF and SKIP answer nothing, unless they were refused or queued.
        let asked_again = client.last_command.is_some_and(|last| last.name() == "client|reply")
            && client.reply.since(start).is_empty();
        if client.replies != Replies::On && !client.reply_is_push {
            client.reply.rewind(start);
        }
        if let Some(parked) = &mut client.parked {
            parked.is_silent = true;
        }
        if before == Replies::SkipNext && !asked_again {
            client.replies = Replies::On;
        }
    }

    #[inline(always)]
    pub(super) fn admit(
        &self,
        id: ClientId,
        command: Option<&'static Command>,
        args: Args,
    ) -> Outcome<&'static Command> {
        let command = command.ok_or_else(|| self.unknown_command(args))?;
        let (client, flags) = (&self.clients[id], command.spec.flags);
        if !command.spec.accepts(args.len()) {
            return Err(Error::arity(command.name()));
        }
        if flags & NO_MULTI != 0 && client.transaction.is_some() {
            return Err(Error::fixed("ERR Command not allowed inside a transaction"));
        }
        if client.subscriptions.is_active()
            && !client.reply.is_resp3()
            && flags & WHILE_SUBSCRIBED == 0
        {
            return Err(refusal_while_subscribed(command));
        }
        if self.scripts.is_busy() {
            self.admit_while_busy(command, args)?;
        }
        if self.durability.is_restricting {
            self.admit_to_storage(id, command)?;
        }
        if self.is_restricted_by_layers {
            self.admit_to_layers(id, command, args)?;
        }
        Ok(command)
    }

    #[cold]
    fn unknown_command(&self, args: Args) -> Error {
        let quote = |before: &str, word: &[u8], limit: usize, after: &str| {
            Error::quoting(before, &word[..word.len().min(limit)], after)
        };
        if let Some(parent) = self.find_as_named(args[0]) {
            let hint = format!("'. Try {} HELP.", parent.name().to_uppercase());
            return quote("ERR unknown subcommand '", args[1], MAX_QUOTED_BYTES, &hint);
        }
        let mut listed = Vec::new();
        for argument in &args[1..] {
            let Some(room @ 1..) = MAX_QUOTED_BYTES.checked_sub(listed.len()) else { break };
            listed.extend_from_slice(quote("'", argument, room, "' ").text());
        }
        let after = if listed.is_empty() { "'" } else { "', with args beginning with: " };
        let start = quote("ERR unknown command '", args[0], MAX_QUOTED_BYTES, after);
        Error::new([start.text(), &listed].concat())
    }

    /// Refuses a request without running it, which dooms an open transaction.
    #[cold]
    pub(super) fn reject(&mut self, id: ClientId, command: Option<&Command>, error: &Error) {
        self.stats.stop_timing(&self.host);
        if let Some(command) = command {
            self.stats.commands[command.id].rejected += 1;
            // A write may follow its key only if whoever replaces this node knows that it has left.
            self.durability.has_run_write |=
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

    pub(super) fn reply_error(&mut self, id: ClientId, text: &[u8]) {
        self.stats.count_error(text);
        self.clients[id].reply.error(text);
    }

    /// Runs a command that has been admitted. Returns what it waits for, if it did not reply.
    #[inline]
    pub(super) fn run(
        &mut self,
        id: ClientId,
        command: &'static Command,
        args: Args,
        may_block: bool,
    ) -> Option<Box<Wait>> {
        if self.is_observed {
            self.before_observed(id, command, args, may_block);
        }
        self.durability.has_run_write |= command.spec.flags & WRITE != 0;
        let timing = self.start_timing();
        let client = &mut self.clients[id];
        client.reply.limit = client.output_limit(&self.config).hard;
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
        if self.is_observed {
            self.after_observed(id, command, args);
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
                self.note_if_flush(args[0]);
            }
        }
        if std::mem::take(&mut self.keyspace.has_quiet_change) {
            self.keyspace.changes = changes + 1;
        }
        outcome
    }
}

#[cold]
fn refusal_while_subscribed(command: &Command) -> Error {
    Error::new(format!(
        "ERR Can't execute '{}': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are \
         allowed in this context",
        command.name()
    ))
}
