//! CONFIG.

use super::{Builtin, help};
use crate::commands::spec::*;
use crate::commands::{Args, Error, Outcome};
use crate::config::Setting;
use crate::engine::stats::Stats;
use crate::engine::{ClientId, Engine};
use crate::text::glob_matches;

const FLAGS: u32 = ADMIN | NO_SCRIPT | LOADING | STALE;

pub const ROWS: &[Row<Builtin>] = &[
    command("config|get", -3, FLAGS)
        .syntax("parameter:pattern...")
        .summary("Returns the settings whose names match.")
        .run(get),
    command("config|set", -4, FLAGS)
        .syntax("(parameter value)...")
        .summary("Changes settings: all of them, or on an error none.")
        .run(set),
    command("config|resetstat", 2, FLAGS).summary("Zeroes the counters of INFO.").run(resetstat),
    help::row("config|help"),
];

fn get(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let patterns: Vec<_> = args[2..].iter().map(|pattern| pattern.to_ascii_lowercase()).collect();
    let found: Vec<_> = Setting::all()
        .flat_map(|setting| setting.names().map(move |name| (name, setting)))
        .filter(|(name, _)| patterns.iter().any(|pattern| glob_matches(pattern, name.as_bytes())))
        .collect();
    let reply = &mut engine.clients[id].reply;
    reply.map(found.len());
    for (name, setting) in found {
        reply.bulk(name);
        reply.bulk((setting.get)(&engine.config));
    }
    Ok(())
}

fn set(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let (pairs, []) = args[2..].as_chunks() else { return Err(Error::SYNTAX) };
    let failure = |name: &[u8], cause: &str| {
        let before = "ERR CONFIG SET failed (possibly related to argument '";
        Error::quoting(before, name, &format!("') - {cause}"))
    };
    let mut settings = Vec::<&Setting>::new();
    for [name, _] in pairs {
        let unknown = "ERR Unknown option or number of arguments for CONFIG SET - '";
        let setting = Setting::find(name).ok_or_else(|| Error::quoting(unknown, name, "'"))?;
        if !setting.is_live {
            return Err(failure(name, "can't set immutable config"));
        }
        if settings.iter().any(|earlier| earlier.name == setting.name) {
            return Err(failure(name, "duplicate parameter"));
        }
        settings.push(setting);
    }
    let mut config = engine.config.clone();
    for (setting, [name, value]) in settings.iter().zip(pairs) {
        (setting.set)(&mut config, &String::from_utf8_lossy(value))
            .map_err(|cause| failure(&name.to_ascii_lowercase(), &cause))?;
    }
    engine.admit_settings(&config).map_err(|(name, cause)| failure(name.as_bytes(), cause))?;
    engine.config = config;
    engine.clients[id].reply.ok();
    Ok(())
}

fn resetstat(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    engine.stats = Stats::new(engine.table);
    engine.keyspace.stats = Default::default();
    engine.clients[id].reply.ok();
    Ok(())
}
