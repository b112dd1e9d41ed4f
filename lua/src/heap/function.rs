//! Functions, and the variables that closures share.

use super::arena::Object;
use crate::{Lua, Returned, Value, Vm};

const MAX_KEPT_CAPTURES: usize = 16;

/// A native function that calls no other, and whose time is bounded by the memory that it uses.
pub type Leaf = fn(&mut Lua) -> Returned;
pub type Reentrant = fn(&mut Vm) -> Returned;

/// A function in Rust. It finds its arguments on the stack, and pushes its results.
#[derive(Clone, Copy)]
pub enum Native {
    Leaf(Leaf),
    Reentrant(Reentrant),
    /// [`Host::call`](crate::Host::call) runs it, by this number.
    Hosted(usize),
}

#[derive(Clone, Copy)]
pub enum Body {
    /// With the handle of its prototype.
    Lua(u32),
    Native(Native),
}

pub struct Function {
    pub body: Body,
    /// Each is a value, or a cell if the variable can change.
    pub captures: Vec<Value>,
}

impl Default for Function {
    fn default() -> Self {
        Self { body: Body::Native(Native::Hosted(0)), captures: Vec::new() }
    }
}

impl Object for Function {
    #[inline]
    fn owned_bytes(&self) -> usize {
        size_of_val(&*self.captures)
    }

    #[inline]
    fn recycle(&mut self) {
        if self.captures.capacity() > MAX_KEPT_CAPTURES {
            self.captures = Vec::new();
        }
        self.captures.clear();
        self.body = Body::Native(Native::Hosted(0));
    }
}

/// A variable that closures share. It stays in its register until its scope ends.
#[derive(Clone, Copy)]
pub enum Cell {
    Open { thread: u32, slot: u32, is_old: bool },
    Closed { value: Value, is_old: bool },
}

impl Default for Cell {
    fn default() -> Self {
        Self::Closed { value: Value::NIL, is_old: false }
    }
}

impl Object for Cell {
    fn owned_bytes(&self) -> usize {
        0
    }

    fn age(&mut self) {
        let (Self::Open { is_old, .. } | Self::Closed { is_old, .. }) = self;
        *is_old = true;
    }
}
