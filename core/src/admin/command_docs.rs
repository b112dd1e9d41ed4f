//! COMMAND DOCS, from which redis-cli makes its help and its hints.

use super::command::{introspection, named, write_flags};
use crate::commands::spec::Row;
use crate::commands::syntax::{Argument, Shape, ValueKind};
use crate::commands::{Args, Outcome};
use crate::engine::{Builtin, ClientId, Command, Engine};
use crate::resp::Writer;

pub const ROWS: &[Row<Builtin>] = &[introspection("command|docs", -2)
    .syntax("[command-name...]")
    .summary("Returns the summary and the arguments of commands.")
    .run(docs)];

fn docs(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    let found: Vec<_> = named(engine, &args[2..]).into_iter().flatten().collect();
    write_commands(&mut engine.clients[id].reply, &found);
    Ok(())
}

fn write_commands(reply: &mut Writer, commands: &[&Command]) {
    reply.map(commands.len());
    for command in commands {
        let arguments = command.arguments();
        let subcommands: Vec<_> = command.subcommands().iter().collect();
        reply.bulk(command.name());
        reply.map(2 + usize::from(!arguments.is_empty()) + usize::from(!subcommands.is_empty()));
        for text in ["summary", command.summary(), "group", command.family().name()] {
            reply.bulk(text);
        }
        if !arguments.is_empty() {
            write_arguments(reply, &arguments);
        }
        if !subcommands.is_empty() {
            reply.bulk("subcommands");
            write_commands(reply, &subcommands);
        }
    }
}

fn write_arguments(reply: &mut Writer, arguments: &[Argument]) {
    reply.bulk("arguments");
    reply.array(arguments.len());
    for argument in arguments {
        let (kind, token, parts) = match &argument.shape {
            Shape::Keyword(word) => ("pure-token", Some(word), None),
            Shape::Value { kind, .. } => (kind_name(*kind), None, None),
            Shape::Sequence(parts) => ("block", None, Some(parts)),
            Shape::OneOf(choices) => ("oneof", None, Some(choices)),
        };
        let flags = [("optional", argument.is_optional), ("multiple", argument.repeats)];
        let flags: Vec<_> =
            flags.iter().filter(|(_, is_so)| *is_so).map(|(flag, _)| *flag).collect();
        reply.map(2 + token.iter().len() + usize::from(!flags.is_empty()) + parts.iter().len());
        ["name", &name_of(argument), "type", kind].iter().for_each(|text| reply.bulk(text));
        token.iter().flat_map(|token| ["token", token]).for_each(|text| reply.bulk(text));
        if !flags.is_empty() {
            reply.bulk("flags");
            write_flags(reply, &flags);
        }
        parts.iter().for_each(|parts| write_arguments(reply, parts));
    }
}

/// A group is named after its first part.
fn name_of(argument: &Argument) -> String {
    match &argument.shape {
        Shape::Keyword(name) | Shape::Value { name, .. } => name.to_ascii_lowercase(),
        Shape::Sequence(parts) | Shape::OneOf(parts) => name_of(&parts[0]),
    }
}

fn kind_name(kind: ValueKind) -> &'static str {
    match kind {
        ValueKind::String => "string",
        ValueKind::Key => "key",
        ValueKind::Integer | ValueKind::Count => "integer",
        ValueKind::Float => "double",
        ValueKind::UnixTime => "unix-time",
        ValueKind::Pattern => "pattern",
    }
}
