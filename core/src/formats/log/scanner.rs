//! Reading a log's file, and telling a torn tail from damage.
//!
//! A crash leaves the start of a record, perhaps followed by zeros, and then nothing. Only that may
//! be dropped. Anything else is damage, and so is what looks like it but has a record after it: a
//! changed length can make one command seem to swallow the rest of the file.

use memchr::memmem;
use xxhash_rust::xxh3::Xxh3Default;

use super::Note;
use super::record::{self, CHECKSUM_PREFIX, Flaw, Record};

/// The commands in a piece of a file.
#[derive(Default)]
pub struct Commands<'a> {
    words: Vec<&'a [u8]>,
    /// Each one's offset in the file, and where its words end.
    ends: Vec<(u64, usize)>,
}

impl<'a> Commands<'a> {
    pub fn iter(&self) -> impl Iterator<Item = (u64, &[&'a [u8]])> {
        let mut start = 0;
        self.ends.iter().map(move |&(offset, end)| {
            (offset, &self.words[std::mem::replace(&mut start, end)..end])
        })
    }
}

#[derive(Debug, PartialEq)]
pub struct Damage {
    pub offset: u64,
    pub cause: &'static str,
    /// The file can be trusted up to here, which is outside any transaction.
    pub sound_len: u64,
}

/// A place between two records and outside any transaction, where the file could end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ending {
    pub len: u64,
    /// No command before it lacks a checksum line, so a new batch may follow.
    pub is_sealed: bool,
}

pub struct Scanner {
    /// Of the next record.
    offset: u64,
    /// Of the commands since the last checksum line.
    hasher: Xxh3Default,
    /// Where those begin, if there are any.
    batch_offset: Option<u64>,
    has_checksums: bool,
    is_in_transaction: bool,
    ending: Ending,
    /// The last ending that is sealed.
    verified_len: u64,
    /// The last remark, if that is one.
    pub note: Option<Note>,
}

impl Scanner {
    /// The log begins at `offset`, which is past any RDB preamble.
    pub fn new(offset: u64) -> Self {
        Self {
            offset,
            hasher: Xxh3Default::new(),
            batch_offset: None,
            has_checksums: false,
            is_in_transaction: false,
            ending: Ending { len: offset, is_sealed: true },
            verified_len: offset,
            note: None,
        }
    }

    /// Reads the whole records in `bytes`, and returns their length. The rest must be given again.
    pub fn scan<'a>(&mut self, bytes: &'a [u8], found: &mut Commands<'a>) -> Result<usize, Damage> {
        let bytes = without_final_zeros(bytes);
        let (mut at, mut hashed) = (0, 0);
        loop {
            let first_word = found.words.len();
            let (record, len) = match record::parse(&bytes[at..], &mut found.words) {
                Ok(parsed) => parsed,
                Err(Flaw::Unfinished) => break,
                Err(Flaw::Malformed) => return Err(self.malformed(&bytes[at..])),
            };
            if record == Record::Command {
                self.note_command(&found.words[first_word..]);
                found.ends.push((self.offset, found.words.len()));
            } else {
                self.hasher.update(&bytes[hashed..at]);
                hashed = at + len;
            }
            if let Record::Checksum(sum) = record {
                self.verify(sum)?;
            } else if record == Record::Remark {
                self.note = Note::parse(&bytes[at..at + len]);
            }
            at += len;
            self.offset += len as u64;
            if !self.is_in_transaction {
                self.ending = Ending { len: self.offset, is_sealed: self.batch_offset.is_none() };
                self.verified_len = self.batch_offset.map_or(self.offset, |_| self.verified_len);
            }
        }
        self.hasher.update(&bytes[hashed..at]);
        Ok(at)
    }

    /// Judges the `tail` that is left over at the end of the file. Returns where it should end.
    pub fn finish(&self, tail: &[u8]) -> Result<Ending, Damage> {
        match holds_a_record(without_final_zeros(tail)) {
            true => Err(self.malformed(tail)),
            false => Ok(self.ending),
        }
    }

    #[inline]
    fn note_command(&mut self, words: &[&[u8]]) {
        self.batch_offset.get_or_insert(self.offset);
        if let [name] = words {
            self.is_in_transaction |= name.eq_ignore_ascii_case(b"multi");
            self.is_in_transaction &= !name.eq_ignore_ascii_case(b"exec");
        }
    }

    fn verify(&mut self, sum: Option<u64>) -> Result<(), Damage> {
        self.has_checksums = true;
        if let Some(offset) = self.batch_offset.take()
            && sum.is_some_and(|sum| sum != self.hasher.digest())
        {
            let cause = "the commands from here on do not match the next checksum line (after an \
                         edit that you meant, change that line to #XXH3:-)";
            return Err(Damage { offset, cause, sound_len: self.verified_len });
        }
        self.hasher.reset();
        Ok(())
    }

    fn malformed(&self, rest: &[u8]) -> Damage {
        // The damage may lie in an earlier command of the batch, which still parses.
        let has_checksums = self.has_checksums || memmem::find(rest, CHECKSUM_PREFIX).is_some();
        let sound_len = if has_checksums { self.verified_len } else { self.ending.len };
        Damage { offset: self.offset, cause: "this is not a well-formed command", sound_len }
    }
}

/// Every record ends with a line feed, so this cuts into no whole one.
fn without_final_zeros(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]
}

/// Whether an unfinished record has a checksum line in it, or commands that run to the end of the
/// file. One command is not enough: a user's value may well hold RESP.
fn holds_a_record(tail: &[u8]) -> bool {
    let (mut tried, mut words) = (0, Vec::new());
    let is_checksum = |at: usize| {
        matches!(record::parse(&tail[at..], &mut Vec::new()), Ok((Record::Checksum(_), _)))
    };
    memmem::find_iter(tail, CHECKSUM_PREFIX).any(is_checksum)
        || memmem::find_iter(tail, b"\n*").any(|line_end| {
            if line_end < tried {
                return false;
            }
            tried = line_end + 1;
            while let Ok((_, len)) = record::parse(&tail[tried..], &mut words) {
                tried += len;
                words.clear();
            }
            tried == tail.len()
        })
}
