//! Commands that make and change values of every type, small and large.

use fastrand::Rng;

use super::store::DATABASES;

/// A key's first letter tells what it is made to hold, until RENAME or COPY says otherwise.
const TYPES: [char; 15] =
    ['m', 'j', 'a', 't', 'l', 'h', 's', 'z', 'x', 'v', 'b', 'c', 'n', 'o', 'd'];
const PLAIN_KEYS: usize = 2_500;
/// Enough for several segments, pages or chunks.
const LARGE_LEN: usize = 2_000;

fn name(number: usize) -> String {
    // One in a while is long enough for a sorted set to box it.
    format!("{number:0width$}", width = if number % 50 == 7 { 130 } else { 40 })
}

fn words(count: usize, word: impl FnMut(usize) -> String) -> String {
    Vec::from_iter((0..count).map(word)).join(" ")
}

/// Makes a value that is too large to be copied.
pub fn large(key: &str, rng: &mut Rng) -> Vec<String> {
    let each = |command: &str, word: fn(usize) -> String| {
        vec![format!("{command} {key} {}", words(LARGE_LEN, word))]
    };
    match &key[..1] {
        "t" if rng.bool() => vec![format!("setrange {key} 200000 sparse")],
        "t" => {
            vec![format!("set {key} {}", String::from_iter((0..140_000).map(|_| rng.alphabetic())))]
        }
        "m" => (0..LARGE_LEN).map(|n| format!("ts.add {key} {n} {n}")).collect(),
        "a" => each("arinsert", name),
        "j" => {
            let rows = (0..LARGE_LEN).map(|n| format!(r#"{{"n":{n},"s":"{}"}}"#, name(n)));
            vec![format!("json.set {key} $ [{}]", Vec::from_iter(rows).join(","))]
        }
        "l" => each("rpush", name),
        "h" => each("hset", |n| format!("{} {n}", name(n))),
        "s" => each("sadd", name),
        "z" => each("zadd", |n| format!("{} {}", n % 97, name(n))),
        "x" => {
            (0..LARGE_LEN / 4).map(|n| format!("xadd {key} * f {}", name(n).repeat(4))).collect()
        }
        "v" => (0..LARGE_LEN / 4)
            .map(|n| format!("vadd {key} VALUES 2 1 {n} {} EF 9", name(n)))
            .collect(),
        "c" => vec![format!("cf.reserve {key} 100000")],
        "n" => vec![format!("cms.initbydim {key} 10000 3")],
        "o" => vec![format!("topk.reserve {key} 300 5000 2 0.9")],
        "d" => {
            [vec![format!("tdigest.create {key}")], each("tdigest.add", |n| n.to_string())].concat()
        }
        _ => vec![format!("bf.reserve {key} 0.01 100000")],
    }
}

/// Fills several segments of the first database, and puts a large value of each type in some one.
pub fn population(rng: &mut Rng) -> Vec<(usize, String)> {
    let mut commands = vec![(0, format!("mset {}", words(PLAIN_KEYS, |n| format!("k{n} {n}"))))];
    for letter in TYPES {
        let db = rng.usize(..DATABASES);
        commands.extend(large(&format!("{letter}0"), rng).into_iter().map(|command| (db, command)));
    }
    commands
}

/// A write, which may well fail for the key's type.
pub fn write(rng: &mut Rng) -> String {
    let mut any_key = || match rng.u8(..5) {
        0 => format!("k{}", rng.usize(..PLAIN_KEYS)),
        _ => format!("{}{}", TYPES[rng.usize(..TYPES.len())], rng.u8(..3) / 2),
    };
    let (key, other) = (any_key(), any_key());
    let (db, ttl) = (rng.usize(..DATABASES), rng.u32(1..400));
    match rng.u32(..1000) {
        0 => "flushdb".into(),
        1..10 => format!("swapdb {db} {}", rng.usize(..DATABASES)),
        10..14 => format!("rename {key} {other}"),
        14..24 => format!("rename {key} {}{}", &key[..1], rng.u8(..2)),
        24..50 => format!("move {key} {db}"),
        50..70 => format!("copy {key} {key} DB {db} REPLACE"),
        70..74 => format!("del {key}"),
        74..78 => format!("set {key} {}", name(ttl as usize)),
        78..84 => format!("pexpire {key} {ttl}"),
        84..90 => format!("persist {key}"),
        // These two split and merge segments, on either side of the walk.
        90..93 => format!("mset {}", words(1_000, |_| format!("k{} new", rng.usize(..PLAIN_KEYS)))),
        93 => format!("del {}", words(PLAIN_KEYS * 9 / 10, |n| format!("k{n}"))),
        _ => edit(&key, rng),
    }
}

pub fn edit(key: &str, rng: &mut Rng) -> String {
    let n = if rng.bool() { rng.usize(..6) } else { rng.usize(..LARGE_LEN) };
    let (name, consumer, ttl) = (name(n), rng.u8(..3), rng.u32(1..400));
    match (&key[..1], rng.u8(..8)) {
        ("k", 0..4) => format!("set {key} {name} PX {ttl}"),
        ("k", _) => format!("incrby {key} {}", rng.i64(..) >> rng.u32(..64)),
        ("t", 0..4) => format!("append {key} {name}"),
        ("t", _) => format!("setbit {key} {} 1", n * 3),
        ("m", 0..5) => format!("ts.add {key} {} {ttl} ON_DUPLICATE LAST", n * 2),
        ("m", _) => format!("ts.del {key} {n} {}", n + n % 300),
        ("a", 0..3) => format!("arset {key} {n} {name} {ttl}"),
        ("a", 3) => format!("arset {key} {} far", rng.u64(..u64::MAX) >> rng.u32(..64)),
        ("a", 4) => format!("ardelrange {key} {n} {}", n + n % 300),
        ("a", _) => format!("arinsert {key} {n}"),
        ("x", 0) if n % 2 == 0 => format!("xadd {key} IDMP p{consumer} {n} * f {name}"),
        ("x", 5) if n % 2 == 0 => {
            format!("xnack {key} g0 FAIL IDS 1 1700000000000-{} FORCE", ttl % 20)
        }
        ("j", 0) => format!("json.set {key} $ [{n}] NX"),
        ("j", 1..4) => format!("json.arrinsert {key} $ {} {ttl}", n % 2),
        ("j", 4) => format!("json.del {key} $[{n}:{}]", n + 40),
        ("j", _) => format!("json.merge {key} $[{n}] {{\"n\":null,\"t\":{ttl}}}"),
        ("l", 0..3) => format!("lpush {key} {name} {n}"),
        ("l", 3) => format!("rpop {key} {}", n % 300),
        ("l", 4) => format!("lrem {key} 0 {name}"),
        ("l", _) => format!("lset {key} {n} changed"),
        ("h", 0..3) => format!("hset {key} {name} {ttl}"),
        ("h", 3) => format!("hdel {key} {name}"),
        ("h", 4) => format!("hpersist {key} FIELDS 1 {name}"),
        ("h", _) => format!("hpexpire {key} {ttl} FIELDS 1 {name}"),
        ("s", 0) => format!("sadd {key} new{n}"),
        ("s", 1..5) => format!("sadd {key} {}", rng.i64(..) >> rng.u32(..64)),
        ("s", _) => format!("srem {key} {name}"),
        ("z", 0..4) => format!("zadd {key} {} {name}", rng.f64() - 0.5),
        ("z", 4) => format!("zpopmin {key} {}", n % 300),
        ("z", _) => format!("zrem {key} {name}"),
        ("x", 0) => format!("xadd {key} * f {name}"),
        ("x", 1) => format!("xadd {key} * g {n} h {ttl}"),
        ("x", 2) => format!("xtrim {key} MAXLEN {n}"),
        ("x", 3) => format!("xdel {key} 1700000000000-{}", n / 4),
        ("x", 4) => format!("xgroup create {key} g{} 0", n % 2),
        ("x", 5) => format!("xack {key} g0 1700000000000-{}", n % 20),
        ("x", _) => format!("xreadgroup GROUP g{} c{consumer} COUNT 9 STREAMS {key} >", n % 2),
        ("v", 0..4) => format!("vadd {key} VALUES 2 {ttl} {n} {name} EF 9"),
        ("v", 4) => format!("vsetattr {key} {name} {ttl}"),
        ("v", _) => format!("vrem {key} {name}"),
        ("c", 0..5) => format!("cf.add {key} {name}"),
        ("c", _) => format!("cf.del {key} {name}"),
        ("n", _) => format!("cms.incrby {key} {name} {ttl}"),
        ("o", _) => format!("topk.incrby {key} {name} {ttl}"),
        ("d", _) => format!("tdigest.add {key} {n} {ttl}"),
        _ => format!("bf.madd {key} {}", words(30, |_| rng.u32(..).to_string())),
    }
}
