//! A connection that is used as a socket is: requests go in at any time, and frames come out in order.
//!
//! The engine takes one call at a time, and keeps pushes apart from replies. So requests wait in
//! `unsent` while one is `running`, and replies and pushes are merged in `inbox`. Only `advance`
//! and `end` can wait, and nothing here knows of Python.

use std::collections::VecDeque;
use std::task::Waker;
use std::time::{Duration, Instant};

use ruddle_server::{Connection, Error, ReadError, Token, Wait, read_token};

/// What the engine gives for a command that had no reply.
const NULL: &[u8] = b"_\r\n";

pub type Words = Vec<Vec<u8>>;

pub enum Request {
    Command(Words),
    /// One that the caller knows nothing of, so that its reply is dropped.
    Aside(Words),
    Transaction(Vec<Words>),
}

#[derive(Clone, Copy, PartialEq)]
enum Expected {
    Reply,
    /// Pushes in place of a reply, unless it is refused.
    Confirmations,
    /// No reply, because of CLIENT REPLY.
    Silence,
    Aside,
}

#[derive(Clone, Copy, PartialEq)]
enum Replies {
    On,
    Off,
    SkipNext,
}

pub struct Frame {
    pub bytes: Vec<u8>,
    is_reply: bool,
}

pub struct Conversation {
    connection: Connection,
    /// Packed requests that have come only in part.
    unparsed: Vec<u8>,
    unsent: VecDeque<Request>,
    running: Option<Expected>,
    inbox: VecDeque<Frame>,
    /// It is told once the frames before it have been taken.
    failure: Option<Error>,
    /// Whether pushes can come whose order among the replies matters.
    is_listening: bool,
    replies: Replies,
    is_attached: bool,
    /// It starts in RESP2, and returns to that at a RESET, as a socket does.
    is_like_socket: bool,
}

impl Conversation {
    pub fn new(connection: Connection, is_like_socket: bool) -> Self {
        let mut new = Self {
            connection,
            unparsed: Vec::new(),
            unsent: VecDeque::new(),
            running: None,
            inbox: VecDeque::new(),
            failure: None,
            is_listening: false,
            replies: Replies::On,
            is_attached: false,
            is_like_socket,
        };
        new.return_to_first_protocol();
        new.advance(Duration::ZERO);
        new
    }

    pub fn is_idle(&self) -> bool {
        self.running.is_none() && self.unsent.is_empty()
    }

    pub fn is_listening(&self) -> bool {
        self.is_listening
    }

    pub fn has_frame(&self) -> bool {
        !self.inbox.is_empty()
    }

    /// It changes whenever there is news for a waiter.
    pub fn progress(&self) -> (usize, bool, bool) {
        (self.inbox.len(), self.is_idle(), self.failure.is_some())
    }

    pub fn send_command(&mut self, words: &[&[u8]]) {
        if self.is_idle() && self.failure.is_none() {
            let outcome = self.start_command(words, false);
            self.note(outcome);
        } else {
            self.send(Request::Command(words.iter().map(|word| word.to_vec()).collect()));
        }
    }

    pub fn send(&mut self, request: Request) {
        self.unsent.push_back(request);
        self.advance(Duration::ZERO);
    }

    /// Takes requests as they would go to a socket, cut anywhere.
    pub fn send_packed(&mut self, bytes: &[u8]) {
        self.unparsed.extend_from_slice(bytes);
        let mut rest = &self.unparsed[..];
        while let Some(words) = split_request(&mut rest) {
            self.unsent.extend((!words.is_empty()).then_some(Request::Command(words)));
        }
        self.unparsed = rest.to_vec();
        self.advance(Duration::ZERO);
    }

    /// Runs requests until one keeps it waiting for longer than `patience` in all.
    pub fn advance(&mut self, patience: Duration) {
        if self.failure.is_none() && !self.is_idle() {
            let outcome = self.try_to_advance(patience);
            self.note(outcome);
        }
    }

    /// Looks for a push, which also finds out whether the connection has been closed.
    pub fn listen(&mut self) {
        if self.failure.is_none() && self.is_idle() && !self.has_frame() {
            let outcome = self.take_push().map(drop);
            self.note(outcome);
        }
    }

    pub fn take_frame(&mut self) -> Option<Frame> {
        self.inbox.pop_front()
    }

    /// Takes the first error from among the frames.
    pub fn take_refusal(&mut self) -> Option<Frame> {
        self.inbox.remove(self.inbox.iter().position(|frame| frame.bytes.starts_with(b"-"))?)
    }

    pub fn take_failure(&mut self) -> Option<Error> {
        self.failure.take()
    }

    pub fn register(&mut self, waker: &Waker) -> Wait {
        let wait = self.connection.register(waker);
        self.is_attached = wait.socket.is_some();
        wait
    }

    /// Whether a reply is on its way from another process, and so is worth a moment's wait.
    pub fn awaits_holder(&mut self, waker: &Waker) -> bool {
        self.running.is_some() && (self.is_attached || self.register(waker).socket.is_some())
    }

    pub fn is_slow_to_end(&self) -> bool {
        self.is_attached && self.has_unread_reply()
    }

    /// What a blocking command has taken is put back, unless its reply has been taken too.
    pub fn end(mut self) {
        if self.has_unread_reply() {
            _ = self.connection.give_back();
        }
    }

