//! Running Lua: EVAL and SCRIPT, FCALL and FUNCTION.
//!
//! A script is one command of its caller's. What it calls runs on a client of its own, straight
//! through [`Engine::run`], so nothing that follows an outermost command happens in between: the
//! effects are one unit, blocked clients wait until the end, and the clock stands still.

mod busy;
mod call;
mod eval;
mod functions;
mod listing;

use busy::{Busy, Pump};

use crate::commands::args::is_keyword;
use crate::commands::spec::Family;
use crate::commands::{Args, Error, Outcome};
use crate::engine::{self, ClientId, Command, Demands, Engine, Part, Slot};
use crate::scripting::{Cache, Catalog, Digest, Flags, Interpreter, Kind, script_header};

pub static PART: Part = Part {
    commands: &[(Family::Scripting, eval::ROWS), (Family::Scripting, functions::ROWS)],
    state: Some(|_| Box::new(Scripts::default())),
    report: |engine, section, add| {
        let Scripts { cache, catalog, .. } = &engine.parts[SCRIPTS];
        if section == "Memory" {
            add("number_of_cached_scripts", &cache.len());
            add("number_of_functions", &catalog.function_count());
            add("number_of_libraries", &catalog.libraries().len());
        }
    },
    scripts: Some(engine::Scripts {
        declared_demands: |engine, command, args| {
            engine.declared_flags(command, args).map(demands_of)
        },
        loaded_sources: |engine| engine.parts[SCRIPTS].cache.loaded_sources(),
        library_sources: |engine| {
            engine.parts[SCRIPTS].catalog.libraries().map(|library| &*library.source).collect()
        },
        load_libraries: Engine::install_stored,
    }),
    ..Part::NONE
};

const SCRIPTS: Slot<Scripts> = Slot::NEW;

#[derive(Default)]
struct Scripts {
    /// By [`Kind`]. Each is made when first needed, and is taken out while it runs.
    interpreters: [Option<Box<Interpreter>>; 2],
    cache: Cache,
    catalog: Catalog,
    /// The client that runs the commands of scripts.
    client: Option<ClientId>,
    /// Set while other clients have a turn in the middle of a script.
    busy: Option<Box<Busy>>,
    clock: Option<fn() -> u64>,
    pump: Option<Pump>,
}

/// The memory of each interpreter, by [`Kind`].
pub fn heap_bytes(engine: &Engine) -> [usize; 2] {
    engine.parts[SCRIPTS]
        .interpreters
        .each_ref()
        .map(|lua| lua.as_ref().map_or(0, |lua| lua.heap_bytes()))
}

/// A script that declares nothing is asked about each command that it calls instead.
fn demands_of(flags: Flags) -> Demands {
    let mut demands = Demands::DATA;
    demands.set(Demands::OF_ANY_WRITE, !flags.forbid_writes());
    demands.set(Demands::GROWS, !flags.allow_oom());
    demands.set(Demands::FRESH_DATA, !flags.allow_stale_data());
    demands
}

impl Engine {
    /// Supplies a monotonic clock in nanoseconds, without which a script may run for ever. Only a
    /// script that runs for some microseconds reads it.
    ///
    /// A script that passes `busy-reply-threshold` ends with an error, unless there is a
    /// [pump](Self::set_script_pump).
    pub fn set_script_clock(&mut self, clock: fn() -> u64) {
        self.parts[SCRIPTS].clock = Some(clock);
    }

    /// Lets a script run past `busy-reply-threshold`. From then on `pump` is called about once a
    /// millisecond, with the script's client, so that others can be told BUSY and can end it.
    ///
    /// The pump may connect, serve and disconnect other clients, and poll for events. It must not
    /// wait, set the time, run timers or storage, or pass the script's client to any method.
    pub fn set_script_pump(&mut self, pump: impl FnMut(&mut Self, ClientId) + Send + 'static) {
        self.parts[SCRIPTS].pump = Some(Box::new(pump));
    }

    /// What the script or function that a request would run declares, if that can be told yet.
    fn declared_flags(&self, command: &Command, args: Args) -> Option<Flags> {
        match command.name() {
            "eval" | "eval_ro" => script_header(args[1]).ok()?.0,
            "evalsha" | "evalsha_ro" => {
                self.parts[SCRIPTS].cache.peek(&Digest::parse(args[1])?)?.flags
            }
            "fcall" | "fcall_ro" => Some(self.parts[SCRIPTS].catalog.function(args[1])?.flags),
            _ => None,
        }
    }

    #[inline]
    fn with_interpreter<T>(
        &mut self,
        kind: Kind,
        work: impl FnOnce(&mut Self, &mut Interpreter) -> T,
    ) -> T {
        let existing = self.parts[SCRIPTS].interpreters[kind as usize].take();
        let mut interpreter = existing.unwrap_or_else(|| Interpreter::new(kind, self.rng.u32(..)));
        interpreter.set_memory_limit(self.config.lua_memory_limit);
        let result = work(self, &mut interpreter);
        self.parts[SCRIPTS].interpreters[kind as usize] = Some(interpreter);
        result
    }
}

/// Splits what follows `numkeys` into keys and other arguments.
fn split_keys(key_count: i64, words: Args<'_>) -> Outcome<(Args<'_>, Args<'_>)> {
    if key_count < 0 {
        return Err(Error::fixed("ERR Number of keys can't be negative"));
    }
    let parts = usize::try_from(key_count).ok().and_then(|count| words.split_at_checked(count));
    parts.ok_or(Error::fixed("ERR Number of keys can't be greater than number of args"))
}

fn is_flush_mode(word: &[u8]) -> bool {
    is_keyword(word, "SYNC") || is_keyword(word, "ASYNC")
}
