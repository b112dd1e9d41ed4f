//! The manual's references of commands and settings.

use std::fmt::Write;

use ruddle_core::{Command, Family, commands, settings_manual};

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

pub fn commands_page() -> String {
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

/// Keeps the prose that `old` opens with.
pub fn settings_page(old: &str) -> String {
    const LAST_WORDS: &str = "from the table of settings.\n";
    let (prose, _) = old.split_once(LAST_WORDS).expect("the prose ends with its last words");
    format!("{prose}{LAST_WORDS}{}", settings_manual())
}
