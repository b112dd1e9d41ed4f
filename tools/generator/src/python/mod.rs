//! Writes the typed methods and their stubs, from the command table and `habits.txt`.

mod docstring;
mod habits;
mod method;
mod parameter;
mod signature;
mod slots;

use std::collections::BTreeMap;

use ruddle_core::{Command, ExtensionFamily, Family, commands};

use habits::Habit;
pub use signature::Form;

const IMPORTS: &str = "
# ruff: noqa: E501, F401, I001, RUF100
# fmt: off
from __future__ import annotations

import builtins
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from enum import Enum
from typing import Any, Literal, overload

from ruddle import _json as j
from ruddle import _replies as r
from ruddle import _search as f
from ruddle import _series as t
from ruddle import _sketches as s
from ruddle import _vectors as v
from ruddle import _words as w
from ruddle._types import Duration, Fields, Key, Later, Moment, Runner, S, Value, Weighted
";

fn header(form: Form) -> String {
    let (title, more) = match form {
        Form::Plain => ("The typed methods", ""),
        Form::Awaited => ("The methods as asyncio has them", ""),
        Form::Queued => (
            "The methods as a pipeline has them",
            "from typing import Generic, TypeVar\n\
             from typing_extensions import Self\n\nPipeline = TypeVar(\"Pipeline\")\n",
        ),
    };
    let source = "`make docs` writes this file: edit tools/generator/habits.txt instead.";
    format!("\"\"\"{title}. {source}\"\"\"\n{IMPORTS}{more}")
}

pub fn module(form: Form) -> String {
    let all: Vec<&Command> = commands().iter().flat_map(with_subcommands).collect();
    let mut habits = habits::parse(include_str!("../../habits.txt"));
    for command in commands().iter().flat_map(Command::runnable).filter(|row| is_data(row)) {
        let name = command.name();
        if !habits.iter().any(|habit| habit.command == name || habit.method == name) {
            habits.push(Habit::plain(name));
        }
    }
    habits.retain(|habit| !habit.is_omitted);
    habits.sort_by(|left, right| left.method.cmp(&right.method));

    // As in redis-py, an extension's `BF.ADD` is `bf().add`.
    let is_queued = form == Form::Queued;
    let mut groups = BTreeMap::<&str, (&ExtensionFamily, String)>::new();
    let mut rest =
        format!("\n\nclass Commands({}):", if is_queued { "Runner[Any]" } else { "Runner[S]" });
    for habit in &habits {
        let command = all.iter().find(|command| command.name() == habit.command);
        let command = command.unwrap_or_else(|| panic!("there is no command {}", habit.command));
        let plain = |name: &str| name.replace(['|', '.', '-'], "_");
        let (class, name, pipeline) = match (command.family(), habit.method.split_once('.')) {
            (Family::Extension(family), Some((prefix, name))) => {
                let class = &mut groups.entry(prefix).or_insert((family, String::new())).1;
                (class, format!("{prefix}.{}", plain(name)), "Pipeline")
            }
            _ => (&mut rest, plain(&habit.method), "Self"),
        };
        *class += &method::describe(&name, command, habit).source(form, pipeline);
    }

    let (base, group_base, argument) = match is_queued {
        true => ("Commands", "Generic[Pipeline]", "Self"),
        false => ("Commands[S]", "Runner[S]", "S"),
    };
    let (mut classes, mut accessors) = (String::new(), format!("\n\nclass AllCommands({base}):"));
    for (prefix, (family, methods)) in groups {
        let (category, title, upper) = (family.acl_category, family.title, prefix.to_uppercase());
        let class = format!("{}{}Commands", category[1..2].to_uppercase(), &category[2..]);
        classes += &format!("\n\nclass {class}({group_base}):{methods}");
        let (parameter, setting) = match prefix {
            "ft" => (", index_name: Key = \"idx\"", "\n        commands._index = index_name"),
            _ => ("", ""),
        };
        accessors += &format!(
            "\n    def {prefix}(self{parameter}) -> {class}[{argument}]:\
             \n        \"\"\"{title}: returns an object with a method for each {upper} command.\"\"\"\n"
        );
        if form == Form::Plain {
            accessors += &format!(
                "        commands: {class}[S] = {class}()\
                 \n        commands._run = self._run{setting}\
                 \n        return commands\n"
            );
        }
    }
    [header(form), classes, rest, accessors].concat()
}

fn with_subcommands(command: &Command) -> impl Iterator<Item = &Command> {
    [command].into_iter().chain(command.subcommands())
}

/// The families are named one by one, so that a new one for running servers adds no method.
fn is_data(command: &Command) -> bool {
    use Family::*;
    let family = command.family();
    let is_of_a_type = matches!(
        family,
        String | List | Hash | Set | SortedSet | Stream | Bitmap | HyperLogLog | Geo | Extension(_)
    );
    (is_of_a_type || matches!(family, Throttle | Generic | PubSub | Transactions | Scripting))
        && !command.name().ends_with("|help")
}
