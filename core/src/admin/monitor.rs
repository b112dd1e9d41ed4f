//! MONITOR: a line for each command that runs.

use crate::commands::spec::*;
use crate::commands::{Args, Error, Outcome};
use crate::engine::{Builtin, ClientId, Engine};

pub const ROWS: &[Row<Builtin>] = &[command("monitor", 1, ADMIN | NO_SCRIPT | LOADING | STALE)
    .summary("Streams every command that the server runs, apart from administrative ones.")
    .run(monitor)];

fn monitor(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    let client = &mut engine.clients[id];
    if client.is_in_exec() {
        return Err(Error::fixed("ERR MONITOR isn't allowed for DENY BLOCKING client"));
    }
    client.is_monitor = true;
    client.reply.ok();
    engine.observers.monitors.insert(id);
    engine.recount_observers();
    Ok(())
}
