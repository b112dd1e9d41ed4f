//! The commands that a server refuses because of its role, or for want of replicas.

use super::state;
use crate::commands::{Error, Outcome};
use crate::engine::{Demands, Engine, Origin, Request};

const READ_ONLY: Error = Error::fixed("READONLY You can't write against a read only replica.");
const TOO_FEW: Error = Error::fixed("NOREPLICAS Not enough good replicas to write.");
const LINK_DOWN: Error = Error::fixed(
    "MASTERDOWN Link with MASTER is down and replica-serve-stale-data is set to 'no'.",
);
const CALL_IS_STALE: Error = Error::fixed("ERR Can not execute the command on a stale replica");

pub fn restricts(engine: &Engine) -> bool {
    let config = &engine.config.replication;
    engine.is_replica() || config.min_to_write > 0 || config.min_to_ack > 0
}

pub fn admit(engine: &Engine, &Request { origin, demands, .. }: &Request) -> Outcome {
    if origin == Origin::Retry {
        // A change of role ends every wait, and what has fed this one was let in.
        return Ok(());
    }
    if demands.contains(Demands::WRITES) {
        admit_write(engine)?;
    }
    let refuses_stale = !engine.config.replication.serves_stale_data;
    if demands.contains(Demands::FRESH_DATA) && refuses_stale && state(engine).is_stale() {
        return Err(if origin.is_script() { CALL_IS_STALE } else { LINK_DOWN });
    }
    Ok(())
}

fn admit_write(engine: &Engine) -> Outcome {
    let config = &engine.config.replication;
    if engine.is_replica() {
        return if config.is_read_only { Err(READ_ONLY) } else { Ok(()) };
    }
    let good = state(engine).good_replicas(engine);
    let has_enough = engine.holds.replicas.count() >= config.min_to_ack
        && good.is_none_or(|good| good >= config.min_to_write);
    if has_enough { Ok(()) } else { Err(TOO_FEW) }
}
