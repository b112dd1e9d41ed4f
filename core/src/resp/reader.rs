//! Reading replies, for hosts that turn them into their language's values.

use std::fmt;

use crate::text::parse_int;

/// The deepest nesting that [`Reply::read`] follows.
const MAX_DEPTH: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadError {
    Incomplete,
    Malformed,
}

/// One value, or the header of a collection whose elements follow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    Null,
    Status(&'a [u8]),
    Error(&'a [u8]),
    Integer(i64),
    Double(f64),
    Boolean(bool),
    Bulk(&'a [u8]),
    /// Without its format prefix.
    Verbatim(&'a [u8]),
    Array(usize),
    Set(usize),
    Push(usize),
    /// The number of pairs.
    Map(usize),
}

impl Token<'_> {
    /// How many values follow as its own.
    #[inline]
    pub fn inner_count(self) -> usize {
        match self {
            Self::Array(len) | Self::Set(len) | Self::Push(len) => len,
            Self::Map(pairs) => pairs.saturating_mul(2),
            _ => 0,
        }
    }
}

/// Reads one token and moves `input` past it.
#[inline(always)]
pub fn read_token<'a>(input: &mut &'a [u8]) -> Result<Token<'a>, ReadError> {
    match split_short_bulk(input) {
        Some((data, rest)) => {
            *input = rest;
            Ok(Token::Bulk(data))
        }
        None => read_any_token(input),
    }
}

/// The commonest token, whose length has at most three digits, and what follows it.
#[inline(always)]
fn split_short_bulk(input: &[u8]) -> Option<(&[u8], &[u8])> {
    let digit = |byte: u8| byte.is_ascii_digit().then(|| usize::from(byte - b'0'));
    let (len, rest) = match *input {
        [b'$', ones, b'\r', b'\n', ref rest @ ..] => (digit(ones)?, rest),
        [b'$', tens @ b'1'..=b'9', ones, b'\r', b'\n', ref rest @ ..] => {
            (digit(tens)? * 10 + digit(ones)?, rest)
        }
        [b'$', hundreds @ b'1'..=b'9', tens, ones, b'\r', b'\n', ref rest @ ..] => {
            (digit(hundreds)? * 100 + digit(tens)? * 10 + digit(ones)?, rest)
        }
        _ => return None,
    };
    Some((rest.get(..len)?, rest.get(len + 2..)?))
}

fn read_any_token<'a>(input: &mut &'a [u8]) -> Result<Token<'a>, ReadError> {
    // Lines are a few bytes long, so a plain scan ends before a vector search has started.
    let end = input.windows(2).position(|pair| pair == b"\r\n").ok_or(ReadError::Incomplete)?;
    let (kind, line) = input[..end].split_first().ok_or(ReadError::Malformed)?;
    let mut rest = &input[end + 2..];
    let integer = || parse_int(line).ok_or(ReadError::Malformed);
    let len = || usize::try_from(integer()?).map_err(|_| ReadError::Malformed);
    let mut data = || {
        let (data, after) = rest.split_at_checked(len()?).ok_or(ReadError::Incomplete)?;
        rest = after.get(2..).ok_or(ReadError::Incomplete)?;
        Ok(data)
    };
    let token = match (kind, line) {
        (b'_', _) | (b'$' | b'*', b"-1") => Token::Null,
        (b'+', _) => Token::Status(line),
        (b'-', _) => Token::Error(line),
        (b':', _) => Token::Integer(integer()?),
        (b',', _) => {
            let value = str::from_utf8(line).ok().and_then(|text| text.parse().ok());
            Token::Double(value.ok_or(ReadError::Malformed)?)
        }
        (b'#', _) => Token::Boolean(line == b"t"),
        (b'$', _) => Token::Bulk(data()?),
        // A big number, which only a script makes. RESP2 gives it as a string too.
        (b'(', _) => Token::Bulk(line),
        (b'=', _) => Token::Verbatim(data()?.get(4..).ok_or(ReadError::Malformed)?),
        (b'*', _) => Token::Array(len()?),
        (b'~', _) => Token::Set(len()?),
        (b'>', _) => Token::Push(len()?),
        (b'%', _) => Token::Map(len()?),
        _ => return Err(ReadError::Malformed),
    };
    *input = rest;
    Ok(token)
}

/// A whole reply that owns its contents.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Reply {
    Null,
    Status(Vec<u8>),
    /// Starts with its code, such as `ERR` or `WRONGTYPE`.
    Error(Vec<u8>),
    Integer(i64),
    Double(f64),
    Boolean(bool),
    Bulk(Vec<u8>),
    Verbatim(Vec<u8>),
    Array(Vec<Reply>),
    Set(Vec<Reply>),
    Push(Vec<Reply>),
    Map(Vec<(Reply, Reply)>),
}

