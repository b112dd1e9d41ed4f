//! `struct`: numbers and strings to and from binary records, as a format describes them.
//!
//! Sizes and the default byte order are those of a 64-bit little-endian machine, on every host.

use ruddle_lua::Native::{self, Leaf};
use ruddle_lua::number::truncate_unsigned;
use ruddle_lua::{Error, Lua, MAX_NATIVE_VALUES, Result, Returned, TableRef, Value, until_zero};

use super::support::{self, Input};

const FUNCTIONS: &[(&str, Native)] =
    &[("pack", Leaf(pack)), ("unpack", Leaf(unpack)), ("size", Leaf(size))];

const MAX_INTEGER_SIZE: usize = 32;

pub fn library(lua: &mut Lua) -> TableRef {
    support::library(lua, FUNCTIONS, &[])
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
        Self { rest: text, is_big_endian: false, max_alignment: 1 }
    }

    fn next(&mut self) -> Result<Option<Field>> {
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

    fn directive(&mut self, letter: u8) -> Result<Kind> {
        match letter {
            b' ' => {}
            b'<' | b'>' => self.is_big_endian = letter == b'>',
            b'!' => match self.number_or(8)? {
                alignment if alignment.is_power_of_two() => self.max_alignment = alignment,
                other => {
                    return Err(Error::new(format!("alignment {other} is not a power of 2")));
                }
            },
            _ => return Ok(Kind::Unknown(letter)),
        }
        Ok(Kind::Directive)
    }

    fn integer_size(&mut self) -> Result<usize> {
        match self.number_or(4)? {
            size @ ..=MAX_INTEGER_SIZE => Ok(size),
            size => Err(Error::new(format!(
                "integral size {size} is larger than limit of {MAX_INTEGER_SIZE}"
            ))),
        }
    }

    fn number_or(&mut self, default: usize) -> Result<usize> {
        let digits;
        (digits, self.rest) =
            self.rest.split_at(self.rest.iter().take_while(|byte| byte.is_ascii_digit()).count());
        let append =
            |number: i32, digit: &u8| number.checked_mul(10)?.checked_add((digit - b'0').into());
        match digits.iter().try_fold(0, append) {
            _ if digits.is_empty() => Ok(default),
            Some(number) => Ok(number as usize),
            None => Err(Error::new("integral size overflow")),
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
    fn write(&self, lua: &mut Lua, bits: u64, size: usize) -> Result {
        let mut bytes = [0; MAX_INTEGER_SIZE];
        bytes[..8].copy_from_slice(&bits.to_le_bytes());
        if self.is_big_endian {
            bytes[..size].reverse();
        }
        lua.write(&bytes[..size])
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

fn pack(lua: &mut Lua) -> Returned {
    let text = format_argument(lua)?;
    let mut format = Format::new(&text);
    let start = lua.start_text();
    // Redis calls the first missing argument nil, where Lua would say "no value".
    lua.push(Value::NIL);
    let mut position = 1;
    while let Some(field @ Field { kind, size }) = format.next()? {
        lua.write(
            &[0; MAX_INTEGER_SIZE][..format.gap(&field, lua.text_since(start).len() as u64)],
        )?;
        position += usize::from(!matches!(kind, Kind::Padding | Kind::Directive));
        let number = match kind {
            Kind::Signed | Kind::Unsigned | Kind::Float | Kind::Double => {
                lua.number_argument(position)?
            }
            _ => 0.0,
        };
        match kind {
            Kind::Signed | Kind::Unsigned => format.write(lua, truncate_unsigned(number), size)?,
            Kind::Float => format.write(lua, (number as f32).to_bits().into(), size)?,
            Kind::Double => format.write(lua, number.to_bits(), size)?,
            Kind::Padding => lua.write(&[0])?,
            Kind::Chars | Kind::ZeroTerminated => {
                let string = lua.string_argument(position)?;
                let len = lua.bytes(string).len();
                if size > len {
                    // Redis blames the argument after it.
                    return Err(Error::argument(position + 1, "string too short"));
                }
                lua.write_part(string, 0..if size == 0 { len } else { size })?;
                lua.write(if kind == Kind::ZeroTerminated { &[0] } else { &[] })?;
            }
            Kind::Directive => {}
            Kind::Unknown(letter) => return Err(invalid_option(letter)),
        }
    }
    lua.give_text(start)
}

/// Gives the values, and then the position after them.
fn unpack(lua: &mut Lua) -> Returned {
    let (text, mut data) =
        (format_argument(lua)?, Input { string: lua.string_argument(2)?, offset: 0 });
    let mut format = Format::new(&text);
    data.offset = match lua.integer_argument_or(3, 1)? {
        0 => return Err(Error::argument(3, "offset must be 1 or greater")),
        position => usize::try_from(position).unwrap_or(usize::MAX) - 1,
    };
    // The values go straight to the stack, where a `c0` finds its length.
    let argument_count = lua.argument_count();
    while let Some(field @ Field { kind, size }) = format.next()? {
        data.offset = data.offset.saturating_add(format.gap(&field, data.offset as u64));
        let rest = data.rest(lua).filter(|rest| size <= rest.len());
        let rest = rest.ok_or_else(too_short)?;
        if lua.argument_count() + 2 > MAX_NATIVE_VALUES {
            return Err(Error::new("stack overflow (too many results)"));
        }
        let bits = if kind == Kind::Chars { 0 } else { format.read(&rest[..size]) };
        match kind {
            Kind::Signed => lua.push(sign_extended(bits, size) as f64),
            Kind::Unsigned => lua.push(bits as f64),
            Kind::Float => lua.push(f64::from(f32::from_bits(bits as u32))),
            Kind::Double => lua.push(f64::from_bits(bits)),
            Kind::Chars => {
                let len = if size == 0 { pop_length(lua, argument_count)? } else { size };
                push_string(lua, &mut data, len)?;
                continue;
            }
            Kind::ZeroTerminated => {
                let len = memchr::memchr(0, rest);
                let len = len.ok_or_else(|| Error::new("unfinished string in data"))?;
                push_string(lua, &mut data, len)?;
                data.offset += 1;
            }
            Kind::Padding | Kind::Directive => {}
            Kind::Unknown(letter) => return Err(invalid_option(letter)),
        }
        data.offset += size;
    }
    lua.push(data.offset as f64 + 1.0);
    Ok(lua.argument_count() - argument_count)
}

fn sign_extended(bits: u64, size: usize) -> i64 {
    let unused = 64 - 8 * size.clamp(1, 8);
    (bits << unused) as i64 >> unused
}

/// Takes back the latest value, as the length of a string.
fn pop_length(lua: &mut Lua, argument_count: usize) -> Result<usize> {
    let latest = Some(lua.argument_count()).filter(|&latest| latest > argument_count);
    let length = latest.and_then(|latest| lua.number_argument(latest).ok());
    let length = length.ok_or_else(|| Error::new("format 'c0' needs a previous size"))?;
    lua.pop();
    Ok(if length > -1.0 { length as usize } else { usize::MAX })
}

fn push_string(lua: &mut Lua, data: &mut Input, len: usize) -> Result {
    let string = data.take_string(lua, len).ok_or_else(too_short)??;
    lua.push(string);
    Ok(())
}

fn size(lua: &mut Lua) -> Returned {
    let text = format_argument(lua)?;
    let mut format = Format::new(&text);
    let mut total = 0;
    while let Some(field) = format.next()? {
        let unsized_option =
            |name| Error::argument(1, format!("option '{name}' has no fixed size"));
        match field.kind {
            Kind::ZeroTerminated => return Err(unsized_option("s")),
            Kind::Chars if field.size == 0 => return Err(unsized_option("c0")),
            Kind::Unknown(letter) if !letter.is_ascii_alphanumeric() => {
                return Err(invalid_option(letter));
            }
            _ => total += (format.gap(&field, total) + field.size) as u64,
        }
    }
    lua.give(total as f64)
}

/// A copy, since the strings that are made meanwhile may move it.
fn format_argument(lua: &mut Lua) -> Result<Vec<u8>> {
    let text = lua.string_argument(1)?;
    lua.spend(lua.bytes(text).len());
    Ok(until_zero(lua.bytes(text)).into())
}

fn too_short() -> Error {
    Error::argument(2, "data string too short")
}

fn invalid_option(letter: u8) -> Error {
    Error::argument(1, [&b"invalid format option '"[..], &[letter], b"'"].concat())
}
