//! Runs transcripts against an engine whose clock moves only when it is told to.

use std::collections::BTreeMap;
use std::time::Duration;

use ruddle_core::{ClientId, Config, Engine, Now, Peer, Protocol, Reply, split_words};

/// Where the clock starts, in Unix milliseconds.
pub const START_MS: u64 = 1_700_000_000_000;

/// Runs a transcript on a new engine. See [`Session::run`].
#[track_caller]
pub fn check(transcript: &str) {
    Session::new().run(transcript);
}

/// Runs commands in turn, each given with the names of the keyspace events that it raises.
#[track_caller]
pub fn check_events(steps: &[(&str, &str)]) {
    let mut session = Session::new();
    session.call("CONFIG SET notify-keyspace-events KAno");
    session.run(r#"@ear PSUBSCRIBE * => >["psubscribe", "*", 1]"#);
    let ear = session.client("ear");
    for (command, expected) in steps {
        session.call(command);
        let (mut output, mut heard) = (session.engine.output(ear), Vec::new());
        while let Ok(Reply::Push(message)) = Reply::read(&mut output) {
            heard.push(message[3].to_string().replace('"', ""));
        }
        assert_eq!(heard.join(" "), *expected, "{command}");
        session.engine.consume_output(ear, session.engine.output(ear).len());
    }
}

pub struct Session {
    pub engine: Engine,
    clients: BTreeMap<String, ClientId>,
    elapsed_ms: u64,
}

impl Session {
    pub fn new() -> Self {
        let mut engine = Engine::new(Config::default(), 1, Now::new(START_MS * 1000, 0));
        engine.record_effects(true);
        Self { engine, clients: BTreeMap::new(), elapsed_ms: 0 }
    }

    /// Each line is one of these, with replies written as [`Reply`] displays them:
    ///
    /// ```text
    /// GET k => "v"           a command and its reply, in RESP3 until HELLO 2
    /// @ann BLPOP q 0 =>      another client; this one gets no reply yet
    /// @ann => ["q", "x"]     all that has reached a client since, joined by "; "
    /// KEYS * => ["a", …]     one part of a reply may be left out
    /// +1500ms                time passes, and timers run
    /// effects => DEL k; …    what was logged since the last such line, without SELECT 0
    /// # a remark
    /// ```
    #[track_caller]
    pub fn run(&mut self, transcript: &str) {
        let lines = transcript.lines().map(str::trim);
        for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
            if let Some(ms) = line.strip_prefix('+').and_then(|rest| rest.strip_suffix("ms")) {
                self.advance(ms.parse().unwrap());
                continue;
            }
            let (request, expected) = line.split_once("=>").expect("a line has an arrow");
            let actual = match request.trim() {
                "effects" => self.effects(),
                request => {
                    let addressed = request.strip_prefix('@');
                    let (name, command) = addressed
                        .map_or(("", request), |rest| rest.split_once(' ').unwrap_or((rest, "")));
                    let replies = self.send(name, command);
                    replies.iter().map(Reply::to_string).collect::<Vec<_>>().join("; ")
                }
            };
            let (actual, expected) = (actual.trim(), expected.trim());
            let ends = expected.split_once('…');
            if !ends.is_some_and(|(start, end)| actual.starts_with(start) && actual.ends_with(end))
            {
                assert_eq!(actual, expected, "\n  at: {line}");
            }
        }
    }

    /// The one reply to a command, for a test that cannot spell it out.
    #[track_caller]
    pub fn call(&mut self, command: &str) -> Reply {
        let [reply] = self.send("", command).try_into().expect("one reply");
        reply
    }

    /// The strings in a reply, however they are nested.
    #[track_caller]
    pub fn strings(&mut self, command: &str) -> Vec<String> {
        flatten(self.call(command))
    }

    /// A field of INFO.
    pub fn info(&mut self, field: &str) -> String {
        let text = self.strings("INFO all").concat();
        let found = text.lines().find_map(|line| line.strip_prefix(field)?.strip_prefix(':'));
        found.unwrap_or("(absent)").to_owned()
    }

    pub fn client(&mut self, name: &str) -> ClientId {
        let connect = || self.engine.connect(Peer::embedded().speaking(Protocol::Resp3));
        *self.clients.entry(name.to_owned()).or_insert_with(connect)
    }

    /// Moves the clock without running timers, so that only access can expire a key.
    pub fn skip(&mut self, ms: u64) {
        self.elapsed_ms += ms;
        let now = Now::new((START_MS + self.elapsed_ms) * 1000, self.elapsed_ms * 1000);
        self.engine.set_time(now);
    }

    /// Moves the clock, waking the engine whenever it asks to be, as a host does.
    pub fn advance(&mut self, ms: u64) {
        let end = self.elapsed_ms + ms;
        while let Some(wait) = self.engine.poll_timeout()
            && wait <= Duration::from_millis(end - self.elapsed_ms)
        {
            self.skip(wait.as_millis() as u64);
            self.engine.handle_timeout();
        }
        self.skip(end - self.elapsed_ms);
    }

    pub fn send(&mut self, name: &str, command: &str) -> Vec<Reply> {
        let id = self.client(name);
        let words = split_words(command.as_bytes()).expect("quotes are balanced");
        self.engine.handle_command(id, &words.iter().map(Vec::as_slice).collect::<Vec<_>>());
        let replies = read_all(self.engine.output(id));
        self.engine.consume_output(id, self.engine.output(id).len());
        replies
    }

    fn effects(&mut self) -> String {
        let commands =
            read_all(self.engine.effects()).into_iter().map(|effect| flatten(effect).join(" "));
        self.engine.consume_effects(self.engine.effects().len());
        commands.skip_while(|command| command == "SELECT 0").collect::<Vec<_>>().join("; ")
    }
}

fn read_all(mut bytes: &[u8]) -> Vec<Reply> {
    std::iter::from_fn(|| (!bytes.is_empty()).then(|| Reply::read(&mut bytes).unwrap())).collect()
}

#[track_caller]
fn flatten(reply: Reply) -> Vec<String> {
    match reply {
        Reply::Bulk(text) | Reply::Verbatim(text) | Reply::Status(text) => {
            vec![String::from_utf8_lossy(&text).into_owned()]
        }
        Reply::Array(items) | Reply::Set(items) => items.into_iter().flat_map(flatten).collect(),
        Reply::Map(pairs) => {
            pairs.into_iter().flat_map(<[Reply; 2]>::from).flat_map(flatten).collect()
        }
        Reply::Error(_) => panic!("{reply}"),
        other => vec![other.to_string()],
    }
}
