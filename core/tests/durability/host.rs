//! A host on virtual time, which performs steps only when a test lets it.

use std::collections::BTreeMap;
use std::io;

use ruddle_core::storage::{FinalSave, Lane, Notice, Step, StorageError, Task};
use ruddle_core::{ClientId, Config, Engine, Event, Now, Peer, Reply};

use crate::disk::Disk;
use crate::liveness::assert_owes_nothing;

pub const START_MS: u64 = 1_700_000_000_000;
pub const LOG: &str = "appendonly=yes, save=";
pub const NO_LOG: &str = "appendonly=no";
pub const ALWAYS: &str = "appendonly=yes, save=, appendfsync=always";
pub const MANIFEST: &str = "appendonlydir/appendonly.aof.manifest";
pub const BASE: &str = "appendonlydir/appendonly.aof.1.base.rdb";
pub const INCREMENT: &str = "appendonlydir/appendonly.aof.1.incr.aof";

pub struct Host {
    pub engine: Engine,
    pub disk: Disk,
    /// Given out, and not yet performed.
    pub tasks: Vec<Task>,
    /// Lanes whose tasks [`Host::settle`] leaves out.
    pub paused: Vec<Lane>,
    /// Steps that fail.
    pub fails: fn(&Step) -> bool,
    pub performed: Vec<Step>,
    pub notices: Vec<Notice>,
    pub has_shut_down: bool,
    clients: BTreeMap<String, ClientId>,
}

/// Commands as a log or a client spells them, from words with `;` between commands.
pub fn resp(commands: &str) -> String {
    let command = |command: &str| {
        let words: Vec<_> = command.split_whitespace().collect();
        let bulks: String = words.iter().map(|w| format!("${}\r\n{w}\r\n", w.len())).collect();
        format!("*{}\r\n{bulks}", words.len())
    };
    commands.split(';').map(command).collect()
}

impl Host {
    /// An engine that has not been given its storage yet. Settings are as in [`LOG`].
    pub fn new(disk: Disk, settings: &str) -> Self {
        let mut config = Config::default();
        for (name, value) in settings.split(',').filter_map(|pair| pair.split_once('=')) {
            config.set(name.trim(), value).unwrap();
        }
        Self::with_config(disk, config)
    }

    pub fn with_config(mut disk: Disk, config: Config) -> Self {
        disk.now_ms = disk.now_ms.max(START_MS);
        let engine = Engine::new(config, 1, Now::new(disk.now_ms * 1000, disk.now_ms * 1000));
        let (tasks, paused, performed, notices, has_shut_down, clients) = Default::default();
        Self {
            engine,
            disk,
            tasks,
            paused,
            fails: |_| false,
            performed,
            notices,
            has_shut_down,
            clients,
        }
    }

    pub fn try_open(disk: Disk, settings: &str) -> (Self, Result<(), StorageError>) {
        let mut host = Self::new(disk, settings);
        host.engine.open_storage();
        let outcome = host.outcome();
        (host, outcome)
    }

    #[track_caller]
    pub fn open(disk: Disk, settings: &str) -> Self {
        let (host, outcome) = Self::try_open(disk, settings);
        outcome.unwrap_or_else(|error| panic!("{error}"));
        host
    }

    #[track_caller]
    pub fn fresh(settings: &str) -> Self {
        Self::open(Disk::default(), settings)
    }

    /// Why the disk cannot be opened, which must leave it as it was.
    #[track_caller]
    pub fn refusal(disk: &Disk, settings: &str) -> StorageError {
        let (host, outcome) = Self::try_open(disk.clone(), settings);
        assert_eq!(host.disk.contents(), disk.contents());
        outcome.expect_err("it is refused")
    }

    /// Starts again after a kill -9.
    #[track_caller]
    pub fn restart(&self, settings: &str) -> Self {
        Self::open(self.disk.after_kill(), settings)
    }

    #[track_caller]
    pub fn close(&mut self) -> Disk {
        self.engine.shut_down(FinalSave::AsConfigured);
        self.outcome().unwrap();
        self.disk.after_kill()
    }

    /// Of the opening or the shutdown that has been started.
    #[track_caller]
    pub fn outcome(&mut self) -> Result<(), StorageError> {
        self.settle();
        match self.notices.pop() {
            Some(Notice::Opened(outcome) | Notice::Closed(outcome)) => outcome,
            other => panic!("it has not ended: {other:?}"),
        }
    }

    pub fn has_warned(&self, words: &str) -> bool {
        self.notices
            .iter()
            .any(|notice| matches!(notice, Notice::Warning(text) if text.contains(words)))
    }

