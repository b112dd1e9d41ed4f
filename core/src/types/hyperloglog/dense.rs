//! Six bits to a register, lowest bits first. Every three bytes hold a group of four registers.

use super::REGISTERS;

const RANK_BITS: usize = 6;
const RANK_MASK: u32 = (1 << RANK_BITS) - 1;
pub const BYTES: usize = REGISTERS * RANK_BITS / 8;

/// Moves each rank of a group into a byte of its own.
#[inline]
fn spread([low, middle, high]: [u8; 3]) -> [u8; 4] {
    let bits = u32::from_le_bytes([low, middle, high, 0]);
    let lane = |at: usize| (bits >> (at * RANK_BITS) & RANK_MASK) << (at * 8);
    (lane(0) | lane(1) | lane(2) | lane(3)).to_le_bytes()
}

#[inline]
fn squeeze(ranks: [u8; 4]) -> [u8; 3] {
    let lane = |at: usize| u32::from(ranks[at]) << (at * RANK_BITS);
    let [low, middle, high, _] = (lane(0) | lane(1) | lane(2) | lane(3)).to_le_bytes();
    [low, middle, high]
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

/// Raises each of `ranks` to at least its packed register.
pub fn raise_to(ranks: &mut [u8; REGISTERS], packed: &[u8]) {
    // Each of two simple passes vectorises, where one that did both would not.
    let mut unpacked = [[0; 4]; REGISTERS / 4];
    unpacked.iter_mut().zip(groups(packed)).for_each(|(slot, group)| *slot = group);
    for (rank, &other) in ranks.iter_mut().zip(unpacked.as_flattened()) {
        *rank = other.max(*rank);
    }
}

pub fn pack(ranks: &[u8; REGISTERS]) -> [u8; BYTES] {
    let mut packed = [0; BYTES];
    for (group, &ranks) in packed.as_chunks_mut().0.iter_mut().zip(ranks.as_chunks().0) {
        *group = squeeze(ranks);
    }
    packed
}
