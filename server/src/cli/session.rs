//! A conversation that outlives its connections.
//!
//! The session follows the commands that change a connection's state, and brings each new
//! connection to that state. A command is never sent twice: one whose reply was lost may have run.

use std::fmt::Write;

use ruddle_core::cli::{Style, Value};

use crate::cli::cluster::Address;
use crate::cli::failure::Failure;
use crate::cli::link::Link;
use crate::cli::output;
use crate::cli::target::Target;

const MAX_REDIRECTS: usize = 16;

/// The state that a connection is brought to.
#[derive(Default)]
pub struct Login {
    /// The arguments of AUTH, or none.
    pub credentials: Vec<Vec<u8>>,
    pub database: u32,
    pub is_resp3: bool,
}

impl Login {
    pub fn perform(&self, link: &mut Link) -> Result<(), Failure> {
        let mut require = |name: &str, arguments: &[Vec<u8>]| {
            let words = [name.as_bytes()].into_iter().chain(arguments.iter().map(Vec::as_slice));
            link.send(&words.collect::<Vec<_>>())?;
            match link.receive()? {
                Value::Error(text) => {
                    Err(Failure::new(format!("{name} failed: {}", String::from_utf8_lossy(&text))))
                }
                _ => Ok(()),
            }
        };
        if !self.credentials.is_empty() {
            require("AUTH", &self.credentials)?;
        }
        if self.database != 0 {
            require("SELECT", &[self.database.to_string().into()])?;
        }
        if self.is_resp3 {
            require("HELLO", &["3".into()])?;
        }
        Ok(())
    }

    /// Takes note of a command that has succeeded.
    fn follow(&mut self, words: &[Vec<u8>]) {
        match (name_of(words).as_str(), &words[1..]) {
            ("auth", credentials) => self.credentials = credentials.to_vec(),
            ("select", [number]) => {
                self.database = String::from_utf8_lossy(number).parse().unwrap_or(self.database);
            }
            ("hello", [version, options @ ..]) => {
                self.is_resp3 = version == b"3";
                let auth = options.windows(3).find(|three| three[0].eq_ignore_ascii_case(b"auth"));
                if let Some(three) = auth {
                    self.credentials = three[1..].to_vec();
                }
            }
            ("reset", []) => *self = Self::default(),
            _ => {}
        }
    }
}

pub struct Session<'a> {
    pub target: &'a Target,
    pub login: Login,
    pub style: Style,
    pub follows_redirects: bool,
    /// The node of a cluster that has taken the place of `target`.
    redirected_to: Option<Target>,
    link: Option<Link>,
    /// The commands that are queued since MULTI.
    transaction: Option<Vec<Vec<Vec<u8>>>>,
    /// Whether WATCH is in force, which a new connection could not honour.
    is_watching: bool,
}

impl<'a> Session<'a> {
    pub fn new(target: &'a Target, login: Login, style: Style) -> Self {
        Self {
            target,
            login,
            style,
            follows_redirects: false,
            redirected_to: None,
            link: None,
            transaction: None,
            is_watching: false,
        }
    }

    fn place(&self) -> &Target {
        self.redirected_to.as_ref().unwrap_or(self.target)
    }

    pub fn prompt(&self) -> String {
        if self.link.is_none() {
            return "not connected> ".into();
        }
        let mut prompt = self.place().to_string();
        if self.login.database != 0 {
            _ = write!(prompt, "[{}]", self.login.database);
        }
        prompt + if self.transaction.is_some() { "(TX)> " } else { "> " }
    }

    /// The present connection, or else a new one.
    pub fn connect(&mut self) -> Result<&mut Link, Failure> {
        if self.link.take_if(|link| link.has_ended()).is_some() && self.end_transaction() {
            let message = "Error: The connection was lost, and with it MULTI or WATCH. \
                This command was not sent.";
            return Err(Failure::new(message));
        }
        let link = match self.link.take() {
            Some(link) => link,
            None => {
                let mut link = Link::connect(self.place())?;
                self.login.perform(&mut link)?;
                link
            }
        };
        Ok(self.link.insert(link))
    }

    /// Runs a command and prints all that it brings, but for an error reply, which it returns.
    pub fn run(&mut self, words: &[Vec<u8>]) -> Result<Option<Vec<u8>>, Failure> {
        let mut error = self.run_here(words)?;
        for _ in 0..MAX_REDIRECTS {
            match &error {
                Some(text) if self.redirect(text)? => error = self.run_here(words)?,
                _ => break,
            }
        }
        Ok(error)
    }

