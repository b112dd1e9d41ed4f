//! The syntax of a config file: lines of words, quoted as for redis-cli.

use crate::text::split_words;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
pub const NOT_UTF8: &str = "it is not UTF-8 text";

/// Each line with its end, which is LF, CRLF or CR.
pub fn lines(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let len = match memchr::memchr2(b'\n', b'\r', text) {
            Some(at) => at + 1 + usize::from(text[at..].starts_with(b"\r\n")),
            None => text.len(),
        };
        text.split_off(..len).filter(|line| !line.is_empty())
    })
}

/// Empty for a blank line or a comment, which may be in any encoding.
pub fn content(line: &[u8]) -> Result<&[u8], &'static str> {
    let line = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line).trim_ascii();
    if line.starts_with(b"#") {
        return Ok(&[]);
    } else if line.contains(&0) {
        return Err("it has zero bytes, as UTF-16 does: save the file as UTF-8");
    }
    Ok(line)
}

pub fn words(line: &[u8]) -> Result<Vec<String>, &'static str> {
    let words = split_words(content(line)?).ok_or("its quotes are unbalanced")?;
    words.into_iter().map(|word| String::from_utf8(word).map_err(|_| NOT_UTF8)).collect()
}

/// One line, without its end, from which [`words`] gets the same words back whatever they hold.
pub fn write_line(name: &str, words: &[String]) -> String {
    let is_plain = |byte: u8| byte.is_ascii_graphic() && !b"\"'".contains(&byte);
    words.iter().fold(name.into(), |line, word| {
        match !word.is_empty() && word.bytes().all(is_plain) {
            true => format!("{line} {word}"),
            false => format!("{line} \"{}\"", word.as_bytes().escape_ascii()),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_word_survives_being_written_on_one_line() {
        let mut rng = fastrand::Rng::with_seed(1);
        let letters: Vec<char> = "ax41n \t\r\n\0\x0b\"'\\#é\u{feff}\u{2028}".chars().collect();
        for _ in 0..2000 {
            let mut word = || (0..rng.usize(..6)).map(|_| *rng.choice(&letters).unwrap()).collect();
            let given: [String; 2] = [word(), word()];
            let line = write_line("name", &given);
            assert_eq!(lines(line.as_bytes()).count(), 1);
            assert_eq!(words(line.as_bytes()).unwrap()[1..], given);
        }
    }
}
