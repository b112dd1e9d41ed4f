//! What a guest's connection holds that a new holder does not know, as the commands that restore it.

use std::collections::{BTreeMap, BTreeSet};

use super::protocol::{IMPOSE, write_direction};
use crate::commands::args::is_keyword;
use crate::commands::spec::NOT_QUEUED;
use crate::commands::{Args, OwnedArgs};
use crate::engine::{Command, CommandTable, Engine};
use crate::resp::{Token, Writer, read_token};
use crate::session::{Session, split_frame};

const SUBSCRIBES: [&str; 3] = ["subscribe", "psubscribe", "ssubscribe"];
const UNSUBSCRIBES: [&str; 3] = ["unsubscribe", "punsubscribe", "sunsubscribe"];
const DEFAULT_USER: &[u8] = b"default";

type Words = Vec<Vec<u8>>;

/// As much of a connection as a forked child takes with it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bearing {
    db: usize,
    speaks_resp2: bool,
}

#[derive(Clone, Default, PartialEq)]
pub struct Memento {
    bearing: Bearing,
    /// On connecting, and after RESET.
    pub starts_in_resp2: bool,
    /// The user and the password.
    login: Option<[Vec<u8>; 2]>,
    /// The latest of each CLIENT command that only labels the connection.
    labels: BTreeMap<Vec<u8>, Words>,
    /// The same for those that change how commands run, while they are on.
    modes: BTreeMap<&'static str, Words>,
    subscriptions: [BTreeSet<Vec<u8>>; 3],
    is_silent: bool,
    skips_reply: bool,
    queue: Option<Queue>,
    /// The next EXEC depends on keys, which may change unseen between two holders.
    pub is_watching: bool,
}

#[derive(Clone, Default, PartialEq)]
struct Queue {
    commands: Vec<OwnedArgs>,
    is_doomed: bool,
}

impl Session {
    #[inline]
    pub fn bearing(&self, engine: &Engine) -> Option<Bearing> {
        let client = engine.clients.get(self.id())?;
        Some(Bearing { db: client.db, speaks_resp2: !client.reply.is_resp3() })
    }
}

impl From<Bearing> for Memento {
    fn from(bearing: Bearing) -> Self {
        Self { bearing, ..Self::default() }
    }
}

impl Memento {
    pub fn new(starts_in_resp2: bool) -> Self {
        Self { starts_in_resp2, ..Bearing { db: 0, speaks_resp2: starts_in_resp2 }.into() }
    }

    /// Hears that a command has been answered. One that had no reply has an empty one.
    pub fn note(&mut self, table: &CommandTable, args: Args, reply: &[u8]) {
        let (command, is_refused) = (table.resolve(args), reply.starts_with(b"-"));
        self.skips_reply = false;
        if let Some(queue) = &mut self.queue
            && command.is_none_or(is_queued)
        {
            queue.is_doomed |= is_refused;
            return queue.commands.push(OwnedArgs::new(args));
        }
        match command.map(Command::name) {
            Some("exec") if self.queue.is_some() => self.note_exec(table, reply),
            Some(name) if !is_refused => self.note_success(name, args),
            _ => {}
        }
    }

    fn note_exec(&mut self, table: &CommandTable, mut reply: &[u8]) {
        let commands = self.queue.take().unwrap_or_default().commands;
        self.is_watching = false;
        if let Ok(Token::Array(_)) = read_token(&mut reply) {
            for command in commands {
                self.note(table, &command.slices(), split_frame(&mut reply).unwrap_or_default());
            }
        }
    }

    fn note_success(&mut self, name: &str, args: Args) {
        let words = || args.iter().map(|word| word.to_vec()).collect();
        let says = |keyword| args.get(2).is_some_and(|word| is_keyword(word, keyword));
        let mut switch = |mode| match says("OFF") {
            true => _ = self.modes.remove(mode),
            false => _ = self.modes.insert(mode, words()),
        };
        match (name, args) {
            ("select", [_, db]) => {
                self.bearing.db = super::protocol::number(db).unwrap_or(0) as usize;
            }
            ("auth", [_, password]) => self.login = Some([DEFAULT_USER.into(), password.to_vec()]),
            ("auth", [_, user, password]) => self.login = Some([user.to_vec(), password.to_vec()]),
            ("hello", [_, version, options @ ..]) => self.note_hello(version, options),
            ("client|setname", _) => _ = self.labels.insert(Vec::new(), words()),
            ("client|setinfo", [_, _, field, _]) => {
                self.labels.insert(field.to_ascii_lowercase(), words());
            }
            ("client|tracking", _) => switch("tracking"),
            ("client|no-evict", _) => switch("no-evict"),
            ("client|no-touch", _) => switch("no-touch"),
            ("monitor", _) => switch("monitor"),
            ("client|reply", _) if says("SKIP") => self.skips_reply = true,
            ("client|reply", _) => self.is_silent = says("OFF"),
            ("multi", _) => self.queue = Some(Queue::default()),
            ("watch", _) => self.is_watching = true,
            ("discard" | "unwatch", _) => self.end_transaction(),
            ("reset", _) => *self = Self::new(self.starts_in_resp2),
            _ => self.note_subscriptions(name, args.get(1..).unwrap_or_default()),
        }
    }

