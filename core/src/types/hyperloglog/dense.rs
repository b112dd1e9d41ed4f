//! Six bits to a register, lowest bits first. Every three bytes hold a group of four registers.

use multiversion::multiversion;

use super::REGISTERS;

const RANK_BITS: usize = 6;
const RANK_MASK: u32 = (1 << RANK_BITS) - 1;
pub const BYTES: usize = REGISTERS * RANK_BITS / 8;

const GROUPS: usize = REGISTERS / 4;

/// A byte for each register: the first of every group, then the second, and so on. Vector
/// instructions unpack groups into this order several times faster than into that of the registers.
pub type Planes = [[u8; GROUPS]; 4];

/// Moves each rank of a group into a byte of its own.
#[inline]
fn spread([low, middle, high]: [u8; 3]) -> [u8; 4] {
    let bits = u32::from_le_bytes([low, middle, high, 0]);
    let lane = |at: usize| (bits >> (at * RANK_BITS) & RANK_MASK) << (at * 8);
    (lane(0) | lane(1) | lane(2) | lane(3)).to_le_bytes()
}

#[inline]
fn squeeze([first, second, third, fourth]: [u8; 4]) -> [u8; 3] {
    [first | second << 6, second >> 2 | third << 4, third >> 4 | fourth << 2]
}

#[inline]
pub fn get(packed: &[u8], register: usize) -> u8 {
    spread(packed.as_chunks().0[register / 4])[register % 4]
}

#[inline]
pub fn set(packed: &mut [u8], register: usize, rank: u8) {
    let group = &mut packed.as_chunks_mut().0[register / 4];
    let mut ranks = spread(*group);
    ranks[register % 4] = rank;
    *group = squeeze(ranks);
}

pub fn groups(packed: &[u8]) -> impl Iterator<Item = [u8; 4]> {
    packed.as_chunks().0.iter().copied().map(spread)
}

/// Raises each rank to at least its packed register.
#[multiversion(targets("x86_64+avx2"))]
pub fn raise_to(planes: &mut Planes, packed: &[u8]) {
    let [first, second, third, fourth] = planes;
    let (groups, mask) = (&packed.as_chunks::<3>().0[..GROUPS], RANK_MASK as u8);
    for (at, &[low, middle, high]) in groups.iter().enumerate() {
        first[at] = first[at].max(low & mask);
        second[at] = second[at].max((low >> 6 | middle << 2) & mask);
        third[at] = third[at].max((middle >> 4 | high << 4) & mask);
        fourth[at] = fourth[at].max(high >> 2);
    }
}

#[multiversion(targets("x86_64+avx2"))]
pub fn pack(planes: &Planes) -> [u8; BYTES] {
    let mut packed = [0; BYTES];
    for (at, group) in packed.as_chunks_mut().0.iter_mut().enumerate() {
        *group = squeeze([planes[0][at], planes[1][at], planes[2][at], planes[3][at]]);
    }
    packed
}
