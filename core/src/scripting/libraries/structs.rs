//! `struct`: numbers and strings to and from binary records, as a format describes them.
//!
//! Sizes and the default byte order are those of a 64-bit little-endian machine, on every host.

use rilua::{LuaError, LuaResult, RustFn, Val, runtime_error};

use super::support::{self, Input, Output, STACK_SLOTS, finish, finish_with_string};
use crate::scripting::sandbox;
use crate::scripting::values::{self, Returned, State, TableRef, arguments};

const FUNCTIONS: &[(&str, RustFn)] = &[("pack", pack), ("unpack", unpack), ("size", size)];

const MAX_INTEGER_SIZE: usize = 32;

pub fn library(state: &mut State) -> TableRef {
    support::library(state, FUNCTIONS, &[])
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Signed,
    Unsigned,
    Float,
    Double,
    Padding,
    /// With a size of 0: all of the argument, or as many bytes as the number before it says.
    Chars,
    ZeroTerminated,
    /// Has changed the byte order or the alignment, or nothing.
    Directive,
    Unknown(u8),
}

struct Field {
    kind: Kind,
    size: usize,
}

struct Format<'a> {
    rest: &'a [u8],
    is_big_endian: bool,
    max_alignment: usize,
}

impl<'a> Format<'a> {
    fn new(text: &'a [u8]) -> Self {
        let len = memchr::memchr(0, text).unwrap_or(text.len());
        Self { rest: &text[..len], is_big_endian: false, max_alignment: 1 }
    }

    fn next(&mut self) -> LuaResult<Option<Field>> {
        let Some(&letter) = self.rest.split_off_first() else { return Ok(None) };
        let integer = if letter.is_ascii_lowercase() { Kind::Signed } else { Kind::Unsigned };
        let (kind, size) = match letter {
            b'b' | b'B' => (integer, 1),
            b'h' | b'H' => (integer, 2),
            b'l' | b'L' | b'T' => (integer, 8),
            b'i' | b'I' => (integer, self.integer_size()?),
            b'f' => (Kind::Float, 4),
            b'd' => (Kind::Double, 8),
            b'x' => (Kind::Padding, 1),
            b'c' => (Kind::Chars, self.number_or(1)?),
            b's' => (Kind::ZeroTerminated, 0),
            _ => (self.directive(letter)?, 0),
        };
        Ok(Some(Field { kind, size }))
    }

    fn directive(&mut self, letter: u8) -> LuaResult<Kind> {
        match letter {
            b' ' => {}
            b'<' | b'>' => self.is_big_endian = letter == b'>',
            b'!' => match self.number_or(8)? {
                alignment if alignment.is_power_of_two() => self.max_alignment = alignment,
                other => {
                    return Err(runtime_error(format!("alignment {other} is not a power of 2")));
                }
            },
            _ => return Ok(Kind::Unknown(letter)),
        }
        Ok(Kind::Directive)
    }

    fn integer_size(&mut self) -> LuaResult<usize> {
        match self.number_or(4)? {
            size @ ..=MAX_INTEGER_SIZE => Ok(size),
            size => Err(runtime_error(format!(
                "integral size {size} is larger than limit of {MAX_INTEGER_SIZE}"
            ))),
        }
    }

    fn number_or(&mut self, default: usize) -> LuaResult<usize> {
        let digits;
        (digits, self.rest) =
            self.rest.split_at(self.rest.iter().take_while(|byte| byte.is_ascii_digit()).count());
        let append =
            |number: i32, digit: &u8| number.checked_mul(10)?.checked_add((digit - b'0').into());
        match digits.iter().try_fold(0, append) {
            _ if digits.is_empty() => Ok(default),
            Some(number) => Ok(number as usize),
            None => Err(runtime_error("integral size overflow")),
        }
    }

    /// How many bytes to skip at `offset`, so that `field` is aligned.
    fn gap(&self, field: &Field, offset: u64) -> usize {
        if field.size == 0 || field.kind == Kind::Chars {
            return 0;
        }
        let alignment = field.size.min(self.max_alignment);
        (alignment - (offset as usize & (alignment - 1))) & (alignment - 1)
    }

    /// Writes the low `size` bytes of `bits`. Any beyond the eighth are zero.
    fn write(&self, out: &mut Output, bits: u64, size: usize) -> LuaResult<()> {
        let mut bytes = [0; MAX_INTEGER_SIZE];
        bytes[..8].copy_from_slice(&bits.to_le_bytes());
        if self.is_big_endian {
            bytes[..size].reverse();
        }
        out.write(&bytes[..size])
    }

    /// The low 64 bits of the number in `bytes`.
    fn read(&self, bytes: &[u8]) -> u64 {
        let append = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        if self.is_big_endian {
            bytes.iter().fold(0, append)
        } else {
            bytes.iter().rfold(0, append)
        }
    }
}

