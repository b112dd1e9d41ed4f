//! A value as bytes, for one shard to send to another. It is never stored.
//!
//! A tag is followed by a number's eight bytes, or by a length in eight and then the bytes or items.

use super::Value;
use crate::{Code, Error, Result};

pub const MALFORMED: Error =
    Error::fixed(Code::Generic, "Another shard has given a reply that cannot be read");

/// More than a JSON document inside the lists of every GROUPBY.
const MAX_DEPTH: usize = 256;

impl Value {
    pub fn encode(&self, out: &mut Vec<u8>) {
        let (tag, word, bytes, items): (u8, u64, &[u8], &[Self]) = match self {
            Self::Null => (b'_', 0, &[], &[]),
            Self::Number(number) => (b',', number.to_bits(), &[], &[]),
            Self::Text(text) => (b'$', text.len() as u64, text, &[]),
            Self::List(items) => (b'*', items.len() as u64, &[], items),
            Self::Map(items) => (b'%', items.len() as u64, &[], items),
            Self::Selection(both) => (b'|', 2, &[], &**both),
        };
        out.push(tag);
        out.extend(word.to_le_bytes());
        out.extend(bytes);
        items.iter().for_each(|item| item.encode(out));
    }

    pub fn decode(mut bytes: &[u8]) -> Result<Self> {
        read(&mut bytes, MAX_DEPTH).filter(|_| bytes.is_empty()).ok_or(MALFORMED)
    }
}

fn read(bytes: &mut &[u8], depth_left: usize) -> Option<Value> {
    let tag = *bytes.split_off_first()?;
    let word = u64::from_le_bytes(*bytes.split_off(..8)?.first_chunk()?);
    let mut items =
        || (0..word).map(|_| read(bytes, depth_left.checked_sub(1)?)).collect::<Option<Vec<_>>>();
    Some(match tag {
        b'_' => Value::Null,
        b',' => f64::from_bits(word).into(),
        b'*' => Value::List(items()?.into()),
        b'%' => Value::Map(items().filter(|items| items.len() % 2 == 0)?.into()),
        b'|' => Value::Selection(<[Value; 2]>::try_from(items()?).ok()?.into()),
        b'$' => Value::text(bytes.split_off(..usize::try_from(word).ok()?)?),
        _ => return None,
    })
}
