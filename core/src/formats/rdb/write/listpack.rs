//! Redis's listpack: its size in four bytes, a count in two, the entries, and an end mark.

use crate::types::list::{Encoded, Run};

const HEADER_BYTES: usize = 6;
const END: u8 = 0xff;
/// Room for so much spares most listpacks every growth.
const USUAL_BYTES: usize = 4096;

/// A buffer that builds one listpack after another.
#[derive(Default)]
pub struct Listpack {
    bytes: Vec<u8>,
    len: usize,
}

impl Listpack {
    pub fn build(&mut self, fill: impl FnOnce(&mut Self)) -> &[u8] {
        self.bytes.clear();
        self.bytes.reserve(USUAL_BYTES);
        self.bytes.extend([0; HEADER_BYTES]);
        self.len = 0;
        fill(self);
        self.bytes.push(END);
        // The highest count means that a reader has to count for itself.
        let (size, len) = (self.bytes.len() as u32, u16::try_from(self.len).unwrap_or(u16::MAX));
        self.bytes[..4].copy_from_slice(&size.to_le_bytes());
        self.bytes[4..HEADER_BYTES].copy_from_slice(&len.to_le_bytes());
        &self.bytes
    }

    pub fn string(&mut self, text: &[u8]) {
        self.push(&Encoded::new(text));
    }

    pub fn int(&mut self, value: i64) {
        self.push(&Encoded::int(value));
    }

    pub fn run(&mut self, run: Run) {
        self.bytes.extend_from_slice(run.bytes());
        self.len += run.len();
    }

    #[inline(always)]
    fn push(&mut self, entry: &Encoded) {
        entry.append_to(&mut self.bytes);
        self.len += 1;
    }
}
