//! Bytes in, bytes out.

use fastrand::Rng;
use ruddle_core::{ClientId, Engine, Peer};

use crate::support::Session;

fn connect() -> (Engine, ClientId) {
    let mut engine = Session::new().engine;
    let id = engine.connect(Peer::remote("127.0.0.1:1", "127.0.0.1:9"));
    (engine, id)
}

#[test]
fn a_pipeline_may_be_cut_anywhere() {
    let unit = "*3\r\n$6\r\nAPPEND\r\n$1\r\nk\r\n$2\r\n\r\n\r\n*0\r\n\r\n".repeat(20)
        + "strlen 'k'\ndel k\r\n";
    let replies =
        (1..=20).chain([20]).map(|n| format!(":{}\r\n", n * 2)).collect::<String>() + ":1\r\n";
    let mut rng = Rng::with_seed(1);
    for longest_piece in [1, 7, 100, 5_000] {
        let (mut engine, id) = connect();
        let input = unit.repeat(3);
        let mut rest = input.as_bytes();
        while !rest.is_empty() {
            let piece = rest.split_off(..rng.usize(1..=longest_piece).min(rest.len())).unwrap();
            engine.handle_input(id, piece);
        }
        assert_eq!(engine.output(id), replies.repeat(3).as_bytes());
    }
}

#[test]
fn a_malformed_frame_closes_only_its_own_connection() {
    let (mut engine, id) = connect();
    let other = engine.connect(Peer::remote("127.0.0.1:2", "127.0.0.1:9"));
    engine.handle_input(id, b"*1\r\n$4\r\nPING\r\n*1\r\n+PING\r\nSET k v\r\n");
    assert_eq!(engine.output(id), b"+PONG\r\n-ERR Protocol error: expected '$', got '+'\r\n");
    assert!(engine.is_closing(id));
    engine.handle_input(other, b"GET k\r\n");
    assert_eq!((engine.output(other), engine.is_closing(other)), (&b"$-1\r\n"[..], false));
}

#[test]
fn a_declared_length_reserves_nothing() {
    let mut session = Session::new();
    let id = session.client("greedy");
    session.engine.handle_input(id, b"*2000000000\r\n$500000000\r\nabc");
    let list = session.strings("CLIENT LIST ID 1").concat();
    assert!(list.contains(" qbuf=28 qbuf-free=0 "), "{list}");
}

#[test]
fn unfinished_input_has_a_limit() {
    let (mut engine, id) = connect();
    engine.handle_input(id, b"CONFIG SET client-query-buffer-limit 1mb\r\n*1\r\n$9000000\r\n");
    engine.handle_input(id, &vec![0; 1 << 20]);
    assert!(engine.output(id).ends_with(b"client-query-buffer-limit exceeded\r\n"));
    assert!(engine.is_closing(id));
}

#[test]
fn noise_gets_well_formed_replies() {
    let pieces = [
        "*", "$", "\r\n", "\r\n", "1", "2", "3", "-", "\"", " ", "\\", "\0", "get", "set", "multi",
        "exec",
    ];
    let mut rng = Rng::with_seed(1);
    for _ in 0..3_000 {
        let (mut engine, id) = connect();
        (0..30).for_each(|_| engine.handle_input(id, pieces[rng.usize(..pieces.len())].as_bytes()));
        let mut output = engine.output(id);
        while !output.is_empty() {
            ruddle_core::Reply::read(&mut output).unwrap();
        }
    }
}

#[test]
fn a_client_that_has_gone_is_ignored() {
    let (mut engine, gone) = connect();
    engine.disconnect(gone);
    let successor = engine.connect(Peer::embedded());
    engine.handle_input(gone, b"PING\r\n");
    engine.disconnect(gone);
    assert_eq!((engine.output(successor), engine.is_closing(successor)), (&b""[..], false));
}

#[test]
fn a_pipeline_may_remove_or_replace_what_its_later_requests_name() {
    let commands = [
        "HSET k N v",
        "HGET k N",
        "SADD k N",
        "ZADD k 1 N",
        "ZRANK k N",
        "SET k N",
        "SET N v",
        "MGET k N N",
        "DEL k",
        "SELECT 0",
        "SELECT 1",
        "SWAPDB 0 1",
        "FLUSHDB",
        "HGET",
        "HGET k",
    ];
    let mut rng = Rng::with_seed(2);
    let mut lines =
        ["hash-max-listpack-entries", "set-max-intset-entries", "zset-max-listpack-entries"]
            .map(|setting| format!("CONFIG SET {setting} 0"))
            .to_vec();
    lines.extend(
        (0..2_000)
            .map(|_| rng.choice(commands).unwrap().replace(" N", &format!(" {}", rng.u8(..9)))),
    );

    let ((mut piped, piped_id), (mut single, single_id)) = (connect(), connect());
    let mut input = String::new();
    for line in &lines {
        let words: Vec<_> = line.split(' ').collect();
        input += &format!("*{}\r\n", words.len());
        input.extend(words.iter().map(|word| format!("${}\r\n{word}\r\n", word.len())));
        single.handle_command(single_id, &words.into_iter().map(str::as_bytes).collect::<Vec<_>>());
    }
    piped.handle_input(piped_id, input.as_bytes());
    assert!(piped.output(piped_id).starts_with(b"+OK\r\n+OK\r\n+OK\r\n"));
    assert_eq!(piped.output(piped_id), single.output(single_id));
}
