//! The hook that interrupts a running script, to check its limits and give the host a turn.

use rilua::vm::state::MASK_COUNT;
use rilua::{LuaResult, runtime_error};

use crate::scripting::values::{self, Returned, State};
use crate::scripting::{api, loan, memory};

/// Some microseconds' worth. Most scripts end sooner, and so never read a clock.
const INSTRUCTIONS_PER_CHECK: i32 = 1000;
/// Lua bounds the number of frames, but not how many values each of them passes on.
const MAX_STACK_SLOTS: usize = 1 << 23;

pub fn install(state: &mut State) {
    state.hook.hook_func = values::closure(state, check, &[]);
    state.hook.hook_mask = MASK_COUNT;
}

pub fn arm(state: &mut State) {
    check_every(state, INSTRUCTIONS_PER_CHECK);
}

fn check_every(state: &mut State, instructions: i32) {
    (state.hook.base_hook_count, state.hook.hook_count) = (instructions, instructions);
}

/// For a native function that may take long.
pub fn check_time(state: &mut State) -> LuaResult<()> {
    loan::borrow(state, |state, run| {
        run.host.keep_running().map_err(|reason| {
            // Whatever catches this error gets it again at its next instruction.
            check_every(state, 1);
            api::throw(state, reason)
        })
    })
}

fn check(state: &mut State) -> Returned {
    check_time(state)?;
    let waiting: usize = state.saved_threads.iter().map(|thread| thread.top).sum();
    if state.top + waiting > MAX_STACK_SLOTS {
        return Err(runtime_error("stack overflow"));
    }
    memory::reserve(state, 0).map(|()| 0)
}
