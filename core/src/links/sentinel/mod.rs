//! Sentinel, on Redis's own protocol.
//!
//! A sentinel holds no data. It watches [`Group`]s, each a primary with its replicas, and finds the
//! other sentinels through the greetings that all of them publish on those nodes. When a quorum
//! finds a primary down, a majority elects one sentinel for a new epoch, which promotes a replica.
//! Its greetings then carry the new address under that epoch, and the highest epoch wins everywhere.
//!
//! Replies and greetings only update what is known. Each tick then *decides*, *saves* and *speaks*,
//! in that order, so that nothing is said that a crash could make this sentinel forget.

mod commands;
mod contact;
mod election;
mod events;
mod failover;
mod greeting;
mod group;
mod health;
mod host;
mod node;
mod repair;
mod saving;
mod scripts;
mod starting;
mod timing;

use std::collections::BTreeMap;

use log::Level::Warn;

use contact::{Contacts, Heard, Request};
use group::Group;
pub use host::{ScriptExit, SentinelHost};
use saving::Saving;
use scripts::Scripts;
use timing::Timing;

use crate::commands::spec::Family;
use crate::config::sentinel::Options;
use crate::engine::{ClientId, Engine, LinkEvent, Part, Slot, Timer};

/// Its length varies, so that sentinels that started together do not act together.
const TICK_MS: std::ops::RangeInclusive<u64> = 50..=100;

pub static PART: Part = Part {
    commands: &[(Family::Sentinel, commands::ROWS)],
    state: Some(|_| Box::new(State::default())),
    timer: Some(Timer {
        deadline_ms: |engine| engine.parts[STATE].0.as_ref().map(|it| it.me.next_tick_ms),
        work: |engine| {
            let now_ms = engine.now.monotonic_ms();
            if engine.parts[STATE].0.as_ref().is_some_and(|it| it.me.next_tick_ms <= now_ms) {
                enter(engine, tick);
            }
        },
    }),
    report: |engine, section, add| {
        if let Some(sentinel) = engine.parts[STATE].0.as_ref().filter(|_| section == "Sentinel") {
            commands::report(sentinel, engine.now.monotonic_ms(), add);
        }
    },
    ..Part::NONE
};

const STATE: Slot<State> = Slot::NEW;

/// The layer's state, once it has started. It is out of the engine while it works on the engine.
#[derive(Default)]
struct State(Option<Box<Sentinel>>);

struct Sentinel {
    groups: Groups,
    me: Myself,
}

type Groups = BTreeMap<String, Group>;

/// What the groups share.
struct Myself {
    id: String,
    /// The highest that it has heard of.
    epoch: u64,
    options: Options,
    timing: Timing,
    host: Box<dyn SentinelHost>,
    contacts: Contacts,
    scripts: Scripts,
    saving: Saving,
    next_tick_ms: u64,
    awake_ms: Option<u64>,
    /// After a stall, all that it knows is stale. It only listens for a while, and that is *tilt*.
    tilted_ms: Option<u64>,
    tilt_count: u64,
}

/// All that a group needs to act.
struct Context<'a> {
    engine: &'a mut Engine,
    me: &'a mut Myself,
    now_ms: u64,
}

impl Context<'_> {
    fn since(&self, ms: u64) -> u64 {
        self.now_ms.saturating_sub(ms)
    }

    /// Whether something that is done every `period_ms`, and was last done then, is due.
    fn is_due(&self, last_ms: Option<u64>, period_ms: u64) -> bool {
        last_ms.is_none_or(|ms| self.since(ms) >= period_ms)
    }

    fn is_tilted(&self) -> bool {
        self.me.tilted_ms.is_some()
    }

    /// Has the next tick come in this turn of the host's loop.
    fn hurry(&mut self) {
        self.me.next_tick_ms = 0;
    }

    fn check_tilt(&mut self) {
        if self.me.awake_ms.is_some_and(|ms| self.since(ms) > self.me.timing.tilt_trigger_ms) {
            (self.me.tilted_ms, self.me.tilt_count) = (Some(self.now_ms), self.me.tilt_count + 1);
            self.publish(Warn, "+tilt", "#tilt mode entered");
        } else if self.is_tilted() && self.is_due(self.me.tilted_ms, self.me.timing.tilt_ms) {
            self.me.tilted_ms = None;
            self.publish(Warn, "-tilt", "#tilt mode exited");
        }
        self.me.awake_ms = Some(self.now_ms);
    }
}

fn enter<T>(engine: &mut Engine, work: impl FnOnce(&mut Groups, &mut Context) -> T) -> T {
    let state = engine.parts[STATE].0.take();
    let mut sentinel = state.expect("it has started, and nothing that it calls comes back to it");
    let mut cx = Context { now_ms: engine.now.monotonic_ms(), engine, me: &mut sentinel.me };
    cx.check_tilt();
    let result = work(&mut sentinel.groups, &mut cx);
    engine.parts[STATE].0 = Some(sentinel);
    result
}

fn tick(groups: &mut Groups, cx: &mut Context) {
    cx.me.next_tick_ms = cx.now_ms + cx.engine.rng.u64(TICK_MS);
    if !cx.is_tilted() {
        for group in groups.values_mut() {
            group.judge_health(cx);
            group.consider_standing(cx);
            group.advance_failover(cx);
        }
    }
    saving::save_if_due(groups, cx);
    for group in groups.values_mut() {
        group.keep_in_touch(cx);
        group.greet(cx);
        group.consult_peers(cx);
    }
    cx.run_scripts();
}

fn on_link_event(engine: &mut Engine, link: ClientId, event: LinkEvent) {
    enter(engine, |groups, cx| {
        for heard in cx.handle_link(link, event) {
            match heard {
                Heard::Greeting(text) => greeting::receive(groups, cx, &text),
                Heard::Reply(from, Request::Info { group, asked_ms }, reply) => {
                    if let Some(group) = groups.get_mut(&group) {
                        group.take_info(cx, from, asked_ms, reply);
                    }
                }
                Heard::Reply(from, Request::Opinion { group, about }, reply) => {
                    if let Some(group) = groups.get_mut(&group) {
                        group.take_opinion(cx, from, about, &reply);
                    }
                }
                Heard::Reply(..) => {}
            }
        }
    });
}
