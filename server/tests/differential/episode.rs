//! A few hundred commands on empty databases, under one choice of thresholds.

use std::time::Duration;

use ruddle_core::{ClientId, Peer, Protocol, Reply};

use crate::draws::{Dice, Drawn};
use crate::leveling::{self, Allowance, allowance, leaves};
use crate::nodes::{Frame, RedisClient, RedisServer, Request, Ruddle, request, show, unix_ms};

const STEPS: usize = 400;
/// With a deadline this near, the two sides could disagree on whether it has passed.
const NEAR: Duration = Duration::from_secs(120);

pub struct Difference {
    pub command: String,
    pub report: String,
}

type Checked<T = ()> = Result<T, Difference>;

pub struct Episode {
    dice: Dice,
    ruddle: Ruddle,
    redis: RedisClient,
    /// A second client of each, which subscribes and hears keyspace events.
    our_listener: ClientId,
    their_listener: RedisClient,
    /// Is fed Ruddle's effects log at the end.
    replica: Ruddle,
    history: Vec<Request>,
    /// A stored result takes the smallest form here. In Redis its form and order follow the
    /// algorithm chosen and the order of hash tables, so neither is compared from then on.
    has_copied_sets: bool,
    /// Large encodings that one side may report where the other has `listpack`.
    drifting_encodings: Vec<&'static str>,
    pub compared: u64,
}

impl Episode {
    pub fn new(server: &RedisServer, protocol: Protocol, seed: u64, family: Option<&str>) -> Self {
        let mut ruddle = Ruddle::new(protocol, seed);
        ruddle.engine.record_effects(true);
        Self {
            dice: Dice::new(seed, family),
            our_listener: ruddle.engine.connect(Peer::embedded().speaking(protocol)),
            ruddle,
            redis: server.connect(protocol),
            their_listener: server.connect(protocol),
            replica: Ruddle::new(protocol, !seed),
            history: Vec::new(),
            has_copied_sets: false,
            drifting_encodings: Vec::new(),
            compared: 0,
        }
    }

    pub fn play(&mut self) -> Checked {
        self.redis.call(&request("FLUSHALL"));
        let settings = self.dice.settings();
        self.replica.call(&settings);
        self.compare("config|set", &settings)?;
        self.tell_listeners("psubscribe", &request("PSUBSCRIBE __keyevent@*"))?;
        for _ in 0..STEPS {
            let Drawn { command, request } = self.dice.command();
            match command {
                "multi" if request.len() == 1 => self.transaction()?,
                _ if command.ends_with("subscribe") => self.tell_listeners(command, &request)?,
                _ => self.compare(command, &request)?,
            }
            if self.ruddle.engine.poll_timeout().is_some_and(|wait| wait < NEAR) {
                return Ok(());
            }
        }
        self.compare_data()
    }

    fn transaction(&mut self) -> Checked {
        self.compare("multi", &request("MULTI"))?;
        for _ in 0..self.dice.rng.usize(..5) {
            let Drawn { command, request } = self.dice.command();
            let is_exact = allowance(command) == Allowance::None && !command.starts_with("object");
            let needs_a_look = command.starts_with('x')
                || command.starts_with("sort")
                || leveling::key_of_name_range(command, &request).is_some()
                || leveling::key_of_distances(command, &request).is_some();
            if is_exact && !command.ends_with("subscribe") && !needs_a_look {
                self.compare(command, &request)?;
            }
        }
        let end = if self.dice.rng.u8(..8) == 0 { "discard" } else { "exec" };
        self.compare(end, &request(end))
    }

