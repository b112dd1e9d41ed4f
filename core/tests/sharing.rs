//! Guests and their holders, joined by no more than the bytes that a test passes between them.

use std::time::Duration;

use ruddle_core::sharing::{Greeting, Guest, Outcome, PortClient, Settings};
use ruddle_core::{ClientId, Config, Engine, Now, Peer, Reply};

const START_US: u64 = 1_700_000_000_000_000;

fn holder_with(pid: u32, settings: &[(&str, &str)]) -> Engine {
    let mut engine = Engine::new(config(settings), pid.into(), Now::new(START_US, 0));
    engine.host_info_mut().process_id = Some(pid);
    engine.expect_guests();
    engine
}

fn holder(pid: u32) -> Engine {
    holder_with(pid, &[])
}

fn config(settings: &[(&str, &str)]) -> Config {
    let mut config = Config::default();
    settings.iter().for_each(|(name, value)| config.set(name, value).unwrap());
    config
}

fn words(line: &str) -> Vec<&[u8]> {
    line.split(' ').map(str::as_bytes).collect()
}

fn pass_time(engine: &mut Engine, ms: u64) {
    engine.set_time(Now::new(START_US + ms * 1000, ms * 1000));
    engine.handle_timeout();
}

/// Runs a command in the holder's own process.
fn run(engine: &mut Engine, line: &str) -> String {
    let id = engine.connect(Peer::embedded());
    engine.handle_command(id, &words(line));
    let reply = Reply::read(&mut engine.output(id)).unwrap().to_string();
    engine.consume_output(id, usize::MAX);
    engine.disconnect(id);
    reply
}

struct Visitor {
    guest: Guest,
    id: ClientId,
}

impl Visitor {
    fn of(guest: Guest, engine: &mut Engine) -> Self {
        let id = engine.connect(Peer::embedded());
        engine.disconnect(id);
        let mut visitor = Self { guest, id };
        visitor.join(engine);
        visitor
    }

    fn new(engine: &mut Engine) -> Self {
        Self::of(Guest::new(Greeting::default()), engine)
    }

    fn join(&mut self, engine: &mut Engine) {
        self.guest.handle_loss();
        self.id = engine.connect(Peer::remote("door:0", "door:0").on_folder_socket());
        self.guest.handle_connected();
        self.exchange(engine);
    }

    fn send(&mut self, engine: &mut Engine) {
        // A byte at a time, so that no frame is ever whole by luck.
        self.guest.output().chunks(1).for_each(|byte| engine.handle_input(self.id, byte));
        self.guest.consume_output(usize::MAX);
    }

    fn receive(&mut self, engine: &mut Engine) {
        engine.output(self.id).chunks(1).for_each(|byte| self.guest.handle_input(byte));
        engine.consume_output(self.id, usize::MAX);
    }

    fn exchange(&mut self, engine: &mut Engine) {
        while !self.guest.output().is_empty() || !engine.output(self.id).is_empty() {
            self.send(engine);
            self.receive(engine);
        }
    }

    fn frame(&mut self) -> String {
        let mut frame = Vec::new();
        self.guest.take_frame(&mut frame);
        Reply::read(&mut &frame[..]).unwrap().to_string()
    }

    fn outcome(&mut self) -> String {
        match self.guest.poll() {
            Outcome::Replied => self.frame(),
            other => format!("{other:?}"),
        }
    }

    fn call(&mut self, engine: &mut Engine, line: &str) -> String {
        self.guest.start(&words(line));
        self.exchange(engine);
        self.outcome()
    }

    fn pushes(&mut self) -> Vec<String> {
        std::iter::from_fn(|| self.guest.take_push().then(|| self.frame())).collect()
    }

    fn follow(&mut self, old: &mut Engine, new: &mut Engine) {
        assert!(old.bid_farewell());
        self.receive(old);
        assert!(self.guest.departed_holder().is_some());
        self.join(new);
    }
}

