//! One Lua state: compiling code, running it, and putting its errors in Redis's words.

use rilua::vm::callinfo::CallInfo;
use rilua::{Lua, LuaApi, LuaApiMut, LuaError, LuaResult, Val};

use super::catalog::{Function, Library};
use super::loan::{self, Run};
use super::sandbox::{self, readonly, watchdog};
use super::values::{self, Slot, State, TableRef};
use super::{Host, api, compiler, memory, replies};
use crate::commands::{Args, Error, Outcome};

/// A run that leaves the heap this much more than twice as large has its garbage freed at once.
const MAX_IDLE_GROWTH_BYTES: usize = 1 << 20;
const MAX_IDLE_STACK_SLOTS: usize = 1024;

/// Scripts and functions have an interpreter each.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Script,
    Function,
}

/// A function that its interpreter keeps until [`Interpreter::release`].
#[derive(Clone, Copy)]
pub struct Callable(Val);

impl Callable {
    pub(super) fn anchor(state: &mut State, function: Val) -> Self {
        values::set_anchored(state, function, true);
        Self(function)
    }
}

#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub code: Callable,
    /// What error messages call it.
    pub name: &'a [u8],
    pub keys: Args<'a>,
    pub arguments: Args<'a>,
}

/// An error reply.
pub struct Failure {
    pub text: Vec<u8>,
    /// It came from a command, so INFO has counted it.
    pub is_counted: bool,
}

pub struct Interpreter {
    lua: Lua,
    kind: Kind,
    /// What lies behind the read-only `_G`.
    globals: TableRef,
    /// What lies there instead while a library is loaded.
    loading_globals: TableRef,
    /// The strings `KEYS` and `ARGV`.
    input_names: [Val; 2],
}

impl Interpreter {
    /// `seed` starts `math.random`.
    pub fn new(kind: Kind, seed: u32) -> Box<Self> {
        let mut lua = Lua::new_empty();
        let state = lua.state_mut();
        // With an array part, the slots are found without hashing.
        state.registry = values::new_table(state, Slot::Anchors as usize, 0);
        let anchors = values::new_table(state, 0, 0);
        Slot::Anchors.set(state, Val::Table(anchors));
        memory::set_limit(state, usize::MAX);

        let (globals, loading_globals) = (state.global, values::new_table(state, 0, 0));
        let input_names = ["KEYS", "ARGV"].map(|name| values::string(state, name));
        for value in [globals, loading_globals].map(Val::Table).into_iter().chain(input_names) {
            values::set_anchored(state, value, true);
        }
        sandbox::open(state, seed).expect("the libraries fit in an empty state");
        let api = match kind {
            Kind::Script => api::for_scripts(state),
            Kind::Function => api::for_functions(state),
        };
        let loading_api = api::for_loading(state);
        readonly::forbid_unknown_names(state, loading_api);
        for (table, api) in [(globals, api), (loading_globals, loading_api)] {
            let api = Val::Table(readonly::view(state, api));
            values::set_field(state, table, "redis", api);
            values::set_field(state, table, "server", api);
            readonly::forbid_unknown_names(state, table);
        }
        readonly::seal_globals(state);
        memory::install(state).expect("an empty stack has room for the collector");
        Box::new(Self { lua, kind, globals, loading_globals, input_names })
    }

    pub fn heap_bytes(&self) -> usize {
        memory::used(self.lua.state())
    }

    pub fn set_memory_limit(&mut self, bytes: usize) {
        memory::set_limit(self.lua.state_mut(), bytes);
    }

    pub fn compile(&mut self, code: &[u8]) -> Outcome<Callable> {
        let (name, complaint) = match self.kind {
            Kind::Script => ("@user_script", "ERR Error compiling script (new function): "),
            Kind::Function => ("@user_function", "ERR Error compiling function: "),
        };
        let state = self.lua.state_mut();
        match compiler::compile(state, code, name) {
            Ok(function) => Ok(Callable::anchor(state, function)),
            Err(error) => Err(Error::quoting(complaint, &compiler::message(&error), "")),
        }
    }

    pub fn release(&mut self, code: Callable) {
        values::set_anchored(self.lua.state_mut(), code.0, false);
    }

    pub fn unload(&mut self, library: Library) {
        library.functions.iter().for_each(|function| self.release(function.code));
    }

