//! Under random commands, an index has what a scan of the keys finds.

use fastrand::Rng;
use ruddle_core::Reply;

use crate::support::Session;

/// `#` stands for a digit, and `@` for a key that may have the prefix.
const WRITES: &str = "HSET @ t w# n #; HSET @ t w# n #; HSET @ t w#; HSET @ other #; HSET @ n word; \
    HINCRBY @ n #; HDEL @ t; HGETDEL @ FIELDS 1 n; HSETEX @ PX #1 FIELDS 1 t w#; \
    HPEXPIRE @ #1 FIELDS 1 t; HPERSIST @ FIELDS 1 t; JSON.SET @ $ {\"t\":\"w#\",\"n\":#}; \
    JSON.SET @ $ {\"t\":\"w#\",\"n\":#}; JSON.SET @ $.t \"w#\"; JSON.NUMINCRBY @ $.n #; JSON.DEL @ $.t; \
    JSON.CLEAR @ $; JSON.MERGE @ $ {\"t\":\"w#\"}; SET @ plain; DEL @; UNLINK @; RENAME @ @; \
    COPY @ @ REPLACE; MOVE @ 1; COPY @ @ DB 1; SUNIONSTORE @ none; PEXPIRE @ #1; PERSIST @";

fn random_write(rng: &mut Rng) -> String {
    let choices: Vec<_> = WRITES.split("; ").collect();
    let choice = choices[rng.usize(..choices.len())];
    let spell = |letter| match letter {
        '#' => rng.u8(..4).to_string(),
        '@' => format!("{}:{}", ["in", "in", "out"][rng.usize(..3)], rng.u8(..6)),
        letter => letter.into(),
    };
    choice.chars().map(spell).collect()
}

/// The keys of a type that have a word, and whose number is one if they have it.
fn scanned(session: &mut Session, kind: &str, word: &str) -> Vec<String> {
    let mut keys =
        session.strings(&format!("SCAN 0 MATCH in:* COUNT 1000 TYPE {kind}")).split_off(1);
    keys.retain(|key| {
        let values = match kind {
            "hash" => session.strings(&format!("HMGET {key} t n")),
            _ => session.strings(&format!("JSON.GET {key} $.t")),
        };
        values[0].contains(word) && !values.contains(&"word".into())
    });
    keys.sort();
    keys
}

#[test]
fn a_search_finds_what_a_scan_does() {
    let (mut rng, mut session, mut found) = (Rng::with_seed(25), Session::new(), 0);
    session.run(
        "HELLO 2 => […]
        FT.CREATE hash PREFIX 1 in: SCHEMA t TEXT n NUMERIC SORTABLE => OK
        FT.CREATE ReJSON-RL ON JSON PREFIX 1 in: SCHEMA $.t AS t TEXT $.n AS n NUMERIC => OK",
    );
    let client = session.client("");
    for _ in 0..3000 {
        let write = if rng.u8(..100) == 0 { "SWAPDB 0 1".into() } else { random_write(&mut rng) };
        session
            .engine
            .handle_command(client, &write.split(' ').map(str::as_bytes).collect::<Vec<_>>());
        let reply = Reply::read(&mut session.engine.output(client)).unwrap();
        session.engine.consume_output(client, session.engine.output(client).len());
        if rng.bool() {
            session.skip(rng.u64(..3))
        } else {
            session.advance(rng.u64(..3))
        }

        let (kind, word) = (["hash", "ReJSON-RL"][rng.usize(..2)], format!("w{}", rng.u8(..4)));
        let mut keys = session.strings(&format!("FT.SEARCH {kind} {word} NOCONTENT SORTBY n"));
        assert_eq!(keys.remove(0), keys.len().to_string());
        keys.sort();
        assert_eq!(keys, scanned(&mut session, kind, &word), "after {write}, which gave {reply}");
        found += keys.len();
    }
    assert!(found > 300, "{found}");
}
