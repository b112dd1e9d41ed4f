//! What the words of a line ask for.

/// A few lines are for the console itself, and never reach a database.
#[derive(Debug, PartialEq, Eq)]
pub enum Intent<'a> {
    Quit,
    Clear,
    Help { topic: &'a [Vec<u8>] },
    Run { command: &'a [Vec<u8>], times: u64 },
}

impl<'a> Intent<'a> {
    /// `None` for an empty line.
    pub fn of_line(words: &'a [Vec<u8>]) -> Option<Self> {
        let (first, rest) = words.split_first()?;
        let first = String::from_utf8_lossy(first).to_ascii_lowercase();
        Some(match (first.as_str(), first.parse()) {
            ("quit" | "exit", _) => Self::Quit,
            ("clear", _) if rest.is_empty() => Self::Clear,
            (_, Ok(times)) if !rest.is_empty() => Self::of_command(rest, times),
            _ => Self::of_command(words, 1),
        })
    }

    /// For words that come from a program's arguments, where QUIT is a command like any other.
    pub fn of_command(command: &'a [Vec<u8>], times: u64) -> Self {
        match command {
            [name, topic @ ..] if name.eq_ignore_ascii_case(b"help") || name == b"?" => {
                Self::Help { topic }
            }
            _ => Self::Run { command, times },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::split_words;

    #[test]
    fn tells_the_consoles_lines_from_commands() {
        let words = split_words(b"3 CLEAR x").unwrap();
        assert_eq!(Intent::of_line(&words), Some(Intent::Run { command: &words[1..], times: 3 }));
        assert_eq!(
            Intent::of_line(&words[..1]),
            Some(Intent::Run { command: &words[..1], times: 1 })
        );
        assert_eq!(Intent::of_line(&words[1..2]), Some(Intent::Clear));
        assert_eq!(
            Intent::of_line(&words[1..]),
            Some(Intent::Run { command: &words[1..], times: 1 })
        );
        assert_eq!(Intent::of_line(&[]), None);

        let words = split_words(b"? get").unwrap();
        assert_eq!(Intent::of_line(&words), Some(Intent::Help { topic: &words[1..] }));
    }
}
