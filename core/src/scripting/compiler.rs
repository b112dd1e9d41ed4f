//! From source text to a function, and never from bytecode.
//!
//! The parser limits how deep brackets and blocks nest, but it reads a chain such as `a + b + c` or
//! `a.b.c` in a loop, into a tree as deep as the chain is long. Compiling or dropping that tree
//! recurses. So a pass over the tokens first bounds the depth of any tree that they could make.

use rilua::compiler::lexer::Lexer;
use rilua::compiler::token::Token;
use rilua::error::SyntaxError;
use rilua::{LuaApiMut, LuaError, LuaResult, Val};

use super::memory;
use super::values::State;

const MAX_TREE_DEPTH: usize = 500;
/// Roughly what a byte of source takes while it is a syntax tree.
const TREE_BYTES_PER_SOURCE_BYTE: usize = 32;

pub fn compile(state: &mut State, source: &[u8], name: &str) -> LuaResult<Val> {
    memory::reserve(state, source.len().saturating_mul(TREE_BYTES_PER_SOURCE_BYTE))?;
    // After a space, the marks of bytecode and of a shebang are the syntax errors they should be.
    let source = [b" ", source].concat();
    if let Some(line) = line_too_deep(&source) {
        let (message, source) = ("chunk has too many syntax levels".into(), name.into());
        return Err(LuaError::Syntax(SyntaxError { message, source, line, raw_message: None }));
    }
    let function = state.load_bytes(&source, name)?;
    state.gc.gc_state.track_alloc(source.len());
    Ok(Val::Function(function.gc_ref()))
}

/// The text of an error that carries no Lua value.
pub fn message(error: &LuaError) -> Vec<u8> {
    match error {
        LuaError::Syntax(error) => error.to_lua_bytes(),
        other => other.to_string().into_bytes(),
    }
}

/// An open bracket or block.
#[derive(Default)]
struct Level {
    /// The operators and suffixes of the expression being read.
    links: usize,
    /// The deepest bracket in that expression.
    below: usize,
    /// The deepest expression before it.
    deepest: usize,
}

impl Level {
    fn depth(&self) -> usize {
        self.deepest.max(self.links + self.below)
    }

    fn end_expression(&mut self) {
        *self = Self { deepest: self.depth(), ..Self::default() };
    }
}

/// It stops at a malformed token, which the parser will not get past either.
fn line_too_deep(source: &[u8]) -> Option<u32> {
    use Token::*;
    let mut lexer = Lexer::new(source, "");
    let (mut level, mut outer, mut follows_operand) = (Level::default(), Vec::new(), false);
    loop {
        let (token, span) = lexer.next().ok()?;
        match token {
            Eos => return None,
            Char(b')' | b']' | b'}') | End | Until => {
                let inner = std::mem::replace(&mut level, outer.pop()?);
                level.below = level.below.max(inner.depth() + 1);
            }
            Name(_) | Function if follows_operand => level.end_expression(),
            Char(b',' | b';' | b'=')
            | Do
            | Else
            | ElseIf
            | For
            | If
            | In
            | Local
            | Repeat
            | Return
            | Then
            | While => level.end_expression(),
            _ => level.links += usize::from(follows_operand),
        }
        if matches!(token, Char(b'(' | b'[' | b'{') | Function | Do | If | Repeat) {
            outer.push(std::mem::take(&mut level));
        }
        if level.depth().max(outer.len()) > MAX_TREE_DEPTH {
            return Some(span.line);
        }
        follows_operand = matches!(
            token,
            Name(_)
                | Number(_)
                | Str(_)
                | Nil
                | True
                | False
                | Dots
                | End
                | Char(b')' | b']' | b'}')
        );
    }
}
