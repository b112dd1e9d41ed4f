//! Whole Lua programs, written at random by `grammar.txt`, must give the replies that Redis gives.
//! One that does not is shrunk, and printed with its seed.

mod damage;
mod grammar;
mod tree;
mod writer;

use std::collections::BTreeSet;
use std::env;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use fastrand::Rng;
use ruddle_core::{Protocol, Reply};

use crate::agreement::leaves;
use crate::nodes::{Frame, RedisClient, RedisServer, Request, request};
use crate::number;
use tree::Node;
use writer::Writer;

/// Ample, unless each try of the program hangs.
const SHRINKING_TIME: Duration = Duration::from_secs(10);

/// A program that reaches one of these in Redis is not compared. Ruddle has a few more registers, and
/// a step of `pairs` does not count as a nested call.
const LOOSER_LIMITS: [&str; 2] = ["function or expression too complex", "C stack overflow"];

static PRELUDE: LazyLock<String> = LazyLock::new(|| {
    let lines = include_str!("prelude.lua").lines().filter(|line| !line.starts_with("--"));
    lines.map(str::trim).collect::<Vec<_>>().join(" ")
});

/// How a program reaches the server.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Script,
    Function,
    /// A function that is called many times, and keeps its variables.
    State,
    /// Compiled, but not run, since damaged source may not end.
    Damaged,
}

impl Form {
    fn requests(self, source: &str) -> Vec<Request> {
        let prelude = &*PRELUDE;
        // Each character stands for one byte.
        let with = |before, code: String, after| {
            [request(before), vec![code.chars().map(|it| it as u8).collect()], request(after)]
                .concat()
        };
        let clear = request("DEL text list hash ranks");
        let library = |body: String| {
            let callback = format!("function(KEYS, ARGV, ...) {body} end");
            let code =
                format!("#!lua name=lib\nlocal visits redis.register_function('run', {callback})");
            vec![clear.clone(), request("FUNCTION DELETE lib"), with("FUNCTION LOAD", code, "")]
        };
        let call = |number| request(&format!("FCALL run 1 key {number} word"));
        let program = format!("{prelude} {source}");
        match self {
            Self::Script => vec![clear, with("EVAL", program, "1 key 7 word")],
            Self::Function => [library(program), vec![call(7)]].concat(),
            Self::State => {
                let program = program.replace("PRELUDE", prelude);
                let load = library(format!(
                    "visits = visits or (function(...) {program} end)() \
                     return visits[ARGV[1] % #visits + 1](KEYS)"
                ));
                let calls = (0..16).map(call).collect();
                [load, vec![request("MULTI")], calls, vec![request("EXEC")]].concat()
            }
            Self::Damaged => vec![with("EVAL", format!("do return 1 end {source}"), "0")],
        }
    }
}

fn draw(seed: u64) -> (Form, Node) {
    let mut rng = Rng::with_seed(seed);
    let (form, rule) = match rng.u8(..10) {
        0 => (Form::Function, "program"),
        1 => (Form::State, "state"),
        2 | 3 => (Form::Damaged, "program"),
        _ => (Form::Script, "program"),
    };
    let program = Writer::write(rule, &mut rng);
    match form {
        Form::Damaged => (form, damage::damaged(&program.source(), &mut rng)),
        _ => (form, program),
    }
}

/// A server that is started again when a program has hung or ended it.
struct Side {
    program: String,
    client: RedisClient,
    _server: RedisServer,
}

impl Side {
    fn start(program: String) -> Self {
        let server = RedisServer::start_program(&program, &[]);
        Self { program, client: server.connect(Protocol::Resp2), _server: server }
    }

    /// Of the replies to `count` requests, an error of the compiler or else the last. `None` if one
    /// never comes.
    fn outcome(&mut self, count: usize) -> Option<Frame> {
        let replies: Option<Vec<_>> = (0..count).map(|_| self.client.try_receive()).collect();
        let Some(replies) = replies else {
            *self = Self::start(self.program.clone());
            return None;
        };
        let is_refusal = |frame: &Frame| frame.bytes.starts_with(b"-ERR Error compiling");
        replies.into_iter().reduce(|one, next| if is_refusal(&one) { one } else { next })
    }
}

struct Sides {
    ruddle: Side,
    redis: Side,
}

