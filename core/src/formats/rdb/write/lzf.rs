//! LZF compression, with a table that is never cleared and so costs nothing per string.
//!
//! ```text
//! 000LLLLL  bytes…                  a run of L + 1 literal bytes
//! LLLDDDDD  [length]  DDDDDDDD      L + 2 bytes from D + 1 back; an L of 7 adds the length byte
//! ```
//!
//! The table maps the hash of three bytes to where they were last seen. A place left by an earlier
//! string is only a poor guess, since every guess is checked against the bytes. No state carries
//! over in the output, so blocks that are compressed apart decompress as one.

const TABLE_BITS: u32 = 12;
const MAX_LITERALS: usize = 32;
const MAX_DISTANCE: usize = 1 << 13;
const MIN_MATCH: usize = 3;
const MAX_MATCH: usize = 2 + 7 + 255;
/// After each this many misses in a row the search skips one more byte, to hurry through noise.
const PATIENCE: usize = 64;

#[derive(Default)]
pub struct Compressor {
    /// The low bits of positions, which tell a distance within the window. Empty until it is used.
    table: Vec<u16>,
}

impl Compressor {
    pub fn compress(&mut self, input: &[u8], out: &mut Vec<u8>) {
        self.table.resize(1 << TABLE_BITS, 0);
        let (mut at, mut literals_start, mut misses) = (0, 0, 0);
        while let Some(&[a, b, c]) = input.get(at..at + MIN_MATCH) {
            let hash = u32::from_le_bytes([a, b, c, 0]).wrapping_mul(0x9e37_79b1);
            let seen = &mut self.table[(hash >> (32 - TABLE_BITS)) as usize];
            let distance = usize::from((at as u16).wrapping_sub(*seen));
            *seen = at as u16;
            if !(1..=at.min(MAX_DISTANCE)).contains(&distance)
                || input[at - distance..][..MIN_MATCH] != [a, b, c]
            {
                misses += 1;
                at += 1 + misses / PATIENCE;
                continue;
            }
            let rest = &input[at..input.len().min(at + MAX_MATCH)];
            let len = common_prefix(rest, &input[at - distance..]);
            put_literals(&input[literals_start..at], out);
            put_match(len, distance, out);
            (at, literals_start, misses) = (at + len, at + len, 0);
        }
        put_literals(&input[literals_start..], out);
    }
}

#[inline]
fn common_prefix(left: &[u8], right: &[u8]) -> usize {
    let mut len = 0;
    for (&left, &right) in left.as_chunks().0.iter().zip(right.as_chunks().0) {
        let difference = u64::from_le_bytes(left) ^ u64::from_le_bytes(right);
        if difference != 0 {
            return len + difference.trailing_zeros() as usize / 8;
        }
        len += size_of::<u64>();
    }
    len + left[len..].iter().zip(&right[len..]).take_while(|(left, right)| left == right).count()
}

fn put_literals(bytes: &[u8], out: &mut Vec<u8>) {
    for run in bytes.chunks(MAX_LITERALS) {
        out.push(run.len() as u8 - 1);
        out.extend_from_slice(run);
    }
}

fn put_match(len: usize, distance: usize, out: &mut Vec<u8>) {
    let [high, low] = (distance as u16 - 1).to_be_bytes();
    match len - 2 {
        short @ ..7 => out.extend([(short as u8) << 5 | high, low]),
        long => out.extend([7 << 5 | high, (long - 7) as u8, low]),
    }
}
