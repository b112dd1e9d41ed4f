//! `string.format`, which follows C's `printf`.

use crate::number::{truncate, truncate_unsigned};
use crate::{Error, Lua, Result, Returned, StrRef, until_zero};

const FLAGS: &[u8] = b"-+ #0";
const DEFAULT_PRECISION: usize = 6;
/// Of a width or a precision.
const MAX_SIZE: usize = 99;

#[derive(Default)]
struct Directive {
    /// By place in [`FLAGS`].
    flags: [bool; FLAGS.len()],
    width: usize,
    precision: Option<usize>,
    conversion: u8,
}

pub fn format(lua: &mut Lua) -> Returned {
    let (template, start) = (lua.string_argument(1)?, lua.start_text());
    let (len, mut at, mut position) = (lua.bytes(template).len(), 0, 1);
    while let Some(plain_len) = lua.bytes(template)[at..].iter().position(|&byte| byte == b'%') {
        let is_escape = lua.bytes(template).get(at + plain_len + 1) == Some(&b'%');
        lua.write_part(template, at..at + plain_len + usize::from(is_escape))?;
        at += plain_len + 1 + usize::from(is_escape);
        if is_escape {
            continue;
        }
        position += 1;
        if position > lua.argument_count() {
            return Err(Error::argument(position, "no value"));
        }
        let mut rest = &lua.bytes(template)[at..];
        let directive = Directive::parse(&mut rest)?;
        at = len - rest.len();
        directive.write(lua, position)?;
    }
    lua.write_part(template, at..len)?;
    lua.spend(len + 16 * position);
    lua.give_text(start)
}

fn take_while<'a>(text: &mut &'a [u8], accepts: impl Fn(&u8) -> bool) -> &'a [u8] {
    let taken;
    (taken, *text) = text.split_at(text.iter().take_while(|byte| accepts(byte)).count());
    taken
}

fn small_number(text: &mut &[u8]) -> Result<usize> {
    match take_while(text, u8::is_ascii_digit) {
        [_, _, _, ..] => Err(Error::new("invalid format (width or precision too long)")),
        digits => Ok(digits.iter().fold(0, |sum, digit| sum * 10 + usize::from(digit - b'0'))),
    }
}

impl Directive {
    fn parse(text: &mut &[u8]) -> Result<Self> {
        let mut directive = Self::default();
        if !text.first().is_some_and(u8::is_ascii_alphabetic) {
            let flags = take_while(text, |byte| FLAGS.contains(byte));
            if flags.len() > FLAGS.len() {
                return Err(Error::new("invalid format (repeated flags)"));
            }
            directive.flags = std::array::from_fn(|at| flags.contains(&FLAGS[at]));
            directive.width = small_number(text)?;
            if let Some(after) = text.strip_prefix(b".") {
                *text = after;
                directive.precision = Some(small_number(text)?);
            }
        }
        directive.conversion = text.split_off_first().copied().unwrap_or(0);
        Ok(directive)
    }

    #[inline]
    fn has(&self, flag: u8) -> bool {
        FLAGS.iter().position(|&known| known == flag).is_some_and(|at| self.flags[at])
    }

    fn write(&self, lua: &mut Lua, position: usize) -> Result {
        match self.conversion {
            b'd' | b'i' | b'u' | b'o' | b'x' | b'X' => {
                self.integer(lua.number_argument(position)?, lua)
            }
            b'e' | b'E' | b'f' | b'g' | b'G' => self.float(lua.number_argument(position)?, lua),
            b'c' => self.character(lua.number_argument(position)?, lua),
            b's' => self.string(lua.string_argument(position)?, lua),
            b'q' => quote(lua.string_argument(position)?, lua),
            other => {
                let option = [other];
                Err(Error::new(
                    [b"invalid option '%", until_zero(&option), b"' to 'format'"].concat(),
                ))
            }
        }
    }