#[test]
fn a_guest_is_answered_as_a_session_is() {
    let engine = &mut holder(1);
    let mut visitor = Visitor::new(engine);
    assert_eq!(visitor.call(engine, "HSET h f v"), "1");
    assert_eq!(visitor.call(engine, "HGETALL h"), r#"{"f": "v"}"#);
    assert_eq!(visitor.call(engine, "SUBSCRIBE a"), "nil");
    assert_eq!(visitor.pushes(), [r#">["subscribe", "a", 1]"#]);
    assert_eq!(visitor.call(engine, "CLIENT REPLY SKIP"), "nil");
    assert_eq!(visitor.call(engine, "INCR n"), "nil");
    assert_eq!(visitor.call(engine, "INCR n"), "2");
    assert!(visitor.call(engine, "@ advance 5").contains("unknown command"));
    assert!(!run(engine, "INFO errorstats").contains("count=2"));
    visitor.call(engine, "QUIT");
    visitor.guest.handle_loss();
    assert_eq!([visitor.outcome(), visitor.outcome()], ["OK", "Closed"]);
}

#[test]
fn only_a_client_of_the_folders_socket_may_attach() {
    let engine = &mut holder(1);
    let id = engine.connect(Peer::remote("127.0.0.1:5000", "127.0.0.1:6000"));
    engine.handle_command(id, &words("@ attach 1 0 0 0 0"));
    assert!(engine.output(id).starts_with(b"-ERR unknown command '@'"));
}

#[test]
fn a_connection_goes_on_with_the_next_holder_as_it_was() {
    let (old, new) = (&mut holder(1), &mut holder(2));
    let mut visitor = Visitor::new(old);
    for line in ["SELECT 3", "CLIENT SETNAME ann", "SELECT 99", "MULTI", "SET k v"] {
        visitor.call(old, line);
    }
    visitor.guest.start(&words("INCR n"));
    visitor.guest.consume_output(usize::MAX);
    visitor.follow(old, new);
    assert_eq!(visitor.outcome(), "QUEUED");
    assert_eq!(visitor.call(new, "EXEC"), "[OK, 1]");
    assert!(visitor.call(new, "CLIENT INFO").contains("name=ann"));
    assert!(run(new, "INFO keyspace").contains("db3:keys=2"));
}

#[test]
fn a_watch_that_spans_a_handover_fails_its_transaction() {
    let (old, new) = (&mut holder(1), &mut holder(2));
    let (mut plain, mut kept) = (Visitor::new(old), Visitor::new(old));
    let transact = |visitor: &mut Visitor, engine: &mut Engine| {
        visitor.guest.start_transaction([&words("SET k v")[..]]);
        visitor.exchange(engine);
        visitor.outcome()
    };
    for visitor in [&mut plain, &mut kept] {
        visitor.call(old, "WATCH other");
    }
    kept.guest.keep_watch(1);
    kept.guest.impose_watch(1);
    assert_eq!(transact(&mut kept, old), "[OK]");
    plain.follow(old, new);
    kept.follow(old, new);
    kept.guest.impose_watch(1);
    for visitor in [&mut plain, &mut kept] {
        assert_eq!(transact(visitor, new), "nil");
        assert_eq!(transact(visitor, new), "[OK]");
    }
}

#[test]
fn a_transaction_with_a_refused_command_runs_none() {
    let engine = &mut holder(1);
    let mut visitor = Visitor::new(engine);
    visitor.guest.start_transaction([&words("SET k v")[..], &words("WATCH k")]);
    visitor.exchange(engine);
    assert!(visitor.outcome().contains("WATCH inside MULTI"));
    assert_eq!(visitor.call(engine, "EXISTS k"), "0");
}

#[test]
fn a_blocked_call_keeps_its_deadline_and_its_place_in_a_stream() {
    let (old, new) = (&mut holder(1), &mut holder(2));
    let (mut popper, mut reader) = (Visitor::new(old), Visitor::new(old));
    assert_eq!(popper.call(old, "BLPOP jobs 10"), "Blocked");
    assert_eq!(reader.call(old, "XREAD BLOCK 0 STREAMS s $"), "Blocked");
    pass_time(old, 7000);
    run(new, "XADD s 1-1 f v");
    popper.follow(old, new);
    reader.follow(old, new);
    assert!(reader.outcome().contains("1-1"));
    pass_time(new, 2999);
    popper.exchange(new);
    assert_eq!(popper.outcome(), "Blocked");
    pass_time(new, 3000);
    popper.exchange(new);
    assert_eq!(popper.outcome(), "nil");
}

#[test]
fn a_cancelled_pop_takes_nothing_however_late_that_is() {
    let engine = &mut holder(1);
    let mut visitor = Visitor::new(engine);
    visitor.call(engine, "BLPOP jobs 0");
    visitor.guest.cancel();
    visitor.exchange(engine);
    assert_eq!(visitor.outcome(), "nil");

    visitor.call(engine, "BLPOP jobs 0");
    run(engine, "RPUSH jobs a");
    visitor.guest.cancel();
    visitor.exchange(engine);
    assert_eq!(visitor.outcome(), r#"["jobs", "a"]"#);
    visitor.guest.give_back();
    assert_eq!(visitor.call(engine, "PING"), "PONG");
    assert_eq!(visitor.call(engine, "LRANGE jobs 0 -1"), r#"["a"]"#);
}

#[test]
fn after_a_kill_a_read_is_repeated_and_a_write_is_not() {
    let doubt =
        r#"Interrupted("its holder, process 1, has ended, and this call may or may not have run")"#;
    for (before, line, is_sent, expected) in [
        ("PING", "GET n", true, "nil"),
        ("PING", "EVAL_RO return(1) 0", true, "1"),
        ("PING", "INCR n", false, "1"),
        ("MULTI", "INCR n", true, "QUEUED"),
        ("PING", "INCR n", true, doubt),
        ("PING", "EVAL return(1) 0", true, doubt),
        ("PING", "PUBLISH a b", true, doubt),
        ("PING", "BLPOP jobs 0", true, doubt),
    ] {
        let (old, new) = (&mut holder(1), &mut holder(2));
        let mut visitor = Visitor::new(old);
        visitor.call(old, before);
        visitor.guest.start(&words(line));
        if is_sent {
            visitor.send(old);
        }
        visitor.join(new);
        assert_eq!(visitor.outcome(), expected, "{line}");
    }
}

#[test]
fn an_exec_in_doubt_is_not_run_again() {
    let (old, new) = (&mut holder(1), &mut holder(2));
    let mut visitor = Visitor::new(old);
    visitor.call(old, "MULTI");
    visitor.call(old, "INCR n");
    visitor.guest.start(&words("EXEC"));
    visitor.send(old);
    visitor.join(new);
    assert!(visitor.outcome().contains("may or may not have run"));
    assert_eq!(visitor.call(new, "GET n"), "nil");
}

#[test]
fn a_connection_that_its_holder_has_ended_stays_ended() {
    let engine = &mut holder(1);
    let mut visitor = Visitor::new(engine);
    run(engine, &format!("CLIENT KILL ID {}", visitor.id.number()));
    visitor.guest.start(&words("INCR n"));
    visitor.join(engine);
    assert_eq!(visitor.outcome(), "Closed");
}

#[test]
fn a_subscriber_misses_nothing_that_is_published_before_it_is_back() {
    let (old, new) = (&mut holder(1), &mut holder(2));
    let mut visitor = Visitor::new(old);
    for line in ["SUBSCRIBE a b", "UNSUBSCRIBE b", "PSUBSCRIBE p*"] {
        visitor.call(old, line);
    }
    visitor.pushes();
    run(old, "PUBLISH a 1");
    for line in ["PUBLISH a 2", "PUBLISH b 3", "PUBLISH pq 4"] {
        run(new, line);
    }
    visitor.follow(old, new);
    run(new, "PUBLISH a 5");
    visitor.exchange(new);
    let payloads: String =
        visitor.pushes().iter().flat_map(|it| it.matches(char::is_numeric)).collect();
    assert_eq!(payloads, "1245");
}

#[test]
fn a_client_that_caches_is_told_to_forget_all() {
    let (old, new) = (&mut holder(1), &mut holder(2));
    let mut visitor = Visitor::new(old);
    visitor.call(old, "CLIENT TRACKING ON");
    visitor.follow(old, new);
    assert_eq!(visitor.pushes(), [r#">["invalidate", nil]"#]);
}

#[test]
fn a_standby_carries_scripts_and_settings_over() {
    let old = &mut holder_with(1, &[("maxmemory", "10mb"), ("port", "7000"), ("save", "60 1")]);
    let new = &mut holder(2);
    let mut standby = Visitor::of(Guest::new(Greeting::default()).into_standby(), old);
    let digest = run(old, "SCRIPT LOAD return(7)").replace('"', "");
    run(old, "CONFIG SET maxmemory-policy allkeys-lru");
    old.bid_farewell();
    standby.receive(old);
    let settings = standby.guest.legacy().unwrap().settings.clone().unwrap();
    let inherited = settings.inherit(&Config::default());
    let values = ["maxmemory", "maxmemory-policy", "save"].map(|name| inherited.get(name).unwrap());
    assert_eq!(values, ["10485760", "allkeys-lru", "60 1"]);
    assert_eq!(inherited.listener_setting(), None);
    standby.join(new);
    assert_eq!(run(new, &format!("EVALSHA {digest} 0")), "7");
}

#[test]
fn a_setting_that_conflicts_is_refused_by_name() {
    let held = Settings::of(&config(&[("maxmemory", "1mb"), ("requirepass", "secret")]), true);
    let check = |asked: &[_]| held.check(&config(asked)).map_err(|error| error.to_string());
    assert_eq!(check(&[]), Ok(()));
    assert_eq!(check(&[("maxmemory", "1024kb"), ("appendfsync", "everysec")]), Ok(()));
    let refusal = r#"'maxmemory': the folder is open already, with "1048576""#;
    assert_eq!(check(&[("maxmemory", "0")]).unwrap_err(), refusal);
    assert!(!check(&[("requirepass", "guess")]).unwrap_err().contains("secret"));
}

#[test]
fn a_servers_password_applies() {
    let engine = &mut holder_with(1, &[("requirepass", "secret")]);
    let mut call_as = |password: Option<&str>| {
        let login = password.map(|password| ("default".into(), password.into()));
        let guest = Guest::new(Greeting { login, ..Greeting::default() });
        Visitor::of(guest, engine).call(engine, "DBSIZE")
    };
    assert!(call_as(None).contains("NOAUTH"));
    assert!(call_as(Some("guess")).starts_with("Refused(\"WRONGPASS"));
    assert_eq!(call_as(Some("secret")), "0");

    let mut stranger = Visitor::of(Guest::new(Greeting::default()).into_standby(), engine);
    stranger.guest.start_advance(Duration::from_secs(1));
    stranger.exchange(engine);
    assert!(stranger.outcome().starts_with("(error)"));
    assert_eq!(stranger.guest.legacy().unwrap().settings, None);
}

#[test]
fn a_client_of_a_guests_port_needs_its_password() {
    let engine = &mut holder(1);
    let (address, local_address) = ("127.0.0.1:5000".into(), "127.0.0.1:6000".into());
    let client = PortClient { address, local_address, password: Some("made-up".into()) };
    let mut visitor =
        Visitor::of(Guest::new(Greeting::default()).into_bridge(Some(client)), engine);
    assert!(visitor.call(engine, "DBSIZE").contains("NOAUTH"));
    assert_eq!(visitor.call(engine, "AUTH made-up"), "OK");
    let next = &mut holder(2);
    visitor.follow(engine, next);
    assert_eq!(visitor.call(next, "HGETALL h"), "[]");
}

#[test]
fn a_guest_that_only_reads_changes_nothing() {
    let engine = &mut holder(1);
    let guest = Guest::new(Greeting { is_read_only: true, ..Greeting::default() });
    let mut visitor = Visitor::of(guest, engine);
    assert_eq!(run(engine, "SET k v"), "OK");
    for line in ["DEL k", "EVAL return(redis.call('DEL','k')) 0", "CONFIG SET maxmemory 1", "SAVE"]
    {
        assert!(visitor.call(engine, line).contains("READONLY"), "{line}");
    }
    assert_eq!(visitor.call(engine, "GET k"), r#""v""#);
}
