//! Coroutines that stay within their script's limits.
//!
//! Left alone, each would start with no hook and with a native stack depth of zero. Here it takes
//! both over from whoever resumes it, and hands the hook back.

use rilua::stdlib::coroutine;
use rilua::vm::state::MAXCCALLS;
use rilua::{RustFn, ThreadStatus, Val, runtime_error};

use super::base;
use crate::scripting::values::{self, Returned, State, argument};

/// A resume takes about as much native stack as this many nested calls.
const DEPTH_PER_RESUME: u16 = 2;

pub const FUNCTIONS: &[(&str, RustFn)] = &[("resume", resume), ("wrap", wrap)];

fn resume(state: &mut State) -> Returned {
    let Val::Thread(id) = argument(state, 1) else { return coroutine::co_resume(state) };
    let can_run = |status| matches!(status, ThreadStatus::Initial | ThreadStatus::Suspended);
    let Some(thread) = state.gc.threads.get_mut(id).filter(|thread| can_run(thread.status)) else {
        return coroutine::co_resume(state);
    };
    if state.call_depth + DEPTH_PER_RESUME >= MAXCCALLS {
        return Err(runtime_error("C stack overflow"));
    }
    (thread.hook, thread.call_depth) = (state.hook.clone(), state.call_depth + DEPTH_PER_RESUME);
    let stack_bytes = size_of_val(&*thread.stack);
    let returned = coroutine::co_resume(state)?;
    if let Some(thread) = state.gc.threads.get(id) {
        state.hook = thread.hook.clone();
        state.gc.gc_state.track_alloc(size_of_val(&*thread.stack).saturating_sub(stack_bytes));
    }
    base::after_catching(state, returned)
}

fn wrap(state: &mut State) -> Returned {
    coroutine::co_create(state)?;
    let thread = state.pop();
    let function = values::closure(state, resume_wrapped, &[thread]);
    values::give(state, function)
}

fn resume_wrapped(state: &mut State) -> Returned {
    state.push(values::upvalue(state));
    state.stack[state.base..state.top].rotate_right(1);
    let returned = resume(state)?;
    match argument(state, 1) {
        Val::Bool(true) => Ok(returned - 1),
        _ => Err(base::throw_from(state, argument(state, 2), 1)),
    }
}
