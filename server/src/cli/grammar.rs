//! What may follow the words that have been typed, for hints and completion.
//!
//! A command's arguments are a list of what is still to come. Each word takes the start off one of
//! them, and leaves the rest of it in its place. There is no backtracking: a hint may be a guess.

use ruddle_core::syntax::{Argument, Shape};
use ruddle_core::{Command, commands};

/// The arguments that are still to come, as a manual writes them.
pub fn hint(words: &[Vec<u8>]) -> Option<String> {
    let (command, rest) = resolve(words)?;
    Some(show_all(&still_to_come(command, rest)?, " ")).filter(|hint| !hint.is_empty())
}

/// The names and keywords that may come next, in upper case.
pub fn next_words(words: &[Vec<u8>]) -> Vec<String> {
    let names =
        |commands: &[Command]| commands.iter().map(own_name).map(str::to_uppercase).collect();
    match (words, resolve(words)) {
        ([], _) => names(commands()),
        ([first, topic @ ..], _) if first.eq_ignore_ascii_case(b"help") => next_words(topic),
        (_, Some((command, []))) if !command.subcommands().is_empty() => {
            names(command.subcommands())
        }
        (_, Some((command, rest))) => {
            let pending = still_to_come(command, rest).unwrap_or_default();
            let keywords = openings(&pending).into_iter().flatten();
            keywords.map(String::from).collect()
        }
        (_, None) => Vec::new(),
    }
}

fn own_name(command: &Command) -> &'static str {
    command.name().rsplit('|').next().unwrap_or_default()
}

/// The command or subcommand that the words name, and the words after its name.
fn resolve(words: &[Vec<u8>]) -> Option<(&'static Command, &[Vec<u8>])> {
    let find = |among: &'static [Command], word: &[u8]| {
        among.iter().find(|command| own_name(command).as_bytes().eq_ignore_ascii_case(word))
    };
    let command = find(commands(), words.first()?)?;
    match words.get(1) {
        Some(word) if !command.subcommands().is_empty() => {
            Some((find(command.subcommands(), word)?, &words[2..]))
        }
        _ => Some((command, &words[1..])),
    }
}

fn still_to_come(command: &Command, words: &[Vec<u8>]) -> Option<Vec<Argument>> {
    words.iter().try_fold(command.arguments(), |pending, word| {
        let mut keywords = openings(&pending).into_iter().flatten();
        advance(&pending, keywords.find(|keyword| keyword.as_bytes().eq_ignore_ascii_case(word)))
    })
}

/// The arguments that the next word may belong to: up to the first that cannot be left out.
fn reachable(pending: &[Argument]) -> &[Argument] {
    let optional = pending.iter().take_while(|argument| argument.is_optional).count();
    pending.get(..=optional).unwrap_or(pending)
}

/// How the next word may look: a keyword, or `None` for a value.
fn openings(pending: &[Argument]) -> Vec<Option<&'static str>> {
    let of_argument = |argument: &Argument| match &argument.shape {
        Shape::Keyword(keyword) => vec![Some(*keyword)],
        Shape::Value { .. } => vec![None],
        Shape::Sequence(parts) => openings(parts),
        Shape::OneOf(choices) => choices.chunks(1).flat_map(openings).collect(),
    };
    reachable(pending).iter().flat_map(of_argument).collect()
}

/// What is left of `pending` after a keyword, or after a value if that is `None`.
fn advance(pending: &[Argument], keyword: Option<&str>) -> Option<Vec<Argument>> {
    reachable(pending).iter().enumerate().find_map(|(at, argument)| {
        let mut left = match &argument.shape {
            Shape::Keyword(own) => (keyword == Some(own)).then(Vec::new),
            Shape::Value { .. } => keyword.is_none().then(Vec::new),
            Shape::Sequence(parts) => advance(parts, keyword),
            Shape::OneOf(choices) => choices.chunks(1).find_map(|choice| advance(choice, keyword)),
        }?;
        if argument.repeats {
            let mut again = argument.clone();
            again.is_optional = true;
            left.push(again);
        }
        // Options come in any order, so those that an option has passed over stay on offer.
        if argument.is_optional && keyword.is_some() {
            left.extend_from_slice(&pending[..at]);
        }
        left.extend_from_slice(&pending[at + 1..]);
        Some(left)
    })
}

fn show_all(arguments: &[Argument], separator: &str) -> String {
    let is_choice = separator == "|";
    let show = |argument: &Argument| {
        let (text, needs_brackets) = match &argument.shape {
            Shape::Keyword(name) | Shape::Value { name, .. } => (String::from(*name), false),
            Shape::Sequence(parts) => (show_all(parts, " "), argument.repeats),
            Shape::OneOf(choices) => (show_all(choices, "|"), argument.repeats || !is_choice),
        };
        let dots = if argument.repeats { "..." } else { "" };
        match (argument.is_optional, needs_brackets) {
            (true, _) => format!("[{text}]{dots}"),
            (false, true) => format!("({text}){dots}"),
            (false, false) => format!("{text}{dots}"),
        }
    };
    arguments.iter().map(show).collect::<Vec<_>>().join(separator)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<Vec<u8>> {
        ruddle_core::split_words(line.as_bytes()).unwrap()
    }

    #[test]
    fn a_hint_shrinks_as_words_are_typed() {
        let after = |line| hint(&words(line)).unwrap_or_default();
        assert_eq!(after("hset"), "key (field value)...");
        assert_eq!(after("hset k f"), "value [field value]...");
        assert_eq!(after("OBJECT encoding"), "key");
        assert_eq!(after("scan 0 count"), "count [MATCH pattern] [TYPE type]");
        assert_eq!(after("get k"), "");
        assert_eq!(after("get k extra"), "");
        assert_eq!(after("unknown"), "");
    }

    #[test]
    fn completes_commands_subcommands_and_keywords() {
        let after = |line| next_words(&words(line));
        assert!(after("").contains(&"GET".into()));
        assert!(after("help object").contains(&"ENCODING".into()));
        assert_eq!(after("scan 0 match *"), ["COUNT", "TYPE"]);
        assert!(after("scan 0 match").is_empty());
    }
}
