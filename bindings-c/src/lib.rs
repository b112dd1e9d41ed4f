//! `libruddle`. The doc comments of public items become `include/ruddle.h`, so they address C.

#![allow(unsafe_code, reason = "every function takes pointers from C")]

mod arguments;
mod calls;
mod connection;
mod logging;
mod reply;
mod sockets;
mod status;

use std::ffi::c_char;

/// The library's version, such as "0.2.0". The string is static. Any thread may call this.
#[unsafe(no_mangle)]
pub extern "C" fn ruddle_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
