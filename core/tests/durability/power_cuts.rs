//! A seeded simulation. Clients write while lanes advance in any order, steps fail, and saves,
//! rewrites and changes of settings come and go. After every step a copy of the disk loses power, or
//! its process. It must then open with the data of one moment, no earlier than the last promised.
//!
//! `RUDDLE_SEEDS=2000 cargo test -p ruddle-core --test durability power` searches for longer.

use std::collections::BTreeMap;

use fastrand::Rng;
use ruddle_core::Reply;
use ruddle_core::storage::{Lane, Notice};

use crate::disk::Disk;
use crate::host::Host;

const SEEDS: u64 = 25;
const LIVES: usize = 4;
const MOVES_PER_LIFE: usize = 250;
const KEYS: [&str; 3] = ["a", "b", "c"];
const DATABASES: usize = 2;
const OPENINGS: [&str; 5] = [
    "appendonly=yes",
    "appendonly=yes, save=",
    "appendonly=no",
    "save=1 1",
    "appendonly=no, save=1 1",
];

/// Each key's value, by database.
type State = BTreeMap<(usize, &'static str), String>;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Crash {
    Kill,
    PowerCut,
}

/// Every state that the data has had, and the earliest that each kind of crash may go back to.
struct Model {
    states: Vec<State>,
    floors: [usize; 2],
}

impl Model {
    fn promise(&mut self, state: usize, crash: Crash) {
        self.floors[..=crash as usize].iter_mut().for_each(|floor| *floor = state.max(*floor));
    }

    /// Returns the number of the state that was recovered.
    fn admit(&self, recovered: &State, crash: Crash) -> usize {
        let floor = self.floors[crash as usize];
        let found = self.states.iter().rposition(|state| state == recovered);
        found.filter(|&number| number >= floor).unwrap_or_else(|| {
            panic!("{crash:?} left state {found:?}, {recovered:?}, but {floor} was promised")
        })
    }
}

/// A client's one pipeline, which it has not had all the replies to.
struct Request {
    client: String,
    replies_owed: usize,
    /// What replies without an error will mean: that this state outlives such a crash.
    promise: Option<(usize, Crash)>,
    /// They will also show the log to be on, unless `appendonly` has been set since.
    confirms_log: bool,
    is_write: bool,
}

/// One process, from its start to its crash.
struct Life<'a> {
    host: Host,
    rng: &'a mut Rng,
    model: &'a mut Model,
    /// What an acknowledged write outlives while the log is on.
    policy: Crash,
    is_open: bool,
    is_logging: bool,
    has_written: bool,
    has_log_failed: bool,
    requests: Vec<Request>,
    clients: usize,
}

fn recover(disk: Disk, settings: &str) -> State {
    let mut host = Host::open(disk, settings);
    let mut state = State::new();
    for db in 0..DATABASES {
        host.send("", &format!("SELECT {db}; MGET {}", KEYS.join(" ")));
        let Some(Reply::Array(values)) = host.take_replies("").pop() else { panic!("no data") };
        for (key, value) in KEYS.into_iter().zip(values) {
            if let Reply::Bulk(value) = value {
                state.insert((db, key), String::from_utf8(value).unwrap());
            }
        }
    }
    state
}

impl<'a> Life<'a> {
    fn begin((disk, crash): (Disk, Crash), rng: &'a mut Rng, model: &'a mut Model) -> Self {
        let (name, policy) =
            [("always", Crash::PowerCut), ("everysec", Crash::Kill)][rng.usize(..2)];
        let opening = OPENINGS[rng.usize(..OPENINGS.len())];
        let settings = format!(
            "{opening}, appendfsync={name}, auto-aof-rewrite-min-size=900, \
             stop-writes-on-bgsave-error=no"
        );
        // The history goes on from the state that these settings find.
        let state = model.admit(&recover(disk.clone(), opening), crash);
        model.states.push(model.states[state].clone());
        model.floors[Crash::Kill as usize] = model.floors[crash as usize];
        let mut host = Host::new(disk, &settings);
        host.engine.open_storage();
        let (is_open, is_logging, requests) = (false, false, Vec::new());
        Self {
            host,
            rng,
            model,
            policy,
            is_open,
            is_logging,
            has_written: false,
            has_log_failed: false,
            requests,
            clients: 0,
        }
    }

    fn make_move(&mut self) {
        match self.rng.usize(..24) {
            0..4 if self.is_open => self.write(),
            4 if self.is_open => self.administer(),
            5 => self.host.skip(self.rng.u64(..1500)),
            _ if self.host.tasks.is_empty() => {}
            _ => {
                let is_faulty = self.is_open && self.rng.usize(..50) == 0;
                self.host.fails = if is_faulty { |_| true } else { |_| false };
                let task = self.rng.usize(..self.host.tasks.len());
                if is_faulty && self.host.tasks[task].lane() != Lane::Background {
                    self.has_log_failed = true;
                    if self.policy == Crash::Kill || !self.is_logging {
                        self.void_promises_of_writes();
                    }
                }
                self.host.perform(task);
                self.crash();
            }
        }
        if self.rng.usize(..4) > 0 {
            self.host.turn();
        }
        if !self.is_open && self.host.notices.contains(&Notice::Opened(Ok(()))) {
            self.is_open = true;
            self.is_logging = self.host.engine.config().get("appendonly").unwrap() == "yes";
        }
    }

    /// Once the log has failed, only `always` keeps their replies back, and only while it is on.
    fn void_promises_of_writes(&mut self) {
        self.requests.iter_mut().filter(|it| it.is_write).for_each(|it| it.promise = None);
    }

