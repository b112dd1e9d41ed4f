//! Data of every type and encoding, and a way to read it back that every server answers alike.

use std::time::SystemTime;

use ruddle_core::Reply;

use crate::support::{Client, Server};

/// The first moment of the year 2100.
const DEADLINE_MS: u64 = 4_102_444_800_000;

/// What Redis has had since 6.2.
pub fn add_portable(server: &Server) {
    let many = |item: fn(usize) -> String| (0..130).map(item).collect::<Vec<_>>().join(" ");
    let long = "long ".repeat(20);
    let lines = format!(
        r#"SET text hello
        SET empty ""
        SET "binary \x00\xff" "\r\n#\x00\xfe"
        MSET tiny -7 wide 70000 huge 9223372036854775807 padded 007
        SET compressible "{long}"
        SET expiring soon
        PEXPIREAT expiring {DEADLINE_MS}
        INCRBYFLOAT float 1.5
        SETBIT bitmap 100 1
        PFADD visitors a b c
        RPUSH list a 1 -300 "" 5000000000
        RPUSH long-list {words} {wide}
        SADD integers 3 -70000 5000000000
        SADD set a b 1
        SADD large-set {words}
        HSET hash name ann age 33
        HSET large-hash a 1 b "{long}"
        ZADD scores 1 a 2.5 b -inf c inf d
        ZADD large-scores {scored}
        GEOADD places 13.361389 38.115556 palermo
        XADD stream 1-1 a 1
        XADD stream 1-2 a 2
        XADD stream 2-0 b 3 c ""
        XADD stream 3-0 a 4
        XDEL stream 1-2
        XGROUP CREATE stream workers 0
        XGROUP CREATECONSUMER stream workers idle
        XREADGROUP GROUP workers ann COUNT 2 STREAMS stream >
        XACK stream workers 1-1
        XGROUP CREATE empty-stream workers $ MKSTREAM
        SELECT 3
        SADD elsewhere a
        PEXPIREAT elsewhere {DEADLINE_MS}"#,
        words = many(|n| format!("w{n}")),
        wide = "w".repeat(9_000),
        scored = many(|n| format!("{n}.25 m{n}")),
    );
    let mut client = server.connect();
    lines.lines().for_each(|line| _ = client.run(line));
}

pub fn add_field_ttls(server: &Server) {
    let mut client = server.connect();
    for (key, value) in [("timed", "v".into()), ("large-timed", "v".repeat(100))] {
        client.run(&format!("HSET {key} stays {value} goes {value}"));
        client.run(&format!("HPEXPIREAT {key} {DEADLINE_MS} FIELDS 1 goes"));
    }
}

/// What came with Redis 8.8. The stream's IDs are far ahead, so that its messages never grow old.
pub fn add_newest(server: &Server) {
    let lines = format!(
        r#"ARINSERT array 7 -1152921504606846977 1.0 -0.5 0.1 100.25 short "a longer one" ""
        ARMSET array 5000 {long} 18446744073709551614 far
        ARRING ring 3 a b c d
        XADD sent {DEADLINE_MS}-1 a 1
        XCFGSET sent IDMP-DURATION 900
        XADD sent IDMP ann one * a 2
        XADD sent IDMPAUTO bob * a 3 b 4
        XGROUP CREATE sent workers 0
        XREADGROUP GROUP workers ann STREAMS sent >
        XNACK sent workers FATAL IDS 2 {DEADLINE_MS}-3 {DEADLINE_MS}-1"#,
        long = "w".repeat(70_000),
    );
    let mut client = server.connect();
    lines.lines().for_each(|line| _ = client.run(line));
}

pub fn add_function(server: &Server) {
    let code = r"#!lua name=library\nredis.register_function('answer', function() return 42 end)";
    server.connect().run(&format!("FUNCTION LOAD REPLACE \"{code}\""));
}

pub fn add_bloom_filter(server: &Server) {
    server.connect().run("BF.MADD seen a b");
}

pub fn add_everything(server: &Server) {
    [add_portable, add_field_ttls, add_function, add_bloom_filter]
        .iter()
        .for_each(|add| add(server));
}

/// A line for each key, in order.
pub fn contents(server: &Server) -> Vec<String> {
    let (mut client, mut lines) = (server.connect(), Vec::new());
    // A replica knows a function that might write, but will not call it.
    let answer = client.call("FCALL answer 0");
    if answer == "42" || answer.starts_with("(error) READONLY") {
        lines.push("function answer".into());
    }
    for db in 0..4 {
        client.run(&format!("SELECT {db}"));
        for key in sorted(client.run("KEYS *"), 1) {
            let (value, deadline) = (value(&mut client, &key), deadline_minute(&mut client, &key));
            lines.push(format!("{db} {key} {deadline:?} {value}"));
        }
    }
    lines
}

fn items(reply: Reply) -> Vec<Reply> {
    let Reply::Array(items) = reply else { panic!("{reply} is not an array") };
    items
}

/// The items of a reply in groups of `width`, each shown as it could be typed.
fn sorted(reply: Reply, width: usize) -> Vec<String> {
    let words: Vec<_> = items(reply).iter().map(Reply::to_string).collect();
    let mut groups: Vec<_> = words.chunks(width).map(|group| group.join(" ")).collect();
    groups.sort();
    groups
}

/// Redis 6.2 can only tell the time that is left.
fn deadline_minute(client: &mut Client, key: &str) -> Option<u64> {
    let left_ms: u64 = client.call(&format!("PTTL {key}")).parse().ok()?;
    Some((SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64 + left_ms + 30_000) / 60_000)
}

fn value(client: &mut Client, key: &str) -> String {
    let kind = client.call(&format!("TYPE {key}"));
    let mut ask = |line: &str| client.try_call(&line.replace("KEY", key)).unwrap();
    let value = match &*kind {
        // Servers differ in the count that they cache in it, and in how they spell its runs.
        "string" if key == "\"visitors\"" => ask("PFCOUNT KEY").to_string(),
        "string" => ask("GET KEY").to_string(),
        "list" => ask("LRANGE KEY 0 -1").to_string(),
        "set" => sorted(ask("SMEMBERS KEY"), 1).join(", "),
        "zset" => ask("ZRANGE KEY 0 -1 WITHSCORES").to_string(),
        "hash" => match ask("HPEXPIRETIME KEY FIELDS 2 stays goes").to_string() {
            deadlines if key.contains("timed") => {
                format!("{:?} {deadlines}", sorted(ask("HGETALL KEY"), 2))
            }
            _ => format!("{:?}", sorted(ask("HGETALL KEY"), 2)),
        },
        "array" => format!("{} {}", ask("ARSCAN KEY 0 18446744073709551614"), ask("ARNEXT KEY")),
        // Later versions add fields after the first four of a group.
        "stream" => format!(
            "{} {:?} {}",
            ask("XRANGE KEY - +"),
            items(items(ask("XINFO GROUPS KEY")).remove(0))[..8]
                .iter()
                .map(Reply::to_string)
                .collect::<Vec<_>>()
                .join(" "),
            ask("XPENDING KEY workers"),
        ),
        _ => format!("{} {}", ask("BF.MEXISTS KEY a b c"), ask("BF.CARD KEY")),
    };
    format!("{kind} {value}")
}