impl Reply {
    /// Reads one reply and moves `input` past it. On an error `input` stays as it was.
    pub fn read(input: &mut &[u8]) -> Result<Self, ReadError> {
        let mut rest = *input;
        let reply = Self::read_nested(&mut rest, MAX_DEPTH)?;
        *input = rest;
        Ok(reply)
    }

    fn read_nested(input: &mut &[u8], depth_left: usize) -> Result<Self, ReadError> {
        let depth_left = depth_left.checked_sub(1).ok_or(ReadError::Malformed)?;
        let token = read_token(input)?;
        let mut next = || Self::read_nested(input, depth_left);
        Ok(match token {
            Token::Null => Self::Null,
            Token::Status(text) => Self::Status(text.to_vec()),
            Token::Error(text) => Self::Error(text.to_vec()),
            Token::Integer(value) => Self::Integer(value),
            Token::Double(value) => Self::Double(value),
            Token::Boolean(value) => Self::Boolean(value),
            Token::Bulk(bytes) => Self::Bulk(bytes.to_vec()),
            Token::Verbatim(text) => Self::Verbatim(text.to_vec()),
            Token::Array(len) => Self::Array(repeat(len, next)?),
            Token::Set(len) => Self::Set(repeat(len, next)?),
            Token::Push(len) => Self::Push(repeat(len, next)?),
            Token::Map(len) => Self::Map(repeat(len, || Ok((next()?, next()?)))?),
        })
    }
}

fn repeat<T>(len: usize, read: impl FnMut() -> Result<T, ReadError>) -> Result<Vec<T>, ReadError> {
    std::iter::repeat_with(read).take(len).collect()
}

/// One line that shows each type apart: `OK`, `"bulk"`, `7`, `1.0`, `nil`, `(error) ERR …`,
/// `["array"]`, `~["set"]`, `>["push"]`, `{"map": 1}`, `="verbatim"`.
impl fmt::Display for Reply {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let list =
            |items: &[Self]| items.iter().map(Self::to_string).collect::<Vec<_>>().join(", ");
        match self {
            Self::Null => write!(out, "nil"),
            Self::Status(text) => write!(out, "{}", String::from_utf8_lossy(text)),
            Self::Error(text) => write!(out, "(error) {}", String::from_utf8_lossy(text)),
            Self::Integer(value) => write!(out, "{value}"),
            Self::Double(value) => write!(out, "{value:?}"),
            Self::Boolean(value) => write!(out, "{value}"),
            Self::Bulk(bytes) => write!(out, "\"{}\"", bytes.escape_ascii()),
            Self::Verbatim(text) => write!(out, "=\"{}\"", text.escape_ascii()),
            Self::Array(items) => write!(out, "[{}]", list(items)),
            Self::Set(items) => write!(out, "~[{}]", list(items)),
            Self::Push(items) => write!(out, ">[{}]", list(items)),
            Self::Map(pairs) => {
                let pairs: Vec<_> =
                    pairs.iter().map(|(key, value)| format!("{key}: {value}")).collect();
                write!(out, "{{{}}}", pairs.join(", "))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_reply_only_when_it_is_whole() {
        let bytes =
            b"*5\r\n%1\r\n+a\r\n,inf\r\n~1\r\n#t\r\n$4\r\n\r\n\r\n\r\n=5\r\ntxt:x\r\n*-1\r\n";
        for cut in 0..bytes.len() {
            assert_eq!(Reply::read(&mut &bytes[..cut]), Err(ReadError::Incomplete));
        }
        let reply = Reply::read(&mut &bytes[..]).unwrap();
        assert_eq!(reply.to_string(), r#"[{a: inf}, ~[true], "\r\n\r\n", ="x", nil]"#);
    }

    #[test]
    fn a_short_bulk_reads_as_any_token_does() {
        for length in ["0", "7", "07", "10", "99", "100", "999", "1000", "1x", "-1", ""] {
            let frame = format!("${length}\r\n{}\r\n+", "v".repeat(length.parse().unwrap_or(0)));
            for cut in 0..=frame.len() {
                let [mut quick, mut general] = [&frame.as_bytes()[..cut]; 2];
                let expected = read_any_token(&mut general);
                assert_eq!(read_token(&mut quick), expected, "${length} cut at {cut}");
                assert_eq!(quick, general);
            }
        }
    }

    #[test]
    fn refuses_endless_nesting() {
        assert_eq!(Reply::read(&mut "*1\r\n".repeat(1_000).as_bytes()), Err(ReadError::Malformed));
    }
}
