//! Keeping clear of the end of the module's memory, where an allocation that fails is a crash.
//!
//! `maxmemory` does most of that, but it counts neither the allocator's overhead nor the holes
//! between blocks. So near the end the allocator itself is asked, by trying.

use std::hint::black_box;

use wasm_bindgen::prelude::*;

use crate::Host;

const ADDRESS_SPACE: u64 = 4 << 30;
/// What is kept free for the log, replies and the longest string.
pub const HEADROOM: usize = 576 << 20;
/// A word may be in the data, in the effects, and twice on its way to the log.
const COPIES_OF_A_REQUEST: usize = 4;

#[inline(always)]
pub fn claimed_bytes() -> u64 {
    #[cfg(target_arch = "wasm32")]
    return (std::arch::wasm32::memory_size::<0>() as u64) << 16;
    #[cfg(not(target_arch = "wasm32"))]
    0
}

/// Whether so many blocks of this size could be allocated now. Trying touches no page.
fn has_room(blocks: usize, bytes: usize) -> bool {
    let allocate = |_| {
        let mut block = Vec::<u8>::new();
        block.try_reserve_exact(bytes).ok().map(|()| black_box(block))
    };
    claimed_bytes() + (blocks as u64 + 1) * bytes as u64 <= ADDRESS_SPACE
        || (0..blocks).map(allocate).collect::<Option<Vec<_>>>().is_some()
}

/// The most data, up to `wanted`, that can be taken in at once.
pub fn for_data(mut wanted: usize) -> usize {
    while !has_room(COPIES_OF_A_REQUEST - 1, wanted) {
        wanted /= 2;
    }
    wanted
}

/// A script that has begun to write is not held to `maxmemory`.
pub fn for_script(effects_bytes: usize) -> bool {
    // Their buffer doubles, and no block can have 2 GB.
    effects_bytes < 512 << 20 && has_room(COPIES_OF_A_REQUEST, effects_bytes.max(HEADROOM / 8))
}

#[wasm_bindgen]
impl Host {
    #[wasm_bindgen(js_name = hasRoomForRequest)]
    pub fn has_room_for_request(&self, length: usize) -> bool {
        has_room(COPIES_OF_A_REQUEST, length)
    }

    /// Lowers `maxmemory` if the headroom is gone, and then returns a warning.
    ///
    /// It does so again only when half as much is gone too, so deleting keys does make room.
    #[wasm_bindgen(js_name = keepHeadroom)]
    pub fn keep_headroom(&mut self) -> Option<String> {
        // The buffer of a large request is soon freed.
        let is_free = |bytes: usize| has_room(8, bytes.saturating_sub(self.buffer.len()) / 8);
        if is_free(HEADROOM) {
            self.headroom = HEADROOM;
        }
        if is_free(self.headroom) {
            return None;
        }
        self.headroom /= 2;
        let limit = self.engine.cap_memory_at_present_use();
        Some(format!("WebAssembly's memory is running out, so maxmemory is now {limit}"))
    }
}
