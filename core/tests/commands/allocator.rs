//! A host's allocator that only counts what it is asked to do. Each test thread has its own counts.

use std::cell::Cell;

use ruddle_core::{Allocator, Engine, ProcessFacts, Purge};

thread_local! {
    pub static RESIDENT_BYTES: Cell<u64> = const { Cell::new(32 << 20) };
    /// Of any extent, and then only of those that give back everything.
    pub static PURGES: Cell<u64> = const { Cell::new(0) };
    pub static FULL_PURGES: Cell<u64> = const { Cell::new(0) };
    pub static IS_PURGING: Cell<bool> = const { Cell::new(false) };
    pub static STEPS_ON_NEW_PAGES: Cell<u64> = const { Cell::new(0) };
}

fn purge(extent: Purge) {
    PURGES.set(PURGES.get() + 1);
    FULL_PURGES.set(FULL_PURGES.get() + u64::from(extent == Purge::Everything));
}

pub fn install(engine: &mut Engine, is_page_sparse: fn(usize) -> bool) {
    let host = engine.host_info_mut();
    host.allocator = Some(Allocator {
        name: String::new,
        purge,
        begin_purge: purge,
        is_purging: || IS_PURGING.get(),
        is_page_sparse,
        on_new_pages: |step| {
            STEPS_ON_NEW_PAGES.set(STEPS_ON_NEW_PAGES.get() + 1);
            step();
        },
        statistics: String::new,
    });
    host.facts = Some(|| {
        let mut facts = ProcessFacts::default();
        facts.resident_bytes = Some(RESIDENT_BYTES.get());
        facts
    });
}
