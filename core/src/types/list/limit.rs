//! How much an inline list, or one chunk of a long list, may hold.

/// Redis's limits include the header and the end mark of its listpack.
const FRAME_BYTES: usize = 7;
/// A limit on the number of elements comes with this one on their size.
const COUNTED_MAX_BYTES: u32 = 8192;

#[derive(Clone, Copy)]
pub struct Limit {
    bytes: u32,
    elements: Option<u32>,
}

impl Limit {
    /// Reads `list-max-listpack-size`: a number of elements, or -1 to -5 for 4 to 64 KB.
    #[inline]
    pub fn new(setting: i32) -> Self {
        match u32::try_from(setting) {
            Ok(elements) => Self { bytes: COUNTED_MAX_BYTES, elements: Some(elements.max(1)) },
            Err(_) => Self { bytes: 2048 << setting.unsigned_abs().min(5), elements: None },
        }
    }

    /// Whether it allows `len` elements of `size` bytes in all.
    #[inline]
    pub fn allows(self, size: usize, len: usize) -> bool {
        size <= self.bytes as usize - FRAME_BYTES
            && self.elements.is_none_or(|elements| len <= elements as usize)
    }

    /// How much a chunk of `size` bytes could yet grow by.
    pub fn room_beside(self, size: usize) -> usize {
        (self.bytes as usize).saturating_sub(size)
    }

    /// Half of what the setting names.
    #[inline]
    pub fn halved(self) -> Self {
        match self.elements {
            Some(elements) => Self { elements: Some(elements / 2), ..self },
            None => Self { bytes: self.bytes / 2, ..self },
        }
    }
}
