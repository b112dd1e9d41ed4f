//! The words of a filter.

use super::attributes::{number, quoted_len};
use super::operand::{Operand, Operator};
use crate::text::is_space;

#[derive(Clone, Copy)]
pub enum Token<'a> {
    Constant(Operand<'a>),
    Field(&'a [u8]),
    Operator(Operator),
    Not,
    Open,
    Close,
}

impl Token<'_> {
    pub fn ends_operand(&self) -> bool {
        matches!(self, Self::Constant(_) | Self::Field(_) | Self::Close)
    }
}

/// None comes after a word that it begins with.
const WORDS: &[(&str, Token)] = {
    use Operator::*;
    &[
        ("(", Token::Open),
        (")", Token::Close),
        ("**", Token::Operator(Power)),
        ("*", Token::Operator(Times)),
        ("/", Token::Operator(Over)),
        ("%", Token::Operator(Remainder)),
        ("+", Token::Operator(Plus)),
        ("-", Token::Operator(Minus)),
        (">=", Token::Operator(AtLeast)),
        (">", Token::Operator(Above)),
        ("<=", Token::Operator(AtMost)),
        ("<", Token::Operator(Below)),
        ("==", Token::Operator(Equal)),
        ("!=", Token::Operator(Unequal)),
        ("in", Token::Operator(In)),
        ("and", Token::Operator(And)),
        ("&&", Token::Operator(And)),
        ("or", Token::Operator(Or)),
        ("||", Token::Operator(Or)),
        ("not", Token::Not),
        ("!", Token::Not),
        ("null", Token::Constant(Operand::Null)),
        ("true", Token::Constant(Operand::Number(1.0))),
        ("false", Token::Constant(Operand::Number(0.0))),
    ]
};

/// What is left to read. After a failure, that is where the error is said to be.
pub struct Tokens<'a>(&'a [u8]);

impl<'a> Tokens<'a> {
    pub fn read(text: &'a [u8]) -> Result<Vec<Token<'a>>, &'a [u8]> {
        let (mut this, mut tokens) = (Self(text), Vec::new());
        while this.peek().is_some() {
            let follows_operand = tokens.last().is_some_and(Token::ends_operand);
            tokens.push(this.token(follows_operand).ok_or(this.0)?);
        }
        Ok(tokens)
    }

    fn take(&mut self, len: usize) -> &'a [u8] {
        let taken;
        (taken, self.0) = self.0.split_at(len);
        taken
    }

    fn take_while(&mut self, is_wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        self.take(self.0.iter().take_while(|&&byte| is_wanted(byte)).count())
    }

    /// The next byte that is no space.
    fn peek(&mut self) -> Option<u8> {
        self.take_while(is_space);
        self.0.first().copied()
    }

    fn token(&mut self, follows_operand: bool) -> Option<Token<'a>> {
        let is_in_name = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
        match *self.0 {
            [b'0'..=b'9' | b'"' | b'\'', ..] => self.literal().map(Token::Constant),
            [b'-', b'0'..=b'9', ..] if !follows_operand => self.literal().map(Token::Constant),
            [b'[', ..] => self.list().map(Token::Constant),
            [b'.', first, ..] if is_in_name(first) => {
                self.take(1);
                Some(Token::Field(self.take_while(is_in_name)))
            }
            _ => {
                let known = WORDS.iter().find(|(word, _)| self.0.starts_with(word.as_bytes()));
                match known {
                    Some((word, _)) => self.take(word.len()),
                    None => self.take_while(|byte| {
                        byte.is_ascii_alphabetic() || b"+-*%/!()<>=|&".contains(&byte)
                    }),
                };
                known.map(|&(_, token)| token)
            }
        }
    }

    /// A number or a string.
    fn literal(&mut self) -> Option<Operand<'a>> {
        if let b'"' | b'\'' = self.peek()? {
            let len = quoted_len(self.0);
            let quoted = self.take(len.unwrap_or(self.0.len()));
            return Some(Operand::Text(&quoted[1..len? - 1]));
        }
        let text = self.0;
        let is_part = |&at: &usize| {
            matches!(
                text[..=at],
                [b'-']
                    | [.., b'0'..=b'9']
                    | [.., b'e' | b'E', b'-' | b'+']
                    | [_, .., b'.' | b'e' | b'E']
            )
        };
        number(self.take((0..text.len()).take_while(is_part).count())).map(Operand::Number)
    }

    fn list(&mut self) -> Option<Operand<'a>> {
        let start = self.0;
        self.take(1);
        while self.peek()? != b']' {
            self.literal()?;
            match self.peek()? {
                b',' => _ = self.take(1),
                b']' => {}
                _ => return None,
            }
        }
        self.take(1);
        Some(Operand::List(&start[..start.len() - self.0.len()]))
    }
}
