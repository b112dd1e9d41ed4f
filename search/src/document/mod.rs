//! A stored hash or JSON value, as the index and the replies read it.

mod content;
mod property;

pub(crate) use content::Content;
pub use property::{Format, Property};

use ruddle_json::{Matches, Path};

/// The fields of a hash that have not expired.
pub trait Hash {
    fn get(&self, name: &[u8]) -> Option<&[u8]>;
}

#[derive(Clone, Copy)]
pub enum Document<'a> {
    Hash(&'a dyn Hash),
    Json(ruddle_json::Value<'a>),
}

/// A name that stands for a hash's field, or for a JSON path.
struct Address {
    name: Box<[u8]>,
    /// `None` in an index of hashes, and for a name that is no path.
    path: Option<Path>,
}

impl Address {
    fn new(name: &[u8], is_path: bool) -> Self {
        let text = str::from_utf8(name).ok().filter(|_| is_path);
        Self { name: name.into(), path: text.and_then(|text| Path::parse(text).ok()) }
    }

    /// `None` unless it finds something.
    fn select<'a>(&self, root: ruddle_json::Value<'a>) -> Option<Matches<'a>> {
        let mut effort = ruddle_json::Effort::for_document(root);
        let matches = self.path.as_ref()?.select(root, &mut effort).ok()?;
        (!matches.values().is_empty()).then_some(matches)
    }
}
