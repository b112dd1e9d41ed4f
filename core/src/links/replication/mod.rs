//! Replication, on Redis's own protocol.
//!
//! A primary's effects are a stream of bytes, and a [`History`] names a place in it by an id and an
//! offset. A replica asks to go on from its place. If the primary no longer has what follows, it
//! sends a snapshot first. A replica keeps its primary's exact bytes and passes them on, so every
//! server in a chain agrees on offsets, and any of them can serve the others after a failover.
//!
//! Every server has a [`Downstream`], which serves its replicas. A replica also has an [`Upstream`].

mod admission;
mod commands;
mod failover;
mod following;
mod history;
mod info;
mod primary;
mod replica;
pub mod role;

use failover::Failover;
use history::History;
use primary::Downstream;
use replica::Upstream;

use crate::commands::spec::Family;
use crate::config::replication::Address;
use crate::engine::{Engine, Field, Gate, LoadedFields, Part, Slot, Timer};
use crate::keyspace::Reader;

pub static PART: Part = Part {
    commands: &[(Family::Server, commands::ROWS)],
    state: Some(|_| Box::new(State::default())),
    gate: Some(Gate { is_raised: admission::restricts, admit: admission::admit }),
    timer: Some(Timer {
        deadline_ms: |engine| state(engine).deadline_ms(engine),
        work: |engine| {
            if state(engine).history.is_kept()
                || engine.is_replica()
                || state(engine).has_replicas()
            {
                with_state(engine, Replication::work);
            }
        },
    }),
    follow_settings: |engine| with_state(engine, Replication::follow_settings),
    fields_to_save: |engine| with_state(engine, Replication::mark_place),
    open: |engine, fields| with_state(engine, |state, engine| state.resume(engine, fields)),
    report: |engine, section, add| state(engine).report(engine, section, add),
    ..Part::NONE
};

const STATE: Slot<State> = Slot::NEW;

/// The layer's state. It is out of the engine while it works on the engine.
struct State(Option<Box<Replication>>);

impl Default for State {
    fn default() -> Self {
        Self(Some(Box::default()))
    }
}

#[derive(Default)]
struct Replication {
    history: History,
    downstream: Downstream,
    /// There while `replicaof` is set.
    upstream: Option<Upstream>,
    failover: Option<Failover>,
}

const NOT_REENTERED: &str = "nothing that replication calls asks about replication";

fn state(engine: &Engine) -> &Replication {
    engine.parts[STATE].0.as_ref().expect(NOT_REENTERED)
}

fn with_state<T>(engine: &mut Engine, work: impl FnOnce(&mut Replication, &mut Engine) -> T) -> T {
    let mut state = engine.parts[STATE].0.take().expect(NOT_REENTERED);
    let result = work(&mut state, engine);
    engine.parts[STATE].0 = Some(state);
    result
}

impl Replication {
    fn deadline_ms(&self, engine: &Engine) -> Option<u64> {
        if engine.script.is_paused() {
            return None;
        }
        let upstream = self.upstream.as_ref().and_then(|it| it.deadline_ms(engine));
        [upstream, self.downstream_deadline_ms(engine), self.failover_deadline_ms()]
            .into_iter()
            .flatten()
            .min()
    }

    fn work(&mut self, engine: &mut Engine) {
        if !engine.script.is_paused() {
            self.work_upstream(engine);
            self.work_downstream(engine);
            self.work_on_failover(engine);
        }
    }

    fn follow_settings(&mut self, engine: &mut Engine) {
        if !self.history.is_named() {
            self.history.rename(&mut engine.rng);
            self.upstream = engine.is_replica().then(Upstream::default);
        }
        self.history.set_capacity(engine.config.replication.backlog_bytes);
        self.adopt_role(engine);
    }

    /// Becomes a replica of `primary`. It keeps its data, its history and its own replicas for as
    /// long as they may prove to be those of the primary.
    fn follow(&mut self, engine: &mut Engine, primary: Address) {
        log::info!("Following the primary at {}:{}", primary.host, primary.port);
        self.pass_on_effects(engine);
        let old = self.upstream.replace(Upstream::default());
        match old {
            Some(old) => old.leave(engine),
            None => engine.stop_leading(),
        }
        engine.config.replication.primary = Some(primary);
        self.adopt_role(engine);
    }

    /// Becomes a primary, if it is not one. Its history goes on under a new id.
    fn lead(&mut self, engine: &mut Engine) {
        let Some(upstream) = self.upstream.take() else { return };
        log::info!("Now a primary, at offset {}", self.history.offset());
        upstream.leave(engine);
        engine.config.replication.primary = None;
        self.history.branch(&mut engine.rng);
        // They learn the new id when they come back.
        self.drop_replicas(engine);
        self.adopt_role(engine);
        self.start_stream(engine);
    }

    /// Brings what the engine knows of the role up to date.
    fn adopt_role(&mut self, engine: &mut Engine) {
        if engine.is_replica() {
            engine.keyspace.effects.set_on(Reader::Replicas, false);
        }
        engine.refresh_expiry();
        engine.follow_required_acks();
        engine.refresh_gates();
        self.publish_acks(engine);
    }

    /// Returns the fields that say which place in the stream the data is at now.
    fn mark_place(&mut self, engine: &mut Engine) -> Vec<Field> {
        self.pass_on_effects(engine);
        engine.keyspace.effects.streamed.forget_selection();
        self.history.fields()
    }

    /// Takes up the history that the data was saved in.
    fn resume(&mut self, engine: &mut Engine, fields: LoadedFields) {
        if self.history.restore(fields, engine.config.databases) && !engine.is_replica() {
            // It may have gone further before it stopped, so what follows needs another id.
            self.history.branch(&mut engine.rng);
            self.start_stream(engine);
        }
    }
}