    /// Sends one request to both sides, and compares the replies and the events.
    fn compare(&mut self, command: &str, request: &Request) -> Checked {
        if leveling::meets_redis_bug(command, request) || self.sorts_by_chance(command, request) {
            return Ok(());
        }
        if let Some(key) = leveling::key_of_name_range(command, request)
            && !self.ranked_members(key).is_sorted()
        {
            return Ok(());
        }
        self.history.push(request.clone());
        self.has_copied_sets |= matches!(command, "sinterstore" | "sunionstore" | "sdiffstore");
        self.drifting_encodings.extend(leveling::encoding_drift_after(command));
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
        self.compared += 1;
        let allowed = self.allowance(command, request);
        let is_drift = command == "object|encoding"
            && (self.is_encoding_drift(&ours.reply, &theirs.reply)
                || self.has_copied_sets && self.is_set(request.get(2)));
        if !is_drift && !leveling::agree(allowed, &ours, &theirs) {
            return Err(self.difference(
                command,
                request,
                "Redis",
                &describe(&ours),
                &describe(&theirs),
            ));
        }
        self.compare_messages(command, request)?;
        match (leveling::key_of_distances(command, request), &ours.reply) {
            (Some(key), Reply::Integer(1..)) => self.level_distances(command, key),
            _ => Ok(()),
        }
    }

    fn ranked_members(&mut self, key: &[u8]) -> Vec<Vec<u8>> {
        let asked = [request("ZRANGE"), vec![key.to_vec()], request("0 -1")].concat();
        strings(&self.ruddle.call(&asked).reply)
    }

    /// Checks that stored distances are close, then gives Redis ours.
    fn level_distances(&mut self, command: &str, key: &[u8]) -> Checked {
        for member in self.ranked_members(key) {
            let asked = vec![b"ZSCORE".to_vec(), key.to_vec(), member.clone()];
            let [ours, theirs] = [self.ruddle.call(&asked), self.redis.call(&asked)]
                .map(|frame| frame.reply.to_string());
            if !leveling::are_close_distances(&ours, &theirs) {
                return Err(self.difference(command, &asked, "Redis", &ours, &theirs));
            }
            let score = ours.trim_matches('"').into();
            self.redis.call(&vec![b"ZADD".to_vec(), key.to_vec(), score, member]);
        }
        self.their_listener.drain();
        Ok(())
    }

    fn is_set(&mut self, key: Option<&Vec<u8>>) -> bool {
        let asked = request("TYPE").into_iter().chain(key.cloned()).collect();
        self.ruddle.call(&asked).bytes == b"+set\r\n"
    }

    fn is_encoding_drift(&self, ours: &Reply, theirs: &Reply) -> bool {
        let mut names = [ours, theirs].map(Reply::to_string);
        names.sort();
        let is_drift = |large| names == ["\"listpack\"", large];
        leveling::is_embstr_drift(ours, theirs)
            || self.drifting_encodings.iter().copied().any(is_drift)
    }

    fn sorts_by_chance(&mut self, command: &str, sort: &Request) -> bool {
        let ("sort" | "sort_ro", Some(key)) = (command, sort.get(1)) else { return false };
        let [source_type, encoding] = ["TYPE", "OBJECT ENCODING"].map(|question| {
            self.ruddle.call(&[request(question), vec![key.clone()]].concat()).reply.to_string()
        });
        let is_hashed = encoding == "\"hashtable\"" || source_type == "set" && self.has_copied_sets;
        leveling::sorts_by_chance(sort, &source_type, is_hashed)
    }

    /// Redis is asked inside a transaction, where it answers null rather than block.
    fn compare_blocked(&mut self, command: &str, blocked: &Request) -> Checked {
        self.ruddle.engine.unblock(self.ruddle.client);
        self.ruddle.drain(self.ruddle.client);
        self.ruddle.call(&request("UNWATCH"));
        self.redis.call(&request("UNWATCH"));
        self.redis.call(&request("MULTI"));
        self.redis.call(blocked);
        let theirs = self.redis.call(&request("EXEC"));
        self.compared += 1;
        if theirs.reply != Reply::Array(vec![Reply::Null]) {
            return Err(self.difference(command, blocked, "Redis", "(blocks)", &describe(&theirs)));
        }
        self.compare_messages(command, blocked)
    }

