//! A host with no sockets or files, on virtual time.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Mutex};

use ruddle_core::storage::{Notice, StorageError};
use ruddle_core::{ClientId, Config, Engine, Event, Files, Now, Peer, Reply, split_words};

use super::disk::Disk;

const START_MS: u64 = 1_700_000_000_000;

/// Limits that keep a lawful request cheap, and thresholds that a short input crosses.
const SETTINGS: &str = "proto-max-bulk-len=1mb lua-memory-limit=4mb busy-reply-threshold=5 \
    enable-debug-command=local protected-mode=no save= hash-max-listpack-entries=4 \
    set-max-intset-entries=4 set-max-listpack-entries=4 zset-max-listpack-entries=4 \
    list-max-listpack-size=3 list-compress-depth=1 stream-node-max-entries=3";

pub struct Host {
    pub engine: Engine,
    pub disk: Disk,
    /// Who makes each [`Host::call`].
    pub caller: Peer,
    /// The links that the engine has asked for. Nothing is connected to.
    pub dialled: Vec<ClientId>,
    opened: Option<Result<(), StorageError>>,
    now_ms: u64,
}

/// Each look at the clock takes a millisecond, so a script is ended at the same place in any run.
fn script_clock() -> u64 {
    thread_local!(static NOW_NS: Cell<u64> = const { Cell::new(0) });
    NOW_NS.replace(NOW_NS.get() + 1_000_000)
}

impl Host {
    /// `settings` are `name=value` words.
    pub fn new(settings: &str) -> Self {
        let mut config = Config::default();
        for pair in SETTINGS.split(' ').chain(settings.split_whitespace()) {
            let (name, value) = pair.split_once('=').unwrap();
            config.set(name, value).unwrap();
        }
        Self::with(config)
    }

    pub fn with(config: Config) -> Self {
        let mut engine = Engine::new(config, 1, Now::new(START_MS * 1000, START_MS * 1000));
        engine.set_script_clock(script_clock);
        let (disk, caller) = (Disk::default(), Peer::embedded());
        Self { engine, disk, caller, dialled: Vec::new(), opened: None, now_ms: START_MS }
    }

    pub fn open(mut self, disk: Disk) -> Result<Self, StorageError> {
        self.disk = disk;
        self.engine.open_storage();
        self.settle();
        self.opened.take().expect("opening ends").map(|()| self)
    }

    /// A client that may not use DEBUG.
    pub fn stranger(&mut self) -> ClientId {
        self.engine.connect(Peer::remote("192.0.2.2:50000", "192.0.2.1:7000"))
    }

    /// Does all that can be done without time passing.
    pub fn settle(&mut self) {
        for _ in 0..100_000 {
            self.engine.handle_timeout();
            while let Some(task) = self.engine.poll_storage() {
                let result = self.disk.perform(task.step());
                self.engine.handle_storage(task, result);
            }
            while let Some(notice) = self.engine.poll_notice() {
                if let Notice::Opened(outcome) = notice {
                    self.opened = Some(outcome);
                }
            }
            while let Some(event) = self.engine.poll_event() {
                if let Event::Dial(id) = event {
                    self.dialled.push(id);
                }
            }
            if self.engine.poll_timeout().is_none_or(|wait| !wait.is_zero()) {
                return;
            }
        }
        panic!("the engine never rests");
    }

    pub fn advance(&mut self, ms: u64) {
        self.now_ms += ms;
        self.engine.set_time(Now::new(self.now_ms * 1000, self.now_ms * 1000));
        self.settle();
    }

    /// Says that the links which the engine has asked for are connected, and returns them.
    pub fn connect_dialled(&mut self) -> Vec<ClientId> {
        for &link in &self.dialled {
            self.engine.handle_connected(link, "192.0.2.8:50000", "192.0.2.2:7000");
        }
        std::mem::take(&mut self.dialled)
    }

    pub fn take_output(&mut self, id: ClientId) -> Vec<u8> {
        let output = self.engine.output(id).to_vec();
        self.engine.consume_output(id, output.len());
        output
    }

    /// Runs a request on a client of its own, which must get exactly one reply.
    pub fn call_words(&mut self, words: &[&[u8]]) -> Reply {
        let id = self.engine.connect(self.caller.clone());
        self.engine.handle_command(id, words);
        if self.engine.output(id).is_empty() {
            self.settle();
        }
        let [reply] = replies(&self.take_output(id)).try_into().expect("one reply");
        self.engine.disconnect(id);
        reply
    }

    /// Runs requests with `;` between them, and returns the last reply.
    pub fn call(&mut self, requests: &str) -> Reply {
        let call = |request: &str| {
            let words = split_words(request.as_bytes()).unwrap();
            self.call_words(&slices(&words))
        };
        requests.split(';').map(call).reduce(|_, last| last).unwrap()
    }

    pub fn digest(&mut self) -> String {
        let Reply::Status(digest) = self.call("DEBUG DIGEST") else { panic!("no digest") };
        String::from_utf8(digest).unwrap()
    }
}

pub fn slices(words: &[Vec<u8>]) -> Vec<&[u8]> {
    words.iter().map(Vec::as_slice).collect()
}

/// Whatever a client sent, what it gets back is whole replies.
pub fn replies(output: &[u8]) -> Vec<Reply> {
    let mut rest = output;
    let read = |rest: &mut _| {
        Reply::read(rest).unwrap_or_else(|error| panic!("{error:?}: {}", output.escape_ascii()))
    };
    std::iter::from_fn(|| (!rest.is_empty()).then(|| read(&mut rest))).collect()
}

pub fn is_success(reply: &Reply) -> bool {
    !matches!(reply, Reply::Error(_))
}

/// An input's first line, and the rest.
pub fn split_line(input: &[u8]) -> (&[u8], &[u8]) {
    let end = input.iter().position(|&byte| byte == b'\n');
    end.map_or((input, &[]), |end| (&input[..end], &input[end + 1..]))
}

#[derive(Clone, Default)]
pub struct TextFiles(Arc<Mutex<BTreeMap<String, Vec<u8>>>>);

impl TextFiles {
    pub fn with(files: &[(&str, &[u8])]) -> Self {
        let files = files.iter().map(|&(path, text)| (path.into(), text.into()));
        Self(Arc::new(Mutex::new(files.collect())))
    }
}

impl Files for TextFiles {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.0.lock().unwrap().get(path).cloned().ok_or(io::ErrorKind::NotFound.into())
    }

    fn replace(&self, path: &str, text: &[u8]) -> io::Result<()> {
        self.0.lock().unwrap().insert(path.into(), text.into());
        Ok(())
    }

    fn expand(&self, pattern: &str, _: &str) -> io::Result<Vec<String>> {
        Ok(vec![pattern.into()])
    }
}
