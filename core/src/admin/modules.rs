//! MODULE. Nothing is ever loaded, but clients ask for a type by the name of its module in Redis 8.

use super::info::Report;
use crate::commands::spec::*;
use crate::commands::{Args, Error, Outcome};
use crate::engine::{Builtin, ClientId, Engine, Module, help};
use crate::resp::Writer;

pub const ROWS: &[Row<Builtin>] = &[
    command("module|list", 2, ADMIN | NO_SCRIPT)
        .summary("Lists the modules of Redis whose types are built in.")
        .run(list),
    loading("module|load", -3, "path [argument...]"),
    loading("module|loadex", -3, "path [argument...]"),
    loading("module|unload", 3, "name"),
    help::row("module|help"),
];

const fn loading(name: &'static str, arity: i32, syntax: &'static str) -> Row<Builtin> {
    command(name, arity, ADMIN | NO_SCRIPT | NO_ASYNC_LOADING)
        .syntax(syntax)
        .summary("Is refused: Ruddle loads no modules.")
        .run(|_, _, _| Err(Error::fixed("ERR modules are not supported")))
}

/// A sentinel holds no data, and so has none.
pub fn built_in(engine: &Engine) -> Vec<Module> {
    let parts = engine.table.parts.iter().filter(|_| !engine.config.is_sentinel());
    parts.filter_map(|part| part.module).collect()
}

/// The families of commands that belong to the module with this name.
pub fn families_of(engine: &Engine, name: &[u8]) -> Vec<Family> {
    let is_named = |module: Module| module.name.as_bytes().eq_ignore_ascii_case(name);
    let parts = engine.table.parts.iter().filter(|part| part.module.is_some_and(is_named));
    parts.flat_map(|part| part.data_commands).map(|(family, _)| *family).collect()
}

pub fn write_list(reply: &mut Writer, modules: &[Module]) {
    reply.array(modules.len());
    for module in modules {
        reply.map(4);
        ["name", module.name, "ver"].iter().for_each(|text| reply.bulk(text));
        reply.int(module.version.into());
        ["path", "", "args"].iter().for_each(|text| reply.bulk(text));
        reply.array(0);
    }
}

fn list(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    let modules = built_in(engine);
    write_list(&mut engine.clients[id].reply, &modules);
    Ok(())
}

pub fn report(engine: &Engine, report: &mut Report) {
    for Module { name, version } in built_in(engine) {
        let rest = "api=1,filters=0,usedby=[],using=[],options=[]";
        report.add("module", format_args!("name={name},ver={version},{rest}"));
    }
}
