//! From source to prototypes, in one pass and with no syntax tree.
//!
//! An expression is held as a description of where its value is, and becomes instructions only when
//! its use is known. That moment decides what programs can observe: the line that an instruction
//! gets, and whether an operand is read before or after a call beside it. It is Lua 5.1's.

mod expressions;
mod jumps;
mod lexer;
mod operands;
mod operators;
mod scopes;
mod statements;

use lexer::{Lexer, Token};
use scopes::Draft;

use crate::code::{Instruction, Varargs};
use crate::error::quoting;
use crate::heap::Body;
use crate::vm::{MAX_NATIVE_DEPTH, short_chunk_name};
use crate::{Error, Lua, Result, StrRef, Value, until_zero};

/// How much of a chunk's name a syntax error shows.
const CHUNK_NAME_ROOM: usize = 80;

struct Compiler<'a> {
    lua: &'a mut Lua,
    lexer: Lexer<'a>,
    chunk_name: Value,
    /// The function being compiled, and those around it from the outermost on.
    draft: Draft,
    outer: Vec<Draft>,
    /// Goes on from the depth of native calls.
    depth: u32,
}

impl Lua {
    /// A function that runs `source`. A `chunk_name` that starts with `=` or `@` appears in
    /// messages without that, and any other as a piece of source.
    pub fn compile(&mut self, source: &[u8], chunk_name: &[u8]) -> Result<Value> {
        self.collect_if_due();
        // The collector knows nothing of drafts, so it cannot run in the middle.
        Compiler::run(self, source, chunk_name).or_else(|error| {
            if error.cutoff().is_none() || self.check_debt().is_err() {
                return Err(error);
            }
            self.collect_garbage();
            Compiler::run(self, source, chunk_name)
        })
    }
}

impl<'a> Compiler<'a> {
    fn run(lua: &'a mut Lua, source: &'a [u8], chunk_name: &[u8]) -> Result<Value> {
        lua.heap.meter.spend_on_bytes(source.len());
        let chunk_name = until_zero(chunk_name);
        let lexer = Lexer::new(source, short_chunk_name(chunk_name, CHUNK_NAME_ROOM));
        let (chunk_name, depth) = (lua.heap.intern(chunk_name).value, lua.depth);
        let draft = Draft::new(lua, 0);
        let mut compiler = Box::new(Self { lua, lexer, chunk_name, draft, outer: vec![], depth });
        compiler.draft.proto.varargs = Varargs::Dots;
        compiler.advance()?;
        compiler.statements()?;
        compiler.require(Token::Eof)?;
        let proto = compiler.finish_function();
        Ok(Value::function(compiler.lua.heap.new_function(Body::Lua(proto), 0)))
    }

    fn advance(&mut self) -> Result {
        self.lexer.advance(&mut self.lua.heap)?;
        if self.lua.has_room_for(0) { self.lua.check_debt() } else { Err(Error::memory()) }
    }

    fn accept(&mut self, token: Token) -> Result<bool> {
        if self.lexer.token == token { self.advance().map(|()| true) } else { Ok(false) }
    }

    fn require(&self, token: Token) -> Result {
        if self.lexer.token == token { Ok(()) } else { Err(self.expected(token, "")) }
    }

    fn expect(&mut self, token: Token) -> Result {
        self.require(token)?;
        self.advance()
    }

    /// Expects the token that ends what `opener` began on `line`.
    fn expect_closer(&mut self, closer: Token, opener: Token, line: u32) -> Result {
        if self.lexer.token == closer || line == self.lexer.line {
            return self.expect(closer);
        }
        let remark = quoting(" (to close ", &opener.spelling(), &format!(" at line {line})"));
        Err(self.expected(closer, &String::from_utf8_lossy(&remark)))
    }

    fn name(&mut self) -> Result<StrRef> {
        let name = StrRef(self.lexer.value.handle());
        self.expect(Token::Name).map(|()| name)
    }

    #[cold]
    fn expected(&self, token: Token, remark: &str) -> Error {
        let token = token.spelling();
        self.error(&format!("'{}' expected{remark}", String::from_utf8_lossy(&token)))
    }

    #[cold]
    fn error(&self, complaint: &str) -> Error {
        self.lexer.error_near(complaint, self.lexer.token)
    }

    #[cold]
    fn too_many(&self, draft: &Draft, limit: usize, things: &str) -> Error {
        let function = match draft.line {
            0 => "main function".into(),
            line => format!("function at line {line}"),
        };
        self.lexer.error(format!("{function} has more than {limit} {things}").as_bytes())
    }

    /// The caller takes one from `depth` when it is done.
    fn descend(&mut self) -> Result {
        self.depth += 1;
        if self.depth > MAX_NATIVE_DEPTH {
            return Err(self.lexer.error(b"chunk has too many syntax levels"));
        }
        Ok(())
    }

    /// Where the next instruction goes.
    fn here(&self) -> usize {
        self.draft.proto.code.len()
    }

    fn emit(&mut self, instruction: Instruction) -> usize {
        self.lua.heap.meter.charge(size_of::<Instruction>() + size_of::<u32>());
        self.draft.proto.code.push(instruction);
        self.draft.proto.lines.push(self.lexer.last_line);
        self.here() - 1
    }

    /// Gives the latest instruction another line.
    fn move_to_line(&mut self, line: u32) {
        if let Some(latest) = self.draft.proto.lines.last_mut() {
            *latest = line;
        }
    }

    fn instruction(&mut self, at: usize) -> &mut Instruction {
        &mut self.draft.proto.code[at]
    }
}
