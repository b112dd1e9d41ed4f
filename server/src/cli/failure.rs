//! What can go wrong, apart from an error reply.

use std::io::{self, ErrorKind, Write};

use ruddle_core::ReadError;
use ruddle_core::cli::write_harmless;

#[derive(Debug)]
pub enum Failure {
    /// The connection has ended.
    Closed,
    /// Ctrl-C was pressed.
    Interrupted,
    /// The user has been told already, or nobody is left to tell.
    Silent,
    Message(String),
}

impl Failure {
    pub fn new(message: impl Into<String>) -> Self {
        Self::Message(message.into())
    }

    /// A failure to print. A reader that has seen enough, as `head` does, is no news.
    pub fn of_output(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::BrokenPipe => Self::Silent,
            _ => Self::Message(format!("Error writing the output: {error}")),
        }
    }

    pub fn report(&self) {
        match self {
            Self::Closed => complain(b"Error: Server closed the connection"),
            Self::Interrupted => complain(b""),
            Self::Silent => {}
            Self::Message(message) => complain(message.as_bytes()),
        }
    }
}

/// Writes a line, which may hold a server's text, to standard error.
pub fn complain(text: &[u8]) {
    let mut line = Vec::new();
    _ = write_harmless(&mut line, text);
    line.push(b'\n');
    _ = io::stderr().write_all(&line);
}

impl From<ReadError> for Failure {
    fn from(_: ReadError) -> Self {
        Self::new("Error: Protocol error: the server's reply is not valid RESP")
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
        match error.kind() {
            BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof => Self::Closed,
            _ => Self::Message(format!("Error: {error}")),
        }
    }
}
