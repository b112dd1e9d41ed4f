//! Keeps the manual in step with the tables of commands and settings. `make docs` rewrites it.

#![allow(clippy::disallowed_methods, reason = "this test is about a file")]

#[path = "reference/typescript.rs"]
mod typescript;

use std::fmt::Write;

use ruddle_core::{Command, Family, commands, settings_manual};

const DOCS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs");

const INTRODUCTION: &str = "\
# Commands

`make docs` writes this page from the command table. Replies and errors are those of Redis 8.8,
apart from the differences in [compatibility.md](compatibility.md). `[a]` is optional, `a|b` is a
choice, and `a...` repeats.
";

/// The families of the classic types, with their titles. The extensions follow them.
const TYPES: &[(Family, &str)] = &[
    (Family::String, "Strings"),
    (Family::List, "Lists"),
    (Family::Hash, "Hashes"),
    (Family::Set, "Sets"),
    (Family::SortedSet, "Sorted sets"),
    (Family::Stream, "Streams"),
    (Family::Bitmap, "Bitmaps"),
    (Family::HyperLogLog, "HyperLogLog"),
    (Family::Geo, "GEO"),
];
const OTHERS: &[(Family, &str)] = &[
    (Family::Throttle, "Rate limiting"),
    (Family::Generic, "Keys and databases"),
    (Family::PubSub, "Pub/sub"),
    (Family::Transactions, "Transactions"),
    (Family::Scripting, "Scripting"),
    (Family::Connection, "Connections"),
    (Family::Server, "Server"),
    (Family::Cluster, "Cluster"),
];

/// What a family is sorted by, and its title.
fn place(family: Family) -> (usize, &'static str) {
    if let Family::Extension(extension) = family {
        return (2 * TYPES.len() - 1, extension.title);
    }
    let found = TYPES.iter().chain(OTHERS).enumerate().find(|(_, (known, _))| *known == family);
    let (at, (_, title)) = found.unwrap_or_else(|| panic!("{family:?} needs a title"));
    (2 * at, title)
}

fn reference() -> String {
    let mut all: Vec<&Command> = commands().iter().flat_map(Command::runnable).collect();
    all.sort_by_key(|command| place(command.family()));
    let mut page = String::from(INTRODUCTION);
    for family in all.chunk_by(|left, right| left.family() == right.family()) {
        write!(
            page,
            "\n## {}\n\n| command | what it does |\n|---|---|\n",
            place(family[0].family()).1
        )
        .unwrap();
        for command in family {
            writeln!(page, "| `{}` | {} |", command.usage().replace('|', "\\|"), command.summary())
                .unwrap();
        }
    }
    page
}

fn keep_current(name: &str, page: &str) {
    let path = format!("{DOCS}/{name}");
    if std::env::var("UPDATE_DOCS").is_ok() {
        std::fs::write(&path, page).unwrap();
    }
    let is_current = std::fs::read_to_string(path).unwrap() == page;
    assert!(is_current, "docs/{name} is stale: run `make docs`");
}

#[test]
fn the_command_reference_is_current() {
    keep_current("commands.md", &reference());
}

#[test]
fn the_settings_reference_is_current() {
    const LAST_WORDS: &str = "from the table of settings.\n";
    let page = std::fs::read_to_string(format!("{DOCS}/configuration.md")).unwrap();
    let (prose, _) = page.split_once(LAST_WORDS).unwrap();
    keep_current("configuration.md", &format!("{prose}{LAST_WORDS}{}", settings_manual()));
}
