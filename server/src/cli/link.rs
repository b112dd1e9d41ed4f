//! One connection: commands out, replies in.
//!
//! Replies are read a token at a time, as their bytes come. So no byte is parsed twice, and memory
//! follows what has arrived rather than what a header claims.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};

use ruddle_core::ReadError;
use ruddle_core::cli::Value;

use crate::cli::failure::Failure;
use crate::cli::interrupt::{self, CHECK_INTERVAL};
use crate::cli::target::{Stream, Target};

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
        Value::read(|| self.read_frame())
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
                return Err(ReadError::Malformed.into());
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
}
