//! The notation for a command's arguments, which reads much like Redis's documentation:
//!
//! ```text
//! key [NX|XX] [EX seconds:int|KEEPTTL] (score:float member)...
//! ```
//!
//! | form | meaning |
//! |---|---|
//! | `name`, `name:kind` | a value; the kinds are `key`, `int`, `float`, `time`, `pattern`, `count` |
//! | `WORD`, or a sign such as `*` | a keyword |
//! | `[a b]`, `(a b)` | an optional group, a required group |
//! | `a\|b` | one of, within a group |
//! | `a...` | one or more |
//!
//! A value named `key` is a key, and any other is a string unless it says otherwise. A `count`
//! gives the number of times that the argument after it repeats.

use std::iter::Peekable;
use std::vec::IntoIter;

/// One argument of a command, or a group of them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Argument {
    pub shape: Shape,
    pub is_optional: bool,
    pub repeats: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Keyword(&'static str),
    Value { name: &'static str, kind: ValueKind },
    Sequence(Vec<Argument>),
    OneOf(Vec<Argument>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ValueKind {
    String,
    Key,
    Integer,
    Float,
    UnixTime,
    Pattern,
    /// How many times the next argument repeats.
    Count,
}

type Tokens = Peekable<IntoIter<&'static str>>;

/// Panics on a mistake in the notation, which a test of the whole table would find.
pub fn parse(syntax: &'static str) -> Vec<Argument> {
    let mut tokens = tokenize(syntax).into_iter().peekable();
    let arguments = sequence(&mut tokens);
    assert_eq!(tokens.next(), None, "in `{syntax}`");
    arguments
}

/// The notation without its kinds, for people.
pub fn usage(syntax: &'static str) -> String {
    let mut pieces = syntax.split(':');
    let first = pieces.next().into_iter();
    first.chain(pieces.map(|piece| piece.trim_start_matches(char::is_alphabetic))).collect()
}

fn tokenize(syntax: &'static str) -> Vec<&'static str> {
    const PUNCTUATION: [char; 7] = ['[', ']', '(', ')', '|', '.', ' '];
    let (mut tokens, mut rest) = (Vec::new(), syntax);
    while !rest.is_empty() {
        let word_len = rest.find(PUNCTUATION).unwrap_or(rest.len());
        let (token, after) =
            rest.split_at(if rest.starts_with("...") { 3 } else { word_len.max(1) });
        tokens.push(token);
        rest = after.trim_start();
    }
    tokens
}

fn plain(shape: Shape) -> Argument {
    Argument { shape, is_optional: false, repeats: false }
}

fn sequence(tokens: &mut Tokens) -> Vec<Argument> {
    let mut arguments = Vec::new();
    while let Some(token) = tokens.next_if(|token| !matches!(*token, "]" | ")" | "|")) {
        let mut argument = match token {
            "[" => Argument { is_optional: true, ..group(tokens, "]") },
            "(" => group(tokens, ")"),
            word => plain(word_shape(word)),
        };
        argument.repeats |= tokens.next_if_eq(&"...").is_some();
        arguments.push(argument);
    }
    arguments
}

fn group(tokens: &mut Tokens, closing: &str) -> Argument {
    let join = |mut parts: Vec<Argument>, shape: fn(Vec<Argument>) -> Shape| match parts.len() {
        1 => parts.remove(0),
        _ => plain(shape(parts)),
    };
    let mut choices = vec![join(sequence(tokens), Shape::Sequence)];
    while tokens.next_if_eq(&"|").is_some() {
        choices.push(join(sequence(tokens), Shape::Sequence));
    }
    assert_eq!(tokens.next(), Some(closing));
    join(choices, Shape::OneOf)
}

fn word_shape(word: &'static str) -> Shape {
    if !word.starts_with(char::is_lowercase) {
        return Shape::Keyword(word);
    }
    let (name, kind) = word.split_once(':').unwrap_or((word, ""));
    let kind = match (name, kind) {
        ("key", "") | (_, "key") => ValueKind::Key,
        (_, "") => ValueKind::String,
        (_, "int") => ValueKind::Integer,
        (_, "float") => ValueKind::Float,
        (_, "time") => ValueKind::UnixTime,
        (_, "pattern") => ValueKind::Pattern,
        (_, "count") => ValueKind::Count,
        _ => panic!("`{word}` has an unknown kind"),
    };
    Shape::Value { name, kind }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_groups_choices_and_repeats() {
        let syntax = "key... [NX|EX seconds:int]";
        let value = |name, kind| plain(Shape::Value { name, kind });
        let ex = vec![plain(Shape::Keyword("EX")), value("seconds", ValueKind::Integer)];
        let choice = Shape::OneOf(vec![plain(Shape::Keyword("NX")), plain(Shape::Sequence(ex))]);
        let keys = Argument { repeats: true, ..value("key", ValueKind::Key) };
        assert_eq!(parse(syntax), [keys, Argument { is_optional: true, ..plain(choice) }]);
        assert_eq!(usage(syntax), "key... [NX|EX seconds]");
    }
}
