//! From C's arrays of pointers to Rust's values.

use std::ffi::{CStr, c_char};
use std::fmt::Display;
use std::{ptr, slice};

use ruddle_server::{Config, OpenOptions};

use crate::status::Failure;

/// A command with no more words than this needs no allocation.
const FEW_WORDS: usize = 16;

/// Lends `run` the words of a command.
///
/// # Safety
/// The pointers must be as `ruddle_call` describes them.
#[inline]
pub unsafe fn with_words<T>(
    argc: usize,
    argv: *const *const c_char,
    lengths: *const usize,
    run: impl FnOnce(&[&[u8]]) -> Result<T, Failure>,
) -> Result<T, Failure> {
    if argv.is_null() {
        return Err(Failure::null("argv"));
    } else if argc == 0 {
        return Err(Failure::invalid("argc is 0, but a command needs a name"));
    } else if i32::try_from(argc).is_err() {
        return Err(Failure::invalid(format!("argc is {argc}, and the most is {}", i32::MAX)));
    }
    let (mut few, mut many) = ([&[][..]; FEW_WORDS], Vec::new());
    let words = few.get_mut(..argc).unwrap_or_else(|| {
        many.resize(argc, &[][..]);
        &mut many
    });
    for (index, word) in words.iter_mut().enumerate() {
        // SAFETY: `argv` holds `argc` pointers, and `lengths` as many numbers unless it is null.
        // Each pointer is null, or has that many bytes, or without lengths is a C string.
        *word = unsafe {
            let start = *argv.add(index);
            let length = match (lengths.is_null(), start.is_null()) {
                (false, _) => *lengths.add(index),
                (true, false) => CStr::from_ptr(start).count_bytes(),
                (true, true) => return Err(Failure::null(&format!("argv[{index}]"))),
            };
            bytes(start, length, format_args!("argv[{index}]"))?
        };
    }
    run(words)
}

/// Borrows bytes. None need no address, as in an empty `string_view` of C++.
///
/// # Safety
/// `start` must be null, or point to `length` bytes that stay valid for `'a`.
#[inline]
pub unsafe fn bytes<'a>(
    start: *const c_char,
    length: usize,
    parameter: impl Display,
) -> Result<&'a [u8], Failure> {
    match length {
        0 => Ok(&[]),
        _ if start.is_null() => Err(Failure::null(&parameter.to_string())),
        // Other libraries take -1 to mean a C string.
        _ if isize::try_from(length).is_err() => {
            Err(Failure::invalid(format!("the length of {parameter} is negative")))
        }
        // SAFETY: `start` is not null, and so points to `length` bytes.
        _ => Ok(unsafe { slice::from_raw_parts(start.cast(), length) }),
    }
}

/// Applies a list of names and values to the default settings and options.
///
/// # Safety
/// `settings` must be null, or an array of C strings that ends with a null pointer.
pub unsafe fn config(settings: *const *const c_char) -> Result<(Config, OpenOptions), Failure> {
    let mut texts = (0..)
        // SAFETY: `take_while` stops at the null pointer, which is inside the array.
        .map(|index| if settings.is_null() { ptr::null() } else { unsafe { *settings.add(index) } })
        .take_while(|text| !text.is_null())
        // SAFETY: each entry before the null pointer is a C string.
        .map(|text| unsafe { CStr::from_ptr(text) }.to_str())
        .map(|text| text.map_err(|_| Failure::invalid("a setting is not valid UTF-8")));
    let (mut config, mut options) = (Config::default(), OpenOptions::default());
    let (mut username, mut password) = (None, None);
    while let Some(name) = texts.next().transpose()? {
        let value = texts.next().transpose()?;
        let value = value.ok_or_else(|| Failure::null(&format!("the value of '{name}'")))?;
        match name {
            "exclusive" => options.exclusive = is_yes(name, value)?,
            "read-only" => options.read_only = is_yes(name, value)?,
            "username" => username = Some(value),
            "password" => password = Some(value),
            _ => config
                .set(name, value)
                .map_err(|error| Failure::invalid(format!("setting {error}")))?,
        }
    }
    let login = || (username.unwrap_or("default").into(), password.unwrap_or_default().into());
    options.login = username.or(password).map(|_| login());
    Ok((config, options))
}

fn is_yes(name: &str, value: &str) -> Result<bool, Failure> {
    match value.to_ascii_lowercase().as_str() {
        "yes" => Ok(true),
        "no" => Ok(false),
        _ => Err(Failure::invalid(format!("setting '{name}': argument must be 'yes' or 'no'"))),
    }
}
