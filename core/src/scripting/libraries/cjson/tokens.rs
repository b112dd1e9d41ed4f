//! Splits JSON into tokens. A zero byte ends the text, as it does in C.

use ruddle_lua::number::{self, starts_with_word, without_sign};
use ruddle_lua::{Error, Lua, Unpacked, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Token {
    /// A string, a number, a boolean or null.
    Value(Value),
    ObjectBegin,
    ObjectEnd,
    ArrayBegin,
    ArrayEnd,
    Colon,
    Comma,
    End,
    Invalid(&'static str),
}

pub struct Tokens<'a> {
    json: &'a [u8],
    rest: &'a [u8],
    /// From the start of the latest token, or from what is wrong with it.
    latest: &'a [u8],
    allows_invalid_numbers: bool,
}

impl<'a> Tokens<'a> {
    pub fn new(json: &'a [u8], allows_invalid_numbers: bool) -> Self {
        Self { json, rest: json, latest: json, allows_invalid_numbers }
    }

    /// How many bytes have been read.
    pub fn offset(&self) -> usize {
        self.json.len() - self.rest.len()
    }

    /// A value is pushed as well. A string that `is_key` is made ready for that.
    #[inline]
    pub fn next(&mut self, lua: &mut Lua, is_key: bool) -> Token {
        while let [b' ' | b'\t' | b'\n' | b'\r', rest @ ..] = self.rest {
            self.rest = rest;
        }
        self.latest = self.rest;
        let (token, len) = match self.rest {
            [] | [0, ..] => (Token::End, 0),
            [b'{', ..] => (Token::ObjectBegin, 1),
            [b'}', ..] => (Token::ObjectEnd, 1),
            [b'[', ..] => (Token::ArrayBegin, 1),
            [b']', ..] => (Token::ArrayEnd, 1),
            [b':', ..] => (Token::Colon, 1),
            [b',', ..] => (Token::Comma, 1),
            [b'"', ..] => (self.string(lua, is_key), 0),
            text if text.starts_with(b"true") => (Token::Value(Value::TRUE), 4),
            text if text.starts_with(b"false") => (Token::Value(Value::FALSE), 5),
            text if text.starts_with(b"null") => (Token::Value(Value::NULL), 4),
            _ => self.number(),
        };
        self.rest = &self.rest[len..];
        if let Token::Value(value) = token {
            lua.push(value);
        }
        token
    }

    /// The error for having found `token`, the latest, in place of `expected`.
    pub fn unexpected(&self, token: Token, expected: &str) -> Error {
        let found = match token {
            Token::Value(value) => match value.unpack() {
                Unpacked::String(_) => "T_STRING",
                Unpacked::Number(_) => "T_NUMBER",
                Unpacked::Bool(_) => "T_BOOLEAN",
                _ => "T_NULL",
            },
            Token::ObjectBegin => "T_OBJ_BEGIN",
            Token::ObjectEnd => "T_OBJ_END",
            Token::ArrayBegin => "T_ARR_BEGIN",
            Token::ArrayEnd => "T_ARR_END",
            Token::Colon => "T_COLON",
            Token::Comma => "T_COMMA",
            Token::End => "T_END",
            Token::Invalid(reason) => reason,
        };
        let character = self.json.len() - self.latest.len() + 1;
        Error::new(format!("Expected {expected} but found {found} at character {character}"))
    }

    fn number(&self) -> (Token, usize) {
        let starts_as_in_json = matches!(self.rest, [b'-' | b'0'..=b'9', ..]);
        let is_beyond_json = is_beyond_json(self.rest);
        let is_allowed =
            if is_beyond_json { self.allows_invalid_numbers } else { starts_as_in_json };
        match is_allowed.then(|| number::parse_prefix(self.rest)).flatten() {
            Some((number, len)) => (Token::Value(number.into()), len),
            None if is_allowed || starts_as_in_json => (Token::Invalid("invalid number"), 0),
            None => (Token::Invalid("invalid token"), 0),
        }
    }

    fn string(&mut self, lua: &mut Lua, is_key: bool) -> Token {
        let mut make =
            |bytes: &[u8]| if is_key { lua.key(bytes).value() } else { lua.string(bytes) };
        let mut rest = &self.rest[1..];
        let mut unescaped = Vec::new();
        let reason = loop {
            let plain;
            let plain_len = memchr::memchr3(b'"', b'\\', 0, rest).unwrap_or(rest.len());
            (plain, rest) = rest.split_at(plain_len);
            match rest {
                [b'"', after @ ..] => {
                    self.rest = after;
                    if unescaped.is_empty() {
                        return Token::Value(make(plain));
                    }
                    unescaped.extend_from_slice(plain);
                    return Token::Value(make(&unescaped));
                }
                [b'\\', ..] => match escape(rest) {
                    Ok((character, len)) => {
                        unescaped.extend_from_slice(plain);
                        unescaped.extend(character.encode_utf8(&mut [0; 4]).bytes());
                        rest = &rest[len..];
                    }
                    Err(reason) => break reason,
                },
                _ => break "unexpected end of string",
            }
        };
        self.latest = rest;
        Token::Invalid(reason)
    }
}

/// Whether `text` starts with a form of number that C has and JSON does not.
fn is_beyond_json(text: &[u8]) -> bool {
    match (text, without_sign(text)) {
        ([b'+', ..], _) | (_, [b'0', b'0'..=b'9' | b'x' | b'X', ..]) => true,
        (_, [b'0'..=b'9', ..]) => false,
        (_, unsigned) => starts_with_word(unsigned, "inf") || starts_with_word(unsigned, "nan"),
    }
}

/// The character that `text` spells from its backslash on, and in how many bytes.
fn escape(text: &[u8]) -> Result<(char, usize), &'static str> {
    let character = match text.get(1) {
        Some(&same @ (b'"' | b'\\' | b'/')) => same.into(),
        Some(b'b') => '\x08',
        Some(b't') => '\t',
        Some(b'n') => '\n',
        Some(b'f') => '\x0c',
        Some(b'r') => '\r',
        Some(b'u') => {
            let character = char::decode_utf16(text.chunks(6).map_while(code_unit)).next();
            let character = character.and_then(Result::ok).ok_or("invalid unicode escape code")?;
            return Ok((character, 6 * character.len_utf16()));
        }
        _ => return Err("invalid escape code"),
    };
    Ok((character, 2))
}

fn code_unit(escape: &[u8]) -> Option<u16> {
    let digits = escape.strip_prefix(b"\\u").filter(|digits| digits.len() == 4)?;
    digits
        .iter()
        .try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
}