    /// Where chance or the clock made a choice that stays in the data, Redis is made to follow it.
    fn ask_redis(&mut self, command: &str, asked: &Request, ours: &Reply) -> Frame {
        let chosen = strings(ours);
        match (command, &chosen[..]) {
            ("spop", [_, ..]) => {
                let scratch = b"scratch".to_vec();
                self.redis.call(&vec![b"COPY".to_vec(), asked[1].clone(), scratch.clone()]);
                let theirs = self.redis.call(&[&[asked[0].clone(), scratch], &asked[2..]].concat());
                self.redis.call(&request("DEL scratch"));
                self.redis.call(&[&[b"SREM".to_vec(), asked[1].clone()], &chosen[..]].concat());
                self.their_listener.drain();
                self.ruddle.drain(self.our_listener);
                theirs
            }
            ("xadd", [id]) if is_recent_id(id) && is_id_left_to_clock(asked) => {
                let mut pinned = asked.clone();
                pinned
                    .iter_mut()
                    .skip(2)
                    .filter(|word| *word == b"*")
                    .take(1)
                    .for_each(|word| word.clone_from(id));
                self.redis.call(&pinned)
            }
            _ => self.redis.call(asked),
        }
    }

    fn allowance(&mut self, command: &str, asked: &Request) -> Allowance {
        let is_given =
            |word: &str| asked.iter().any(|given| given.eq_ignore_ascii_case(word.as_bytes()));
        match (allowance(command), asked.get(1)) {
            (allowed @ Allowance::UnorderedIfLarge(_), Some(key)) => {
                let encoding =
                    self.ruddle.call(&[request("OBJECT ENCODING"), vec![key.clone()]].concat());
                let is_large = encoding.bytes.ends_with(b"hashtable\r\n");
                if is_large || command == "smembers" && self.has_copied_sets {
                    allowed
                } else {
                    Allowance::None
                }
            }
            (Allowance::Page(_), _)
                if asked
                    .get(1 + usize::from(command != "scan"))
                    .is_some_and(|cursor| cursor != b"0") =>
            {
                Allowance::AnyPage
            }
            (Allowance::Page(_), _) if is_given("NOVALUES") => Allowance::Page(1),
            (allowed, _) => allowed,
        }
    }

    fn tell_listeners(&mut self, command: &str, request: &Request) -> Checked {
        self.history.push([vec![b"(listener)".to_vec()], request.clone()].concat());
        self.ruddle.send(self.our_listener, request);
        self.their_listener.send(request);
        self.compared += 1;
        self.compare_messages(command, request)
    }

    fn compare_messages(&mut self, command: &str, request: &Request) -> Checked {
        let ours = self.ruddle.drain(self.our_listener).into_iter().map(|frame| frame.reply);
        let (ours, theirs) =
            (Reply::Array(ours.collect()), Reply::Array(self.their_listener.drain()));
        // Patterns are tried, and channels left, in the order of a hash table.
        let is_unordered =
            command.ends_with("unsubscribe") || matches!(command, "publish" | "exec");
        if ours == theirs
            || is_unordered && leveling::sorted(&ours, 1) == leveling::sorted(&theirs, 1)
        {
            return Ok(());
        }
        let [ours, theirs] = [ours, theirs].map(|heard| {
            format!("(heard) {heard}").replace("\"pmessage\", \"__keyevent@*\", ", "")
        });
        Err(self.difference(command, request, "Redis", &ours, &theirs))
    }

