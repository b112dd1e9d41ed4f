//! Registers as runs of equal ranks, one opcode to a run. Every field holds its number less one.
//!
//! ```text
//! 00llllll            up to 64 zeros
//! 01llllll llllllll   up to 16,384 zeros
//! 1rrrrrll            up to 4 registers with a rank of up to 32
//! ```
//!
//! The same registers can be spelt in many ways. To spell them as Redis does, an update splits one
//! run and then joins equal neighbours, but only within [`JOIN_STEPS`] of the run before it.

use std::ops::Range;

use super::{HEADER_BYTES, Invalid, REGISTERS};
use crate::types::buffer::Buffer;

const RANKED: u8 = 0x80;
const LONG: u8 = 0x40;
const MAX_SHORT_ZEROS: usize = 64;
const MAX_RANKED_LEN: usize = 4;
const MAX_RANK: u8 = 32;
/// Passing an opcode is a step, and so is joining two.
const JOIN_STEPS: usize = 5;

#[derive(Clone, Copy)]
struct Run {
    rank: u8,
    len: usize,
}

impl Run {
    /// The run whose opcode is at `at`, and that opcode's size.
    #[inline]
    fn read(opcodes: &[u8], at: usize) -> Option<(Self, usize)> {
        let byte = *opcodes.get(at)?;
        if byte & (RANKED | LONG) == LONG {
            let len = u16::from_be_bytes([byte & !LONG, *opcodes.get(at + 1)?]);
            return Some((Self { rank: 0, len: usize::from(len) + 1 }, 2));
        }
        // The two short kinds alternate at random, so a branch here would be mispredicted.
        let is_ranked = byte >> 7;
        let rank = ((byte >> 2 & 0x1f) + 1) * is_ranked;
        let len = byte & (0x3f >> (4 * is_ranked));
        Some((Self { rank, len: usize::from(len) + 1 }, 1))
    }

    /// Returns how many bytes it wrote: none for an empty run.
    fn write(self, to: &mut [u8]) -> usize {
        let Some(len) = self.len.checked_sub(1) else { return 0 };
        let opcode: &[u8] = match self.rank {
            0 if self.len <= MAX_SHORT_ZEROS => &[len as u8],
            0 => &[LONG | (len >> 8) as u8, len as u8],
            rank => &[RANKED | (rank - 1) << 2 | len as u8],
        };
        to[..opcode.len()].copy_from_slice(opcode);
        opcode.len()
    }
}

/// The start of a run. Carried from one update to the next, it makes a rising series of registers
/// take one pass.
#[derive(Clone, Copy, Default)]
pub struct Cursor {
    at: usize,
    register: usize,
}

/// Visits each run's registers and rank. It may find damage after it has visited some.
pub fn for_each_run(
    opcodes: &[u8],
    mut visit: impl FnMut(Range<usize>, u8),
) -> Result<(), Invalid> {
    let Cursor { mut at, mut register } = Cursor::default();
    while let Some((run, size)) = Run::read(opcodes, at)
        && register + run.len <= REGISTERS
    {
        visit(register..register + run.len, run.rank);
        (at, register) = (at + size, register + run.len);
    }
    if (at, register) == (opcodes.len(), REGISTERS) { Ok(()) } else { Err(Invalid::Damaged) }
}

/// In the notation of PFDEBUG DECODE. A last opcode that is cut short shows as if a zero followed.
pub fn describe(opcodes: &[u8]) -> String {
    let padded = [opcodes, &[0]].concat();
    let (mut text, mut at) = (String::new(), 0);
    while at < opcodes.len()
        && let Some((Run { rank, len }, size)) = Run::read(&padded, at)
    {
        text += &match (rank, size) {
            (0, 1) => format!("z:{len} "),
            (0, _) => format!("Z:{len} "),
            _ => format!("v:{rank},{len} "),
        };
        at += size;
    }
    text.pop();
    text
}

pub enum Raise {
    /// The register is that high already.
    Needless,
    Done,
    /// Only a dense sketch can take the change.
    DoesNotFit,
}

/// Raises a register of `string`, which is a whole sketch, to at least `rank`.
pub fn raise(
    string: &mut impl Buffer,
    register: usize,
    rank: u8,
    max_bytes: usize,
    cursor: &mut Cursor,
) -> Result<Raise, Invalid> {
    if rank > MAX_RANK {
        return Ok(Raise::DoesNotFit);
    }
    let (start, run, size) = seek(&string.bytes()[HEADER_BYTES..], register, cursor)?;
    if run.rank >= rank {
        return Ok(Raise::Needless);
    }
    let before = register - start.register;
    let parts = [
        Run { len: before, ..run },
        Run { rank, len: 1 },
        Run { len: run.len - before - 1, ..run },
    ];
    let mut opcodes = [0; 5];
    let new_size = parts.iter().fold(0, |size, part| size + part.write(&mut opcodes[size..]));
    if new_size > size && string.bytes().len() + new_size - size > max_bytes {
        return Ok(Raise::DoesNotFit);
    }
    let at = HEADER_BYTES + start.at;
    string.replace(at..at + size, &[&opcodes[..new_size]]);
    join_runs(string, HEADER_BYTES + cursor.at);
    Ok(Raise::Done)
}

/// Finds the run that has `register`, and leaves `cursor` at the run before it, if there is one.
#[inline]
fn seek(
    opcodes: &[u8],
    register: usize,
    cursor: &mut Cursor,
) -> Result<(Cursor, Run, usize), Invalid> {
    // Opcodes cannot be read backwards, so a cursor that is not before the run is no use.
    if Run::read(opcodes, cursor.at).is_none_or(|(run, _)| cursor.register + run.len > register) {
        *cursor = Cursor::default();
    }
    let (mut previous, mut start) = (*cursor, *cursor);
    loop {
        let (run, size) = Run::read(opcodes, start.at).ok_or(Invalid::Damaged)?;
        let next = Cursor { at: start.at + size, register: start.register + run.len };
        if next.register > register {
            *cursor = previous;
            return Ok((start, run, size));
        }
        (previous, start) = (start, next);
    }
}

fn join_runs(string: &mut impl Buffer, mut at: usize) {
    for _ in 0..JOIN_STEPS {
        let Some((run, size)) = Run::read(string.bytes(), at) else { return };
        match Run::read(string.bytes(), at + size) {
            Some((next, _))
                if run.rank > 0
                    && next.rank == run.rank
                    && run.len + next.len <= MAX_RANKED_LEN =>
            {
                let mut opcode = [0];
                Run { len: run.len + next.len, ..run }.write(&mut opcode);
                string.replace(at..at + 2, &[&opcode]);
            }
            _ => at += size,
        }
    }
}
