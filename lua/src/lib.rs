//! Lua 5.1 for code that cannot be trusted, and that mostly runs in short calls.
//!
//! Programs behave as in the reference implementation, down to the order of `pairs`, the length of
//! a table with holes, and the text and line of each error. Tables can be frozen. There is no I/O,
//! bytecode, userdata, `debug` library or function environment.
//!
//! ```
//! use ruddle_lua::{Lua, Unattended};
//!
//! let mut lua = Lua::new();
//! let chunk = lua.compile(b"return ... * 2", b"=example")?;
//! let result = lua.hosted_by(&mut Unattended).call(chunk, &[21.0.into()])?;
//! assert_eq!(result.as_number(), Some(42.0));
//! lua.end_call();
//! # Ok::<(), ruddle_lua::Error>(())
//! ```
//!
//! # How long a value lasts
//!
//! A [`Value`] is a handle, and holding one in Rust keeps nothing alive. Making a value never
//! collects garbage. A method that can fail for lack of memory may collect first, so values in use
//! must then be on the stack, [anchored](Lua::anchor), or reachable from one that is.
//! [`Lua::end_call`] frees all that the call made and did not store.
//!
//! # Limits
//!
//! Every object is counted against [a limit](Lua::set_memory_limit), and all work counts towards
//! the next [`Host::keep_running`]. No program can catch the end that either brings. Calls among
//! Lua functions use no native stack. All that does, the parser too, shares 200 levels.

#![forbid(unsafe_code)]

mod code;
mod compiler;
mod error;
mod heap;
mod library;
pub mod number;
mod value;
mod vm;

pub use error::{Cutoff, Error, Result, Returned};
pub use heap::{Key, Leaf, Native, Reentrant, Strings};
pub use value::{StrRef, TableRef, Unpacked, Value};
pub use vm::{Host, Lua, MAX_NATIVE_VALUES, Place, TextStart, Unattended, Vm};

/// The part of a string that C would see. Many of Lua's messages and conversions stop there.
pub fn until_zero(text: &[u8]) -> &[u8] {
    &text[..memchr::memchr(0, text).unwrap_or(text.len())]
}
