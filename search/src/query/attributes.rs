//! `=>{$name: value; …}`

use super::lexer::{Symbol, Token};
use super::parser::Parser;
use super::vectors::default_distance_name;
use super::{Kind, Node, VectorQuery};
use crate::{Code, Error, Result, parse_number};

impl<'a> Parser<'a> {
    /// Reads on from the arrow, taking each value with `word`.
    pub(super) fn attributes(
        &mut self,
        node: Option<&mut Node>,
        word: fn(&mut Self) -> Result<Token<'a>>,
    ) -> Result {
        self.require(b'{')?;
        let mut attributes = Vec::new();
        loop {
            if self.token.symbol == Symbol::Parameter {
                let name = self.advance()?.text;
                self.require(b':')?;
                attributes.push(match word(self)? {
                    Token { symbol: Symbol::Parameter, text, .. } => (name, self.parameter(text)?),
                    Token { text, .. } => (name, text),
                });
            }
            if !self.take(b';')? {
                break;
            }
        }
        self.require(b'}')?;
        let Some(node) = node else { return Ok(()) };
        attributes.into_iter().try_for_each(|(name, value)| self.apply(node, name, value))
    }

    fn apply(&mut self, node: &mut Node, name: &[u8], value: &[u8]) -> Result {
        let invalid = || {
            let parts: [&[u8]; 5] = [b"Invalid value (", value, b") for `", name, b"`"];
            Error::new(Code::Syntax, parts.concat())
        };
        let boolean = || match &value.to_ascii_lowercase()[..] {
            b"true" | b"1" => Ok(true),
            b"false" | b"0" => Ok(false),
            _ => Err(invalid()),
        };
        match (&name.to_ascii_lowercase()[..], &mut node.kind) {
            _ if value.is_empty() => return Err(invalid()),
            (b"slop", _) => {
                let slop = str::from_utf8(value).ok().and_then(|text| text.parse::<i64>().ok());
                let slop = slop.filter(|&slop| slop >= -1).ok_or_else(invalid)?;
                node.slop = slop.min(i32::MAX.into()).try_into().ok();
            }
            (b"inorder", _) => node.in_order = Some(boolean()?),
            (b"phonetic", _) => node.phonetic = Some(boolean()?),
            (b"weight", _) => {
                let weight = parse_number(value).filter(|&weight| weight >= 0.0);
                node.given_weight = Some(weight.ok_or_else(invalid)?);
            }
            (b"yield_distance_as", Kind::Vector(query)) => self.name_distance(query, value),
            // It lets a shard give fewer than K to save work. Here every shard gives K.
            (b"shard_k_ratio", Kind::Vector(_)) => check_shard_ratio(value)?,
            (
                b"ef_runtime" | b"epsilon" | b"hybrid_policy" | b"batch_size" | b"rerank",
                Kind::Vector(query),
            ) => query.attributes.push((name.to_vec(), value.to_vec())),
            _ => return Err(Error::quoting(Code::NoOption, "Invalid attribute ", name, "")),
        }
        Ok(())
    }

    fn name_distance(&mut self, query: &mut VectorQuery, name: &[u8]) {
        let default = default_distance_name(&self.context.schema.fields[query.field].name);
        let former = query.distance_name.replace(name.to_vec());
        if let Some(former) = former.filter(|former| !former.eq_ignore_ascii_case(&default)) {
            let before = "Distance field was specified twice for vector query: ";
            let both = [&former, &b" and "[..], name].concat();
            self.defer::<()>(Err(Error::quoting(Code::DuplicateField, before, &both, "")));
        }
    }
}

fn check_shard_ratio(value: &[u8]) -> Result {
    match parse_number(value) {
        None => Err(Error::quoting(Code::BadQuery, "Invalid shard k ratio value '", value, "'")),
        Some(ratio) if ratio > 0.0 && ratio <= 1.0 => Ok(()),
        Some(ratio) => {
            let rule = "Shard k ratio must be greater than 0 and at most 1";
            let ratio = super::explain::short(ratio);
            Err(Error::new(
                Code::BadQuery,
                format!("Invalid shard k ratio value: {rule} (got {ratio})"),
            ))
        }
    }
}
