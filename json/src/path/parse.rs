//! Reading a path. Spaces may stand between any two tokens.
//!
//! ```text
//! path     ("$" | "@") [name | "*"] step*
//! step     ("." | "..") (name | "*") | ["." | ".."] "[" bracket "]"
//! bracket  [int] ":" [int] [":" [stride]] | int ("," int)* | string ("," string)* | "*" | "?" filter
//! filter   test (("&&" | "||") test)*
//! test     operand [comparison operand] | "(" filter ")"
//! operand  path | number | string | "true" | "false" | "null"
//! ```
//!
//! An error lists what could have come at the furthest place where something was looked for and not
//! found. The names in that list, and which things count, are RedisJSON's.

use std::fmt;

use super::{Comparison, Filter, Name, Operand, Path, Step, Steps, Test};
use crate::builder::Builder;
use crate::document::Document;
use crate::index::Seed;
use crate::number::{Number, Precision};
use crate::packed::Text;
use crate::value::Value;

/// The most filters and parentheses that may lie within each other.
const MAX_NESTING: usize = 32;

/// Each is a bit of an [`Expected`], in this order.
const EXPECTATIONS: &str = "EOI <string> '<string>[,<string>,...]' pos_number '<number>' decimal \
    ['start:end:steps'] from_current from_root ge gt le lt eq ne re boolean_true boolean_false null \
    single_filter and or '*' '..' root";

type Expected = u32;

const END: Expected = 1;
const NAME: Expected = 1 << 1;
const STRINGS: Expected = 1 << 2;
const STRIDE: Expected = 1 << 3;
const INTEGER: Expected = 1 << 4;
const OPERAND: Expected = 1 << 5 | 0b11 << 7 | 0b111 << 16;
const SLICE: Expected = 1 << 6;
const COMPARISON: Expected = 0x7f << 9;
const TEST: Expected = 1 << 19;
const CONNECTIVE: Expected = 0b11 << 20;
const ALL: Expected = 1 << 22;
const STEP: Expected = 1 << 23;
const FIRST_STEP: Expected = 1 << 24;

const COMPARISONS: [(&str, Comparison); 7] = [
    (">=", Comparison::AtLeast),
    (">", Comparison::Above),
    ("<=", Comparison::AtMost),
    ("<", Comparison::Below),
    ("==", Comparison::Equal),
    ("!=", Comparison::Unequal),
    ("=~", Comparison::Matches),
];

#[derive(Debug, PartialEq)]
pub enum PathError {
    /// A legacy path's positions are those of the JSONPath that it stands for.
    Syntax {
        position: usize,
        expected: u32,
    },
    TooDeep,
}

impl fmt::Display for PathError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let &Self::Syntax { position, expected } = self else {
            return write!(out, "ERR a path may nest filters and parentheses {MAX_NESTING} deep");
        };
        write!(out, "Error occurred at position {position}, Error at position {position}: ")?;
        let mut before = "expected one of the following: ";
        for (bit, name) in EXPECTATIONS.split(' ').enumerate() {
            if expected & 1 << bit != 0 {
                write!(out, "{}{name}", std::mem::replace(&mut before, ", "))?;
            }
        }
        Ok(())
    }
}

impl std::error::Error for PathError {}

impl Path {
    pub fn parse(text: &str) -> Result<Self, PathError> {
        let mut path = Self { steps: Steps::new() };
        if Self::is_root(text.as_bytes()) {
            return Ok(path);
        }
        let implied = match text.as_bytes() {
            jsonpath if !Self::is_legacy(jsonpath) => "",
            [b'.', ..] => "$",
            _ => "$.",
        };
        let at = usize::from(implied.is_empty());
        let mut parser = Parser { text, at, nesting: 0, furthest: 0, expected: 0 };
        match parser.whole(implied == "$.", &mut path.steps) {
            Some(()) => Ok(path),
            None if parser.nesting > MAX_NESTING => Err(PathError::TooDeep),
            None => Err(PathError::Syntax {
                position: implied.len() + parser.furthest,
                expected: parser.expected,
            }),
        }
    }
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    nesting: usize,
    furthest: usize,
    expected: Expected,
}

