//! Writes the files that follow from the tables of commands and settings. `make docs` runs it.

mod manual;
mod python;
mod typescript;
mod typescript_options;

use std::path::{Path, PathBuf};
use std::{fs, io};

use python::Form;

/// Gives what a file should hold, from what it does hold.
type Generate = fn(&str) -> String;

/// By their paths from the repository's root.
const FILES: &[(&str, Generate)] = &[
    ("docs/commands.md", |_| manual::commands_page()),
    ("docs/configuration.md", manual::settings_page),
    ("bindings-python/python/ruddle/_commands.py", |_| python::module(Form::Plain)),
    ("bindings-python/python/ruddle/_awaited_commands.pyi", |_| python::module(Form::Awaited)),
    ("bindings-python/python/ruddle/_queued_commands.pyi", |_| python::module(Form::Queued)),
    ("bindings-wasm/js/commands/table.ts", |_| typescript::table()),
    ("bindings-wasm/js/settings.ts", |_| typescript_options::interface()),
];

fn locate(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(name)
}

/// The files that are not what they should be, each with its new text.
fn stale_files() -> io::Result<Vec<(&'static str, String)>> {
    let mut stale = Vec::new();
    for &(name, generate) in FILES {
        let old = fs::read_to_string(locate(name))
            .map_err(|error| io::Error::new(error.kind(), format!("{name}: {error}")))?;
        let new = generate(&old);
        if new != old {
            stale.push((name, new));
        }
    }
    Ok(stale)
}

fn main() -> io::Result<()> {
    for (name, text) in stale_files()? {
        fs::write(locate(name), text)?;
        println!("wrote {name}");
    }
    Ok(())
}

#[test]
fn the_generated_files_are_current() {
    let stale: Vec<_> = stale_files().unwrap().into_iter().map(|(name, _)| name).collect();
    assert!(stale.is_empty(), "run `make docs` to rewrite {stale:?}");
}