impl Sides {
    fn start() -> Self {
        let built = env!("CARGO_BIN_EXE_ruddle-server").into();
        Self {
            ruddle: Side::start(env::var("RUDDLE_SERVER").unwrap_or(built)),
            redis: Side::start(
                env::var("RUDDLE_REDIS_SERVER").expect("RUDDLE_REDIS_SERVER is set"),
            ),
        }
    }

    fn run(&mut self, form: Form, source: &str) -> [Option<Frame>; 2] {
        let requests = form.requests(source);
        self.ruddle.client.send_all(&requests);
        self.redis.client.send_all(&requests);
        let [ours, mut theirs] =
            [&mut self.ruddle, &mut self.redis].map(|side| side.outcome(requests.len()));
        // Where a key goes that was nil for a while depends on whether Redis has collected garbage
        // meanwhile. So it is asked again without that, twice since it also collects between calls.
        for _ in 0..2 {
            if difference(ours.as_ref(), theirs.as_ref()).is_some() {
                let undisturbed = source.replace("collectgarbage()", "type(0)");
                let requests = form.requests(&format!("collectgarbage('stop') {undisturbed}"));
                self.redis.client.send_all(&requests);
                let again = self.redis.outcome(requests.len());
                if again.is_some() && difference(ours.as_ref(), again.as_ref()).is_none() {
                    theirs = again;
                }
            }
        }
        [ours, theirs]
    }
}

/// Where the replies first part, if they do.
fn difference(ours: Option<&Frame>, theirs: Option<&Frame>) -> Option<String> {
    let theirs = theirs?;
    let Some(ours) = ours else { return Some("  Ruddle: no reply".into()) };
    let reached = |limit: &&str| theirs.bytes.windows(limit.len()).any(|it| it == limit.as_bytes());
    if ours.bytes == theirs.bytes || LOOSER_LIMITS.iter().any(reached) {
        return None;
    }
    let rows = [ours, theirs].map(|frame| leaves(&frame.reply));
    let at = rows[0].iter().zip(&rows[1]).take_while(|(ours, theirs)| ours == theirs).count();
    let [ours, theirs] =
        rows.map(|rows| rows.get(at).map_or("(no more)".into(), |it| it.to_string()));
    Some(format!("  Ruddle, row {at}: {ours:.600}\n  Redis,  row {at}: {theirs:.600}"))
}

fn is_finished(reply: &Reply) -> bool {
    matches!(reply, Reply::Array(rows) if rows.iter().any(|row| !matches!(row, Reply::Error(_))))
}

#[test]
#[ignore = "needs Redis 8.8"]
fn generated_programs_give_the_replies_of_redis() {
    let mut sides = Sides::start();
    let (first, count) = match env::var_os("PROGRAM") {
        Some(_) => (number("PROGRAM", 0), 1),
        None => (number("SEED", 1) << 32, number("PROGRAMS", 5_000)),
    };
    let (mut failures, mut finished, mut runnable) = (BTreeSet::new(), 0, 0);
    for seed in first..first + count {
        let (form, mut program) = draw(seed);
        let [ours, theirs] = sides.run(form, &program.source());
        let theirs = theirs.unwrap_or_else(|| panic!("Redis did not end PROGRAM={seed}"));
        runnable += u64::from(form != Form::Damaged);
        finished += u64::from(is_finished(&theirs.reply));
        let Some(mut found) = difference(ours.as_ref(), Some(&theirs)) else { continue };
        let started = Instant::now();
        program.shrink(&writer::plainest, &mut |source| {
            if started.elapsed() > SHRINKING_TIME {
                return false;
            }
            let [ours, theirs] = sides.run(form, source);
            difference(ours.as_ref(), theirs.as_ref()).map(|smaller| found = smaller).is_some()
        });
        let source = program.source();
        if failures.insert(source.clone()) {
            println!("--- PROGRAM={seed} ({form:?})\n{source}\n{found}\n");
        }
        if failures.len() as u64 >= number("REPORTS", 8) {
            break;
        }
    }
    assert!(failures.is_empty(), "{} programs differ. Each runs after prelude.lua", failures.len());
    // Programs that fail early would agree, and show little.
    assert!(runnable < 100 || 10 * finished > 9 * runnable, "{finished} of {runnable}");
    println!("no difference; {finished} of {runnable} undamaged programs ran to their end");
}
