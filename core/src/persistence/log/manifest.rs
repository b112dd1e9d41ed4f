//! The file that says which files make up the log, a line for each:
//!
//! ```text
//! file appendonly.aof.3.base.rdb seq 3 type b
//! file appendonly.aof.3.incr.aof seq 3 type i
//! #XXH3:5c1f0e6b7a2d9c48
//! ```

use xxhash_rust::xxh3::xxh3_64;

use super::record::{self, Record};
use crate::text::{parse_int, split_words};

#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// Within the log's folder.
    pub name: String,
    pub sequence: u64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Manifest {
    pub base: Option<Part>,
    pub increments: Vec<Part>,
}

impl Manifest {
    /// An error is the offset of a line, and what is wrong with it.
    pub fn parse(text: &[u8]) -> Result<Self, (u64, &'static str)> {
        let (mut manifest, mut offset) = (Self::default(), 0);
        for line in text.split_inclusive(|&byte| byte == b'\n') {
            let outcome = match line.trim_ascii() {
                [] => Ok(()),
                comment @ [b'#', ..] => match record::parse_comment(comment) {
                    Some(Record::Checksum(Some(sum))) if sum != xxh3_64(&text[..offset]) => {
                        Err("the lines before this checksum do not match it")
                    }
                    _ => Ok(()),
                },
                line => manifest.add(line).ok_or("this line does not name a file of the log"),
            };
            outcome.map_err(|cause| (offset as u64, cause))?;
            offset += line.len();
        }
        if manifest.parts().next().is_none() { Err((0, "it names no file")) } else { Ok(manifest) }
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
            let is_bare = name.bytes().all(|b| b.is_ascii_graphic() && !b"\"'".contains(&b));
            let quote = if is_bare { "" } else { "\"" };
            let name = name.as_bytes().escape_ascii();
            format!("file {quote}{name}{quote} seq {sequence} type {kind}\n")
        };
        let base = self.base.iter().map(|part| line(part, 'b'));
        let lines: String =
            base.chain(self.increments.iter().map(|part| line(part, 'i'))).collect();
        let mut bytes = Vec::new();
        record::seal(lines.as_bytes(), &mut bytes);
        bytes
    }
}
