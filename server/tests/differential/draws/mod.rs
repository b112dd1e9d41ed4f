//! Drawing requests from the grammar in the command table.
//!
//! Each family's module may supply the value of an argument, by its name. What it leaves out is
//! drawn here by kind. One request in eight is then damaged.

mod array;
mod bitmap;
mod geo;
mod hash;
mod hyperloglog;
mod list;
mod scripting;
mod set;
mod sort;
mod sorted_set;
mod stream;
mod vector;

use fastrand::Rng;
use ruddle_core::syntax::{Argument, Shape, ValueKind};
use ruddle_core::{Command, commands};

use crate::leveling::is_drawn;
use crate::nodes::{Request, request};

/// Nothing here is both valid and large enough to make Redis allocate much.
const JUNK: &[&str] = &[
    "",
    "x",
    " 1",
    "+1",
    "01",
    "-0",
    "0",
    "-1",
    "1.5",
    "nan",
    "inf",
    "-inf",
    "1e400",
    "(",
    "*",
    "4294967296",
    "9223372036854775807",
    "-9223372036854775808",
    "9223372036854775808",
];

const STRINGS: &[&str] = &[
    "a",
    "b",
    "c",
    "d",
    "ab",
    "abc",
    "bcd",
    "",
    "0",
    "1",
    "2",
    "-7",
    "10",
    "01",
    "1.5",
    "3e2",
    "70000",
    "5000000000",
    "9223372036854775807",
    "-9223372036854775808",
    "two words",
    "\u{e9}t\u{e9}",
];

pub struct Drawn {
    pub command: &'static str,
    pub request: Request,
}

pub struct Dice {
    pub rng: Rng,
    /// The IDs that XADD has returned, for later commands to name.
    pub stream_ids: Vec<Vec<u8>>,
    /// The families that most commands come from.
    focus: Vec<&'static str>,
    /// One command in this many comes from elsewhere. Few let deep state build up.
    loyalty: u8,
    often: Vec<&'static Command>,
    seldom: Vec<&'static Command>,
}

fn family_of(command: &Command) -> &'static str {
    if command.name().starts_with("sort") { "sort" } else { command.family().name() }
}

/// The families whose data a family's commands read.
fn companions(family: &str) -> &'static [&'static str] {
    match family {
        "sort" => &["list", "set", "sorted-set", "hash", "string"],
        "sorted-set" => &["set"],
        "geo" => &["sorted-set"],
        "bitmap" | "hyperloglog" | "generic" => &["string"],
        _ => &[],
    }
}