fn pack(state: &mut State) -> Returned {
    let text = state.check_string(1)?;
    let mut format = Format::new(&text);
    let mut out = Output::new(state);
    // Redis calls the first missing argument nil, where Lua would say "no value".
    state.push(Val::Nil);
    let mut position = 1;
    while let Some(field @ Field { kind, size }) = format.next()? {
        out.write_zeros(format.gap(&field, out.bytes().len() as u64))?;
        position += usize::from(!matches!(kind, Kind::Padding | Kind::Directive));
        let number = || state.check_number(position);
        match kind {
            Kind::Signed | Kind::Unsigned => {
                format.write(&mut out, integer_bits(number()?), size)?
            }
            Kind::Float => format.write(&mut out, (number()? as f32).to_bits().into(), size)?,
            Kind::Double => format.write(&mut out, number()?.to_bits(), size)?,
            Kind::Padding => out.write_zeros(size)?,
            Kind::Chars | Kind::ZeroTerminated => {
                let string = values::text_argument(state, position)?;
                let bytes = string.get(..if size == 0 { string.len() } else { size });
                // Redis blames the argument after it.
                out.write(bytes.ok_or_else(|| state.arg_error(position + 1, "string too short"))?)?;
                out.write_zeros(usize::from(kind == Kind::ZeroTerminated))?;
            }
            Kind::Directive => {}
            Kind::Unknown(letter) => return Err(invalid_option(state, letter)),
        }
    }
    finish_with_string(state, out.bytes())
}

/// Drops the fraction. A number that 64 bits cannot hold becomes what it does on x86-64.
fn integer_bits(number: f64) -> u64 {
    match number {
        ..0.0 => number as i64 as u64,
        _ if number >= u64::MAX as f64 => 0,
        _ => number as u64,
    }
}

/// Gives the values, and then the position after them.
fn unpack(state: &mut State) -> Returned {
    let (text, mut data) = (state.check_string(1)?, Input::argument(state, 2)?);
    let mut format = Format::new(&text);
    data.offset = match state.opt_integer(3, 1)? {
        0 => return Err(state.arg_error(3, "offset must be 1 or greater")),
        position => usize::try_from(position).unwrap_or(usize::MAX) - 1,
    };
    // The values go straight to the stack, where a `c0` finds its length.
    let argument_count = arguments(state).len();
    while let Some(field @ Field { kind, size }) = format.next()? {
        data.offset = data.offset.saturating_add(format.gap(&field, data.offset as u64));
        let rest = data.rest(state).filter(|rest| size <= rest.len());
        let rest = rest.ok_or_else(|| too_short(state))?;
        if arguments(state).len() + 2 > STACK_SLOTS {
            return Err(runtime_error("stack overflow (too many results)"));
        }
        let bits = || format.read(&rest[..size]);
        match kind {
            Kind::Signed => state.push_number(sign_extended(bits(), size) as f64),
            Kind::Unsigned => state.push_number(bits() as f64),
            Kind::Float => state.push_number(f32::from_bits(bits() as u32).into()),
            Kind::Double => state.push_number(f64::from_bits(bits())),
            Kind::Chars => {
                let len = if size == 0 { pop_length(state, argument_count)? } else { size };
                push_string(state, &mut data, len)?;
                continue;
            }
            Kind::ZeroTerminated => {
                let len = memchr::memchr(0, rest);
                let len = len.ok_or_else(|| runtime_error("unfinished string in data"))?;
                push_string(state, &mut data, len)?;
                data.offset += 1;
            }
            Kind::Padding | Kind::Directive => {}
            Kind::Unknown(letter) => return Err(invalid_option(state, letter)),
        }
        data.offset += size;
    }
    let value_count = (arguments(state).len() - argument_count) as u32;
    Ok(value_count + finish(state, &[Val::Num(data.offset as f64 + 1.0)])?)
}

fn sign_extended(bits: u64, size: usize) -> i64 {
    let unused = 64 - 8 * size.clamp(1, 8);
    (bits << unused) as i64 >> unused
}

/// Takes back the latest value, as the length of a string.
fn pop_length(state: &mut State, argument_count: usize) -> LuaResult<usize> {
    let latest = Some(arguments(state).len()).filter(|&latest| latest > argument_count);
    let length = latest.and_then(|latest| state.check_number(latest).ok());
    let length = length.ok_or_else(|| runtime_error("format 'c0' needs a previous size"))?;
    state.pop();
    Ok(if length > -1.0 { length as usize } else { usize::MAX })
}

fn push_string(state: &mut State, data: &mut Input, len: usize) -> LuaResult<()> {
    let string = data.take_string(state, len).ok_or_else(|| too_short(state))?;
    state.push(string);
    Ok(())
}

fn size(state: &mut State) -> Returned {
    let text = state.check_string(1)?;
    let mut format = Format::new(&text);
    let mut total = 0;
    while let Some(field) = format.next()? {
        let unsized_option =
            |name| state.arg_error(1, &format!("option '{name}' has no fixed size"));
        match field.kind {
            Kind::ZeroTerminated => return Err(unsized_option("s")),
            Kind::Chars if field.size == 0 => return Err(unsized_option("c0")),
            Kind::Unknown(letter) if !letter.is_ascii_alphanumeric() => {
                return Err(invalid_option(state, letter));
            }
            _ => total += (format.gap(&field, total) + field.size) as u64,
        }
    }
    finish(state, &[Val::Num(total as f64)])
}

fn too_short(state: &State) -> LuaError {
    state.arg_error(2, "data string too short")
}

/// The message holds the letter as the byte that it is, which need not be UTF-8.
fn invalid_option(state: &mut State, letter: u8) -> LuaError {
    let error = state.arg_error(1, &format!("invalid format option '{}'", char::from(letter)));
    let message: Vec<u8> = error.to_string().chars().map(|character| character as u8).collect();
    let message = values::string(state, message);
    sandbox::throw_from(state, message, 1)
}
