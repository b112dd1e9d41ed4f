//! An allocator that has the module's memory grow in few steps.
//!
//! The standard one asks for 64 KB at a time, and V8 may collect all garbage at each step. So once it
//! has had to ask, it is made to take more, which it keeps. Pages cost nothing until they are touched.

#![allow(unsafe_code, reason = "an allocator is an unsafe trait")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::room::claimed_bytes;

/// Below this, a database is best left small, since a program may have many.
const SMALL_BYTES: u64 = 2 << 20;
const MAX_STEP_BYTES: u64 = 256 << 20;

struct Eager {
    known_bytes: AtomicU64,
}

#[global_allocator]
static ALLOCATOR: Eager = Eager { known_bytes: AtomicU64::new(0) };

impl Eager {
    #[inline(always)]
    fn after(&self, block: *mut u8) -> *mut u8 {
        if claimed_bytes() != self.known_bytes.load(Relaxed) {
            self.take_more();
        }
        block
    }

    #[cold]
    fn take_more(&self) {
        let claimed = claimed_bytes();
        if claimed > SMALL_BYTES
            && let Ok(step) = Layout::array::<u8>(claimed.min(MAX_STEP_BYTES) as usize)
        {
            // SAFETY: the size is not zero, and the block is freed with the layout that it was given.
            unsafe {
                let block = black_box(System.alloc(step));
                if !block.is_null() {
                    System.dealloc(block, step);
                }
            }
        }
        self.known_bytes.store(claimed_bytes(), Relaxed);
    }
}

// SAFETY: each block is `System`'s, and goes back to it.
unsafe impl GlobalAlloc for Eager {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller makes the same promises.
        self.after(unsafe { System.alloc(layout) })
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as in `alloc`.
        unsafe { System.dealloc(block, layout) }
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as in `alloc`.
        self.after(unsafe { System.realloc(block, layout, size) })
    }
}
