//! `Engine::lend_string` is either GET, or nothing at all.

use ruddle_core::Reply;

use crate::support::Session;

const LAG_MS: u64 = 100;

fn prepared(setup: &str) -> Session {
    let mut session = Session::new();
    session.run("SET k v => OK \n @other PING => PONG");
    session.run(setup);
    session.skip(5000);
    session
}

/// What a GET leaves behind, as another client sees it.
fn traces(session: &mut Session) -> Vec<String> {
    let questions = ["INFO commandstats", "INFO stats", "CLIENT LIST"];
    let answers = questions.map(|question| session.send("other", question)[0].to_string());
    let is_trace = |word: &&str| {
        ["cmdstat_get", "keyspace_", "total_commands", "idle=", "cmd="]
            .iter()
            .any(|start| word.starts_with(start))
    };
    let words = answers.iter().flat_map(|text| text.split("\\n").flat_map(|line| line.split(' ')));
    let mut traces: Vec<_> = words.filter(is_trace).map(String::from).collect();
    // A client that has quit is not listed.
    assert!(traces.len() >= 5, "{answers:?}");
    for question in ["OBJECT IDLETIME k", "OBJECT FREQ k"] {
        traces.push(session.send("other", question)[0].to_string());
    }
    traces
}

fn lend(session: &mut Session) -> Option<Reply> {
    let id = session.client("");
    let lent = session.engine.lend_string(id, b"k", LAG_MS);
    let reply = lent.map(|value| value.map_or(Reply::Null, |bytes| Reply::Bulk(bytes.into())));
    assert!(session.engine.output(id).is_empty());
    reply
}

#[test]
fn a_loan_gives_and_counts_what_get_would() {
    for setup in [
        "",
        "DEL k => 1",
        "SET k '' => OK",
        "SETRANGE k 5000 v => 5001",
        "PEXPIRE k 5101 => 1",
        "SELECT 1 => OK",
        "SELECT 1 => OK \n SET k other => OK",
        "WATCH k => OK",
        "CONFIG SET maxmemory 100mb maxmemory-policy allkeys-lfu => OK",
        "CONFIG SET notify-keyspace-events KEm => OK",
    ] {
        let (mut lender, mut runner) = (prepared(setup), prepared(setup));
        assert_eq!(lend(&mut lender), Some(runner.call("GET k")), "{setup}");
        assert_eq!(traces(&mut lender), traces(&mut runner), "{setup}");
    }
}

#[test]
fn a_refusal_leaves_no_trace() {
    for setup in [
        "DEL k => 1 \n LPUSH k v => 1",
        "PEXPIRE k 1 => 1",
        "PEXPIRE k 5100 => 1",
        "DEL k => 1 \n CONFIG SET notify-keyspace-events KEm => OK",
        "MULTI => OK",
        "BLPOP q 0 =>",
        "QUIT => OK",
        "CLIENT REPLY OFF =>",
        "CLIENT REPLY SKIP =>",
        "CLIENT TRACKING ON => OK",
        "CLIENT NO-TOUCH ON => OK",
        "CLIENT PAUSE 60000 WRITE => OK",
        "@eye MONITOR => OK",
        "ACL SETUSER ann on nopass ~* +@all -get => OK \n AUTH ann any => OK",
        "ACL SETUSER ann on nopass ~a* +@all => OK \n AUTH ann any => OK",
    ] {
        let (mut lender, mut bystander) = (prepared(setup), prepared(setup));
        assert_eq!(lend(&mut lender), None, "{setup}");
        assert_eq!(traces(&mut lender), traces(&mut bystander), "{setup}");
    }
}
