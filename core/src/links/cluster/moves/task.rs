//! A move as an operator sees it, and as a primary describes it to its replicas.

use std::fmt;

use crate::engine::Engine;
use crate::keyspace::slots::SlotSet;
use crate::links::cluster::node::NodeId;
use crate::resp::Writer;

// The states that mean something to another node.
pub const CONNECTING: &str = "connecting";
pub const ACCUMULATING: &str = "accumulate-buffer";
pub const READY_TO_STREAM: &str = "ready-to-stream";
pub const STREAMING: &str = "streaming-buffer";
pub const AWAITING_EOF: &str = "wait-stream-eof";
pub const STREAM_EOF: &str = "stream-eof";
pub const TAKEOVER: &str = "takeover";
pub const COMPLETED: &str = "completed";
pub const FAILED: &str = "failed";
pub const CANCELED: &str = "canceled";

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Import,
    Export,
}

/// What is to move, from where and to where.
#[derive(Clone)]
pub struct Brief {
    /// The same at both ends.
    pub id: NodeId,
    pub source: NodeId,
    pub dest: NodeId,
    pub direction: Direction,
    pub slots: SlotSet,
}

/// Times are in Unix milliseconds.
pub struct Task {
    pub brief: Brief,
    pub error: String,
    pub retries: u64,
    created_ms: u64,
    pub started_ms: Option<u64>,
    /// When the source began to hold writes back.
    pub held_ms: Option<u64>,
    ending: Option<(&'static str, u64)>,
}

impl Direction {
    fn name(self) -> &'static str {
        match self {
            Self::Import => "import",
            Self::Export => "migrate",
        }
    }
}

impl Brief {
    /// `id:source:dest:operation:state:ranges`, as Redis has it.
    pub fn describe(&self, state: &str) -> String {
        let Self { id, source, dest, direction, slots } = self;
        format!("{id}:{source}:{dest}:{}:{state}:{slots}", direction.name())
    }

    /// Reads what [`Brief::describe`] gives, and any further fields are ignored.
    pub fn parse(text: &str) -> Option<(Self, &str)> {
        let mut fields = text.split(':');
        let mut next_id = || NodeId::parse(fields.next()?.as_bytes());
        let (id, source, dest) = (next_id()?, next_id()?, next_id()?);
        let (operation, state) = (fields.next()?, fields.next()?);
        let direction =
            [Direction::Import, Direction::Export].into_iter().find(|it| it.name() == operation)?;
        let slots = SlotSet::parse(fields.next()?)?;
        Some((Self { id, source, dest, direction, slots }, state))
    }
}

impl fmt::Display for Brief {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { id, source, dest, slots, .. } = self;
        write!(out, "move {id} of {} slots from node {source} to node {dest}", slots.len())
    }
}

impl Task {
    pub fn new(engine: &Engine, brief: Brief) -> Self {
        let (error, created_ms) = (String::new(), engine.now.unix_ms());
        Self { brief, error, retries: 0, created_ms, started_ms: None, held_ms: None, ending: None }
    }

    pub fn start(&mut self, engine: &Engine) {
        self.retries += u64::from(self.started_ms.replace(engine.now.unix_ms()).is_some());
        self.held_ms = None;
        log::info!("Starting the {}", self.brief);
    }

    pub fn end(&mut self, engine: &Engine, state: &'static str) {
        self.ending = Some((state, engine.now.unix_ms()));
        if state == COMPLETED {
            log::info!("The {} is complete", self.brief);
            self.error.clear();
        }
    }

    /// `state` is that of a task which has not ended.
    pub fn reply(&self, state: &str, reply: &mut Writer) {
        let (brief, (ending, ended_ms)) = (&self.brief, self.ending.unzip());
        let texts = [
            ("id", brief.id.to_string()),
            ("slots", brief.slots.to_string()),
            ("source", brief.source.to_string()),
            ("dest", brief.dest.to_string()),
            ("operation", brief.direction.name().into()),
            ("state", ending.unwrap_or(state).into()),
            ("last_error", self.error.clone()),
        ];
        let pause = self.held_ms.zip(ended_ms).filter(|_| ending == Some(COMPLETED));
        let numbers = [
            ("retries", Some(self.retries)),
            ("create_time", Some(self.created_ms)),
            ("start_time", self.started_ms),
            ("end_time", ended_ms),
            ("write_pause_ms", Some(pause.map_or(0, |(from, to)| to.saturating_sub(from)))),
        ];
        reply.map(texts.len() + numbers.len());
        for (name, text) in texts {
            reply.bulk(name);
            reply.bulk(text);
        }
        for (name, number) in numbers {
            reply.bulk(name);
            reply.int(number.map_or(-1, |number| number as i64));
        }
    }
}
