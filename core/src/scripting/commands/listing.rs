//! FUNCTION LIST and FUNCTION STATS.

use super::SCRIPTS;
use crate::commands::args::Keyword;
use crate::commands::{Args, Error, Outcome};
use crate::engine::{ClientId, Engine};
use crate::resp::Writer;
use crate::scripting::{Kind, Library};
use crate::text::glob_matches;

const LANGUAGE: &str = "LUA";

pub fn list(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let (mut with_code, mut pattern, mut options) = (false, None, args[2..].iter());
    while let Some(option) = options.next() {
        match &*Keyword::new(option) {
            "WITHCODE" if !with_code => with_code = true,
            "LIBRARYNAME" if pattern.is_none() => {
                let missing = Error::fixed("ERR library name argument was not given");
                pattern = Some(options.next().ok_or(missing)?.to_ascii_lowercase());
            }
            _ => return Err(Error::quoting("ERR Unknown argument ", option, "")),
        }
    }
    let is_wanted = |library: &&Library| {
        let name = library.name.to_ascii_lowercase();
        pattern.as_ref().is_none_or(|pattern| glob_matches(pattern, name.as_bytes()))
    };
    let libraries: Vec<_> = engine.parts[SCRIPTS].catalog.libraries().filter(is_wanted).collect();
    let reply = &mut engine.clients[id].reply;
    reply.array(libraries.len());
    libraries.iter().for_each(|library| describe(reply, library, with_code));
    Ok(())
}

fn describe(reply: &mut Writer, library: &Library, with_code: bool) {
    reply.map(3 + usize::from(with_code));
    for text in ["library_name", &library.name, "engine", LANGUAGE, "functions"] {
        reply.bulk(text);
    }
    reply.array(library.functions.len());
    for function in &library.functions {
        reply.map(3);
        ["name", &function.name, "description"].iter().for_each(|text| reply.bulk(text));
        reply.bulk_or_null(function.description.as_ref());
        reply.bulk("flags");
        reply.set(function.flags.names().count());
        function.flags.names().for_each(|name| reply.status(name));
    }
    if with_code {
        reply.bulk("library_code");
        reply.bulk(&library.source);
    }
}

pub fn stats(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    let (reply, catalog) = (&mut engine.clients[id].reply, &engine.parts[SCRIPTS].catalog);
    reply.map(2);
    reply.bulk("running_script");
    match &engine.parts[SCRIPTS].busy {
        None => reply.null(),
        Some(busy) if busy.kind == Kind::Script => return Err(busy.refusal()),
        Some(busy) => {
            reply.map(3);
            [b"name", &*busy.name, b"command"].iter().for_each(|text| reply.bulk(text));
            reply.bulk_array(busy.request.slices().iter());
            reply.bulk("duration_ms");
            reply.int(busy.elapsed_ms as i64);
        }
    }
    reply.bulk("engines");
    reply.map(1);
    reply.bulk(LANGUAGE);
    reply.map(2);
    reply.bulk("libraries_count");
    reply.count(catalog.libraries().len());
    reply.bulk("functions_count");
    reply.count(catalog.function_count());
    Ok(())
}
