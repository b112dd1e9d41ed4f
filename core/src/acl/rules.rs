//! The words that describe a user: grouping them, and what can be wrong with one.

use crate::text::is_space;

pub type Word = Vec<u8>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RuleError {
    Syntax,
    UnknownName,
    AfterAllKeys,
    AfterAllChannels,
    NoSuchPassword,
    BadHash,
    ArgumentOfSubcommand,
    UnclosedSelector,
}

impl RuleError {
    pub fn text(self) -> &'static str {
        match self {
            Self::Syntax => "Syntax error",
            Self::UnknownName => "Unknown command or category name in ACL",
            Self::AfterAllKeys => {
                "Adding a pattern after the * pattern (or the 'allkeys' flag) is not valid and \
                 does not have any effect. Try 'resetkeys' to start with an empty list of patterns"
            }
            Self::AfterAllChannels => {
                "Adding a pattern after the * pattern (or the 'allchannels' flag) is not valid and \
                 does not have any effect. Try 'resetchannels' to start with an empty list of \
                 channels"
            }
            Self::NoSuchPassword => {
                "The password you are trying to remove from the user does not exist"
            }
            Self::BadHash => {
                "The password hash must be exactly 64 characters and contain only lowercase \
                 hexadecimal characters"
            }
            Self::ArgumentOfSubcommand => "Allowing first-arg of a subcommand is not supported",
            Self::UnclosedSelector => "Unmatched parenthesis in selector definition",
        }
    }
}

pub struct BadRule {
    /// With any password taken out.
    pub rule: Word,
    /// Its place among the rules, from 1.
    pub number: usize,
    pub cause: RuleError,
}

impl BadRule {
    pub fn new(rule: &[u8], number: usize, cause: RuleError) -> Self {
        let mut words = rule.split_inclusive(|&byte| is_space(byte) || byte == b'(');
        let mut rule = Word::new();
        for word in &mut words {
            if let [sign @ (b'>' | b'<' | b'#' | b'!'), ..] = word {
                rule.push(*sign);
                rule.extend_from_slice(b"(redacted)");
                break;
            }
            rule.extend_from_slice(word);
        }
        Self { rule, number, cause }
    }
}

/// Whether it can stand in a line of a file and be read back as one word.
pub fn is_one_word(text: &[u8]) -> bool {
    !text.iter().any(|&byte| is_space(byte) || byte == 0)
}

/// Quotes mean nothing here.
pub fn split(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| is_space(byte)).filter(|word| !word.is_empty())
}

/// Joins the words of each selector, from `(` to `)`, into one rule.
pub fn group(mut words: &[&[u8]]) -> Result<Vec<Word>, BadRule> {
    let mut rules = Vec::new();
    while let [first, ..] = words {
        let last = match first.starts_with(b"(") {
            true => words.iter().position(|word| word.ends_with(b")")),
            false => Some(0),
        };
        let unclosed = || BadRule::new(first, rules.len() + 1, RuleError::UnclosedSelector);
        let last = last.ok_or_else(unclosed)?;
        rules.push(words[..=last].join(&b' '));
        words = &words[last + 1..];
    }
    Ok(rules)
}
