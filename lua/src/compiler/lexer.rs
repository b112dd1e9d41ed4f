//! Splits source into tokens.

use crate::error::quoting;
use crate::heap::Heap;
use crate::number::{self, is_space};
use crate::{Error, Result, Value};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Token {
    And,
    Break,
    Do,
    Else,
    Elseif,
    End,
    False,
    For,
    Function,
    If,
    In,
    Local,
    Nil,
    Not,
    Or,
    Repeat,
    Return,
    Then,
    True,
    Until,
    While,
    Dots,
    Concatenate,
    Equal,
    GreaterOrEqual,
    LessOrEqual,
    NotEqual,
    Number,
    Name,
    String,
    Eof,
    Byte(u8),
}

const KEYWORDS: [(&str, Token); 21] = [
    ("local", Token::Local),
    ("end", Token::End),
    ("if", Token::If),
    ("then", Token::Then),
    ("return", Token::Return),
    ("function", Token::Function),
    ("and", Token::And),
    ("or", Token::Or),
    ("not", Token::Not),
    ("nil", Token::Nil),
    ("else", Token::Else),
    ("elseif", Token::Elseif),
    ("for", Token::For),
    ("in", Token::In),
    ("do", Token::Do),
    ("true", Token::True),
    ("false", Token::False),
    ("while", Token::While),
    ("break", Token::Break),
    ("repeat", Token::Repeat),
    ("until", Token::Until),
];

const OPERATORS: [(&str, Token); 6] = [
    ("...", Token::Dots),
    ("..", Token::Concatenate),
    ("==", Token::Equal),
    (">=", Token::GreaterOrEqual),
    ("<=", Token::LessOrEqual),
    ("~=", Token::NotEqual),
];

impl Token {
    pub fn spelling(self) -> Vec<u8> {
        match self {
            Self::Byte(byte) if byte.is_ascii_control() => format!("char({byte})").into(),
            Self::Byte(byte) => vec![byte],
            Self::Name => b"<name>".into(),
            _ => {
                let known = KEYWORDS.iter().chain(&OPERATORS).find(|(_, token)| *token == self);
                known.map_or("<eof>", |(spelling, _)| spelling).into()
            }
        }
    }
}

pub struct Lexer<'a> {
    rest: &'a [u8],
    /// How messages name the chunk.
    chunk: Vec<u8>,
    pub token: Token,
    /// Of a name, a string or a number.
    pub value: Value,
    ahead: Option<(Token, Value)>,
    /// The line that reading has reached.
    pub line: u32,
    /// The line that it had reached before `token`. Instructions get this one.
    pub last_line: u32,
    /// The latest name, number or string, as messages show it.
    text: Vec<u8>,
}

impl<'a> Lexer<'a> {
    pub fn new(source: &'a [u8], chunk: Vec<u8>) -> Self {
        let (token, value) = (Token::Eof, Value::NIL);
        Self { rest: source, chunk, token, value, ahead: None, line: 1, last_line: 1, text: vec![] }
    }

    pub fn advance(&mut self, heap: &mut Heap) -> Result {
        self.last_line = self.line;
        (self.token, self.value) = self.ahead.take().map_or_else(|| self.read(heap), Ok)?;
        Ok(())
    }

    /// The token after the present one.
    pub fn peek(&mut self, heap: &mut Heap) -> Result<Token> {
        let ahead = self.read(heap)?;
        Ok(self.ahead.insert(ahead).0)
    }

    /// A complaint with its place.
    #[cold]
    pub fn error(&self, complaint: &[u8]) -> Error {
        let text = [&self.chunk, format!(":{}: ", self.line).as_bytes(), complaint].concat();
        Error::at_level(&text, usize::MAX)
    }

    #[cold]
    pub fn error_near(&self, complaint: &str, token: Token) -> Error {
        let text = match token {
            Token::Byte(0) => return self.error(complaint.as_bytes()),
            Token::Name | Token::String | Token::Number => &self.text,
            _ => &token.spelling(),
        };
        self.error(&quoting(&format!("{complaint} near "), text, ""))
    }