static IS_IN_NAME: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric()
            || matches!(byte, b'-' | b'_' | b'`' | b'~' | b'+' | b'#'..=b'%' | b'^' | b'/' | b':');
        byte += 1;
    }
    table
};

impl<'a> Parser<'a> {
    #[inline]
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// Passes spaces, and gives the byte after them.
    #[inline(always)]
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                b' ' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    #[inline(always)]
    fn take(&mut self, token: &str) -> bool {
        let is_next = self.peek().is_some() && self.rest().starts_with(token.as_bytes());
        self.at += if is_next { token.len() } else { 0 };
        is_next
    }

    /// Notes what was looked for here and not found.
    #[inline]
    fn miss<T>(&mut self, expected: Expected) -> Option<T> {
        self.note(expected);
        None
    }

    #[inline]
    fn note(&mut self, expected: Expected) {
        let known = if self.at == self.furthest { self.expected } else { 0 };
        (self.furthest, self.expected) = (self.at, known | expected);
    }

    fn whole(&mut self, is_after_dot: bool, steps: &mut Steps) -> Option<()> {
        if is_after_dot {
            steps.push(self.selector()?);
        }
        self.steps(steps)?;
        self.peek().map_or(Some(()), |_| self.miss(END))
    }

    fn steps(&mut self, steps: &mut Steps) -> Option<()> {
        loop {
            match self.peek() {
                Some(b'[') => {}
                Some(b'.') if self.take("..") => steps.push(Step::Descend),
                Some(b'.') => self.at += 1,
                _ => break,
            }
            steps.push(self.selector()?);
        }
        self.note(if steps.is_empty() { FIRST_STEP } else { STEP });
        Some(())
    }

    #[inline(always)]
    fn selector(&mut self) -> Option<Step> {
        if self.take("[") {
            return self.bracket().filter(|_| self.take("]"));
        }
        self.bare_selector().or_else(|| self.miss(NAME | ALL))
    }

    #[inline(always)]
    fn bare_selector(&mut self) -> Option<Step> {
        if self.take("*") {
            return Some(Step::All);
        }
        let rest = self.rest();
        let len = rest.iter().take_while(|&&byte| IS_IN_NAME[usize::from(byte)]).count();
        self.at += len;
        (len > 0).then(|| Step::Name(Name::from_slice(&rest[..len])))
    }

    #[inline(never)]
    fn bracket(&mut self) -> Option<Step> {
        let first = self.peek();
        let start = self.at;
        if let Some(index) = self.integer() {
            if self.take(":") {
                return Some(self.slice(index));
            }
            (self.furthest, self.expected) = (start, SLICE);
            let more = self.list(Self::integer)?;
            return Some(match more.is_empty() {
                true => Step::Index(index),
                false => Step::Indexes([&[index], &more[..]].concat()),
            });
        } else if self.take(":") {
            return Some(self.slice(0));
        }
        self.note(SLICE);
        if let Some(name) = self.string() {
            let mut names = self.list(Self::string)?;
            if names.is_empty() {
                return Some(Step::Name(name));
            }
            names.insert(0, name);
            return Some(Step::Names(names));
        }
        self.note(if first == Some(b'*') { STRINGS } else { STRINGS | ALL });
        if self.take("?") {
            self.filter().map(Step::Filter)
        } else {
            self.take("*").then_some(Step::All)
        }
    }

    /// The items that follow the first of a list.
    fn list<T>(&mut self, item: fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while self.take(",") {
            items.push(item(self)?);
        }
        Some(items)
    }

    /// What follows the first colon.
    fn slice(&mut self, start: i64) -> Step {
        let (end, mut stride) = (self.integer().unwrap_or(i64::MAX), 1);
        if self.take(":") {
            match self.peek() {
                Some(b'1'..=b'9') => stride = self.integer().unwrap_or(stride),
                _ => self.note(STRIDE),
            }
        }
        Step::Slice { start, end, stride: stride.try_into().unwrap_or(usize::MAX) }
    }

