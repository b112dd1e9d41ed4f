//! The HELP subcommand of any command, written from the table.

use super::{Builtin, ClientId, Engine};
use crate::commands::spec::*;
use crate::commands::{Args, Outcome};

pub const fn spec(name: &'static str) -> Spec {
    command(name, 2, LOADING | STALE).summary("Lists the subcommands.")
}

pub const fn row(name: &'static str) -> Row<Builtin> {
    spec(name).run(help)
}

pub fn help(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let reply = &mut engine.clients[id].reply;
    let subcommands = engine.table.find(args[0]).map_or(&[][..], |parent| parent.subcommands());
    let name = String::from_utf8_lossy(args[0]).to_ascii_uppercase();
    reply.array(1 + 2 * subcommands.len());
    reply.status(&format!("{name} <subcommand> [<arg> [value] [opt] ...]. Subcommands are:"));
    for subcommand in subcommands {
        reply.status(&subcommand.usage()[name.len() + 1..]);
        reply.status(&format!("    {}", subcommand.summary()));
    }
    Ok(())
}