    /// Runs the code of a library, and returns the functions that it registers.
    pub fn load(&mut self, host: &mut dyn Host, code: &[u8]) -> Outcome<Vec<Function>> {
        let chunk = self.compile(code)?;
        let state = self.lua.state_mut();
        let used_before = memory::used(state);
        let mut run = Run { registered: Some(Vec::new()), ..Run::new(host) };
        readonly::show(state, state.global, self.loading_globals);
        let outcome = enter(state, &mut run, chunk, &[]).map_err(|error| describe(state, &error));
        readonly::show(state, state.global, self.globals);
        tidy(state, used_before);
        self.release(chunk);

        let functions = run.registered.unwrap_or_default();
        match outcome {
            Ok(_) if functions.is_empty() => Err(Error::fixed("ERR No functions registered")),
            Ok(_) => Ok(functions),
            Err(failure) => {
                functions.iter().for_each(|function| self.release(function.code));
                Err(Error::quoting("ERR Error registering functions: ", &failure.text, ""))
            }
        }
    }

    /// Writes the result to the host, unless it is an error.
    pub fn run(&mut self, host: &mut dyn Host, job: Job) -> Result<(), Failure> {
        let state = self.lua.state_mut();
        let used_before = memory::used(state);
        let inputs = [job.keys, job.arguments].map(|words| list(state, words));
        let set_inputs = |state: &mut State, inputs: [Val; 2]| {
            for (name, input) in self.input_names.into_iter().zip(inputs) {
                values::set(state, self.globals, name, input);
            }
        };
        let mut run = Run::new(host);
        let result = match self.kind {
            Kind::Function => enter(state, &mut run, job.code, &inputs),
            Kind::Script => {
                set_inputs(state, inputs);
                let result = enter(state, &mut run, job.code, &[]);
                set_inputs(state, [Val::Bool(false); 2]);
                result
            }
        };
        let outcome = match result {
            Ok(value) => answer(state, &mut run, value),
            Err(error) => Err(locate(state, &error, job.name)),
        };
        tidy(state, used_before);
        outcome
    }
}

fn list(state: &mut State, words: Args) -> Val {
    let table = values::new_table(state, words.len(), 0);
    for (index, word) in words.iter().enumerate() {
        let word = values::string(state, word);
        values::set(state, table, Val::Num((index + 1) as f64), word);
    }
    Val::Table(table)
}

/// After an error the frames stay as they were, until [`tidy`].
fn enter(state: &mut State, run: &mut Run, code: Callable, inputs: &[Val]) -> LuaResult<Val> {
    watchdog::arm(state);
    loan::lend(state, run, |state| values::call(state, code.0, inputs))
}

fn answer(state: &mut State, run: &mut Run, value: Val) -> Result<(), Failure> {
    if let Val::Table(table) = value
        && let Some(failure) = replies::as_failure(state, table)
    {
        return Err(failure);
    }
    replies::write(state, value, run.protocol, run.host.reply()).map_err(|_| Failure {
        text: b"ERR the script's reply is larger than lua-memory-limit".to_vec(),
        is_counted: false,
    })
}

fn describe(state: &mut State, error: &LuaError) -> Failure {
    let message = match state.error_object {
        Some(Val::Table(table)) => match replies::as_failure(state, table) {
            Some(failure) => return failure,
            None => b"unknown error".to_vec(),
        },
        Some(value) => values::text(state, value).map_or(value.to_string().into(), Into::into),
        None => compiler::message(error),
    };
    Failure { text: Error::quoting("ERR ", &message, "").text().to_vec(), is_counted: false }
}

/// Describes an error, and adds the innermost place in Lua code that it passed.
#[cold]
fn locate(state: &mut State, error: &LuaError, name: &[u8]) -> Failure {
    let mut failure = describe(state, error);
    if let Some((chunk, line)) = (1..=state.ci).rev().find_map(|at| values::position(state, at)) {
        // Not every instruction notes its place in the frame before it fails, but its message does.
        let message = error.to_string();
        let stated = message.strip_prefix(chunk.trim_start_matches('@'));
        let line = stated.and_then(|rest| rest.split(':').nth(1)?.parse().ok()).unwrap_or(line);
        let place = format!(", on {chunk}:{line}.");
        failure.text.extend([b" script: ", name, place.as_bytes()].concat());
    }
    failure
}

/// Empties the stack, and frees garbage if it is time to.
fn tidy(state: &mut State, used_before: usize) {
    state.close_upvalues(0);
    let CallInfo { base, .. } = state.call_stack[0];
    (state.ci, state.base, state.top) = (0, base, base);
    (state.ci_overflow, state.error_object) = (false, None);
    state.stack[0] = Val::Nil;
    if state.stack.len() > MAX_IDLE_STACK_SLOTS {
        state.stack = vec![Val::Nil; MAX_IDLE_STACK_SLOTS];
        state.call_stack.truncate(1);
        state.call_stack.shrink_to_fit();
    }
    let has_grown = memory::used(state) / 2 > used_before + MAX_IDLE_GROWTH_BYTES / 2;
    let collect = if has_grown { memory::collect } else { |state: &mut State| state.gc_check() };
    // If what stays is over the limit, it is the next run that fails.
    memory::recover(state).and_then(|()| collect(state)).ok();
}
