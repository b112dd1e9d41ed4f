//! Removing values, and emptying them.

use ruddle_json::{Change, Document, Kind, Number, Value};

use super::arguments::{PathText, wrong_arity};
use super::finding::Finder;
use super::{NO_KEY, announce, edit, routes, writer};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Handler, Outcome};
use crate::ext::json::value::DocumentMut;

pub const ROWS: &[Row<Handler>] = &[
    writer("json.del", -2, 0)
        .syntax("key [path]")
        .summary("Removes the values at a path, and the key if that empties the document.")
        .run(delete),
    writer("json.forget", -2, 0).syntax("key [path]").summary("Is JSON.DEL.").run(delete),
    writer("json.clear", -2, 0)
        .syntax("key [path]")
        .summary("Empties the arrays and objects at a path, and sets the numbers there to zero.")
        .run(clear),
];

/// Calls `change` with the location of each match that is wanted and within no other, and counts them.
fn change_outermost(
    document: &mut DocumentMut,
    path: PathText,
    is_wanted: fn(Value) -> bool,
    change: for<'a> fn(Value, &'a [usize]) -> (&'a [usize], Change<'static>),
) -> Outcome<usize> {
    let found = Finder::for_write(document).locate(&path.parse()?)?;
    match *found.values() {
        _ if !found.values().iter().any(|&value| is_wanted(value)) => Ok(0),
        [_] => {
            let location = found.location(0).to_vec();
            drop(found);
            let (location, change) = change(document.root(), &location);
            document.edit(|root, seed| root.apply(location, &change, seed));
            Ok(1)
        }
        _ => {
            let routes = routes::outermost(document.root(), &found, &is_wanted);
            let (mut draft, count) = (Document::from(document.root()), routes.len());
            for (route, _) in routes {
                let (location, _) = route.follow(draft.value()).expect("it is within no other");
                let (location, change) = change(draft.value(), &location);
                draft.apply(location, &change, document.seed());
            }
            drop(found);
            document.edit(|root, _| *root = draft);
            Ok(count)
        }
    }
}

fn removal<'a>(root: Value, location: &'a [usize]) -> (&'a [usize], Change<'static>) {
    let (&position, outer) = location.split_last().expect("the root is deleted as a key");
    match root.at(outer).map(Value::kind) {
        Some(Kind::Object) => (outer, Change::RemoveMember(position)),
        _ => (outer, Change::RemoveElements(position..position + 1)),
    }
}

fn delete(cx: &mut Context, args: Args) -> Outcome {
    let path = PathText::optional(args.get(2))?;
    let (count, is_spent) = match edit(&mut cx.db, args[1])? {
        None => (0, false),
        Some(_) if path.is_root() => (1, true),
        Some(mut document) => {
            (change_outermost(&mut document, path, |_| true, removal)?, document.root().is_empty())
        }
    };
    if count > 0 {
        if is_spent {
            cx.db.discard(args[1]);
        }
        announce(&mut cx.db, "json.del", args[1]);
    }
    cx.reply.count(count);
    Ok(())
}

fn clear(cx: &mut Context, args: Args) -> Outcome {
    if args.len() > 3 {
        return Err(wrong_arity(args));
    }
    let path = PathText::optional(args.get(2))?;
    let has_content = |value: Value| match value.as_number() {
        Some(number) => number.as_f64() != 0.0,
        None => value.is_container() && !value.is_empty(),
    };
    let mut document = edit(&mut cx.db, args[1])?.ok_or(NO_KEY)?;
    let count = change_outermost(&mut document, path, has_content, |root, location| {
        let empty = match root.at(location).map(Value::kind) {
            Some(Kind::Array) => Document::empty_array(),
            Some(Kind::Object) => Document::empty_object(),
            _ => Number::Int(0).into(),
        };
        (location, Change::replace(empty))
    })?;
    drop(document);
    if count > 0 {
        announce(&mut cx.db, "json.clear", args[1]);
    }
    cx.reply.count(count);
    Ok(())
}
