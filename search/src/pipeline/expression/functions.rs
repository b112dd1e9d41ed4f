//! The functions that an expression can call. `case` and `exists` are instructions instead.

use std::borrow::Cow;

use super::calendar::{DAY, Moment};
use super::{BYTES_PER_STEP, time_format, with_steady_nan};
use crate::fields::Point;
use crate::pipeline::{Value, number_text};
use crate::{Code, Effort, Error, Result};

/// The most that `format` makes. Without a limit, each APPLY could multiply the last one's text.
const MAX_FORMATTED_BYTES: usize = 64 << 20;
const MAX_PIECES: usize = 1024;
const MAX_MATCHED_TERMS: f64 = 100.0;

#[derive(Debug)]
pub struct Function {
    pub name: &'static str,
    pub fewest: u16,
    pub most: u16,
    body: Body,
}

#[derive(Debug)]
enum Body {
    /// Gives NaN for what is no number.
    Math(fn(f64) -> f64),
    /// Takes seconds since 1970, and gives null for anything else.
    Date(fn(&Moment) -> i64),
    Any(fn(&Call) -> Result<Value>),
}

struct Call<'a> {
    name: &'static str,
    arguments: &'a [Value],
    effort: &'a Effort,
}

const fn math(name: &'static str, body: fn(f64) -> f64) -> Function {
    Function { name, fewest: 1, most: 1, body: Body::Math(body) }
}

const fn date(name: &'static str, body: fn(&Moment) -> i64) -> Function {
    Function { name, fewest: 1, most: 1, body: Body::Date(body) }
}

const fn any(
    name: &'static str,
    fewest: u16,
    most: u16,
    body: fn(&Call) -> Result<Value>,
) -> Function {
    Function { name, fewest, most, body: Body::Any(body) }
}

pub static ALL: [Function; 30] = [
    math("abs", f64::abs),
    math("ceil", f64::ceil),
    math("exp", libm::exp),
    math("floor", f64::floor),
    math("log", libm::log),
    math("log2", libm::log2),
    math("sqrt", f64::sqrt),
    date("minute", |it| it.seconds - it.seconds % 60),
    date("hour", |it| it.seconds - it.seconds % 3600),
    date("day", |it| it.seconds - it.seconds % DAY),
    date("month", |it| it.seconds - it.seconds % DAY - (it.day - 1) * DAY),
    date("year", |it| it.year),
    date("monthofyear", |it| it.month - 1),
    date("dayofmonth", |it| it.day),
    date("dayofweek", Moment::weekday),
    date("dayofyear", Moment::day_of_year),
    any("timefmt", 1, 2, format_time),
    any("parsetime", 2, 2, parse_time),
    any("lower", 1, 1, |call| Ok(call.map_text(<[u8]>::to_ascii_lowercase))),
    any("upper", 1, 1, |call| Ok(call.map_text(<[u8]>::to_ascii_uppercase))),
    any("strlen", 1, 1, |call| Ok(call.text(0)?.len().into())),
    any("startswith", 2, 2, |call| Ok(call.text(0)?.starts_with(call.text(1)?).into())),
    any("contains", 2, 2, count_occurrences),
    any("substr", 3, 3, substring),
    any("format", 1, u16::MAX, format),
    any("split", 1, 3, split),
    any("to_number", 1, 1, to_number),
    any("to_str", 1, 1, |call| Ok(Value::text(to_text(&call.arguments[0])))),
    any("matched_terms", 0, 1, matched_terms),
    any("geodistance", 2, 4, distance),
];

impl Function {
    pub fn call(&self, arguments: &[Value], effort: &Effort) -> Result<Value> {
        let number = || arguments[0].to_number();
        Ok(match self.body {
            Body::Math(body) => {
                number().map_or(f64::NAN, |it| with_steady_nan(body(it), &[it])).into()
            }
            Body::Date(body) => {
                let moment = number().filter(|&it| it >= 0.0).and_then(Moment::at);
                moment.map_or(Value::Null, |it| (body(&it) as f64).into())
            }
            Body::Any(body) => {
                effort.spend(arguments.iter().map(Value::bytes).sum::<usize>() / 8)?;
                body(&Call { name: self.name, arguments, effort })?
            }
        })
    }
}