    /// Moves to the node that an error reply names, if it names one.
    fn redirect(&mut self, error: &[u8]) -> Result<bool, Failure> {
        // MULTI and WATCH would stay behind, and the command would run without them.
        if !self.follows_redirects || self.transaction.is_some() || self.is_watching {
            return Ok(false);
        }
        let error = String::from_utf8_lossy(error);
        let [kind @ ("MOVED" | "ASK"), slot, address] = error.split(' ').collect::<Vec<_>>()[..]
        else {
            return Ok(false);
        };
        let (Ok(slot), Some(mut address)) = (slot.parse::<u16>(), Address::parse(address)) else {
            return Ok(false);
        };
        if let Target::Tcp { host, .. } = self.place() {
            address = address.or_host(host);
        }
        let target = address.target(self.target.tls());
        let mut link = Link::connect(&target)?;
        self.login.perform(&mut link)?;
        if kind == "ASK" {
            link.send(&[b"ASKING"])?;
            link.receive()?;
        }
        if self.style == Style::Formatted {
            output::print_line(&format!("-> Redirected to slot [{slot}] located at {target}"))?;
        }
        (self.redirected_to, self.link) = (Some(target), Some(link));
        Ok(true)
    }

    fn run_here(&mut self, words: &[Vec<u8>]) -> Result<Option<Vec<u8>>, Failure> {
        let style = self.style;
        let outcome = exchange(self.connect()?, words, style);
        match outcome {
            Ok(reply) => {
                self.follow(words, &reply);
                Ok(if let Value::Error(text) = reply { Some(text) } else { None })
            }
            Err(failure) => {
                self.link = None;
                self.end_transaction();
                match failure {
                    Failure::Closed if name_of(words) == "shutdown" => Ok(None),
                    _ => Err(failure),
                }
            }
        }
    }

    pub fn print_error(&self, words: &[Vec<u8>], text: Vec<u8>) -> Result<(), Failure> {
        print_reply(words, &Value::Error(text), self.style)
    }

    /// Returns whether there was anything to end.
    fn end_transaction(&mut self) -> bool {
        self.transaction.take().is_some() | std::mem::take(&mut self.is_watching)
    }

    fn follow(&mut self, words: &[Vec<u8>], reply: &Value) {
        match (name_of(words).as_str(), reply, &mut self.transaction) {
            ("exec", Value::Array(replies), Some(queued)) => {
                let done = queued.iter().zip(replies);
                done.filter(|(_, reply)| !matches!(reply, Value::Error(_)))
                    .for_each(|(words, _)| self.login.follow(words));
                self.end_transaction();
            }
            ("exec", _, Some(_)) | ("discard", Value::Status(_), _) => _ = self.end_transaction(),
            (_, Value::Error(_), _) => {}
            ("reset", ..) => {
                self.end_transaction();
                self.login.follow(words);
            }
            (_, _, Some(queued)) => queued.push(words.to_vec()),
            ("multi", ..) => self.transaction = Some(Vec::new()),
            ("watch", ..) => self.is_watching = true,
            ("unwatch", ..) => self.is_watching = false,
            _ => self.login.follow(words),
        }
    }
}

fn name_of(words: &[Vec<u8>]) -> String {
    String::from_utf8_lossy(&words[0]).to_ascii_lowercase()
}

/// Sends a command and returns its reply, which is printed unless it is an error. A command that
/// starts a stream of messages ends only in a failure, such as Ctrl-C.
fn exchange(link: &mut Link, words: &[Vec<u8>], style: Style) -> Result<Value, Failure> {
    let show = |value: &Value| output::print(|out| style.write(out, value));
    let name = name_of(words);
    link.send(&words.iter().map(Vec::as_slice).collect::<Vec<_>>())?;
    let reply = loop {
        match link.receive()? {
            push @ Value::Push(_) if !push.is_confirmation() => show(&push)?,
            error @ Value::Error(_) => return Ok(error),
            reply => break reply,
        }
    };
    let is_stream = match name.as_str() {
        "subscribe" | "psubscribe" | "ssubscribe" => reply.is_confirmation(),
        "monitor" => matches!(&reply, Value::Status(text) if text == b"OK"),
        _ => false,
    };
    if is_stream && name != "monitor" && style == Style::Formatted {
        output::print_line("Reading messages... (press Ctrl-C to quit)")?;
    }
    print_reply(words, &reply, style)?;
    if is_stream {
        loop {
            show(&link.receive()?)?;
        }
    }
    if name.ends_with("unsubscribe") && reply.is_confirmation() {
        // Each channel after the first has a confirmation of its own.
        words.iter().skip(2).try_for_each(|_| show(&link.receive()?))?;
    }
    Ok(reply)
}

fn print_reply(words: &[Vec<u8>], reply: &Value, style: Style) -> Result<(), Failure> {
    output::print(|out| style.write_reply(out, words, reply))
}
