//! Imports point down: no module of the crate names one that is built on it, or one beside it.

#![allow(clippy::disallowed_methods, reason = "it reads the crate's source")]

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

/// From the top. docs/architecture.md says what each is for.
const LEVELS: &[&[&str]] = &[
    &["lib"],
    &["sharing"],
    &["cli", "session"],
    &["links"],
    &["admin"],
    &["acl", "ext", "scripting", "storage"],
    &["engine"],
    &["commands"],
    &["formats"],
    &["keyspace"],
    &["config", "resp", "types"],
    &["text"],
];

struct Source {
    path: String,
    /// The top-level module that it is in.
    module: String,
    text: String,
    /// Without comments and tests.
    code: String,
}

fn level_of(module: &str) -> Option<usize> {
    LEVELS.iter().position(|modules| modules.contains(&module))
}

fn may_name(user: &str, used: &str) -> bool {
    // What is no module is an item of the crate's root.
    user == used || user == "lib" || level_of(used) > level_of(user)
}

fn read_sources(root: &Path, folder: &Path, sources: &mut Vec<Source>) {
    for entry in fs::read_dir(folder).unwrap() {
        let file = entry.unwrap().path();
        let path = file.strip_prefix(root).unwrap().to_str().unwrap().replace('\\', "/");
        if path.ends_with("tests") || path.ends_with("tests.rs") {
            continue;
        } else if file.is_dir() {
            read_sources(root, &file, sources);
        } else if path.ends_with(".rs") {
            let text = fs::read_to_string(&file).unwrap();
            let lines = text.lines().take_while(|line| *line != "mod tests {");
            let code = lines.map(str::trim).filter(|line| !line.starts_with("//")).collect();
            let module = name_at(&path).to_owned();
            assert!(level_of(&module).is_some(), "{module} needs a place in LEVELS");
            sources.push(Source { path, module, text, code });
        }
    }
}

fn sources() -> Vec<Source> {
    let (root, mut sources) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), Vec::new());
    read_sources(&root, &root, &mut sources);
    sources
}

fn name_at(text: &str) -> &str {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap()
}

fn names_after<'a>(code: &'a str, prefix: &'a str) -> impl Iterator<Item = &'a str> {
    code.split(prefix).skip(1).map(name_at)
}

#[test]
fn imports_point_down() {
    let mut faults = Vec::new();
    for Source { path, module, code, .. } in sources() {
        let depth = path.matches('/').count() + usize::from(!path.ends_with("mod.rs"));
        let to_root = "super::".repeat(depth);
        for used in names_after(&code, "crate::").chain(names_after(&code, &to_root)) {
            if !may_name(&module, used) {
                faults.push(format!("{path} names crate::{used}"));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

/// A part may give the engine methods, which a lower module could call with no import.
#[test]
fn calls_of_the_engines_methods_point_down() {
    let (sources, mut homes) = (sources(), BTreeMap::<_, Vec<_>>::new());
    for source in &sources {
        for name in names_after(&source.code, "fn ") {
            homes.entry(name).or_default().push(source.module.as_str());
        }
    }
    let mut faults = Vec::new();
    for Source { path, module, code, .. } in &sources {
        for name in names_after(code, "self.").chain(names_after(code, "engine.")) {
            let is_called = code.contains(&format!(".{name}("));
            let homes = homes.get(name).filter(|_| is_called && code.contains("Engine"));
            if homes.is_some_and(|homes| !homes.iter().any(|home| may_name(module, home))) {
                faults.push(format!("{path} calls {name}, of {:?}", homes.unwrap()));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

/// Comments count too: one that names a type is a sign of code that serves only that type.
#[test]
fn only_the_lists_of_parts_name_an_extension() {
    let sources = sources();
    let folders = sources.iter().filter_map(|source| source.path.strip_prefix("ext/"));
    let names: Vec<_> = folders.filter_map(|path| path.strip_suffix("/mod.rs")).collect();
    assert!(names.contains(&"bloom"));
    for name in names.into_iter().filter(|name| !name.contains('/')) {
        // Other code may well speak of JSON or of a vector, but not of the module or the feature.
        let words = match name {
            "bloom" => vec![name.to_owned()],
            _ => vec![format!("ext::{name}"), format!("feature = \"{name}\"")],
        };
        let mut naming: Vec<_> = (sources.iter())
            .filter(|source| !source.path.starts_with(&format!("ext/{name}/")))
            .filter(|source| words.iter().any(|word| source.text.to_lowercase().contains(word)))
            .map(|source| source.path.as_str())
            .collect();
        naming.sort();
        assert_eq!(naming, ["ext/mod.rs", "lib.rs"], "{name}");
    }
}
