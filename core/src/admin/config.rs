//! CONFIG.

use std::collections::BTreeMap;

use crate::commands::spec::*;
use crate::commands::{Args, Error, Outcome};
use crate::config::Directive;
use crate::config::file::NOT_UTF8;
use crate::engine::stats::Stats;
use crate::engine::{Builtin, ClientId, Engine, help};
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

pub const REWRITE_ROWS: &[Row<Builtin>] = &[command("config|rewrite", 2, FLAGS)
    .summary("Writes the settings in force to the config file.")
    .run(rewrite)];

/// A directive that is ignored is found only by its whole name, as Redis's hidden settings are.
fn get(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let patterns: Vec<_> = args[2..].iter().map(|pattern| pattern.to_ascii_lowercase()).collect();
    let mut found = BTreeMap::new();
    for pattern in &patterns {
        if let Some(directive) = Directive::find_parameter(&engine.config, pattern) {
            found.insert(&pattern[..], directive);
        } else {
            let listed = Directive::listed(&engine.config).map(|(name, it)| (name.as_bytes(), it));
            found.extend(listed.filter(|(name, _)| glob_matches(pattern, name)));
        }
    }
    let reply = &mut engine.clients[id].reply;
    reply.map(found.len());
    for (name, directive) in found {
        // A client looks the value up under the name as it spelled it.
        reply
            .bulk(args[2..].iter().find(|asked| asked.eq_ignore_ascii_case(name)).unwrap_or(&name));
        reply.bulk(directive.get(&engine.config));
    }
    Ok(())
}

fn set(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let (pairs, []) = args[2..].as_chunks() else { return Err(Error::SYNTAX) };
    let failure = |name: &[u8], cause: &str| {
        let before = "ERR CONFIG SET failed (possibly related to argument '";
        Error::quoting(before, name, &format!("') - {cause}"))
    };
    let mut directives = Vec::<Directive>::new();
    for [name, _] in pairs {
        let unknown = "ERR Unknown option or number of arguments for CONFIG SET - '";
        let directive = Directive::find_parameter(&engine.config, name).ok_or_else(|| {
            Error::quoting(unknown, name, &format!("'{}", engine.host.advice_on_unknown))
        })?;
        if let Directive::Setting(setting) = directive {
            if !setting.is_live {
                return Err(failure(name, "can't set immutable config"));
            } else if setting.is_protected && !is_trusted(engine, id) {
                return Err(failure(name, "can't set protected config"));
            }
        }
        if directives.iter().any(|earlier| earlier.name() == directive.name()) {
            return Err(failure(name, "duplicate parameter"));
        }
        directives.push(directive);
    }
    let mut config = engine.config.clone();
    for (directive, [name, value]) in directives.iter().zip(pairs) {
        let text = str::from_utf8(value).map_err(|_| NOT_UTF8.into());
        text.and_then(|text| directive.set(&mut config, text))
            .map_err(|cause| failure(&name.to_ascii_lowercase(), &cause))?;
    }
    engine
        .apply_settings(&mut config)
        .map_err(|error| failure(error.name.as_bytes(), &error.cause))?;
    engine.config = config;
    engine.apply_access_settings(id);
    engine.tell_parts_of_settings();
    engine.clients[id].reply.ok();
    Ok(())
}

fn is_trusted(engine: &Engine, id: ClientId) -> bool {
    engine.config.process.protected_access.admits(engine.clients[id].peer.is_local())
}

fn rewrite(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    engine.rewrite_config().map_err(|cause| Error::quoting("ERR ", cause.as_bytes(), ""))?;
    engine.clients[id].reply.ok();
    Ok(())
}

fn resetstat(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    engine.stats = Stats::new(engine.table);
    engine.keyspace.stats = Default::default();
    engine.clients[id].reply.ok();
    Ok(())
}
