//! Splitting a typed line into arguments, with the quoting of redis-cli and redis.conf.

use super::{is_space, skip_spaces};

/// Returns `None` when a quote is left open, or closes in the middle of a word.
pub fn split_words(line: &[u8]) -> Option<Vec<Vec<u8>>> {
    let mut words = Vec::new();
    let mut rest = skip_spaces(line);
    while !rest.is_empty() {
        let mut word = Vec::new();
        rest = skip_spaces(take_word(rest, &mut word)?);
        words.push(word);
    }
    Some(words)
}

fn take_word<'a>(line: &'a [u8], word: &mut Vec<u8>) -> Option<&'a [u8]> {
    let plain = line.iter().take_while(|byte| !b" \t\r\n\"'".contains(byte)).count();
    word.extend_from_slice(&line[..plain]);
    let [quote @ (b'"' | b'\''), quoted @ ..] = &line[plain..] else {
        return Some(&line[plain..]);
    };
    let mut rest = quoted;
    loop {
        let (byte, after) = match (quote, rest) {
            (b'"', [b'\\', escape @ ..]) => unescape(escape)?,
            (b'\'', [b'\\', b'\'', after @ ..]) => (b'\'', after),
            (_, [byte, after @ ..]) if byte == quote => {
                return after.first().is_none_or(|&next| is_space(next)).then_some(after);
            }
            (_, [byte, after @ ..]) => (*byte, after),
            (_, []) => return None,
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
    fn refuses_unbalanced_quotes() {
        for line in [r#"a "b"#, "a 'b", r#""a"b"#, r#""a\"#] {
            assert_eq!(split_words(line.as_bytes()), None, "{line}");
        }
    }
}
