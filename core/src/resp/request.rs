//! Parsing requests, as slices of the bytes that arrived. A declared length reserves nothing.

use memchr::memchr;

use crate::text::{parse_int, split_words};

/// The longest inline command, and the longest line that declares a length.
const MAX_LINE_BYTES: usize = 64 * 1024;
const MAX_ARGUMENTS: i64 = i32::MAX as i64;

#[derive(Debug, PartialEq)]
pub enum Frame {
    /// A request of `len` bytes, whose arguments (perhaps none) were added to the caller's list.
    Array {
        len: usize,
    },
    /// A typed line. Its words are copies, because escapes change them.
    Inline {
        len: usize,
        words: Vec<Vec<u8>>,
    },
    Incomplete(Progress),
}

/// How much of an unfinished request is known to be sound, so that one which arrives in many
/// pieces is not parsed from its start each time.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Progress {
    checked_bytes: usize,
    missing_arguments: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ProtocolError {
    InlineTooLong,
    UnbalancedQuotes,
    CountLineTooLong,
    InvalidCount,
    LengthLineTooLong,
    InvalidLength,
    ExpectedBulk(u8),
}

impl ProtocolError {
    pub fn message(self) -> Vec<u8> {
        let cause: &[u8] = match self {
            Self::InlineTooLong => b"too big inline request",
            Self::UnbalancedQuotes => b"unbalanced quotes in request",
            Self::CountLineTooLong => b"too big mbulk count string",
            Self::InvalidCount => b"invalid multibulk length",
            Self::LengthLineTooLong => b"too big bulk count string",
            Self::InvalidLength => b"invalid bulk length",
            Self::ExpectedBulk(found) => &[&b"expected '$', got '"[..], &[found, b'\'']].concat(),
        };
        [b"ERR Protocol error: ", cause].concat()
    }
}

/// Parses the request at the start of `input`. Unless that is a whole array, whatever it added to
/// `arguments` means nothing.
#[inline(always)]
pub fn parse_request<'a>(
    input: &'a [u8],
    max_bulk_bytes: usize,
    arguments: &mut Vec<&'a [u8]>,
) -> Result<Frame, ProtocolError> {
    match input.first() {
        Some(b'*') => {}
        Some(_) => return parse_inline(input),
        None => return Ok(Frame::Incomplete(Progress::default())),
    }
    let Some((count, checked_bytes)) = header(input, ProtocolError::CountLineTooLong)? else {
        return Ok(Frame::Incomplete(Progress::default()));
    };
    let count = count.filter(|&count| count <= MAX_ARGUMENTS).ok_or(ProtocolError::InvalidCount)?;
    let (mut rest, mut missing_arguments) = (&input[checked_bytes..], count.max(0) as usize);
    while missing_arguments > 0 {
        let Some((argument, after)) = short_bulk(rest, max_bulk_bytes) else {
            let progress = Progress { checked_bytes: input.len() - rest.len(), missing_arguments };
            return parse_rest(input, progress, max_bulk_bytes, arguments);
        };
        arguments.push(argument);
        (rest, missing_arguments) = (after, missing_arguments - 1);
    }
    Ok(Frame::Array { len: input.len() - rest.len() })
}

/// The usual argument, which is sound, whole and under a hundred bytes, and what follows it.
#[inline(always)]
fn short_bulk(input: &[u8], max_bulk_bytes: usize) -> Option<(&[u8], &[u8])> {
    let digit = |byte: &u8| usize::from(byte - b'0');
    let (len, rest) = match input {
        [b'$', ones @ b'0'..=b'9', b'\r', _, rest @ ..] => (digit(ones), rest),
        [b'$', tens @ b'1'..=b'9', ones @ b'0'..=b'9', b'\r', _, rest @ ..] => {
            (digit(tens) * 10 + digit(ones), rest)
        }
        _ => return None,
    };
    let (bulk, after) = rest.split_at_checked(len + 2)?;
    (len <= max_bulk_bytes).then_some((&bulk[..len], after))
}

#[inline(never)]
fn parse_rest<'a>(
    input: &'a [u8],
    mut progress: Progress,
    max_bulk_bytes: usize,
    arguments: &mut Vec<&'a [u8]>,
) -> Result<Frame, ProtocolError> {
    progress.read_arguments(input, max_bulk_bytes, |argument| arguments.push(argument))?;
    Ok(match progress.missing_arguments {
        0 => Frame::Array { len: progress.checked_bytes },
        _ => Frame::Incomplete(progress),
    })
}

impl Progress {
    /// Looks at what has been added to the request, and says whether it is still unfinished.
    pub fn needs_more(&mut self, input: &[u8], max_bulk_bytes: usize) -> bool {
        self.read_arguments(input, max_bulk_bytes, |_| {}).is_ok() && self.missing_arguments > 0
    }

