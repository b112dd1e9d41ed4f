//! KNN and VECTOR_RANGE.

use super::lexer::{Symbol, Token};
use super::parser::{Parser, Part, error_at};
use super::ranges::not_a_number;
use super::second_dialect::Named;
use super::{Kind, Node, Reach, VectorQuery};
use crate::Result;

pub fn default_distance_name(field_name: &[u8]) -> Vec<u8> {
    [b"__", field_name, b"_score"].concat()
}

fn must_be_word(token: Token, word: &str, message: &str) -> Result {
    if token.text.eq_ignore_ascii_case(word.as_bytes()) {
        return Ok(());
    }
    Err(error_at(message, token.offset, token.text))
}

impl<'a> Parser<'a> {
    /// `=>[KNN k @field $vector name value … AS name]`, and any attributes after it.
    pub(super) fn nearest(&mut self, filter: Part) -> Result<Node> {
        self.advance()?;
        self.require(b'[')?;
        if !self.is_at_name() {
            return Err(self.unexpected());
        }
        let command = self.advance()?;
        let count = self.count()?;
        let named = self.named_with_mark()?;
        let blob = self.expect(Symbol::Parameter)?;
        let field = named.must_be("VECTOR")?;
        must_be_word(command, "KNN", "Syntax error: Expecting Vector Similarity command")?;

        let mut query = self.vector_query(field, Reach::Nearest(count), blob);
        query.filter = filter;
        query.distance_name = Some(default_distance_name(&named.field.name));
        while self.is_at_name() {
            let (name, value) = (self.advance()?, self.word()?);
            let value = self.value(value).to_vec();
            if name.symbol == Symbol::Word && name.text.eq_ignore_ascii_case(b"as") {
                query.distance_name = Some(value);
                break;
            }
            query.attributes.push((name.text.to_vec(), value));
        }
        self.require(b']')?;
        let mut node = Kind::Vector(query).into();
        if self.token.symbol == Symbol::Arrow {
            self.advance()?;
            self.attributes(Some(&mut node), Self::word)?;
        }
        Ok(node)
    }

    /// Reads on from the word that should be VECTOR_RANGE.
    pub(super) fn vector_range(&mut self, named: &Named, command: Token) -> Result<Node> {
        const OTHER_WORD: &str = "Syntax error: expecting vector similarity range command";
        let radius = self.bound(false)?;
        let blob = self.expect(Symbol::Parameter)?;
        must_be_word(command, "VECTOR_RANGE", OTHER_WORD)?;
        self.require(b']')?;
        let reach = Reach::Within(self.number(radius));
        Ok(Kind::Vector(self.vector_query(named.must_be("VECTOR")?, reach, blob)).into())
    }

    fn is_at_name(&self) -> bool {
        matches!(self.token.symbol, Symbol::Word | Symbol::Phrase)
    }

    fn count(&mut self) -> Result<u64> {
        if self.token.symbol == Symbol::Parameter {
            let token = self.advance()?;
            let value = self.value(token);
            let count = str::from_utf8(value).ok().and_then(|text| text.parse::<i64>().ok());
            let count = count.and_then(|count| count.try_into().ok());
            return Ok(self
                .defer(count.ok_or_else(|| not_a_number(value, token.text)))
                .unwrap_or(0));
        }
        if !self.token.text.iter().all(u8::is_ascii_digit) {
            return Err(self.unexpected());
        }
        Ok(self.literal_number()? as u64)
    }

    fn vector_query(&mut self, field: usize, reach: Reach, blob: Token<'a>) -> Box<VectorQuery> {
        Box::new(VectorQuery {
            field,
            reach,
            blob: self.value(blob).to_vec(),
            blob_name: blob.text.to_vec(),
            distance_name: None,
            attributes: Vec::new(),
            filter: None,
        })
    }
}
