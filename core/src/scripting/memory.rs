//! Garbage collection, and the limit on an interpreter's memory.
//!
//! Two things in rilua's collector are worked around. Between the steps of a cycle it can hand out
//! a string that it is about to free, so here a cycle always runs whole. And after a cycle it
//! counts objects but not their contents. So a sentinel, which is garbage in every cycle and is
//! revived by its finalizer, measures the heap: what rilua leaves uncounted comes off its limit.

use rilua::vm::gc::collector::GcPhase;
use rilua::vm::value::Userdata;
use rilua::{LuaError, LuaResult, ProtoRef, Val};

use super::values::{self, Returned, Slot, State};

/// The least that is allocated between two cycles.
const MIN_HEADROOM_BYTES: usize = 32 * 1024;
/// A sweep visits every slot that was ever used, so each buys this much more time between cycles.
const HEADROOM_BYTES_PER_SLOT: usize = 16;
/// An instruction and its line number.
const INSTRUCTION_BYTES: usize = 8;
const UNLIMITED_WORK: i64 = i64::MAX / 2;

pub fn install(state: &mut State) -> LuaResult<()> {
    (state.gc.gc_state.gc_stepmul, state.gc.gc_state.gc_pause) = (0, 100);
    plant_sentinel(state);
    collect(state)
}

fn plant_sentinel(state: &mut State) {
    let finalizer = values::closure(state, after_cycle, &[]);
    let metatable = values::tagged(state, "__gc", finalizer);
    state.gc.alloc_userdata(Userdata::with_metatable(Box::new(()), metatable));
}

fn stored(state: &State, slot: Slot) -> usize {
    slot.get(state).as_number().map_or(0, |bytes| bytes as usize)
}

pub fn limit(state: &State) -> usize {
    stored(state, Slot::MemoryLimit)
}

pub fn set_limit(state: &mut State, bytes: usize) {
    Slot::MemoryLimit.set(state, Val::Num(bytes as f64));
    state.gc.set_alloc_limit(bytes.saturating_sub(stored(state, Slot::UncountedBytes)));
}

/// Garbage included.
pub fn used(state: &State) -> usize {
    state.gc.total_alloc() + stored(state, Slot::UncountedBytes)
}

pub fn collect(state: &mut State) -> LuaResult<()> {
    state.gc_step(UNLIMITED_WORK).map(drop)
}

/// Checks that `bytes` more would fit. It may collect, so values in use must be on the stack.
#[inline]
pub fn reserve(state: &mut State, bytes: usize) -> LuaResult<()> {
    let needed = |state: &State| state.gc.total_alloc().saturating_add(bytes);
    if needed(state) > state.gc.gc_state.gc_threshold.min(state.gc.gc_state.alloc_limit) {
        collect(state)?;
    }
    if needed(state) > state.gc.gc_state.alloc_limit { Err(LuaError::Memory) } else { Ok(()) }
}

/// Counts memory that rilua does not see being allocated.
pub fn charge(state: &mut State, bytes: usize) -> LuaResult<()> {
    state.gc.gc_state.track_alloc(bytes);
    reserve(state, 0)
}

/// Counts `bytes` of a native function's own against the limit, while it calls into Lua.
pub fn holding<T>(
    state: &mut State,
    bytes: usize,
    work: impl FnOnce(&mut State) -> LuaResult<T>,
) -> LuaResult<T> {
    let whole = limit(state);
    set_limit(state, whole.checked_sub(bytes).ok_or(LuaError::Memory)?);
    let result = work(state);
    set_limit(state, whole);
    result
}

/// Must follow each caught error, which may be that the stack had no room for the finalizer.
pub fn recover(state: &mut State) -> LuaResult<()> {
    if state.gc.gc_state.phase == GcPhase::Pause {
        return Ok(());
    }
    collect(state)?;
    plant_sentinel(state);
    collect(state)
}

fn after_cycle(state: &mut State) -> Returned {
    if let Val::Userdata(sentinel) = values::argument(state, 1)
        && let Some(sentinel) = state.gc.userdata.get_mut(sentinel)
    {
        sentinel.set_finalized(false);
    }
    let (counted, uncounted, limit) = (state.gc.estimate_memory(), contents(state), limit(state));
    Slot::UncountedBytes.set(state, Val::Num(uncounted as f64));
    state.gc.gc_state.alloc_limit = limit.saturating_sub(uncounted);

    let live = counted + uncounted;
    let slots = state.gc.string_arena.capacity() as usize + state.gc.tables.capacity() as usize;
    let headroom = live.max(slots * HEADROOM_BYTES_PER_SLOT).min(limit.saturating_sub(live) / 2);
    // This is what rilua makes its next threshold of.
    state.gc.gc_state.estimate = counted + headroom.max(MIN_HEADROOM_BYTES);
    // rilua multiplies this by 100, which may not fit in 32 bits, and then counts it afresh.
    state.gc.gc_state.total_bytes = 0;
    // A few instructions that allocate much can take long, so the time is due for a look too.
    state.hook.hook_count = 1;
    Ok(0)
}

fn contents(state: &State) -> usize {
    let gc = &state.gc;
    let strings = gc.string_arena.iter().map(|(_, string, _)| string.len());
    let tables = gc.tables.iter().map(|(_, table, _)| table.estimated_memory());
    let stacks = gc.threads.iter().map(|(_, thread, _)| size_of_val(&*thread.stack));
    let code = gc.closures.iter().filter_map(|(_, closure, _)| closure.as_lua());
    strings.chain(tables).chain(stacks).chain(code.map(|code| code_share(&code.proto))).sum()
}

/// The size of a function's code, split among those that share it.
fn code_share(code: &ProtoRef) -> usize {
    let nested: usize = code.protos.iter().map(code_share).sum();
    (code.code.len() * INSTRUCTION_BYTES + code.source.len() + nested)
        / ProtoRef::strong_count(code)
}
