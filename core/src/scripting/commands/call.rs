//! The engine as a running script sees it.

use super::SCRIPTS;
use super::busy::Patience;
use crate::commands::{Args, Error, Outcome};
use crate::engine::{ClientId, Command, Demands, Engine, Origin};
use crate::keyspace::Readers;
use crate::keyspace::slots::key_slot;
use crate::resp::{Protocol, Writer};
use crate::scripting::{Failure, Flags, Host, Job, Kind};

/// A request to run a script or a function.
pub struct Invocation<'a> {
    pub caller: ClientId,
    pub request: Args<'a>,
    pub kind: Kind,
    pub job: Job<'a>,
    /// `None` for a script that declares nothing.
    pub flags: Option<Flags>,
    /// It came by one of the `_RO` commands.
    pub is_read_only: bool,
}

pub struct Call<'a> {
    pub engine: &'a mut Engine,
    client: ClientId,
    /// `None` while a library is loaded, when there is no way to call a command.
    pub invocation: Option<&'a Invocation<'a>>,
    may_write: bool,
    pub has_written: bool,
    pub patience: Patience,
}

impl Engine {
    pub(super) fn invoke(&mut self, invocation: &Invocation) -> Outcome {
        let &Invocation { caller, flags, is_read_only, .. } = invocation;
        if self.config.is_cluster_node() {
            if flags.is_some_and(Flags::forbid_cluster) {
                return Err(Error::fixed(
                    "ERR Can not run script on cluster, 'no-cluster' flag is set.",
                ));
            }
            let keeps_to_one = flags.is_some_and(|flags| !flags.allow_cross_slot_keys());
            let declared = invocation.job.keys.first().map(|key| key_slot(key));
            self.script.sole_slot = keeps_to_one.then(|| declared.into());
        }
        if is_read_only && flags.is_some_and(|flags| !flags.forbid_writes()) {
            return Err(Error::fixed(
                "ERR Can not execute a script with write flag using *_ro command.",
            ));
        }
        let client = self.script_client();
        let (db, kind) = (self.clients[caller].db, self.clients[caller].peer.kind);
        (self.clients[client].db, self.clients[client].peer.kind) = (db, kind);
        // Timing each call would cost more than most calls do, so it all counts as the script's.
        let stopwatch = self.host.stopwatch.take();
        self.script.caller = Some(caller);
        let may_write = !is_read_only && !flags.is_some_and(Flags::forbid_writes);
        let pushes = self.collect_pushes();
        if may_write {
            self.keyspace.open_journal();
        }
        let (outcome, is_cut_off) =
            self.with_interpreter(invocation.kind, |engine, interpreter| {
                let patience = Patience::for_script(engine, caller);
                let mut call = Call::new(engine, patience);
                (call.invocation, call.may_write) = (Some(invocation), may_write);
                let outcome = interpreter.run(&mut call, invocation.job);
                let is_cut_off = outcome.as_ref().is_err_and(|failure| call.has_met_limit(failure));
                (outcome, is_cut_off)
            });
        if is_cut_off && may_write {
            self.undo_changes();
            self.withdraw_pushes(pushes);
        } else {
            self.keyspace.keep_changes();
        }
        (self.script.caller, self.host.stopwatch) = (None, stopwatch);
        self.clients[client].reply.consume(usize::MAX);

        match outcome {
            Err(failure) if failure.is_counted => {
                if let Some(command) = self.table.find(invocation.request[0]) {
                    self.stats.commands[command.id].failed += 1;
                }
                self.clients[caller].reply.error(&failure.text);
                Ok(())
            }
            other => other.map_err(|failure| Error::new(failure.text)),
        }
    }

    fn script_client(&mut self) -> ClientId {
        *self.parts[SCRIPTS].client.get_or_insert_with(|| self.clients.add_for_scripts(self.now))
    }
}

impl<'a> Call<'a> {
    pub fn new(engine: &'a mut Engine, patience: Patience) -> Self {
        let client = engine.script_client();
        Self { engine, client, invocation: None, may_write: false, has_written: false, patience }
    }

    /// Whether a limit that Redis does not have has ended the script, which must then be undone.
    fn has_met_limit(&self, failure: &Failure) -> bool {
        let refusals = [Error::DOES_NOT_FIT, Error::OUT_OF_MEMORY];
        failure.is_cut_off && !self.patience.was_killed()
            || refusals.iter().any(|refusal| failure.text.starts_with(refusal.text()))
    }

    #[inline]
    fn admit(
        &mut self,
        command: Option<&'static Command>,
        args: Args,
    ) -> Outcome<&'static Command> {
        let mut granted = Demands::empty();
        if self.has_written {
            // From here on it must be able to finish.
            granted = Demands::WRITES | Demands::GROWS;
        } else if self.invocation.is_some_and(|invocation| invocation.flags.is_some()) {
            granted = Demands::GROWS;
        }
        let origin = Origin::Script { is_read_only: !self.may_write, granted };
        let caller = self.invocation.map_or(self.client, |invocation| invocation.caller);
        let command = self.engine.admit(origin, caller, command, args)?;
        if let Some(has_room) = self.engine.host.has_room
            && command.demands.contains(Demands::GROWS)
            && !has_room(self.engine.keyspace.effects.stored.pending().len())
        {
            return Err(Error::OUT_OF_MEMORY);
        }
        Ok(command)
    }
}

impl Host for Call<'_> {
    fn call(&mut self, args: Args, protocol: Protocol, readers: u8) -> &[u8] {
        let (command, args) = self.engine.resolve_as_named(args);
        let (client, args) = (self.client, &*args);
        let reply = &mut self.engine.clients[client].reply;
        reply.consume(usize::MAX);
        reply.protocol = protocol;
        match self.admit(command, args) {
            Err(error) => {
                if let Some(command) = command {
                    self.engine.stats.commands[command.id].rejected += 1;
                }
                self.engine.reply_error(client, error.text());
            }
            Ok(command) => {
                self.has_written |= command.demands.contains(Demands::WRITES);
                self.engine.keyspace.effects.limit_to(Readers(readers));
                self.engine.run(client, command, args, false);
                self.engine.keyspace.effects.limit_to(Readers::ALL);
            }
        }
        self.engine.clients[client].reply.pending()
    }

    fn accepts(&self, args: Args) -> Option<bool> {
        self.engine.resolve_as_named(args).0.map(|command| command.spec.accepts(args.len()))
    }

    fn permits(&self, args: Args) -> bool {
        let (command, args) = self.engine.resolve_as_named(args);
        let judge = self.engine.parts.logins.zip(self.engine.script.caller);
        command.is_some_and(|command| {
            judge.is_none_or(|(logins, id)| (logins.permits)(self.engine, id, command, &args))
        })
    }

    fn keep_running(&mut self) -> Result<(), &'static str> {
        self.check_time()
    }

    fn seconds(&self) -> f64 {
        let frozen = || self.engine.now.monotonic_us() * 1000;
        self.engine.parts[SCRIPTS].clock.map_or_else(frozen, |clock| clock()) as f64 / 1e9
    }

    fn reply(&mut self) -> &mut Writer {
        let id = self.invocation.map_or(self.client, |invocation| invocation.caller);
        &mut self.engine.clients[id].reply
    }
}
