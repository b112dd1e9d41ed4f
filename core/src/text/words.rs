//! Splitting a typed line into arguments, with the quoting of redis-cli and redis.conf.

use super::{is_space, skip_spaces};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QuoteError {
    LeftOpen,
    ClosedWithinWord,
}

/// One command of a text.
#[derive(Debug, PartialEq, Eq)]
pub struct Line<'a> {
    /// From its first word to its last.
    pub text: &'a [u8],
    pub words: Vec<Vec<u8>>,
}

/// Returns `None` when a quote is left open, or closes in the middle of a word.
pub fn split_words(line: &[u8]) -> Option<Vec<Vec<u8>>> {
    let mut words = Vec::new();
    let mut rest = skip_spaces(line);
    while !rest.is_empty() {
        let mut word = Vec::new();
        rest = skip_spaces(take_word(rest, &mut word).ok()?);
        words.push(word);
    }
    Some(words)
}

/// Splits at each line end that is outside quotes, and leaves out empty lines. An error comes with
/// the offset of the word that has it.
pub fn split_lines(text: &[u8]) -> Result<Vec<Line<'_>>, (QuoteError, usize)> {
    let offset = |rest: &[u8]| text.len() - rest.len();
    let (mut lines, mut words) = (Vec::new(), Vec::new());
    let mut rest = skip_spaces(text);
    let mut start = offset(rest);
    while !rest.is_empty() {
        let mut word = Vec::new();
        let end = offset(take_word(rest, &mut word).map_err(|error| (error, offset(rest)))?);
        words.push(word);
        rest = skip_spaces(&text[end..]);
        if rest.is_empty() || text[end..offset(rest)].contains(&b'\n') {
            lines.push(Line { text: &text[start..end], words: std::mem::take(&mut words) });
            start = offset(rest);
        }
    }
    Ok(lines)
}

fn take_word<'a>(line: &'a [u8], word: &mut Vec<u8>) -> Result<&'a [u8], QuoteError> {
    let plain = line.iter().take_while(|byte| !b" \t\r\n\"'".contains(byte)).count();
    word.extend_from_slice(&line[..plain]);
    let [quote @ (b'"' | b'\''), quoted @ ..] = &line[plain..] else {
        return Ok(&line[plain..]);
    };
    let mut rest = quoted;
    loop {
        let (byte, after) = match (quote, rest) {
            (b'"', [b'\\', escape @ ..]) => unescape(escape).ok_or(QuoteError::LeftOpen)?,
            (b'\'', [b'\\', b'\'', after @ ..]) => (b'\'', after),
            (_, [byte, after @ ..]) if byte == quote => {
                let ends_word = after.first().is_none_or(|&next| is_space(next));
                return ends_word.then_some(after).ok_or(QuoteError::ClosedWithinWord);
            }
            (_, [byte, after @ ..]) => (*byte, after),
            (_, []) => return Err(QuoteError::LeftOpen),
        };
        word.push(byte);
        rest = after;
    }
}

fn unescape(escape: &[u8]) -> Option<(u8, &[u8])> {
    let hex = |digit: &u8| char::from(*digit).to_digit(16);
    if let [b'x', high, low, after @ ..] = escape
        && let (Some(high), Some(low)) = (hex(high), hex(low))
    {
        return Some(((high * 16 + low) as u8, after));
    }
    let (letter, after) = escape.split_first()?;
    let byte = match letter {
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'b' => 0x08,
        b'a' => 0x07,
        other => *other,
    };
    Some((byte, after))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn honours_quotes_and_escapes() {
        let words = split_words(br#"  set	"a b\x41\n\"" 'it\'s \n' "" k"e y" "#).unwrap();
        assert_eq!(words, [&b"set"[..], b"a bA\n\"", b"it's \\n", b"", b"ke y"]);
    }

    #[test]
    fn a_line_ends_only_outside_quotes() {
        let lines = split_lines(b"\n set doc 'a\ndel b' \r\n\nget doc").unwrap();
        let texts: Vec<_> = lines.iter().map(|line| line.text).collect();
        assert_eq!(texts, [&b"set doc 'a\ndel b'"[..], b"get doc"]);
        assert_eq!(lines[0].words, [&b"set"[..], b"doc", b"a\ndel b"]);
        assert_eq!(split_lines(b"del a\nset b 'c\n"), Err((QuoteError::LeftOpen, 12)));
        assert_eq!(split_lines(b"get 'a'b"), Err((QuoteError::ClosedWithinWord, 4)));
    }

    #[test]
    fn refuses_unbalanced_quotes() {
        for line in [r#"a "b"#, "a 'b", r#""a"b"#, r#""a\"#] {
            assert_eq!(split_words(line.as_bytes()), None, "{line}");
        }
    }
}
