//! What the grammars of both dialects share.
//!
//! A part of a query may come to nothing, as a stop word does, and is then `None`.

use super::lexer::{Lexer, Symbol, Token};
use super::{Context, Kind, Node, TagChoice};
use crate::schema::{ALL_FIELDS, Field, FieldKind};
use crate::text::{Pattern, PatternKind, lowercase, unescape};
use crate::{Code, Error, Result};

/// How deep brackets and operators may nest.
pub const MAX_DEPTH: usize = 256;
/// How many words, numbers and marks a query may have.
pub const MAX_TOKENS: usize = 500_000;
/// In characters.
const MAX_PATTERN_LENGTH: usize = 1024;
/// Once a query has taken so many bytes from its parameters, it may name no more.
const MAX_SUBSTITUTED_BYTES: usize = 64 << 20;

pub type Part = Option<Node>;

pub struct Parser<'a> {
    pub context: &'a Context<'a>,
    /// The next one to be read.
    pub token: Token<'a>,
    pub lexer: Lexer<'a>,
    depth: usize,
    tokens: usize,
    substituted: usize,
    /// The first fault in a value, which is reported only if the grammar has none.
    fault: Option<Error>,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a [u8], context: &'a Context<'a>) -> Self {
        let mut lexer = Lexer::new(text, context.dialect < 2);
        let token = lexer.next();
        Self { context, token, lexer, depth: 0, tokens: 0, substituted: 0, fault: None }
    }

    pub fn query(mut self) -> Result<Node> {
        let root = match self.token.symbol {
            Symbol::End => None,
            _ if self.context.dialect < 2 => self.first_dialect()?,
            _ => self.second_dialect()?,
        };
        self.expect(Symbol::End)?;
        self.fault.map_or(Ok(root.unwrap_or(Kind::Nothing.into())), Err)
    }

    pub fn advance(&mut self) -> Result<Token<'a>> {
        self.count_token()?;
        Ok(std::mem::replace(&mut self.token, self.lexer.next()))
    }

    pub fn count_token(&mut self) -> Result {
        self.tokens += 1;
        if self.tokens > MAX_TOKENS {
            return Err(Error::new(Code::Limit, format!("Query has over {MAX_TOKENS} tokens")));
        }
        Ok(())
    }

    pub fn expect(&mut self, symbol: Symbol) -> Result<Token<'a>> {
        if self.token.symbol == symbol { self.advance() } else { Err(self.unexpected()) }
    }

    pub fn is_at(&self, mark: u8) -> bool {
        self.token.symbol == Symbol::Mark(mark)
    }

    /// Passes the next token if it is this mark.
    pub fn take(&mut self, mark: u8) -> Result<bool> {
        Ok(self.is_at(mark) && self.advance().map(|_| true)?)
    }

    pub fn require(&mut self, mark: u8) -> Result {
        self.expect(Symbol::Mark(mark)).map(drop)
    }

    pub fn unexpected(&self) -> Error {
        error_at("Syntax error", self.token.offset, self.token.text)
    }

    pub fn is_stop_word(&self, token: Token) -> bool {
        let is_listed = |list: &crate::text::StopWords| list.contains(&lowercase(token.text));
        matches!(token.symbol, Symbol::Word) && self.context.stop_words.is_some_and(is_listed)
    }

    /// Reads something one level further in.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        const TOO_DEEP: &str =
            "Parser stack overflow. Try moving nested parentheses more to the left";
        if self.depth == MAX_DEPTH {
            return Err(Error::fixed(Code::Syntax, TOO_DEEP));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    pub fn defer<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| _ = self.fault.get_or_insert(error)).ok()
    }

    /// A parameter's value.
    pub fn parameter(&mut self, name: &[u8]) -> Result<&'a [u8]> {
        let value = self.context.parameters.get(name)?;
        // A large value that is named many times would take memory out of all proportion.
        if self.substituted > MAX_SUBSTITUTED_BYTES {
            return Err(Error::fixed(Code::Limit, "Query takes too much from its parameters"));
        }
        self.substituted += value.len();
        Ok(value)
    }

    /// What a token stands for: its text, or the value of the parameter that it names.
    pub fn value(&mut self, token: Token<'a>) -> &'a [u8] {
        match token.symbol {
            Symbol::Parameter | Symbol::Pattern { is_parameter: true, .. } => {
                let value = self.parameter(token.text);
                self.defer(value).unwrap_or_default()
            }
            _ => token.text,
        }
    }

    pub fn field(&self, name: &[u8]) -> Option<(usize, &'a Field)> {
        self.context.schema.field(name)
    }

    pub fn pattern(&mut self, token: Token<'a>, kind: PatternKind, keeps_case: bool) -> Pattern {
        let written = self.value(token);
        let text = match kind {
            PatternKind::Wildcard => drop_backslashes(written),
            _ => unescape(written),
        };
        let pattern = Pattern { kind, text: if keeps_case { text } else { lowercase(&text) } };
        let name = match kind {
            PatternKind::Prefix => "PREFIX",
            PatternKind::Suffix => "SUFFIX",
            PatternKind::Infix => "INFIX",
            PatternKind::Wildcard => "Wildcard",
            PatternKind::Fuzzy(_) => "FUZZY",
        };
        if pattern.text.iter().filter(|&&byte| byte & 0xc0 != 0x80).count() > MAX_PATTERN_LENGTH {
            let message = format!(
                "{name} query string is too long. Maximum allowed length is {MAX_PATTERN_LENGTH}"
            );
            self.fault.get_or_insert(Error::new(Code::Limit, message));
        }
        pattern
    }

    /// `%word%`, with up to three marks on each side.
    pub fn fuzzy(&mut self, word: fn(&mut Self) -> Result<Token<'a>>) -> Result<Node> {
        let mut edits = 0;
        while edits < 3 && self.take(b'%')? {
            edits += 1;
        }
        let token = word(self)?;
        (0..edits).try_for_each(|_| self.require(b'%'))?;
        Ok(Kind::Pattern(self.pattern(token, PatternKind::Fuzzy(edits), false)).into())
    }

    /// One of the choices between braces. `words` reads it, unless it is a pattern.
    pub fn tag_choice(
        &mut self,
        field: Option<&Field>,
        words: fn(&mut Self) -> Result<Vec<Token<'a>>>,
    ) -> Result<TagChoice> {
        let keeps_case = matches!(field, Some(Field { kind: FieldKind::Tag(options), .. }) if options.is_case_sensitive);
        if let Symbol::Pattern { kind, .. } = self.token.symbol {
            let token = self.advance()?;
            return Ok(TagChoice::Pattern(self.pattern(token, kind, keeps_case)));
        }
        let words: Vec<_> = words(self)?.into_iter().map(|it| unescape(self.value(it))).collect();
        let tag = words.join(&b' ');
        let tag = if keeps_case { tag } else { lowercase(&tag) };
        Ok(TagChoice::Exact { tag, is_spaced: words.len() > 1 })
    }
}

