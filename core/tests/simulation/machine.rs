//! A machine: its disk, its config file, its clock, and the engine that may be running on it.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex};

use fastrand::Rng;
use ruddle_core::storage::{Notice, Step, Task};
use ruddle_core::{ClientId, Config, ConfigReader, Engine, Files, Now, Peer};

use crate::disk::Disk;
use crate::liveness::assert_owes_nothing;
use crate::network::End;
use crate::trace;

/// Every server listens on it, at an address of its own.
pub const PORT: u16 = 6379;
pub const CONFIG_FILE: &str = "/server.conf";
const START_MS: u64 = 1_700_000_000_000;
/// An engine that asks for so many turns in a row, with nothing new to act on, is spinning.
const MAX_RESTLESS_TURNS: u32 = 5_000;

/// What a host does its own way for each kind of server.
#[derive(Clone, Copy)]
pub struct Program {
    pub start: fn(TextFiles, u128, Now) -> Engine,
    /// Takes a connection to a port, or refuses it.
    pub accept: fn(&mut Engine, u16, Peer) -> Option<ClientId>,
}

pub const SERVER: Program = Program {
    start: |files, seed, now| {
        let mut engine = Engine::new(files.config(), seed, now);
        engine.set_files(files);
        engine.host_info_mut().tcp_port = Some(PORT);
        engine.open_storage();
        engine
    },
    accept: |engine, port, peer| (port == PORT).then(|| engine.connect(peer)),
};

/// The config file and its like, which every crash leaves whole.
#[derive(Clone, Default)]
pub struct TextFiles(Arc<Mutex<BTreeMap<String, Vec<u8>>>>);

impl TextFiles {
    pub fn config(&self) -> Config {
        let mut reader = ConfigReader::new(self);
        reader.read_file(CONFIG_FILE).unwrap();
        reader.finish()
    }
}

impl Files for TextFiles {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.0.lock().unwrap().get(path).cloned().ok_or(ErrorKind::NotFound.into())
    }

    fn replace(&self, path: &str, text: &[u8]) -> io::Result<()> {
        self.0.lock().unwrap().insert(path.into(), text.into());
        Ok(())
    }

    fn expand(&self, pattern: &str, _: &str) -> io::Result<Vec<String>> {
        Ok(vec![pattern.into()])
    }
}

pub struct Machine {
    pub name: &'static str,
    pub ip: String,
    pub program: Program,
    pub files: TextFiles,
    pub disk: Disk,
    pub is_disk_full: bool,
    /// How far its wall clock is ahead.
    pub skew_ms: i64,
    /// Without it, a packet gets no answer at all.
    pub has_power: bool,
    pub process: Option<Process>,
}

pub struct Process {
    pub engine: Engine,
    pub sockets: BTreeMap<ClientId, End>,
    pub is_frozen: bool,
    /// When it needs a turn, if nothing arrives before.
    pub wake_ms: Option<u64>,
    pub restless_turns: u32,
    /// Each with the time at which the disk will have done it.
    tasks: Vec<(u64, Task)>,
}

impl Machine {
    pub fn clock(&self, now_ms: u64) -> Now {
        Now::new((START_MS + now_ms).saturating_add_signed(self.skew_ms) * 1000, now_ms * 1000)
    }

    pub fn start(&mut self, now_ms: u64, rng: &mut Rng) {
        assert!(self.process.is_none(), "{} is running already", self.name);
        let engine = (self.program.start)(self.files.clone(), rng.u128(..), self.clock(now_ms));
        let (sockets, is_frozen, restless_turns, tasks) = Default::default();
        let wake_ms = Some(now_ms);
        self.process = Some(Process { engine, sockets, is_frozen, wake_ms, restless_turns, tasks });
        self.has_power = true;
    }

    /// The process, with its clock set, for a call into its engine. It then gets a turn.
    pub fn enter(&mut self, now_ms: u64) -> Option<&mut Process> {
        trace::enter(now_ms, self.name);
        let now = self.clock(now_ms);
        let process = self.process.as_mut()?;
        process.engine.set_time(now);
        process.wake_ms = Some(now_ms);
        Some(process)
    }

    /// The part of a turn that comes between input and output.
    pub fn work(&mut self, now_ms: u64, disk_ms: &RangeInclusive<u64>, rng: &mut Rng) {
        let Some(Process { engine, tasks, .. }) = &mut self.process else { return };
        self.disk.now_ms = START_MS + now_ms;
        engine.handle_timeout();
        loop {
            while let Some(task) = engine.poll_storage() {
                tasks.push((now_ms + rng.u64(disk_ms.clone()), task));
            }
            let Some(done) = tasks.iter().position(|(ms, _)| *ms <= now_ms) else { break };
            let (_, task) = tasks.remove(done);
            let result = match task.step() {
                Step::Append { .. } if self.is_disk_full => Err(ErrorKind::StorageFull.into()),
                step => self.disk.perform(step),
            };
            engine.handle_storage(task, result);
        }
        while let Some(notice) = engine.poll_notice() {
            match notice {
                Notice::Opened(Err(error)) => panic!("{} cannot start: {error}", self.name),
                Notice::Warning(text) => trace::note(text),
                _ => {}
            }
        }
    }
}

impl Process {
    /// To be called at the end of a turn.
    pub fn plan_wake(&mut self, now_ms: u64) {
        assert_owes_nothing(&mut self.engine, self.tasks.len(), self.sockets.keys().copied());
        let wait_ms = self.engine.poll_timeout().map(|wait| wait.as_micros().div_ceil(1000) as u64);
        self.restless_turns = if wait_ms == Some(0) { self.restless_turns + 1 } else { 0 };
        assert!(self.restless_turns < MAX_RESTLESS_TURNS, "the engine never rests");
        let timer = wait_ms.map(|ms| now_ms.saturating_add(ms));
        self.wake_ms = self.tasks.iter().map(|(ms, _)| *ms).chain(timer).min();
    }
}