    fn take(&mut self, len: usize) -> &'a [u8] {
        let taken;
        (taken, self.rest) = self.rest.split_at(len);
        taken
    }

    fn take_while(&mut self, accepts: impl Fn(&u8) -> bool) -> &'a [u8] {
        self.take(self.rest.iter().take_while(|byte| accepts(byte)).count())
    }

    /// Whether there was one.
    fn skip_line_end(&mut self) -> bool {
        self.rest = match self.rest {
            [b'\n', b'\r', rest @ ..] | [b'\r', b'\n', rest @ ..] => rest,
            [b'\n' | b'\r', rest @ ..] => rest,
            _ => return false,
        };
        self.line = self.line.saturating_add(1);
        true
    }

    fn read(&mut self, heap: &mut Heap) -> Result<(Token, Value)> {
        loop {
            self.text.clear();
            return match self.rest {
                [] => Ok((Token::Eof, Value::NIL)),
                [byte, rest @ ..] if is_space(byte) => {
                    if !self.skip_line_end() {
                        self.rest = rest;
                    }
                    continue;
                }
                [b'-', b'-', rest @ ..] => {
                    self.rest = rest;
                    match self.long_bracket(b'[') {
                        Some(len) => self.long_text(len, "unfinished long comment")?,
                        None => _ = self.take_while(|byte| !matches!(byte, b'\n' | b'\r')),
                    }
                    continue;
                }
                [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => self.number(),
                [byte, ..] if is_in_word(byte) => Ok(self.word(heap)),
                [quote @ (b'"' | b'\''), ..] => self.quoted(*quote).map(|()| self.string(heap, 1)),
                [b'[', b'[' | b'=', ..] => self.long_string().map(|len| self.string(heap, len)),
                [b'.', b'.' | 0, third @ ..] => {
                    let is_dots = matches!(third, [b'.' | 0, ..]);
                    self.take(2 + usize::from(is_dots));
                    Ok((if is_dots { Token::Dots } else { Token::Concatenate }, Value::NIL))
                }
                [byte, ..] => {
                    let starts = |(text, _): &&(&str, _)| self.rest.starts_with(text.as_bytes());
                    let operator = OPERATORS.iter().find(starts);
                    self.take(operator.map_or(1, |(text, _)| text.len()));
                    Ok((operator.map_or(Token::Byte(*byte), |&(_, token)| token), Value::NIL))
                }
            };
        }
    }

    fn word(&mut self, heap: &mut Heap) -> (Token, Value) {
        let word = self.take_while(is_in_word);
        if let Some(&(_, token)) = KEYWORDS.iter().find(|(text, _)| text.as_bytes() == word) {
            return (token, Value::NIL);
        }
        self.text.extend_from_slice(word);
        (Token::Name, heap.intern(word).value)
    }

    /// It takes all that could belong to a number, and only then asks whether that is one.
    fn number(&mut self) -> Result<(Token, Value)> {
        let start = self.rest;
        self.take_while(|byte| byte.is_ascii_digit() || *byte == b'.');
        // Here and after a dot, Lua takes a zero byte for whichever byte it hopes for.
        if let [b'e' | b'E' | 0, b'+' | b'-' | 0, rest @ ..] | [0, rest @ ..] = self.rest {
            self.rest = rest;
        }
        self.take_while(is_in_word);
        self.text.extend_from_slice(&start[..start.len() - self.rest.len()]);
        match number::parse(&self.text) {
            Some(number) => Ok((Token::Number, number.into())),
            None => Err(self.error_near("malformed number", Token::Number)),
        }
    }

    /// What lies between the delimiters of `text`.
    fn string(&self, heap: &mut Heap, delimiter_len: usize) -> (Token, Value) {
        (
            Token::String,
            heap.intern(&self.text[delimiter_len..self.text.len() - delimiter_len]).value,
        )
    }

    fn keep(&mut self, len: usize) {
        let taken = self.take(len);
        self.text.extend_from_slice(taken);
    }

    fn quoted(&mut self, quote: u8) -> Result {
        self.keep(1);
        loop {
            let plain = self.take_while(|&byte| byte != quote && !b"\\\n\r".contains(&byte));
            self.text.extend_from_slice(plain);
            match self.rest {
                [] | [b'\\'] => return Err(self.error_near("unfinished string", Token::Eof)),
                [b'\n' | b'\r', ..] => {
                    return Err(self.error_near("unfinished string", Token::String));
                }
                [b'\\', rest @ ..] => {
                    self.rest = rest;
                    let byte = self.escaped()?;
                    self.text.push(byte);
                }
                _ => break,
            }
        }
        self.keep(1);
        Ok(())
    }

    /// What follows a backslash.
    fn escaped(&mut self) -> Result<u8> {
        if self.skip_line_end() {
            return Ok(b'\n');
        }
        let digits = self.rest.iter().take(3).take_while(|byte| byte.is_ascii_digit()).count();
        if digits > 0 {
            let digits = self.take(digits).iter();
            let code = digits.fold(0, |code, digit| code * 10 + u32::from(digit - b'0'));
            return u8::try_from(code)
                .map_err(|_| self.error_near("escape sequence too large", Token::String));
        }
        Ok(match self.take(1)[0] {
            b'a' => 0x07,
            b'b' => 0x08,
            b'f' => 0x0c,
            b'n' => b'\n',
            b'r' => b'\r',
            b't' => b'\t',
            b'v' => 0x0b,
            other => other,
        })
    }

    /// The length of the `[==[` or `]==]` that comes next, if one does.
    fn long_bracket(&self, bracket: u8) -> Option<usize> {
        let after = self.rest.strip_prefix(&[bracket])?;
        let level = after.iter().take_while(|&&byte| byte == b'=').count();
        (after.get(level) == Some(&bracket)).then_some(level + 2)
    }

    /// Returns the length of its brackets.
    fn long_string(&mut self) -> Result<usize> {
        let Some(len) = self.long_bracket(b'[') else {
            self.keep(1 + self.rest[1..].iter().take_while(|&&byte| byte == b'=').count());
            return Err(self.error_near("invalid long string delimiter", Token::String));
        };
        self.long_text(len, "unfinished long string").map(|()| len)
    }

    fn long_text(&mut self, bracket_len: usize, complaint: &str) -> Result {
        self.keep(bracket_len);
        self.skip_line_end();
        while self.long_bracket(b']') != Some(bracket_len) {
            if self.rest.is_empty() {
                return Err(self.error_near(complaint, Token::Eof));
            } else if self.skip_line_end() {
                self.text.push(b'\n');
            } else {
                let plain = memchr::memchr3(b']', b'\n', b'\r', &self.rest[1..]);
                self.keep(plain.map_or(self.rest.len(), |len| len + 1));
            }
        }
        self.keep(bracket_len);
        Ok(())
    }
}

fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}
