//! From C's arrays of pointers to Rust's values.

use std::ffi::{CStr, c_char};
use std::{ptr, slice};

use ruddle_server::Config;

use crate::status::Failure;

/// Borrows the words of a command.
///
/// # Safety
/// The pointers must be as `ruddle_call` describes them, and stay valid for `'a`.
pub unsafe fn words<'a>(
    argc: usize,
    argv: *const *const c_char,
    lengths: *const usize,
) -> Result<Vec<&'a [u8]>, Failure> {
    if argv.is_null() {
        return Err(Failure::null("argv"));
    } else if argc == 0 {
        return Err(Failure::invalid("argc is 0, but a command needs a name"));
    }
    // SAFETY: `argv` is not null, and so holds `argc` pointers.
    let starts = unsafe { slice::from_raw_parts(argv, argc) };
    // SAFETY: `lengths` holds `argc` numbers unless it is null.
    let lengths = (!lengths.is_null()).then(|| unsafe { slice::from_raw_parts(lengths, argc) });
    let word = |(index, &start): (usize, &*const c_char)| match lengths.map(|all| all[index]) {
        // An empty C++ `string_view` may have no address.
        Some(0) => Ok(&[][..]),
        _ if start.is_null() => Err(Failure::null(&format!("argv[{index}]"))),
        // SAFETY: `start` is not null, and so points to as many bytes as its length says.
        Some(length) => Ok(unsafe { slice::from_raw_parts(start.cast(), length) }),
        // SAFETY: `start` is not null, and without lengths it is a C string.
        None => Ok(unsafe { CStr::from_ptr(start) }.to_bytes()),
    };
    starts.iter().enumerate().map(word).collect()
}

/// Applies a list of names and values to the default settings.
///
/// # Safety
/// `settings` must be null, or an array of C strings that ends with a null pointer.
pub unsafe fn config(settings: *const *const c_char) -> Result<Config, Failure> {
    let mut texts = (0..)
        // SAFETY: `take_while` stops at the null pointer, which is inside the array.
        .map(|index| if settings.is_null() { ptr::null() } else { unsafe { *settings.add(index) } })
        .take_while(|text| !text.is_null())
        // SAFETY: each entry before the null pointer is a C string.
        .map(|text| unsafe { CStr::from_ptr(text) }.to_str())
        .map(|text| text.map_err(|_| Failure::invalid("a setting is not valid UTF-8")));
    let mut config = Config::default();
    while let Some(name) = texts.next().transpose()? {
        let value = texts.next().transpose()?;
        let value = value.ok_or_else(|| Failure::null(&format!("the value of '{name}'")))?;
        config.set(name, value).map_err(|error| Failure::invalid(format!("setting {error}")))?;
    }
    Ok(config)
}
