//! The tokens of a query. The longest one that fits is taken, and stray punctuation is passed over.

use crate::text::{PatternKind, is_space};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Symbol {
    End,
    Word,
    Number,
    /// In quotes.
    Phrase,
    /// `$name`
    Parameter,
    /// `@name`
    Field,
    /// `@name` with a comparison after it. The next token is its number.
    Comparison(Comparison),
    Pattern {
        kind: PatternKind,
        is_parameter: bool,
    },
    /// `=>`
    Arrow,
    Mark(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    Unequal,
    Above,
    AtLeast,
    Below,
    AtMost,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub symbol: Symbol,
    pub offset: usize,
    /// Without the marks around it. A mark has that of the token before, which is what errors quote.
    pub text: &'a [u8],
}

#[derive(Clone)]
pub struct Lexer<'a> {
    text: &'a [u8],
    at: usize,
    is_first_dialect: bool,
    latest: Token<'a>,
}

/// A token's symbol and text, and the length of all that was written for it.
type Found<'a> = (Symbol, &'a [u8], usize);

impl<'a> Lexer<'a> {
    pub fn new(text: &'a [u8], is_first_dialect: bool) -> Self {
        let latest = Token { symbol: Symbol::End, offset: 0, text: b"" };
        Self { text, at: 0, is_first_dialect, latest }
    }

