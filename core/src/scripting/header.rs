//! The first line of a script or a library: `#!lua flags=no-writes`, `#!lua name=locks`.

use crate::commands::{Error, Outcome};
use crate::text::split_words;

/// What a script or a function declares about itself.
#[derive(Clone, Copy, Default)]
pub struct Flags(u8);

impl Flags {
    const NAMES: [&str; 5] =
        ["no-writes", "allow-oom", "allow-stale", "no-cluster", "allow-cross-slot-keys"];

    /// `None` if no flag has that name.
    pub(super) fn with(self, name: &[u8]) -> Option<Self> {
        let bit = Self::NAMES.iter().position(|known| known.as_bytes() == name)?;
        Some(Self(self.0 | 1 << bit))
    }

    pub fn forbid_writes(self) -> bool {
        self.0 & 1 != 0
    }

    /// Whether it may start over `maxmemory`, as one that writes nothing may too.
    pub fn allow_oom(self) -> bool {
        self.0 & 0b11 != 0
    }

    pub fn allow_stale_data(self) -> bool {
        self.0 & 1 << 2 != 0
    }

    pub fn forbid_cluster(self) -> bool {
        self.0 & 0b1000 != 0
    }

    pub fn allow_cross_slot_keys(self) -> bool {
        self.0 & 0b1_0000 != 0
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> {
        let numbered = Self::NAMES.into_iter().enumerate();
        numbered.filter(move |(bit, _)| self.0 & 1 << bit != 0).map(|(_, name)| name)
    }
}

/// The code keeps the line end, so that its lines keep their numbers.
fn split_first_line(source: &[u8]) -> Option<(&[u8], &[u8])> {
    memchr::memchr(b'\n', source).map(|end| source.split_at(end))
}

/// Returns a script's flags, if it has a header, and its code.
pub fn script_header(source: &[u8]) -> Outcome<(Option<Flags>, &[u8])> {
    if !source.starts_with(b"#!") {
        return Ok((None, source));
    }
    let (line, code) =
        split_first_line(source).ok_or(Error::fixed("ERR Invalid script shebang"))?;
    let words = split_words(line).ok_or(Error::fixed("ERR Invalid engine in script shebang"))?;
    if words[0] != b"#!lua" {
        return Err(Error::quoting("ERR Unexpected engine in script shebang: ", &words[0], ""));
    }
    let mut flags = Flags::default();
    for option in &words[1..] {
        let unknown = || Error::quoting("ERR Unknown lua shebang option: ", option, "");
        let list = option.strip_prefix(b"flags=").ok_or_else(unknown)?;
        for name in list.split(|&byte| byte == b',').filter(|_| !list.is_empty()) {
            let unknown = || Error::quoting("ERR Unexpected flag in script shebang: ", name, "");
            flags = flags.with(name).ok_or_else(unknown)?;
        }
    }
    Ok((Some(flags), code))
}

/// Returns a library's name and its code.
pub fn library_header(source: &[u8]) -> Outcome<(String, &[u8])> {
    const INVALID: Error = Error::fixed("ERR Invalid library metadata");
    if !source.starts_with(b"#!") {
        return Err(Error::fixed("ERR Missing library metadata"));
    }
    let (line, code) = split_first_line(source).ok_or(INVALID)?;
    let words = split_words(line).ok_or(INVALID)?;
    let mut name = None;
    for option in &words[1..] {
        let parts = option.split_at_checked("name=".len());
        let Some((_, value)) = parts.filter(|(key, _)| key.eq_ignore_ascii_case(b"name=")) else {
            return Err(Error::quoting("ERR Invalid metadata value given: ", option, ""));
        };
        if name.replace(value).is_some() {
            return Err(Error::fixed(
                "ERR Invalid metadata value, name argument was given multiple times",
            ));
        }
    }
    let name = name.ok_or(Error::fixed("ERR Library name was not given"))?;
    let name = valid_name(name).ok_or(Error::fixed(INVALID_NAME))?;
    match &words[0]["#!".len()..] {
        engine if engine.eq_ignore_ascii_case(b"lua") => Ok((name.to_owned(), code)),
        engine => Err(Error::quoting("ERR Engine '", engine, "' not found")),
    }
}

/// Redis says this of a function's name too.
pub(super) const INVALID_NAME: &str = "ERR Library names can only contain letters, numbers, or \
    underscores(_) and must be at least one character long";

pub(super) fn valid_name(name: &[u8]) -> Option<&str> {
    let is_allowed = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    str::from_utf8(name).ok().filter(|_| !name.is_empty() && name.iter().all(is_allowed))
}
