//! HOTKEYS: which keys take the most time and the most traffic, over a stretch that is asked for.

mod heaviest;
mod options;

use std::time::Duration;

use heaviest::Heaviest;
use options::Options;

use crate::commands::spec::*;
use crate::commands::{Args, Error, Outcome};
use crate::engine::metering::Usage;
use crate::engine::{AddField, Builtin, ClientId, Engine, Now, Part, Slot, Timer, help};
use crate::keyspace::slots::{SLOT_COUNT, SlotSet, key_slot};
use crate::resp::Writer;

const FLAGS: u32 = ADMIN | NO_SCRIPT;
const METER: &str = "hotkeys";

pub static PART: Part = Part {
    commands: &[(Family::Server, ROWS)],
    state: Some(|_| Box::new(State::default())),
    timer: Some(TIMER),
    report,
    ..Part::NONE
};

const ROWS: &[Row<Builtin>] = &[
    command("hotkeys|start", -2, FLAGS)
        .syntax(
            "METRICS count:int [CPU] [NET] [COUNT k:int] [DURATION seconds:int] \
             [SAMPLE ratio:int] [SLOTS numslots:count slot:int...]",
        )
        .summary("Begins to add up the time and the traffic that each key takes.")
        .run(start),
    command("hotkeys|stop", 2, FLAGS).summary("Ends the count, and keeps its results.").run(stop),
    command("hotkeys|get", 2, FLAGS).summary("Returns the keys that have taken the most.").run(get),
    command("hotkeys|reset", 2, FLAGS).summary("Frees the results of a count.").run(reset),
    help::row("hotkeys|help"),
];

const TIMER: Timer = Timer {
    deadline_ms,
    work: |engine| {
        if deadline_ms(engine).is_some_and(|ms| ms <= engine.now.monotonic_ms()) {
            end_survey(engine);
        }
    },
};

const STATE: Slot<State> = Slot::NEW;

#[derive(Default)]
struct State(Option<Box<Survey>>);

struct Survey {
    options: Options,
    start: Reading,
    end: Option<Reading>,
    all: Totals,
    in_slots: Totals,
    /// Of those in the slots.
    sampled: Totals,
    by_nanoseconds: Heaviest,
    by_bytes: Heaviest,
}

#[derive(Clone, Copy)]
struct Reading {
    now: Now,
    /// The process's, as the user's and as the system's.
    cpu: Option<(Duration, Duration)>,
}

#[derive(Default)]
struct Totals {
    nanoseconds: u64,
    bytes: u64,
}

impl Reading {
    fn take(engine: &Engine) -> Self {
        let facts = engine.host.facts();
        Self { now: engine.now, cpu: facts.user_cpu.zip(facts.system_cpu) }
    }
}

impl Totals {
    fn add(&mut self, usage: &Usage) {
        self.nanoseconds += usage.nanoseconds;
        self.bytes += usage.request_bytes + usage.reply_bytes;
    }
}

fn running(engine: &Engine) -> Option<&Survey> {
    engine.parts[STATE].0.as_deref().filter(|survey| survey.end.is_none())
}

fn deadline_ms(engine: &Engine) -> Option<u64> {
    // A host asks after each call, and this spares it the search for the state.
    if engine.observers.meters.is_empty() {
        return None;
    }
    let survey = running(engine)?;
    Some(survey.start.now.monotonic_ms() + survey.options.duration_ms?)
}

fn report(engine: &Engine, section: &str, add: AddField) {
    if section == "Hotkeys" && engine.parts[STATE].0.is_some() {
        add("hotkeys-tracking-active", &u8::from(running(engine).is_some()));
    }
}

fn start(engine: &mut Engine, id: ClientId, args: Args) -> Outcome {
    if running(engine).is_some() {
        return Err(Error::fixed("ERR hotkey tracking session already in progress"));
    }
    let options = Options::parse(engine, &args[2..])?;
    if options.by_cpu {
        engine.require_stopwatch()?;
    }
    let hasher = engine.keyspace.db(0, &engine.config).new_hasher();
    engine.parts[STATE].0 = Some(Box::new(Survey {
        options,
        start: Reading::take(engine),
        end: None,
        all: Totals::default(),
        in_slots: Totals::default(),
        sampled: Totals::default(),
        by_nanoseconds: Heaviest::new(&hasher),
        by_bytes: Heaviest::new(&hasher),
    }));
    engine.set_meter(METER, Some(note));
    engine.clients[id].reply.ok();
    Ok(())
}

/// A command's cost is shared evenly among its keys.
fn note(engine: &mut Engine, usage: &Usage) {
    let (mut first, mut count) = (None, 0);
    usage.command.for_each_key(usage.args, |key| (first, count) = (first.or(Some(key)), count + 1));
    let (Some(first), Some(survey)) = (first, &mut engine.parts[STATE].0) else { return };
    if usage.command.spec.flags & PUBSUB != 0 {
        return;
    }
    let Options { by_cpu, by_net, sample_ratio, ref slots, .. } = survey.options;
    survey.all.add(usage);
    if slots.as_ref().is_some_and(|slots| !slots.contains(key_slot(first))) {
        return;
    }
    survey.in_slots.add(usage);
    if sample_ratio > 1 && engine.rng.u64(..sample_ratio) != 0 {
        return;
    }
    survey.sampled.add(usage);
    usage.command.for_each_key(usage.args, |key| {
        if by_cpu {
            survey.by_nanoseconds.add(key, usage.nanoseconds / count);
        }
        if by_net {
            survey.by_bytes.add(key, (usage.request_bytes + usage.reply_bytes) / count);
        }
    });
}

