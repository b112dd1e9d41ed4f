//! Error replies, in Redis's words.

use std::borrow::Cow;

use crate::keyspace::{NoMemory, WrongType};

pub type Outcome<T = ()> = Result<T, Error>;

/// The text of an error reply, starting with its code.
#[derive(Clone, Debug, PartialEq)]
pub struct Error(Cow<'static, [u8]>);

impl Error {
    pub const SYNTAX: Self = Self::fixed("ERR syntax error");
    pub const WRONG_TYPE: Self =
        Self::fixed("WRONGTYPE Operation against a key holding the wrong kind of value");
    pub const NOT_INTEGER: Self = Self::fixed("ERR value is not an integer or out of range");
    pub const NOT_FLOAT: Self = Self::fixed("ERR value is not a valid float");
    pub const NOT_POSITIVE: Self = Self::fixed("ERR value is out of range, must be positive");
    pub const OVERFLOW: Self = Self::fixed("ERR increment or decrement would overflow");
    pub const NOT_FINITE: Self = Self::fixed("ERR increment would produce NaN or Infinity");
    pub const INVALID_SLOT: Self = Self::fixed("ERR Invalid or out of range slot");
    pub const NO_SUCH_KEY: Self = Self::fixed("ERR no such key");
    pub const STRING_TOO_LONG: Self =
        Self::fixed("ERR string exceeds maximum allowed size (proto-max-bulk-len)");
    pub const TOO_MANY_ELEMENTS: Self =
        Self::fixed("ERR a collection holds at most 4294967295 elements");
    pub const OUT_OF_MEMORY: Self = Self::fixed("OOM not enough memory for this command");
    pub const DOES_NOT_FIT: Self =
        Self::fixed("OOM command not allowed when it needs more memory than 'maxmemory' leaves.");
    /// No reply: a layer's way to say that a request must wait.
    pub const LATER: Self = Self::fixed("LATER");

    pub const fn fixed(text: &'static str) -> Self {
        Self(Cow::Borrowed(text.as_bytes()))
    }

    pub fn new(text: impl Into<Vec<u8>>) -> Self {
        Self(Cow::Owned(text.into()))
    }

    /// A message around something that the client sent, which need not be UTF-8. As in Redis, the
    /// quotation ends at a zero byte.
    pub fn quoting(before: &str, argument: &[u8], after: &str) -> Self {
        let argument = argument.split(|&byte| byte == 0).next().unwrap_or(argument);
        Self::new([before.as_bytes(), argument, after.as_bytes()].concat())
    }

    /// `name` is as in the command table.
    pub fn arity(name: &str) -> Self {
        // RediSearch alone registers its commands in capitals.
        let name = if name.starts_with("ft.") { name.to_ascii_uppercase() } else { name.into() };
        Self::new(format!("ERR wrong number of arguments for '{name}' command"))
    }

    /// `command` is the name as it was sent.
    pub fn invalid_expire_time(command: &[u8]) -> Self {
        Self::quoting("ERR invalid expire time in '", &command.to_ascii_lowercase(), "' command")
    }

    /// For a subcommand that exists, but cannot make sense of `args`.
    pub fn subcommand_syntax(args: super::Args) -> Self {
        let help =
            format!("'. Try {} HELP.", String::from_utf8_lossy(args[0]).to_ascii_uppercase());
        Self::quoting("ERR unknown subcommand or wrong number of arguments for '", args[1], &help)
    }

    /// Whether it tells a cluster's client to try elsewhere, or again.
    pub fn is_about_routing(&self) -> bool {
        let code = self.0.split(|&byte| byte == b' ').next();
        matches!(code, Some(b"MOVED" | b"ASK" | b"TRYAGAIN" | b"CROSSSLOT" | b"CLUSTERDOWN"))
    }

    pub fn text(&self) -> &[u8] {
        &self.0
    }
}

impl From<WrongType> for Error {
    fn from(_: WrongType) -> Self {
        Self::WRONG_TYPE
    }
}

impl From<NoMemory> for Error {
    fn from(cause: NoMemory) -> Self {
        match cause {
            NoMemory::OverLimit => Self::DOES_NOT_FIT,
            NoMemory::Refused => Self::OUT_OF_MEMORY,
        }
    }
}
