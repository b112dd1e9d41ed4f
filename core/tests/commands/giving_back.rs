//! What a blocking command took, when its reply never reaches the caller.

use ruddle_core::{ClientId, Peer};

use crate::support::{Session, check};

/// Sends requests as a client on TCP, and leaves the replies unsent.
fn send_unread(session: &mut Session, input: &str) -> ClientId {
    let peer = Peer::remote("127.0.0.1:2", "127.0.0.1:1").with_descriptor(7);
    let id = session.engine.connect(peer);
    session.engine.handle_input(id, format!("{input}\n").as_bytes());
    id
}

/// What fills the key `q`, a blocking command that takes from it, and a command that shows it.
const KINDS: [[&str; 3]; 12] = [
    ["RPUSH q a", "BLPOP other q 0", "LRANGE q 0 -1"],
    ["RPUSH q a b c", "BRPOP q 0", "LRANGE q 0 -1"],
    ["RPUSH q a b c", "BLMPOP 0 1 q LEFT COUNT 2", "LRANGE q 0 -1"],
    ["RPUSH q a b c", "BLMPOP 0 1 q RIGHT COUNT 9", "LRANGE q 0 -1"],
    ["RPUSH q a b", "BLMOVE q other LEFT RIGHT 0", "LRANGE q 0 -1"],
    ["RPUSH q a", "BRPOPLPUSH q other 0", "LRANGE q 0 -1"],
    ["RPUSH q a b a c", "BLMOVE q q LEFT RIGHT 0", "LRANGE q 0 -1"],
    ["ZADD q -inf a", "BZPOPMIN q 0", "ZRANGE q 0 -1 WITHSCORES"],
    ["ZADD q 1 a 2.1e300 b", "BZPOPMAX q 0", "ZRANGE q 0 -1 WITHSCORES"],
    ["ZADD q 0.1 a 2 b 3 c", "BZMPOP 0 1 q MIN COUNT 2", "ZRANGE q 0 -1 WITHSCORES"],
    ["XADD q 1 f v", "XREADGROUP GROUP g ann BLOCK 0 STREAMS q >", "XINFO GROUPS q"],
    ["XADD q 1 f v", "XREADGROUP GROUP g ann BLOCK 0 NOACK STREAMS q >", "XINFO GROUPS q"],
];

fn with_group_for(take: &str) -> Session {
    let mut session = Session::new();
    if take.starts_with('X') {
        session.run("XGROUP CREATE q g 0 MKSTREAM => OK\nXGROUP CREATECONSUMER q g ann => 1");
    }
    session
}

fn fill_to_expire(session: &mut Session, fill: &str) {
    ["MULTI", fill, "EXPIRE q 60", "EXEC"].iter().for_each(|command| _ = session.call(command));
}

fn replay(session: &Session) -> Session {
    let mut copy = Session::new();
    let log = copy.engine.connect(Peer::replay());
    copy.engine.handle_input(log, session.engine.effects());
    copy
}

#[test]
fn a_reply_that_is_lost_with_its_client_takes_nothing() {
    let endings: [fn(&mut Session, ClientId); 3] = [
        |session, id| session.engine.disconnect(id),
        |session, id| session.run(&format!("CLIENT KILL ID {} => 1", id.number())),
        |session, id| {
            session.engine.consume_output(id, session.engine.output(id).len() - 1);
            session.engine.disconnect(id);
        },
    ];
    for ([fill, take, show], end) in KINDS.iter().flat_map(|kind| endings.map(|end| (kind, end))) {
        let state = |session: &mut Session| [show, "TTL q", "DBSIZE"].map(|it| session.call(it));
        let mut untouched = with_group_for(take);
        fill_to_expire(&mut untouched, fill);
        for has_blocked in [true, false] {
            let mut session = with_group_for(take);
            let blocked = has_blocked.then(|| send_unread(&mut session, take));
            fill_to_expire(&mut session, fill);
            let id = blocked.unwrap_or_else(|| send_unread(&mut session, take));
            assert_ne!(state(&mut session), state(&mut untouched), "{take}");
            end(&mut session, id);
            assert_eq!(state(&mut session), state(&mut untouched), "{take}");
            assert_eq!(state(&mut replay(&session)), state(&mut untouched), "{take}");
        }
    }
}

#[test]
fn a_client_that_has_hung_up_unnoticed_is_passed_over() {
    for [fill, take, _] in KINDS {
        let mut session = with_group_for(take);
        session.engine.set_hang_up_probe(|descriptor| descriptor == 7);
        let gone = send_unread(&mut session, take);
        assert!(session.send("next", take).is_empty());
        session.call(fill);
        assert!(
            session.engine.is_closing(gone) && session.engine.output(gone).is_empty(),
            "{take}"
        );
        assert_eq!(session.send("next", "").len(), 1, "{take}");
    }
}

