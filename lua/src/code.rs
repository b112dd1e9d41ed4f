//! Compiled functions.
//!
//! An instruction is 16 bytes and holds all that it needs: up to three registers, a word, and a
//! constant. There is no table of constants, a field's name comes with its hash, and a comparison
//! with its jump. Only the three loop instructions jump backwards, and they count the time.

use crate::heap::Object;
use crate::{StrRef, Value};

/// As a count of results: all that there are. The stack's top then says where they end.
pub const ALL: u32 = u32::MAX;

/// In the notes, `A`, `B` and `C` are the contents of the registers `a`, `b` and `c`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Op {
    /// `A = B`
    Move,
    /// `A = k`
    Load,
    /// `A = k`, which was read from a frozen table by the name `x`. It is a field if `c` is set,
    /// and otherwise a global.
    LoadKnown,
    /// `A = false`, and skips an instruction.
    LoadFalseAndSkip,
    /// Sets `b` registers from `a` on to nil.
    LoadNils,
    /// Sets `x` registers from `a` on to the function's extra arguments.
    LoadVarargs,
    /// `A =` the variable that the closure captured as its `b`th.
    GetCapture,
    SetCapture,
    /// `A = _G[k]`. Here and in the next four, `k` is a string and `x` its hash.
    GetGlobal,
    /// `_G[k] = B`
    SetGlobal,
    /// `A = B[k]`. If `c` is set, errors do not tell the name.
    GetField,
    /// As `GetField`, and copies `B` to the register after `a`.
    GetMethod,
    /// `A[k] = B`
    SetField,
    /// `A = B[k]`, where `x` is the offset of `k` in an array.
    GetItem,
    /// `A = B[C]`
    GetIndex,
    /// `A[C] = B`
    SetIndex,
    /// `A = {}`, with room for `x` items and `k` fields.
    NewTable,
    /// Stores the `b` registers after `a`, or all to the top if `b` is 0, in `A` from offset `x`.
    SetItems,
    /// `A = B + C`, and so on.
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    Power,
    /// `A = B + k`, and so on. If `c` is set, the source has the operands the other way round.
    AddConstant,
    SubtractConstant,
    MultiplyConstant,
    DivideConstant,
    ModuloConstant,
    /// `A = -B`, and so on.
    Negate,
    Not,
    Length,
    /// `A = B .. ... .. C`
    Concatenate,
    /// Goes to `x`.
    Jump,
    /// Goes to `x` if the truth of `B` is `c`.
    Test,
    /// As `Test`, but if it goes, then with `A = B`.
    TestAndKeep,
    /// Goes to `x` if the truth of `A == B` is `c`, and so on.
    Equal,
    Less,
    LessOrEqual,
    /// As `Equal`, with `k` for `B`. It is nil or a boolean here.
    Is,
    EqualNumber,
    EqualString,
    LessConstant,
    LessOrEqualConstant,
    GreaterConstant,
    GreaterOrEqualConstant,
    /// Goes back to `x`.
    Loop,
    /// Checks a loop whose counter, limit, step and variable start at `a`, and goes to `x`.
    ForPrepare,
    /// Steps that loop, and goes back to `x` unless it is over.
    ForNumber,
    /// The same for a loop whose function, state, key and `c` variables start at `a`.
    ForIn,
    /// Calls `A` with what lies between it and the register `a + b`, or the top if `b` is 0. The
    /// `x` results start at `a`.
    Call,
    TailCall,
    /// Returns `x` values from `a` on.
    Return,
    /// `A =` a closure of the prototype `x`.
    Closure,
    /// Moves the shared variables from `a` on off the stack.
    Close,
}

#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub op: Op,
    pub a: u8,
    pub b: u8,
    pub c: u8,
    pub x: u32,
    pub k: Value,
}

impl Op {
    pub fn with(self, a: u8, b: u8, c: u8) -> Instruction {
        Instruction { op: self, a, b, c, x: 0, k: Value::NIL }
    }
}

impl Instruction {
    pub fn word(self, x: u32) -> Self {
        Self { x, ..self }
    }

    pub fn constant(self, k: Value) -> Self {
        Self { k, ..self }
    }
}

/// Where a new closure finds a variable of the functions around it.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    /// A register that nothing assigns to after its declaration, so that a copy is as good.
    Copied(u8),
    Shared(u8),
    /// One that the enclosing closure has captured.
    Captured(u8),
}

#[derive(Clone, Copy)]
pub struct Capture {
    pub source: Source,
    pub name: StrRef,
}

/// A local variable, and the instructions in its scope.
#[derive(Clone, Copy)]
pub struct Local {
    pub name: StrRef,
    pub register: u8,
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Copy, PartialEq, Default)]
pub enum Varargs {
    #[default]
    None,
    Dots,
    /// The function never says `...`, so it gets them as Lua 5.0 did, in a table named `arg`.
    Table,
}

#[derive(Default)]
pub struct Proto {
    pub code: Vec<Instruction>,
    pub lines: Vec<u32>,
    pub captures: Vec<Capture>,
    pub locals: Vec<Local>,
    pub chunk_name: Value,
    pub parameters: u8,
    pub registers: u8,
    pub varargs: Varargs,
}

impl Object for Proto {
    fn owned_bytes(&self) -> usize {
        size_of_val(&*self.code)
            + size_of_val(&*self.lines)
            + size_of_val(&*self.captures)
            + size_of_val(&*self.locals)
    }
}
