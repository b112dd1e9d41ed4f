//! The same random commands, sent to a primary whose replica is other software. Whatever the one
//! makes of them, the other must understand its stream and end with the same data.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use ruddle_core::{Family, Protocol, Reply, commands};

use crate::agreement::{sorted, strings};
use crate::draws::{Dice, Drawn};
use crate::leveling::position;
use crate::nodes::{RedisClient, RedisServer, Request, about, request};
use crate::number;

const STEPS: u64 = 250;
/// Valkey takes later ones, which a replica brings forward.
const LAST_FIELD_DEADLINE_MS: i64 = (1 << 46) - 1;
const REDIS: &str = "RUDDLE_REDIS_SERVER";
const VALKEY: &str = "RUDDLE_VALKEY_SERVER";

fn start(variable: Option<&str>) -> RedisServer {
    let ruddle = env!("CARGO_BIN_EXE_ruddle-server").into();
    let program = variable.map_or(ruddle, |name| std::env::var(name).expect(name));
    RedisServer::start_program(&program, &["--repl-diskless-sync-delay", "0"])
}

fn info(client: &mut RedisClient) -> String {
    String::from_utf8(client.call(&request("INFO replication stats errorstats")).bytes).unwrap()
}

fn catch_up(primary: &mut RedisClient, replica: &mut RedisClient) {
    let offset = |info: &str| {
        info.lines().find(|line| line.starts_with("master_repl_offset")).map(String::from)
    };
    let started = Instant::now();
    loop {
        let (ahead, behind) = (info(primary), info(replica));
        let is_up = behind.contains("master_link_status:up") && ahead.contains("state=online");
        if is_up && offset(&ahead) == offset(&behind) {
            assert!(ahead.contains("sync_full:1\r"), "the link has been lost:\n{ahead}");
            let errors = behind.lines().find(|line| line.starts_with("unexpected_error_replies"));
            // Redis and Valkey only count a primary's command that fails, and go on.
            return assert!(errors.is_none_or(|it| it.ends_with(":0")), "it has failed:\n{behind}");
        }
        let is_late = started.elapsed() > Duration::from_secs(60);
        assert!(!is_late && !behind.contains("master_link_error"), "it is stuck:\n{behind}");
        std::thread::sleep(Duration::from_millis(2));
    }
}

fn describe(client: &mut RedisClient, key: &[u8]) -> String {
    let mut ask = |before, after: &str| client.call(&about(before, key, after)).reply;
    let value = match ask("TYPE", "").to_string().as_str() {
        // Servers differ in how they spell a sketch, and in when they cache its count.
        "string" if ask("GETRANGE", "0 3").to_string() == r#""HYLL""# => {
            let unusable = |reply: &Reply| matches!(reply, Reply::Error(_));
            let registers = [request("PFCOUNT absent"), vec![key.to_vec()]].concat();
            let count = Some(client.call(&registers).reply).filter(|it| !unusable(it));
            format!("a sketch of {count:?}")
        }
        "string" => ask("GET", "").to_string(),
        "list" => ask("LRANGE", "0 -1").to_string(),
        "set" => format!("{:?}", sorted(&ask("SMEMBERS", ""), 1)),
        "zset" => ask("ZRANGE", "0 -1 WITHSCORES").to_string(),
        "hash" => {
            let mut fields = strings(&ask("HKEYS", ""));
            fields.sort();
            let mut of_fields = |start| client.call(&[start, fields.clone()].concat()).reply;
            let deadlines = about("HPEXPIRETIME", key, &format!("FIELDS {}", fields.len()));
            let (values, deadlines) = (of_fields(about("HMGET", key, "")), of_fields(deadlines));
            let Reply::Array(deadlines) = deadlines else { return deadlines.to_string() };
            let deadlines = deadlines.into_iter().map(|deadline| match deadline {
                Reply::Integer(at) => at.min(LAST_FIELD_DEADLINE_MS),
                other => panic!("a deadline of {other}"),
            });
            format!("{fields:?} {values} {:?}", deadlines.collect::<Vec<_>>())
        }
        "array" => format!("{} {}", ask("ARSCAN", "0 18446744073709551614"), ask("ARNEXT", "")),
        "stream" => describe_stream(client, key),
        "vectorset" => ask("DEBUG DIGEST-VALUE", "").to_string(),
        other => other.into(),
    };
    let deadline = client.call(&about("PEXPIRETIME", key, "")).reply;
    format!("{} {deadline} {value}", key.escape_ascii())
}

fn describe_stream(client: &mut RedisClient, key: &[u8]) -> String {
    let items = |reply| if let Reply::Array(items) = reply { items } else { Vec::new() };
    let mut text = client.call(&about("XRANGE", key, "- +")).reply.to_string();
    for group in items(client.call(&about("XINFO GROUPS", key, "")).reply) {
        let group = items(group);
        let pending = [about("XPENDING", key, ""), strings(&group[1]), request("- + 1000")];
        // The name and the last ID delivered, then who holds each pending entry. Valkey does not
        // pass on how often it was delivered.
        text += &format!(" {} {}", group[1], group[7]);
        for entry in items(client.call(&pending.concat()).reply).into_iter().map(items) {
            text += &format!(" {} {}", entry[0], entry[1]);
        }
    }
    text
}

