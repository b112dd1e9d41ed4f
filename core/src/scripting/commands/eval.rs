//! EVAL and SCRIPT.

use super::call::Invocation;
use super::{SCRIPTS, is_flush_mode, split_keys};
use crate::commands::args::is_keyword;
use crate::commands::spec::*;
use crate::commands::{Args, Error, Outcome};
use crate::engine::{Builtin, ClientId, Engine, help};
use crate::scripting::{Cache, Digest, Job, Kind, Script, script_header};
use crate::text::parse_int;

const NO_SUCH_SCRIPT: Error = Error::fixed("NOSCRIPT No matching script. Please use EVAL.");

/// The row of a command that runs Lua.
pub(super) const fn runner(name: &'static str, is_read_only: bool) -> Spec {
    let (flags, access) = if is_read_only { (READONLY, RO) } else { (0, RW | UPDATE) };
    command(name, -3, flags | NO_SCRIPT | STALE | SKIP_MONITOR | NO_MANDATORY_KEYS).counted_keys(
        2,
        1,
        access | ACCESS,
    )
}

const BY_SOURCE: &str = "script numkeys:count [key...] [arg...]";
const BY_DIGEST: &str = "sha1 numkeys:count [key...] [arg...]";

pub const ROWS: &[Row<Builtin>] = &[
    runner("eval", false)
        .syntax(BY_SOURCE)
        .summary("Runs a Lua script.")
        .run(|engine, id, args| eval(engine, id, args, Naming::Source, false)),
    runner("eval_ro", true)
        .syntax(BY_SOURCE)
        .summary("Runs a Lua script, which may not write.")
        .run(|engine, id, args| eval(engine, id, args, Naming::Source, true)),
    runner("evalsha", false)
        .syntax(BY_DIGEST)
        .summary("Runs a cached Lua script.")
        .run(|engine, id, args| eval(engine, id, args, Naming::Digest, false)),
    runner("evalsha_ro", true)
        .syntax(BY_DIGEST)
        .summary("Runs a cached Lua script, which may not write.")
        .run(|engine, id, args| eval(engine, id, args, Naming::Digest, true)),
    command("script|load", 3, NO_SCRIPT | STALE)
        .syntax("script")
        .summary("Caches a script until SCRIPT FLUSH, and returns its SHA-1.")
        .run(load),
    command("script|exists", -3, NO_SCRIPT)
        .syntax("sha1...")
        .summary("Tells which scripts are cached.")
        .run(exists),
    command("script|flush", -2, NO_SCRIPT)
        .syntax("[ASYNC|SYNC]")
        .summary("Empties the cache of scripts.")
        .run(flush),
    command("script|kill", 2, NO_SCRIPT | ALLOW_BUSY)
        .summary("Ends the running script, if it has not written.")
        .run(|engine, id, _| engine.kill_script(id, Kind::Script)),
    command("script|debug", 3, NO_SCRIPT)
        .syntax("(YES|SYNC|NO)")
        .summary("Accepts only NO: the Lua debugger is not supported.")
        .run(debug),
    help::row("script|help"),
];

#[derive(Clone, Copy)]
enum Naming {
    Source,
    Digest,
}

fn eval(
    engine: &mut Engine,
    caller: ClientId,
    request: Args,
    naming: Naming,
    is_read_only: bool,
) -> Outcome {
    let digest = match naming {
        Naming::Source => Digest::of(request[1]),
        Naming::Digest => Digest::parse(request[1]).ok_or(NO_SUCH_SCRIPT)?,
    };
    let key_count = parse_int(request[2]).ok_or(Error::NOT_INTEGER)?;
    let (keys, arguments) = split_keys(key_count, &request[3..])?;
    let Script { code, flags } = match (engine.parts[SCRIPTS].cache.find(&digest), naming) {
        (Some(script), _) => script,
        (None, Naming::Digest) => return Err(NO_SUCH_SCRIPT),
        (None, Naming::Source) => {
            let script = compile(engine, request[1])?;
            if let Some(old) = engine.parts[SCRIPTS].cache.remember(digest, script) {
                engine.stats.evicted_scripts += 1;
                engine.with_interpreter(Kind::Script, |_, lua| lua.release(old.code));
            }
            script
        }
    };
    let job = Job { code, name: &digest.0, keys, arguments };
    engine.invoke(&Invocation { caller, request, kind: Kind::Script, job, flags, is_read_only })
}

fn compile(engine: &mut Engine, source: &[u8]) -> Outcome<Script> {
    let (flags, code) = script_header(source)?;
    Ok(Script { flags, code: engine.with_interpreter(Kind::Script, |_, lua| lua.compile(code))? })
}

fn load(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let digest = Digest::of(args[2]);
    let script =
        engine.parts[SCRIPTS].cache.find(&digest).map_or_else(|| compile(engine, args[2]), Ok)?;
    engine.parts[SCRIPTS].cache.keep(digest, script, args[2]);
    engine.clients[id].reply.bulk(digest.0);
    Ok(())
}

fn exists(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let (reply, cache) = (&mut engine.clients[id].reply, &engine.parts[SCRIPTS].cache);
    reply.array(args.len() - 2);
    for hex in &args[2..] {
        reply.flag(Digest::parse(hex).is_some_and(|digest| cache.contains(&digest)));
    }
    Ok(())
}

fn flush(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    if args.len() > 3 || !args[2..].iter().all(|mode| is_flush_mode(mode)) {
        return Err(Error::fixed("ERR SCRIPT FLUSH only support SYNC|ASYNC option"));
    }
    engine.parts[SCRIPTS].cache = Cache::default();
    engine.parts[SCRIPTS].interpreters[Kind::Script as usize] = None;
    engine.clients[id].reply.ok();
    Ok(())
}

fn debug(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    if is_keyword(args[2], "YES") || is_keyword(args[2], "SYNC") {
        return Err(Error::fixed("ERR the Lua debugger is not supported"));
    }
    if !is_keyword(args[2], "NO") {
        return Err(Error::fixed("ERR Use SCRIPT DEBUG YES/SYNC/NO"));
    }
    engine.clients[id].reply.ok();
    Ok(())
}