    /// Reads every key back from Redis, from Ruddle and from the replica of Ruddle.
    fn compare_data(&mut self) -> Checked {
        let source = self.replica.engine.connect(Peer::replay());
        self.replica.engine.handle_input(source, self.ruddle.engine.effects());
        let refused =
            self.replica.drain(source).into_iter().find(|frame| {
                leaves(&frame.reply).iter().any(|leaf| matches!(leaf, Reply::Error(_)))
            });
        if let Some(frame) = refused {
            return Err(self.difference(
                "effects",
                &Vec::new(),
                "the replica",
                "",
                &describe(&frame),
            ));
        }
        for db in 0..16 {
            self.read_back("select", request(&format!("SELECT {db}")))?;
            for key in strings(&self.read_back("keys", request("KEYS *"))?) {
                let about = |before: &str, after: &[&str]| {
                    [
                        request(before),
                        vec![key.clone()],
                        after.iter().map(|&word| word.into()).collect(),
                    ]
                    .concat()
                };
                self.read_back("pexpiretime", about("PEXPIRETIME", &[]))?;
                self.compare("object|encoding", &about("OBJECT ENCODING", &[]))?;
                match self.read_back("type", about("TYPE", &[]))?.to_string().as_str() {
                    "string" => self.read_back("get", about("GET", &[]))?,
                    "list" => self.read_back("lrange", about("LRANGE", &["0", "-1"]))?,
                    "set" => self.read_back("smembers", about("SMEMBERS", &[]))?,
                    "zset" => {
                        self.read_back("zrange", about("ZRANGE", &["0", "-1", "WITHSCORES"]))?
                    }
                    "stream" => self.read_back(
                        "xinfo|stream",
                        about("XINFO STREAM", &["FULL", "COUNT", "0"]),
                    )?,
                    "hash" => {
                        let fields = strings(&self.read_back("hkeys", about("HKEYS", &[]))?);
                        let start = about("HPEXPIRETIME", &["FIELDS", &fields.len().to_string()]);
                        self.read_back("hpexpiretime", [start, fields].concat())?;
                        self.read_back("hgetall", about("HGETALL", &[]))?
                    }
                    other => panic!("no way to read back a {other}"),
                };
            }
        }
        Ok(())
    }

    fn read_back(&mut self, command: &str, request: Request) -> Checked<Reply> {
        let compared = self.compared;
        self.compare(command, &request)?;
        self.compared = compared;
        let (ours, copy) = (self.ruddle.call(&request), self.replica.call(&request));
        if !leveling::agree(allowance(command), &ours, &copy) {
            return Err(self.difference(
                command,
                &request,
                "the replica",
                &describe(&ours),
                &describe(&copy),
            ));
        }
        Ok(ours.reply)
    }

    fn difference(
        &self,
        command: &str,
        request: &Request,
        other: &str,
        ours: &str,
        theirs: &str,
    ) -> Difference {
        let keys: Vec<_> = request.iter().filter(|word| word.starts_with(b"key:")).collect();
        let mentions =
            |earlier: &&Request| keys.is_empty() || keys.iter().any(|key| earlier.contains(key));
        let related: Vec<_> = self.history[1..].iter().filter(mentions).map(show).collect();
        let latest = related[related.len().saturating_sub(12)..].join("\n    ");
        let (request, settings) = (show(request), show(&self.history[0]));
        let report = format!(
            "{request}\n  Ruddle: {ours:.900}\n  {other}: {theirs:.900}\n  after {settings}\n    {latest}\n"
        );
        Difference { command: command.into(), report }
    }
}

fn describe(frame: &Frame) -> String {
    format!("{}    ({})", frame.reply, frame.bytes[..frame.bytes.len().min(40)].escape_ascii())
}

fn strings(reply: &Reply) -> Vec<Vec<u8>> {
    let bulk =
        |leaf: &Reply| if let Reply::Bulk(bytes) = leaf { Some(bytes.clone()) } else { None };
    leaves(reply).into_iter().filter_map(bulk).collect()
}

fn is_recent_id(id: &[u8]) -> bool {
    let ms = String::from_utf8_lossy(id).split('-').next().and_then(|ms| ms.parse::<i64>().ok());
    ms.is_some_and(|ms| ms.abs_diff(unix_ms()) < NEAR.as_millis() as u64)
}

/// Whether the ID of an XADD is `*`. Only the argument of an option can precede it and look like one.
fn is_id_left_to_clock(xadd: &Request) -> bool {
    let is_id = |word: &[u8]| word == b"*" || word.first().is_some_and(u8::is_ascii_digit);
    let takes_value = |word: &[u8]| {
        ["MAXLEN", "MINID", "LIMIT", "~", "="]
            .iter()
            .any(|option| word.eq_ignore_ascii_case(option.as_bytes()))
    };
    let id = xadd[1..].windows(2).find(|pair| is_id(&pair[1]) && !takes_value(&pair[0]));
    id.is_some_and(|pair| pair[1] == b"*")
}
