//! Deciding whether a request runs now, later or not at all.

use super::{Demands, Gates};
use crate::commands::spec::{NO_MULTI, NO_SCRIPT, WHILE_SUBSCRIBED};
use crate::commands::{Args, Error, Outcome};
use crate::engine::{ClientId, Command, Engine};

/// Where a request comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Client,
    /// The queue of an EXEC, which has been admitted for all of it.
    Exec,
    /// A blocked command whose key has changed.
    Retry,
    /// A script, which [`Request::id`] has started.
    Script {
        is_read_only: bool,
        /// What it has been allowed already, and so is not asked for again.
        granted: Demands,
    },
}

/// A request of the right length, as each gate sees it.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub origin: Origin,
    pub id: ClientId,
    pub command: &'static Command,
    pub args: Args<'a>,
    pub demands: Demands,
}

impl Origin {
    /// The gates that have a say.
    #[inline(always)]
    fn gates(self) -> Gates {
        match self {
            Self::Client => Gates::all() - Gates::AFTER_ADMISSION,
            // A user's rules may have changed meanwhile, and a script may have come into the cache.
            Self::Exec => Gates::LOGIN | Gates::MEMORY,
            Self::Retry => Gates::LOGIN | Gates::PARTS,
            Self::Script { .. } => Gates::LOGIN | Gates::PARTS | Gates::MEMORY,
        }
    }

    #[inline(always)]
    pub fn is_script(self) -> bool {
        matches!(self, Self::Script { .. })
    }
}

impl Engine {
    /// Gives the command if it may run now. After [`Error::LATER`] the caller must postpone it.
    ///
    /// `command` is what the table has under the request's name.
    #[inline(always)]
    pub(crate) fn admit(
        &mut self,
        origin: Origin,
        id: ClientId,
        command: Option<&'static Command>,
        args: Args,
    ) -> Outcome<&'static Command> {
        let Some(command) = command.filter(|command| command.spec.accepts(args.len())) else {
            return Err(self.malformed(origin, command, args));
        };
        if origin.is_script() && command.spec.flags & NO_SCRIPT != 0 {
            return Err(Error::fixed("ERR This Redis command is not allowed from script"));
        }
        let gates = self.gates_of(&self.clients[id]) & origin.gates();
        if !gates.is_empty() || matches!(origin, Origin::Script { is_read_only: true, .. }) {
            self.pass_gates(gates, origin, id, command, args)?;
        }
        Ok(command)
    }

    /// The first gate to refuse has its say.
    #[inline(never)]
    fn pass_gates(
        &mut self,
        mut gates: Gates,
        origin: Origin,
        id: ClientId,
        command: &'static Command,
        args: Args,
    ) -> Outcome {
        if self.is_replaying(id) {
            // A log or a primary has accepted it, and to refuse it now would make the data differ.
            gates = Gates::empty();
        }
        let demands = self.demands(id, command, args);
        let mut request = Request { origin, id, command, args, demands };
        if let Some(logins) = self.parts.logins.filter(|_| gates.contains(Gates::LOGIN)) {
            (logins.authorize)(self, &request)?;
        }
        if let Origin::Script { is_read_only, granted } = origin {
            if is_read_only && demands.contains(Demands::REPLICATES) {
                return Err(Error::fixed(
                    "ERR Write commands are not allowed from read-only scripts.",
                ));
            }
            request.demands -= granted;
        }
        let flags = command.spec.flags;
        if gates.contains(Gates::TRANSACTION) && flags & NO_MULTI != 0 {
            return Err(Error::fixed("ERR Command not allowed inside a transaction"));
        }
        if gates.contains(Gates::SUBSCRIPTIONS)
            && flags & WHILE_SUBSCRIBED == 0
            && !self.clients[id].reply.is_resp3()
        {
            return Err(refusal_while_subscribed(command));
        }
        if gates.contains(Gates::BUSY) {
            self.admit_while_busy(command, args)?;
            // Nothing may be evicted in the middle of a script, and SCRIPT KILL must get through.
            gates -= Gates::MEMORY | Gates::PAUSE;
        }
        if gates.contains(Gates::PARTS) {
            self.admit_to_parts(&request)?;
        }
        if gates.contains(Gates::MEMORY) {
            self.admit_to_memory(&request)?;
        }
        if gates.contains(Gates::PAUSE) {
            self.admit_in_pause(request.demands)?;
        }
        Ok(())
    }

    #[cold]
    fn malformed(&self, origin: Origin, command: Option<&Command>, args: Args) -> Error {
        match (origin.is_script(), command) {
            (true, None) => Error::fixed("ERR Unknown Redis command called from script"),
            (true, _) => Error::fixed("ERR Wrong number of args calling Redis command from script"),
            (false, None) => self.unknown_command(args),
            (false, Some(command)) => Error::arity(command.name()),
        }
    }

    fn unknown_command(&self, args: Args) -> Error {
        /// An error quotes no more of a request than this.
        const MAX_QUOTED_BYTES: usize = 128;
        let quote = |before: &str, word: &[u8], limit: usize, after: &str| {
            Error::quoting(before, &word[..word.len().min(limit)], after)
        };
        let advice = self.host.advice_on_unknown;
        if let Some(parent) = self.find_as_named(args[0]) {
            let hint = format!("'. Try {} HELP.{advice}", parent.name().to_ascii_uppercase());
            return quote("ERR unknown subcommand '", args[1], MAX_QUOTED_BYTES, &hint);
        }
        let mut listed = Vec::new();
        for argument in &args[1..] {
            let Some(room @ 1..) = MAX_QUOTED_BYTES.checked_sub(listed.len()) else { break };
            listed.extend_from_slice(quote("'", argument, room, "' ").text());
        }
        let after = if listed.is_empty() { "'" } else { "', with args beginning with: " };
        let start = quote("ERR unknown command '", args[0], MAX_QUOTED_BYTES, after);
        Error::new([start.text(), &listed, advice.as_bytes()].concat())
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