    fn write(&mut self) {
        let mut state = self.model.states.last().unwrap().clone();
        let db = self.rng.usize(..DATABASES);
        let mut commands: Vec<_> =
            (0..self.rng.usize(1..4)).map(|_| self.change(&mut state, db)).collect();
        if commands.len() > 1 {
            commands = [vec!["MULTI".into()], commands, vec!["EXEC".into()]].concat();
        }
        let promise = self.is_logging.then_some((self.model.states.len(), self.policy));
        if self.send(&format!("SELECT {db}; {}", commands.join("; ")), promise) {
            self.model.states.push(state);
            self.has_written = true;
        }
    }

    /// Changes `state`, and returns the command that does the same.
    fn change(&mut self, state: &mut State, db: usize) -> String {
        let (key, text) = (KEYS[self.rng.usize(..KEYS.len())], self.rng.u16(..).to_string());
        match self.rng.usize(..24) {
            0 => {
                state.clear();
                "FLUSHALL".into()
            }
            1 => {
                *state = state
                    .iter()
                    .map(|(&(db, key), value)| ((1 - db, key), value.clone()))
                    .collect();
                "SWAPDB 0 1".into()
            }
            2..5 if state.remove(&(db, key)).is_some() => format!("DEL {key}"),
            5..12 => {
                state.insert((db, key), text.clone());
                format!("SET {key} {text}")
            }
            // Unlike SET, this shows a command that is replayed twice, or not at all.
            _ => {
                *state.entry((db, key)).or_default() += &text;
                format!("APPEND {key} {text}")
            }
        }
    }

    fn administer(&mut self) {
        // Until a write, a crashed save's snapshot may be newer than the log that was loaded.
        let durable = self.has_written.then_some((self.model.states.len() - 1, Crash::PowerCut));
        match self.rng.usize(..8) {
            0 => _ = self.send("BGSAVE SCHEDULE", None),
            1 | 2 => _ = self.send("BGREWRITEAOF", None),
            3 => _ = self.send("SAVE", durable),
            4 | 5 => _ = self.send("WAITAOF 1 0 0", durable),
            choice => {
                self.is_logging = false;
                if self.has_log_failed {
                    self.void_promises_of_writes();
                }
                self.requests.iter_mut().for_each(|request| request.confirms_log = false);
                self.send(
                    ["CONFIG SET appendonly no", "CONFIG SET appendonly yes"][choice - 6],
                    None,
                );
            }
        }
    }

    /// False if it is refused, which is known at once.
    fn send(&mut self, pipeline: &str, promise: Option<(usize, Crash)>) -> bool {
        self.clients += 1;
        let (client, replies_owed) = (self.clients.to_string(), pipeline.split(';').count());
        self.host.send(&client, pipeline);
        let confirms_log = pipeline.starts_with("WAITAOF");
        let is_write = pipeline.starts_with("SELECT");
        self.take_replies(Request { client, replies_owed, promise, confirms_log, is_write })
    }

    /// False if one of them is an error.
    fn take_replies(&mut self, mut request: Request) -> bool {
        let replies = self.host.take_replies(&request.client);
        request.replies_owed -= replies.len();
        if replies.iter().any(|reply| matches!(reply, Reply::Error(_))) {
            return false;
        } else if request.replies_owed > 0 {
            self.requests.push(request);
        } else if let Some((state, crash)) = request.promise {
            self.model.promise(state, crash);
            self.is_logging |= request.confirms_log;
        }
        true
    }

    /// Checks what a crash would leave now, and returns that.
    fn crash(&mut self) -> (Disk, Crash) {
        for request in std::mem::take(&mut self.requests) {
            let is_write = request.is_write;
            assert!(self.take_replies(request) || !is_write, "a write that has run gets an error");
        }
        let (disk, crash) = match self.rng.usize(..3) {
            0 => (self.host.disk.after_kill(), Crash::Kill),
            _ => (self.host.disk.after_power_cut(self.rng), Crash::PowerCut),
        };
        let settings = OPENINGS[self.rng.usize(..OPENINGS.len())];
        self.model.admit(&recover(disk.clone(), settings), crash);
        (disk, crash)
    }

    /// With a sound disk and time to spare, everybody gets an answer.
    fn drain(&mut self) {
        self.host.fails = |_| false;
        self.host.advance(10_000);
        self.crash();
        assert!(self.requests.is_empty(), "client {} waits for ever", self.requests[0].client);
    }
}

fn simulate(seed: u64) {
    let (mut rng, mut remains) = (Rng::with_seed(seed), (Disk::default(), Crash::PowerCut));
    let mut model = Model { states: vec![State::new()], floors: [0; 2] };
    for _ in 0..LIVES {
        let mut life = Life::begin(remains, &mut rng, &mut model);
        (0..life.rng.usize(..MOVES_PER_LIFE)).for_each(|_| life.make_move());
        if life.rng.usize(..4) == 0 {
            life.drain();
        }
        remains = life.crash();
    }
}

#[test]
fn no_crash_loses_a_promised_write_or_leaves_part_of_one() {
    #[expect(clippy::disallowed_methods, reason = "a test may look at its environment")]
    let seeds = std::env::var("RUDDLE_SEEDS").map_or(SEEDS, |count| count.parse().unwrap());
    for seed in 0..seeds {
        assert!(std::panic::catch_unwind(|| simulate(seed)).is_ok(), "with seed {seed}");
    }
}
