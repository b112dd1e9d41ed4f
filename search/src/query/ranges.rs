//! What stands between square brackets from dialect 2 on, and comparisons.

use super::lexer::{Comparison, Symbol, Token};
use super::parser::{Parser, Part, negation};
use super::second_dialect::Named;
use super::{Circle, Kind, NumberRange, Relation};
use crate::{Code, Error, Result, parse_number};

/// A number or a parameter, with what was written before it.
#[derive(Clone, Copy)]
pub struct Bound<'a> {
    token: Token<'a>,
    sign: f64,
    is_included: bool,
}

pub fn not_a_number(value: &[u8], name: &[u8]) -> Error {
    let parts: [&[u8]; 5] = [b"Invalid numeric value (", value, b") for parameter `", name, b"`"];
    Error::new(Code::BadNumber, parts.concat())
}

/// The lexer has seen to its form. One that is too large is an infinity.
fn literal(token: Token) -> f64 {
    str::from_utf8(token.text).ok().and_then(|text| text.parse().ok()).unwrap_or_default()
}

impl<'a> Parser<'a> {
    pub(super) fn literal_number(&mut self) -> Result<f64> {
        self.expect(Symbol::Number).map(literal)
    }

    pub(super) fn comparison(&mut self, comparison: Comparison) -> Result<Part> {
        let field = self.named()?.must_be("NUMERIC")?;
        let bound = self.bound(false)?;
        let value = self.number(bound);
        let (min, max) = match comparison {
            Comparison::Equal | Comparison::Unequal => (value, value),
            Comparison::Above | Comparison::AtLeast => (value, f64::INFINITY),
            Comparison::Below | Comparison::AtMost => (f64::NEG_INFINITY, value),
        };
        let includes_min = comparison != Comparison::Above;
        let includes_max = comparison != Comparison::Below;
        let range = NumberRange { min, max, includes_min, includes_max };
        let part = Some(Kind::Numeric { field, range }.into());
        Ok(if comparison == Comparison::Unequal { negation(part) } else { part })
    }

    /// Reads on from the opening bracket.
    pub(super) fn range(&mut self, named: &Named) -> Result<Part> {
        if matches!(self.token.symbol, Symbol::Word | Symbol::Phrase) {
            return self.worded_range(named);
        }
        let first = self.bound(true)?;
        if first.is_included && self.take(b']')? {
            let value = self.number(first);
            let range =
                NumberRange { min: value, max: value, includes_min: true, includes_max: true };
            return Ok(Some(Kind::Numeric { field: named.must_be("NUMERIC")?, range }.into()));
        }
        let second = self.bound(true)?;
        if self.is_at(b']') || !first.is_included || !second.is_included {
            self.require(b']')?;
            let (min, includes_min) = self.range_end(first, f64::NEG_INFINITY);
            let (max, includes_max) = self.range_end(second, f64::INFINITY);
            let range = NumberRange { min, max, includes_min, includes_max };
            return Ok(Some(Kind::Numeric { field: named.must_be("NUMERIC")?, range }.into()));
        }
        let (third, unit) = (self.bound(false)?, self.word()?);
        self.require(b']')?;
        let field = named.must_be("GEO")?;
        let [longitude, latitude, radius] = [first, second, third].map(|it| self.number(it));
        let circle = Circle::new(longitude, latitude, radius, self.value(unit));
        Ok(self.defer(circle).map(|circle| Kind::Geo { field, circle }.into()))
    }

    /// `[WITHIN $shape]` or `[VECTOR_RANGE radius $vector]`.
    fn worded_range(&mut self, named: &Named) -> Result<Part> {
        let word = self.advance()?;
        let is_shape = self.token.symbol == Symbol::Parameter
            && self.lexer.clone().next().symbol == Symbol::Mark(b']');
        if !is_shape {
            return self.vector_range(named, word).map(Some);
        }
        let shape = self.advance()?;
        self.advance()?;
        let relation = match &word.text.to_ascii_uppercase()[..] {
            b"WITHIN" => Relation::Within,
            b"CONTAINS" => Relation::Contains,
            b"DISJOINT" => Relation::Disjoint,
            b"INTERSECTS" => Relation::Intersects,
            _ => {
                let offset = shape.offset;
                let text =
                    format!("Syntax error: Expecting a geoshape predicate at offset {offset}");
                return Err(Error::new(Code::Syntax, text));
            }
        };
        let field = named.must_be("GEOSHAPE")?;
        Ok(Some(Kind::Shape { field, relation, wkt: self.value(shape).to_vec() }.into()))
    }

    pub(super) fn bound(&mut self, may_exclude: bool) -> Result<Bound<'a>> {
        let is_included = !(may_exclude && self.take(b'(')?);
        let mut minuses = 0;
        while self.take(b'-')? {
            minuses += 1;
        }
        let is_parameter = self.token.symbol == Symbol::Parameter && minuses < 2;
        let token = if is_parameter { self.advance()? } else { self.expect(Symbol::Number)? };
        Ok(Bound { token, sign: if minuses % 2 == 0 { 1.0 } else { -1.0 }, is_included })
    }

    pub(super) fn number(&mut self, Bound { token, sign, .. }: Bound<'a>) -> f64 {
        if token.symbol == Symbol::Number {
            return sign * literal(token);
        }
        let value = self.value(token);
        let number = parse_number(value).ok_or_else(|| not_a_number(value, token.text));
        sign * self.defer(number).unwrap_or_default()
    }

    /// A number, and whether it is included. `open` is the one infinity that a parameter may give.
    fn range_end(&mut self, bound: Bound<'a>, open: f64) -> (f64, bool) {
        if bound.token.symbol == Symbol::Number {
            return (self.number(bound), bound.is_included);
        }
        let value = self.value(bound.token);
        let digits = value.strip_prefix(b"(").unwrap_or(value);
        let number = if digits.is_empty() { Some(0.0) } else { parse_number(digits) };
        let number = number.map(|it| bound.sign * it).filter(|&it| it.is_finite() || it == open);
        let before = if open < 0.0 { "Bad lower range: " } else { "Bad upper range: " };
        let number = number.ok_or_else(|| Error::quoting(Code::ParseArgs, before, digits, ""));
        (self.defer(number).unwrap_or_default(), bound.is_included && digits.len() == value.len())
    }
}