#[test]
fn a_reply_that_was_sent_or_was_not_wanted_is_final() {
    let mut session = Session::new();
    let skipping = send_unread(&mut session, "CLIENT REPLY SKIP\nBLPOP q 0\nPING");
    session.run("RPUSH q a b c d e => 5");
    let silent = send_unread(&mut session, "CLIENT REPLY OFF\nBLPOP q 0");
    let pipelining = send_unread(&mut session, "BLPOP q 0\nBLPOP q 0");
    session.engine.consume_output(pipelining, session.engine.output(pipelining).len() / 2);
    [skipping, silent, pipelining].into_iter().for_each(|id| session.engine.disconnect(id));
    session.run(r#"LRANGE q 0 -1 => ["d", "e"]"#);

    let on_tcp = send_unread(&mut session, "BLPOP q 0\nCLIENT GIVEBACK");
    assert!(session.engine.output(on_tcp).ends_with(b":0\r\n"));
    session.run(r#"LRANGE q 0 -1 => ["e"]"#);
}

#[test]
fn only_the_previous_reply_can_be_given_back_and_only_once() {
    check(
        r#"
        RPUSH q a b c d => 4
        BLPOP q 0 => ["q", "a"]
        CLIENT GIVEBACK => 1
        CLIENT GIVEBACK => 0
        BLPOP q 0 => ["q", "a"]
        PING => PONG
        CLIENT GIVEBACK => 0
        LPOP q => "b"
        CLIENT GIVEBACK => 0
        LRANGE q 0 -1 => ["c", "d"]
        "#,
    );
}

#[test]
fn elements_keep_their_order_whichever_comes_back_first() {
    for order in [["ann", "bob", "cy"], ["cy", "bob", "ann"], ["bob", "ann", "cy"]] {
        let mut session = Session::new();
        session.run("@ann BLPOP q 0 =>\n@bob BLMPOP 0 1 q LEFT COUNT 2 =>\n@cy BLPOP q 0 =>");
        session.run("RPUSH q a b c d e => 5");
        order.iter().for_each(|name| _ = session.send(name, "CLIENT GIVEBACK"));
        let whole = r#"LRANGE q 0 -1 => ["a", "b", "c", "d", "e"]"#;
        session.run(whole);
        replay(&session).run(whole);
    }
}

#[test]
fn what_comes_back_goes_to_the_next_that_waits() {
    // Those that leave nothing for a second client.
    for [fill, take, _] in [0, 3, 5, 7, 10, 11].map(|at| KINDS[at]) {
        let mut session = with_group_for(take);
        session.call(fill);
        let first = session.send("ann", take);
        assert!(session.send("bob", take).is_empty(), "{take}");
        session.run("@ann CLIENT GIVEBACK => 1");
        assert_eq!(session.send("bob", ""), first, "{take}");
    }
}

#[test]
fn it_undoes_nobody_elses_work() {
    check(
        r#"
        RPUSH q a b => 2
        @ann BLMOVE q doing LEFT LEFT 0 => "a"
        LPOP doing => "a"
        @ann CLIENT GIVEBACK => 1
        @ann BLPOP q 0 => ["q", "b"]
        SET q other => OK
        @ann CLIENT GIVEBACK => 1
        GET q => "other"

        ZADD z 1 a => 1
        @ann BZPOPMIN z 0 => ["z", "a", 1.0]
        ZADD z 5 a => 1
        @ann CLIENT GIVEBACK => 1
        ZSCORE z a => 5.0

        XADD s 1 f v => "1-0"
        XADD s 2 f v => "2-0"
        XGROUP CREATE s g 0 => OK
        @ann XREADGROUP GROUP g ann COUNT 1 BLOCK 0 STREAMS s > => {"s": [["1-0", ["f", "v"]]]}
        XREADGROUP GROUP g bob STREAMS s > => {"s": [["2-0", ["f", "v"]]]}
        @ann CLIENT GIVEBACK => 1
        XPENDING s g => [2, "1-0", "2-0", [["ann", "1"], ["bob", "1"]]]
        "#,
    );
}

#[test]
fn it_waits_for_the_end_of_a_pause() {
    let mut session = Session::new();
    let id = send_unread(&mut session, "BLPOP q 0");
    session.run("RPUSH q a => 1\nCLIENT PAUSE 100 WRITE => OK");
    session.engine.disconnect(id);
    session.run("+99ms\nLLEN q => 0\n+1ms\nLLEN q => 1");
}

#[test]
fn a_flush_takes_what_was_taken_from_its_database() {
    for (flush, length) in [("FLUSHALL", 0), ("FLUSHDB", 0), ("SELECT 1 => OK \n FLUSHDB", 2)] {
        let mut session = Session::new();
        session.run("RPUSH q a b => 2");
        let id = send_unread(&mut session, "BLPOP q 0");
        session.run(&format!("{flush} => OK"));
        session.engine.disconnect(id);
        session.run(&format!("@other LLEN q => {length}"));
    }
}

#[test]
fn many_returns_take_work_in_proportion() {
    let mut session = Session::new();
    let names: Vec<_> = (0..1000).map(|number| number.to_string()).collect();
    session.run(&format!("RPUSH q {} => 1000", names.join(" ")));
    let takers: Vec<_> = names.iter().map(|_| send_unread(&mut session, "BLPOP q 0")).collect();
    session.engine.consume_effects(usize::MAX);
    takers.into_iter().for_each(|id| session.engine.disconnect(id));
    session.run("LLEN q => 1000");
    assert!(session.engine.effects().len() < 1000 * 1000);
}
