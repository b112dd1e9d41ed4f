//! Storing values.

use std::borrow::Cow;

use ruddle_json::{Change, Document, Kind, MAX_DEPTH, Path, Precision, Seed, Value};

use super::arguments::{self, PathText, text, wrong_arity};
use super::finding::{Finder, check_copies};
use super::routes::{self, Route};
use super::{TOO_DEEP, announce, edit, other_type, writer};
use crate::commands::args::Keyword;
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::ext::json::bson;
use crate::ext::json::value::DocumentMut;

pub const ROWS: &[Row<Handler>] = &[
    writer("json.set", -4, DENY_OOM)
        .syntax("key path value [NX|XX] [FPHA (FP16|BF16|FP32|FP64)]")
        .summary("Stores a value at a path, or as a whole document.")
        .run(set),
    command("json.mset", -4, WRITE | DENY_OOM)
        .syntax("(key path value)...")
        .summary("Stores several values, all or none.")
        .keys(1, -1, 3, RW | UPDATE)
        .run(mset),
    writer("json.merge", -4, DENY_OOM)
        .syntax("key path value")
        .summary("Applies a merge patch to the values at a path. A null removes a member.")
        .run(merge),
];

const NOT_AT_ROOT: Error = Error::fixed("ERR new objects must be created at the root");

#[derive(Clone, Copy, Default, PartialEq)]
enum Condition {
    #[default]
    Always,
    IfMissing,
    IfPresent,
}

#[derive(Default)]
struct Options {
    condition: Condition,
    precision: Option<Precision>,
    is_bson: bool,
}

impl Options {
    #[inline]
    fn parse(args: Args, is_set: bool) -> Outcome<Self> {
        let (mut options, mut words) = (Self::default(), args[4..].iter());
        while let Some(word) = words.next() {
            let mut value = || words.next().ok_or_else(|| wrong_arity(args));
            let is_free = is_set && options.condition == Condition::Always;
            match &*Keyword::new(word) {
                "NX" if is_free => options.condition = Condition::IfMissing,
                "XX" if is_free => options.condition = Condition::IfPresent,
                "FPHA" if is_set => {
                    options.precision = Some(match &*Keyword::new(value()?) {
                        "FP16" => Precision::Half,
                        "BF16" => Precision::Brain,
                        "FP32" => Precision::Single,
                        "FP64" => Precision::Double,
                        _ => return Err(Error::fixed("ERR invalid FPHA type")),
                    });
                }
                "FORMAT" => match *value()? {
                    format @ (b"JSON" | b"STRING" | b"BSON") => options.is_bson = format == b"BSON",
                    _ => return Err(Error::fixed("ERR wrong format")),
                },
                _ => return Err(Error::SYNTAX),
            }
        }
        Ok(options)
    }

    #[inline]
    fn value(&self, argument: &[u8], seed: Seed) -> Outcome<Document> {
        let converted;
        let json = if self.is_bson {
            let refusal = Error::fixed("ERR the BSON is malformed, or has a type that JSON lacks");
            converted = bson::first_field(argument, seed).ok_or(refusal)?.value().to_string();
            converted.as_bytes()
        } else {
            argument
        };
        let Some(precision) = self.precision else { return arguments::value(json, seed) };
        Document::parse_rounded(text(json)?, precision, seed)
            .map_err(|it| Error::new(it.to_string()))
    }
}

/// Where a value is to go.
#[derive(Default)]
struct Places {
    locations: Vec<Vec<usize>>,
    /// With this they are objects, which get a member of that name.
    new_name: Option<Vec<u8>>,
}

impl Places {
    /// Of matches within each other, only the outermost count unless `takes_all`.
    #[inline]
    fn find(
        document: &DocumentMut,
        path: &Path,
        when: Condition,
        takes_all: bool,
    ) -> Outcome<Self> {
        let mut finder = Finder::for_write(document);
        let found = finder.locate(path)?;
        let count = found.values().len();
        if count > 0 && when != Condition::IfMissing {
            let locations = if count == 1 || takes_all {
                (0..count).map(|index| found.location(index).to_vec()).collect()
            } else {
                let outermost = routes::outermost(finder.root, &found, &|_| true);
                outermost.iter().map(|&(_, index)| found.location(index).to_vec()).collect()
            };
            return Ok(Self { locations, new_name: None });
        } else if when == Condition::IfPresent {
            return Ok(Self::default());
        } else if !path.is_singular() {
            return Err(Error::fixed("Err wrong static path"));
        } else if count > 0 {
            return Ok(Self::default());
        }
        let name = path.last_name().ok_or(Error::fixed("ERR array index out of range"))?;
        let parent = finder.locate_parents(path)?;
        let is_object = parent.values().first().is_some_and(|it| it.kind() == Kind::Object);
        let locations = is_object.then(|| parent.location(0).to_vec()).into_iter().collect();
        Ok(Self { locations, new_name: Some(name.to_vec()) })
    }

    /// Refuses too many copies of a value, and says whether it is shallow enough for every place.
    #[inline]
    fn admit(&self, document: &DocumentMut, value: Value) -> Outcome<bool> {
        check_copies(document, self.locations.len(), value.bytes())?;
        let depth = value.depth() + usize::from(self.new_name.is_some());
        Ok(self.locations.iter().all(|location| location.len() + depth <= MAX_DEPTH))
    }

