//! Changing numbers, booleans and strings where they are.

use ruddle_json::{Change, Entry, Kind, Number, Precision, Seed, Value};

use super::arguments::{PathText, operand, text};
use super::editing::{Answer, Edit, Place};
use super::replies::write_number;
use super::{NO_STRING, writer};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::text::parse_int;

pub const ROWS: &[Row<Handler>] = &[
    arithmetic(SUM.name)
        .summary("Adds to each number at a path.")
        .run(|cx, args| calculate(cx, args, &SUM)),
    arithmetic(PRODUCT.name)
        .summary("Multiplies each number at a path.")
        .run(|cx, args| calculate(cx, args, &PRODUCT)),
    arithmetic(POWER.name)
        .summary("Raises each number at a path to a power.")
        .run(|cx, args| calculate(cx, args, &POWER)),
    writer("json.toggle", 3, 0)
        .syntax("key path")
        .summary("Flips each boolean at a path.")
        .run(toggle),
    writer("json.strappend", -3, DENY_OOM)
        .syntax("key [path] value")
        .summary("Appends a JSON string to each string at a path.")
        .run(strappend),
];

const fn arithmetic(name: &'static str) -> Spec {
    writer(name, 4, 0).syntax("key path number:float")
}

struct Operation {
    name: &'static str,
    on_integers: fn(i128, i128) -> Option<i128>,
    on_floats: fn(f64, f64) -> f64,
}

const SUM: Operation =
    Operation { name: "json.numincrby", on_integers: i128::checked_add, on_floats: |a, b| a + b };
const PRODUCT: Operation =
    Operation { name: "json.nummultby", on_integers: i128::checked_mul, on_floats: |a, b| a * b };
const POWER: Operation = Operation {
    name: "json.numpowby",
    on_integers: |base, exponent| base.checked_pow(exponent.try_into().ok()?),
    on_floats: libm::pow,
};

impl Operation {
    /// Two integers give an integer, but only an array's elements count as such beyond `i64`. A narrow
    /// float stays as narrow if the result is in its range.
    fn apply(&self, old: Number, by: Number, place: Place) -> Outcome<Number> {
        const OVERFLOW: Error = Error::fixed("ERR numeric overflow");
        let integer = |number| match number {
            Number::Int(value) => Some(i128::from(value)),
            Number::Unsigned(value) => place.array().map(|_| value.into()),
            Number::Float(..) => None,
        };
        if let (Some(old), Some(by)) = (integer(old), integer(by)) {
            let exact = (self.on_integers)(old, by).ok_or(OVERFLOW)?;
            let unsigned = || place.array().and(exact.try_into().ok()).map(Number::Unsigned);
            return exact.try_into().ok().map(Number::Int).or_else(unsigned).ok_or(OVERFLOW);
        }
        let precision = if let Number::Float(_, own) = old { own } else { Precision::Double };
        let exact = (self.on_floats)(old.as_f64(), by.as_f64());
        let result =
            Number::rounded(exact, precision).or(Number::rounded(exact, Precision::Double));
        let is_float = |it: Entry| matches!(it.value.as_number(), Some(Number::Float(..)));
        result.map(Number::widened).ok_or_else(|| match place.array() {
            Some(array) if array.entries().all(is_float) => OVERFLOW,
            _ => Error::fixed("ERR result is not a number"),
        })
    }
}

fn calculate(cx: &mut Context, args: Args, operation: &Operation) -> Outcome {
    let path = PathText::new(args[2])?;
    // What is wrong with it is said only once there is a number to change.
    let by = match parse_int(args[3]) {
        Some(integer) => Ok(Number::Int(integer)),
        None => operand(text(args[3])?, Seed(cx.db.seed()))
            .and_then(|by| by.value().as_number().ok_or(Error::fixed("bad input number"))),
    };
    let plan = &|old: Value, place: Place| {
        let new = operation.apply(old.as_number().expect("it is a number"), by.clone()?, place)?;
        Ok((Some(Change::replace(new)), Answer::Number(new)))
    };
    let edit = Edit { name: operation.name, kind: Kind::Number, moves_elements: false, plan };
    let answers = edit.run(cx, args[1], path)?;
    let number = |answer: &Answer| if let Answer::Number(it) = *answer { Some(it) } else { None };

    if cx.reply.is_resp3() {
        cx.reply.array(answers.all.len());
        for answer in &answers.all {
            match number(answer) {
                Some(number) => write_number(cx.reply, number),
                None => cx.reply.null(),
            }
        }
        return Ok(());
    }
    let mut text = Vec::with_capacity(32);
    if path.is_legacy() {
        let missing = Error::fixed("ERR Path does not exist or does not contains a number");
        answers.last().and_then(number).ok_or(missing)?.print(&mut text);
    } else {
        text.push(b'[');
        for answer in &answers.all {
            text.extend((text.len() > 1).then_some(b','));
            match number(answer) {
                Some(number) => number.print(&mut text),
                None => text.extend_from_slice(b"null"),
            }
        }
        text.push(b']');
    }
    cx.reply.bulk(text);
    Ok(())
}

fn toggle(cx: &mut Context, args: Args) -> Outcome {
    let path = PathText::new(args[2])?;
    let plan = &|old: Value, _: Place| {
        let new = old.as_bool() == Some(false);
        Ok((Some(Change::replace(new)), Answer::Bool(new)))
    };
    let edit = Edit { name: "json.toggle", kind: Kind::Bool, moves_elements: false, plan };
    let answers = edit.run(cx, args[1], path)?;
    if path.is_legacy() {
        let last = answers.last().ok_or(Error::fixed("ERR Path does not exist or not a bool"))?;
        cx.reply.bulk(if let Answer::Bool(true) = last { "true" } else { "false" });
        return Ok(());
    }
    cx.reply.array(answers.all.len());
    for answer in answers.all {
        if let Answer::Bool(new) = answer { cx.reply.flag(new) } else { cx.reply.null() }
    }
    Ok(())
}

fn strappend(cx: &mut Context, args: Args) -> Outcome {
    let (path, value) = match args.get(3) {
        Some(value) => (PathText::new(args[2])?, value),
        None => (PathText::DEFAULT, &args[2]),
    };
    let value = operand(text(value)?, Seed(cx.db.seed()));
    let suffix = value.as_ref().map_err(Error::clone);
    let suffix = suffix.and_then(|value| value.value().as_text().ok_or(NO_STRING));
    let plan = &|old: Value, _: Place| {
        let suffix = suffix.as_deref().map_err(Error::clone)?;
        Ok((Some(Change::AppendText(suffix)), Answer::Length(old.len() + suffix.len())))
    };
    let edit = Edit { name: "json.strappend", kind: Kind::String, moves_elements: false, plan };
    let missing = Error::fixed("ERR Path does not exist or not a string");
    edit.run(cx, args[1], path)?.write_lengths(cx.reply, path, missing)
}
