//! The sum behind DEBUG DIGEST. What has an order is chained through SHA-1, and what has none is
//! combined by XOR.

use std::fmt;

use sha1_smol::Sha1;

#[derive(Clone, Copy, Default)]
pub struct Digest([u8; 20]);

impl fmt::Display for Digest {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(out, "{byte:02x}"))
    }
}

impl Digest {
    pub fn include(&mut self, bytes: &[u8]) {
        let sum = Sha1::from(bytes).digest().bytes();
        self.0.iter_mut().zip(sum).for_each(|(own, other)| *own ^= other);
    }

    pub fn chain(&mut self, bytes: &[u8]) {
        self.include(bytes);
        self.0 = Sha1::from(self.0).digest().bytes();
    }

    pub fn of_chain(parts: &[&[u8]]) -> Self {
        let mut digest = Self::default();
        parts.iter().for_each(|part| digest.chain(part));
        digest
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }
}
