//! The records of a log: commands, checksum lines, and lines that mean nothing.

use memchr::memchr;
use xxhash_rust::xxh3::xxh3_64;

pub const CHECKSUM_PREFIX: &[u8] = b"#XXH3:";
const CHECKSUM_DIGITS: usize = 16;
/// What a person puts in place of the digits, after editing the commands that they cover.
const WAIVER: &[u8] = b"-";
/// Enough for any count or length that fits a `u64`.
const MAX_LENGTH_DIGITS: usize = 19;

#[derive(Debug, PartialEq)]
pub enum Record {
    Command,
    /// `None` if it has been waived.
    Checksum(Option<u64>),
    /// A blank line, or any other comment.
    Remark,
}

#[derive(Debug, PartialEq)]
pub enum Flaw {
    /// More bytes could make it a record.
    Unfinished,
    Malformed,
}

/// Reads the record at the start of `bytes`, and returns it with its length. A command's words are
/// added to `words`. Unlike a client's request, every byte of it is checked.
#[inline]
pub fn parse<'a>(bytes: &'a [u8], words: &mut Vec<&'a [u8]>) -> Result<(Record, usize), Flaw> {
    match bytes {
        [] | [b'\r'] => Err(Flaw::Unfinished),
        [b'\n', ..] => Ok((Record::Remark, 1)),
        [b'\r', b'\n', ..] => Ok((Record::Remark, 2)),
        [b'#', ..] => {
            let end = memchr(b'\n', bytes).ok_or(Flaw::Unfinished)?;
            Ok((parse_comment(&bytes[..end]).ok_or(Flaw::Malformed)?, end + 1))
        }
        _ => parse_command(bytes, words).map(|len| (Record::Command, len)),
    }
}

pub fn parse_comment(line: &[u8]) -> Option<Record> {
    let Some(digits) = line.strip_prefix(CHECKSUM_PREFIX) else { return Some(Record::Remark) };
    match digits.trim_ascii_end() {
        WAIVER => Some(Record::Checksum(None)),
        digits if digits.len() == CHECKSUM_DIGITS => {
            let sum = u64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?;
            Some(Record::Checksum(Some(sum)))
        }
        _ => None,
    }
}

#[inline]
fn parse_command<'a>(bytes: &'a [u8], words: &mut Vec<&'a [u8]>) -> Result<usize, Flaw> {
    let (count, mut rest) = header(bytes, b'*')?;
    if count == 0 {
        return Err(Flaw::Malformed);
    }
    for _ in 0..count {
        let (len, body) = header(rest, b'$')?;
        let split = usize::try_from(len).ok().and_then(|len| body.split_at_checked(len));
        let (word, after) = split.ok_or(Flaw::Unfinished)?;
        words.push(word);
        rest = line_end(after)?;
    }
    Ok(bytes.len() - rest.len())
}

/// Reads a line such as `$12`, and returns its number and what follows it.
#[inline]
fn header(bytes: &[u8], kind: u8) -> Result<(u64, &[u8]), Flaw> {
    let (&first, rest) = bytes.split_first().ok_or(Flaw::Unfinished)?;
    let count = rest.iter().take(MAX_LENGTH_DIGITS).take_while(|b| b.is_ascii_digit()).count();
    if first != kind || count == 0 && !rest.is_empty() {
        return Err(Flaw::Malformed);
    }
    let (digits, rest) = rest.split_at(count);
    let number = digits.iter().fold(0, |number, digit| number * 10 + u64::from(digit - b'0'));
    Ok((number, line_end(rest)?))
}

#[inline]
fn line_end(bytes: &[u8]) -> Result<&[u8], Flaw> {
    match bytes {
        [b'\r', b'\n', rest @ ..] => Ok(rest),
        [] | [b'\r'] => Err(Flaw::Unfinished),
        _ => Err(Flaw::Malformed),
    }
}

/// Adds `commands` and their checksum line to `out`, unless there are none.
pub fn seal(commands: &[u8], out: &mut Vec<u8>) {
    if commands.is_empty() {
        return;
    }
    let sum = xxh3_64(commands);
    let digit = |place: usize| b"0123456789abcdef"[(sum >> (4 * place)) as usize & 15];
    out.reserve(commands.len() + CHECKSUM_PREFIX.len() + CHECKSUM_DIGITS + 2);
    out.extend_from_slice(commands);
    out.extend_from_slice(CHECKSUM_PREFIX);
    out.extend((0..CHECKSUM_DIGITS).rev().map(digit));
    out.extend_from_slice(b"\r\n");
}

fn is_flush(name: &[u8]) -> bool {
    name.eq_ignore_ascii_case(b"flushall") || name.eq_ignore_ascii_case(b"flushdb")
}

/// As [`seal`], but each flush gets a checksum of its own, so that it can be deleted by hand.
pub fn seal_around_flushes(commands: &[u8], out: &mut Vec<u8>) {
    let (mut sealed, mut at, mut words) = (0, 0, Vec::new());
    while let Ok(len) = parse_command(&commands[at..], &mut words) {
        if is_flush(words[0]) {
            seal(&commands[sealed..at], out);
            seal(&commands[at..at + len], out);
            sealed = at + len;
        }
        at += len;
        words.clear();
    }
    seal(&commands[sealed..], out);
}
