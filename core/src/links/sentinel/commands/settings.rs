//! The commands that change settings. Each changes all that it is given, or nothing.

use log::Level::Warn;

use super::{Call, find, refusal, text};
use crate::commands::args::is_keyword;
use crate::commands::{Args, Error, Outcome};
use crate::config::sentinel::{MAX_MS, ip_of, option_name};
use crate::links::sentinel::group::{Group, THE_PRIMARY};
use crate::links::sentinel::{Context, Groups};
use crate::text::{glob_matches, parse_int};

/// The one ordinary setting that a sentinel can change, since it has no CONFIG.
const LOG_LEVEL: &str = "loglevel";

fn texts<'a>(words: Args<'a>) -> Outcome<Vec<&'a str>> {
    words.iter().map(|word| text(word)).collect()
}

fn unknown(command: &str, option: &str) -> Error {
    refusal(format!("Unknown option or number of arguments for SENTINEL {command} '{option}'"))
}

fn invalid(command: &str, option: &str, value: &str) -> Error {
    refusal(format!("Invalid argument '{value}' for SENTINEL {command} '{option}'"))
}

pub fn set(call: Call, args: Args) -> Outcome {
    let (group, words) = (find(call.groups, args[2])?, texts(&args[3..])?);
    let (mut rules, mut rest, mut changes) = (group.rules.clone(), &words[..], Vec::new());
    while let Some(typed) = rest.split_off_first() {
        let option = option_name(typed);
        let values = rest.split_off(..if option == "rename-command" { 2 } else { 1 });
        let values = values.ok_or_else(|| unknown("SET", typed))?;
        let outcome = rules.set(&option, values).ok_or_else(|| unknown("SET", typed))?;
        outcome
            .map_err(|_| invalid("SET", typed, if values.len() == 1 { values[0] } else { "" }))?;
        check_script(call.cx, &option, values[0])?;
        let shown = if option == "auth-pass" { "******".into() } else { values.join(" ") };
        changes.push(format!(" {typed} {shown}"));
    }
    if (&rules.login, &rules.renames) != (&group.rules.login, &group.rules.renames) {
        group.nodes.iter().for_each(|node| call.cx.reconnect(node.member.contact));
    }
    group.rules = rules;
    changes.iter().for_each(|change| group.emit(call.cx, Warn, "+set", THE_PRIMARY, change));
    call.save_and_reply()
}

fn check_script(cx: &Context, option: &str, path: &str) -> Outcome {
    let kind = match option {
        "notification-script" => "Notification",
        "client-reconfig-script" => "Client reconfiguration",
        _ => return Ok(()),
    };
    if !cx.me.options.allows_new_scripts {
        Err(Error::fixed(
            "ERR Reconfiguration of scripts path is denied for security reasons. Check the \
             deny-scripts-reconfig configuration directive in your Sentinel configuration",
        ))
    } else if !path.is_empty() && !cx.me.host.is_executable(path) {
        Err(refusal(format!("{kind} script seems non existing or non executable")))
    } else {
        Ok(())
    }
}

pub fn config(call: Call, args: Args) -> Outcome {
    if is_keyword(args[2], "GET") {
        get_options(call, &args[3..])
    } else if is_keyword(args[2], "SET") && args.len() > 4 {
        set_options(call, &texts(&args[3..])?)
    } else {
        Err(Error::fixed(
            "ERR Only SENTINEL CONFIG GET <param> [<param> <param> ...] / SET <param> <value> \
             [<param> <value> ...] are supported.",
        ))
    }
}

fn get_options(mut call: Call, patterns: Args) -> Outcome {
    let level = (LOG_LEVEL, call.cx.engine.config.get(LOG_LEVEL).unwrap_or_default());
    let mut all: Vec<_> =
        call.cx.me.options.values().into_iter().chain([level]).map(Some).collect();
    let mut found = Vec::new();
    for pattern in patterns.iter().map(|pattern| pattern.to_ascii_lowercase()) {
        let is_asked = |(name, _): &mut (&str, String)| glob_matches(&pattern, name.as_bytes());
        found.extend(all.iter_mut().filter_map(|option| option.take_if(is_asked)));
    }
    call.reply().map(found.len());
    found.iter().flat_map(|(name, value)| [*name, value]).for_each(|word| call.reply().bulk(word));
    Ok(())
}

fn set_options(call: Call, words: &[&str]) -> Outcome {
    let (mut options, mut config) = (call.cx.me.options.clone(), call.cx.engine.config.clone());
    let mut seen = Vec::new();
    for pair in words.chunks(2) {
        let (typed, name) = (pair[0], pair[0].to_ascii_lowercase());
        let value = pair.get(1).copied();
        let is_valid = match &*name {
            LOG_LEVEL => Some(config.set(LOG_LEVEL, value.unwrap_or_default()).is_ok()),
            _ => options.set(&name, value.unwrap_or_default()).map(|outcome| outcome.is_ok()),
        };
        let fault = match (is_valid, value) {
            (None, _) => format!("Invalid argument '{typed}' to SENTINEL CONFIG SET"),
            _ if seen.contains(&name) => {
                format!("Duplicate argument '{typed}' to SENTINEL CONFIG SET")
            }
            (_, None) => format!("Missing argument '{typed}' value"),
            (Some(false), Some(value)) => {
                format!("Invalid value '{value}' to SENTINEL CONFIG SET '{typed}'")
            }
            (Some(true), _) => {
                seen.push(name);
                continue;
            }
        };
        return Err(refusal(fault));
    }
    if let Some(name) = name_in_use(call.groups).filter(|_| !options.resolves_names) {
        return Err(refusal(format!(
            "'resolve-hostnames' is needed while {name} is known by name"
        )));
    }
    call.cx.engine.apply_settings(&mut config).map_err(refusal)?;
    call.cx.engine.config = config;
    if options.login != call.cx.me.options.login {
        let peers = call.groups.values().flat_map(|group| &group.peers);
        peers.for_each(|peer| call.cx.reconnect(peer.member.contact));
    }
    call.cx.me.options = options;
    call.save_and_reply()
}

fn name_in_use(groups: &Groups) -> Option<&str> {
    fn hosts(group: &Group) -> impl Iterator<Item = &str> {
        group.everyone().map(|who| &*group.member(who).address.host)
    }
    groups.values().flat_map(hosts).find(|host| ip_of(host).is_none())
}

pub fn debug(mut call: Call, args: Args) -> Outcome {
    let mut timing = call.cx.me.timing.clone();
    if args.len() == 2 {
        let periods = timing.by_name();
        call.reply().map(periods.len());
        for (name, ms) in periods {
            call.reply().bulk(name);
            call.reply().bulk_int(*ms);
        }
        return Ok(());
    }
    for pair in texts(&args[2..])?.chunks(2) {
        let found =
            timing.by_name().into_iter().find(|(name, _)| name.eq_ignore_ascii_case(pair[0]));
        let ((_, period), value) =
            found.zip(pair.get(1)).ok_or_else(|| unknown("DEBUG", pair[0]))?;
        let ms = parse_int(value.as_bytes()).filter(|ms| (1..=MAX_MS).contains(ms));
        *period = ms.ok_or_else(|| invalid("DEBUG", pair[0], value))? as u64;
    }
    call.cx.me.timing = timing;
    call.reply().ok();
    Ok(())
}