    fn return_to_first_protocol(&mut self) {
        if self.is_like_socket {
            self.unsent.push_front(Request::Aside(vec![b"HELLO".into(), b"2".into()]));
        }
    }

    fn has_unread_reply(&self) -> bool {
        self.running.is_some() || self.inbox.iter().any(|frame| frame.is_reply)
    }

    fn note(&mut self, outcome: Result<(), Error>) {
        if let Err(error) = outcome {
            (self.failure, self.running) = (Some(error), None);
            self.unsent.clear();
        }
    }

    fn try_to_advance(&mut self, patience: Duration) -> Result<(), Error> {
        let started = (!patience.is_zero()).then(Instant::now);
        loop {
            if let Some(expected) = self.running {
                let left = started.map_or(patience, |at| patience.saturating_sub(at.elapsed()));
                let Some(frame) = self.connection.finish_raw(left)? else { return Ok(()) };
                let frame = frame.to_vec();
                self.accept(expected, frame)?;
            }
            match self.unsent.pop_front() {
                None => return Ok(()),
                Some(Request::Command(words)) => self.start_command(&slices(&words), false)?,
                Some(Request::Aside(words)) => self.start_command(&slices(&words), true)?,
                Some(Request::Transaction(commands)) => {
                    let commands: Vec<_> = commands.iter().map(slices).collect();
                    let commands = commands.iter().map(Vec::as_slice);
                    let frame = self.connection.start_transaction_raw(commands)?.map(Vec::from);
                    self.follow_start(Expected::Reply, frame)?;
                }
            }
        }
    }

    fn start_command(&mut self, words: &[&[u8]], is_aside: bool) -> Result<(), Error> {
        self.take_pushes_in_order()?;
        let expected = if is_aside { Expected::Aside } else { self.expect(words) };
        let frame = self.connection.start_raw(words)?.map(Vec::from);
        self.follow_start(expected, frame)
    }

    fn follow_start(&mut self, expected: Expected, frame: Option<Vec<u8>>) -> Result<(), Error> {
        self.running = Some(expected);
        frame.map_or(Ok(()), |frame| self.accept(expected, frame))
    }

    /// The engine gives null for no reply, so the request must tell which is meant.
    fn expect(&mut self, words: &[&[u8]]) -> Expected {
        let is =
            |at: usize, name: &[u8]| words.get(at).is_some_and(|it| it.eq_ignore_ascii_case(name));
        let was_silent = self.replies != Replies::On;
        if words.len() == 1 && is(0, b"RESET") {
            self.return_to_first_protocol();
        }
        if self.replies == Replies::SkipNext || is(0, b"RESET") {
            self.replies = Replies::On;
        }
        if is(0, b"CLIENT") && is(1, b"REPLY") {
            self.replies = match self.replies {
                _ if is(2, b"ON") => Replies::On,
                _ if is(2, b"OFF") => Replies::Off,
                Replies::On if is(2, b"SKIP") => Replies::SkipNext,
                unchanged => unchanged,
            };
        }
        let ending = words.first().and_then(|name| name.last_chunk::<9>());
        let is_subscription = ending.is_some_and(|it| it.eq_ignore_ascii_case(b"SUBSCRIBE"));
        self.is_listening |= is_subscription || is(0, b"MONITOR");
        match (is_subscription, was_silent || self.replies != Replies::On) {
            (true, _) => Expected::Confirmations,
            (_, true) => Expected::Silence,
            _ => Expected::Reply,
        }
    }

    fn accept(&mut self, expected: Expected, bytes: Vec<u8>) -> Result<(), Error> {
        self.running = None;
        self.connection.release_frame();
        let is_wanted = match expected {
            Expected::Reply => true,
            Expected::Confirmations | Expected::Silence => bytes != NULL,
            Expected::Aside => false,
        };
        if is_wanted {
            self.inbox.push_back(Frame { bytes, is_reply: true });
        }
        self.take_pushes_in_order()
    }

    fn take_pushes_in_order(&mut self) -> Result<(), Error> {
        while self.is_listening && self.take_push()? {}
        Ok(())
    }

    fn take_push(&mut self) -> Result<bool, Error> {
        let Some(push) = self.connection.next_push_raw(Duration::ZERO)? else { return Ok(false) };
        self.inbox.push_back(Frame { bytes: push.to_vec(), is_reply: false });
        self.connection.release_frame();
        Ok(true)
    }
}

fn slices(words: &Words) -> Vec<&[u8]> {
    words.iter().map(Vec::as_slice).collect()
}

/// `None` if the first request is not whole yet. What is no array of strings is a line of words.
fn split_request(input: &mut &[u8]) -> Option<Words> {
    let mut rest = *input;
    let mut split_array = || {
        let Token::Array(len) = read_token(&mut rest)? else { return Err(ReadError::Malformed) };
        let word = |_| match read_token(&mut rest)? {
            Token::Bulk(word) => Ok(word.to_vec()),
            _ => Err(ReadError::Malformed),
        };
        (0..len).map(word).collect()
    };
    match split_array() {
        Ok(words) => {
            *input = rest;
            Some(words)
        }
        Err(ReadError::Incomplete) if input.starts_with(b"*") => None,
        Err(_) => {
            let line = input.split_off(..=input.iter().position(|&byte| byte == b'\n')?)?;
            let words = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
            Some(words.map(Vec::from).collect())
        }
    }
}
