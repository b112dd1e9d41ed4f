//! The rules of an embedded caller, which every host shares, on virtual time.

use ruddle_core::session::{Mailbox, Progress, Session, takes_when_served};
use ruddle_core::storage::{Answer, Step};
use ruddle_core::{Config, Engine, Now, Reply};

const START_US: u64 = 1_700_000_000_000_000;

/// A host with one mailbox for all its sessions.
struct Host {
    engine: Engine,
    mailbox: Mailbox,
    elapsed_us: u64,
}

fn words(line: &str) -> Vec<&[u8]> {
    line.split(' ').map(str::as_bytes).collect()
}

/// With the session under test, and a bystander.
fn open() -> (Host, Session, Session) {
    let mut engine = Engine::new(Config::default(), 1, Now::new(START_US, 0));
    let sessions = (Session::open(&mut engine), Session::open(&mut engine));
    (Host { engine, mailbox: Mailbox::default(), elapsed_us: 0 }, sessions.0, sessions.1)
}

impl Host {
    fn frame(&self) -> String {
        let mut frame = self.mailbox.frame();
        let text = Reply::read(&mut frame).unwrap().to_string();
        assert!(frame.is_empty(), "more than {text}");
        text
    }

    /// The reply, or else how far the call has come.
    fn poll(&mut self, session: &mut Session) -> String {
        match self.mailbox.take_reply(&mut self.engine, session) {
            Progress::Replied => self.frame(),
            progress => format!("{progress:?}"),
        }
    }

    fn call(&mut self, session: &mut Session, line: &str) -> String {
        session.start(&mut self.engine, &words(line));
        self.poll(session)
    }

    /// Each line is a command, an arrow and what [`Host::call`] gives.
    #[track_caller]
    fn run(&mut self, session: &mut Session, transcript: &str) {
        for line in transcript.lines() {
            let (command, expected) = line.trim().split_once(" => ").unwrap();
            assert_eq!(self.call(session, command), expected.trim(), "{command}");
        }
    }

    fn transact(&mut self, session: &mut Session, lines: &[&str], watches: &[u64]) -> String {
        let commands: Vec<_> = lines.iter().map(|line| words(line)).collect();
        session.start_transaction(&mut self.engine, commands.iter().map(Vec::as_slice), watches);
        self.poll(session)
    }

    fn watch(&mut self, session: &mut Session, line: &str, number: u64) -> String {
        session.start_watch(&mut self.engine, &words(line), number);
        self.poll(session)
    }

    /// Runs a command that has to wait, and frees the session of it.
    #[track_caller]
    fn aside(&mut self, session: &mut Session, line: &str) -> Session {
        assert_eq!(self.call(session, line), "Blocked");
        session.step_aside(&mut self.engine).unwrap()
    }

    fn pushes(&mut self, session: &Session) -> Vec<String> {
        let next = || self.mailbox.take_push(&mut self.engine, session).then(|| self.frame());
        std::iter::from_fn(next).collect()
    }

    fn advance(&mut self, ms: u64) {
        self.elapsed_us += ms * 1000;
        self.engine.set_time(Now::new(START_US + self.elapsed_us, self.elapsed_us));
        self.engine.handle_timeout();
    }

    /// Does all that storage asks, for a folder that starts empty and is never read.
    fn store(&mut self) {
        loop {
            self.advance(1);
            let Some(task) = self.engine.poll_storage() else { return };
            let is_list = matches!(task.step(), Step::List { .. });
            let answer = if is_list { Answer::Files(Vec::new()) } else { Answer::Done };
            self.engine.handle_storage(task, Ok(answer));
        }
    }

    #[track_caller]
    fn shows(&mut self, session: &mut Session, line: &str, part: &str) {
        let reply = self.call(session, line);
        assert!(reply.contains(part), "{part} is not in {reply}");
    }
}

