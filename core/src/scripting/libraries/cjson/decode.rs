//! JSON to Lua values.

use rilua::{LuaResult, Val, runtime_error};

use super::ARRAY_MARK;
use super::settings::{Settings, allows_depth};
use super::tokens::{Token, Tokens};
use crate::scripting::libraries::support;
use crate::scripting::values::{self, State, TableRef};

/// A table whose end has not been read.
#[derive(Clone, Copy)]
struct Open {
    table: TableRef,
    /// Where the next value goes: a number in an array, a string in an object.
    key: Val,
}

enum Step {
    /// A value starts with this token.
    Read(Token),
    /// This value is whole, and belongs in the innermost open table.
    Store(Val),
}

struct Decoder<'a> {
    state: &'a mut State,
    settings: Settings,
    tokens: Tokens<'a>,
    open: Vec<Open>,
}

pub fn decode(state: &mut State, settings: Settings, json: &[u8]) -> LuaResult<Val> {
    if matches!(json, [0, _, ..] | [_, 0, ..]) {
        return Err(runtime_error("JSON parser does not support UTF-16 or UTF-32"));
    }
    let tokens = Tokens::new(json, settings.decodes_invalid_numbers);
    let mut decoder = Decoder { state, settings, tokens, open: Vec::new() };
    let mut step = Step::Read(decoder.token());
    loop {
        step = match step {
            Step::Read(token) => decoder.read(token)?,
            Step::Store(value) => match decoder.open.pop() {
                Some(open) => decoder.store(open, value)?,
                None => return decoder.expect(Token::End, "the end").map(|()| value),
            },
        };
    }
}

impl Decoder<'_> {
    fn token(&mut self) -> Token {
        self.tokens.next(self.state)
    }

    fn expect(&mut self, expected: Token, name: &str) -> LuaResult<()> {
        let token = self.token();
        if token == expected { Ok(()) } else { Err(self.tokens.unexpected(token, name)) }
    }

    fn read(&mut self, token: Token) -> LuaResult<Step> {
        let is_array = match token {
            Token::Value(value) => return Ok(Step::Store(value)),
            Token::ArrayBegin => true,
            Token::ObjectBegin => false,
            _ => return Err(self.tokens.unexpected(token, "value")),
        };
        let table = self.new_table(is_array)?;
        match (is_array, self.token()) {
            (true, Token::ArrayEnd) | (false, Token::ObjectEnd) => {
                Ok(Step::Store(Val::Table(table)))
            }
            (true, token) => Ok(self.element(table, 1.0, token)),
            (false, token) => self.member(table, token),
        }
    }

    fn store(&mut self, Open { table, key }: Open, value: Val) -> LuaResult<Step> {
        support::insert(self.state, table, key, value)?;
        match (key.as_number(), self.token()) {
            (Some(_), Token::ArrayEnd) | (None, Token::ObjectEnd) => {
                Ok(Step::Store(Val::Table(table)))
            }
            (Some(index), Token::Comma) => {
                let token = self.token();
                Ok(self.element(table, index + 1.0, token))
            }
            (None, Token::Comma) => {
                let token = self.token();
                self.member(table, token)
            }
            (Some(_), token) => Err(self.tokens.unexpected(token, "comma or array end")),
            (None, token) => Err(self.tokens.unexpected(token, "comma or object end")),
        }
    }

    fn element(&mut self, table: TableRef, index: f64, first: Token) -> Step {
        self.open.push(Open { table, key: Val::Num(index) });
        Step::Read(first)
    }

    fn member(&mut self, table: TableRef, first: Token) -> LuaResult<Step> {
        let Token::Value(key @ Val::Str(_)) = first else {
            return Err(self.tokens.unexpected(first, "object key string"));
        };
        self.expect(Token::Colon, "colon")?;
        self.open.push(Open { table, key });
        Ok(Step::Read(self.token()))
    }

    fn new_table(&mut self, is_array: bool) -> LuaResult<TableRef> {
        let (depth, offset) = (self.open.len() + 1, self.tokens.offset());
        if !allows_depth(self.settings.decode_max_depth, depth) {
            return Err(runtime_error(format!(
                "Found too many nested data structures ({depth}) at character {offset}"
            )));
        }
        let table = values::new_table(self.state, 0, 0);
        if is_array && self.settings.marks_arrays {
            let metatable = values::tagged(self.state, ARRAY_MARK, Val::Bool(true));
            values::set_metatable(self.state, table, metatable);
        }
        Ok(table)
    }
}