impl Dice {
    pub fn new(seed: u64, only: Option<&str>) -> Self {
        let mut rng = Rng::with_seed(seed);
        let all = commands().iter().flat_map(Command::runnable);
        let all: Vec<_> = all.filter(|command| is_drawn(command.name())).collect();
        let mut families: Vec<_> = all.iter().map(|command| family_of(command)).collect();
        families.sort_unstable();
        families.dedup();
        families.retain(|family| only.is_none_or(|only| only == *family));
        assert!(!families.is_empty(), "FAMILY names no family");
        let focus =
            vec![families[rng.usize(..families.len())], families[rng.usize(..families.len())]];

        let is_companion = |family| focus.iter().any(|focus| companions(focus).contains(&family));
        let (often, mut seldom): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|command| focus.contains(&family_of(command)));
        if only.is_some() || rng.bool() {
            let shared = ["generic", if only.is_some() { "generic" } else { "transactions" }];
            seldom.retain(|command| {
                shared.contains(&family_of(command)) || is_companion(family_of(command))
            });
        }
        Self {
            loyalty: if rng.bool() { 5 } else { 50 },
            rng,
            stream_ids: Vec::new(),
            focus,
            often,
            seldom,
        }
    }

    pub fn pick(&mut self, choices: &[&str]) -> Vec<u8> {
        choices[self.rng.usize(..choices.len())].into()
    }

    pub fn number(&mut self, range: std::ops::RangeInclusive<i64>) -> Vec<u8> {
        self.rng.i64(range).to_string().into()
    }

    /// One of the few keys that `family` mostly uses.
    pub fn key_of(&mut self, family: &str) -> Vec<u8> {
        format!("key:{family}:{}", self.rng.u8(..3)).into()
    }

    /// A CONFIG SET with Redis's thresholds, or with ones that a few commands cross.
    pub fn settings(&mut self) -> Request {
        let is_small = self.rng.bool();
        let mut line = String::from("CONFIG SET notify-keyspace-events EAnoc");
        for (name, default, small) in [
            ("hash-max-listpack-entries", 512, 0..6),
            ("hash-max-listpack-value", 64, 4..70),
            ("set-max-intset-entries", 512, 0..6),
            ("set-max-listpack-entries", 128, 0..8),
            ("set-max-listpack-value", 64, 4..70),
            ("zset-max-listpack-entries", 128, 0..6),
            ("zset-max-listpack-value", 64, 4..70),
            ("list-max-listpack-size", -2, 1..6),
            ("list-compress-depth", 0, 0..3),
            ("stream-node-max-entries", 100, 1..6),
            ("array-slice-size", 4096, 256..257),
            ("hll-sparse-max-bytes", 3000, 20..90),
        ] {
            line += &format!(" {name} {}", if is_small { self.rng.i32(small) } else { default });
        }
        request(&line)
    }

    pub fn command(&mut self) -> Drawn {
        let command = loop {
            let from = if self.seldom.is_empty() || self.rng.u8(..self.loyalty) > 0 {
                &self.often
            } else {
                &self.seldom
            };
            let command = from[self.rng.usize(..from.len())];
            // Data should have time to build up.
            if !matches!(command.name(), "flushall" | "flushdb" | "swapdb" | "select")
                || self.rng.u8(..6) == 0
            {
                break command;
            }
        };
        let mut request = request(&command.name().replace('|', " "));
        let name_len = request.len();
        let own = scripting::arguments(self, command.name());
        match own.or_else(|| vector::arguments(self, command.name())) {
            Some(arguments) => request.extend(arguments),
            None => self.sequence(command, &command.arguments(), &mut request),
        }
        if self.rng.u8(..8) == 0 {
            self.damage(command, name_len, &mut request);
        }
        Drawn { command: command.name(), request }
    }

    fn sequence(&mut self, command: &Command, arguments: &[Argument], out: &mut Request) {
        let mut announced = None;
        for argument in arguments {
            if argument.is_optional && self.rng.u8(..5) < 3 {
                continue;
            }
            let most = if self.rng.u8(..8) == 0 { 9 } else { 3 };
            let some = self.rng.usize(1..=most);
            if let Shape::Value { kind: ValueKind::Count, .. } = argument.shape {
                announced = Some(some);
                out.push(some.to_string().into());
                continue;
            }
            // Lists that stand side by side, as XREAD's keys and IDs do, are equally long.
            let times = if argument.repeats { *announced.get_or_insert(some) } else { 1 };
            (0..times).for_each(|_| self.argument(command, &argument.shape, out));
        }
    }

    fn argument(&mut self, command: &Command, shape: &Shape, out: &mut Request) {
        match shape {
            Shape::Keyword(word) if self.rng.bool() => out.push(word.to_lowercase().into()),
            Shape::Keyword(word) => out.push(word.as_bytes().into()),
            Shape::Value { name, kind } => out.push(self.value(command, name, *kind)),
            Shape::Sequence(parts) => self.sequence(command, parts, out),
            Shape::OneOf(choices) => {
                let chosen = self.rng.usize(..choices.len());
                self.sequence(command, &choices[chosen..=chosen], out);
            }
        }
    }

    /// Removes, adds, replaces or swaps words, or adds options that may conflict with the others.
    fn damage(&mut self, command: &Command, name_len: usize, request: &mut Request) {
        let [at, other] = [(); 2].map(|()| self.rng.usize(name_len..=request.len()));
        match (self.rng.u8(..7), at < request.len() && other < request.len()) {
            (0, true) => drop(request.remove(at)),
            (1, true) => request.swap(at, other),
            (2..=4, true) => request[at] = self.pick(JUNK),
            (5, _) => request.insert(at, self.pick(JUNK)),
            _ => {
                let mut options = command.arguments();
                options.retain(|argument| argument.is_optional);
                self.sequence(command, &options, request);
            }
        }
    }

    fn value(&mut self, command: &Command, name: &str, kind: ValueKind) -> Vec<u8> {
        let family = family_of(command);
        let special = match family {
            "array" => array::value,
            "bitmap" => bitmap::value,
            "geo" => geo::value,
            "hash" => hash::value,
            "hyperloglog" => hyperloglog::value,
            "list" => list::value,
            "set" => set::value,
            "sort" => sort::value,
            "sorted-set" => sorted_set::value,
            "stream" => stream::value,
            "vectorset" => vector::value,
            _ => |_: &mut Self, _: &str, _: &str| None,
        };
        special(self, command.name(), name).unwrap_or_else(|| self.plain_value(family, name, kind))
    }

    /// Deadlines are long past or hours away, so that both sides agree on which have come.
    fn plain_value(&mut self, family: &str, name: &str, kind: ValueKind) -> Vec<u8> {
        let is_usual = self.rng.u8(..8) > 0;
        match (name, kind) {
            (_, ValueKind::Key) if is_usual && !matches!(family, "generic" | "transactions") => {
                self.key_of(family)
            }
            (_, ValueKind::Key) => {
                let focus = self.focus[self.rng.usize(..2)];
                let others = [&[focus, focus, "string"], companions(focus)].concat();
                let other = others[self.rng.usize(..others.len())];
                self.key_of(other)
            }
            ("seconds", _) if is_usual => self.number(10_000..=100_000_000),
            ("milliseconds", _) if is_usual => self.number(10_000_000..=100_000_000_000),
            ("seconds" | "milliseconds", _) => self.number(-2..=0),
            ("unix-seconds", _) if is_usual => self.number(7_000_000_000..=7_000_000_003),
            (_, ValueKind::UnixTime) if is_usual => {
                self.number(7_000_000_000_000..=7_000_000_000_003)
            }
            (_, ValueKind::UnixTime) => self.number(-1..=2),
            ("timeout", _) => self.pick(&["0", "1", "0.25"]),
            ("cursor", _) => self.pick(&["0"]),
            ("db" | "db1" | "db2", _) => self.pick(&["0", "0", "0", "1", "1", "16"]),
            ("type", _) => self.pick(&["string", "LIST", "set", "zset", "hash", "stream", "other"]),
            ("channel" | "shardchannel", _) => self.pick(&["news", "a", "b"]),
            ("lowerbound", _) if is_usual => self.pick(&["-9", "0", "0", "2", "-0.5", "-inf"]),
            ("upperbound", _) if is_usual => self.pick(&["1", "5", "10", "70002", "2.5", "inf"]),
            ("digest", _) => {
                self.pick(&["e6c632b61e964e1f", "E6C632B61E964E1F", "0000000000000000"])
            }
            (_, ValueKind::Pattern) => {
                self.pick(&["[^_]*", "a*", "?", "[a-c]", "[^_]*[0-1]", "k*:?", "n?ws", "\\a"])
            }
            (_, ValueKind::Integer) if is_usual => self.number(0..=5),
            (_, ValueKind::Integer) => self.number(-6..=12),
            (_, ValueKind::Float) if is_usual => {
                self.pick(&["0", "1", "-1", "2", "3", "1.5", "0.1", "-2.25", "1e3"])
            }
            (_, ValueKind::Float) => {
                format!("{:e}", (self.rng.f64() - 0.5) * 10f64.powi(self.rng.i32(-25..25))).into()
            }
            _ if is_usual || self.rng.bool() => self.pick(STRINGS),
            _ => (0..self.rng.usize(1..80)).map(|_| self.rng.u8(..)).collect(),
        }
    }
}