    /// One turn of the loop, without performing anything.
    pub fn turn(&mut self) {
        self.engine.handle_timeout();
        while let Some(task) = self.engine.poll_storage() {
            assert!(self.tasks.iter().all(|out| out.lane() != task.lane()), "one task to a lane");
            self.tasks.push(task);
        }
        self.notices.extend(std::iter::from_fn(|| self.engine.poll_notice()));
        while let Some(event) = self.engine.poll_event() {
            self.has_shut_down |= event == Event::Shutdown;
        }
        assert_owes_nothing(&mut self.engine, self.tasks.len(), self.clients.values().copied());
    }

    pub fn perform(&mut self, index: usize) {
        let task = self.tasks.remove(index);
        let result = if (self.fails)(task.step()) {
            self.disk.botch(task.step());
            Err(io::Error::other("no room"))
        } else {
            self.disk.perform(task.step())
        };
        self.performed.push(task.step().clone());
        self.engine.handle_storage(task, result);
    }

    /// Does all that can be done without time passing.
    pub fn settle(&mut self) {
        for _ in 0..100_000 {
            self.turn();
            match self.tasks.iter().position(|task| !self.paused.contains(&task.lane())) {
                Some(index) => self.perform(index),
                None if self.engine.poll_timeout().is_some_and(|wait| wait.is_zero()) => {}
                None => return,
            }
        }
        panic!("the engine never rests");
    }

    pub fn skip(&mut self, ms: u64) {
        self.disk.now_ms += ms;
        self.engine.set_time(Now::new(self.disk.now_ms * 1000, self.disk.now_ms * 1000));
    }

    /// Lets time pass, waking the engine only when it asks to be.
    pub fn advance(&mut self, ms: u64) {
        let end_ms = self.disk.now_ms + ms;
        self.settle();
        while let Some(wait) = self.engine.poll_timeout().map(|wait| wait.as_millis() as u64)
            && wait <= end_ms - self.disk.now_ms
        {
            self.skip(wait);
            self.settle();
        }
        self.skip(end_ms - self.disk.now_ms);
    }

    pub fn client(&mut self, name: &str) -> ClientId {
        let connect = || self.engine.connect(Peer::remote("127.0.0.1:2", "127.0.0.1:1"));
        *self.clients.entry(name.to_owned()).or_insert_with(connect)
    }

    /// Sends a pipeline, with `;` between its commands, and does nothing else.
    pub fn send(&mut self, name: &str, commands: &str) {
        let id = self.client(name);
        self.engine.handle_input(id, (commands.replace(';', "\n") + "\n").as_bytes());
    }

    pub fn take_replies(&mut self, name: &str) -> Vec<Reply> {
        let id = self.client(name);
        let mut output = self.engine.output(id);
        let len = output.len();
        let next = || (!output.is_empty()).then(|| Reply::read(&mut output).unwrap());
        let replies = std::iter::from_fn(next).collect();
        self.engine.consume_output(id, len);
        replies
    }

    pub fn call(&mut self, commands: &str) -> String {
        self.call_as("", commands)
    }

    fn call_as(&mut self, name: &str, commands: &str) -> String {
        self.send(name, commands);
        self.settle();
        self.take_replies(name).iter().map(Reply::to_string).collect::<Vec<_>>().join("; ")
    }

    pub fn info(&mut self, field: &str) -> String {
        self.send("info", "INFO persistence");
        self.settle();
        let [Reply::Bulk(text)] = &self.take_replies("info")[..] else { panic!("no reply") };
        let value = |line: &str| Some(line.strip_prefix(field)?.strip_prefix(':')?.to_owned());
        String::from_utf8_lossy(text).lines().find_map(value).expect(field)
    }

    /// Runs a transcript, settling after each line:
    ///
    /// ```text
    /// SET k v; GET k => OK; "v"      a pipeline and its replies, where … stands for any text
    /// @ann SAVE =>                   another client, which gets no reply yet
    /// @ann => OK                     what has reached it since
    /// info aof_enabled => 1          a field of INFO persistence
    /// +1500ms                        time passes
    /// ```
    #[track_caller]
    pub fn run(&mut self, transcript: &str) -> &mut Self {
        for line in transcript.lines().map(str::trim).filter(|line| !line.is_empty()) {
            if let Some(ms) = line.strip_prefix('+').and_then(|rest| rest.strip_suffix("ms")) {
                self.advance(ms.parse().unwrap());
                continue;
            }
            let (request, expected) = line.split_once("=>").expect("a line has an arrow");
            let actual = match request.split_once(' ') {
                Some(("info", field)) => self.info(field.trim()),
                Some((name, commands)) if name.starts_with('@') => self.call_as(name, commands),
                _ => self.call(request),
            };
            assert!(matches(expected.trim(), &actual), "\n  at: {line}\n got: {actual}");
        }
        self
    }
}

fn matches(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('…') else { return pattern == text };
    let Some(text) = text.strip_prefix(start) else { return false };
    (0..=text.len()).filter_map(|at| text.get(at..)).any(|end| matches(rest, end))
}
