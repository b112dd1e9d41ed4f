//! Writes `ruddle/_commands.py`, the typed methods, from the command table and `habits.txt`.

mod habits;
mod method;
mod parameter;
mod slots;

use ruddle_core::{Command, Family, commands};

use habits::Habit;

const HEADER: &str = r#""""The typed methods. `make docs` writes this file: edit generator/habits.txt instead."""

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
    let mut habits = habits::parse(include_str!("../habits.txt"));
    for command in commands().iter().flat_map(Command::runnable).filter(|row| is_data(row)) {
        let name = command.name();
        if !habits.iter().any(|habit| habit.command == name || habit.method == name) {
            habits.push(Habit::plain(name));
        }
    }
    habits.retain(|habit| !habit.is_omitted);
    habits.sort_by(|left, right| left.method.cmp(&right.method));

    let mut bloom = String::from("\n\nclass BloomCommands(Runner[S]):");
    let mut rest = String::from("\n\nclass Commands(Runner[S]):");
    for habit in &habits {
        let command = all.iter().find(|command| command.name() == habit.command);
        let command = command.unwrap_or_else(|| panic!("there is no command {}", habit.command));
        let (class, name) = match habit.method.strip_prefix("bf.") {
            Some(name) => (&mut bloom, name),
            None => (&mut rest, &*habit.method),
        };
        *class += &method::source(&name.replace(['|', '.', '-'], "_"), command, habit);
    }
    [HEADER, &bloom, &rest].concat()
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

#[test]
fn the_typed_methods_are_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../python/ruddle/_commands.py");
    if std::env::var("UPDATE_DOCS").is_ok() {
        std::fs::write(path, module()).unwrap();
    }
    let is_current = std::fs::read_to_string(path).unwrap() == module();
    assert!(is_current, "ruddle/_commands.py is stale: run `make docs`");
}
