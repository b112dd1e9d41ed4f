//! Splitting the value of a TAG field.

use super::{is_space, push_lowercase};
use crate::schema::TagOptions;

/// A tag that was split from a list is cut to this many bytes.
const MAX_TAG_BYTES: usize = 4096;

/// Calls `each` with every tag of a value, repeats included. `buffer` is scratch space.
pub fn split_tags(
    value: &[u8],
    options: &TagOptions,
    indexes_empty: bool,
    buffer: &mut Vec<u8>,
    mut each: impl FnMut(&[u8]),
) {
    let mut emit = |tag: &[u8], limit: usize| {
        let mut tag = tag;
        if !options.is_case_sensitive {
            buffer.clear();
            push_lowercase(tag, buffer);
            tag = buffer;
        }
        if indexes_empty || !tag.is_empty() {
            each(&tag[..tag.len().min(limit)]);
        }
    };
    match options.separator {
        None => emit(value, usize::MAX),
        Some(separator) => {
            value.split(|&byte| byte == separator).for_each(|tag| emit(trim(tag), MAX_TAG_BYTES));
        }
    }
}

fn trim(text: &[u8]) -> &[u8] {
    let start = text.iter().position(|&byte| !is_space(byte)).unwrap_or(text.len());
    let end = text.iter().rposition(|&byte| !is_space(byte)).map_or(start, |last| last + 1);
    &text[start..end]
}
