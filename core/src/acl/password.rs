//! Hashing, comparing and making up passwords.

use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

const HASH_DIGITS: usize = 64;

/// SHA-256 in lower-case hex, as rules and replies spell it.
#[derive(Clone, Copy)]
pub struct PasswordHash(pub [u8; HASH_DIGITS]);

impl PasswordHash {
    pub fn of(password: &[u8]) -> Self {
        let digest = Sha256::digest(password);
        let nibble = |at: usize| digest[at / 2] >> (4 - at % 2 * 4) & 0xf;
        Self(std::array::from_fn(|at| b"0123456789abcdef"[usize::from(nibble(at))]))
    }

    pub fn parse(text: &[u8]) -> Option<Self> {
        let is_hex = text.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        text.try_into().ok().filter(|_| is_hex).map(Self)
    }
}

/// Takes the same time wherever the two differ.
impl PartialEq for PasswordHash {
    fn eq(&self, other: &Self) -> bool {
        self.0.ct_eq(&other.0).into()
    }
}

/// SHA-256 of a secret and a counter. The engine's own generator will not do: replies such as
/// SRANDMEMBER's give its state away.
pub struct Generator {
    seed: u128,
    blocks: u64,
}

impl Generator {
    pub fn new(seed: u128) -> Self {
        Self { seed, blocks: 0 }
    }

    pub fn hex_digits(&mut self, count: usize) -> Vec<u8> {
        let block = || {
            self.blocks += 1;
            let parts = [&b"genpass"[..], &self.seed.to_le_bytes(), &self.blocks.to_le_bytes()];
            PasswordHash::of(&parts.concat()).0
        };
        std::iter::repeat_with(block).flatten().take(count).collect()
    }
}
