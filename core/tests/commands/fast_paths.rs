//! Whatever state an engine is in, a fast path is plain dispatch or nothing at all.

use fastrand::Rng;
use ruddle_core::Reply;

use crate::support::Session;

const LAG_MS: u64 = 100;
const CLIENTS: [&str; 3] = ["ann", "bob", "eve"];

/// Each raises or lowers a gate, or changes what a read finds.
const MOVES: &[&str] = &[
    "SET a 1",
    "SET b 2 PX 150",
    "SETRANGE c 40000 x",
    "SETRANGE d 40000 x",
    "DEL a b",
    "RPUSH b x",
    "FLUSHALL",
    "SELECT 1",
    "MULTI",
    "EXEC",
    "WATCH a",
    "RESET",
    "RESET",
    "RESET",
    "BLPOP q 0.2",
    "SUBSCRIBE news",
    "PSUBSCRIBE *",
    "HELLO 2",
    "MONITOR",
    "CLIENT REPLY OFF",
    "CLIENT REPLY SKIP",
    "CLIENT TRACKING ON",
    "CLIENT NO-TOUCH ON",
    "CLIENT PAUSE 200 WRITE",
    "CLIENT PAUSE 200 ALL",
    "ACL SETUSER some on nopass ~a &* +@all",
    "AUTH some any",
    "CONFIG SET notify-keyspace-events KEAm",
    "CONFIG SET notify-keyspace-events ''",
    "CONFIG SET maxmemory 60kb maxmemory-policy allkeys-lru",
    "CONFIG SET maxmemory 60kb maxmemory-policy noeviction",
    "CONFIG SET maxmemory 0",
    "CONFIG SET min-replicas-to-write 1",
    "CONFIG SET min-replicas-to-write 0",
];

/// As an embedded host reads. Also says whether a fast path served.
fn get_quickly(session: &mut Session, name: &str, key: &str, may_lend: bool) -> (Vec<Reply>, bool) {
    let (id, args) = (session.client(name), [b"GET", key.as_bytes()]);
    if may_lend && let Some(value) = session.engine.lend_string(id, args[1], LAG_MS) {
        return (vec![value.map_or(Reply::Null, |bytes| Reply::Bulk(bytes.into()))], true);
    }
    let has_run = session.engine.handle_plain_read(id, &args, LAG_MS);
    (session.send(name, &if has_run { String::new() } else { format!("GET {key}") }), has_run)
}

fn traces(session: &mut Session) -> (Vec<u8>, [Vec<Reply>; 3]) {
    let effects = session.engine.effects().to_vec();
    session.engine.consume_effects(effects.len());
    (effects, CLIENTS.map(|name| session.send(name, "")))
}

#[test]
fn fast_paths_agree_with_dispatch() {
    let mut served = 0;
    for seed in 0..150 {
        let mut rng = Rng::with_seed(seed);
        let (mut fast, mut plain) = (Session::new(), Session::new());
        for step in 0..120 {
            let (name, place) = (CLIENTS[rng.usize(..3)], format!("seed {seed}, step {step}"));
            match rng.u8(..10) {
                0 => [&mut fast, &mut plain].into_iter().for_each(|it| it.advance(90)),
                1..5 => {
                    let command = MOVES[rng.usize(..MOVES.len())];
                    assert_eq!(fast.send(name, command), plain.send(name, command), "{place}");
                }
                _ => {
                    let key = ["a", "b", "c"][rng.usize(..3)];
                    let (replies, is_fast) = get_quickly(&mut fast, name, key, rng.bool());
                    assert_eq!(replies, plain.send(name, &format!("GET {key}")), "{place}");
                    served += usize::from(is_fast);
                }
            }
            assert_eq!(traces(&mut fast), traces(&mut plain), "{place}");
        }
        [&mut fast, &mut plain].into_iter().for_each(|it| it.advance(60_000));
        for field in ["keyspace_hits", "keyspace_misses", "expired_keys", "evicted_keys"] {
            assert_eq!(fast.info(field), plain.info(field), "seed {seed}: {field}");
        }
    }
    assert!(served > 1000, "only {served} reads took a fast path");
}
