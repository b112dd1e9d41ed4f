//! Logging in to a primary, saying what this server can do, and asking for the stream.

use std::collections::VecDeque;

use memchr::memchr;

use super::{Failure, quote};
use crate::engine::{ClientId, Engine};
use crate::links::replication::history::{History, parse_id, parse_offset};

/// No line before the snapshot is nearly as long.
const MAX_LINE_BYTES: usize = 16 << 10;
/// Valkey drops a replica that it takes to be too old for its data, and judges that by this.
const VALKEY_VERSION: &[u8] = b"9.1.0";

/// The requests that have been sent and not yet answered.
pub struct Handshake {
    unanswered: VecDeque<Request>,
    /// Redis does not take a version, and Ruddle after 0.1.0 answers with its own.
    pub may_be_first_release: bool,
}

enum Request {
    Auth,
    /// A primary that does not know an option says so, which does no harm.
    Replconf,
    /// An option like those.
    Version,
    Psync,
}

pub enum Answer {
    /// Under this id, if it gives one.
    Continue {
        id: Option<String>,
    },
    Snapshot {
        id: String,
        offset: u64,
    },
}

/// Takes the first line that is not empty: a primary sends those to keep the link alive.
pub fn take_line(input: &mut Vec<u8>) -> Result<Option<Vec<u8>>, Failure> {
    input.drain(..input.len() - input.trim_ascii_start().len());
    match memchr(b'\n', input) {
        Some(end) => Ok(Some(input.drain(..=end).as_slice().trim_ascii_end().to_vec())),
        None if input.len() > MAX_LINE_BYTES => Err(unexpected(input)),
        None => Ok(None),
    }
}

pub fn unexpected(line: &[u8]) -> Failure {
    Failure::Passing(format!("it answered: {}", quote(line.strip_prefix(b"-").unwrap_or(line))))
}

pub fn psync(history: &History, asks_to_lead: bool) -> Vec<String> {
    let place = match history.is_kept() {
        true => [history.id().into(), (history.offset() + 1).to_string()],
        false => ["?".into(), "-1".into()],
    };
    let words = ["PSYNC".into()].into_iter().chain(place);
    words.chain(asks_to_lead.then(|| "FAILOVER".into())).collect()
}

impl Handshake {
    pub fn begin(engine: &mut Engine, link: ClientId) -> Self {
        let (config, mut sent) = (engine.config.replication.clone(), VecDeque::new());
        let port = Some(config.announced_port).filter(|&port| port != 0);
        let port = port.or(engine.host.tcp_port).unwrap_or(0).to_string();
        let mut send = |request, words: &[&[u8]]| {
            engine.send_command(link, words);
            sent.push_back(request);
        };
        match (config.user.as_bytes(), config.password.as_bytes()) {
            (_, []) => {}
            ([], password) => send(Request::Auth, &[b"AUTH", password]),
            (user, password) => send(Request::Auth, &[b"AUTH", user, password]),
        }
        send(Request::Replconf, &[b"REPLCONF", b"listening-port", port.as_bytes()]);
        if let host @ [_, ..] = config.announced_host.as_bytes() {
            send(Request::Replconf, &[b"REPLCONF", b"ip-address", host]);
        }
        let abilities: [&[u8]; _] =
            [b"REPLCONF", b"capa", b"eof", b"capa", b"psync2", b"capa", b"ruddle"];
        send(Request::Replconf, &abilities);
        send(Request::Version, &[b"REPLCONF", b"version", VALKEY_VERSION]);
        Self { unanswered: sent, may_be_first_release: false }
    }

    /// Returns the answer to PSYNC once it has come.
    pub fn read(
        &mut self,
        engine: &mut Engine,
        link: ClientId,
        input: &mut Vec<u8>,
        psync: impl Fn() -> Vec<String>,
    ) -> Result<Option<Answer>, Failure> {
        while let Some(line) = take_line(input)? {
            match (self.unanswered.pop_front(), line.first()) {
                (Some(Request::Psync), _) => return parse_answer(&line).map(Some),
                (Some(Request::Version), Some(b'+')) => self.may_be_first_release = line == b"+OK",
                (Some(_), Some(b'+')) => {}
                (Some(Request::Replconf | Request::Version), _) if is_about_the_option(&line) => {}
                _ => return Err(unexpected(&line)),
            }
            // Redis refuses a PSYNC while it has replies to send.
            if self.unanswered.is_empty() {
                engine
                    .send_command(link, &psync().iter().map(String::as_bytes).collect::<Vec<_>>());
                self.unanswered.push_back(Request::Psync);
            }
        }
        Ok(None)
    }
}

fn is_about_the_option(line: &[u8]) -> bool {
    line.starts_with(b"-ERR ") && !line.starts_with(b"-ERR max number")
}

fn parse_answer(line: &[u8]) -> Result<Answer, Failure> {
    let id = |word| parse_id(word).map(String::from);
    let answer = match line.split(|&byte| byte == b' ').collect::<Vec<_>>()[..] {
        [b"+CONTINUE"] => Some(Answer::Continue { id: None }),
        [b"+CONTINUE", name] => id(name).map(|id| Answer::Continue { id: Some(id) }),
        [b"+FULLRESYNC", name, offset] => {
            id(name).zip(parse_offset(offset)).map(|(id, offset)| Answer::Snapshot { id, offset })
        }
        _ => None,
    };
    answer.ok_or_else(|| unexpected(line))
}
