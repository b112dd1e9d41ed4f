//! The sizes of things in a node of Redis's, which `stream-node-max-bytes` is measured against.

use super::StreamId;
use super::chunk::varint_bytes;
use crate::text::parse_int;

/// The header, the end mark, and the zero that follows the shared names.
pub const OVERHEAD: u32 = 6 + 1 + 2;

#[inline]
fn int(number: i64) -> u32 {
    match number {
        0..0x80 => 2,
        -0x1000..0 | 0x80..0x1000 => 3,
        _ if i16::try_from(number).is_ok() => 4,
        _ if (-0x80_0000..0x80_0000).contains(&number) => 5,
        _ if i32::try_from(number).is_ok() => 6,
        _ => 10,
    }
}

#[inline]
pub fn count(count: usize) -> u32 {
    int(count as i64)
}

#[inline]
pub fn string(string: &[u8]) -> u32 {
    if let Some(number) = parse_int(string) {
        return int(number);
    }
    let header = match string.len() {
        0..64 => 1,
        64..4096 => 2,
        _ => 5,
    };
    let size = header + string.len();
    (size + varint_bytes(size as u64)) as u32
}

/// Flags, two differences, a field count if it has names, its strings, and a count of all that.
#[inline]
pub fn entry<'a>(
    id: StreamId,
    base: StreamId,
    strings: impl ExactSizeIterator<Item = &'a &'a [u8]>,
    has_names: bool,
) -> u32 {
    let id_bytes = int((id.ms - base.ms) as i64) + int(id.seq.wrapping_sub(base.seq) as i64);
    let counts = match has_names {
        true => count(strings.len() / 2) + count(strings.len() + 4),
        false => count(strings.len() + 3),
    };
    count(0) + id_bytes + counts + strings.map(|stored| string(stored)).sum::<u32>()
}
