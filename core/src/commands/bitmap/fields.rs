//! Strings as arrays of small integers.

use super::{BITS_SET, bit_offset, open};
use crate::commands::args::{Keyword, int};
use crate::commands::spec::*;
use crate::commands::{Args, Context, Error, Handler, Outcome};
use crate::config::Config;
use crate::keyspace::values::string::Str;
use crate::text::parse_int;
use crate::types::bits::Field;

pub const ROWS: &[Row<Handler>] = &[
    command("bitfield", -2, WRITE | DENY_OOM)
        .syntax(
            "key [GET encoding offset|OVERFLOW (WRAP|SAT|FAIL)|SET encoding offset value:int|\
             INCRBY encoding offset increment:int]...",
        )
        .summary("Reads, sets and adds to integers of any width at any bit offset.")
        .key(1, RW | ACCESS | UPDATE | VARIABLE_FLAGS)
        .key_finder(bitfield_key)
        .run(bitfield),
    command("bitfield_ro", -2, READONLY | FAST)
        .syntax("key [GET encoding offset]...")
        .summary("Reads integers of any width at any bit offset.")
        .key(1, RO | ACCESS)
        .run(bitfield_ro),
];

fn bitfield_key(args: Args) -> Vec<(usize, u32)> {
    let mut rest = &args[2..];
    while let [name, operands @ ..] = rest {
        rest = match (&*Keyword::new(name), operands) {
            ("GET", [_, _, rest @ ..]) | ("OVERFLOW", [_, rest @ ..]) => rest,
            _ => return vec![(1, RW | ACCESS | UPDATE)],
        };
    }
    vec![(1, RO | ACCESS)]
}

/// What becomes of a value that its field cannot hold.
#[derive(Clone, Copy)]
enum Overflow {
    Wrap,
    Saturate,
    Fail,
}

impl Overflow {
    fn parse(argument: &[u8]) -> Outcome<Self> {
        match &*Keyword::new(argument) {
            "WRAP" => Ok(Self::Wrap),
            "SAT" => Ok(Self::Saturate),
            "FAIL" => Ok(Self::Fail),
            _ => Err(Error::fixed("ERR Invalid OVERFLOW type specified")),
        }
    }

    fn fit(self, value: i128, field: Field) -> Option<i64> {
        let values = field.values();
        match self {
            Self::Wrap => Some(field.wrap(value)),
            Self::Saturate => Some(value.clamp(*values.start(), *values.end()) as i64),
            Self::Fail => values.contains(&value).then_some(value as i64),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Action {
    Get,
    Set(i64),
    Add(i64),
}

struct Step {
    field: Field,
    action: Action,
    overflow: Overflow,
}

/// Reads a request's steps. It is run once to check them and again to take them, which costs less
/// than keeping them.
struct Steps<'a> {
    rest: Args<'a>,
    overflow: Overflow,
    config: &'a Config,
}

impl<'a> Steps<'a> {
    fn new(args: Args<'a>, config: &'a Config) -> Self {
        Self { rest: &args[2..], overflow: Overflow::Wrap, config }
    }

    fn next(&mut self) -> Outcome<Option<Step>> {
        while let [name, operands @ ..] = self.rest {
            let (field, action, rest) = match (&*Keyword::new(name), operands) {
                ("OVERFLOW", [overflow, rest @ ..]) => {
                    (self.overflow, self.rest) = (Overflow::parse(overflow)?, rest);
                    continue;
                }
                ("GET", [encoding, offset, rest @ ..]) => {
                    (self.field(encoding, offset)?, Action::Get, rest)
                }
                ("SET", [encoding, offset, value, rest @ ..]) => {
                    (self.field(encoding, offset)?, Action::Set(int(value)?), rest)
                }
                ("INCRBY", [encoding, offset, increment, rest @ ..]) => {
                    (self.field(encoding, offset)?, Action::Add(int(increment)?), rest)
                }
                _ => return Err(Error::SYNTAX),
            };
            self.rest = rest;
            return Ok(Some(Step { field, action, overflow: self.overflow }));
        }
        Ok(None)
    }

    fn field(&self, encoding: &[u8], offset: &[u8]) -> Outcome<Field> {
        let encoding = encoding.split_first().map(|(&sign, width)| (sign, parse_int(width)));
        let (is_signed, width) = match encoding {
            Some((b'i', Some(width @ 1..=64))) => (true, width as u32),
            Some((b'u', Some(width @ 1..=63))) => (false, width as u32),
            _ => {
                return Err(Error::fixed(
                    "ERR Invalid bitfield type. Use something like i16 u8. \
                     Note that u64 is not supported but i64 is.",
                ));
            }
        };
        let offset = match offset.strip_prefix(b"#") {
            Some(index) => bit_offset(index, width, self.config)?,
            None => bit_offset(offset, 1, self.config)?,
        };
        Ok(Field { offset, width, is_signed })
    }

    /// Returns how many steps there are and, if any writes, the length that the string needs.
    fn check(mut self) -> Outcome<(usize, Option<usize>)> {
        let (mut count, mut len) = (0, None);
        while let Some(step) = self.next()? {
            count += 1;
            if step.action != Action::Get {
                len = len.max(Some(step.field.bytes().end));
            }
        }
        Ok((count, len))
    }
}

fn bitfield(cx: &mut Context, args: Args) -> Outcome {
    match Steps::new(args, cx.db.config).check()? {
        (count, None) => read(cx, args, count),
        (count, Some(len)) => write(cx, args, count, len),
    }
}

fn bitfield_ro(cx: &mut Context, args: Args) -> Outcome {
    match Steps::new(args, cx.db.config).check()? {
        (count, None) => read(cx, args, count),
        _ => Err(Error::fixed("ERR BITFIELD_RO only supports the GET subcommand")),
    }
}

fn read(cx: &mut Context, args: Args, step_count: usize) -> Outcome {
    let mut steps = Steps::new(args, cx.db.config);
    let bytes = cx.db.read::<Str>(args[1])?.map_or(&[][..], |Str(bytes)| bytes);
    cx.reply.array(step_count);
    while let Some(step) = steps.next()? {
        cx.reply.int(step.field.get(bytes));
    }
    Ok(())
}

fn write(cx: &mut Context, args: Args, step_count: usize, len: usize) -> Outcome {
    let mut steps = Steps::new(args, cx.db.config);
    let mut string = open(&mut cx.db, args[1])?;
    let grows = string.get().len() < len;
    if grows {
        string.change(len..len, |_| {})?;
    }
    let mut has_written = false;
    cx.reply.array(step_count);
    while let Some(Step { field, action, overflow }) = steps.next()? {
        let old = field.get(string.get());
        let wanted = match action {
            Action::Get => {
                cx.reply.int(old);
                continue;
            }
            // To an unsigned field, a negative value is a very large one.
            Action::Set(value) if !field.is_signed => i128::from(value as u64),
            Action::Set(value) => i128::from(value),
            Action::Add(increment) => i128::from(old) + i128::from(increment),
        };
        let Some(new) = overflow.fit(wanted, field) else {
            cx.reply.null();
            continue;
        };
        if new != old || grows {
            string.change(field.bytes(), |bytes| field.set(bytes, new))?;
            has_written = true;
        }
        cx.reply.int(if matches!(action, Action::Set(_)) { old } else { new });
    }
    if has_written {
        string.entry.announce(BITS_SET);
    }
    Ok(())
}
