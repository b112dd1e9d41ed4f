//! Writes `ruddle/_commands.py`, the typed methods, from the command table and `habits.txt`.

mod habits;
mod method;
mod parameter;
mod slots;

use std::collections::BTreeMap;

use ruddle_core::{Command, ExtensionFamily, Family, commands};

use habits::Habit;

const HEADER: &str = r#""""The typed methods. `make docs` writes this file: edit tools/generator/habits.txt instead."""

# ruff: noqa: E501
# fmt: off
from __future__ import annotations

import builtins
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from enum import Enum
from typing import Any

from ruddle import _replies as r
from ruddle import _words as w
from ruddle._types import Duration, Fields, Key, Moment, Runner, S, Value, Weighted
"#;

pub fn module() -> String {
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
    let mut groups = BTreeMap::<&str, (&ExtensionFamily, String)>::new();
    let mut rest = String::from("\n\nclass Commands(Runner[S]):");
    for habit in &habits {
        let command = all.iter().find(|command| command.name() == habit.command);
        let command = command.unwrap_or_else(|| panic!("there is no command {}", habit.command));
        let (class, name) = match (command.family(), habit.method.split_once('.')) {
            (Family::Extension(family), Some((prefix, name))) => {
                (&mut groups.entry(prefix).or_insert((family, String::new())).1, name)
            }
            _ => (&mut rest, &*habit.method),
        };
        *class += &method::source(&name.replace(['|', '.', '-'], "_"), command, habit);
    }

    let mut classes = String::new();
    let mut accessors = String::from("\n\nclass AllCommands(Commands[S]):");
    for (prefix, (family, methods)) in groups {
        let (category, title, upper) = (family.acl_category, family.title, prefix.to_uppercase());
        let class = format!("{}{}Commands", category[1..2].to_uppercase(), &category[2..]);
        classes += &format!("\n\nclass {class}(Runner[S]):{methods}");
        accessors += &format!(
            "\n    def {prefix}(self) -> {class}[S]:\
             \n        \"\"\"{title}: returns an object with a method for each {upper} command.\"\"\"\
             \n        commands: {class}[S] = {class}()\
             \n        commands._run = self._run\
             \n        return commands\n"
        );
    }
    [HEADER, &classes, &rest, &accessors].concat()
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
