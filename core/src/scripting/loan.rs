//! Lends the host to native functions, which are plain `fn` pointers and so can capture nothing.
//!
//! The registry holds the address of the [`Run`] for as long as [`lend`] borrows it. Whoever uses
//! the address takes it out first, so there is never a second reference.

use std::ptr;

use rilua::{LuaResult, Val, runtime_error};

use super::Host;
use super::api::{TO_LOG, TO_REPLICAS};
use super::catalog::Function;
use super::values::{Slot, State};
use crate::resp::Protocol;

/// What lasts for one run of a script.
pub struct Run<'a> {
    pub host: &'a mut dyn Host,
    /// What `redis.setresp` chose.
    pub protocol: Protocol,
    /// What `redis.set_repl` chose.
    pub readers: u8,
    /// The functions of the library that is being loaded, if one is.
    pub registered: Option<Vec<Function>>,
    /// The text of a command's numeric arguments.
    pub digits: Vec<u8>,
}

impl<'a> Run<'a> {
    pub fn new(host: &'a mut dyn Host) -> Self {
        let protocol = Protocol::Resp2;
        Self { host, protocol, readers: TO_LOG | TO_REPLICAS, registered: None, digits: Vec::new() }
    }
}

/// Holds a value in the loan's slot until it is dropped, by a panic too.
struct Swap<'a> {
    state: &'a mut State,
    before: Val,
}

impl<'a> Swap<'a> {
    #[inline]
    fn new(state: &'a mut State, value: Val) -> Self {
        let before = Slot::Loan.get(state);
        Slot::Loan.set(state, value);
        Self { state, before }
    }
}

impl Drop for Swap<'_> {
    #[inline]
    fn drop(&mut self) {
        Slot::Loan.set(self.state, self.before);
    }
}

#[inline]
pub fn lend<T>(state: &mut State, run: &mut Run, work: impl FnOnce(&mut State) -> T) -> T {
    let swap = Swap::new(state, Val::LightUserdata(ptr::from_mut(run).expose_provenance()));
    work(swap.state)
}

/// `work` must not call into Lua, which would find nothing to borrow.
#[inline]
#[allow(unsafe_code)]
pub fn borrow<T>(
    state: &mut State,
    work: impl FnOnce(&mut State, &mut Run) -> LuaResult<T>,
) -> LuaResult<T> {
    let swap = Swap::new(state, Val::Bool(false));
    let Val::LightUserdata(address) = swap.before else {
        return Err(runtime_error("no script is running"));
    };
    // SAFETY: Scripts cannot reach the registry, so the address is one that `lend` put there. That
    // call is still on the stack, holding the only borrow of the run and not using it. The slot is
    // empty until `work` returns, and `work` is generic over both lifetimes, so it keeps nothing.
    let run = unsafe { &mut *ptr::with_exposed_provenance_mut::<Run>(address) };
    work(swap.state, run)
}
