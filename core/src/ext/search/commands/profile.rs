//! FT.PROFILE: a query's reply, with what each of its stages did.

use ruddle_search::pipeline::{Pipeline, StageProfile, Value};

use super::shards;
use super::values::write_value;
use crate::commands::args::is_keyword;
use crate::commands::spec::{READONLY, Row, command};
use crate::commands::{Args, Error, Outcome};
use crate::engine::{Builtin, ClientId, Engine};
use crate::resp::Writer;

pub const ROWS: &[Row<Builtin>] = &[command("ft.profile", -5, READONLY)
    .syntax("index (SEARCH|AGGREGATE|HYBRID) [LIMITED] QUERY argument...")
    .summary("Runs a query, and adds the time and the rows of each stage to its reply.")
    .run(run)];

/// What a query has done so far. Unless it is wanted, only the start is noted.
#[derive(Default)]
pub struct Profile {
    pub is_wanted: bool,
    /// The host's, if it has one, and when the query began by it.
    start: Option<(fn() -> u64, u64)>,
    /// The same, if stages are to be timed.
    pub stopwatch: Option<fn() -> u64>,
    /// When the last stage ended, since the start.
    lap_ns: u64,
    parsing_ns: u64,
    stages: Vec<StageProfile>,
}

fn milliseconds(ns: u64) -> f64 {
    ns as f64 / 1e6
}

impl Profile {
    pub fn start(engine: &Engine, is_wanted: bool) -> Self {
        let stopwatch = engine.host.stopwatch;
        let start = stopwatch.map(|now_ns| (now_ns, now_ns()));
        Self { is_wanted, start, stopwatch: stopwatch.filter(|_| is_wanted), ..Self::default() }
    }

    /// For the next part of the same query.
    pub fn sequel(&self) -> Self {
        Self { lap_ns: self.elapsed_ns(), parsing_ns: 0, stages: Vec::new(), ..*self }
    }

    fn elapsed_ns(&self) -> u64 {
        self.start.map_or(0, |(now_ns, start_ns)| now_ns().saturating_sub(start_ns))
    }

    pub fn elapsed_ms(&self) -> f64 {
        milliseconds(self.elapsed_ns())
    }

    fn lap(&mut self) -> u64 {
        let start_ns = self.lap_ns;
        self.lap_ns = self.elapsed_ns();
        self.lap_ns.saturating_sub(start_ns)
    }

    pub fn end_parsing(&mut self) {
        if self.is_wanted {
            self.parsing_ns += self.lap();
        }
    }

    pub fn end_stage(&mut self, title: &str, rows: usize) {
        if self.is_wanted {
            let nanoseconds = self.lap();
            self.stages.push(StageProfile { title: title.into(), rows, nanoseconds });
        }
    }

    pub fn add_stages(&mut self, pipeline: &Pipeline) {
        if self.is_wanted {
            self.stages.extend(pipeline.profile());
        }
    }

    /// It has no times where the host has no stopwatch.
    pub fn report(&self) -> Value {
        let time = |ns| self.stopwatch.map(|_| milliseconds(ns).into());
        let map = |entries: &[(&str, Option<Value>)]| {
            let known =
                entries.iter().filter_map(|(name, it)| Some([Value::text(name), it.clone()?]));
            Value::Map(known.flatten().collect())
        };
        let stages = self.stages.iter().map(|StageProfile { title, rows, nanoseconds }| {
            let (title, rows) = (Some(Value::text(title)), Some((*rows).into()));
            map(&[("Type", title), ("Time", time(*nanoseconds)), ("Results processed", rows)])
        });
        map(&[
            ("Total profile time", time(self.elapsed_ns())),
            ("Parsing time", time(self.parsing_ns)),
            ("Warning", Some(Value::from_iter([Value::text("None")]))),
            ("Result processors profile", Some(stages.collect())),
        ])
    }
}

/// The command that FT.PROFILE's arguments stand for.
pub fn profiled<'a>(args: Args<'a>) -> Outcome<Vec<&'a [u8]>> {
    let mut names = ["FT.SEARCH", "FT.AGGREGATE", "FT.HYBRID"].into_iter();
    let name = names.find(|name| is_keyword(args[2], &name["FT.".len()..]));
    let name = name.ok_or(Error::fixed("No `SEARCH`, `AGGREGATE`, or `HYBRID` provided"))?;
    match &args[3 + usize::from(is_keyword(args[3], "LIMITED"))..] {
        [keyword, ..] if !is_keyword(keyword, "QUERY") => {
            Err(Error::fixed("The QUERY keyword is expected"))
        }
        [] | [_] => Err(Error::arity("ft.profile")),
        [_, rest @ ..] => Ok([&[name.as_bytes(), args[1]], rest].concat()),
    }
}

fn run(engine: &mut Engine, client: ClientId, args: Args) -> Outcome {
    if shards::has_others(engine) {
        return shards::inquire(engine, client, args);
    }
    let (query, profile) = (profiled(args)?, &mut Profile::start(engine, true));
    begin_reply(&mut engine.clients[client].reply, query[0]);
    (shards::inquiry(query[0])?.alone)(engine, client, &query, profile)?;
    let (shards, coordinator) = (Value::from_iter([profile.report()]), Value::Map([].into()));
    end_reply(&mut engine.clients[client].reply, &shards, &coordinator);
    Ok(())
}

/// The query's own reply is to follow. FT.HYBRID's has room for the profile within it.
pub fn begin_reply(reply: &mut Writer, name: &[u8]) {
    match (is_keyword(name, "FT.HYBRID"), reply.is_resp3()) {
        (true, _) => {}
        (false, false) => reply.array(2),
        (false, true) => {
            reply.map(2);
            reply.status("Results");
        }
    }
}

pub fn end_reply(reply: &mut Writer, shards: &Value, coordinator: &Value) {
    if reply.is_resp3() {
        reply.status("Profile");
    }
    reply.map(2);
    for (name, report) in [("Shards", shards), ("Coordinator", coordinator)] {
        reply.status(name);
        write_value(reply, report, true);
    }
}
