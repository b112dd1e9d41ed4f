//! ACL.

use super::command_rules::{category_names, commands_in_category};
use super::rules::{BadRule, RuleError};
use super::selector::Selector;
use super::user::User;
use super::{ACL, DEFAULT_USER, checks, file};
use crate::commands::args::{int, is_keyword, to_usize};
use crate::commands::spec::*;
use crate::commands::{Args, Error, Outcome};
use crate::engine::{Builtin, ClientId, Engine, help};
use crate::resp::Writer;

const FLAGS: u32 = NO_SCRIPT | LOADING | STALE;

pub const ROWS: &[Row<Builtin>] = &[
    command("acl|setuser", -3, FLAGS | ADMIN)
        .syntax("username [rule...]")
        .summary("Makes or changes a user: by all of the rules, or on an error by none.")
        .run(setuser),
    command("acl|getuser", 3, FLAGS | ADMIN)
        .syntax("username")
        .summary("Returns a user's flags, password hashes and permissions.")
        .run(getuser),
    command("acl|deluser", -3, FLAGS | ADMIN)
        .syntax("username...")
        .summary("Deletes users, and closes their connections.")
        .run(deluser),
    command("acl|list", 2, FLAGS | ADMIN).summary("Returns the rules of every user.").run(list),
    command("acl|users", 2, FLAGS | ADMIN).summary("Returns the name of every user.").run(users),
    command("acl|whoami", 2, FLAGS).summary("Returns the connection's user.").run(whoami),
    command("acl|cat", -2, FLAGS)
        .syntax("[category]")
        .summary("Lists the categories, or the commands in one.")
        .run(cat),
    command("acl|dryrun", -4, FLAGS | ADMIN)
        .syntax("username command [argument...]")
        .summary("Says whether a user may run a command, without running it.")
        .run(dryrun),
    command("acl|genpass", -2, FLAGS)
        .syntax("[bits:int]")
        .summary("Returns a random password, in hex.")
        .run(genpass),
    command("acl|log", -2, FLAGS | ADMIN)
        .syntax("[count:int|RESET]")
        .summary("Returns the latest refusals, or forgets them.")
        .run(log),
    command("acl|load", 2, FLAGS | ADMIN)
        .summary("Replaces the users with those in `aclfile`, unless it has an error.")
        .run(Engine::acl_load),
    command("acl|save", 2, FLAGS | ADMIN)
        .summary("Writes the users to `aclfile`.")
        .run(Engine::acl_save),
    help::row("acl|help"),
];

fn optional_argument<'a>(args: Args<'a>) -> Outcome<Option<&'a [u8]>> {
    if args.len() > 3 { Err(Error::subcommand_syntax(args)) } else { Ok(args.get(2).copied()) }
}

fn setuser(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let (name, config) = (args[2], &engine.config.access);
    file::check_name(name).map_err(|cause| Error::new(format!("ERR {cause}")))?;
    let user = engine.parts[ACL]
        .users
        .get(name)
        .map_or_else(|| User::new(name, config), |user| User::clone(user));
    let user = user.with_rules(&args[3..], config, engine.table).map_err(
        |BadRule { rule, cause, .. }| match cause {
            RuleError::UnclosedSelector => Error::quoting(
                "ERR Unmatched parenthesis in acl selector starting at '",
                &rule,
                "'.",
            ),
            _ => Error::quoting(
                "ERR Error in ACL SETUSER modifier '",
                &rule,
                &format!("': {}", cause.text()),
            ),
        },
    )?;
    engine.clients[id].reply.ok();
    engine.put_user(user, id);
    Ok(())
}

fn getuser(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let reply = &mut engine.clients[id].reply;
    let Some(user) = engine.parts[ACL].users.get(args[2]) else {
        reply.null();
        return Ok(());
    };
    let flags = user.flags();
    reply.map(6);
    reply.bulk("flags");
    reply.set(flags.len());
    flags.iter().for_each(|flag| reply.bulk(flag));
    reply.bulk("passwords");
    reply.bulk_array(user.passwords.iter().map(|hash| hash.0));
    write_selector(reply, &user.root);
    reply.bulk("selectors");
    reply.array(user.selectors.len());
    for selector in &user.selectors {
        reply.map(3);
        write_selector(reply, selector);
    }
    Ok(())
}

fn write_selector(reply: &mut Writer, selector: &Selector) {
    for (name, words) in [
        ("commands", selector.commands.words()),
        ("keys", &selector.key_words()),
        ("channels", &selector.channel_words()),
    ] {
        reply.bulk(name);
        reply.bulk(words.join(&b' '));
    }
}

fn deluser(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    if args[2..].contains(&DEFAULT_USER) {
        return Err(Error::fixed("ERR The 'default' user cannot be removed"));
    }
    let removed = args[2..].iter().filter_map(|&name| engine.parts[ACL].users.remove(name));
    let removed: Vec<_> = removed.collect();
    removed.iter().for_each(|user| file::undeclare(&mut engine.config.access, &user.name));
    engine.clients[id].reply.count(removed.len());
    engine.refresh_logins(Some(id));
    Ok(())
}

fn list(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    engine.clients[id].reply.bulk_array(engine.parts[ACL].users.values().map(|user| user.line()));
    Ok(())
}

fn users(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    engine.clients[id].reply.bulk_array(engine.parts[ACL].users.keys());
    Ok(())
}

fn whoami(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    let client = &mut engine.clients[id];
    client.reply.bulk(client.login.user_name());
    Ok(())
}

fn cat(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let names: Vec<_> = match optional_argument(args)? {
        None => category_names(engine.table).collect(),
        Some(name) => {
            let unknown =
                || Error::quoting("ERR Unknown category '", &name[..name.len().min(128)], "'");
            let names =
                commands_in_category(engine.table, name).ok_or_else(unknown)?.map(|it| it.name());
            names.filter(|name| engine.table.all().any(|offered| offered.name() == *name)).collect()
        }
    };
    engine.clients[id].reply.bulk_array(names.iter());
    Ok(())
}

fn dryrun(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let (name, request) = (args[2], &args[3..]);
    let user = engine.parts[ACL].users.get(name);
    let user = user.ok_or_else(|| Error::quoting("ERR User '", name, "' not found"))?;
    let (command, request) = engine.resolve_as_named(request);
    let request = &*request;
    let command =
        command.ok_or_else(|| Error::quoting("ERR Command '", request[0], "' not found"))?;
    if !command.spec.accepts(request.len()) {
        return Err(Error::arity(command.name()));
    }
    let reply = &mut engine.clients[id].reply;
    match user.check(command, request) {
        Ok(()) => reply.ok(),
        Err(denial) => reply.bulk(checks::explain(denial, user, command, request)),
    }
    Ok(())
}

fn genpass(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let bits @ 1..=4096 = optional_argument(args)?.map_or(Ok(256), int)? else {
        return Err(Error::fixed(
            "ERR ACL GENPASS argument must be the number of bits for the output password, a \
             positive number up to 4096",
        ));
    };
    engine.clients[id]
        .reply
        .bulk(engine.parts[ACL].generator.hex_digits(to_usize(bits).div_ceil(4)));
    Ok(())
}

fn log(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let (log, reply) = (&mut engine.parts[ACL].log, &mut engine.clients[id].reply);
    match optional_argument(args)? {
        Some(word) if is_keyword(word, "RESET") => {
            log.trim(0);
            reply.ok();
        }
        count => log.write(reply, to_usize(count.map_or(Ok(10), int)?), engine.now.unix_ms()),
    }
    Ok(())
}