    fn digit_count(&self, offset: usize) -> usize {
        self.rest()[offset..].iter().take_while(|byte| byte.is_ascii_digit()).count()
    }

    /// It ends after a leading zero.
    fn integer_text(&mut self) -> Option<&'a str> {
        let sign = usize::from(self.peek() == Some(b'-'));
        let digits = if self.rest().get(sign) == Some(&b'0') { 1 } else { self.digit_count(sign) };
        (digits > 0).then(|| {
            self.at += sign + digits;
            &self.text[self.at - sign - digits..self.at]
        })
    }

    /// One that is too large is as good as the largest.
    fn integer(&mut self) -> Option<i64> {
        let text = self.integer_text().or_else(|| self.miss(INTEGER))?;
        Some(text.parse().unwrap_or(if text.starts_with('-') { i64::MIN } else { i64::MAX }))
    }

    /// A backslash may stand only before another, or before the quote.
    fn string(&mut self) -> Option<Name> {
        let quote = self.peek().filter(|byte| matches!(byte, b'"' | b'\''))?;
        let (mut text, mut rest) = (Name::new(), &self.rest()[1..]);
        loop {
            let byte;
            (byte, rest) = match rest {
                [b'\\', byte, rest @ ..] if [quote, b'\\'].contains(byte) => (*byte, rest),
                [] | [b'\\', ..] => return None,
                [byte, rest @ ..] if *byte == quote => {
                    self.at = self.text.len() - rest.len();
                    return Some(text);
                }
                [byte, rest @ ..] => (*byte, rest),
            };
            text.push(byte);
        }
    }

    fn filter(&mut self) -> Option<Filter> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return None;
        }
        let (mut alternatives, mut tests) = (Vec::new(), Vec::new());
        loop {
            tests.push(self.test()?);
            if !self.take("&&") {
                alternatives.push(std::mem::take(&mut tests));
                if !self.take("||") {
                    break;
                }
            }
        }
        self.note(CONNECTIVE);
        self.nesting -= 1;
        Some(Filter(alternatives))
    }

    fn test(&mut self) -> Option<Test> {
        if self.take("(") {
            return self.filter().filter(|_| self.take(")")).map(Test::Group);
        }
        let left = self.operand(TEST)?;
        let Some(&(_, comparison)) = COMPARISONS.iter().find(|(sign, _)| self.take(sign)) else {
            self.note(COMPARISON);
            return Some(Test::Exists(left));
        };
        Some(Test::Compare(left, comparison, self.operand(OPERAND)?))
    }

    fn operand(&mut self, expected: Expected) -> Option<Operand> {
        let start = match self.peek() {
            Some(b'@') => Operand::Relative,
            Some(b'$') => Operand::Absolute,
            _ => return self.literal().map(Operand::Literal).or_else(|| self.miss(expected)),
        };
        self.at += 1;
        let mut steps = Steps::from_iter(self.bare_selector());
        self.steps(&mut steps)?;
        Some(start(steps.into_vec()))
    }

    fn literal(&mut self) -> Option<Document> {
        let start = self.at;
        if self.integer_text().is_some() {
            if let [b'.', b'0'..=b'9', ..] = self.rest() {
                self.at += 1 + self.digit_count(1);
            }
            let text = &self.text[start..self.at];
            let float = text.parse::<f64>().ok()?.clamp(f64::MIN, f64::MAX);
            let integer = text.parse().map(Number::Int).or(text.parse().map(Number::Unsigned));
            Some(integer.unwrap_or(Number::Float(float, Precision::Double)).into())
        } else if let Some(text) = self.string() {
            // A string has no names to hash.
            let mut builder = Builder::new(text.len(), Seed(0));
            builder.text(Text::new(&text));
            Some(builder.finish())
        } else if self.take("null") {
            Some(Value::NULL.into())
        } else {
            [true, false]
                .into_iter()
                .find(|it| self.take(if *it { "true" } else { "false" }))
                .map(Into::into)
        }
    }
}
