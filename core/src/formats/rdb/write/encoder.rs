//! The numbers and strings that all of RDB is made of.

use std::mem;

use super::listpack::Listpack;
use super::lzf::Compressor;
use crate::formats::rdb::format::length;
use crate::text::parse_int;
use crate::types::paged::{PAGE_BYTES, Paged};

/// Redis compresses nothing shorter, and it would seldom pay.
const MIN_COMPRESSED_BYTES: usize = 21;
/// A compressed string has a mark and a second length to make up for.
const MIN_SAVED_BYTES: usize = 4;
/// Reaching a string takes about as long as encoding this many bytes.
const STRING_COST: usize = 32;

pub struct Encoder<'a> {
    out: &'a mut Vec<u8>,
    compressor: Option<&'a mut Compressor>,
    compressed: Vec<u8>,
    listpack: Listpack,
    /// The work done so far, in bytes read.
    pub cost: usize,
}

impl<'a> Encoder<'a> {
    pub fn new(out: &'a mut Vec<u8>, compressor: Option<&'a mut Compressor>) -> Self {
        Self { out, compressor, compressed: Vec::new(), listpack: Listpack::default(), cost: 0 }
    }

    #[inline]
    pub fn byte(&mut self, byte: u8) {
        self.out.push(byte);
    }

    #[inline]
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.cost += bytes.len();
        self.out.extend_from_slice(bytes);
    }

    #[inline]
    pub fn count(&mut self, count: usize) {
        self.number(count as u64);
    }

    /// What the format calls a length, whatever it stands for.
    #[inline]
    pub fn number(&mut self, number: u64) {
        match number {
            0..0x40 => self.byte(number as u8),
            0x40..0x4000 => self.bytes(&[length::BITS_14 | (number >> 8) as u8, number as u8]),
            0x4000..=0xffff_ffff => self.marked(length::BITS_32, &(number as u32).to_be_bytes()),
            _ => self.marked(length::BITS_64, &number.to_be_bytes()),
        }
    }

    #[inline]
    pub fn time_ms(&mut self, time_ms: u64) {
        self.bytes(&time_ms.to_le_bytes());
    }

    #[inline]
    pub fn string(&mut self, text: &[u8]) {
        self.cost += STRING_COST;
        if text.len() < MIN_COMPRESSED_BYTES {
            if let Some(value) = parse_int(text).and_then(|value| i32::try_from(value).ok()) {
                return self.int(value);
            }
        } else if let Some(compressor) = &mut self.compressor {
            self.cost += text.len();
            self.compressed.clear();
            compressor.compress(text, &mut self.compressed);
            if self.compressed.len() + MIN_SAVED_BYTES <= text.len() {
                self.compressed_head(self.compressed.len(), text.len());
                return self.out.extend_from_slice(&self.compressed);
            }
        }
        self.count(text.len());
        self.bytes(text);
    }

    /// Writes a string that holds a listpack.
    pub fn listpack(&mut self, fill: impl FnOnce(&mut Listpack)) {
        let mut listpack = mem::take(&mut self.listpack);
        self.string(listpack.build(fill));
        self.listpack = listpack;
    }

    fn int(&mut self, value: i32) {
        let (mark, width) = match value {
            -0x80..0x80 => (length::INT_8, 1),
            -0x8000..-0x80 | 0x80..0x8000 => (length::INT_16, 2),
            _ => (length::INT_32, 4),
        };
        self.marked(mark, &value.to_le_bytes()[..width]);
    }

    fn compressed_head(&mut self, compressed_len: usize, len: usize) {
        self.byte(length::LZF);
        self.count(compressed_len);
        self.count(len);
    }

    fn marked(&mut self, mark: u8, bytes: &[u8]) {
        self.byte(mark);
        self.bytes(bytes);
    }
}

/// Writes a string a page at a time. Its compressed length comes first, so it is compressed aside,
/// for as long as that pays.
#[derive(Default)]
pub struct LongString {
    compressed: Vec<u8>,
    bytes_compressed: usize,
    /// There once the head has been written.
    bytes_written: Option<usize>,
}

impl LongString {
    pub fn has_begun(&self) -> bool {
        self.bytes_compressed > 0 || self.bytes_written.is_some()
    }

    /// Takes the same `text` until it returns true, and is then ready for another.
    #[inline]
    pub fn advance(&mut self, encoder: &mut Encoder, text: &(impl Paged + ?Sized)) -> bool {
        if text.len() <= PAGE_BYTES {
            encoder.string(&text.page_at(0));
            return true;
        }
        let Some(written) = &mut self.bytes_written else {
            self.prepare(encoder, text);
            return false;
        };
        let (page, len) = match &self.compressed[..] {
            [] => (text.page_at(*written), text.len()),
            compressed => (compressed.page_at(*written), compressed.len()),
        };
        encoder.bytes(&page);
        *written += page.len();
        let is_done = *written == len;
        if is_done {
            *self = Self::default();
        }
        is_done
    }

    fn prepare(&mut self, encoder: &mut Encoder, text: &(impl Paged + ?Sized)) {
        if let Some(compressor) = &mut encoder.compressor {
            let page = text.page_at(self.bytes_compressed);
            compressor.compress(&page, &mut self.compressed);
            self.bytes_compressed += page.len();
            encoder.cost += page.len();
        }
        if self.compressed.len() + MIN_SAVED_BYTES > self.bytes_compressed {
            encoder.count(text.len());
            (self.compressed, self.bytes_written) = (Vec::new(), Some(0));
        } else if self.bytes_compressed == text.len() {
            encoder.compressed_head(self.compressed.len(), text.len());
            self.bytes_written = Some(0);
        }
    }
}
