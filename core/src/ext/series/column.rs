//! A run of integers, packed as the steps between them.
//!
//! ```text
//! first | least step | width in bits | each step less the least, in that many bits
//! ```
//!
//! The first two are zigzag varints. Steps wrap around, so any integers will do. Regular times have
//! a width of zero, and take no bits at all. No step depends on the bits of another, which is what
//! makes reading quick.

/// A step is read by one load of eight bytes, from the byte that it begins in.
const MAX_PACKED_WIDTH: u32 = 56;
/// So that this load stays within the bytes, as many must follow the last column.
pub const PADDING: usize = 7;

pub fn write(numbers: &[i64], out: &mut Vec<u8>) {
    let steps = || numbers.windows(2).map(|pair| pair[1].wrapping_sub(pair[0]));
    let (least, most) = (steps().min().unwrap_or(0), steps().max().unwrap_or(0));
    let width = u64::BITS - most.abs_diff(least).leading_zeros();
    let width = if width > MAX_PACKED_WIDTH { u64::BITS } else { width };
    write_varint(numbers[0], out);
    write_varint(least, out);
    out.push(width as u8);
    let (mut pending, mut pending_bits) = (0_u128, 0);
    for step in steps().take_while(|_| width > 0) {
        pending |= u128::from(step.abs_diff(least)) << pending_bits;
        pending_bits += width;
        if pending_bits >= u64::BITS {
            out.extend((pending as u64).to_le_bytes());
            (pending, pending_bits) = (pending >> u64::BITS, pending_bits - u64::BITS);
        }
    }
    out.extend(&pending.to_le_bytes()[..pending_bits.div_ceil(8) as usize]);
}

/// Fills `numbers`, which are as many as were written, and moves `bytes` past the column.
#[inline]
pub fn read(bytes: &mut &[u8], numbers: &mut [i64]) {
    let (mut number, least) = (read_varint(bytes), read_varint(bytes));
    let (width, packed) = (usize::from(bytes[0]), &bytes[1..]);
    *bytes = &packed[((numbers.len() - 1) * width).div_ceil(8)..];
    numbers[0] = number;
    let (rest, mask) = (&mut numbers[1..], u64::MAX.checked_shr(64 - width as u32).unwrap_or(0));
    let load = |bit: usize| {
        let word = packed[bit / 8..][..8].try_into().expect("they are eight");
        u64::from_le_bytes(word) >> (bit % 8)
    };
    let mut next = |bits: u64| {
        number = number.wrapping_add(least.wrapping_add((bits & mask) as i64));
        number
    };
    match width {
        0 => rest.iter_mut().for_each(|place| *place = next(0)),
        // One load has eight steps.
        1..=8 => {
            for (at, group) in rest.chunks_mut(8).enumerate() {
                let mut bits = load(at * width * 8);
                for place in group {
                    *place = next(bits);
                    bits >>= width;
                }
            }
        }
        _ => rest.iter_mut().enumerate().for_each(|(at, place)| *place = next(load(at * width))),
    }
}

fn write_varint(number: i64, out: &mut Vec<u8>) {
    let mut rest = (number << 1 ^ number >> 63) as u64;
    while rest >= 0x80 {
        out.push(rest as u8 | 0x80);
        rest >>= 7;
    }
    out.push(rest as u8);
}

#[inline]
fn read_varint(bytes: &mut &[u8]) -> i64 {
    let len = bytes.iter().position(|byte| byte & 0x80 == 0).expect("it has an end") + 1;
    let zigzag = bytes[..len].iter().rfold(0, |high, byte| high << 7 | u64::from(byte & 0x7f));
    *bytes = &bytes[len..];
    (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64)
}
