//! Requests and data to start from, most of them borrowed from the other tests.

use fastrand::Rng;
use ruddle_core::syntax::{Argument, Shape, ValueKind};
use ruddle_core::{Command, Reply, commands, split_words};

use super::Seeds;
use super::host::{Host, replies};

/// For each family with data of its own, requests that make a small value `k` and a large one `l`.
const DATA: &[(&str, &str)] = &[
    ("string", "SET k 10 PX 1500;SET l abcdef"),
    ("list", "RPUSH k a 1;RPUSH l a b c 1 2 3 a b c 70000 -1"),
    ("hash", "HSET k a 1 b x;HSET l a 1 b 2 c x d 4 e 5;HPEXPIRE l 1500 FIELDS 1 b"),
    ("set", "SADD k 1 2;SADD l a b c 1 2"),
    ("sorted-set", "ZADD k 1 a 2.5 b;ZADD l 0 a 0 b 1 c inf d -3 e"),
    ("geo", "GEOADD k 1 2 a;GEOADD l 1 2 a 1.1 2 b 179 85 c -179 -85 d 0 0 e"),
    ("array", "ARINSERT k a 1 2.5;ARMSET l 0 a 2 -1 300 b 18446744073709551614 1.0;ARSEEK l 2"),
    ("hyperloglog", "PFADD k a b c;PFADD l d"),
    ("json", r#"JSON.SET k $ '{"a":[1,0.5],"b":"x"}' FPHA FP16;JSON.SET l $ '{"a":1,"b":true}'"#),
    (
        "timeseries",
        "TS.ADD k 1 1 LABELS a b;TS.CREATE l ENCODING UNCOMPRESSED;\
         TS.CREATERULE k l AGGREGATION twa 5;TS.MADD k 3 0.5 k 9 nan k 20 7",
    ),
    ("vectorset", "VADD k VALUES 1 1 a;VADD l VALUES 2 1 2 a SETATTR {};VADD l VALUES 2 2 1 b"),
    ("bf", "BF.RESERVE k 0.01 2;BF.MADD k a b c;BF.ADD l a"),
    ("cf", "CF.RESERVE k 4;CF.INSERT k ITEMS a b c d e;CF.ADD l a"),
    ("cms", "CMS.INITBYDIM k 3 2;CMS.INCRBY k a 2;CMS.INITBYDIM l 3 2"),
    ("topk", "TOPK.RESERVE k 2 2 2 0.9;TOPK.ADD k a b c a;TOPK.RESERVE l 3"),
    (
        "tdigest",
        "TDIGEST.CREATE k COMPRESSION 1;TDIGEST.ADD k 1 2 2 3 -1e308 1e308;TDIGEST.CREATE l",
    ),
    (
        "stream",
        "XADD k 1-1 a 1;XADD k 2-0 a 2;XADD k 2-1 b 3;XADD k 3-0 a 4;XGROUP CREATE k a 0;\
         XREADGROUP GROUP a b COUNT 3 STREAMS k >;XDEL k 2-0;XGROUP CREATE l a $ MKSTREAM;\
         XADD l IDMP a b * a 1;XREADGROUP GROUP a b STREAMS l >;XNACK l a FAIL IDS 1 1700000000000",
    ),
];

pub const LIBRARY: &str =
    r##"FUNCTION LOAD "#!lua name=lib\nredis.register_function('f', function() return 1 end)""##;

macro_rules! tests_of {
    ($($name:literal)*) => { [$(include_str!(concat!("../../commands/", $name, ".rs"))),*] };
}

const TRANSCRIPTS: &[&str] = &tests_of!(
    "access" "arrays" "bitmaps" "blocking" "bloom" "config" "connection" "expiry" "functions" "geo" "hash_ttls"
    "hashes" "hyperloglog" "json" "keys" "lists" "observing" "pauses" "pubsub" "scripts" "series" "sets"
    "sketches" "sort" "sorted_sets" "stream_delivery" "streams" "strings" "throttle" "tracking" "transactions"
    "vector_sets"
);

/// Each is a line of requests for each line of a transcript, or a few drawn for one command.
pub fn sessions() -> Seeds {
    let blocks = TRANSCRIPTS.iter().flat_map(|file| file.split("#[test]"));
    let requests = |block: &str| {
        let lines = block.lines().filter_map(|line| Some(line.split_once(" =>")?.0.trim()));
        lines.take(25).flat_map(|line| [line, "\n"]).collect::<String>()
    };
    let all = blocks.map(requests).filter(|session| !session.is_empty()).chain(drawn_sessions());
    all.map(Vec::from).collect()
}

fn drawn_sessions() -> Vec<String> {
    let mut rng = Rng::with_seed(1);
    let session = |command: &Command| {
        let own = DATA.iter().find(|(family, _)| *family == command.family().name());
        let mut lines = own.unwrap_or(&DATA[rng.usize(..DATA.len())]).1.replace(';', "\n");
        for _ in 0..4 {
            lines += &format!("\n{}", command.name().replace('|', " "));
            draw(&command.arguments(), &mut rng, &mut lines);
        }
        lines + "\n"
    };
    commands().iter().flat_map(Command::runnable).map(session).collect()
}

/// What a third of the drawn sessions log, a command to a line.
pub fn effects() -> Seeds {
    let logged = |session: &String| {
        let mut host = Host::new("");
        host.engine.record_effects(true);
        let id = host.stranger();
        host.engine.handle_input(id, session.as_bytes());
        let line = |effect| match effect {
            Reply::Array(words) => words.iter().map(|word| format!("{word} ")).collect::<String>(),
            other => panic!("{other}"),
        };
        replies(host.engine.effects()).into_iter().map(line).collect::<Vec<_>>().join("\n").into()
    };
    drawn_sessions().iter().step_by(3).map(logged).collect()
}

/// A script in a log or from a primary has run before, so it has no time limit.
pub fn may_run_script(commands: &[u8]) -> bool {
    commands.to_ascii_lowercase().windows(4).any(|word| word == b"eval" || word == b"fcal")
}

fn draw(arguments: &[Argument], rng: &mut Rng, line: &mut String) {
    for argument in arguments {
        let choices: &[&str] = match &argument.shape {
            _ if argument.is_optional && rng.bool() => continue,
            Shape::Sequence(parts) => {
                draw(parts, rng, line);
                continue;
            }
            Shape::OneOf(choices) => {
                draw(std::slice::from_ref(&choices[rng.usize(..choices.len())]), rng, line);
                continue;
            }
            Shape::Keyword(word) => &[word],
            Shape::Value { kind, .. } => match kind {
                ValueKind::Key => &["k", "l"],
                ValueKind::Count => &["1"],
                ValueKind::Integer | ValueKind::Float => &["0", "1", "2", "-1"],
                ValueKind::UnixTime => &["1700000001", "1700000001000"],
                ValueKind::Pattern => &["*", "[a-c]?"],
                _ => &["a", "b", "1"],
            },
        };
        *line += &format!(" {}", choices[rng.usize(..choices.len())]);
    }
}

/// A host for each family, with that family's data.
pub fn hosts_with_data() -> impl Iterator<Item = Host> {
    DATA.iter().map(|(_, requests)| requests).chain([&LIBRARY]).map(|requests| {
        let mut host = Host::new("").open(Default::default()).unwrap();
        host.call(requests);
        host
    })
}

/// With a checksum of zero, which is not checked, so that a change gets past it.
pub fn snapshots() -> Seeds {
    let saved = hosts_with_data().map(|mut host| {
        host.call("SAVE");
        host.disk.read("dump.rdb")
    });
    let foreign = payloads().filter(|bytes| bytes.starts_with(b"REDIS"));
    saved.chain(foreign).map(|file| [&file[..file.len() - 8], &[0; 8]].concat()).collect()
}

/// What DUMP and SAVE gave on real servers.
pub fn payloads() -> impl Iterator<Item = Vec<u8>> {
    let lines = include_str!("../../commands/payloads.txt").lines();
    lines.filter(|line| !line.starts_with('#')).filter_map(|line| {
        let digits = line.split_once(' ')?.1;
        let byte = |at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap();
        Some((0..digits.len()).step_by(2).map(byte).collect())
    })
}

/// The words of each line that has any, less those that would lawfully take long.
pub fn requests(lines: &[u8]) -> impl Iterator<Item = Vec<Vec<u8>>> {
    let all = lines.split(|&byte| byte == b'\n').filter_map(split_words);
    all.filter(|words| !words.is_empty() && !is_lawfully_costly(words))
}

/// Their limits are in the millions, and the numbers beyond those are still tried.
fn is_lawfully_costly(words: &[Vec<u8>]) -> bool {
    let names = "srandmember hrandfield zrandmember vrandmember bf.reserve bf.insert cf.reserve cf.insert \
        cf.insertnx cms.initbydim topk.reserve lolwut";
    let is_named =
        |word: &[u8]| names.split(' ').any(|it| word.eq_ignore_ascii_case(it.as_bytes()));
    let is_large = |word: &Vec<u8>| {
        let number = String::from_utf8_lossy(word).parse::<i64>();
        number.is_ok_and(|number| (2000..=1 << 30).contains(&number.unsigned_abs()))
    };
    words.iter().any(|word| is_named(word)) && words.iter().any(is_large)
}

/// Lines of words as RESP arrays, so that a change to a word keeps the lengths right.
pub fn as_resp(lines: &[u8]) -> Vec<u8> {
    let mut out = Vec::new();
    for words in requests(lines) {
        out.extend(format!("*{}\r\n", words.len()).bytes());
        for word in words {
            out.extend([format!("${}\r\n", word.len()).as_bytes(), &word, b"\r\n"].concat());
        }
    }
    out
}

pub fn of(texts: &[&str]) -> Seeds {
    texts.iter().map(|&text| text.into()).collect()
}
