//! FT.CONFIG, which has older names for the `search-*` settings.

use ruddle_search::{BadWord, Code};

use crate::commands::args::is_keyword;
use crate::commands::spec::*;
use crate::commands::{Args, Error, Outcome};
use crate::config::Directive;
use crate::engine::{Builtin, ClientId, Engine};
use crate::ext::search::settings::MAX_RESULTS;

pub const ROWS: &[Row<Builtin>] = &[command("ft.config", -3, ADMIN)
    .syntax("action name [value]")
    .summary("Gets, sets or describes a setting of search, by its older name.")
    .run(configure)];

const NAMES: &[(&str, &str)] = &[
    ("BM25STD_TANH_FACTOR", "search-bm25std-tanh-factor"),
    ("CURSOR_MAX_IDLE", "search-cursor-max-idle"),
    ("DEFAULT_DIALECT", "search-default-dialect"),
    ("DEFAULT_SCORER", "search-default-scorer"),
    ("FORK_GC_CLEAN_THRESHOLD", "search-fork-gc-clean-threshold"),
    ("FORK_GC_RETRY_INTERVAL", "search-fork-gc-retry-interval"),
    ("FORK_GC_RUN_INTERVAL", "search-fork-gc-run-interval"),
    ("INDEX_CURSOR_LIMIT", "search-index-cursor-limit"),
    ("MAXAGGREGATERESULTS", "search-max-aggregate-results"),
    ("MAXEXPANSIONS", "search-max-prefix-expansions"),
    ("MAXPREFIXEXPANSIONS", "search-max-prefix-expansions"),
    ("MAXSEARCHRESULTS", "search-max-search-results"),
    ("MINPREFIX", "search-min-prefix"),
    ("MINSTEMLEN", "search-min-stem-len"),
    ("MIN_OPERATION_WORKERS", "search-min-operation-workers"),
    ("MIN_PHONETIC_TERM_LEN", "search-min-phonetic-term-len"),
    ("MULTI_TEXT_SLOP", "search-multi-text-slop"),
    ("ON_OOM", "search-on-oom"),
    ("ON_TIMEOUT", "search-on-timeout"),
    ("TIMEOUT", "search-timeout"),
    ("UNION_ITERATOR_HEAP", "search-union-iterator-heap"),
    ("VSS_MAX_RESIZE", "search-vss-max-resize"),
    ("WORKERS", "search-workers"),
];

fn configure(engine: &mut Engine, client: ClientId, args: Args) -> Outcome {
    let (action, wanted) = (args[1], args[2]);
    let is_help = is_keyword(action, "HELP");
    let known = NAMES.iter().filter_map(|&(older, name)| {
        Some((older, Directive::find(&engine.config, name.as_bytes())?))
    });
    if is_keyword(action, "SET") {
        let found = known.into_iter().find(|(older, _)| is_keyword(wanted, older));
        let unknown = ruddle_search::Error::fixed(Code::NoOption, "Invalid option");
        return set(engine, client, found.ok_or(unknown)?.1, &args[3..]);
    } else if !is_help && !is_keyword(action, "GET") {
        return Err(Error::quoting("ERR unknown subcommand '", action, "'. Try FT.CONFIG HELP."));
    }
    // As in CONFIG GET, a star finds only those that have an effect.
    let found: Vec<_> = known
        .filter(|(older, directive)| match wanted {
            b"*" => matches!(directive, Directive::Setting(_)),
            _ => is_keyword(wanted, older),
        })
        .collect();
    let reply = &mut engine.clients[client].reply;
    if reply.is_resp3() {
        reply.map(found.len())
    } else {
        reply.array(found.len())
    }
    for (older, directive) in found {
        if !reply.is_resp3() {
            reply.array(if is_help { 5 } else { 2 });
        }
        reply.status(older);
        if is_help {
            if reply.is_resp3() {
                reply.map(2);
            }
            reply.status("Description");
            reply.status(match directive {
                Directive::Setting(setting) => setting.summary,
                Directive::Foreign(_) => "It has no effect in Ruddle.",
            });
            reply.status("Value");
        }
        let value = directive.get(&engine.config);
        let is_unlimited = limits_results(directive) && value == MAX_RESULTS.to_string();
        reply.bulk(if is_unlimited { "unlimited" } else { &value });
    }
    Ok(())
}

fn limits_results(directive: Directive) -> bool {
    directive.name().ends_with("-results")
}

fn set(engine: &mut Engine, client: ClientId, directive: Directive, values: Args) -> Outcome {
    let refusal = |cause: &str| ruddle_search::Error::new(Code::ParseArgs, cause);
    let value = String::from_utf8_lossy(values.first().ok_or(refusal(BadWord::Missing.text()))?);
    // A negative limit on results is the highest.
    let is_unlimited = limits_results(directive) && value.parse().is_ok_and(i64::is_negative);
    let value = if is_unlimited { MAX_RESULTS.to_string().into() } else { value };
    directive.set(&mut engine.config, &value).map_err(|cause| refusal(&cause))?;
    engine.tell_parts_of_settings();
    engine.clients[client].reply.status(if values.len() > 1 { "EXCESSARGS" } else { "OK" });
    Ok(())
}