    pub fn next(&mut self) -> Token<'a> {
        while self.at < self.text.len() {
            let offset = self.at;
            let found = self.find(&self.text[offset..]);
            self.at += found.map_or(1, |(_, _, length)| length);
            if let Some((symbol, text, _)) = found {
                self.latest = Token { symbol, offset, text };
                return self.latest;
            }
        }
        Token { symbol: Symbol::End, ..self.latest }
    }

    fn find(&self, rest: &'a [u8]) -> Option<Found<'a>> {
        match rest {
            [b'=', b'>', ..] => return Some((Symbol::Arrow, &rest[1..rest.len().min(3)], 2)),
            [b'@', after @ ..] => return self.field(after),
            _ => {}
        }
        let is_mark = b"\"|(){}:;-~*%[]".contains(&rest[0]);
        let mark = is_mark.then_some((Symbol::Mark(rest[0]), self.latest.text, 1));
        let wildcard = if self.is_first_dialect { None } else { wildcard(rest) };
        longest([mark, self.plain(rest), self.affix(rest), wildcard])
    }

    /// A token with no star.
    fn plain(&self, rest: &'a [u8]) -> Option<Found<'a>> {
        let infinity = self.infinity_length(rest);
        let number = self.number_length(rest).max(infinity);
        let number = (number > 0).then(|| (Symbol::Number, &rest[..number], number));
        let is_empty_string =
            !self.is_first_dialect && matches!(rest, [b'"', b'"', ..] | [b'\'', b'\'', ..]);
        let empty = is_empty_string.then_some((Symbol::Word, &b""[..], 2));
        // An underscore by itself is punctuation.
        let word = word(rest).filter(|&(_, text, _)| text != b"_");
        longest([number, empty, word, parameter(rest), self.phrase(rest)])
    }

    fn affix(&self, rest: &'a [u8]) -> Option<Found<'a>> {
        let (is_suffix, body) = rest.strip_prefix(b"*").map_or((false, rest), |body| (true, body));
        let number = self.number_length(body);
        let cores = [
            word(body),
            (number > 0).then(|| (Symbol::Number, &body[..number], number)),
            parameter(body).filter(|_| !self.is_first_dialect),
            self.phrase(body),
        ];
        longest(cores.map(|core| {
            let (symbol, text, length) = core?;
            let is_prefix = body.get(length) == Some(&b'*');
            let kind = match (is_suffix, is_prefix) {
                (true, true) => PatternKind::Infix,
                (true, false) => PatternKind::Suffix,
                (false, true) => PatternKind::Prefix,
                (false, false) => return None,
            };
            let symbol = Symbol::Pattern { kind, is_parameter: symbol == Symbol::Parameter };
            Some((symbol, text, length + usize::from(is_suffix) + usize::from(is_prefix)))
        }))
    }

    fn field(&self, after: &'a [u8]) -> Option<Found<'a>> {
        let (_, name, length) = word(after)?;
        Some(match self.comparison(&after[length..]) {
            Some((comparison, more)) => (Symbol::Comparison(comparison), name, 1 + length + more),
            None => (Symbol::Field, name, 1 + length),
        })
    }

    /// An operator with a number or a parameter after it, and the length before that.
    fn comparison(&self, rest: &[u8]) -> Option<(Comparison, usize)> {
        let spaces = |text: &[u8]| text.iter().take_while(|&&byte| is_space(byte)).count();
        let start = spaces(rest);
        let (comparison, length) = match rest[start..] {
            _ if self.is_first_dialect => return None,
            [b'=', b'=', ..] => (Comparison::Equal, 2),
            [b'!', b'=', ..] => (Comparison::Unequal, 2),
            [b'>', b'=', ..] => (Comparison::AtLeast, 2),
            [b'<', b'=', ..] => (Comparison::AtMost, 2),
            [b'>', ..] => (Comparison::Above, 1),
            [b'<', ..] => (Comparison::Below, 1),
            _ => return None,
        };
        let end = start + length + spaces(&rest[start + length..]);
        let value = &rest[end..];
        let has_value = self.number_length(value).max(self.infinity_length(value)) > 0
            || parameter(&value[sign_length(value, b"+-")..]).is_some();
        has_value.then_some((comparison, end))
    }

    /// A quote that follows a backslash closes it only if no later one does.
    fn phrase(&self, rest: &'a [u8]) -> Option<Found<'a>> {
        let &quote = rest.first().filter(|it| !self.is_first_dialect && b"\"'".contains(it))?;
        let mut end = None;
        for at in memchr::memchr_iter(quote, rest).skip(1) {
            end = Some(at);
            if rest[at - 1] != b'\\' {
                break;
            }
        }
        end.filter(|&end| end > 1).map(|end| (Symbol::Phrase, &rest[1..end], end + 1))
    }

    fn number_length(&self, rest: &[u8]) -> usize {
        let digits =
            |from: usize| rest.iter().skip(from).take_while(|it| it.is_ascii_digit()).count();
        let signs: &[u8] = if self.is_first_dialect { b"-" } else { b"+-" };
        let start = sign_length(rest, signs);
        let whole = digits(start);
        let mut end = start + whole;
        if rest.get(end) == Some(&b'.') {
            let fraction = digits(end + 1);
            let sides = usize::from(whole > 0) + usize::from(fraction > 0);
            if sides > usize::from(self.is_first_dialect) {
                end += 1 + fraction;
            }
        }
        if end == start {
            return 0;
        }
        if let Some(b'e' | b'E') = rest.get(end) {
            let exponent = end + 1 + sign_length(&rest[end + 1..], signs);
            if digits(exponent) > 0 {
                end = exponent + digits(exponent);
            }
        }
        end
    }

    /// A word that only starts so is no infinity: `-info` is a negation.
    fn infinity_length(&self, rest: &[u8]) -> usize {
        let start = sign_length(rest, b"+-");
        match word(&rest[start..]) {
            Some((_, b"inf", _)) => start + 3,
            Some((_, text, _)) if !self.is_first_dialect && text.eq_ignore_ascii_case(b"inf") => {
                start + 3
            }
            _ => 0,
        }
    }
}

/// Of two that are as long, the earlier.
fn longest<'a>(candidates: impl IntoIterator<Item = Option<Found<'a>>>) -> Option<Found<'a>> {
    candidates.into_iter().flatten().reduce(|best, next| if next.2 > best.2 { next } else { best })
}

fn sign_length(rest: &[u8], signs: &[u8]) -> usize {
    usize::from(rest.first().is_some_and(|byte| signs.contains(byte)))
}

fn word(rest: &[u8]) -> Option<Found<'_>> {
    let mut length = 0;
    loop {
        length += match rest[length..] {
            [b'\\', byte, ..] if byte.is_ascii_punctuation() || is_space(byte) => 2,
            [byte, ..] if byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii() => 1,
            _ => return (length > 0).then(|| (Symbol::Word, &rest[..length], length)),
        };
    }
}

fn parameter(rest: &[u8]) -> Option<Found<'_>> {
    let (_, name, length) = word(rest.strip_prefix(b"$")?)?;
    Some((Symbol::Parameter, name, 1 + length))
}

/// `w'…'`
fn wildcard(rest: &[u8]) -> Option<Found<'_>> {
    let [b'w', quote @ (b'\'' | b'"'), body @ ..] = rest else { return None };
    let mut length = 0;
    while body.get(length)? != quote {
        length += if body[length] == b'\\' { 2 } else { 1 };
    }
    let (is_parameter, text) = match &body[..length] {
        [] => return None,
        [b'$', name @ ..] => (true, name),
        text => (false, text),
    };
    Some((Symbol::Pattern { kind: PatternKind::Wildcard, is_parameter }, text, length + 3))
}
