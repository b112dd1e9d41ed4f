//! A command's grammar, flattened to the places that a method's parameters can fill.

use ruddle_core::syntax::{Argument, Shape, ValueKind};

#[derive(Clone, Copy)]
pub struct Value {
    pub name: &'static str,
    pub kind: ValueKind,
}

pub enum Slot {
    /// A keyword that is always sent.
    Literal(&'static str),
    /// Keywords that exclude each other. One of them may be required.
    Flags {
        keywords: Vec<&'static str>,
        is_optional: bool,
    },
    /// An optional keyword, with the values that follow it.
    Option {
        keyword: &'static str,
        values: Vec<Value>,
        repeats: bool,
    },
    One {
        value: Value,
        is_optional: bool,
    },
    Many(Value),
    /// Repeating pairs. The key of a mapping is the second of each if the first is a score.
    Pairs {
        is_reversed: bool,
    },
    /// How many times the next slot repeats.
    Count,
    /// A repeating group of some other shape, which the caller has to spell out.
    Rest,
}

pub fn flatten(arguments: &[Argument], is_optional: bool) -> Vec<Slot> {
    arguments.iter().flat_map(|argument| slots(argument, is_optional)).collect()
}

fn slots(argument: &Argument, is_optional: bool) -> Vec<Slot> {
    let (is_optional, repeats) = (is_optional || argument.is_optional, argument.repeats);
    let slot = match &argument.shape {
        Shape::Keyword(keyword) if is_optional => {
            Slot::Flags { keywords: vec![keyword], is_optional }
        }
        Shape::Keyword(keyword) => Slot::Literal(keyword),
        Shape::Value { kind: ValueKind::Count, .. } => Slot::Count,
        &Shape::Value { name, kind } if repeats => Slot::Many(Value { name, kind }),
        &Shape::Value { name, kind } => Slot::One { value: Value { name, kind }, is_optional },
        Shape::OneOf(_) if repeats => Slot::Rest,
        Shape::OneOf(choices) => {
            let keywords: Vec<_> = choices.iter().filter_map(keyword).collect();
            if keywords.len() == choices.len() {
                Slot::Flags { keywords, is_optional }
            } else if choices.iter().any(|choice| matches!(choice.shape, Shape::Value { .. })) {
                Slot::One { value: choices.iter().find_map(value).expect("a value"), is_optional }
            } else {
                return flatten(choices, true);
            }
        }
        Shape::Sequence(parts) => match (keyword(&parts[0]), &parts[..]) {
            (Some(keyword), [_, after @ ..]) if is_optional => {
                let required = after.iter().take_while(|part| !part.is_optional && !part.repeats);
                let values: Vec<_> = required.map_while(value).collect();
                let more = flatten(&after[values.len()..], true);
                let first = match values[..] {
                    [] => Slot::Flags { keywords: vec![keyword], is_optional },
                    _ => Slot::Option { keyword, values, repeats },
                };
                return [first].into_iter().chain(more).collect();
            }
            (_, [first, _]) if repeats => Slot::Pairs {
                is_reversed: value(first).is_some_and(|first| first.kind == ValueKind::Float),
            },
            _ if repeats => Slot::Rest,
            _ => return flatten(parts, is_optional),
        },
    };
    vec![slot]
}

fn keyword(argument: &Argument) -> Option<&'static str> {
    if let Shape::Keyword(keyword) = argument.shape { Some(keyword) } else { None }
}

fn value(argument: &Argument) -> Option<Value> {
    match argument.shape {
        Shape::Value { name, kind } => Some(Value { name, kind }),
        Shape::OneOf(_) => Some(Value { name: "choice", kind: ValueKind::String }),
        _ => None,
    }
}

impl Slot {
    pub fn has_keyword(&self, wanted: &str) -> bool {
        match self {
            Self::Flags { keywords, .. } => keywords.contains(&wanted),
            Self::Option { keyword, .. } => *keyword == wanted,
            _ => false,
        }
    }
}

impl Value {
    /// Its Python type, and the function in `_words.py` that it passes through, if any.
    pub fn in_python(self) -> (&'static str, Option<&'static str>) {
        match (self.name, self.kind) {
            ("seconds", _) => ("Duration", Some("seconds")),
            ("milliseconds", _) => ("Duration", Some("milliseconds")),
            ("unix-seconds", _) => ("Moment", Some("unix_seconds")),
            ("unix-ms", _) => ("Moment", Some("unix_milliseconds")),
            (_, ValueKind::Key | ValueKind::Pattern) => ("Key", None),
            (_, ValueKind::Integer | ValueKind::UnixTime) => ("int", None),
            (_, ValueKind::Float) => ("float", None),
            _ => ("Value", None),
        }
    }
}
