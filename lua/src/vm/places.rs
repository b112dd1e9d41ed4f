//! Where an error happened, and what the source calls the values in it.

use super::Lua;
use crate::code::{Instruction, Op, Proto};
use crate::error::quoting;
use crate::heap::{Frame, NATIVE};
use crate::{Error, StrRef, Value, until_zero};

/// How much of a chunk's name an error at run time shows.
const CHUNK_NAME_ROOM: usize = 60;

/// What a level of the stack is doing.
pub enum Place<'a> {
    Lua {
        chunk_name: &'a [u8],
        line: u32,
    },
    Native,
    /// Its frame has been replaced by that of the function that it called.
    TailCall,
}

/// As it appears in a message, which has `room` for it.
pub fn short_chunk_name(name: &[u8], room: usize) -> Vec<u8> {
    match name {
        [b'=', name @ ..] => name[..name.len().min(room - 1)].into(),
        [b'@', path @ ..] if path.len() <= room - 8 => path.into(),
        [b'@', path @ ..] => [b"...", &path[path.len() - (room - 8)..]].concat(),
        source => {
            let line = source.iter().take(room - 17).take_while(|byte| !b"\n\r".contains(byte));
            let len = line.count();
            let ellipsis = if len < source.len() { "..." } else { "" };
            [b"[string \"", &source[..len], ellipsis.as_bytes(), b"\"]"].concat()
        }
    }
}

impl Lua {
    /// Level 0 is the innermost call, 1 its caller, and so on.
    pub fn place(&self, mut level: usize) -> Option<Place<'_>> {
        for frame in self.thread.frames.iter().rev() {
            if level == 0 {
                let Some((proto, at)) = self.running_code(frame) else {
                    return Some(Place::Native);
                };
                let chunk_name = self.bytes_of(proto.chunk_name)?;
                return Some(Place::Lua { chunk_name, line: proto.lines[at] });
            }
            match (level - 1).checked_sub(frame.tail_calls as usize) {
                Some(further) => level = further,
                None => return Some(Place::TailCall),
            }
        }
        None
    }

    /// A frame's prototype, and the place in it of the instruction that is running.
    fn running_code(&self, frame: &Frame) -> Option<(&Proto, usize)> {
        (frame.proto != NATIVE).then(|| (&self.protos[frame.proto], frame.pc.max(1) as usize - 1))
    }

    pub(super) fn with_place(&self, level: usize, text: &[u8]) -> Vec<u8> {
        let Some(Place::Lua { chunk_name, line }) = self.place(level) else { return text.into() };
        [&short_chunk_name(chunk_name, CHUNK_NAME_ROOM), format!(":{line}: ").as_bytes(), text]
            .concat()
    }

    #[cold]
    pub(super) fn type_error(&self, action: &str, value: Value, slot: Option<usize>) -> Error {
        let name = self.thread.frames.last().and_then(|frame| {
            let (proto, at) = self.running_code(frame)?;
            let register = u8::try_from(slot?.checked_sub(frame.base as usize)?).ok()?;
            (register < proto.registers).then(|| describe(proto, at, register))?
        });
        let kind = value.type_name();
        Error::runtime(match name {
            Some((role, name)) => {
                let before = format!("attempt to {action} {role} ");
                quoting(&before, self.spell(name), &format!(" (a {kind} value)"))
            }
            None => format!("attempt to {action} a {kind} value").into(),
        })
    }

    fn spell(&self, name: Option<StrRef>) -> &[u8] {
        name.map_or(b"?", |name| self.bytes(name))
    }

    /// For the native function in the innermost frame.
    pub(super) fn argument_complaint(&self, position: usize, complaint: &[u8]) -> Vec<u8> {
        let name = self.thread.frames.iter().nth_back(1).and_then(|caller| {
            let (proto, at) = self.running_code(caller)?;
            let Instruction { op: Op::Call | Op::TailCall | Op::ForIn, a, .. } = proto.code[at]
            else {
                return None;
            };
            describe(proto, at, a)
        });
        let (role, name) = name.unwrap_or_default();
        let start = match position as i64 - i64::from(role == "method") {
            0 if role == "method" => quoting("calling ", self.spell(name), " on bad self ("),
            position => quoting(&format!("bad argument #{position} to "), self.spell(name), " ("),
        };
        [&start, until_zero(complaint), b")"].concat()
    }
}

/// What kind of variable a register stands for when the instruction `at` runs, and its name.
fn describe(proto: &Proto, at: usize, mut register: u8) -> Option<(&'static str, Option<StrRef>)> {
    loop {
        let mut locals = proto.locals.iter().filter(|it| (it.start..it.end).contains(&(at as u32)));
        if let Some(local) = locals.find(|local| local.register == register) {
            return Some(("local", Some(local.name)));
        }
        let writer = latest_writer(&proto.code[..at], register)?;
        let name = writer.k.as_string().filter(|_| writer.c == 0);
        return Some(match writer.op {
            Op::Move if writer.b < writer.a => {
                register = writer.b;
                continue;
            }
            Op::GetGlobal => ("global", name),
            Op::GetField => ("field", name),
            Op::GetMethod => ("method", name),
            Op::GetItem | Op::GetIndex => ("field", None),
            Op::GetCapture => ("upvalue", Some(proto.captures[usize::from(writer.b)].name)),
            Op::LoadKnown => {
                (if writer.c == 0 { "global" } else { "field" }, Some(StrRef(writer.x)))
            }
            _ => return None,
        });
    }
}

/// The last instruction to touch a register, on the path to the end of `code` that takes every
/// jump that it can. That is Lua's guess, and it blames `c` for whatever `a and b or c` gave.
fn latest_writer(code: &[Instruction], register: u8) -> Option<&Instruction> {
    use Op::*;
    let (mut at, mut latest) = (0, None);
    while let Some(i) = code.get(at) {
        at += 1;
        let (touches, jumps) = match i.op {
            SetCapture | SetGlobal | SetField | SetIndex | SetItems | Loop | Return | Close => {
                (false, false)
            }
            Jump
            | Equal
            | Less
            | LessOrEqual
            | Is
            | EqualNumber
            | EqualString
            | LessConstant
            | LessOrEqualConstant
            | GreaterConstant
            | GreaterOrEqualConstant => (false, true),
            Test => (register == i.b, true),
            TestAndKeep | ForPrepare => (register == i.a, true),
            LoadNils => (register.checked_sub(i.a).is_some_and(|offset| offset < i.b), false),
            GetMethod => (register.wrapping_sub(i.a) <= 1, false),
            ForIn => (register >= i.a + 2, false),
            Call | TailCall => (register >= i.a, false),
            _ => (register == i.a, false),
        };
        if touches {
            latest = Some(i);
        }
        if jumps && (at..=code.len()).contains(&(i.x as usize)) {
            at = i.x as usize;
        }
    }
    latest
}
