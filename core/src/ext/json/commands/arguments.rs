//! Paths, values and numbers among a command's arguments.

use ruddle_json::{Document, Path, Seed};

use crate::commands::{Args, Error, Outcome};
use crate::text::parse_int;

/// For a request that its command's arity lets through.
pub fn wrong_arity(args: Args) -> Error {
    Error::arity(&String::from_utf8_lossy(args[0]).to_ascii_lowercase())
}

#[inline]
pub fn text(argument: &[u8]) -> Outcome<&str> {
    str::from_utf8(argument).map_err(|_| Error::fixed("Couldn't parse as UTF-8 string"))
}

pub fn integer(argument: &[u8]) -> Outcome<i64> {
    parse_int(argument).ok_or(Error::fixed("Couldn't parse as integer"))
}

#[inline]
pub fn value(argument: &[u8], seed: Seed) -> Outcome<Document> {
    Document::parse(text(argument)?, seed).map_err(|cause| Error::new(cause.to_string()))
}

/// A value that is used and not stored. Its errors have a code.
pub fn operand(text: &str, seed: Seed) -> Outcome<Document> {
    Document::parse(text, seed).map_err(|cause| Error::new(format!("ERR {cause}")))
}

/// A path that has yet to be read, since a missing key is reported before a bad path.
#[derive(Clone, Copy)]
pub struct PathText<'a>(pub &'a str);

impl<'a> PathText<'a> {
    /// What a command works on when it is given no path.
    pub const DEFAULT: Self = Self(".");

    #[inline]
    pub fn new(argument: &'a [u8]) -> Outcome<Self> {
        text(argument).map(Self)
    }

    #[inline]
    pub fn optional(argument: Option<&&'a [u8]>) -> Outcome<Self> {
        argument.map_or(Ok(Self::DEFAULT), |argument| Self::new(argument))
    }

    #[inline]
    pub fn is_legacy(self) -> bool {
        Path::is_legacy(self.0.as_bytes())
    }

    #[inline]
    pub fn is_root(self) -> bool {
        Path::is_root(self.0.as_bytes())
    }

    #[inline]
    pub fn parse(self) -> Outcome<Path> {
        Path::parse(self.0).map_err(|cause| Error::new(cause.to_string()))
    }
}
