//! What the engine knows of a script that is running.
//!
//! A script that takes too long may pause, so that other clients get a turn. Its unit is still open
//! then, so they may only use the few commands that allow it, and nothing that follows a command
//! happens.

use std::cell::Cell;

use super::{ClientId, Command, Engine};
use crate::commands::args::is_keyword;
use crate::commands::spec::ALLOW_BUSY;
use crate::commands::{Args, Error, Outcome};
use crate::keyspace::slots::Slot;

#[derive(Default)]
pub struct Script {
    /// The client whose script is running.
    pub caller: Option<ClientId>,
    /// There if that script must keep to one slot of a cluster: the one that it has used so far.
    pub sole_slot: Option<Cell<Option<Slot>>>,
    /// What other clients are told, while they have a turn.
    pub refusal: Option<Error>,
    /// A shutdown has cut it short. The data has half of its writes, so it stays paused to the end.
    pub is_abandoned: bool,
}

impl Script {
    #[inline]
    pub fn is_paused(&self) -> bool {
        self.refusal.is_some()
    }
}

impl Engine {
    #[cold]
    pub(super) fn admit_while_busy(&self, command: &Command, args: Args) -> Outcome {
        let is_allowed = match command.name() {
            "shutdown" => args.iter().any(|word| is_keyword(word, "NOSAVE")),
            _ => command.spec.flags & ALLOW_BUSY != 0 && !self.script.is_abandoned,
        };
        self.script.refusal.clone().filter(|_| !is_allowed).map_or(Ok(()), Err)
    }

    /// Ends a paused script for a shutdown by `id`. None of its writes is logged, or seen by anyone.
    pub(crate) fn abandon_script(&mut self, id: ClientId) {
        if !self.script.is_paused() {
            return;
        }
        self.script.is_abandoned = true;
        self.keyspace.effects.abandon_unit();
        let others = self.clients.iter().map(|client| client.id).filter(|&other| other != id);
        others.collect::<Vec<_>>().into_iter().for_each(|other| self.close(other));
    }
}
