//! `string.format`, which follows C's `printf`.

use rilua::{LuaResult, runtime_error};

use super::strings::Buffer;
use crate::scripting::values::{self, Returned, State, text_argument, truncate};

const FLAGS: &[u8] = b"-+ #0";
const DEFAULT_PRECISION: usize = 6;
/// Without a precision, Lua adds a string this long as it is. A shorter one ends at a zero byte.
const MIN_VERBATIM_BYTES: usize = 100;

struct Directive<'a> {
    flags: &'a [u8],
    width: usize,
    precision: Option<usize>,
    conversion: u8,
}

pub fn format(state: &mut State) -> Returned {
    let (template, mut result) = (text_argument(state, 1)?, Buffer::new(state));
    let (mut rest, mut position) = (&*template, 1);
    while let Some(percent) = memchr::memchr(b'%', rest) {
        result.add(&rest[..percent])?;
        rest = &rest[percent + 1..];
        if let Some(after) = rest.strip_prefix(b"%") {
            result.add(b"%")?;
            rest = after;
            continue;
        }
        position += 1;
        if position > values::arguments(state).len() {
            return Err(state.arg_error(position, "no value"));
        }
        Directive::parse(&mut rest)?.write(state, position, &mut result)?;
    }
    result.add(rest)?;
    result.give(state)
}

fn take_while<'a>(text: &mut &'a [u8], accepts: impl Fn(&u8) -> bool) -> &'a [u8] {
    let taken;
    (taken, *text) = text.split_at(text.iter().take_while(|byte| accepts(byte)).count());
    taken
}

fn small_number(text: &mut &[u8]) -> LuaResult<usize> {
    match take_while(text, u8::is_ascii_digit) {
        [_, _, _, ..] => Err(runtime_error("invalid format (width or precision too long)")),
        digits => Ok(digits.iter().fold(0, |sum, digit| sum * 10 + usize::from(digit - b'0'))),
    }
}

impl<'a> Directive<'a> {
    fn parse(text: &mut &'a [u8]) -> LuaResult<Self> {
        let flags = take_while(text, |byte| FLAGS.contains(byte));
        if flags.len() > FLAGS.len() {
            return Err(runtime_error("invalid format (repeated flags)"));
        }
        let (width, mut precision) = (small_number(text)?, None);
        if let Some(after) = text.strip_prefix(b".") {
            *text = after;
            precision = Some(small_number(text)?);
        }
        let conversion = text.split_off_first().copied().unwrap_or(0);
        Ok(Self { flags, width, precision, conversion })
    }

    fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn write(&self, state: &State, position: usize, out: &mut Buffer) -> LuaResult<()> {
        match self.conversion {
            b'd' | b'i' | b'u' | b'o' | b'x' | b'X' => {
                self.integer(state.check_number(position)?, out)
            }
            b'e' | b'E' | b'f' | b'g' | b'G' => self.float(state.check_number(position)?, out),
            b'c' => self.string(&[state.check_integer(position)? as u8], out),
            b's' => self.string(&text_argument(state, position)?, out),
            b'q' => quote(&text_argument(state, position)?, out),
            other => {
                let option =
                    if other == 0 { String::new() } else { other.escape_ascii().to_string() };
                Err(runtime_error(format!("invalid option '%{option}' to 'format'")))
            }
        }
    }

    /// Zeros go between the prefix and the body, and spaces outside both.
    fn pad(&self, prefix: &str, body: &[u8], takes_zeros: bool, out: &mut Buffer) -> LuaResult<()> {
        let (prefix, room) =
            (prefix.as_bytes(), self.width.saturating_sub(prefix.len() + body.len()));
        let (spaces, zeros) = (&[b' '; 99][..room], &[b'0'; 99][..room]);
        let parts = match (self.has(b'-'), self.has(b'0') && takes_zeros) {
            (true, _) => [prefix, body, spaces],
            (false, true) => [prefix, zeros, body],
            (false, false) => [spaces, prefix, body],
        };
        parts.iter().try_for_each(|part| out.add(part))
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        let signs = [(is_negative, "-"), (self.has(b'+'), "+"), (self.has(b' '), " ")];
        signs.iter().find(|(applies, _)| *applies).map_or("", |(_, sign)| sign)
    }

