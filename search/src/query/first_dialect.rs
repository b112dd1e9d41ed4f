//! The grammar of dialect 1. In it `|` binds tighter than a space, and a minus takes the words after it.
//!
//! A field that is unknown is no error: text in it matches nothing, and a filter on it is left out.

use super::lexer::{Symbol, Token};
use super::parser::{Join, Parser, Part, negation, option, phrase_node, word_node};
use super::{Circle, Kind, Node, NumberRange};
use crate::Result;
use crate::schema::{Field, FieldKind};
use crate::text::unescape;

/// What an operand follows. Each lets it take more of what comes next than the one before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum After {
    Bar,
    /// Another operand, or a field's colon.
    Operand,
    Minus,
    Tilde,
    Bracket,
}

impl<'a> Parser<'a> {
    pub(super) fn first_dialect(&mut self) -> Result<Part> {
        if self.take(b'*')? {
            return Ok(Some(Kind::Everything.into()));
        }
        self.first_expression(After::Bracket)
    }

    fn first_expression(&mut self, after: After) -> Result<Part> {
        let mut left = self.nested(Self::first_operand)?;
        loop {
            let needs = match self.token.symbol {
                Symbol::Arrow => After::Bar,
                Symbol::Mark(b'|') => After::Operand,
                Symbol::Mark(b'"' | b'-') => After::Tilde,
                Symbol::Mark(b'~') => After::Bracket,
                Symbol::Word | Symbol::Number | Symbol::Field | Symbol::Pattern { .. } => {
                    After::Minus
                }
                Symbol::Mark(b'%' | b'(') => After::Minus,
                _ => return Ok(left),
            };
            match needs {
                _ if after < needs => return Ok(left),
                After::Bar => {
                    self.advance()?;
                    self.attributes(left.as_mut(), Self::first_word)?;
                }
                _ => {
                    let (join, after) = match self.take(b'|')? {
                        true => (Join::Any, After::Bar),
                        false => (Join::All, After::Operand),
                    };
                    left = join.of(left, self.nested(|it| it.first_expression(after))?, false);
                }
            }
        }
    }

    fn first_operand(&mut self) -> Result<Part> {
        match self.token.symbol {
            Symbol::Field => self.first_field(),
            Symbol::Mark(mark @ (b'(' | b'-' | b'~')) => {
                self.advance()?;
                Ok(match mark {
                    b'-' => negation(self.first_expression(After::Minus)?),
                    b'~' => option(self.first_expression(After::Tilde)?),
                    _ => (self.first_expression(After::Bracket)?, self.require(b')')?).0,
                })
            }
            _ => self.first_leaf(),
        }
    }

    fn first_leaf(&mut self) -> Result<Part> {
        let nodes = |words: Vec<Token>| words.iter().map(|word| word_node(word.text)).collect();
        Ok(Some(match self.token.symbol {
            Symbol::Pattern { kind, .. } => {
                let token = self.advance()?;
                Kind::Pattern(self.pattern(token, kind, false)).into()
            }
            Symbol::Mark(b'%') => self.fuzzy(Self::first_word_or_stop_word)?,
            Symbol::Mark(b'"') => {
                self.advance()?;
                let words = self.first_words(true)?;
                self.require(b'"')?;
                match words[..] {
                    [word] => Node { is_verbatim: true, ..word_node(word.text) },
                    _ => phrase_node(nodes(words)),
                }
            }
            _ if self.is_stop_word(self.token) => return self.advance().map(|_| None),
            _ => match self.first_words(false)? {
                words if words.len() == 1 => word_node(words[0].text),
                words => Node::all_of(nodes(words)),
            },
        }))
    }

    fn is_at_first_word(&self) -> bool {
        matches!(self.token.symbol, Symbol::Word | Symbol::Number) && !self.is_stop_word(self.token)
    }

