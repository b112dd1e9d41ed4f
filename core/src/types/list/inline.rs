//! A short list in one buffer: a run, then its length as a `u16`. No elements are no bytes.

use std::ops::Range;

use super::{Encoded, End, Run};
use crate::types::buffer::Buffer;

/// A list changes to its large form here at the latest, whatever the settings say.
pub const MAX_LEN: usize = u16::MAX as usize;

#[inline]
pub fn read(bytes: &[u8]) -> Run<'_> {
    match bytes.split_last_chunk() {
        Some((bytes, &len)) => Run { bytes, len: u16::from_le_bytes(len).into() },
        None => Run { bytes, len: 0 },
    }
}

pub fn assign(buffer: &mut impl Buffer, run: Run) {
    write(buffer, 0..read(buffer.bytes()).size(), &[run.bytes], run.len);
}

/// Replaces the elements at `range` with one or none.
#[inline]
pub fn splice(buffer: &mut impl Buffer, range: Range<usize>, new: Option<&Encoded>) {
    let run = read(buffer.bytes());
    let len = run.len - range.len() + usize::from(new.is_some());
    write(buffer, run.span(range), &new.map(Encoded::parts).unwrap_or_default(), len);
}

/// Pushes each of `texts` in turn, moving the old elements only once.
#[inline]
pub fn push(buffer: &mut impl Buffer, end: End, texts: &[&[u8]]) {
    let run = read(buffer.bytes());
    let (span, len) = (end.range(0, run.size()), run.len + texts.len());
    if let [text] = texts {
        return write(buffer, span, &Encoded::new(text).parts(), len);
    }
    let mut joined = Vec::with_capacity(texts.iter().map(|text| text.len() + 2).sum());
    let append = |text: &&[u8]| Encoded::new(text).append_to(&mut joined);
    match end {
        End::Front => texts.iter().rev().for_each(append),
        End::Back => texts.iter().for_each(append),
    }
    write(buffer, span, &[&joined], len);
}

/// Removes the first `limit` elements from one end that equal `unwanted`, and says how many went.
pub fn remove_equal(
    buffer: &mut impl Buffer,
    unwanted: &Encoded,
    from: End,
    limit: usize,
) -> usize {
    let run = read(buffer.bytes());
    let Some((kept, removed)) = run.without(unwanted, from, limit) else { return 0 };
    assign(buffer, Run { bytes: &kept, len: run.len - removed });
    removed
}

/// Replaces `span` of the run, which then has `len` elements.
#[inline]
fn write(buffer: &mut impl Buffer, span: Range<usize>, parts: &[&[u8]], len: usize) {
    if len == 0 {
        return buffer.replace(0..buffer.bytes().len(), &[]);
    }
    let count = u16::try_from(len).expect("an inline list stays within MAX_LEN").to_le_bytes();
    match buffer.bytes_mut().last_chunk_mut() {
        Some(old_count) => *old_count = count,
        None => buffer.replace(0..0, &[&count]),
    }
    buffer.replace(span, parts);
}