impl Call<'_> {
    fn text(&self, at: usize) -> Result<&[u8]> {
        self.arguments[at].as_text().ok_or_else(|| self.wrong_type(at, "STRING(v, 0)"))
    }

    fn text_or(&self, at: usize, default: &'static str) -> Result<&[u8]> {
        if at < self.arguments.len() { self.text(at) } else { Ok(default.as_bytes()) }
    }

    fn integer(&self, at: usize) -> Result<i64> {
        match self.arguments[at].plain() {
            Value::Number(number) => Ok((*number as i32).into()),
            _ => Err(self.wrong_type(at, "TYPE(v, RSValueType_Number)")),
        }
    }

    fn map_text(&self, map: fn(&[u8]) -> Vec<u8>) -> Value {
        self.arguments[0].as_text().map_or(Value::Null, |text| Value::text(map(text)))
    }

    fn wrong_type(&self, at: usize, check: &str) -> Error {
        let kind = match self.arguments[at].plain() {
            Value::Number(_) => 1,
            Value::Text(_) => 2,
            Value::Null => 3,
            Value::List(_) => 5,
            Value::Map(_) | Value::Selection(_) => 8,
        };
        let place = format!("argument {at} in function '{}'", self.name);
        let message =
            format!("Invalid type ({kind}) for {place}. VALIDATE_ARG__{check} was false.");
        Error::new(Code::ParseArgs, message)
    }
}

/// What is neither a text nor a number gives an empty one.
pub fn to_text(value: &Value) -> Cow<'_, [u8]> {
    match value.plain() {
        Value::Number(number) => number_text(*number).into(),
        other => other.as_text().unwrap_or_default().into(),
    }
}

fn to_number(call: &Call) -> Result<Value> {
    let value = &call.arguments[0];
    value.to_number().map(Value::from).ok_or_else(|| {
        let text = value.as_text().unwrap_or(b"(null)");
        Error::quoting(Code::ParseArgs, "to_number: cannot convert string '", text, "'")
    })
}

fn format_time(call: &Call) -> Result<Value> {
    let pattern = call.text_or(1, "%FT%TZ")?;
    let moment = call.arguments[0].to_number().and_then(Moment::at);
    call.effort.spend(4 * pattern.len())?;
    Ok(moment.and_then(|it| time_format::write(&it, pattern)).map_or(Value::Null, Value::text))
}

fn parse_time(call: &Call) -> Result<Value> {
    let (text, pattern) = (call.text(0)?, call.text(1)?);
    call.effort.spend(pattern.len())?;
    Ok(time_format::read(text, pattern).map_or(Value::Null, |it| (it as f64).into()))
}

/// Those that overlap count too.
fn count_occurrences(call: &Call) -> Result<Value> {
    let (mut rest, wanted) = (call.text(0)?, call.text(1)?);
    if wanted.is_empty() {
        return Ok((rest.len() + 1).into());
    }
    let (finder, mut count) = (memchr::memmem::Finder::new(wanted), 0);
    while let Some(at) = finder.find(rest) {
        call.effort.spend(1 + wanted.len() / BYTES_PER_STEP)?;
        (rest, count) = (&rest[at + 1..], count + 1_usize);
    }
    Ok(count.into())
}

/// A negative start or length counts from the end. A start outside the text gives nothing.
fn substring(call: &Call) -> Result<Value> {
    let (start, len) = (call.integer(1)?, call.integer(2)?);
    let not_text = Error::fixed(Code::ParseArgs, "Invalid type for substr. Expected string");
    let text = call.arguments[0].as_text().ok_or(not_text)?;
    let counted = |text: &[u8], at: i64| if at < 0 { text.len() as i64 + at } else { at };
    let start = usize::try_from(counted(text, start)).ok();
    let rest = start.and_then(|start| text.get(start..)).unwrap_or_default();
    Ok(Value::text(&rest[..counted(rest, len).clamp(0, rest.len() as i64) as usize]))
}

