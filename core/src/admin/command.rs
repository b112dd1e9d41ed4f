//! COMMAND: the table, as clients read it.

use super::command_tips::tips;
use crate::commands::args::{Keyword, is_keyword};
use crate::commands::spec::*;
use crate::commands::{Args, Error, Outcome};
use crate::engine::{Builtin, ClientId, Command, Engine, help};
use crate::resp::Writer;
use crate::text::glob_matches;

pub const ROWS: &[Row<Builtin>] = &[
    introspection("command", -1).summary("Describes every command.").run(info),
    introspection("command|info", -2)
        .syntax("[command-name...]")
        .summary("Returns the arity, flags and key positions of commands.")
        .run(info),
    introspection("command|count", 2).summary("Counts the commands.").run(count),
    introspection("command|list", -2)
        .syntax("[FILTERBY (MODULE name|ACLCAT category|PATTERN pattern:pattern)]")
        .summary("Lists the names of commands.")
        .run(list),
    introspection("command|getkeys", -3)
        .syntax("command [argument...]")
        .summary("Picks out the keys in a request.")
        .run(|engine, id, args| getkeys(engine, id, &args[2..], false)),
    introspection("command|getkeysandflags", -3)
        .syntax("command [argument...]")
        .summary("Picks out the keys in a request, with what it does to each.")
        .run(|engine, id, args| getkeys(engine, id, &args[2..], true)),
    help::spec("command|help").categories(acl::CONNECTION).run(help::help),
];

pub const fn introspection(name: &'static str, arity: i32) -> Spec {
    command(name, arity, LOADING | STALE).categories(acl::CONNECTION)
}

/// The commands with these names, such as `get` or `object|help`, or all if there is no name.
pub fn named(engine: &Engine, names: Args) -> Vec<Option<&'static Command>> {
    let find = |name: &&[u8]| engine.table.all().find(|command| is_keyword(name, command.name()));
    if names.is_empty() {
        engine.table.commands().iter().map(Some).collect()
    } else {
        names.iter().map(find).collect()
    }
}

pub fn write_flags(reply: &mut Writer, names: &[&str]) {
    reply.set(names.len());
    names.iter().for_each(|name| reply.status(name));
}

fn info(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let found = named(engine, args.get(2..).unwrap_or_default());
    let reply = &mut engine.clients[id].reply;
    reply.array(found.len());
    for command in found {
        match command {
            Some(command) => write_info(reply, command),
            None => reply.null(),
        }
    }
    Ok(())
}

fn write_info(reply: &mut Writer, command: &Command) {
    let (spec, keys) = (&command.spec, command.key_range);
    reply.array(10);
    reply.bulk(spec.name);
    reply.int(spec.arity.into());
    write_flags(reply, &flag_names(spec.flags));
    reply.count(keys.first);
    reply.int(keys.last as i64);
    reply.count(keys.step);
    write_flags(reply, &spec.category_names(command.family()));
    let tips: Vec<_> = tips(spec.name).collect();
    reply.set(tips.len());
    tips.iter().for_each(|tip| reply.bulk(tip));
    reply.set(spec.key_specs().count());
    spec.key_specs().for_each(|keys| write_key_spec(reply, keys));
    match command.subcommands().len() {
        0 => reply.set(0),
        count => reply.array(count),
    }
    command.subcommands().iter().for_each(|subcommand| write_info(reply, subcommand));
}

fn write_key_spec(reply: &mut Writer, keys: &KeySpec) {
    let step = |reply: &mut Writer,
                name,
                kind,
                keyword: Option<&str>,
                numbers: &[(&str, isize)]| {
        reply.bulk(name);
        reply.map(2);
        ["type", kind, "spec"].iter().for_each(|text| reply.bulk(text));
        reply.map(numbers.len() + keyword.iter().len());
        keyword.iter().flat_map(|keyword| ["keyword", keyword]).for_each(|text| reply.bulk(text));
        for (name, number) in numbers {
            reply.bulk(name);
            reply.int(*number as i64);
        }
    };
    reply.map(3);
    reply.bulk("flags");
    write_flags(reply, &key_flag_names(keys.flags));
    let (kind, keyword, numbers) = match keys.start {
        KeyStart::Index(index) => ("index", None, vec![("index", index as isize)]),
        KeyStart::After(word, from) => ("keyword", Some(word), vec![("startfrom", from)]),
        KeyStart::Unknown => ("unknown", None, vec![]),
    };
    step(reply, "begin_search", kind, keyword, &numbers);
    let (kind, numbers) = match keys.extent {
        KeyExtent::Range { last, step, limit } => (
            "range",
            vec![("lastkey", last), ("keystep", step as isize), ("limit", limit as isize)],
        ),
        KeyExtent::Counted { step } => {
            ("keynum", vec![("keynumidx", 0), ("firstkey", 1), ("keystep", step as isize)])
        }
        KeyExtent::Unknown => ("unknown", vec![]),
    };
    step(reply, "find_keys", kind, None, &numbers);
}

fn count(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    engine.clients[id].reply.count(engine.table.commands().len());
    Ok(())
}

fn list(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let mut listed: Vec<_> = engine.table.all().collect();
    match args[2..] {
        [] => {}
        [option, kind, wanted] if is_keyword(option, "FILTERBY") => {
            let wanted = wanted.to_ascii_lowercase();
            match &*Keyword::new(kind) {
                "MODULE" => {
                    let families = super::modules::families_of(engine, &wanted);
                    listed.retain(|command| families.contains(&command.family()));
                }
                "PATTERN" => {
                    listed.retain(|command| glob_matches(&wanted, command.name().as_bytes()))
                }
                "ACLCAT" => listed.retain(|command| {
                    let names = command.spec.category_names(command.family());
                    names.iter().any(|name| name.as_bytes()[1..] == wanted)
                }),
                _ => return Err(Error::SYNTAX),
            }
        }
        _ => return Err(Error::SYNTAX),
    }
    engine.clients[id].reply.bulk_array(listed.iter().map(|command| command.name()));
    Ok(())
}

fn getkeys(engine: &mut Engine, id: ClientId, request: Args, with_flags: bool) -> Outcome {
    let command = engine.table.resolve(request);
    let spec = &command.ok_or(Error::fixed("ERR Invalid command specified"))?.spec;
    if spec.key_specs().all(|keys| keys.flags & NOT_KEY != 0) {
        return Err(Error::fixed("ERR The command has no key arguments"));
    }
    if !spec.accepts(request.len()) {
        return Err(Error::fixed("ERR Invalid number of arguments specified for command"));
    }
    let keys = spec.find_keys(request).filter(|keys| !keys.is_empty());
    let keys = keys.or((spec.flags & NO_MANDATORY_KEYS != 0).then(Vec::new));
    let keys = keys.ok_or(Error::fixed("ERR Invalid arguments specified for command"))?;
    let reply = &mut engine.clients[id].reply;
    reply.array(keys.len());
    for (at, flags) in keys {
        if with_flags {
            reply.array(2);
            reply.bulk(request[at]);
            write_flags(reply, &key_flag_names(flags));
        } else {
            reply.bulk(request[at]);
        }
    }
    Ok(())
}
