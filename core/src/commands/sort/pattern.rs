//! The argument of BY or GET, which names a value for each element.

use memchr::{memchr, memmem};

use crate::keyspace::Db;
use crate::keyspace::values::hash::Hash;
use crate::keyspace::values::string::Str;

pub enum Pattern<'a> {
    /// `#`
    Element,
    /// Anything else without a star.
    Nothing,
    /// `prefix*suffix` for a string, or `prefix*suffix->field` for a field of a hash.
    Key { prefix: &'a [u8], suffix: &'a [u8], field: Option<&'a [u8]> },
}

impl<'a> Pattern<'a> {
    pub fn parse(text: &'a [u8]) -> Self {
        let Some(star) = memchr(b'*', text) else {
            return if text == b"#" { Self::Element } else { Self::Nothing };
        };
        let (prefix, rest) = (&text[..star], &text[star + 1..]);
        let (suffix, field) = match memmem::find(rest, b"->") {
            Some(arrow) if arrow + 2 < rest.len() => (&rest[..arrow], Some(&rest[arrow + 2..])),
            _ => (rest, None),
        };
        Self::Key { prefix, suffix, field }
    }

    /// A key of another type counts as missing. `key` is a buffer to build its name in.
    pub fn look_up<'v>(
        &self,
        db: &'v mut Db,
        element: &'v [u8],
        key: &mut Vec<u8>,
    ) -> Option<&'v [u8]> {
        match *self {
            Self::Element => Some(element),
            Self::Nothing => None,
            Self::Key { prefix, suffix, field } => {
                key.clear();
                [prefix, element, suffix].iter().for_each(|part| key.extend_from_slice(part));
                let cutoff = db.fields_hidden_before();
                let record = db.read_record(key)?;
                match field {
                    Some(field) => Some(record.view::<Hash>().ok()?.shown(field, cutoff)?.value),
                    None => Some(record.view::<Str>().ok()?.0),
                }
            }
        }
    }
}
