//! Following a command's paths, within limits on what a short request can cost.

use ruddle_json::{Effort, Matches, Path, Refusal, Value};

use crate::commands::{Error, Outcome};
use crate::ext::json::value::DocumentMut;

/// What paths find, and so a reply, may be this large besides a multiple of the document.
const FREE_REPLY_BYTES: usize = 64 << 20;
const REPLY_BYTES_PER_BYTE: usize = 32;
/// The most that one value may add by being put in many places.
const MAX_COPIED_BYTES: usize = 512 << 20;

pub const REPLY_TOO_LONG: Error =
    Error::fixed("ERR the reply is too long for a document of this size");

fn refusal(cause: Refusal) -> Error {
    Error::new(format!("ERR {cause}"))
}

/// Its limits are shared by all the paths that it is given.
pub struct Finder<'a> {
    pub root: Value<'a>,
    effort: Effort,
    bytes_left: usize,
}

impl<'a> Finder<'a> {
    #[inline]
    pub fn new(root: Value<'a>) -> Self {
        let mut finder = Self { root, effort: Effort::for_document(root), bytes_left: 0 };
        finder.bytes_left = finder.max_reply_bytes();
        finder
    }

    /// What a primary or a log has accepted is not refused, whatever size its document has here.
    #[inline]
    pub fn for_write(document: &'a DocumentMut) -> Self {
        match document.entry.is_replaying() {
            true => {
                Self { root: document.root(), effort: Effort::unlimited(), bytes_left: usize::MAX }
            }
            false => Self::new(document.root()),
        }
    }

    #[inline]
    pub fn max_reply_bytes(&self) -> usize {
        self.root.bytes().saturating_mul(REPLY_BYTES_PER_BYTE).saturating_add(FREE_REPLY_BYTES)
    }

    #[inline]
    pub fn select(&mut self, path: &Path) -> Outcome<Matches<'a>> {
        let found = path.select(self.root, &mut self.effort).map_err(refusal)?;
        for value in found.values() {
            self.bytes_left = self.bytes_left.checked_sub(value.bytes()).ok_or(REPLY_TOO_LONG)?;
        }
        Ok(found)
    }

    pub fn first(&mut self, path: &Path) -> Outcome<Option<Value<'a>>> {
        Ok(path.select(self.root, &mut self.effort).map_err(refusal)?.values().first().copied())
    }

    #[inline]
    pub fn locate(&mut self, path: &Path) -> Outcome<Matches<'a>> {
        path.locate(self.root, &mut self.effort).map_err(refusal)
    }

    pub fn locate_parents(&mut self, path: &Path) -> Outcome<Matches<'a>> {
        path.locate_parents(self.root, &mut self.effort).map_err(refusal)
    }
}

/// Refuses to put a value in so many places that the request is no measure of the memory needed.
#[inline]
pub fn check_copies(document: &DocumentMut, places: usize, value_bytes: usize) -> Outcome {
    match places.saturating_sub(1).saturating_mul(value_bytes) {
        0 => Ok(()),
        _ if document.entry.is_replaying() => Ok(()),
        bytes if bytes > document.entry.room() => Err(Error::DOES_NOT_FIT),
        bytes if bytes > MAX_COPIED_BYTES => {
            Err(Error::fixed("ERR the copies of the value would take more than 512 MB"))
        }
        _ => Ok(()),
    }
}
