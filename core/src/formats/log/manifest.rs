//! The file that says which files make up the log, a line for each:
//!
//! ```text
//! file appendonly.aof.3.base.rdb seq 3 type b
//! file appendonly.aof.3.incr.aof seq 3 type i
//! #SNAPSHOT: dump.rdb 9d04c1e2a7b35f60 1767225600250 1767225600100
//! #PLACED: 1767225000000
//! #XXH3:5c1f0e6b7a2d9c48
//! ```
//!
//! Redis skips the comments. `#SNAPSHOT:` is a [`Companion`]: its name, and then the fields of its
//! [`Identity`] if it has one, with `-` for a time that is not known.

use xxhash_rust::xxh3::xxh3_64;

use super::record::{self, Record};
use crate::text::{parse_int, split_words};

const COMPANION_PREFIX: &str = "#SNAPSHOT:";
const PLACED_PREFIX: &str = "#PLACED:";

#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// Within the log's folder.
    pub name: String,
    pub sequence: u64,
}

/// What tells one snapshot from another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Identity {
    /// Of its length and of both its ends, which hold its time and its checksum.
    pub fingerprint: u64,
    pub modified_ms: Option<u64>,
    pub created_ms: Option<u64>,
}

impl Identity {
    pub fn has_bytes_of(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint
    }

    /// False for a copy, unless that was made over the file itself and given its time.
    pub fn is_file_of(&self, other: &Self) -> bool {
        let agree = |ours: Option<u64>, theirs| ours.zip(theirs).is_none_or(|(a, b)| a == b);
        agree(self.modified_ms, other.modified_ms) && agree(self.created_ms, other.created_ms)
    }
}

/// A snapshot that holds nothing which the log does not.
#[derive(Clone, Debug, PartialEq)]
pub struct Companion {
    pub name: String,
    /// `None` if none has been taken under that name.
    pub identity: Option<Identity>,
}

impl Companion {
    fn parse(text: &[u8]) -> Option<Self> {
        let words = split_words(text)?.into_iter().map(|word| String::from_utf8(word).ok());
        let words: Vec<_> = words.collect::<Option<_>>()?;
        let identity = match words.get(1..)? {
            [] => None,
            [fingerprint, modified, created, ..] => Some(Identity {
                fingerprint: u64::from_str_radix(fingerprint, 16).ok()?,
                modified_ms: modified.parse().ok(),
                created_ms: created.parse().ok(),
            }),
            _ => return None,
        };
        Some(Self { name: words.into_iter().next()?, identity })
    }

    fn line(&self) -> String {
        let time = |ms: Option<u64>| ms.map_or("-".into(), |ms| ms.to_string());
        let identity = self.identity.map(|Identity { fingerprint, modified_ms, created_ms }| {
            format!(" {fingerprint:016x} {} {}", time(modified_ms), time(created_ms))
        });
        format!("{COMPANION_PREFIX} {}{}\n", quoted(&self.name), identity.unwrap_or_default())
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Manifest {
    pub base: Option<Part>,
    pub increments: Vec<Part>,
    pub companions: Vec<Companion>,
    /// When the base was put in its place. A copy of the log has another time there.
    pub base_placed_ms: Option<u64>,
}

impl Manifest {
    /// An error is the offset of a line, and what is wrong with it.
    pub fn parse(text: &[u8]) -> Result<Self, (u64, &'static str)> {
        let (mut manifest, mut offset) = (Self::default(), 0);
        for line in text.split_inclusive(|&byte| byte == b'\n') {
            let outcome = match line.trim_ascii() {
                [] => Ok(()),
                comment @ [b'#', ..] => match record::parse_comment(comment) {
                    Some(Record::Checksum(Some(sum))) if sum != checksum(&text[..offset]) => {
                        Err("the lines before this checksum do not match it")
                    }
                    _ => {
                        manifest.note(comment);
                        Ok(())
                    }
                },
                line => manifest.add(line).ok_or("this line does not name a file of the log"),
            };
            outcome.map_err(|cause| (offset as u64, cause))?;
            offset += line.len();
        }
        if manifest.parts().next().is_none() { Err((0, "it names no file")) } else { Ok(manifest) }
    }

    fn note(&mut self, comment: &[u8]) {
        if let Some(text) = comment.strip_prefix(COMPANION_PREFIX.as_bytes()) {
            self.companions.extend(Companion::parse(text));
        } else if let Some(text) = comment.strip_prefix(PLACED_PREFIX.as_bytes()) {
            self.base_placed_ms = parse_int(text.trim_ascii()).and_then(|ms| ms.try_into().ok());
        }
    }

    fn add(&mut self, line: &[u8]) -> Option<()> {
        let words = split_words(line)?;
        let (pairs, []) = words.as_chunks() else { return None };
        let field = |key: &str| pairs.iter().find(|[found, _]| found == key.as_bytes());
        let name = String::from_utf8(field("file")?[1].clone()).ok()?;
        let part = Part { name, sequence: parse_int(&field("seq")?[1])?.try_into().ok()? };
        if part.name.contains(['/', '\\']) || self.parts().any(|known| known.name == part.name) {
            return None;
        }
        match &field("type")?[1][..] {
            b"b" if self.base.is_none() => self.base = Some(part),
            b"i" => self.increments.push(part),
            // History: what Redis has replaced, but not yet deleted.
            b"h" => {}
            _ => return None,
        }
        Some(())
    }

    /// In the order in which they are loaded.
    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        self.base.iter().chain(&self.increments)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let line = |Part { name, sequence }: &Part, kind: char| {
            format!("file {} seq {sequence} type {kind}\n", quoted(name))
        };
        let mut lines: String = self.base.iter().map(|part| line(part, 'b')).collect();
        lines.extend(self.increments.iter().map(|part| line(part, 'i')));
        lines.extend(self.companions.iter().map(Companion::line));
        lines.extend(self.base_placed_ms.map(|ms| format!("{PLACED_PREFIX} {ms}\n")));
        let mut bytes = Vec::new();
        record::seal(lines.as_bytes(), &mut bytes);
        bytes
    }
}

/// Of lines as they were written, whatever an editor or git has done to their ends.
fn checksum(text: &[u8]) -> u64 {
    let lines = text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    let lines = lines.filter(|line| !line.is_empty()).flat_map(|line| [line, b"\n"]);
    xxh3_64(&lines.collect::<Vec<_>>().concat())
}

fn quoted(name: &str) -> String {
    let is_bare = name.bytes().all(|b| b.is_ascii_graphic() && !b"\"'".contains(&b));
    let quote = if is_bare { "" } else { "\"" };
    format!("{quote}{}{quote}", name.as_bytes().escape_ascii())
}
