//! The grammar of dialect 2 and later. In it a space binds tighter than `|`, and a minus or a field
//! takes one operand.
//!
//! Numbers, parameters and patterns cling: they join the operand before them, even behind a minus
//! or a field. That is how RediSearch reads them, and queries have come to depend on it.

use super::lexer::{Symbol, Token};
use super::parser::{Join, Parser, Part, error_at, negation, option, phrase_node, word_node};
use super::{Kind, Node};
use crate::schema::Field;
use crate::text::{is_separator, unescape};
use crate::{Result, parse_number};

/// What an operand follows. Each lets it take more of what comes next than the one before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum After {
    Colon,
    /// Another operand, a minus or a tilde.
    Operand,
    Bar,
    Bracket,
    /// Nothing, so that KNN may follow.
    Start,
}

/// A field that the query names.
pub struct Named<'a> {
    pub position: usize,
    pub field: &'a Field,
    offset: usize,
}

impl Named<'_> {
    /// Fails unless the field is of a kind, by its name in a schema.
    pub fn must_be(&self, kind: &str) -> Result<usize> {
        if self.field.kind.name() == kind {
            return Ok(self.position);
        }
        Err(error_at(&format!("Expected a {kind} field"), self.offset, &self.field.name))
    }
}

/// A part, and whether it names no field.
type Read = (Part, bool);

impl<'a> Parser<'a> {
    pub(super) fn second_dialect(&mut self) -> Result<Part> {
        let mut ahead = self.lexer.clone();
        let (mut token, mut brackets) = (self.token, 0);
        while token.symbol == Symbol::Mark(b'(') {
            (token, brackets) = (ahead.next(), brackets + 1);
        }
        let is_star = token.symbol == Symbol::Mark(b'*');
        let filter = if is_star {
            (0..=brackets).try_for_each(|_| self.advance().map(drop))?;
            (0..brackets).try_for_each(|_| self.require(b')'))?;
            None
        } else {
            self.expression(After::Start, false)?.0
        };
        if self.token.symbol == Symbol::Arrow {
            return self.nearest(filter).map(Some);
        }
        Ok(if is_star { Some(Kind::Everything.into()) } else { filter })
    }

    /// With `only_text`, as behind a field's colon, no field may be named.
    fn expression(&mut self, after: After, only_text: bool) -> Result<Read> {
        let (mut left, mut is_text) = self.nested(|parser| parser.operand(only_text))?;
        let mut is_union = false;
        loop {
            let needs = match self.token.symbol {
                Symbol::Number | Symbol::Parameter | Symbol::Pattern { .. } => After::Colon,
                Symbol::Mark(b'%') => After::Colon,
                Symbol::Arrow => After::Operand,
                Symbol::Word | Symbol::Phrase | Symbol::Mark(b'"' | b'(' | b'-' | b'~') => {
                    After::Bar
                }
                Symbol::Field | Symbol::Comparison(_) if !only_text => After::Bar,
                Symbol::Mark(b'|') => After::Bracket,
                _ => return Ok((left, is_text)),
            };
            if after < needs || after == After::Start && self.is_at_nearest() {
                return Ok((left, is_text));
            }
            if needs == After::Operand {
                self.advance()?;
                self.attributes(left.as_mut(), Self::word)?;
                continue;
            }
            let (join, (right, is_also_text)) = if self.take(b'|')? {
                // After two choices of plain text, no later choice may name a field.
                let only_text = only_text || is_union && is_text;
                (Join::Any, self.nested(|parser| parser.expression(After::Bar, only_text))?)
            } else {
                (Join::All, self.nested(|parser| parser.expression(After::Operand, only_text))?)
            };
            left = join.of(left, right, true);
            is_text &= is_also_text;
            is_union = join == Join::Any;
        }
    }

    fn is_at_nearest(&self) -> bool {
        self.token.symbol == Symbol::Arrow && self.lexer.clone().next().symbol == Symbol::Mark(b'[')
    }

    fn operand(&mut self, only_text: bool) -> Result<Read> {
        let part = match self.token.symbol {
            Symbol::Mark(mark @ (b'(' | b'-' | b'~')) => {
                self.advance()?;
                let after = if mark == b'(' { After::Bracket } else { After::Operand };
                let (part, is_text) = self.expression(after, only_text)?;
                let part = match mark {
                    b'-' => negation(part),
                    b'~' => option(part),
                    _ => self.require(b')').map(|()| part)?,
                };
                return Ok((part, is_text));
            }
            _ if only_text => return Ok((self.leaf()?, true)),
            Symbol::Field => self.field_clause()?,
            Symbol::Comparison(comparison) => self.comparison(comparison)?,
            Symbol::Word if self.token.text.eq_ignore_ascii_case(b"ismissing") => self.missing()?,
            _ => return Ok((self.leaf()?, true)),
        };
        Ok((part, false))
    }

