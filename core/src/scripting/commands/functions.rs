//! FCALL, and the FUNCTION commands that change libraries.

use super::busy::Patience;
use super::call::{Call, Invocation};
use super::eval::runner;
use super::{SCRIPTS, is_flush_mode, listing, split_keys};
use crate::commands::args::{Keyword, is_keyword};
use crate::commands::spec::*;
use crate::commands::{Args, Error, Outcome};
use crate::engine::{Builtin, ClientId, Engine, help};
use crate::formats::rdb::read::payload::Payload;
use crate::formats::rdb::write::libraries_payload;
use crate::scripting::{Catalog, Conflict, Job, Kind, Library, library_header};
use crate::text::parse_int;

const BY_NAME: &str = "function numkeys:count [key...] [arg...]";

pub const ROWS: &[Row<Builtin>] = &[
    runner("fcall", false)
        .syntax(BY_NAME)
        .summary("Runs a function of a library.")
        .run(|engine, id, args| fcall(engine, id, args, false)),
    runner("fcall_ro", true)
        .syntax(BY_NAME)
        .summary("Runs a function that has the flag no-writes.")
        .run(|engine, id, args| fcall(engine, id, args, true)),
    command("function|load", -3, WRITE | DENY_OOM | NO_SCRIPT)
        .syntax("[REPLACE] code")
        .summary("Adds a library of Lua functions, and returns its name.")
        .run(load),
    command("function|delete", 3, WRITE | NO_SCRIPT)
        .syntax("library")
        .summary("Deletes a library.")
        .run(delete),
    command("function|flush", -2, WRITE | NO_SCRIPT)
        .syntax("[ASYNC|SYNC]")
        .summary("Deletes all libraries.")
        .run(flush),
    command("function|dump", 2, NO_SCRIPT)
        .summary("Returns all libraries in the form that FUNCTION RESTORE takes.")
        .run(dump),
    command("function|restore", -3, WRITE | DENY_OOM | NO_SCRIPT)
        .syntax("payload [FLUSH|APPEND|REPLACE]")
        .summary("Adds the libraries of a FUNCTION DUMP.")
        .run(restore),
    command("function|list", -2, NO_SCRIPT)
        .syntax("[LIBRARYNAME pattern:pattern] [WITHCODE]")
        .summary("Describes libraries and their functions.")
        .run(listing::list),
    command("function|stats", 2, NO_SCRIPT | ALLOW_BUSY)
        .summary("Describes the running function, and counts libraries and functions.")
        .run(listing::stats),
    command("function|kill", 2, NO_SCRIPT | ALLOW_BUSY)
        .summary("Ends the running function, if it has not written.")
        .run(|engine, id, _| engine.kill_script(id, Kind::Function)),
    help::row("function|help"),
];

impl Engine {
    pub(super) fn install_stored(&mut self, sources: Args, replaces_all: bool) -> Outcome {
        let conflict = if replaces_all { Conflict::ReplaceAll } else { Conflict::ReplaceNamesakes };
        let has_none = sources.is_empty() && self.library_sources().next().is_none();
        if has_none { Ok(()) } else { self.install(sources, conflict, true) }
    }

    /// Adds all of the libraries, or none.
    fn install(&mut self, sources: Args, conflict: Conflict, is_stored: bool) -> Outcome {
        self.with_interpreter(Kind::Function, |engine, lua| {
            let mut new = Vec::<Library>::new();
            let loaded = sources.iter().try_for_each(|&source| {
                let (name, code) = library_header(source)?;
                if new.iter().any(|library| library.name == name) {
                    return Err(already_exists(&name));
                }
                let mut call = Call::new(engine, Patience::for_loading(is_stored));
                new.push(Library {
                    name,
                    source: source.into(),
                    functions: lua.load(&mut call, code)?,
                });
                Ok(())
            });
            let catalog = &mut engine.parts[SCRIPTS].catalog;
            let outcome = loaded.and_then(|()| catalog.admits(&new, conflict));
            let unused = if outcome.is_ok() { catalog.add(new, conflict) } else { new };
            unused.into_iter().for_each(|library| lua.unload(library));
            outcome
        })
    }

