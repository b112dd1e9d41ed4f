//! A few hundred commands on empty databases, under one choice of thresholds.

use std::fmt::Display;
use std::time::Duration;

use ruddle_core::{ClientId, Peer, Protocol, Reply};

use crate::agreement::{agree, sorted, strings};
use crate::draws::{Dice, Drawn};
use crate::leveling::{self, Leveler};
use crate::nodes::{RedisClient, RedisServer, Request, Ruddle, request, show};

const STEPS: usize = 400;
/// With a deadline this near, the two sides could disagree on whether it has passed.
pub const NEAR: Duration = Duration::from_secs(120);

pub struct Difference {
    pub command: String,
    pub report: String,
}

pub type Checked<T = ()> = Result<T, Difference>;

pub struct Episode {
    dice: Dice,
    pub leveler: Leveler,
    pub ruddle: Ruddle,
    pub redis: RedisClient,
    /// A second client of each, which subscribes and hears keyspace events.
    our_listener: ClientId,
    their_listener: RedisClient,
    pub replica: Ruddle,
    history: Vec<Request>,
    /// How many drawn commands have been compared.
    pub compared: u64,
}

impl Episode {
    pub fn new(server: &RedisServer, protocol: Protocol, seed: u64, family: Option<&str>) -> Self {
        let mut ruddle = Ruddle::new(protocol, seed);
        ruddle.engine.record_effects(true);
        Self {
            dice: Dice::new(seed, family),
            leveler: Leveler::default(),
            our_listener: ruddle.engine.connect(Peer::embedded().speaking(protocol)),
            ruddle,
            redis: server.connect(protocol),
            their_listener: server.connect(protocol),
            replica: Ruddle::new(protocol, !seed),
            history: Vec::new(),
            compared: 0,
        }
    }

    pub fn play(&mut self) -> Checked {
        // Neither side sweeps by itself, or an `expired` event would come at a moment of its own.
        assert_eq!(self.redis.call(&request("DEBUG SET-ACTIVE-EXPIRE 0")).bytes, b"+OK\r\n");
        for flush in ["FLUSHALL", "SCRIPT FLUSH", "FUNCTION FLUSH"] {
            self.redis.call(&request(flush));
        }
        let settings = self.dice.settings();
        self.replica.call(&settings);
        self.compare("config|set", &settings)?;
        self.tell_listeners("psubscribe", &request("PSUBSCRIBE __keyevent@*"))?;
        for _ in 0..STEPS {
            let Drawn { command, request } = self.dice.command();
            if command == "multi" && request.len() == 1 {
                self.transaction()?;
            } else if command.ends_with("subscribe") {
                self.tell_listeners(command, &request)?;
            } else if self.leveler.may_ask(&mut self.ruddle, command, &request) {
                self.take_off_the_clock(command, &request)?;
                self.compare(command, &request)?;
            } else {
                continue;
            }
            self.compared += 1;
            if self.has_near_deadline() {
                return self.compare_expiry();
            }
        }
        self.compare_data()
    }

    fn has_near_deadline(&mut self) -> bool {
        self.ruddle.run_short_timers();
        self.ruddle.engine.poll_timeout().is_some_and(|wait| wait < NEAR)
    }

    /// Ends an episode whose last command has left a deadline near. If that had passed already,
    /// the same keys must expire on both sides.
    fn compare_expiry(&mut self) -> Checked {
        // Ruddle's clock still shows the time of that command.
        self.ruddle.engine.handle_timeout();
        if self.has_near_deadline() {
            return Ok(());
        }
        for db in 0..16 {
            self.redis.call(&request(&format!("SELECT {db}")));
            // A scan removes the expired keys that it meets.
            self.redis.call(&request("SCAN 0 COUNT 1000000"));
        }
        self.compare_messages("sweep", &request("(sweep)"))?;
        self.compare_data()
    }

    fn transaction(&mut self) -> Checked {
        let mut queue: Vec<_> =
            (0..self.dice.rng.usize(..5)).map(|_| self.dice.command()).collect();
        queue.retain(|Drawn { command, request }| {
            leveling::suits_transactions(command, request)
                && self.leveler.may_ask(&mut self.ruddle, command, request)
        });
        self.compare("multi", &request("MULTI"))?;
        for Drawn { command, request } in queue {
            self.compare(command, &request)?;
        }
        let end = if self.dice.rng.u8(..8) == 0 { "discard" } else { "exec" };
        self.compare(end, &request(end))
    }