fn contents(client: &mut RedisClient) -> BTreeSet<String> {
    let mut lines = BTreeSet::new();
    let keyspace = client.call(&request("INFO keyspace")).reply.to_string();
    for db in (0..16).filter(|db| keyspace.contains(&format!("db{db}:"))) {
        client.call(&request(&format!("SELECT {db}")));
        for key in strings(&client.call(&request("KEYS *")).reply) {
            lines.insert(format!("{db} {}", describe(client, &key)));
        }
    }
    lines
}

/// Whether a replica must be Redis 8 to follow it. Any other is dropped.
fn needs_redis_8(command: &str, drawn: &Request) -> bool {
    let row = commands().iter().find(|row| row.name() == command);
    row.is_some_and(|row| matches!(row.family(), Family::Extension(_)))
        || matches!(command, "xnack" | "xcfgset")
        || position(drawn, "IDMP").or(position(drawn, "IDMPAUTO")).is_some()
}

/// Redis stores such a vector, which a replica keeps as zeros.
fn has_huge_component(vadd: &Request) -> bool {
    let spelled = vadd.iter().filter_map(|word| str::from_utf8(word).ok()?.parse::<f32>().ok());
    let after_format = vadd.windows(2).filter(|pair| pair[0].eq_ignore_ascii_case(b"FP32"));
    let packed =
        after_format.flat_map(|pair| pair[1].as_chunks().0).map(|it| f32::from_le_bytes(*it));
    spelled.chain(packed).any(|component| component.is_nan() || component.abs() > 1e37)
}

/// Empties the primary, and sends it one pipeline. Its replies are another test's business.
fn play(primary: &RedisServer, mut dice: Dice, is_for_valkey: bool) {
    let mut client = primary.connect(Protocol::Resp2);
    client.send(&request("FLUSHALL"));
    for _ in 0..STEPS {
        let Drawn { command, request: drawn } = dice.command();
        // Redis does not pass it on when it lengthens a string for an operation that then fails.
        let has = |word| position(&drawn, word).is_some();
        // And it passes such a trim on as one up to an entry that it has just deleted.
        let drifts = command == "bitfield" && has("FAIL")
            || has("MINID") && has("~") && (has("ACKED") || has("DELREF"))
            || command == "vadd" && has_huge_component(&drawn);
        let changes_mode = command == "multi" || command.ends_with("subscribe");
        // Redis may still know an old message that we have forgotten, and refuse to record it again.
        let is_refused =
            command == "xidmprecord" || is_for_valkey && needs_redis_8(command, &drawn);
        // Some counts would have it fill its memory with a reply.
        if drifts || is_refused || changes_mode || command.contains("rand") {
            continue;
        }
        // Nothing blocks within a transaction.
        let may_block = command.starts_with(['b', 'x']);
        let steps =
            if may_block { vec![request("MULTI"), drawn, request("EXEC")] } else { vec![drawn] };
        steps.iter().for_each(|step| client.send(step));
    }
    client.drain();
}

fn ends_with_the_same_data(primary: Option<&str>, replica: Option<&str>) {
    let is_for_valkey = replica == Some(VALKEY);
    let (primary, replica) = (start(primary), start(replica));
    let [mut ahead, mut behind] = [&primary, &replica].map(|it| it.connect(Protocol::Resp2));
    behind.call(&request(&format!("REPLICAOF 127.0.0.1 {}", primary.address.port())));
    catch_up(&mut ahead, &mut behind);
    let family = std::env::var("FAMILY").ok();
    let mut seeds = fastrand::Rng::with_seed(number("SEED", 1));
    let mut keys = 0;
    for _ in 0..number("COMMANDS", 100_000) / 4 / STEPS {
        play(&primary, Dice::new(seeds.u64(..), family.as_deref()), is_for_valkey);
        // A deadline may pass between two readings, but not between any number of them.
        let mut differences = (0..3).map(|_| {
            let expected = contents(&mut ahead);
            catch_up(&mut ahead, &mut behind);
            let found = contents(&mut behind);
            expected.symmetric_difference(&found).cloned().collect::<Vec<_>>()
        });
        let first = differences.next().unwrap();
        assert!(first.is_empty() || differences.any(|it| it.is_empty()), "{first:#?}");
        keys += strings(&ahead.call(&request("KEYS *")).reply).len();
    }
    assert!(keys > 0, "the commands have made no data");
}

#[test]
#[ignore = "needs Redis 8.8"]
fn ruddle_follows_redis() {
    ends_with_the_same_data(Some(REDIS), None);
}

#[test]
#[ignore = "needs Redis 8.8"]
fn redis_follows_ruddle() {
    ends_with_the_same_data(None, Some(REDIS));
}

#[test]
#[ignore = "needs Valkey 9.1"]
fn ruddle_follows_valkey() {
    ends_with_the_same_data(Some(VALKEY), None);
}

#[test]
#[ignore = "needs Valkey 9.1"]
fn valkey_follows_ruddle() {
    ends_with_the_same_data(None, Some(VALKEY));
}