#[test]
fn a_reply_is_told_from_the_pushes_around_it() {
    let (mut host, mut own, mut other) = open();
    host.run(&mut own, "SUBSCRIBE news => nil");
    host.run(&mut other, "PUBLISH news before => 1");
    host.run(&mut own, "PUBLISH news after => 1 \n BLPOP jobs 0 => Blocked");
    host.run(&mut other, "PUBLISH news during => 1");
    assert_eq!(host.poll(&mut own), "Blocked");
    host.run(&mut other, "RPUSH jobs a => 1");
    assert_eq!(host.poll(&mut own), r#"["jobs", "a"]"#);
    let pushes = host.pushes(&own);
    assert_eq!(pushes[0], r#">["subscribe", "news", 1]"#);
    let message = |text| format!(r#">["message", "news", "{text}"]"#);
    assert_eq!(pushes[1..], ["before", "after", "during"].map(message));
}

#[test]
fn a_call_that_gives_nothing_has_ended() {
    let (mut host, mut own, _) = open();
    host.run(&mut own, "CLIENT REPLY OFF => nil \n INCR n => nil \n CLIENT REPLY ON => OK");
    host.run(&mut own, "INCR n => 2");
}

#[test]
fn an_ended_connection_says_so_and_starts_afresh() {
    let (mut host, mut own, mut other) = open();
    host.run(&mut own, "SELECT 1 => OK \n QUIT => OK \n SET k v => Closed");
    own.reconnect(&mut host.engine);
    host.shows(&mut own, "CLIENT INFO", " db=0 ");
    host.run(&mut own, "BLPOP jobs 0 => Blocked");
    host.run(&mut other, "CLIENT KILL TYPE normal => 1 \n SELECT 1 => OK \n DBSIZE => 0");
    assert_eq!(host.poll(&mut own), "Closed");
}

#[test]
fn a_stand_in_is_only_for_what_would_do_the_same() {
    let (mut host, mut own, _) = open();
    let id = own.id();
    let has_one =
        |host: &mut Host, line| Session::stand_in(&mut host.engine, id, &words(line)).is_some();
    for line in ["GET k", "BLPOP k 0", "WAIT 1 0", "CLIENT UNBLOCK 1", "NOPE"] {
        assert!(has_one(&mut host, line), "{line}");
    }
    for line in ["SELECT 1", "multi", "WATCH k", "PSUBSCRIBE *", "CLIENT ID", "QUIT"] {
        assert!(!has_one(&mut host, line), "{line}");
    }
    for mode in ["MULTI", "CLIENT TRACKING ON", "CLIENT NO-TOUCH ON", "CLIENT REPLY OFF", "QUIT"] {
        assert!(has_one(&mut host, "GET k"), "{mode}");
        host.call(&mut own, mode);
        assert!(!has_one(&mut host, "GET k"), "{mode}");
        host.call(&mut own, "RESET");
    }
}

#[test]
fn waits_step_aside_in_order_and_count_once() {
    let (mut host, mut own, _) = open();
    host.run(&mut own, "SELECT 3 => OK \n CLIENT SETNAME ann => OK \n CLIENT TRACKING ON => OK");
    let mut waits = ["BLPOP jobs 0", "BLPOP jobs 0", "BLPOP jobs 5", "WAIT 1 5000"]
        .map(|line| host.aside(&mut own, line));
    host.run(&mut own, "RPUSH jobs a b => 2 \n CLIENT GETNAME => \"ann\"");
    host.advance(4999);
    let replies = waits.each_mut().map(|wait| host.poll(wait));
    assert_eq!(replies, [r#"["jobs", "a"]"#, r#"["jobs", "b"]"#, "Blocked", "Blocked"]);
    host.advance(1);
    assert_eq!([host.poll(&mut waits[2]), host.poll(&mut waits[3])], ["nil", "0"]);
    host.shows(&mut own, "INFO commandstats", "cmdstat_blpop:calls=3,");
}

#[test]
fn what_a_pause_holds_back_steps_aside_unless_it_needs_its_client() {
    for (setup, line, reply, stays) in [
        ("PING", "INCR n", "1", false),
        ("PING", "SELECT 1", "OK", true),
        ("PING", "SUBSCRIBE news", "nil", true),
        ("PING", "QUIT", "OK", true),
        ("MULTI", "INCR n", "QUEUED", true),
        ("MULTI", "EXEC", "[]", false),
        ("CLIENT TRACKING ON", "GET k", "nil", true),
    ] {
        let (mut host, mut own, mut other) = open();
        host.call(&mut own, setup);
        host.run(&mut other, "CLIENT PAUSE 1000 ALL => OK");
        assert_eq!(host.call(&mut own, line), "Blocked");
        let (id, moved) = (own.id(), own.step_aside(&mut host.engine));
        assert_eq!((own.id(), moved.is_none()), (id, stays), "{line}");
        host.advance(1000);
        assert_eq!(host.poll(&mut moved.unwrap_or(own)), reply, "{line}");
    }
}

#[test]
fn a_write_that_waits_does_not_keep_back_the_end_of_its_pause() {
    let (mut host, mut own, _) = open();
    host.run(&mut own, "CLIENT TRACKING ON => OK \n CLIENT PAUSE 1000 WRITE => OK");
    let mut write = host.aside(&mut own, "INCR n");
    host.run(&mut own, "GET n => nil \n CLIENT UNPAUSE => OK");
    assert_eq!(host.poll(&mut write), "1");
}

#[test]
fn a_reply_that_waits_for_storage_keeps_its_client_and_cannot_be_cancelled() {
    let (mut host, mut own, _) = open();
    host.engine.open_storage();
    host.store();
    host.run(&mut own, "SELECT 2 => OK \n WATCH k => OK \n INCR n => Storing");
    assert!(own.step_aside(&mut host.engine).is_none(), "a new client would not watch");
    host.store();
    assert_eq!(host.poll(&mut own), "1");

    host.run(&mut own, "UNWATCH => OK \n INCR n => Storing");
    let id = own.id();
    let mut write = own.step_aside(&mut host.engine).unwrap();
    assert_eq!((write.id(), write.cancel(&mut host.engine)), (id, false));
    // First MULTI's reply waits for that write, and then EXEC's for its own.
    assert_eq!(host.transact(&mut own, &["INCR n"], &[]), "Storing");
    assert!(!own.is_sent() && own.step_aside(&mut host.engine).is_none());
    host.store();
    assert_eq!([host.poll(&mut write), host.poll(&mut own)], ["2", "Storing"]);
    host.store();
    assert_eq!(host.poll(&mut own), "[3]");
}

#[test]
fn a_transaction_runs_whole_or_gives_its_first_refusal() {
    let (mut host, mut own, _) = open();
    assert_eq!(host.transact(&mut own, &["INCR n", "BLPOP jobs 0"], &[]), "[1, nil]");
    assert_eq!(host.transact(&mut own, &[], &[]), "[]");
    let refusal = host.transact(&mut own, &["INCR n", "NOPE", "GET"], &[]);
    assert!(refusal.contains("unknown command 'NOPE'"), "{refusal}");
    host.run(&mut own, "INCR n => 2 \n MULTI => OK \n INCR n => QUEUED");
    assert!(host.transact(&mut own, &["DEL n"], &[7]).contains("can not be nested"));
    host.run(&mut own, "EXEC => [3]");
}

#[test]
fn a_transaction_waits_whole_with_its_watches() {
    for scope in ["WRITE", "ALL"] {
        let (mut host, mut own, _) = open();
        host.watch(&mut own, "WATCH n", 1);
        host.call(&mut own, &format!("CLIENT PAUSE 1000 {scope}"));
        let mut waits = [&[][..], &[1]].map(|watches| {
            assert_eq!(host.transact(&mut own, &["GET n", "INCR n", "INCR n"], watches), "Blocked");
            own.step_aside(&mut host.engine).unwrap()
        });
        host.advance(1000);
        assert_eq!(waits.each_mut().map(|wait| host.poll(wait)), ["[nil, 1, 2]", "nil"]);
        assert_eq!(host.transact(&mut own, &["INCR n"], &[]), "[3]");
    }
}

#[test]
fn a_cancelled_transaction_leaves_nothing_open() {
    for scope in ["WRITE", "ALL"] {
        let (mut host, mut own, _) = open();
        host.call(&mut own, &format!("CLIENT PAUSE 1000 {scope}"));
        assert_eq!(host.transact(&mut own, &["GET n", "INCR n"], &[]), "Blocked");
        assert!(!own.is_sent() && own.cancel(&mut host.engine));
        assert!(host.poll(&mut own).contains("UNBLOCKED"));
        host.advance(1000);
        host.run(&mut own, "INCR n => 1");
    }
}

#[test]
fn each_watch_decides_only_the_transactions_that_name_it() {
    let (mut host, mut own, _) = open();
    for (line, number) in [("WATCH a", 1), ("WATCH b", 2), ("WATCH c", 3)] {
        assert_eq!(host.watch(&mut own, line, number), "OK");
    }
    assert!(host.watch(&mut own, "WATCH", 4).contains("wrong number"));
    assert_eq!(host.transact(&mut own, &["INCR a"], &[]), "[1]");
    own.end_watch(&mut host.engine, 3);
    own.reconnect(&mut host.engine);
    for (watches, reply) in [(&[1, 2][..], "nil"), (&[3], "nil"), (&[4], "nil"), (&[2], "[1]")] {
        assert_eq!(host.transact(&mut own, &["INCR n"], watches), reply, "{watches:?}");
    }
    host.run(&mut own, "INCR b => 1 \n MULTI => OK");
    own.start_exec(&mut host.engine, &[b"EXEC"], &[2]);
    assert_eq!(host.poll(&mut own), "nil");
}

#[test]
fn watches_end_when_they_have_changed_or_their_session_closes() {
    let (mut host, mut own, mut other) = open();
    host.watch(&mut own, "WATCH a", 1);
    host.watch(&mut own, "WATCH b", 2);
    host.shows(&mut other, "INFO clients", "total_watched_keys:2");
    assert_eq!(host.transact(&mut own, &["INCR a"], &[1, 2]), "[1]");
    host.shows(&mut other, "INFO clients", "total_watched_keys:1");
    own.close(&mut host.engine);
    host.shows(&mut other, "INFO clients", "total_watched_keys:0");
    host.run(&mut own, "PING => Closed");
}

#[test]
fn a_cancel_loses_nothing_and_a_reply_can_be_given_back() {
    let (mut host, mut own, mut other) = open();
    host.run(&mut own, "BLPOP jobs 0 => Blocked");
    assert!(own.cancel(&mut host.engine));
    assert_eq!(host.poll(&mut own), "nil");

    let mut late = host.aside(&mut own, "BLPOP jobs 0");
    let mut unread = host.aside(&mut own, "BLPOP jobs 0");
    host.run(&mut other, "RPUSH jobs a b c => 3");
    assert!(!late.cancel(&mut host.engine));
    assert_eq!(host.poll(&mut late), r#"["jobs", "a"]"#);
    late.give_back(&mut host.engine);
    unread.close(&mut host.engine);
    host.run(&mut other, r#"LRANGE jobs 0 -1 => ["a", "b", "c"]"#);
}

#[test]
fn the_commands_that_take_are_the_blocking_writes() {
    let taking = ruddle_core::commands().iter().filter(|command| takes_when_served(command));
    assert_eq!(
        taking.map(|command| command.name()).collect::<Vec<_>>().join(" "),
        "blmove blmpop blpop brpop brpoplpush bzmpop bzpopmax bzpopmin xreadgroup"
    );
}
