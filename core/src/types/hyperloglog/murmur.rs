//! Austin Appleby's MurmurHash64A, reading little-endian words on every host.

const MULTIPLIER: u64 = 0xc6a4_a793_5bd1_e995;

#[inline]
fn fold(word: u64) -> u64 {
    word ^ word >> 47
}

#[inline]
pub fn hash64a(bytes: &[u8], seed: u64) -> u64 {
    let (words, tail) = bytes.as_chunks();
    let mut hash = seed ^ (bytes.len() as u64).wrapping_mul(MULTIPLIER);
    for &word in words {
        let word = fold(u64::from_le_bytes(word).wrapping_mul(MULTIPLIER));
        hash = (hash ^ word.wrapping_mul(MULTIPLIER)).wrapping_mul(MULTIPLIER);
    }
    if !tail.is_empty() {
        let word = tail.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
        hash = (hash ^ word).wrapping_mul(MULTIPLIER);
    }
    fold(fold(hash).wrapping_mul(MULTIPLIER))
}
