//! Austin Appleby's MurmurHash2, in 32 and in 64 bits, reading little-endian words on every host.

pub use crate::types::hyperloglog::murmur::hash64a;

pub const MULTIPLIER: u32 = 0x5bd1_e995;

pub fn hash32(bytes: &[u8], seed: u32) -> u32 {
    let (words, tail) = bytes.as_chunks();
    let mut hash = words.iter().fold(seed ^ bytes.len() as u32, |hash, &word| {
        let word = u32::from_le_bytes(word).wrapping_mul(MULTIPLIER);
        hash.wrapping_mul(MULTIPLIER) ^ (word ^ word >> 24).wrapping_mul(MULTIPLIER)
    });
    if !tail.is_empty() {
        hash ^= tail.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte));
        hash = hash.wrapping_mul(MULTIPLIER);
    }
    hash = (hash ^ hash >> 13).wrapping_mul(MULTIPLIER);
    hash ^ hash >> 15
}

/// Where an item falls in each row of a grid, as the offset of a cell of `cell_bytes`.
pub fn cells(
    item: &[u8],
    (width, depth): (u32, u32),
    cell_bytes: usize,
) -> impl Iterator<Item = usize> {
    let cell = move |row| row as usize * width as usize + (hash32(item, row) % width) as usize;
    (0..depth).map(move |row| cell(row) * cell_bytes)
}

#[cfg(test)]
mod tests {
    /// SMHasher's check of an implementation: the hash of the hashes of 256 keys.
    #[test]
    fn gives_the_published_verification_value() {
        let key: Vec<u8> = (0..=255).collect();
        let hashes =
            (0..256).flat_map(|len| super::hash32(&key[..len], 256 - len as u32).to_le_bytes());
        assert_eq!(super::hash32(&hashes.collect::<Vec<_>>(), 0), 0x2786_4c1e);
    }
}
