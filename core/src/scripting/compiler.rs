//! From source text to a function, and never from bytecode.
//!
//! The parser limits how deep brackets and blocks nest, but it reads a chain such as `a + b + c` or
//! `a.b.c` in a loop, into a tree as deep as the chain is long. Compiling or dropping that tree
//! recurses. So a pass over the tokens first bounds the depth of any tree that they could make.

use rilua::compiler::lexer::Lexer;
use rilua::compiler::token::Token;
use rilua::error::SyntaxError;
use rilua::vm::closure::Closure;
use rilua::vm::instructions::{Instruction, MAXARG_SBX, OpCode};
use rilua::{LuaApiMut, LuaError, LuaResult, ProtoRef, Val};

use super::values::State;
use super::{literals, memory};

const MAX_TREE_DEPTH: usize = 500;
const MAX_JOINED: u32 = 4;
/// Roughly what a byte of source takes while it is a syntax tree.
const TREE_BYTES_PER_SOURCE_BYTE: usize = 32;

pub fn compile(state: &mut State, source: &[u8], name: &str) -> LuaResult<Val> {
    memory::reserve(state, source.len().saturating_mul(TREE_BYTES_PER_SOURCE_BYTE))?;
    // After a space, the marks of bytecode and of a shebang are the syntax errors they should be.
    let source = literals::in_decimal([b" ", source].concat());
    let refusal = |line, message: &str| {
        let (message, source) = (message.into(), name.into());
        LuaError::Syntax(SyntaxError { message, source, line, raw_message: None })
    };
    if let Some(line) = line_too_deep(&source) {
        return Err(refusal(line, "chunk has too many syntax levels"));
    }
    let function = state.load_bytes(&source, name)?;
    state.gc.gc_state.track_alloc(source.len());
    let closure = state.gc.closures.get_mut(function.gc_ref()).and_then(Closure::as_lua_mut);
    let split = closure.map_or(Ok(()), |closure| split_concatenations(&mut closure.proto));
    split.map_err(|line| refusal(line, "control structure too long"))?;
    Ok(Val::Function(function.gc_ref()))
}

/// One instruction joins any number of strings, and memory is checked only before it. Joining a few
/// at a time, from the right as Lua does, bounds how far past the limit that can go.
///
/// The error is the line of a jump that no longer reaches.
fn split_concatenations(function: &mut ProtoRef) -> Result<(), u32> {
    let function = ProtoRef::make_mut(function);
    function.protos.iter_mut().try_for_each(split_concatenations)?;
    let (mut code, mut lines, mut moved_to, mut jumps) = (vec![], vec![], vec![], vec![]);
    let mut is_operand = false;
    for (at, (&word, &line)) in function.code.iter().zip(&function.line_info).enumerate() {
        moved_to.push(code.len());
        let instruction = (!is_operand).then(|| Instruction::from_raw(word));
        is_operand = instruction.is_some_and(|it| it.opcode() == OpCode::SetList && it.c() == 0);
        match instruction.map(|it| (it.opcode(), it)) {
            Some((OpCode::Concat, whole)) => {
                let mut last = whole.c();
                while last - whole.b() >= MAX_JOINED {
                    let first = last + 1 - MAX_JOINED;
                    code.push(Instruction::abc(OpCode::Concat, first, first, last).raw());
                    last = first;
                }
                code.push(Instruction::abc(OpCode::Concat, whole.a(), whole.b(), last).raw());
            }
            Some((OpCode::Jmp | OpCode::ForLoop | OpCode::ForPrep, jump)) => {
                jumps.push((code.len(), jump, (at + 1).wrapping_add_signed(jump.sbx() as isize)));
                code.push(word);
            }
            _ => code.push(word),
        }
        lines.resize(code.len(), line);
    }
    moved_to.push(code.len());
    for (at, mut jump, target) in jumps {
        let offset = moved_to[target] as i32 - (at as i32 + 1);
        if offset.abs() > MAXARG_SBX {
            return Err(lines[at]);
        }
        jump.set_sbx(offset);
        code[at] = jump.raw();
    }
    for local in &mut function.local_vars {
        for bound in [&mut local.start_pc, &mut local.end_pc] {
            *bound = moved_to.get(*bound as usize).map_or(*bound, |&at| at as u32);
        }
    }
    (function.code, function.line_info) = (code, lines);
    Ok(())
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