    /// Counts and logs a command that has changed the libraries.
    fn note_change(&mut self, id: ClientId, args: Args) {
        self.keyspace.changes += 1;
        self.keyspace.effects.log(self.clients[id].db, args);
    }

    fn confirm_change(&mut self, id: ClientId, args: Args) -> Outcome {
        self.note_change(id, args);
        self.clients[id].reply.ok();
        Ok(())
    }
}

fn already_exists(name: &str) -> Error {
    Error::new(format!("ERR Library '{name}' already exists"))
}

fn fcall(engine: &mut Engine, caller: ClientId, request: Args, is_read_only: bool) -> Outcome {
    let function = engine.parts[SCRIPTS].catalog.function(request[1]);
    let function = function.ok_or(Error::fixed("ERR Function not found"))?;
    let (name, code, flags) = (function.name.clone(), function.code, Some(function.flags));
    let key_count = parse_int(request[2]).ok_or(Error::fixed("ERR Bad number of keys provided"))?;
    let (keys, arguments) = split_keys(key_count, &request[3..])?;
    let job = Job { code, name: name.as_bytes(), keys, arguments };
    engine.invoke(&Invocation { caller, request, kind: Kind::Function, job, flags, is_read_only })
}

fn load(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let (options, source) = args[2..].split_at(args.len() - 3);
    if let Some(unknown) = options.iter().find(|option| !is_keyword(option, "REPLACE")) {
        return Err(Error::quoting("ERR Unknown option given: ", unknown, ""));
    }
    let (name, _) = library_header(source[0])?;
    if options.is_empty() && engine.parts[SCRIPTS].catalog.has_library(&name) {
        return Err(already_exists(&name));
    }
    engine.install(source, Conflict::ReplaceNamesakes, engine.is_replaying(id))?;
    engine.note_change(id, args);
    engine.clients[id].reply.bulk(name);
    Ok(())
}

fn delete(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let library =
        str::from_utf8(args[2]).ok().and_then(|name| engine.parts[SCRIPTS].catalog.remove(name));
    let library = library.ok_or(Error::fixed("ERR Library not found"))?;
    engine.with_interpreter(Kind::Function, |_, lua| lua.unload(library));
    engine.confirm_change(id, args)
}

fn flush(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    match args[2..] {
        [] => {}
        [mode] if is_flush_mode(mode) => {}
        [_] => return Err(Error::fixed("ERR FUNCTION FLUSH only supports SYNC|ASYNC option")),
        _ => return Err(Error::subcommand_syntax(args)),
    }
    engine.parts[SCRIPTS].catalog = Catalog::default();
    engine.parts[SCRIPTS].interpreters[Kind::Function as usize] = None;
    engine.confirm_change(id, args)
}

fn dump(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    let payload = libraries_payload(engine.library_sources());
    engine.clients[id].reply.bulk(payload);
    Ok(())
}

fn restore(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let conflict = match args[3..] {
        [] => Conflict::Refuse,
        [policy] => match &*Keyword::new(policy) {
            "APPEND" => Conflict::Refuse,
            "REPLACE" => Conflict::ReplaceNamesakes,
            "FLUSH" => Conflict::ReplaceAll,
            _ => {
                return Err(Error::fixed(
                    "ERR Wrong restore policy given, value should be either FLUSH, APPEND or \
                     REPLACE.",
                ));
            }
        },
        _ => return Err(Error::subcommand_syntax(args)),
    };
    let payload = Payload::verify(args[2]);
    let payload = payload.ok_or(Error::fixed("ERR DUMP payload version or checksum are wrong"))?;
    let sources = payload.libraries().map_err(|why| Error::new(format!("ERR {why}")))?;
    let sources: Vec<_> = sources.iter().map(Vec::as_slice).collect();
    engine.install(&sources, conflict, engine.is_replaying(id))?;
    engine.confirm_change(id, args)
}