    /// Sends one request to both sides, and compares the replies and the events.
    pub fn compare(&mut self, command: &str, request: &Request) -> Checked {
        self.history.push(request.clone());
        self.leveler.note(command);
        let Some(ours) = self.ruddle.try_call(request) else {
            return self.compare_blocked(command, request);
        };
        if leveling::is_own_refusal(&ours.reply) {
            return Ok(());
        }
        if command == "xadd" {
            self.dice.stream_ids.extend(strings(&ours.reply));
        }
        let theirs = self.ask_redis(command, request, &ours.reply);
        if !agree(self.leveler.allowance(&mut self.ruddle, command, request), &ours, &theirs) {
            return Err(self.difference(command, request, "Redis", ours, theirs));
        }
        // Redis raises no `del` when the last element of a vector set goes.
        if command == "vrem" {
            self.forget_messages();
        }
        self.compare_messages(command, request)?;
        self.level_distances(command, request, &ours.reply)
    }

    /// Redis is asked inside a transaction, where it answers null rather than block.
    fn compare_blocked(&mut self, command: &str, blocked: &Request) -> Checked {
        self.ruddle.engine.unblock(self.ruddle.client);
        self.ruddle.drain(self.ruddle.client);
        self.ruddle.call(&request("UNWATCH"));
        for step in [&request("UNWATCH"), &request("MULTI"), blocked] {
            self.redis.call(step);
        }
        let theirs = self.redis.call(&request("EXEC"));
        if theirs.reply != Reply::Array(vec![Reply::Null]) {
            return Err(self.difference(command, blocked, "Redis", "(blocks)", theirs));
        }
        self.compare_messages(command, blocked)
    }

    fn tell_listeners(&mut self, command: &str, request: &Request) -> Checked {
        self.history.push([vec![b"(listener)".to_vec()], request.clone()].concat());
        self.ruddle.send(self.our_listener, request);
        self.their_listener.send(request);
        self.compare_messages(command, request)
    }

    fn messages(&mut self) -> [Reply; 2] {
        let ours = self.ruddle.drain(self.our_listener).into_iter().map(|frame| frame.reply);
        [ours.collect(), self.their_listener.drain()].map(Reply::Array)
    }

    pub fn forget_messages(&mut self) {
        self.messages();
    }

    fn compare_messages(&mut self, command: &str, request: &Request) -> Checked {
        let [ours, theirs] = self.messages();
        // Patterns are tried, channels left and keys swept in the order of a hash table.
        let is_unordered =
            command.ends_with("unsubscribe") || matches!(command, "publish" | "exec" | "sweep");
        if ours == theirs || is_unordered && sorted(&ours, 1) == sorted(&theirs, 1) {
            return Ok(());
        }
        let [ours, theirs] = [ours, theirs]
            .map(|heard| format!("(heard) {heard}").replace(r#""pmessage", "__keyevent@*", "#, ""));
        Err(self.difference(command, request, "Redis", ours, theirs))
    }

    /// A report with the latest commands on the same keys.
    pub fn difference(
        &self,
        command: &str,
        request: &Request,
        other: &str,
        ours: impl Display,
        theirs: impl Display,
    ) -> Difference {
        let keys: Vec<_> = request.iter().filter(|word| word.starts_with(b"key:")).collect();
        let mentions =
            |earlier: &&Request| keys.is_empty() || keys.iter().any(|key| earlier.contains(key));
        let related: Vec<_> = self.history[1..].iter().filter(mentions).map(show).collect();
        let report = [
            show(request),
            format!("  Ruddle: {:.900}", ours.to_string()),
            format!("  {other}: {:.900}", theirs.to_string()),
            format!("  after {}", show(&self.history[0])),
            format!("    {}\n", related[related.len().saturating_sub(12)..].join("\n    ")),
        ];
        Difference { command: command.into(), report: report.join("\n") }
    }
}
