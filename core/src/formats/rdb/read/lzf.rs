//! Expanding LZF, a series of literal runs and copies of earlier output.
//!
//! ```text
//! 000LLLLL  byte…              L + 1 literal bytes
//! LLLDDDDD  DDDDDDDD           L + 2 bytes, from D + 1 back
//! 111DDDDD  LLLLLLLL DDDDDDDD  L + 9 bytes, from D + 1 back
//! ```

use std::collections::TryReserveError;

/// A copy of this fixed size takes two instructions, where one of any size takes a call.
const BLOCK: usize = 32;

enum Run<'a> {
    Literal(&'a [u8]),
    Copy { distance: usize, len: usize },
}

#[inline]
fn next_run<'a>(stored: &mut &'a [u8]) -> Option<Run<'a>> {
    let mut byte = || stored.split_off_first().map(|&byte| usize::from(byte));
    let control = byte()?;
    let len = match control >> 5 {
        0 => return stored.split_off(..=control).map(Run::Literal),
        7 => byte()? + 9,
        short => short + 2,
    };
    Some(Run::Copy { distance: ((control & 0x1f) << 8 | byte()?) + 1, len })
}

/// The length that `stored` expands to, if it is well formed.
pub fn measure(mut stored: &[u8]) -> Option<usize> {
    let mut total: usize = 0;
    while !stored.is_empty() {
        total = total.checked_add(match next_run(&mut stored)? {
            Run::Literal(bytes) => bytes.len(),
            Run::Copy { distance, len } => (distance <= total).then_some(len)?,
        })?;
    }
    Some(total)
}

/// `len` is what [`measure`] gives for `stored`.
pub fn expand(mut stored: &[u8], len: usize) -> Result<Vec<u8>, TryReserveError> {
    let mut out = Vec::new();
    out.try_reserve_exact(len)?;
    out.resize(len, 0);
    let mut at = 0;
    while let Some(run) = next_run(&mut stored) {
        match run {
            Run::Literal(bytes) => {
                out[at..at + bytes.len()].copy_from_slice(bytes);
                at += bytes.len();
            }
            // What this copies too much is overwritten by the next run.
            Run::Copy { distance, len }
                if len <= distance.min(BLOCK) && at + BLOCK <= out.len() =>
            {
                out.copy_within(at - distance..at - distance + BLOCK, at);
                at += len;
            }
            Run::Copy { distance, len } => {
                // A copy that overlaps itself repeats, and each round doubles what can be copied.
                let (start, end) = (at - distance, at + len);
                while at < end {
                    let count = (at - start).min(end - at);
                    out.copy_within(start..start + count, at);
                    at += count;
                }
            }
        }
    }
    Ok(out)
}
