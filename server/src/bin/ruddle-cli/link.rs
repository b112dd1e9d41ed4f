//! One connection: commands out, replies in.
//!
//! Replies are read a token at a time, as their bytes come. So no byte is parsed twice, and memory
//! follows what has arrived rather than what a header claims.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};

use ruddle_core::{Token, read_token};

use crate::failure::Failure;
use crate::interrupt::{self, CHECK_INTERVAL};
use crate::target::{Stream, Target};
use crate::value::Value;

/// The deepest nesting that is followed.
const MAX_DEPTH: usize = 1024;
const BUFFER_BYTES: usize = 64 * 1024;

pub fn encode(words: &[&[u8]]) -> Vec<u8> {
    let mut request = format!("*{}\r\n", words.len()).into_bytes();
    for word in words {
        request.extend(format!("${}\r\n", word.len()).bytes());
        request.extend_from_slice(word);
        request.extend(b"\r\n");
    }
    request
}

/// After any failure it is out of step, and must be dropped.
pub struct Link {
    input: BufReader<Stream>,
    /// Asked before each read, and while one waits, whether to go on.
    pub watch: Box<dyn FnMut() -> Result<(), Failure>>,
}

impl Link {
    pub fn connect(target: &Target) -> Result<Self, Failure> {
        let stream = target
            .dial()
            .map_err(|error| Failure::new(format!("Could not connect to {target}: {error}")))?;
        stream.socket.set_read_timeout(Some(CHECK_INTERVAL))?;
        let input = BufReader::with_capacity(BUFFER_BYTES, stream);
        Ok(Self { input, watch: Box::new(interrupt::check) })
    }

    pub fn writer(&self) -> io::Result<Stream> {
        self.input.get_ref().try_clone()
    }

    pub fn send(&mut self, words: &[&[u8]]) -> Result<(), Failure> {
        Ok(self.input.get_mut().write_all(&encode(words))?)
    }

    /// Waits for the next reply or push, or for Ctrl-C.
    pub fn receive(&mut self) -> Result<Value, Failure> {
        self.read_value(MAX_DEPTH)
    }

    /// Whether the other end is known to have gone, without waiting.
    pub fn has_ended(&mut self) -> bool {
        let mut is_open = || {
            self.input.get_ref().socket.set_nonblocking(true)?;
            let filled = self.input.fill_buf().map(|bytes| !bytes.is_empty());
            self.input.get_ref().socket.set_nonblocking(false)?;
            filled
        };
        !is_open().unwrap_or_else(|error| error.kind() == ErrorKind::WouldBlock)
    }

    /// Waits until there is a byte in the buffer.
    fn fill(&mut self) -> Result<&[u8], Failure> {
        use ErrorKind::{Interrupted, TimedOut, WouldBlock};
        while self.input.buffer().is_empty() {
            (self.watch)()?;
            match self.input.fill_buf() {
                Ok([]) => return Err(Failure::Closed),
                Err(error) if !matches!(error.kind(), Interrupted | TimedOut | WouldBlock) => {
                    return Err(error.into());
                }
                _ => {}
            }
        }
        Ok(self.input.buffer())
    }

    /// The bytes of one token: its line, and its data if it has any.
    fn read_frame(&mut self) -> Result<Vec<u8>, Failure> {
        let mut frame = Vec::new();
        while !frame.ends_with(b"\r\n") {
            let count = self.fill()?.read_until(b'\n', &mut frame)?;
            self.input.consume(count);
            if !b"+-:$*_,#(=~>%|".contains(&frame[0]) {
                return Err(malformed());
            }
        }
        if let [b'$' | b'=', digits @ .., _, _] = &frame[..]
            && let Some(len) = str::from_utf8(digits).ok().and_then(|text| text.parse::<u64>().ok())
        {
            let mut missing = len.saturating_add(2);
            while missing > 0 {
                let count = Read::take(self.fill()?, missing).read_to_end(&mut frame)?;
                self.input.consume(count);
                missing -= count as u64;
            }
        }
        Ok(frame)
    }

    fn read_value(&mut self, depth_left: usize) -> Result<Value, Failure> {
        let depth_left = depth_left.checked_sub(1).ok_or_else(malformed)?;
        let mut frame = self.read_frame()?;
        // Attributes are a map that comes before a value, and are not shown.
        let is_attributes = frame[0] == b'|';
        if is_attributes {
            frame[0] = b'%';
        }
        let mut next = || self.read_value(depth_left);
        let value = match read_token(&mut &frame[..]).map_err(|_| malformed())? {
            Token::Null => Value::Null,
            Token::Status(text) => Value::Status(text.into()),
            Token::Error(text) => Value::Error(text.into()),
            Token::Integer(value) => Value::Integer(value),
            Token::Double(_) => Value::Double(frame[1..].trim_ascii_end().into()),
            Token::Boolean(value) => Value::Boolean(value),
            Token::Bulk(bytes) => Value::Bulk(bytes.into()),
            Token::Verbatim(text) => Value::Verbatim(text.into()),
            Token::Array(len) => Value::Array(gather(len, &mut next)?),
            Token::Set(len) => Value::Set(gather(len, &mut next)?),
            Token::Push(len) => Value::Push(gather(len, &mut next)?),
            Token::Map(len) => Value::Map(gather(len, || Ok((next()?, next()?)))?),
        };
        if is_attributes { next() } else { Ok(value) }
    }
}

fn gather<T>(len: usize, mut read: impl FnMut() -> Result<T, Failure>) -> Result<Vec<T>, Failure> {
    let mut items = Vec::new();
    while items.len() < len {
        items.push(read()?);
    }
    Ok(items)
}

fn malformed() -> Failure {
    Failure::new("Error: Protocol error: the server's reply is not valid RESP")
}
