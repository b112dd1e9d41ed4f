//! Changing arrays where they are.

use ruddle_json::{Change, Document, Kind, Layout, MAX_DEPTH, Seed, Value};

use super::arguments::{self, PathText, integer, wrong_arity};
use super::editing::{Answer, Edit, Place};
use super::replies::{Format, ONLY_RESP3};
use super::{NO_ARRAY, TOO_DEEP, writer};
use crate::commands::args::is_keyword;
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};

pub const ROWS: &[Row<Handler>] = &[
    writer("json.arrappend", -3, DENY_OOM)
        .syntax("key path value...")
        .summary("Appends values to each array at a path.")
        .run(|cx, args| insert(cx, args, "json.arrappend", None)),
    writer("json.arrinsert", -5, DENY_OOM)
        .syntax("key path index:int value...")
        .summary("Inserts values before an index of each array at a path.")
        .run(|cx, args| insert(cx, args, "json.arrinsert", Some(integer(args[3])?))),
    writer("json.arrpop", -2, 0)
        .syntax("key [FORMAT (STRINGS|EXPAND1|EXPAND)] [path [index:int]]")
        .summary(
            "Removes an element from each array at a path, by default the last, and returns it.",
        )
        .run(pop),
    writer("json.arrtrim", 5, 0)
        .syntax("key path start:int stop:int")
        .summary("Keeps only a range of each array at a path.")
        .run(trim),
];

/// A negative index counts from the end, and one outside the array means the element at that end.
pub fn clamp_to_element(index: i64, len: usize) -> usize {
    let from_start = if index < 0 { len as i64 + index } else { index };
    from_start.min(len as i64 - 1).max(0) as usize
}

/// Appends, without an index.
fn insert(cx: &mut Context, args: Args, name: &'static str, index: Option<i64>) -> Outcome {
    let (path, seed) = (PathText::new(args[2])?, Seed(cx.db.seed()));
    let values = args[3 + usize::from(index.is_some())..].iter();
    let values = values.map(|it| arguments::value(it, seed)).collect::<Outcome<Vec<_>>>()?;
    let deepest =
        values.iter().map(|it| it.value().depth()).max().ok_or_else(|| wrong_arity(args))?;
    let plan = &|array: Value, place: Place| {
        let len = array.len() as i64;
        let position = index.map_or(len, |index| if index < 0 { len + index } else { index });
        if !(0..=len).contains(&position) {
            return Err(Error::fixed("ERR index out of bounds"));
        } else if place.depth() + 1 + deepest > MAX_DEPTH {
            return Err(TOO_DEEP);
        }
        let new_len = array.len() + values.len();
        Ok((Some(Change::Insert(position as usize, &values)), Answer::Length(new_len)))
    };
    let edit = Edit { name, kind: Kind::Array, moves_elements: index.is_some(), plan };
    edit.run(cx, args[1], path)?.write_lengths(cx.reply, path, NO_ARRAY)
}

fn pop(cx: &mut Context, args: Args) -> Outcome {
    let (format, rest) = match &args[2..] {
        [option, format, rest @ ..] if is_keyword(option, "FORMAT") => {
            let format = Format::parse(format, b"STRINGS")?;
            (cx.reply.is_resp3().then_some(format).ok_or(ONLY_RESP3)?, rest)
        }
        rest => (Format::Text, rest),
    };
    let path = PathText::optional(rest.first())?;
    // What is wrong with it is said only once there is an array to change.
    let index = rest.get(1).map_or(Ok(-1), |index| integer(index));
    if path.is_legacy() && format != Format::Text {
        return Err(Error::fixed("Legacy paths are supported only with FORMAT STRINGS"));
    }
    let plan = &|array: Value, _: Place| {
        let position = clamp_to_element(index.clone()?, array.len());
        Ok(array.entry(position).map_or((None, Answer::Nothing), |element| {
            let popped = Answer::Value(Box::new(Document::from(element.value)));
            (Some(Change::RemoveElements(position..position + 1)), popped)
        }))
    };
    let edit = Edit { name: "json.arrpop", kind: Kind::Array, moves_elements: true, plan };
    let answers = edit.run(cx, args[1], path)?;
    for answer in answers.begin_reply(cx.reply, path, NO_ARRAY)? {
        match answer {
            Answer::Value(it) => {
                format.write(cx.reply, it.value(), Layout::default(), usize::MAX)?
            }
            _ => cx.reply.null(),
        }
    }
    Ok(())
}

fn trim(cx: &mut Context, args: Args) -> Outcome {
    let (path, start, stop) = (PathText::new(args[2])?, integer(args[3])?, integer(args[4])?);
    let plan = &|array: Value, _: Place| {
        let len = array.len();
        let [first, last] = [start, stop].map(|index| clamp_to_element(index, len));
        let kept =
            if start >= len as i64 || first > last { 0..0 } else { first..len.min(last + 1) };
        Ok((Some(Change::KeepElements(kept.clone())), Answer::Length(kept.len())))
    };
    let edit = Edit { name: "json.arrtrim", kind: Kind::Array, moves_elements: true, plan };
    edit.run(cx, args[1], path)?.write_lengths(cx.reply, path, NO_ARRAY)
}
