//! The server's clock and its end.

use super::Builtin;
use crate::commands::args::{Keyword, is_keyword};
use crate::commands::spec::*;
use crate::commands::{Args, Error, Outcome};
use crate::engine::{ClientId, Engine, Event};

pub const ROWS: &[Row<Builtin>] = &[
    command("time", 1, LOADING | STALE | FAST)
        .summary("Returns the Unix time as seconds and microseconds.")
        .run(time),
    command("shutdown", -1, ADMIN | NO_SCRIPT | LOADING | STALE | NO_MULTI | ALLOW_BUSY)
        .syntax("[NOSAVE|SAVE] [NOW] [FORCE] [ABORT]")
        .summary("Stops the server.")
        .run(shutdown),
];

fn time(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    let (reply, unix_us) = (&mut engine.clients[id].reply, engine.now.unix_us());
    reply.array(2);
    reply.bulk_int(unix_us / 1_000_000);
    reply.bulk_int(unix_us % 1_000_000);
    Ok(())
}

fn shutdown(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let has = |option| args[1..].iter().any(|argument| is_keyword(argument, option));
    let is_known = |argument: &&[u8]| {
        matches!(&*Keyword::new(argument), "NOSAVE" | "SAVE" | "NOW" | "FORCE" | "ABORT")
    };
    if !args[1..].iter().all(is_known)
        || has("SAVE") && has("NOSAVE")
        || has("ABORT") && args.len() > 2
    {
        return Err(Error::SYNTAX);
    }
    if has("ABORT") {
        return Err(Error::fixed("ERR No shutdown in progress."));
    }
    if has("SAVE") && !has("FORCE") {
        return Err(Error::fixed("ERR saving to disk is not supported: use SHUTDOWN NOSAVE"));
    }
    if !engine.clients[id].peer.is_remote() {
        return Err(Error::fixed("ERR an embedded database is closed by its program"));
    }
    engine.abandon_script(id);
    engine.close(id);
    engine.events.push_back(Event::Shutdown);
    Ok(())
}