    fn first_word(&mut self) -> Result<Token<'a>> {
        if self.is_at_first_word() { self.advance() } else { Err(self.unexpected()) }
    }

    fn first_word_or_stop_word(&mut self) -> Result<Token<'a>> {
        if self.is_stop_word(self.token) { self.advance() } else { self.first_word() }
    }

    /// A run of words. Past its second, one that is enclosed takes numbers and passes over stop words.
    fn first_words(&mut self, is_enclosed: bool) -> Result<Vec<Token<'a>>> {
        let mut words = vec![self.first_word()?];
        loop {
            let is_long = words.len() > 1;
            if is_long && is_enclosed && self.is_stop_word(self.token) {
                self.advance()?;
            } else if self.is_at_first_word()
                && (!is_long || is_enclosed || self.token.symbol == Symbol::Word)
            {
                words.push(self.advance()?);
            } else {
                return Ok(words);
            }
        }
    }

    fn first_field(&mut self) -> Result<Part> {
        let name = self.advance()?.text;
        let field = self.field(&unescape(name));
        let mask = |field: Option<(usize, &Field)>| field.map_or(0, |(_, field)| field.mask());
        let mut fields = mask(field);
        let is_list = self.is_at(b'|');
        while self.take(b'|')? {
            let name = self.first_word()?.text;
            fields |= mask(self.field(&unescape(name)));
        }
        self.require(b':')?;
        if !is_list && (self.is_at(b'{') || self.is_at(b'[')) {
            return self.first_filter(field);
        }
        let mut part = self.first_expression(After::Operand)?;
        part.iter_mut().for_each(|node| node.restrict(fields));
        Ok(part)
    }

    fn first_filter(&mut self, field: Option<(usize, &Field)>) -> Result<Part> {
        let position = field.map_or(0, |(position, _)| position);
        let filter = match self.advance()?.symbol {
            Symbol::Mark(b'{') => self.first_tags(position, field.map(|(_, field)| field))?,
            _ => self.first_range(position)?,
        };
        Ok(field.map(|(_, field)| match (&field.kind, &filter) {
            (FieldKind::Tag(_), Kind::Tag { .. })
            | (FieldKind::Numeric, Kind::Numeric { .. })
            | (FieldKind::Geo, Kind::Geo { .. }) => filter.into(),
            _ => Kind::Nothing.into(),
        }))
    }

    /// The list needs no closing brace, and a bar after one still belongs to it.
    fn first_tags(&mut self, position: usize, field: Option<&Field>) -> Result<Kind> {
        let mut choices = Vec::new();
        loop {
            choices.push(self.tag_choice(field, |parser| {
                if parser.is_stop_word(parser.token) {
                    return Ok(vec![parser.advance()?]);
                }
                parser.first_words(true)
            })?);
            while self.take(b'}')? {}
            if !self.take(b'|')? {
                return Ok(Kind::Tag { field: position, choices });
            }
        }
    }

    fn first_range(&mut self, field: usize) -> Result<Kind> {
        let ((min, includes_min), (max, includes_max)) = (self.first_bound()?, self.first_bound()?);
        if self.take(b']')? {
            let range = NumberRange { min, max, includes_min, includes_max };
            return Ok(Kind::Numeric { field, range });
        }
        let (radius, _) = self.first_bound()?;
        if self.is_stop_word(self.token) {
            return Err(self.unexpected());
        }
        let unit = self.expect(Symbol::Word)?.text;
        self.require(b']')?;
        Ok(Kind::Geo { field, circle: Circle::new(min, max, radius, unit)? })
    }

    /// A number, and whether it is included.
    fn first_bound(&mut self) -> Result<(f64, bool)> {
        let (mut sign, mut is_included) = (1.0, true);
        loop {
            if self.take(b'(')? {
                is_included = false;
            } else if self.take(b'-')? {
                sign = -sign;
            } else {
                return Ok((sign * self.literal_number()?, is_included));
            }
        }
    }
}
