//! Reading RDB. Only the interface is built yet: every file is refused.

mod error;

pub use error::{Cause, LoadError};

use crate::config::Config;
use crate::keyspace::Keyspace;

/// What becomes of keys and hash fields whose deadline is before the keyspace's `now_ms`.
#[derive(Clone, Copy, PartialEq)]
pub enum Expired {
    Drop,
    /// For the base of a log, whose commands may yet extend their lives.
    Keep,
}

/// What a file holds besides its keys.
#[derive(Debug, Default)]
pub struct Summary {
    /// Names and values, in the file's order. Numbers are spelled out.
    pub aux: Vec<(Vec<u8>, Vec<u8>)>,
    /// The source of each function library.
    pub libraries: Vec<Vec<u8>>,
    pub keys_loaded: u64,
    pub keys_expired: u64,
}

/// Fills an empty keyspace from a file that arrives in pieces of any size.
///
/// It logs no effect, raises no notification and counts no change. The checksum comes last, so the
/// keys must not be served until [`Loader::finish`] has succeeded.
pub struct Loader {}

impl Loader {
    pub fn new(_expired: Expired) -> Self {
        Self {}
    }

    /// Takes the next piece. Once the RDB has ended, returns the part of `piece` that follows it.
    pub fn feed<'a>(
        &mut self,
        _piece: &'a [u8],
        _space: &mut Keyspace,
        _config: &Config,
    ) -> Result<Option<&'a [u8]>, LoadError> {
        Err(LoadError { offset: 0, cause: Cause::Unsupported("RDB files yet".into()) })
    }

    /// Fails if the RDB has not ended.
    pub fn finish(self) -> Result<Summary, LoadError> {
        Err(LoadError { offset: 0, cause: Cause::CutShort })
    }
}