fn format(call: &Call) -> Result<Value> {
    let refusal = |message| Error::fixed(Code::ParseArgs, message);
    let (mut rest, mut values, mut text) = (call.text(0)?, call.arguments[1..].iter(), Vec::new());
    while let Some(at) = memchr::memchr(b'%', rest) {
        text.extend(&rest[..at]);
        match *rest.get(at + 1).ok_or(refusal("Bad format string!"))? {
            b'%' => text.push(b'%'),
            kind => match values.next().ok_or(refusal("Not enough arguments for format"))? {
                _ if kind != b's' => return Err(refusal("Unknown format specifier passed")),
                value if value.is_null() => text.extend(b"(null)"),
                value => text.extend(&*to_text(value)),
            },
        }
        if text.len() > MAX_FORMATTED_BYTES {
            return Err(Error::fixed(Code::Limit, "The result of format is longer than 64 MB"));
        }
        rest = &rest[at + 2..];
    }
    text.extend(rest);
    Ok(Value::text(text))
}

fn split(call: &Call) -> Result<Value> {
    let set_of = |bytes: &[u8]| {
        let mut set = [false; 256];
        bytes.iter().for_each(|&byte| set[usize::from(byte)] = true);
        move |byte: &u8| set[usize::from(*byte)]
    };
    let text = call.text(0)?;
    let (is_separator, is_padding) = (set_of(call.text_or(1, ",")?), set_of(call.text_or(2, " ")?));
    let pieces = text.split(is_separator).filter_map(|piece| {
        let first = piece.iter().position(|byte| !is_padding(byte))?;
        Some(Value::text(&piece[first..=piece.iter().rposition(|byte| !is_padding(byte))?]))
    });
    let pieces: Value = pieces.take(MAX_PIECES + 1).collect();
    call.effort.spend(4 * pieces.items().len())?;
    if pieces.items().len() > MAX_PIECES {
        return Err(Error::new(Code::Limit, format!("split makes more than {MAX_PIECES} pieces")));
    }
    Ok(pieces)
}

/// The row's terms come as a last argument.
fn matched_terms(call: &Call) -> Result<Value> {
    let asked = call.arguments[0].to_number().filter(|it| (1.0..=MAX_MATCHED_TERMS).contains(it));
    Ok(match call.arguments.last() {
        Some(Value::List(terms)) if !terms.is_empty() => {
            terms.iter().take(asked.unwrap_or(MAX_MATCHED_TERMS) as usize).cloned().collect()
        }
        _ => Value::Null,
    })
}

/// In meters, to the centimeter. Each place is one value or two numbers.
fn distance(call: &Call) -> Result<Value> {
    let pair = |longitude: &Value, latitude: &Value| {
        let both = longitude.to_number().zip(latitude.to_number());
        Ok(both.map(|(longitude, latitude)| Point { longitude, latitude }))
    };
    let place = |value: &Value| match value.plain() {
        Value::Text(text) => Point::parse_anywhere(text).map(Some),
        // The sort key of a GEO field.
        Value::Number(geohash) => Ok(Some(Point::from_geohash(*geohash))),
        _ => Ok(None),
    };
    let (one, other) = match call.arguments {
        [one, other] => (place(one), place(other)),
        [east, north, other] if is_degrees(east) => (pair(east, north), place(other)),
        [one, east, north] => (place(one), pair(east, north)),
        all => (pair(&all[0], &all[1]), pair(&all[2], &all[3])),
    };
    let meters = one?.zip(other?).map_or(f64::NAN, |(one, other)| one.meters_to(other));
    Ok(((meters * 100.0).round() / 100.0).into())
}

fn is_degrees(value: &Value) -> bool {
    value.to_number().is_some_and(|number| number.abs() <= 360.0)
}
