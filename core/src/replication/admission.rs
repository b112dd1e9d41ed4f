//! The commands that a server refuses because of its role, or for want of replicas.

use super::state;
use crate::commands::spec::{STALE, WRITE};
use crate::commands::{Args, Error, Outcome};
use crate::engine::{ClientId, Command, Engine};

const READ_ONLY: Error = Error::fixed("READONLY You can't write against a read only replica.");
const TOO_FEW: Error = Error::fixed("NOREPLICAS Not enough good replicas to write.");
const LINK_DOWN: Error = Error::fixed(
    "MASTERDOWN Link with MASTER is down and replica-serve-stale-data is set to 'no'.",
);
const SCRIPT_IS_STALE: Error = Error::fixed(
    "MASTERDOWN Link with MASTER is down, replica-serve-stale-data is set to 'no' and \
     'allow-stale' flag is not set on the script.",
);

pub fn restricts(engine: &Engine) -> bool {
    let config = &engine.config.replication;
    engine.is_replica() || config.min_to_write > 0 || config.min_to_ack > 0
}

pub fn admit(engine: &Engine, id: ClientId, command: &Command, args: Args) -> Outcome {
    if engine.is_replaying(id) {
        return Ok(());
    }
    if let Some(transaction) = &engine.clients[id].transaction
        && command.name() == "exec"
    {
        // The role may have changed since they were queued.
        let mut queue = transaction.queue.iter();
        return queue.try_for_each(|(command, args)| admit(engine, id, command, &args.slices()));
    }
    let (flags, declared) = (command.spec.flags, engine.declared_flags(command, args));
    let is_read_only_call = || command.name().ends_with("_ro");
    if flags & WRITE != 0 || declared.is_some_and(|it| !it.forbid_writes() && !is_read_only_call())
    {
        admit_write(engine)?;
    }
    if engine.config.replication.serves_stale_data || !state(engine).is_stale() {
        return Ok(());
    }
    match declared {
        Some(declared) if declared.allow_stale_data() => Ok(()),
        Some(_) => Err(SCRIPT_IS_STALE),
        None if flags & STALE == 0 && engine.clients[id].runs_scripts() => {
            Err(Error::fixed("ERR Can not execute the command on a stale replica"))
        }
        None if flags & STALE == 0 || command.name().starts_with("eval") => Err(LINK_DOWN),
        None => Ok(()),
    }
}

fn admit_write(engine: &Engine) -> Outcome {
    let config = &engine.config.replication;
    if engine.is_replica() {
        return if config.is_read_only { Err(READ_ONLY) } else { Ok(()) };
    }
    let good = state(engine).good_replicas(engine);
    let has_enough = engine.durability.replicas.count() >= config.min_to_ack
        && good.is_none_or(|good| good >= config.min_to_write);
    if has_enough { Ok(()) } else { Err(TOO_FEW) }
}