    fn note_hello(&mut self, version: &[u8], mut options: Args) {
        self.bearing.speaks_resp2 = version == b"2";
        loop {
            options = match options {
                [option, user, password, rest @ ..] if is_keyword(option, "AUTH") => {
                    self.note_success("auth", &[b"AUTH", user, password]);
                    rest
                }
                [_, name, rest @ ..] => {
                    self.note_success("client|setname", &[b"CLIENT", b"SETNAME", name]);
                    rest
                }
                _ => return,
            };
        }
    }

    fn note_subscriptions(&mut self, name: &str, channels: Args) {
        let topic_in = |names: [&str; 3]| names.iter().position(|known| *known == name);
        if let Some(topic) = topic_in(SUBSCRIBES) {
            self.subscriptions[topic].extend(channels.iter().map(|channel| channel.to_vec()));
        } else if let Some(topic) = topic_in(UNSUBSCRIBES) {
            let subscriptions = &mut self.subscriptions[topic];
            if channels.is_empty() {
                subscriptions.clear();
            }
            channels.iter().for_each(|channel| _ = subscriptions.remove(*channel));
        }
    }

    pub fn bearing(&self) -> Bearing {
        self.bearing
    }

    pub fn end_transaction(&mut self) {
        (self.queue, self.is_watching) = (None, false);
    }

    /// For an open transaction that has lost one of its commands.
    pub fn doom_transaction(&mut self) {
        self.queue.iter_mut().for_each(|queue| queue.is_doomed = true);
    }

    pub fn queued(&self) -> Option<&[OwnedArgs]> {
        self.queue.as_ref().map(|queue| &queue.commands[..])
    }

    fn is_subscribed(&self) -> bool {
        self.subscriptions.iter().any(|names| !names.is_empty())
    }

    fn is_tracking(&self) -> bool {
        self.modes.contains_key("tracking")
    }

    /// Whether it is sent things that it has not asked for one by one.
    pub fn listens(&self) -> bool {
        self.is_subscribed() || self.is_tracking() || self.modes.contains_key("monitor")
    }

    /// Whether a command has run if, and only if, a frame that is no push has followed it.
    pub fn replies_plainly(&self) -> bool {
        let has_unmarked_pushes =
            self.modes.contains_key("monitor") || self.bearing.speaks_resp2 && self.is_subscribed();
        !self.is_silent && !self.skips_reply && !has_unmarked_pushes
    }

    /// That of another connection on which an ordinary command would do the same, if there can be one.
    pub fn of_stand_in(&self) -> Option<Self> {
        let is_alike = self.queue.is_none() && self.modes.is_empty() && self.replies_plainly();
        is_alike.then(|| Self { login: self.login.clone(), ..self.bearing.into() })
    }

    /// Whether [`Memento::write_standing`] restores all of it, and takes nothing unasked for.
    pub fn is_plain(&self) -> bool {
        self.of_stand_in().is_some() && self.login.is_none() && !self.listens() && !self.is_watching
    }

    /// The commands that must all succeed. A trusted guest is the user `default` already.
    pub fn write_standing(&self, out: &mut Writer, is_trusted: bool) {
        if let Some([user, password]) = &self.login
            && !(is_trusted && user == DEFAULT_USER)
        {
            out.bulk_array([&b"AUTH"[..], user, password].iter());
        }
        if self.bearing.speaks_resp2 != self.starts_in_resp2 {
            out.bulk_array(["HELLO", if self.starts_in_resp2 { "3" } else { "2" }].iter());
        }
        if self.bearing.db != 0 {
            out.bulk_array(["SELECT", &self.bearing.db.to_string()].iter());
        }
        for words in self.labels.values().chain(self.modes.values()) {
            out.bulk_array(words.iter());
        }
        for (command, names) in SUBSCRIBES.iter().zip(&self.subscriptions) {
            if !names.is_empty() {
                out.array(names.len() + 1);
                out.bulk(command);
                names.iter().for_each(|name| out.bulk(name));
            }
        }
    }

    /// The commands whose failure the caller will hear of at EXEC.
    pub fn write_transaction(&self, out: &mut Writer) {
        if self.is_watching {
            // No watch has this number, so it counts as changed.
            write_direction(out, &[IMPOSE, b"0"]);
        }
        if self.is_silent {
            out.bulk_array(["CLIENT", "REPLY", "OFF"].iter());
        }
        if let Some(queue) = &self.queue {
            out.bulk_array(["MULTI"].iter());
            match queue.is_doomed {
                // It lacks its key, and is refused as one of the caller's was.
                true => out.bulk_array(["GET"].iter()),
                false => queue.commands.iter().for_each(|it| out.bulk_array(it.slices().iter())),
            }
        }
        if self.skips_reply {
            out.bulk_array(["CLIENT", "REPLY", "SKIP"].iter());
        }
    }

    /// The push which says that any key may have changed, for a client that caches values.
    pub fn invalidation(&self) -> Option<&'static [u8]> {
        (self.is_tracking() && !self.bearing.speaks_resp2)
            .then_some(b">2\r\n$10\r\ninvalidate\r\n_\r\n")
    }
}

pub fn is_queued(command: &Command) -> bool {
    command.spec.flags & NOT_QUEUED == 0
}
