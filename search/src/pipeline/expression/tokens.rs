//! The tokens of an expression.

use super::Comparison;
use crate::{Code, Error};

#[derive(Clone, Copy, PartialEq)]
pub enum Token {
    Number(f64),
    /// The text of these three is [`Tokens::word`].
    Property,
    Symbol,
    Quoted,
    Compare(Comparison),
    And,
    Or,
    /// A bracket, a comma, `!`, an arithmetic operator, or a byte that is not ASCII.
    Sign(u8),
    End,
}

pub struct Tokens<'a> {
    text: &'a [u8],
    /// Where the current token starts, or the last one did.
    start: usize,
    end: usize,
    pub current: Token,
    /// The latest token that was not a sign, which is what an error quotes.
    pub word: &'a [u8],
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        let mut tokens = Self { text, start: 0, end: 0, current: Token::End, word: b"" };
        tokens.advance();
        tokens
    }

    /// Space, and punctuation that means nothing, are passed over.
    pub fn advance(&mut self) {
        self.current = Token::End;
        while self.end < self.text.len() {
            let rest = &self.text[self.end..];
            let Some((token, len)) = first_token(rest) else {
                self.end += 1;
                continue;
            };
            match token {
                Token::Property => self.word = &rest[1..len],
                Token::Number(_) | Token::Symbol | Token::Quoted => self.word = &rest[..len],
                _ => {}
            }
            (self.current, self.start, self.end) = (token, self.end, self.end + len);
            return;
        }
    }

    pub fn take(&mut self, token: Token) -> bool {
        let is_there = self.current == token;
        if is_there {
            self.advance();
        }
        is_there
    }

    pub fn unexpected(&self) -> Error {
        let before = format!("Syntax error at offset {} near '", self.start);
        Error::quoting(Code::Expression, &before, self.word, "'")
    }
}

fn first_token(text: &[u8]) -> Option<(Token, usize)> {
    let is_in_symbol = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
    let symbol_len = || text.iter().take_while(is_in_symbol).count();
    if let Some((number, len)) = number(text).filter(|it| text[0] != b'i' || it.1 == symbol_len()) {
        return Some((Token::Number(number), len));
    }
    if let Some(how) = Comparison::ALL.iter().find(|how| text.starts_with(how.sign().as_bytes())) {
        return Some((Token::Compare(*how), how.sign().len()));
    }
    Some(match text {
        [b'&', b'&', ..] => (Token::And, 2),
        [b'|', b'|', ..] => (Token::Or, 2),
        [b'@', name @ ..] => (Token::Property, 1 + Some(name_len(name)).filter(|&len| len > 0)?),
        [quote @ (b'"' | b'\''), rest @ ..] => match quoted_len(rest, *quote) {
            Some(len) => (Token::Quoted, len + 2),
            None => (Token::Sign(*quote), 1),
        },
        [letter, ..] if letter.is_ascii_alphabetic() => (Token::Symbol, symbol_len()),
        [sign, ..] if b"()+-*/%^,!".contains(sign) || !sign.is_ascii() => (Token::Sign(*sign), 1),
        _ => return None,
    })
}

/// A sign belongs to the number that follows it, so `1+2` is two numbers.
fn number(text: &[u8]) -> Option<(f64, usize)> {
    let past_sign = |at: usize| at + usize::from(matches!(text.get(at), Some(b'+' | b'-')));
    let past_digits = |at: usize| {
        let count = text[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        (count > 0).then_some(at + count)
    };
    let mut end = past_sign(0);
    if text[end..].starts_with(b"inf") {
        end += 3;
    } else {
        end = past_digits(end)?;
        if text.get(end) == Some(&b'.') {
            end = past_digits(end + 1).unwrap_or(end);
        }
        if matches!(text.get(end), Some(b'e' | b'E')) {
            end = past_digits(past_sign(end + 1)).unwrap_or(end);
        }
    }
    Some((str::from_utf8(&text[..end]).ok()?.parse().ok()?, end))
}

fn is_escape(text: &[u8]) -> bool {
    matches!(text, [b'\\', next, ..] if next.is_ascii_punctuation() || next.is_ascii_whitespace())
}

fn name_len(text: &[u8]) -> usize {
    let mut len = 0;
    loop {
        len += match text.get(len) {
            Some(&byte) if byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii() => 1,
            _ if is_escape(&text[len..]) => 2,
            _ => return len,
        };
    }
}

fn quoted_len(text: &[u8], quote: u8) -> Option<usize> {
    let mut len = 0;
    while *text.get(len)? != quote {
        len += 1 + usize::from(is_escape(&text[len..]));
    }
    Some(len)
}

/// What is between a literal's quotes, less the backslashes that escape something.
pub fn unquoted(literal: &[u8]) -> Vec<u8> {
    let (mut rest, mut text) = (&literal[1..literal.len() - 1], Vec::new());
    while !rest.is_empty() {
        let skipped = usize::from(is_escape(rest));
        text.push(rest[skipped]);
        rest = &rest[skipped + 1..];
    }
    text
}