    /// The same places, by name, in a document that has been changed since they were found in `old`.
    fn follow(mut self, old: Value, new: Value) -> Self {
        let is_suitable = |value: Value| self.new_name.is_none() || value.kind() == Kind::Object;
        let found = self.locations.iter().filter_map(|at| Route::new(old, at).follow(new));
        self.locations = found.filter(|(_, it)| is_suitable(*it)).map(|(at, _)| at).collect();
        let taken = |name: &Vec<u8>| new.at(self.locations.first()?)?.member(name);
        if let Some((position, _)) = self.new_name.as_ref().and_then(taken) {
            self.locations[0].push(position);
            self.new_name = None;
        }
        self
    }

    /// Says whether there were any.
    #[inline]
    fn fill(&self, document: &mut DocumentMut, value: &Document) -> bool {
        let change = match &self.new_name {
            Some(name) => Change::AddMember(name, value.value()),
            None => Change::Replace(Cow::Borrowed(value)),
        };
        if !self.locations.is_empty() {
            document.edit(|root, seed| {
                self.locations.iter().for_each(|location| root.apply(location, &change, seed));
            });
        }
        !self.locations.is_empty()
    }
}

#[inline]
fn open<'a>(cx: &'a mut Context, key: &[u8]) -> Outcome<DocumentMut<'a>> {
    cx.db.edit_or_create(key).map_err(other_type)
}

fn acknowledge(cx: &mut Context, is_stored: bool, event: &'static str, key: &[u8]) -> Outcome {
    if is_stored {
        announce(&mut cx.db, event, key);
        cx.reply.ok();
    } else {
        cx.reply.null();
    }
    Ok(())
}

fn set(cx: &mut Context, args: Args) -> Outcome {
    let (path, options) = (PathText::new(args[2])?, Options::parse(args, true)?);
    let mut document = open(cx, args[1])?;
    let value = options.value(args[3], document.seed())?;
    let is_stored = match (document.entry.is_new(), options.condition) {
        (true, Condition::IfPresent) => false,
        (false, Condition::IfMissing) if path.is_root() => false,
        _ if path.is_root() => {
            document.replace(value);
            true
        }
        (true, _) => return Err(NOT_AT_ROOT),
        (false, condition) => {
            let places = Places::find(&document, &path.parse()?, condition, false)?;
            places.admit(&document, value.value())? && places.fill(&mut document, &value)
        }
    };
    drop(document);
    acknowledge(cx, is_stored, "json.set", args[1])
}

/// Every path is followed in its document as that was before the command.
fn mset(cx: &mut Context, args: Args) -> Outcome {
    let (seed, mut writes) = (Seed(cx.db.seed()), Vec::with_capacity(args.len() / 3));
    for triple in args[1..].chunks(3) {
        let word = |at: usize| triple.get(at).ok_or_else(|| wrong_arity(args));
        let (document, path) = (edit(&mut cx.db, triple[0])?, PathText::new(word(1)?)?);
        if path.is_root() {
            writes.push((triple[0], arguments::value(word(2)?, seed)?, None));
            continue;
        }
        let document = document.ok_or(NOT_AT_ROOT)?;
        let places = Places::find(&document, &path.parse()?, Condition::Always, false)?;
        let value = arguments::value(word(2)?, seed)?;
        if !places.admit(&document, value.value())? {
            return Err(TOO_DEEP);
        }
        writes.push((triple[0], value, Some(Box::new((places, Document::from(document.root()))))));
    }
    for (key, value, within) in writes {
        let mut document = open(cx, key)?;
        if let Some((places, old)) = within.map(|within| *within) {
            let places = places.follow(old.value(), document.root());
            // While it is held, a write would have to copy what it touches.
            drop(old);
            if !places.fill(&mut document, &value) {
                continue;
            }
        } else {
            document.replace(value);
        }
        drop(document);
        announce(&mut cx.db, "json.mset", key);
    }
    cx.reply.ok();
    Ok(())
}

/// What is new is stored as it is given, with its nulls.
fn merge(cx: &mut Context, args: Args) -> Outcome {
    let (path, options) = (PathText::new(args[2])?, Options::parse(args, false)?);
    let mut document = open(cx, args[1])?;
    let patch = options.value(args[3], document.seed())?;
    let is_stored = match document.entry.is_new() {
        true if path.is_root() => {
            document.replace(patch);
            true
        }
        true => return Err(NOT_AT_ROOT),
        false => merge_at(&mut document, &path.parse()?, &patch)?,
    };
    drop(document);
    acknowledge(cx, is_stored, "json.merge", args[1])
}

fn merge_at(document: &mut DocumentMut, path: &Path, patch: &Document) -> Outcome<bool> {
    let places = Places::find(document, path, Condition::Always, true)?;
    match (places.admit(document, patch.value())?, &places.new_name, &places.locations[..]) {
        (false, Some(_), _) => return Err(TOO_DEEP),
        (false, None, _) => return Ok(false),
        (true, Some(_), _) => return Ok(places.fill(document, patch)),
        (true, None, [location]) => {
            document.edit(|root, seed| root.merge(location, patch.value(), seed))
        }
        // One merge may move or remove the place of another.
        (true, None, locations) => document.edit(|root, seed| {
            let old = root.clone();
            for route in locations.iter().map(|location| Route::new(old.value(), location)) {
                if let Some((location, _)) = route.follow(root.value()) {
                    root.merge(&location, patch.value(), seed);
                }
            }
        }),
    }
    Ok(true)
}