fn end_survey(engine: &mut Engine) {
    let end = Reading::take(engine);
    engine.parts[STATE].0.iter_mut().for_each(|survey| survey.end = Some(end));
    engine.set_meter(METER, None);
}

fn stop(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    if running(engine).is_some() {
        end_survey(engine);
        engine.clients[id].reply.ok();
    } else {
        engine.clients[id].reply.null();
    }
    Ok(())
}

fn reset(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    if running(engine).is_some() {
        return Err(Error::fixed("ERR hotkey tracking session in progress, stop tracking first"));
    }
    engine.parts[STATE].0 = None;
    engine.clients[id].reply.ok();
    Ok(())
}

fn get(engine: &mut Engine, id: ClientId, _: Args) -> Outcome {
    let mut reply = std::mem::take(&mut engine.clients[id].reply);
    match &engine.parts[STATE].0 {
        Some(survey) => survey.reply(engine, &mut reply),
        None => reply.null(),
    }
    engine.clients[id].reply = reply;
    Ok(())
}

impl Survey {
    /// The name and the value of each number that applies.
    fn figures(&self, engine: &Engine) -> Vec<(&'static str, u64)> {
        let (options, start) = (&self.options, self.start);
        let end = self.end.unwrap_or_else(|| Reading::take(engine));
        let in_slots = options.slots.is_some().then_some(&self.in_slots);
        let sampled = in_slots.filter(|_| options.sample_ratio > 1).map(|_| &self.sampled);
        let is_timed = engine.host.stopwatch.is_some();
        let time = |of: Option<&Totals>| of.filter(|_| is_timed).map(|it| it.nanoseconds / 1000);
        let bytes = |of: Option<&Totals>| of.map(|totals| totals.bytes);
        let cpu = start.cpu.zip(end.cpu).filter(|_| options.by_cpu);
        let ms = |from: Duration, to: Duration| to.saturating_sub(from).as_millis() as u64;
        let figures = [
            ("sampled-commands-selected-slots-us", time(sampled)),
            ("all-commands-selected-slots-us", time(in_slots)),
            ("all-commands-all-slots-us", time(Some(&self.all))),
            ("net-bytes-sampled-commands-selected-slots", bytes(sampled)),
            ("net-bytes-all-commands-selected-slots", bytes(in_slots)),
            ("net-bytes-all-commands-all-slots", bytes(Some(&self.all))),
            ("collection-start-time-unix-ms", Some(start.now.unix_ms())),
            ("collection-duration-ms", Some(end.now.monotonic_ms() - start.now.monotonic_ms())),
            ("total-cpu-time-user-ms", cpu.map(|(from, to)| ms(from.0, to.0))),
            ("total-cpu-time-sys-ms", cpu.map(|(from, to)| ms(from.1, to.1))),
            ("total-net-bytes", options.by_net.then_some(self.sampled.bytes)),
        ];
        figures.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }

    /// An array of one map, so that a cluster client can join those of several nodes.
    fn reply(&self, engine: &Engine, reply: &mut Writer) {
        let (options, figures) = (&self.options, self.figures(engine));
        let number = |reply: &mut Writer, name: &[u8], value: u64| {
            reply.bulk(name);
            reply.int(value as i64);
        };
        let rankings = [
            options.by_cpu.then_some(("by-cpu-time-us", &self.by_nanoseconds, 1000)),
            options.by_net.then_some(("by-net-bytes", &self.by_bytes, 1)),
        ];
        reply.array(1);
        reply.map(3 + figures.len() + rankings.iter().flatten().count());
        number(reply, b"tracking-active", self.end.is_none().into());
        number(reply, b"sample-ratio", options.sample_ratio);
        reply.bulk("selected-slots");
        reply_ranges(options.slots.as_ref().or(engine.served_slots()), reply);
        figures.iter().for_each(|(name, value)| number(reply, name.as_bytes(), *value));
        for (name, heaviest, unit) in rankings.into_iter().flatten() {
            let top = heaviest.top(options.count);
            reply.bulk(name);
            reply.array(2 * top.len());
            top.into_iter().for_each(|(key, weight)| number(reply, key, weight / unit));
        }
    }
}

/// `None` is all slots.
fn reply_ranges(slots: Option<&SlotSet>, reply: &mut Writer) {
    let all = || vec![0..=SLOT_COUNT as u16 - 1];
    let ranges = slots.map_or_else(all, |slots| slots.ranges().collect());
    reply.array(ranges.len());
    for range in ranges {
        let ends = &[*range.start(), *range.end()][..range.len().min(2)];
        reply.array(ends.len());
        ends.iter().for_each(|&slot| reply.int(slot.into()));
    }
}