    fn leaf(&mut self) -> Result<Part> {
        Ok(Some(match self.token.symbol {
            Symbol::Pattern { kind, .. } => {
                let token = self.advance()?;
                Kind::Pattern(self.pattern(token, kind, false)).into()
            }
            Symbol::Mark(b'%') => self.fuzzy(Self::word)?,
            Symbol::Phrase => self.phrase()?,
            // A quote that nothing closes. The error names what follows it.
            Symbol::Mark(b'"') => {
                self.advance()?;
                self.expect(Symbol::Parameter)?;
                return Err(self.unexpected());
            }
            _ if self.is_stop_word(self.token) => return self.advance().map(|_| None),
            _ => {
                let token = self.word()?;
                let text = self.value(token);
                let is_number = match token.symbol {
                    Symbol::Parameter => parse_number(text).is_some(),
                    symbol => symbol == Symbol::Number,
                };
                Node { is_verbatim: is_number, ..word_node(text) }
            }
        }))
    }

    /// Its words are split as a document's are, but for `$`, and its stop words stay.
    fn phrase(&mut self) -> Result<Node> {
        let mut is_escaped = false;
        let parts_words = |&byte: &u8| {
            let was_escaped = is_escaped;
            is_escaped = byte == b'\\' && !was_escaped;
            !was_escaped && byte != b'$' && is_separator(byte)
        };
        let words = self.advance()?.text.split(parts_words).filter(|word| !word.is_empty());
        let words = words.map(|word| self.count_token().map(|()| word_node(word)));
        Ok(phrase_node(words.collect::<Result<_>>()?))
    }

    pub(super) fn is_at_word(&self) -> bool {
        matches!(
            self.token.symbol,
            Symbol::Word | Symbol::Phrase | Symbol::Number | Symbol::Parameter
        )
    }

    /// A word, a number, a parameter, or something in quotes that is taken whole.
    pub(super) fn word(&mut self) -> Result<Token<'a>> {
        if self.is_at_word() { self.advance() } else { Err(self.unexpected()) }
    }

    /// Reads a field's name, which the current token holds.
    pub(super) fn named(&mut self) -> Result<Named<'a>> {
        let Token { offset, text, .. } = self.advance()?;
        let name = unescape(text);
        let found = self.field(&name).map(|(position, field)| Named { position, field, offset });
        found.ok_or_else(|| error_at("Unknown field", offset, &name))
    }

    pub(super) fn named_with_mark(&mut self) -> Result<Named<'a>> {
        if self.token.symbol == Symbol::Field { self.named() } else { Err(self.unexpected()) }
    }

    fn missing(&mut self) -> Result<Part> {
        const NOT_INDEXED: &str = "'ismissing' requires defining the field with 'INDEXMISSING'";
        self.advance()?;
        self.require(b'(')?;
        let Named { position, field, offset } = self.named_with_mark()?;
        self.require(b')')?;
        if !field.indexes_missing {
            return Err(error_at(NOT_INDEXED, offset, &field.name));
        }
        Ok(Some(Kind::Missing { field: position }.into()))
    }

    fn field_clause(&mut self) -> Result<Part> {
        let first = self.named()?;
        let mut fields = first.field.mask();
        let is_list = self.is_at(b'|');
        while self.take(b'|')? {
            if !self.is_at_word() || self.token.symbol == Symbol::Parameter {
                return Err(self.unexpected());
            }
            first.must_be("TEXT")?;
            let next = self.named()?;
            next.must_be("TEXT")?;
            fields |= next.field.mask();
        }
        self.require(b':')?;
        if !is_list && self.take(b'{')? {
            return self.tags(&first);
        }
        if !is_list && self.take(b'[')? {
            return self.range(&first);
        }
        let (mut part, _) = self.expression(After::Colon, true)?;
        first.must_be("TEXT")?;
        part.iter_mut().for_each(|node| node.restrict(fields));
        Ok(part)
    }

    fn tags(&mut self, named: &Named) -> Result<Part> {
        let mut choices = Vec::new();
        while choices.is_empty() || self.take(b'|')? {
            choices.push(self.tag_choice(Some(named.field), |parser| {
                let mut words = vec![parser.word()?];
                while parser.is_at_word() {
                    words.push(parser.advance()?);
                }
                Ok(words)
            })?);
        }
        self.require(b'}')?;
        Ok(Some(Kind::Tag { field: named.must_be("TAG")?, choices }.into()))
    }
}
