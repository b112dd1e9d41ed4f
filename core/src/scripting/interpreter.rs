//! One Lua state: compiling code, running it, and putting its errors in Redis's words.

use ruddle_lua::{Cutoff, Lua, Place, TableRef, Value, until_zero};

use super::catalog::{Function, Library};
use super::replies::{self, Tags};
use super::run::Run;
use super::{Host, globals};
use crate::commands::{Args, Error, Outcome};

const OUT_OF_MEMORY: &str = "not enough memory";

/// Scripts and functions have an interpreter each.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Script,
    Function,
}

/// A function that its interpreter keeps until [`Interpreter::release`].
#[derive(Clone, Copy)]
pub struct Callable(Value);

impl Callable {
    pub(super) fn anchor(lua: &mut Lua, function: Value) -> Self {
        lua.anchor(function);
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
    /// The run was ended by the limit on its memory or on its reply, or by [`Host::keep_running`].
    pub is_cut_off: bool,
}

impl Failure {
    fn new(code: &str, message: &[u8], is_cut_off: bool) -> Self {
        let text = Error::quoting(code, until_zero(message), "").text().to_vec();
        Self { text, is_counted: false, is_cut_off }
    }
}

pub struct Interpreter {
    lua: Lua,
    kind: Kind,
    tags: Tags,
    digits: Vec<u8>,
    /// What a library sees in place of the globals while it is loaded.
    loading_globals: TableRef,
    /// The numbers of `KEYS` and `ARGV`, which only scripts have.
    inputs: Option<[usize; 2]>,
}

impl Interpreter {
    /// `seed` starts `math.random`.
    pub fn new(kind: Kind, seed: u32) -> Box<Self> {
        let mut lua = Lua::new();
        lua.seed_random(seed);
        let (tags, loading_globals) = (Tags::new(&mut lua), globals::for_loading(&mut lua));
        globals::complete(&mut lua, kind, &tags);
        // The code of a library sees two sets of globals in its time, so none can be fixed.
        let inputs = (kind == Kind::Script).then(|| {
            lua.fix_globals();
            ["KEYS", "ARGV"].map(|name| lua.add_input(name))
        });
        lua.end_call();
        Box::new(Self { lua, kind, tags, digits: Vec::new(), loading_globals, inputs })
    }

    pub fn heap_bytes(&self) -> usize {
        self.lua.memory_used()
    }

    pub fn set_memory_limit(&mut self, bytes: usize) {
        self.lua.set_memory_limit(bytes);
    }

    pub fn compile(&mut self, code: &[u8]) -> Outcome<Callable> {
        let (name, complaint) = match self.kind {
            Kind::Script => ("@user_script", "ERR Error compiling script (new function): "),
            Kind::Function => ("@user_function", "ERR Error compiling function: "),
        };
        let lua = &mut self.lua;
        let outcome = match lua.compile(code, name.as_bytes()) {
            Ok(function) => Ok(Callable::anchor(lua, function)),
            Err(error) => {
                let message = lua.error_value(error).ok().and_then(|value| lua.bytes_of(value));
                Err(Error::quoting(complaint, message.unwrap_or(OUT_OF_MEMORY.as_bytes()), ""))
            }
        };
        lua.end_call();
        outcome
    }

    pub fn release(&mut self, code: Callable) {
        self.lua.release(code.0);
    }

    pub fn unload(&mut self, library: Library) {
        library.functions.iter().for_each(|function| self.release(function.code));
    }

    /// Runs the code of a library, and returns the functions that it registers.
    pub fn load(&mut self, host: &mut dyn Host, code: &[u8]) -> Outcome<Vec<Function>> {
        let chunk = self.compile(code)?;
        let (lua, globals) = (&mut self.lua, self.loading_globals);
        let mut run = Run::new(host, &self.tags, &mut self.digits);
        run.registered = Some(Vec::new());
        let globals = lua.replace_globals(globals);
        let outcome = lua.hosted_by(&mut run).call(chunk.0, &[]);
        let outcome = outcome.map_err(|error| describe(lua, run.tags, error));
        lua.replace_globals(globals);
        lua.end_call();

        let functions = run.registered.unwrap_or_default();
        self.release(chunk);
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
        let (lua, mut run) = (&mut self.lua, Run::new(host, &self.tags, &mut self.digits));
        let outcome = match enter(lua, &mut run, job, self.inputs) {
            Ok(value) => answer(lua, &mut run, value),
            Err(error) => Err(locate(lua, run.tags, error, job.name)),
        };
        lua.end_call();
        outcome
    }
}

/// After an error the frames stay as they were, until the call is ended.
fn enter(
    lua: &mut Lua,
    run: &mut Run,
    job: Job,
    inputs: Option<[usize; 2]>,
) -> ruddle_lua::Result<Value> {
    let lists = [push_list(lua, job.keys)?, push_list(lua, job.arguments)?];
    if let Some([keys, arguments]) = inputs {
        lua.set_input(keys, lists[0]);
        lua.set_input(arguments, lists[1]);
    }
    lua.hosted_by(run).call(job.code.0, if inputs.is_some() { &[] } else { &lists })
}

fn push_list(lua: &mut Lua, words: Args) -> ruddle_lua::Result<Value> {
    words.iter().try_for_each(|word| lua.push_string(word))?;
    let list = lua.pop_list(words.len())?;
    lua.push(list);
    Ok(list.into())
}

fn answer(lua: &mut Lua, run: &mut Run, value: Value) -> Result<(), Failure> {
    if let Some(table) = value.as_table()
        && lua.field(table, run.tags.err).is_string()
        && let Some(failure) = replies::as_failure(lua, run.tags, table)
    {
        return Err(failure);
    }
    let too_large =
        || Failure::new("ERR ", b"the script's reply is larger than lua-memory-limit", true);
    replies::write(lua, run.tags, value, run.protocol, run.host.reply()).ok_or_else(too_large)
}

fn describe(lua: &mut Lua, tags: &Tags, error: ruddle_lua::Error) -> Failure {
    let value = match lua.error_value(error).map_err(|error| error.cutoff()) {
        Ok(value) => value,
        Err(Some(Cutoff::Interrupted(reason))) => return Failure::new("", reason.as_bytes(), true),
        Err(_) => return Failure::new("ERR ", OUT_OF_MEMORY.as_bytes(), true),
    };
    if let Some(table) = value.as_table() {
        let unknown = || Failure::new("ERR ", b"unknown error", false);
        return replies::as_failure(lua, tags, table).unwrap_or_else(unknown);
    }
    let message = lua.plain_string(value);
    Failure::new("ERR ", lua.bytes_of(message).unwrap_or_default(), false)
}

/// Describes an error, and adds where it was raised, or from where its native function was called.
#[cold]
fn locate(lua: &mut Lua, tags: &Tags, error: ruddle_lua::Error, name: &[u8]) -> Failure {
    let mut failure = describe(lua, tags, error);
    let mut places = (0..).map_while(|level| lua.place(level)).enumerate();
    let is_told = |(level, place): &(usize, Place)| {
        matches!(place, Place::Lua { .. }) || *level == 1 && !failure.is_cut_off
    };
    let (chunk, line) = match places.find(is_told) {
        Some((_, Place::Lua { chunk_name, line })) => (chunk_name, i64::from(line)),
        Some(_) => (&b"=[C]"[..], -1),
        None => return failure,
    };
    failure
        .text
        .extend([b" script: ", name, b", on ", chunk, format!(":{line}.").as_bytes()].concat());
    failure
}
