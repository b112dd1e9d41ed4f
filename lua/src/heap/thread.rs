//! A stack of calls: the main one, or a coroutine's.
//!
//! A call's function lies at its frame's `slot`, followed by its arguments, which become its first
//! registers. Only a function with `...` has its registers after them. Its results start at `slot`.
//!
//! The stack reaches at least [`WINDOW`] slots past the base of each Lua frame, so that a register
//! needs no check of bounds. What lies above the registers in use is stale, and is never read.

use super::arena::Object;
use crate::Value;

/// Any register, and the few after it that a loop uses.
pub const WINDOW: usize = 256 + 4;
/// As a frame's prototype.
pub const NATIVE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub struct Frame {
    pub function: u32,
    pub proto: u32,
    pub slot: u32,
    pub base: u32,
    /// The next instruction.
    pub pc: u32,
    /// How many results the caller wants.
    pub wanted: u32,
    /// How many frames this one has replaced. Each counts as a level for `error`.
    pub tail_calls: u32,
}

#[derive(Clone, Copy, PartialEq, Default)]
pub enum Status {
    Suspended,
    /// It is running, or waits for a coroutine that it has resumed.
    Active,
    #[default]
    Dead,
}

#[derive(Clone, Copy)]
pub struct OpenCell {
    pub slot: u32,
    pub cell: u32,
}

#[derive(Default)]
pub struct Thread {
    pub stack: Vec<Value>,
    /// Where the values in use end. While Lua code runs, it is set only when something needs it.
    pub top: usize,
    pub frames: Vec<Frame>,
    /// How many frames have been paid for.
    pub frame_room: usize,
    /// In the order of their slots.
    pub open_cells: Vec<OpenCell>,
    /// The native depth at which it may yield, or 0 if it never may.
    pub yield_depth: u32,
    pub status: Status,
    pub is_old: bool,
}

impl Object for Thread {
    fn owned_bytes(&self) -> usize {
        size_of_val(&*self.stack) + self.frame_room * size_of::<Frame>()
    }

    fn age(&mut self) {
        self.is_old = true;
    }
}
