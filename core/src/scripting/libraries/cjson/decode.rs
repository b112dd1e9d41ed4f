//! JSON to Lua values.

use ruddle_lua::{Error, Lua, Result, TableRef, Value};

use super::ARRAY_MARK;
use super::settings::{Setting, Settings};
use super::tokens::{Token, Tokens};

/// A table whose end has not been read. What it has so far is on Lua's stack.
enum Open {
    /// With the number of its items.
    Array(usize),
    /// After the table comes the key that waits for its value.
    Object(TableRef),
}

struct Decoder<'a> {
    lua: &'a mut Lua,
    settings: Settings,
    tokens: Tokens<'a>,
    open: Vec<Open>,
}

/// Pushes the value.
pub fn decode(lua: &mut Lua, settings: Settings, json: &[u8]) -> Result {
    if matches!(json, [0, _, ..] | [_, 0, ..]) {
        return Err(Error::new("JSON parser does not support UTF-16 or UTF-32"));
    }
    let tokens = Tokens::new(json, settings.is_on(Setting::DecodesInvalidNumbers));
    let mut decoder = Decoder { lua, settings, tokens, open: Vec::new() };
    // The token that starts the next value, or `None` if a whole one is on top of the stack.
    let mut next = Some(decoder.token());
    loop {
        decoder.lua.reserve(0)?;
        next = match next {
            Some(token) => decoder.read(token)?,
            None if decoder.open.is_empty() => return decoder.expect(Token::End, "the end"),
            None => decoder.store()?,
        };
    }
}

impl Decoder<'_> {
    /// It pushes the token's value, if it has one.
    fn token(&mut self) -> Token {
        self.tokens.next(self.lua, false)
    }

    fn expect(&mut self, expected: Token, name: &str) -> Result {
        let token = self.token();
        if token == expected { Ok(()) } else { Err(self.tokens.unexpected(token, name)) }
    }

    #[inline]
    fn read(&mut self, token: Token) -> Result<Option<Token>> {
        match token {
            Token::Value(_) => return Ok(None),
            Token::ArrayBegin | Token::ObjectBegin => self.check_depth()?,
            _ => return Err(self.tokens.unexpected(token, "value")),
        }
        if token == Token::ArrayBegin {
            let first = self.token();
            if first == Token::ArrayEnd {
                return self.finish_array(0);
            }
            self.open.push(Open::Array(0));
            return Ok(Some(first));
        }
        let table = self.lua.table(0, 0);
        self.lua.push(table);
        let first = self.tokens.next(self.lua, true);
        if first == Token::ObjectEnd {
            return Ok(None);
        }
        self.open.push(Open::Object(table));
        self.member(first)
    }

    /// Adds the value on top of the stack to the innermost open table.
    #[inline]
    fn store(&mut self) -> Result<Option<Token>> {
        let items = match self.open.last_mut() {
            Some(Open::Array(items)) => {
                *items += 1;
                Some(*items)
            }
            Some(Open::Object(table)) => {
                let (value, key) = (self.lua.pop(), self.lua.pop());
                self.lua.set(*table, key, value).map(|()| None)?
            }
            None => return Ok(None),
        };
        match (items, self.token()) {
            (Some(_), Token::Comma) => Ok(Some(self.token())),
            (None, Token::Comma) => {
                let key = self.tokens.next(self.lua, true);
                self.member(key)
            }
            (Some(_), Token::ArrayEnd) | (None, Token::ObjectEnd) => {
                self.open.pop();
                items.map_or(Ok(None), |items| self.finish_array(items))
            }
            (Some(_), token) => Err(self.tokens.unexpected(token, "comma or array end")),
            (None, token) => Err(self.tokens.unexpected(token, "comma or object end")),
        }
    }

    fn member(&mut self, key: Token) -> Result<Option<Token>> {
        if !matches!(key, Token::Value(key) if key.is_string()) {
            return Err(self.tokens.unexpected(key, "object key string"));
        }
        self.expect(Token::Colon, "colon")?;
        Ok(Some(self.token()))
    }

    fn finish_array(&mut self, items: usize) -> Result<Option<Token>> {
        let array = self.lua.pop_list(items)?;
        if self.settings.is_on(Setting::MarksArrays) {
            let metatable = self.lua.table(0, 1);
            self.lua.define_named(metatable, ARRAY_MARK, Value::TRUE);
            self.lua.freeze(metatable);
            self.lua.set_metatable(array, Some(metatable))?;
        }
        self.lua.push(array);
        Ok(None)
    }

    fn check_depth(&self) -> Result {
        let (depth, offset) = (self.open.len() + 1, self.tokens.offset());
        if self.settings.allows_depth(Setting::DecodeMaxDepth, depth) {
            return Ok(());
        }
        Err(Error::new(format!(
            "Found too many nested data structures ({depth}) at character {offset}"
        )))
    }
}