    /// Zeros go between the prefix and the body, and spaces outside both.
    fn pad(&self, prefix: &str, body: &[u8], takes_zeros: bool, lua: &mut Lua) -> Result {
        let prefix = prefix.as_bytes();
        let room = self.width.saturating_sub(prefix.len() + body.len());
        let (spaces, zeros) = (&[b' '; MAX_SIZE][..room], &[b'0'; MAX_SIZE][..room]);
        let parts = match (self.has(b'-'), self.has(b'0') && takes_zeros) {
            (true, _) => [prefix, body, spaces],
            (false, true) => [prefix, zeros, body],
            (false, false) => [spaces, prefix, body],
        };
        parts.iter().filter(|part| !part.is_empty()).try_for_each(|part| lua.write(part))
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        let signs = [(is_negative, "-"), (self.has(b'+'), "+"), (self.has(b' '), " ")];
        signs.iter().find(|(applies, _)| *applies).map_or("", |(_, sign)| sign)
    }

    /// A zero byte ends what C has printed, the padding after it included.
    fn character(&self, number: f64, lua: &mut Lua) -> Result {
        match i32::try_from(truncate(number)).unwrap_or(0) as u8 {
            0 if self.has(b'-') => Ok(()),
            0 => lua.write(&[b' '; MAX_SIZE][..self.width.saturating_sub(1)]),
            byte => self.pad("", &[byte], false, lua),
        }
    }

    /// Without a precision, Lua adds a long string as it is. A short one ends at a zero byte.
    fn string(&self, string: StrRef, lua: &mut Lua) -> Result {
        let text = lua.bytes(string);
        if self.precision.is_none() && text.len() > MAX_SIZE {
            return lua.write_value(string.into());
        }
        let text = until_zero(&text[..text.len().min(self.precision.unwrap_or(MAX_SIZE))]);
        let (mut copy, len) = ([0; MAX_SIZE], text.len());
        copy[..len].copy_from_slice(text);
        self.pad("", &copy[..len], false, lua)
    }

    fn integer(&self, number: f64, lua: &mut Lua) -> Result {
        let (signed, bits) = (truncate(number), truncate_unsigned(number));
        let mark = |prefix| if self.has(b'#') && bits != 0 { prefix } else { "" };
        let (prefix, mut rest, radix) = match self.conversion {
            b'u' => ("", bits, 10),
            b'o' => ("", bits, 8),
            b'x' => (mark("0x"), bits, 16),
            b'X' => (mark("0X"), bits, 16),
            _ => (self.sign(signed < 0), signed.unsigned_abs(), 10),
        };
        let (mut digits, mut start) = ([b'0'; MAX_SIZE], MAX_SIZE);
        while rest > 0 {
            // A constant divisor is several times as fast.
            let higher = if radix == 10 { rest / 10 } else { rest >> u64::ilog2(radix) };
            start -= 1;
            digits[start] = b"0123456789abcdef"[(rest - higher * radix) as usize];
            rest = higher;
        }
        if self.conversion == b'X' {
            digits[start..].make_ascii_uppercase();
        }
        start -= usize::from(radix == 8 && self.has(b'#'));
        start = start.min(MAX_SIZE - self.precision.unwrap_or(1));
        self.pad(prefix, &digits[start..], self.precision.is_none(), lua)
    }

    fn float(&self, number: f64, lua: &mut Lua) -> Result {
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
        self.pad(self.sign(number.is_sign_negative()), body.as_bytes(), size.is_finite(), lua)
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

fn quote(string: StrRef, lua: &mut Lua) -> Result {
    lua.write(b"\"")?;
    for at in 0..lua.bytes(string).len() {
        match lua.bytes(string)[at] {
            byte @ (b'"' | b'\\' | b'\n') => lua.write(&[b'\\', byte])?,
            b'\r' => lua.write(b"\\r")?,
            0 => lua.write(b"\\000")?,
            byte => lua.write(&[byte])?,
        }
    }
    lua.write(b"\"")
}