pub fn error_at(message: &str, offset: usize, near: &[u8]) -> Error {
    Error::quoting(Code::Syntax, &format!("{message} at offset {offset} near "), near, "")
}

/// A backslash lets a pattern hold a quote. It does not make `*` or `?` plain.
fn drop_backslashes(text: &[u8]) -> Vec<u8> {
    let mut is_escape = false;
    let is_kept = |&byte: &u8| {
        is_escape = byte == b'\\' && !is_escape;
        !is_escape
    };
    text.iter().copied().filter(is_kept).collect()
}

pub fn word_node(text: &[u8]) -> Node {
    Node::term(lowercase(&unescape(text)))
}

pub fn phrase_node(children: Vec<Node>) -> Node {
    Node { is_verbatim: true, ..Kind::Intersection { children, is_exact: true }.into() }
}

pub fn negation(part: Part) -> Part {
    part.map(|node| match node.kind {
        Kind::Not(negated) => *negated,
        _ => Kind::Not(Box::new(node)).into(),
    })
}

pub fn option(part: Part) -> Part {
    part.map(|node| Kind::Optional(Box::new(node)).into())
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Join {
    All,
    Any,
}

impl Join {
    /// Joins two parts. One that is such a list already takes the other at its end, if it is on the
    /// left or `either_side` is set.
    pub fn of(self, left: Part, right: Part, either_side: bool) -> Part {
        let (mut left, mut right) = match (left, right) {
            (Some(left), Some(right)) => (left, right),
            (left, right) => return left.or(right),
        };
        if let Some(list) = self.list(&mut left) {
            list.push(right);
            return Some(left);
        }
        if either_side && let Some(list) = self.list(&mut right) {
            list.push(left);
            return Some(right);
        }
        Some(match self {
            Self::All => Node::all_of(vec![left, right]),
            Self::Any => Kind::Union(vec![left, right]).into(),
        })
    }

    fn list(self, node: &mut Node) -> Option<&mut Vec<Node>> {
        match (self, &mut node.kind) {
            _ if node.fields != ALL_FIELDS => None,
            // RediSearch merges these too, and so applies their slop to words outside their brackets.
            _ if node.slop.is_some() || node.in_order.is_some() => None,
            (Self::All, Kind::Intersection { children, is_exact: false })
            | (Self::Any, Kind::Union(children)) => Some(children),
            _ => None,
        }
    }
}
