//! The line that a clean shutdown adds to a log, to say which place in a stream its data is at:
//!
//! ```text
//! #CLOSED:1024 repl-stream-db=0 repl-id=4f1c… repl-offset=5230
//! ```
//!
//! The number is the length of all the log's files before the line. So the note is void once
//! anything follows it, or a person has cut something out. Redis skips it as a comment.

const PREFIX: &str = "#CLOSED:";

pub struct Note {
    /// The length of the log that it is true of, with the line itself.
    pub log_len: u64,
    pub fields: Vec<(Vec<u8>, Vec<u8>)>,
}

impl Note {
    /// The fields are single words.
    pub fn line(log_len: u64, fields: &[(&str, String)]) -> Vec<u8> {
        let words: String = fields.iter().map(|(name, value)| format!(" {name}={value}")).collect();
        format!("{PREFIX}{log_len}{words}\r\n").into_bytes()
    }

    pub fn parse(line: &[u8]) -> Option<Self> {
        let text = str::from_utf8(line.strip_prefix(PREFIX.as_bytes())?).ok()?;
        let mut words = text.split_ascii_whitespace();
        let log_len = words.next()?.parse::<u64>().ok()?.checked_add(line.len() as u64)?;
        let field = |word: &str| word.split_once('=').map(|(name, it)| (name.into(), it.into()));
        Some(Self { log_len, fields: words.map(field).collect::<Option<_>>()? })
    }
}
