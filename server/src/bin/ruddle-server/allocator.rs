//! The program's global allocator, and what the engine may ask of it.

#![allow(unsafe_code, reason = "an allocator has no safe interface")]

use std::alloc::{GlobalAlloc, Layout};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{ptr, thread};

use mimalloc::{MiMalloc, sys};
use ruddle_server::{Allocator, Purge};

/// mimalloc, which `.cargo/config.toml` builds to align blocks to 8 bytes only. Its crate takes an
/// alignment of 16 for granted, so here that one is asked for outright.
struct WordAligned;

#[global_allocator]
static ALLOCATOR: WordAligned = WordAligned;

const ASSUMED_ALIGN: usize = 16;

/// Blocks of such a size are aligned as they come, so none is set aside larger to be trimmed.
#[inline(always)]
fn padded(size: usize) -> usize {
    size.next_multiple_of(ASSUMED_ALIGN)
}

// SAFETY: each block has the size and alignment asked for, and `mi_free` takes any block.
unsafe impl GlobalAlloc for WordAligned {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract is passed on.
        unsafe {
            match layout.align() {
                ASSUMED_ALIGN => {
                    sys::mi_malloc_aligned(padded(layout.size()), ASSUMED_ALIGN).cast()
                }
                _ => MiMalloc.alloc(layout),
            }
        }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract is passed on.
        unsafe {
            match layout.align() {
                ASSUMED_ALIGN => {
                    sys::mi_zalloc_aligned(padded(layout.size()), ASSUMED_ALIGN).cast()
                }
                _ => MiMalloc.alloc_zeroed(layout),
            }
        }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // SAFETY: the caller's contract is passed on.
        unsafe {
            let resized: *mut u8 = match layout.align() {
                ASSUMED_ALIGN => {
                    sys::mi_realloc_aligned(block.cast(), padded(new_size), ASSUMED_ALIGN).cast()
                }
                _ => MiMalloc.realloc(block, layout, new_size),
            };
            if !resized.is_null() {
                return resized;
            }
            // mimalloc refuses to resize a block of another heap, such as `APART`.
            let moved = self.alloc(Layout::from_size_align_unchecked(new_size, layout.align()));
            if !moved.is_null() {
                ptr::copy_nonoverlapping(block, moved, layout.size().min(new_size));
                self.dealloc(block, layout);
            }
            moved
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's contract is passed on.
        unsafe {
            match layout.align() {
                ASSUMED_ALIGN => sys::mi_free(block.cast()),
                _ => MiMalloc.dealloc(block, layout),
            }
        }
    }
}

/// A page that is fuller than this is left alone.
const SPARSE_PERCENT: usize = 90;

thread_local! {
    /// A second heap, which lives as long as the program. Null if there was no memory for it.
    static APART: *mut sys::mi_theap_t = {
        // SAFETY: the heap is checked, and never deleted.
        unsafe {
            let heap = sys::mi_heap_new();
            if heap.is_null() { ptr::null_mut() } else { sys::mi_heap_get_theap(heap) }
        }
    };
}

fn on_new_pages(run: &mut dyn FnMut()) {
    let apart = APART.with(|apart| *apart);
    if apart.is_null() {
        return run();
    }
    // SAFETY: the heap is this thread's, and a block of any heap can be freed at any time.
    let usual = unsafe { sys::mi_theap_set_default(apart) };
    run();
    // SAFETY: it was this thread's heap a moment ago.
    unsafe { sys::mi_theap_set_default(usual) };
}

fn is_page_sparse(address: usize) -> bool {
    let block = ptr::without_provenance_mut(address);
    // SAFETY: only the page's counts are read. The engine asks about its own blocks, from the one
    // thread that allocates them.
    unsafe { sys::mi_unsafe_heap_page_is_under_utilized(ptr::null_mut(), block, SPARSE_PERCENT) }
}

static IS_PURGING: AtomicBool = AtomicBool::new(false);

/// Hands this thread's empty pages to the arenas, which all threads share.
fn release_empty_pages() {
    on_new_pages(&mut || mimalloc::collect(false));
    mimalloc::collect(false);
}

fn purge_arenas(extent: Purge) {
    // mimalloc would skip a purge that overlaps another.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    let usual_kb = mimalloc::option_get(sys::mi_option_arena_purge_min_size);
    if extent == Purge::Everything {
        mimalloc::option_set(sys::mi_option_arena_purge_min_size, 1);
    }
    mimalloc::collect(true);
    mimalloc::option_set(sys::mi_option_arena_purge_min_size, usual_kb);
}

fn begin_purge(extent: Purge) {
    release_empty_pages();
    IS_PURGING.store(true, Ordering::Release);
    let work = move || {
        purge_arenas(extent);
        IS_PURGING.store(false, Ordering::Release);
    };
    if thread::Builder::new().name("ruddle-purge".into()).spawn(work).is_err() {
        work();
    }
}

pub const MIMALLOC: Allocator = Allocator {
    name: || {
        let version = mimalloc::version();
        format!("mimalloc-{}.{}.{}", version / 10_000, version / 100 % 100, version % 100)
    },
    purge: |extent| {
        release_empty_pages();
        purge_arenas(extent);
    },
    begin_purge,
    is_purging: || IS_PURGING.load(Ordering::Acquire),
    is_page_sparse,
    on_new_pages,
    statistics: || mimalloc::stats_json().map_or_else(String::new, |json| json.as_str().into()),
};

#[cfg(test)]
mod tests {
    use std::alloc::{Layout, alloc, alloc_zeroed, dealloc, realloc};
    use std::hint::black_box;

    #[test]
    fn a_block_can_grow_outside_the_heap_that_it_came_from() {
        let (mut usual, mut apart) = (vec![1u8; 64], Vec::new());
        super::on_new_pages(&mut || {
            apart = vec![2u8; 64];
            usual.resize(5_000, 1);
        });
        apart.resize(5_000, 2);
        assert!(black_box(usual) == [1; 5_000] && black_box(apart) == [2; 5_000]);
    }

    #[test]
    fn blocks_of_every_size_are_aligned_as_asked() {
        for size in (1..200).chain([1_000, 1_030, 5_000, 70_000]) {
            let [layout, larger] =
                [size, 2 * size + 8].map(|size| Layout::from_size_align(size, 16).unwrap());
            // SAFETY: the layouts are not empty, and each block is freed once with its own.
            unsafe {
                for block in [alloc, alloc, alloc_zeroed, alloc_zeroed].map(|make| make(layout)) {
                    assert_eq!(black_box(block).addr() % 16, 0, "{size} bytes");
                    let block = realloc(block, layout, larger.size());
                    assert_eq!(black_box(block).addr() % 16, 0, "grown from {size} bytes");
                    dealloc(block, larger);
                }
            }
        }
    }
}
