//! The server's clock.

use crate::commands::spec::*;
use crate::commands::{Args, Outcome};
use crate::engine::{Builtin, ClientId, Engine};

pub const ROWS: &[Row<Builtin>] = &[command("time", 1, LOADING | STALE | FAST)
    .summary("Returns the Unix time as seconds and microseconds.")
    .run(time)];

fn time(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    let (reply, unix_us) = (&mut engine.clients[id].reply, engine.now.unix_us());
    reply.array(2);
    reply.bulk_int(unix_us / 1_000_000);
    reply.bulk_int(unix_us % 1_000_000);
    Ok(())
}
