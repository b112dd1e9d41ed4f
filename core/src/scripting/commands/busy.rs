//! Scripts that take too long.
//!
//! Past its limit a script either ends, or pauses now and then for the host's pump.

use std::mem;

use super::SCRIPTS;
use super::call::{Call, Invocation};
use crate::commands::{Error, Outcome, OwnedArgs};
use crate::engine::{ClientId, Engine};
use crate::scripting::Kind;

const PUMP_INTERVAL_MS: u64 = 1;
const LOAD_LIMIT_MS: u64 = 500;

const KILLED: &str = "ERR Script killed by user with SCRIPT KILL...";
const TIMED_OUT: &str = "ERR Script ran for longer than busy-reply-threshold";
const LOAD_TIMED_OUT: &str = "ERR FUNCTION LOAD timeout";

pub type Pump = Box<dyn FnMut(&mut Engine, ClientId) + Send>;

/// A paused script, as other clients see it.
pub struct Busy {
    pub kind: Kind,
    pub name: Box<[u8]>,
    pub request: OwnedArgs,
    pub elapsed_ms: u64,
    has_written: bool,
    is_killed: bool,
}

/// A run's account of its time.
#[derive(Default)]
pub struct Patience {
    /// When to act next, in milliseconds from the start. `None` is never.
    due_ms: Option<u64>,
    /// The first check, which comes some microseconds after the true start.
    started_ns: Option<u64>,
    /// Kept from one pause to the next.
    busy: Option<Box<Busy>>,
    ended_by: Option<&'static str>,
}

impl Patience {
    pub fn for_script(engine: &Engine, caller: ClientId) -> Self {
        let limit_ms = engine.config.busy_reply_threshold_ms;
        let due_ms = (limit_ms > 0 && !engine.is_replaying(caller)).then_some(limit_ms);
        Self { due_ms, ..Self::default() }
    }

    pub fn was_killed(&self) -> bool {
        self.ended_by == Some(KILLED)
    }

    /// What was stored has been loaded before, and must not fail because this machine is slower.
    pub fn for_loading(is_stored: bool) -> Self {
        Self { due_ms: (!is_stored).then_some(LOAD_LIMIT_MS), ..Self::default() }
    }
}

impl Busy {
    fn new(&Invocation { kind, job, request, .. }: &Invocation) -> Box<Self> {
        let (name, request) = (job.name.into(), OwnedArgs::new(request));
        Box::new(Self { kind, name, request, elapsed_ms: 0, has_written: false, is_killed: false })
    }

    pub fn refusal(&self) -> Error {
        let killer = if self.kind == Kind::Script { "SCRIPT" } else { "FUNCTION" };
        Error::new(format!(
            "BUSY Redis is busy running a script. You can only call {killer} KILL or SHUTDOWN NOSAVE."
        ))
    }
}

impl Call<'_> {
    pub(super) fn check_time(&mut self) -> Result<(), &'static str> {
        if let Patience { ended_by: None, due_ms: Some(due_ms), .. } = self.patience
            && let Some(clock) = self.engine.parts[SCRIPTS].clock
        {
            let now_ns = clock();
            let started_ns = *self.patience.started_ns.get_or_insert(now_ns);
            let elapsed_ms = now_ns.saturating_sub(started_ns) / 1_000_000;
            if elapsed_ms >= due_ms {
                self.patience.due_ms = Some(elapsed_ms + PUMP_INTERVAL_MS);
                self.patience.ended_by = self.pause(elapsed_ms).err();
            }
        }
        self.patience.ended_by.map_or(Ok(()), Err)
    }

    #[cold]
    fn pause(&mut self, elapsed_ms: u64) -> Result<(), &'static str> {
        let (engine, invocation) = (&mut *self.engine, self.invocation.ok_or(LOAD_TIMED_OUT)?);
        let mut pump = engine.parts[SCRIPTS].pump.take().ok_or(TIMED_OUT)?;
        let mut busy = self.patience.busy.take().unwrap_or_else(|| {
            let name = invocation.job.name.escape_ascii();
            log::warn!("Script {name} has run for {elapsed_ms} ms: other clients now get BUSY");
            Busy::new(invocation)
        });
        (busy.elapsed_ms, busy.has_written) = (elapsed_ms, self.has_written);
        engine.script.refusal = Some(busy.refusal());
        engine.parts[SCRIPTS].busy = Some(busy);
        engine.refresh_gates();

        // Clients that were woken before the script began go on with their pipelines after it.
        let woken = mem::take(&mut engine.blocked.woken);
        pump(engine, invocation.caller);
        engine.blocked.woken = woken;
        engine.pushes.forget();
        engine.parts[SCRIPTS].pump = Some(pump);

        if engine.script.is_abandoned {
            return Err(KILLED);
        }
        (self.patience.busy, engine.script.refusal) = (engine.parts[SCRIPTS].busy.take(), None);
        engine.refresh_gates();
        let goes_on = self.patience.busy.as_ref().is_some_and(|busy| !busy.is_killed);
        if goes_on { Ok(()) } else { Err(KILLED) }
    }
}

impl Engine {
    pub(super) fn kill_script(&mut self, id: ClientId, kind: Kind) -> Outcome {
        let Some(busy) = &mut self.parts[SCRIPTS].busy else {
            return Err(Error::fixed("NOTBUSY No scripts in execution right now."));
        };
        if busy.has_written {
            return Err(Error::fixed(
                "UNKILLABLE Sorry the script already executed write commands against the dataset. \
                 You can either wait the script termination or kill the server in a hard way using \
                 the SHUTDOWN NOSAVE command.",
            ));
        }
        if busy.kind != kind {
            return Err(busy.refusal());
        }
        busy.is_killed = true;
        self.clients[id].reply.ok();
        Ok(())
    }
}