    #[inline]
    fn read_arguments<'a>(
        &mut self,
        input: &'a [u8],
        max_bulk_bytes: usize,
        mut found: impl FnMut(&'a [u8]),
    ) -> Result<(), ProtocolError> {
        while self.missing_arguments > 0 {
            let rest = &input[self.checked_bytes..];
            let Some((len, start)) = header(rest, ProtocolError::LengthLineTooLong)? else {
                break;
            };
            if rest[0] != b'$' {
                return Err(ProtocolError::ExpectedBulk(rest[0]));
            }
            let len = len.and_then(|len| usize::try_from(len).ok());
            let len =
                len.filter(|&len| len <= max_bulk_bytes).ok_or(ProtocolError::InvalidLength)?;
            // Like Redis, skip the two bytes after the data without looking at them.
            let Some(bulk) = rest.get(start..start + len + 2) else { break };
            found(&bulk[..len]);
            self.checked_bytes += start + len + 2;
            self.missing_arguments -= 1;
        }
        Ok(())
    }
}

/// Reads a line such as `$12\r\n`, if it is all there: its number, if valid, and its length.
#[inline(always)]
fn header(
    input: &[u8],
    too_long: ProtocolError,
) -> Result<Option<(Option<i64>, usize)>, ProtocolError> {
    let digit = |byte: u8| i64::from(byte - b'0');
    match *input {
        [b'$' | b'*', ones @ b'0'..=b'9', b'\r', _, ..] => Ok(Some((Some(digit(ones)), 4))),
        [b'$' | b'*', tens @ b'1'..=b'9', ones @ b'0'..=b'9', b'\r', _, ..] => {
            Ok(Some((Some(digit(tens) * 10 + digit(ones)), 5)))
        }
        _ => long_header(input, too_long),
    }
}

fn long_header(
    input: &[u8],
    too_long: ProtocolError,
) -> Result<Option<(Option<i64>, usize)>, ProtocolError> {
    match memchr(b'\r', input) {
        Some(end) if end + 2 <= input.len() => {
            Ok(Some((input.get(1..end).and_then(parse_int), end + 2)))
        }
        None if input.len() > MAX_LINE_BYTES => Err(too_long),
        _ => Ok(None),
    }
}

#[cold]
fn parse_inline(input: &[u8]) -> Result<Frame, ProtocolError> {
    match memchr(b'\n', input) {
        Some(end) => {
            let words = split_words(&input[..end]).ok_or(ProtocolError::UnbalancedQuotes)?;
            Ok(Frame::Inline { len: end + 1, words })
        }
        None if input.len() > MAX_LINE_BYTES => Err(ProtocolError::InlineTooLong),
        None => Ok(Frame::Incomplete(Progress::default())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(input: &[u8]) -> Result<Frame, ProtocolError> {
        parse_request(input, 1_000, &mut Vec::new())
    }

    #[test]
    fn a_request_is_complete_only_with_its_last_byte() {
        let request = format!("*3\r\n$3\r\nSET\r\n$0\r\n\r\n$120\r\n{}\r\n", "\n".repeat(120));
        let request = request.as_bytes();
        for cut in 0..request.len() {
            let Ok(Frame::Incomplete(mut progress)) = parse(&request[..cut]) else {
                panic!("{cut} bytes were taken for a request");
            };
            assert!(cut < 4 || progress.needs_more(&request[..request.len() - 1], 1_000));
            assert!(!progress.needs_more(request, 1_000));
        }
        let mut arguments = Vec::new();
        let frame = parse_request(request, 1_000, &mut arguments);
        assert_eq!(frame, Ok(Frame::Array { len: request.len() }));
        assert_eq!(arguments, [&b"SET"[..], b"", &[b'\n'; 120]]);
    }

    #[test]
    fn names_what_is_malformed() {
        let endless = |start: &str| format!("{start}{}", "1".repeat(MAX_LINE_BYTES));
        for (input, error) in [
            ("*x\r\n", ProtocolError::InvalidCount),
            ("*3000000000\r\n", ProtocolError::InvalidCount),
            ("*1\r\n$-1\r\n", ProtocolError::InvalidLength),
            ("*1\r\n$01\r\n", ProtocolError::InvalidLength),
            ("*1\r\n$1001\r\n", ProtocolError::InvalidLength),
            ("*1\r\n:1\r\n", ProtocolError::ExpectedBulk(b':')),
            ("*1\r\n\r\n", ProtocolError::ExpectedBulk(b'\r')),
            ("get \"k\n", ProtocolError::UnbalancedQuotes),
            (&endless("a"), ProtocolError::InlineTooLong),
            (&endless("*"), ProtocolError::CountLineTooLong),
            (&endless("*1\r\n$"), ProtocolError::LengthLineTooLong),
        ] {
            assert_eq!(parse(input.as_bytes()), Err(error));
        }
    }
}
