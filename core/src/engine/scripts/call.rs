//! The engine as a running script sees it.

use super::busy::Patience;
use crate::commands::spec::{DENY_OOM, NO_SCRIPT, WRITE};
use crate::commands::{Args, Error, Outcome};
use crate::engine::{ClientId, Command, Engine};
use crate::keyspace::Readers;
use crate::keyspace::slots::key_slot;
use crate::resp::{Protocol, Writer};
use crate::scripting::{Flags, Host, Job, Kind};

/// They change no key, but a replica must see them, so a read-only script may not call them.
const REPLICATED_READS: [&str; 3] = ["publish", "spublish", "pfcount"];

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
            self.scripts.sole_slot = keeps_to_one.then(|| declared.into());
        }
        if is_read_only && flags.is_some_and(|flags| !flags.forbid_writes()) {
            return Err(Error::fixed(
                "ERR Can not execute a script with write flag using *_ro command.",
            ));
        }
        if self.is_out_of_memory() && flags.is_some_and(|flags| !flags.allow_oom()) {
            return Err(Error::fixed(
                "OOM allow-oom flag is not set on the script, can not run it when used memory > \
                 'maxmemory'",
            ));
        }
        let client = self.script_client();
        let (db, kind) = (self.clients[caller].db, self.clients[caller].peer.kind);
        (self.clients[client].db, self.clients[client].peer.kind) = (db, kind);
        // Timing each call would cost more than most calls do, so it all counts as the script's.
        let stopwatch = self.host.stopwatch.take();
        self.scripts.caller = Some(caller);
        let outcome = self.with_interpreter(invocation.kind, |engine, interpreter| {
            let patience = Patience::for_script(engine, caller);
            let may_write = !is_read_only && !flags.is_some_and(Flags::forbid_writes);
            let mut call = Call::new(engine, patience);
            (call.invocation, call.may_write) = (Some(invocation), may_write);
            interpreter.run(&mut call, invocation.job)
        });
        (self.scripts.caller, self.host.stopwatch) = (None, stopwatch);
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
        *self.scripts.client.get_or_insert_with(|| self.clients.add_for_scripts(self.now))
    }
}

impl<'a> Call<'a> {
    #[inline]
    fn admit_to_layers(&self, command: &'static Command, args: Args) -> Outcome<&'static Command> {
        if self.engine.is_restricted_by_layers {
            self.engine.admit_to_layers(self.client, command, args)?;
        }
        Ok(command)
    }

    pub fn new(engine: &'a mut Engine, patience: Patience) -> Self {
        let client = engine.script_client();
        Self { engine, client, invocation: None, may_write: false, has_written: false, patience }
    }

    fn admit(
        &mut self,
        command: Option<&'static Command>,
        args: Args,
    ) -> Outcome<&'static Command> {
        let command =
            command.ok_or(Error::fixed("ERR Unknown Redis command called from script"))?;
        let flags = command.spec.flags;
        let refusal = if !command.spec.accepts(args.len()) {
            "ERR Wrong number of args calling Redis command from script"
        } else if flags & NO_SCRIPT != 0 {
            "ERR This Redis command is not allowed from script"
        } else if let Err(denial) = self.engine.authorize_in_script(command, args) {
            return Err(denial);
        } else if !self.may_write
            && (flags & WRITE != 0 || REPLICATED_READS.contains(&command.name()))
        {
            "ERR Write commands are not allowed from read-only scripts."
        } else if flags & DENY_OOM != 0
            && self.engine.is_out_of_memory()
            && !self.has_written
            && self.invocation.is_some_and(|invocation| invocation.flags.is_none())
        {
            return Err(crate::engine::memory::OVER_LIMIT);
        } else if flags & WRITE != 0 && self.engine.durability.is_restricting {
            return self.engine.admit_write().map(|()| command);
        } else {
            // Once a script has written it must be able to finish.
            let is_first_write = flags & WRITE != 0 && !self.has_written;
            if is_first_write
                && self.engine.durability.is_restricting
                && !self.engine.is_replaying(self.client)
            {
                self.engine.admit_to_storage(self.client, command)?;
            }
            return Ok(command);
        };
        Err(Error::fixed(refusal))
    }
}

impl Host for Call<'_> {
    fn call(&mut self, args: Args, protocol: Protocol, readers: u8) -> &[u8] {
        let (command, args) = self.engine.resolve_as_named(args);
        let (client, args) = (self.client, &*args);
        let reply = &mut self.engine.clients[client].reply;
        reply.consume(usize::MAX);
        reply.protocol = protocol;
        match self.admit(command, args).and_then(|command| self.admit_to_layers(command, args)) {
            Err(error) => {
                if let Some(command) = command {
                    self.engine.stats.commands[command.id].rejected += 1;
                }
                self.engine.reply_error(client, error.text());
            }
            Ok(command) => {
                self.has_written |= command.spec.flags & WRITE != 0;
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
        command.is_some_and(|command| self.engine.script_may_run(command, &args))
    }

    fn keep_running(&mut self) -> Result<(), &'static str> {
        self.check_time()
    }

    fn seconds(&self) -> f64 {
        let frozen = || self.engine.now.monotonic_us() * 1000;
        self.engine.scripts.clock.map_or_else(frozen, |clock| clock()) as f64 / 1e9
    }

    fn reply(&mut self) -> &mut Writer {
        let id = self.invocation.map_or(self.client, |invocation| invocation.caller);
        &mut self.engine.clients[id].reply
    }
}
