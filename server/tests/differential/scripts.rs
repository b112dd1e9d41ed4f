//! The scripts in `tests/scripts`, whose README describes them, with their fixed arguments.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Instant;
use std::{env, fs};

use ruddle_core::{Protocol, Reply};

use crate::nodes::{RedisServer, Request, Ruddle, request};

const SHARED_WITH_REDIS: &[&str] =
    &["bit", "cjson", "cmsgpack", "conversions", "lua", "redis", "struct"];
const OWN_LIMITS: &[&str] = &["endless", "sandbox"];
const KEYS_AND_ARGUMENTS: &str = r#"2 first second 2.5 -3 text {"a":[1,null]} abc >hd"#;
const ARROW: &str = "--> ";

/// Every script that Redis runs too.
pub static SCRIPTS: LazyLock<Vec<String>> = LazyLock::new(|| {
    SHARED_WITH_REDIS.iter().flat_map(|file| cases(file)).map(|case| case.script()).collect()
});

struct Case {
    /// The script, with the remarks and blank lines before it.
    text: String,
    reply: String,
}

impl Case {
    fn settings(&self) -> Option<&str> {
        self.text.lines().next()?.strip_prefix("-- ").filter(|line| line.starts_with("CONFIG SET"))
    }

    fn script(&self) -> String {
        let lines = self.text.lines().filter(|line| !line.is_empty() && !line.starts_with("-- "));
        lines.collect::<Vec<_>>().join("\n")
    }
}

fn path(file: &str) -> PathBuf {
    format!("{}/../tests/scripts/{file}.txt", env!("CARGO_MANIFEST_DIR")).into()
}

fn cases(file: &str) -> Vec<Case> {
    let (mut cases, mut text) = (Vec::new(), String::new());
    for line in fs::read_to_string(path(file)).unwrap().lines() {
        match line.strip_prefix(ARROW) {
            Some(reply) => {
                cases.push(Case { text: std::mem::take(&mut text), reply: reply.into() })
            }
            None => text += &format!("{line}\n"),
        }
    }
    assert_eq!(text, "", "{file} ends with a reply");
    cases
}

fn eval(script: &str) -> Request {
    [vec!["EVAL".into(), script.into()], request(KEYS_AND_ARGUMENTS)].concat()
}

fn json(reply: &Reply) -> String {
    match reply {
        Reply::Null => "null".into(),
        Reply::Boolean(value) => value.to_string(),
        Reply::Integer(value) => value.to_string(),
        Reply::Double(value) if value.is_finite() => format!("{value:?}"),
        Reply::Double(value) => format!("\"{value}\"").replace("inf", "Infinity"),
        Reply::Status(text) | Reply::Bulk(text) | Reply::Verbatim(text) => quoted(text),
        Reply::Error(text) => format!("{{\"error\": {}}}", quoted(text)),
        Reply::Array(items) | Reply::Set(items) | Reply::Push(items) => {
            format!("[{}]", items.iter().map(json).collect::<Vec<_>>().join(", "))
        }
        Reply::Map(pairs) => {
            let member = |(key, value): &(Reply, Reply)| {
                format!("\"{}\": {}", json(key).trim_matches('"'), json(value))
            };
            format!("{{{}}}", pairs.iter().map(member).collect::<Vec<_>>().join(", "))
        }
        _ => panic!("no way to record {reply}"),
    }
}

fn quoted(text: &[u8]) -> String {
    let escaped = |character: char| match character {
        '"' | '\\' | '\n' => character.escape_default().to_string(),
        _ if character.is_control() => format!("\\u{:04x}", u32::from(character)),
        _ => character.into(),
    };
    format!("\"{}\"", String::from_utf8_lossy(text).chars().map(escaped).collect::<String>())
}

#[test]
fn scripts_give_their_recorded_replies() {
    static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);
    let mut differences = String::new();
    for file in [SHARED_WITH_REDIS, OWN_LIMITS].concat() {
        let mut ruddle = Ruddle::new(Protocol::Resp3, 0);
        let mut current = String::new();
        for case in cases(file) {
            if let Some(settings) = case.settings() {
                ruddle.engine.set_script_clock(|| STARTED.elapsed().as_nanos() as u64);
                assert_eq!(ruddle.call(&request(settings)).reply.to_string(), "OK");
            }
            ruddle.call(&request("FLUSHALL"));
            let reply = json(&ruddle.call(&eval(&case.script())).reply);
            current += &format!("{}{ARROW}{reply}\n", case.text);
            if reply != case.reply {
                differences += &format!("{}  now: {reply}\n  was: {}\n", case.text, case.reply);
            }
        }
        if env::var_os("UPDATE_SCRIPTS").is_some() {
            fs::write(path(file), current).unwrap();
            differences.clear();
        }
    }
    assert!(differences.is_empty(), "\n{differences}");
}

#[test]
#[ignore = "needs Redis 8.8"]
fn scripts_give_the_replies_of_redis() {
    let server = RedisServer::start();
    let mut differences = String::new();
    for protocol in [Protocol::Resp2, Protocol::Resp3] {
        let (mut ruddle, mut redis) = (Ruddle::new(protocol, 0), server.connect(protocol));
        for script in SCRIPTS.iter() {
            for request in [request("FLUSHALL"), eval(script)] {
                let [ours, theirs] = [ruddle.call(&request), redis.call(&request)]
                    .map(|frame| frame.bytes.escape_ascii().to_string());
                if ours != theirs {
                    differences += &format!("{script}\n  Ruddle: {ours}\n  Redis:  {theirs}\n");
                }
            }
        }
        assert!(differences.is_empty(), "in {protocol:?}:\n{differences}");
    }
}