    fn string(&self, text: &[u8], out: &mut Buffer) -> LuaResult<()> {
        if self.precision.is_none() && text.len() >= MIN_VERBATIM_BYTES {
            return out.add(text);
        }
        let len = text.iter().take(self.precision.unwrap_or(usize::MAX)).take_while(|&&it| it != 0);
        self.pad("", &text[..len.count()], false, out)
    }

    fn integer(&self, number: f64, out: &mut Buffer) -> LuaResult<()> {
        let (signed, min_digits) = (truncate(number), self.precision.unwrap_or(1));
        let bits = if number < 0.0 { signed as u64 } else { number as u64 };
        let mark = |prefix| if self.has(b'#') && bits != 0 { prefix } else { "" };
        let (prefix, digits) = match self.conversion {
            b'u' => ("", bits.to_string()),
            b'o' => ("", format!("{}{bits:o}", mark("0"))),
            b'x' => (mark("0x"), format!("{bits:x}")),
            b'X' => (mark("0X"), format!("{bits:X}")),
            _ => (self.sign(signed < 0), signed.unsigned_abs().to_string()),
        };
        let digits = format!("{:0>min_digits$}", if signed == 0 { "" } else { &digits });
        self.pad(prefix, digits.as_bytes(), self.precision.is_none(), out)
    }

    fn float(&self, number: f64, out: &mut Buffer) -> LuaResult<()> {
        let (size, precision) = (number.abs(), self.precision.unwrap_or(DEFAULT_PRECISION));
        let mut body = match self.conversion.to_ascii_lowercase() {
            _ if size.is_nan() => "nan".into(),
            _ if size.is_infinite() => "inf".into(),
            b'f' => self.join(&format!("{size:.precision$}"), None),
            b'e' => {
                let (digits, exponent) = scientific(size, precision);
                self.join(&digits, Some(exponent))
            }
            _ => self.shorter_form(size, precision.max(1)),
        };
        if self.conversion.is_ascii_uppercase() {
            body.make_ascii_uppercase();
        }
        self.pad(self.sign(number.is_sign_negative()), body.as_bytes(), size.is_finite(), out)
    }

    fn shorter_form(&self, size: f64, significant: usize) -> String {
        let (digits, exponent) = match scientific(size, significant - 1) {
            (_, exponent) if (-4..significant as i32).contains(&exponent) => {
                (format!("{size:.*}", (significant as i32 - 1 - exponent) as usize), None)
            }
            (digits, exponent) => (digits, Some(exponent)),
        };
        let trims = digits.contains('.') && !self.has(b'#');
        let digits =
            if trims { digits.trim_end_matches('0').trim_end_matches('.') } else { &digits };
        self.join(digits, exponent)
    }

    fn join(&self, digits: &str, exponent: Option<i32>) -> String {
        let point = if self.has(b'#') && !digits.contains('.') { "." } else { "" };
        match exponent {
            Some(exponent) => format!("{digits}{point}e{exponent:+03}"),
            None => format!("{digits}{point}"),
        }
    }
}

fn scientific(size: f64, decimals: usize) -> (String, i32) {
    let text = format!("{size:.decimals$e}");
    let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (digits.into(), exponent.parse().unwrap_or(0))
}

fn quote(text: &[u8], out: &mut Buffer) -> LuaResult<()> {
    out.add(b"\"")?;
    for &byte in text {
        match byte {
            b'"' | b'\\' | b'\n' => out.add(&[b'\\', byte])?,
            b'\r' => out.add(b"\\r")?,
            0 => out.add(b"\\000")?,
            _ => out.add(&[byte])?,
        }
    }
    out.add(b"\"")
}
